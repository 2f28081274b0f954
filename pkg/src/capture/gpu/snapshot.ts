// Puts copies and timestamps around one dispatch, in the app's own encoder, and reads them once that is submitted.

import type { Binding } from "./bindings.js";
import { Copier, OWN_LABEL, takeBytes } from "./copier.js";
import { BUFFER } from "./flags.js";
import type { Pipeline } from "./objects.js";
import type { Dispatch, Pass } from "./pass.js";
import type { Description } from "./readings.js";

export interface BindingSnapshot {
  group: number;
  binding: number;
  description: Description;
  before?: Uint8Array;
  after?: Uint8Array;
}

/** A dispatch that has run. */
export interface Snapshot {
  pipeline: Pipeline;
  workgroups: number[];
  bindings: BindingSnapshot[];
  immediates: Uint8Array;
  nanoseconds?: number;
}

/** The device could not allocate a copy. WebGPU tells that too late to save the submission, which has failed. */
export class OutOfMemory extends Error {}

/** Where the small results of a dispatch are in their buffer. `mark` stays 0 if WebGPU refuses the submission. */
const HEADER = { timestamps: 0, counts: 16, mark: 28, size: 32 };
const QUERY_COUNT = 4096;

function withoutPadding(words: Uint8Array, bytesPerWord?: number): Uint8Array {
  if (!bytesPerWord) return words;
  const wide = new Uint32Array(words.buffer);
  return new Uint8Array((bytesPerWord === 1 ? new Uint8Array(wide) : new Uint16Array(wide)).buffer);
}

function immediatesOf({ immediates }: Pass, { limits }: GPUDevice): Uint8Array {
  const words = Uint32Array.from({ length: (limits.maxImmediateSize ?? 0) / 4 }, (_, at) => immediates.get(at) ?? 0);
  return new Uint8Array(words.buffer);
}

/** Keeps the errors of `action` from the app. Resolves to whether the device ran out of memory. */
function inErrorScopes(device: GPUDevice, action: () => void): Promise<boolean> {
  const filters = ["out-of-memory", "validation", "internal"] as const;
  const errors: Promise<GPUError | null>[] = [];
  filters.forEach((filter) => device.pushErrorScope(filter));
  try {
    action();
  } finally {
    filters.forEach(() => errors.unshift(device.popErrorScope().catch(() => null)));
  }
  return errors[0]!.then(Boolean);
}

export class Snapshots {
  readonly copier: Copier;
  #mark?: GPUBuffer;
  #querySet?: GPUQuerySet;
  #nextQuery = 0;

  /** `createQuerySet` is the device's own, and is absent if that has no timestamps. */
  constructor(
    readonly device: GPUDevice,
    private readonly createQuerySet?: GPUDevice["createQuerySet"],
  ) {
    this.copier = new Copier(device);
  }

  /** Issues the dispatch. Call the result just after its submission. That rejects with the reason if there is no snapshot. */
  take(
    encoder: GPUCommandEncoder,
    pass: Pass,
    dispatch: Dispatch,
    pipeline: Pipeline,
    bindings: Binding[],
  ): () => Promise<Snapshot> {
    const { device, copier } = this;
    const copy = ({ contents }: Binding): GPUBuffer | undefined => {
      const target = contents && copier.mappable(contents.bytes);
      if (target) contents.copy(encoder, target);
      return target;
    };
    let header: GPUBuffer;
    let [before, after]: (GPUBuffer | undefined)[][] = [[], []];
    const hasRunOut = inErrorScopes(device, () => {
      const writes = this.#timestampWrites();
      const copyOutputs = (): void => {
        after = bindings.map((binding) => (binding.isOutput ? copy(binding) : undefined));
        header = this.#copyHeader(encoder, dispatch, writes);
      };
      pass.isolate(dispatch, writes, () => (before = bindings.map(copy)), copyOutputs);
    });
    const [immediates, scratch] = [immediatesOf(pass, device), copier.takeScratch()];
    const direct = dispatch.method === "dispatchWorkgroups" ? dispatch.args : undefined;

    const read = async (): Promise<Snapshot> => {
      scratch.forEach((buffer) => buffer.destroy());
      const contents = bindings.map(async ({ group, binding, description, contents }, index) => {
        const bytesOf = async (buffer?: GPUBuffer): Promise<Uint8Array | undefined> =>
          buffer && withoutPadding(await takeBytes(buffer), contents?.bytesPerWord);
        const both = await Promise.all([bytesOf(before![index]), bytesOf(after![index])]);
        return { group, binding, description, before: both[0], after: both[1] };
      });
      const [{ buffer }, ...all] = await Promise.all([takeBytes(header), ...contents]).catch(async () => {
        if (await hasRunOut) throw new OutOfMemory("the device had no memory for its copies, so its submission failed");
        throw new Error("the device was lost or destroyed before its copies were read");
      });
      if (!new Uint32Array(buffer, HEADER.mark, 1)[0])
        throw new Error("WebGPU refused its submission, so it did not run");
      const [start = 0n, end = 0n] = new BigUint64Array(buffer, HEADER.timestamps, 2);
      const counts = direct ?? new Uint32Array(buffer, HEADER.counts, 3);
      const workgroups = [0, 1, 2].map((axis) => Math.trunc(counts[axis] ?? 1));
      const nanoseconds = start > 0 && end >= start ? Number(end - start) : undefined;
      return { pipeline, workgroups, bindings: all, immediates, nanoseconds };
    };
    return () => new Promise((resolve) => void inErrorScopes(device, () => resolve(read())));
  }

  #timestampWrites(): GPUComputePassTimestampWrites | undefined {
    this.#querySet ??= this.createQuerySet?.({ label: OWN_LABEL, type: "timestamp", count: QUERY_COUNT });
    // Each pair is resolved in the encoder that writes it, so it can be used again.
    const first = (this.#nextQuery = (this.#nextQuery + 2) % QUERY_COUNT);
    return (
      this.#querySet && { querySet: this.#querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 }
    );
  }

  #copyHeader(encoder: GPUCommandEncoder, dispatch: Dispatch, writes?: GPUComputePassTimestampWrites): GPUBuffer {
    const { device, copier } = this;
    const header = copier.mappable(HEADER.size);
    if (writes) {
      encoder.resolveQuerySet(writes.querySet, writes.beginningOfPassWriteIndex!, 2, copier.scratch(16), 0);
      encoder.copyBufferToBuffer(copier.scratch(16), 0, header, HEADER.timestamps, 16);
    }
    // A dispatch cannot write to its own indirect buffer, so that is still as it was.
    if (dispatch.method === "dispatchWorkgroupsIndirect")
      copier.copyCounts(encoder, ...dispatch.args, header, HEADER.counts);
    if (!this.#mark) {
      this.#mark = device.createBuffer({ label: OWN_LABEL, size: 4, usage: BUFFER.COPY_SRC | BUFFER.COPY_DST });
      device.queue.writeBuffer(this.#mark, 0, Uint32Array.of(1));
    }
    encoder.copyBufferToBuffer(this.#mark, 0, header, HEADER.mark, 4);
    return header;
  }
}
