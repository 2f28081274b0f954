// Public types that are stated in terms of the generated ones.

import type { Position, Profile } from "./bindings/data.js";
import type { Launch, LaunchResult, LaunchStep, TuningSpace } from "./bindings/launch.js";
import type { LaunchArgument, NamedArgument, NamedContents } from "./launch-arguments.js";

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

/** A launch or a step, whose sizes may also be typed arrays. */
export type WithTypedSizes<Sized> = Omit<Sized, "global" | "local" | "grid" | "block" | "offset"> & {
  [Size in keyof Sized & ("global" | "local" | "grid" | "block" | "offset")]?: ArrayLike<number | bigint>;
};

/** A launch whose arguments are keyed by parameter, or in WGSL by variable, and take their types from the kernel. */
export type NamedLaunch = Omit<Launch, "args" | "buffers" | "steps"> & {
  args?: Record<string, NamedArgument>;
  buffers?: Record<string, NamedArgument>;
  steps?: (Omit<WithTypedSizes<LaunchStep>, "args"> & { args?: Record<string, NamedArgument> | LaunchArgument[] })[];
};

/** A launch or a step, whose sizes and arguments may hold expressions of the parameters, such as `"2048 / TILE"`. */
export type WithExpressions<Sized> = Omit<Sized, "global" | "local" | "grid" | "block" | "offset" | "args"> & {
  [Size in "global" | "local" | "grid" | "block" | "offset"]?: readonly (number | string)[];
} & { args?: Record<string, unknown> | readonly unknown[] };

/** What `tune` searches: a launch with parameters. */
export type TunableLaunch = WithExpressions<Omit<Launch, "buffers" | "shared" | "steps">> & {
  tune: TuningSpace;
  shared?: number | string;
  buffers?: Record<string, unknown>;
  steps?: WithExpressions<LaunchStep>[] | NamedLaunch["steps"];
};

/** The result of a {@link NamedLaunch}. Its `args` is keyed as the launch's is, with null for what declares no buffer. */
export type NamedResult = Omit<LaunchResult, "args" | "buffers"> & {
  args: Record<string, NamedContents | null>;
  buffers?: Record<string, NamedContents>;
};

/** What `check` gives for a {@link NamedLaunch}. */
export type NamedCheckResult = NamedResult & Pick<CheckResult, "findings" | "trace">;
