// The plugin for esbuild.

import { readFileSync } from "node:fs";
import { relative } from "node:path";
import type { Diagnostic, Position } from "clscope";
import { textOf } from "clscope/config";
import type { Location, PartialMessage, PluginBuild } from "esbuild";
import { ASSET_QUERY, KERNEL_FILES, checkOptions, loadKernels, type PluginOptions } from "./load.js";

/** What esbuild takes. It needs none of its types. */
export interface EsbuildPlugin {
  name: string;
  setup(build: unknown): void;
}

/** esbuild counts columns from 0, in bytes of UTF-8, and draws the excerpt itself. */
function locationOf(
  { file, line, column, endLine, endColumn }: Position,
  loaded: string[],
  root: string,
): Partial<Location> | null {
  if (!loaded.some((path) => relative(path, file) === "")) return null;
  const lineText = textOf(readFileSync(file)).split(/\r\n?|\n/)[line - 1] ?? "";
  const [before, marked] = [
    lineText.slice(0, column - 1),
    lineText.slice(column - 1, endLine > line ? undefined : endColumn - 1),
  ];
  return {
    file: relative(root, file),
    line,
    lineText,
    column: Buffer.byteLength(before),
    length: Buffer.byteLength(marked),
  };
}

export function esbuild(options: PluginOptions = {}): EsbuildPlugin {
  checkOptions(options);
  function setup(build: PluginBuild): void {
    const root = build.initialOptions.absWorkingDir ?? ".";
    build.onLoad(
      { filter: options.filter ?? KERNEL_FILES, namespace: "file" },
      async ({ path, suffix, with: attributes }) => {
        if (ASSET_QUERY.test(suffix) || attributes?.type) return undefined;
        const { code = "", errors, warnings, files, missing } = await loadKernels(path, options);
        const located = (text: string, place?: Position): PartialMessage => ({
          text,
          location: place && locationOf(place, files, root),
        });
        const messageOf = (diagnostic: Diagnostic): PartialMessage => {
          const { message, macros, notes, hint } = diagnostic;
          const remarks = [...macros, ...notes].map(({ message, place }) => located(message, place));
          return { ...located(message, diagnostic), notes: hint ? [...remarks, { text: hint }] : remarks };
        };
        const messages = { errors: errors.map(messageOf), warnings: warnings.map(messageOf) };
        return { contents: code, loader: "js", ...messages, watchFiles: [...files, ...missing] };
      },
    );
  }
  return { name: "clscope", setup };
}
