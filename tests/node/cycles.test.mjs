// No TypeScript file imports itself by way of others, not even for a type.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { parseCircular, parseDependencyTree } from "dpdm";

const root = fileURLToPath(new URL("../..", import.meta.url));
const SOURCES = ["{pkg/src,scripts,fuzz,examples}/**/*.ts", "www/{build,pages,playground}/**/*.ts"];

test("the imports have no cycle", async () => {
  const tree = await parseDependencyTree(
    SOURCES.map((pattern) => root + pattern),
    { context: root, tsconfig: `${root}tsconfig.json`, exclude: /node_modules/ },
  );
  // An import that is not followed could hide a cycle.
  const lost = Object.values(tree)
    .flatMap((imports) => imports ?? [])
    .filter(({ id, request }) => !id && request.startsWith("."));
  assert.deepEqual(lost, []);
  assert.ok(
    tree["pkg/src/objects/object.ts"].some(({ id }) => id === "pkg/src/objects/info.ts"),
    "types count",
  );
  assert.deepEqual(parseCircular(tree), []);
});
