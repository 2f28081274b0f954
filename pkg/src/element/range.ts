// Sizes and ids in up to three dimensions.

export interface Range {
  global: number[];
  local: number[];
}

export const product = (sizes: readonly number[]): number => sizes.reduce((all, size) => all * size, 1);

/** Drops the trailing axes of size 1: `[64, 1, 1]`, as a required work-group size is reported, becomes `[64]`. */
export const trimmed = (sizes: number[]): number[] =>
  sizes.slice(0, Math.max(1, sizes.findLastIndex((size) => size > 1) + 1));

/** The coordinates of the element `linear` of a grid of `sizes`, x fastest. */
export function coordinates(linear: number, sizes: readonly number[]): number[] {
  return sizes.map((size, axis) => Math.floor(linear / product(sizes.slice(0, axis))) % size);
}

/** Work-groups along each axis. */
export function groupCounts({ global, local }: Range): number[] {
  return global.map((size, axis) => Math.ceil(size / (local[axis] ?? 1)));
}

/** The work-group id `group`, clamped to the groups that `range` has. */
export function chosenGroup(group: number[], range: Range): number[] {
  return groupCounts(range).map((groups, axis) => Math.min(group[axis] ?? 0, groups - 1));
}
