// The files that `runner.cu` takes to a GPU, and the reading of what it brings back.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  run,
  type FieldLayout,
  type KernelReport,
  type NamedResult,
  type TextureArgument,
  type TypeLayout,
} from "clscope";
import type { CorpusProgram } from "../corpus.js";
import { fillOnce } from "../cache.js";
import { cache } from "../paths.js";
import { execute } from "../process.js";
import { UNSETTLED, inspectOptions, launchOf, nvccSymbol, reportsOn, titleOf, type Case } from "./cases.js";
import { digestOf, finiteFloats } from "./digest.js";
import { flatten, fromBytes, itemOf, scalarItem, toBytes, type Item, type Numeric } from "./numbers.js";

const ADDRESS_MODES = ["wrap", "clamp", "mirror", "border"];
/** A kernel must change so many numbers for its output to count. */
const LEAST_CHANGED = 8;

async function reportOn(program: CorpusProgram, { kernel }: Case): Promise<KernelReport> {
  return (await reportsOn(program)).get(kernel)!;
}

/** An argument, or a buffer whose address the argument before it holds. */
export interface Part {
  /** As a result names it. */
  name: string;
  /** `value`, `buffer`, `texture`, or `pointed` and the offset of the address. */
  form: string;
  item: Item;
  given: unknown;
}

const isBuffer = ({ form }: Part): boolean => form === "buffer" || form.startsWith("pointed");
const elementOf = (given: unknown): string | undefined => (given as { buffer?: string }).buffer;

/** A value, with 0 for each address in it, and then the buffers that those lead to. */
function valueParts(name: string, type: TypeLayout, value: unknown): Part[] {
  const pointed: Part[] = [];
  const withoutBuffers = (path: string, { fields }: TypeLayout, offset: number, given: unknown): unknown => {
    const element = elementOf(given);
    if (element) pointed.push({ name: path, form: `pointed ${offset}`, item: scalarItem(element), given });
    const ofField = (field: FieldLayout): unknown =>
      withoutBuffers(
        `${path}.${field.name}`,
        field.type,
        offset + field.offset,
        (given as Record<string, unknown>)[field.name],
      );
    return element ? 0 : (fields?.map(ofField) ?? given);
  };
  return [{ name, form: "value", item: itemOf(type), given: withoutBuffers(name, type, 0, value) }, ...pointed];
}

async function partsOf(program: CorpusProgram, each: Case): Promise<Part[]> {
  const { args, argLayouts } = await reportOn(program, each);
  return args.flatMap(({ CL_KERNEL_ARG_NAME: name }, index) => {
    const [{ kind, type }, given] = [argLayouts[index]!, each.launch!.args[name]];
    const [element, { texture }] = [elementOf(given), given as Partial<TextureArgument>];
    if (texture) return { name, form: "texture", item: scalarItem(texture.replace(/\d$/, "")), given };
    if (kind === "value") return valueParts(name, type!, given);
    return { name, form: "buffer", item: element ? scalarItem(element) : itemOf(type!.item ?? type!), given };
  });
}

export async function buffersOf(program: CorpusProgram, each: Case): Promise<Part[]> {
  return (await partsOf(program, each)).filter(isBuffer);
}

export function numbersIn({ args, buffers }: NamedResult, { name }: Part): Numeric[] {
  return flatten((args[name] ?? buffers![name]!).data);
}

/** Builds a program with nvcc, unless the cache has it. Taking a template kernel's address instantiates it. */
export async function cubinOf(nvcc: string, { id, path, options, instantiate = [] }: CorpusProgram): Promise<string> {
  const folder = await fillOnce(join(cache, "cubins", id), async (work) => {
    const made = join(work, "made");
    mkdirSync(made);
    const uses = instantiate.map((name, index) => `auto instance${index} = &${name};\n`);
    writeFileSync(join(work, "main.cu"), `#include "${path}"\n${uses.join("")}`);
    const flags = [
      "-std=c++17",
      "--expt-relaxed-constexpr",
      "-w",
      "-cubin",
      "-arch=sm_90",
      ...options.split(" ").filter(Boolean),
    ];
    await execute(nvcc, [...flags, join(work, "main.cu"), "-o", join(made, "main.cubin")]);
    return made;
  });
  return join(folder, "main.cubin");
}

/** What `read_texture` in the runner reads. Our own kernels' names tell how the GPU must store their texels. */
function textureWords(kernel: string, { item, given }: Part): unknown[] {
  const { texture, size, filter, normalized, readMode, addressing = "clamp", border } = given as TextureArgument;
  const [width, height = 0, depth = 0] = size;
  const kind = /float|half/.test(texture) ? 2 : Number(texture.startsWith("u"));
  const storage = kernel === "fetch" ? "linear" : kernel.startsWith("layered") ? "layered" : "array";
  const flags = [filter === "linear", normalized, readMode === "normalized"].map((flag) => Number(!!flag));
  const [channels, mode] = [/\d$/.exec(texture)?.[0] ?? 1, ADDRESS_MODES.indexOf(String(addressing))];
  return [storage, 8 * item.size, channels, kind, width, height, depth, mode, ...flags, border?.[0] ?? 0];
}

/** Writes `STEM.job`, which has a line for the launch and for each part, and `STEM.in`, which has their bytes. */
export async function writeJob(stem: string, cubin: string, program: CorpusProgram, each: Case): Promise<void> {
  const { global, local, shared = 0 } = each.launch!;
  const [parts, { readFile }] = [await partsOf(program, each), await inspectOptions(program)];
  const inputs = await run({ ...launchOf(program, each), repeat: 0 }, { device: "simulator", readFile });
  const bytes = parts.map((part) =>
    toBytes(part.form === "value" ? flatten(part.given) : numbersIn(inputs, part), part.item),
  );
  const sizes = [global.map((size, axis) => size / local[axis]!), local].flatMap(([x, y = 1, z = 1]) => [x, y, z]);
  const lines = [
    [cubin, nvccSymbol(program, await reportOn(program, each)), ...sizes, shared],
    ...parts.map((part, index) => [
      bytes[index]!.length,
      part.form,
      ...(part.form === "texture" ? textureWords(each.kernel, part) : []),
    ]),
  ];
  writeFileSync(`${stem}.job`, lines.map((words) => `${words.join(" ")}\n`).join(""));
  writeFileSync(`${stem}.in`, Buffer.concat(bytes));
}

/** Each buffer, with its numbers before and after the GPU's run. */
export async function readBuffers(
  stem: string,
  program: CorpusProgram,
  each: Case,
): Promise<(Part & Record<"before" | "after", Numeric[]>)[]> {
  const lines = readFileSync(`${stem}.job`, "utf8").split("\n").slice(1);
  const [input, output] = [readFileSync(`${stem}.in`), readFileSync(`${stem}.out`)];
  let end = 0;
  return (await partsOf(program, each)).flatMap((part, index) => {
    const start = end;
    end += parseInt(lines[index]!);
    const read = (bytes: Buffer): Numeric[] => fromBytes(bytes.subarray(start, end), part.item);
    return isBuffer(part) ? { ...part, before: read(input), after: read(output) } : [];
  });
}

/** The case with what the GPU gave, or with the reason why that says nothing about the kernel. */
export async function withOutputs(stem: string, program: CorpusProgram, each: Case): Promise<Case> {
  const leftOut = (reason: string): Case => ({ ...each, launch: undefined, leftOut: reason });
  if (!existsSync(`${stem}.out`)) return leftOut(`the GPU fails: ${readFileSync(`${stem}.error`, "utf8").trim()}`);
  const [, unsettled] = UNSETTLED.find(([pattern]) => pattern.test(titleOf(each))) ?? [];
  if (unsettled) return leftOut(`unsettled: ${unsettled}`);
  const outputs: Case["outputs"] = {};
  let isTelling = false;
  for (const { name, item, before, after } of await readBuffers(stem, program, each)) {
    const floats = finiteFloats(after, item);
    const isProper = (index: number) => floats[index] !== undefined || Number.isFinite(Number(after[index]));
    const changed = after.filter((number, index) => number !== before[index] && isProper(index));
    isTelling ||= changed.length >= LEAST_CHANGED && new Set(after).size > 1;
    outputs[name] = digestOf(
      after,
      item,
      after.some((number, index) => number !== before[index]),
    );
  }
  return isTelling ? { ...each, outputs } : leftOut("dull output: it changes too few numbers, or makes all the same");
}
