// The four main figures (sub-groups, local memory, registers and occupancy), and how they differ from a pinned result.

import { css, html, nothing } from "lit";
import type { Figure } from "../../index.js";
import { bytes, count, extent, percent, plural } from "../format.js";
import { limitersText, meter, notice, originBadge, prose, rangeText } from "../parts/bits.js";
import { product, trimmed } from "../range.js";
import type { Inspected } from "../session.js";
import { controls } from "../theme.js";
import { KernelView } from "../view.js";

interface Reading extends Figure {
  /** The arguments for the tile's bar: value, limit and range. */
  meter: Parameters<typeof meter>;
  detail: string;
}

interface Tile {
  name: string;
  format: (value: number) => string;
  /** `undefined` where the device does not tell. */
  read: (subject: Inspected) => Reading | undefined;
}

const TILES: Tile[] = [
  {
    name: "Sub-groups",
    format: count,
    read: ({ kernel: { subGroups, launch } }) => ({
      ...subGroups.count,
      meter: [product(launch.local), product(launch.local) + subGroups.idleLanes],
      detail: `of ${plural(subGroups.size.value, "lane")}, ${subGroups.idleLanes || "none"} idle`,
    }),
  },
  {
    name: "Local memory",
    format: bytes,
    read: ({ kernel: { localMemory, info, advice } }) => ({
      value: localMemory.total,
      origin: info.CL_KERNEL_LOCAL_MEM_SIZE?.origin ?? "exact",
      range: info.CL_KERNEL_LOCAL_MEM_SIZE?.range,
      meter: [localMemory.total, localMemory.limit],
      detail: advice.some(({ kind }) => kind === "unset-local-argument")
        ? "plus arguments not yet sized"
        : `of ${bytes(localMemory.limit)} per group`,
    }),
  },
  {
    name: "Registers",
    format: count,
    read: ({ kernel: { registers }, device }) => {
      if (!registers || !device.registers) return undefined;
      const { vector } = registers;
      const { max } = device.registers;
      return { ...vector, meter: [vector.value, max, vector.range], detail: `of ${max} per work-item` };
    },
  },
  {
    name: "Occupancy",
    format: percent,
    read: ({ kernel: { occupancy, launch } }) => {
      if (!occupancy) return undefined;
      const { fraction, range, origin, limiters } = occupancy;
      const cause = fraction < 1 ? `limited by ${limitersText(limiters)}` : "every wave slot is filled";
      const detail = launch.error && !fraction ? "since it cannot launch" : cause;
      return { value: fraction, range, origin, meter: [fraction, 1, range], detail };
    },
  },
];

const shown = (figure: Figure<unknown> | undefined): string => (figure ? String(figure.value) : "no answer");

export default class SummaryView extends KernelView {
  static override styles = [
    controls,
    css`
      :host {
        container-type: inline-size;
      }
      dl {
        display: grid;
        grid-template-columns: repeat(2, minmax(0, 1fr));
        gap: 8px;
      }
      @container (min-width: 600px) {
        dl {
          grid-template-columns: repeat(4, minmax(0, 1fr));
        }
      }
      /* The figures stay level when one tile's heading wraps. */
      dl > div {
        display: grid;
        grid-row: span 2;
        grid-template: subgrid / minmax(0, 1fr);
        row-gap: 0;
        padding: 10px;
        border-radius: var(--radius);
        background: var(--surface);
      }
      dt {
        display: flex;
        flex-wrap: wrap;
        align-items: center;
        place-content: start space-between;
        font-size: 12.5px;
        font-weight: 550;
      }
      .figure {
        display: flex;
        flex-wrap: wrap;
        align-items: baseline;
        gap: 0 6px;
      }
      .value {
        font-size: 24px;
        font-weight: 650;
        letter-spacing: -0.02em;
      }
      .meter {
        margin: 4px 0 8px;
      }
      dd p {
        font-size: 12px;
        line-height: 1.35;
      }
      dt .origin {
        margin-inline-end: -5px;
        padding-inline: 4px;
        font-size: 10px;
      }
      .change {
        margin-top: 4px;
        font-weight: 600;
      }
      .subject {
        flex-wrap: nowrap;
      }
    `,
  ];

  protected draw(current: Inspected): unknown {
    const { session } = this;
    const { kernel, device } = current;
    const { error, local } = kernel.launch;
    const isSuggested = session.inspection?.options.local && !session.compiled?.local;
    return html`<div class="stack">
      <div class="row subject">
        <p>
          <b class="mono">${kernel.name}</b>
          <span class="muted">in groups of ${extent(trimmed(local))} on ${device.name}</span>
          ${isSuggested ? html`<span class="origin estimated">${this.session.say("local size guessed")}</span>` : nothing}
        </p>
        <button
          class="push"
          title="Keep this result, to see what your next edit changes"
          aria-pressed=${session.pinned !== undefined}
          @click=${() => session.set({ pinned: session.pinned ? undefined : current })}
        >
          ${session.pinned ? "Pinned" : "Pin"}
        </button>
      </div>
      ${error ? notice("error", error.name, prose(error.message)) : nothing}
      <dl>${TILES.map((tile) => this.#tile(tile, current))}</dl>
      ${session.pinned ? this.#changes(session.pinned, current) : nothing}
    </div>`;
  }

  #tile({ name, format, read }: Tile, current: Inspected): unknown {
    const now = read(current);
    if (!now) {
      return html`<div>
        <dt>${this.session.say(name)}</dt>
        <dd>
          <span class="value muted">?</span>
          <p class="muted">This device does not tell. Choose an AMD or NVIDIA model.</p>
        </dd>
      </div>`;
    }
    const before = this.session.pinned && read(this.session.pinned)?.value;
    const change =
      before === undefined || before === now.value ? "" : `${now.value > before ? "▲" : "▼"} from ${format(before)}`;
    return html`<div>
      <dt>${this.session.say(name)} ${originBadge(now.origin)}</dt>
      <dd>
        <div class="figure">
          <span class="value" data-figure=${name}>${format(now.value)}</span>
          <span class="muted small">${rangeText(now.range, format)}</span>
        </div>
        ${meter(...now.meter)}
        <p class="muted">${this.session.say(now.detail)}</p>
        ${change ? html`<p class="change">${change}</p>` : nothing}
      </dd>
    </div>`;
  }

  #changes(pinned: Inspected, current: Inspected): unknown {
    const [before, after] = [pinned.kernel.info, current.kernel.info];
    const changed = Object.keys({ ...before, ...after }).filter((name) => shown(before[name]) !== shown(after[name]));
    const { name, launch } = pinned.kernel;
    return html`<details class="small">
      <summary>
        ${plural(changed.length, "answer")} changed since you pinned ${name} in groups of
        ${extent(trimmed(launch.local))} on ${pinned.device.name}
      </summary>
      <table>
        <thead>
          <tr>
            <th>Query</th>
            <th>Pinned</th>
            <th>Now</th>
          </tr>
        </thead>
        <tbody>
          ${changed.map(
            (query) =>
              html`<tr>
                <th scope="row"><code>${query}</code></th>
                <td>${shown(before[query])}</td>
                <td>${shown(after[query])}</td>
              </tr>`,
          )}
        </tbody>
      </table>
    </details>`;
  }
}
