// Tables of text and bare values, as spreadsheets and scripts save them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BODY, load, numbersOf as read, vector } from "./support/data.mjs";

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
  "thousands beside decimals": 'x\n1.5\n-2\n"3,000.0"\n0.25',
  "thousands beside decimal commas": "1,5;-2\n3.000;0,25",
  "spaces for thousands": "1,5;-2\n3\u00a0000;0,25",
  labels: "place,x,y\nNew York,1.5,-2\nSão Paulo,3000,0.25\n",
  "dates and no headings": "2024-01-01 12:00,1.5\n2024-01-01 13:00,-2\n2024-01-02 12:00,3000\n2024-01-02 13:00,0.25",
  "a row of units": "x,y\nmm,s\n1.5,-2\n3000,0.25",
  "doubled carriage returns": "x\r\r\n1.5\r\r\n-2\r\r\n3000\r\r\n0.25\r\r\n",
  "UTF-8 with a mark": "\ufeff1.5,-2,3000,0.25",
  "UTF-16": Buffer.from("\ufeffx\ty\r\n1.5\t-2\r\n3000\t0.25\r\n", "utf16le"),
  "Latin-1 headings": Buffer.from("Größe;µm\n1,5;-2\n3000;0,25", "latin1"),
};

for (const [form, content] of Object.entries(TABLES)) {
  test(`a table with ${form}`, async () => assert.deepEqual(await read(content, { column: "*" }), VALUES));
}

test("what could be read in two ways is refused, with its place", async () => {
  for (const [content, message] of [
    ["1,5\n2,25\n", /"1,5" may be one number or two.*sep=;/],
    ['"1,234",2\n3,4', /"1,234" on line 1 has a comma that may mark decimals or thousands/],
    ["1;2.000\n3;4", /"2.000" on line 1 has a point that may mark decimals or thousands/],
    ["1.5;2,5", /both "1.5" and "2,5"/],
    ["1.5\t\t3\n4\t5\t6", /Line 1 has an empty cell/],
    ["1,2,\n4,5,6", /Line 1 has an empty cell/],
    ["1 234\n5\n6 789", /Line 2 has 1 value, and another has 2/],
    ["x,y\nabout 1,2.5\n3,4.5", /Line 2 has both words and numbers/],
    ["#N/A\n2.5", /"#N\/A" on line 1 is not a value of type float/],
    ["x\n1 234,5\n2 345,5", /"1 234,5" may be one number or two/],
    ["Länge, mm\n1,5\n2,5", /"1,5" may be one number or two/],
    ['x\n1\n""\n3', /Line 3 is empty/],
    ['"Length\n2020"\n1\nx', /"x" on line 4/],
    ['1,2\n"3"45,6', /Line 2 has a quotation mark/],
    ["(5.00)\n2.5", /"\(5.00\)" on line 1 is not a value/],
    ['x\n""\n3', /Line 2 is empty/],
    ["x,y\n", /no column of numbers/],
    ["1\n\n3\n", /Line 2 is empty, which may be a missing value/],
    ["name,x\nAda,\nBo,2\nCy,3", /Line 2 has an empty cell in column 2/],
    ["name,x\nAda,n/a\nBo,2\nCy,3", /"n\/a" on line 2/],
    ["name,x\nAda,1\nBo,2\nCy,", /Line 4 has an empty cell/],
    ["x\n$5.00\n6", /"\$5.00" on line 2/],
    ["x\n5 mm\n6\n7", /"5 mm" on line 2/],
    ["name,x\nAda,1\nBo,2\nTotal,3", /Line 4 looks like a total/],
    ["name,x\nAda,1\nBo,2\n,3", /Line 4 looks like a total/],
    ["x\n10.5\n20.25\n3\n33.75", /Line 5 is the sum of the lines above/],
    ["name;x;y\nAda;1,5;1\nBo;2;1\nCy;4;1\nZusammen;7,5;3", /Line 5 is the sum of the lines above/],
    ["name,x\nAda,900\nBo,1,250", /Line 3 has more cells than line 1 has headings/],
    ["x\nabout 12\n3\n4", /Line 2 has both words and numbers/],
    ["x\n１２\n3\n4", /on line 2 is not a value/],
    ["1e39", /"1e39" on line 1 is not a value of type float/],
  ]) {
    await assert.rejects(read(content, { column: "*" }), message, content);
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
  await assert.rejects(read("PK\x03\x04", { name: "x.xlsx" }), /as CSV/);
  await assert.rejects(read("12345", { name: "x.bin" }), /5 bytes are not a whole number of float/);
});

const PRICES = "id,item,price\n1,tea,2.5\n2,,4\n3,rye bread,1\n";

test("of several named columns one is chosen, by heading, by number or by the argument's name", async () => {
  await assert.rejects(read(PRICES), /columns id, price\. Choose one/);
  for (const choice of [
    { column: "price" },
    { column: "PRICE" },
    { column: 3 },
    { column: "3" },
    { argument: "price" },
  ])
    assert.deepEqual(await read(PRICES, choice), [2.5, 4, 1]);
  assert.deepEqual(await read(PRICES, { column: ["price", "id"] }), [2.5, 1, 4, 2, 1, 3]);
  await assert.rejects(read(PRICES, { column: "cost" }), /no column "cost". Its columns are id, item, price/);
  await assert.rejects(read(PRICES, { column: "item" }), /"tea" on line 2/);
  await assert.rejects(read("x,x\n1.5,2", { column: "x" }), /Several columns/);
  await assert.rejects(read(",a\n0,1.5\n1,3"), /columns 1, a/, "row numbers are not mixed in");
  assert.deepEqual(await read("a,b\n1.5,\n2,3", { column: "a" }), [1.5, 2], "a gap in another column does no harm");
});

test("a matrix keeps its shape, and what was passed over is told", async () => {
  const { shape, notes } = await load("Weights of May\n1,2,3\n\n4,5,6\n");
  assert.deepEqual(shape, [2, 3]);
  assert.deepEqual(notes, ["1 empty row, from line 3, did not count.", "Line 1 was taken for headings, above 2 rows."]);
});

test("columns fill lanes and fields by their headings, or else in order", async () => {
  const type = vector("float", 3);
  assert.deepEqual(await read("z,note,x,y\n3,a,1,2", { type }), [1, 2, 3]);
  const ordered = await load("r,g,b\n1,2,3\n4,5,6", { type });
  assert.deepEqual([ordered.shape, ordered.notes.at(-1)], [[2, 3], "The columns r, g, b fill x, y, z, in that order."]);
  assert.deepEqual((await load("1\n2\n3\n4\n5\n6", { type })).shape, [2, 3]);
  await assert.rejects(read("1,2,3,4\n1,2,3,4\n1,2,3,4", { type }), /rows have 4 numbers, but an item has 3/);
  await assert.rejects(read("y,x,height\n1,2,3", { type }), /needs x, y, z, but the columns are y, x, height/);

  const bodies = "ID,at_x,At Y,at[2],Mass\n9007199254740993,2,3,4,1.5";
  assert.deepEqual(await read(bodies, { type: BODY }), [1.5, 2, 3, 4, 2n ** 53n + 1n]);
  await assert.rejects(read("1,2,3,4,-5", { type: BODY }), /"-5" on line 1 is not a value of type ulong/);
});

test("a last number that may be a sum by chance is data", async () => {
  for (const [heading, values] of [
    ["x", [1, 2, 3]],
    ["x", [1, 0, 0, 0, 1]],
    ["x", [3, -2, 1, 2]],
    ["# x", [1, 2, 4, 7]],
  ]) {
    assert.deepEqual(await read([heading, ...values].join("\n")), values);
  }
});
