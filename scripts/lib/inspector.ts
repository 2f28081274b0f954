// A new instance of the small wasm module, whose memory can be seen. The package shares one, and hides it.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { includeReader, nodeReadFile, toBytes, type Source } from "../../pkg/src/files.js";
import type { Report } from "../../pkg/src/bindings/data.js";
import type { Glue, SmallExports } from "../../pkg/src/wasm/core.js";
import { glueFile, wasmFile } from "./wasm.js";

export interface Inspector {
  inspect(source: Source, device: string, options?: { options?: string; fileName?: string }): Report;
  /** Wasm memory never shrinks, so this is its peak. */
  megabytes(): number;
}

let compiled: Promise<WebAssembly.Module> | undefined;

export async function newInspector(): Promise<Inspector> {
  const glue = (await import(pathToFileURL(glueFile("small")).href)) as { default: Glue<SmallExports> };
  const exports = glue.default({ host: { panicked: console.error } });
  compiled ??= WebAssembly.compile(readFileSync(wasmFile("small")));
  const { memory } = (await exports({ module_or_path: await compiled })) as { memory: WebAssembly.Memory };
  const read = includeReader(undefined, await nodeReadFile());
  return {
    inspect: (source, id, options = {}) => exports.inspect(toBytes(source), options, read, { id }),
    megabytes: () => memory.buffer.byteLength / 1e6,
  };
}
