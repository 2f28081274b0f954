// Decides which dispatches to keep, within a budget, and hands them out as launches.

import { messageOf } from "../errors.js";
import type { inspect, run } from "../index.js";
import { listenersOf, watchGpu, type Claim, type Listener, type Offer } from "./gpu/device.js";
import type { Pipeline } from "./gpu/objects.js";
import { OutOfMemory, type Snapshot } from "./gpu/snapshot.js";
import { launchOf, outputsOf, programOf, type Program } from "./launch.js";
import type { CapturedDispatch, CapturedLaunch, CaptureOptions, DroppedDispatches } from "./types.js";

/** The part of the package that is loaded when it is first needed. */
export interface Api {
  inspect: typeof inspect;
  run: typeof run;
}

/** No launch can stand for a dispatch. */
class Inexpressible extends Error {}

/** What has been recorded since the start, or since the last `clear`. */
class Tape {
  /** In order of submission. Each is `undefined` if it turns out to be dropped. */
  readonly dispatches: Promise<CapturedDispatch | undefined>[] = [];
  readonly dropped = new Map<string, DroppedDispatches>();
  /** These two include the dispatches that are encoded and not yet submitted. */
  bytes = 0;
  count = 0;
  frame = -1;
  moment: unknown;
  /** Another try would most likely fail another of the app's submissions. */
  hasRunOutOfMemory = false;
}

function checked({ maxBytes = 512 << 20, maxDispatches = 10_000, frames = [0, Infinity], label = "" }: CaptureOptions) {
  const isCount = (value: unknown): boolean => typeof value === "number" && value >= 0;
  if (!isCount(maxBytes)) throw new TypeError("`maxBytes` must be a number, 0 or more");
  if (!isCount(maxDispatches)) throw new TypeError("`maxDispatches` must be a number, 0 or more");
  if (!(Array.isArray(frames) && frames.length === 2 && frames.every(isCount) && frames[0] <= frames[1]))
    throw new TypeError("`frames` must be the first and the last to record, such as [10, 12]");
  if (typeof label !== "string" && !(label instanceof RegExp))
    throw new TypeError("`label` must be a string or a RegExp");
  return { maxBytes, maxDispatches, frames: frames as readonly [number, number], label };
}

/** The dispatches of a WebGPU app. It fires `change` when one has been read back or dropped, and when it is cleared. */
export class Recording extends EventTarget {
  readonly #options: Required<CaptureOptions>;
  /** Those of each device that is being recorded. */
  readonly #listening = new Set<Set<Listener>>();
  readonly #listener: Listener = (offer) => this.#claim(offer);
  readonly #programs = new WeakMap<Pipeline, Promise<Program>>();
  #tape = new Tape();
  #isStopped = false;

  /** @internal */
  constructor(
    source: GPUDevice | GPU,
    options: CaptureOptions,
    /** @internal */
    readonly loadApi: () => Promise<Api>,
  ) {
    super();
    this.#options = checked(options);
    const listen = (device: GPUDevice): void => {
      const listeners = listenersOf(device);
      if (!this.#isStopped) this.#listening.add(listeners.add(this.#listener));
    };
    const given = Object(source) as object;
    if ("createCommandEncoder" in given) listen(given as GPUDevice);
    else if ("requestAdapter" in given) watchGpu(given as GPU, listen);
    else throw new TypeError("capture takes a GPUDevice, or `navigator.gpu`");
  }

  /** What was left out so far, by reason. */
  get dropped(): DroppedDispatches[] {
    return Array.from(this.#tape.dropped.values(), (dropped) => ({ ...dropped }));
  }

  /** Those that have been submitted so far, in order, once they have run. This needs no wasm. */
  async dispatches(): Promise<CapturedDispatch[]> {
    return (await Promise.all(this.#tape.dispatches)).filter((dispatch) => !!dispatch);
  }

  /** A launch for each dispatch that has been submitted so far, in order. It warns on the console of any that are dropped. */
  async launches(): Promise<CapturedLaunch[]> {
    const launches: CapturedLaunch[] = [];
    for (const dispatch of await this.dispatches()) {
      try {
        launches.push(await dispatch.launch());
      } catch (error) {
        if (!(error instanceof Inexpressible)) throw error;
      }
    }
    for (const { count, label, reason } of this.dropped)
      console.warn(
        `clscope: left out ${count === 1 ? "a dispatch" : `${count} dispatches`}${label && ` (${label})`}: ${reason}`,
      );
    return launches;
  }

  /** Forgets all that is recorded, so that the budget and the count of frames start again. */
  clear(): void {
    this.#tape = new Tape();
    this.dispatchEvent(new Event("change"));
  }

  /** Records no dispatch that is encoded from now on. What is recorded stays. */
  stop(): void {
    this.#isStopped = true;
    this.#listening.forEach((listeners) => listeners.delete(this.#listener));
    this.#listening.clear();
  }

  #claim({ labels, moment, bytes, refusal }: Offer): Claim | undefined {
    const [tape, { label, frames, maxBytes, maxDispatches }] = [this.#tape, this.#options];
    if (moment !== tape.moment) [tape.moment, tape.frame] = [moment, tape.frame + 1];
    const matches = (text: string): boolean =>
      typeof label === "string" ? text.includes(label) : text.search(label) >= 0;
    if (tape.frame < frames[0] || tape.frame > frames[1] || (label && !labels.some(matches))) return undefined;

    const facts = { label: labels[0] ?? "", labels, frame: tape.frame, bytes };
    if (tape.hasRunOutOfMemory) refusal ??= "the device had no memory for the copies of an earlier one";
    if (tape.count >= maxDispatches) refusal ??= `\`maxDispatches\` is ${maxDispatches}`;
    if (tape.bytes + bytes > maxBytes) refusal ??= `its copies do not fit in what is left of \`maxBytes\`, ${maxBytes}`;
    if (refusal)
      return { wantsSnapshot: false, submitted: () => this.#drop(tape, facts.label, refusal), abandoned() {} };

    tape.count++;
    tape.bytes += bytes;
    const abandoned = (): void => {
      tape.count--;
      tape.bytes -= bytes;
    };
    const submitted = (snapshot?: Promise<Snapshot>): void => {
      const dispatch = snapshot!.then(
        (taken) => this.#dispatchOf(tape, facts, taken),
        (error) => {
          tape.bytes -= bytes;
          tape.hasRunOutOfMemory ||= error instanceof OutOfMemory;
          this.#drop(tape, facts.label, messageOf(error));
          return undefined;
        },
      );
      tape.dispatches.push(dispatch);
      void dispatch.then(() => this.dispatchEvent(new Event("change")));
    };
    return { wantsSnapshot: true, submitted, abandoned };
  }

  #drop({ dropped }: Tape, label: string, reason: string): void {
    const { count = 0, label: first = label } = dropped.get(reason) ?? {};
    dropped.set(reason, { reason, count: count + 1, label: first });
    // The app may be in the middle of a call.
    queueMicrotask(() => this.dispatchEvent(new Event("change")));
  }

  #dispatchOf(
    tape: Tape,
    facts: Pick<CapturedDispatch, "label" | "labels" | "frame" | "bytes">,
    snapshot: Snapshot,
  ): CapturedDispatch {
    const { pipeline, workgroups, nanoseconds } = snapshot;
    let isDropped = false;
    const derive = async <T>(make: (program: Program) => T): Promise<T> => {
      const program = await this.#programOf(pipeline);
      try {
        return make(program);
      } catch (error) {
        if (!isDropped) this.#drop(tape, facts.label, messageOf(error));
        isDropped = true;
        throw new Inexpressible(`This dispatch has no launch: ${messageOf(error)}`);
      }
    };
    return {
      ...facts,
      workgroups,
      ms: nanoseconds === undefined ? undefined : { value: nanoseconds / 1e6, origin: "measured" },
      launch: () => derive((program) => launchOf(snapshot, program, facts.label)),
      outputs: () => derive((program) => outputsOf(snapshot, program)),
    };
  }

  /** A failure here is the download's or the page's policy's, so it is not kept. */
  #programOf(pipeline: Pipeline): Promise<Program> {
    const program = this.#programs.get(pipeline) ?? this.loadApi().then((api) => programOf(pipeline, api.inspect));
    this.#programs.set(pipeline, program);
    program.catch(() => this.#programs.delete(pipeline));
    return program;
  }
}
