// `node scripts/run.js fit-estimate [--list DEVICE]` fits the register estimate to the corpus: see docs/accuracy.md.

import { corpusIndex, extraIndex, fetchCorpus, fetchExtraPrograms } from "./lib/corpus.js";
import { execute, main } from "./lib/process.js";
import { setUpRust } from "./lib/rust.js";

await main(async () => {
  await setUpRust();
  await fetchCorpus();
  await fetchExtraPrograms();
  const example = ["--profile=quick", "--example=fit_estimate"];
  await execute("cargo", ["run", "--locked", ...example, "--", corpusIndex, extraIndex, ...process.argv.slice(2)]);
});
