// Gives data files that were dropped on the page to the arguments of the shown kernel.

import type { KernelReport } from "clscope";
import { choicesOf, namesFile, withArgument, type DataFile, type Project } from "clscope/element";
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

/**
 * A file goes to the arguments that name it, or else to the parameter that it is called after, or else to the first that
 * has no data. So a file that is dropped again replaces its earlier version, and never another.
 */
export function giveData(start: Project, files: DataFile[], kernel: KernelReport | undefined): GivenData {
  const given: GivenData = { project: start, notes: [], problems: [] };
  const takers = kernel ? takersOf(kernel) : [];
  const stemOf = ({ file }: DataFile): string => file.replace(/\.\w+$/, "").toLowerCase();
  const namesakeOf = (data: DataFile): string | undefined => takers.find((name) => name.toLowerCase() === stemOf(data));
  const reserved = files.map(namesakeOf);

  for (const data of files) {
    const args = new Map(Object.entries(choicesOf(given.project).args ?? {}).map(([name, { value }]) => [name, value]));
    const naming = [...args].filter(([, value]) => namesFile(value) && baseName(value.file) === data.file);
    const hasData = (value: unknown): boolean =>
      namesFile(value) || Array.isArray(value) || ArrayBuffer.isView(value) || "data" in Object(value);
    const taker = namesakeOf(data) ?? takers.find((name) => !reserved.includes(name) && !hasData(args.get(name)));
    // The choices of how to read the file, such as its column, stay.
    const targets = naming.length ? naming : taker ? [[taker, {}] as const] : [];
    for (const [name, earlier] of targets)
      given.project = withArgument(given.project, name, { ...(earlier as object), ...data });
    if (targets.length) given.notes.push(`${data.file} was given to ${targets.map(([name]) => name).join(" and ")}.`);
    else if (kernel) given.problems.push(`${data.file} holds data, and no buffer is free. Use Load…, under Run.`);
    else given.problems.push(`${data.file} holds data. Drop it again once the source has a kernel that compiles.`);
  }
  return given;
}
