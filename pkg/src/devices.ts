// Lists and describes devices.

import { resolveDevice, type DeviceChoice } from "./device.js";
import { toBytes, type Source } from "./files.js";
import { findLiveDevice } from "./gpu/live.js";
import type { DeviceSummary, Profile } from "./report.js";
import { loadSmall } from "./wasm/modules.js";

export interface DeviceInfoOptions {
  /** Which of clinfo's forms: its usual one, `--raw` or `--json`. */
  form?: "human" | "raw" | "json";
}

export interface ImportOptions {
  /**
   * Which of clinfo's devices to take: its number, counting GPUs first and from 1, or part of its name. By default the
   * first GPU, unless it is integrated and another is not.
   */
  gpu?: number | string;
}

async function ask<Answer>(name: string, choice: DeviceChoice | undefined, ...args: unknown[]): Promise<Answer> {
  const [core, device] = await Promise.all([loadSmall(), resolveDevice(choice, "webgpu-baseline")]);
  return core.call(name, device, ...args);
}

/** The live device if there is one, the simulator, and every model. */
export async function devices(): Promise<DeviceSummary[]> {
  const [core, live] = await Promise.all([loadSmall(), findLiveDevice()]);
  return core.call("devices", live?.facts);
}

/** One device, as `devices` and reports describe it. The default device is that of `inspect`. */
export function describeDevice(device?: DeviceChoice): Promise<DeviceSummary> {
  return ask("describe_device", device);
}

/** What clinfo would print for a device. The default device is that of `inspect`. */
export function deviceInfo(device?: DeviceChoice, { form = "human" }: DeviceInfoOptions = {}): Promise<string> {
  return ask("device_info", device, form);
}

/** A device as data, which stands for it on any machine. */
export function exportProfile(device?: DeviceChoice): Promise<Profile> {
  return ask("export_profile", device);
}

/** Reads and checks a profile's file, or the output of clinfo. Of several GPUs, `sources` says which was taken. */
export async function importProfile(file: Source, { gpu }: ImportOptions = {}): Promise<Profile> {
  return (await loadSmall()).call("export_profile", { profile: toBytes(file, "the profile"), gpu: gpu?.toString() });
}

/** Every device in a file that `importProfile` reads, GPUs first. */
export async function importProfiles(file: Source): Promise<Profile[]> {
  return (await loadSmall()).call("import_profiles", toBytes(file, "the profile"));
}
