// Skips a build step whose inputs have not changed. Contents are compared, since git does not keep times.

import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync } from "node:fs";
import { renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { cache, root, wasmFolder } from "./paths.js";

/** How many results of one recipe the cache keeps. */
const KEPT_RESULTS = 4;

export interface Recipe {
  name: string;
  /** Files and folders. */
  inputs: readonly string[];
  outputs: readonly string[];
  /** Whatever else decides the outputs. */
  settings?: string;
}

export function filesUnder(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

/** A hash of the names and contents of files and folders. */
export function digest(paths: readonly string[]): string {
  const hash = createHash("sha256");
  for (const path of paths.map((path) => resolve(root, path))) {
    for (const file of filesUnder(path)) hash.update(file.slice(path.length)).update(readFileSync(file));
  }
  return hash.digest("hex").slice(0, 16);
}

export async function unlessCurrent(recipe: Recipe, make: () => Promise<void>): Promise<void> {
  const file = join(wasmFolder, `${recipe.name}.stamp`);
  const stamp = `${digest(recipe.inputs)} ${recipe.settings ?? ""}`;
  if ([file, ...recipe.outputs].every(existsSync) && readFileSync(file, "utf8") === stamp) return;
  mkdirSync(wasmFolder, { recursive: true });
  rmSync(file, { force: true });
  await make();
  writeFileSync(file, stamp);
}

/** Shares a slow step's files among clones, such as the new one that npm makes for each install from git. */
export async function unlessCached({ name, inputs, outputs }: Recipe, make: () => Promise<void>): Promise<void> {
  const shelf = join(cache, name);
  const entry = join(shelf, digest(inputs));
  if (existsSync(entry)) return outputs.forEach((file) => copyFileSync(join(entry, basename(file)), file));
  await make();
  mkdirSync(shelf, { recursive: true });
  const draft = mkdtempSync(join(shelf, "draft-"));
  outputs.forEach((file) => copyFileSync(file, join(draft, basename(file))));
  if (!existsSync(entry)) renameSync(draft, entry);
  const entries = readdirSync(shelf).map((name) => join(shelf, name));
  entries.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  entries.slice(KEPT_RESULTS).forEach((old) => rmSync(old, { recursive: true, force: true }));
}
