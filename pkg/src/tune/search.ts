// `tune`: drives the core's search, and gives the page a turn between candidates.

import type { Tuning } from "../bindings/data.js";
import type { full } from "../bindings/exports.js";
import type { TunableLaunch } from "../derived-types.js";
import type { DeviceChoice } from "../device.js";
import type { ReadFile, Source } from "../files.js";
import { encodeWithData } from "../objects/encode-data.js";
import type { CLDevice } from "../objects/platform.js";
import type { Runtime } from "../objects/runtime.js";
import { afterEvents } from "../turns.js";
import { withCudaCompiler } from "../wasm/modules.js";
import { importT1, isT1 } from "./launches.js";
import { openTarget, readerOf } from "./target.js";

/** Where a search runs, how far it goes, and how to follow or stop it. */
export interface TuneOptions {
  /** `webgpu` measures, and a model predicts. The default is `webgpu` if there is an adapter, and else `nvidia-sm90`. */
  device?: CLDevice | DeviceChoice;
  /** Ends the search. The call then resolves with what has been found, and with `complete: false`. */
  signal?: AbortSignal;
  /** Gets the share that is done, from 0 to 1. */
  onProgress?: (fraction: number) => void;
  /** Reads the launch's `file`, its headers and its data files. In Node the default reads from the working directory. */
  readFile?: ReadFile;
  /** The most candidates to try, in place of the launch's own `tune.budget`. */
  budget?: number;
  /** In place of the launch's own `tune.seed`. */
  seed?: number;
}

/** Searches the parameters of a launch, or of a T1 file, for the fastest candidate. */
export async function tune(launch: TunableLaunch | Source, options: TuneOptions = {}): Promise<Tuning> {
  const { device, readFile, budget, seed } = options;
  const tunable = (await isT1(launch)) ? await importT1(launch, { readFile }) : launch;
  const { json, attachments } = await encodeWithData(tunable, { device, readFile });
  const [{ runtime, settings }, read] = await Promise.all([openTarget(device), readerOf(readFile)]);
  const search = runtime.wasm.start_search(json, attachments, { ...settings, budget, seed }, read);
  try {
    await untilEnded(runtime, search, options);
  } catch (error) {
    if (!runtime.core.failure) runtime.wasm.finish_search(search);
    throw error;
  }
  return runtime.wasm.finish_search(search);
}

async function untilEnded(runtime: Runtime, search: full.PendingSearch, options: TuneOptions): Promise<void> {
  const { signal, onProgress } = options;
  let hasNews = false;
  let resume = (): void => {};
  const wake = (): void => {
    hasNews = true;
    resume();
  };
  const advance = (): ReturnType<typeof runtime.wasm.advance_search> => {
    hasNews = false;
    return runtime.wasm.advance_search(search);
  };
  const stopWatching = runtime.watch(wake);
  signal?.addEventListener("abort", wake);
  try {
    while (!signal?.aborted) {
      const next = await withCudaCompiler(advance);
      if (next !== "wait") onProgress?.(next === "finish" ? 1 : runtime.wasm.search_progress(search));
      if (next === "finish") return;
      await runtime.promise<void>((resolve) =>
        next === "wait" && !hasNews ? (resume = resolve) : afterEvents(resolve),
      );
    }
  } finally {
    stopWatching();
    signal?.removeEventListener("abort", wake);
  }
}
