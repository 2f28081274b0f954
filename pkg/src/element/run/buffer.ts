// One buffer's contents as a table, a plot or an image, and its downloads.

import { css, html, LitElement, nothing, type PropertyDeclarations, type PropertyValues } from "lit";
import { isRecord } from "../../data/file-value.js";
import { extremes } from "../../data/numbers.js";
import type { Picture } from "../../data/picture.js";
import { rowsOf, type Rows } from "../../data/rows.js";
import { shapeOfResult } from "../../data/shape.js";
import { messageOf } from "../../errors.js";
import type { NamedContents, NamedLaunch, TypedArray, TypeLayout } from "../../index.js";
import { writeData } from "../../launching.js";
import type { ResultElement } from "../debug/hooks.js";
import { define } from "../define.js";
import { count, extent, plural } from "../format.js";
import { notice, prose } from "../parts/bits.js";
import "../parts/chart.js";
import type { Chart, Point } from "../parts/chart.js";
import { download } from "../parts/files.js";
import { clamp, countField, field, picker, segments } from "../parts/inputs.js";
import { controls } from "../theme.js";
import { Width } from "../view.js";
import { brief, guessLayout, numbersIn, paint, pictureFor, type Layout, type PixelForm } from "./image.js";
import { resultElement } from "./result-element.js";
import { pageLength, resultTable } from "./result-table.js";

const PLOT_BUCKETS = 512;
/** The longest side of a canvas in every browser. */
const MAX_IMAGE_SIDE = 16384;
const SHOWN_IMAGE_HEIGHT = 340;
const LOSSY_QUALITY = 0.92;

type Mode = "table" | "plot" | "image";
const MODES: [Mode, string][] = [
  ["table", "Table"],
  ["plot", "Plot"],
  ["image", "Image"],
];
const FORMS: [PixelForm, string][] = [
  ["level", "a level"],
  ["grey", "grey"],
  ["rgb", "RGB"],
  ["rgba", "RGBA"],
  ["packed", "RGBA in 32 bits"],
];

/** A buffer or image after a launch. */
export interface Shown {
  name: string;
  contents: NamedContents;
  /** An image has none. */
  type?: TypeLayout;
  launch: NamedLaunch;
  /** Whether the user gave the launch a picture. */
  fromPicture: boolean;
}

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

const otherText = (value: unknown): string =>
  isRecord(value)
    ? `{ ${Object.entries(value)
        .map(([name, field]) => `${name}: ${otherText(field)}`)
        .join(", ")} }`
    : Array.isArray(value)
      ? `[${value.map(otherText).join(", ")}]`
      : String(value);

/** `<clscope-buffer>` shows the result `shown`. */
class BufferElement extends LitElement {
  static override properties: PropertyDeclarations = {
    shown: { attribute: false },
    findStore: { attribute: false },
    ...Object.fromEntries(["mode", "start", "layout", "problem", "sought"].map((name) => [name, { state: true }])),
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
      }
      .enlarged {
        image-rendering: pixelated;
      }
      .choosable :is(td:not(:empty), canvas) {
        cursor: pointer;
      }
      .choosable td:hover {
        background: var(--tint);
      }
    `,
  ];

  declare shown: Shown;
  /** Called with the number that the user asks about. Without it, none can be chosen. */
  declare findStore?: (element: ResultElement) => void;
  /** The element whose index the user has typed, to ask about it. */
  declare sought?: number;
  declare mode?: Mode;
  /** The first index of the table's page. */
  declare start?: number;
  declare layout?: Partial<Layout>;
  /** Why the last download failed. */
  declare problem?: string;
  readonly #width = new Width(this);
  #rows!: Rows;
  /** All the numbers, unless they are in structs. */
  #values?: TypedArray;
  #usual?: Layout & { isPicture: boolean };
  #points?: Point[];
  #drawn?: { picture: Picture; notes: string[]; canvas?: HTMLCanvasElement };

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has("layout")) this.#drawn = undefined;
    if (!changed.has("shown")) return;
    const { name, contents, type, launch, fromPicture } = this.shown;
    const rows = (this.#rows = rowsOf(contents, type));
    const lanes = rows.slots.length;
    this.#values = rows.isStruct && !fromPicture ? undefined : rows.numbers();
    const shape = type ? shapeOfResult(rows.count, lanes, launch, name, true) : contents.shape;
    this.#usual = this.#values && guessLayout(this.#values, shape, lanes, fromPicture || !type);
    this.#points = this.#drawn = this.problem = this.sought = undefined;
  }

  protected override render(): unknown {
    const values = this.#values;
    const { count, others } = this.#rows;
    const usualMode = this.#usual?.isPicture ? "image" : count > pageLength(this.#rows) ? "plot" : "table";
    const mode = values ? (this.mode ?? usualMode) : "table";
    const link = (text: string, save: () => Promise<void>): unknown => {
      const click = (): void => void save().catch((error) => (this.problem = messageOf(error)));
      return html` <button class="link" @click=${click}>${text}</button>`;
    };
    const pictures = ["PNG", "JPEG", "WebP"].map((format) =>
      link(format, () => this.#savePicture(format.toLowerCase())),
    );
    return html`<div class="stack ${this.findStore ? "choosable" : ""}">
      <div class="row">
        <slot></slot>
        ${values ? segments("Show as", mode, MODES, (choice) => (this.mode = choice)) : nothing}
        <span class="push small muted">
          Download ${mode === "image" ? pictures : nothing} ${link("CSV", () => this.#save("csv"))}
          ${link(".npy", () => this.#save("npy"))} ${link("binary", () => this.#save("bin"))}
        </span>
      </div>
      ${this.problem ? html`<div role="alert">${notice("error", "Not saved.", prose(this.problem))}</div>` : nothing}
      ${others.map(([name, value]) => html`<p><code>${name} = ${otherText(value)}</code></p>`)}
      ${!values || mode === "table" ? this.#table() : mode === "plot" ? this.#plot(values) : this.#image(values)}
      ${this.findStore ? this.#storeForm(mode) : nothing}
    </div>`;
  }

  /** The numbers of an element. An image's rows have a channel each. */
  #numbersInElement(): number {
    const { type, contents } = this.shown;
    return type ? this.#rows.slots.length : (contents.shape?.[2] ?? 1);
  }

  #choose(number: number): void {
    const rows = this.#rows;
    const channels = this.#numbersInElement() / rows.slots.length;
    if (number < rows.count * rows.slots.length)
      this.findStore?.(resultElement(this.shown.name, rows, number, channels));
  }

  /** The keyboard's way to choose an element. */
  #storeForm(mode: Mode): unknown {
    const length = (this.#rows.count * this.#rows.slots.length) / this.#numbersInElement();
    const submit = (event: Event): void => {
      event.preventDefault();
      this.#choose((this.sought ?? 0) * this.#numbersInElement());
    };
    const accept = (text: string): string | void => {
      if (!/^\d*$/.test(text) || Number(text) >= length) return `Give a whole number from 0 to ${length - 1}.`;
      this.sought = Number(text);
    };
    const value = this.sought === undefined ? "" : String(this.sought);
    return html`<form class="row" @submit=${submit}>
      ${field({ label: "Element", placeholder: "0", harmless: true, value, accept })}
      <button>Go to its store</button>
      <span class="muted small">Or click ${{ table: "a value", plot: "a point", image: "a pixel" }[mode]}.</span>
    </form>`;
  }

  async #save(format: "csv" | "npy" | "bin"): Promise<void> {
    const { name, contents, type, launch } = this.shown;
    const { bytes } = await writeData(contents, { format, name, type, launch });
    download(`${name}.${format}`, bytes as BlobPart);
  }

  /** Saves the picture that is on show. Only PNG keeps its alpha and every level. */
  async #savePicture(format: string): Promise<void> {
    const { picture, canvas } = this.#drawn!;
    const { name } = this.shown;
    if (format === "png")
      return download(`${name}.png`, (await import("../../data/png.js")).encodePng(picture) as BlobPart);
    const blob = await new Promise<Blob | null>((resolve) => canvas!.toBlob(resolve, `image/${format}`, LOSSY_QUALITY));
    if (blob?.type !== `image/${format}`) throw new Error("This browser cannot write that format. Save it as PNG.");
    download(`${name}.${format}`, blob);
  }

  #table(): unknown {
    const rows = this.#rows;
    const page = pageLength(rows);
    const start = clamp(this.start ?? 0, 0, rows.count - 1);
    const pager = html`<div class="row">
      <button ?disabled=${start === 0} @click=${() => (this.start = Math.max(0, start - page))}>Previous</button>
      <button ?disabled=${start + page >= rows.count} @click=${() => (this.start = start + page)}>Next</button>
      ${countField({ label: "From index", placeholder: "0", harmless: true }, this.start, (index) => (this.start = index))}
      <span class="muted small">of ${plural(rows.count, rows.slots.length > 1 ? "item" : "value")}</span>
    </div>`;
    const click = ({ target }: Event): void => {
      const { index } = (target as HTMLElement).dataset;
      // A drag that selects text ends in a click too.
      if (index && !getSelection()?.toString()) this.#choose(Number(index));
    };
    return html`<div class="scroll" role="group" tabindex="0" aria-label="Values of ${this.shown.name}" @click=${click}>
        ${resultTable(rows, start, this.#width.pixels > 560 ? 8 : 4)}
      </div>
      ${rows.count > page ? pager : nothing}`;
  }

  #plot(values: TypedArray): unknown {
    const points = (this.#points ??= plotPoints(values));
    if (!points.length) return html`<p class="muted">No value is finite. The table shows them.</p>`;
    const title = `${this.shown.name}, ${plural(values.length, "value")}`;
    const shape = values.length > pageLength(this.#rows) ? "line" : "dots";
    const choose = this.findStore && ((number: number): void => this.#choose(number));
    const chart: Chart = { title, points, shape, formatX: count, formatY: brief, height: 200, choose };
    return html`<clscope-chart .chart=${chart}></clscope-chart>`;
  }

  #image(values: TypedArray): unknown {
    const isWords = values instanceof Uint32Array || values instanceof Int32Array;
    const forms = FORMS.filter(([form]) => isWords || form !== "packed");
    const form = forms.find(([form]) => form === this.layout?.form)?.[0] ?? this.#usual!.form;
    const width = clamp(this.layout?.width ?? this.#usual!.width, 1, MAX_IMAGE_SIDE);
    const rows = Math.ceil(values.length / numbersIn(form) / width);
    const height = clamp(rows, 1, MAX_IMAGE_SIDE);
    if (!this.#drawn) {
      const notes = rows > height ? [`These are the first ${count(height)} of ${count(rows)} rows.`] : [];
      this.#drawn = { picture: pictureFor(values, { width, form }, height, notes), notes };
    }
    const set = (changes: Partial<Layout>): void => void (this.layout = { ...this.layout, ...changes });
    const click = ({ target, offsetX, offsetY }: MouseEvent): void => {
      const { clientWidth, clientHeight } = target as Element;
      const x = clamp(Math.floor((offsetX * width) / clientWidth), 0, width - 1);
      const y = clamp(Math.floor((offsetY * height) / clientHeight), 0, height - 1);
      this.#choose((y * width + x) * numbersIn(form));
    };
    return html`<canvas
        @click=${click}
        role="img"
        class=${height < SHOWN_IMAGE_HEIGHT && width < this.#width.pixels ? "enlarged" : ""}
        aria-label="${this.shown.name} as an image of ${width} by ${height} pixels"
        .style=${`width:${Math.max(1, (SHOWN_IMAGE_HEIGHT * width) / height)}px`}
      ></canvas>
      <div class="row">
        ${countField({ label: "Width", placeholder: String(width), harmless: true }, this.layout?.width, (pixels) => set({ width: pixels || undefined }))}
        ${picker("Each pixel is", form, forms, (choice) => set({ form: choice }))}
        <span class="muted small">${extent([width, height])}. ${this.#drawn.notes.join(" ")}</span>
      </div>`;
  }

  protected override updated(): void {
    const canvas = this.renderRoot.querySelector("canvas");
    if (!canvas || !this.#drawn || this.#drawn.canvas === canvas) return;
    this.#drawn.canvas = canvas;
    paint(canvas, this.#drawn.picture);
  }
}

define("clscope-buffer", BufferElement);
