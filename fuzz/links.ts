// The fuzz target for share links. An input that starts with `#` is a fragment. Any other is what a link unpacks to,
// since hardly a mutation gets past zlib's checksum.

import assert from "node:assert/strict";
import { misfitsOf, setupOf } from "../pkg/src/element/project/derive.js";
import { follow } from "../pkg/src/element/project/follow.js";
import { inspectOptions } from "../pkg/src/element/setup.js";
import { fromFragment } from "../www/playground/link.js";
import { projectFromText, projectToText, STORED_VERSION } from "../www/playground/stored.js";

const SOURCE = "kernel void k(global int *a, int n, local int *b, read_only image2d_t c, sampler_t d) {}";
const report = import("clscope").then(({ inspect }) => inspect(SOURCE, { device: "simulator" }));

/** A link of either version is refused, or gives a project that can be stored again and used. */
export async function fuzz(bytes: Buffer): Promise<void> {
  const text = bytes.toString();
  const read = async (version: number) =>
    text.startsWith("#") ? await fromFragment(text, projectFromText) : projectFromText(text, version);
  const project = await read(STORED_VERSION)
    .catch(() => read(1))
    .catch(() => undefined);
  if (!project) return;
  const stored = projectToText(project);
  assert.equal(projectToText(projectFromText(stored, STORED_VERSION)), stored);
  const { kernelNames, kernels } = await report;
  for (const each of [project, follow(project, kernelNames, kernels)]) {
    inspectOptions(setupOf(each));
    misfitsOf(each);
  }
}
