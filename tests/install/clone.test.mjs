// What the manual tells a developer to do in a clone.

import assert from "node:assert/strict";
import { execSync, spawn, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { tsImport } from "tsx/esm/api";
import { isQuickBuild, root } from "../browser/support/index.mjs";
import { commands } from "../node/support/manual.mjs";

const { setUpRust } = await tsImport("../../scripts/lib/rust.ts", import.meta.url);
await setUpRust();

const read = (path) => readFileSync(join(root, path), "utf8");

test(
  "npm start serves the playground",
  { skip: process.platform === "win32" && "it has no process groups" },
  async (t) => {
    const args = ["start", ...(isQuickBuild() ? ["--", "--quick"] : [])];
    // npm passes no signal on to the server, so the whole group is ended.
    const npm = spawn("npm", args, { cwd: root, detached: true, stdio: ["ignore", "pipe", "inherit"] });
    t.after(() => npm.exitCode ?? process.kill(-npm.pid));
    let url;
    for await (const line of createInterface(npm.stdout)) if ((url = /is at (http\S+)/.exec(line)?.[1])) break;
    assert.ok(url, "it printed no address");
    assert.match(await (await fetch(url)).text(), /Loading the playground/);
    assert.equal((await fetch(new URL("clscope/element.js", url))).headers.get("access-control-allow-origin"), "*");
  },
);

for (const { page, line } of commands.filter(({ line }) => /^cargo run .* FILE$/.test(line))) {
  test(`${page}: ${line}`, () => {
    const command = line.replace("FILE", "www/gallery/reduce.cl");
    assert.match(execSync(command, { cwd: root, encoding: "utf8", stdio: "pipe" }), /reduce/);
  });
}

const PRIVATE = ["fuzz", "icd", "web"];

test("cargo would package the crates", () => {
  // Verifying would compile once more what the Rust suite has.
  const args = [
    "package",
    "--workspace",
    ...PRIVATE.map((name) => `--exclude=clscope-${name}`),
    "--locked",
    "--no-verify",
    "--allow-dirty",
  ];
  const env = { ...process.env, CARGO_TERM_QUIET: "false" };
  const { status, stderr } = spawnSync("cargo", args, { cwd: root, env, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  assert.match(stderr, /Packaged \d+ files/);
  // The crate leaves out the tests and examples, and has no address until it has a public repository.
  assert.doesNotMatch(stderr, /^warning: (?!ignoring (test|example) |manifest has no documentation, homepage)/m);
});

test("the package and the crate have one version", () => {
  const { version } = JSON.parse(read("package.json"));
  const others = [JSON.parse(read("package-lock.json")).version, /^version = "(.*)"/m.exec(read("Cargo.toml"))[1]];
  assert.deepEqual(others, [version, version]);
});
