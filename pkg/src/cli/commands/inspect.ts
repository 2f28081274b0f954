// `clscope inspect`.

import { compare, decodeSource, inspect, type InspectOptions, type Report } from "clscope";
import type { Command } from "../command.js";
import { STATUS, usageError } from "../failure.js";
import { SOURCE_FLAGS, sourceOptions, type Flags } from "../flags.js";
import { readInput } from "../input.js";
import { onInput } from "../project.js";
import { comparisonText, reportText } from "../report-text.js";
import { percent, rendered } from "../text.js";

async function inspectOptions(flags: Flags, path: string): Promise<InspectOptions> {
  const { registers, subGroupSize, ptxasLog: logPath } = flags;
  const ptxasLog = logPath === undefined ? undefined : await decodeSource(await readInput(logPath));
  return { ...sourceOptions(flags, path), registers, subGroupSize, ptxasLog };
}

/** An error message for each kernel whose occupancy is below `least`, or that cannot launch at all. */
function shortfalls(reports: Report[], least: number): string[] {
  const kernels = reports.flatMap(({ device, kernels }) => kernels.map((kernel) => ({ device, ...kernel })));
  if (kernels.length && kernels.every(({ occupancy }) => !occupancy)) {
    throw usageError("--fail-under-occupancy needs a device whose occupancy is known, such as --device amd-gfx1030");
  }
  return kernels.flatMap(({ name, device, occupancy, launch }) => {
    if (!occupancy) return [];
    if (launch.error) return [`error: ${name} cannot launch on ${device.id}: ${launch.error.message}`];
    const message = `error: ${name} has ${percent(occupancy.fraction)} occupancy on ${device.id}, under ${percent(least)}`;
    return occupancy.fraction < least - Number.EPSILON ? [message] : [];
  });
}

export const inspectCommand: Command = {
  summary: "reports what a driver would say of each kernel; --device all compares devices",
  operand: "FILE",
  flags: ["device", ...SOURCE_FLAGS, "registers", "subGroupSize", "ptxasLog", "failUnderOccupancy", "json"],
  execute: onInput(async ({ file: source, path, flags, blame }) => {
    const { device, failUnderOccupancy: least } = flags;
    const options = await inspectOptions(flags, path);
    const data = await (device === "all" ? compare(source, options) : inspect(source, { ...options, device }));
    const reports = "reports" in data ? data.reports : [data];
    const complaints = least === undefined ? [] : shortfalls(reports, least);
    // Most real programs use an extension that some device lacks, so a comparison fails only if all devices do.
    const isBroken = reports.every(({ diagnostics }) => diagnostics.some(({ severity }) => severity === "error"));
    const diagnostics = reports.flatMap(({ diagnostics }) => diagnostics.map((it) => blame(it) ?? it));
    return {
      data,
      text: () => ("reports" in data ? comparisonText(reports) : reportText(data)),
      remarks: [...new Set(rendered(diagnostics)), ...complaints],
      status: isBroken || complaints.length ? STATUS.faultyKernel : STATUS.success,
    };
  }),
};
