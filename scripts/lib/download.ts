// Downloads packages without installing them. Each function takes an empty folder, and gives the file's path in it.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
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

/** `pip download` would run the archive's build script, so this uses only pip's finder and its session. */
const PIP_SDIST = `
import sys
from pip._internal.commands import create_command
from pip._vendor.packaging.specifiers import SpecifierSet
command = create_command("download")
options, _ = command.parse_args(["--no-binary=:all:"])
session = command._build_session(options)
finder = command._build_package_finder(options, session, ignore_requires_python=True)
link = finder.find_best_candidate(sys.argv[1], SpecifierSet("==" + sys.argv[2])).best_candidate.link
answer = session.get(link.url_without_fragment)
answer.raise_for_status()
open(sys.argv[3], "wb").write(answer.content)
`;

export async function downloadSdist(name: string, version: string, work: string): Promise<string> {
  await execute("python3", ["-c", PIP_SDIST, name, version, join(work, "source.tar.gz")]);
  return onlyFileIn(work);
}

export async function downloadNpm(name: string, version: string, work: string): Promise<string> {
  await execute("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", work, `${name}@${version}`]);
  return onlyFileIn(work);
}

/** The file stays in Cargo's own cache. `cargo info` fetches a crate without its dependencies. */
export function downloadCrate(name: string, version: string, work: string): string {
  spawnSync("cargo", ["info", "--quiet", `${name}@${version}`], { cwd: work });
  const caches = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry", "cache");
  const files = readdirSync(caches).map((registry) => join(caches, registry, `${name}-${version}.crate`));
  const file = files.find((path) => existsSync(path));
  if (!file) throw new ScriptError(`cannot download ${name} ${version} with cargo`);
  return file;
}
