// clscope/plugin: lets a bundler import a file of kernels as functions. It needs Node.

import { esbuild, type EsbuildPlugin } from "./esbuild.js";
import type { PluginOptions } from "./load.js";
import { rollup, vite, type RollupPlugin } from "./rollup.js";
import { webpack, type WebpackPlugin } from "./webpack.js";

export { loadKernels, type Loaded, type PluginOptions } from "./load.js";
export type { EsbuildPlugin, RollupPlugin, WebpackPlugin };

/** The plugin for each bundler. */
const clscope: {
  vite(options?: PluginOptions): RollupPlugin;
  rollup(options?: PluginOptions): RollupPlugin;
  webpack(options?: PluginOptions): WebpackPlugin;
  esbuild(options?: PluginOptions): EsbuildPlugin;
} = { vite, rollup, webpack, esbuild };

export default clscope;
// `require("clscope/plugin")` gives the module itself, and not its default.
export { esbuild, rollup, vite, webpack };
