// Numbers as people read and type them.

export const count = (value: number): string => value.toLocaleString("en-US", { maximumFractionDigits: 2 });

/** "1 lane", "4,096 lanes". */
export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** Small shares keep a decimal, since one wave of 40 is 2.5%. */
export const percent = (fraction: number): string => `${Number((fraction * 100).toFixed(fraction < 0.1 ? 1 : 0))}%`;

export const extent = (sizes: readonly number[]): string => sizes.map(count).join(" × ");

/** "1 work-item", "64 × 64 work-items". */
export const workItems = (sizes: readonly number[]): string =>
  `${extent(sizes)} work-item${sizes.every((size) => size === 1) ? "" : "s"}`;

/** Scales to KiB or MiB only where no byte is lost, since these figures are compared with a driver's. */
export function bytes(value: number): string {
  // Two decimals show quarters of a unit exactly.
  if (value >= 2 ** 20 && value % 2 ** 18 === 0) return `${count(value / 2 ** 20)} MiB`;
  if (value >= 1024 && value % 256 === 0) return `${count(value / 1024)} KiB`;
  return `${count(value)} B`;
}

export function duration(ms: number): string {
  const [value, unit] = ms >= 1000 ? [ms / 1000, "s"] : ms >= 0.1 ? [ms, "ms"] : [ms * 1000, "µs"];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

/** Reads "256", "16,16", "16x16" or "8 × 8 × 4". Gives `undefined` for anything else. */
export function parseSizes(text: string): number[] | undefined {
  const parts = text.trim().split(/\s*[,x×*]\s*|\s+/i);
  const sizes = parts.map(Number);
  const valid = parts.length <= 3 && parts.every((part) => /^\d+$/.test(part));
  return valid && sizes.every((size) => size >= 1 && size < 2 ** 32) ? sizes : undefined;
}

/** Words between spaces, or in quotes, as a shell splits them. */
export const wordsOf = (line = ""): string[] =>
  (line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
