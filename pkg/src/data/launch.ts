// Reads the data files that a launch names: in its arguments, its `buffers` and what it expects.

import { CL } from "../bindings/constants.js";
import type { Diagnostic, KernelReport } from "../bindings/data.js";
import type { Launch } from "../bindings/launch.js";
import type { LaunchWithData, ReadDataOptions } from "./options.js";
import type { NamedLaunch, TunableLaunch } from "../derived-types.js";
import { CLError, invalidValue, messageOf } from "../errors.js";
import { nodeReadFile, toBytes, type Source } from "../files.js";
import { decodeSource, inspect, type InspectOptions } from "../inspect.js";
import { parseJson } from "../json.js";
import { suggestLaunch } from "../suggest.js";
import { configure } from "../tune/launches.js";
import { holdsFile, loadFile, targetOf, withContents, type Load } from "./arguments.js";
import { isRecord, namesFile } from "./file-value.js";
import type { Reading, Target } from "./read.js";
import { arrayIn } from "./slots.js";

type Fields = Record<string, unknown>;
type Step = { kernel?: string; args?: Fields | unknown[] };
/** A launch that the core has not checked yet. */
type Draft = Omit<Launch, "args" | "steps" | "buffers" | "expect"> &
  Step & { steps?: Step[]; buffers?: Fields; expect?: { args?: Fields; inputs?: readonly unknown[] } };

async function draftOf(launch: Launch | NamedLaunch | Source): Promise<Draft> {
  if (isRecord(launch)) return { ...launch };
  const text = await decodeSource(launch);
  try {
    const draft = parseJson(text);
    if (isRecord(draft)) return draft;
  } catch (error) {
    throw invalidValue(`bad launch: ${messageOf(error)}`);
  }
  throw invalidValue("bad launch: it must be an object");
}

/** Gives the report on a kernel of the launch's program, and the targets of that kernel's parameters. */
async function programOf(draft: Draft, { device = "simulator", readFile, signal }: ReadDataOptions) {
  const { file, fileName = file, language, includes, overrides = {} } = draft;
  const source = draft.source ?? (typeof file === "string" ? readFile?.(file) : undefined);
  if (source === undefined)
    throw invalidValue(file ? `cannot read ${file}` : "bad launch: it needs `source` or `file`");
  const definitions = Object.entries(overrides).map(([name, value]) => `-D ${name}=${value}`);
  const options: InspectOptions = {
    device,
    readFile,
    signal,
    fileName,
    language,
    includes,
    options: [draft.options ?? "", ...definitions].join(" "),
  };
  const { kernels, kernelNames, diagnostics } = await inspect(source, options);
  if (diagnostics.some(({ severity }) => severity === "error") && !kernels.length)
    throw new CLError(CL.BUILD_PROGRAM_FAILURE, "the program does not compile", diagnostics);

  const kernelOf = ({ kernel: name }: Step): KernelReport => {
    const kernel = kernels.find((kernel) => (name === undefined ? kernels.length === 1 : kernel.name === name));
    if (!kernel)
      throw new CLError(CL.INVALID_KERNEL_NAME, `name one of the program's kernels: ${kernelNames.join(", ")}`);
    return kernel;
  };
  const suggestions = new Map<string, ReturnType<typeof suggestLaunch>>();
  const target = (step: Step, key: string): Target => {
    const kernel = kernelOf(step);
    const suggest = (): ReturnType<typeof suggestLaunch> => {
      if (!suggestions.has(kernel.name))
        suggestions.set(kernel.name, suggestLaunch(source, { ...options, kernel: kernel.name }));
      return suggestions.get(kernel.name)!;
    };
    const name = /^\d+$/.test(key) ? kernel.args[Number(key)]?.CL_KERNEL_ARG_NAME : key;
    return targetOf(kernel, name ?? key, suggest, decodeSource);
  };
  return { kernelOf, target };
}

function noteOn(file: string, message: string): Diagnostic {
  const place = { file, line: 0, column: 0, endLine: 0, endColumn: 0 };
  return { severity: "note", message, ...place, notes: [], macros: [], rendered: `${file}: note: ${message}\n` };
}

/** `record` with `value` at a path such as `params.n`. */
function withValue(record: unknown, [key = "", ...rest]: string[], value: unknown): Fields {
  const fields = isRecord(record) ? record : {};
  return { ...fields, [key]: rest.length ? withValue(fields[key], rest, value) : value };
}

async function mapValues<T extends object>(values: T, change: (value: unknown, key: string) => unknown): Promise<T> {
  const entries: [string, unknown][] = [];
  for (const [key, value] of Object.entries(values)) entries.push([key, await change(value, key)]);
  return (Array.isArray(values) ? entries.map(([, value]) => value) : Object.fromEntries(entries)) as T;
}

export async function readLaunchFiles(
  launch: Launch | NamedLaunch | Source,
  options: ReadDataOptions,
): Promise<LaunchWithData> {
  const readFile = options.readFile ?? (await nodeReadFile());
  const draft = await draftOf(launch);
  // The program may compile only once its parameters have values.
  const plain = draft.tune ? ((await configure(draft as TunableLaunch, {}, { readFile })) as Draft) : draft;
  const program = await programOf(plain, { ...options, readFile });
  const steps = Array.isArray(draft.steps) ? draft.steps : [draft];

  /** An entry of `buffers` is for the first parameter that uses it. */
  const userOf = (name: string): Target | undefined => {
    for (const step of steps) {
      const [key] = Object.entries(step.args ?? {}).find(([, value]) => isRecord(value) && value.use === name) ?? [];
      if (key !== undefined) return program.target(step, key);
    }
    return undefined;
  };
  const isShared = (name: string): boolean => draft.steps !== undefined || Object.hasOwn(draft.buffers ?? {}, name);
  const targetNamed = (name: string): Target => {
    const target = isShared(name) ? userOf(name) : program.target(plain, name);
    if (!target)
      throw invalidValue(
        `no step uses a buffer \`${name}\`. The launch has ${Object.keys(draft.buffers ?? {}).join(", ") || "none"}.`,
      );
    return target;
  };

  const names = draft.steps ? [] : program.kernelOf(plain).args.map((argument) => argument.CL_KERNEL_ARG_NAME);
  if (options.args && Array.isArray(draft.args) && draft.args.length === names.length)
    draft.args = Object.fromEntries(draft.args.map((value, index) => [names[index]!, value]));
  for (const [key, value] of Object.entries(options.args ?? {})) {
    const path = key.split(".");
    // A file for a WGSL struct is for its array, and leaves the other fields as they are.
    const field = path.length === 1 && namesFile(value) && arrayIn(targetNamed(key).layout.type)?.field;
    const holder = isShared(path[0]!) ? "buffers" : "args";
    draft[holder] = withValue(draft[holder], field ? [key, field] : path, value);
  }

  const notes: LaunchWithData["notes"] = [];
  const load: Load = async (value, target) => {
    options.signal?.throwIfAborted();
    const content = value.bytes ?? readFile?.(value.file);
    if (content === undefined) throw invalidValue(`cannot read ${value.file}, for \`${target.name}\``);
    const reading: Reading = { notes: [] };
    const loaded = await loadFile({ ...value, bytes: toBytes(content) }, target, reading);
    notes.push(...reading.notes.map((message) => noteOn(value.file, message)));
    return loaded;
  };
  const readStep = async <S extends Step>(step: S): Promise<S> => {
    const read = (value: unknown, key: string): unknown =>
      holdsFile(value) ? withContents(value, program.target(step, key), load) : value;
    return step.args ? { ...step, args: await mapValues(step.args, read) } : step;
  };
  const read = { ...(await readStep({ ...draft, kernel: plain.kernel })), kernel: draft.kernel };
  if (Array.isArray(draft.steps)) read.steps = await mapValues(draft.steps, (step) => readStep(step as Step));
  if (draft.buffers)
    read.buffers = await mapValues(draft.buffers, (value, name) =>
      holdsFile(value) ? withContents(value, targetNamed(name), load) : value,
    );
  if (isRecord(draft.expect?.args)) {
    const args = await mapValues(draft.expect.args, async (value, name) => {
      if (!namesFile(value)) return value;
      const { tolerance, ...file } = value as typeof value & { tolerance?: number };
      const { contents } = await load(file, targetNamed(name));
      return { data: contents.data, shape: "shape" in contents ? contents.shape : undefined, tolerance };
    });
    read.expect = { ...draft.expect, args };
  }
  if (Array.isArray(draft.expect?.inputs) && !draft.steps) {
    const readInput = async (input: Step): Promise<Step> => {
      const { args } = await readStep({ args: input.args, kernel: plain.kernel });
      return { ...input, args };
    };
    const inputs = await mapValues(draft.expect.inputs, (input) => (isRecord(input) ? readInput(input) : input));
    read.expect = { ...read.expect, inputs };
  }

  const results = [...names, ...Object.keys(draft.buffers ?? {})];
  const types = Object.fromEntries(
    results.map((name) => [name, (isShared(name) ? userOf(name) : targetNamed(name))?.layout.type]),
  );
  return { launch: read as NamedLaunch, notes, types };
}
