// Where dropped files go, what an edit does to the user's choices, and what storage keeps.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setupFromLaunch } from "clscope/element";
import { close, drop, newBrowser, newTab, playground, visit } from "./support/playground.mjs";

const ADD = `#include "size.h"
kernel void add(global float *x, float k) { local int spare[SIZE]; x[get_global_id(0)] += k; }`;
const OTHER = "kernel void clear(global uchar *pixels, uint width, uint height) { pixels[width * height - 1] = 0; }";

async function withFiles(t, files = { "add.cl": ADD, "size.h": "#define SIZE 4" }) {
  newBrowser();
  const workspace = await visit();
  t.after(() => close(workspace));
  await drop(workspace, files);
  const { session } = workspace;
  const edit = async (from, to) => {
    session.edit(session.project.main, session.setup.source.replace(from, to));
    await session.settled();
  };
  return { workspace, session, edit };
}

const draftTexts = async () =>
  Promise.all(
    (await playground.listDrafts()).map(async ({ id }) => {
      const { project } = await playground.readDraft(id);
      return project.files[project.main];
    }),
  );

test("another program starts afresh, but for the headers that it names", async (t) => {
  const { workspace, session } = await withFiles(t);
  session.update({ options: "-DOLD", local: [8] });
  await drop(workspace, { "notes.h": "" });
  await drop(workspace, { "clear.cl": `#include "size.h"\n${OTHER}` });
  assert.deepEqual(Object.keys(session.project.files).sort(), ["clear.cl", "size.h"]);
  assert.deepEqual([session.setup.options, session.setup.local], [undefined, undefined]);
  assert.ok((await draftTexts()).includes(ADD));
});

test("text that was typed stays a draft when a file replaces it, and text from the disk does not", async (t) => {
  const { workspace, edit } = await withFiles(t);
  await drop(workspace, { "add.cl": `${ADD}// 2` });
  await edit("// 2", "// typed");
  await drop(workspace, { "add.cl": `${ADD}// 3` });
  await workspace.save();
  assert.deepEqual(await draftTexts(), [`${ADD}// 3`, `${ADD}// typed`]);
});

test("a new log of a name replaces an outdated one, and stands beside a current one", async (t) => {
  const log = (gpu, count) =>
    `ptxas info : Compiling entry function 'add' for '${gpu}'\nptxas info : Used ${count} registers`;
  const { workspace, session, edit } = await withFiles(t);
  const standings = () => session.logs.map(({ standing }) => standing);
  for (const gpu of ["sm_86", "sm_90"]) await drop(workspace, { "build.log": log(gpu, 20) });
  assert.deepEqual(standings(), ["other-device", "used"]);
  await edit("+=", "-=");
  await drop(workspace, { "build.log": log("sm_86", 30) });
  assert.deepEqual([standings(), session.current.kernel.registers.vector.value], [["used"], 30]);
});

const CUDA = `__global__ void clear(int *x) { *x = 0; }
namespace ns { template <class T> __global__ void scale(T *x) { x[threadIdx.x] *= 2; } }
template __global__ void ns::scale<float>(float *);`;
const logOf = (symbol, gpu, count) =>
  `ptxas info : Compiling entry function '${symbol}' for '${gpu}'\nptxas info : Used ${count} registers`;

test("a log with C++'s names goes to the open CUDA file, and each kernel uses its own", async (t) => {
  const { workspace, session } = await withFiles(t, { "k.cu": CUDA });
  await drop(workspace, { "a.log": logOf("_ZN2ns5scaleIfEEvPT_", "sm_86", 31) });
  await drop(workspace, { "b.log": logOf("_Z5clearPi", "sm_86", 17) });
  assert.deepEqual([session.project.main, session.current.kernel.registers.vector.value], ["k.cu", 17]);
  session.chooseKernel("ns::scale<float>");
  await session.settled();
  assert.equal(session.current.kernel.registers.vector.value, 31);

  await drop(workspace, { "c.log": logOf("_Z8clearAllPi", "sm_86", 9) });
  assert.equal(session.project.main, "c.log");
  await session.execution.run();
  assert.match(session.execution.failure.message, /can be inspected, but not run/);
});

test("on a GPU that only a log names, a kernel can still be tuned and made an exercise", async (t) => {
  const { workspace, session } = await withFiles(t, { "k.cu": CUDA });
  await drop(workspace, { "a.log": logOf("_Z5clearPi", "sm_70", 17) });
  assert.equal(session.current.device.id, "nvidia-sm70");
  const { setup, kernel } = playground.subjectOf(session);
  assert.equal((await playground.launchAt(1024, setup, kernel, session.engine)).kernel, "clear");
  const [mark] = await (await playground.ExerciseDraft.of(session)).marks({});
  assert.equal(mark.input, "Input 1");
});

test("an embed holds the bytes of a small data file, and refuses one of a photo's size", async (t) => {
  const source = "kernel void brighten(global uchar *pixels) { pixels[get_global_id(0)]++; }";
  const { workspace, session } = await withFiles(t, { "brighten.cl": source });
  await drop(workspace, { "pixels.raw": Uint8Array.of(7, 8, 9) });
  const { launch } = await playground.embedOf(session, ["run"], true);
  const embed = new playground.Session();
  embed.open({ ...setupFromLaunch(JSON.parse(launch)), source, fileName: "brighten.cl", device: "simulator" });
  embed.execution.simulate = true;
  await embed.execution.run();
  assert.deepEqual([...embed.execution.ran.result.args.pixels.data], [8, 9, 10]);
  await drop(workspace, { "pixels.raw": new Uint8Array(3 << 20) });
  await assert.rejects(playground.embedOf(session, ["run"], true), /too large to write into a page/);
});

test("a folder's files do not take each other's places, and a copy of the source stays beside its headers", async (t) => {
  const { workspace, session } = await withFiles(t, { "src/add.cl": ADD, "src/size.h": "#define SIZE 4" });
  await drop(workspace, { "size.h": "// top", "src/size.h": "#define SIZE 5" });
  assert.deepEqual(session.setup.includes, { "size.h": "// top", "src/size.h": "#define SIZE 5" });
  await drop(workspace, { "add (1).cl": ADD });
  assert.deepEqual([session.project.main, session.current.kernel.localMemory.static], ["src/add (1).cl", 20]);
});

test("a header whose name two folders have goes to the open one, or nowhere", async (t) => {
  const { workspace, session } = await withFiles(t, { "add.cl": ADD, "a/size.h": "// a", "b/size.h": "// b" });
  session.update({ options: "-Ia -DSIZE=1" });
  await assert.rejects(drop(workspace, { "size.h": "// new" }), /size\.h may be a\/size\.h or b\/size\.h/);
  workspace.set({ file: "b/size.h" });
  await drop(workspace, { "size.h": "// new" });
  assert.deepEqual(session.setup.includes, { "a/size.h": "// a", "b/size.h": "// new" });
});

test("a file that is asked for is source, whatever its name", async (t) => {
  const source = `constant int table[] = {\n#include "Table.csv"\n};\n${OTHER}`;
  const { workspace, session } = await withFiles(t, { "k.cl": source });
  await drop(workspace, { "table.csv": "1, 2, 3" });
  assert.deepEqual([session.setup.includes, session.current.kernel.name], [{ "Table.csv": "1, 2, 3" }, "clear"]);
});

test("the user's own file of an example's name gets nothing of the example", async (t) => {
  const { session } = await withFiles(t, { "reduce.cl": OTHER.replace("clear", "reduce") });
  assert.deepEqual(
    [session.project.example, session.setup.local, session.setup.args],
    [undefined, undefined, undefined],
  );
});

test("each file keeps the choices for its own kernels", async (t) => {
  const shader = (size) => `@compute @workgroup_size(${size}) fn main() {}`;
  const { workspace, session } = await withFiles(t, { "a.wgsl": shader(8), "b.wgsl": shader(16) });
  session.update({ global: [80] });
  workspace.makeMain("b.wgsl");
  assert.equal(session.setup.global, undefined);
  workspace.makeMain("a.wgsl");
  assert.deepEqual(session.setup.global, [80]);
});

test("a launch, its source and its data make one exercise", async (t) => {
  const launch = {
    file: "add.cl",
    options: "-DSIZE=1",
    global: [2],
    buffers: { shared: { file: "data/in.csv" } },
    args: { x: { use: "shared" }, k: 1 },
    expect: { args: { shared: { data: [6, 7] } } },
  };
  const { session } = await withFiles(t, {
    "add.cl": ADD,
    "size.h": "",
    "run.json": JSON.stringify(launch),
    "in.csv": "5\n6",
  });
  await session.execution.run();
  assert.deepEqual(
    [session.execution.failure, session.execution.ran.result.verdict],
    [undefined, { passed: true, failures: [] }],
  );
});

const loadedFiles = ({ setup }) =>
  Object.fromEntries(Object.entries(setup.args).map(([name, { file }]) => [name, file]));

test("a dropped table goes to an input, and the next one replaces it where there is only one", async (t) => {
  const source =
    "kernel void square(global float *y, global float *x) { int i = get_global_id(0); y[i] = x[i] * x[i]; }";
  const { workspace, session } = await withFiles(t, { "square.cl": source, "january.csv": "1\n2\n3" });
  assert.deepEqual(loadedFiles(session), { x: "january.csv" });
  await drop(workspace, { "february.csv": "4\n5\n6\n7" });
  await session.execution.run();
  assert.deepEqual([...session.execution.ran.result.args.y.data], [16, 25, 36, 49]);
  workspace.undo();
  assert.deepEqual(loadedFiles(session), { x: "january.csv" });
});

test("a text file of numbers is data, and one of code is a program", async (t) => {
  const { workspace, session } = await withFiles(t);
  await drop(workspace, { "samples.txt": "# volts\r\n1.5e+00\r\n-2.5e+00\r\n" });
  assert.deepEqual([session.project.main, loadedFiles(session)], ["add.cl", { x: "samples.txt" }]);
  await drop(workspace, { "kernel.txt": OTHER });
  assert.equal(session.current.kernel.name, "clear");
});

test("a dropped table goes neither to a uniform nor to an output, unless it is called after it", async (t) => {
  const source = `struct Params { n: u32 }
    @group(0) @binding(0) var<uniform> params: Params;
    @group(0) @binding(1) var<storage> a: array<f32>;
    @group(0) @binding(2) var<storage> b: array<f32>;
    @group(0) @binding(3) var<storage, read_write> c: array<f32>;
    @compute @workgroup_size(64) fn add(@builtin(global_invocation_id) at: vec3u) {
      if (at.x < params.n) { c[at.x] = a[at.x] + b[at.x]; }
    }`;
  const { workspace, session } = await withFiles(t, { "add.wgsl": source, "one.csv": "1\n2", "two.csv": "3\n4" });
  await assert.rejects(drop(workspace, { "three.csv": "5\n6" }), /no input is free/);
  await drop(workspace, { "c.csv": "5\n6" });
  assert.deepEqual(loadedFiles(session), { a: "one.csv", b: "two.csv", c: "c.csv" });
});

test("bytes are set aside while their parameter has another type, and a removed parameter's value comes back", async (t) => {
  const { session, edit } = await withFiles(t);
  const args = { x: { file: "x.bin", bytes: new Uint8Array(8) }, k: { scalar: "float", value: 2 } };
  session.update({ args });
  await edit("float *x, float k", "int *x, int k");
  assert.deepEqual([session.misfits, session.setup.args], [["x"], { k: { scalar: "int", value: 2 } }]);
  await edit("int *x, int k) {", "float *x) { float k = 1;");
  assert.deepEqual(session.setup.args, { x: args.x });
  await edit("*x) { float k = 1;", "*x, float k) {");
  assert.deepEqual(session.setup.args, args);
});

test("a deleted kernel's choices go to no other, and come back with it", async (t) => {
  const twin = "\nkernel void twin(global float *x, float k) {}";
  const { session, edit } = await withFiles(t, { "add.cl": ADD + twin, "size.h": "#define SIZE 4" });
  session.update({ local: [8] });
  await edit(ADD, "");
  assert.deepEqual([session.current.kernel.name, session.setup.local], ["twin", undefined]);
  await edit(twin, ADD + twin);
  session.chooseKernel("add");
  assert.deepEqual(session.setup.local, [8]);
});

test("names that objects have by themselves are names like any other", async (t) => {
  const source = "kernel void constructor(global int *__proto__, int toString) { __proto__[0] = toString; }";
  const { workspace, session } = await withFiles(t, { "k.cl": source });
  session.setArgument("__proto__", [1]);
  workspace.renameFile("k.cl", "valueOf");
  await close(workspace);
  const { setup } = (await visit()).session;
  assert.deepEqual([setup.fileName, Object.entries(setup.args)], ["valueOf", [["__proto__", [1]]]]);
});

test("a tab keeps its text and data although another has replaced or deleted its draft", async (t) => {
  const { workspace, session, edit } = await withFiles(t);
  const data = Float32Array.from({ length: 20_000 }, (_, index) => index);
  session.setArgument("x", data);
  await workspace.save();
  const firstTab = sessionStorage;

  newTab();
  const second = await visit();
  second.session.setArgument("x", undefined);
  await second.save();
  assert.equal((await playground.listDrafts()).length, 1);

  globalThis.sessionStorage = firstTab;
  await edit("+=", "-=");
  await workspace.save();
  const { setup } = (await visit()).session;
  assert.deepEqual([setup.source, setup.args.x], [ADD.replace("+=", "-="), data]);
  assert.equal((await playground.listDrafts()).length, 2);
});

test("the page asks the user to stay while large data, or text that localStorage refuses, is on its way", async (t) => {
  const { workspace, session } = await withFiles(t);
  session.update({ options: "-DA" });
  assert.equal(await close(workspace), false);
  session.setArgument("x", new Float32Array(20_000));
  assert.equal(await close(workspace), true);
  localStorage.isFull = true;
  session.update({ options: "-DB" });
  assert.equal(await close(workspace), true);
  assert.equal((await visit()).session.setup.options, "-DB");
});

test("the device follows the language until the user chooses one", async (t) => {
  const CUDA = "__global__ void fill(int *x) { x[threadIdx.x] = 1; }";
  const { workspace, session } = await withFiles(t);
  const deviceAfter = async (files) => (await drop(workspace, files), session.report.device.id);
  assert.equal(await deviceAfter({ "fill.cu": CUDA }), "nvidia-sm86");
  assert.equal(session.execution.isDeviceUsual, true);
  assert.equal(await deviceAfter({ "zero.hip": "__global__ void zero(float *y) { *y = 0; }" }), "amd-gfx1030");
  await workspace.openExample("tiled");
  assert.equal(session.project.device, "nvidia-sm86");
  await workspace.openBlank();
  assert.equal(session.project.device, "amd-gfx1030");
  session.edit("kernel.cl", CUDA);
  assert.equal(session.project.device, "nvidia-sm86");

  session.chooseDevice("amd-gfx1030");
  assert.equal(await deviceAfter({ "clear.cl": OTHER }), "amd-gfx1030");
  assert.equal(await deviceAfter({ "fill.cu": CUDA }), "amd-gfx1030");
  assert.equal(session.execution.isDeviceUsual, false);
});

test("the launches that times are for are suggested once, however many views ask", async (t) => {
  const { session } = await withFiles(t);
  const { localEngine, launchAt } = playground;
  let calls = 0;
  const engine = { ...localEngine, suggestLaunch: (...question) => (calls++, localEngine.suggestLaunch(...question)) };
  const withK = (k) => launchAt(2 ** 20, { ...session.compiled, args: { k } }, session.current.kernel, engine);
  const [first, second] = await Promise.all([withK(3), withK(3)]);
  assert.deepEqual([first, first.args.k, first.global, calls], [second, 3, [2 ** 20], 3]);
  // Only the last of the three depends on the argument.
  assert.deepEqual([(await withK(4)).args.k, calls], [4, 4]);
});
