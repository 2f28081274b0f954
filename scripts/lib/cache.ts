// Filling the cache. Tests that run side by side share it, so no reader may see half a file or half a folder.

import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function writeWhole(path: string, text: string, encoding: "utf8" | "latin1" = "utf8"): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, text, encoding);
  renameSync(`${path}.${process.pid}`, path);
}

/** Unless `folder` exists, has `make` work in an empty one, and moves the folder whose path it gives into place. */
export async function fillOnce(folder: string, make: (work: string) => Promise<string>): Promise<string> {
  if (existsSync(folder)) return folder;
  mkdirSync(dirname(folder), { recursive: true });
  const work = mkdtempSync(join(dirname(folder), "download-"));
  try {
    const made = await make(work);
    if (!existsSync(folder)) renameSync(made, folder);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
  return folder;
}
