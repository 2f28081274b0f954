// Stands in for wasm-files.ts in the build for bundlers that do not copy assets.

import type { ModuleName } from "./core.js";

const FILES = {
  small: () => import("generated/clscope-small.wasm"),
  wgsl: () => import("generated/clscope-wgsl.wasm"),
  cuda: () => import("generated/clscope-cuda.wasm"),
  simulator: () => import("generated/clscope-simulator.wasm"),
  full: () => import("generated/clscope-full.wasm"),
  program: () => import("generated/clscope-program.wasm"),
  debug: () => import("generated/clscope-debug.wasm"),
  editor: () => import("generated/clscope-editor.wasm"),
};

export async function compileModule(name: ModuleName): Promise<WebAssembly.Module> {
  return WebAssembly.compile((await FILES[name]()).default);
}
