// Kernels: their arguments and their queries.

import { CL } from "../bindings/constants.js";
import type { Info } from "./info.js";
import type { CLMemoryObject, CLSampler, HostData } from "./memory.js";
import { CLObject, bytesOf, numbersOf, type Kind } from "./object.js";
import type { CLDevice } from "./platform.js";

/**
 * A typed array gives a value's bytes. Numbers are converted to the declared type: one for a scalar, and for a vector
 * one or one for each lane. `local` is a size in bytes, and `null` a null pointer.
 */
export type KernelArgument =
  CLMemoryObject | CLSampler | { local: number } | HostData | number | bigint | readonly (number | bigint)[] | null;

/** Each is the answer to one query of `clGetKernelArgInfo`. */
export interface KernelArgInfo {
  name: string;
  typeName: string;
  addressQualifier: number;
  accessQualifier: number;
  typeQualifier: number;
}

/** One kernel of a built program, with the arguments that its next launch will get. */
export class CLKernel extends CLObject {
  /** OpenCL does not retain arguments, but one that JavaScript can only reach through here must not be collected. */
  #arguments: unknown[] = [];

  /** @internal */
  get kind(): Kind {
    return "kernel";
  }

  setArg(index: number, value: KernelArgument): void {
    if (value === null || value instanceof CLObject) {
      this.wasm.set_object_argument(this.handle, index, this.optionalHandleOf(value), value?.kind ?? "");
    } else if (typeof value !== "object" || Array.isArray(value)) {
      this.wasm.set_numbers_argument(this.handle, index, [value].flat());
    } else if ("byteLength" in value) {
      this.wasm.set_bytes_argument(this.handle, index, bytesOf(value, "a value"));
    } else if ("local" in value) {
      this.wasm.set_local_argument(this.handle, index, value.local);
    } else {
      // The core says what it expects.
      this.wasm.set_numbers_argument(this.handle, index, [value]);
    }
    this.#arguments[index] = value instanceof CLObject ? value : undefined;
  }

  /** Another kernel with the same arguments. */
  clone(): CLKernel {
    const copy = new CLKernel(this.parent!, this.wasm.clone_kernel(this.handle));
    copy.#arguments = [...this.#arguments];
    return copy;
  }

  /** One query about an argument, or all five. The program must have been built with `-cl-kernel-arg-info`. */
  getArgInfo(index: number): KernelArgInfo;
  getArgInfo<Name extends number>(index: number, name: Name): Info<Name>;
  getArgInfo(index: number, ...name: [number?]): unknown {
    const ask = (query: number | undefined): unknown => this.ask("argument", query ?? NaN, index);
    if (name.length) return ask(name[0]);
    return {
      name: ask(CL.KERNEL_ARG_NAME),
      typeName: ask(CL.KERNEL_ARG_TYPE_NAME),
      addressQualifier: ask(CL.KERNEL_ARG_ADDRESS_QUALIFIER),
      accessQualifier: ask(CL.KERNEL_ARG_ACCESS_QUALIFIER),
      typeQualifier: ask(CL.KERNEL_ARG_TYPE_QUALIFIER),
    };
  }

  /** `clGetKernelWorkGroupInfo`. Here and below, the device may be null if the context has only one. */
  getWorkGroupInfo<Name extends number>(device: CLDevice | null, name: Name): Info<Name> {
    return this.ask("work-group", name, this.optionalHandleOf(device));
  }

  /**
   * `clGetKernelSubGroupInfo`. `input` is a local size, or for `CL.KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT` the count, and
   * that query gives `dimensions` sizes.
   */
  getSubGroupInfo<Name extends number>(
    device: CLDevice | null,
    name: Name,
    input?: ArrayLike<number> | number | null,
    dimensions: number = 3,
  ): Info<Name> {
    const handle = this.optionalHandleOf(device);
    return this.wasm.get_sub_group_info(this.handle, handle, name, numbersOf(input), dimensions) as Info<Name>;
  }

  /** `clGetKernelInfoAMD`, with a query such as `CL.KERNELINFO_USED_VGPRS`. */
  getInfoAMD(device: CLDevice | null, name: number): number {
    return this.ask("amd", name, this.optionalHandleOf(device));
  }
}
