// Reads all that the page shows of a paused kernel, at once, so that no two panels are of different moments.

import { messageOf } from "../../errors.js";
import type {
  DebugScope,
  DebugState,
  DebugVariable,
  GroupLanes,
  GroupValues,
  LogLine,
  MemoryContents,
  MemoryDescription,
  Position,
} from "../../index.js";
import { isSame } from "../project/records.js";
import { product } from "../range.js";
import type { Place } from "../session.js";
import type { Stepper } from "./hooks.js";

/** How many elements of a memory are on a page, at most. */
const PAGE = 256;
/** Longer rows of an array are wrapped. */
const MAX_ROW = 64;
const HOVERED_CHILDREN = 8;

/** What the user has asked to see. */
export interface Wishes {
  /** An index into the call stack. */
  frame: number;
  /** How many children are shown, by the `key` of each open node. */
  open: Map<string, number>;
  watches: string[];
  grid?: string;
  memory?: string;
  /** An element that the memory's page must have. */
  element?: number;
}

/** A variable, a watch, or a part of one. */
export interface ValueNode {
  key: string;
  name: string;
  /** A string says why there is none. */
  variable: DebugVariable | string;
  /** Whether the last move changed it. */
  isChanged: boolean;
  /** Present while it is open. */
  children?: ValueNode[];
}

export interface Stop {
  state: DebugState;
  frame: number;
  scopes: { name: DebugScope["name"]; nodes: ValueNode[] }[];
  watches: ValueNode[];
  /** `values` is a string if the expression has none here, and says why. */
  grid?: { expression: string; values: GroupValues | string };
  lanes: GroupLanes;
  memories: MemoryDescription[];
  memory?: MemoryContents & { changed: boolean[] };
  logs: LogLine[];
  printed: string;
}

export const variableOf = ({ variable }: ValueNode): DebugVariable | undefined =>
  typeof variable === "string" ? undefined : variable;

/** The work-item's own variables that fit in a cell: scalars, and vectors, whose text is in parentheses. */
export const shortValuesOf = (scopes: Stop["scopes"]): ValueNode[] =>
  scopes
    .filter(({ name }) => name === "Locals" || name === "Parameters")
    .flatMap(({ nodes }) => nodes)
    .filter(({ variable }) => typeof variable === "object" && (!variable.childCount || variable.text.startsWith("(")));

/** The length of a row of `memory` if it is a table that can be drawn as one. */
export function rowLength({ shape }: MemoryDescription): number | undefined {
  const row = shape.length > 1 ? shape.at(-1)! : Infinity;
  return row <= MAX_ROW ? row : undefined;
}

/** Whole rows. */
export const pageLength = (memory: MemoryDescription): number => PAGE - (PAGE % (rowLength(memory) ?? 1));

async function orReason<T>(read: () => T | Promise<T>): Promise<T | string> {
  try {
    return await read();
  } catch (error) {
    return messageOf(error);
  }
}

/** The texts of `before` by key, if it is of the same work-item in the same call. */
function earlierTexts(before: Stop | undefined, state: DebugState, frame: number): Map<string, string> | undefined {
  const callOf = ({ workItem, stack }: DebugState, index: number): unknown[] => [
    workItem,
    stack.slice(index).map((call) => call.function),
  ];
  if (!before || !isSame(callOf(before.state, before.frame), callOf(state, frame))) return undefined;
  const entries = (node: ValueNode): [string, string][] => [
    [node.key, variableOf(node)?.text ?? ""],
    ...(node.children ?? []).flatMap(entries),
  ];
  return new Map([...before.scopes.flatMap(({ nodes }) => nodes), ...before.watches].flatMap(entries));
}

/** With none chosen, the grid shows what the last move changed, or else stays, or else shows the newest variable. */
function usualGrid(scopes: Stop["scopes"], before?: Stop): string | undefined {
  const values = shortValuesOf(scopes);
  const locals = shortValuesOf(scopes.filter(({ name }) => name === "Locals"));
  const kept = values.find((node) => variableOf(node)?.path === before?.grid?.expression);
  const node = values.findLast(({ isChanged }) => isChanged) ?? kept ?? locals.at(-1) ?? values[0];
  return node && variableOf(node)?.path;
}

/** In a buffer with an element for each work-item, the chosen one's own is the likeliest to matter. */
function usualElement({ length }: MemoryDescription, { workItem, groupCount, localSize }: DebugState): number {
  const global = groupCount.map((groups, axis) => groups * (localSize[axis] ?? 1));
  const linear = workItem.reduce((sum, id, axis) => sum + id * product(global.slice(0, axis)), 0);
  return linear < length && 2 * length > product(global) ? linear : 0;
}

async function readMemory(
  stepper: Stepper,
  { memories, state }: Pick<Stop, "memories" | "state">,
  wishes: Wishes,
  before?: Stop,
): Promise<Stop["memory"]> {
  const wished = memories.find(({ name }) => name === wishes.memory);
  const chosen =
    wished ??
    memories.find(({ space }) => space === "local") ??
    memories.findLast(({ space }) => space === "global") ??
    memories[0];
  if (!chosen) return undefined;
  const count = pageLength(chosen);
  const element = Math.max(0, Math.min(wishes.element ?? usualElement(chosen, state), chosen.length - 1));
  const contents = await stepper.memory(chosen.name, { start: element - (element % count), count });
  const earlier = before?.memory;
  const isComparable =
    earlier?.name === contents.name && earlier.start === contents.start && isSame(before?.state.groupId, state.groupId);
  return { ...contents, changed: contents.texts.map((text, index) => isComparable && text !== earlier.texts[index]) };
}

/** `before` is what was shown before the last move. */
export async function readStop(stepper: Stepper, wishes: Wishes, before?: Stop): Promise<Stop> {
  const [state, lanes, memories, logs, printed] = await Promise.all([
    stepper.state,
    stepper.lanes(),
    stepper.memories(),
    stepper.logs(),
    stepper.printed(),
  ]);
  const frame = wishes.frame < state.stack.length ? wishes.frame : 0;
  const earlier = earlierTexts(before, state, frame);

  /** A variable that was not there has just been declared. A child or a watch was only not shown. */
  async function nodeOf(key: string, name: string, variable: ValueNode["variable"], isNew = false): Promise<ValueNode> {
    if (typeof variable === "string") return { key, name, variable, isChanged: false };
    const isChanged = earlier !== undefined && (earlier.has(key) ? earlier.get(key) !== variable.text : isNew);
    const count = variable.childCount && wishes.open.get(key);
    const parts = count ? await stepper.children(variable.path, { frame, count }) : undefined;
    const children = parts && (await Promise.all(parts.map((part) => nodeOf(`${key} ${part.name}`, part.name, part))));
    return { key, name, variable, isChanged, children };
  }
  const readScope = async ({ name, variables }: DebugScope): Promise<Stop["scopes"][number]> => ({
    name,
    nodes: await Promise.all(variables.map((each) => nodeOf(`${name} ${each.path}`, each.name, each, true))),
  });
  const readWatch = async (watch: string): Promise<ValueNode> =>
    nodeOf(`Watch ${watch}`, watch, await orReason(() => stepper.evaluate(watch, { frame })));

  const [scopes, watches, memory] = await Promise.all([
    Promise.all((await stepper.scopes({ frame })).map(readScope)),
    Promise.all(wishes.watches.map(readWatch)),
    readMemory(stepper, { memories, state }, wishes, before),
  ]);
  const expression = wishes.grid ?? usualGrid(scopes, before);
  const grid = expression
    ? { expression, values: await orReason(() => stepper.across(expression, { frame })) }
    : undefined;
  return { state, frame, scopes, watches, grid, lanes, memories, memory, logs, printed };
}

/** An expression under the mouse. One that the user has selected has no `position`. */
export interface Hovered {
  variable: DebugVariable;
  children: DebugVariable[];
  position?: Position;
}

/** Rejects if `selected` has no value. */
export async function readHover(
  stepper: Stepper,
  frame: number,
  place: Required<Place>,
  selected?: string,
): Promise<Hovered | undefined> {
  const found = selected ? { expression: selected, frame } : await stepper.expressionAt(place);
  if (!found) return undefined;
  const where = { frame: found.frame, count: HOVERED_CHILDREN };
  const variable = { ...(await stepper.evaluate(found.expression, where)), name: found.expression };
  return { ...found, variable, children: variable.childCount ? await stepper.children(variable.path, where) : [] };
}
