// Packs the built package, and installs it in empty folders that last for the test file.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { root } from "../browser/support/index.mjs";

export const scratch = realpathSync(mkdtempSync(join(tmpdir(), "clscope install ")));
after(() => rmSync(scratch, { recursive: true, force: true }));

// `npm test` passes its own project's settings down, which a user's shell does not have.
export const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle)_/.test(name)),
);
export const execute = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

export function write(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

// The package is already built, so its `prepare` script need not run.
const [{ filename }] = JSON.parse(
  execute(root, "npm", "pack", "--json", "--ignore-scripts", "--pack-destination", scratch),
);
export const tarball = join(scratch, filename);

export function installIn(name, specifier) {
  const project = write(join(scratch, name), { "package.json": '{ "type": "module" }' });
  execute(project, "npm", "install", "--no-audit", "--no-fund", specifier);
  return project;
}
