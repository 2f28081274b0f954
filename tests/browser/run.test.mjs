// The Run tab: the first click, the user's own data, and arguments that are edited field by field.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe, test } from "node:test";
import { decode } from "fast-png";
import { KERNELS, PHOTO, photoFile, PRICES } from "../node/support/data-kernels.mjs";
import { fixture } from "../node/support/data.mjs";
import { audit } from "./support/audit.mjs";
import { button, cell, editSource, eventually, openTab, pick, shows, upload, useSite } from "./support/site.mjs";

const tiled = (tile) => `#define TS ${tile}
kernel void matmul(const int M, const int N, const int K, const global float *A, const global float *B, global float *C) {
  const int row = get_local_id(0), col = get_local_id(1);
  const int globalRow = TS * get_group_id(0) + row, globalCol = TS * get_group_id(1) + col;
  local float Asub[TS][TS];
  local float Bsub[TS][TS];
  float acc = 0.0f;
  for (int t = 0; t < K / TS; t++) {
    Asub[col][row] = A[(TS * t + col) * M + globalRow];
    Bsub[col][row] = B[globalCol * K + TS * t + row];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TS; k++) acc += Asub[k][row] * Bsub[col][k];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  C[globalCol * M + globalRow] = acc;
}`;

const ADD = `struct Params { n: u32, scale: f32, turn: mat2x2f }
@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> sum: array<f32>;
@group(0) @binding(3) var<uniform> params: Params;
@compute @workgroup_size(64) fn add(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < params.n) { sum[id.x] = a[id.x] + b[id.x]; }
}`;

const COPY =
  "kernel void copy(global const uchar4 *src, global uchar4 *dst) { dst[get_global_id(0)] = src[get_global_id(0)]; }";

const argument = (page, name) => page.getByRole("group", { name: `Argument ${name}`, exact: true });
const input = (page, label) => page.getByLabel(label, { exact: true });
const status = (page) => page.locator("clscope-view-run [role=status]");
const load = (page, name, files) => pick(button(page, `Load ${name} from a file`), files);

async function opened(site, t, name, source = KERNELS[name], options = undefined) {
  const page = await site.playground(t, "", options);
  await reopen(page, name, source);
  return page;
}

async function reopen(page, name, source) {
  await upload(page, { [name]: source });
  await page.locator(".cm-line", { hasText: source.split("\n")[0] }).waitFor();
  await openTab(page, "Run");
}

async function run(page) {
  await button(page, "Run").click();
  await shows(status(page), /^(?!.*before your last change).*Ran on/);
}

async function saved(page, name, format) {
  await page.getByRole("combobox", { name: "Buffer" }).selectOption(name);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, format).click()]);
  return readFile(await download.path());
}

const floats = async (page, name) => [...new Float32Array(new Uint8Array(await saved(page, name, "binary")).buffer)];

for (const webgpu of [false, true]) {
  describe(webgpu ? "with WebGPU" : "without WebGPU", () => {
    const site = useSite({ webgpu });

    test("tiled matrix products are right at first click", async (t) => {
      const page = await site.playground(t);
      for (const tile of [8, 16, 32]) {
        await reopen(page, `tile${tile}.cl`, tiled(tile));
        await run(page);
        await shows(status(page), new RegExp(`Guessed:.*the local size = ${tile} × ${tile}`));
        const [M, N, K] = await Promise.all(
          [..."MNK"].map(async (name) => Number(await input(page, `Value of ${name}`).inputValue())),
        );
        const [A, B, C] = [await floats(page, "A"), await floats(page, "B"), await floats(page, "C")];
        assert.ok(C.length === M * N && M >= tile);
        for (const [index, actual] of C.entries()) {
          let sum = 0;
          for (let k = 0; k < K; k++) sum += A[k * M + (index % M)] * B[Math.floor(index / M) * K + k];
          assert.ok(
            sum !== 0 && Math.abs(actual - sum) <= 1e-4 * Math.abs(sum),
            `tile ${tile}: C[${index}] is ${actual}, not ${sum}`,
          );
        }
      }
    });

    test("a WGSL vector add runs whole, and its uniform is edited by field", async (t) => {
      const page = await opened(site, t, "add.wgsl", ADD);
      await run(page);
      const [a, b] = [await floats(page, "a"), await floats(page, "b")];
      assert.ok(a.length >= 64 && a.some(Boolean));
      assert.deepEqual(
        await floats(page, "sum"),
        a.map((value, index) => Math.fround(value + b[index])),
      );
      await shows(status(page), new RegExp(`Guessed:.*params\\.n = ${a.length}`));

      await input(page, "Value of params.n").fill("3");
      await input(page, "Value of params.turn[1]").fill("0, -1");
      await shows(status(page), /before your last change/);
      await run(page);
      assert.doesNotMatch(await status(page).textContent(), /params\.(n|turn)/);
      assert.equal((await floats(page, "sum")).findLastIndex(Boolean), 2);
      await button(page, "Reset params.n").click();
      await eventually(() => input(page, "Value of params.n").inputValue(), String(a.length));
      assert.equal(await input(page, "Value of params.turn[1]").inputValue(), "0, -1");
    });

    test("a table of 5,000 rows comes back with 5,000 rows", async (t) => {
      const page = await opened(site, t, "scale.cl");
      await input(page, "Value of k").fill("2");
      await load(page, "in", { "prices.csv": PRICES });
      await shows(page.locator("clscope-view-launch [role=alert]"), /columns id, price\. Choose one/);
      await argument(page, "in").getByLabel("Column").selectOption("price");
      await eventually(() => input(page, "Value of n").inputValue(), "5000");
      await shows(argument(page, "n"), /guessed/);
      await run(page);
      assert.equal(
        String(await saved(page, "out", "CSV")),
        Array.from({ length: 5000 }, (_, row) => `${2 * row + 1}\n`).join(""),
      );

      // The file is read again for a new type, and not reinterpreted.
      await editSource(page, "const float *in", "const int *in");
      await shows(page.locator("clscope-view-launch [role=alert]"), /"0.5" on line 2 is not a value of type int/);
      await argument(page, "in").getByLabel("Column").selectOption("id");
      await run(page);
      assert.equal((await floats(page, "out"))[4999], 9998);
    });

    // The simulator takes a while over a whole photo, so only one kernel gets one.
    for (const [name, width, height] of [
      ["invert-uchar4.cl", 641, 479],
      ["invert-image.cl", 41, 23],
      ["invert-texture.wgsl", 41, 23],
    ]) {
      test(`a photo comes back from ${name} as a picture of its size`, async (t) => {
        const page = await opened(site, t, name);
        await load(page, "src", { "photo.png": photoFile(width, height) });
        await shows(argument(page, "src"), new RegExp(`${width} × ${height} pixels`));
        await run(page);
        await page.getByRole("img", { name: `dst as an image of ${width} by ${height} pixels` }).waitFor();
        const inverted = PHOTO(width, height).map((level, index) => (index % 4 < 3 ? 255 - level : level));
        assert.ok(Buffer.from(decode(await saved(page, "dst", "PNG")).data).equals(Buffer.from(inverted)));
      });
    }

    test("a rejected value never runs", async (t) => {
      const page = await opened(site, t, "scale.cl");
      await input(page, "Value of k").pressSequentially("1,5");
      await input(page, "Value of k").fill("1,5");
      await button(page, "Run").click();
      await shows(page.locator("clscope-view-run [role=alert]"), /Use a point for decimals/);
      assert.equal(await page.locator("clscope-buffer").count(), 0);
    });
  });
}

describe("data and fields", () => {
  const site = useSite();

  test("the browser's decoder keeps translucent colours and applies each orientation", async (t) => {
    const page = await opened(site, t, "copy.cl", COPY);
    const pixels = async (name, file = name) => {
      await load(page, "src", { [name]: fixture(file) });
      await shows(argument(page, "src"), new RegExp(`${name}.*pixels`));
      await run(page);
      return decode(await saved(page, "dst", "PNG"));
    };
    assert.deepEqual([...(await pixels("translucent.webp")).data], [200, 100, 50, 3, 10, 20, 30, 0, 1, 2, 3, 255]);
    assert.deepEqual([...(await pixels("renamed.bin", "picture.bmp")).data.subarray(0, 4)], [200, 100, 50, 255]);
    for (let orientation = 1; orientation <= 8; orientation++) {
      const { width, height, data } = await pixels(`orientation-${orientation}.jpg`);
      const isRed = [0, 31, 15 * 32, 16 * 32 - 1].map((pixel) => data[4 * pixel] > 200);
      assert.deepEqual([width, height, isRed], [32, 16, [true, false, false, false]], `orientation ${orientation}`);
    }
    assert.equal((await saved(page, "dst", "WebP")).toString("latin1", 8, 12), "WEBP");
    await load(page, "src", { "scan.raw": fixture("picture.tiff") });
    await shows(page.locator("clscope-view-launch [role=alert]"), /TIFF format.*Save it as PNG/);
  });

  test("structs are edited by field, show their padding, and come back as a table", async (t) => {
    const page = await opened(site, t, "move.cl", undefined, { viewport: { width: 375, height: 800 } });
    await input(page, "Value of step.times").fill("256");
    assert.match(
      await input(page, "Value of step.times").evaluate((field) => field.validationMessage),
      /does not fit type uchar/,
    );
    await input(page, "Value of step.times").fill("2");
    await input(page, "Value of step.by").fill("1 0 0.5");
    await argument(page, "step").getByText("Offsets and padding").click();
    await shows(argument(page, "step").locator("tbody tr"), /^0 1 times uchar 1 15 padding 16 16 by float3/);

    await input(page, "Length of bodies").fill("3");
    await page.getByLabel("Contents of bodies.at").selectOption("one value");
    await input(page, "Value of bodies.at").fill("10, 20, 30");
    await audit(page, "Patterns");
    await page.getByLabel(/,\s+contents of bodies/).selectOption("given");
    await input(page, "Item of bodies").fill("2");
    await input(page, "Value of bodies[2].id").fill("18446744073709551615");
    await run(page);
    await shows(page.locator("clscope-buffer thead th"), "index mass at.x at.y at.z id");
    await shows(
      page.locator("clscope-buffer tbody tr:last-child td:nth-child(n + 3)"),
      "12 20 31 18446744073709551615",
    );
    await audit(page, "Structs");

    await load(page, "bodies", { "bodies.npy": fixture("bodies.npy") });
    await shows(status(page), /before your last change/);
    await run(page);
    await shows(cell(page, 6), "8");
    await audit(page, "A file");
  });

  test("a struct that a launch gives in hexadecimal is shown by field", async (t) => {
    const page = await site.playground(t);
    const source =
      "typedef struct { float a; int b; } Line; kernel void k(global float *y, Line line) { y[0] = line.a + line.b; }";
    const args = [{ buffer: "float", length: 1 }, { bytes: "00000040f9ffffff" }];
    await upload(page, { "line.json": JSON.stringify({ source, global: [1], args }) });
    await page.locator(".cm-line", { hasText: "typedef" }).waitFor();
    await openTab(page, "Run");
    await eventually(() => input(page, "Value of line.b").inputValue(), "-7");
    await input(page, "Value of line.a").fill("0.5");
    await run(page);
    await shows(cell(page, 0), "-6.5");
  });

  test("where no launch is found, the argument that needs the user is pointed at", async (t) => {
    const source = "kernel void far(global float *x, int at) { x[get_global_id(0) + at] = 1; }";
    const page = await opened(site, t, "far.cl", source);
    await input(page, "Value of at").fill("100");
    await input(page, "Length of x").fill("8");
    await page
      .getByRole("group", { name: /^Argument (x|at)$/ })
      .getByText("Needs you:")
      .first()
      .waitFor();
  });
});
