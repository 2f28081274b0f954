// `node scripts/run.js corpus-dawn [--every N] [--only PATTERN]`
//
// Runs the suggested launch of each kernel of the WGSL corpus on the simulator and on WebGPU, and fails if they disagree.
// The package must be built. The last line of output is a summary in JSON.

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { check, exportProfile, inspect, run, suggestLaunch, type SuggestedLaunch } from "clscope";
import { nodeReadFile } from "../pkg/src/files.js";
import { fetchWgslCorpus } from "./lib/corpus.js";
import { difference } from "./lib/difference.js";
import type { Elements } from "./lib/native/index.js";
import { ScriptError, main } from "./lib/process.js";
import { exportBrowser, setUpTools } from "./lib/system.js";

const MOST_INVOCATIONS = 8192;
/** WGSL allows each `sin` and `cos` half of this error. */
const TOLERANCE = 2 ** -10;

type Verdict = "identical" | "close" | "disagree" | "racy" | "faulty" | "noLaunch" | "refused";

/** Every number in a buffer's contents, by field if they are structs. */
function columnsOf(data: unknown, path: string, columns = new Map<string, unknown[]>()): Map<string, unknown[]> {
  if (ArrayBuffer.isView(data)) columns.set(path, data as unknown as unknown[]);
  else if (Array.isArray(data)) data.forEach((item) => columnsOf(item, path, columns));
  else if (typeof data === "object")
    Object.entries(data ?? {}).forEach(([key, item]) => columnsOf(item, `${path}.${key}`, columns));
  else (columns.get(path) ?? columns.set(path, []).get(path)!).push(data);
  return columns;
}

/** A field is taken for floats if any of its numbers has a fraction. */
function elements(column: unknown[]): Elements {
  const hasFractions =
    Array.isArray(column) && column.some((value) => typeof value === "number" && !Number.isInteger(value));
  return (hasFractions ? Float32Array.from(column as number[]) : column) as Elements;
}

function compare(ours: { args: unknown }, theirs: { args: unknown }): [Verdict, string?] {
  const [actual, expected] = [columnsOf(ours.args, "args"), columnsOf(theirs.args, "args")];
  let verdict: Verdict = "identical";
  for (const [path, column] of expected) {
    const own = actual.get(path)!;
    if (column.every((value, index) => Object.is(value, own[index]))) continue;
    const fault = difference(elements(own), elements(column), { tolerance: TOLERANCE });
    if (fault) return ["disagree", `${path}: ${fault}`];
    verdict = "close";
  }
  return [verdict];
}

/** The launch with only its first workgroups, if it has more than `MOST_INVOCATIONS`. */
function bounded(launch: SuggestedLaunch): SuggestedLaunch {
  let room = Math.max(1, MOST_INVOCATIONS / launch.local.reduce((all, size) => all * size));
  const global = launch.global.map((size, axis) => {
    const groups = Math.min(size / launch.local[axis]!, Math.floor(room));
    room /= groups;
    return groups * launch.local[axis]!;
  });
  return { ...launch, global };
}

const { values: flags } = parseArgs({
  options: { every: { type: "string", default: "1" }, only: { type: "string", default: "" } },
});

await main(async () => {
  await setUpTools(["vulkan"]);
  exportBrowser();
  // The simulator takes the adapter's sub-group size from its profile.
  const [device, readFile] = [await exportProfile("webgpu"), await nodeReadFile()];
  const summary = {
    kernels: 0,
    identical: 0,
    close: 0,
    disagree: 0,
    racy: 0,
    faulty: 0,
    noLaunch: 0,
    refused: 0,
    translated: 0,
  };

  async function judge(launch: SuggestedLaunch): Promise<[Verdict, string?]> {
    const checked = await check(launch, { device });
    const fault = checked.findings?.find(({ severity }) => severity === "error");
    if (fault) return [fault.kind === "data-race" ? "racy" : "faulty", `line ${fault.line}: ${fault.message}`];
    const theirs = await run(launch, { device: "webgpu" });
    if (theirs.diagnostics.some(({ message }) => message.includes("as a translation"))) summary.translated++;
    return compare(await run(launch, { device }), theirs);
  }

  for (const [index, { id, path, options: given }] of (await fetchWgslCorpus()).entries()) {
    if (index % Number(flags.every) !== 0 || !new RegExp(flags.only).test(id)) continue;
    const [source, options] = [
      readFileSync(path),
      { options: `${given} -wgpu-extensions`, fileName: path, readFile, device },
    ];
    for (const { name } of (await inspect(source, options)).kernels) {
      const launch = await suggestLaunch(source, { ...options, kernel: name }).catch(() => undefined);
      const [verdict, detail] = launch
        ? await judge(bounded(launch)).catch((error: Error) => ["refused", error.message] as const)
        : ["noLaunch" as const];
      console.log(`${id}/${name}: ${verdict}${detail ? `: ${detail.slice(0, 200)}` : ""}`);
      summary[verdict]++;
      summary.kernels++;
    }
  }
  console.log(JSON.stringify(summary));
  if (summary.disagree > 0 || summary.identical === 0) throw new ScriptError("not all kernels agree with WebGPU");
});
