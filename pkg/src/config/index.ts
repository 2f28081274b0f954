// clscope/config: the project file, which gives the same settings to the command line, the plugin and the language
// server. It needs Node.

import * as fs from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileReader, type Diagnostic, type Language, type ReadFile, type Source } from "clscope";
import type { JSONPath } from "jsonc-parser";
import picomatch from "picomatch";
import { forwardSlashes, textOf } from "./files.js";
import type { Section } from "./format.js";
import { ProjectFile } from "./read.js";

/** @internal */
export { forwardSlashes, textOf } from "./files.js";

/** The name of a project file. */
export const PROJECT_FILE = "clscope.json";

/** How to build one source. `inspect` takes each of these. */
export interface BuildSettings {
  device?: string;
  language?: Language;
  /** Build options, with the macros, the include folders and the instances. */
  options?: string;
}

/** The caller's own settings, which win over the project's, and where files are. */
export interface ProjectOptions extends BuildSettings {
  /** Reads a project file by its absolute path. The default reads the disk. */
  readFile?: ReadFile;
  /** The folder that include folders and the files of diagnostics are relative to. By default they are absolute. */
  base?: string;
}

/** What {@link projectSettings} gives. */
export interface ProjectSettings extends BuildSettings {
  /** The absolute path of the project file, if there is one. */
  projectFile?: string;
  /** Each absolute path at which one was looked for. A change there can change the settings. */
  searched: string[];
  /** The project file's mistakes. A file with an error gives no settings. */
  diagnostics: Diagnostic[];
  /** Points at the project's device or options, if they are the cause of an error or a diagnostic. */
  blame(error: unknown): Diagnostic | undefined;
}

/** Whether `patterns` take in `path`. A pattern also takes in what is under a folder that it names. */
function matches(patterns: string[], path: string): boolean {
  const isMatch = (pattern: string): boolean => {
    const rooted = pattern.includes("/") ? pattern.replace(/^\.?\/|\/$/g, "") || "**" : `**/${pattern}`;
    return picomatch.isMatch(path, [rooted, `${rooted}/**`], { dot: true });
  };
  const last = patterns.findLast((pattern) => isMatch(pattern.replace(/^!/, "").replaceAll("\\", "/")));
  return last !== undefined && !last.startsWith("!");
}

/** One word of a string of build options. */
const escaped = (word: string): string => word.replace(/\s/g, " ").replace(/["' ]/g, "\\$&");

/** A `-D` for each macro that `own` does not set, since the compiler warns of one that is defined twice. */
function definitions(project: ProjectFile, sections: [Section, JSONPath][], own: string): string[] {
  const macros = new Map<string, string>();
  const nameOf = (head: string): string => head.split("(")[0]!;
  for (const [{ define = {} }, path] of sections) {
    for (const [head, value] of Object.entries(define)) {
      const body = typeof value === "number" ? project.textAt([...path, "define", head]) : value;
      if (body === false) macros.delete(nameOf(head));
      else macros.set(nameOf(head), `-D ${escaped(body === true ? head : `${head}=${body}`)}`);
    }
  }
  for (const [, name] of own.matchAll(/(?:^|\s)["']?-D\s*["']?([^\s="'(]+)/g)) macros.delete(name!);
  // Few shaders have an override for each of a project's names.
  return macros.size ? [...macros.values(), "-Wno-unused-macros"] : [];
}

function settingsIn(project: ProjectFile, source: string, own: ProjectOptions, shown: (path: string) => string) {
  const path = forwardSlashes(relative(project.folder, source));
  const sections = project.sections.filter(([{ files }]) => !files || matches(files, path));
  const all = <Key extends keyof Section>(key: Key): NonNullable<Section[Key]>[] =>
    sections.flatMap(([{ [key]: value }]) => (value === undefined || value === null ? [] : [value]));
  const inProject = (path: string): string => resolve(project.folder, path.replaceAll("\\", "/"));
  // Of two options the later wins, and of two folders the earlier.
  const options = [
    ...all("options"),
    ...definitions(project, sections, own.options ?? ""),
    ...all("instantiate").flatMap((instances) => instances.map((instance) => `-instantiate=${escaped(instance)}`)),
    own.options ?? "",
    ...all("include")
      .reverse()
      .flatMap((folders) => folders.map((folder) => `-I "${shown(inProject(folder))}"`)),
  ];
  const device = all("device").at(-1);

  function blame(error: unknown): Diagnostic | undefined {
    const { name, message = "", diagnostics = [] } = error as Partial<Error & { diagnostics: Diagnostic[] }>;
    if (name === "CL_INVALID_DEVICE" || name === "CL_DEVICE_NOT_AVAILABLE") {
      const at = own.device === undefined && sections.findLast(([{ device }]) => device);
      return at ? project.errorAt([...at[1], "device"], message) : undefined;
    }
    const reason = diagnostics[0]?.message ?? message;
    if (!/build option|^'-cl-std=|^`instantiate`/.test(reason)) return undefined;
    const [, option = ""] = /'([^']+)'/.exec(reason) ?? [];
    const key = reason.includes("`instantiate`") ? "instantiate" : "options";
    const at = sections.findLast(([section]) => section[key]?.toString().includes(option));
    return at && (option || !own.options) ? project.errorAt([...at[1], key], reason) : undefined;
  }

  return {
    device: own.device ?? (device && /[/\\.]/.test(device) ? inProject(device) : device),
    language: own.language ?? all("language").at(-1),
    options: options.filter(Boolean).join(" ") || undefined,
    blame,
  };
}

/** The settings for the source at `path`, from the nearest project file in its folder or above. It never throws. */
export function projectSettings(path: string, own: ProjectOptions = {}): ProjectSettings {
  const { device, language, options, base, readFile = fileReader(fs) } = own;
  const shown = (path: string): string => forwardSlashes(base === undefined ? path : relative(base, path) || ".");
  const source = resolve(path);
  const searched: string[] = [];
  for (let below = source; below !== dirname(below); below = dirname(below)) {
    const projectFile = join(dirname(below), PROJECT_FILE);
    searched.push(projectFile);
    const file = readFile(projectFile);
    if (file === undefined) continue;
    const project = new ProjectFile(projectFile, shown(projectFile), textOf(file));
    return { ...settingsIn(project, source, own, shown), projectFile, searched, diagnostics: project.diagnostics };
  }
  return { device, language, options, searched, diagnostics: [], blame: () => undefined };
}

/** The mistakes in the project file at `path`, given its contents. */
export function checkProjectFile(path: string, file: Source): Diagnostic[] {
  return new ProjectFile(resolve(path), path, textOf(file)).diagnostics;
}
