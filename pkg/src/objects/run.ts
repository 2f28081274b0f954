// `run` and `check`.

import type { DeviceChoice } from "../device.js";
import { invalidValue, messageOf } from "../errors.js";
import { includeReader, nodeReadFile, toBytes, type ReadFile, type Source } from "../files.js";
import type { CheckResult, Launch, LaunchResult, ScalarType } from "./launch.js";
import { bytesOf } from "./object.js";
import { openDevice, type CLDevice } from "./platform.js";

export interface RunOptions {
  /** For `run`, the default is `webgpu` if there is an adapter and it can run the launch. Otherwise it is `simulator`. */
  device?: CLDevice | DeviceChoice;
  /** Rejects the call with its reason, and stops what can be stopped. */
  signal?: AbortSignal;
  /** Gets the share that is done, from 0 to 1. */
  onProgress?: (fraction: number) => void;
  /** Reads the launch's `file` and its headers. In Node the default reads from the working directory. */
  readFile?: ReadFile;
  /**
   * Keeps the GPU busy with the launch for this long before taking `kernelMs`, since an idle one runs up to five times
   * slower. 400 is enough, and the default is 0. The other results are those of the first run.
   */
  warmUpMs?: number;
}

const ELEMENTS: Partial<Record<string, ScalarType>> = {
  Int8Array: "char",
  Uint8Array: "uchar",
  Uint8ClampedArray: "uchar",
  Int16Array: "short",
  Uint16Array: "ushort",
  Int32Array: "int",
  Uint32Array: "uint",
  BigInt64Array: "long",
  BigUint64Array: "ulong",
  Float16Array: "half",
  Float32Array: "float",
  Float64Array: "double",
};

/** Runs a launch: an object, or the text or bytes of its JSON. */
export function run(launch: Launch | Source, options: RunOptions = {}): Promise<LaunchResult> {
  return runLaunch(launch, options, false);
}

/** Runs a launch on the simulator, looking for races, bad accesses and slow patterns. */
export function check(launch: Launch | Source, options: RunOptions = {}): Promise<CheckResult> {
  return runLaunch(launch, { ...options, device: options.device ?? "simulator" }, true);
}

/** The class of a built-in object, even one from another realm. */
const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice("[object ".length, -1);

const isBytes = (value: unknown): value is ArrayBuffer | ArrayBufferView =>
  ArrayBuffer.isView(value) || tagOf(value) === "ArrayBuffer";

/** The launch's JSON, and the arrays that go beside it with the names of their elements. */
function encode(launch: Launch | Source): [Uint8Array, Uint8Array[], string[]] {
  if (typeof launch === "string" || isBytes(launch)) return [toBytes(launch), [], []];
  const [arrays, elements]: [Uint8Array[], string[]] = [[], []];
  function replace(this: Record<string, unknown>, key: string, converted: unknown): unknown {
    // By now `toJSON` has made a Node Buffer into something else.
    const value = this[key];
    if (key === "data" && isBytes(value)) {
      elements.push(ELEMENTS[tagOf(value)] ?? "");
      return { attachment: arrays.push(bytesOf(value)) - 1 };
    }
    if (ELEMENTS[tagOf(value)]) return Array.from(value as ArrayLike<unknown>);
    if (Object.is(value, -0)) return "-0";
    return typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))
      ? String(value)
      : converted;
  }
  try {
    return [toBytes(JSON.stringify(launch ?? null, replace) ?? ""), arrays, elements];
  } catch (error) {
    throw invalidValue(`bad launch: it is not plain data: ${messageOf(error)}`);
  }
}

async function runLaunch<Result>(launch: Launch | Source, options: RunOptions, isChecked: boolean): Promise<Result> {
  const { signal, onProgress, warmUpMs = 0 } = options;
  if (!(Number.isFinite(warmUpMs) && warmUpMs >= 0)) throw invalidValue("`warmUpMs` must be a number, 0 or more");
  signal?.throwIfAborted();
  const encoded = encode(launch);
  const { runtime, handle } = await openDevice(options.device);
  const fallback = options.device ? undefined : (await openDevice("simulator")).handle;
  const read = includeReader(undefined, options.readFile ?? (await nodeReadFile()));
  signal?.throwIfAborted();

  const pending = runtime.call("start_launch", ...encoded, handle, fallback, isChecked, warmUpMs, read);
  const cleanUps: (() => void)[] = [];
  try {
    await runtime.promise<void>((resolve, reject) => {
      const abort = (): void => reject(signal?.reason);
      signal?.addEventListener("abort", abort);
      const advance = (): void => {
        try {
          const progress = runtime.call<number | undefined>("advance_launch", pending);
          onProgress?.(progress ?? 1);
          if (progress !== undefined) return;
          stopWatching();
          resolve();
        } catch (error) {
          reject(error);
        }
      };
      const stopWatching = runtime.watch(advance);
      cleanUps.push(stopWatching, () => signal?.removeEventListener("abort", abort));
    });
  } catch (error) {
    if (!runtime.core.failure) runtime.call("cancel_launch", pending);
    throw error;
  } finally {
    cleanUps.forEach((cleanUp) => cleanUp());
  }
  return runtime.call("finish_launch", pending);
}
