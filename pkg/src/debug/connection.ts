// One debugger in the wasm module, and the requests to it that take turns with the page.

import { CODES } from "../bindings/error-codes.js";
import type { debug } from "../bindings/exports.js";
import type { Diagnostic } from "../bindings/data.js";
import { resolveDevice, type DeviceChoice } from "../device.js";
import { exportProfile } from "../devices.js";
import { CLError, invalidValue } from "../errors.js";
import { includeReader, nodeReadFile, type ReadFile } from "../files.js";
import { encodeWithData } from "../objects/encode-data.js";
import { TURN_MS, afterEvents } from "../turns.js";
import type { Core, DebugExports } from "../wasm/core.js";
import { loadDebugger, withCudaCompiler } from "../wasm/modules.js";

/** Where a launch is debugged, and how to follow or stop the work. */
export interface DebugOptions {
  /** `simulator`, which is the default, or a model. */
  device?: DeviceChoice;
  /** The global id of the work-item to follow. The default is the first. */
  workItem?: readonly number[];
  /** Which of the launch's steps and repeats to start in, from 0. The default is the first that has the work-item. */
  dispatch?: number;
  /** The most memory for the checkpoints from which a step back is replayed. The default is 64 MiB. */
  historyBytes?: number;
  /** Reads the launch's `file`, its headers and its data files. In Node the default reads from the working directory. */
  readFile?: ReadFile;
  /** Rejects the call that is under way with its reason, and disposes of the session. */
  signal?: AbortSignal;
  /** Gets the share that is done, from 0 to 1, while other groups run. */
  onProgress?: (fraction: number) => void;
}

/** The module takes a plain array, and a caller may have a typed one. */
export function plainId(workItem: readonly number[] | undefined): number[] | undefined {
  if (workItem === undefined || Array.isArray(workItem) || ArrayBuffer.isView(workItem))
    return workItem && [...(workItem as number[])];
  throw invalidValue("a work-item is a list with its global id in each dimension, such as [5] or [3, 2]");
}

/** The module reads a profile, but not clinfo's output. */
async function choose(choice: DeviceChoice = "simulator"): Promise<debug.ResolvedDevice> {
  if (choice === "webgpu") {
    throw new CLError(CODES.INVALID_DEVICE, "only the simulator can be stepped; choose `simulator` or a model");
  }
  const device = await resolveDevice(choice, "simulator");
  return "profile" in device ? resolveDevice(await exportProfile(choice), "simulator") : device;
}

export class Connection {
  readonly #core: Core<DebugExports>;
  readonly #options: DebugOptions;
  readonly #notes: Diagnostic[];
  #handle: debug.DebugHandle | undefined;

  private constructor(core: Core<DebugExports>, handle: debug.DebugHandle, options: DebugOptions, notes: Diagnostic[]) {
    [this.#core, this.#handle, this.#options, this.#notes] = [core, handle, options, notes];
    options.signal?.addEventListener("abort", this.close);
  }

  /** Resolves once the work-item is at its first statement. */
  static async open(launch: unknown, options: DebugOptions): Promise<Connection> {
    const { workItem, dispatch, historyBytes, readFile, signal } = options;
    signal?.throwIfAborted();
    const [core, device] = await Promise.all([loadDebugger(), choose(options.device)]);
    const { json, attachments, notes } = await encodeWithData(launch, { device: options.device, readFile, signal });
    const read = includeReader(undefined, readFile ?? (await nodeReadFile()));
    return withCudaCompiler(async () => {
      signal?.throwIfAborted();
      const settings = { workItem: plainId(workItem), dispatch, historyBytes };
      const handle = core.wasm.open_debugger(json, attachments, settings, read, device);
      const connection = new Connection(core, handle, options, notes);
      try {
        await connection.#answer();
      } catch (error) {
        connection.close();
        throw error;
      }
      return connection;
    });
  }

  get isOpen(): boolean {
    return this.#handle !== undefined && !this.#core.failure;
  }

  /** Makes a call that answers at once. */
  call<Result>(call: (wasm: DebugExports, handle: debug.DebugHandle) => Result): Result {
    this.#options.signal?.throwIfAborted();
    if (!this.#handle) throw new CLError(CODES.INVALID_OPERATION, "the debug session has been disposed of");
    return call(this.#core.wasm, this.#handle);
  }

  /** The request starts before this returns, or throws. */
  request(request: debug.DebugRequest, signal?: AbortSignal): Promise<debug.DebugAnswer> {
    signal?.throwIfAborted();
    this.call((wasm, handle) => wasm.start_request(handle, request));
    return this.#answer(signal);
  }

  interrupt(): void {
    if (this.isOpen) this.call((wasm, handle) => wasm.interrupt_request(handle));
  }

  readonly close = (): void => {
    this.#options.signal?.removeEventListener("abort", this.close);
    if (this.#handle && !this.#core.failure) this.#core.wasm.close_debugger(this.#handle);
    this.#handle = undefined;
  };

  /** An abort, or an error of `onProgress`, first brings the request to rest, so that the session stays usable. */
  async #answer(signal?: AbortSignal): Promise<debug.DebugAnswer> {
    let stopped: { reason: unknown } | undefined;
    for (let turnEnd = performance.now() + TURN_MS; ;) {
      let answer;
      try {
        answer = this.call((wasm, handle) => wasm.advance_request(handle));
      } catch (error) {
        throw stopped ? stopped.reason : error;
      }
      if (typeof answer !== "number") {
        if (stopped) throw stopped.reason;
        answer.result?.diagnostics.unshift(...this.#notes);
        return answer;
      }
      if (performance.now() < turnEnd) continue;
      await new Promise<void>(afterEvents);
      turnEnd = performance.now() + TURN_MS;
      if (stopped) continue;
      try {
        signal?.throwIfAborted();
        this.#options.onProgress?.(answer);
      } catch (reason) {
        stopped = { reason };
        this.interrupt();
      }
    }
  }
}
