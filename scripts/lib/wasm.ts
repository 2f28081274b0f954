// Builds the wasm modules and their JavaScript glue into pkg/wasm.

import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { cache, cargoTarget, wasmFolder } from "./paths.js";
import { executableName, execute, step } from "./process.js";
import { WASM_TARGET, setUpRust } from "./rust.js";
import { digest, unlessCached, unlessCurrent } from "./stamp.js";

/** The binaries of the crate `clscope-web`. */
export const MODULE_NAMES = ["small", "wgsl", "cuda", "simulator", "full", "program", "debug", "editor"] as const;
type ModuleName = (typeof MODULE_NAMES)[number];

/** The compiler recurses over the user's nesting, for which the linker's default of 1 MiB is too little. */
const STACK_BYTES = 4 << 20;

/**
 * `host`, and the globals through which wgpu finds WebGPU. The glue takes them as parameters, so that the package can
 * supply its own without touching the real ones.
 */
const SHADOWED_GLOBALS = "host, self, OffscreenCanvas, GPUValidationError, GPUOutOfMemoryError, GPUInternalError";

export function wasmFile(name: ModuleName): string {
  return join(wasmFolder, `clscope-${name}.wasm`);
}

export function glueFile(name: ModuleName): string {
  return join(wasmFolder, `${name}.js`);
}

/** wasm-bindgen's types for the module's exports. `pkg/src/bindings/exports.ts` is kept equal to them. */
export function declarationsFile(name: ModuleName): string {
  return join(wasmFolder, `${name}.d.ts`);
}

async function bindgenTool(): Promise<string> {
  const sources = ["Cargo.toml", "Cargo.lock", "src"].map((path) => `scripts/bindgen/${path}`);
  const tool = join(cache, `bindgen-${digest(sources)}`, executableName("clscope-bindgen"));
  if (existsSync(tool)) return tool;
  const target = join(cargoTarget, "bindgen");
  const build = [
    "build",
    "--quiet",
    "--locked",
    "--manifest-path=scripts/bindgen/Cargo.toml",
    `--target-dir=${target}`,
  ];
  await step("Building wasm-bindgen", () => execute("cargo", build));
  mkdirSync(dirname(tool), { recursive: true });
  copyFileSync(join(target, "debug", executableName("clscope-bindgen")), `${tool}.${process.pid}`);
  renameSync(`${tool}.${process.pid}`, tool);
  return tool;
}

/** A dependency's panic names its source file, which must not tell where the package was built. */
async function pathFlags(): Promise<string[]> {
  await execute("cargo", ["fetch", "--locked", "--quiet", `--target=${WASM_TARGET}`]);
  const registries = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry");
  const names = existsSync(join(registries, "cache")) ? readdirSync(join(registries, "cache")) : [];
  return names.map((name) => `--remap-path-prefix=${join(registries, "src", name)}=crates`);
}

async function compile(profile: string): Promise<void> {
  const flags = [...(await pathFlags()), `-Clink-arg=-zstack-size=${STACK_BYTES}`];
  await execute("cargo", [
    ...["build", "--locked", "--quiet", "--package=clscope-web", `--target=${WASM_TARGET}`, `--profile=${profile}`],
    `--target-dir=${cargoTarget}`,
    `--config=target.${WASM_TARGET}.rustflags=${JSON.stringify(flags)}`,
  ]);
}

async function writeGlue(name: ModuleName, profile: string, bindgen: string): Promise<void> {
  const names = profile === "release" ? "strip" : "keep";
  await execute(bindgen, [join(cargoTarget, WASM_TARGET, profile, `${name}.wasm`), wasmFolder, name, names]);
  renameSync(join(wasmFolder, `${name}_bg.wasm`), wasmFile(name));
  // As a function, the glue can make a new instance after a trap.
  const glue = readFileSync(glueFile(name), "utf8");
  writeFileSync(glueFile(name), `export default ({ ${SHADOWED_GLOBALS} }) => {\n${glue}\nreturn wasm_bindgen;\n};\n`);
}

async function compileAll(profile: string): Promise<void> {
  await setUpRust();
  const title = `Compiling the wasm modules${profile === "release" ? ", which takes some minutes" : ""}`;
  await step(title, async () => {
    const [bindgen] = await Promise.all([bindgenTool(), compile(profile)]);
    await Promise.all(MODULE_NAMES.map((name) => writeGlue(name, profile, bindgen)));
  });
}

/** A quick build takes seconds after an edit, but its modules are several times as large. */
export function buildWasm(quick: boolean): Promise<void> {
  const profile = quick ? "quick" : "release";
  const inputs = ["src", "Cargo.toml", "Cargo.lock", "scripts/lib/wasm.ts", "scripts/bindgen/src"];
  const outputs = MODULE_NAMES.flatMap((name) => [wasmFile(name), glueFile(name), declarationsFile(name)]);
  const recipe = { name: "wasm", inputs, outputs, settings: profile };
  return unlessCurrent(recipe, () => (quick ? compileAll(profile) : unlessCached(recipe, () => compileAll(profile))));
}
