// `node scripts/run.js fit-estimate` fits the register estimate to the corpus: see docs/accuracy.md.

import { corpusIndex, fetchCorpus } from "./lib/corpus.js";
import { execute, main } from "./lib/process.js";
import { setUpRust } from "./lib/rust.js";

await main(async () => {
  await setUpRust();
  await fetchCorpus();
  const example = ["--profile=quick", "--no-default-features", "--example=fit_estimate"];
  await execute("cargo", ["run", "--locked", ...example, "--", corpusIndex]);
});
