// Every limit is named when it is passed, and the wasm module's stack holds what is within them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import * as clscope from "clscope";
import { tsImport } from "tsx/esm/api";

const { PAST_LIMITS, WITHIN_LIMITS } = await tsImport("../../scripts/lib/oversized.ts", import.meta.url);
const { fromFragment, toFragment } = await tsImport("../../www/playground/link.ts", import.meta.url);

for (const [name, { attempt, expected }] of Object.entries({ ...PAST_LIMITS, ...WITHIN_LIMITS })) {
  test(name, async () => assert.match(await attempt(clscope), expected));
}

test("a short link that unpacks to too much", async () => {
  const text = " ".repeat(33 << 20);
  await assert.rejects(toFragment(text), /limit is 1,000,000 characters, or 32 MiB unpacked/);
  await assert.rejects(fromFragment(`#v1=${deflateSync(text).toString("base64url")}`, String), /limit of 32 MiB/);
});
