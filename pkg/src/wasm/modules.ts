// Loads each wasm module at its first use, and starts a new instance after a trap.

import { messageOf } from "../errors.js";
import { CL } from "../objects/constants.js";
import { CLError } from "../objects/error.js";
import { renewable } from "../renewable.js";
import { Core, type Glue, type ModuleName } from "./core.js";
import { compileModule } from "./wasm-files.js";

function loader(name: ModuleName, importGlue: () => Promise<{ default: Glue }>): () => Promise<Core> {
  const parts = renewable(() => Promise.all([importGlue(), compileModule(name)]));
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
export const loadSmall: () => Promise<Core> = /* @__PURE__ */ loader("small", () => import("generated/small.js"));

export const loadFull: () => Promise<Core> = /* @__PURE__ */ loader("full", () => import("generated/full.js"));
