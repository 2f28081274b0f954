// WebGPU's conformance test suite (gpuweb/cts), from a copy that is already compiled to JavaScript.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ScriptError } from "../process.js";

/** The parts of the suite's `RunCase` that running it by hand needs. */
export interface Case {
  params: object;
  subcases?: Iterable<object>;
  isUnimplemented: boolean;
  fixture: { prototype: object };
  fn: (test: object) => unknown;
}

export interface Test {
  testPath: string[];
  iterate(filter: null): Iterable<Case>;
}

/** The spec files under `part`, such as `shader/validation`: each one's name, and a way to load it. */
export function ctsSpecs(part: string, suite = process.env.CLSCOPE_CTS): [string, () => Promise<Iterable<Test>>][] {
  const folder = join(suite ?? "", "webgpu", part);
  if (suite === undefined || !existsSync(folder)) {
    throw new ScriptError(`set CLSCOPE_CTS to a compiled copy of gpuweb/cts: the folder that holds webgpu/${part}`);
  }
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((it) => it.endsWith(".spec.js"));
  return files.sort().map((file) => {
    const load = async () => {
      const spec = (await import(pathToFileURL(join(folder, file)).href)) as { g: { iterate(): Iterable<Test> } };
      return spec.g.iterate();
    };
    return [file.replace(".spec.js", "").replaceAll("\\", "/"), load];
  });
}
