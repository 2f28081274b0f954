// Keeps the user's choices with their kernels and parameters as the source changes.
//
// Only a report can tell what an edit did, so this is a transaction of its own, made when the report arrives. It names
// arguments that came by index, and follows renames. It drops nothing that was given.

import type { ArgumentLayout, KernelReport } from "../../index.js";
import {
  kernelNameOf,
  programOf,
  withProgram,
  type Given,
  type Inputs,
  type KernelChoices,
  type Parameter,
  type Project,
} from "./project.js";
import { digest, isRecord, isSame, mapEntries, own, withEntry } from "./records.js";

export function parametersOf({ args, argLayouts }: KernelReport): Parameter[] {
  return argLayouts.map(({ kind, element, lanes = 1, type }, index) => {
    const { CL_KERNEL_ARG_NAME: name = `argument ${index}`, CL_KERNEL_ARG_TYPE_NAME: declared } = args[index] ?? {};
    // A struct keeps its name when its fields change.
    const holds = element ? `${element}${lanes > 1 ? lanes : ""}` : `${declared} ${digest(JSON.stringify([type]))}`;
    return { name, type: `${kind} ${holds}` };
  });
}

/** Pairs each item that is `gone` with the first of those that `came` which is free and passes the best of `tests`. */
function pairs<A, B>(gone: A[], came: B[], tests: ((a: A, b: B) => boolean)[]): Map<A, B> {
  const [found, free] = [new Map<A, B>(), new Set(came)];
  for (const test of tests) {
    for (const a of gone) {
      const b = found.has(a) ? undefined : [...free].find((b) => test(a, b));
      if (b === undefined) continue;
      found.set(a, b);
      free.delete(b);
    }
  }
  return found;
}

const has = (parameters: Parameter[], { name }: Parameter): boolean => parameters.some((other) => other.name === name);

/** The new names of parameters, by the old. A name that has a value of its own takes no other's. */
function renamedParameters({ parameters: before = [], args }: KernelChoices, after: Parameter[]): Map<string, string> {
  const gone = before.filter((parameter) => !has(after, parameter));
  const came = after.filter((parameter) => !has(before, parameter) && !own(args, parameter.name));
  const isInPlace = (a: Parameter, b: Parameter): boolean =>
    before.length === after.length && before.indexOf(a) === after.indexOf(b);
  const found = pairs(gone, came, [isInPlace, (a, b) => a.type === b.type]);
  return new Map([...found].map(([a, b]) => [a.name, b.name]));
}

/** An argument of a launch file, with the type that it is for. That is the parameter's, unless its form says otherwise. */
function typed({ value }: Given, { type }: Parameter, { kind, binding, size = 1 }: ArgumentLayout): Given {
  if (!isRecord(value)) return { value, type };
  if (kind === "local") {
    const sized = typeof value.length === "number" ? { local: value.length * size } : value;
    return { value: sized, type: "local" in sized ? type : "none" };
  }
  // A binding of WGSL takes a value as well as a buffer.
  if (typeof value.scalar === "string" && !binding) return { value, type: `value ${value.scalar}` };
  const form = "perItem" in value ? "local" : ["buffer", "image"].find((key) => typeof value[key] === "string");
  return { value, type: form && form !== kind ? form : type };
}

function followParameters(choices: KernelChoices, kernel: KernelReport): KernelChoices {
  const parameters = parametersOf(kernel);
  const renamed = renamedParameters(choices, parameters);
  const nameOf = (key: string): string => (/^\d+$/.test(key) ? parameters[+key]?.name : renamed.get(key)) ?? key;

  function followInputs<T extends Inputs>(inputs: T): T {
    // What comes by index is newer than what has a name. Objects list indices first, so the order is turned round.
    const entries = Object.entries(inputs.args ?? {}).map(([key, given]): [string, Given] => {
      const index = parameters.findIndex(({ name }) => name === nameOf(key));
      const [parameter, layout] = [parameters[index], kernel.argLayouts[index]];
      const { value, type } = !given.type && parameter && layout ? typed(given, parameter, layout) : given;
      const alias = isRecord(value) && "sameAs" in value && { sameAs: nameOf(String(value.sameAs)) };
      // An argument too many must not go to a parameter that is added later.
      if (!parameter && /^\d+$/.test(key)) return [`argument ${key}`, { value, type: "none" }];
      return [nameOf(key), { value: alias || value, type }];
    });
    return inputs.args ? { ...inputs, args: Object.fromEntries(entries.reverse()) } : inputs;
  }

  /** Renames the `args` of an expectation, and of each input and budget within it. */
  function followExpected<T>(part: T): T {
    if (Array.isArray(part)) return part.map(followExpected) as T;
    // An `expect` that is misshapen stays as it is, for the core to say why.
    if (!isRecord(part)) return part;
    const renamed = (args: unknown): unknown =>
      isRecord(args) ? mapEntries(args, (key, it) => [nameOf(key), it]) : args;
    return mapEntries(part, (key, value) => [key, key === "args" ? renamed(value) : followExpected(value)]) as T;
  }

  const { exercise } = choices;
  return {
    ...followInputs(choices),
    parameters,
    exercise: exercise && { expect: followExpected(exercise.expect), inputs: followInputs(exercise.inputs) },
  };
}

/** Whether the user has given anything for the kernel. */
const isChosen = (choices: KernelChoices | undefined): boolean =>
  Object.entries(choices ?? {}).some(
    ([name, value]) => name !== "parameters" && value !== undefined && !isSame(value, {}),
  );

/** The kernels that `project` knows and that are no longer among `names`, and those that are new. */
export function changedKernels(project: Project, names: string[]): { gone: string[]; came: string[] } {
  const { kernelNames = [], kernels } = programOf(project);
  const [before, after] = [new Set(kernelNames), new Set(names)];
  return {
    gone: kernelNames.filter((name) => !after.has(name) && own(kernels, name)),
    came: names.filter((name) => !before.has(name) && !isChosen(own(kernels, name))),
  };
}

/** The new names of kernels, by the old. A kernel is the same if most of its parameters are, or if it is an exercise. */
function renamedKernels(project: Project, names: string[], reports: KernelReport[]): Map<string, string> {
  const { gone, came } = changedKernels(project, names);
  const choices = (name: string): KernelChoices => own(programOf(project).kernels, name) ?? {};
  function isAlike(name: string, report: KernelReport): boolean {
    const [before = [], after] = [choices(name).parameters, parametersOf(report)];
    return 2 * before.filter((parameter) => has(after, parameter)).length >= Math.max(before.length, after.length);
  }
  const candidates = reports.filter(({ name }) => came.includes(name));
  const found = pairs(gone, candidates, [isAlike, (name) => choices(name).exercise !== undefined]);
  return new Map([...found].map(([name, report]) => [name, report.name]));
}

/** `project`, now that its source is known to have the kernels `names`. `reports` are of the shown one and any new ones. */
export function follow(project: Project, names: string[], reports: KernelReport[]): Project {
  const program = programOf(project);
  const [first] = names;
  if (first === undefined) return project;
  const renamed = renamedKernels(project, names, reports).set("", first);

  let kernels = mapEntries(program.kernels, (name, choices) => {
    const isWorthKeeping = isChosen(choices) || names.includes(name);
    return [name, isWorthKeeping && !renamed.has(name) ? choices : undefined];
  });
  for (const [from, to] of renamed) {
    const moved = own(program.kernels, from);
    if (moved) kernels = withEntry(kernels, to, { ...own(kernels, to), ...moved });
  }

  const wasShown = kernelNameOf(program);
  const stillShown = renamed.get(wasShown) ?? wasShown;
  let kernel = program.kernel && stillShown;
  // A name that the source has never had stays picked, so that the report says so.
  if (!names.includes(stillShown) && program.kernelNames?.includes(stillShown)) kernel = undefined;
  // A kernel that is added above the shown one does not take its place.
  else if (stillShown !== first && isChosen(own(kernels, stillShown))) kernel = stillShown;

  const shown = reports.find(({ name }) => name === (kernel ?? first));
  if (shown) kernels = withEntry(kernels, shown.name, followParameters(own(kernels, shown.name) ?? {}, shown));
  const options = project.options ?? "";
  const logs = program.logs?.map((log) => ({ ...log, options: log.options ?? options }));
  const changes = { kernel, kernelNames: names, kernels, logs };
  return isSame({ ...program, ...changes }, program) ? project : withProgram(project, changes);
}
