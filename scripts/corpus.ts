// `node scripts/run.js corpus` unpacks the corpus into the cache, and prints the path of its index.

import { corpusIndex, fetchCorpus } from "./lib/corpus.js";
import { main } from "./lib/process.js";

await main(async () => {
  await fetchCorpus();
  console.log(corpusIndex);
});
