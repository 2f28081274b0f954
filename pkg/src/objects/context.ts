// Contexts, and everything that is made in one.

import { CL } from "../bindings/constants.js";
import type { Diagnostic, Finding, ImageFormat, KernelOutput, Language } from "../bindings/data.js";
import type { DeviceChoice } from "../device.js";
import { CLError, invalidValue } from "../errors.js";
import { includeReader, toBytes, type ReadFile, type Source } from "../files.js";
import { USAGE } from "../gpu/probe.js";
import { withCudaCompiler } from "../wasm/modules.js";
import { CLUserEvent } from "./event.js";
import { CLBuffer, CLImage, CLSampler, type HostData, type ImageDescriptor } from "./memory.js";
import { CLObject, bytesOf, requireFunction, textOf, type Kind, unlessReleased } from "./object.js";
import { CLPlatform, type CLDevice } from "./platform.js";
import { CLProgram } from "./program.js";
import { CLCommandQueue } from "./queue.js";
import { deferred } from "./runtime.js";

declare module "./info.js" {
  interface ObjectAnswers {
    QUEUE_CONTEXT: CLContext;
    MEM_CONTEXT: CLContext;
    SAMPLER_CONTEXT: CLContext;
    PROGRAM_CONTEXT: CLContext;
    KERNEL_CONTEXT: CLContext;
    EVENT_CONTEXT: CLContext;
  }
}

/** A context's devices, and where its kernels' output goes. */
export interface ContextOptions {
  /**
   * One device or several. The default is `webgpu` if there is an adapter, and otherwise `simulator`. By default the
   * simulator also takes any launch that WebGPU cannot run.
   */
  device?: CLDevice | DeviceChoice | readonly (CLDevice | DeviceChoice)[];
  /** The same as `device`. */
  devices?: readonly (CLDevice | DeviceChoice)[];
  /** The application's own device, whose buffers can then be shared. It comes first among the context's devices. */
  gpuDevice?: GPUDevice;
  /** Gets what each launch prints. The default is `console.log`. */
  onPrintf?: (text: string) => void;
  /** Gets each warning or note about a run, the first time that it arises. The default is `console.warn`. */
  onDiagnostic?: (diagnostic: Diagnostic) => void;
  /** If present, kernels that run on the simulator are checked, and this gets each finding. */
  onFinding?: (finding: Finding) => void;
}

/** Where a program's headers come from, and what its source is. */
export interface ProgramOptions {
  /** Headers by path. */
  includes?: Record<string, Source>;
  /** Reads the headers that `includes` lacks. */
  readFile?: ReadFile;
  /** For diagnostics. */
  fileName?: string;
  /** Detected if absent. */
  language?: Language;
}

/** A set of devices, which owns the queues, memory objects and programs that are made for them. */
export class CLContext extends CLObject {
  /** @internal */
  get kind(): Kind {
    return "context";
  }

  /** With no device, the context's first. */
  createCommandQueue(device?: CLDevice | null, properties: number = 0): CLCommandQueue {
    const chosen = device ?? this.getInfo(CL.CONTEXT_DEVICES)[0];
    return new CLCommandQueue(this, this.wasm.create_queue(this.handle, this.handleOf(chosen), properties));
  }

  /** A buffer of `size` bytes, which holds a copy of `hostData`, or zeros. */
  createBuffer(flags: number, size: number, hostData?: HostData | null): CLBuffer {
    const host = hostData ? bytesOf(hostData) : undefined;
    return new CLBuffer(this, this.wasm.create_buffer(this.handle, flags, size, host)).keepHostData(flags, host);
  }

  /**
   * A buffer that is `buffer` itself, with no copy. It must be of the context's `gpuDevice`, and have the usages
   * `STORAGE`, `COPY_SRC` and `COPY_DST`. Releasing it does not destroy `buffer`.
   */
  createFromGPUBuffer(flags: number, buffer: GPUBuffer): CLBuffer {
    const needed = USAGE.STORAGE | USAGE.COPY_SRC | USAGE.COPY_DST;
    if (typeof buffer?.mapAsync !== "function") throw invalidValue("expected a GPUBuffer");
    if ((buffer.usage & needed) !== needed) throw invalidValue("the GPUBuffer needs STORAGE, COPY_SRC and COPY_DST");
    return new CLBuffer(
      this,
      this.wasm.import_buffer(this.handle, this.liveDevice().handle, flags, buffer.size, buffer),
    );
  }

  createImage(flags: number, descriptor: ImageDescriptor, hostData?: HostData | null): CLImage {
    const { buffer, ...shape } = descriptor ?? {};
    const host = hostData ? bytesOf(hostData) : undefined;
    const handle = this.wasm.create_image(this.handle, flags, shape, this.optionalHandleOf(buffer), host);
    return new CLImage(buffer ?? this, handle).keepHostData(flags, host);
  }

  getSupportedImageFormats(flags: number = CL.MEM_READ_WRITE, type: number = CL.MEM_OBJECT_IMAGE2D): ImageFormat[] {
    return this.wasm.supported_image_formats(this.handle, flags, type);
  }

  createSampler(normalizedCoords: boolean, addressingMode: number, filterMode: number): CLSampler {
    return new CLSampler(
      this,
      this.wasm.create_sampler(this.handle, Boolean(normalizedCoords), addressingMode, filterMode),
    );
  }

  /** A program in OpenCL C, CUDA or WGSL. */
  createProgram(source: Source, { includes, readFile, fileName, language }: ProgramOptions = {}): CLProgram {
    const read = includeReader(includes, readFile);
    return new CLProgram(this, this.wasm.create_program(this.handle, toBytes(source), { fileName, language }, read));
  }

  /** `binaries` come from `CL.PROGRAM_BINARIES`, one for each device. The program must still be built. */
  createProgramWithBinary(devices: readonly CLDevice[], binaries: readonly HostData[]): CLProgram {
    const bytes = [binaries].flat().map((binary) => bytesOf(binary, "a binary"));
    return new CLProgram(this, this.wasm.create_program_with_binaries(this.handle, this.handlesOf(devices), bytes));
  }

  /** Links compiled programs and libraries into an executable, or with `-create-library` into a library. */
  async linkProgram(
    devices: readonly CLDevice[] | null,
    options: string | null,
    programs: readonly CLProgram[],
  ): Promise<CLProgram> {
    const [text, inputs] = [textOf(options, "the options"), this.handlesOf(programs)];
    return withCudaCompiler(
      () => new CLProgram(this, this.wasm.link_program(this.handle, this.handlesOf(devices), text, inputs)),
    );
  }

  createUserEvent(): CLUserEvent {
    return new CLUserEvent(this, this.wasm.create_user_event(this.handle));
  }

  /**
   * Drops every reference to the context and to all that was made in it. Commands in flight still finish, but user
   * events that are not set fail, and so does what waits for them.
   */
  releaseAll(): void {
    this.wasm.release_context_objects(this.handle);
  }

  /** For `using`: releases all that was made in the context too. */
  override [Symbol.dispose](): void {
    unlessReleased(() => this.releaseAll());
  }

  /** `callback` runs once the context has been released and nothing uses it. */
  setDestructorCallback(callback: () => void): void {
    requireFunction(callback);
    this.wasm.on_destroy(this.handle, this.kind, deferred<void>(callback));
  }

  /** @internal */
  liveDevice(): CLDevice {
    const device = this.getInfo(CL.CONTEXT_DEVICES).find(({ gpuDevice }) => gpuDevice);
    if (device) return device;
    throw new CLError(CL.INVALID_OPERATION, "only a context with the `webgpu` device can share buffers with WebGPU");
  }
}

type DeviceList = NonNullable<ContextOptions["device"]>;

function isDeviceList(options: ContextOptions | DeviceList | undefined): options is DeviceList {
  if (options === undefined || options === null) return false;
  return typeof options !== "object" || Array.isArray(options) || options instanceof CLObject || "id" in options;
}

function observer({ onPrintf, onDiagnostic, onFinding }: ContextOptions): (news: [KernelOutput, Diagnostic[]]) => void {
  const report = onDiagnostic ?? (({ rendered }) => console.warn("%s", rendered.trimEnd()));
  return deferred(([{ printf, findings }, diagnostics]) => {
    if (printf && onPrintf) onPrintf(printf);
    else if (printf) console.log("%s", printf.replace(/\n$/, ""));
    for (const diagnostic of diagnostics) report(diagnostic);
    for (const finding of findings) onFinding?.(finding);
  });
}

/** Makes a context. As in WebCL, a device or a list of devices may stand in place of the options. */
export async function createContext(given?: ContextOptions | DeviceList): Promise<CLContext> {
  const options: ContextOptions = isDeviceList(given) ? { device: given } : (given ?? {});
  const platform = await CLPlatform.open();
  const named = options.devices ?? options.device;
  const choices = named === undefined && options.gpuDevice ? [] : [named].flat();
  const devices = options.gpuDevice ? [await platform.adopt(options.gpuDevice)] : [];
  // The application's device is the `webgpu` of its context.
  for (const choice of choices)
    if (!(options.gpuDevice && choice === "webgpu")) devices.push(await platform.choose(choice));
  const isChecked = options.onFinding !== undefined;
  const maySimulate = !named && !options.gpuDevice;
  return new CLContext(
    platform,
    platform.runtime.wasm.create_context(platform.handlesOf(devices), isChecked, maySimulate, observer(options)),
  );
}
