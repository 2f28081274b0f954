// The Rust modules against the code map in docs/architecture.md. ESLint does the same for TypeScript.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { pages } from "./support/manual.mjs";

const src = new URL("../../src/", import.meta.url);
const map = pages.get("docs/architecture.md").find(({ type }) => type === "table");
const order = map.rows.flatMap(([{ text }]) => text.match(/(?<=`src\/)\w+/g) ?? []);

const files = readdirSync(src, { recursive: true })
  .filter((path) => path.endsWith(".rs") && path !== "lib.rs")
  .map((path) => ({
    path,
    module: /^\w+/.exec(path)[0],
    code: readFileSync(new URL(path, src), "utf8").replace(/\/\/.*/g, ""),
  }));

test("the map has every module", () => {
  assert.deepEqual([...new Set(files.map(({ module }) => module))].sort(), order.toSorted());
});

test("a module uses only those before it", () => {
  const upward = files.flatMap(({ path, module, code }) => {
    const used = code.match(/(?<=\bcrate::)(\w+|\{[^;]*)/g)?.flatMap((paths) => paths.match(/(?<![:\w])\w+/g)) ?? [];
    return used.filter((other) => order.indexOf(other) > order.indexOf(module)).map((other) => `${path} uses ${other}`);
  });
  assert.deepEqual(upward, []);
});

for (const [what, pattern, allowed] of [
  ["wgpu", /\bwgpu::/, ["backend", "web", "icd"]],
  ["JavaScript", /\b(js_sys|web_sys|wasm_bindgen)\b/, ["web"]],
  // An allocator cannot be written without it.
  ["unsafe code", /\bunsafe\s+(\{|fn|impl|extern)/, ["icd", "web/allocator.rs"]],
]) {
  test(`${what} stays in ${allowed.join(", ")}`, () => {
    const users = files.filter(({ code }) => pattern.test(code));
    assert.ok(users.length > 0);
    assert.deepEqual(
      users.filter(({ module, path }) => !allowed.includes(module) && !allowed.includes(path)).map(({ path }) => path),
      [],
    );
  });
}
