// Chooses the launches to record: a few kernels of every program, each with its suggested launch.

import { readFileSync } from "node:fs";
import { check, suggestLaunch } from "clscope";
import type { CorpusProgram } from "../corpus.js";
import { Random } from "../random-kernel/random.js";
import { TEXTURES, inspectOptions, reportsOn, type Case } from "./cases.js";

/** So that the programs whose macros stamp out a hundred kernels count no more than others. */
const KERNELS_PER_PROGRAM = 5;
const TRIES_PER_PROGRAM = 7;

/** A launch whose result is defined, or the reason for having none. */
async function soundCase(program: CorpusProgram, kernel: string): Promise<Case> {
  const options = await inspectOptions(program);
  const suggested = await suggestLaunch(readFileSync(program.path), { ...options, kernel, device: "simulator" });
  const { global, local, shared, args, needs } = suggested;
  const leftOut = (reason: string): Case => ({ program: program.id, kernel, leftOut: reason });
  if (needs?.[0]) return leftOut(`no launch: ${needs[0].message}`);
  const { findings } = await check(suggested, { readFile: options.readFile });
  const fault = findings.find(({ severity }) => severity === "error");
  if (fault) return leftOut(`${fault.kind}: line ${fault.line}: ${fault.message.split(": ")[0]}`);
  return { program: program.id, kernel, launch: { global, local, shared, args } };
}

export async function chooseCases(program: CorpusProgram): Promise<Case[]> {
  if (program.id === TEXTURES.id) return textureCases();
  const random = new Random(1);
  const keyed = [...(await reportsOn(program)).keys()].map((kernel) => ({ kernel, key: random.word() }));
  const cases: Case[] = [];
  for (const { kernel } of keyed.sort((a, b) => a.key - b.key).slice(0, TRIES_PER_PROGRAM)) {
    if (cases.filter(({ launch }) => launch).length === KERNELS_PER_PROGRAM) break;
    cases.push(await soundCase(program, kernel));
  }
  return cases;
}

/** Each rule of addressing, filtering and reading, on coordinates that reach well outside the texture. */
function textureCases(): Case[] {
  const cases: Case[] = [];
  const add = (kernel: string, texture: { size: number[]; normalized?: boolean } & Record<string, unknown>): void => {
    const range = texture.normalized ? [-1.5, 2.5] : [-3, texture.size[0]! + 3];
    const args = {
      texture: { fill: "random", seed: 3, ...texture },
      at: { length: 512, fill: "random", seed: 4, range },
      out: { length: 512 },
    };
    const variant = Object.entries(texture).flatMap(([key, value]) =>
      value === true ? key : typeof value === "string" ? value : [],
    );
    cases.push({
      program: TEXTURES.id,
      kernel,
      variant: variant.join(","),
      launch: { global: [512], local: [64], args },
    });
  };
  const sizes = { line: [7], plane: [7, 5], volume: [7, 5, 6], layered_line: [7, 5], layered_plane: [7, 5, 6] };
  for (const [kernel, size] of Object.entries(sizes)) {
    for (const filter of ["point", "linear"]) {
      const texture = { texture: "float", size, filter, border: [0.25, 0, 0, 0] };
      for (const addressing of ["clamp", "border", "wrap"]) add(kernel, { ...texture, addressing });
      if (kernel.startsWith("layered")) continue;
      for (const addressing of ["clamp", "border", "wrap", "mirror"])
        add(kernel, { ...texture, addressing, normalized: true });
    }
  }
  const ranges = { uchar4: [0, 256], char4: [-128, 128], ushort4: [0, 65536], short4: [-32768, 32768] };
  for (const filter of ["point", "linear"]) {
    for (const texture of ["float4", "half4"]) add("colours", { texture, size: [7, 5], filter });
    for (const [texture, range] of Object.entries(ranges))
      add("colours", { texture, size: [7, 5], filter, range, readMode: "normalized" });
  }
  add("integers", { texture: "short2", size: [7, 5], range: ranges.short4, addressing: "border" });
  add("fetch", { texture: "int", size: [40] });
  return cases;
}
