// Copies the built package into the extension for VS Code. `vsce package` in editors/vscode runs this.

import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { STEP_NAMES, build } from "./lib/build.js";
import { packageFolder, root } from "./lib/paths.js";
import { main } from "./lib/process.js";

const extension = join(root, "editors/vscode");
/** Other builds of the library, and the modules that run programs. */
const UNUSED = /^(inline|node|types|clscope-(program|debug|simulator)\.wasm)$/;

await main(async () => {
  if (!process.env.CLSCOPE_NO_BUILD)
    await build(
      false,
      STEP_NAMES.filter((name) => name !== "site"),
    );
  const copy = join(extension, "dist/clscope");
  rmSync(copy, { recursive: true, force: true });
  for (const name of ["package.json", "node_modules/commander"]) {
    cpSync(join(root, name), join(copy, name), { recursive: true });
  }
  for (const name of readdirSync(packageFolder).filter((name) => !UNUSED.test(name))) {
    cpSync(join(packageFolder, name), join(copy, "pkg/dist", name));
  }
  cpSync(join(root, "docs/project.schema.json"), join(extension, "dist/project.schema.json"));
  const licences = ["LICENSE-MIT", "LICENSE-APACHE"].map((name) => readFileSync(join(root, name), "utf8"));
  writeFileSync(join(extension, "LICENSE.txt"), licences.join("\n\n"));
});
