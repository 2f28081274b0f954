// What `src/web/wasm_engine.rs` imports: instances of the modules that the simulator makes of kernels.

/** For each table of functions, the places that kernels have left. */
const vacancies = /* @__PURE__ */ new WeakMap<WebAssembly.Table, number[]>();

/** The last modules, newest first. Each run compiles its kernel anew, and would lose the code that the engine has optimised. */
let recent: { bytes: Uint8Array; module: WebAssembly.Module }[] = [];
const MAX_RECENT = 8;

function moduleOf(bytes: Uint8Array<ArrayBuffer>): WebAssembly.Module {
  const entry = recent.find(
    (known) => known.bytes.length === bytes.length && known.bytes.every((byte, at) => byte === bytes[at]),
  ) ?? { bytes: bytes.slice(), module: new WebAssembly.Module(bytes) };
  recent = [entry, ...recent.filter((other) => other !== entry)].slice(0, MAX_RECENT);
  return entry.module;
}

/** In Node, `CLSCOPE_SIMULATOR` may be `interpreted` or `compiled`. */
export function forcedEngine(): string | undefined {
  return (globalThis as { process?: { env?: Record<string, string | undefined> } }).process?.env?.CLSCOPE_SIMULATOR;
}

/** Puts a kernel's entry in `table`, and gives its index. If the engine refuses the module, the kernel is interpreted. */
export function addKernel(
  bytes: Uint8Array<ArrayBuffer>,
  memory: WebAssembly.Memory,
  table: WebAssembly.Table,
  hostFunction: number,
): number | undefined {
  try {
    const env = { memory, host: table.get(hostFunction) as WebAssembly.ExportValue };
    const { exports } = new WebAssembly.Instance(moduleOf(bytes), { env });
    const index = vacancies.get(table)?.pop() ?? table.grow(1);
    table.set(index, exports.run);
    return index;
  } catch (error) {
    if (forcedEngine() === "compiled") throw error;
    return undefined;
  }
}

export function removeKernel(table: WebAssembly.Table, index: number): void {
  table.set(index, null);
  vacancies.set(table, [...(vacancies.get(table) ?? []), index]);
}
