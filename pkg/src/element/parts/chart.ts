// A line chart that can be read by pointer or keyboard.

import { css, html, LitElement, nothing, svg, type PropertyDeclarations } from "lit";
import { define } from "../define.js";
import { controls } from "../theme.js";
import { Width } from "../view.js";
import { arrowStep, clamp } from "./inputs.js";
import { Scale, widened } from "./scale.js";

export type Point = readonly [x: number, y: number];

export interface Chart {
  title: string;
  /** Rising in x. */
  points: Point[];
  /** `steps`: each y holds from the previous x up to its own. `dots`: each point is a measurement. */
  shape: "line" | "steps" | "dots";
  formatX: (x: number) => string;
  formatY: (y: number) => string;
  /** The range of y, if not that of the points. */
  yRange?: [number, number];
  /** Whether ticks along x are a power of two apart, as hardware sizes are. */
  binary?: boolean;
  /** The point to ring. */
  current?: Point;
  /** A range of x to shade. */
  band?: [number, number];
  /** The greatest x that can be chosen. The curve is faded beyond it. */
  limit?: number;
  /** A second curve, dashed. */
  earlier?: Point[];
  height?: number;
  /** Called when the user clicks a point or presses Enter on it. */
  choose?: (x: number) => void;
}

const MARGIN = { top: 8, right: 20, bottom: 22 };
const LABEL_CHARACTER_WIDTH = 6.5;
/** The least distance between ticks along x, in pixels. */
const TICK_SPACING = 70;
/** How many points the up and down arrows move the cursor by. */
const LONG_STEP = 10;

/** The SVG path through `points`. */
function path(points: Point[], steps: boolean, x: Scale, y: Scale): string {
  const [start] = x.pixels;
  const moves = points.map(([px, py], index) => {
    if (!steps) return `${index ? "L" : "M"}${x.at(px)} ${y.at(py)}`;
    return `${index ? "V" : `M${start} `}${y.at(py)}H${x.at(px)}`;
  });
  return moves.join("");
}

class ChartElement extends LitElement {
  static override properties: PropertyDeclarations = { chart: { attribute: false }, cursor: { state: true } };
  static override styles = [
    controls,
    css`
      figcaption {
        display: flex;
        justify-content: space-between;
        gap: 8px;
        font-size: 12.5px;
        white-space: nowrap;
      }
      svg {
        display: block;
        width: 100%;
        fill: none;
      }
      svg.choosable {
        cursor: pointer;
      }
      text {
        fill: var(--muted);
        font-size: 11px;
      }
      .grid {
        stroke: var(--line);
      }
      .curve {
        stroke: var(--accent);
        stroke-width: 2;
        stroke-linejoin: round;
      }
      .area {
        fill: var(--tint);
      }
      .dot {
        fill: var(--accent);
      }
      .earlier,
      .cursor {
        stroke: var(--muted);
        stroke-dasharray: 4 3;
      }
      .band {
        fill: color-mix(in srgb, var(--warning) 14%, transparent);
        stroke: var(--warning);
        stroke-dasharray: 2 3;
      }
      .beyond {
        fill: var(--bg);
        opacity: 0.7;
      }
      .current {
        fill: var(--bg);
        stroke: var(--text);
        stroke-width: 2.5;
      }
    `,
  ];

  declare chart: Chart;
  /** The index of the point being read. */
  declare cursor?: number;
  readonly #width = new Width(this);

  protected override render(): unknown {
    const { title, points, current, formatX, formatY, choose, height = 140 } = this.chart;
    const [x, y] = this.#scales(height);
    const readout = points[this.cursor ?? -1] ?? current;
    const point = (event: PointerEvent): void => {
      this.cursor = this.#indexAt(x.valueAt(event.clientX - this.getBoundingClientRect().left));
    };
    return html`<figure>
      <figcaption>
        <b>${title}</b>
        <span class="muted" aria-live=${this.cursor === undefined ? "off" : "polite"}>
          ${readout ? `${formatX(readout[0])} → ${formatY(readout[1])}` : nothing}
        </span>
      </figcaption>
      <svg
        class=${choose ? "choosable" : ""}
        height=${height}
        role="img"
        tabindex="0"
        aria-label="Chart: ${title}. Arrow keys read its points${choose ? ", and Enter chooses one" : ""}."
        @pointermove=${point}
        @pointerdown=${point}
        @pointerleave=${() => (this.cursor = undefined)}
        @blur=${() => (this.cursor = undefined)}
        @click=${this.#choose}
        @keydown=${this.#onKey}
      >
        ${this.#width.pixels && points.length ? [this.#axes(x, y, height), this.#marks(x, y)] : nothing}
      </svg>
    </figure>`;
  }

  #scales(height: number): [Scale, Scale] {
    const { points, shape, yRange, current, formatY } = this.chart;
    const values = points.map((point) => point[1]);
    const [least, most] = yRange ?? [Math.min(0, ...values), Math.max(0, ...values)];
    const y = new Scale(widened([least, most > least ? most : least + 1], 4), [height - MARGIN.bottom, MARGIN.top]);
    const left = 10 + LABEL_CHARACTER_WIDTH * Math.max(...y.values.map((tick) => formatY(tick).length), 4);
    const end = Math.max(points.at(-1)?.[0] ?? 1, current?.[0] ?? 1);
    const start = shape === "line" ? (points[0]?.[0] ?? 0) : 0;
    return [new Scale([start, end], [left, this.#width.pixels - MARGIN.right]), y];
  }

  #axes(x: Scale, y: Scale, height: number): unknown {
    const { formatX, formatY, binary } = this.chart;
    const [left, right] = x.pixels;
    const [, end] = x.values;
    const tickCount = Math.max(2, (right - left) / TICK_SPACING);
    const binaryStep = 2 ** Math.ceil(Math.log2(end / tickCount));
    const binaryTicks = Array.from({ length: Math.floor(end / binaryStep) + 1 }, (_, index) => index * binaryStep);
    const xTicks = (binary ? binaryTicks : x.ticks(tickCount)).filter(Number.isInteger);
    return [
      y.ticks(3).map(
        (tick) => svg`<path class="grid" d="M${left} ${Math.round(y.at(tick)) + 0.5}H${right}" />
          <text x=${left - 6} y=${y.at(tick) + 4} text-anchor="end">${formatY(tick)}</text>`,
      ),
      xTicks.map((tick) => svg`<text x=${x.at(tick)} y=${height - 6} text-anchor="middle">${formatX(tick)}</text>`),
    ];
  }

  #marks(x: Scale, y: Scale): unknown {
    const { points, shape, current, band, limit, earlier } = this.chart;
    const [bottom, top] = y.pixels;
    const [, right] = x.pixels;
    const curve = path(points, shape === "steps", x, y);
    const cursor = points[this.cursor ?? -1];
    const [from = 0, to = 0] = band?.map((value) => x.at(clamp(value, ...x.values))) ?? [];
    return [
      to > from ? svg`<rect class="band" x=${from} width=${to - from} y=${top} height=${bottom - top} />` : nothing,
      shape === "steps" ? svg`<path class="area" d="${curve}V${bottom}H${x.at(0)}Z" />` : nothing,
      earlier ? svg`<path class="earlier" d=${path(earlier, shape === "steps", x, y)} />` : nothing,
      svg`<path class="curve" d=${curve} />`,
      shape === "dots"
        ? points.map(([px, py]) => svg`<circle class="dot" cx=${x.at(px)} cy=${y.at(py)} r="3.5" />`)
        : nothing,
      limit && x.at(limit) < right
        ? svg`<path class="beyond" d="M${x.at(limit) + 1} 0H${right + 2}V${bottom}H${x.at(limit) + 1}Z" />`
        : nothing,
      cursor ? svg`<path class="cursor" d="M${x.at(cursor[0])} ${top}V${bottom}" />` : nothing,
      current ? svg`<circle class="current" cx=${x.at(current[0])} cy=${y.at(current[1])} r="4.5" />` : nothing,
    ];
  }

  /** The index of the point to read at `x`: the step that covers it, or else the nearest point. */
  #indexAt(x: number): number {
    const { points, shape } = this.chart;
    const next = points.findIndex((point) => point[0] >= x);
    if (next < 0) return points.length - 1;
    const [before, after] = [points[next - 1], points[next]];
    return shape !== "steps" && before && after && x - before[0] < after[0] - x ? next - 1 : next;
  }

  #onKey(event: KeyboardEvent): void {
    const { points, current } = this.chart;
    const step = arrowStep(event, -LONG_STEP);
    if (step) this.cursor = clamp((this.cursor ?? this.#indexAt(current?.[0] ?? 0)) + step, 0, points.length - 1);
    else if (event.key === "Enter") this.#choose();
  }

  #choose(): void {
    const point = this.chart.points[this.cursor ?? -1];
    if (point) this.chart.choose?.(point[0]);
  }
}

define("clscope-chart", ChartElement);
