// Runs launches on an installed OpenCL driver, in this process.

import { CHANNEL_TYPES, byValue, warmTime } from "./launch.js";
import type { Elements, NativeArgument, NativeLaunch, NativeResult } from "./launch.js";
import { declare, type Call } from "./library.js";

type Handle = bigint;

const CL = { ALL_DEVICES: 0xffffffff, PLATFORM_NAME: 0x902, BUILD_LOG: 0x1183, COPY_HOST_PTR: 1 << 5 };
const PROFILING = { ENABLE: 2, START: 0x1282, END: 0x1283 };
const ADDRESSING = ["none", "clamp-to-edge", "clamp", "repeat", "mirrored-repeat"];

const SIGNATURES = {
  GetPlatformIDs: "upp",
  GetPlatformInfo: "huzpp",
  GetDeviceIDs: "hzupp",
  CreateContext: "pupppp",
  CreateCommandQueue: "hhzp",
  CreateProgramWithSource: "huSpp",
  BuildProgram: "hupspp",
  GetProgramBuildInfo: "hhuzpp",
  CreateKernel: "hsp",
  CreateBuffer: "hzzpp",
  CreateImage: "hzpppp",
  CreateSampler: "huuup",
  SetKernelArg: "huzp",
  EnqueueNDRangeKernel: "hhupppupp",
  EnqueueReadBuffer: "hhuzzpupp",
  EnqueueReadImage: "hhuppzzpupp",
  Finish: "h",
  GetEventProfilingInfo: "huzpp",
  ReleaseEvent: "h",
  ReleaseProgram: "h",
  ReleaseKernel: "h",
  ReleaseMemObject: "h",
  ReleaseSampler: "h",
};
type Name = keyof typeof SIGNATURES;

const sizes = (values: number[] | undefined): BigUint64Array | null =>
  values ? BigUint64Array.from(values.map(BigInt)) : null;
const region = (size: number[]): number[] => [...size, 1].slice(0, 3);

export class OpenCl {
  private readonly functions: Record<Name, Call>;
  private readonly device: Handle;
  private readonly context: Handle;
  private readonly queue: Handle;
  /** The last program built is kept, since a batch of launches often shares its source. */
  private built: { key: string; program: Handle } | undefined;

  constructor(libraryPath: string, platformName: string) {
    this.functions = declare(libraryPath, "cl", SIGNATURES);
    const [platforms, devices] = [new BigUint64Array(16), new BigUint64Array(1)];
    this.call("GetPlatformIDs", platforms.length, platforms, null);
    const platform = platforms.find(
      (id) => id !== 0n && this.text("GetPlatformInfo", id, CL.PLATFORM_NAME).includes(platformName),
    );
    if (platform === undefined) throw new Error(`no OpenCL platform is named "${platformName}"`);
    this.call("GetDeviceIDs", platform, CL.ALL_DEVICES, 1, devices, null);
    this.device = devices[0] ?? 0n;
    this.context = this.create("CreateContext", null, 1, devices, null, null);
    this.queue = this.create("CreateCommandQueue", this.context, this.device, PROFILING.ENABLE);
  }

  private call(name: Name, ...parameters: unknown[]): void {
    const status = this.functions[name](...parameters);
    if (status !== 0) throw new Error(`cl${name} failed with ${String(status)}`);
  }

  private create(name: Name, ...parameters: unknown[]): Handle {
    const status = new Int32Array(1);
    const handle = this.functions[name](...parameters, status) as number | bigint;
    if (status[0] !== 0) throw new Error(`cl${name} failed with ${String(status[0])}`);
    return BigInt(handle);
  }

  private text(name: Name, ...parameters: unknown[]): string {
    const bytes = Buffer.alloc(1 << 20);
    this.call(name, ...parameters, bytes.length, bytes, null);
    return bytes.toString("utf8", 0, bytes.indexOf(0));
  }

  private build({ source, options = "" }: NativeLaunch): Handle {
    const key = `${options}\n${source}`;
    if (this.built?.key === key) return this.built.program;
    const program = this.create("CreateProgramWithSource", this.context, 1, [source], null);
    try {
      this.call("BuildProgram", program, 0, null, options, null, null);
    } catch (cause) {
      throw new Error(this.text("GetProgramBuildInfo", program, this.device, CL.BUILD_LOG), { cause });
    }
    if (this.built) this.call("ReleaseProgram", this.built.program);
    this.built = { key, program };
    return program;
  }

  private createObject(argument: NativeArgument): Handle | undefined {
    if ("buffer" in argument) {
      return this.create("CreateBuffer", this.context, CL.COPY_HOST_PTR, argument.data.byteLength, argument.data);
    }
    if ("image" in argument) {
      const format = Uint32Array.of(argument.order === "R" ? 0x10b0 : 0x10b5, CHANNEL_TYPES[argument.type]);
      const description = sizes([argument.image === "2d" ? 0x10f1 : 0x10f2, ...region(argument.size), 0, 0, 0, 0, 0]);
      return this.create("CreateImage", this.context, CL.COPY_HOST_PTR, format, description, argument.data);
    }
    if (!("sampler" in argument)) return undefined;
    const { normalized, addressing, filter } = argument.sampler;
    const modes = [0x1130 + ADDRESSING.indexOf(addressing), filter === "nearest" ? 0x1140 : 0x1141];
    return this.create("CreateSampler", this.context, Number(normalized), ...modes);
  }

  private read(argument: NativeArgument, object: Handle | undefined): { data: Elements } | null {
    if (!("data" in argument)) return null;
    const data = argument.data.slice();
    const where =
      "image" in argument ? [sizes([0, 0, 0]), sizes(region(argument.size)), 0, 0] : [0, argument.data.byteLength];
    const name = "image" in argument ? "EnqueueReadImage" : "EnqueueReadBuffer";
    this.call(name, this.queue, object, 1, ...where, data, 0, null, null);
    return { data };
  }

  /** The event's duration in milliseconds. Releases the event. */
  private takeDuration(event: Handle): number {
    const [start, end] = [PROFILING.START, PROFILING.END].map((moment) => {
      const nanoseconds = new BigUint64Array(1);
      this.call("GetEventProfilingInfo", event, moment, nanoseconds.byteLength, nanoseconds, null);
      return nanoseconds[0]!;
    });
    this.call("ReleaseEvent", event);
    return Number(end! - start!) / 1e6;
  }

  /** With `warmUpMs`, `kernelMs` is that of a later run. */
  run(launch: NativeLaunch, warmUpMs = 0): NativeResult {
    const kernel = this.create("CreateKernel", this.build(launch), launch.kernel);
    const objects = launch.args.map((argument) => this.createObject(argument));
    try {
      launch.args.forEach((argument, index) => {
        const value =
          byValue(argument) ?? BigUint64Array.of(objects["sameAs" in argument ? argument.sameAs : index] ?? 0n);
        if ("local" in argument) this.call("SetKernelArg", kernel, index, argument.local, null);
        else this.call("SetKernelArg", kernel, index, value.byteLength, value);
      });
      const range = [launch.offset, launch.global, launch.local].map(sizes);
      const time = (): number => {
        const events = Array.from({ length: launch.repeat ?? 1 }, () => new BigUint64Array(1));
        for (const event of events) {
          this.call("EnqueueNDRangeKernel", this.queue, kernel, launch.global.length, ...range, 0, null, event);
        }
        this.call("Finish", this.queue);
        return events.reduce((sum, [event = 0n]) => sum + this.takeDuration(event), 0);
      };
      const start = performance.now();
      const coldMs = time();
      const milliseconds = performance.now() - start;
      const args = launch.args.map((argument, index) => this.read(argument, objects[index]));
      return { args, milliseconds, kernelMs: warmUpMs ? warmTime(warmUpMs, time) : coldMs };
    } finally {
      this.call("ReleaseKernel", kernel);
      launch.args.forEach((argument, index) => {
        if (objects[index]) this.call("sampler" in argument ? "ReleaseSampler" : "ReleaseMemObject", objects[index]);
      });
    }
  }
}
