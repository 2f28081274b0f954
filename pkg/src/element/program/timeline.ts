// A program's calls on the device: as bars on each stream, and as a list from which a launch can be opened.

import { css, html, LitElement, nothing, svg, type PropertyDeclarations, type PropertyValues } from "lit";
import type { ProgramResult, TimelineEntry } from "../../index.js";
import { define } from "../define.js";
import { bytes, count, duration, extent, plural } from "../format.js";
import { placeLink, prose } from "../parts/bits.js";
import { trimmed } from "../range.js";
import type { Session } from "../session.js";
import { controls, hue } from "../theme.js";

const PAGE_ROWS = 50;
const MAX_DRAWN_STREAMS = 8;
/** The picture's width, in its own units. No bar is drawn thinner than one. */
const WIDTH = 500;

/** The kinds that take the device's time, with their legend and colour. */
const DRAWN = { copy: ["Copies", hue(2)], set: ["Fills", hue(1)], launch: ["Kernels", hue(0)] } as const;

const ORIGINS: Record<TimelineEntry["origin"], string> = {
  predicted: "Times are predicted for this device, not measured.",
  measured: "Times are measured on this GPU.",
  simulated: "The simulator tells nothing of a GPU's speed. Choose a model to get predicted times.",
};

const isTimed = ({ kind, origin }: TimelineEntry): boolean => kind in DRAWN && origin !== "simulated";

/** `<clscope-timeline>` shows the `timeline` of `result`, and calls `open` with the index of a launch that is chosen. */
class TimelineElement extends LitElement {
  static override properties: PropertyDeclarations = {
    result: { attribute: false },
    opened: { attribute: false },
    rows: { state: true },
  };
  static override styles = [
    controls,
    css`
      .streams {
        display: grid;
        grid-template-columns: auto minmax(0, 1fr);
        gap: 4px 10px;
        align-items: center;
      }
      svg {
        width: 100%;
        height: 18px;
        border-radius: 3px;
        background: var(--surface);
      }
      .swatch {
        display: inline-block;
        width: 10px;
        height: 10px;
        margin-inline-end: 4px;
        border-radius: 2px;
      }
      td,
      th {
        padding-block: 4px;
        vertical-align: baseline;
      }
      th:first-child {
        min-width: 14ch;
        padding-inline-start: 8px;
        overflow-wrap: anywhere;
      }
      td:nth-last-child(-n + 2) {
        white-space: nowrap;
      }
      button.link {
        white-space: nowrap;
      }
      [aria-current="true"] {
        background: var(--tint);
        box-shadow: inset 3px 0 var(--accent);
      }
      .failed {
        color: var(--error);
      }
    `,
  ];

  declare result: ProgramResult;
  /** The index of the launch that the views show. */
  declare opened?: number;
  declare rows: number;
  session!: Session;
  open?: (launch: number) => void;

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has("result")) this.rows = PAGE_ROWS;
  }

  protected override render(): unknown {
    const { timeline, timelineOmitted } = this.result;
    const timed = timeline.filter(isTimed);
    const origins = new Set(timeline.filter(({ kind }) => kind === "launch").map(({ origin }) => origin));
    const left = timeline.length - this.rows;
    return html`<div class="stack">
      ${timed.length ? this.#picture(timed) : nothing}
      <p class="muted small" ?hidden=${!origins.size}>${[...origins].map((origin) => ORIGINS[origin]).join(" ")}</p>
      <div class="scroll" role="group" tabindex="0" aria-label="Timeline">
        <table>
          <thead>
            <tr>
              <th>Call</th>
              <th>What</th>
              <th>Where</th>
              <th ?hidden=${!timed.length}>Time</th>
            </tr>
          </thead>
          <tbody>
            ${timeline.slice(0, this.rows).map((entry) => this.#row(entry, timed.length > 0))}
          </tbody>
        </table>
      </div>
      <div class="row" ?hidden=${left <= 0}>
        <button @click=${() => (this.rows *= 2)}>Show more</button>
        <span class="muted small">${plural(left, "more call")}</span>
      </div>
      <p class="muted small" ?hidden=${!timelineOmitted}>
        The timeline lacks the last ${plural(timelineOmitted, "call")}.
      </p>
    </div>`;
  }

  #picture(timed: TimelineEntry[]): unknown {
    const first = timed.reduce((least, { start }) => Math.min(least, start), Infinity);
    const span = timed.reduce((most, { start, duration }) => Math.max(most, start + duration), 0) - first;
    const scale = WIDTH / (span || 1);
    const kinds = Object.entries(DRAWN).filter(([kind]) => timed.some((entry) => entry.kind === kind));
    const lane = (stream: number): unknown => {
      const paths = kinds.map(([kind, [, colour]]) => {
        const own = timed.filter((entry) => entry.stream === stream && entry.kind === kind);
        const bars = own.map(({ start, duration }) => {
          const width = Math.max(1, Math.round(duration * scale) - 1);
          return `M${Math.min(Math.round((start - first) * scale), WIDTH - width)} 0h${width}v1h-${width}z`;
        });
        return svg`<path d=${[...new Set(bars)].join("")} .style=${`fill:${colour}`} />`;
      });
      return html`<span class="muted small">${stream ? `Stream ${stream}` : "Default stream"}</span>
        <svg viewBox="0 0 ${WIDTH} 1" preserveAspectRatio="none">${paths}</svg>`;
    };
    const total = (kind: string): string =>
      duration(timed.reduce((sum, entry) => sum + (entry.kind === kind ? entry.duration : 0), 0));
    const legend = ([kind, [name, colour]]: (typeof kinds)[number]): unknown =>
      html`<span><span class="swatch" .style=${`background:${colour}`}></span>${name} ${total(kind)}</span>`;
    const streams = [...new Set(timed.map(({ stream }) => stream))].sort((a, b) => a - b);
    const undrawn = streams.length - MAX_DRAWN_STREAMS;
    return html`<div class="streams" aria-hidden="true">${streams.slice(0, MAX_DRAWN_STREAMS).map(lane)}</div>
      <p class="row small">
        ${kinds.map(legend)}
        <span class="push muted"
          >${undrawn > 0 ? `${plural(undrawn, "more stream")}; ` : ""}${duration(span)} in all</span
        >
      </p>`;
  }

  #detail({ launch: index, bytes: size, name, direction, stream }: TimelineEntry): string {
    const launch = index === undefined ? undefined : this.result.launches[index];
    const parts = [
      name && `\`${name}\``,
      launch && `grid ${extent(trimmed(launch.grid))}, block ${extent(trimmed(launch.block))}`,
      launch?.shared && `${bytes(launch.shared)} shared`,
      size !== undefined && bytes(size),
      direction?.replaceAll("-", " "),
      stream && `stream ${count(stream)}`,
    ];
    return parts.filter(Boolean).join(", ");
  }

  #row(entry: TimelineEntry, hasTimes: boolean): unknown {
    const { call, launch, note, error } = entry;
    const name =
      launch === undefined
        ? call
        : html`<button class="link" title="Open every view on this launch" @click=${() => this.open?.(launch)}>
            ${call}
          </button>`;
    return html`<tr aria-current=${launch !== undefined && launch === this.opened}>
      <th scope="row" class="mono">${name}</th>
      <td>
        ${prose(this.#detail(entry))} ${error ? html`<p class="failed mono">${error}</p>` : nothing}
        ${note ? html`<p class="muted small">${prose(note)}</p>` : nothing}
      </td>
      <td>${placeLink(this.session, entry)}</td>
      <td ?hidden=${!hasTimes}>
        ${isTimed(entry) ? `${entry.origin === "predicted" ? "≈" : ""}${duration(entry.duration)}` : ""}
      </td>
    </tr>`;
  }
}

define("clscope-timeline", TimelineElement);
