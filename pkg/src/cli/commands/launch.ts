// The commands that take a launch.

import { dirname } from "node:path";
import { CL, CLError, check, run, type LaunchResult, type NamedResult, type RunOptions, type Source } from "clscope";
import type { Command } from "../command.js";
import { STATUS } from "../failure.js";
import type { Flags } from "../flags.js";
import { filesIn, readInput } from "../input.js";
import { bufferTable, verdictText } from "../result-text.js";
import { count, paragraphs, rendered, section } from "../text.js";

/** Long enough for an idle GPU to raise its clock. */
const WARM_UP_MS = 400;
/** The longest that a timer can wait. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** Applies `action` to the launch file at `path`, within the time that `--timeout` allows. */
async function perform<Result>(
  action: (launch: Source, options: RunOptions) => Promise<Result>,
  { device, timeout: seconds }: Flags,
  path: string,
): Promise<Result> {
  const launch = await readInput(path);
  const signal =
    seconds === undefined ? undefined : AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), MAX_TIMEOUT_MS));
  try {
    return await action(launch, { device, readFile: filesIn(dirname(path)), signal });
  } catch (error) {
    throw signal?.aborted ? new CLError(CL.OUT_OF_RESOURCES, `the launch did not finish in ${seconds} s`) : error;
  }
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
  summary: "runs a launch and prints its buffers",
  operand: "LAUNCH.json",
  flags: ["device", "timeout", "json"],
  async execute(flags, path) {
    const data = await perform((launch, options) => run(launch, { ...options, warmUpMs: WARM_UP_MS }), flags, path);
    const status = data.verdict?.passed === false ? STATUS.faultyKernel : STATUS.success;
    return { data, text: () => resultText(data), remarks: rendered(data.diagnostics), status };
  },
};

export const checkCommand: Command = {
  summary: "runs a launch on the simulator, looking for races, bad accesses and slow patterns",
  operand: "LAUNCH.json",
  flags: ["device", "timeout", "json"],
  async execute(flags, path) {
    const data = await perform(check, flags, path);
    const { findings, stopped, device, verdict } = data;
    const errors = findings.filter(({ severity }) => severity === "error").length;
    const summary = `${count(errors, "error")} and ${count(findings.length - errors, "note")} on ${device.id}`;
    const parts = findings.map(({ rendered, kind }) => rendered.trimEnd().replace(/$/m, ` [${kind}]`));
    return {
      // The trace is for views that step through a launch, and would bury the findings.
      data: { ...data, trace: undefined },
      text: () =>
        paragraphs(...parts, stopped && `The launch stopped early: ${stopped}`, summary, verdictText(verdict)),
      remarks: rendered(data.diagnostics),
      status: errors || stopped || verdict?.passed === false ? STATUS.faultyKernel : STATUS.success,
    };
  },
};
