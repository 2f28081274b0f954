// The contents of a buffer or of a long array: a pattern, a file, or values that are edited one by one.

import { html, nothing } from "lit";
import { decodedSize, isBase64, isRecord, namesFile, type DataFile } from "../../data/file-value.js";
import { product, SCALAR_TYPES } from "../../data/numbers.js";
import { arrayOf, distinctFields, scalarOf, slotsOf } from "../../data/slots.js";
import type { ScalarType, TypeLayout } from "../../index.js";
import { count, plural } from "../format.js";
import { clamp, countField, field, picker } from "../parts/inputs.js";
import { fileControl, loadButton } from "./file-control.js";
import { guessedBadge } from "./guessed.js";
import {
  isList,
  labelled,
  listText,
  numbersField,
  parseNumbers,
  valueControl,
  withField,
  type Part,
} from "./value-control.js";

export const FILLS = [
  ["zero", "zeros"],
  ["iota", "0, 1, 2, …"],
  ["random", "random"],
] as const;

/** More numbers than this are edited one at a time. */
const MAX_LISTED = 64;
/** Each edit copies the list. */
const MAX_EDITED_ITEMS = 1 << 16;

/** What the controls of arrays need of the view that shows them. */
export interface ArrayHost {
  /** The item that is on show, by its array's label. */
  items: Map<string, number>;
  redraw(this: void): void;
  refuse(this: void, problem?: string): void;
  /** Resolves to what the array with this label holds before the kernel runs. */
  contents(this: void, label: string): Promise<unknown>;
}

type Description = {
  buffer?: ScalarType;
  data?: unknown;
  shape?: number[];
  length?: number;
  fill?: unknown;
  range?: unknown[];
  fields?: Record<string, unknown>;
};

const descriptionOf = (value: unknown): Description =>
  isList(value) || value instanceof ArrayBuffer || isBase64(value) ? { data: value } : isRecord(value) ? value : {};

/** A list of numbers may run on through vectors and structs. */
const isFlat = (data: ArrayLike<unknown>): boolean => typeof data[0] !== "object";

function lengthOf({ data, shape, length }: Description, item: TypeLayout): number | undefined {
  const numbers = slotsOf(item).length || 1;
  if (length !== undefined) return length;
  if (isList(data)) return isFlat(data) ? Math.ceil(data.length / numbers) : data.length;
  return shape && product(shape) / numbers;
}

/** The items of a short list are in one field, where more can be typed. Others are shown one at a time. */
function valuesControl(
  part: Part,
  description: Description,
  data: ArrayLike<unknown>,
  item: TypeLayout,
  host: ArrayHost,
): unknown {
  const { label, set } = part;
  const { lanes = 0 } = item;
  const type = scalarOf(item);
  if (lanes === 1 && data.length <= MAX_LISTED) {
    const accept = (text: string): string | void => {
      const values = parseNumbers(text, type, part.type.length);
      if (typeof values === "string") return values;
      return values.length
        ? set({ ...(description.buffer && { buffer: type }), data: values })
        : "Give one number or more.";
    };
    return html`<span class="note"
      >${field({ label: `Values of ${label}`, hideLabel: true, value: listText(data, type), width: 36, accept })}</span
    >`;
  }
  const step = isFlat(data) ? lanes : 1;
  const length = data.length / step;
  if (!Number.isInteger(length) || length > MAX_EDITED_ITEMS) return nothing;
  const index = clamp(host.items.get(label) ?? 0, 0, length - 1);
  const setItem = (value: unknown): void => {
    const next = Array.from(data);
    next.splice(index * step, step, ...(step > 1 ? (value as unknown[]) : [value]));
    set({ ...description, data: next });
  };
  const show = (next = 0): void => {
    host.items.set(label, next);
    host.redraw();
  };
  const given = step > 1 ? Array.from({ length: step }, (_, lane) => data[index * step + lane]) : data[index];
  return html`<span class="row note">
    ${countField({ label: `Item of ${label}`, harmless: true }, index, show)}
    ${valueControl({ ...part, label: `${label}[${index}]`, type: item, given, guess: undefined, isInList: true, set: setItem })}
  </span>`;
}

/** Each field of a buffer of structs has a pattern or one value of its own. */
function fieldFills(
  part: Part,
  { fields = {}, fill = "zero" }: Description,
  item: TypeLayout,
  change: (changes: Description) => void,
): unknown {
  const rows = distinctFields(item.fields ?? []).map(({ name, type }) => {
    const own = Object.hasOwn(fields, name) ? fields[name] : undefined;
    const pattern = own === undefined ? fill : isRecord(own) ? own.fill : isList(own) ? undefined : own;
    const kind =
      FILLS.find(([id]) => id === pattern)?.[0] ?? (pattern === undefined || isRecord(pattern) ? "given" : "value");
    const set = (next: unknown): void =>
      change({ fields: withField(fields, name, next === undefined ? undefined : { fill: next }) });
    const choices = [
      ...FILLS,
      ...(type.element ? [["value", "one value"] as const] : []),
      ...(kind === "given" ? [["given", "given values"] as const] : []),
    ];
    const label = `${part.label}.${name}`;
    const lanes = type.lanes ?? 1;
    return labelled(name, type.name, [
      picker(html`<span class="unseen">Contents of ${label}</span>`, kind, choices, (next) =>
        set(next === "value" ? 1 : next),
      ),
      kind === "value" && type.element
        ? numbersField({ ...part, label, given: pattern, isInList: true, set }, scalarOf(type), lanes, lanes > 1)
        : nothing,
    ]);
  });
  return html`<span class="fields note">${rows}</span>`;
}

export function arrayControl(part: Part, host: ArrayHost): unknown {
  const { label, type, given, guess, set } = part;
  const load = part.isInList ? nothing : loadButton(label, set, host.refuse);
  if (namesFile(given)) return [fileControl(label.replace(/.*\./, ""), given as DataFile, type.item, set), load];

  const [own, guessed] = [descriptionOf(given), descriptionOf(guess)];
  const shown = given === undefined ? guessed : own;
  const { buffer, data, fill = "zero", range } = shown;
  // A launch may state the type of a buffer's numbers, and must for a `void*`.
  const isVoid = type.item!.kind === "opaque";
  const item = buffer || isVoid ? arrayOf(buffer ?? "uchar").item! : type.item!;
  const ownLength = type.length ?? lengthOf(own, item);
  const length = ownLength ?? lengthOf(guessed, guessed.buffer ? arrayOf(guessed.buffer).item! : item);

  const isFixed = type.length !== undefined || (data !== undefined && given !== undefined);
  const pattern = {
    buffer,
    fill: shown.fill,
    range,
    fields: shown.fields,
    length: type.length === undefined ? ownLength : undefined,
  };
  const change = (changes: Description): void =>
    set(Object.fromEntries(Object.entries({ ...pattern, ...changes }).filter(([, value]) => value !== undefined)));
  const choose = async (next: string): Promise<void> => {
    if (next !== "given") return change({ fill: next === "value" ? 1 : next, range: undefined, fields: undefined });
    const contents = await host.contents(label);
    if (contents !== undefined) set({ ...(buffer && { buffer }), data: contents });
  };
  const kind = data !== undefined || isRecord(fill) ? "given" : (FILLS.find(([id]) => id === fill)?.[0] ?? "value");
  const canEdit = kind === "given" || ((length ?? Infinity) <= MAX_EDITED_ITEMS && !part.isInList);
  const choices = [
    ...FILLS.map(
      ([id, text]) =>
        [id, id === "random" && range ? `random, ${String(range[0])} to below ${String(range[1])}` : text] as const,
    ),
    ...(item.element ? [["value", "one value"] as const] : []),
    ...(canEdit
      ? [["given", given === undefined && data !== undefined ? "suitable values" : "given values"] as const]
      : []),
  ];
  const lanes = item.lanes ?? 1;
  const byteCount = data instanceof ArrayBuffer ? data.byteLength : isBase64(data) ? decodedSize(data) : undefined;
  return [
    isFixed
      ? html`<span class="mono">${byteCount === undefined ? count(length ?? 0) : plural(byteCount, "byte")}</span>`
      : countField({ label: `Length of ${label}`, hideLabel: true, width: 8 }, length, (next) =>
          change({ length: next || undefined, fill }),
        ),
    given !== undefined && ownLength === undefined && !isFixed ? guessedBadge : nothing,
    isVoid && data === undefined
      ? picker(
          "of",
          scalarOf(item),
          SCALAR_TYPES.map((name) => [name, name] as const),
          (next) => change({ buffer: next, fill }),
        )
      : nothing,
    picker(
      html`${isVoid && data === undefined ? "holding" : `${byteCount === undefined ? "×" : "of"} ${item.name},`}<span
          class="unseen"
        >
          contents of ${label}</span
        >`,
      kind,
      choices,
      (next) => void choose(next),
    ),
    kind === "value" && item.element
      ? numbersField(
          { ...part, given: fill, isInList: true, set: (value) => change({ fill: value }) },
          scalarOf(item),
          lanes,
          lanes > 1,
        )
      : nothing,
    load,
    isList(data) && given !== undefined ? valuesControl(part, shown, data, item, host) : nothing,
    item.fields && data === undefined && !isRecord(fill) ? fieldFills(part, shown, item, change) : nothing,
  ];
}
