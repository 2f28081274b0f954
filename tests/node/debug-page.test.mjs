// The page's debugger, without the elements that draw it: what a project keeps for it, and what it shows at each stop.

import assert from "node:assert/strict";
import { test } from "node:test";
import { close, drop, newBrowser, playground, visit } from "./support/playground.mjs";

const { Debugging, withBreakpoint, withDebugAttributes, withIntendedRace, withWatch } = playground;

const SUM = `#include "twice.h"
kernel void sum(global const int *in, global int *out) {
  int me = get_global_id(0);
  int total = 0;
  for (int i = 0; i < me; i++) {
    total += twice(in[i]);
  }
  out[me] = total;
}`;
const TWICE = "int twice(int x) {\n  return 2 * x;\n}";

async function opened(t, files = { "sum.cl": SUM, "twice.h": TWICE }) {
  newBrowser();
  const workspace = await visit();
  t.after(() => close(workspace));
  await drop(workspace, files);
  const { session } = workspace;
  const debugging = Debugging.of(session);
  t.after(() => debugging.end());
  const settled = async () => (await session.settled(), await debugging.settled());
  const page = {
    ...{ workspace, session, debugging, settled },
    lines: (file = session.project.main) => session.project.breakpoints?.[file]?.map(({ line }) => line) ?? [],
    set: (line, terms) => session.change((it) => withBreakpoint(it, { file: it.main, line, ...terms })),
    edit: (from, to) => session.edit(session.project.main, session.setup.source.replace(from, to)),
    watch: (expression) => session.change((project) => withWatch(project, expression)),
    /** The variables' texts by name, with a star after those that have just changed. */
    values: () =>
      Object.fromEntries(
        [...debugging.stop.scopes.flatMap(({ nodes }) => nodes), ...debugging.stop.watches].map((node) => [
          node.name,
          node.variable.text + (node.isChanged ? "*" : ""),
        ]),
      ),
  };
  if (files["sum.cl"]) session.update({ global: [8], local: [4], args: { in: [1, 2, 3, 4, 5, 6, 7, 8] } });
  await settled();
  return page;
}

test("breakpoints stay with their lines", async (t) => {
  const { session, lines, set, edit } = await opened(t);
  const STORE = "  out[me] = total;\n";
  for (const [name, from, to, expected] of [
    ["a line above", /^/, "// new\n", [7, 9]],
    ["Enter at the line's start", "    total +=", "\n    total +=", [7, 9]],
    ["Enter at its end", "in[i]);", "in[i]);\n", [6, 9]],
    ["typing in it", "total += twice(in[i]);", "total = 1;", [6, 8]],
    ["joining it to the line above", "{\n    total +=", "{ total +=", [5, 7]],
    ["deleting it", "    total += twice(in[i]);\n", "", [7]],
    ["changes above and below at once", /^([^]*)$/, "// a\n// b\n$1\n// c", [8, 10]],
    ["another indentation and CRLF", /\n +/g, "\r\n\t", [6, 8]],
    ["a rename and a new line at once", /(?:^)|total/g, (word) => (word ? "all" : "\n"), [7, 9]],
    ["moving it up", /( {2}for[^]*\}\n)( {2}out.*\n)/, "$2$1", [5, 7]],
    ["a copy of it above", "  int total = 0;\n", `  int total = 0;\n${STORE}`, [7, 9]],
    ["another program", /[^]*/, "__kernel void other(void) {\n\n\n\n\n\n\n\n}", []],
  ]) {
    session.open({ files: { "sum.cl": SUM }, main: "sum.cl", brought: { "sum.cl": {} } });
    [6, 8].forEach((line) => set(line));
    edit(from, to);
    assert.deepEqual(lines(), expected, name);
  }
});

test("a deleted line's breakpoint comes back with the line, and with its condition", async (t) => {
  const { session, lines, set, edit } = await opened(t);
  set(8, { condition: "me == 2" });
  edit("  out[me] = total;\n", "");
  assert.deepEqual(lines(), []);
  edit("  for", "  out[me] = total;\n  for");
  assert.deepEqual(session.project.breakpoints["sum.cl"], [{ line: 5, condition: "me == 2" }]);
});

test("they follow a renamed file, a new version and a copy, and go with a removed file", async (t) => {
  const { workspace, session, lines, set } = await opened(t);
  set(8);
  set(2, { file: "twice.h" });
  workspace.renameFile("sum.cl", "total.cl");
  await drop(workspace, { "total.cl": `\n${SUM}` });
  assert.deepEqual(lines("total.cl"), [9]);
  await drop(workspace, { "total (1).cl": `\n\n${SUM}` });
  assert.deepEqual([lines("total (1).cl"), lines("twice.h")], [[10], [2]]);
  workspace.removeFile("twice.h");
  assert.deepEqual(Object.keys(session.project.breakpoints), ["total (1).cl"]);
});

test("watches, conditions and log points follow a variable that is renamed by hand, and their kernel", async (t) => {
  const { session, set, edit, watch, settled } = await opened(t);
  set(6, { condition: "total > 2" });
  set(8, { log: "total is {total}" });
  watch("total + me");
  for (const word of [/total/, /total/, /total/, /sum/]) {
    edit(word, word.source === "sum" ? "add" : "all");
    await settled();
  }
  const [{ condition }, { log }] = session.project.breakpoints["sum.cl"];
  assert.deepEqual([condition, log], ["all > 2", "total is {all}"]);
  assert.deepEqual(playground.watchesOf(session.project), ["all + me"]);
});

test("they survive a reload and a link, which open the debugger's tab", async (t) => {
  const { workspace, session, set, watch } = await opened(t);
  set(6, { condition: "i == 1", anyWorkItem: true });
  watch("in[i]");
  await session.settled();
  const link = await playground.toFragment(playground.projectToText(playground.sharedPart(session.project)));
  await close(workspace);
  for (const hash of ["", link]) {
    const later = await visit(hash);
    t.after(() => close(later));
    const { project } = later.session;
    assert.deepEqual(project.breakpoints, { "sum.cl": [{ line: 6, condition: "i == 1", anyWorkItem: true }] });
    assert.deepEqual([playground.watchesOf(project), later.shownTab], [["in[i]"], "Debug"]);
  }
  const misshapen = JSON.stringify({ files: { k: "" }, main: "k", breakpoints: { k: [{ line: "1" }] } });
  assert.throws(() => playground.projectFromText(misshapen, 2), /"breakpoints"/);
});

test("an embed's attributes become breakpoints and watches, or a clear error", () => {
  const project = { files: { "sum.cl": SUM, "twice.h": TWICE }, main: "sum.cl" };
  const read = (attributes) => withDebugAttributes(project, attributes);
  const listOf = (breakpoints) => JSON.parse(JSON.stringify(playground.allBreakpoints(read({ breakpoints }))));
  assert.deepEqual(listOf("3; 'i < me; i++' any if log (me) > 1\n twice.h:2 if x log x = {x};"), [
    { file: "sum.cl", line: 3 },
    { file: "sum.cl", line: 5, condition: "log (me) > 1", anyWorkItem: true },
    { file: "twice.h", line: 2, condition: "x", log: "x = {x}" },
  ]);
  assert.equal(listOf("6 if me ? 1 : 0")[0].condition, "me ? 1 : 0");
  assert.equal(listOf('[{ "line": 4, "log": "a; b" }]')[0].log, "a; b");
  const watched = read({ watch: "me; in[me + 1]", workItem: "3, 2" });
  assert.deepEqual(
    [playground.watchesOf(watched), playground.debugViewOf(watched).workItem],
    [
      ["me", "in[me + 1]"],
      [3, 2],
    ],
  );
  for (const [attributes, error] of [
    [{ breakpoints: "line 3" }, /must be like "12"/],
    [{ breakpoints: "99" }, /sum.cl has no line for the breakpoint "99"/],
    [{ breakpoints: "'barrier'" }, /no line for the breakpoint "'barrier'"/],
    [{ breakpoints: "other.h:1" }, /other.h has no line/],
    [{ breakpoints: "[3]" }, /has no line/],
    [{ workItem: "1,000" }, /whole numbers/],
  ])
    assert.throws(() => read(attributes), error);
});

test("the comment for an intended race keeps a macro whole, and the file's line ends", () => {
  const text = "#define PUT \\\r\n  *p = 1; \\\r\n  f();\r\n*p = 2; // last";
  assert.equal(withIntendedRace(text, { line: 2 }), text.replace("1; \\", "1; /* clscope: intended race */ \\"));
  assert.equal(withIntendedRace(text, { line: 4 }), `${text} // clscope: intended race`);
});

test("a stop has the variables, marks what changed, and puts that in the grid", async (t) => {
  const { session, debugging, set, watch, values, settled } = await opened(t);
  set(6, { condition: "i == 1" });
  watch("in[i] + 10");
  await debugging.choose([6]);
  await debugging.start();
  assert.deepEqual([debugging.position.line, values().total, values()["in[i] + 10"]], [6, "2", "12"]);
  await debugging.move("stepOver");
  assert.deepEqual([values().total, values().me], ["6*", "6"]);
  assert.deepEqual([debugging.stop.grid.expression, debugging.stop.grid.values.numbers], ["total", [6, 6, 6, 6]]);
  await debugging.move("back");
  assert.deepEqual([debugging.position.line, values().total], [6, "2*"]);

  await debugging.move("step");
  assert.deepEqual([session.place, debugging.file, values().x], [{ file: "twice.h", line: 2 }, "twice.h", "2"]);
  debugging.wish({ frame: 1 });
  await settled();
  assert.deepEqual([session.place, values().me], [{ file: "sum.cl", line: 6 }, "6"]);
});

test("Start stops at a breakpoint on the first statement only if its condition holds", async (t) => {
  const { debugging, set } = await opened(t);
  set(8);
  for (const [terms, line, workItem] of [
    [{ condition: "in[0] == 1" }, 3, 0],
    [{ condition: "in[0] == 2" }, 8, 0],
    [{ condition: "get_global_id(0) == 2", anyWorkItem: true }, 3, 2],
  ]) {
    set(3, terms);
    await debugging.start();
    assert.deepEqual(
      [debugging.problem, debugging.position.line, debugging.stop.state.workItem],
      [undefined, line, [workItem]],
    );
  }
});

test("no value outlives a change of the source, a header, the launch or the device, even one during a start", async (t) => {
  const { session, debugging, edit, set, watch, settled } = await opened(t);
  for (const change of [
    () => edit("= 0", "= 1"),
    () => session.edit("twice.h", `${TWICE}\n`),
    () => session.update({ local: [2] }),
    () => session.setArgument("in", [8, 7, 6, 5, 4, 3, 2, 1]),
    () => session.update({ options: "-DX" }),
    () => session.chooseDevice("nvidia-sm86"),
  ]) {
    await debugging.start();
    assert.ok(debugging.stop);
    void debugging.move("step");
    change();
    assert.deepEqual([debugging.stop, debugging.isOutdated], [undefined, true]);
    await settled();
    assert.equal(debugging.stop, undefined);
  }

  const { debug } = session.engine;
  const mock = t.mock.method(session.engine, "debug", (...args) => (edit("= 1", "= 2"), debug(...args)));
  await debugging.start();
  assert.deepEqual([debugging.stop, debugging.isOutdated, debugging.problem], [undefined, true, undefined]);
  mock.mock.restore();

  await debugging.start();
  set(8);
  watch("me");
  session.set({ pinned: session.current });
  await settled();
  assert.equal(debugging.stop.watches.length, 1);
});

test("an endless loop can be paused, and a breakpoint that is set meanwhile stops it", async (t) => {
  const { session, debugging, set } = await opened(t, {
    "spin.cl": "kernel void spin(volatile global int *p) {\n  int n = 0;\n  while (p[0] == 0)\n    n++;\n}",
  });
  session.update({ global: [1], local: [1], args: { p: [0] } });
  await debugging.start();
  for (const [interrupt, reason] of [
    [() => debugging.cancel(), "paused"],
    [() => set(4), "breakpoint"],
  ]) {
    setTimeout(interrupt, 20);
    await debugging.move("continue");
    await debugging.settled();
    assert.equal(debugging.stop.state.reason, reason);
  }
});

test("a work-item that the launch lacks is refused, or at a start gives way to the first", async (t) => {
  const { debugging } = await opened(t);
  await debugging.choose([9]);
  await debugging.start();
  assert.equal(debugging.note, "This launch has no work-item 9, so this is its first.");
  await debugging.choose([8]);
  assert.match(debugging.problem, /8/);
  assert.deepEqual(debugging.stop.state.workItem, [0]);
});

test("a whole program is debugged with the arguments of its launches", async (t) => {
  const { debugging, values } = await opened(t, {
    "scale.cu": `__global__ void scale(int *x, int by) {
      x[threadIdx.x] *= by;
    }
    int main() {
      int *x;
      cudaMallocManaged(&x, 16);
      for (int i = 0; i < 4; i++) x[i] = i + 1;
      for (int by = 2; by <= 3; by++) scale<<<1, 4>>>(x, by);
      cudaDeviceSynchronize();
    }`,
  });
  debugging.session.execution.programOnGpu = false;
  await debugging.start();
  assert.deepEqual([values().by, debugging.stop.memory.numbers], ["2", [1, 2, 3, 4]]);
  await debugging.start({ programLaunch: 1 });
  assert.deepEqual([values().by, debugging.stop.memory.numbers], ["3", [2, 4, 6, 8]]);
});

test("a log point that is added at a stop shows what it would have printed, and a missing store is named", async (t) => {
  const { session, debugging, set, settled } = await opened(t);
  set(8);
  await debugging.choose([3]);
  await debugging.start();
  set(4, { log: "me", condition: "me > 1" });
  await settled();
  assert.deepEqual([debugging.stop.logs.map(({ workItem }) => workItem), debugging.position.line], [[[2], [3]], 8]);

  session.setArgument("out", { length: 9 });
  await debugging.start({ element: { choice: { buffer: "out", index: 8 }, item: 8, label: "out[8]" } });
  assert.equal(debugging.problem, "No store of `out[8]` was found: no work-item writes this.");
});
