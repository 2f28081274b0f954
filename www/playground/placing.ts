// Puts a batch of files in a project: as new versions of its files, as files that it asks for, or as another program.
//
// These are pure transactions. None drops anything: what gives way stays in the project that is passed in.

import {
  digest,
  isSymbolOf,
  programOf,
  withFile,
  withFileMoved,
  withLog,
  withProgram,
  withSetup,
  type Project,
  type Setup,
} from "clscope/element";
import { baseName, DEFINES_KERNEL, HEADER_NAME, MANIFEST_NAME, SHADER_NAME } from "./file-kinds.js";
import { hasFile, hasOwnText, showsExample, textOf } from "./files.js";
import { resembles } from "./resemblance.js";
import type { Batch, SourceFile } from "./uploads.js";

/** What the page shows of the open project. */
export interface Situation {
  /** The headers and modules that its report asks for. */
  missing: string[];
  /** The file in the editor. */
  shownFile: string;
  /** As in its report. */
  language?: string;
}

export interface Placed {
  project: Project;
  /** Whether `project` is another piece of work, and not a change of the open one. */
  isNew: boolean;
  /** Whether a file has replaced text that the user typed. */
  replacesOwnText: boolean;
  /** The paths that the batch's sources got. */
  paths: string[];
  problems: string[];
}

/** Whether `path` names the same file as `longer`, with fewer of its folders. Windows and macOS ignore case. */
const isEndOf = (longer: string, path: string): boolean =>
  `/${longer.replaceAll("\\", "/")}`.toLowerCase().endsWith(`/${path.toLowerCase()}`);

export const isAskedFor = (path: string, { missing }: Situation): boolean =>
  missing.some((name) => isEndOf(name, path) || isEndOf(path, name));

/** The paths in `project` that a file may be meant for. A file that is dropped by itself comes without its folders. */
function placesOf(path: string, project: Project, { missing, shownFile }: Situation): string[] {
  const asked = missing.find((name) => isEndOf(name, path));
  if (asked) return [asked];
  if (hasFile(project, path)) return [path];
  const alike = Object.keys(project.files).filter(
    (other) => isEndOf(other, path) || project.brought?.[other]?.name === path,
  );
  return alike.includes(shownFile) ? [shownFile] : alike;
}

const hasKernel = ({ content }: SourceFile): boolean => typeof content !== "string" || DEFINES_KERNEL.test(content);

/** Whether the file is one to compile, and not one to include. */
function isProgram(file: SourceFile, project: Project, { language }: Situation): boolean {
  if (HEADER_NAME.test(file.path) || MANIFEST_NAME.test(file.path)) return false;
  if (/\.cuh$/i.test(file.path)) return hasKernel(file);
  const isModule = SHADER_NAME.test(file.path) && language === "wgsl" && !showsExample(project);
  return hasKernel(file) || !isModule;
}

function withBrought(project: Project, path: string, { path: name, content }: SourceFile): Project {
  const brought = { ...project.brought, [path]: { name, digest: digest(content) } };
  return { ...withFile(project, path, content), brought };
}

/** What `file` has of the open program: most of its text, and the name of a kernel. Any shader may have a `main`. */
function likeness({ content }: SourceFile, project: Project): { ofText: boolean; ofKernel: boolean } {
  const text = typeof content === "string" ? content : "";
  const [ofText, words] = [resembles(text, textOf(project, project.main)), new Set(text.match(/\w+/g))];
  const isShared = (name: string): boolean => words.has(name) && (ofText || name !== "main");
  return { ofText, ofKernel: programOf(project).kernelNames?.some(isShared) ?? ofText };
}

/** Whether `file` is the open program under another name, such as `blur (1).cl`. */
function isNewVersion(file: SourceFile, project: Project): boolean {
  const { ofText, ofKernel } = likeness(file, project);
  return ofText && ofKernel;
}

/** The user's own `reduce.cl` is not the example of that name, and one folder's `main.wgsl` is not another's. */
function sharesOnlyName(file: SourceFile, project: Project, isAlone: boolean): boolean {
  const { ofText, ofKernel } = likeness(file, project);
  return showsExample(project) ? !ofText : !isAlone && !ofText && !ofKernel;
}

/** The files of `project` that `sources` name but lack, and those that these name in turn. */
function filesNamedBy(sources: SourceFile[], project: Project): string[] {
  const names = new Set(sources.map(({ path }) => baseName(path)));
  const others = Object.keys(project.files).filter((path) => path !== project.main && !names.has(baseName(path)));
  const texts = sources.flatMap(({ content }) => (typeof content === "string" ? content : []));
  const named = new Set<string>();
  for (const text of texts) {
    const words = new Set(text.match(/[\w.-]+/g));
    for (const path of others.filter((other) => !named.has(other) && words.has(baseName(other)))) {
      named.add(path);
      texts.push(textOf(project, path));
    }
  }
  return [...named];
}

/** What every project that follows `project` keeps of it: the user's devices, and the pin to compare with. */
export const carriedOver = ({ device, isDeviceChosen, profiles, lanes, pin }: Project): Partial<Project> => ({
  device,
  isDeviceChosen,
  profiles,
  lanes,
  pin,
});

function newProject(sources: SourceFile[], main: SourceFile, open: Project): Project {
  const isVersion = isNewVersion(main, open);
  const names = new Set(sources.map(({ path }) => baseName(path)));
  const kept = isVersion
    ? Object.keys(open.files).filter((path) => path !== open.main && !names.has(baseName(path)))
    : filesNamedBy(sources, open);
  const only = <T>(record: Record<string, T> = {}): Record<string, T> =>
    Object.fromEntries(Object.entries(record).filter(([path]) => kept.includes(path)));
  // A new version that comes by itself belongs beside the headers of the old one.
  const folder = isVersion && sources.length === 1 && !main.path.includes("/") ? open.main.replace(/[^/]*$/, "") : "";
  const [files, brought] = [only(open.files), only(open.brought)];
  let project: Project = { ...carriedOver(open), files, brought, main: folder + main.path };
  if (isVersion) {
    const { breakpoints } = withFileMoved(open, open.main, project.main);
    project = withProgram({ ...project, options: open.options, breakpoints }, programOf(open));
  }
  // A code object names its own device.
  if (typeof main.content !== "string") project = { ...project, device: undefined };
  return sources.reduce((next, file) => withBrought(next, folder + file.path, file), project);
}

function placeSources({ sources, launch }: Batch, open: Project, situation: Situation): Placed {
  const ownPaths = new Set(sources.map(({ path }) => path));
  const placesLeftFor = ({ path }: SourceFile): string[] =>
    placesOf(path, open, situation).filter((other) => other === path || !ownPaths.has(other));
  const places = new Map(sources.map((file) => [file, placesLeftFor(file)]));
  const programs = sources.filter((file) => isProgram(file, open, situation));
  const isLaunched = (path: string): boolean => baseName(path) === baseName(launch?.file ?? "");
  const forMain = sources.find((file) => places.get(file)?.includes(open.main));
  const joins = forMain
    ? !sharesOnlyName(forMain, open, sources.length === 1)
    : sources.some(({ path }) => isAskedFor(path, situation)) || programs.every((file) => places.get(file)?.length);
  const main = programs.find(({ path }) => isLaunched(path)) ?? forMain ?? programs.find(hasKernel) ?? programs[0];
  const placed = { isNew: false, replacesOwnText: false, paths: [] as string[], problems: [] as string[] };
  if (main && !joins)
    return { ...placed, isNew: true, project: newProject(sources, main, open), paths: sources.map(({ path }) => path) };

  let project = open;
  for (const [file, [path = file.path, ...others]] of places) {
    if (others.length) {
      const list = [path, ...others].join(" or ");
      placed.problems.push(`${file.path} may be ${list}. Open the one that it replaces, and drop it again.`);
      continue;
    }
    placed.replacesOwnText ||= hasFile(open, path) && hasOwnText(open, path) && open.files[path] !== file.content;
    placed.paths.push(path);
    project = withBrought(project, path, file);
  }
  const launched = isLaunched(project.main) ? undefined : Object.keys(project.files).find(isLaunched);
  return { ...placed, project: { ...project, main: launched ?? project.main } };
}

/** What a launch says nothing of, such as the build options, stays as it is. */
function withLaunch(
  project: Project,
  { kernel, options, language, ...rest }: Partial<Setup>,
  hasNewText: boolean,
): Project {
  // The kernel that was shown may not be in the new text.
  const start = hasNewText && !kernel ? withProgram(project, { kernel: undefined, kernelNames: undefined }) : project;
  const said = Object.entries({ kernel, options, language }).filter(([, value]) => value !== undefined);
  return withSetup(start, { ...Object.fromEntries(said), ...rest });
}

/** A log is about the sources that it comes with, or the open one if that has its kernels. Otherwise it stands alone. */
function placeLogs({ logs }: Batch, placed: Placed, { language = "" }: Situation): Placed {
  const { project, paths } = placed;
  const { kernelNames } = programOf(project);
  const isSource = ["opencl", "wgsl", "cuda"].includes(language);
  // A single line of a log is called after its number, and may be about any kernel.
  const isAbout = (name: string): boolean =>
    /^line \d+$/.test(name)
      ? !showsExample(project)
      : (kernelNames ?? textOf(project, project.main).split(/\W+/)).some((kernel) => isSymbolOf(name, kernel));
  const [first] = logs;
  if (!first) return placed;
  if (paths.length || (isSource && logs.some((log) => log.kernelNames.some(isAbout))))
    return { ...placed, project: logs.reduce((next, { path, text }) => withLog(next, path, text), project) };
  const files = logs.map(({ path, text }) => ({ path, content: text }));
  const alone: Project = { ...carriedOver(project), files: {}, main: first.path };
  return { ...placed, isNew: true, project: files.reduce((next, file) => withBrought(next, file.path, file), alone) };
}

/** Data files are left out: they go to arguments, which are known only once the source has compiled. */
export function place(batch: Batch, open: Project, situation: Situation): Placed {
  const placed = placeLogs(batch, placeSources(batch, open, situation), situation);
  let { project } = placed;
  if (batch.launch) {
    const hasNewText = project.files[project.main] !== open.files[open.main];
    project = withLaunch(project, batch.launch.choices, hasNewText);
  }
  for (const { all, taken } of batch.devices)
    project = [...all, taken].reduce((next, device) => withSetup(next, { device }), project);
  return { ...placed, project };
}
