// From a setup to a project: how a launch file, an embed's attributes and a view's fields change one.

import type { Profile } from "../../index.js";
import type { Setup } from "../setup.js";
import { setupOf } from "./derive.js";
import {
  choicesOf,
  inputsOf,
  withArgument,
  withChoices,
  withLog,
  withProgram,
  type GivenValue,
  type Project,
} from "./project.js";
import { isRecord, isSame, mapEntries, own, withEntry } from "./records.js";

/** Imports `profile`, unless the project has it already, and makes it the device. */
function withProfile(project: Project, profile: Profile): Project {
  const { profiles = {} } = project;
  const keys = Object.keys(profiles);
  const next = `#${Math.max(0, ...keys.map((key) => Number(key.slice(1)))) + 1}`;
  const device = keys.find((key) => isSame(profiles[key], profile)) ?? next;
  return { ...project, device, profiles: { ...profiles, [device]: profile } };
}

function withSources(project: Project, changes: Partial<Setup>): Project {
  const { fileName: main = project.main, source = project.files[project.main] ?? "" } = changes;
  const others = "includes" in changes ? changes.includes : withEntry(project.files, project.main);
  const programs = mapEntries(project.programs, (path, program) => [path === project.main ? main : path, program]);
  return { ...project, main, files: { ...others, [main]: source }, programs };
}

/** Makes `values` the only arguments that are, or are not, `local`. One that has not changed keeps its type. */
function withArguments(project: Project, values: Record<string, GivenValue>, areLocal: boolean): Project {
  const shown = setupOf(project).args;
  const isUnchanged = (name: string): boolean => Object.hasOwn(values, name) && isSame(values[name], own(shown, name));
  const args = mapEntries(choicesOf(project).args, (name, given) => {
    const isLocal = given.type?.startsWith("local") ?? (isRecord(given.value) && "perItem" in given.value);
    const isOfOtherSort = isLocal !== areLocal;
    return [name, isOfOtherSort || isUnchanged(name) ? given : undefined];
  });
  return Object.entries(values)
    .filter(([name]) => !isUnchanged(name))
    .reduce((next, [name, value]) => withArgument(next, name, value), withChoices(project, { args }));
}

/** Sets what `changes` has a field for. Sizes and arguments go to the kernel, and lanes to the device, that it leaves shown. */
export function withSetup(before: Project, changes: Partial<Setup>): Project {
  const picked = <Name extends keyof Setup>(...names: Name[]): Partial<Pick<Setup, Name>> =>
    Object.fromEntries(names.filter((name) => name in changes).map((name) => [name, changes[name]])) as Pick<
      Setup,
      Name
    >;
  const { device, ptxasLog, expect } = changes;

  let project = withProgram(
    { ...withSources(before, changes), ...picked("options") },
    picked("language", "kernel", "argv", "stdin"),
  );
  if ("device" in changes)
    project = typeof device === "object" ? withProfile(project, device as Profile) : { ...project, device };
  const deviceKey = project.device ?? "";
  if ("subGroupSize" in changes)
    project = { ...project, lanes: withEntry(project.lanes, deviceKey, changes.subGroupSize) };
  if ("ptxasLog" in changes)
    project = ptxasLog ? withLog(project, "The compiler's log", ptxasLog) : withProgram(project, { logs: undefined });

  project = withChoices(project, picked("global", "local", "offset", "repeat", "tuning", "elements", "memory"));
  if ("registers" in changes)
    project = withChoices(project, {
      registers: withEntry(choicesOf(project).registers, deviceKey, changes.registers),
    });
  if ("localArgs" in changes) {
    const sizes = mapEntries(changes.localArgs, (index, { bytes, perItem }) => [index, { local: bytes, perItem }]);
    project = withArguments(project, sizes, true);
  }
  if ("args" in changes) project = withArguments(project, changes.args ?? {}, false);
  if (!("expect" in changes)) return project;
  if (isRecord(expect) && ("stdout" in expect || "launches" in expect)) return withProgram(project, { expect });
  const exercise = expect === undefined ? undefined : { expect, inputs: inputsOf(choicesOf(project)) };
  return withChoices(project, { exercise });
}

/** A project of one program and what `setup` chooses for it. */
export function projectOf(setup: Setup): Project {
  return withSetup({ files: {}, main: setup.fileName }, setup);
}
