// The loader that the plugin gives webpack, which takes a loader only by its path.

import type { Diagnostic } from "clscope";
import { loadKernels, type PluginOptions } from "clscope/plugin";
import type { LoaderContext } from "webpack";

/** webpack has no field for a loader's lines, so the text gives them. A stack would only show this file. */
const errorOf = (diagnostics: Diagnostic[]): Error =>
  Object.assign(
    new Error(
      diagnostics
        .map(({ rendered }) => rendered)
        .join("")
        .trimEnd(),
    ),
    { stack: undefined },
  );

export default async function load(this: LoaderContext<PluginOptions>): Promise<string> {
  const { code, errors, warnings, files, missing } = await loadKernels(this.resourcePath, this.getOptions());
  for (const path of files) this.addDependency(path);
  for (const path of missing) this.addMissingDependency(path);
  for (const warning of warnings) this.emitWarning(errorOf([warning]));
  if (code === undefined) throw errorOf(errors);
  return code;
}
