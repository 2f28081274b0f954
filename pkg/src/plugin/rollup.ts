// The plugin for Rollup, and for Vite, which takes Rollup's and adds a development server.

import { resolve } from "node:path";
import type { Diagnostic } from "clscope";
import { ASSET_QUERY, KERNEL_FILES, checkOptions, loadKernels, type Loaded, type PluginOptions } from "./load.js";

interface Log {
  message: string;
  id: string;
  loc: { file: string; line: number; column: number };
  frame: string;
}

interface Context {
  addWatchFile(path: string): void;
  warn(log: Log): void;
  error(log: Log): never;
}

interface Server {
  watcher: {
    add(paths: string[]): unknown;
    on(event: "all", listener: (event: string, path: string) => void): unknown;
    emit(event: "change", path: string): unknown;
  };
  ws: { send(message: { type: "full-reload" }): void };
}

/** What Rollup and Vite take. It needs neither's types. */
export interface RollupPlugin {
  name: string;
}

/** Rollup counts columns from 0. The frame is the compiler's excerpt and notes, and then the other errors. */
function logOf({ message, file, line, column, rendered }: Diagnostic, others: Diagnostic[] = []): Log {
  const frame = [rendered.replace(/^.*\n/, ""), ...others.map((it) => it.rendered)].join("").trimEnd();
  return { message, id: file, loc: { file, line, column: column - 1 }, frame };
}

/** Rollup's `load` hook. `watch` is told what each file depends on. */
function loader(options: PluginOptions, watch: (context: Context, path: string, loaded: Loaded) => void) {
  checkOptions(options);
  return async function load(this: Context, id: string): Promise<{ code: string; map: { mappings: "" } } | null> {
    const path = id.replace(/\?.*/, "");
    if (id.startsWith("\0") || ASSET_QUERY.test(id) || path.search(options.filter ?? KERNEL_FILES) < 0) return null;
    const loaded = await loadKernels(path, options);
    watch(this, path, loaded);
    for (const warning of loaded.warnings) this.warn(logOf(warning));
    const [error, ...others] = loaded.errors;
    return error ? this.error(logOf(error, others)) : { code: loaded.code!, map: { mappings: "" } };
  };
}

function addWatchFiles(context: Context, _: string, { files, missing }: Loaded): void {
  for (const path of [...files, ...missing]) context.addWatchFile(path);
}

export function rollup(options: PluginOptions = {}): RollupPlugin {
  const plugin = { name: "clscope", load: loader(options, addWatchFiles) };
  return plugin;
}

export function vite(options: PluginOptions = {}): RollupPlugin {
  // The development server takes a watched file for an import, and forgets those of a load that fails.
  const loads = new Map<string, Loaded>();
  let server: Server | undefined;
  function follow({ watcher, ws }: Server, changed: string): void {
    for (const [path, { files, missing, errors }] of loads) {
      if (!files.includes(changed) && !missing.includes(changed)) continue;
      if (path !== changed) watcher.emit("change", path);
      // Nor does it update a module that has never loaded.
      if (errors.length) ws.send({ type: "full-reload" });
    }
  }
  const plugin = {
    name: "clscope",
    enforce: "pre",
    configureServer(own: Server): void {
      server = own;
      own.watcher.on("all", (_, changed) => follow(own, resolve(changed)));
    },
    load: loader(options, (context, path, loaded) => {
      if (!server) return addWatchFiles(context, path, loaded);
      loads.set(resolve(path), loaded);
      // It already sees the files that appear under its root.
      server.watcher.add(loaded.files);
    }),
  };
  return plugin;
}
