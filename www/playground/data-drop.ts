// Gives data files that were dropped on the page to the arguments of the shown kernel.

import type { KernelReport } from "clscope";
import {
  choicesOf,
  namesFile,
  withArgument,
  withChoices,
  withDataFiles,
  type DataFile,
  type Project,
} from "clscope/element";
import { baseName } from "./file-kinds.js";

export interface GivenData {
  project: Project;
  /** A sentence for each file, on where it went. */
  notes: string[];
  problems: string[];
}

/** The names of the parameters that take a file, those that the kernel only reads first. */
function takersOf({ args, argLayouts }: KernelReport): string[] {
  const takers = args.filter((_, index) => ["buffer", "image"].includes(argLayouts[index]?.kind ?? ""));
  const isInput = (info: (typeof args)[number]): boolean =>
    info.CL_KERNEL_ARG_ACCESS_QUALIFIER === "CL_KERNEL_ARG_ACCESS_READ_ONLY" ||
    info.CL_KERNEL_ARG_TYPE_QUALIFIER.includes("CL_KERNEL_ARG_TYPE_CONST");
  return takers.toSorted((a, b) => Number(isInput(b)) - Number(isInput(a))).map((info) => info.CL_KERNEL_ARG_NAME);
}

const hasData = (value: unknown): boolean =>
  namesFile(value) || Array.isArray(value) || ArrayBuffer.isView(value) || "data" in Object(value);

/** Gives `data` to all that names it, which keeps its choices, such as a column. Gives `undefined` if nothing does. */
function whereNamed(project: Project, data: DataFile): Project | undefined {
  const { args, exercise } = choicesOf(project);
  const bytesFor = (file: string): Uint8Array | undefined => (baseName(file) === data.file ? data.bytes : undefined);
  const changed = {
    args: withDataFiles(args, bytesFor),
    // An exercise keeps the data that it has.
    exercise: withDataFiles(exercise, (file, isMissing) => (isMissing ? bytesFor(file) : undefined)),
  };
  return changed.args === args && changed.exercise === exercise ? undefined : withChoices(project, changed);
}

/**
 * A file goes to the arguments that name it, or else to the parameter that it is called after, or else to the first that
 * has no data. So a file that is dropped again replaces its earlier version, and takes no other's place by chance.
 */
export function giveData(start: Project, files: DataFile[], kernel: KernelReport | undefined): GivenData {
  const given: GivenData = { project: start, notes: [], problems: [] };
  const takers = kernel ? takersOf(kernel) : [];
  const stemOf = ({ file }: DataFile): string => file.replace(/\.\w+$/, "").toLowerCase();
  const namesakeOf = (data: DataFile): string | undefined => takers.find((name) => name.toLowerCase() === stemOf(data));
  const reserved = files.map(namesakeOf);

  for (const data of files) {
    const { project } = given;
    const args = new Map(Object.entries(choicesOf(project).args ?? {}));
    const isFree = (name: string): boolean => !reserved.includes(name) && !hasData(args.get(name)?.value);
    const [named, taker] = [whereNamed(project, data), namesakeOf(data) ?? takers.find(isFree)];
    given.project = named ?? (taker ? withArgument(project, taker, data) : project);
    if (named) given.notes.push(`${data.file} was loaded.`);
    else if (taker) given.notes.push(`${data.file} was given to ${taker}.`);
    else if (kernel) given.problems.push(`${data.file} holds data, and no buffer is free. Use Load…, under Run.`);
    else given.problems.push(`${data.file} holds data. Drop it again once the source has a kernel that compiles.`);
  }
  return given;
}
