// Transactions on what a project keeps for the debugger: breakpoints, watches, and what is looked at.

import type { Breakpoint } from "../../index.js";
import { choicesOf, withChoices, type DebugView, type LineBreakpoint, type Project } from "../project/project.js";
import { own, withEntry } from "../project/records.js";

export type PlacedBreakpoint = LineBreakpoint & { file: string };

const NONE: LineBreakpoint[] = [];

export const breakpointsIn = ({ breakpoints }: Project, file: string): LineBreakpoint[] =>
  own(breakpoints, file) ?? NONE;

export const breakpointAt = (project: Project, file: string, line: number): LineBreakpoint | undefined =>
  breakpointsIn(project, file).find((breakpoint) => breakpoint.line === line);

export function allBreakpoints({ breakpoints = {} }: Project): PlacedBreakpoint[] {
  return Object.entries(breakpoints).flatMap(([file, list]) => list.map((breakpoint) => ({ ...breakpoint, file })));
}

/** Those that are on, as the core takes them. */
export function enabledBreakpoints(project: Project): (Breakpoint & { file: string })[] {
  return allBreakpoints(project)
    .filter(({ isOff }) => !isOff)
    .map(({ file, line, condition, log, anyWorkItem }) => ({ file, line, condition, log, anyWorkItem }));
}

export const logPoints = (project: Project): Breakpoint[] => enabledBreakpoints(project).filter(({ log }) => log);

/** Replaces a file's breakpoints. Of several on one line, the last is kept. */
export function withBreakpoints(project: Project, file: string, list: LineBreakpoint[]): Project {
  const byLine = new Map(list.map((breakpoint) => [breakpoint.line, breakpoint]));
  const sorted = [...byLine.values()].sort((a, b) => a.line - b.line);
  const breakpoints = withEntry(project.breakpoints, file, sorted.length ? sorted : undefined);
  return { ...project, breakpoints: Object.keys(breakpoints).length ? breakpoints : undefined };
}

/** Changes the breakpoint of a line, or adds one. */
export function withBreakpoint(project: Project, { file, ...changes }: PlacedBreakpoint): Project {
  const changed = { ...breakpointAt(project, file, changes.line), ...changes };
  return withBreakpoints(project, file, [...breakpointsIn(project, file), changed]);
}

export function withBreakpointToggled(project: Project, file: string, line: number): Project {
  const others = breakpointsIn(project, file).filter((breakpoint) => breakpoint.line !== line);
  return withBreakpoints(project, file, breakpointAt(project, file, line) ? others : [...others, { line }]);
}

export const watchesOf = (project: Project): string[] => choicesOf(project).watches ?? [];

export const withWatches = (project: Project, watches: string[]): Project =>
  withChoices(project, { watches: watches.length ? [...new Set(watches)] : undefined });

export const withWatch = (project: Project, expression: string): Project =>
  withWatches(project, [...watchesOf(project), expression]);

export const debugViewOf = (project: Project): DebugView => choicesOf(project).debugView ?? {};

export const withDebugView = (project: Project, changes: DebugView): Project =>
  withChoices(project, { debugView: { ...debugViewOf(project), ...changes } });

/** Between the lines of a source, however it was saved. */
export const LINE_END = /\r\n?|\n/;
