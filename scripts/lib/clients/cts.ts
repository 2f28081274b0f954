// Seven suites of Khronos's OpenCL-CTS, from a folder in which they have been built.

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { ScriptError, output } from "../process.js";
import type { Job, Result } from "./results.js";

const SUITES = ["computeinfo", "api", "basic", "compiler", "buffers", "events", "subgroups"];
const OPTIONS = ["--wimpy", "--invalid-object-scenarios=nullptr,valid_object_wrong_type"];

export function ctsJobs(folder: string): Job[] {
  return SUITES.flatMap((suite) => {
    const program = [join(folder, suite, `test_${suite}`), join(folder, `test_${suite}`)].find(existsSync);
    const listing = program && output(program, ["--list"]);
    if (!listing) throw new ScriptError(`${folder} has no test_${suite} that runs`);
    return (listing.match(/(?<=^\s*)\w+$/gm) ?? []).map((test): Job => {
      const name = `${suite}/${test}`;
      return {
        name,
        program,
        args: [...OPTIONS, test],
        folder: dirname(program),
        read: (log) => read(name, test, log),
      };
    });
  });
}

function read(name: string, test: string, log: string): Result[] {
  if (/^SKIPPED \d+ of/m.test(log)) return [{ name, outcome: "skip", reason: "the device lacks what the suite tests" }];
  const lines = log
    .slice(log.indexOf(`\n${test}...`))
    .trim()
    .split("\n")
    .slice(1)
    .filter(Boolean);
  if (!lines.some((line) => line.startsWith("PASSED")) || lines.some((line) => line.startsWith("FAILED"))) return [];
  const said = lines.slice(
    0,
    lines.findIndex((line) => line.startsWith("PASSED")),
  );
  // Many tests claim to pass when they find that the device lacks their feature, and have said nothing else.
  const isSkipped = said.at(-1) !== `${test} passed` || (said.length > 1 && said.slice(0, -1).every(isExcuse));
  const reason = said.find(isExcuse)?.trim() ?? "";
  return [isSkipped ? { name, outcome: "skip", reason } : { name, outcome: "pass", reason: "" }];
}

function isExcuse(line: string): boolean {
  return /skipp(ing|ed)|not supported|(does not|doesn't) support/i.test(line);
}
