// `node scripts/run.js fit-estimate [--list TARGET]` fits the register estimate to the corpus: see docs/accuracy.md.

import { join } from "node:path";
import { writeWhole } from "./lib/cache.js";
import { fetchClblast, fetchCorpus, fetchCudaCorpus, fetchExtraPrograms } from "./lib/corpus.js";
import { cache } from "./lib/paths.js";
import { execute, main } from "./lib/process.js";
import { setUpRust } from "./lib/rust.js";
import { writeTunedPrograms } from "./lib/tuned/index.js";

await main(async () => {
  await setUpRust();
  const programs = [...writeTunedPrograms("cl"), ...writeTunedPrograms("cu")];
  for (const fetch of [fetchCorpus, fetchExtraPrograms, fetchClblast, fetchCudaCorpus])
    programs.push(...(await fetch()));
  const index = join(cache, "corpus/index-fit.json");
  writeWhole(index, JSON.stringify(programs));
  const example = ["--profile=quick", "--example=fit_estimate"];
  await execute("cargo", ["run", "--locked", ...example, "--", index, ...process.argv.slice(2)]);
});
