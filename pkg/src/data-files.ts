// Data files in and out of launches. The readers and writers, in `data`, are loaded when first used.

import type { Launch } from "./bindings/launch.js";
import type { LaunchWithData, ReadDataOptions, WriteDataOptions, WrittenData } from "./data/options.js";
import type { NamedLaunch } from "./derived-types.js";
import { invalidValue, messageOf } from "./errors.js";
import type { Source } from "./files.js";
import type { NamedContents } from "./launch-arguments.js";

/**
 * Reads the CSV, `.npy`, picture and binary files that a launch names as `{ file }`, each for its parameter's type.
 * `run` and `check` do this themselves. The launch may lack its range and some arguments, for `suggestLaunch` to add.
 */
export async function readDataFiles(
  launch: Launch | NamedLaunch | Source,
  options: ReadDataOptions = {},
): Promise<LaunchWithData> {
  return (await import("./data/launch.js")).readLaunchFiles(launch, options);
}

/** Writes one buffer or image of a result as CSV, `.npy`, PNG or bare values. */
export async function writeData(contents: NamedContents, options: WriteDataOptions): Promise<WrittenData> {
  const { writeContents } = await import("./data/write.js");
  try {
    return writeContents(contents, options);
  } catch (error) {
    throw invalidValue(`cannot save ${options.name ? `\`${options.name}\`` : "the result"}: ${messageOf(error)}`);
  }
}
