// The whole launch for a setup: what the user gave, and defaults for the rest.

import type { KernelReport, LaunchArgument, SuggestedLaunch } from "../../index.js";
import type { Engine } from "../engine.js";
import { isRecord, own } from "../project/records.js";
import { trimmed } from "../range.js";
import { inspectOptions, localBytes, type Setup } from "../setup.js";

/** Work-items along each axis of a default range, by its number of dimensions. */
const DEFAULT_SIDES = [1024, 64, 16];

/** The local size that the report assumes. For a range of two or more dimensions, 256 becomes the tile 16 × 16. */
function usualLocal({ launch: { local }, dimensions }: KernelReport, global?: number[]): number[] {
  const [items = 1] = local;
  const height = 2 ** Math.floor(Math.log2(items) / 2);
  const isTiled = local.length === 1 && (global?.length ?? dimensions) > 1 && items % height === 0;
  return isTiled ? [items / height, height] : local;
}

function rangeOf(setup: Setup, kernel: KernelReport): { global: number[]; local: number[] } {
  const given = setup.local ?? usualLocal(kernel, setup.global);
  const dimensions = kernel.argLayouts.some(({ binding }) => binding) ? 1 : kernel.dimensions;
  const used = Math.max(trimmed(given).length, setup.global?.length ?? dimensions);
  const local = Array.from({ length: used }, (_, axis) => given[axis] ?? 1);
  const side = Math.max(DEFAULT_SIDES[used - 1] ?? 1, ...(used === 2 ? local : []));
  const global = local.map((size, axis) => (setup.global ? (setup.global[axis] ?? 1) : Math.ceil(side / size) * size));
  const divides = setup.local ?? global.every((size, axis) => size % (local[axis] ?? 1) === 0);
  return { global, local: divides ? local : local.map(() => 1) };
}

export async function completeLaunch(setup: Setup, kernel: KernelReport, engine: Engine): Promise<SuggestedLaunch> {
  const { source, fileName, options, includes, language, offset, repeat } = setup;
  const { global, local } = rangeOf(setup, kernel);
  const names = kernel.args.map((info) => info.CL_KERNEL_ARG_NAME);
  const defaults = await engine.suggestArguments(source, global, {
    ...inspectOptions({ ...setup, local }),
    kernel: kernel.name,
  });
  const args = names.map((name, index) => {
    const [given, size] = [own(setup.args, name), setup.localArgs?.[index]];
    if (size) return { local: localBytes(size, local) };
    return isRecord(given) && "sameAs" in given
      ? { sameAs: names.indexOf(String(given.sameAs)) }
      : (given ?? defaults[index]);
  }) as LaunchArgument[];
  const program = { source: String(source), fileName, options, includes, language, kernel: kernel.name };
  return { version: 1, ...program, global, local, offset, repeat, args, guessed: [] } as unknown as SuggestedLaunch;
}
