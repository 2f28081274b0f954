// What `readDataFiles` and `writeData` take and give.

import type { Diagnostic, TypeLayout } from "../bindings/data.js";
import type { Launch } from "../bindings/launch.js";
import type { NamedLaunch } from "../derived-types.js";
import type { DeviceChoice } from "../device.js";
import type { ReadFile } from "../files.js";

/** The options of {@link readDataFiles}. */
export interface ReadDataOptions {
  /** The device whose compiler gives the arguments' types. The default is `simulator`. */
  device?: DeviceChoice;
  /** Reads the launch's files. In Node the default reads from the working directory. */
  readFile?: ReadFile;
  /** Rejects the call with its reason, before the next file. */
  signal?: AbortSignal;
  /** Arguments that replace the launch's own, by name or by a field's path such as `params.n`. The launch's are then keyed by name. */
  args?: Record<string, unknown>;
}

/** A launch whose data files have been read. */
export interface LaunchWithData {
  /** Each file has become `data` and a `shape`, or an image. A list of arguments stays one, unless `args` was given. */
  launch: NamedLaunch;
  /** What was passed over or assumed in each file. */
  notes: Diagnostic[];
  /** The type of each argument and of each entry of `buffers`, by name. An image or a sampler has none. */
  types: Record<string, TypeLayout | undefined>;
}

/** The options of {@link writeData}. */
export interface WriteDataOptions {
  /** `bin` is the bytes as the kernel lays them out. */
  format: "csv" | "npy" | "png" | "bin";
  /** The argument's name. */
  name?: string;
  /** The argument's type, which vectors and structs need. */
  type?: TypeLayout;
  /** The launch that ran, whose inputs' shapes tell the result's. */
  launch?: Launch | NamedLaunch;
  /** The result's shape, rows first. */
  shape?: readonly number[];
  /** How the numbers make a PNG's pixels. By default it follows from their count and type. */
  pixels?: "grey" | "rgb" | "rgba" | "packed";
}

/** A result as a file. */
export interface WrittenData {
  bytes: Uint8Array;
  /** The shape that was written, rows first. */
  shape: number[];
  /** What the file lacks, such as values that a picture cannot hold. */
  notes: string[];
}
