// Builds the two wasm modules and their JavaScript glue into pkg/wasm.

import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { cache, cargoTarget, wasmFolder } from "./paths.js";
import { executableName, execute, step } from "./process.js";
import { WASM_TARGET, setUpRust } from "./rust.js";
import { digest, unlessCached, unlessCurrent } from "./stamp.js";

/** The Cargo features of each module. */
export const MODULES = { small: "web", full: "web,webgpu" } as const;
type ModuleName = keyof typeof MODULES;
export const MODULE_NAMES = Object.keys(MODULES) as ModuleName[];

/** Level z makes code smaller and slower. Inspection and the dependencies have time to spare, and the simulator has none. */
const RELEASE_LEVELS: Record<ModuleName, string> = { small: "z", full: "s" };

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

async function compile(name: ModuleName, profile: string, flags: string[], bindgen: Promise<string>): Promise<void> {
  // Cargo does one build at a time in a folder, and most of a module's build uses one core.
  const target = join(cargoTarget, name);
  await execute("cargo", [
    ...["rustc", "--locked", "--lib", "--crate-type=cdylib", `--target=${WASM_TARGET}`, `--profile=${profile}`],
    ...[`--target-dir=${target}`, "--no-default-features", `--features=${MODULES[name]}`, "--quiet"],
    `--config=profile.release.opt-level="${RELEASE_LEVELS[name]}"`,
    '--config=profile.release.package."*".opt-level="z"',
    `--config=target.${WASM_TARGET}.rustflags=${JSON.stringify(flags)}`,
    ...["--", `-Clink-arg=-zstack-size=${STACK_BYTES}`],
  ]);
  const names = profile === "release" ? "strip" : "keep";
  await execute(await bindgen, [join(target, WASM_TARGET, profile, "clscope.wasm"), wasmFolder, name, names]);
  renameSync(join(wasmFolder, `${name}_bg.wasm`), wasmFile(name));
  // As a function, the glue can make a new instance after a trap.
  const glue = readFileSync(glueFile(name), "utf8");
  writeFileSync(glueFile(name), `export default ({ ${SHADOWED_GLOBALS} }) => {\n${glue}\nreturn wasm_bindgen;\n};\n`);
}

async function compileAll(profile: string): Promise<void> {
  await setUpRust();
  const flags = await pathFlags();
  const bindgen = bindgenTool();
  const title = `Compiling the wasm modules${profile === "release" ? ", which takes some minutes" : ""}`;
  await step(title, () =>
    Promise.all([bindgen, ...MODULE_NAMES.map((name) => compile(name, profile, flags, bindgen))]),
  );
}

/** A quick build takes seconds after an edit, but its modules are several times as large. */
export function buildWasm(quick: boolean): Promise<void> {
  const profile = quick ? "quick" : "release";
  const inputs = ["src", "Cargo.toml", "Cargo.lock", "scripts/lib/wasm.ts", "scripts/bindgen/src"];
  const outputs = MODULE_NAMES.flatMap((name) => [wasmFile(name), glueFile(name)]);
  const recipe = { name: "wasm", inputs, outputs, settings: profile };
  return unlessCurrent(recipe, () => (quick ? compileAll(profile) : unlessCached(recipe, () => compileAll(profile))));
}
