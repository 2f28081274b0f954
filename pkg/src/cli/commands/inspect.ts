import { compare, decodeSource, inspect, type InspectOptions, type Report } from "clscope";
import type { Command } from "../command.js";
import { STATUS, usageError } from "../failure.js";
import type { Arguments } from "../flags.js";
import { SOURCE_FLAGS, readInput, sourceOptions } from "../input.js";
import { comparisonText, reportText } from "../report-text.js";
import { percent, rendered } from "../text.js";

async function inspectOptions(given: Arguments, path: string): Promise<InspectOptions> {
  const [vector, scalar] = given.numbers("registers", /^(\d+)(?:,(\d+))?$/) ?? [];
  const log = given.text("ptxas-log");
  return {
    ...sourceOptions(given, path),
    registers: vector === undefined ? undefined : { vector, scalar },
    subGroupSize: given.numbers("sub-group-size", /^(\d+)$/)?.[0],
    ptxasLog: log === undefined ? undefined : await decodeSource(await readInput(log)),
  };
}

/** A number above 1 can only be a percentage. */
function leastOccupancy(given: Arguments): number | undefined {
  const [number] = given.numbers("fail-under-occupancy", /^(\d+\.?\d*|\.\d+)%?$/) ?? [];
  if (number === undefined) return undefined;
  if (number > 100) throw usageError("--fail-under-occupancy cannot be above 100%");
  return number > 1 || given.text("fail-under-occupancy")?.includes("%") ? number / 100 : number;
}

/** A complaint for each kernel below `least`. One that cannot launch has no occupancy at all. */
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
  flags: ["device", ...SOURCE_FLAGS, "registers", "sub-group-size", "ptxas-log", "fail-under-occupancy", "json"],
  async execute(given, path) {
    const [options, least, device] = [await inspectOptions(given, path), leastOccupancy(given), given.text("device")];
    const source = await readInput(path);
    const data = await (device === "all" ? compare(source, options) : inspect(source, { ...options, device }));
    const reports = "reports" in data ? data.reports : [data];
    const complaints = least === undefined ? [] : shortfalls(reports, least);
    // Most real programs use an extension that some device lacks, so a comparison fails only if all devices do.
    const isBroken = reports.every(({ diagnostics }) => diagnostics.some(({ severity }) => severity === "error"));
    return {
      data,
      text: () => ("reports" in data ? comparisonText(reports) : reportText(data)),
      remarks: [...new Set(reports.flatMap(({ diagnostics }) => rendered(diagnostics))), ...complaints],
      status: isBroken || complaints.length ? STATUS.faultyKernel : STATUS.success,
    };
  },
};
