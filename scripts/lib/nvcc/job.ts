// The files that `runner.cu` takes to a GPU, and the reading of what it brings back.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run, type KernelReport, type NamedResult, type TextureArgument } from "clscope";
import type { CorpusProgram } from "../corpus.js";
import { fillOnce } from "../cache.js";
import { cache } from "../paths.js";
import { execute } from "../process.js";
import { inspectOptions, launchOf, nvccSymbol, reportsOn, type Case } from "./cases.js";
import { digestOf, finiteFloats } from "./digest.js";
import { flatten, fromBytes, itemOf, scalarItem, toBytes, type Item, type Numeric } from "./numbers.js";

const ADDRESS_MODES = ["wrap", "clamp", "mirror", "border"];
/** A kernel must change so many numbers for its output to count. */
const LEAST_CHANGED = 8;

async function reportOn(program: CorpusProgram, { kernel }: Case): Promise<KernelReport> {
  return (await reportsOn(program)).get(kernel)!;
}

/** The item of each of a case's buffers, by parameter. */
export async function buffersOf(program: CorpusProgram, each: Case): Promise<Map<string, Item>> {
  const { args, argLayouts } = await reportOn(program, each);
  const buffers = new Map<string, Item>();
  for (const [index, { CL_KERNEL_ARG_NAME: name }] of args.entries()) {
    const [{ kind, type }, given] = [argLayouts[index]!, each.launch!.args[name] as { buffer?: string }];
    if (kind !== "value") buffers.set(name, given.buffer ? scalarItem(given.buffer) : itemOf(type!.item ?? type!));
  }
  return buffers;
}

/** Builds a program with nvcc, unless the cache has it. Taking a template kernel's address instantiates it. */
export async function cubinOf(nvcc: string, { id, path, options, instantiate = [] }: CorpusProgram): Promise<string> {
  const folder = await fillOnce(join(cache, "cubins", id), async (work) => {
    const made = join(work, "made");
    mkdirSync(made);
    const uses = instantiate.map((name, index) => `auto instance${index} = &${name};\n`);
    writeFileSync(join(work, "main.cu"), `#include "${path}"\n${uses.join("")}`);
    const flags = ["-std=c++17", "--expt-relaxed-constexpr", "-w", "-cubin", "-arch=sm_90", ...options.split(" ").filter(Boolean)];
    await execute(nvcc, [...flags, join(work, "main.cu"), "-o", join(made, "main.cubin")]);
    return made;
  });
  return join(folder, "main.cubin");
}

function textureLine(kernel: string, given: TextureArgument, texels: Numeric[]): [string, Buffer] {
  const [, channel = "", channels] = /^([a-z]+)(\d?)$/.exec(given.texture)!;
  const [item, [width, height = 0, depth = 0]] = [scalarItem(channel), given.size];
  const kind = /float|half/.test(channel) ? 2 : Number(channel.startsWith("u"));
  const storage = kernel === "fetch" ? "linear" : kernel.startsWith("layered") ? "layered" : "array";
  const flags = [given.filter === "linear", given.normalized, given.readMode === "normalized"].map((flag) => Number(!!flag));
  const mode = ADDRESS_MODES.indexOf(String(given.addressing ?? "clamp"));
  const words = [storage, 8 * item.size, channels || 1, kind, width, height, depth, mode, ...flags, given.border?.[0] ?? 0];
  return [`texture ${words.join(" ")}`, toBytes(texels, item)];
}

/** Writes `STEM.job`, which has a line for the launch and for each argument, and `STEM.in`, which has their bytes. */
export async function writeJob(stem: string, cubin: string, program: CorpusProgram, each: Case): Promise<void> {
  const { global, local, shared = 0, args } = each.launch!;
  const [report, buffers] = [await reportOn(program, each), await buffersOf(program, each)];
  const { readFile } = await inspectOptions(program);
  const inputs: NamedResult = await run({ ...launchOf(program, each), repeat: 0 }, { device: "simulator", readFile });
  const parts = report.args.map(({ CL_KERNEL_ARG_NAME: name }, index): [string, Buffer] => {
    const [given, item] = [args[name] as TextureArgument, buffers.get(name)];
    if (item) return ["buffer", toBytes(flatten(inputs.args[name]!.data), item)];
    if (given.texture) return textureLine(each.kernel, given, flatten(inputs.buffers![name]!.data));
    return ["value", toBytes(flatten(given), itemOf(report.argLayouts[index]!.type!))];
  });
  const symbol = nvccSymbol(program, report);
  const sizes = [global.map((size, axis) => size / local[axis]!), local].flatMap(([x, y = 1, z = 1]) => [x, y, z]);
  const lines = [[cubin, symbol, ...sizes, shared].join(" "), ...parts.map(([line, bytes]) => `${bytes.length} ${line}`)];
  writeFileSync(`${stem}.job`, `${lines.join("\n")}\n`);
  writeFileSync(`${stem}.in`, Buffer.concat(parts.map(([, bytes]) => bytes)));
}

/** By parameter: the item of each buffer, and its numbers before and after the GPU's run. */
export async function readBuffers(stem: string, program: CorpusProgram, each: Case) {
  const [items, { args }] = [await buffersOf(program, each), await reportOn(program, each)];
  const sizes = readFileSync(`${stem}.job`, "utf8").split("\n").slice(1).map((line) => parseInt(line));
  const files = [`${stem}.in`, `${stem}.out`].map((path) => readFileSync(path));
  let end = 0;
  return args.flatMap(({ CL_KERNEL_ARG_NAME: name }, index) => {
    const [item, start] = [items.get(name), end];
    end += sizes[index]!;
    const [before = [], after = []] = item ? files.map((bytes) => fromBytes(bytes.subarray(start, end), item)) : [];
    return item ? [{ name, item, before, after }] : [];
  });
}

/** The case with what the GPU gave, or with the reason why that says nothing about the kernel. */
export async function withOutputs(stem: string, program: CorpusProgram, each: Case): Promise<Case> {
  const leftOut = (reason: string): Case => ({ ...each, launch: undefined, leftOut: reason });
  if (!existsSync(`${stem}.out`)) return leftOut(`the GPU fails: ${readFileSync(`${stem}.error`, "utf8").trim()}`);
  const outputs: Case["outputs"] = {};
  let isTelling = false;
  for (const { name, item, before, after } of await readBuffers(stem, program, each)) {
    const floats = finiteFloats(after, item);
    const isProper = (index: number) => floats[index] !== undefined || Number.isFinite(Number(after[index]));
    const changed = after.filter((number, index) => number !== before[index] && isProper(index));
    isTelling ||= changed.length >= LEAST_CHANGED && new Set(after).size > 1;
    outputs[name] = digestOf(after, item, after.some((number, index) => number !== before[index]));
  }
  return isTelling ? { ...each, outputs } : leftOut("dull output: it changes too few numbers, or makes all the same");
}
