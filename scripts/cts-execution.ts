// `node scripts/run.js cts-execution [--per-test N] [--seed N] [--only PATTERN]`
//
// Runs the WebGPU CTS's execution tests of built-in functions on the simulator: of each test, a seeded sample of the
// subcases that are not for the vertex or fragment stage. The package must be built, and `CLSCOPE_CTS` must name a
// compiled copy of the suite. It lists what fails and what is left out, by kind. The last line of output is a summary in JSON.

import { parseArgs } from "node:util";
import { ctsSpecs, type Case, type Test } from "./lib/cts/load.js";
import { simulatedDevice } from "./lib/cts/simulated-device.js";
import { Inexpressible, SimulatedTexture } from "./lib/cts/simulated-resources.js";
import { main } from "./lib/process.js";
import { Random } from "./lib/random-kernel/random.js";
import { tintDevice } from "./lib/tint.js";

const { values: flags } = parseArgs({
  options: {
    "per-test": { type: "string", default: "4" },
    seed: { type: "string", default: "1" },
    only: { type: "string", default: "" },
  },
});

const FRAGMENT_ONLY = /^(dpd[xy]|fwidth|textureSample(Bias|Compare)?$|texture_utils)/;
const FEATURES = [
  "core-features-and-limits",
  "shader-f16",
  "subgroups",
  "atomic-vec2u-min-max",
  "float32-filterable",
  "bgra8unorm-storage",
  "texture-formats-tier1",
  "texture-formats-tier2",
];
const SUBGROUP_SIZE = 32;
/** A test is given up after this many times more draws than it should have subcases that run. */
const DRAWS = 25;

type Outcome = "passed" | "failed" | "skipped" | "inexpressible";

type Lifecycle = Record<"init" | "postInit" | "finalize", () => Promise<void>>;

/** The rest of the suite's `RunCase`. */
interface RunCase extends Case {
  fixture: {
    prototype: object;
    new (state: object, recorder: object, params: object): Lifecycle;
    MakeSharedState(recorder: object, params: object): Lifecycle;
  };
  beforeFn?: (state: object) => unknown;
}

/** The errors of the device during the running subcase. */
const errors: unknown[] = [];

/** Makes the simulator the suite's GPU. WebGPU's constants, default limits and language features come from Dawn. */
async function install(): Promise<void> {
  const { gpu } = await tintDevice();
  const { limits } = await (await gpu.requestAdapter())!.requestDevice();
  const info = { subgroupMinSize: SUBGROUP_SIZE, subgroupMaxSize: SUBGROUP_SIZE } as GPUAdapterInfo;
  const like = { features: new Set(FEATURES), limits, adapterInfo: info };
  const adapter = {
    ...like,
    info,
    requestDevice: () => Promise.resolve(simulatedDevice(like, (error) => errors.push(error))),
  };
  const simulated = {
    dawn: gpu,
    wgslLanguageFeatures: gpu.wgslLanguageFeatures,
    requestAdapter: () => Promise.resolve(adapter),
  };
  Object.assign(globalThis, { GPUTexture: SimulatedTexture });
  Object.defineProperty(globalThis, "navigator", { value: { gpu: simulated }, configurable: true });
}

/** Runs one subcase in the suite's own fixture. */
async function outcomeOf(testCase: RunCase, subcase: object): Promise<[Outcome, unknown?]> {
  const ignore = () => {};
  const fail = (error: unknown) => void errors.push(error);
  const recorder = {
    debug: ignore,
    info: ignore,
    warn: fail,
    skipped: fail,
    expectationFailed: fail,
    validationFailed: fail,
    threw: fail,
  };
  errors.length = 0;
  const state = testCase.fixture.MakeSharedState(recorder, testCase.params);
  try {
    await state.init();
    await testCase.beforeFn?.(state);
    await state.postInit();
    const fixture = new testCase.fixture(state, recorder, { ...testCase.params, ...subcase });
    await fixture
      .init()
      .then(() => testCase.fn(fixture))
      .catch(fail);
    await fixture.finalize();
  } catch (error) {
    fail(error);
  }
  await state.finalize().catch(fail);
  const [first] = errors;
  if (first === undefined) return ["passed"];
  return [
    first instanceof Inexpressible
      ? "inexpressible"
      : first?.constructor.name === "SkipTestCase"
        ? "skipped"
        : "failed",
    first,
  ];
}

/** A test's subcases for the compute stage, shuffled. */
function subcasesOf(test: Test, random: Random): [Case, object][] {
  const isCompute = ({ stage }: { stage?: string }) => stage === undefined || stage.startsWith("c");
  const cases = [...test.iterate(null)].filter(({ isUnimplemented, params }) => !isUnimplemented && isCompute(params));
  const all = cases.flatMap((it) =>
    [...(it.subcases ?? [{}])].filter(isCompute).map((subcase): [Case, object] => [it, subcase]),
  );
  return all
    .map((it) => ({ it, rank: random.word() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ it }) => it);
}

await main(async () => {
  await install();
  const summary = { tests: 0, subcases: 0, passed: 0, failed: 0, skipped: 0, inexpressible: 0 };
  const kinds = new Map<string, number>();
  const wanted = Number(flags["per-test"]);
  for (const [file, load] of ctsSpecs("shader/execution/expression/call/builtin")) {
    if (FRAGMENT_ONLY.test(file) || !new RegExp(flags.only).test(file)) continue;
    for (const test of await load()) {
      const name = `${file}:${test.testPath.join()}`;
      const subcases = name.includes("fragment") ? [] : subcasesOf(test, new Random(Number(flags.seed)));
      let ran = 0;
      for (const [testCase, subcase] of subcases.slice(0, wanted * DRAWS)) {
        const [outcome, error] = await outcomeOf(testCase as RunCase, subcase);
        const message = error instanceof Error ? error.message || String(error.stack) : String(error);
        summary[outcome]++;
        const kind =
          outcome === "failed" ? `failed: ${name}` : `${outcome}: ${message.replace(/'.*'|\d+/g, "…").slice(0, 80)}`;
        if (outcome !== "passed") kinds.set(kind, (kinds.get(kind) ?? 0) + 1);
        if (outcome === "failed")
          console.log(name, JSON.stringify({ ...testCase.params, ...subcase }), message.slice(0, 400));
        if ((outcome === "passed" || outcome === "failed") && ++ran === wanted) break;
      }
      summary.tests += Math.min(ran, 1);
      summary.subcases += subcases.length;
    }
    console.error(`${file}: ${summary.passed} have passed so far`);
  }
  for (const [kind, count] of [...kinds].sort()) console.log(`${String(count).padStart(5)}  ${kind}`);
  console.log(JSON.stringify({ ...summary, share: summary.passed / (summary.passed + summary.failed) }));
  // Dawn keeps the process alive.
  process.exit(summary.failed > 0 ? 1 : 0);
});
