// Kernels as functions, for a source that is only known at run time.

import type { Diagnostic } from "./bindings/data.js";
import { CODES } from "./bindings/error-codes.js";
import type { FunctionFile } from "./bindings/functions.js";
import { resolveDevice } from "./device.js";
import { CLError } from "./errors.js";
import type { Source } from "./files.js";
import type { KernelFunction } from "./function/types.js";
import { request, type InspectOptions } from "./inspect.js";
import { loadFullInspector, withCudaCompiler } from "./wasm/modules.js";

/** How to build a source into functions. */
export interface CompileOptions extends Pick<
  InspectOptions,
  "kernel" | "fileName" | "language" | "options" | "instantiate" | "shared" | "includes" | "readFile" | "signal"
> {
  /** A profile of a WebGPU device, whose limits the shaders may then use. Any other stands for `webgpu-baseline`. */
  device?: InspectOptions["device"];
  /** Gets each warning and note. The default is `console.warn`. */
  onDiagnostic?: (diagnostic: Diagnostic) => void;
}

/** A source's kernels by name. Disposing of it disposes of each. */
export type KernelFunctions<Name extends string = string> = Record<Name, KernelFunction> & { [Symbol.dispose](): void };

/** Each kernel's shaders and parameters as plain data, from which {@link compileKernels} and the plugin make functions. */
export async function describeKernels(source: Source, options: CompileOptions): Promise<FunctionFile> {
  const baseline = "webgpu-baseline";
  const [core, device] = await Promise.all([loadFullInspector(), resolveDevice(options.device ?? baseline, baseline)]);
  options.signal?.throwIfAborted();
  return withCudaCompiler(() => core.wasm.describe_functions(...request(source, options), device));
}

/**
 * Gives each kernel of a source as a function, as importing its file through `clscope/plugin` would. It rejects with a
 * `CLError` that holds the diagnostics, and so does the function of a kernel that WebGPU cannot run.
 */
export async function compileKernels<Name extends string = string>(
  source: Source,
  options: CompileOptions = {},
): Promise<KernelFunctions<Name>> {
  const { onDiagnostic = ({ rendered }) => console.warn(rendered) } = options;
  const [file, { describe, namesOf, kernel }] = await Promise.all([
    describeKernels(source, options),
    import("./function/describe.js"),
  ]);
  file.diagnostics.forEach((diagnostic) => onDiagnostic(diagnostic));
  const refusals = file.refused.map(({ name, reason }) => {
    const error = new CLError(CODES.INVALID_PROGRAM_EXECUTABLE, `${name}: ${reason.message}`, [reason]);
    return Object.assign(() => Promise.reject(error), { [Symbol.dispose]: () => {} });
  });
  const functions = [...file.kernels.map((it) => kernel(describe(it, file.language))), ...refusals];
  const named = namesOf(file).flatMap((names, index) => names.map((name) => [name, functions[index]]));
  const dispose = (): void => functions.forEach((it) => it[Symbol.dispose]());
  return { ...Object.fromEntries(named), [Symbol.dispose]: dispose } as KernelFunctions<Name>;
}
