// Collects the licences of the crates and npm packages whose code is in pkg/dist.

import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { bundledFiles } from "./bundle.js";
import { packageFolder } from "./paths.js";
import { ScriptError, output, step } from "./process.js";
import { WASM_TARGET, setUpRust } from "./rust.js";
import { unlessCurrent } from "./stamp.js";

interface Manifest {
  name: string;
  version: string;
  license: string;
}

interface Library extends Manifest {
  folder: string;
}

function cargo(...args: string[]): string {
  const printed = output("cargo", [...args, "--locked"]);
  if (printed === undefined) throw new ScriptError(`failed: cargo ${args.join(" ")}`);
  return printed;
}

/** The crates that are linked into the wasm modules. */
function crates(): Library[] {
  const tree = cargo(
    "tree",
    "-p=clscope-web",
    `--target=${WASM_TARGET}`,
    "--edges=normal,no-proc-macro",
    "--prefix=none",
  );
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  const { packages } = JSON.parse(cargo("metadata", "--format-version=1", `--filter-platform=${WASM_TARGET}`)) as {
    packages: (Manifest & { source: string | null; manifest_path: string })[];
  };
  return packages
    .filter(({ name, version, source }) => source !== null && linked.has(`${name} v${version}`))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

/** The start of a path, up to the folder of the innermost package: `…/node_modules/@scope/name`. */
const PACKAGE_FOLDER = /^.*node_modules.(@[^/\\]+.)?[^/\\]+/;

async function npmPackages(): Promise<Library[]> {
  const folders = (await bundledFiles()).flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []);
  return [...new Set(folders)].sort().map((folder) => {
    return { ...(JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Manifest), folder };
  });
}

/** Lists each distinct licence text once, under the names of the libraries that use it. */
function notices(libraries: Library[]): string {
  const holders = new Map<string, string[]>();
  for (const { name, version, license, folder } of libraries) {
    const files = readdirSync(folder, { withFileTypes: true }).filter(
      (entry) => entry.isFile() && /^licen[cs]e/i.test(entry.name),
    );
    const texts = files.map((file) => readFileSync(join(folder, file.name), "utf8").trim());
    for (const text of texts.length ? texts : ["These publish no text of their licence."]) {
      holders.set(text, [...(holders.get(text) ?? []), `${name} ${version} (${license})`]);
    }
  }
  return [...holders].map(([text, names]) => `${"=".repeat(80)}\n${names.join("\n")}\n\n${text}\n`).join("\n");
}

export function buildNotices(): Promise<void> {
  const file = join(packageFolder, "third-party-licenses.txt");
  const recipe = { name: "notices", inputs: ["Cargo.lock", "package-lock.json"], outputs: [file] };
  return unlessCurrent(recipe, async () => {
    await setUpRust();
    await step("Collecting licences", async () =>
      writeFileSync(file, notices([...crates(), ...(await npmPackages())])),
    );
  });
}
