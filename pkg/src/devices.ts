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

async function ask<Answer>(name: string, choice: DeviceChoice | undefined, ...args: unknown[]): Promise<Answer> {
  const [core, device] = await Promise.all([loadSmall(), resolveDevice(choice, "webgpu-baseline")]);
  return core.call(name, device, ...args);
}

/** The live device if there is one, the simulator, and every model. */
export async function devices(): Promise<DeviceSummary[]> {
  const [core, live] = await Promise.all([loadSmall(), findLiveDevice()]);
  return core.call("devices", live?.facts);
}

/** What clinfo would print for a device. The default device is that of `inspect`. */
export function deviceInfo(device?: DeviceChoice, { form = "human" }: DeviceInfoOptions = {}): Promise<string> {
  return ask("device_info", device, form);
}

/** A device as data, which stands for it on any machine. */
export function exportProfile(device?: DeviceChoice): Promise<Profile> {
  return ask("export_profile", device);
}

/** Reads and checks a profile's file, or the output of `clinfo --raw` or `clinfo --json`. */
export async function importProfile(file: Source): Promise<Profile> {
  return (await loadSmall()).call("export_profile", { profile: toBytes(file, "the profile") });
}
