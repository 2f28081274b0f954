// One instance of a wasm module.
//
// A trap leaves Rust's state half changed, so an instance that has trapped is never called again.

import { messageOf } from "../errors.js";
import { CL } from "../objects/constants.js";
import { CLError, toCLError } from "../objects/error.js";

/** `small` inspects. `full` also translates and runs. */
export type ModuleName = "small" | "full";

type Exports = Record<string, (...args: unknown[]) => unknown>;

/** wasm-bindgen's output, as a function of the globals that it uses. `scripts/lib/wasm.ts` lists them. */
export type Glue = (
  globals: Record<string, unknown>,
) => Exports & ((options: { module_or_path: WebAssembly.Module }) => Promise<unknown>);

/** Matches WebGPU's errors by the name of their class, since Node has those classes in no global. */
function errorClass(name: string): object {
  return { [Symbol.hasInstance]: (error: object | undefined) => error?.constructor?.name === name };
}

/** Rust's own errors are plain data. An `Error` from inside wasm has skipped every destructor on its way out. */
function isTrap(thrown: unknown): boolean {
  if (!(thrown instanceof Error)) return false;
  // Running out of stack is a RangeError, or in Firefox an InternalError.
  const isOverflow = /call stack|too much recursion/i.test(thrown.message);
  return isOverflow || thrown instanceof WebAssembly.RuntimeError || /wasm-function/.test(thrown.stack ?? "");
}

export class Core {
  /** Set once the instance has trapped. */
  failure?: CLError;

  #exports: Exports = {};
  readonly #listeners = new Set<(failure: CLError) => void>();

  static async create(glue: Glue, module: WebAssembly.Module): Promise<Core> {
    const core = new Core();
    const exports = glue({
      host: { panicked: (message: string) => core.#fail(message) },
      // wgpu takes its device from here. See `src/web/gpu.rs`.
      self: { WorkerGlobalScope: true, navigator: {} },
      GPUValidationError: errorClass("GPUValidationError"),
      GPUOutOfMemoryError: errorClass("GPUOutOfMemoryError"),
      GPUInternalError: errorClass("GPUInternalError"),
    });
    await exports({ module_or_path: module });
    core.#exports = exports;
    return core;
  }

  /** Calls one of the module's exports. Its errors, and a trap, are thrown as {@link CLError}s. */
  call<Result>(name: string, ...args: unknown[]): Result {
    if (this.failure) throw this.failure;
    try {
      return this.#exports[name]!(...args) as Result;
    } catch (thrown) {
      if (isTrap(thrown)) this.#fail(messageOf(thrown));
      throw this.failure ?? toCLError(thrown);
    }
  }

  /** Tells `listener` of a trap, after which nothing that is pending will finish. Returns how to stop listening. */
  onFailure(listener: (failure: CLError) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  #fail(reason: string): void {
    if (this.failure) return;
    const message =
      `clscope ran out of memory or stack, or met a fault of its own (${reason.trim()}). ` +
      "It restarts for the next call, but contexts made until now are gone.";
    const failure = (this.failure = new CLError(CL.OUT_OF_HOST_MEMORY, message));
    // After a panic, wasm is still on the stack.
    queueMicrotask(() => this.#listeners.forEach((listener) => listener(failure)));
  }
}
