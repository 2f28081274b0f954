// The NDRange as a grid of work-groups. The grid is one patterned rectangle, so a million groups cost no more than ten.

import { css, html, nothing, svg } from "lit";
import { count, extent, plural } from "../format.js";
import { notice } from "../parts/bits.js";
import { arrowStep, clamp, sizesField, valueOf } from "../parts/inputs.js";
import { chosenGroup, coordinates, groupCounts, product, type Range } from "../range.js";
import { controls } from "../theme.js";
import { KernelView, Width } from "../view.js";

const MAX_HEIGHT = 220;
const MAX_CELL = 44;
/** Smaller cells cannot be told apart, so each square then stands for several groups. */
const MIN_CELL = 5;
const MAX_LABELS = 256;

/** How the groups of one plane are laid out. A range of one dimension wraps into rows. */
interface Grid {
  columns: number;
  rows: number;
  cells: number;
  /** The side of a cell in pixels, which may be a tiny fraction. */
  side: number;
}

function layOut(groups: number[], width: number): Grid {
  const [across = 1, down = 1] = groups;
  const cells = across * down;
  // Enough columns to fill the width with the largest cells, or to keep the grid within its height.
  const fitting = Math.max(width / MAX_CELL, Math.sqrt((cells * width) / MAX_HEIGHT));
  const columns = groups.length > 1 ? across : Math.min(cells, 2 ** Math.ceil(Math.log2(fitting)));
  const rows = Math.ceil(cells / columns);
  const side = Math.min(MAX_CELL, width / columns, MAX_HEIGHT / rows);
  return { columns, rows, cells, side: side >= MIN_CELL ? Math.floor(side) : side };
}

export default class NDRangeView extends KernelView {
  static override styles = [
    controls,
    css`
      svg {
        display: block;
        overflow: visible;
        cursor: crosshair;
      }
      pattern rect {
        fill: var(--hue-0);
      }
      text {
        fill: var(--text);
        font: 11px var(--mono);
        text-anchor: middle;
      }
      .chosen {
        fill: none;
        stroke: var(--text);
        stroke-width: 2;
      }
    `,
  ];

  readonly #width = new Width(this);

  protected draw(): unknown {
    const { session } = this;
    session.suggestSizes();
    const { range } = session;
    const groups = groupCounts(range);
    const chosen = chosenGroup(session.group, range);
    const grid = layOut(groups, Math.max(this.#width.pixels, MAX_CELL));
    const shape = groups.length > 1 ? ` (${extent(groups)})` : "";
    return html`<div class="stack">
      <div class="row">
        ${sizesField(this.session.say("Global size"), session.setup.global, range.global, (global) => session.update({ global }))}
        <p>
          ${plural(product(range.global), this.session.say("work-item"))} in
          <b>${plural(product(groups), this.session.say("work-group"))}</b>${shape}
        </p>
        ${this.#planeSlider(groups, chosen)}
      </div>
      ${this.#unevenNotice(range, groups)} ${this.#picture(grid, groups, chosen)} ${this.#caption(range, chosen, grid)}
    </div>`;
  }

  #planeSlider([, , depth = 1]: number[], [x = 0, y = 0, z = 0]: number[]): unknown {
    if (depth === 1) return nothing;
    const choose = (event: Event): void => this.session.set({ group: [x, y, Number(valueOf(event))] });
    return html`<label>Plane z <input type="range" max=${depth - 1} .value=${String(z)} @input=${choose} /></label>`;
  }

  #unevenNotice({ global, local }: Range, groups: number[]): unknown {
    const rounded = groups.map((number, axis) => number * (local[axis] ?? 1));
    if (rounded.join() === global.join()) return nothing;
    return notice(
      "warning",
      "Uneven.",
      html`${this.session.say("The local size must divide the global size.")}
        <button class="link" @click=${() => this.session.update({ global: rounded })}>
          Round it up to ${extent(rounded)}</button
        >, and let the extra ${this.session.say("work-items")} do nothing.`,
    );
  }

  #picture({ columns, rows, cells, side }: Grid, groups: number[], chosen: number[]): unknown {
    const [width, height] = [Math.max(MIN_CELL, columns * side), Math.max(MIN_CELL, rows * side)];
    const [cellWidth, cellHeight] = [width / columns, height / rows];
    const square = Math.max(side, MIN_CELL);
    const index = (chosen[0] ?? 0) + (chosen[1] ?? 0) * columns;
    const left = (cell: number): number => (cell % columns) * cellWidth;
    const top = (cell: number): number => Math.floor(cell / columns) * cellHeight;
    const choose = (cell: number): void => {
      const inPlane = coordinates(clamp(cell, 0, cells - 1), groups.slice(0, 2));
      this.session.set({ group: [...inPlane, ...chosen.slice(2)] });
    };
    const point = (event: PointerEvent): void => {
      const box = (event.currentTarget as Element).getBoundingClientRect();
      const column = clamp(Math.floor((event.clientX - box.left) / cellWidth), 0, columns - 1);
      choose(Math.floor((event.clientY - box.top) / cellHeight) * columns + column);
    };
    const label = (cell: number): unknown =>
      svg`<text x=${left(cell) + side / 2 - 1} y=${top(cell) + side / 2 + 3}>${coordinates(cell, groups.slice(0, 2)).join()}</text>`;
    const labelWidth = groups.length > 1 ? 36 : 24;
    const labelled = cells <= MAX_LABELS && side >= labelWidth;
    const gap = square > 12 ? 2 : 1;
    return html`<svg
      width=${width}
      height=${height}
      role="img"
      tabindex="0"
      aria-label=${this.session.say("The work-groups of the range. Arrow keys choose one.")}
      @pointermove=${point}
      @pointerdown=${point}
      @keydown=${(event: KeyboardEvent) => choose(index + arrowStep(event, columns))}
    >
      <pattern id="group" width=${square} height=${square} patternUnits="userSpaceOnUse">
        <rect width=${square - gap} height=${square - gap} rx=${square / 10} />
      </pattern>
      <path fill="url(#group)" d="M0 0H${width}V${top(cells)}H${left(cells)}V${height}H0Z" />
      ${labelled ? Array.from({ length: cells }, (_, cell) => label(cell)) : nothing}
      <rect
        class="chosen"
        x=${left(index)}
        y=${top(index)}
        width=${square - gap}
        height=${square - gap}
        rx=${square / 10}
      />
    </svg>`;
  }

  #caption({ local }: Range, chosen: number[], { side }: Grid): unknown {
    const spans = local.map((size, axis) => {
      const first = (this.session.setup.offset?.[axis] ?? 0) + (chosen[axis] ?? 0) * size;
      return `${count(first)} to ${count(first + size - 1)}${local.length > 1 ? ` in ${"xyz"[axis]}` : ""}`;
    });
    return html`<p class="small" aria-live="polite">
      ${this.session.say("Work-group")} <b>${chosen.join(", ")}</b> holds global ids ${spans.join(", ")}.
      ${side < MIN_CELL ? html`<span class="muted">Each square stands for several groups.</span>` : nothing}
    </p>`;
  }
}
