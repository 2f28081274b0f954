#!/usr/bin/env node
// The command line's entry point, which prints a command's outcome and exits. It uses only the package's public exports.

import type { Outcome } from "./command.js";
import { STATUS, asCLError, statusOf } from "./failure.js";
import { toJson } from "./json.js";
import { execute, ownWords } from "./program.js";
import { rendered } from "./text.js";

function outcomeOfError(thrown: unknown): Outcome {
  const error = asCLError(thrown);
  const status = statusOf(error);
  const code = status === STATUS.badUsage ? "" : ` (${error.name})`;
  const remarks = [...rendered(error.diagnostics), `clscope: ${error.message}${code}`];
  return { data: { version: 1, error }, text: () => "", remarks, status };
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

const words = process.argv.slice(2);
const outcome = await execute(words).catch(outcomeOfError);
const text = ownWords(words).includes("--json") && outcome.data !== undefined ? toJson(outcome.data) : outcome.text();
if (text) process.stdout.write(`${text.trimEnd()}\n`);
for (const remark of outcome.remarks ?? []) console.error(remark);
process.exitCode = outcome.status;
// Exit once the output is flushed. A kernel that has timed out may still be on the GPU, and Node would wait for it.
process.stderr.write("", () => process.stdout.write("", () => process.exit()));
