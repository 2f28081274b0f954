// `node scripts/run.js corpus-pocl [--count N] [--seed N] [--only PATTERN]`
//
// Runs corpus kernels on generated inputs, on WebGPU and on PoCL, and fails if they disagree. The package must be
// built. The last line of output is a summary in JSON.

import { parseArgs } from "node:util";
import { run } from "clscope";
import { corpusKernels, shuffled, soundLaunch } from "./lib/corpus-launch.js";
import { difference } from "./lib/difference.js";
import { bytesOf, NativeRunner, type NativeLaunch, type NativeResult } from "./lib/native/index.js";
import { ScriptError, main } from "./lib/process.js";
import { exportBrowser, setUpTools } from "./lib/system.js";

async function compare(launch: NativeLaunch, expected: NativeResult): Promise<"identical" | "close" | Error> {
  const actual = await run(launch, { device: "webgpu" }).catch((error: Error) => error);
  if (actual instanceof Error) return actual;
  let verdict: "identical" | "close" = "identical";
  for (const [index, theirs] of expected.args.entries()) {
    const ours = actual.args[index]?.data;
    if (!theirs || (ours && bytesOf(ours).equals(bytesOf(theirs.data)))) continue;
    const fault = ours ? difference(ours, theirs.data) : "missing";
    if (fault) return new Error(`argument ${index}: ${fault}`);
    verdict = "close";
  }
  return verdict;
}

const { values: flags } = parseArgs({
  options: {
    count: { type: "string", default: "120" },
    seed: { type: "string", default: "1" },
    only: { type: "string", default: "" },
  },
});

await main(async () => {
  await setUpTools(["vulkan", "pocl"]);
  exportBrowser();
  const [pocl, seed] = [new NativeRunner(), Number(flags.seed)];
  const summary = { compared: 0, identical: 0, close: 0, disagree: 0, noSoundLaunch: 0, poclFails: 0 };
  const packages: Record<string, number> = {};
  for (const kernel of shuffled(await corpusKernels(), seed)) {
    const name = `${kernel.program.id}/${kernel.name}`;
    if (summary.compared === Number(flags.count)) break;
    if (!new RegExp(flags.only).test(name)) continue;
    const launch = await soundLaunch(kernel, seed);
    const expected = launch && (await pocl.run(launch).catch(() => undefined));
    if (!launch || !expected) {
      summary[launch ? "poclFails" : "noSoundLaunch"]++;
      continue;
    }
    const verdict = await compare(launch, expected);
    console.log(`${name}: ${verdict instanceof Error ? verdict.message : verdict}`);
    summary[verdict instanceof Error ? "disagree" : verdict]++;
    summary.compared++;
    const origin = name.slice(0, name.indexOf("/"));
    packages[origin] = (packages[origin] ?? 0) + 1;
  }
  pocl.close();
  console.log(JSON.stringify({ ...summary, packages }));
  if (summary.disagree > 0 || summary.compared === 0) throw new ScriptError("not all kernels agree with PoCL");
});
