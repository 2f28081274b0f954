// What all OpenCL objects share: a handle, a reference count and `getInfo`.

import { CLError, invalidValue } from "../errors.js";
import type { FullExports } from "../wasm/core.js";
import type { Info } from "./info.js";
import type { Runtime } from "./runtime.js";

/** The nouns of `Kind` in `src/cl/handle.rs`. */
export type Kind =
  "platform" | "device" | "context" | "command queue" | "memory object" | "sampler" | "program" | "kernel" | "event";

type InfoCall = Kind | "image" | "build" | "argument" | "work-group" | "amd" | "profiling";

/** No object has this handle. */
const NO_OBJECT = 0;

/**
 * An OpenCL object. It lives until its last `release`, or until JavaScript collects it. A query that answers with an
 * object gives the very instance that you already have, so `===` compares objects.
 */
export abstract class CLObject {
  /** @internal */
  readonly runtime: Runtime;
  /** @internal */
  readonly handle: number;
  /** @internal What this object was made from. Holding it keeps alive every wrapper that a query can return. */
  readonly parent: CLObject | undefined;

  /** @internal */
  constructor(owner: CLObject | Runtime, handle: number) {
    this.parent = owner instanceof CLObject ? owner : undefined;
    this.runtime = owner instanceof CLObject ? owner.runtime : owner;
    this.handle = handle;
    this.runtime.adopt(handle, this);
  }

  /** @internal */
  abstract get kind(): Kind;

  /** The answer to a query such as `CL.KERNEL_NUM_ARGS`. An object in it is not retained. */
  getInfo<Name extends number>(name: Name): Info<Name> {
    return this.ask(this.kind, name);
  }

  /** Adds a reference. */
  retain(): void {
    this.wasm.retain(this.handle, this.kind);
  }

  /** Drops a reference. After the last, calls on this object throw, though whatever still uses it goes on working. */
  release(): void {
    this.wasm.release(this.handle, this.kind);
  }

  /** For `using`: drops a reference, unless the last has gone. */
  [Symbol.dispose](): void {
    unlessReleased(() => this.release());
  }

  /** @internal */
  get wasm(): FullExports {
    return this.runtime.wasm;
  }

  /** @internal Asks a query, and puts wrappers in place of the handles in its answer. */
  ask<Answer>(call: InfoCall, name: number, about?: number): Answer {
    const wrap = (answer: unknown): unknown => {
      if (Array.isArray(answer)) return answer.map(wrap);
      const handle = (answer as { handle?: number } | null)?.handle;
      return handle === undefined ? answer : this.runtime.wrapperOf(handle);
    };
    return wrap(this.wasm.get_info(this.handle, call, name, about)) as Answer;
  }

  /** @internal The handle of `object`. Anything but an object of this runtime gets one that the core will refuse. */
  handleOf(object: unknown): number {
    return object instanceof CLObject && object.runtime === this.runtime ? object.handle : NO_OBJECT;
  }

  /** @internal */
  optionalHandleOf(object: unknown): number | undefined {
    return object === null || object === undefined ? undefined : this.handleOf(object);
  }

  /** @internal A lone object counts as a list of one. */
  handlesOf(objects: unknown): number[] {
    if (objects === null || objects === undefined) return [];
    return Array.isArray(objects) ? objects.map((object) => this.handleOf(object)) : [this.handleOf(objects)];
  }
}

/** @internal Disposing of an object twice is no error. */
export function unlessReleased(release: () => void): void {
  try {
    release();
  } catch (error) {
    if (!(error instanceof CLError && error.name.startsWith("CL_INVALID_"))) throw error;
  }
}

/** @internal The bytes of the application's array, not a copy. */
export function bytesOf(data: ArrayBufferView | ArrayBuffer, what = "the host data"): Uint8Array {
  const isBuffer = Object.prototype.toString.call(data) === "[object ArrayBuffer]";
  if (!isBuffer && !ArrayBuffer.isView(data)) throw invalidValue(`${what} must be a typed array or an ArrayBuffer`);
  if (data.byteLength === 0) return new Uint8Array();
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
}

/** @internal Refuses anything but a string or nothing, since wasm-bindgen would copy garbage from it. */
export function textOf(text: string | null | undefined, what: string): string {
  if (typeof (text ?? "") !== "string") throw invalidValue(`${what} must be a string`);
  return text ?? "";
}

/** @internal A lone number counts as a list of one, and anything else that is no list as an empty one. */
export function numbersOf(numbers: ArrayLike<number> | number | null | undefined): number[] {
  // `Array.from` takes several times as long, which shows in a stream of small launches.
  if (Array.isArray(numbers)) return numbers.map(Number);
  return typeof numbers === "number" ? [numbers] : Array.from(numbers ?? [], Number);
}

/** @internal */
export function requireFunction(callback: unknown): void {
  if (typeof callback !== "function") throw invalidValue("the callback must be a function");
}
