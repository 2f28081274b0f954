// `suggestLaunch` on every kernel of the corpora: how long it takes, and how often `check` finds its launch sound.

import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { SuggestedLaunch } from "clscope";
import { nodeReadFile } from "../../pkg/src/files.js";
import { fetchCorpus, fetchExtraPrograms, fetchWgslCorpus, type CorpusProgram } from "../lib/corpus.js";
import { cpuMilliseconds, quantile, reportProgress, threeDigits, type Figures } from "./measure.js";

const LEAST_WORK_ITEMS = 32;
const TOO_SMALL = "too few work-items";
const PATIENCE_MS = 20_000;

/** Why a launch does not count, or `undefined` if it does. This trusts nothing that the suggestion says of itself. */
async function flawOf(launch: SuggestedLaunch): Promise<string | undefined> {
  const { check, run } = await import("clscope");
  const before = await run({ ...launch, repeat: 0 }, { device: "simulator" });
  const after = await check(launch, { signal: AbortSignal.timeout(PATIENCE_MS) });
  const stray = after.findings.find(({ kind }) => kind === "out-of-bounds");
  if (stray ?? after.stopped) return stray?.message ?? after.stopped;
  if (isDeepStrictEqual(before.args, after.args)) return "it changes nothing";
  return launch.global.reduce((count, size) => count * size) < LEAST_WORK_ITEMS ? TOO_SMALL : undefined;
}

async function measure(programs: CorpusProgram[]): Promise<Figures[string]> {
  const [{ inspect, suggestLaunch }, readFile] = [await import("clscope"), await nodeReadFile()];
  const [times, counts] = [[] as number[], { kernels: 0, sound: 0, "only too small": 0, "unsound, with no need": 0 }];
  for (const { id, path, options } of programs) {
    const [source, settings] = [readFileSync(path), { device: "simulator", options, fileName: path, readFile }];
    const { kernels } = await inspect(source, settings);
    if (!kernels.length) reportProgress(id, { flaw: "it has no kernel that compiles" });
    for (const { name } of kernels) {
      let launch: SuggestedLaunch | undefined;
      const attempt = async (): Promise<string | undefined> => {
        times.push(
          await cpuMilliseconds(1, async () => (launch = await suggestLaunch(source, { ...settings, kernel: name }))),
        );
        return flawOf(launch!);
      };
      const flaw = await attempt().catch(String);
      if (flaw) reportProgress(`${id} ${name}`, { flaw, need: launch?.needs?.[0]?.field ?? "none" });
      counts.kernels++;
      counts.sound += Number(!flaw);
      counts["only too small"] += Number(flaw === TOO_SMALL);
      counts["unsound, with no need"] += Number(Boolean(flaw) && !launch?.needs);
    }
  }
  const share = `${threeDigits((100 * counts.sound) / counts.kernels)}%`;
  return {
    ...counts,
    share,
    "median, ms": quantile(times, 0.5),
    "9 in 10, ms": quantile(times, 0.9),
    "most, ms": quantile(times, 1),
  };
}

export async function benchSuggest(): Promise<Figures> {
  return { "OpenCL C": await measure(await fetchCorpus()) };
}

export async function benchSuggestOthers(): Promise<Figures> {
  // Some of the shaders were written for wgpu alone.
  const shaders = (await fetchWgslCorpus()).map((shader) => ({
    ...shader,
    options: `${shader.options} -wgpu-extensions`,
  }));
  return { WGSL: await measure(shaders), "further OpenCL C": await measure(await fetchExtraPrograms()) };
}
