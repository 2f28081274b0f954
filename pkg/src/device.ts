// From the ways in which a caller names a device to the one form that the core takes.

import { CODES } from "./bindings/error-codes.js";
import type { Language, Profile } from "./bindings/data.js";
import type { small } from "./bindings/exports.js";
import type { ProfilePatch } from "./derived-types.js";
import { CLError } from "./errors.js";
import { nodeReadFile, toBytes } from "./files.js";
import { findLiveDevice, liveDevice } from "./gpu/live.js";
import type { InspectorExports } from "./wasm/core.js";
import { loadInspector, withReader } from "./wasm/modules.js";

/** A device's id, a profile, or in Node the path of a profile or of clinfo's output, where `#2` may pick a GPU. */
export type DeviceChoice = string | Profile | ProfilePatch;

type ResolvedDevice = small.ResolvedDevice;

const LIVE_ID = "webgpu";

/** @internal */
export const looksLikePath = (name: string): boolean => /[/\\.]/.test(name);

async function readProfile(path: string): Promise<ResolvedDevice> {
  const readFile = await nodeReadFile();
  const whole = readFile?.(path);
  if (whole !== undefined) return { profile: toBytes(whole) };
  // No file has the whole name, so a last `#…` may pick one of the file's GPUs.
  const [, start, gpu] = /^(.+)#([^#]+)$/.exec(path) ?? [];
  const file = start === undefined ? undefined : readFile?.(start);
  if (file !== undefined) return { profile: toBytes(file), gpu };
  const problem = readFile ? "there is no such file" : "outside Node, pass the profile as an object";
  throw new CLError(CODES.INVALID_DEVICE, `cannot read the profile ${path}: ${problem}`);
}

/** @internal With no choice, the live device if there is one, and otherwise `fallback`. */
export async function resolveDevice(choice: DeviceChoice | undefined, fallback: string): Promise<ResolvedDevice> {
  if (choice === undefined || choice === null) {
    const live = await findLiveDevice();
    return live ? { adapter: live.facts } : { id: fallback };
  }
  if (typeof choice !== "string") return { profile: toBytes(JSON.stringify(choice) ?? "") };
  if (choice === LIVE_ID) return { adapter: (await liveDevice()).facts };
  return looksLikePath(choice) ? readProfile(choice) : { id: choice };
}

/** @internal Makes `call` with the device to report on. `language` is as for `loadInspector`. */
export async function withDevice<Result>(
  choice: DeviceChoice | undefined,
  call: (wasm: InspectorExports, device: ResolvedDevice) => Result,
  { language, signal }: { language?: Language; signal?: AbortSignal } = {},
): Promise<Result> {
  // The module downloads while the adapter is found.
  const [device, core] = await Promise.all([resolveDevice(choice, "webgpu-baseline"), loadInspector(language)]);
  return withReader(core, (wasm) => call(wasm, device), signal);
}
