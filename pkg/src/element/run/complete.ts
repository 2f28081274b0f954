// The whole launch for a setup: what the user gave, with its files read, and the core's suggestion for the rest.

import { targetOf, withContents } from "../../data/arguments.js";
import { isBase64, isRecord } from "../../data/file-value.js";
import type { KernelReport, NamedArgument, SuggestedLaunch, SuggestOptions } from "../../index.js";
import type { Engine } from "../engine.js";
import { usesBuffer } from "../launch-file.js";
import { inspectOptions, localBytes, type Setup } from "../setup.js";
import { loadOnce } from "./loaded-files.js";
import { suggestOnce } from "./suggest-once.js";

/** Contents that are longer are not sent to be tried on the simulator, unless they could be indices. */
const MAX_TRIED_NUMBERS = 1 << 16;
const PATTERN_KEYS = ["fill", "range", "fields", "buffer"];

/** Whether the user has chosen what a buffer holds, but left its length to follow the rest. */
const lacksLength = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && Object.keys(value).length > 0 && Object.keys(value).every((key) => PATTERN_KEYS.includes(key));

function isBulky(value: unknown): value is Record<string, unknown> {
  if (!isRecord(value) || !(value.shape ?? value.size)) return false;
  const { data } = value;
  return (
    (data instanceof Float32Array || data instanceof Float64Array || data instanceof Uint8Array) &&
    data.length > MAX_TRIED_NUMBERS
  );
}

/** What the suggestion needs to know of the arguments, or of the fields of one. */
function outline(
  values: Record<string, unknown>,
  hasOpenLength: (name: string) => boolean,
  isTop = true,
): Record<string, unknown> {
  const entries = Object.entries(values).flatMap(([name, value]): [string, unknown][] => {
    if (lacksLength(value) && hasOpenLength(name)) return [];
    if (isBulky(value)) return [[name, { ...value, data: undefined }]];
    return [
      [name, isTop && isRecord(value) ? outline(value, (field) => hasOpenLength(`${name}.${field}`), false) : value],
    ];
  });
  return Object.fromEntries(entries);
}

/** Puts back what `outline` left out. */
function filledIn(suggested: unknown, given: unknown): unknown {
  if (isBulky(given)) return given;
  if (!isRecord(given) || !isRecord(suggested)) return suggested;
  const length = suggested.length ?? (suggested.data as unknown[] | undefined)?.length;
  if (lacksLength(given) && length !== undefined) return { ...given, length };
  return Object.fromEntries(Object.entries(suggested).map(([name, value]) => [name, filledIn(value, given[name])]));
}

/** The paths of the arrays whose length the kernel leaves open, such as `x` or `list.items`. */
function openArrays({ args, argLayouts }: KernelReport): string[] {
  return argLayouts.flatMap(({ type }, index) => {
    const [name, last] = [args[index]!.CL_KERNEL_ARG_NAME, type?.fields?.at(-1)];
    const array = last?.type ?? type;
    return array?.kind === "array" && array.length === undefined ? (last ? `${name}.${last.name}` : name) : [];
  });
}

/** `elements` is as for `suggestLaunch`. */
export async function completeLaunch(
  setup: Setup,
  kernel: KernelReport,
  engine: Engine,
  elements?: number,
): Promise<SuggestedLaunch> {
  const { source, global, offset, repeat, local, memory } = setup;
  const options: SuggestOptions = {
    ...inspectOptions(setup),
    kernel: kernel.name,
    registers: undefined,
    ptxasLog: undefined,
  };
  const suggestUnaided = (): Promise<SuggestedLaunch> =>
    suggestOnce(engine, source, { ...options, localArgs: undefined });
  const reads = Object.entries(setup.args ?? {}).map(async ([name, value]) => {
    const target = targetOf(kernel, name, suggestUnaided, (bytes) => engine.decodeSource(bytes));
    return [name, await withContents(value, target, loadOnce)] as const;
  });
  const given = Object.fromEntries(await Promise.all(reads));

  // A size for each work-item can only be worked out once the local size is.
  const sizes = Object.entries(setup.localArgs ?? {});
  const late = local ? [] : sizes.filter(([, { perItem }]) => perItem);
  const localArgs = Object.fromEntries(
    sizes.filter((size) => !late.includes(size)).map(([index, size]) => [index, localBytes(size, local ?? [])]),
  );
  const open = openArrays(kernel);
  // A suggestion knows nothing of the launch's `buffers`.
  const linked = Object.keys(given).filter((name) => memory?.buffers && usesBuffer(given[name]));
  const unlinked = Object.fromEntries(Object.entries(given).filter(([name]) => !linked.includes(name)));
  const outlined = outline(unlinked, (path) => open.includes(path)) as SuggestOptions["args"];
  const launch = await suggestOnce(engine, source, {
    ...options,
    global,
    offset,
    localArgs,
    elements,
    args: outlined,
  });

  const args = Object.fromEntries(
    Object.entries(launch.args).map(([name, value]) => [name, filledIn(value, given[name]) as NamedArgument]),
  );
  let { guessed } = launch;
  for (const [index, size] of late) {
    const name = kernel.args[Number(index)]!.CL_KERNEL_ARG_NAME;
    args[name] = { local: localBytes(size, launch.local) };
    guessed = guessed.filter((field) => field !== `args.${name}`);
  }
  for (const name of linked) args[name] = given[name] as NamedArgument;
  const fixed = [
    ...linked.map((name) => `args.${name}`),
    ...Object.keys(memory?.variables ?? {}).map((name) => `variables.${name}`),
  ];
  guessed = guessed.filter((field) => !fixed.some((name) => `${field}.`.startsWith(`${name}.`)));
  const variables = memory?.variables ? { ...launch.variables, ...memory.variables } : launch.variables;
  // Captured bytes are what a program really passed, so a fault that they lead to is for the checker to report.
  const isCaptured = !guessed.length && Object.values(given).some(isBase64);
  const needs = isCaptured ? launch.needs?.filter(({ field }) => !field.startsWith("args.")) : launch.needs;
  return { ...launch, args, guessed, needs, repeat, ...(memory && { variables, buffers: memory.buffers }) };
}
