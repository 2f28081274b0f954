// One instance of a wasm module.
//
// A trap leaves Rust's state half changed, so an instance that has trapped is never called again.

import { CODES } from "../bindings/error-codes.js";
import type { cuda, debug, editor, full, program, small } from "../bindings/exports.js";
import { CLError, messageOf, toCLError } from "../errors.js";

/** `docs/architecture.md` says what each holds. */
export type ModuleName = "small" | "wgsl" | "cuda" | "simulator" | "full" | "program" | "debug" | "editor";

/** The functions that `src/web` exports from each module. The full module has those of the small one too. */
export type SmallExports = typeof small;
export type InspectorExports = Omit<SmallExports, "builtins">;
export type CudaExports = InspectorExports & typeof cuda;
export type FullExports = typeof full;
export type SimulatorExports = InspectorExports &
  Pick<
    FullExports,
    "open_platform" | "poll" | "add_model" | "forget" | "predict" | (`${string}_launch` & keyof FullExports)
  >;
export type ProgramExports = typeof program;
export type DebugExports = typeof debug;
export type EditorExports = typeof editor;

/**
 * wasm-bindgen's output, as a function of the globals that it uses, which `scripts/lib/wasm.ts` lists. It gives the
 * function that instantiates the module, with the exports as its properties.
 */
export type Glue<Exports> = (
  globals: Record<string, unknown>,
) => Exports & ((options: { module_or_path: WebAssembly.Module }) => Promise<unknown>);

type AnyFunction = (...args: unknown[]) => unknown;

/** Where wasm takes a number, a bigint or a symbol would throw a `TypeError`. Any other value converts by itself. */
function numeric(value: unknown): unknown {
  if (typeof value === "bigint") return Number(value);
  return typeof value === "symbol" ? NaN : value;
}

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

export class Core<Exports> {
  /** Set once the instance has trapped. */
  failure?: CLError;
  /** The module's functions. Their errors, and a trap, are thrown as {@link CLError}s. */
  wasm!: Exports;

  readonly #listeners = new Set<(failure: CLError) => void>();

  /** `host` has the functions that the module imports from the package. */
  static async create<Exports>(glue: Glue<Exports>, module: WebAssembly.Module, host: object): Promise<Core<Exports>> {
    const core = new Core<Exports>();
    const exports = glue({
      host: { ...host, panicked: (message: string) => core.#fail(message) },
      // wgpu takes its device from here. See `src/web/gpu.rs`.
      self: { WorkerGlobalScope: true, navigator: {} },
      GPUValidationError: errorClass("GPUValidationError"),
      GPUOutOfMemoryError: errorClass("GPUOutOfMemoryError"),
      GPUInternalError: errorClass("GPUInternalError"),
    });
    await exports({ module_or_path: module });
    const guarded = Object.entries(exports).map(([name, exported]) => [name, core.#guard(exported as AnyFunction)]);
    core.wasm = Object.fromEntries(guarded) as Exports;
    return core;
  }

  /** Tells `listener` of a trap, after which nothing that is pending will finish. Returns how to stop listening. */
  onFailure(listener: (failure: CLError) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  #guard(exported: AnyFunction): AnyFunction {
    return (...args) => {
      if (this.failure) throw this.failure;
      try {
        return exported(...args.map(numeric));
      } catch (thrown) {
        if (isTrap(thrown)) this.#fail(messageOf(thrown));
        throw this.failure ?? toCLError(thrown);
      }
    };
  }

  #fail(reason: string): void {
    if (this.failure) return;
    const message =
      `clscope ran out of memory or stack, or met a fault of its own (${reason.trim()}). ` +
      "It restarts for the next call, but contexts made until now are gone.";
    const failure = (this.failure = new CLError(CODES.OUT_OF_HOST_MEMORY, message));
    // After a panic, wasm is still on the stack.
    queueMicrotask(() => this.#listeners.forEach((listener) => listener(failure)));
  }
}
