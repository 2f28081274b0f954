// pyopencl's own tests, from the source distribution of the version that Debian has installed.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fillOnce } from "../cache.js";
import { downloadPython } from "../download.js";
import { cache } from "../paths.js";
import { ScriptError, execute, output } from "../process.js";
import { setUpTools } from "../system.js";
import type { Job, Outcome, Result } from "./results.js";

const PYTHON = "/usr/bin/python3";
const FILES = ["wrapper", "array", "algorithm"];
const OUTCOMES: Record<string, Outcome> = { PASSED: "pass", XPASS: "pass", SKIPPED: "skip", XFAIL: "skip" };

export async function pyopenclJobs(): Promise<Job[]> {
  await setUpTools(["pyopencl", "pytest"]);
  const folder = await fetchTests();
  const env = { PYOPENCL_NO_CACHE: "1", COLUMNS: "1000" };
  return FILES.flatMap((file) => {
    const tests = readFileSync(join(folder, `test_${file}.py`), "utf8").match(/(?<=^def )test_\w+/gm) ?? [];
    return [...new Set(tests)].map((test): Job => {
      const name = `${file}/${test}`;
      const args = ["-m", "pytest", "-v", "--tb=short", "-p", "no:cacheprovider", `test_${file}.py::${test}`];
      return { name, program: PYTHON, args, folder, env, read: (log) => read(name, log) };
    });
  });
}

async function fetchTests(): Promise<string> {
  const version = output(PYTHON, ["-c", "import pyopencl; print(pyopencl.VERSION_TEXT)"]);
  if (version === undefined) throw new ScriptError("pyopencl is not installed");
  const name = `pyopencl-${version}`;
  return fillOnce(join(cache, "pyopencl", name), async (work) => {
    await execute("tar", [
      "-xf",
      await downloadPython("pyopencl", version, "source", work),
      "-C",
      work,
      `${name}/test`,
    ]);
    return join(work, name, "test");
  });
}

function read(test: string, log: string): Result[] {
  const lines = log.matchAll(/^\S+::\w+(?:\[(.*)\])? ([A-Z]+)(?: \((.*)\))? +\[ *\d+%\]$/gm);
  return [...lines].map(([, given = "", word = "", reason = ""]) => {
    // The device's part of a name has an address in it.
    const parameters = given.replace(/<(context factory|pyopencl\.).*>-?/, "");
    return { name: parameters ? `${test}[${parameters}]` : test, outcome: OUTCOMES[word] ?? "fail", reason };
  });
}
