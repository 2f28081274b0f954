// A class's marks, as a table for people and as CSV. Names and messages come from students, so both keep them inert.

import type { Mark } from "clscope";
import Papa from "papaparse";
import { count, paragraphs, table } from "./text.js";

/** One row of `clscope mark`. */
export interface MarkedAnswer {
  file: string;
  /** Null if the file's name matches none. */
  exercise: string | null;
  /** An `error` is a file that cannot be read, built or launched. */
  outcome: "passed" | "failed" | "timeout" | "error";
  inputsPassed: number;
  inputs: number;
  failures: string[];
  marks: Mark[];
}

const MAX_SHOWN_LENGTH = 120;
const MAX_CELL_LENGTH = 1000;
const COSTS = ["transactions", "bankConflicts", "atomics", "idleLanes"] as const;
/** Without it, Excel takes UTF-8 for the system's code page. */
const BYTE_ORDER_MARK = "\ufeff";
/** What a spreadsheet takes for a formula. It may also split a cell at another separator than ours. */
const FORMULA = /(^|[;,])(\s*"*[=+\-@])/g;

/** With no control characters, which a terminal would obey. */
export const printable = (text: string): string => text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+/gu, " ");

const shortened = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

export function marksText(answers: MarkedAnswer[]): string {
  const rows = answers.map(({ file, exercise, outcome, inputsPassed, inputs, failures: [failure = ""] }) => [
    printable(file),
    exercise ?? "",
    outcome,
    `${inputsPassed} of ${inputs}`,
    printable(shortened(failure, MAX_SHOWN_LENGTH)),
  ]);
  const passed = answers.filter(({ outcome }) => outcome === "passed").length;
  return paragraphs(
    table([["Answer", "Exercise", "Outcome", "Inputs", "First failure"], ...rows]),
    `${passed} of ${count(answers.length, "answer")} passed`,
  );
}

export function marksCsv(answers: MarkedAnswer[]): string {
  const cell = (text: string): string => printable(shortened(text, MAX_CELL_LENGTH)).replace(FORMULA, "$1'$2");
  const data = answers.map(({ file, exercise, outcome, inputsPassed, inputs, failures, marks: [first] }) => [
    ...[cell(file), cell(exercise ?? ""), outcome, inputsPassed, inputs],
    ...[...COSTS.map((name) => first?.costs?.[name]), first?.ms].map((cost) =>
      cost === undefined || Number.isInteger(cost) ? cost : Number(cost.toPrecision(3)),
    ),
    cell(failures[0] ?? ""),
  ]);
  const fields = ["file", "exercise", "outcome", "inputsPassed", "inputs", ...COSTS, "ms", "failure"];
  return BYTE_ORDER_MARK + Papa.unparse({ fields, data }, { newline: "\n" });
}
