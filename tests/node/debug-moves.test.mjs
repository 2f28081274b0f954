// The debugger's moves: steps, breakpoints, going back, and going to findings and stores.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, debug, log, run } from "clscope";
import { commandLineIn, folderOf } from "./support/cli.mjs";
import { lineOf, linesStepped, stoppedAt, timeless } from "./support/debugging.mjs";

/** One kernel in each language, with its statements on the same lines. */
const REDUCTIONS = {
  opencl: `
    int twice(int x) {
      int y = x + x;
      return y; }
    kernel void k(global int *out) { local int tile[4]; int me = get_local_id(0);
      tile[me] = twice(get_global_id(0));
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int stride = 2; stride > 0; stride /= 2) {
        if (me < stride)
          tile[me] += tile[me + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      if (me > 0) { return; }
      out[get_group_id(0)] = max(tile[0], 0);
    }`,
  cuda: `
    __device__ int twice(int x) {
      int y = x + x;
      return y; }
    __global__ void k(int *out) { __shared__ int tile[4]; int me = threadIdx.x;
      tile[me] = twice(blockIdx.x * blockDim.x + me);
      __syncthreads();
      for (int stride = 2; stride > 0; stride /= 2) {
        if (me < stride)
          tile[me] += tile[me + stride];
        __syncthreads();
      }
      if (me > 0) { return; }
      out[blockIdx.x] = max(tile[0], 0);
    }`,
  wgsl: `@group(0) @binding(0) var<storage, read_write> out: array<i32>; var<workgroup> tile: array<i32, 4>;
    fn twice(x: i32) -> i32 {
      let y = x + x;
      return y; }
    @compute @workgroup_size(4) fn k(@builtin(global_invocation_id) id: vec3u) { let group = id.x / 4; let me = i32(id.x % 4);
      tile[me] = twice(i32(id.x));
      workgroupBarrier();
      for (var stride = 2; stride > 0; stride /= 2) {
        if (me < stride) {
          tile[me] += tile[me + stride]; }
        workgroupBarrier();
      }
      if (me > 0) { return; }
      out[group] = max(tile[0], 0);
    }`,
};

for (const [language, source] of Object.entries(REDUCTIONS)) {
  const launch = { source, language, global: [8], local: [4], args: { out: { length: 2 } } };
  const open = (workItem) => debug(launch, { workItem: [workItem] });

  test(`${language}: a step is one of the work-item's own statements`, async () => {
    assert.deepEqual(await linesStepped(await open(4)), [5, 5, 6, 3, 4, 7, 8, 9, 10, 11, 8, 9, 10, 11, 8, 13, 14]);
    assert.deepEqual(await linesStepped(await open(5), "stepOver"), [5, 5, 6, 7, 8, 9, 10, 11, 8, 9, 11, 8, 13, 13]);
  });

  test(`${language}: calls have frames, and can be left forwards or backwards`, async () => {
    const session = await open(5);
    await session.runTo(4);
    assert.deepEqual(
      session.state.stack.map((it) => [it.function, it.position.line]),
      [
        ["twice", 4],
        ["k", 6],
      ],
    );
    assert.deepEqual([session.variables().y, session.variables([6]).y, session.variables().me], [10, 12, undefined]);
    assert.equal(session.evaluate("me", { frame: 1 }).value, 1);
    assert.equal((await session.stepOut()).position.line, 7);
    assert.deepEqual(session.variables().tile, [8, 10, 12, 14]);
    assert.equal((await session.backOver()).position.line, 6);
    assert.deepEqual(session.variables().tile, Array(4).fill(language === "wgsl" ? 0 : null));
  });

  test(`${language}: breakpoints stop forwards and backwards when their conditions hold`, async () => {
    const session = await open(4);
    const statuses = session.setBreakpoints([
      { line: 10, condition: "tile[me] > 10" },
      { line: 12 },
      { line: 3, condition: "me" },
    ]);
    assert.deepEqual(
      statuses.map(({ line, error }) => [line, error]),
      [
        [10, null],
        [13, null],
        [3, "`me` is not in scope here"],
      ],
    );
    const stops = [];
    for (const move of ["continue", "continue", "continue", "reverseContinue", "reverseContinue", "reverseContinue"]) {
      const { reason } = await session[move]();
      stops.push([reason, session.line, session.variables().stride]);
    }
    const [inLoop, after] = [
      ["breakpoint", 10, 1],
      ["breakpoint", 13, undefined],
    ];
    assert.deepEqual(stops, [inLoop, after, ["ended", null, undefined], after, inLoop, ["entry", 5, undefined]]);
  });

  test(`${language}: the group's lanes, values and memory are seen at a barrier and in a branch`, async () => {
    const session = await open(5);
    const lines = [];
    while (lines.length < 2) lines.push((await session.toBarrier()).position.line);
    assert.deepEqual(lines, [7, 11]);
    const { numbers, writers } = session.memory("tile");
    assert.deepEqual(numbers, [20, 24, 12, 14]);
    assert.deepEqual(
      writers.map((it) => [it.workItem[0], it.position.line]),
      [
        [4, 10],
        [5, 10],
        [6, 6],
        [7, 6],
      ],
    );
    assert.deepEqual(
      session.memory("out").writers.map((it) => it?.workItem),
      [[0], undefined],
    );

    await session.back();
    const { lanes, branches } = session.lanes();
    assert.deepEqual(
      lanes.map((it) => [it.status, it.branch]),
      [
        ["active", null],
        ["active", null],
        ["parted", 0],
        ["parted", 0],
      ],
    );
    assert.deepEqual(
      branches.map(({ text, lanes }) => [text, lanes]),
      [["if (me < stride)", 2]],
    );
    assert.deepEqual(session.across("tile[me] + stride").numbers, [10, 12, 14, 16]);
    assert.deepEqual([(await session.select([7])).isActive, session.line], [false, 9]);
    await session.select([4]);
    await session.runTo(14);
    assert.deepEqual(
      session.lanes().lanes.map((it) => it.status),
      ["active", "returned", "returned", "returned"],
    );
    assert.equal(session.lanes().branches[0].position.line, 13);
  });

  test(`${language}: a log point prints for the group, or for the whole launch`, async () => {
    const [session, points] = [await open(5), [{ line: 10, log: "me, tile[me + stride]", condition: "stride == 2" }]];
    await session.runTo(13);
    session.setBreakpoints(points);
    await session.step();
    assert.deepEqual(
      session.logs().map((it) => it.text),
      ["me = 0, tile[me + stride] = 12", "me = 1, tile[me + stride] = 14"],
    );
    await session.restart();
    assert.deepEqual(session.logs(), []);
    const { lines, isCut, result } = await log(launch, [{ line: 14, log: "{{sum}} is {tile[0]}" }]);
    assert.deepEqual(
      lines.map((it) => [it.workItem, it.text]),
      [
        [[0], "{sum} is 12"],
        [[4], "{sum} is 44"],
      ],
    );
    assert.deepEqual([isCut, [...result.args.out.data]], [false, [12, 44]]);
    assert.deepEqual(
      (await log(launch, points, { workItem: [1] })).lines.map((it) => it.text),
      ["me = 1, tile[me + stride] = 6"],
    );
    assert.equal((await log(launch, points, { limit: 3 })).isCut, true);
  });

  test(`${language}: a race shows both sides, and a comment says that it is intended`, async () => {
    const racy = { ...launch, source: source.replace(/(barrier\(\w+|__syncthreads\(|workgroupBarrier\()\);/, "") };
    const race = (await check(racy)).findings.find(({ kind }) => kind === "data-race");
    const session = await debug(racy, { workItem: [7] });
    await session.goToFinding(race);
    assert.deepEqual([session.line, session.state.workItem, session.evaluate("me + stride").value], [10, [0], 2]);
    await session.goToFinding(race, { related: 0 });
    assert.deepEqual([session.line, session.state.workItem], [6, [2]]);

    const racesWith = async (find, text) =>
      (await check({ ...racy, source: racy.source.replace(find, text) })).findings.filter(
        (it) => it.kind === "data-race",
      ).length;
    assert.equal(await racesWith(/twice\([^i].*;|twice\(i32.*;/, "$& // clscope: intended race"), 0);
    assert.equal(await racesWith(/ *tile\[me\] \+=/, "  /* clscope: intended race, as in the paper */\r\n$&"), 0);
    assert.equal(await racesWith(/if \(me < stride\).*/, "$& // clscope: intended race"), 1);
  });
}

const STEPS = {
  source: `
    kernel void add(global int *x, int n) {
      int i = get_global_id(0);
      x[i] += n + i;
    }
    kernel void shift(global const int *x, global int *y) {
      int i = get_global_id(0);
      if (i != 6) y[i] = x[i + 1];
    }`,
  buffers: { x: { buffer: "int", length: 8 }, y: { buffer: "int", length: 8 } },
  steps: [
    { kernel: "add", global: [8], local: [2], args: { x: { use: "x" }, n: 10 }, repeat: 2 },
    { kernel: "shift", global: [8], local: [4], args: { x: { use: "x" }, y: { use: "y" } } },
  ],
};

test("a work-item is followed through steps and repeats, both ways", async () => {
  const session = await debug(STEPS, { workItem: [5] });
  assert.deepEqual(
    session.dispatches.map(({ kernel, first, repeat }) => [kernel, first, repeat]),
    [
      ["add", 0, 2],
      ["shift", 2, 1],
    ],
  );
  const where = () => [session.state.dispatch, session.line, session.evaluate("x[5]").value];
  const places = [];
  for (; session.line !== null; await session.step()) places.push(where());
  assert.deepEqual(places, [
    [0, 3, 0],
    [0, 4, 0],
    [1, 3, 15],
    [1, 4, 15],
    [2, 7, 30],
    [2, 8, 30],
    [2, 8, 30],
  ]);
  for (const place of places.reverse()) assert.deepEqual(await session.back().then(where), place);
  assert.deepEqual(timeless(await session.finish()), timeless(await run(STEPS, { device: "simulator" })));
  assert.deepEqual(where(), [0, 3, 0]);
});

test("a finding of a later dispatch opens there", async () => {
  const [{ findings }, session] = [await check(STEPS), await debug(STEPS)];
  const state = await session.goToFinding(findings.find(({ kind }) => kind === "out-of-bounds"));
  assert.deepEqual([state.dispatch, state.workItem, session.variables().i], [2, [7], 7]);
  assert.throws(() => session.evaluate("x[i + 1]"), /out of bounds/);
  await session.restart();
  assert.deepEqual((await session.goTo(state.moment)).position, state.position);
});

test("a finding in a loop opens in the round that has the fault, or the worst conflict", async () => {
  const source = `kernel void k(global int *out) {
    local int tile[1024];
    int me = get_local_id(0);
    for (int round = 1; round < 8; round++) {
      tile[me * (round == 5 ? 32 : 2)] = round;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (me == 3) out[round * 2] = 1;
      if (me == 4) out[round] = 2;
    }
  }`;
  const launch = { source, global: [32], local: [32], args: { out: { length: 12 } } };
  const [{ findings }, session] = [await check(launch), await debug(launch)];
  const roundOf = async (kind, related) => {
    await session.goToFinding(
      findings.find((it) => it.kind === kind),
      { related },
    );
    return session.variables().round;
  };
  assert.deepEqual([await roundOf("out-of-bounds"), await roundOf("bank-conflict")], [6, 5]);
  assert.deepEqual([await roundOf("data-race"), await roundOf("data-race", 0)], [2, 1]);
});

test("an element of a result leads to the store that made it", async () => {
  const session = await debug(STEPS);
  let state = await session.goToStore({ buffer: "x", index: 3 });
  assert.deepEqual([state.reason, state.dispatch, state.workItem, state.position.line], ["store", 1, [3], 4]);
  assert.equal(session.evaluate("x[3]").value, 13);
  state = await session.goToStore({ buffer: "x", index: 3 }, { before: "now" });
  assert.deepEqual([state.dispatch, session.evaluate("x[3]").value], [0, 0]);
  await assert.rejects(session.goToStore({ buffer: "y", index: 6 }), /no work-item writes this/);
  await assert.rejects(session.goToStore({ buffer: "y", index: 8 }), /the index is 8, and the length is 8/);
  assert.deepEqual(session.state, state);
});

test("pixels, padded vectors and members lead to their stores", async () => {
  const source = `typedef struct { float mass; float3 at; } Body;
    kernel void k(write_only image2d_t image, global float3 *points, global Body *bodies) {
      int x = get_global_id(0), y = get_global_id(1), i = y * 4 + x;
      write_imagef(image, (int2)(3 - x, y), (float4)(0));
      points[i] = 0;
      bodies[i].at.y = 1;
      bodies[i].mass = 2;
    }`;
  const image = { image: "2d", order: "RGBA", type: "UNORM_INT8", size: [4, 2] };
  const session = await debug({
    source,
    global: [4, 2],
    local: [2, 1],
    args: { image, points: { length: 8 }, bodies: { length: 8 } },
  });
  const storeOf = (target) => session.goToStore(target).then(({ workItem, position }) => [...workItem, position.line]);
  assert.deepEqual(await storeOf({ buffer: "image", pixel: [1, 1] }), [2, 1, 4]);
  assert.deepEqual(await storeOf({ buffer: 1, index: 3 * 5 + 2 }), [1, 1, 5]);
  assert.deepEqual(await storeOf({ buffer: "bodies", index: 2 }), [2, 0, 7]);
  assert.deepEqual(await storeOf({ buffer: "bodies", index: 2, member: ["at", 1] }), [2, 0, 6]);
  assert.deepEqual(
    session.memories().map(({ name, type, shape }) => [name, type, shape]),
    [
      ["image", "uchar4", [2, 4]],
      ["points", "float3", [8]],
      ["bodies", "Body", [8]],
    ],
  );
});

test("the last of a million work-items sees what the earlier groups wrote, and by whom", async () => {
  const source = `kernel void k(global uint *out) {
    uint ticket = atomic_inc(out);
    if (ticket == 70000) out[1] = 7;
  }`;
  const launch = { source, global: [2 ** 20], local: [256], args: { out: { length: 4 } } };
  const session = await debug(launch, { workItem: [2 ** 20 - 1] });
  await session.step();
  assert.equal(session.variables().ticket, 2 ** 20 - 1);
  assert.deepEqual([session.memory("out").numbers[1], session.memory("out").writersKnown], [7, false]);
  const { writers, writersKnown } = await session.findWriters("out");
  assert.deepEqual(
    [writers.map((it) => it?.workItem[0]), writersKnown],
    [[2 ** 20 - 1, 70000, undefined, undefined], true],
  );
});

test("a launch of few work-items and many steps stops recording writers, and stays right", async () => {
  const source = `kernel void k(global uint *out) {
    uint x = out[0];
    for (int i = 0; i < 8000; i++) x = x * x + i;
    if (get_local_id(0) == 0) out[0] = x, out[1 + get_group_id(0)] = x;
  }`;
  const launch = { source, global: [16 * 256], local: [256], args: { out: { length: 17 } } };
  const [session, result] = [await debug(launch, { workItem: [15 * 256] }), await run(launch, { device: "simulator" })];
  const { numbers, writersKnown } = session.memory("out", { start: 1, count: 15 });
  assert.deepEqual([numbers, writersKnown], [[...result.args.out.data.slice(1, 16)], false]);
});

test("each lane names the condition that parted it, in a chain and in a loop", async () => {
  const source = `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(4) fn k(@builtin(local_invocation_index) me: u32) {
      for (var i = 0u; i < me; i++) {
        if me == 1 {
          out[0] = 1;
        } else if me == 2 {
          out[1] = 1;
        } else {
          out[2] = 1; // last
        }
      }
    }`;
  const { lanes, branches } = (await stoppedAt(source, "last", { workItem: [3] })).lanes();
  const texts = lanes.map(({ branch }) => branches[branch]?.text);
  assert.deepEqual(texts, ["for (var i = 0u; i < me; i++)", "if me == 1", "me == 2", undefined]);
});

test("a breakpoint for any work-item searches the later groups", async () => {
  const session = await debug(STEPS, { workItem: [1] });
  session.setBreakpoints([{ line: 4, condition: "x[i] == 16", anyWorkItem: true }]);
  const { dispatch, workItem } = await session.continue();
  assert.deepEqual([dispatch, workItem], [1, [6]]);
  const end = await session.continue();
  assert.deepEqual([end.reason, end.dispatch, end.workItem], ["ended", 2, [6]]);
});

test("a loop on one line stops once in each round", async () => {
  const source = "kernel void k(global int *out) {\nfor (int i = 0; i < 3; i++) out[i] = i + 1;\n}";
  const { lines } = await log({ source, global: [1], args: { out: { length: 3 } } }, [{ line: 2, log: "i, out[i]" }]);
  assert.deepEqual(
    lines.map((it) => it.text),
    ["i = 0, out[i] = 0", "i = 1, out[i] = 0", "i = 2, out[i] = 0"],
  );
});

const LONG = `kernel void k(global uint *out, uint rounds) {
  uint x = 1, me = get_local_id(0);
  for (uint i = 0; i < rounds; i++) {
    x = x * 3 + 1;
    out[(i * 64 + me) % 4096] = x;
  }
}`;

test("history stays within its bound, and going back past it replays", async () => {
  const launch = { source: LONG, global: [64], local: [64], args: { out: { length: 4096 }, rounds: 6000 } };
  const [historyBytes, seen] = [600_000, () => [session.variables().x, session.memory("out", { count: 4096 })]];
  const session = await debug(launch, { historyBytes });
  session.setBreakpoints([{ line: 4, condition: "i == 1500" }]);
  await session.continue();
  const before = seen();
  await session.continue();
  assert.ok(session.historyBytes <= historyBytes && session.historyBytes > 0, `${session.historyBytes} bytes`);
  await session.reverseContinue();
  assert.deepEqual(seen(), before);
});

test("a long move can be paused, aborted or disposed of", async () => {
  const launch = { source: LONG, global: [64], local: [64], args: { out: { length: 4096 }, rounds: 2 ** 31 } };
  const session = await debug(launch);
  const moving = session.continue();
  assert.throws(() => session.variables(), /still moving/);
  await assert.rejects(session.step(), /still moving/);
  setTimeout(() => session.pause());
  assert.equal((await moving).reason, "paused");
  const { i } = session.variables();
  await assert.rejects(session.continue({ signal: AbortSignal.timeout(1) }), { name: "TimeoutError" });
  assert.ok(session.variables().i > i);
  const last = session.continue();
  session.dispose();
  await assert.rejects(last, /disposed/);
  const late = debug({ ...launch, global: [128] }, { workItem: [64], signal: AbortSignal.timeout(50) });
  await assert.rejects(late, { name: "TimeoutError" });
});

test("a failed assertion stops the session, which can still go back", async () => {
  const source = "__global__ void k(int *out) {\nint x = threadIdx.x;\nassert(x < 2);\nout[x] = 1;\n}";
  const session = await stoppedAt(source, "int x", { workItem: [2] });
  const { reason, message, focus } = await session.continue();
  assert.deepEqual([reason, focus.line, session.variables().x], ["fault", 3, 2]);
  assert.match(message, /assertion is false/);
  await assert.rejects(session.finish(), /assertion is false/);
  assert.equal((await session.back()).position.line, 3);
});

test("blocks that meet across the grid are stepped together", async () => {
  const source = `#include <cooperative_groups.h>
    __global__ void k(int *out) {
      int mine = blockIdx.x * 10 + threadIdx.x;
      out[blockIdx.x * 2 + threadIdx.x] = mine;
      cooperative_groups::this_grid().sync();
      int last = out[5];
      out[8 + blockIdx.x] = last + mine;
    }`;
  const launch = { source, global: [6], local: [2], args: { out: { length: 16 } } };
  const session = await debug(launch, { workItem: [3] });
  assert.deepEqual(await linesStepped(session), [3, 4, 5, 6, 7]);
  assert.deepEqual([session.variables().mine, session.variables().last], [11, 21]);
  for (let count = 0; count < 3; count++) await session.back();
  assert.deepEqual([session.line, session.evaluate("out[5]").value], [5, 0]);
  assert.deepEqual(timeless(await session.finish()), timeless(await run(launch, { device: "simulator" })));
});

test("a header's statements have their own file, and CRLF changes no line", async () => {
  const source = '#include "lib/util.h"\r\nkernel void k(global int *out) {\r\n  out[0] = next(4);\r\n}\r\n';
  const includes = { "lib/util.h": "\nint next(int n) {\n  return n + 1;\n}" };
  const session = await debug({ source, includes, global: [1], args: { out: { length: 1 } } });
  assert.deepEqual(
    session.breakableLines().map((it) => [it.file, it.lines]),
    [
      ["lib/util.h", [3]],
      ["kernel.cl", [3]],
    ],
  );
  assert.equal(session.expressionAt({ line: 3, column: 4 }).expression, "out");
  const { position } = await session.runTo(3, { file: "util.h" });
  assert.deepEqual([position.file, session.variables()], ["lib/util.h", { n: 4 }]);
});

test("mistakes are refused with their reasons", async () => {
  const session = await debug(STEPS);
  await assert.rejects(debug(STEPS, { workItem: [8] }), /no work-item \[8\]: its ids go from \[0\] to \[7\]/);
  await assert.rejects(debug(STEPS, { dispatch: 3 }), /there is no dispatch 3/);
  await assert.rejects(debug(STEPS, { device: "webgpu" }), { name: "CL_INVALID_DEVICE" });
  await assert.rejects(debug({ ...STEPS, source: "kernel void add( {" }), { name: "CL_BUILD_PROGRAM_FAILURE" });
  await assert.rejects(session.runTo(99), /has no line 99/);
  assert.throws(() => session.variables([7]), /not of this work-group/);
  assert.throws(() => session.setBreakpoints([{ line: 3, conditon: "i" }]), /unknown field `conditon`/);
  await assert.rejects(log(STEPS, [{ line: 4, log: "{j}" }]), /the log point on line 4: there is no `j` here/);
});

test("a work-item may be a typed array wherever one is taken, and a bare number is explained", async () => {
  const workItem = Uint32Array.of(1);
  const launch = { source: "kernel void k() {\nint i = get_global_id(0);\ni++;\n}", global: [2], local: [2] };
  const session = await debug(launch);
  await session.step();
  assert.equal(session.evaluate("i", { workItem }).value, 1);
  assert.equal(session.scopes({ workItem })[0].variables[0].text, "1");
  assert.deepEqual((await session.select(workItem)).workItem, [1]);
  const { lines } = await log(launch, [{ line: 3, log: "i" }], { workItem });
  assert.deepEqual(
    lines.map(({ text }) => text),
    ["i = 1"],
  );

  const refusal = { name: "CL_INVALID_VALUE", message: /such as \[5\]/ };
  await assert.rejects(debug(launch, { workItem: 0 }), refusal);
  await assert.rejects(session.select(1), refusal);
  assert.throws(() => session.variables(1), refusal);
});

test("--log prints a line for each work-item", () => {
  const source = REDUCTIONS.wgsl;
  const clscope = commandLineIn(folderOf({ "k.wgsl": source }));
  const words = ["run", "k.wgsl", "--global", "8", "--log", `${lineOf(source, "out[group]")}:group, tile[0]`];
  const { status, stdout } = clscope(words);
  assert.equal(status, 0);
  assert.match(stdout, /k\.wgsl:14 +\[4\] +group = 1, tile\[0\] = 44/);
  assert.equal(clscope([...words, "--work-item", "4", "--json"]).json.log.length, 1);
});
