// Watches a device's encoders and its queue, and offers each dispatch to the recordings.
//
// A device is watched once, and for good. While no recording listens, its encoders are left alone.

import { bindingsOf, bytesOf } from "./bindings.js";
import { OWN_LABEL } from "./copier.js";
import { define, intercept, observe } from "./intercept.js";
import { pipelines, watchObjects } from "./objects.js";
import { Pass, type Dispatch } from "./pass.js";
import { Snapshots, type Snapshot } from "./snapshot.js";

/** A dispatch that is being encoded. */
export interface Offer {
  /** All that name it, the most particular first. None is empty. */
  labels: string[];
  /** Dispatches of one frame have the same. */
  moment: unknown;
  /** The memory that a snapshot of it takes. */
  bytes: number;
  /** Why there can be none. */
  refusal?: string;
}

/** A recording's answer to an offer. */
export interface Claim {
  wantsSnapshot: boolean;
  submitted(snapshot?: Promise<Snapshot>): void;
  /** Its encoder has been collected, and was never submitted. */
  abandoned(): void;
}

export type Listener = (offer: Offer) => Claim | undefined;

interface Encoded {
  claims: Claim[];
  read?: () => Promise<Snapshot>;
}

const TIMESTAMPS = "timestamp-query";
const listenersByDevice = new WeakMap<GPUDevice, Set<Listener>>();
const encodedIn = new WeakMap<GPUCommandBuffer, Encoded[]>();
const unsubmitted = new FinalizationRegistry<Claim[]>((claims) => claims.forEach((claim) => claim.abandoned()));
let submissions = 0;

/** A document's timeline stands still during an animation frame. Where there is none, each submission is a frame. */
const currentMoment = (): unknown => globalThis.document?.timeline?.currentTime ?? submissions;

function watchEncoder(encoder: GPUCommandEncoder, listeners: Set<Listener>, snapshots: Snapshots): void {
  const encoded: Encoded[] = [];
  const debugGroups: string[] = [];
  let isFinished = false;

  function onDispatch(pass: Pass, dispatch: Dispatch): boolean {
    if (isFinished || !pass.pipeline || !listeners.size) return false;
    const pipeline = pipelines.get(pass.pipeline);
    const found = pipeline
      ? bindingsOf(pass, pipeline, snapshots.copier)
      : "its shader or pipeline was made before the capture began";
    const [bindings, refusal] = typeof found === "string" ? [[], found] : [found];
    const groups = [...debugGroups, ...pass.debugGroups].reverse();
    const names = [
      pass.pipeline.label,
      pipeline?.moduleLabel,
      ...groups,
      pass.label,
      pipeline?.entryPoint,
      encoder.label,
    ];
    const labels = names.filter((name): name is string => !!name);
    const offer = { labels, moment: currentMoment(), bytes: bytesOf(bindings), refusal };
    const entry: Encoded = { claims: [...listeners].flatMap((listener) => listener(offer) ?? []) };
    unsubmitted.register(entry, entry.claims, entry);
    if (pipeline && entry.claims.some((claim) => claim.wantsSnapshot))
      entry.read = snapshots.take(encoder, pass, dispatch, pipeline, bindings);
    encoded.push(entry);
    return !!entry.read;
  }

  intercept(encoder, "beginComputePass", (begin) => (...args) => {
    const pass = begin(...args);
    if (pass.label !== OWN_LABEL) new Pass(pass, args[0] ?? {}, begin, onDispatch);
    return pass;
  });
  observe(encoder, "pushDebugGroup", (_, label) => debugGroups.push(String(label)));
  observe(encoder, "popDebugGroup", () => debugGroups.pop());
  observe(encoder, "finish", (commands) => {
    isFinished = true;
    encodedIn.set(commands, encoded.splice(0));
  });
}

function onSubmitted(commands: GPUCommandBuffer): void {
  for (const entry of encodedIn.get(commands) ?? []) {
    unsubmitted.unregister(entry);
    const snapshot = entry.read?.();
    // A recording that has been cleared since does not ask how it ended.
    snapshot?.catch(() => {});
    entry.claims.forEach((claim) => claim.submitted(snapshot));
  }
  // Submitting it again is an error.
  encodedIn.delete(commands);
}

/** The functions that hear of the device's dispatches. */
export function listenersOf(device: GPUDevice): Set<Listener> {
  const known = listenersByDevice.get(device);
  if (known) return known;
  const listeners = new Set<Listener>();
  listenersByDevice.set(device, listeners);
  const createQuerySet = device.features.has(TIMESTAMPS) ? device.createQuerySet.bind(device) : undefined;
  const snapshots = new Snapshots(device, createQuerySet);
  watchObjects(device);
  observe(device, "createCommandEncoder", (encoder) => listeners.size && watchEncoder(encoder, listeners, snapshots));
  intercept(device.queue, "submit", (submit) => (given): undefined => {
    const all = [...given];
    submit(all);
    submissions++;
    all.forEach(onSubmitted);
  });
  return listeners;
}

/** Makes a device seem to lack the timestamps that only the capture has asked for. */
function hideTimestamps(device: GPUDevice): void {
  define(device, "features", new Set([...device.features].filter((feature) => feature !== TIMESTAMPS)));
  intercept(device, "createQuerySet", (create) => (descriptor) => {
    if (descriptor.type === "timestamp") throw new TypeError(`Timestamp queries need the feature "${TIMESTAMPS}".`);
    return create(descriptor);
  });
}

/** Tells `onDevice` of each device that comes from `gpu` from now on. They get timestamps if their adapter has them. */
export function watchGpu(gpu: GPU, onDevice: (device: GPUDevice) => void): void {
  intercept(gpu, "requestAdapter", (requestAdapter) => async (...args) => {
    const adapter = await requestAdapter(...args);
    if (!adapter) return adapter;
    intercept(adapter, "requestDevice", (requestDevice) => async (descriptor) => {
      // A replay runs on the package's own device.
      if (descriptor?.label === "clscope") return requestDevice(descriptor);
      const asked = [...(descriptor?.requiredFeatures ?? [])];
      const added: GPUFeatureName[] =
        adapter.features.has(TIMESTAMPS) && !asked.includes(TIMESTAMPS) ? [TIMESTAMPS] : [];
      const device = await requestDevice({ ...descriptor, requiredFeatures: [...asked, ...added] });
      onDevice(device);
      if (added.length) hideTimestamps(device);
      return device;
    });
    return adapter;
  });
}
