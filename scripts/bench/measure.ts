/** Rows of figures, by name. */
export type Figures = Record<string, Record<string, number | string>>;

export async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The value that a `share` of `values` do not exceed, to three digits. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return Number(sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)]?.toPrecision(3));
}

/** The median time of several runs. */
export async function typical(runs: number, work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < runs) times.push(await milliseconds(work));
  return quantile(times, 0.5);
}
