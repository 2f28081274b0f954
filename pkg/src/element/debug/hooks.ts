// What the rest of the page knows of the debugger. These are only types, so that none of its code loads before it opens.

import type { DebugSession, DebugState, ElementChoice, Finding } from "../../index.js";
import type { Project } from "../project/project.js";
import type { Setup } from "../setup.js";

type Awaitable<T> = T | Promise<T>;
type Method = (...args: never[]) => unknown;

/** A `DebugSession` that may be in a worker, so that each of its answers may have to be awaited. */
export type Stepper = { readonly state: Awaitable<DebugState> } & {
  [Name in keyof DebugSession as DebugSession[Name] extends Method ? Name : never]: DebugSession[Name] extends Method
    ? (...args: Parameters<DebugSession[Name]>) => Awaitable<Awaited<ReturnType<DebugSession[Name]>>>
    : never;
};

/** A number in a result. */
export interface ResultElement {
  choice: ElementChoice & { buffer: string };
  /** The element of the buffer that it is, or is a part of. */
  item: number;
  /** Such as `out[5].x`. */
  label: string;
}

/** Where a view asks the debugger to open. With none of these, it starts as its own button would start it. */
export interface DebugRequest {
  finding?: Finding;
  /** The store that wrote this. */
  element?: ResultElement;
  /** The first fault that a check finds, or with none this line. */
  fault?: { line?: number };
  /** How the launch differs from the session's. An exercise is marked on several inputs, and on a device of its own. */
  changes?: Partial<Setup>;
  /** What those inputs are called. */
  inputName?: string;
  /** Which launch of the whole program's last run. */
  programLaunch?: number;
  /** Starts nothing, but sets or clears the breakpoint of this line. */
  breakpoint?: { file: string; line: number };
}

/** What a session and its source need of the debugger, once that is open. */
export interface DebuggerHooks {
  /** The file to show, in a page that has no choice of files of its own. */
  readonly file: string;
  /** `after`, with its breakpoints moved along with their lines. */
  follow(before: Project, after: Project): Project;
  end(): void;
}
