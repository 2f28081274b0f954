// Reads a program test, whose format is described in piglit's tests/cl/doc_program.program_test.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

export interface Section {
  /** A subtest's include those of the configuration. */
  settings: Map<string, string>;
  /** The text after each `arg_in` and `arg_out`. */
  inputs: string[];
  outputs: string[];
}

export interface ProgramTest {
  source: string;
  settings: Map<string, string>;
  subtests: Section[];
}

export function readProgramTest(path: string): ProgramTest {
  const text = readFileSync(path, "utf8");
  const [header = "", inlineSource] = path.endsWith(".cl")
    ? [/\/\*!([^]*?)!\*\//.exec(text)?.[1], text]
    : text.split(/^\s*\[program source\]/m);
  const [configuration, ...subtests] = parseSections(header);
  const settings = configuration?.settings ?? new Map<string, string>();
  const source = inlineSource ?? readFileSync(join(dirname(path), settings.get("program_source_file") ?? ""), "utf8");
  return { source, settings, subtests };
}

function parseSections(header: string): Section[] {
  const sections: Section[] = [];
  for (const line of header
    .replace(/#.*/g, "")
    .replace(/\\[ \t]*\n/g, " ")
    .split("\n")) {
    if (/^\s*\[(config|test)\]/.test(line))
      sections.push({ settings: new Map(sections[0]?.settings), inputs: [], outputs: [] });
    const [, key, value] = /^\s*(\w+)\s*:\s*(.*?)\s*$/.exec(line) ?? [];
    const section = sections.at(-1);
    if (key === undefined || value === undefined || section === undefined) continue;
    if (key === "arg_in") section.inputs.push(value);
    else if (key === "arg_out") section.outputs.push(value);
    else section.settings.set(key, value);
  }
  return sections;
}
