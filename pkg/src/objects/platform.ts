// The platform and its devices.

import { CL } from "../bindings/constants.js";
import { resolveDevice, type DeviceChoice } from "../device.js";
import { CLError } from "../errors.js";
import { openBackend } from "../gpu/backend.js";
import { findLiveDevice, liveDevice, type LiveDevice } from "../gpu/live.js";
import { loadFull } from "../wasm/modules.js";
import { CLObject, type Kind } from "./object.js";
import { Runtime } from "./runtime.js";

declare module "./info.js" {
  interface ObjectAnswers {
    DEVICE_PLATFORM: CLPlatform;
    QUEUE_DEVICE: CLDevice;
    CONTEXT_DEVICES: CLDevice[];
    PROGRAM_DEVICES: CLDevice[];
  }
}

/** A GPU, the simulator, or a model of a GPU that the simulator stands in for. */
export class CLDevice extends CLObject {
  /** Such as `webgpu` or `amd-gfx1030`. */
  readonly id: string = this.wasm.device_id(this.handle);
  /** The WebGPU device behind `webgpu`. */
  gpuDevice?: GPUDevice;

  /** @internal */
  get kind(): Kind {
    return "device";
  }

  getSupportedExtensions(): string[] {
    return this.getInfo(CL.DEVICE_EXTENSIONS).split(" ").filter(Boolean);
  }
}

/** clscope's one OpenCL platform, which lists the devices. */
export class CLPlatform extends CLObject {
  static readonly #all = new WeakMap<Runtime, CLPlatform>();

  /** Devices are never destroyed, and neither are their wrappers. */
  readonly #devices = new Map<number, CLDevice>();
  readonly #liveDevices = new WeakMap<LiveDevice, Promise<CLDevice>>();

  /** @internal */
  static async open(): Promise<CLPlatform> {
    const runtime = Runtime.of(await loadFull());
    if (!CLPlatform.#all.has(runtime)) CLPlatform.#all.set(runtime, new CLPlatform(runtime, runtime.platform));
    return CLPlatform.#all.get(runtime)!;
  }

  /** @internal */
  get kind(): Kind {
    return "platform";
  }

  /** `webgpu` if there is an adapter, `simulator`, the models, and any profile that has been used. */
  getDevices(type: number = CL.DEVICE_TYPE_ALL): CLDevice[] {
    return Array.from(this.wasm.devices_of_type(type), (handle) => this.#device(handle));
  }

  getSupportedExtensions(): string[] {
    return this.getInfo(CL.PLATFORM_EXTENSIONS).split(" ").filter(Boolean);
  }

  /** @internal With no choice, `webgpu` if there is an adapter, and otherwise `simulator`. */
  async choose(choice: CLDevice | DeviceChoice | undefined): Promise<CLDevice> {
    if (choice instanceof CLObject) {
      if (choice instanceof CLDevice && choice.runtime === this.runtime) return choice;
      throw choice.runtime.core.failure ?? new CLError(CL.INVALID_DEVICE, `expected a device, not a ${choice.kind}`);
    }
    const resolved = await resolveDevice(choice, "simulator");
    return "adapter" in resolved ? this.adopt(undefined) : this.#device(this.wasm.add_model(resolved));
  }

  /** @internal The device for the application's `gpuDevice`, or for the shared one. */
  async adopt(gpuDevice: GPUDevice | undefined): Promise<CLDevice> {
    const live = await liveDevice(gpuDevice);
    const add = async (): Promise<CLDevice> => {
      const backend = await openBackend(this.runtime.core, live);
      const device = this.#device(this.wasm.add_live_device(backend, gpuDevice === undefined));
      device.gpuDevice = live.device;
      return device;
    };
    if (!this.#liveDevices.has(live)) this.#liveDevices.set(live, add());
    return this.#liveDevices.get(live)!;
  }

  #device(handle: number): CLDevice {
    if (!this.#devices.has(handle)) this.#devices.set(handle, new CLDevice(this, handle));
    return this.#devices.get(handle)!;
  }
}

/** The one platform. */
export async function getPlatforms(): Promise<CLPlatform[]> {
  const platform = await CLPlatform.open();
  if (await findLiveDevice()) await platform.adopt(undefined);
  return [platform];
}

/** The device with an id or profile. With none, `webgpu` if there is an adapter, and otherwise `simulator`. */
export async function openDevice(choice?: CLDevice | DeviceChoice): Promise<CLDevice> {
  return (await CLPlatform.open()).choose(choice);
}
