// Stands in for wasm-files.ts in the build for bundlers that do not copy assets.

import type { ModuleName } from "./core.js";

export async function compileModule(name: ModuleName): Promise<WebAssembly.Module> {
  const file = name === "small" ? import("generated/clscope-small.wasm") : import("generated/clscope-full.wasm");
  return WebAssembly.compile((await file).default);
}
