// The ways into the debugger: `debug` for stepping, and `log` for log points alone.

import type { Breakpoint, LogLine } from "../bindings/debug.js";
import type { Launch, LaunchResult } from "../bindings/launch.js";
import type { NamedLaunch, NamedResult, WithTypedSizes } from "../derived-types.js";
import { toCLError, type CLError } from "../errors.js";
import type { Source } from "../files.js";
import { Connection, plainId, type DebugOptions } from "./connection.js";
import { DebugSession } from "./session.js";

export type { DebugOptions } from "./connection.js";
export type { DebugEvaluation, DebugSession, MoveOptions } from "./session.js";

const DEFAULT_LOG_LINES = 10_000;

/** The options of `log`. With `workItem`, only that one prints. */
export interface LogOptions extends Omit<DebugOptions, "dispatch" | "historyBytes"> {
  /** The most lines. The default is 10,000. */
  limit?: number;
}

/** What a launch's log points printed, and the `result` of `run`, or its `error` if a kernel failed. */
export type LogResult<Result = LaunchResult> = {
  lines: LogLine[];
  /** Whether there were more lines than the `limit`. */
  isCut: boolean;
} & ({ result: Result; error?: undefined } | { result?: undefined; error: CLError });

/**
 * Opens a debug session on the simulator, stopped before the work-item's first statement. The groups before its own run
 * first. It rejects with a `CLError` where `run` would.
 */
export function debug(launch: WithTypedSizes<Launch> | Source, options?: DebugOptions): Promise<DebugSession>;
export function debug(launch: WithTypedSizes<NamedLaunch>, options?: DebugOptions): Promise<DebugSession<NamedResult>>;
export function debug(
  launch: Launch | NamedLaunch | Source,
  options?: DebugOptions,
): Promise<DebugSession<LaunchResult | NamedResult>>;
export async function debug(launch: unknown, options: DebugOptions = {}): Promise<DebugSession<unknown>> {
  return new DebugSession(await Connection.open(launch, options));
}

/** Runs a launch on the simulator, with log points that print as `printf` would on their lines. */
export function log(
  launch: WithTypedSizes<Launch> | Source,
  points: readonly Breakpoint[],
  options?: LogOptions,
): Promise<LogResult>;
export function log(
  launch: WithTypedSizes<NamedLaunch>,
  points: readonly Breakpoint[],
  options?: LogOptions,
): Promise<LogResult<NamedResult>>;
export async function log(
  launch: unknown,
  points: readonly Breakpoint[],
  options: LogOptions = {},
): Promise<LogResult<unknown>> {
  const [workItem, limit] = [plainId(options.workItem), options.limit ?? DEFAULT_LOG_LINES];
  const connection = await Connection.open(launch, options);
  try {
    const { lines = [], isCut = false, result, error } = await connection.request({ log: { points, workItem, limit } });
    return result ? { lines, isCut, result } : { lines, isCut, error: toCLError(error) as CLError };
  } finally {
    connection.close();
  }
}
