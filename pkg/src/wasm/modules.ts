// Loads each wasm module at its first use, and starts a new instance after a trap.

import { CL } from "../bindings/constants.js";
import { CLError, messageOf } from "../errors.js";
import { renewable } from "../renewable.js";
import { Core, type FullExports, type Glue, type ModuleName, type SmallExports } from "./core.js";
import { compileModule } from "./wasm-files.js";

/** Gives a module's glue and its compiled code, which all of its instances share. */
type Parts<Exports> = () => Promise<[{ default: Glue<Exports> }, WebAssembly.Module]>;
type Loader<Exports> = () => Promise<Core<Exports>>;

function partsOf<Exports>(name: ModuleName, importGlue: () => Promise<{ default: Glue<Exports> }>): Parts<Exports> {
  return renewable(() => Promise.all([importGlue(), compileModule(name)]));
}

const smallParts = /* @__PURE__ */ partsOf("small", () => import("generated/small.js"));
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

export const loadFull: Loader<FullExports> = /* @__PURE__ */ loader("full", fullParts);

/** Inspects WGSL, code objects and clinfo's output, whose readers would make the small module half as large again. */
export const loadFullInspector: Loader<FullExports> = /* @__PURE__ */ loader("full", fullParts);
