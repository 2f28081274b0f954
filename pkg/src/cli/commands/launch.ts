// The commands that take a launch, or a source to suggest one for.

import { dirname } from "node:path";
import { CL, CLError, check, readDataFiles, run } from "clscope";
import type { LaunchResult, LaunchWithData, NamedLaunch, NamedResult, RunOptions, Source } from "clscope";
import type { Command } from "../command.js";
import { argumentsOf, saveResults, savesOf } from "../data.js";
import { STATUS } from "../failure.js";
import type { Flags } from "../flags.js";
import { filesIn, readInput } from "../input.js";
import { bufferTable, verdictText } from "../result-text.js";
import { count, paragraphs, rendered, section } from "../text.js";
import { SUGGEST_FLAGS, guessedText, isSource, launchOfSource } from "./suggest.js";

/** Long enough for an idle GPU to raise its clock. */
const WARM_UP_MS = 400;
/** The longest that a timer can wait. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export const timeoutSignal = (seconds: number | undefined): AbortSignal | undefined =>
  seconds === undefined ? undefined : AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), MAX_TIMEOUT_MS));

/** The launch that a source or the flags for data make. Without either, the file is left for the core to read. */
export async function prepare(
  file: Uint8Array,
  path: string,
  flags: Flags,
): Promise<{ prepared?: LaunchWithData; guessed: string }> {
  if (await isSource(path, file, flags)) {
    const prepared = await launchOfSource(file, path, flags);
    return { prepared, guessed: guessedText(prepared.launch) };
  }
  const { device, arg, save } = flags;
  if (!arg && !save) return { guessed: "" };
  const options = { device, readFile: filesIn(dirname(path)), args: arg && argumentsOf(arg, dirname(path)) };
  return { prepared: await readDataFiles(file, options), guessed: "" };
}

/** Applies `action` to the file at `path`, within the time that `--timeout` allows, and saves what `--save` names. */
async function perform<Result extends LaunchResult | NamedResult>(
  action: (launch: NamedLaunch | Source, options: RunOptions) => Promise<Result>,
  flags: Flags,
  path: string,
): Promise<{ data: Result; guessed: string; remarks: string[] }> {
  const [file, { device, save = [], timeout: seconds }] = [await readInput(path), flags];
  const { prepared, guessed } = await prepare(file, path, flags);
  const saves = prepared ? savesOf(save, prepared) : [];
  const signal = timeoutSignal(seconds);
  const data = await action(prepared?.launch ?? file, { device, readFile: filesIn(dirname(path)), signal }).catch(
    (error: unknown) => {
      throw signal?.aborted ? new CLError(CL.OUT_OF_RESOURCES, `the launch did not finish in ${seconds} s`) : error;
    },
  );
  data.diagnostics.unshift(...(prepared?.notes ?? []));
  return {
    data,
    guessed,
    remarks: [...rendered(data.diagnostics), ...(prepared ? await saveResults(saves, prepared, data) : [])],
  };
}

function resultText({ device, args, buffers = {}, printf, kernelMs, verdict }: LaunchResult | NamedResult): string {
  return paragraphs(
    `Ran on ${device.id} (${device.name}) in ${Number(kernelMs.toPrecision(3))} ms`,
    section("Buffers", bufferTable([...Object.entries(args), ...Object.entries(buffers)])),
    section("Printed", printf.trimEnd()),
    verdictText(verdict),
  );
}

export const runCommand: Command = {
  summary: "runs a launch or a source, and prints its buffers",
  operand: "FILE",
  flags: ["device", ...SUGGEST_FLAGS, "save", "timeout", "json"],
  async execute(flags, path) {
    const { data, guessed, remarks } = await perform(
      (launch, options) => run(launch, { ...options, warmUpMs: WARM_UP_MS }),
      flags,
      path,
    );
    const status = data.verdict?.passed === false ? STATUS.faultyKernel : STATUS.success;
    return { data, text: () => paragraphs(guessed, resultText(data)), remarks, status };
  },
};

export const checkCommand: Command = {
  summary: "runs a launch or a source on the simulator, looking for races, bad accesses and slow patterns",
  operand: "FILE",
  flags: ["device", ...SUGGEST_FLAGS, "save", "timeout", "json"],
  async execute(flags, path) {
    const { data, guessed, remarks } = await perform(check, { ...flags, device: flags.device ?? "simulator" }, path);
    const { findings, stopped, device, verdict } = data;
    const errors = findings.filter(({ severity }) => severity === "error").length;
    const summary = `${count(errors, "error")} and ${count(findings.length - errors, "note")} on ${device.id}`;
    const parts = findings.map(({ rendered, kind }) => rendered.trimEnd().replace(/$/m, ` [${kind}]`));
    return {
      // The trace is for views that step through a launch, and would bury the findings.
      data: { ...data, trace: undefined },
      text: () =>
        paragraphs(guessed, ...parts, stopped && `The launch stopped early: ${stopped}`, summary, verdictText(verdict)),
      remarks,
      status: errors || stopped || verdict?.passed === false ? STATUS.faultyKernel : STATUS.success,
    };
  },
};
