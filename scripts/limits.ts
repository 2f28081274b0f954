// `node scripts/run.js limits [NAME]...` measures the built package on inputs at and past its limits, each in a process
// of its own. The memory is that process's peak, with Node and the input.

import { LARGEST, PAST_LIMITS, WITHIN_LIMITS } from "./lib/oversized.js";
import { ScriptError, attempt, main } from "./lib/process.js";

const TRIALS = { ...PAST_LIMITS, ...WITHIN_LIMITS, ...LARGEST };

async function measure(name: string): Promise<void> {
  const [trial, api] = [TRIALS[name], await import("clscope")];
  if (!trial) throw new ScriptError(`expected one of: ${Object.keys(TRIALS).join(", ")}`);
  const start = performance.now();
  const said = await trial.attempt(api);
  const [seconds, megabytes] = [(performance.now() - start) / 1000, (process.resourceUsage().maxRSS * 1024) / 1e6];
  console.log(`${name.padEnd(28)}${seconds.toFixed(1).padStart(5)} s${megabytes.toFixed(0).padStart(6)} MB`);
  if (!trial.expected.test(said)) throw new ScriptError(`expected ${trial.expected}, and got: ${said.slice(0, 500)}`);
}

await main(async () => {
  const given = process.argv.slice(2);
  if (given.length === 1) return measure(given[0]!);
  // It loads Playwright, whose memory must not count in a trial.
  (await import("./lib/system.js")).exportBrowser();
  for (const name of given.length ? given : Object.keys(TRIALS)) {
    if (!(await attempt(process.execPath, ["scripts/run.js", "limits", name], 1))) process.exitCode = 1;
  }
});
