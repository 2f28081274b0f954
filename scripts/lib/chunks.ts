// Keeps the library's chunks few.
//
// esbuild makes a chunk for each set of lazy modules that share some code. That cuts what one page needs into dozens of
// small files, which compress poorly. Here a lazy module that needs any of a group imports all of it, so a group is one chunk.

import { join } from "node:path";
import { build, type BuildOptions, type Metafile, type Plugin } from "esbuild";
import { root } from "./paths.js";

/** Each group is these modules of pkg/src and all that they import, less what an earlier group has. */
const GROUPS = [
  ["first-report", "json", "data/file-value"],
  ["element/index", "element/parts/inputs", "element/parts/options"],
  ["launching"],
  ["data/arguments", "data/picture", "data/rows", "data/shape"],
  ["element/run/action", "element/run/complete", "element/run/findings", "element/run/guessed", "element/run/remarks"],
].map((group) => group.map((name) => `pkg/src/${name}.ts`));

type Inputs = Metafile["inputs"];

/** `files` and all that they import at once. */
function closureOf(files: string[], inputs: Inputs): Set<string> {
  const found = new Set(files);
  for (const file of found)
    for (const { path, kind } of inputs[file]?.imports ?? []) if (kind === "import-statement") found.add(path);
  return found;
}

/** The modules that `file` must import to have the whole of each group that it needs a part of. */
function groupsOf(file: string, inputs: Inputs): string[] {
  return GROUPS.reduceRight((wanted: string[], group, index) => {
    const needed = closureOf([file, ...wanted], inputs);
    const earlier = closureOf(GROUPS.slice(0, index).flat(), inputs);
    const isNeeded = [...closureOf(group, inputs)].some((member) => needed.has(member) && !earlier.has(member));
    return isNeeded ? [...group, ...wanted] : wanted;
  }, []);
}

/** A plugin for a build with `options`. Each entry point and lazy module is replaced by one that has those imports too. */
export async function groupChunks(options: BuildOptions): Promise<Plugin> {
  const { inputs, outputs } = (await build({ ...options, outdir: root, write: false, metafile: true })).metafile;
  const inputAt = new Map(Object.keys(inputs).map((file) => [join(root, file), file]));
  const namespace = "grouped";
  return {
    name: "group-chunks",
    setup(build) {
      build.onResolve({ filter: /^(\.|pkg)/ }, ({ kind, resolveDir, path }) => {
        const file = inputAt.get(join(resolveDir, path).replace(/\.js$/, ".ts"));
        return file && (kind === "dynamic-import" || kind === "entry-point") ? { path: file, namespace } : undefined;
      });
      build.onLoad({ filter: /./, namespace }, ({ path }) => {
        const { exports = [] } = Object.values(outputs).find(({ entryPoint }) => entryPoint === path) ?? {};
        const imports = groupsOf(path, inputs).map((file) => `import "./${file}";`);
        return { contents: `${imports.join("")} export { ${exports.join()} } from "./${path}";`, resolveDir: root };
      });
    },
  };
}
