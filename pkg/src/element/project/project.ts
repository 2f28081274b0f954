// A project: all that the user has given, and nothing that can be worked out from it.
//
// It is plain data and never changes. A transaction is a function from one project to the next, and knows no DOM.
// What was given for a kernel, a parameter or a device stays when that is out of sight, and applies again when it is back.

import type {
  Breakpoint,
  DeviceSummary,
  Expectation,
  KernelReport,
  Language,
  NamedLaunch,
  Profile,
  RegisterCounts,
  TunableLaunch,
} from "../../index.js";
import { digest, mapEntries, own, withEntry } from "./records.js";

/** A kernel's report with the device that it is for. */
export interface Inspected {
  kernel: KernelReport;
  device: DeviceSummary;
}

/** A result that the user keeps for comparison. */
export interface Pin extends Inspected {
  /** Its predicted time, and the `elements` that this is for. */
  time?: { ms: number; elements: number };
}

/** The fields that make a kernel's launch a search. `args` has only those with expressions, by name or index. */
export interface TuningChoices extends Pick<TunableLaunch, "tune" | "kernel" | "shared"> {
  global: (number | string)[];
  local?: (number | string)[];
  args?: Record<string, unknown>;
  /** As in {@link KernelChoices}: the size that `global` is for. */
  elements: number;
}

/** An argument as a launch has it under a name. That of a `local` pointer is `{ local, perItem }`. */
export type GivenValue = NonNullable<unknown> | null;

/** What the user gave for one parameter. */
export interface Given {
  value: GivenValue;
  /** The parameter's type at that time. It is absent until the kernel has compiled. */
  type?: string;
}

/** A kernel's parameter. */
export interface Parameter {
  name: string;
  /** Its kind and then what it holds, such as `buffer float4` or `value int`. */
  type: string;
}

/** What a kernel is launched with, as far as the user has said. */
export interface Inputs {
  global?: number[];
  local?: number[];
  offset?: number[];
  repeat?: number;
  /** By name. Those of a launch that lists them go by index until the kernel has compiled. */
  args?: Record<string, Given>;
  /** The part of a CUDA launch that no field shows. */
  memory?: Pick<NamedLaunch, "variables" | "buffers">;
}

/** A breakpoint or log point of one file. */
export interface LineBreakpoint extends Omit<Breakpoint, "file"> {
  /** Whether the user has turned it off for now. */
  isOff?: boolean;
}

/** What the debugger looks at. */
export interface DebugView {
  /** The global id of the work-item to follow. The default is the first. */
  workItem?: number[];
  /** The expression to show across the group. The default is the variable that changed last. */
  grid?: string;
  /** The array or buffer to show with its writers. */
  memory?: string;
}

/** The choices that are about one kernel. */
export interface KernelChoices extends Inputs {
  /** As they were when the kernel last compiled, to tell what an edit has renamed. */
  parameters?: Parameter[];
  /** The user's own register counts, by device. */
  registers?: Record<string, RegisterCounts>;
  /** The right outputs, and the inputs that they are right for. */
  exercise?: { expect: Expectation; inputs: Inputs };
  /** The size that times are for, as the elements of the largest buffer. With 0, it is the launch that would run. */
  elements?: number;
  /** What the user searches, in place of the proposal. */
  tuning?: TuningChoices;
  /** The expressions that the debugger shows at each stop. */
  watches?: string[];
  debugView?: DebugView;
}

/** What a vendor's compiler printed about a program. */
export interface Log {
  name: string;
  text: string;
  /** The digests of the files that it came with, the compiled one first. */
  files: string[];
  /** The build options that it is for: those with which the program first compiled. */
  options?: string;
  /** Whether it has yet to make its GPU the device. */
  isNew?: boolean;
}

/** The choices that are about one file, when that is the one compiled. */
export interface Program {
  language?: Language;
  /** The kernel that the user picked. The default is the first. */
  kernel?: string;
  /** Its kernels when it last compiled. */
  kernelNames?: string[];
  /** By name. The name is "" for the first kernel of a file that has yet to compile. */
  kernels?: Record<string, KernelChoices>;
  logs?: Log[];
  /** The arguments of its `main`, as they would be typed after its name. */
  argv?: string;
  stdin?: string;
  /** What its `main` should print. */
  expect?: Expectation;
}

/** The files of one piece of work, and every choice that was made about them. */
export interface Project {
  /** By path: text, or the bytes of a code object. */
  files: Record<string, string | Uint8Array>;
  /** The path of the file that is compiled. It can include the others. */
  main: string;
  options?: string;
  /** A device's id, or a key of `profiles`. */
  device?: string;
  /** Whether the user has chosen it, in a page that otherwise picks the device by the source's language. */
  isDeviceChosen?: boolean;
  /** The imported devices, under the keys `#1`, `#2` and so on. */
  profiles?: Record<string, Profile>;
  /** The chosen sub-group sizes, by device. */
  lanes?: Record<string, number>;
  /** By path. */
  programs?: Record<string, Program>;
  /** By path, in the order of their lines. */
  breakpoints?: Record<string, LineBreakpoint[]>;
  /** An earlier result that the user keeps for comparison. */
  pin?: Pin;
  /** For each file that came from the user's disk, by path: its name there, and its digest as it came. */
  brought?: Record<string, { name: string; digest: string }>;
  /** The example that the project began as, with the name and text of its file. */
  example?: { id: string; path: string; source: string };
}

export const programOf = ({ programs, main }: Project): Program => own(programs, main) ?? {};

/** The name under which the shown kernel's choices are. */
export const kernelNameOf = ({ kernel, kernelNames }: Program): string => kernel ?? kernelNames?.[0] ?? "";

export function choicesOf(project: Project): KernelChoices {
  const program = programOf(project);
  return own(program.kernels, kernelNameOf(program)) ?? {};
}

export function inputsOf({ global, local, offset, repeat, args, memory }: Inputs): Inputs {
  return { global, local, offset, repeat, memory, args: Object.keys(args ?? {}).length ? args : undefined };
}

export function withFile(project: Project, path: string, content: string | Uint8Array): Project {
  return { ...project, files: { ...project.files, [path]: content } };
}

export function withProgram(project: Project, changes: Program): Project {
  return { ...project, programs: withEntry(project.programs, project.main, { ...programOf(project), ...changes }) };
}

/** Changes the choices of the shown kernel. */
export function withChoices(project: Project, changes: KernelChoices): Project {
  const program = programOf(project);
  const kernels = withEntry(program.kernels, kernelNameOf(program), { ...choicesOf(project), ...changes });
  return withProgram(project, { kernels });
}

/** Gives `value` to a parameter of the shown kernel, or with `undefined` takes back what was given. */
export function withArgument(project: Project, name: string, value: GivenValue | undefined): Project {
  const { args, parameters } = choicesOf(project);
  const type = parameters?.find((parameter) => parameter.name === name)?.type;
  return withChoices(project, { args: withEntry(args, name, value === undefined ? value : { value, type }) });
}

/** Whether a compiler's `symbol` stands for the kernel `name`. C++ spells `ns::scale<float>` as `_ZN2ns5scaleIfEEv…`. */
export function isSymbolOf(symbol: string, name: string): boolean {
  const [, word = name] = /(\w+)(<.*)?$/.exec(name) ?? [];
  return symbol === name || (symbol.startsWith("_Z") && symbol.includes(word.length + word));
}

/** Adds a log as one of the files as they are now, in place of the same text, or of an outdated one of that name. */
export function withLog(project: Project, name: string, text: string): Project {
  const files = [project.files[project.main] ?? "", ...Object.values(withEntry(project.files, project.main))];
  const digests = files.map(digest);
  const isOutdated = (log: Log): boolean =>
    log.files.some((file) => !digests.includes(file)) ||
    (log.options ?? project.options ?? "") !== (project.options ?? "");
  const others = programOf(project).logs?.filter((log) => log.text !== text && !(log.name === name && isOutdated(log)));
  return withProgram(project, { logs: [...(others ?? []), { name, text, files: digests, isNew: true }] });
}

/** Moves a file to the path `to`, with all that was chosen for it. With no `to`, removes it. */
export function withFileMoved(project: Project, from: string, to?: string): Project {
  const moved = <T>(record?: Record<string, T>): Record<string, T> =>
    mapEntries(record, (path, value) =>
      path === from ? [to ?? path, to ? value : undefined] : [path, path === to ? undefined : value],
    );
  const { files, programs, brought } = project;
  const main = project.main === from && to ? to : project.main;
  const breakpoints = project.breakpoints && moved(project.breakpoints);
  return { ...project, main, files: moved(files), programs: moved(programs), brought: moved(brought), breakpoints };
}
