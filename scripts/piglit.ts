// `node scripts/run.js piglit [--device ID] [--sample] [PART-OF-PATH]...` runs piglit's OpenCL program tests on the built
// package, and fails if one that PoCL passes does not pass here.

import { join } from "node:path";
import { parseArgs } from "node:util";
import { readProgramTest } from "./lib/piglit/parse.js";
import { extensionsOf, runProgramTest } from "./lib/piglit/run.js";
import { fetchSuite, poclVerdicts, suiteFolder } from "./lib/piglit/suite.js";
import { ScriptError, main } from "./lib/process.js";
import { exportBrowser } from "./lib/system.js";

/** The sample is one file in this many. It is prime, so that it does not keep step with the types and widths. */
const SAMPLE_STRIDE = 13;

/** Subtests whose result OpenCL leaves open, by path and name. They count as failures, but do not fail the run. */
const UNDEFINED_RESULTS: [RegExp, string][] = [
  [/builtin\/math\/.*: \w+_local float/, "all work-items store to one local variable"],
  [/pyrit-wpa-psk.cl: Full$/, "it stores 40 bytes to a buffer of 32"],
  [/constant-load.cl: constant load global write int$/, "it stores 8 bytes to a buffer of 4"],
  [/amdgcn-f32-inline-immediates.cl: add integer 64$/, "-cl-denorms-are-zero allows flushing, and does not require it"],
];

await main(async () => {
  const { values, positionals } = parseArgs({
    options: { device: { type: "string", default: "webgpu" }, sample: { type: "boolean", default: false } },
    allowPositionals: true,
  });
  const { device, sample } = values;
  exportBrowser();
  const files = (await fetchSuite())
    .filter((file) => !positionals.length || positionals.some((part) => file.includes(part)))
    .filter((_, index) => !sample || index % SAMPLE_STRIDE === 0);
  const extensions = await extensionsOf(device);
  const totals = { passed: 0, tolerated: 0, failed: 0, unexplained: 0, leftOut: 0, beyondPocl: 0 };

  for (const file of files) {
    const test = readProgramTest(join(suiteFolder, file));
    const needed = test.settings.get("require_device_extensions")?.split(/\s+/) ?? [];
    const outcomes = needed.every((name) => extensions.includes(name)) ? await runProgramTest(test, device) : [];
    // PoCL takes seconds for each file, so the sample asks it only about failures.
    const asksPocl = !sample || outcomes.some(({ faults }) => faults.some(({ isTolerated }) => !isTolerated));
    const pocl = asksPocl ? await poclVerdicts(file, test.subtests.length > 0) : outcomes.map(() => true);
    if (!outcomes.length) totals.leftOut += pocl.filter(Boolean).length;
    for (const [index, { name, faults }] of outcomes.entries()) {
      const [label, fault] = [`${file}: ${name}`, faults.find(({ isTolerated }) => !isTolerated)];
      if (!pocl[index]) {
        if (!fault) totals.beyondPocl++;
      } else if (fault) {
        const reason = UNDEFINED_RESULTS.find(([pattern]) => pattern.test(label))?.[1];
        console.log(reason ? `undefined: ${label}: ${reason}` : `FAIL: ${label}: ${fault.message}`);
        totals.failed++;
        if (!reason) totals.unexplained++;
      } else {
        if (faults[0]) console.log(`tolerated: ${label}: ${faults[0].message}`);
        totals.passed++;
        if (faults[0]) totals.tolerated++;
      }
    }
  }

  const { passed, tolerated, failed, unexplained, leftOut, beyondPocl } = totals;
  console.log(`${device} passes ${passed} of ${passed + failed} subtests in ${files.length} files.`);
  console.log(`${tolerated} pass only because piglit accepts any number where it expects NaN or infinity.`);
  if (!sample)
    console.log(`Not counted: ${beyondPocl} that pass here and not on PoCL, and ${leftOut} that need an extension.`);
  if (unexplained || !passed) throw new ScriptError(passed ? `${unexplained} subtests failed` : "no subtest passed");
});
