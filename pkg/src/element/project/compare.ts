// A project's kernel on every device. Each row is what choosing its device would report at the same local size.

import type { KernelReport, Report } from "../../index.js";
import type { Engine } from "../engine.js";
import { inspectProject, type Inspection } from "./inspect.js";
import { deviceChoiceOf } from "./logs.js";
import { choicesOf, withProgram, type Project } from "./project.js";
import { own } from "./records.js";

export interface DeviceRow {
  /** What a project names the device by. */
  choice: string | undefined;
  /** Whether it is the device of the other views. */
  isShown: boolean;
  report: Report;
}

/** The devices that one of the logs is for. A log may hold the builds for several. */
async function loggedDevices({ logs }: Inspection, engine: Engine): Promise<(string | undefined)[]> {
  const devices: (string | undefined)[] = [];
  for (const each of logs.filter(({ standing }) => standing !== "outdated" && standing !== "unreadable")) {
    for (const { device } of (await engine.compare(each.log.text)).reports)
      devices.push(await deviceChoiceOf({ ...each, device }, engine));
  }
  return devices;
}

export async function compareDevices(shown: Inspection, kernel: KernelReport, engine: Engine): Promise<DeviceRow[]> {
  const { options, includes, fileName, language, localArgs } = shown.options;
  // An argument that is sized per work-item has its bytes for one local size only.
  const isPerItem = Object.values(shown.setup.localArgs ?? {}).some(({ perItem }) => perItem);
  const local = isPerItem ? kernel.launch.local : shown.options.local;
  const choices = { options, includes, fileName, language, kernel: kernel.name, local, localArgs };
  const [{ reports }, logged] = await Promise.all([
    engine.compare(shown.setup.source, choices),
    loggedDevices(shown, engine),
  ]);

  const project: Project = withProgram(shown.project, { kernel: kernel.name });
  const { profiles = {}, lanes } = project;
  const plain = new Map<string | undefined, Report>(reports.map((report) => [report.device.id, report]));
  // With no device named, or one that is not there, the report says which was taken.
  const { id } = shown.report.device;
  const shownChoice = own(profiles, project.device ?? "") ? project.device : plain.has(id) ? id : project.device;

  async function rowOf(choice: string | undefined): Promise<DeviceRow> {
    if (choice === shownChoice) return { choice, isShown: true, report: shown.report };
    const hasOwnFigures = own(lanes, choice ?? "") ?? own(choicesOf(project).registers, choice ?? "");
    const known = hasOwnFigures || logged.includes(choice) ? undefined : plain.get(choice);
    const report = known ?? (await inspectProject({ ...project, device: choice }, engine, local)).report;
    return { choice, isShown: false, report };
  }
  const others = [shownChoice, ...logged].filter((choice) => !plain.has(choice));
  return Promise.all([...new Set([...Object.keys(profiles), ...others, ...plain.keys()])].map(rowOf));
}
