// `clscope emit`.

import { emit } from "clscope";
import type { Command } from "../command.js";
import { SOURCE_FLAGS, sourceOptions } from "../flags.js";
import { onInput } from "../project.js";
import { rendered } from "../text.js";

export const emitCommand: Command = {
  summary: "translates a kernel to standalone WGSL; --json adds its bindings",
  operand: "FILE",
  flags: ["device", ...SOURCE_FLAGS, "json"],
  execute: onInput(async ({ file, path, flags }) => {
    const options = { ...sourceOptions(flags, path), device: flags.device };
    const data = await emit(file, options);
    const remarks = rendered(data.diagnostics);
    if (Object.keys(data.constants).length > 0) {
      remarks.push(`The text keeps its overrides. Give the pipeline \`constants: ${JSON.stringify(data.constants)}\`.`);
    }
    return { data, text: () => data.wgsl, remarks };
  }),
};
