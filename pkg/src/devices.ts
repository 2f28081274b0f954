// Lists and describes devices.

import type { ClinfoForm, DeviceSummary, Profile } from "./bindings/data.js";
import { withDevice, type DeviceChoice } from "./device.js";
import { toBytes, type Source } from "./files.js";
import { findLiveDevice } from "./gpu/live.js";
import { loadInspector, withReader } from "./wasm/modules.js";

export interface DeviceInfoOptions {
  /** Which of clinfo's forms: its usual one, `--raw` or `--json`. */
  form?: ClinfoForm;
}

export interface ImportOptions {
  /**
   * Which of clinfo's devices to take: its number, counting GPUs first and from 1, or part of its name. By default the
   * first GPU, unless it is integrated and another is not.
   */
  gpu?: number | string;
}

/** The live device if there is one, the simulator, and every model. */
export async function devices(): Promise<DeviceSummary[]> {
  const [core, live] = await Promise.all([loadInspector(), findLiveDevice()]);
  return core.wasm.devices(live?.facts);
}

/** One device, as `devices` and reports describe it. The default device is that of `inspect`. */
export async function describeDevice(device?: DeviceChoice): Promise<DeviceSummary> {
  return withDevice(device, (wasm, resolved) => wasm.describe_device(resolved));
}

/** What clinfo would print for a device. The default device is that of `inspect`. */
export async function deviceInfo(device?: DeviceChoice, { form = "human" }: DeviceInfoOptions = {}): Promise<string> {
  return withDevice(device, (wasm, resolved) => wasm.device_info(resolved, form));
}

/** A device as data, which stands for it on any machine. */
export async function exportProfile(device?: DeviceChoice): Promise<Profile> {
  return withDevice(device, (wasm, resolved) => wasm.export_profile(resolved));
}

/** Reads and checks a profile's file, or the output of clinfo. Of several GPUs, `sources` says which was taken. */
export async function importProfile(file: Source, { gpu }: ImportOptions = {}): Promise<Profile> {
  const device = { profile: toBytes(file, "the profile"), gpu: gpu?.toString() };
  return withReader(await loadInspector(), (wasm) => wasm.export_profile(device));
}

/** Every device in a file that `importProfile` reads, GPUs first. */
export async function importProfiles(file: Source): Promise<Profile[]> {
  const profile = toBytes(file, "the profile");
  return withReader(await loadInspector(), (wasm) => wasm.import_profiles(profile));
}
