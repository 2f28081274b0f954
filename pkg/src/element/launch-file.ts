// A launch file as a setup. The core reads launches only in the full module, which an embed must not need for its first
// report. So what a setup would pass over or misread is refused here, and all else is left to `run`.

import { messageOf } from "../errors.js";
import type { Launch, LaunchArgument } from "../index.js";
import { product } from "./range.js";
import type { LocalArgument, Setup } from "./setup.js";

/** A test compares these with the core's. */
const FIELDS = `version source file fileName language options includes overrides kernel global local offset args repeat
  buffers steps about expect $schema`.split(/\s+/);

const isObject = (value: unknown): value is object => typeof value === "object" && !!value && !Array.isArray(value);

/** The launch in the JSON `text`, which must have one step. Throws the reason if there is none. */
export function parseLaunch(text: string): Launch {
  let launch: Launch;
  try {
    launch = JSON.parse(text) as Launch;
  } catch (error) {
    throw new Error(`The launch cannot be read: ${messageOf(error)}.`, { cause: error });
  }
  if (!isObject(launch)) throw new Error("The launch must be a JSON object.");
  if ((launch.version ?? 1) !== 1) throw new Error("The launch's version is not 1, which is the one known here.");
  const unknown = Object.keys(launch).find((name) => !FIELDS.includes(name));
  if (unknown) throw new Error(`A launch has no field "${unknown}".`);
  return launch;
}

function validate({ steps, global, local, offset, args = [] }: Launch): void {
  if (steps) throw new Error("A launch with steps cannot be shown. Give each kernel a launch of its own.");
  for (const [name, sizes] of Object.entries({ global, local, offset })) {
    const isValid = Array.isArray(sizes) && sizes.length >= 1 && sizes.length <= 3 && sizes.every(Number.isSafeInteger);
    if (sizes !== undefined && !isValid)
      throw new Error(`The launch's "${name}" must be an array of one to three whole numbers.`);
  }
  if (!Array.isArray(args)) throw new Error(`The launch's "args" must be an array.`);
  const faulty = args.findIndex((argument) => !isObject(argument));
  if (faulty >= 0) throw new Error(`Argument ${faulty} of the launch must be an object.`);
}

/** The part of a setup that a launch gives, its source apart. */
export function setupFromLaunch(launch: Launch & Pick<Setup, "expect">): Partial<Setup> {
  validate(launch);
  const { kernel, includes, language, global, local, offset, repeat, expect, buffers = {} } = launch;
  const overrides = Object.entries(launch.overrides ?? {}).map(([name, value]) => `-D${name}=${value}`);
  const options = [launch.options ?? [], overrides].flat().join(" ") || undefined;
  const args: Record<number, LaunchArgument> = {};
  const localArgs: Record<number, LocalArgument> = {};
  launch.args?.forEach((argument, index, all) => {
    if ("use" in argument) {
      const first = all.findIndex((other) => "use" in other && other.use === argument.use);
      return void (args[index] = first < index ? { sameAs: first } : (buffers[argument.use] ?? argument));
    }
    if (!("local" in argument)) return void (args[index] = argument);
    // Whole words for each work-item are almost always an array indexed by the local id.
    const each = local ? argument.local / product(local) : NaN;
    localArgs[index] = each % 4 === 0 ? { bytes: each, perItem: true } : { bytes: argument.local, perItem: false };
  });
  return { kernel, options, includes, language, global, local, offset, repeat, args, localArgs, expect };
}
