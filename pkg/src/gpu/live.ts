// The live device: one GPUDevice that all callers share, or the application's own.

import { CODES } from "../bindings/error-codes.js";
import type { AdapterFacts, SubGroupProbe } from "../bindings/data.js";
import { CLError, invalidValue, messageOf } from "../errors.js";
import { renewable } from "../renewable.js";
import { requestAdapter } from "./adapter.js";
import { probeSubGroups } from "./probe.js";

/** The limits that bind a kernel. We ask for the most that the adapter has of each. */
const LIMITS = [
  "maxBindGroups",
  "maxBufferSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupSizeY",
  "maxComputeWorkgroupSizeZ",
  "maxComputeWorkgroupStorageSize",
  "maxComputeWorkgroupsPerDimension",
  "maxSampledTexturesPerShaderStage",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxStorageTexturesPerShaderStage",
  "maxUniformBufferBindingSize",
  "maxUniformBuffersPerShaderStage",
] as const;

const FEATURES: GPUFeatureName[] = [
  "bgra8unorm-storage",
  "float32-filterable",
  "shader-f16",
  "subgroups",
  "texture-formats-tier1",
  "texture-formats-tier2",
  "timestamp-query",
];

/** A work-group that every device can launch. It has three dimensions, since some GPUs make sub-groups of tiles. */
const PROBED_GROUP: SubGroupProbe["local"] = [16, 4, 2];

export interface LiveDevice {
  readonly device: GPUDevice;
  readonly facts: AdapterFacts;
  isLost: boolean;
}

/** Whether kernels can run on a GPU here. */
export interface WebGpuStatus {
  available: boolean;
  /** Why not, and what to change. */
  reason?: string;
}

const limitsOf = ({ limits }: GPUAdapter | GPUDevice): Record<string, number> =>
  Object.fromEntries(LIMITS.map((name) => [name, limits[name]]));

/** `info` is missing where a browser is too old to have `GPUDevice.adapterInfo`. */
async function describe(device: GPUDevice, info: GPUAdapterInfo | undefined): Promise<LiveDevice> {
  const facts: AdapterFacts = {
    vendor: info?.vendor,
    architecture: info?.architecture,
    device: info?.device,
    description: info?.description,
    subgroupMinSize: info?.subgroupMinSize,
    subgroupMaxSize: info?.subgroupMaxSize,
    features: FEATURES.filter((feature) => device.features.has(feature)),
    limits: limitsOf(device),
  };
  const live = { device, facts, isLost: false };
  void device.lost.then(() => (live.isLost = true));
  facts.probe = (await probeSubGroups(device, PROBED_GROUP)) ?? undefined;
  return live;
}

/** The device, or the reason why there is none. An adapter grants only one device, so each needs a new one. */
async function open(mayRetry = true): Promise<LiveDevice | string> {
  const adapter = await requestAdapter();
  if (typeof adapter === "string") return adapter;
  const requiredFeatures = FEATURES.filter((feature) => adapter.features.has(feature));
  try {
    const device = await adapter.requestDevice({
      label: "clscope",
      requiredFeatures,
      requiredLimits: limitsOf(adapter),
    });
    const live = await describe(device, adapter.info);
    if (!live.isLost) return live;
    // An adapter that has expired, or cannot make a device, gives one that is already lost.
    return mayRetry ? await open(false) : `the WebGPU adapter made a lost device: ${(await device.lost).message}`;
  } catch (error) {
    return `the WebGPU adapter refused to make a device: ${messageOf(error)}`;
  }
}

let hasHadDevice = false;

// A GPU that has just been lost may take a while to come back, so only a first refusal is final.
const shared = /* @__PURE__ */ renewable(
  async () => {
    const live = await open();
    hasHadDevice ||= typeof live !== "string";
    return live;
  },
  (live) => (typeof live === "string" ? !hasHadDevice : !live.isLost),
);

const adopted = /* @__PURE__ */ new WeakMap<GPUDevice, Promise<LiveDevice>>();

/** The shared device, if there is one. */
export async function findLiveDevice(): Promise<LiveDevice | undefined> {
  const live = await shared();
  return typeof live === "string" ? undefined : live;
}

/** The application's `device`, or else the shared one, which is replaced after it is lost. */
export async function liveDevice(device?: GPUDevice): Promise<LiveDevice> {
  if (device !== undefined) {
    if (typeof device?.createComputePipeline !== "function") throw invalidValue("expected a GPUDevice");
    if (!adopted.has(device)) adopted.set(device, describe(device, device.adapterInfo));
    return adopted.get(device)!;
  }
  const live = await shared();
  if (typeof live !== "string") return live;
  const others = "`simulator` and `webgpu-baseline` need no GPU";
  throw new CLError(CODES.DEVICE_NOT_AVAILABLE, `the \`webgpu\` device is not available: ${live}. ${others}`);
}

/** Tells whether there is a live device, without loading any wasm. */
export async function webgpuStatus(): Promise<WebGpuStatus> {
  const live = await shared();
  return typeof live === "string" ? { available: false, reason: live } : { available: true };
}

/**
 * Runs one work-group of size `local` on the live device, and tells which work-items shared a sub-group.
 * `null` if there is no such device, it has no sub-groups, or the group is past its limits.
 */
export async function measureSubGroups(local: readonly number[]): Promise<SubGroupProbe | null> {
  const isSize = (size: number): boolean => Number.isInteger(size) && size > 0;
  if (!(local?.length >= 1 && local.length <= 3 && local.every(isSize))) {
    throw invalidValue("`local` must be one to three positive whole numbers");
  }
  const [x = 1, y = 1, z = 1] = local;
  const live = await findLiveDevice();
  return live ? probeSubGroups(live.device, [x, y, z]) : null;
}
