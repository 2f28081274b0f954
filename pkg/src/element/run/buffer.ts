// One buffer's contents as a table, a plot or an image.

import { css, html, LitElement, nothing, type PropertyDeclarations, type PropertyValues } from "lit";
import type { TypedArray } from "../../index.js";
import { define } from "../define.js";
import { count, plural } from "../format.js";
import "../parts/chart.js";
import type { Chart, Point } from "../parts/chart.js";
import { download } from "../parts/files.js";
import { clamp, countField, picker, segments } from "../parts/inputs.js";
import { controls } from "../theme.js";
import { Width } from "../view.js";
import { guessLayout, paint, type Layout } from "./image.js";
import { extremes, toCsv, valueText } from "./values.js";

const PAGE_LENGTH = 64;
const PLOT_BUCKETS = 512;
const MAX_IMAGE_SIDE = 8192;
const SHOWN_IMAGE_HEIGHT = 340;

type Mode = "table" | "plot" | "image";
const MODES: [Mode, string][] = [
  ["table", "Table"],
  ["plot", "Plot"],
  ["image", "Image"],
];

/** Every finite value, or for a long buffer the extremes of each stretch, so that no spike is lost. */
function plotPoints(values: TypedArray): Point[] {
  const step = Math.ceil(values.length / PLOT_BUCKETS);
  const points: Point[] = [];
  for (let start = 0; start < values.length; start += step) {
    const end = Math.min(start + step, values.length);
    const [least, most] = extremes(values, start, end);
    // The two extremes are added in the order in which they occur.
    for (let index = start, seen = NaN; index < end; index++) {
      const value = Number(values[index]);
      if (value === seen || (value !== least && value !== most)) continue;
      points.push([index, value]);
      if (!Number.isNaN(seen)) break;
      seen = value;
    }
  }
  return points;
}

const brief = (value: number): string =>
  value !== 0 && (Math.abs(value) >= 1e7 || Math.abs(value) < 1e-3)
    ? value.toExponential(1)
    : String(Number(value.toPrecision(6)));

const rampKey = (least: number, most: number): string =>
  least === most ? `Every finite value is ${brief(least)}.` : `Dark is ${brief(least)}, light is ${brief(most)}.`;

/** `<clscope-buffer>` shows `values` called `name`, which a launch over `range` gave. */
class BufferElement extends LitElement {
  static override properties: PropertyDeclarations = {
    ...Object.fromEntries(["name", "values", "range", "lanes"].map((name) => [name, { attribute: false }])),
    ...Object.fromEntries(["mode", "start", "layout"].map((name) => [name, { state: true }])),
  };
  static override styles = [
    controls,
    css`
      td,
      th {
        padding: 3px 0 3px 12px;
        font: 12px/1.6 var(--mono);
        text-align: end;
        white-space: nowrap;
      }
      tbody th {
        width: 1%;
        padding-inline-start: 0;
        color: var(--muted);
      }
      canvas {
        display: block;
        max-width: 100%;
        border-radius: 4px;
        image-rendering: pixelated;
      }
    `,
  ];

  declare name: string;
  declare values: TypedArray;
  declare range: number[];
  /** The lanes of the buffer's element type, such as 4 for `float4`. */
  declare lanes: number;
  declare mode?: Mode;
  /** The first index of the table's page. */
  declare start?: number;
  declare layout?: Partial<Layout>;
  readonly #width = new Width(this);
  #points?: Point[];
  #painted: unknown[] = [];

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has("values")) this.#points = undefined;
  }

  protected override render(): unknown {
    const { values, name } = this;
    const mode = this.mode ?? this.#usualMode();
    return html`<div class="stack">
      <div class="row">
        <slot></slot>
        ${segments("Show as", mode, MODES, (choice) => (this.mode = choice))}
        <span class="push small muted">
          Download
          <button class="link" @click=${() => download(`${name}.csv`, toCsv(values))}>CSV</button> or
          <button class="link" @click=${() => download(`${name}.bin`, values.slice().buffer)}>binary</button>
        </span>
      </div>
      ${mode === "table" ? this.#table() : mode === "plot" ? this.#plot() : this.#image()}
    </div>`;
  }

  #usualMode(): Mode {
    if (guessLayout(this.values, this.range, this.lanes).exact) return "image";
    return this.values.length > PAGE_LENGTH ? "plot" : "table";
  }

  #table(): unknown {
    const { values } = this;
    const start = clamp(this.start ?? 0, 0, values.length - 1);
    const end = Math.min(start + PAGE_LENGTH, values.length);
    const columns = this.#width.pixels > 560 ? 8 : 4;
    const offsets = [...Array(Math.min(columns, values.length)).keys()];
    const rows = Array.from({ length: Math.ceil((end - start) / columns) }, (_, row) => start + row * columns);
    const pager = html`<div class="row">
      <button ?disabled=${start === 0} @click=${() => (this.start = Math.max(0, start - PAGE_LENGTH))}>Previous</button>
      <button ?disabled=${end === values.length} @click=${() => (this.start = end)}>Next</button>
      ${countField({ label: "From index", placeholder: "0" }, this.start, (index) => (this.start = index))}
      <span class="muted small">of ${plural(values.length, "value")}</span>
    </div>`;
    return html`<div class="scroll" role="group" tabindex="0" aria-label="Values of ${this.name}">
        <table>
          <thead>
            <tr>
              <th>index</th>
              ${offsets.map((offset) => html`<th>+${offset}</th>`)}
            </tr>
          </thead>
          <tbody>
            ${rows.map(
              (first) =>
                html`<tr>
                  <th scope="row">${first}</th>
                  ${offsets.map((offset) => html`<td data-index=${first + offset}>${valueText(values, first + offset)}</td>`)}
                </tr>`,
            )}
          </tbody>
        </table>
      </div>
      ${values.length > PAGE_LENGTH ? pager : nothing}`;
  }

  #plot(): unknown {
    const points = (this.#points ??= plotPoints(this.values));
    if (!points.length) return html`<p class="muted">No value is finite. The table shows them.</p>`;
    const title = `${this.name}, ${plural(this.values.length, "value")}`;
    const shape = this.values.length > PAGE_LENGTH ? "line" : "dots";
    const chart: Chart = { title, points, shape, formatX: count, formatY: brief, height: 200 };
    return html`<clscope-chart .chart=${chart}></clscope-chart>`;
  }

  #layout(): Layout & { height: number } {
    const guess = guessLayout(this.values, this.range, this.lanes);
    const [width, channels] = [
      clamp(this.layout?.width ?? guess.width, 1, MAX_IMAGE_SIDE),
      this.layout?.channels ?? guess.channels,
    ];
    return { width, channels, height: clamp(Math.ceil(this.values.length / channels / width), 1, MAX_IMAGE_SIDE) };
  }

  #image(): unknown {
    const { width, channels, height } = this.#layout();
    const set = (change: Partial<Layout>): void => void (this.layout = { ...this.layout, ...change });
    const kinds = [
      ["1", "a level"],
      ["3", "RGB"],
      ["4", "RGBA"],
    ] as const;
    const [least, most] = channels === 1 ? extremes(this.values) : [];
    return html`<canvas
        role="img"
        aria-label="${this.name} as an image of ${width} by ${height} pixels"
        .style=${`width:${Math.max(1, (SHOWN_IMAGE_HEIGHT * width) / height)}px`}
      ></canvas>
      <div class="row">
        ${countField({ label: "Width", placeholder: String(width) }, this.layout?.width, (pixels) => set({ width: pixels || undefined }))}
        ${picker("Each pixel is", String(channels), [...kinds], (choice) => set({ channels: Number(choice) }))}
        ${
          least !== undefined && most !== undefined && least <= most
            ? html`<span class="muted small">${rampKey(least, most)}</span>`
            : nothing
        }
      </div>`;
  }

  protected override updated(): void {
    const canvas = this.renderRoot.querySelector("canvas");
    const layout = this.#layout();
    const subject = [canvas, this.values, layout.width, layout.channels];
    if (!canvas || subject.every((part, index) => part === this.#painted[index])) return;
    this.#painted = subject;
    paint(canvas, this.values, layout, layout.height);
  }
}

define("clscope-buffer", BufferElement);
