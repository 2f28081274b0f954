// The recorded results of an outside suite: a line for each test, with its name, outcome and reason between tabs.

import { existsSync, readFileSync } from "node:fs";
import { writeWhole } from "../cache.js";
import { ScriptError } from "../process.js";

const OUTCOMES = ["pass", "fail", "skip"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface Result {
  /** Its job's name, then any parameters in brackets. */
  name: string;
  outcome: Outcome;
  reason: string;
}

/** One process, so that a crash costs no other test. */
export interface Job {
  name: string;
  program: string;
  args: string[];
  folder: string;
  env?: Record<string, string>;
  /** The results in what it printed. */
  read(log: string): Result[];
}

export function readResults(file: string): Result[] {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  return lines.map((line) => {
    const [name = "", word, reason = ""] = line.split("\t");
    const outcome = OUTCOMES.find((outcome) => outcome === word);
    if (!outcome) throw new ScriptError(`${file}: ${name} has no outcome`);
    return { name, outcome, reason };
  });
}

export function writeResults(file: string, results: Result[]): void {
  const lines = results.map(({ name, outcome, reason }) => `${name}\t${outcome}\t${reason}`.trimEnd());
  writeWhole(file, `${lines.sort().join("\n")}\n`);
}

export function summary(results: Result[]): string {
  return OUTCOMES.map((word) => `${results.filter(({ outcome }) => outcome === word).length} ${word}`).join(", ");
}
