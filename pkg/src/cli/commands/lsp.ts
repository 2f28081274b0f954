// `clscope lsp`.

import type { Command } from "../command.js";

type Server = typeof import("../../lsp/server.js");

export const lspCommand: Command = {
  summary: "serves editors by the Language Server Protocol, on standard input and output",
  flags: ["device", "define", "include", "options", "stdio", "clientProcessId"],
  async execute({ device, options }) {
    const { serve } = (await import(new URL("lsp.js", import.meta.url).href)) as Server;
    return serve({ device, options });
  },
};
