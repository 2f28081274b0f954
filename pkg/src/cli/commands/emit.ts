import { emit } from "clscope";
import type { Command } from "../command.js";
import { SOURCE_FLAGS, readInput, sourceOptions } from "../input.js";
import { rendered } from "../text.js";

export const emitCommand: Command = {
  summary: "translates a kernel to standalone WGSL; --json adds its bindings",
  operand: "FILE",
  flags: ["device", ...SOURCE_FLAGS, "json"],
  async execute(given, path) {
    const options = { ...sourceOptions(given, path), device: given.text("device") };
    const data = await emit(await readInput(path), options);
    return { data, text: () => data.wgsl, remarks: rendered(data.diagnostics) };
  },
};
