// Data files for buffers, as spreadsheets and scripts save them.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as clscope from "clscope";
import { tsImport } from "tsx/esm/api";

const { readValues } = await tsImport("../../pkg/src/element/run/data-file.ts", import.meta.url);
const read = async (content, { name = "data.csv", type = "float" } = {}) => [
  ...(await readValues(new File([content], name), type, clscope)),
];

const VALUES = [1.5, -2, 3000, 0.25];
const TABLES = {
  "a title, headings and empty rows": "Run 3 of 2024\n\nx,y\n1.5,-2\n,\n\n3e3,.25\n",
  "semicolons and decimal commas": "x;y\r\n1,5;-2\r\n3000;0,25",
  "tabs and decimal commas": "1,5\t-2\n3000\t0,25\n",
  "quoted decimal commas": '"x","y, in mm"\n"1,5","-2"\n"3000","0,25"\n',
  "one column of decimal commas": "x\n1,5\n-2\n3000\n0,25\n",
  "line breaks in its headings": '"Length\n2020","Width\r\n(mm)"\r\n1.5,-2\r\n3000,0.25\r\n',
  "a quotation mark in a comment": '# the "fast run\n1.5 -2\n# of May"\n3000 0.25',
  "an empty cell below its title": 'Run of May\n""\nx\n1.5\n-2\n3000\n0.25',
  "a declared separator": "sep=;\n1,5;−2;3000;0,25",
  "NumPy's text": "# x y\n1.500e+00 -2.000e+00\n3.000e+03  2.500e-01\n",
  "a C initialiser's lines": "1.5f, -2, 3000,\n0.25f,\n",
  "empty margins and old line endings": ",x,y,\r,1.5,-2,\r,3000,0.25,\r",
  "UTF-8 with a mark": "\ufeff1.5,-2,3000,0.25",
  "UTF-16": Buffer.from("\ufeffx\ty\r\n1.5\t-2\r\n3000\t0.25\r\n", "utf16le"),
  "Latin-1 headings": Buffer.from("Größe;µm\n1,5;-2\n3000;0,25", "latin1"),
};

for (const [form, content] of Object.entries(TABLES)) {
  test(`a table with ${form}`, async () => assert.deepEqual(await read(content), VALUES));
}

test("what could be read in two ways is refused, with its place", async () => {
  for (const [content, message] of [
    ["1,5\n2,25\n", /"1,5" may be one number or two.*sep=;/],
    ['"1,234",2\n3,4', /comma in "1,234" may mark decimals or thousands/],
    ["1;2.000\n3;4", /point in "2.000" may mark decimals or thousands/],
    ["1.234,5;2", /"1.234,5" on line 1 has a point/],
    ["1.5\t\t3\n4\t5\t6", /Line 1 has an empty cell/],
    ["1,2,\n4,5,6", /Line 1 has an empty cell/],
    ["1 234\n5\n6 789", /Line 2 has 1 value, and another has 2/],
    [",a,b\n0,1.5,2\n1,3,4", /row numbers/],
    ["x,y\nabout 1,2.5\n3,4.5", /Line 2 has both words and numbers/],
    ["#N/A\n2.5", /"#N\/A" on line 1 is not a value of type float/],
    ["x\n1 234,5\n2 345,5", /"1 234,5" may be one number or two/],
    ["Länge, mm\n1,5\n2,5", /"1,5" may be one number or two/],
    ['x\n1\n""\n3', /Line 3 has an empty cell/],
    ['"Length\n2020"\n1\nx', /"x" on line 4/],
    ['1,2\n"3"45,6', /Line 2 has a quotation mark/],
    ["(5.00)\n2.5", /"\(5.00\)" on line 1 is not a value/],
    ['x\n""\n3', /Line 2 has an empty cell/],
    ["x,y\n", /No line starts with a number/],
  ]) {
    await assert.rejects(read(content), message, content);
  }
});

test("integers keep every digit, and must fit their type", async () => {
  assert.deepEqual(await read("18446744073709551615,0x10", { type: "ulong" }), [2n ** 64n - 1n, 16n]);
  assert.deepEqual(await read("1,5\n2,25", { type: "int" }), [1, 5, 2, 25]);
  assert.deepEqual(await read("100,200\n300,400", { type: "int" }), [100, 200, 300, 400]);
  assert.deepEqual(await read("sep= \nx\n1 234\n2 345", { type: "int" }), [1, 234, 2, 345]);
  for (const content of ["x\n1,250\n2,500", "1,000\n2,500", "x\n1 250\n2 500"]) {
    await assert.rejects(read(content, { type: "int" }), /may be one number or two/, content);
  }
  assert.deepEqual(await read("4.000e+03 -1E+00", { type: "int" }), [4000, -1]);
  await assert.rejects(read("1.25e+01", { type: "int" }), /not a value of type int/);
  await assert.rejects(read("1.23457E+11", { type: "long" }), /not a value of type long/);
  await assert.rejects(read("255\n256", { type: "uchar" }), /"256" on line 2/);
});

test("a file's contents tell text from binary where its name does not", async () => {
  assert.deepEqual(await read("1 2 3 4\n", { name: "x.dat" }), [1, 2, 3, 4]);
  for (const encoding of ["utf8", "utf16le"]) {
    assert.deepEqual(await read(Buffer.from("\ufeff1 2 3 4 5", encoding), { name: "x.dat" }), [1, 2, 3, 4, 5]);
  }
  assert.deepEqual(await read("Größe\n1\n2\n", { name: "x.dat" }), [1, 2]);
  assert.deepEqual(await read(Float32Array.of(0.1, 0.1), { name: "x.dat" }), [0.1, 0.1].map(Math.fround));
  assert.deepEqual(await read(Int16Array.of(49, 50), { name: "x.dat", type: "short" }), [49, 50]);
  assert.deepEqual(await read(Float32Array.from(VALUES), { name: "x.dat" }), VALUES);
  assert.deepEqual(await read("12", { name: "x.bin", type: "uchar" }), [49, 50]);
  assert.deepEqual(await read(Uint16Array.of(0x3c00, 0xc100), { name: "x.bin", type: "half" }), [1, -2.5]);
  await assert.rejects(read(Buffer.from("\x93NUMPY\x01\0", "latin1"), { name: "x.npy" }), /NumPy/);
  await assert.rejects(read("PK\x03\x04", { name: "x.xlsx" }), /as CSV/);
  await assert.rejects(read("12345", { name: "x.bin" }), /5 bytes are not a whole number of float/);
});
