// Which of a program's logs applies. A log gives exact figures only for the text, options and GPU that it was made for.

import { messageOf } from "../../errors.js";
import type { DeviceName } from "../../index.js";
import type { Engine } from "../engine.js";
import { inspectOptions } from "../setup.js";
import { setupOf } from "./derive.js";
import { isSymbolOf, kernelNameOf, programOf, withProgram, type Log, type Project } from "./project.js";
import { digest } from "./records.js";

/** The values of a report's `language` that stand for a compiler's text. */
const LOG_LANGUAGES = ["ptxas-log", "amd-remarks", "amd-listing"];

/** A log, and whether its figures are in the report. */
export interface LogStanding {
  log: Log;
  standing: "used" | "spare" | "outdated" | "other-device" | "unreadable";
  /** The GPU that it is for. */
  device?: DeviceName;
  kernelNames: string[];
  /** Why it is unreadable. */
  problem?: string;
}

function isOutdated({ files, main, options = "" }: Project, log: Log): boolean {
  const present = new Set(Object.values(files).map(digest));
  const hasSameText = log.files[0] === digest(files[main] ?? "") && log.files.every((file) => present.has(file));
  return !hasSameText || (log.options ?? options).trim() !== options.trim();
}

async function standingOf(project: Project, log: Log, engine: Engine): Promise<LogStanding> {
  const { device: wanted } = setupOf(project);
  const { device: named } = inspectOptions(setupOf(project));
  try {
    const { language = "", device, kernelNames, diagnostics } = await engine.inspect(log.text, { device: named });
    if (!LOG_LANGUAGES.includes(language))
      throw new Error((!language && diagnostics[0]?.message) || "it is not what ptxas or clang prints");
    // The core reports on the log's own GPU if the log has nothing for the one that is asked for.
    const isForDevice = wanted === undefined || device.id === (typeof wanted === "string" ? wanted : wanted.id);
    const standing = isOutdated(project, log) ? "outdated" : isForDevice ? "spare" : "other-device";
    return { log, standing, device, kernelNames };
  } catch (error) {
    return { log, standing: "unreadable", kernelNames: [], problem: messageOf(error) };
  }
}

/** Of the logs that apply, the newest is used, unless only an older one has the shown kernel. */
export async function standingsOf(project: Project, engine: Engine): Promise<LogStanding[]> {
  const program = programOf(project);
  const all = await Promise.all((program.logs ?? []).map((log) => standingOf(project, log, engine)));
  const usable = all.filter(({ standing }) => standing === "spare");
  const isShown = (symbol: string): boolean => isSymbolOf(symbol, kernelNameOf(program));
  const used = usable.findLast(({ kernelNames }) => kernelNames.some(isShown)) ?? usable.at(-1);
  return all.map((each) => (each === used ? { ...each, standing: "used" } : each));
}

/** How a project names a log's GPU. One that has no id of its own is reached by naming no device. */
export async function deviceChoiceOf({ device }: LogStanding, engine: Engine): Promise<string | undefined> {
  return (await engine.devices()).find(({ id }) => id === device?.id)?.id;
}

/** `project` on the GPU of the log that has just come, if one has. */
export async function followNewLogs(project: Project, standings: LogStanding[], engine: Engine): Promise<Project> {
  const newest = standings.findLast(({ log }) => log.isNew);
  if (!newest) return project;
  const device = newest.standing === "other-device" ? await deviceChoiceOf(newest, engine) : project.device;
  return withProgram({ ...project, device }, { logs: standings.map(({ log }) => ({ ...log, isNew: undefined })) });
}
