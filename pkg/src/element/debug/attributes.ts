// An embed's attributes for the debugger, as a change to its project.

import type { Project } from "../project/project.js";
import { isRecord, own } from "../project/records.js";
import { LINE_END, withBreakpoint, withDebugView, withWatches, type PlacedBreakpoint } from "./breakpoints.js";

export type DebugAttributes = Partial<Record<"workItem" | "breakpoints" | "watch" | "grid" | "memory", string>>;

/** `PLACE [any] [if CONDITION] [log TEXT]`, where a place is a line or a quoted text, with or without `FILE:` before it. */
const BREAKPOINT =
  /^(?:(?<file>[^'"]+?):)?(?:(?<line>\d+)|(?<quote>['"])(?<text>.+?)\k<quote>)(?<any>\s+any)?(?:\s+if\s+(?<condition>.+?))?(?:\s+log\s+(?<log>[^\s(].*))?$/;

/** The parts between semicolons and line ends. A quoted text that starts a part may have semicolons. */
function itemsOf(list = ""): string[] {
  const items = list.match(/\s*(?:[^'";\n]+:)?(['"]).*?\1[^;\n]*|[^;\n]+/g) ?? [];
  return items.map((item) => item.trim()).filter(Boolean);
}

/** Reads `5`, `3,2` or `(3, 2, 1)`. Gives `undefined` for anything else. */
export function parseWorkItem(text: string): number[] | undefined {
  const parts = text
    .replace(/^\s*[([]|[)\]]\s*$/g, "")
    .trim()
    .split(/\s*,\s*|\s+/);
  // A leading zero tells of a separator of thousands, as in 1,000.
  return parts.length <= 3 && parts.every((part) => /^(0|[1-9]\d{0,14})$/.test(part)) ? parts.map(Number) : undefined;
}

export const WORK_ITEM_FORM = "one to three whole numbers, such as 5 or 3,2";

function parseBreakpoint(item: string, { files, main }: Project): PlacedBreakpoint {
  const groups = BREAKPOINT.exec(item)?.groups;
  if (!groups) throw new Error(`The breakpoint "${item}" must be like "12", "12 if i == 3" or "util.h:4 log i, sum".`);
  const { file = main, line, text, any, condition, log } = groups;
  const lines = String(own(files, file) ?? "").split(LINE_END);
  const number = text ? lines.findIndex((each) => each.includes(text)) + 1 : Number(line);
  return { file, line: number, condition, log, anyWorkItem: any ? true : undefined };
}

/** JSON can say what the short form cannot, such as a semicolon in a log point's text. */
function breakpointsFromJson(json: string, main: string): PlacedBreakpoint[] {
  return (JSON.parse(json) as unknown[]).map((item) => {
    const { file = main, line, condition, log, anyWorkItem, isOff } = isRecord(item) ? item : ({} as never);
    if (![file, condition ?? "", log ?? ""].every((text) => typeof text === "string"))
      throw new Error("A breakpoint's file, condition and log must be strings.");
    return { file, line, condition, log, anyWorkItem: anyWorkItem === true, isOff: isOff === true } as PlacedBreakpoint;
  });
}

/** Throws if an attribute cannot be read, or names a line that is not there. */
export function withDebugAttributes(project: Project, attributes: DebugAttributes): Project {
  const { breakpoints = "", watch, grid, memory } = attributes;
  const workItem = attributes.workItem ? parseWorkItem(String(attributes.workItem)) : undefined;
  if (attributes.workItem && !workItem)
    throw new Error(`work-item="${attributes.workItem}" must be ${WORK_ITEM_FORM}.`);

  const isJson = breakpoints?.trimStart().startsWith("[");
  const items = isJson ? [] : itemsOf(breakpoints ?? "");
  const list = isJson
    ? breakpointsFromJson(breakpoints, project.main)
    : items.map((each) => parseBreakpoint(each, project));
  for (const [index, { file, line }] of list.entries()) {
    const text = own(project.files, file);
    const isThere =
      typeof text === "string" && Number.isInteger(line) && line >= 1 && line <= text.split(LINE_END).length;
    if (!isThere) throw new Error(`${file} has no line for the breakpoint "${items[index] ?? line}".`);
  }
  const view = { workItem, grid: grid || undefined, memory: memory || undefined };
  return list.reduce(withBreakpoint, withDebugView(withWatches(project, itemsOf(watch ?? "")), view));
}
