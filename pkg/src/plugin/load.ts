// Compiles one file of kernels for a bundler. Each bundler's adapter only reports what this gives.

import * as fs from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { CLError, describeKernels, fileReader, type Diagnostic, type ReadFile } from "clscope";
import { forwardSlashes, projectSettings, type BuildSettings } from "clscope/config";
import { need, needKnownKeys } from "../function/buffers.js";
import { writeDeclarations } from "./declarations.js";
import { moduleOf } from "./module.js";

/** Settings for every imported file, which win over the project file's. */
export interface PluginOptions extends BuildSettings {
  /** Matches the paths to compile. By default they end in `.cl`, `.cu`, `.cuh`, `.hip`, `.wgsl` or `.wesl`. */
  filter?: RegExp;
  /** Whether to write TypeScript's declarations beside each file. The default is true. */
  types?: boolean;
}

/** A bundler's settings are often untyped, and an ignored `define` would leave a kernel with its own defaults. */
export function checkOptions(given: PluginOptions): void {
  const { options, language, device, filter = KERNEL_FILES, types = true } = Object(given) as PluginOptions;
  const advice = 'give it in clscope.json, or as `options: "-D NAME=1 -I folder"`';
  for (const key of ["define", "include"])
    need(!(key in Object(given)), `clscope's plugin has no \`${key}\`; ${advice}`);
  needKnownKeys(given, ["options", "language", "device", "filter", "types"], "the options of clscope's plugin");
  for (const [key, value = ""] of Object.entries({ options, language, device }))
    need(typeof value === "string", `\`${key}\` of clscope's plugin must be a string`);
  need(filter instanceof RegExp, "`filter` of clscope's plugin must be a RegExp");
  need(typeof types === "boolean", "`types` of clscope's plugin must be true or false");
}

/** What came of compiling a file. Paths are absolute. */
export interface Loaded {
  /** The JavaScript module. Absent if there are errors. */
  code?: string;
  /** Where the declarations were written. */
  declarations?: string;
  errors: Diagnostic[];
  warnings: Diagnostic[];
  /** The files that were read. */
  files: string[];
  /** Where a header or a project file was looked for in vain. One that appears there changes the result. */
  missing: string[];
}

export const KERNEL_FILES = /\.(cl|cu|cuh|hip|wgsl|wesl)$/;

/** Queries that ask a bundler for the file itself. */
export const ASSET_QUERY = /[?&](raw|url|inline)\b/;

/** A path, since a file of kernels may lie where `clscope` does not resolve. */
const runtimePath = (): string => forwardSlashes(fileURLToPath(new URL("./function.js", import.meta.url)));

function aboutFile(file: string, severity: Diagnostic["severity"], message: string): Diagnostic {
  const place = { file, line: 1, column: 1, endLine: 1, endColumn: 1 };
  return { severity, message, ...place, notes: [], macros: [], rendered: `${file}: ${severity}: ${message}\n` };
}

/** Compiles the file at `path` as the plugin does, and writes its declarations. It reports mistakes and does not throw. */
export async function loadKernels(path: string, own: PluginOptions = {}): Promise<Loaded> {
  const fileName = forwardSlashes(resolve(path));
  const [files, missing, disk] = [new Set<string>(), new Set<string>(), fileReader(fs)];
  const readFile: ReadFile = (path) => {
    const file = disk(path);
    (file === undefined ? missing : files).add(resolve(path));
    return file;
  };
  readFile.list = disk.list;
  const { device, language, options, diagnostics, blame } = projectSettings(fileName, { ...own, readFile });
  const result = (made?: Partial<Loaded>): Loaded => ({
    ...made,
    errors: diagnostics.filter(({ severity }) => severity === "error"),
    warnings: diagnostics.filter(({ severity }) => severity === "warning"),
    files: [...files],
    missing: [...missing],
  });

  const source = readFile(fileName);
  if (source === undefined) diagnostics.push(aboutFile(fileName, "error", "cannot read this file"));
  if (source === undefined || result().errors.length) return result();
  // The GPU of the machine that builds says nothing of a visitor's.
  const settings = { device: device === "webgpu" ? undefined : device, language, options, fileName, readFile };
  const file = await describeKernels(source, settings).catch((error: unknown) => {
    if (!(error instanceof CLError)) throw error;
    const own = error.diagnostics.length ? error.diagnostics : aboutFile(fileName, "error", error.message);
    diagnostics.push(...[blame(error) ?? own].flat());
  });
  if (!file) return result();
  diagnostics.push(...file.diagnostics);
  let declarations;
  try {
    if (own.types !== false && !fileName.includes("/node_modules/")) declarations = writeDeclarations(fileName, file);
  } catch (error) {
    diagnostics.push(aboutFile(fileName, "warning", `its types are not written: ${(error as Error).message}`));
  }
  return result({ code: moduleOf(file, runtimePath()), declarations });
}
