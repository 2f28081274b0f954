// The public API against its committed report. A line that goes from the report breaks someone's program.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { KernelElement } from "clscope/element";
import { tsImport } from "tsx/esm/api";
import { commandLineIn } from "./support/cli.mjs";

const { packageExports } = await tsImport("../../scripts/lib/exports.ts", import.meta.url);
const reportFile = new URL("../../pkg/api-report.txt", import.meta.url);
const clscope = commandLineIn(".");

const withoutComments = (code) => code.replace(/^ *\/\*[^]*?\*\/\n/gm, "");
const firstColumn = (help) => [...help.matchAll(/^ {2}(\S+(?: \S+)*)/gm)].map(([, words]) => words);

function report() {
  const modules = packageExports().flatMap(([entry, exports]) => [
    `\n# ${entry}`,
    ...exports.map(({ declaration }) => withoutComments(declaration)),
  ]);
  const [, commandList] = clscope("--help").stdout.split("Commands:");
  const commands = firstColumn(commandList)
    .filter((usage) => !usage.startsWith("help"))
    .map((usage) => [usage, ...firstColumn(clscope([usage.split(" ")[0], "--help"]).stdout)].join("\n    "));
  return [
    "Generated. To refresh: UPDATE_EXPECT=1 node --test tests/node/public-api.test.mjs",
    ...modules,
    "\n# Attributes of <clscope-kernel>",
    ...Object.entries(KernelElement.properties)
      .map(([name, { attribute = name }]) => attribute)
      .sort(),
    "\n# Command line",
    ...commands,
    "",
  ].join("\n");
}

test("pkg/api-report.txt lists the exports, attributes and flags", () => {
  const actual = report();
  if (process.env.UPDATE_EXPECT) writeFileSync(reportFile, actual);
  assert.deepEqual(actual.split("\n"), readFileSync(reportFile, "utf8").split(/\r?\n/));
});

test("the API's classes have their names in the minified bundle, for a console to show", async () => {
  const classes = Object.entries(await import("clscope")).filter(([, value]) => /^class\b/.test(value?.toString?.()));
  assert.ok(classes.length > 5);
  for (const [name, exported] of classes) assert.equal(exported.name, name);
});
