// Between a launch with `tune`, and the part of it that a project keeps.

import type { KernelReport, SuggestedLaunch, TunableLaunch } from "../../index.js";
import type { TuningChoices } from "../project/project.js";
import { isRecord, mapEntries } from "../project/records.js";

type Size = number | string;

const operand = (size: Size): Size => (/^\w+$/.test(String(size)) ? size : `(${size})`);

function hasExpression(argument: unknown): boolean {
  const parts = isRecord(argument) ? [argument.length, argument.local, argument.value] : [argument];
  return parts.some((part) => typeof part === "string");
}

/** `elements` is the size that the launch is of. */
export function choicesIn(launch: TunableLaunch, elements: number): TuningChoices {
  const { tune, kernel, shared, grid, block = launch.local } = launch;
  const axes = Array.from(
    { length: Math.max((grid ?? launch.global ?? []).length, block?.length ?? 0) },
    (_, axis) => axis,
  );
  const global = grid
    ? axes.map((axis) => `${operand(grid[axis] ?? 1)} * ${operand(block?.[axis] ?? 1)}`)
    : launch.global;
  const args = mapEntries({ ...launch.args }, (key, argument) => [key, hasExpression(argument) ? argument : undefined]);
  const local = block && axes.map((axis) => block[axis] ?? 1);
  const template = kernel?.includes("<") ? kernel : launch.instantiate?.find((name) => !kernel && name);
  return { tune, kernel: template, shared, global: [...(global ?? [])], local, args, elements };
}

/** The arguments of `choices` by name. */
export const argumentsIn = ({ args }: TuningChoices, kernel: KernelReport): Record<string, unknown> =>
  mapEntries(args, (key, argument) => [kernel.args[Number(key)]?.CL_KERNEL_ARG_NAME ?? key, argument]);

/** `launch` is of the size that the choices are for. */
export function tunableOf(launch: SuggestedLaunch, choices: TuningChoices, kernel: KernelReport): TunableLaunch {
  const { tune, global, local, kernel: name = launch.kernel, shared = launch.shared } = choices;
  const args = { ...launch.args, ...argumentsIn(choices, kernel) };
  return { ...launch, tune, global, local, kernel: name, shared, args, needs: undefined };
}
