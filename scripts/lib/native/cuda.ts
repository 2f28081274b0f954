// Compiles launches of CUDA with nvcc, and runs them on the first GPU, in this process.

import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import koffi from "koffi";
import { fillOnce } from "../cache.js";
import { cache } from "../paths.js";
import { execute } from "../process.js";
import { byValue, warmTime, type NativeLaunch, type NativeResult } from "./launch.js";
import { declare, type Call } from "./library.js";

const SIGNATURES = {
  Init: "u",
  DeviceGetAttribute: "puu",
  DevicePrimaryCtxRetain: "pu",
  CtxSetCurrent: "h",
  ModuleLoad: "ps",
  ModuleUnload: "h",
  ModuleGetFunctionCount: "ph",
  ModuleEnumerateFunctions: "puh",
  FuncGetName: "ph",
  MemAlloc_v2: "pz",
  MemFree_v2: "h",
  MemcpyHtoD_v2: "hpz",
  MemcpyDtoH_v2: "phz",
  LaunchKernel: "huuuuuuuhpp",
  EventCreate: "pu",
  EventRecord: "hh",
  EventSynchronize: "h",
  EventElapsedTime: "phh",
};
type Name = keyof typeof SIGNATURES;

const COMPUTE_CAPABILITY = { MAJOR: 75, MINOR: 76 };
const threeAxes = ([x = 1, y = 1, z = 1]: number[]): number[] => [x, y, z];

/** Builds a launch's program, unless the cache has it. Taking a template kernel's address instantiates it. */
export async function cubinFor({ source, options = "", kernel }: NativeLaunch, architecture: string): Promise<string> {
  const text = `${source}\nauto instance = &${kernel};\n`;
  const key = createHash("sha256")
    .update(`${text}${options.replaceAll(cache, "")}`)
    .digest("hex");
  const folder = await fillOnce(join(cache, "cubins", architecture, key), async (work) => {
    const [main, made] = [join(work, "main.cu"), join(work, "made")];
    mkdirSync(made);
    writeFileSync(main, text);
    const flags = ["-std=c++17", "-w", "-cubin", `-arch=${architecture}`, ...options.split(" ").filter(Boolean)];
    await execute(process.env.CLSCOPE_NVCC ?? "nvcc", [...flags, main, "-o", join(made, "main.cubin")]);
    return made;
  });
  return join(folder, "main.cubin");
}

export class Cuda {
  private readonly functions: Record<Name, Call> = declare("libcuda.so.1", "cu", SIGNATURES);
  private readonly architecture: string;
  private readonly context: bigint;
  private readonly start: bigint;
  private readonly end: bigint;

  constructor() {
    this.call("Init", 0);
    this.context = this.get("DevicePrimaryCtxRetain", 0);
    this.call("CtxSetCurrent", this.context);
    const digits = Object.values(COMPUTE_CAPABILITY).map((attribute) => this.get("DeviceGetAttribute", attribute, 0));
    this.architecture = `sm_${digits.join("")}`;
    [this.start, this.end] = [this.get("EventCreate", 0), this.get("EventCreate", 0)];
  }

  private call(name: Name, ...parameters: unknown[]): void {
    const status = this.functions[name](...parameters);
    if (status !== 0) throw new Error(`cu${name} failed with ${String(status)}`);
  }

  /** Calls a function whose first parameter takes its result. */
  private get(name: Name, ...parameters: unknown[]): bigint {
    const result = new BigUint64Array(1);
    this.call(name, result, ...parameters);
    return result[0]!;
  }

  /** A mangled symbol has the name after its length. */
  private find(module: bigint, kernel: string): bigint {
    const name = kernel.replace(/<.*/, "");
    const all = new BigUint64Array(Number(this.get("ModuleGetFunctionCount", module)));
    this.call("ModuleEnumerateFunctions", all, all.length, module);
    const found = all.find((each) => {
      const pointer = new BigUint64Array(1);
      this.call("FuncGetName", pointer, each);
      const symbol = koffi.decode(pointer, "str") as string;
      return symbol === name || symbol.startsWith(`_Z${name.length}${name}`);
    });
    if (found === undefined) throw new Error(`nvcc made no kernel called ${kernel}`);
    return found;
  }

  /** Takes buffers and scalars. With `warmUpMs`, `kernelMs` is that of a later run. */
  async run(launch: NativeLaunch, warmUpMs = 0): Promise<Omit<NativeResult, "milliseconds">> {
    const cubin = await cubinFor(launch, this.architecture);
    this.call("CtxSetCurrent", this.context);
    const module = this.get("ModuleLoad", cubin);
    const kernel = this.find(module, launch.kernel);
    const addresses = launch.args.map((argument) => {
      if (!("buffer" in argument)) return 0n;
      const address = this.get("MemAlloc_v2", argument.data.byteLength);
      this.call("MemcpyHtoD_v2", address, argument.data, argument.data.byteLength);
      return address;
    });
    const values = launch.args.map((argument, index) => byValue(argument) ?? BigUint64Array.of(addresses[index]!));
    const pointers = BigUint64Array.from(values.map((value) => koffi.address(value)));
    const block = threeAxes(launch.local ?? []);
    const grid = threeAxes(launch.global).map((size, axis) => size / block[axis]!);
    const time = (): number => {
      const milliseconds = new Float32Array(1);
      this.call("EventRecord", this.start, 0);
      for (let count = 0; count < (launch.repeat ?? 1); count++) {
        this.call("LaunchKernel", kernel, ...grid, ...block, launch.shared ?? 0, 0, pointers, null);
      }
      this.call("EventRecord", this.end, 0);
      this.call("EventSynchronize", this.end);
      this.call("EventElapsedTime", milliseconds, this.start, this.end);
      return milliseconds[0]!;
    };
    const coldMs = time();
    const args = launch.args.map((argument, index) => {
      if (!("buffer" in argument)) return null;
      const data = argument.data.slice();
      this.call("MemcpyDtoH_v2", data, addresses[index], data.byteLength);
      return { data };
    });
    const kernelMs = warmUpMs ? warmTime(warmUpMs, time) : coldMs;
    // Naming `values` here also keeps them alive while `pointers` is in use.
    for (const index of values.keys()) if (addresses[index]) this.call("MemFree_v2", addresses[index]);
    this.call("ModuleUnload", module);
    return { args, kernelMs };
  }
}
