// Loads each wasm module at its first use, and starts a new instance after a trap.

import { CL } from "../bindings/constants.js";
import { CLError, messageOf } from "../errors.js";
import { renewable } from "../renewable.js";
import {
  Core,
  type FullExports,
  type Glue,
  type InspectorExports,
  type ModuleName,
  type SmallExports,
} from "./core.js";
import { compileModule } from "./wasm-files.js";

/** Gives a module's glue and its compiled code, which all of its instances share. */
type Parts<Exports> = () => Promise<[{ default: Glue<Exports> }, WebAssembly.Module]>;
type Loader<Exports> = () => Promise<Core<Exports>>;

function partsOf<Exports>(name: ModuleName, importGlue: () => Promise<{ default: Glue<Exports> }>): Parts<Exports> {
  return renewable(() => Promise.all([importGlue(), compileModule(name)]));
}

const smallParts = /* @__PURE__ */ partsOf("small", () => import("generated/small.js"));
const wgslParts = /* @__PURE__ */ partsOf("wgsl", () => import("generated/wgsl.js"));
const fullParts = /* @__PURE__ */ partsOf("full", () => import("generated/full.js"));

function loader<Exports>(name: ModuleName, parts: Parts<Exports>): Loader<Exports> {
  const start = async (): Promise<Core<Exports>> => {
    try {
      const [glue, module] = await parts();
      return await Core.create(glue.default, module);
    } catch (error) {
      throw new CLError(CL.COMPILER_NOT_AVAILABLE, `cannot load clscope-${name}.wasm: ${messageOf(error)}`);
    }
  };
  return renewable(start, (core) => !core.failure);
}

/** Inspection has an instance to itself, so that no source can cost an application its contexts. */
export const loadSmall: Loader<SmallExports> = /* @__PURE__ */ loader("small", smallParts);

const loadWgsl: Loader<InspectorExports> = /* @__PURE__ */ loader("wgsl", wgslParts);

export const loadFull: Loader<FullExports> = /* @__PURE__ */ loader("full", fullParts);

/** Reads what the two smaller modules do not, such as compilers' logs and clinfo's output. */
export const loadFullInspector: Loader<FullExports> = /* @__PURE__ */ loader("full", fullParts);

/** The module that the last source was given to. A call that any module can answer downloads no other. */
let loadLatest: Loader<InspectorExports> = loadSmall;

/** The smaller module for a source that is likely to be WGSL, or not. With no such guess, the one last used. */
export function loadInspector(isWgsl?: boolean): Promise<Core<InspectorExports>> {
  if (isWgsl !== undefined) loadLatest = isWgsl ? loadWgsl : loadSmall;
  return loadLatest();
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
    if ((error as CLError).code !== CL.COMPILER_NOT_AVAILABLE) throw error;
  }
  const full = await loadFullInspector();
  signal?.throwIfAborted();
  return call(full.wasm);
}
