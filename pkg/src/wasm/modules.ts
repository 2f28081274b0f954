// Loads each wasm module at its first use, and starts a new instance after a trap.

import { messageOf } from "../errors.js";
import { CL } from "../objects/constants.js";
import { CLError } from "../objects/error.js";
import { renewable } from "../renewable.js";
import { Core, type Glue, type ModuleName } from "./core.js";
import { compileModule } from "./wasm-files.js";

type Parts = () => Promise<[{ default: Glue }, WebAssembly.Module]>;

function partsOf(name: ModuleName, importGlue: () => Promise<{ default: Glue }>): Parts {
  return renewable(() => Promise.all([importGlue(), compileModule(name)]));
}

const smallParts = /* @__PURE__ */ partsOf("small", () => import("generated/small.js"));
const fullParts = /* @__PURE__ */ partsOf("full", () => import("generated/full.js"));

function loader(name: ModuleName, parts: Parts): () => Promise<Core> {
  const start = async (): Promise<Core> => {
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
export const loadSmall: () => Promise<Core> = /* @__PURE__ */ loader("small", smallParts);

export const loadFull: () => Promise<Core> = /* @__PURE__ */ loader("full", fullParts);

/** Inspects WGSL and code objects, whose readers would make the small module half as large again. */
export const loadFullInspector: () => Promise<Core> = /* @__PURE__ */ loader("full", fullParts);
