// The calls of the package that components make. A page that can start workers may send them there.

import { decodeSource, devices, inspect } from "../first-report.js";
import type * as api from "../index.js";
import type { Stepper } from "./debug/hooks.js";

/** The names of the package's functions that make up an {@link Engine}. */
export const ENGINE_CALLS = [
  "assist",
  "check",
  "compare",
  "configure",
  "debug",
  "decodeSource",
  "describeQueries",
  "deviceInfo",
  "devices",
  "emit",
  "exportProfile",
  "importProfile",
  "importProfiles",
  "importT1",
  "inspect",
  "log",
  "mark",
  "measureSubGroups",
  "predict",
  "run",
  "runProgram",
  "suggestLaunch",
  "suggestTuning",
  "tune",
  "webgpuStatus",
] as const;

/** What a {@link Session} computes with. These take and return data that can be sent to a worker, but for `debug`. */
export interface Engine extends Pick<typeof api, Exclude<(typeof ENGINE_CALLS)[number], "debug">> {
  /** Its session stays where it was made, and takes and returns such data itself. */
  debug: (...args: Parameters<typeof api.debug>) => Promise<Stepper>;
}

/** A call that downloads the rest of the API when it is first made. */
const later =
  (name: keyof Engine) =>
  async (...args: unknown[]): Promise<unknown> =>
    ((await import("../index.js"))[name] as (...args: unknown[]) => unknown)(...args);

/** Computes in the caller's thread, on the one wasm instance and device that the whole page shares. */
export const localEngine = {
  ...Object.fromEntries(ENGINE_CALLS.map((name) => [name, later(name)])),
  decodeSource,
  devices,
  inspect,
} as Engine;
