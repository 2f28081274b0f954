// NumPy's files and pictures, against files that NumPy, Pillow and PyPNG wrote, and every format there and back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BODY, fixture, load, numbersOf, save, vector } from "./support/data.mjs";
import { Random } from "./support/numbers.mjs";

const open = (name, options) => load(fixture(name), { name, ...options });
const read = (name, options) => numbersOf(fixture(name), { name, ...options });
const COUNTING = [...Array(24).keys()];
const BODIES = [
  { mass: 1, at: [2, 3, 4], id: 2n ** 53n + 1n },
  { mass: 5, at: [6, 7, 8], id: 9n },
];

test("NumPy's arrays in each version, byte order and order of axes", async () => {
  for (const name of ["f4", "f8-big-fortran", "f2-version-2", "i2-big-version-3"]) {
    const { data, shape } = await open(`${name}.npy`);
    assert.deepEqual([data, shape], [Float32Array.from(COUNTING), [2, 3, 4]], name);
  }
  assert.deepEqual(await read("f8-big-fortran.npy", { column: 2 }), [1, 5, 9, 13, 17, 21]);
  assert.deepEqual((await open("f4.npy", { type: vector("float", 4) })).shape, [2, 3, 4]);
  assert.deepEqual(await read("i8.npy", { type: "long" }), [-(2n ** 63n), 2n ** 53n + 1n]);
  assert.deepEqual(await read("bool.npy", { type: "int" }), [1, 0, 1]);
  assert.deepEqual(await read("scalar.npy"), [2.5]);
  assert.deepEqual(await read("complex.npy", { type: vector("float", 2) }), [1, 2, 3, -4]);
  assert.deepEqual(await numbersOf(fixture("bool.npy"), { name: "renamed.bin", type: "uchar" }), [1, 0, 1]);
});

test("a structured array fills structs by its fields' names", async () => {
  for (const name of ["bodies.npy", "bodies-aligned.npy"])
    assert.deepEqual(await read(name, { type: BODY }), BODIES.flatMap(Object.values).flat(), name);
  assert.deepEqual(await read("bodies-aligned.npy", { column: "größe" }), [0, 0]);
});

test("what a NumPy file cannot give is refused", async () => {
  await assert.rejects(read("objects.npy"), /Python objects/);
  await assert.rejects(read("text.npy"), /"<U1" is no integer or float/);
  await assert.rejects(read("arrays.npz"), /\.npz archive/);
  await assert.rejects(read("i8.npy", { type: "int" }), /-9223372036854775808 at index 0 is not a value of type int/);
  await assert.rejects(read("scalar.npy", { type: "int" }), /2.5 at index 0/);
  const whole = fixture("f4.npy");
  for (let length = 6; length < whole.length; length++)
    await assert.rejects(load(whole.subarray(0, length)), /damaged|cut short/);
  await assert.rejects(load(Buffer.concat([whole, whole])), /more after its first array/);
});

test("a saved array is the file that NumPy writes", () => {
  const same = ({ bytes }, name) => assert.deepEqual(Buffer.from(bytes), fixture(name));
  same(save(Float32Array.from(COUNTING), "npy", { shape: [2, 3, 4] }), "f4.npy");
  same(save(BigInt64Array.of(-(2n ** 63n), 2n ** 53n + 1n), "npy", { type: "long" }), "i8.npy");
  // NumPy leaves spare room in a header, so only the dictionary and the elements are compared.
  const unpadded = (bytes) => Buffer.from(bytes).subarray(10).toString("latin1").replace(/ +\n/, "");
  assert.equal(unpadded(save(BODIES, "npy", { type: BODY }).bytes), unpadded(fixture("bodies.npy")));
});

test("structs are saved under their fields' names, or as the kernel lays them out", () => {
  const csv = (data, type) => Buffer.from(save(data, "csv", { type }).bytes).toString();
  assert.equal(csv(BODIES, BODY), "mass,at.x,at.y,at.z,id\n1,2,3,4,9007199254740993\n5,6,7,8,9\n");
  const bytes = Buffer.from(save(BODIES, "bin", { type: BODY }).bytes);
  assert.deepEqual([bytes.length, bytes.readFloatLE(48 + 16), bytes.readBigUInt64LE(48 + 32)], [96, 6, 9n]);
  const fields = ["=größe", "b"].map((name, index) => ({ name, offset: 4 * index, type: vector("float") }));
  assert.equal(csv([{ "=größe": 1, b: 2 }], { kind: "struct", size: 8, fields }), `\ufeff"'=größe",b\n1,2\n`);
});

test("random buffers come back from CSV and .npy as they were", async () => {
  const random = new Random(15);
  const ARRAYS = {
    char: Int8Array,
    ushort: Uint16Array,
    int: Int32Array,
    uint: Uint32Array,
    long: BigInt64Array,
    ulong: BigUint64Array,
    float: Float32Array,
    double: Float64Array,
  };
  for (let round = 0; round < 300; round++) {
    const [element, Numbers] = random.pick(Object.entries(ARRAYS));
    const lanes = random.pick([1, 1, 2, 3, 4, 16]);
    const shape = [1 + Number(random.bits(3)), ...(lanes > 1 ? [lanes] : random.pick([[], [2], [5]]))];
    const bytes = Uint8Array.from({ length: shape.reduce((a, b) => a * b) * Numbers.BYTES_PER_ELEMENT }, () =>
      Number(random.bits(8)),
    );
    const data =
      round % 3 || element.endsWith("long")
        ? new Numbers(bytes.buffer)
        : Numbers.from(bytes.subarray(0, bytes.length / Numbers.BYTES_PER_ELEMENT));
    const type = vector(element, lanes);
    for (const format of ["csv", "npy"]) {
      const saved = save(data, format, { type, shape }).bytes;
      const back = await load(saved, { name: `x.${format}`, type }).catch((error) =>
        assert.fail(`${error}\n${Buffer.from(saved)}`),
      );
      assert.deepEqual([[...back.data], back.shape], [[...data], shape], `${format} of ${type.name}`);
    }
  }
});

const RGBA = vector("uchar", 4);
const TRANSLUCENT = [200, 100, 50, 3, 10, 20, 30, 0, 1, 2, 3, 255];

test("a PNG gives its stored levels, whatever its depth, palette, alpha or gamma", async () => {
  assert.deepEqual(await read("translucent.png", { type: RGBA }), TRANSLUCENT);
  assert.deepEqual(await read("grey-2-bits.png", { type: "uchar" }), [0, 85, 170, 255, 170, 85]);
  assert.deepEqual(await read("grey-16-bits-interlaced.png", { type: "ushort" }), [0, 257, 1000, 65535, 2, 3]);
  assert.deepEqual((await read("grey-transparent.png", { type: RGBA })).slice(4, 12), [1, 1, 1, 255, 2, 2, 2, 0]);
  assert.deepEqual((await read("palette.png", { type: RGBA })).slice(0, 8), [1, 2, 3, 4, 5, 6, 7, 255]);
  const reduced = await open("grey-16-bits-interlaced.png", { type: "uchar" });
  assert.deepEqual(
    [[...reduced.data], reduced.notes],
    [[0, 1, 4, 255, 0, 0], ["Its levels of 16 bits were rounded to 8."]],
  );
  await assert.rejects(read("grey-2-bits-interlaced.png"), /without interlacing/);
  await assert.rejects(load(fixture("palette.png").subarray(0, -20)), /damaged or cut short/);
});

test("pixels take the form that the buffer's type and the kernel's indices ask for", async () => {
  const first = async (options, count) => (await read("translucent.png", options)).slice(0, count);
  const perWorkItem = (numbers) => ({ argument: { length: 64 * 64 * numbers }, global: [64, 64] });
  assert.deepEqual(
    await first({ type: vector("float", 4) }, 4),
    [200, 100, 50, 3].map((level) => Math.fround(level / 255)),
  );
  assert.deepEqual(await first({ type: "uint" }, 1), [0x03_32_64_c8]);
  assert.deepEqual(await first({ type: "uchar", guess: perWorkItem(3) }, 4), [200, 100, 50, 10]);
  // Pillow's convert("L") gives these.
  assert.deepEqual(await first({ type: "uchar", guess: perWorkItem(1) }, 3), [124, 18, 2]);
  assert.deepEqual(await first({ type: "uchar", guess: perWorkItem(1), pixels: "rgba" }, 12), TRANSLUCENT);
  await assert.rejects(first({ type: "char" }), /level 200 is not a value of type char/);
  await assert.rejects(first({ type: vector("float", 2) }), /do not make items of type float2/);
  const { size, order, type } = await open("translucent.png", {
    type: "image",
    guess: { argument: { type: "UNSIGNED_INT32" } },
  });
  assert.deepEqual([size, order, type], [[3, 1], "RGBA", "UNSIGNED_INT8"]);
});

test("a picture comes back from a saved PNG in each form", async () => {
  for (const [type, pixels] of [
    [RGBA],
    [vector("float", 4)],
    ["uint"],
    [vector("half", 3)],
    ["float", "grey"],
    ["uchar", "rgb"],
  ]) {
    const { data, shape } = await open("translucent.png", { type, pixels });
    const { bytes, notes } = save(data, "png", { type, name: "out", launch: { args: { in: { shape } } } });
    const back = await load(bytes, { type, pixels });
    assert.deepEqual([back.data, back.shape, notes], [data, shape, []]);
  }
  assert.deepEqual(save(Float32Array.of(-1, 0.5, 2, NaN), "png", { shape: [2, 2] }).notes, [
    "3 values outside 0 to 1 had to be clamped.",
  ]);
  assert.throws(() => save(new Float32Array(7), "png"), /Nothing tells its width and height/);
  assert.throws(() => save(new Float32Array(7), "png", { shape: [2, 3] }), /do not make the shape 2 × 3/);
});

test("no picture is taken for bare values, whatever its name", async () => {
  const heic = Buffer.from("\0\0\0\x18ftypheic\0\0\0\0mif1heic", "latin1");
  const files = {
    JPEG: "orientation-1.jpg",
    WebP: "translucent.webp",
    GIF: "picture.gif",
    BMP: "picture.bmp",
    TIFF: "picture.tiff",
    AVIF: "picture.avif",
    Netpbm: "picture.ppm",
  };
  for (const name of ["x.bin", "x.raw", "x.csv", "x"]) {
    for (const [format, content] of [
      ["HEIC", heic],
      ...Object.entries(files).map(([format, file]) => [format, fixture(file)]),
    ])
      await assert.rejects(
        load(content, { name, type: "uchar" }),
        new RegExp(`in the ${format} format.*Save it as PNG`),
      );
    assert.deepEqual(await numbersOf(fixture("translucent.png"), { name, type: RGBA }), TRANSLUCENT);
  }
  await assert.rejects(load("\0\0\x02\0", { name: "x.tga", type: "uchar" }), /TGA format/);
});
