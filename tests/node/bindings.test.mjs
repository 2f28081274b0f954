// `pkg/src/bindings/exports.ts` against what wasm-bindgen declares. It is committed, so that checking types needs no Rust.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";
import ts from "typescript";

const pathOf = (name) => fileURLToPath(new URL(`../../pkg/${name}`, import.meta.url));

const HEADER = `// Generated from the exports of src/web. To refresh: build, then UPDATE_EXPECT=1 node --test tests/node/bindings.test.mjs

import type * as data from "./data.js";
import type * as functions from "./functions.js";
import type * as stepping from "./debug.js";
import type * as editing from "./editor.js";
import type * as launch from "./launch.js";
import type * as results from "./program.js";
`;

/** The rest of wasm-bindgen's file describes the raw instance, which differs from one profile to another. */
function namespaceOf(name) {
  const text = readFileSync(pathOf(`wasm/${name}.d.ts`), "utf8");
  const source = ts.createSourceFile(`${name}.d.ts`, text, ts.ScriptTarget.Latest);
  return `export declare namespace ${name} ${source.statements.find(ts.isModuleDeclaration).body.getText(source)}`;
}

test("the declared exports are those of the wasm modules", async () => {
  const filepath = pathOf("src/bindings/exports.ts");
  const text = [HEADER, ...["small", "cuda", "full", "program", "debug", "editor"].map(namespaceOf)].join("\n\n");
  const actual = await format(text, { ...(await resolveConfig(filepath)), filepath });
  if (process.env.UPDATE_EXPECT) writeFileSync(filepath, actual);
  assert.deepEqual(actual.split("\n"), readFileSync(filepath, "utf8").split(/\r?\n/));
});

test("no export takes or gives a value of any type", () => {
  assert.doesNotMatch(["full", "program", "debug"].map(namespaceOf).join(""), /: (any|Function)\b|<any>/);
});
