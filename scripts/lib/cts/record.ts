// Runs the suite's shader validation tests against a device that only records, and has Tint judge what they ask for.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeWhole } from "../cache.js";
import { cache } from "../paths.js";
import { tintDevice, tintVerdict, type Question, type Verdict } from "../tint.js";
import { ctsSpecs, type Case, type Test } from "./load.js";

/** One line of a recording. */
export type Recorded = Question & Verdict & { test: string };

/** Tint is asked this many questions before the first answer is awaited. */
const BATCH = 200;

class Skipped extends Error {}

/** What one subcase asks of the device. A test that skips itself asks nothing. */
async function questionsOf(testCase: Case, subcase: object, real: GPUDevice): Promise<Question[]> {
  const questions: Question[] = [];
  const device = {
    features: real.features,
    limits: real.limits,
    adapterInfo: real.adapterInfo,
    pushErrorScope() {},
    popErrorScope: () => Promise.resolve(null),
    createShaderModule: ({ code }: Question) => questions[questions.push({ code }) - 1],
    createComputePipeline({ compute }: { compute: { module: Question } & Omit<GPUProgrammableStage, "module"> }) {
      compute.module.pipeline = { entryPoint: compute.entryPoint, constants: compute.constants };
    },
  };
  const skip = () => {
    throw new Skipped();
  };
  const ignore = () => {};
  const members = {
    device,
    params: { ...testCase.params, ...subcase },
    isCompatibility: false,
    rec: { debug: ignore, info: ignore },
    skip,
    debug: ignore,
    expect: ignore,
    eventualAsyncExpectation: ignore,
    expectGPUError: (_: string, work: () => unknown) => work(),
  };
  try {
    await testCase.fn(Object.create(testCase.fixture.prototype, Object.getOwnPropertyDescriptors(members)) as object);
  } catch (error) {
    if (!(error instanceof Skipped)) throw error;
  }
  return questions;
}

function* subcasesOf(test: Test): Iterable<[Case, object]> {
  for (const testCase of test.iterate(null)) {
    if (testCase.isUnimplemented) continue;
    for (const subcase of testCase.subcases ?? [{}]) yield [testCase, subcase];
  }
}

/** Records what the cache lacks, and gives a file of JSON lines for each spec file whose name matches `only`. */
export async function recordings(only: RegExp): Promise<string[]> {
  const { device, gpu } = await tintDevice();
  // The suite asks it which language extensions there are.
  Object.defineProperty(globalThis, "navigator", { value: { gpu }, configurable: true });
  const files = [];
  for (const [name, load] of ctsSpecs("shader/validation")) {
    if (!only.test(name)) continue;
    const file = join(cache, "cts-verdicts", `${name.replaceAll("/", ",")}.jsonl`);
    files.push(file);
    if (existsSync(file)) continue;
    const seen = new Set<string>();
    const lines: Promise<string>[] = [];
    for (const test of await load()) {
      const judge = async (question: Question) => {
        const recorded: Recorded = {
          test: `${name}:${test.testPath.join()}`,
          ...question,
          ...(await tintVerdict(device, question)),
        };
        return `${JSON.stringify(recorded)}\n`;
      };
      for (const [testCase, subcase] of subcasesOf(test)) {
        for (const question of await questionsOf(testCase, subcase, device)) {
          const hash = createHash("sha1").update(JSON.stringify(question)).digest("base64");
          if (seen.size < seen.add(hash).size && lines.push(judge(question)) % BATCH === 0) await lines.at(-1);
        }
      }
    }
    writeWhole(file, (await Promise.all(lines)).join(""));
    console.error(`recorded ${lines.length} shaders of ${name}`);
  }
  device.destroy();
  return files;
}
