// A launch as the core reads it, with the contents of the data files that it names.

import type { Diagnostic } from "../bindings/data.js";
import type { Launch } from "../bindings/launch.js";
import { readDataFiles } from "../data-files.js";
import type { ReadDataOptions } from "../data/options.js";
import type { Source } from "../files.js";
import { encodeLaunch, type EncodedLaunch } from "./encode.js";
import { CLObject } from "./object.js";
import type { CLDevice } from "./platform.js";

/** An inner object with the key `file`. A false match only costs time. UTF-16 matches once its zeros are removed. */
const NAMES_DATA_FILE = /[:[,]\s*\{[^{}]*"file"\s*:/;

interface Choices extends Pick<ReadDataOptions, "readFile" | "signal"> {
  device?: CLDevice | ReadDataOptions["device"];
  expect?: unknown;
}

/** `notes` say how the files were understood. */
export async function encodeWithData(
  launch: unknown,
  { device, readFile, signal, expect }: Choices,
): Promise<EncodedLaunch & { notes: Diagnostic[] }> {
  const encoded = encodeLaunch(launch, expect);
  if (!NAMES_DATA_FILE.test(new TextDecoder().decode(encoded.json).replaceAll("\0", "")))
    return { ...encoded, notes: [] };
  const options = { device: device instanceof CLObject ? undefined : device, readFile, signal };
  const loaded = await readDataFiles(launch as Launch | Source, options);
  return { ...encodeLaunch(loaded.launch, expect), notes: loaded.notes };
}
