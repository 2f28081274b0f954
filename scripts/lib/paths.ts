// Where the scripts read and write.

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root: string = fileURLToPath(new URL("../../", import.meta.url));

/** Tools and third-party test data. It is outside the clone, since npm builds a git dependency in a temporary one. */
export const cache: string = resolve(
  process.env.CLSCOPE_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "clscope"),
);

export const cargoTarget: string = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
export const wasmFolder: string = join(root, "pkg/wasm");
export const packageFolder: string = join(root, "pkg/dist");
export const siteFolder: string = join(root, "www/dist");
