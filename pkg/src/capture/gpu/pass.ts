// Follows a compute pass, and can give one of its dispatches a pass of its own.
//
// Copies and timestamps go between passes. So the app's pass object stands for a row of real ones, each of which is
// given the state that the app has set. Every call reaches a real pass in the app's order, so its errors stay the same.

import { define } from "./intercept.js";

export type Dispatch =
  | { method: "dispatchWorkgroups"; args: [number, number?, number?] }
  | { method: "dispatchWorkgroupsIndirect"; args: [GPUBuffer, number] };

type Call = (...args: unknown[]) => unknown;
type Calls = Record<string, Call>;

/** The methods of `pass` as they are now. */
function methodsOf(pass: GPUComputePassEncoder): Calls {
  const methods: Calls = {};
  for (const name of Object.getOwnPropertyNames(Object.getPrototypeOf(pass))) {
    const method: unknown = Reflect.get(pass, name);
    if (typeof method === "function" && name !== "constructor") methods[name] = (method as Call).bind(pass);
  }
  return methods;
}

const isIterator = (value: unknown): value is Iterable<unknown> => "next" in Object(value);

function bytesOf(data: GPUAllowSharedBufferSource, start = 0, count?: number): Uint8Array {
  const each = "BYTES_PER_ELEMENT" in data ? Number(data.BYTES_PER_ELEMENT) : 1;
  const bytes = ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
  return bytes.subarray(start * each, count === undefined ? undefined : (start + count) * each);
}

export class Pass {
  pipeline?: GPUComputePipeline;
  readonly groups = new Map<number, { group: GPUBindGroup; offsets: number[] }>();
  /** By the index of each word that has been set. */
  readonly immediates = new Map<number, number>();
  readonly debugGroups: string[] = [];
  readonly label: string;
  isOpen = true;
  #real: Calls;
  /** The timestamp that the app wants at the end. Each later real pass overwrites it. */
  readonly #lastWrite?: GPUComputePassTimestampWrites;

  /** `onDispatch` returns whether it has issued the dispatch, through {@link isolate}. */
  constructor(
    handle: GPUComputePassEncoder,
    { timestampWrites }: GPUComputePassDescriptor,
    private readonly begin: (descriptor: GPUComputePassDescriptor) => GPUComputePassEncoder,
    onDispatch: (pass: Pass, dispatch: Dispatch) => boolean,
  ) {
    [this.#real, this.label] = [methodsOf(handle), handle.label];
    const { querySet, endOfPassWriteIndex } = timestampWrites ?? {};
    this.#lastWrite = querySet && endOfPassWriteIndex !== undefined ? { querySet, endOfPassWriteIndex } : undefined;
    for (const method of Object.keys(this.#real)) {
      define(handle, method, (...args: unknown[]) => {
        if (method.startsWith("dispatch") && this.isOpen && onDispatch(this, { method, args } as Dispatch)) return;
        // An iterator gives its offsets only once.
        if (method === "setBindGroup" && isIterator(args[2])) args[2] = [...args[2]];
        const result = this.#real[method]!(...args);
        this.#note(method, args);
        return result;
      });
    }
  }

  /** Issues `dispatch` in a pass with these `timestampWrites`. No pass is open while `before` and `after` run. */
  isolate(
    { method, args }: Dispatch,
    timestampWrites: GPUComputePassTimestampWrites | undefined,
    before: () => void,
    after: () => void,
  ): void {
    this.#suspend();
    try {
      before();
      this.#resume(timestampWrites);
      try {
        this.#real[method]!(...args);
      } finally {
        this.#suspend();
      }
      after();
    } finally {
      this.#resume(this.#lastWrite);
    }
  }

  #note(method: string, args: unknown[]): void {
    if (method === "setPipeline") this.pipeline = args[0] as GPUComputePipeline;
    else if (method === "pushDebugGroup") this.debugGroups.push(String(args[0]));
    else if (method === "popDebugGroup") this.debugGroups.pop();
    else if (method === "end") this.isOpen = false;
    else if (method === "setBindGroup") {
      const [index, group, given, start, count] = args as [number, GPUBindGroup?, Iterable<number>?, number?, number?];
      const offsets = start === undefined ? given : (given as Uint32Array).subarray(start, start + count!);
      if (group) this.groups.set(Number(index), { group, offsets: Array.from(offsets ?? [], Math.trunc) });
      else this.groups.delete(Number(index));
    } else if (method === "setImmediates") {
      const [offset, ...data] = args as Parameters<GPUComputePassEncoder["setImmediates"]>;
      const { buffer } = bytesOf(...data).slice();
      const words = new Uint32Array(buffer, 0, buffer.byteLength >> 2);
      words.forEach((word, index) => this.immediates.set((offset >> 2) + index, word));
    }
  }

  #suspend(): void {
    this.debugGroups.forEach(() => this.#real.popDebugGroup!());
    this.#real.end!();
  }

  #resume(timestampWrites?: GPUComputePassTimestampWrites): void {
    const pass = this.begin({ label: this.label, timestampWrites });
    for (const label of this.debugGroups) pass.pushDebugGroup(label);
    if (this.pipeline) pass.setPipeline(this.pipeline);
    for (const [index, { group, offsets }] of this.groups) pass.setBindGroup(index, group, offsets);
    for (const [index, word] of this.immediates) pass.setImmediates(4 * index, Uint32Array.of(word));
    this.#real = methodsOf(pass);
  }
}
