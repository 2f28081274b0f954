// The calls of the package that components make. A page that can start workers may send them there.

import { decodeSource, devices, inspect, webgpuStatus } from "../first-report.js";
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

/** Calls that download their module when they are first made. */
function later<Name extends keyof Engine>(names: readonly Name[], load: () => Promise<Record<Name, unknown>>): object {
  const call = async (name: Name, args: unknown[]): Promise<unknown> =>
    ((await load())[name] as (...args: unknown[]) => unknown)(...args);
  return Object.fromEntries(names.map((name) => [name, (...args: unknown[]) => call(name, args)]));
}

/** Computes in the caller's thread, on the one wasm instance and device that the whole page shares. */
export const localEngine = {
  ...later(ENGINE_CALLS, () => import("../index.js")),
  ...later(["check", "predict", "run", "suggestLaunch"], () => import("../launching.js")),
  decodeSource,
  devices,
  inspect,
  webgpuStatus,
} as Engine;
