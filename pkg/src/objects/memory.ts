// Buffers, images and samplers.

import { CL } from "../bindings/constants.js";
import type { ImageFormat } from "../bindings/data.js";
import type { Info } from "./info.js";
import { CLObject, requireFunction, type Kind } from "./object.js";
import { deferred } from "./runtime.js";

declare module "./info.js" {
  interface ObjectAnswers {
    MEM_ASSOCIATED_MEMOBJECT: CLBuffer | null;
    IMAGE_BUFFER: CLBuffer | null;
  }
}

/** The application's memory. Offsets and sizes within it count bytes, whatever its element. */
export type HostData = ArrayBufferView | ArrayBuffer;

/** An image's format and size. The default format is `CL.RGBA` with `CL.UNORM_INT8`. */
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

/** What buffers and images have in common. */
export abstract class CLMemoryObject extends CLObject {
  /** @internal The array given under `CL.MEM_USE_HOST_PTR`, to this object or to the buffer that it is part of. */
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
   * The `GPUBuffer` that holds this memory, with no copy. Wait for `queue.finish()` before using it, and do not destroy it. A
   * sub-buffer gives its parent's, in which it starts at `CL.MEM_OFFSET`.
   */
  getGPUBuffer(): GPUBuffer {
    const context = this.ask<Info<typeof CL.MEM_CONTEXT>>(this.kind, CL.MEM_CONTEXT);
    return this.wasm.export_memory(this.handle, context.liveDevice().handle);
  }

  /** `callback` runs once the object has been released and no command or sub-buffer uses it. */
  setDestructorCallback(callback: () => void): void {
    requireFunction(callback);
    this.wasm.on_destroy(this.handle, this.kind, deferred<void>(callback));
  }

  /** @internal */
  keepHostData(flags: number, hostData: Uint8Array | undefined): this {
    if (flags & CL.MEM_USE_HOST_PTR) this.hostData = hostData;
    return this;
  }
}

/** An array of bytes in a device's global memory. */
export class CLBuffer extends CLMemoryObject {
  /** A view of `size` bytes at `origin`, which must be a multiple of `CL.DEVICE_MEM_BASE_ADDR_ALIGN` bits. */
  createSubBuffer(flags: number, origin: number, size: number): CLBuffer {
    return new CLBuffer(this, this.wasm.create_sub_buffer(this.handle, flags, origin, size));
  }
}

/** An image in a device's memory, which kernels read and write by pixel. */
export class CLImage extends CLMemoryObject {
  /** The answer to a query such as `CL.IMAGE_WIDTH`. */
  getImageInfo<Name extends number>(name: Name): Info<Name> {
    return this.ask("image", name);
  }
}

/** How a kernel reads an image: its coordinates, its edges and its filter. */
export class CLSampler extends CLObject {
  /** @internal */
  get kind(): Kind {
    return "sampler";
  }
}
