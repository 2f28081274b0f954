import { spawnSync } from "node:child_process";
import { ScriptError } from "../lib/process.js";

/** Rows of figures, by name. */
export type Figures = Record<string, Record<string, number | string>>;

/** Prints a row of a long benchmark at once, so that an interrupted run keeps what it has measured. */
export function reportProgress(name: string, row: Figures[string]): void {
  console.error(`${name}: ${JSON.stringify(row)}`);
}

export async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The value that a `share` of `values` do not exceed, to three digits. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return threeDigits(sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)] ?? NaN);
}

/** The spread of two contestants' times over some programs, and of their ratio. */
export function raceFigures(us: string, them: string, times: { id: string; ours: number; theirs: number }[]): Figures {
  const spread = (values: number[]): Figures[string] => ({
    least: quantile(values, 0),
    median: quantile(values, 0.5),
    most: quantile(values, 1),
  });
  const ratios = times.map(({ ours, theirs }) => theirs / ours);
  const worst = times[ratios.indexOf(Math.min(...ratios))];
  return {
    [`${us}, ms`]: { ...spread(times.map(({ ours }) => ours)), of: `${times.length} programs` },
    [`${them}, ms`]: spread(times.map(({ theirs }) => theirs)),
    "times as fast": { ...spread(ratios), of: `least: ${worst?.id}` },
  };
}

/** The median time of several runs. */
export async function typical(runs: number, work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < runs) times.push(await milliseconds(work));
  return quantile(times, 0.5);
}

/** The least CPU time of several runs, in milliseconds. Unlike wall time, it changes little with the machine's load. */
export async function cpuMilliseconds(runs: number, work: () => unknown): Promise<number> {
  let least = Infinity;
  for (let run = 0; run < runs; run++) {
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    least = Math.min(least, (user + system) / 1000);
  }
  return least;
}

/** What one run of a program cost, in milliseconds, and what it printed. It must succeed. */
export function timeProgram(program: string, args: string[]): { wall: number; cpu: number; output: string } {
  // Node cannot ask for a child's CPU time.
  const timed = ["-c", 'LC_ALL=C TIMEFORMAT="%3R %3U %3S"; time "$@"', "time", program, ...args];
  const { status, stdout, stderr } = spawnSync("bash", timed, { encoding: "utf8", maxBuffer: 1 << 30 });
  if (status !== 0) throw new ScriptError(`${program} ${args.join(" ")} failed\n${stderr}`);
  const [wall = NaN, user = NaN, system = NaN] = stderr.trim().split(/\s+/).slice(-3).map(Number);
  return { wall: 1000 * wall, cpu: 1000 * (user + system), output: stdout };
}

export function geometricMean(values: readonly number[]): number {
  return threeDigits(Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length));
}

export function threeDigits(value: number): number {
  return Number(value.toPrecision(3));
}
