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

/** The arguments of the launch that is suggested when nothing is given. */
type Guesses = Record<string, unknown>;

export interface GivenData {
  project: Project;
  /** A sentence for each file, on where it went. */
  notes: string[];
  problems: string[];
}

/** The parameters that can hold a file, and those of them that hold the data which the kernel works on. */
function takersOf({ args, argLayouts }: KernelReport, guesses: Guesses): { takers: string[]; inputs: string[] } {
  const parameters = args.flatMap((info, index) => {
    const [name, { kind, type }] = [info.CL_KERNEL_ARG_NAME, argLayouts[index]!];
    if (kind !== "buffer" && kind !== "image") return [];
    const isReadOnly =
      info.CL_KERNEL_ARG_ACCESS_QUALIFIER === "CL_KERNEL_ARG_ACCESS_READ_ONLY" ||
      info.CL_KERNEL_ARG_TYPE_QUALIFIER.includes("CL_KERNEL_ARG_TYPE_CONST");
    // Many kernels have no `const`, and a suggestion fills only their outputs with zeros.
    const isOutput = !isReadOnly && (Object(guesses[name]) as { fill?: unknown }).fill === "zero";
    const isSettings = type?.fields !== undefined && type.fields.at(-1)?.type.kind !== "array";
    return { name, isReadOnly, isInput: !isOutput && !isSettings };
  });
  const takers = parameters.map(({ name }) => name);
  const inputs = parameters
    .filter(({ isInput }) => isInput)
    .sort((a, b) => Number(b.isReadOnly) - Number(a.isReadOnly));
  return { takers, inputs: inputs.length ? inputs.map(({ name }) => name) : takers };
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
 * A file goes to the arguments that name it, or else to the parameter that it is called after, or else to the first input
 * that has no data. So a file that is dropped again replaces its earlier version. It takes another file's place only where
 * the kernel has one input, since nothing else can be meant.
 */
export function giveData(
  start: Project,
  files: DataFile[],
  kernel: KernelReport | undefined,
  guesses: Guesses,
): GivenData {
  const given: GivenData = { project: start, notes: [], problems: [] };
  const { takers = [], inputs = [] } = kernel ? takersOf(kernel, guesses) : {};
  const stemOf = ({ file }: DataFile): string => file.replace(/\.\w+$/, "").toLowerCase();
  const namesakeOf = (data: DataFile): string | undefined => takers.find((name) => name.toLowerCase() === stemOf(data));
  const reserved = files.map(namesakeOf);

  for (const data of files) {
    const { project } = given;
    const args = new Map(Object.entries(choicesOf(project).args ?? {}));
    const isFree = (name: string): boolean => !reserved.includes(name) && !hasData(args.get(name)?.value);
    const isReplaceable = (name: string): boolean =>
      files.length === 1 && inputs.length === 1 && namesFile(args.get(name)?.value);
    const named = whereNamed(project, data);
    const taker = namesakeOf(data) ?? inputs.find(isFree) ?? inputs.find(isReplaceable);
    given.project = named ?? (taker ? withArgument(project, taker, data) : project);
    if (named) given.notes.push(`${data.file} was loaded.`);
    else if (taker) given.notes.push(`${data.file} was given to ${taker}.`);
    else if (kernel) given.problems.push(`${data.file} holds data, and no input is free. Use Load…, under Run.`);
    else given.problems.push(`${data.file} holds data. Drop it again once the source has a kernel that compiles.`);
  }
  return given;
}
