// Command queues. Each method is WebCL's, but returns its event instead of filling one in.

import { CL } from "../bindings/constants.js";
import type { full } from "../bindings/exports.js";
import { invalidValue } from "../errors.js";
import { CLEvent } from "./event.js";
import type { CLKernel } from "./kernel.js";
import type { CLBuffer, CLImage, CLMemoryObject, HostData } from "./memory.js";
import { CLObject, bytesOf, numbersOf, type Kind } from "./object.js";

declare module "./info.js" {
  interface ObjectAnswers {
    EVENT_COMMAND_QUEUE: CLCommandQueue | null;
  }
}

/** The events that must complete before a command starts. */
export type WaitList = readonly CLEvent[] | null;

/** One to three numbers. In a buffer they count bytes, rows and slices; in an image, pixels. */
export type Sizes = ArrayLike<number>;

/** A blocking call gives a promise, which resolves when its command has completed. */
export type Enqueued<Blocking extends boolean, Result = CLEvent> = Blocking extends true ? Promise<Result> : Result;

/** A part of a memory object in the host's memory. It holds the contents once `event` has completed. */
export interface Mapping {
  readonly data: Uint8Array;
  readonly event: CLEvent;
  /** The layout of an image's pixels within `data`, in bytes. */
  readonly rowPitch: number;
  readonly slicePitch: number;
}

/** An export that enqueues a command, and gives the handle of its event. */
type Command<Rest extends unknown[]> = (queue: number, wait: number[], ...rest: Rest) => number;

/** The number by which the core knows each mapping. */
const mappingIds = /* @__PURE__ */ new WeakMap<Mapping, number>();
let mappingCount = 0;

function optionalSizes(sizes: Sizes | null | undefined): number[] | undefined {
  return sizes === null || sizes === undefined ? undefined : numbersOf(sizes);
}

/** Runs commands on one device. Each `enqueue…` method returns the command's event. */
export class CLCommandQueue extends CLObject {
  /** @internal */
  get kind(): Kind {
    return "command queue";
  }

  /** With no local size, the kernel's required one, or one that divides the global size. */
  enqueueNDRangeKernel(
    kernel: CLKernel,
    workDim: number,
    offset: Sizes | null,
    global: Sizes,
    local?: Sizes | null,
    wait?: WaitList,
  ): CLEvent {
    return this.#enqueue(
      this.wasm.launch_kernel,
      wait,
      this.handleOf(kernel),
      workDim,
      optionalSizes(offset),
      numbersOf(global),
      optionalSizes(local),
    );
  }

  enqueueReadBuffer<Blocking extends boolean>(
    buffer: CLBuffer,
    blocking: Blocking,
    offset: number,
    size: number,
    host: HostData,
    wait?: WaitList,
  ): Enqueued<Blocking> {
    return block(blocking, () => this.#transfer(buffer, true, host, this.#linear(offset, 0, size), wait));
  }

  /** `host` is read when the command starts, so leave it unchanged until the command has completed. */
  enqueueWriteBuffer<Blocking extends boolean>(
    buffer: CLBuffer,
    blocking: Blocking,
    offset: number,
    size: number,
    host: HostData,
    wait?: WaitList,
  ): Enqueued<Blocking> {
    return block(blocking, () => this.#transfer(buffer, false, host, this.#linear(offset, 0, size), wait));
  }

  enqueueReadBufferRect<Blocking extends boolean>(
    buffer: CLBuffer,
    blocking: Blocking,
    ...rest: RectTransfer
  ): Enqueued<Blocking> {
    return block(blocking, () => this.#transferRect(buffer, true, rest));
  }

  enqueueWriteBufferRect<Blocking extends boolean>(
    buffer: CLBuffer,
    blocking: Blocking,
    ...rest: RectTransfer
  ): Enqueued<Blocking> {
    return block(blocking, () => this.#transferRect(buffer, false, rest));
  }

  enqueueCopyBuffer(
    source: CLBuffer,
    target: CLBuffer,
    sourceOffset: number,
    targetOffset: number,
    size: number,
    wait?: WaitList,
  ): CLEvent {
    return this.#enqueue(
      this.wasm.copy_buffer,
      wait,
      this.handleOf(source),
      this.handleOf(target),
      this.#linear(sourceOffset, targetOffset, size),
    );
  }

  enqueueCopyBufferRect(source: CLBuffer, target: CLBuffer, ...rest: RectCopy): CLEvent {
    return this.#enqueue(
      this.wasm.copy_buffer,
      rest[7],
      this.handleOf(source),
      this.handleOf(target),
      this.#rectangular(rest),
    );
  }

  /** `pattern` has 1, 2, 4, … or 128 bytes. */
  enqueueFillBuffer(buffer: CLBuffer, pattern: HostData, offset: number, size: number, wait?: WaitList): CLEvent {
    return this.#enqueue(
      this.wasm.fill_buffer,
      wait,
      this.handleOf(buffer),
      bytesOf(pattern, "the pattern"),
      offset,
      size,
    );
  }

  enqueueReadImage<Blocking extends boolean>(
    image: CLImage,
    blocking: Blocking,
    ...rest: ImageTransfer
  ): Enqueued<Blocking> {
    return block(blocking, () => this.#transferImage(image, true, rest));
  }

  enqueueWriteImage<Blocking extends boolean>(
    image: CLImage,
    blocking: Blocking,
    ...rest: ImageTransfer
  ): Enqueued<Blocking> {
    return block(blocking, () => this.#transferImage(image, false, rest));
  }

  enqueueCopyImage(
    source: CLImage,
    target: CLImage,
    sourceOrigin: Sizes,
    targetOrigin: Sizes,
    region: Sizes,
    wait?: WaitList,
  ): CLEvent {
    return this.#enqueue(
      this.wasm.copy_image,
      wait,
      this.handleOf(target),
      numbersOf(targetOrigin),
      this.#pixels(source, sourceOrigin, region),
    );
  }

  enqueueCopyImageToBuffer(
    source: CLImage,
    target: CLBuffer,
    origin: Sizes,
    region: Sizes,
    offset: number,
    wait?: WaitList,
  ): CLEvent {
    return this.#enqueue(
      this.wasm.copy_with_buffer,
      wait,
      true,
      this.handleOf(target),
      offset,
      this.#pixels(source, origin, region),
    );
  }

  enqueueCopyBufferToImage(
    source: CLBuffer,
    target: CLImage,
    offset: number,
    origin: Sizes,
    region: Sizes,
    wait?: WaitList,
  ): CLEvent {
    return this.#enqueue(
      this.wasm.copy_with_buffer,
      wait,
      false,
      this.handleOf(source),
      offset,
      this.#pixels(target, origin, region),
    );
  }

  /** `color` is red, green, blue and alpha, as `write_imagef`, `write_imagei` or `write_imageui` takes it. */
  enqueueFillImage(image: CLImage, color: ArrayLike<number>, origin: Sizes, region: Sizes, wait?: WaitList): CLEvent {
    return this.#enqueue(this.wasm.fill_image, wait, numbersOf(color), this.#pixels(image, origin, region));
  }

  enqueueMapBuffer<Blocking extends boolean>(
    buffer: CLBuffer,
    blocking: Blocking,
    flags: number,
    offset: number,
    size: number,
    wait?: WaitList,
  ): Enqueued<Blocking, Mapping> {
    return block(blocking, () =>
      this.#map(this.wasm.map_buffer, buffer, wait, flags, this.handleOf(buffer), [offset, size]),
    );
  }

  enqueueMapImage<Blocking extends boolean>(
    image: CLImage,
    blocking: Blocking,
    flags: number,
    origin: Sizes,
    region: Sizes,
    wait?: WaitList,
  ): Enqueued<Blocking, Mapping> {
    return block(blocking, () =>
      this.#map(this.wasm.map_image, image, wait, flags, this.#pixels(image, origin, region)),
    );
  }

  /** Writes `mapping.data` back, if it was mapped for writing. */
  enqueueUnmapMemObject(memory: CLMemoryObject, mapping: Mapping, wait?: WaitList): CLEvent {
    const id = mappingIds.get(mapping);
    if (id === undefined) throw invalidValue("expected what enqueueMapBuffer or enqueueMapImage gave");
    return this.#enqueue(this.wasm.unmap, wait, this.handleOf(memory), id, mapping.data);
  }

  enqueueMigrateMemObjects(memories: readonly CLMemoryObject[], flags: number = 0, wait?: WaitList): CLEvent {
    return this.#enqueue(this.wasm.migrate, wait, this.handlesOf(memories), flags);
  }

  /** Completes after `wait`, or with none after all earlier commands. */
  enqueueMarker(wait?: WaitList): CLEvent {
    return this.#enqueue(this.wasm.marker, wait);
  }

  /** A marker that later commands wait for. */
  enqueueBarrier(wait?: WaitList): CLEvent {
    return this.#enqueue(this.wasm.barrier, wait);
  }

  enqueueWaitForEvents(wait: readonly CLEvent[]): CLEvent {
    if (this.handlesOf(wait).length === 0) throw invalidValue("name at least one event to wait for");
    return this.enqueueBarrier(wait);
  }

  /** Commands are sent as soon as they can be, so this only checks that the queue is alive. */
  flush(): void {
    this.getInfo(CL.QUEUE_PROPERTIES);
  }

  /** Resolves when all earlier commands have ended. Rejects, once, with the reason why one could not run. */
  async finish(): Promise<void> {
    const marker = this.enqueueMarker();
    const ended = marker.wait();
    marker.release();
    await ended;
  }

  #enqueue<Rest extends unknown[]>(command: Command<Rest>, wait: WaitList | undefined, ...rest: Rest): CLEvent {
    return new CLEvent(this, command(this.handle, this.handlesOf(wait), ...rest));
  }

  #linear(offset: number, otherOffset: number, size: number): full.BufferPart {
    return this.wasm.linear_part(offset, otherOffset, size);
  }

  #rectangular([origin, otherOrigin, region, ...rest]: RectTransfer | RectCopy): full.BufferPart {
    const pitches = [rest[0], rest[1], rest[2], rest[3]].map((pitch) => pitch ?? 0);
    return this.wasm.rectangular_part(numbersOf(origin), numbersOf(otherOrigin), numbersOf(region), pitches);
  }

  #pixels(image: CLImage, origin: Sizes, region: Sizes): full.ImagePart {
    return this.wasm.image_part(this.handleOf(image), numbersOf(origin), numbersOf(region));
  }

  #transfer(buffer: CLBuffer, isRead: boolean, host: HostData, part: full.BufferPart, wait?: WaitList): CLEvent {
    return this.#enqueue(this.wasm.transfer_buffer, wait, this.handleOf(buffer), isRead, bytesOf(host), part);
  }

  #transferRect(buffer: CLBuffer, isRead: boolean, rest: RectTransfer): CLEvent {
    return this.#transfer(buffer, isRead, rest[7], this.#rectangular(rest), rest[8]);
  }

  #transferImage(image: CLImage, isRead: boolean, [origin, region, pitches, host, wait]: ImageTransfer): CLEvent {
    const [row = 0, slice = 0] = numbersOf(pitches);
    return this.#enqueue(
      this.wasm.transfer_image,
      wait,
      isRead,
      row,
      slice,
      bytesOf(host),
      this.#pixels(image, origin, region),
    );
  }

  #map<Rest extends unknown[]>(
    command: Command<[id: number, provide: full.ProvideMapping, ...Rest]>,
    memory: CLMemoryObject,
    wait: WaitList | undefined,
    ...rest: Rest
  ): Mapping {
    let layout!: Omit<Mapping, "event">;
    const provide: full.ProvideMapping = (size, offset, rowPitch, slicePitch) => {
      const data = offset === undefined ? new Uint8Array(size) : memory.hostData!.subarray(offset, offset + size);
      layout = { data, rowPitch, slicePitch };
      return data;
    };
    const id = ++mappingCount;
    const mapping = { event: this.#enqueue(command, wait, id, provide, ...rest), ...layout };
    mappingIds.set(mapping, id);
    return mapping;
  }
}

/** A pitch of 0 means tightly packed. */
type RectTransfer = [
  bufferOrigin: Sizes,
  hostOrigin: Sizes,
  region: Sizes,
  bufferRowPitch: number,
  bufferSlicePitch: number,
  hostRowPitch: number,
  hostSlicePitch: number,
  host: HostData,
  wait?: WaitList,
];

type RectCopy = [
  sourceOrigin: Sizes,
  targetOrigin: Sizes,
  region: Sizes,
  sourceRowPitch: number,
  sourceSlicePitch: number,
  targetRowPitch: number,
  targetSlicePitch: number,
  wait?: WaitList,
];

/** `hostPitches` is the row pitch, or the row and slice pitches. */
type ImageTransfer = [origin: Sizes, region: Sizes, hostPitches: number | Sizes, host: HostData, wait?: WaitList];

/** Enqueues at once in either case. A blocking call rejects where the other throws. */
function block<Blocking extends boolean, Result extends CLEvent | Mapping>(
  blocking: Blocking,
  enqueue: () => Result,
): Enqueued<Blocking, Result> {
  const complete = async (): Promise<Result> => {
    const result = enqueue();
    await (result instanceof CLEvent ? result : result.event).wait();
    return result;
  };
  return (blocking ? complete() : enqueue()) as Enqueued<Blocking, Result>;
}
