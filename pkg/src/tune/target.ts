// What the calls of this folder share: the device to tune for, and the reader of files.

import type { full } from "../bindings/exports.js";
import type { DeviceChoice } from "../device.js";
import { includeReader, nodeReadFile, type ReadFile } from "../files.js";
import { findLiveDevice } from "../gpu/live.js";
import { openDevice, type CLDevice } from "../objects/platform.js";
import type { Runtime } from "../objects/runtime.js";

/** As for `predict`. */
const DEFAULT_MODEL = "nvidia-sm90";

export async function readerOf(readFile?: ReadFile): Promise<full.ReadHeader> {
  return includeReader(undefined, readFile ?? (await nodeReadFile()));
}

export async function openTarget(
  choice: CLDevice | DeviceChoice | undefined,
): Promise<{ runtime: Runtime; settings: full.TuneSettings }> {
  const { runtime, handle: device } = await openDevice(choice ?? ((await findLiveDevice()) ? "webgpu" : DEFAULT_MODEL));
  return { runtime, settings: { device, simulator: (await openDevice("simulator")).handle } };
}
