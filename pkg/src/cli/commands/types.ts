// `clscope types`.

import { relative } from "node:path";
import { loadKernels } from "clscope/plugin";
import type { Command } from "../command.js";
import { STATUS, isNoKernel, usageError } from "../failure.js";
import { readInput, sourcesIn } from "../input.js";
import { rendered } from "../text.js";

export const typesCommand: Command = {
  summary: "writes TypeScript's declarations for importing each source, or each in a folder, as the plugin does",
  operand: "FILE",
  takesMany: true,
  flags: ["device", "define", "include", "instantiate", "shared", "options", "language", "json"],
  async execute({ operands = [], device, language, options }) {
    const results = [];
    for (const { path, isNamed } of sourcesIn(operands)) {
      if (path === "-") throw usageError("declarations go beside their source, so it cannot be standard input");
      await readInput(path);
      const { declarations, errors, warnings } = await loadKernels(path, { device, language, options });
      // A folder also holds the headers and libraries of its kernels.
      if (!isNamed && errors.some(isNoKernel)) continue;
      const written = declarations && relative(".", declarations);
      results.push({ file: path, declarations: written, diagnostics: [...errors, ...warnings] });
    }
    const written = results.flatMap(({ declarations }) => declarations ?? []);
    return {
      data: { version: 1, results },
      text: () => written.join("\n"),
      remarks: rendered(results.flatMap(({ diagnostics }) => diagnostics)),
      status: written.length === results.length ? STATUS.success : STATUS.faultyKernel,
    };
  },
};
