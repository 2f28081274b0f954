// What only Node has. It is imported at run time, so that bundles for browsers never see it.

import type * as fs from "node:fs";

interface NodeModules {
  "node:fs": typeof fs;
  webgpu: { create(flags: string[]): GPU; globals: object };
}

export function isNode(): boolean {
  return typeof process === "object" && typeof process.versions?.node === "string";
}

export async function importNode<Name extends keyof NodeModules>(name: Name): Promise<NodeModules[Name]> {
  const { importAtRunTime } = await import("./run-time-import.js");
  return importAtRunTime(name) as Promise<NodeModules[Name]>;
}
