import type { Status } from "./failure.js";
import type { Arguments, FlagName } from "./flags.js";

export interface Command {
  summary: string;
  /** The name of its one operand, if it has one. */
  operand?: string;
  flags: FlagName[];
  execute(given: Arguments, operand: string): Promise<Outcome>;
}

/** What a command found. Only `main.ts` prints. */
export interface Outcome {
  /** What `--json` prints, unless `text` is already that. */
  data?: unknown;
  /** What people read on standard output. */
  text(): string;
  /** What people read on standard error. */
  remarks?: string[];
  status?: Status;
}
