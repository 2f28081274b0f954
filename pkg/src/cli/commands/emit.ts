// `clscope emit`.

import { emit } from "clscope";
import type { Command } from "../command.js";
import { SOURCE_FLAGS, sourceOptions } from "../flags.js";
import { readInput } from "../input.js";
import { rendered } from "../text.js";

export const emitCommand: Command = {
  summary: "translates a kernel to standalone WGSL; --json adds its bindings",
  operand: "FILE",
  flags: ["device", ...SOURCE_FLAGS, "json"],
  async execute(flags, path) {
    const options = { ...sourceOptions(flags, path), device: flags.device };
    const data = await emit(await readInput(path), options);
    const remarks = rendered(data.diagnostics);
    if (Object.keys(data.constants).length > 0) {
      remarks.push(`The text keeps its overrides. Give the pipeline \`constants: ${JSON.stringify(data.constants)}\`.`);
    }
    return { data, text: () => data.wgsl, remarks };
  },
};
