#!/usr/bin/env node
// The command line. It uses only the package's public exports.

import { readFileSync } from "node:fs";
import { CL, CLError } from "clscope";
import type { Command, Outcome } from "./command.js";
import { choiceRemarks, devicesCommand, infoCommand, profileCommand } from "./commands/devices.js";
import { emitCommand } from "./commands/emit.js";
import { inspectCommand } from "./commands/inspect.js";
import { checkCommand, runCommand } from "./commands/launch.js";
import { STATUS, statusOf, usageError } from "./failure.js";
import { Arguments, describeFlag } from "./flags.js";
import { toJson } from "./json.js";
import { paragraphs, rendered, section, table } from "./text.js";

const COMMANDS = new Map<string, Command>([
  ["inspect", inspectCommand],
  ["run", runCommand],
  ["check", checkCommand],
  ["emit", emitCommand],
  ["devices", devicesCommand],
  ["info", infoCommand],
  ["profile", profileCommand],
]);

const synopsis = (name: string, { operand }: Command): string => (operand ? `${name} ${operand}` : name);

function overview(): string {
  return paragraphs(
    "Usage: clscope COMMAND [FLAG]...",
    section("Commands", table([...COMMANDS].map(([name, command]) => [synopsis(name, command), command.summary]))),
    "`clscope COMMAND --help` lists a command's flags. A file may be - for standard input.\n" +
      "The exit status is 0 for success, 1 for errors in the kernel, and 2 for bad usage or unreadable input.",
  );
}

function help(name: string, command: Command): string {
  const flags = section("Flags", table(command.flags.map(describeFlag)));
  return paragraphs(`Usage: clscope ${synopsis(name, command)} [FLAG]...\nIt ${command.summary}.`, flags);
}

function version(): string {
  return (JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")) as { version: string })
    .version;
}

async function execute([name = "", ...words]: string[]): Promise<Outcome> {
  if (["--help", "-h", "help"].includes(name)) return { text: overview };
  if (name === "--version") return { text: version };
  const command = COMMANDS.get(name);
  if (!command) throw usageError(`${name ? `unknown command "${name}"` : "a command is missing"}\n\n${overview()}`);
  const given = new Arguments(words, [...command.flags, "help"]);
  if (given.has("help")) return { text: () => help(name, command) };
  if (given.operands.length !== (command.operand ? 1 : 0)) {
    throw usageError(`expected \`clscope ${synopsis(name, command)}\`; \`clscope ${name} --help\` says more`);
  }
  const outcome = await command.execute(given, given.operands[0] ?? "");
  return { ...outcome, remarks: [...(await choiceRemarks(given.text("device"))), ...(outcome.remarks ?? [])] };
}

function failed(thrown: unknown): Outcome {
  const error = thrown instanceof CLError ? thrown : new CLError(CL.OUT_OF_RESOURCES, String(thrown));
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
const outcome = await execute(words).catch(failed);
const text = words.includes("--json") && outcome.data !== undefined ? toJson(outcome.data) : outcome.text();
if (text) process.stdout.write(`${text.trimEnd()}\n`);
for (const remark of outcome.remarks ?? []) console.error(remark);
process.exitCode = outcome.status;
// A kernel that has timed out may still be on the GPU, and Node would wait for it.
process.stderr.write("", () => process.stdout.write("", () => process.exit()));
