// Opens debug sessions on small kernels.

import assert from "node:assert/strict";
import { debug } from "clscope";

/** The line that has `marker`, which must be unique. */
export function lineOf(source, marker) {
  const lines = source.split("\n").flatMap((line, index) => (line.includes(marker) ? [index + 1] : []));
  assert.equal(lines.length, 1, `lines with ${marker}`);
  return lines[0];
}

/** A session on one group of four, stopped before the line that has `marker`. */
export async function stoppedAt(source, marker, { workItem, ...launch } = {}) {
  const session = await debug(
    { source, global: [4], local: [4], args: { out: { length: 16 } }, ...launch },
    { workItem },
  );
  await session.runTo(lineOf(source, marker));
  assert.equal(session.line, lineOf(source, marker));
  return session;
}

/** The line before each step, until the work-item ends. */
export async function linesStepped(session, move = "step") {
  const lines = [];
  for (; session.line !== null; await session[move]()) lines.push(session.line);
  return lines;
}

/** A result, less what differs from one run to the next. */
export const timeless = (result) => ({ ...result, kernelMs: 0 });
