// piglit's OpenCL program tests, from Debian's package, and what its own tester says of them on PoCL.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fillOnce, writeWhole } from "../cache.js";
import { downloadDebian } from "../download.js";
import { cache } from "../paths.js";
import { ScriptError, execute } from "../process.js";
import { setUpTools } from "../system.js";

const VERSION = "0~git20220119-124bca3c9-1";
const folder = join(cache, "piglit");
export const suiteFolder: string = join(folder, "suite");

/** The paths of the tests within `suiteFolder`, which is filled first if need be. */
export async function fetchSuite(): Promise<string[]> {
  await fillOnce(suiteFolder, unpack);
  return ["tests/cl/program", "generated_tests/cl"]
    .flatMap((group) =>
      readdirSync(join(suiteFolder, group), { recursive: true, encoding: "utf8" }).map((file) => join(group, file)),
    )
    .filter((file) => /\.(cl|program_test)$/.test(file))
    .sort();
}

async function unpack(work: string): Promise<string> {
  // The whole package unpacks to 2 GB.
  const parts = "'*/piglit/bin/cl-*' '*/piglit/lib/*' '*tests/cl/*'";
  const script = `dpkg --fsys-tarfile "$1" | tar -x -C "$2" --strip-components=4 --wildcards ${parts}`;
  await execute("sh", ["-c", script, "sh", downloadDebian("piglit", VERSION, work), work]);
  return join(work, "piglit");
}

function runTester(file: string): string {
  const env = {
    ...process.env,
    LD_LIBRARY_PATH: join(suiteFolder, "lib"),
    OCL_ICD_VENDORS: "/etc/OpenCL/vendors/pocl.icd",
  };
  return spawnSync("bin/cl-program-tester", [file], { cwd: suiteFolder, env, encoding: "utf8" }).output?.[1] ?? "";
}

let poclIsReady: Promise<void> | undefined;

/** Without a driver every test is skipped, which would excuse any failure of ours. */
async function setUpPocl(): Promise<void> {
  await setUpTools(["pocl"]);
  const log = runTester("tests/cl/program/build/scalar-data-types.cl");
  if (!log.includes('{"result": "pass"')) throw new ScriptError(`piglit's tester does not run on PoCL\n${log}`);
}

async function poclLog(file: string): Promise<string> {
  const path = join(folder, "pocl", `${file}.log`);
  if (!existsSync(path)) {
    await (poclIsReady ??= setUpPocl());
    writeWhole(path, runTester(file));
  }
  return readFileSync(path, "utf8");
}

/** Whether PoCL passes each subtest of a file, in order. Those after a crash or a skip are absent. */
export async function poclVerdicts(file: string, hasSubtests: boolean): Promise<boolean[]> {
  const verdict = hasSubtests ? /^PIGLIT: \{"subtest".*"(\w+)"\}\}$/gm : /^PIGLIT: \{"result": "(\w+)"/gm;
  return [...(await poclLog(file)).matchAll(verdict)].map((match) => match[1] === "pass");
}
