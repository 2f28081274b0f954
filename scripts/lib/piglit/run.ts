// Runs one program test on one of our devices.

import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { CLError, inspect, run } from "clscope";
import type { LaunchArgument, Report, TypedArray } from "clscope";
import { parseArgument } from "./argument.js";
import type { Mismatch } from "./argument.js";
import type { ProgramTest, Section } from "./parse.js";
import { suiteFolder } from "./suite.js";

/** The name under which a test with no subtests reports whether it builds as it should. */
const BUILD = "(build)";

export interface Outcome {
  name: string;
  /** Empty if every output is as the test says. */
  faults: Mismatch[];
}

const failure = (reason: unknown): Mismatch[] => [
  { message: String(reason).replace(/\n[^]*/, ""), isTolerated: false },
];

function readFile(path: string): Uint8Array | undefined {
  const file = resolve(suiteFolder, path);
  return existsSync(file) ? readFileSync(file) : undefined;
}

/** The outcome of each subtest, or else of the build. */
export async function runProgramTest(test: ProgramTest, device: string): Promise<Outcome[]> {
  const options = test.settings.get("build_options") ?? "";
  const report = await inspect(test.source, { device, options, readFile, language: "opencl" }).catch(
    (error: unknown) => {
      if (error instanceof CLError) return error;
      throw error;
    },
  );
  const error = report instanceof CLError ? report : report.diagnostics.find(({ severity }) => severity === "error");
  const buildFaults = error ? failure(error.message) : [];
  if (test.settings.get("expect_build_fail") === "true")
    return [{ name: BUILD, faults: error ? [] : failure("it builds") }];
  if (!test.subtests.length) return [{ name: BUILD, faults: buildFaults }];
  const outcomes: Outcome[] = [];
  for (const subtest of test.subtests) {
    const faults = error
      ? buildFaults
      : await runSubtest(test.source, subtest, report as Report, device).catch(failure);
    outcomes.push({ name: subtest.settings.get("name") ?? "", faults });
  }
  return outcomes;
}

async function runSubtest(source: string, subtest: Section, report: Report, device: string): Promise<Mismatch[]> {
  const { settings } = subtest;
  const kernel = settings.get("kernel_name") ?? "";
  const parameters = report.kernels.find(({ name }) => name === kernel)?.args;
  const isLocal = (index: number): boolean =>
    parameters?.[index]?.CL_KERNEL_ARG_ADDRESS_QUALIFIER === "CL_KERNEL_ARG_ADDRESS_LOCAL";
  const [inputs = [], outputs = []] = [subtest.inputs, subtest.outputs].map((texts) =>
    texts.map((text) => parseArgument(text, isLocal)),
  );
  const args: LaunchArgument[] = [];
  for (const { index, launch } of outputs) args[index] = unwritten(launch);
  for (const { index, launch } of inputs) args[index] = launch;

  const dimensions = Number(settings.get("dimensions") ?? 1);
  const sizes = (key: string): number[] | undefined => settings.get(key)?.split(/\s+/).slice(0, dimensions).map(Number);
  const range = { global: sizes("global_size") ?? [1], local: sizes("local_size"), offset: sizes("global_offset") };
  const options = settings.get("build_options") ?? "";
  const result = await run({ version: 1, source, options, kernel, ...range, args }, { device, readFile });
  return outputs.flatMap((output) => output.mismatches(result.args[output.index]?.data ?? new Uint8Array()));
}

/** An output with no input starts as none of the usual results, so that a kernel cannot pass by writing nothing. */
function unwritten(launch: LaunchArgument): LaunchArgument {
  return "data" in launch ? { ...launch, data: Array<number>((launch.data as TypedArray).length).fill(101) } : launch;
}
