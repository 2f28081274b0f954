// `clscope/capture` on Dawn: which dispatches become launches, with what inputs, and that the app does not notice.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, run } from "clscope";
import { capture } from "clscope/capture";
import { create } from "webgpu";
import { exhaustOnce } from "./support/out-of-memory.mjs";
import { appOn, BUFFER, newDevice, recordedApp, replayed, STAGE } from "./support/webgpu-app.mjs";

const words = (...values) => Uint32Array.from(values);
const COPYABLE = BUFFER.STORAGE | BUFFER.COPY_SRC | BUFFER.COPY_DST;
const X = "@group(0) @binding(0) var<storage, read_write> x: array<u32>;";
const main = (body, size = 1) =>
  `@compute @workgroup_size(${size}) fn main(@builtin(global_invocation_id) id: vec3u) { ${body} }`;
const TWICE = X + main("x[id.x] *= 2;", 2);
const ADD = `${X} @group(0) @binding(1) var<uniform> k: u32; ${main("x[id.x] += k;", 2)}`;
const reasons = ({ dropped }) => dropped.map(({ count, reason }) => `${count}: ${reason}`).join("\n");

test("dispatches of one pass feed each other, through buffers that cannot be copied", async (t) => {
  const app = await recordedApp(t);
  const [x, k] = [app.buffer(words(1, 2)), app.buffer(words(10), BUFFER.UNIFORM)];
  const commands = app.encode((pass) => {
    app.dispatch(pass, app.pipeline(TWICE), [x]);
    pass.dispatchWorkgroups(1);
    app.dispatch(pass, app.pipeline(ADD), [x, k]);
  });
  app.device.queue.submit([commands]);
  [x, k].forEach((buffer) => buffer.destroy());
  const replays = await replayed(app.recording);
  assert.deepEqual(
    replays.map(({ before, after }) => [before, after.x]),
    [
      [{ x: [1, 2] }, [2, 4]],
      [{ x: [2, 4] }, [4, 8]],
      [{ x: [4, 8], k: [10] }, [14, 18]],
    ],
  );
  assert.deepEqual(
    await app.recording.launches(),
    replays.map(({ launch }) => launch),
  );
  assert.equal(x.usage, BUFFER.STORAGE);
});

test("only what is submitted counts, in that order, with the writes, copies and clears before it", async (t) => {
  const app = await recordedApp(t);
  const { device } = app;
  const [x, other, twice] = [app.buffer(words(0, 0), COPYABLE), app.buffer(words(7, 8), COPYABLE), app.pipeline(TWICE)];
  const encode = (prepare) => {
    const encoder = device.createCommandEncoder();
    prepare(encoder);
    const pass = encoder.beginComputePass();
    app.dispatch(pass, twice, [x]);
    pass.end();
    return encoder.finish();
  };
  const cleared = encode((encoder) => encoder.clearBuffer(x, 4, 4));
  encode(() => {});
  const [copied, plain] = [encode((encoder) => encoder.copyBufferToBuffer(other, 0, x, 0, 8)), encode(() => {})];
  device.queue.writeBuffer(x, 0, words(3, 4));
  device.queue.submit(new Set([plain, copied]).values());
  device.queue.submit([cleared]);
  assert.deepEqual(await app.read(x), [28, 0]);
  assert.deepEqual(
    (await replayed(app.recording)).map(({ before }) => before.x),
    [
      [3, 4],
      [7, 8],
      [14, 0],
    ],
  );
});

test("offsets, sizes and dynamic offsets choose the bytes, and unused bindings are left out", async (t) => {
  const app = await recordedApp(t);
  const { device } = app;
  const entry = (binding, type, hasDynamicOffset) => ({
    binding,
    visibility: STAGE.COMPUTE,
    buffer: { type, hasDynamicOffset },
  });
  // Dynamic offsets go in order of binding, whatever the order of the entries.
  const entries = [
    entry(5, "uniform", true),
    entry(2, "read-only-storage", true),
    entry(0, "storage", true),
    entry(3, "read-only-storage"),
  ];
  const layout = device.createBindGroupLayout({ entries });
  const code = `@group(1) @binding(0) var<storage, read_write> x: array<u32>; @group(1) @binding(5) var<uniform> k: u32;
    @group(1) @binding(3) var<storage> again: array<vec2u>; @group(1) @binding(2) var<storage> idle: u32;
    ${main("x[id.x] += k + again[0].y + arrayLength(&again);", 2)}`;
  const pipeline = app.pipeline(code, { layout: device.createPipelineLayout({ bindGroupLayouts: [null, layout] }) });
  const iota = Uint32Array.from({ length: 256 }, (_, index) => index);
  const [x, shared] = [app.buffer(iota), app.buffer(iota, BUFFER.UNIFORM | BUFFER.STORAGE)];
  const resources = {
    0: { buffer: x, offset: 256, size: 8 },
    2: { buffer: shared, size: 4 },
    3: { buffer: shared, size: 20 },
    5: { buffer: shared, size: 64 },
  };
  const group = device.createBindGroup({
    layout,
    entries: entries.map(({ binding }) => ({ binding, resource: resources[binding] })),
  });
  const commands = app.encode((pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(1, group, [256, 0, 768].values());
    pass.dispatchWorkgroups(1);
    const offsets = words(9, 0, 256, 512, 9);
    pass.setBindGroup(1, group, offsets, 1, 3);
    offsets.fill(0);
    pass.dispatchWorkgroups(1);
  });
  device.queue.submit([commands]);
  const [first, second] = await replayed(app.recording);
  assert.deepEqual(first.before, { x: [128, 129], again: [0, 1, 2, 3], k: [192] });
  assert.deepEqual([second.before.x, second.before.k, second.after.x], [[64, 65], [128], [195, 196]]);
});

test("a uniform of any length is read whole", async (t) => {
  const app = await recordedApp(t);
  for (const count of [3, 67, 1024]) {
    const code = `${X} @group(0) @binding(1) var<uniform> all: array<u32, ${count}>; ${main(`x[0] = all[${count - 1}];`)}`;
    const all = app.buffer(
      Uint32Array.from({ length: count }, (_, index) => index + 1),
      BUFFER.UNIFORM,
    );
    app.submit(app.pipeline(code), [app.buffer(words(0)), all]);
  }
  const sums = (await replayed(app.recording)).map(({ before }) => before.all.reduce((a, b) => a + b));
  assert.deepEqual(sums, [6, 2278, 524800]);
});

test("a pipeline keeps its entry point and overrides, also if it is made asynchronously", async (t) => {
  const app = await recordedApp(t);
  const code = `${X} override SIZE: u32; @id(7) override scale = 1.0; override on = false;
    @compute @workgroup_size(SIZE, 2) fn fill(@builtin(global_invocation_id) id: vec3u) { if (on && id.y == 0) { x[id.x] = u32(8 * scale); } }
    @vertex fn draw() -> @builtin(position) vec4f { return vec4f(); }`;
  const compute = { module: app.device.createShaderModule({ code }), constants: { SIZE: 2.5, 7: 0.5, on: 1 } };
  const made = app.device.createComputePipelineAsync({ label: "the fill", layout: "auto", compute });
  compute.constants.SIZE = 1;
  app.submit(await made, [app.buffer(words(0, 0, 0, 0, 0))], 2);
  const [{ launch, after }] = await replayed(app.recording);
  const { kernel, global, local, overrides, fileName } = launch;
  assert.deepEqual(
    { kernel, global, local, overrides, fileName },
    {
      kernel: "fill",
      global: [4, 2, 1],
      local: [2, 2, 1],
      overrides: { 7: 0.5, SIZE: 2, on: 1 },
      fileName: "the_fill.wgsl",
    },
  );
  assert.deepEqual(after.x, [4, 4, 4, 4, 0]);
});

test("an indirect dispatch has the counts that an earlier one wrote, and an empty one runs nothing", async (t) => {
  const app = await recordedApp(t);
  const counts = app.buffer(words(0, 0, 0, 0, 70_000, 1, 1), BUFFER.STORAGE | BUFFER.INDIRECT);
  const x = app.buffer(words(1, 1, 1, 1, 1, 1, 1, 1));
  const commands = app.encode((pass) => {
    app.dispatch(pass, app.pipeline(X + main("x[1] = 3; x[2] = 1; x[3] = 1;")), [counts]);
    app.dispatch(pass, app.pipeline(TWICE), [x], 4, 0);
    // The last is above the device's limit.
    for (const offset of [4, 0, 16]) pass.dispatchWorkgroupsIndirect(counts, offset);
  });
  app.device.queue.submit([commands]);
  const [, ...replays] = await replayed(app.recording);
  assert.deepEqual(
    replays.map(({ launch }) => launch.repeat),
    [0, undefined, 0, 0],
  );
  assert.deepEqual(
    [replays[1].launch.global, replays[1].after.x],
    [
      [6, 1, 1],
      [2, 2, 2, 2, 2, 2, 1, 1],
    ],
  );
});

test("immediates are those of each dispatch", async (t) => {
  const app = await recordedApp(t);
  const pipeline = app.pipeline(`${X} var<immediate> given: vec3u; ${main("x[0] = dot(given, vec3u(100, 10, 1));")}`);
  const commands = app.encode((pass) => {
    pass.setImmediates(0, words(9, 1, 2, 3), 1);
    app.dispatch(pass, pipeline, [app.buffer(words(0))]);
    pass.setImmediates(4, words(9, 7).buffer, 4, 4);
    pass.dispatchWorkgroups(1);
  });
  app.device.queue.submit([commands]);
  assert.deepEqual(
    (await replayed(app.recording)).map(({ after }) => after.x),
    [[123], [173]],
  );
});

test("the checker finds a barrier that is removed from a captured shader", async (t) => {
  const app = await recordedApp(t);
  const code = `${X} var<workgroup> tile: array<u32, 4>; ${main("tile[id.x] = x[id.x]; workgroupBarrier(); x[id.x] = tile[3 - id.x];", 4)}`;
  app.submit(app.pipeline(code), [app.buffer(words(1, 2, 3, 4))]);
  const [launch] = await app.recording.launches();
  const errors = async (source) =>
    (await check({ ...launch, source })).findings.filter(({ severity }) => severity === "error");
  assert.deepEqual(await errors(launch.source), []);
  assert.equal((await errors(launch.source.replace("workgroupBarrier();", "")))[0].kind, "data-race");
});

test("dispatches are timed, and the app's own timestamps span its pass", async (t) => {
  const app = await recordedApp(t, {}, "timestamp-query");
  const querySet = app.device.createQuerySet({ type: "timestamp", count: 2 });
  const times = app.device.createBuffer({ size: 16, usage: BUFFER.QUERY_RESOLVE | BUFFER.COPY_SRC });
  const encoder = app.device.createCommandEncoder();
  const pass = encoder.beginComputePass({
    timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 },
  });
  const slow = app.pipeline(X + main("for (var i = 0; i < 1000000; i++) { x[0] = x[0] * 3 + 1; }"));
  app.dispatch(pass, slow, [app.buffer(words(0))]);
  pass.dispatchWorkgroups(1);
  pass.end();
  encoder.resolveQuerySet(querySet, 0, 2, times, 0);
  app.device.queue.submit([encoder.finish()]);
  const [start, end] = await app.read(times, BigUint64Array);
  const [first, second] = (await app.recording.dispatches()).map(({ ms }) => ms);
  assert.ok(first.value > 0 && second.value > 0 && first.origin === "measured");
  assert.ok(Number(end - start) / 1e6 >= first.value + second.value - 1e-6);
});

test("a GPU's devices are recorded and timed, and do not see the feature for it", async (t) => {
  const gpu = create([]);
  const recording = capture(gpu);
  const device = await (await gpu.requestAdapter()).requestDevice();
  t.after(() => void [gpu, device.destroy()]);
  const app = appOn(device);
  app.submit(app.pipeline(TWICE), [app.buffer(words(1, 2))]);
  assert.equal((await recording.dispatches())[0].ms.origin, "measured");
  assert.equal(device.features.has("timestamp-query"), false);
  assert.throws(() => device.createQuerySet({ type: "timestamp", count: 2 }), TypeError);
});

/** Each makes a mistake in or after a pass that has a valid dispatch. */
const MISTAKES = {
  "a copy from a buffer without COPY_SRC": ({ pass, encoder, x, out }) => (
    pass.end(),
    encoder.copyBufferToBuffer(x, 0, out, 0, 8),
    "ended"
  ),
  "too many groups": ({ pass }) => pass.dispatchWorkgroups(70_000),
  "a negative count": ({ pass }) => pass.dispatchWorkgroups(-1),
  "no bind group": ({ pass }) => (pass.setBindGroup(0, null), pass.dispatchWorkgroups(1)),
  "an indirect buffer without the usage": ({ pass, out }) => pass.dispatchWorkgroupsIndirect(out, 0),
  "a binding past its buffer": ({ app, pass, x, twice }) => app.dispatch(pass, twice, [{ buffer: x, offset: 256 }]),
  "a shader that does not compile": ({ app, pass, x }) => app.dispatch(pass, app.pipeline("fn ("), [x]),
  "an open debug group": ({ pass }) => (pass.pushDebugGroup("open"), pass.dispatchWorkgroups(1)),
  "a debug group too few": ({ pass }) => (pass.popDebugGroup(), pass.dispatchWorkgroups(1)),
  "a dispatch after the end": ({ pass }) => (pass.end(), pass.dispatchWorkgroups(1), "ended"),
  "a command while the pass is open": ({ pass, encoder, out }) => (
    encoder.clearBuffer(out),
    pass.dispatchWorkgroups(1)
  ),
  "a destroyed buffer": ({ x }) => x.destroy(),
  "none, but a second submission": ({ pass }) => (
    pass.pushDebugGroup("a"),
    pass.dispatchWorkgroups(1),
    pass.popDebugGroup()
  ),
};

async function makeMistake(device, mistake) {
  const [app, seen] = [appOn(device), []];
  const step = async (action) => {
    device.pushErrorScope("validation");
    await new Promise((resolve) => resolve(action())).catch((error) => seen.push(`${error.name}: ${error.message}`));
    seen.push((await device.popErrorScope())?.message);
  };
  const [x, out, twice] = [app.buffer(words(1, 2)), app.buffer(words(3, 4, 5), COPYABLE), app.pipeline(TWICE)];
  const encoder = device.createCommandEncoder({ label: "encoder" });
  const pass = encoder.beginComputePass({ label: "pass" });
  let commands, state;
  await step(() => [out, x].forEach((buffer) => app.dispatch(pass, twice, [buffer])));
  await step(() => (state = mistake({ app, encoder, pass, x, out, twice })));
  await step(() => state === "ended" || pass.end());
  await step(() => (commands = encoder.finish()));
  for (let time = 0; time < 2; time++) await step(() => device.queue.submit([commands]));
  return { seen, out: await app.read(out) };
}

test("an app's mistakes give the same errors and results, and a launch only for what ran", async (t) => {
  const [plain, recorded] = [await newDevice(t), await newDevice(t, "timestamp-query")];
  const recording = capture(recorded);
  for (const [name, mistake] of Object.entries(MISTAKES)) {
    recording.clear();
    const expected = await makeMistake(plain, mistake);
    assert.ok(expected.seen.some(Boolean), name);
    assert.deepEqual(await makeMistake(recorded, mistake), expected, name);
    const hasRun = expected.out[0] === 6;
    assert.equal((await recording.dispatches()).length > 0, hasRun, name);
    assert.match(reasons(recording), hasRun ? /^$/ : /WebGPU refused its submission/, name);
  }
});

test("older buffers are read, and other older objects are named as the reason", async (t) => {
  const app = appOn(await newDevice(t));
  const [x, old] = [app.buffer(words(1, 2)), app.pipeline(TWICE, { label: "old" })];
  const recording = capture(app.device);
  app.submit(old, [x]);
  app.submit(app.pipeline(TWICE), [x]);
  const warn = t.mock.method(console, "warn", () => {});
  const [launch, ...others] = await recording.launches();
  assert.deepEqual([[...(await run(launch, { device: "simulator" })).args.x.data], others], [[4, 8], []]);
  assert.match(warn.mock.calls[0].arguments[0], /left out a dispatch \(old\): its shader or pipeline was made before/);
});

test("a device that is destroyed keeps what was read, and says what was not", async (t) => {
  const app = appOn(await newDevice(t));
  const recording = capture(app.device);
  const dispatch = [app.pipeline(TWICE), [app.buffer(words(1, 2))]];
  app.submit(...dispatch);
  await app.device.queue.onSubmittedWorkDone();
  app.device.destroy();
  app.submit(...dispatch);
  t.mock.method(console, "warn", () => {});
  assert.equal((await recording.launches()).length, 1);
  assert.match(reasons(recording), /^1: the device was lost or destroyed/);
});

test("once the device has no memory for a copy, the app's later submissions run untouched", async (t) => {
  const app = appOn(await newDevice(t));
  const recording = capture(app.device);
  const [x, twice] = [app.buffer(words(1, 2), COPYABLE), app.pipeline(TWICE)];
  app.device.pushErrorScope("validation");
  exhaustOnce(t, app.device, 8);
  app.submit(twice, [x]);
  await recording.dispatches();
  app.submit(twice, [x]);
  assert.deepEqual(await app.read(x), [2, 4]);
  assert.match(reasons(recording), /^1: .*its submission failed\n1: .*an earlier one$/);
  recording.clear();
  app.submit(twice, [x]);
  assert.equal((await recording.dispatches()).length, 1);
});

test("each recording has its own filter and budget", async (t) => {
  const app = await recordedApp(t, { label: /^b/g });
  const options = [{ frames: [1, 2] }, { maxDispatches: 1 }, { maxBytes: 40 }, { label: "group" }, {}];
  const [byFrame, byCount, byBytes, byGroup, stopped] = options.map((each) => capture(app.device, each));
  const x = app.buffer(words(1, 1));
  for (const label of ["a", "b1", "b2"]) app.submit(app.pipeline(TWICE, { label }), [x]);
  stopped.stop();
  const last = app.encode((pass) => {
    pass.pushDebugGroup("a group");
    app.dispatch(pass, app.pipeline(TWICE), [x]);
    pass.popDebugGroup();
  });
  app.device.queue.submit([last]);
  const labels = async (recording) => (await recording.dispatches()).map(({ label }) => label).join();
  const all = [app.recording, byFrame, byCount, byBytes, byGroup, stopped];
  assert.deepEqual(await Promise.all(all.map(labels)), ["b1,b2", "b1,b2", "a", "a,b1", "a group", "a,b1,b2"]);
  assert.deepEqual(byCount.dropped, [{ count: 3, label: "b1", reason: "`maxDispatches` is 1" }]);
  assert.match(reasons(byBytes), /^2: .*`maxBytes`/);

  byCount.clear();
  app.submit(app.pipeline(TWICE), [x]);
  assert.deepEqual(
    (await replayed(byCount)).map(({ before }) => before.x),
    [[16, 16]],
  );
  assert.throws(() => capture(app.device, { frames: 3 }), /`frames` must be/);
  assert.throws(() => capture(undefined), /takes a GPUDevice/);
});

test("a launch of several megabytes keeps every bit", async (t) => {
  const app = await recordedApp(t);
  const data = Uint32Array.from({ length: 1 << 19 }, (_, index) => Math.imul(index, 0x9e3779b1));
  app.submit(app.pipeline(`${X.replace("u32", "f32")} ${main("x[0] = 0;")}`), [app.buffer(data)]);
  const [launch] = await app.recording.launches();
  for (const form of [launch, JSON.stringify(launch)]) {
    const { args } = await run(form, { device: "simulator" });
    assert.ok(Buffer.from(args.x.data.buffer).equals(Buffer.from(data.buffer)));
  }
});
