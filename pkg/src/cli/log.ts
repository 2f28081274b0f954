// `run --log`: a launch with log points, and their lines as text.

import { CLError, log, type LogLine, type LogOptions, type NamedLaunch, type NamedResult, type Source } from "clscope";
import type { Flags } from "./flags.js";
import { section, table } from "./text.js";

export interface Logged {
  log?: LogLine[];
  isLogCut?: boolean;
}

export function logText({ log: lines, isLogCut }: Logged): string {
  if (!lines) return "";
  const rows = lines.map(({ file, line, workItem, text }) => [`${file}:${line}`, `[${workItem.join(", ")}]`, text]);
  const ending = isLogCut ? `\nCut at ${lines.length} lines: choose fewer with --work-item or --log-if` : "";
  return section("Logged", rows.length ? table(rows) + ending : "Nothing");
}

/** If a kernel fails, the error has the lines that came before. */
export async function runLogging(
  launch: NamedLaunch | Source,
  flags: Flags,
  options: LogOptions,
): Promise<NamedResult & Logged> {
  const points = (flags.log ?? []).map((point) => ({ ...point, condition: flags.logIf }));
  const { lines, isCut, result, error } = await log(launch as NamedLaunch, points, {
    ...options,
    workItem: flags.workItem,
  });
  const logged = { log: lines, isLogCut: isCut };
  if (error) throw new CLError(error.code, `${error.message}\n\n${logText(logged)}`, error.diagnostics);
  return { ...result, ...logged };
}
