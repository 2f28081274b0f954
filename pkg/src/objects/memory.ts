// Buffers, images and samplers.

import { CL } from "./constants.js";
import type { Info } from "./info.js";
import { CLObject, requireFunction, type Kind } from "./object.js";
import { deferred } from "./runtime.js";

/** The application's memory. Offsets and sizes within it count bytes, whatever its element. */
export type HostData = ArrayBufferView | ArrayBuffer;

export interface ImageFormat {
  /** Such as `CL.RGBA`. */
  channelOrder: number;
  /** Such as `CL.UNORM_INT8`. */
  channelType: number;
}

/** The default format is `CL.RGBA` with `CL.UNORM_INT8`. */
export interface ImageDescriptor extends Partial<ImageFormat> {
  /** The default is `CL.MEM_OBJECT_IMAGE2D`. */
  type?: number;
  width: number;
  height?: number;
  depth?: number;
  arraySize?: number;
  /** Of the host data, in bytes. The default is tightly packed. */
  rowPitch?: number;
  slicePitch?: number;
  /** The pixels of a `CL.MEM_OBJECT_IMAGE1D_BUFFER`. */
  buffer?: CLBuffer;
}

export abstract class CLMemoryObject extends CLObject {
  /** @internal The array that it, or the buffer that it is part of, was made with under `CL.MEM_USE_HOST_PTR`. */
  hostData: Uint8Array | undefined = this.parent instanceof CLMemoryObject ? this.parent.hostData : undefined;

  /** @internal */
  get kind(): Kind {
    return "memory object";
  }

  override getInfo<Name extends number>(name: Name): Info<Name> {
    if (name !== CL.MEM_HOST_PTR) return super.getInfo(name);
    // The core's addresses count from 1.
    const address = this.ask<number>(this.kind, name);
    return (this.hostData?.subarray(address - 1) ?? null) as Info<Name>;
  }

  /**
   * The `GPUBuffer` that holds it, with no copy. Wait for `queue.finish()` before using it, and do not destroy it. A
   * sub-buffer gives its parent's, in which it starts at `CL.MEM_OFFSET`.
   */
  getGPUBuffer(): GPUBuffer {
    const context = this.ask<Info<typeof CL.MEM_CONTEXT>>(this.kind, CL.MEM_CONTEXT);
    return this.call("export_memory", context.liveDevice().handle);
  }

  /** `callback` runs once the object has been released and no command or sub-buffer uses it. */
  setDestructorCallback(callback: () => void): void {
    requireFunction(callback);
    this.call("on_destroy", this.kind, deferred(callback));
  }

  /** @internal */
  using(flags: number, hostData: Uint8Array | undefined): this {
    if (flags & CL.MEM_USE_HOST_PTR) this.hostData = hostData;
    return this;
  }
}

export class CLBuffer extends CLMemoryObject {
  /** A view of `size` bytes at `origin`, which must be a multiple of `CL.DEVICE_MEM_BASE_ADDR_ALIGN` bits. */
  createSubBuffer(flags: number, origin: number, size: number): CLBuffer {
    return new CLBuffer(this, this.call("create_sub_buffer", flags, origin, size));
  }
}

export class CLImage extends CLMemoryObject {
  /** The answer to a query such as `CL.IMAGE_WIDTH`. */
  getImageInfo<Name extends number>(name: Name): Info<Name> {
    return this.ask("image", name);
  }
}

export class CLSampler extends CLObject {
  /** @internal */
  get kind(): Kind {
    return "sampler";
  }
}
