// Loads each wasm module at its first use, and starts a new instance after a trap.

import { CODES } from "../bindings/error-codes.js";
import type { Language } from "../bindings/data.js";
import { CLError, messageOf } from "../errors.js";
import { renewable } from "../renewable.js";
import { addKernel, forcedEngine, removeKernel } from "./compiled-kernels.js";
import {
  Core,
  type CudaExports,
  type DebugExports,
  type EditorExports,
  type FullExports,
  type Glue,
  type InspectorExports,
  type ModuleName,
  type ProgramExports,
  type SimulatorExports,
  type SmallExports,
} from "./core.js";
import { compileModule } from "./wasm-files.js";

/** Gives a module's glue and its compiled code, which all of its instances share. */
type Parts<Exports> = () => Promise<[{ default: Glue<Exports> }, WebAssembly.Module]>;
type Loader<Exports> = () => Promise<Core<Exports>>;

const requested = new Set<ModuleName>();

/** What a page has said ahead of its calls. */
export const plan = { simulates: false };

function partsOf<Exports>(name: ModuleName, importGlue: () => Promise<{ default: Glue<Exports> }>): Parts<Exports> {
  return renewable(() => {
    requested.add(name);
    return Promise.all([importGlue(), compileModule(name)]);
  });
}

const smallParts = /* @__PURE__ */ partsOf("small", () => import("generated/small.js"));
const wgslParts = /* @__PURE__ */ partsOf("wgsl", () => import("generated/wgsl.js"));
const cudaParts = /* @__PURE__ */ partsOf("cuda", () => import("generated/cuda.js"));
const simulatorParts = /* @__PURE__ */ partsOf("simulator", () => import("generated/simulator.js"));
const fullParts = /* @__PURE__ */ partsOf("full", () => import("generated/full.js"));
const programParts = /* @__PURE__ */ partsOf("program", () => import("generated/program.js"));
const debugParts = /* @__PURE__ */ partsOf("debug", () => import("generated/debug.js"));
const editorParts = /* @__PURE__ */ partsOf("editor", () => import("generated/editor.js"));

/** The instance that compiles CUDA for the full module, once it has been loaded. */
let cudaCore: Core<CudaExports> | undefined;

/** What `src/web/borrowed_cuda.rs` and `src/web/wasm_engine.rs` import. */
const HOST = {
  addKernel,
  forcedEngine,
  removeKernel,
  hasCuda: (): boolean => cudaCore !== undefined && !cudaCore.failure,
  compileCuda: (...args: Parameters<CudaExports["compile_for_full"]>) => cudaCore!.wasm.compile_for_full(...args),
};

function loader<Exports>(name: ModuleName, parts: Parts<Exports>): Loader<Exports> {
  const start = async (): Promise<Core<Exports>> => {
    try {
      const [glue, module] = await parts();
      return await Core.create(glue.default, module, HOST);
    } catch (error) {
      throw new CLError(CODES.COMPILER_NOT_AVAILABLE, `cannot load clscope-${name}.wasm: ${messageOf(error)}`);
    }
  };
  return renewable(start, (core) => !core.failure);
}

/** Inspection has an instance to itself, so that no source can cost an application its contexts. */
export const loadSmall: Loader<SmallExports> = /* @__PURE__ */ loader("small", smallParts);

const loadWgsl: Loader<InspectorExports> = /* @__PURE__ */ loader("wgsl", wgslParts);

const loadCuda: Loader<CudaExports> = /* @__PURE__ */ loader("cuda", cudaParts);

export const loadFull: Loader<FullExports> = /* @__PURE__ */ loader("full", fullParts);

export const loadProgram: Loader<ProgramExports> = /* @__PURE__ */ loader("program", programParts);

export const loadDebugger: Loader<DebugExports> = /* @__PURE__ */ loader("debug", debugParts);

export const loadEditor: Loader<EditorExports> = /* @__PURE__ */ loader("editor", editorParts);

/** Reads what the smaller modules do not, such as compilers' logs and clinfo's output. */
export const loadFullInspector: Loader<FullExports> = /* @__PURE__ */ loader("full", fullParts);

const loadSimulator: Loader<SimulatorExports> = /* @__PURE__ */ loader("simulator", simulatorParts);

const loadSimulatorInspector: Loader<SimulatorExports> = /* @__PURE__ */ loader("simulator", simulatorParts);

/** The language of the last source. A call that any module can answer downloads no other. */
let latest: Language = "opencl";

/** Whether the simulator's module should serve OpenCL C in place of `other`. No module is fetched beside one that would do. */
const replaces = (other: ModuleName): boolean => plan.simulates && latest === "opencl" && !requested.has(other);

/** The smaller module for a source that is likely to be in `language`. With no such guess, the one last used. */
export function loadInspector(language = latest): Promise<Core<InspectorExports>> {
  latest = language;
  if (replaces("small") && (requested.has("simulator") || !requested.has("full"))) return loadSimulatorInspector();
  return language === "wgsl" ? loadWgsl() : language === "cuda" ? loadCuda() : loadSmall();
}

const lacksReader = (error: unknown): boolean => (error as CLError | undefined)?.code === CODES.COMPILER_NOT_AVAILABLE;

/** Makes a `call` on the full module at once, and again with the CUDA module loaded if that is what it lacked. */
export async function withCudaCompiler<Result>(call: () => Result): Promise<Awaited<Result>> {
  try {
    return await call();
  } catch (error) {
    if (!lacksReader(error)) throw error;
  }
  cudaCore = await loadCuda();
  return await call();
}

/** Makes `call` on `core`, and again on the full module if `core` has no reader for the input. */
export async function withReader<Result>(
  core: Core<InspectorExports>,
  call: (wasm: InspectorExports) => Result,
  signal?: AbortSignal,
): Promise<Result> {
  signal?.throwIfAborted();
  try {
    return call(core.wasm);
  } catch (error) {
    if (!lacksReader(error)) throw error;
  }
  const full = await loadFullInspector();
  signal?.throwIfAborted();
  return withCudaCompiler(() => call(full.wasm));
}

/**
 * Makes a `call` that needs no GPU, on the simulator's module if the page has planned for that, and else on the full one.
 * Only a call that `keepsObjects` gets the instance that holds the application's contexts.
 */
export async function withSimulator<Result>(
  call: (core: Core<SimulatorExports>) => Result,
  { keepsObjects = false } = {},
): Promise<Awaited<Result>> {
  if (replaces("full")) {
    try {
      return await call(await (keepsObjects ? loadSimulator() : loadSimulatorInspector()));
    } catch (error) {
      if (!lacksReader(error)) throw error;
    }
  }
  const full = await (keepsObjects ? loadFull() : loadFullInspector());
  return withCudaCompiler(() => call(full));
}
