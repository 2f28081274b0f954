// A whole launch, worked out from a kernel and from what the user has chosen.

import type { NamedLaunch } from "./derived-types.js";
import { isRecord } from "./data/file-value.js";
import { resolveDevice } from "./device.js";
import type { Source } from "./files.js";
import { request, type InspectOptions } from "./inspect.js";
import type { NamedArgument } from "./launch-arguments.js";
import { encodeLaunch } from "./objects/encode.js";
import { withSimulator } from "./wasm/modules.js";

/** The options of `suggestLaunch`. Whatever they give of a launch is fixed, and the rest follows it. */
export interface SuggestOptions extends InspectOptions {
  global?: readonly number[];
  offset?: readonly number[];
  /**
   * Any of the arguments, by name, and any of a struct's fields. A buffer or image needs no `data` here: its `length`,
   * `shape` or `size` is enough, unless its numbers are indices.
   */
  args?: Record<string, NamedArgument>;
  /**
   * Scales the sizes that are not given until the largest buffer has about this many elements, such as `2 ** 24`. The
   * usual launch is too small for its time to say anything.
   */
  elements?: number;
}

/** A complete launch, which `run` and `check` take as it is. */
export interface SuggestedLaunch extends NamedLaunch {
  version: 1;
  source: string;
  kernel: string;
  global: number[];
  local: number[];
  args: Record<string, NamedArgument>;
  guessed: string[];
}

/** The core leaves out what was given: a whole argument is null, and a struct lacks those fields. */
function completed(guessed: unknown, given: unknown): unknown {
  if (!isRecord(guessed) || !isRecord(given)) return given ?? guessed;
  const entries = Object.entries({ ...guessed, ...given });
  const own = (record: Record<string, unknown>, key: string): unknown =>
    Object.hasOwn(record, key) ? record[key] : undefined;
  return Object.fromEntries(entries.map(([key]) => [key, completed(own(guessed, key), own(given, key))]));
}

/**
 * Works out a launch for one kernel: its range, its local size and its arguments. It is tried on the simulator first.
 * `guessed` lists each value that was not given, and `needs` says what is left for the user, if no launch was found that
 * stays in bounds and that the device can run. It rejects with a `CLError` if the source does not compile.
 */
export async function suggestLaunch(source: Source, options: SuggestOptions = {}): Promise<SuggestedLaunch> {
  const device = await resolveDevice(options.device, "simulator");
  const { global, offset, args, elements, ...rest } = options;
  const { json, attachments } = encodeLaunch({ global, offset, args, elements }, undefined);
  const text = await withSimulator(({ wasm }) => {
    options.signal?.throwIfAborted();
    return wasm.suggest_launch(...request(source, rest), device, json, attachments);
  });
  return completed(JSON.parse(text), { args }) as SuggestedLaunch;
}
