// Runs scripts/NAME.ts: `node scripts/run.js NAME [ARGUMENT]...`.
//
// This file is JavaScript and uses only Node's own modules, because it runs before node_modules exists.

import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("../", import.meta.url);

/**
 * @param {string} path
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function lockedPackages(path) {
  const file = new URL(path, root);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).packages : {};
}

/** @returns {boolean} */
function dependenciesAreCurrent() {
  const installed = lockedPackages("node_modules/.package-lock.json");
  return Object.entries(lockedPackages("package-lock.json")).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

// `npm ci` would empty the folder that a link points to, which other clones may be using.
const isLinked = lstatSync(new URL("node_modules", root), { throwIfNoEntry: false })?.isSymbolicLink();

if (!isLinked && !dependenciesAreCurrent()) {
  // Without --ignore-scripts, `prepare` would come back here. A git install passes its own flags down in the
  // environment, hence the others.
  const command = "npm ci --ignore-scripts --include=dev --include=optional --global=false --dry-run=false";
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const script = new URL(`scripts/${process.argv[2]}.ts`, root);
if (!existsSync(script)) {
  console.error("usage: node scripts/run.js NAME [ARGUMENT]..., where scripts/NAME.ts exists");
  process.exit(2);
}
// The script sees the arguments that it would see if Node had started it.
process.argv.splice(1, 2, fileURLToPath(script));

const { register } = await import("tsx/esm/api");
// Without tsconfig.json's paths, "clscope" is the built package, as it is for users.
register({ tsconfig: false });
await import(script.href);
