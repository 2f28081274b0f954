// `npm run build [-- [--quick] [STEP]...]` writes the package to pkg/dist and the site to www/dist.

import { parseChoice } from "./lib/arguments.js";
import { STEP_NAMES, build } from "./lib/build.js";
import { main } from "./lib/process.js";

await main(() => {
  const { quick, chosen } = parseChoice(STEP_NAMES);
  return build(quick, chosen);
});
