// A launch file as a setup. An embed does this for its first report, before it has the full wasm module that reads
// launches. So this refuses only what a setup would drop or misread, and leaves every other rule to `run`.

import { LAUNCH_FIELDS, LAUNCH_VERSION } from "../bindings/launch-format.js";
import { messageOf } from "../errors.js";
import type { Launch, TunableLaunch } from "../index.js";
import { parseJson } from "../json.js";
import type { Engine } from "./engine.js";
import type { GivenValue } from "./project/project.js";
import { isRecord, mapEntries, own } from "./project/records.js";
import { product } from "./range.js";
import type { LocalArgument, Setup } from "./setup.js";

const isObject = (value: unknown): value is object => typeof value === "object" && !!value && !Array.isArray(value);

/** Reads a launch's JSON. Throws if `text` is not an object, or has an unknown field or version. */
export function parseLaunch(text: string): Launch {
  let launch: Launch;
  try {
    launch = parseJson(text) as Launch;
  } catch (error) {
    throw new Error(`The launch cannot be read: ${messageOf(error)}.`, { cause: error });
  }
  if (!isObject(launch)) throw new Error("The launch must be a JSON object.");
  const version: unknown = launch.version ?? LAUNCH_VERSION;
  if (version !== LAUNCH_VERSION)
    throw new Error(`The launch's version is not ${LAUNCH_VERSION}, which is the one known here.`);
  const unknown = Object.keys(launch).find((name) => !LAUNCH_FIELDS.includes(name));
  if (unknown) throw new Error(`A launch has no field "${unknown}".`);
  return launch;
}

function validate({ steps, link, global, local, offset, args = [] }: Launch): void {
  if (steps) throw new Error("A launch with steps cannot be shown. Give each kernel a launch of its own.");
  if (link?.length) throw new Error("A launch that links several sources cannot be shown. Use the command line.");
  for (const [name, sizes] of Object.entries({ global, local, offset })) {
    const isValid = Array.isArray(sizes) && sizes.length >= 1 && sizes.length <= 3 && sizes.every(Number.isSafeInteger);
    if (sizes !== undefined && !isValid)
      throw new Error(`The launch's "${name}" must be an array of one to three whole numbers.`);
  }
  if (isRecord(args)) return;
  if (!Array.isArray(args)) throw new Error(`The launch's "args" must be an array or an object.`);
  const faulty = args.findIndex((argument) => !isObject(argument));
  if (faulty >= 0) throw new Error(`Argument ${faulty} of the launch must be an object.`);
}

/** Whole 32-bit words for each work-item are almost always an array that is indexed by the local id. */
function localArgumentOf(bytes: number, local: number[] | undefined): LocalArgument {
  const each = local ? bytes / product(local) : NaN;
  return each % 4 === 0 ? { bytes: each, perItem: true } : { bytes, perItem: false };
}

/** Whether `value`, or a pointer inside it, names one of a launch's `buffers`. */
export function usesBuffer(value: unknown): boolean {
  if (typeof value !== "object" || !value || ArrayBuffer.isView(value)) return false;
  return (isRecord(value) && typeof value.use === "string") || Object.values(value).some(usesBuffer);
}

/** All of a setup that a launch gives, except its source. Throws if the launch has `steps`. */
export function setupFromLaunch(launch: Launch & Pick<Setup, "expect">): Partial<Setup> {
  validate(launch);
  const { kernel, includes, language, offset, repeat, expect, buffers, variables, grid, block, shared } = launch;
  const axes = grid && block && Array.from({ length: Math.max(grid.length, block.length) }, (_, axis) => axis);
  const local = axes?.map((axis) => block?.[axis] ?? 1) ?? launch.local ?? block;
  const global = axes?.map((axis) => (grid?.[axis] ?? 1) * (block?.[axis] ?? 1)) ?? launch.global;
  const instances = launch.instantiate?.map((name) => `-instantiate="${name}"`) ?? [];
  const overrides = Object.entries(launch.overrides ?? {}).map(([name, value]) => `-D${name}=${value}`);
  const options =
    [launch.options ?? [], overrides, instances, shared === undefined ? [] : `-shared=${shared}`].flat().join(" ") ||
    undefined;
  const isPlainUse = (value: unknown): boolean => isRecord(value) && "use" in value && Object.keys(value).length === 1;
  const keepsBuffers = [...Object.values(launch.args ?? {}).filter((it) => !isPlainUse(it)), buffers, variables].some(
    usesBuffer,
  );
  const memory = keepsBuffers || variables ? { variables, buffers: keepsBuffers ? buffers : undefined } : undefined;
  const args = new Map<string, GivenValue>();
  const localArgs: Record<number, LocalArgument> = {};
  /** A setup has no shared buffers, so the first argument that uses one declares it. */
  const firstUsers = new Map<string, string>();
  for (const [key, argument] of Object.entries<GivenValue>(launch.args ?? {})) {
    const form = isRecord(argument) && Object.keys(argument).length === 1 ? argument : {};
    if (typeof form.local === "number") {
      const size = localArgumentOf(form.local, local);
      if (Array.isArray(launch.args)) localArgs[Number(key)] = size;
      else args.set(key, { local: size.bytes, perItem: size.perItem });
    } else if (typeof form.use === "string" && !keepsBuffers) {
      const first = firstUsers.get(form.use);
      args.set(key, first ? { sameAs: first } : (own(buffers, form.use) ?? argument));
      firstUsers.set(form.use, first ?? key);
    } else {
      args.set(key, argument);
    }
  }
  const expected = isRecord(expect?.args) && mapEntries(expect.args, (key, it) => [firstUsers.get(key) ?? key, it]);
  const sizes = { global, local, offset, repeat };
  const values = {
    args: Object.fromEntries(args),
    localArgs,
    memory,
    expect: expected ? { ...expect, args: expected } : expect,
  };
  return { kernel, options, includes, language, ...sizes, ...values };
}

/**
 * As {@link setupFromLaunch}, for a launch with `tune` that holds its `source`. The setup is its baseline's, and has the
 * source too, since that may have been given the baseline's values.
 */
export async function setupFromTunable(launch: TunableLaunch, engine: Engine): Promise<Partial<Setup>> {
  const [{ choicesIn }, plain] = await Promise.all([import("./tune/choices.js"), engine.configure(launch)]);
  return { ...setupFromLaunch(plain as Launch), source: plain.source, tuning: choicesIn(launch, 0) };
}
