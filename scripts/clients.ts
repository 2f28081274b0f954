// `node scripts/run.js clients SUITE [--device ID] [--from FOLDER] [--update] [PATTERN]` runs an outside test suite on
// the native driver, or on `pocl`, and compares each test's outcome with tests/icd/results.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { writeWhole } from "./lib/cache.js";
import { ctsJobs } from "./lib/clients/cts.js";
import { piglitJobs } from "./lib/clients/piglit.js";
import { pyopenclJobs } from "./lib/clients/pyopencl.js";
import { type Job, type Result, readResults, summary, writeResults } from "./lib/clients/results.js";
import { root } from "./lib/paths.js";
import { ScriptError, main } from "./lib/process.js";
import { exportBrowser, setUpTools } from "./lib/system.js";

const USAGE =
  "usage: clients piglit|pyopencl|cts [--device ID] [--from FOLDER] [--timeout SECONDS] [--update] [PATTERN]";

async function chooseDevice(device: string): Promise<void> {
  const driver = process.env.CLSCOPE_ICD ?? join(root, "target/icd/clscope.icd");
  if (device === "pocl") await setUpTools(["pocl"]);
  else if (!existsSync(driver)) throw new ScriptError("build the driver first: npm run build:icd");
  process.env.OCL_ICD_VENDORS = device === "pocl" ? "/etc/OpenCL/vendors/pocl.icd" : driver;
  process.env.CLSCOPE_DEVICES = device;
  process.env.CLSCOPE_ERRORS = "1";
  // The CTS keeps a device busy with long loops. Our time limit ends those that never end.
  process.env.CLSCOPE_STEPS = "inf";
  exportBrowser();
}

function jobsOf(suite: string | undefined, from: string | undefined): Job[] | Promise<Job[]> {
  if (suite === "piglit") return piglitJobs();
  if (suite === "pyopencl") return pyopenclJobs();
  if (suite !== "cts") throw new ScriptError(USAGE);
  if (from === undefined) throw new ScriptError("name the folder that holds the CTS's built programs with --from");
  return ctsJobs(resolve(from));
}

/** A job that crashes or runs out of time is one failure, under its own name. */
function run(job: Job, seconds: number, logs: string): Result[] {
  const { stdout, stderr, signal, error } = spawnSync(job.program, job.args, {
    cwd: job.folder,
    env: { ...process.env, ...job.env },
    encoding: "utf8",
    maxBuffer: 1 << 28,
    timeout: seconds * 1000,
    killSignal: "SIGKILL",
  });
  const ending = error?.message ?? signal ?? "";
  writeWhole(join(logs, `${job.name}.log`), `${stdout}\n${stderr}\n${ending}`);
  const results = ending ? [] : job.read(stdout);
  return results.length ? results : [{ name: job.name, outcome: "fail", reason: "" }];
}

await main(async () => {
  const { values, positionals } = parseArgs({
    options: {
      device: { type: "string", default: "simulator" },
      from: { type: "string" },
      timeout: { type: "string", default: "600" },
      update: { type: "boolean", default: false },
    },
    allowPositionals: true,
  });
  const [suite, pattern = ""] = positionals;
  if (!(Number(values.timeout) > 0)) throw new ScriptError(USAGE);
  await chooseDevice(values.device);
  const jobs = (await jobsOf(suite, values.from)).filter(({ name }) => new RegExp(pattern).test(name));
  if (!jobs.length) throw new ScriptError(`no test matches ${pattern}`);

  const file = join(root, "tests/icd/results", `${suite}-${values.device}.tsv`);
  const logs = join(root, "target/clients", `${suite}-${values.device}`);
  const [all, faults]: [Result[], string[]] = [[], []];
  for (const job of jobs) {
    const [start, fresh, recorded] = [performance.now(), run(job, Number(values.timeout), logs), readResults(file)];
    const results = fresh.map((result) => {
      const old = recorded.find(({ name }) => name === result.name);
      const isSame = old?.outcome === result.outcome;
      if (!isSame && !values.update) faults.push(`${result.name}: ${result.outcome}, not ${old?.outcome ?? "absent"}`);
      const reason = (isSame && old.reason) || result.reason;
      if (result.outcome === "fail" && !reason) faults.push(`${result.name}: it fails, and has no recorded reason`);
      return { ...result, reason };
    });
    console.error(`${job.name}: ${summary(results)}, ${((performance.now() - start) / 1000).toFixed(1)} s`);
    all.push(...results);
    // After each job, so that an interrupted run keeps what it found.
    if (values.update) writeResults(file, [...recorded.filter(({ name }) => !belongsTo(job, name)), ...results]);
  }
  console.log([...faults, `${suite} on ${values.device}: ${summary(all)}. The logs are in ${logs}`].join("\n"));
  if (faults.length) throw new ScriptError(`the run does not agree with ${file}`);
});

function belongsTo(job: Job, name: string): boolean {
  return name === job.name || name.startsWith(`${job.name}[`);
}
