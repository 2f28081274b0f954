// How long a launch would take on a model of a GPU.

import type { Prediction } from "./bindings/data.js";
import type { Launch } from "./bindings/launch.js";
import type { NamedLaunch, WithTypedSizes } from "./derived-types.js";
import { resolveDevice, type DeviceChoice } from "./device.js";
import { includeReader, nodeReadFile, type ReadFile, type Source } from "./files.js";
import { encodeWithData } from "./objects/encode-data.js";
import { withSimulator } from "./wasm/modules.js";

/** The model whose predictions have been compared with most measurements. */
const DEFAULT_DEVICE = "nvidia-sm90";

/** The options of `predict`. */
export interface PredictOptions {
  /** A model of an AMD, NVIDIA or Intel GPU, or a profile with a `speed`. The default is `nvidia-sm90`, the H100. */
  device?: DeviceChoice;
  /** Reads the launch's `file`, its headers and its data files. In Node the default reads from the working directory. */
  readFile?: ReadFile;
  /** Rejects the call with its reason, unless the prediction has started. */
  signal?: AbortSignal;
}

/**
 * Predicts a launch's time, what bounds it, and each line's share. It needs no GPU, and makes no buffer that has a
 * `fill`, so the launch may be of any size that the device holds. It rejects with a `CLError` where `run` would, and
 * for a device whose speed is unknown.
 */
export async function predict(
  launch: WithTypedSizes<Launch> | WithTypedSizes<NamedLaunch> | Source,
  { device = DEFAULT_DEVICE, readFile, signal }: PredictOptions = {},
): Promise<Prediction> {
  const resolved = await resolveDevice(device, DEFAULT_DEVICE);
  const { json, attachments, notes } = await encodeWithData(launch, { device, readFile, signal });
  const read = includeReader(undefined, readFile ?? (await nodeReadFile()));
  const prediction = await withSimulator(({ wasm }) => {
    signal?.throwIfAborted();
    return wasm.predict(json, attachments, read, resolved);
  });
  prediction.diagnostics.unshift(...notes);
  return prediction;
}
