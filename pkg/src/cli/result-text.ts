// The buffers, the findings and the verdict of a launch's result, for people.

import type { Finding, NamedContents, NamedResult, ResultValue } from "clscope";
import { count, paragraphs, section, table, type Cell } from "./text.js";

/** How many elements of an array people are shown. `--json` has them all. */
const SHOWN_ELEMENTS = 8;
/** The same for structs, each of which has a line. */
const SHOWN_STRUCTS = 4;
/** Nine digits tell any two floats apart, and seven read better. */
const FLOAT_DIGITS = 7;

function shortened<Item>(items: ArrayLike<Item>, most: number, show: (item: Item) => string): string[] {
  const shown = Array.from({ length: Math.min(items.length, most) }, (_, index) => show(items[index]!));
  return items.length > most ? [...shown, "..."] : shown;
}

const floatText = (value: number): string => String(Number(value.toPrecision(FLOAT_DIGITS)));

/** A struct's numbers do not say their type, so a fraction that a `float` holds exactly is shown as one. */
function valueText(value: ResultValue): string {
  if (Array.isArray(value)) return `[${shortened(value, SHOWN_ELEMENTS, valueText).join(", ")}]`;
  if (typeof value === "object") return `{ ${fieldTexts(value).join(", ")} }`;
  const isFloat = typeof value === "number" && !Number.isInteger(value) && Math.fround(value) === value;
  return isFloat ? floatText(value) : String(value);
}

const fieldTexts = (struct: Record<string, ResultValue>): string[] =>
  Object.entries(struct).map(([name, value]) => `${name}: ${valueText(value)}`);

function bufferRows(name: string, { data, shape }: NamedContents): Cell[][] {
  if (ArrayBuffer.isView(data)) {
    const show = (value: number | bigint): string =>
      data instanceof Float32Array ? floatText(Number(value)) : String(value);
    return [
      [name, shape?.join(" × ") ?? data.length, shortened<number | bigint>(data, SHOWN_ELEMENTS, show).join(", ")],
    ];
  }
  const [length, lines] = Array.isArray(data)
    ? [data.length, shortened(data, SHOWN_STRUCTS, valueText)]
    : [1, fieldTexts(data)];
  return lines.map((line, index) => (index ? ["", "", line] : [name, length, line]));
}

/** Empty if no argument is a buffer. */
export function bufferTable(buffers: [name: string, contents: NamedContents | null][]): string {
  const rows = buffers.flatMap(([name, contents]) => (contents ? bufferRows(name, contents) : []));
  return rows.length ? table([["Argument", "Elements", "Values"], ...rows]) : "";
}

/** Each finding, and then how many there are. `stopped` says why a launch ended early. */
export function findingsText(findings: Finding[], device: string, stopped?: string): string {
  const [errors, warnings, notes] = ["error", "warning", "note"].map((wanted) =>
    count(findings.filter(({ severity }) => severity === wanted).length, wanted),
  );
  const hasWarnings = findings.some(({ severity }) => severity === "warning");
  return paragraphs(
    ...findings.map(({ rendered, kind }) => rendered.trimEnd().replace(/$/m, ` [${kind}]`)),
    stopped && `The launch stopped early: ${stopped}`,
    `${errors}${hasWarnings ? `, ${warnings}` : ""} and ${notes} on ${device}`,
  );
}

export function verdictText({ verdict, marks = [] }: Pick<NamedResult, "verdict" | "marks">): string {
  if (!verdict) return "";
  if (verdict.passed) return `Passed: the result is as expected${marks.length > 1 ? ` on ${marks.length} inputs` : ""}`;
  const hints = marks.find(({ passed }) => !passed)?.hints ?? [];
  return paragraphs(section("Failed", verdict.failures.join("\n")), section("What to look at", hints.join("\n")));
}
