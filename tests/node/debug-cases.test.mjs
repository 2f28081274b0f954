// The debugger against `run`, `check` and `printf`, on the shared cases and on random kernels.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, debug, log, run } from "clscope";
import { tsImport } from "tsx/esm/api";
import { assertRun, cases } from "./support/cases.mjs";
import { timeless } from "./support/debugging.mjs";

const { randomLaunch } = await tsImport("../../scripts/lib/random-kernel/index.ts", import.meta.url);

/** A work-item with more statements is stepped for this many, and then runs to its end. */
const MOST_STEPS = 150;

/** All that a session shows, with the start of each long array. */
function everything(session) {
  const { position, stack, moment } = session.state;
  const memories = session.memories().map(({ name }) => session.memory(name, { count: 64 }));
  return {
    position,
    stack,
    moment,
    scopes: session.scopes(),
    lanes: session.lanes(),
    memories,
    printed: session.printed(),
  };
}

const lastWorkItem = ({ global, offset = [] }) => global.map((size, axis) => (offset[axis] ?? 0) + size - 1);

for (const { name, launch, expect } of cases.filter((it) => it.launch)) {
  test(`stepping gives the result of run, and stepping back each earlier state: ${name}`, async () => {
    const session = await debug({ ...launch, expect }, { workItem: lastWorkItem(launch) });
    const states = [];
    for (; session.line !== null && states.length < MOST_STEPS; await session.step()) states.push(everything(session));
    for (const state of states.toReversed()) {
      await session.back();
      assert.deepEqual(everything(session), state);
    }
    assert.equal(session.state.canGoBack, false);
    while (session.line !== null && states.pop()) await session.step();
    assert.equal((await session.continue()).reason, "ended");
    const result = await session.finish();
    assertRun(result, expect);
    assert.deepEqual(timeless(result), timeless(await run({ ...launch, expect }, { device: "simulator" })));
    session.dispose();
  });
}

for (const { name, check: launch } of cases.filter((it) => it.check && it.expect.findings.length)) {
  test(`each finding opens at its place: ${name}`, async () => {
    const [{ findings }, session] = [await check(launch), await debug(launch)];
    for (const finding of findings) {
      for (const [index, site] of [finding, ...finding.related].entries()) {
        const state = await session.goToFinding(finding, { related: index ? index - 1 : undefined });
        assert.deepEqual([state.reason, state.focus.line, state.message], ["finding", site.line, site.message]);
        // A function that falls off its end is blamed at its name, and is then at its closing brace.
        if (!name.includes("falls-off")) assert.equal(state.position.line, site.line);
        assert.deepEqual(state.workItem, site.workItem.slice(0, state.workItem.length));
      }
    }
    session.dispose();
  });
}

const WATCHED = [
  "x0",
  "x1",
  "x2",
  "x3",
  "x4",
  "v.y",
  "w.s3",
  "array[1]",
  "*p",
  "*g",
  "r.small",
  "s.pair[1]",
  "m.bytes[5]",
];
const PRINTF = `printf("%d %u${" %ld".repeat(WATCHED.length)}\\n", __LINE__, id, ${WATCHED.map((it) => `(long)${it}`)});`;

/** A random kernel that prints its variables at the start of each block of its body, and once more at its end. */
function printingLaunch(seed) {
  const launch = randomLaunch(seed);
  const [before, body] = launch.source.split(/(?<=^Mixed m = .*\n)/m);
  const source = before + body.replace(/(?<!switch .*)\{\n/g, `{\n${PRINTF}\n`).replace(/\}\n$/, `${PRINTF}\n}\n`);
  const lines = source.split("\n").flatMap((line, index) => (line === PRINTF ? [index + 1] : []));
  return { launch: { ...launch, source }, lines };
}

test("variables and log points agree with printf in random kernels", async () => {
  let compared = 0;
  for (let seed = 1; seed <= 40; seed++) {
    const { launch, lines } = printingLaunch(seed);
    const result = await run(launch, { device: "simulator" });
    const printed = result.printf.trimEnd().split("\n");

    const points = lines.map((line) => ({
      line,
      log: `${line} {id} ${WATCHED.map((it) => `{(long)${it}}`).join(" ")}`,
    }));
    const logged = await log(launch, points);
    assert.deepEqual(logged.lines.map(({ text }) => text).sort(), printed.toSorted(), `seed ${seed}`);
    assert.deepEqual(timeless(logged.result), timeless(result), `seed ${seed}`);

    const [workItem, seen] = [seed % 16, []];
    const session = await debug(launch, { workItem: [workItem] });
    for (; session.line !== null; await session.step()) {
      if (!lines.includes(session.line)) continue;
      const { id, x0, x1, x2, x3, x4, v, w, array, r, s, m } = session.variables();
      const [p, g] = ["*p", "*g"].map((it) => session.evaluate(it).value);
      const values = [x0, x1, x2, x3, x4, v[1], w[3], array[1], p, g, r.small, s.pair[1], m.bytes[5]];
      seen.push([session.line, id, ...values.map((it) => BigInt.asIntN(64, BigInt(it)))].join(" "));
    }
    assert.deepEqual(
      seen,
      printed.filter((line) => line.split(" ")[1] === `${workItem}`),
      `seed ${seed}`,
    );
    compared += seen.length;
    session.dispose();
  }
  assert.ok(compared > 200, `only ${compared} places were compared`);
});
