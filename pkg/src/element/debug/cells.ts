// A grid of values, for the lanes of a group and the elements of a memory. The stronger a cell's colour, the greater its value.

import { css, html, LitElement, nothing, unsafeCSS, type PropertyDeclarations, type PropertyValues } from "lit";
import { guard } from "lit/directives/guard.js";
import { define } from "../define.js";
import { arrowStep, clamp, segments } from "../parts/inputs.js";
import { controls } from "../theme.js";
import { Width } from "../view.js";
import { layOut, type Cells } from "./cell-layout.js";
import { panelStyles } from "./panel.js";

/** The classes of cells, which their keys use too. */
export const markStyles = css`
  .idle,
  .ended,
  .unset {
    background: repeating-linear-gradient(135deg, var(--line) 0 1px, transparent 1px 5px);
    color: var(--muted);
  }
  .ended {
    background: var(--surface);
    text-decoration: line-through;
  }
  .changed {
    background: var(--paused);
    font-weight: 700;
  }
  .own {
    box-shadow: inset 0 0 0 2px var(--text);
    font-weight: 700;
  }
  .key {
    display: inline-block;
    width: 16px;
    height: 12px;
    border: 1px solid var(--line);
    border-radius: 2px;
    vertical-align: -1px;
  }
  .key.active {
    background: var(--hue-0);
  }
`;

/** Cells with one of a few classes share their styles, where one with a style of its own is worked out afresh at each step. */
const LEVELS = 24;
const levelStyles = unsafeCSS(
  Array.from({ length: LEVELS + 1 }, (_, level) => `.level-${level} { --level: ${22 + (78 * level) / LEVELS}% }`).join(
    "",
  ),
);

/** `<clscope-cells>` shows `grid`. Its children go before its choice between values and colours. */
class CellsElement extends LitElement {
  static override properties: PropertyDeclarations = {
    grid: { attribute: false },
    ...Object.fromEntries(["cursor", "pointed", "showsValues"].map((name) => [name, { state: true }])),
  };
  static override styles = [
    controls,
    panelStyles,
    markStyles,
    levelStyles,
    css`
      .scroll {
        max-height: 392px;
      }
      .scroll:has(:focus-visible) {
        outline: 2px solid var(--accent);
        outline-offset: 1px;
      }
      table {
        --band: color-mix(in srgb, var(--muted) 70%, var(--bg));

        width: clamp(var(--least), 100%, var(--most));
        border-spacing: 0;
        border-collapse: separate;
        table-layout: fixed;
        outline: 0 !important;
      }
      th,
      td {
        overflow: hidden;
        padding: 0;
        border: solid var(--bg);
        border-width: 1px 0 0 1px;
        font: 11px/20px var(--mono);
        text-align: center;
        text-overflow: ellipsis;
        white-space: nowrap;
      }
      th,
      thead :is(th, td) {
        position: sticky;
        top: 0;
        background: var(--bg);
        color: var(--muted);
        font-size: 10px;
      }
      thead :is(th, td) {
        z-index: 1;
        line-height: 16px;
      }
      thead td {
        width: var(--head);
      }
      tbody th {
        top: auto;
        left: 0;
        padding-inline-end: 6px;
        text-align: end;
      }
      [data-index] {
        cursor: pointer;
      }
      [data-index]:not(.idle, .ended, .unset, .changed) {
        background: color-mix(in srgb, var(--hue-0) var(--level), var(--surface));
      }
      .colours [data-index]:not(.idle, .ended, .unset, .changed) {
        background: color-mix(in srgb, var(--accent) var(--level), var(--surface));
      }
      .colours .changed {
        background: var(--paused-line);
      }
      .colours tbody :is(th, td) {
        line-height: 11px;
      }
      .list td {
        padding-inline: 6px;
        text-align: start;
      }
      td.above {
        border-top: 2px solid var(--band);
      }
      td.left {
        border-left: 2px solid var(--band);
      }
      tr.plane > * {
        border-top: 10px solid var(--bg);
      }
      [data-index]:hover,
      :focus-visible [aria-selected="true"] {
        outline: 2px solid var(--accent);
        outline-offset: -2px;
      }
      .readout {
        min-height: 1.5em;
      }
    `,
  ];

  declare grid: Cells;
  /** The cell that the arrow keys have come to. */
  declare cursor?: number;
  /** The cell under the mouse. */
  declare pointed?: number;
  /** The user's choice. By default, values are shown if they fit. */
  declare showsValues?: boolean;
  readonly #width = new Width(this);
  #columns = 1;
  /** The cell that was last scrolled to. */
  #inView?: number;

  get #current(): number {
    return clamp(this.cursor ?? this.grid.chosen ?? 0, 0, this.grid.cells.length - 1);
  }

  protected override willUpdate(changed: PropertyValues): void {
    const before = changed.get("grid") as Cells | undefined;
    if (before && before.chosen !== this.grid.chosen) this.cursor = undefined;
  }

  protected override render(): unknown {
    const { grid } = this;
    const { cells } = grid;
    const { texts, columns, hasChoice, showsValues, sizes } = layOut(grid, this.#width.pixels, this.showsValues);
    this.#columns = columns;
    const choices = [[true, "Values"] as const, [false, "Colours"] as const];
    const read = Math.min(this.pointed ?? this.#current, cells.length - 1);
    return html`<div class="stack close">
      <div class="row compact">
        <slot></slot>
        ${hasChoice ? html`<span class="push">${segments("Show as", showsValues, choices, (choice) => (this.showsValues = choice))}</span>` : nothing}
      </div>
      <div class="scroll" tabindex="-1">
        <table
          role="grid"
          class=${showsValues ? (columns > 1 ? "" : "list") : "colours"}
          tabindex="0"
          aria-label=${grid.label}
          aria-activedescendant="cell-${this.#current}"
          .style=${sizes}
          @pointerover=${(event: PointerEvent) => (this.pointed = indexAt(event))}
          @pointerleave=${() => (this.pointed = undefined)}
          @click=${(event: Event) => this.#choose(indexAt(event))}
          @keydown=${this.#onKey}
        >
          ${guard([grid, columns, showsValues], () => this.#table(showsValues ? texts : undefined))}
        </table>
      </div>
      <p class="readout small">${grid.describe(read)}</p>
    </div>`;
  }

  #table(texts?: string[]): unknown {
    const { cells, plane, start, band = Infinity } = this.grid;
    const columns = this.#columns;
    const height = plane?.[1] ?? Infinity;
    const finite = cells.flatMap(({ number }) => (Number.isFinite(number) ? number! : []));
    const [least, most] = [Math.min(...finite), Math.max(...finite)];
    const isParted = (a: number, b: number): boolean => Math.floor(a / band) !== Math.floor(b / band);
    const cell = (index: number): unknown => {
      const { number, marks, label } = cells[index]!;
      const level =
        Number.isFinite(number) && most > least ? Math.round((LEVELS * (number! - least)) / (most - least)) : 0;
      const isFirstRow = Math.floor(index / columns) % height === 0;
      const above = !isFirstRow && isParted(index, index - columns) ? "above" : "";
      const left = index % columns && isParted(index, index - 1) ? "left" : "";
      // prettier-ignore
      return html`<td role="gridcell" id="cell-${index}" class="${marks} ${above} ${left} level-${level}" data-index=${index} aria-label=${label}>${texts?.[index]}</td>`;
    };
    const row = (number: number): unknown => {
      const first = number * columns;
      const [y, z] = [number % height, Math.floor(number / height)];
      const head = plane ? this.grid.rowName(y, z) : start + first;
      return html`<tr class=${z && !y ? "plane" : ""}>
        <th scope="row">${head}</th>
        ${Array.from({ length: Math.min(columns, cells.length - first) }, (_, column) => cell(first + column))}
      </tr>`;
    };
    const head = (column: number): unknown =>
      html`<th scope="col"><span class=${texts ? "" : "unseen"}>${plane ? column : `+${column}`}</span></th>`;
    return html`<thead>
        <tr>
          <td></td>
          ${Array.from({ length: columns }, (_, column) => head(column))}
        </tr>
      </thead>
      <tbody>
        ${Array.from({ length: Math.ceil(cells.length / columns) }, (_, number) => row(number))}
      </tbody>`;
  }

  /** Marks the current cell here, so that an arrow key does not draw them all again. */
  protected override updated(): void {
    const root = this.renderRoot;
    const [cell, scroller] = [
      root.querySelector<HTMLElement>(`#cell-${this.#current}`),
      root.querySelector(".scroll")!,
    ];
    root.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    cell?.setAttribute("aria-selected", "true");
    if (!cell || !this.#width.pixels || this.#inView === this.#current) return;
    this.#inView = this.#current;
    // `scrollIntoView` would move the page too.
    const [box, frame] = [cell.getBoundingClientRect(), scroller.getBoundingClientRect()];
    if (box.top < frame.top + box.height || box.bottom > frame.bottom)
      scroller.scrollTop += box.top - frame.top - frame.height / 2;
    if (box.left < frame.left + box.width || box.right > frame.right)
      scroller.scrollLeft += box.left - frame.left - frame.width / 2;
  }

  #choose(index: number | undefined): void {
    if (index === undefined) return;
    this.cursor = index;
    this.grid.choose(index);
  }

  #onKey(event: KeyboardEvent): void {
    const last = this.grid.cells.length - 1;
    const step = arrowStep(event, this.#columns) || { Home: -last, End: last }[event.key];
    const isChoice = event.key === "Enter" || event.key === " ";
    if (!step && !isChoice) return;
    event.preventDefault();
    this.pointed = undefined;
    if (step) this.cursor = clamp(this.#current + step, 0, last);
    else this.#choose(this.#current);
  }
}

function indexAt({ target }: Event): number | undefined {
  const { index } = (target as HTMLElement).dataset;
  return index === undefined ? undefined : Number(index);
}

define("clscope-cells", CellsElement);
