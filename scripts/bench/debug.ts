// The debugger: how long its moves take in a group of 256, and how often it agrees with `run` and `check` on the corpora.

import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { DebugSession, NamedLaunch, NamedResult, SuggestedLaunch } from "clscope";
import { nodeReadFile } from "../../pkg/src/files.js";
import { fetchCorpus, fetchCudaCorpus, fetchWgslCorpus, type CorpusProgram } from "../lib/corpus.js";
import { milliseconds, quantile, reportProgress, typical, type Figures } from "./measure.js";

const MOVES = 300;
const RUNS = 5;
const SIZE = 1024;

/** A tiled product of two matrices, with a million work-items. Its inner dimension is short, to keep the run so. */
const PRODUCT: NamedLaunch = {
  source: `float term(local float *a, local float *b, int k) { return a[k] * b[k * 16]; }
    kernel void product(global const float *a, global const float *b, global float *c, int inner) {
      local float left[16][16], right[16][16];
      int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
      float sum = 0;
      for (int start = 0; start < inner; start += 16) {
        left[y][x] = a[row * inner + start + x];
        right[y][x] = b[(start + y) * ${SIZE} + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
          sum += term(left[y], &right[0][x], k);
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      c[row * ${SIZE} + column] = sum;
    }`,
  global: [SIZE, SIZE],
  local: [16, 16],
  args: {
    a: { length: SIZE * SIZE, fill: "random" },
    b: { length: SIZE * SIZE, fill: "random" },
    c: { length: SIZE * SIZE },
    inner: 16,
  },
};

/** What the playground reads after each move. */
function readViews(session: DebugSession<unknown>): unknown[] {
  const [first] = session.memories();
  return [session.scopes(), session.lanes(), first && session.memory(first.name)];
}

async function timeMoves(session: DebugSession<unknown>, move: "step" | "back"): Promise<Figures[string]> {
  const times: number[] = [];
  while (times.length < MOVES) {
    times.push(
      await milliseconds(() => session[move]().then(() => [readViews(session), session.across("get_local_id(0)")])),
    );
  }
  return { "median ms": quantile(times, 0.5), "most ms": quantile(times, 1) };
}

export async function benchDebug(): Promise<Figures> {
  const { debug, run } = await import("clscope");
  const time = async (work: () => Promise<unknown>): Promise<Figures[string]> => ({
    "median ms": await typical(RUNS, work),
  });
  const session = await debug({ ...PRODUCT, args: { ...PRODUCT.args, inner: SIZE } });
  await session.runTo(4);
  const step = await timeMoves(session, "step");
  await session.runTo(14);
  return {
    "step, with the views": step,
    "step back, with the views": await timeMoves(session, "back"),
    "open the first of a million work-items": await time(async () => (await debug(PRODUCT)).dispose()),
    "open the last": await time(async () => (await debug(PRODUCT, { workItem: [SIZE - 1, SIZE - 1] })).dispose()),
    "run the launch": await time(() => run(PRODUCT, { device: "simulator" })),
  };
}

const STEPS = 40;
const PATIENCE_MS = 20_000;

const outputs = ({ args, buffers, printf }: NamedResult): unknown => ({ args, buffers, printf });

/** How the debugger fails on a launch that `run` and `check` can do, if it does. */
async function flawOf(launch: SuggestedLaunch, result: NamedResult, signal: AbortSignal): Promise<string | undefined> {
  const { check, debug } = await import("clscope");
  const session = await debug(launch, { workItem: launch.global.map((size) => size >> 1), signal });
  try {
    const states = [];
    for (; session.line !== null && states.length < STEPS; await session.step()) states.push(readViews(session));
    for (const state of states.reverse()) {
      if (!isDeepStrictEqual(await session.back().then(() => readViews(session)), state)) return "a step back differs";
    }
    await session.continue();
    session.variables();
    if (!isDeepStrictEqual(outputs(await session.finish()), outputs(result))) return "the result differs";
    for (const finding of (await check(launch, { signal })).findings.slice(0, 4)) {
      await session.goToFinding(finding);
      if (finding.related.length) await session.goToFinding(finding, { related: 0 });
    }
    return undefined;
  } finally {
    session.dispose();
  }
}

/** Tries the first kernel of each program, with its suggested launch. */
export async function agreementOn(programs: CorpusProgram[]): Promise<Figures[string]> {
  const [{ inspect, run, suggestLaunch }, readFile] = [await import("clscope"), await nodeReadFile()];
  const counts = { programs: programs.length, "that run": 0, agree: 0 };
  for (const { id, path, options } of programs) {
    const [source, settings] = [readFileSync(path), { device: "simulator", options, fileName: path, readFile }];
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const prepare = async (): Promise<[SuggestedLaunch, NamedResult]> => {
      const launch = await suggestLaunch(source, {
        ...settings,
        kernel: (await inspect(source, settings)).kernels[0]?.name,
      });
      return [launch, await run(launch, { device: "simulator", signal })];
    };
    const prepared = await prepare().catch(() => undefined);
    if (!prepared) continue;
    const flaw = await flawOf(...prepared, signal).catch(String);
    if (flaw) reportProgress(id, { flaw });
    counts["that run"]++;
    counts.agree += Number(!flaw);
  }
  return counts;
}

export async function benchDebugCorpus(): Promise<Figures> {
  return {
    "OpenCL C": await agreementOn(await fetchCorpus()),
    CUDA: await agreementOn(await fetchCudaCorpus()),
    WGSL: await agreementOn(await fetchWgslCorpus()),
  };
}
