// The report on a project.

import type { InspectOptions, Report } from "../../index.js";
import type { Engine } from "../engine.js";
import { product } from "../range.js";
import { inspectOptions, isResizable, type Setup } from "../setup.js";
import { setupOf } from "./derive.js";
import { changedKernels, follow } from "./follow.js";
import type { LogStanding } from "./logs.js";
import { programOf, type Project } from "./project.js";
import { isSame } from "./records.js";

/** A report, with all that it was made from. */
export interface Inspection {
  /** The project, after it has followed what the report showed of its source. */
  project: Project;
  /** With the log that applies. */
  setup: Setup;
  /** What `inspect` was given. */
  options: InspectOptions;
  report: Report;
  logs: LogStanding[];
}

async function inspectSetup(
  setup: Setup,
  engine: Engine,
  suggested?: number[],
): Promise<Pick<Inspection, "options" | "report">> {
  let options = inspectOptions({ ...setup, local: setup.local ?? suggested });
  let report = await engine.inspect(setup.source, options);
  const [kernel] = report.kernels;
  if (!kernel || setup.local) return { options, report };
  if (suggested && !isResizable(kernel)) return inspectSetup(setup, engine);
  // Arguments that are sized per work-item depend on the local size, which only the report tells if none is given.
  const isPerItem = Object.values(setup.localArgs ?? {}).some(({ perItem }) => perItem);
  if (isPerItem && !suggested && product(kernel.launch.local) > 1) {
    options = inspectOptions(setup, kernel.launch.local);
    report = await engine.inspect(setup.source, options);
  }
  return { options, report };
}

/** `suggested` is the local size to assume if neither the user nor the source gives one. */
export async function inspectProject(project: Project, engine: Engine, suggested?: number[]): Promise<Inspection> {
  let logs: LogStanding[] = [];
  if (programOf(project).logs?.length) {
    const { standingsOf, followNewLogs } = await import("./logs.js");
    logs = await standingsOf(project, engine);
    const moved = await followNewLogs(project, logs, engine);
    if (moved !== project) return inspectProject(moved, engine, suggested);
  }
  const ptxasLog = logs.find(({ standing }) => standing === "used")?.log.text;
  const before = { ...setupOf(project), ptxasLog };
  const { options, report } = await inspectSetup(before, engine, suggested);

  // To tell which kernel took another's place, the new ones' parameters are needed.
  const { gone, came } = changedKernels(project, report.kernelNames);
  const needsAll = before.kernel && gone.length && came.length;
  const { kernels } = needsAll ? await engine.inspect(before.source, { ...options, kernel: undefined }) : report;
  const followed = follow(project, report.kernelNames, kernels);
  const setup = { ...setupOf(followed), ptxasLog };
  const isStillRight = isSame(inspectOptions(setup), inspectOptions(before));
  return isStillRight
    ? { project: followed, setup, options, report, logs }
    : inspectProject(followed, engine, suggested);
}
