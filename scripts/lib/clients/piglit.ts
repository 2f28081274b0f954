// piglit's tests of the host API, each a program of its own.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fetchSuite, suiteFolder } from "../piglit/suite.js";
import type { Job, Result } from "./results.js";

export async function piglitJobs(): Promise<Job[]> {
  await fetchSuite();
  const names = readdirSync(join(suiteFolder, "bin")).filter((name) => /^cl-(api|custom)-/.test(name));
  const env = { LD_LIBRARY_PATH: join(suiteFolder, "lib") };
  return names.map((name) => {
    const read = (log: string): Result[] => {
      const outcome = /^PIGLIT: \{"result": "(\w+)"/m.exec(log)?.[1];
      return outcome === "pass" || outcome === "skip" ? [{ name, outcome, reason: "" }] : [];
    };
    return { name, program: join(suiteFolder, "bin", name), args: [], folder: suiteFolder, env, read };
  });
}
