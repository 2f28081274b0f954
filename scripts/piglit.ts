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
  const totals = { passed: 0, failed: 0, leftOut: 0, beyondPocl: 0 };

  for (const file of files) {
    const test = readProgramTest(join(suiteFolder, file));
    const needed = test.settings.get("require_device_extensions")?.split(/\s+/) ?? [];
    const outcomes = needed.every((name) => extensions.includes(name)) ? await runProgramTest(test, device) : [];
    // PoCL takes seconds for each file, so the sample asks it only about failures.
    const asksPocl = !sample || outcomes.some(({ failure }) => failure !== undefined);
    const pocl = asksPocl ? await poclVerdicts(file, test.subtests.length > 0) : outcomes.map(() => true);
    if (!outcomes.length) totals.leftOut += pocl.filter(Boolean).length;
    outcomes.forEach(({ name, failure }, index) => {
      if (failure === undefined) totals[pocl[index] ? "passed" : "beyondPocl"]++;
      else if (pocl[index]) totals.failed++;
      if (failure !== undefined)
        console.log(
          `${pocl[index] ? "FAIL" : "not passed by PoCL either"}: ${file}: ${name}: ${failure.split("\n")[0]}`,
        );
    });
  }

  const { passed, failed, leftOut, beyondPocl } = totals;
  console.log(
    `${device} passes ${passed} of ${passed + failed} subtests${sample ? "" : " that PoCL passes"}, in ${files.length} files.`,
  );
  if (!sample) console.log(`It also passes ${beyondPocl} that PoCL does not, and lacks the extensions for ${leftOut}.`);
  if (failed || !passed) throw new ScriptError(failed ? `${failed} subtests failed` : "no subtest ran");
});
