// Writes the JavaScript module that stands for a file of kernels. Each kernel is one pure call, so a bundler drops those
// that are not imported.

import type { FunctionFile } from "../bindings/functions.js";
import { describe, namesOf } from "../function/describe.js";
import * as runtime from "../function/index.js";
import { compact, piecesOf } from "./wgsl-text.js";

const RUNTIME_NAMES = new Map<unknown, string>(Object.entries(runtime).map(([name, value]) => [value, name]));

/** `ofFunction` gives the code for each function among the data. */
function literal(value: unknown, ofFunction: (value: () => string) => string): string {
  if (typeof value === "function") return ofFunction(value as () => string);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => literal(item, ofFunction)).join(", ")}]`;
  const entries = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{ ${entries.map(([key, field]) => `${JSON.stringify(key)}: ${literal(field, ofFunction)}`).join(", ")} }`;
}

/** `runtimePath` is where the module imports `clscope/function` from. */
export function moduleOf(file: FunctionFile, runtimePath: string): string {
  const [names, imports] = [namesOf(file), new Set(["kernel"])];
  const kernels = file.kernels.flatMap((kernel, index) => {
    const { wgsl, entryPoint } = kernel.shader.shader;
    const [textName, base] = [`wgsl${index}`, compact(wgsl, entryPoint)];
    // A kernel's other shaders share most of their lines with its first.
    const description = literal(describe(kernel, file.language), (value) => {
      const name = RUNTIME_NAMES.get(value);
      if (name) return imports.add(name) && name;
      if (value() === wgsl) return `() => ${textName}`;
      const own = [kernel.overlapping, kernel.portable].find((it) => it?.shader.wgsl === value())?.shader;
      const pieces = piecesOf(compact(value(), own?.entryPoint ?? entryPoint), base);
      const items = pieces.map((it) =>
        typeof it === "string" ? JSON.stringify(it) : `${textName}.slice(${it.join(", ")})`,
      );
      return `() => [${items.join(", ")}].join("")`;
    });
    return [
      `const ${textName} = ${JSON.stringify(base)};`,
      `const kernel${index} = /* @__PURE__ */ kernel(${description});`,
      `export { ${names[index]!.map((name) => `kernel${index} as ${name}`).join(", ")} };`,
    ];
  });
  const lines = [`import { ${[...imports].join(", ")} } from ${JSON.stringify(runtimePath)};`, ...kernels];
  if (file.wgsl !== null) lines.push(`export default ${JSON.stringify(file.wgsl)};`);
  return `${lines.join("\n")}\n`;
}
