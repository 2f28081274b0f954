// A search's result in the T4 format, version 1.0.0, which Kernel Tuner and the autotuning methodology read.

import type { Candidate, Tuning } from "../bindings/data.js";

const INVALIDITY = { build: "compile", launch: "runtime", output: "correctness" } as const;

function resultOf({ parameters, ms, error }: Candidate): object {
  return {
    configuration: parameters,
    // A prediction has run nothing.
    times: { runtimes: ms?.origin === "measured" ? [ms.value] : [] },
    invalidity: error ? INVALIDITY[error.kind] : "correct",
    correctness: error ? 0 : 1,
    measurements: [{ name: "time", value: ms?.value ?? error?.message, unit: "ms" }],
    objectives: ["time"],
  };
}

/** The text of a T4 results file. Its `metadata` says whether the times were measured, and whether the search was complete. */
export function exportT4({ device, complete, orderedBy, candidates }: Tuning): string {
  const origin = orderedBy ? "measured" : "estimated";
  const metadata = { timeunit: "milliseconds", tuner: "clscope", device: device.name, origin, complete };
  return `${JSON.stringify({ schema_version: "1.0.0", metadata, results: candidates.map(resultOf) }, null, 2)}\n`;
}
