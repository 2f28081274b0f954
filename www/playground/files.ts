// Transactions on a project's files: rename, remove, and what becomes of an example when other code is pasted over it.

import { digest, withFileMoved, withProgram, type Project } from "clscope/element";
import { DEFINES_KERNEL } from "./file-kinds.js";
import { resembles, shareFoundIn } from "./resemblance.js";

/** An example of which less than this share is left has been deleted or written over. */
const LEAST_OF_EXAMPLE = 0.15;
const UNTITLED = /^kernel\d*\.(cl|cu|wgsl)$/;

const CUDA_SIGNS = /\b(__global__|(cuda|hip)(_runtime|[A-Z]\w+\s*\())/;
const OPENCL_SIGNS = /\b(__kernel|kernel void)\b/;

export const blankProject = (): Project => ({ files: { "kernel.cl": "" }, main: "kernel.cl" });

export const hasFile = ({ files }: Project, path: string): boolean => Object.hasOwn(files, path);

/** The file's text, or "" for a code object. */
export function textOf({ files }: Project, path: string): string {
  const content = files[path];
  return typeof content === "string" ? content : "";
}

/** Whether the example that `project` began as is what it compiles. */
export const showsExample = ({ example, main }: Project): boolean => example?.path === main;

/** Whether the file has text that is nowhere but in this project: it was typed or pasted, or edited since it came. */
export function hasOwnText(project: Project, path: string): boolean {
  const content = project.files[path] ?? "";
  const isAsItCame = project.brought?.[path]?.digest === digest(content) || content === project.example?.source;
  return content !== "" && !isAsItCame;
}

/** Throws if `name` cannot be the file's path. */
export function renamed(project: Project, from: string, name: string): Project {
  const to = name.trim().replaceAll("\\", "/");
  if (to === from) return project;
  if (to.split("/").some((part) => part === "" || part === ".")) throw new Error(`"${name}" is not a file's name.`);
  if (hasFile(project, to)) throw new Error(`There is a file called ${to} already.`);
  const { example } = project;
  return { ...withFileMoved(project, from, to), example: example?.path === from ? { ...example, path: to } : example };
}

/** If the file was the one compiled, the next that has a kernel takes its place, or else an empty one. */
export function removed(project: Project, path: string): Project {
  const rest = {
    ...withFileMoved(project, path),
    example: project.example?.path === path ? undefined : project.example,
  };
  if (path !== project.main) return rest;
  const next = Object.keys(rest.files).find((other) => DEFINES_KERNEL.test(textOf(rest, other)));
  if (next) return { ...rest, main: next };
  const main = untitledPath(rest, "");
  return { ...rest, main, files: { ...rest.files, [main]: "" } };
}

const endingFor = (text: string): string =>
  text.includes("@compute") ? "wgsl" : CUDA_SIGNS.test(text) && !OPENCL_SIGNS.test(text) ? "cu" : "cl";

/** Whether the file is CUDA or HIP, by its name or else by its text. */
export const isCuda = (path: string, text: string): boolean =>
  /\.(cuh?|hip)$/i.test(path) || (!/\.(cl|w[ge]sl)$/i.test(path) && endingFor(text) === "cu");

function untitledPath(project: Project, text: string): string {
  const ending = endingFor(text);
  for (let number = 1; ; number++) {
    const path = `kernel${number > 1 ? number : ""}.${ending}`;
    if (path === project.main || !hasFile(project, path)) return path;
  }
}

/** Gives the compiled text another path, and leaves the choices under the one that it had. */
function withTextAt(project: Project, path: string): Project {
  return { ...withFileMoved(project, project.main, path), programs: project.programs };
}

/**
 * `after`, an edit of the compiled file, with a name that suits its text. Code that is pasted over an example gets none
 * of the example's name, tip, sizes or arguments. They come back with the example's text, as on an undo.
 */
export function followText(before: Project, after: Project): Project {
  const { main, example } = after;
  const [was, text] = [textOf(before, main), textOf(after, main)];
  if (before.main !== main || was === text || after.brought?.[main]) return after;

  if (example?.path === main) {
    if (resembles(was, text) && shareFoundIn(example.source, text) >= LEAST_OF_EXAMPLE) return after;
    const path = untitledPath(after, text);
    return path === main ? after : { ...withTextAt(after, path), example: { ...example, source: was } };
  }
  if (!UNTITLED.test(main)) return after;
  if (example && !hasFile(after, example.path) && shareFoundIn(example.source, text) > 0.9)
    return withTextAt(after, example.path);
  if (resembles(was, text) && endingFor(was) === endingFor(text)) return after;
  // A launch file may have named the language of the text before.
  const unnamed = withProgram(after, { language: undefined });
  const path = main.endsWith(`.${endingFor(text)}`) ? main : untitledPath(after, text);
  return path === main ? unnamed : withFileMoved(unnamed, main, path);
}

/** What a link holds: not the names on the user's disk, nor an example that has been written over. */
export function sharedPart(project: Project): Project {
  const programs = Object.entries(project.programs ?? {}).filter(([path]) => hasFile(project, path));
  const example = showsExample(project) ? project.example : undefined;
  return { ...project, programs: Object.fromEntries(programs), example, brought: undefined };
}
