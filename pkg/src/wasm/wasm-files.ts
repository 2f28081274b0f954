// Compiles the wasm modules from the files beside the bundle.

import { importNode, isNode } from "../node.js";
import type { ModuleName } from "./core.js";

// Bundlers copy a file only if they see this very form.
const LOCATIONS: Record<ModuleName, () => URL> = {
  small: () => new URL("./clscope-small.wasm", import.meta.url),
  wgsl: () => new URL("./clscope-wgsl.wasm", import.meta.url),
  cuda: () => new URL("./clscope-cuda.wasm", import.meta.url),
  simulator: () => new URL("./clscope-simulator.wasm", import.meta.url),
  full: () => new URL("./clscope-full.wasm", import.meta.url),
  program: () => new URL("./clscope-program.wasm", import.meta.url),
  debug: () => new URL("./clscope-debug.wasm", import.meta.url),
  editor: () => new URL("./clscope-editor.wasm", import.meta.url),
};

export async function compileModule(name: ModuleName): Promise<WebAssembly.Module> {
  const url = LOCATIONS[name]();
  if (url.protocol === "file:" && isNode()) return WebAssembly.compile((await importNode("node:fs")).readFileSync(url));
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url.href} answered ${response.status}`);
  // Streaming insists on a media type that not every static host sends.
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}
