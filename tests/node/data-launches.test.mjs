// Data files in launches and on the command line.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { run } from "clscope";
import { decode } from "fast-png";
import { commandLineIn, folderOf } from "./support/cli.mjs";
import { KERNELS, PHOTO, photoFile, PRICES } from "./support/data-kernels.mjs";
import { fixture } from "./support/data.mjs";

const folder = folderOf({
  ...KERNELS,
  "photo.png": photoFile(41, 23),
  "photo.jpg": fixture("orientation-1.jpg"),
  "prices.csv": PRICES,
  "bodies.npy": fixture("bodies.npy"),
  "a.csv": "1,2,3\n4,5,6\n",
  "b.csv": "1,0,0,1\n0,1,0,1\n0,0,1,1\n",
  "lab/x.csv": "x\n1\n2\n3\n",
  "lab/twice.csv": "2\n4\n6\n",
  "lab/run.json": `{ "file": "../scale.cl", "global": [3], // One for each row
    "args": { "in": { "file": "x.csv" }, "out": { "length": 3 }, "k": 2, "n": 3 },
    "expect": { "args": { "out": { "file": "twice.csv" } } }, }`,
});
const clscope = (line) => commandLineIn(folder)(`${line} --device simulator`);
const saved = (line, name) => {
  const { status, stderr } = clscope(line);
  assert.equal(status, 0, stderr);
  return readFileSync(join(folder, name));
};

test("every row of a table comes back", () => {
  const rows = saved("run scale.cl --arg in=prices.csv#price --arg k=2 --save out=out.csv", "out.csv");
  assert.equal(rows.toString(), Array.from({ length: 5000 }, (_, row) => `${2 * row + 1}\n`).join(""));
});

for (const kernel of [
  "invert-uchar4.cl",
  "invert-bytes.cl",
  "invert-image.cl",
  "invert-packed.wgsl",
  "invert-texture.wgsl",
]) {
  test(`a photo comes back from ${kernel} at its size`, () => {
    const png = decode(saved(`run ${kernel} --arg src=photo.png --save dst=${kernel}.png`, `${kernel}.png`));
    assert.deepEqual([png.width, png.height, png.channels], [41, 23, 4]);
    assert.deepEqual(
      [...png.data],
      PHOTO(41, 23).map((level, index) => (index % 4 < 3 ? 255 - level : level)),
    );
  });
}

test("matrices keep their shapes through a product", () => {
  const product = saved("run product.cl --arg A=a.csv --arg B=b.csv --save C=c.csv", "c.csv");
  assert.equal(product.toString(), "1,2,3,6\n4,5,6,15\n");
});

test("structs come from a structured array, take a field from a flag, and are saved by name", () => {
  const bodies = saved(
    "run move.cl --arg bodies=bodies.npy --arg step.by=1,0,0.5 --arg step.times=2 --save bodies=moved.csv",
    "moved.csv",
  );
  assert.equal(bodies.toString(), "mass,at.x,at.y,at.z,id\n1,4,3,5,9007199254740993\n5,8,7,9,9\n");
});

test("a launch names its files and what it expects, and a flag replaces an argument", () => {
  const { json, stderr } = clscope("run lab/run.json --json");
  assert.deepEqual([json.args.out.data, json.verdict.passed], [[2, 4, 6], true]);
  assert.match(stderr, /x\.csv: note: Line 1 was taken for headings, above 3 rows/);
  const changed = clscope("check lab/run.json --arg in=lab/twice.csv --json");
  assert.deepEqual([changed.status, changed.json.args.out.data], [1, [4, 8, 12]]);
});

test("a mistake in a flag or a file is bad usage, and is named", () => {
  for (const [flags, message] of [
    ["--arg in=prices.csv", /prices\.csv, for `in`: It has the columns id, price\. Choose one/],
    ["--arg in=nothing.csv", /nothing\.csv is no number, JSON or file/],
    ["--arg in=photo.jpg", /JPEG format.*Save it as PNG/],
    ["--arg k=1,5", /`?k`?/],
    ["--arg k=a.csv", /`k` is no buffer or image/],
    ["--arg size=3", /size.*in.*out.*k.*n/],
    ["--arg k", /NAME=VALUE|such as/],
    ["--save sum=x.csv", /only in, out, k, n/],
    ["--save out=x.jpg", /must end in one of/],
    ["--save k=x.csv", /no buffer or image/],
    ["--arg in=lab/x.csv --save out=x.png", /Nothing tells its width and height/],
  ]) {
    const { status, stderr } = clscope(`run scale.cl ${flags}`);
    assert.match(stderr, message, flags);
    assert.equal(status, 2, flags);
  }
});

test("`run` reads files for a list of arguments, for shared buffers and for a WGSL struct's array", async () => {
  const options = { device: "simulator", readFile: () => "1\n2\n3" };
  const source = "kernel void twice(global long *x) { x[get_global_id(0)] *= 2; }";
  const listed = await run({ source, global: [3], args: [{ buffer: "long", file: "x.csv" }] }, options);
  assert.deepEqual([...listed.args[0].data], [2n, 4n, 6n]);
  const steps = [{ global: [3], args: { x: { use: "x" } }, repeat: 2 }];
  assert.deepEqual(
    [...(await run({ source, buffers: { x: { file: "x.csv" } }, steps }, options)).buffers.x.data],
    [4n, 8n, 12n],
  );

  const shader = `struct List { k: f32, items: array<f32> } @group(0) @binding(0) var<storage, read_write> list: List;
    @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) { list.items[i] *= list.k; }`;
  const { args } = await run(
    { source: shader, global: [3], args: { list: { k: 3, items: { file: "x.csv" } } } },
    options,
  );
  assert.deepEqual([...args.list.data.items], [3, 6, 9]);
});

test("a launch that names a file keeps every digit of its other numbers", async () => {
  const text = `{ "source": "kernel void add(global long *x, long k) { x[0] += k; }", "global": [1],
    "args": { "x": { "file": "x.csv" }, "k": 9007199254740993 } }`;
  const { args } = await run(text, { device: "simulator", readFile: () => "0" });
  assert.equal(args.x.data[0], 2n ** 53n + 1n);
});
