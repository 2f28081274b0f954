// Downloads packages without installing them. Each function takes an empty folder, and gives the file's path in it.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ScriptError, execute } from "./process.js";

const onlyFileIn = (work: string): string => join(work, readdirSync(work)[0] ?? "");

export function downloadDebian(name: string, version: string, work: string): string {
  const aptGet = (...args: string[]): boolean =>
    spawnSync("apt-get", ["--quiet=2", "-o", "APT::Sandbox::User=root", ...args], { cwd: work }).status === 0;
  // Debian drops superseded versions. The corpus's hashes tell whether a newer one will do.
  const download = (): boolean => aptGet("download", `${name}=${version}`) || aptGet("download", name);
  if (download() || (aptGet("update") && download())) return onlyFileIn(work);
  throw new ScriptError(`cannot download ${name} ${version} with apt-get`);
}

export async function downloadPython(
  name: string,
  version: string,
  form: "wheel" | "source",
  work: string,
): Promise<string> {
  const flags = ["--quiet", "--no-deps", form === "wheel" ? "--only-binary=:all:" : `--no-binary=${name}`];
  await execute("python3", ["-m", "pip", "download", ...flags, "--dest", work, `${name}==${version}`]);
  return onlyFileIn(work);
}
