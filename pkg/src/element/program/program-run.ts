// One run of a session's whole program, as data.

import type { ProgramResult } from "../../index.js";
import type { Setup } from "../setup.js";

/** All that a run depends on. */
export type Subject = Pick<
  Setup,
  "source" | "fileName" | "includes" | "options" | "device" | "argv" | "stdin" | "expect"
>;

export interface Printed {
  stream: "stdout" | "stderr";
  text: string;
}

/** A run of `main`, from its start. */
export interface ProgramRun {
  setup: Subject;
  isCheck: boolean;
  /** Whether it was left to the package to use the GPU. */
  onGpu: boolean;
  /** The date that the program saw, so that `srand(time(0))` gives the same numbers when it runs again. */
  startTime: number;
  printed: Printed[];
  /** Absent until it has ended, and if it was cancelled. */
  result?: ProgramResult;
  /** The launch that the views show, and the setup that has its arguments. */
  opened?: { index: number; setup: Setup };
}
