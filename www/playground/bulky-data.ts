// Parts a project's large arguments from the rest, so that a draft's text is saved whether or not its data can be.

import type { Given, GivenValue, Inputs, KernelChoices, Project } from "clscope/element";

/** Smaller values stay with the text, which can be stored even as the page closes. */
const MAX_INLINE_NUMBERS = 32 << 10;

/** An argument whose value is stored apart, under a key. */
type StoredGiven = Given & { key?: string };

/** Values never change, so each is stored once, whichever drafts and arguments have it. */
const keys = new WeakMap<object, string>();

export const newId = (): string => `${Date.now()}-${Math.random().toString(36).slice(2, 10)}`;

function numbersIn(value: unknown): number {
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return value.byteLength;
  if (typeof value !== "object" || !value) return typeof value === "string" ? value.length : 1;
  return Object.values(value).reduce((sum: number, part) => sum + numbersIn(part), 0);
}

const mapValues = <T>(record: Record<string, T> | undefined, change: (value: T, name: string) => T | undefined) =>
  record &&
  (Object.fromEntries(
    Object.entries(record)
      .map(([name, value]) => [name, change(value, name)])
      .filter(([, value]) => value !== undefined),
  ) as Record<string, T>);

/** Changes every argument of every kernel. An exercise that loses one of its inputs is dropped. */
function mapArguments(
  project: Project,
  change: (given: StoredGiven, name: string) => StoredGiven | undefined,
): Project {
  const mapInputs = <T extends Inputs>(inputs: T): T => ({ ...inputs, args: mapValues(inputs.args, change) });
  function mapChoices({ exercise, ...choices }: KernelChoices): KernelChoices {
    const inputs = mapInputs(exercise?.inputs ?? {});
    const isWhole = Object.keys(exercise?.inputs.args ?? {}).length === Object.keys(inputs.args ?? {}).length;
    return { ...mapInputs(choices), exercise: exercise && isWhole ? { ...exercise, inputs } : undefined };
  }
  const programs = mapValues(project.programs, (program) => ({
    ...program,
    kernels: mapValues(program.kernels, mapChoices),
  }));
  return { ...project, programs };
}

/** `project` with a key in place of each large value, and those values by key. */
export function splitData(project: Project): { rest: Project; data: Map<string, GivenValue> } {
  const data = new Map<string, GivenValue>();
  const rest = mapArguments(project, (given) => {
    const { value, type } = given;
    if (typeof value !== "object" || !value) return given;
    if (!keys.has(value) && numbersIn(value) <= MAX_INLINE_NUMBERS) return given;
    const key = keys.get(value) ?? newId();
    keys.set(value, key);
    data.set(key, value);
    return { value: null, type, key };
  });
  return { rest, data };
}

/** Undoes `splitData`. `lost` names the arguments whose values are not in `data`. */
export function joinData(rest: Project, data: Map<string, GivenValue>): { project: Project; lost: string[] } {
  const lost = new Set<string>();
  const project = mapArguments(rest, ({ key, ...given }, name) => {
    if (key === undefined) return given;
    const value = data.get(key);
    if (!value) return void lost.add(name);
    keys.set(value, key);
    return { ...given, value };
  });
  return { project, lost: [...lost] };
}
