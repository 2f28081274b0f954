/** A number as launches have it: a string where JSON has no number for it. Other values are returned as they are. */
export function launchNumber(value: unknown): unknown {
  const needsString = typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value));
  return needsString ? value.toString() : value;
}
