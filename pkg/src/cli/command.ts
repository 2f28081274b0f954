// What each file in `commands` provides. `program.ts` lists them.

import type { FlagName, Flags } from "./flags.js";

export interface Command {
  /** For the help, as a predicate: "lists the devices". */
  summary: string;
  /** What the help calls the command's operand, if it takes one. */
  operand?: string;
  /** What the help calls the words that follow the operand, such as `[ARGS...]`. They are `Flags.programArguments`. */
  others?: string;
  /** Whether the operand may be repeated, as `Flags.operands`. Only the words after `--` are then a program's. */
  takesMany?: boolean;
  flags: FlagName[];
  execute(flags: Flags, operand: string): Promise<Outcome>;
}

/** What a command found. Only `main.ts` prints. */
export interface Outcome {
  /** What `--json` prints. A command whose `text` is JSON has none. */
  data?: unknown;
  /** What people read on standard output. */
  text(): string;
  /** What people read on standard error. */
  remarks?: string[];
  /** One of `STATUS`, or a program's own. */
  status?: number;
}
