// Fields for a value of the kernel's own type: a number, a vector, a matrix column by column, a struct field by field.

import { html, nothing } from "lit";
import { isRecord } from "../../data/file-value.js";
import { fitted, isFloat, parseValue, valueText, type Value } from "../../data/numbers.js";
import { distinctFields, scalarOf } from "../../data/slots.js";
import type { ScalarType, TypeLayout } from "../../index.js";
import { field, picker } from "../parts/inputs.js";
import { guessMark } from "./guessed.js";

/** A part of an argument that can be edited. */
export interface Part {
  /** Such as `params.centre`. */
  label: string;
  type: TypeLayout;
  /** What the user gave. A struct may lack fields. */
  given: unknown;
  /** What is guessed where nothing is given. */
  guess: unknown;
  /** Whether the value is an item of a list, which is given whole or not at all. */
  isInList?: boolean;
  /** `undefined` goes back to the guess. */
  set(this: void, value: unknown): void;
  /** Draws an array that is too long for a field for each item. */
  arrayControl(this: void, part: Part): unknown;
}

/** An array of more items is edited as a buffer is. */
const MAX_SPELT_OUT = 16;

export const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));

/** A value that is stored as JSON has no bigints, NaN or infinities. */
const storable = (value: Value): number | string =>
  typeof value === "number" && Number.isFinite(value) ? value : String(value);

function textOf(value: unknown, type: ScalarType): string {
  if (typeof value === "number" && type === "float" && Math.fround(value) === value) return valueText(value, type);
  return typeof value === "number" || typeof value === "bigint" || typeof value === "string" ? String(value) : "";
}

export const listText = (value: unknown, type: ScalarType): string =>
  (isList(value) ? Array.from(value) : [value]).map((number) => textOf(number, type)).join(", ");

/** The numbers in `text`, or a message that says what is wrong with it. `count` is how many there must be. */
export function parseNumbers(text: string, type: ScalarType, count?: number): (number | string)[] | string {
  const words = text
    .replaceAll("\u2212", "-")
    .replace(/^[[({]|[\])}]$/g, "")
    .split(/[\s,;]+/)
    .filter(Boolean);
  // `1,5` and `1,5 2,5` are decimals in much of the world. `1,2,3` is not.
  const hasDecimalComma =
    /\d,\d/.test(text) && !text.includes(".") && (words.length === 2 || /\d[\s;]+[-\d]/.test(text));
  if (hasDecimalComma && isFloat(type) && words.length !== count)
    return "Use a point for decimals, and a space between numbers.";
  if (count !== undefined && words.length !== count)
    return `Give ${count === 1 ? "one number" : `${count} numbers`} of type ${type}.`;
  const values = words.map((word) => parseValue(word, type));
  const bad = words[values.indexOf(undefined)];
  if (bad === undefined) return (values as Value[]).map(storable);
  const isTooLarge = parseValue(bad, "double") !== undefined && fitted(parseFloat(bad), type) === undefined;
  return `${bad} ${isTooLarge ? "does not fit" : "is not a value of"} type ${type}.`;
}

/** One field for `count` numbers. Emptied, it goes back to the guess. */
export function numbersField(
  { label, given, guess, isInList, set }: Part,
  type: ScalarType,
  count: number,
  asList: boolean,
): unknown {
  const shown = given ?? guess;
  const accept = (text: string): string | void => {
    if (!text && !isInList) return set(undefined);
    const values = parseNumbers(text, type, count);
    return typeof values === "string" ? values : set(asList ? values : values[0]);
  };
  const value = listText(asList && !isList(shown) && shown !== undefined ? Array(count).fill(shown) : shown, type);
  return field({
    label: `Value of ${label}`,
    hideLabel: true,
    value,
    width: asList ? Math.min(28, 6 * count + 4) : 10,
    accept,
  });
}

/** A name, its control and its mark, in the grid of a struct or a list. */
export const labelled = (name: string, title: string, control: unknown): unknown =>
  html`<code class="key" title=${title}>${name}</code><span class="row">${control}</span>`;

export function withField(record: unknown, name: string, value: unknown): Record<string, unknown> | undefined {
  const entries = Object.entries({ ...(isRecord(record) ? record : {}), [name]: value }).filter(
    ([, field]) => field !== undefined,
  );
  return entries.length ? Object.fromEntries(entries) : undefined;
}

function structControl(part: Part): unknown {
  const { label, type, given, guess, isInList, set } = part;
  const fields = distinctFields(type.fields ?? []).filter((field) => field.type.kind !== "opaque");
  const memberOf = (value: unknown, name: string): unknown =>
    isRecord(value) && Object.hasOwn(value, name) ? value[name] : undefined;
  return html`<span class="fields">
    ${fields.map(({ name, type }) => {
      const member: Part = {
        ...part,
        label: `${label}.${name}`,
        type,
        given: memberOf(given, name),
        guess: memberOf(guess, name),
        set: (value) => set(withField(given, name, value)),
      };
      const mark =
        isInList || type.fields
          ? nothing
          : guessMark(member.label, member.given !== undefined, () => member.set(undefined));
      return labelled(name, type.name, [valueControl(member), mark]);
    })}
  </span>`;
}

function listControl(part: Part, item: TypeLayout, items: unknown[]): unknown {
  const { label, type, set } = part;
  return html`<span class="fields">
    ${items.map((value, index) => {
      const setItem = (next: unknown): void => set(items.with(index, next));
      const control = valueControl({
        ...part,
        label: `${label}[${index}]`,
        type: item,
        given: value,
        isInList: true,
        set: setItem,
      });
      return labelled(type.kind === "matrix" ? `column ${index}` : `[${index}]`, item.name, control);
    })}
  </span>`;
}

/** The items of a matrix or a short array, however the launch spells them. */
function itemsOf(value: unknown, { length, item }: TypeLayout): unknown[] | undefined {
  if (!length || length > MAX_SPELT_OUT || !item) return undefined;
  if (typeof value === "number" && item.element) return Array<unknown>(length).fill(value);
  if (!isList(value)) return undefined;
  const [all, lanes] = [Array.from(value), item.lanes ?? 0];
  if (all.length === length * lanes && lanes > 1)
    return Array.from({ length }, (_, index) => all.slice(index * lanes, (index + 1) * lanes));
  return all.length === length ? all : undefined;
}

export function valueControl(part: Part): unknown {
  const { label, type, given, guess, set } = part;
  const { item, lanes = 1 } = type;
  if (type.fields) return structControl(part);
  if (item) {
    const items = itemsOf(given ?? guess, type) ?? (type.kind === "matrix" ? itemsOf(0, type) : undefined);
    if (!items) return part.arrayControl(part);
    return item.lanes === 1 ? numbersField(part, scalarOf(item), items.length, true) : listControl(part, item, items);
  }
  if (type.element === "bool" && lanes === 1) {
    const choices = ["false", "true"].map((word) => [word, word] as const);
    return picker(
      html`<span class="unseen">Value of ${label}</span>`,
      String(Boolean(given ?? guess)),
      choices,
      (word) => set(word === "true"),
    );
  }
  return numbersField(part, scalarOf(type), lanes, lanes > 1);
}
