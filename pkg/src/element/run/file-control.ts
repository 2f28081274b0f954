// The file that fills a buffer or an image: its name, what was read from it, and the choices of how to read it.

import { html, nothing } from "lit";
import { fileValue, type ColumnChoice, type DataFile, type Pixels } from "../../data/file-value.js";
import { isPadding, slotsOf } from "../../data/slots.js";
import { messageOf } from "../../errors.js";
import type { TypeLayout } from "../../index.js";
import { count, extent, plural } from "../format.js";
import { chooseFiles } from "../parts/files.js";
import { picker } from "../parts/inputs.js";
import { lastReading } from "./loaded-files.js";

/** A picker for each of more numbers would be no help. Their columns go by heading. */
const MAX_COLUMN_PICKERS = 24;
const PIXELS: [Pixels, string][] = [
  ["grey", "grey"],
  ["rgb", "RGB"],
  ["rgba", "RGBA"],
  ["packed", "RGBA in 32 bits"],
];

/** `refuse` is told why a file cannot be taken, and nothing once one has been. */
export function loadButton(label: string, set: (file: DataFile) => void, refuse: (problem?: string) => void): unknown {
  const load = async (): Promise<void> => {
    const [file] = await chooseFiles();
    if (!file) return;
    try {
      set(await fileValue(file));
      refuse(undefined);
    } catch (error) {
      refuse(`${file.name}: ${messageOf(error)}`);
    }
  };
  return html`<button
    aria-label="Load ${label} from a file"
    title="CSV, .npy, a picture, or little-endian binary"
    @click=${load}
  >
    Load…
  </button>`;
}

function columnPickers(
  file: DataFile,
  columns: string[],
  used: string[],
  item: TypeLayout | undefined,
  set: (file: DataFile) => void,
): unknown {
  const choices = columns.map((name) => [name, name] as const);
  const chosen = file.column === undefined ? used : [file.column].flat().map(String);
  const unset = (isSet: boolean): (readonly [string, string])[] => (isSet ? [] : [["", "choose…"]]);
  const slots = item ? slotsOf(item).filter((slot) => !isPadding(slot)) : [];
  if (slots.length <= 1) {
    const value = chosen.length > 1 ? "*" : (chosen[0] ?? "");
    return picker("Column", value, [...unset(value !== ""), ...choices, ["*", "all, as a matrix"]], (column) =>
      set({ ...file, column }),
    );
  }
  if (slots.length > MAX_COLUMN_PICKERS) return nothing;
  const current = slots.map((_, index) => (chosen.length === slots.length ? chosen[index]! : ""));
  return slots.map(({ name }, index) => {
    // The first choice fills in the others, in order, so that there is a result to look at.
    const choose = (choice: string): void => {
      const column: ColumnChoice[] = current.map((old, at) =>
        at === index ? choice : old || columns[at % columns.length]!,
      );
      set({ ...file, column });
    };
    return picker(
      html`<code>${name}</code> from`,
      current[index]!,
      [...unset(current[index] !== ""), ...choices],
      choose,
    );
  });
}

/** `item` is the type of a buffer's items. An image has none. */
export function fileControl(
  name: string,
  file: DataFile,
  item: TypeLayout | undefined,
  set: (file: DataFile) => void,
): unknown {
  const { notes = [], columns, used = [], pixels, size, shape } = lastReading(file, name) ?? {};
  const isWord = item?.element === "uint" || item?.element === "int";
  const forms = PIXELS.filter(([form]) => (form === "packed" ? isWord : item || form !== "rgb"));
  const extentText = size
    ? `${extent(size)} pixels`
    : shape && (shape.length > 1 ? extent(shape) : plural(shape[0]!, "value"));
  return html`<span
      ><code>${file.file}</code>
      <span class="muted small">${extentText ?? `${count(file.bytes?.length ?? 0)} B`}</span></span
    >
    ${columns ? columnPickers(file, columns, used, item, set) : nothing}
    ${pixels && ((item?.lanes ?? 1) === 1 || file.pixels) ? picker("Pixels as", pixels, forms, (form) => set({ ...file, pixels: form })) : nothing}
    ${notes.length ? html`<span class="muted small note">${notes.join(" ")}</span>` : nothing}`;
}
