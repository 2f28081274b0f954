// `node scripts/run.js piglit [--device ID] [--sample] [--jobs N] [PART-OF-PATH]...` runs piglit's OpenCL program tests on
// the built package, and fails if one that PoCL passes does not pass here.
//
// The share is of all the subtests that PoCL passes, those that need an extension which the device lacks included.

import { fork } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openDevice } from "clscope";
import { root } from "./lib/paths.js";
import { readProgramTest } from "./lib/piglit/parse.js";
import { runProgramTest, type Outcome } from "./lib/piglit/run.js";
import { fetchSuite, poclVerdicts, suiteFolder } from "./lib/piglit/suite.js";
import { ScriptError, main } from "./lib/process.js";
import { exportBrowser } from "./lib/system.js";

/** The sample is one file in this many. It is prime, so that it does not keep step with the types and widths. */
const SAMPLE_STRIDE = 13;

/** Subtests whose result OpenCL leaves open, by path and name. They are no passes, but do not fail the run. */
const UNDEFINED_RESULTS: [RegExp, string][] = [
  [/builtin\/math\/.*: \w+_local (float|double)/, "all work-items store to one local variable"],
  [/pyrit-wpa-psk.cl: Full$/, "it stores 40 bytes to a buffer of 32"],
  [/constant-load.cl: constant load global write int$/, "it stores 8 bytes to a buffer of 4"],
  [/amdgcn-f32-inline-immediates.cl: add integer 64$/, "-cl-denorms-are-zero allows flushing, and does not require it"],
];

const VERDICTS = {
  passed: "pass",
  tolerated: "give another number where NaN or infinity is expected, which piglit's own tester would pass",
  undefined: "differ where OpenCL leaves the result open",
  unsupported: "need an extension that the device lacks",
  failed: "fail",
};

/** `beyondPocl` is a subtest that passes here and not on PoCL, which is no part of the share. */
type Verdict = keyof typeof VERDICTS | "beyondPocl";

const { values: flags, positionals } = parseArgs({
  options: {
    device: { type: "string", default: "webgpu" },
    sample: { type: "boolean", default: false },
    jobs: { type: "string", default: "1" },
    /** Which of the jobs this process is, if another has started it. */
    job: { type: "string" },
  },
  allowPositionals: true,
});

/** For a subtest that PoCL passes. It prints why one is no pass. */
function judge(file: string, { name, faults }: Outcome): Verdict {
  const [label, fault] = [`${file}: ${name}`, faults.find(({ isTolerated }) => !isTolerated) ?? faults[0]];
  if (!fault) return "passed";
  const reason = UNDEFINED_RESULTS.find(([pattern]) => pattern.test(label))?.[1];
  const verdict = fault.isTolerated ? "tolerated" : reason ? "undefined" : "failed";
  console.log(`${verdict}: ${label}: ${verdict === "undefined" ? reason : fault.message}`);
  return verdict;
}

async function runFile(file: string, extensions: readonly string[]): Promise<Verdict[]> {
  const test = readProgramTest(join(suiteFolder, file));
  const askPocl = (): Promise<boolean[]> => poclVerdicts(file, test.subtests.length > 0);
  const needed = test.settings.get("require_device_extensions")?.split(/\s+/) ?? [];
  if (!needed.every((name) => extensions.includes(name)))
    return flags.sample ? [] : (await askPocl()).filter(Boolean).map(() => "unsupported");
  const outcomes = await runProgramTest(test, flags.device);
  // PoCL takes seconds for each file, so the sample asks it only about failures.
  const asksPocl = !flags.sample || outcomes.some(({ faults }) => faults.some(({ isTolerated }) => !isTolerated));
  const pocl = asksPocl ? await askPocl() : outcomes.map(() => true);
  return outcomes.flatMap((outcome, index) =>
    pocl[index] ? judge(file, outcome) : outcome.faults.length ? [] : "beyondPocl",
  );
}

async function runFiles(files: string[]): Promise<Verdict[]> {
  const extensions = (await openDevice(flags.device)).getSupportedExtensions();
  const verdicts: Verdict[] = [];
  for (const file of files) verdicts.push(...(await runFile(file, extensions)));
  return verdicts;
}

/** Runs this script again, on the job's share of the files. */
function runJob(job: number): Promise<Verdict[]> {
  return new Promise((resolve, reject) => {
    fork(join(root, "scripts/run.js"), ["piglit", `--job=${job}`, ...process.argv.slice(2)])
      .on("message", (verdicts) => resolve(verdicts as Verdict[]))
      .on("close", (status, signal) => reject(new ScriptError(`job ${job} ended early, with ${signal ?? status}`)));
  });
}

function summarize(verdicts: Verdict[], fileCount: number): void {
  const count = (verdict: string): number => verdicts.filter((own) => own === verdict).length;
  const [passed, total] = [count("passed"), verdicts.length - count("beyondPocl")];
  if (!passed) throw new ScriptError("no subtest passed");
  const share = flags.sample ? "of the sample" : `that PoCL passes (${((100 * passed) / total).toFixed(1)}%)`;
  console.log(`${flags.device} passes ${passed} of the ${total} subtests ${share}, in ${fileCount} files.`);
  for (const [verdict, meaning] of Object.entries(VERDICTS)) console.log(`${count(verdict)} ${meaning}.`);
  if (!flags.sample) console.log(`Not counted: ${count("beyondPocl")} that pass here and not on PoCL.`);
  if (count("failed")) throw new ScriptError(`${count("failed")} subtests failed`);
}

await main(async () => {
  const jobs = Number(flags.jobs);
  if (!Number.isInteger(jobs) || jobs < 1) throw new ScriptError(`--jobs takes a count, not ${flags.jobs}`);
  exportBrowser();
  const files = (await fetchSuite())
    .filter((file) => !positionals.length || positionals.some((part) => file.includes(part)))
    .filter((_, index) => !flags.sample || index % SAMPLE_STRIDE === 0);
  if (flags.job !== undefined) {
    process.send?.(await runFiles(files.filter((_, index) => index % jobs === Number(flags.job))));
    return;
  }
  const runs = jobs === 1 ? [runFiles(files)] : Array.from({ length: jobs }, (_, job) => runJob(job));
  summarize((await Promise.all(runs)).flat(), files.length);
});
