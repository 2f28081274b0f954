// `clscope check`, of one launch or of many files.

import { existsSync, readFileSync, statSync } from "node:fs";
import { check, inspect, type CLError, type Diagnostic } from "clscope";
import type { Command, Outcome } from "../command.js";
import { writeOutput } from "../data.js";
import { STATUS, asCLError, isNoKernel, statusOf, usageError } from "../failure.js";
import { sourceOptions, type Flags } from "../flags.js";
import { SOURCE_NAME, sourcesIn } from "../input.js";
import { withInput, type Input } from "../project.js";
import { findingsText, verdictText } from "../result-text.js";
import { sarifOf, type Checked } from "../sarif.js";
import { count, paragraphs, rendered, section } from "../text.js";
import { perform } from "./launch.js";
import { SUGGEST_FLAGS, isSource } from "./suggest.js";
import { isProgram, runWhole } from "./whole-program.js";

const STDOUT = "-";

/** What came of one launch or program. `isGuessed` says that its launch was suggested. */
type Result = Outcome & { data: NonNullable<Checked["result"]>; status: number; isGuessed?: boolean };

async function checkLaunch({ file, path, flags }: Input): Promise<Result> {
  const { data, guessed, remarks } = await perform(check, file, flags, path);
  const { findings, stopped, device, verdict } = data;
  const hasErrors = findings.some(({ severity }) => severity === "error");
  return {
    // The trace is for views that step through a launch, and would bury the findings.
    data: { ...data, trace: undefined } as typeof data,
    text: () => paragraphs(guessed, findingsText(findings, device.id, stopped), verdictText(data)),
    remarks,
    status: hasErrors || stopped || verdict?.passed === false ? STATUS.faultyKernel : STATUS.success,
    isGuessed: guessed !== "",
  };
}

/** Only the flag can name a device that `check` refuses. A project's `webgpu` is for its other commands. */
function onSimulator(input: Input, { device: named }: Flags): Input {
  const { device = "simulator" } = input.flags;
  return { ...input, flags: { ...input.flags, device: named ?? (device === "webgpu" ? "simulator" : device) } };
}

/**
 * The kernels to check one by one, with the reason if there are none. `undefined` if the file or the flags choose the
 * work. A source with errors is left for its check to report.
 */
async function kernelsOf({ file, path, flags }: Input): Promise<{ names: string[]; reason?: Diagnostic } | undefined> {
  if (flags.kernel !== undefined || !(await isSource(path, file, flags))) return undefined;
  const { kernels, diagnostics } = await inspect(file, { ...sourceOptions(flags, path), device: flags.device });
  const error = diagnostics.find(({ severity }) => severity === "error");
  if (error && !isNoKernel(error)) return undefined;
  const isOverloaded = (name: string): boolean => kernels.filter((it) => it.name === name).length > 1;
  return { names: kernels.map(({ name, symbol }) => (isOverloaded(name) && symbol) || name), reason: error };
}

/** One check of many: its record, and what people read of it. */
interface Entry extends Checked {
  text: string;
}

function failure(file: string, kernel: string | undefined, thrown: unknown): Entry {
  const error = asCLError(thrown);
  const text = [...rendered(error.diagnostics), `error: ${error.message}`].join("\n");
  return { file, kernel, error, status: statusOf(error), text };
}

function entryOf(file: string, kernel: string | undefined, outcome: Result, warnings: Diagnostic[]): Entry {
  const { data: result, remarks = [], isGuessed } = outcome;
  const lines = [...rendered(warnings), ...remarks];
  result.diagnostics.unshift(...warnings);
  const own = "exitCode" in result && result.exitCode !== 0 ? `The program's exit status is ${result.exitCode}` : "";
  const stopped = "exitCode" in result ? undefined : result.stopped;
  const text = paragraphs(
    lines.join("\n"),
    findingsText(result.findings, result.device.id, stopped),
    verdictText(result),
    own,
  );
  return { file, kernel, result, isGuessed, status: outcome.status ? STATUS.faultyKernel : STATUS.success, text };
}

/** Checks all that a file holds. What goes wrong is in the entries, so that the next file is still checked. */
async function checkFile(input: Input): Promise<Entry[]> {
  const { file, path, flags, warnings, blamed } = input;
  if (await isProgram(file, path, flags)) {
    const outcome = await runWhole(file, path, { ...flags, json: true }, true, false);
    return [entryOf(path, undefined, outcome as Result, warnings)];
  }
  // Among many files, each takes the flags that are for its kind.
  const { device, timeout, arg, save } = flags;
  const own: Flags = input.isLaunch
    ? { device, timeout, arg, save }
    : { ...flags, file: undefined, programArguments: [] };
  const kernels = await kernelsOf({ ...input, flags: own });
  if (kernels?.names.length === 0) {
    const { reason } = kernels;
    const text = `Not run: ${reason?.message ?? "it has no kernel"}`;
    // A library needs no check, but a kernel that is not built would pass unnoticed.
    const unchecked = /no instance|leaves this one out/.test(text) ? reason : undefined;
    return [{ file: path, status: STATUS.success, unchecked, text }];
  }
  const entries: Entry[] = [];
  for (const kernel of kernels?.names ?? [own.kernel]) {
    try {
      entries.push(entryOf(path, kernel, await checkLaunch({ ...input, flags: { ...own, kernel } }), warnings));
    } catch (error) {
      entries.push(failure(path, kernel, blamed(error)));
    }
  }
  return entries;
}

/** In `--sarif a.cl b.cl`, the log's name was forgotten. */
function refuseToOverwrite(path: string): void {
  if (existsSync(path) && statSync(path).isDirectory())
    throw usageError(`--sarif names a file, and ${path} is a folder`);
  const before = existsSync(path) && !/\.sarif(\.json)?$/i.test(path) ? readFileSync(path, "utf8") : "";
  if (SOURCE_NAME.test(path) || (before.trim() && !/"runs"\s*:/.test(before))) {
    throw usageError(`--sarif names the log to write, and ${path} is something else`);
  }
}

async function summary(entries: Entry[], sarif: string | undefined): Promise<Outcome> {
  const status = entries.reduce((worst, { status }) => Math.max(worst, status), STATUS.success as number);
  const files = (entries: Entry[]): number => new Set(entries.map(({ file }) => file)).size;
  const text = paragraphs(
    ...entries.map(({ file, kernel, isGuessed, text }) =>
      section(`${file}${kernel ? `: ${kernel}` : ""}${isGuessed ? ", in its suggested launch" : ""}`, text),
    ),
    `${files(entries.filter(({ status }) => status))} of ${count(files(entries), "file")} failed`,
  );
  const log = sarif === undefined ? "" : `${JSON.stringify(sarifOf(entries), null, 2)}\n`;
  if (sarif === STDOUT) return { text: () => log, remarks: [text], status };
  const data = { version: 1, results: entries.map((entry) => ({ ...entry, text: undefined })) };
  // The findings are printed even if the log cannot be written.
  const problem = sarif && (await writeOutput(sarif, log).catch((error: CLError) => `clscope: ${error.message}`));
  return { data, text: () => text, remarks: problem ? [problem] : [], status: problem ? STATUS.badUsage : status };
}

/** A source with several kernels is summed up as many files are. */
async function checkAlone(input: Input): Promise<Outcome> {
  const { file, path, flags, warnings } = input;
  const isWhole = await isProgram(file, path, flags);
  const kernels = isWhole || flags.arg || flags.save ? undefined : await kernelsOf(input);
  if (kernels && kernels.names.length > 1) return summary(await checkFile(input), undefined);
  const outcome = await (isWhole ? runWhole(file, path, flags, true) : checkLaunch(input));
  return { ...outcome, remarks: [...rendered(warnings), ...(outcome.remarks ?? [])] };
}

export const checkCommand: Command = {
  summary:
    "runs launches, sources and CUDA programs on the simulator, looking for races, bad accesses and slow patterns",
  operand: "FILE",
  takesMany: true,
  flags: ["device", ...SUGGEST_FLAGS, "file", "save", "timeout", "sarif", "json"],
  async execute(flags, first) {
    const { operands = [], sarif, save } = flags;
    const paths = sourcesIn(operands, { orLaunches: true }).map(({ path }) => path);
    const isAlone = operands.length === 1 && paths[0] === first && sarif === undefined;
    if (isAlone) return withInput(first, flags, (input) => checkAlone(onSimulator(input, flags)));
    if (save && paths.length > 1) throw usageError("--save is for one file");
    if (sarif !== undefined && sarif !== STDOUT) refuseToOverwrite(sarif);
    const entries: Entry[] = [];
    for (const path of paths) {
      const found = withInput(path, flags, (input) => checkFile(onSimulator(input, flags)));
      entries.push(...(await found.catch((error) => [failure(path, flags.kernel, error)])));
    }
    return summary(entries, sarif);
  },
};
