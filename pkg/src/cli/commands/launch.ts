// The commands that take a launch, or a source to suggest one for.

import { dirname } from "node:path";
import { readDataFiles, run } from "clscope";
import type { LaunchResult, LaunchWithData, NamedLaunch, NamedResult, RunOptions, Source } from "clscope";
import type { Command } from "../command.js";
import { argumentsOf, saveResults, savesOf } from "../data.js";
import { STATUS, usageError } from "../failure.js";
import type { Flags } from "../flags.js";
import { filesIn } from "../input.js";
import { logText, runLogging, type Logged } from "../log.js";
import { onInput } from "../project.js";
import { bufferTable, verdictText } from "../result-text.js";
import { paragraphs, rendered, section } from "../text.js";
import { withTimeout } from "../timeout.js";
import { isProgram, runWhole } from "./whole-program.js";
import { SUGGEST_FLAGS, guessedText, isSource, launchOfSource } from "./suggest.js";

/** Long enough for an idle GPU to raise its clock. */
const WARM_UP_MS = 400;

/** The launch that a source or the flags for data make. Without either, the file is left for the core to read. */
export async function prepare(
  file: Uint8Array,
  path: string,
  flags: Flags,
  elements?: number,
): Promise<{ prepared?: LaunchWithData; guessed: string }> {
  if (await isSource(path, file, flags)) {
    const prepared = await launchOfSource(file, path, flags, elements);
    return { prepared, guessed: guessedText(prepared.launch) };
  }
  const { device, arg, save } = flags;
  if (!arg && !save) return { guessed: "" };
  const options = { device, readFile: filesIn(dirname(path)), args: arg && argumentsOf(arg, dirname(path)) };
  return { prepared: await readDataFiles(file, options), guessed: "" };
}

/** Applies `action` to the file at `path`, within the time that `--timeout` allows, and saves what `--save` names. */
export async function perform<Result extends LaunchResult | NamedResult>(
  action: (launch: NamedLaunch | Source, options: RunOptions) => Promise<Result>,
  file: Uint8Array,
  flags: Flags,
  path: string,
): Promise<{ data: Result; guessed: string; remarks: string[] }> {
  const { device, save = [], timeout: seconds, programArguments } = flags;
  if (flags.file || programArguments?.length) {
    throw usageError(
      `--file and further arguments are for a CUDA program's \`main\`, and ${path} is run as one launch`,
    );
  }
  const { prepared, guessed } = await prepare(file, path, flags);
  const saves = prepared ? savesOf(save, prepared) : [];
  const data = await withTimeout(seconds, "launch", (signal) =>
    action(prepared?.launch ?? file, { device, readFile: filesIn(dirname(path)), signal }),
  );
  data.diagnostics.unshift(...(prepared?.notes ?? []));
  return {
    data,
    guessed,
    remarks: [...rendered(data.diagnostics), ...(prepared ? await saveResults(saves, prepared, data) : [])],
  };
}

function resultText({
  device,
  args,
  buffers = {},
  printf,
  kernelMs,
  verdict,
  marks,
}: LaunchResult | NamedResult): string {
  return paragraphs(
    // A run with log points is not timed.
    `Ran on ${device.id} (${device.name})${kernelMs ? ` in ${Number(kernelMs.toPrecision(3))} ms` : ""}`,
    section("Buffers", bufferTable([...Object.entries(args), ...Object.entries(buffers)])),
    section("Printed", printf.trimEnd()),
    verdictText({ verdict, marks }),
  );
}

export const runCommand: Command = {
  summary: "runs a launch or a source, and prints its buffers; or runs a CUDA program",
  operand: "FILE",
  flags: ["device", ...SUGGEST_FLAGS, "file", "save", "log", "logIf", "workItem", "timeout", "json"],
  others: "[ARGS...]",
  execute: onInput(async ({ file, path, flags }) => {
    if (!flags.log && (flags.logIf || flags.workItem)) throw usageError("--log-if and --work-item are for --log");
    if (await isProgram(file, path, flags)) {
      if (flags.log)
        throw usageError(`--log is for one launch, and ${path} has a \`main\`: choose a kernel with --kernel`);
      return runWhole(file, path, flags, false);
    }
    const device = flags.log ? (flags.device ?? "simulator") : flags.device;
    const { data, guessed, remarks } = await perform<(LaunchResult | NamedResult) & Logged>(
      (launch, options) =>
        flags.log
          ? runLogging(launch, flags, { ...options, device })
          : run(launch, { ...options, warmUpMs: WARM_UP_MS }),
      file,
      { ...flags, device },
      path,
    );
    const status = data.verdict?.passed === false ? STATUS.faultyKernel : STATUS.success;
    return { data, text: () => paragraphs(guessed, resultText(data), logText(data)), remarks, status };
  }),
};
