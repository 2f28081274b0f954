// `npm run build:icd [-- --quick]` writes the native driver and its `.icd` file to target/icd.

import { parseChoice } from "./lib/arguments.js";
import { buildIcd } from "./lib/icd.js";
import { main } from "./lib/process.js";

await main(async () => {
  const file = await buildIcd(parseChoice([]).quick);
  console.log(`Try it with: OCL_ICD_VENDORS=${file} clinfo`);
});
