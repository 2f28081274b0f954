// The fuzz target for share links. An input that starts with `#` is a fragment. Any other is what a link unpacks to,
// since hardly a mutation gets past zlib's checksum.

import assert from "node:assert/strict";
import { launchOf, misfits } from "../pkg/src/element/arguments.js";
import { inspectOptions } from "../pkg/src/element/setup.js";
import { fromFragment } from "../www/playground/link.js";
import { setupFromText, setupToText } from "../www/playground/stored.js";

const SOURCE = "kernel void k(global int *a, int n, local int *b, read_only image2d_t c, sampler_t d) {}";
const report = import("clscope").then(({ inspect }) => inspect(SOURCE, { device: "simulator" }));

/** A link is refused, or gives a setup that can be stored again and used. */
export async function fuzz(bytes: Buffer): Promise<void> {
  const text = bytes.toString();
  const reading = text.startsWith("#") ? fromFragment(text, setupFromText) : Promise.resolve(text).then(setupFromText);
  const setup = await reading.catch(() => undefined);
  if (!setup) return;
  const stored = setupToText(setup);
  assert.equal(setupToText(setupFromText(stored)), stored);
  inspectOptions(setup);
  for (const kernel of (await report).kernels) {
    misfits(setup, kernel);
    if (typeof setup.source === "string") launchOf(setup, kernel);
  }
}
