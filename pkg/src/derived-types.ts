// Public types that are stated in terms of the generated ones.

import type { Position, Profile } from "./bindings/data.js";
import type { LaunchResult } from "./bindings/launch.js";

/** A profile written as changes to the model that `extends` names. `null` removes a field. */
export type ProfilePatch = { version: 1; id: string; extends: string } & {
  [Field in keyof Profile]?: Profile[Field] extends string | number | string[] | undefined
    ? Profile[Field] | null
    : Partial<Profile[Field]> | null;
};

/** The place in the source of an access or a barrier in a `Trace`. */
export type TracePlace = Position;

/** What `check` gives: a launch's result, in which `findings` and `trace` are always present. */
export type CheckResult = LaunchResult & Required<Pick<LaunchResult, "findings" | "trace">>;
