// The plugin for webpack, which adds a rule for the loader in `webpack-loader.ts`.

import { fileURLToPath } from "node:url";
import type { Compiler } from "webpack";
import { ASSET_QUERY, KERNEL_FILES, checkOptions, type PluginOptions } from "./load.js";

/** What webpack takes. It needs none of its types. */
export interface WebpackPlugin {
  apply(compiler: unknown): void;
}

export function webpack(options: PluginOptions = {}): WebpackPlugin {
  checkOptions(options);
  const loader = fileURLToPath(new URL("./webpack-loader.js", import.meta.url));
  return {
    apply(compiler: Compiler): void {
      compiler.options.module.rules.push({
        test: options.filter ?? KERNEL_FILES,
        resourceQuery: { not: ASSET_QUERY },
        // These ask for the file itself too: `new URL("./a.cl", import.meta.url)`, and `with { type: "text" }`.
        dependency: { not: "url" },
        with: { type: (type: unknown) => !type },
        type: "javascript/esm",
        use: { loader, options },
      });
    },
  };
}
