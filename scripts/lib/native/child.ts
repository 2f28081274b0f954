// The process in which a native driver runs: `child LIBRARY PLATFORM`.

import type { NativeLaunch } from "./launch.js";
import { OpenCl } from "./opencl.js";

const [library = "", platform = ""] = process.argv.slice(2);
let driver: OpenCl | undefined;

process.on("message", (launch: NativeLaunch) => {
  try {
    driver ??= new OpenCl(library, platform);
    process.send?.({ result: driver.run(launch) });
  } catch (error) {
    process.send?.({ error: error instanceof Error ? error.message : String(error) });
  }
});
