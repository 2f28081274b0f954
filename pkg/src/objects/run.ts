// Runs a launch to its end: `run` and `check`.

import type { full } from "../bindings/exports.js";
import type { Launch, LaunchResult } from "../bindings/launch.js";
import type { CheckResult, NamedCheckResult, NamedLaunch, NamedResult, WithTypedSizes } from "../derived-types.js";
import { resolveDevice, type DeviceChoice } from "../device.js";
import { invalidValue } from "../errors.js";
import { includeReader, nodeReadFile, type ReadFile, type Source } from "../files.js";
import type { Expectation } from "../launch-expectation.js";
import type { SimulatorExports } from "../wasm/core.js";
import { withCudaCompiler, withSimulator } from "../wasm/modules.js";
import { encodeWithData } from "./encode-data.js";
import { CLObject } from "./object.js";
import type { CLDevice } from "./platform.js";
import { Runtime } from "./runtime.js";

/** Where a launch runs, and how to follow or stop it. */
export interface RunOptions {
  /** For `run`, the default is `webgpu` if there is an adapter and it can run the launch. Otherwise it is `simulator`. */
  device?: CLDevice | DeviceChoice;
  /** Rejects the call with its reason, and stops what can be stopped. */
  signal?: AbortSignal;
  /** Gets the share that is done, from 0 to 1. */
  onProgress?: (fraction: number) => void;
  /** Reads the launch's `file`, its headers and its data files. In Node the default reads from the working directory. */
  readFile?: ReadFile;
  /**
   * Keeps the GPU busy with the launch for this long before taking `kernelMs`, since an idle one runs up to five times
   * slower. 400 is enough, and the default is 0. The other results are those of the first run.
   */
  warmUpMs?: number;
  /** What the launch should give, in place of its own `expect`. The result then has a `verdict`. */
  expect?: Expectation;
}

/** Runs a launch: an object, or the text or bytes of its JSON. If the text names its arguments, so does the result. */
export function run(launch: WithTypedSizes<Launch> | Source, options?: RunOptions): Promise<LaunchResult>;
export function run(launch: WithTypedSizes<NamedLaunch>, options?: RunOptions): Promise<NamedResult>;
export function run(launch: Launch | NamedLaunch | Source, options?: RunOptions): Promise<LaunchResult | NamedResult>;
export function run(launch: unknown, options: RunOptions = {}): Promise<LaunchResult | NamedResult> {
  return runLaunch(launch, options, false);
}

/** Runs a launch on the simulator, looking for races, bad accesses and slow patterns. */
export function check(launch: WithTypedSizes<Launch> | Source, options?: RunOptions): Promise<CheckResult>;
export function check(launch: WithTypedSizes<NamedLaunch>, options?: RunOptions): Promise<NamedCheckResult>;
export function check(
  launch: Launch | NamedLaunch | Source,
  options?: RunOptions,
): Promise<CheckResult | NamedCheckResult>;
export function check(launch: unknown, options: RunOptions = {}): Promise<LaunchResult | NamedResult> {
  return runLaunch(launch, { ...options, device: options.device ?? "simulator" }, true);
}

async function runLaunch(launch: unknown, options: RunOptions, check: boolean): Promise<LaunchResult> {
  const { signal, warmUpMs = 0 } = options;
  if (!(Number.isFinite(warmUpMs) && warmUpMs >= 0)) throw invalidValue("`warmUpMs` must be a number, 0 or more");
  signal?.throwIfAborted();
  const { json, expect, attachments, notes } = await encodeWithData(launch, options);
  const read = includeReader(undefined, options.readFile ?? (await nodeReadFile()));
  const result = await onDevice(options.device, (runtime, device) => {
    signal?.throwIfAborted();
    const simulator = runtime.wasm.add_model({ id: "simulator" });
    const settings = { device, simulator, mayFallBack: !options.device, check, warmUpMs };
    return complete(runtime, runtime.wasm.start_launch(json, expect, attachments, settings, read), options);
  });
  result.diagnostics.unshift(...notes);
  return result;
}

/** Calls `start` with the device's handle and its runtime, which for a model need not be the object model's. */
async function onDevice(
  choice: RunOptions["device"],
  start: (runtime: Runtime<SimulatorExports>, device: number) => Promise<LaunchResult>,
): Promise<LaunchResult> {
  const model = choice instanceof CLObject ? undefined : await resolveDevice(choice, "simulator");
  if (!model || "adapter" in model) {
    // A page that only simulates does without the platform and its constants.
    const { runtime, handle } = await (await import("./platform.js")).openDevice(choice);
    return withCudaCompiler(() => start(runtime, handle));
  }
  return withSimulator((core) => start(Runtime.of(core), core.wasm.add_model(model)), { keepsObjects: true });
}

async function complete(
  runtime: Runtime<SimulatorExports>,
  pending: full.PendingLaunch,
  options: RunOptions,
): Promise<LaunchResult> {
  try {
    await untilEnded(runtime, pending, options);
  } catch (error) {
    if (!runtime.core.failure) runtime.wasm.cancel_launch(pending);
    throw error;
  }
  return runtime.wasm.finish_launch(pending);
}

/** Advances the launch after each turn of the runtime's polling. Rejects on an abort, or if `onProgress` throws. */
async function untilEnded(
  runtime: Runtime<SimulatorExports>,
  pending: full.PendingLaunch,
  options: RunOptions,
): Promise<void> {
  const { signal, onProgress } = options;
  let stop = (): void => {};
  try {
    await runtime.promise<void>((resolve, reject) => {
      const abort = (): void => reject(signal?.reason);
      signal?.addEventListener("abort", abort);
      const stopWatching = runtime.watch(() => {
        try {
          const progress = runtime.wasm.advance_launch(pending);
          onProgress?.(progress ?? 1);
          if (progress !== undefined) return;
          stopWatching();
          resolve();
        } catch (error) {
          reject(error);
        }
      });
      stop = () => {
        stopWatching();
        signal?.removeEventListener("abort", abort);
      };
    });
  } finally {
    stop();
  }
}
