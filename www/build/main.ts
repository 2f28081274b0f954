// Writes the static site to www/dist, from the built package. Every link in it is relative, so it works under any path.

import { rmSync } from "node:fs";
import { siteFolder } from "../../scripts/lib/paths.js";
import { writePages } from "./pages.js";
import { referencePages } from "./reference.js";
import { writeScripts, writeServiceWorker } from "./scripts.js";

rmSync(siteFolder, { recursive: true, force: true });
await writeScripts();
await writePages(await referencePages());
// The service worker lists all the other files, so it comes last.
await writeServiceWorker();
