import { readFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { MODULE_NAMES, wasmFile } from "../lib/wasm.js";
import type { Figures } from "./measure.js";

const kilobytes = (bytes: Uint8Array): number => Math.round(bytes.length / 1000);

export function benchSizes(): Promise<Figures> {
  const rows = MODULE_NAMES.map((name) => {
    const bytes = readFileSync(wasmFile(name));
    const [plain, gzip, brotli] = [kilobytes(bytes), kilobytes(gzipSync(bytes)), kilobytes(brotliCompressSync(bytes))];
    return [`${name} module`, { kB: plain, "gzip kB": gzip, "brotli kB": brotli }] as const;
  });
  return Promise.resolve(Object.fromEntries(rows));
}
