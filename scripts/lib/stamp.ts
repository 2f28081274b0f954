// Skips a build step whose inputs have not changed. Contents are compared, since git does not keep times.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root, wasmFolder } from "./paths.js";

export interface Recipe {
  name: string;
  /** Files and folders. */
  inputs: readonly string[];
  outputs: readonly string[];
  /** Whatever else decides the outputs. */
  settings?: string;
}

function filesUnder(path: string): string[] {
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
