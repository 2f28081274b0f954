// `clscope mark`, on answers as a class really hands them in.

import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { zipSync } from "fflate";
import Papa from "papaparse";
import { commandLineIn, folderOf } from "./support/cli.mjs";

const answer = (body) => `#include "factor.h"\nkernel void scale(global int *x) { ${body} }\n`;
const RIGHT = answer("x[get_global_id(0)] *= FACTOR;");
const bytes = (text, encoding) => Uint8Array.from(Buffer.from(text, encoding));
const EXERCISE = {
  file: "scale.cl",
  global: [4],
  args: { x: [1, 2, 3, 4] },
  expect: { reference: { file: "solution.cl" }, inputs: [{ args: { x: { file: "more.csv" } } }] },
};
const PROGRAM = `#include <cstdio>
  __global__ void add(int *x) { *x += 1; }
  int main(int count, char **) { int *x; cudaMallocManaged(&x, 4); *x = count;
    add<<<1, 1>>>(x); cudaDeviceSynchronize(); printf("%d", *x); cudaFree(x); }`;

const folder = folderOf({
  "set/scale.json": EXERCISE,
  "set/scale.cl": answer(""),
  "set/solution.cl": RIGHT,
  "set/factor.h": "#define FACTOR 3",
  "set/more.csv": "5\r\n6\r\n7\r\n8\r\n",
  "set/add.json": { expect: { reference: PROGRAM, inputs: [{ args: ["a", "b"] }] } },
  "bad.json": { ...EXERCISE, file: undefined, expect: { reference: "kernel void k(global int *x) { oops }" } },
  "racy.json": { global: [4], args: { x: [0] }, expect: { reference: "kernel void k(global int *x) { *x += 1; }" } },
  "class/a/scale.cl": answer("while (x[0]) {}"),
  "class/b/scale.cl": bytes(`\ufeff// Größe\r\n${RIGHT.replaceAll("\n", "\r\n")}`, "utf16le"),
  "class/c/1234_Scale (2).CL": bytes(`// Größe\n${RIGHT}`, "latin1"),
  "class/d/scale.cl": Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 1, 0, 0xff),
  "class/e/scale.cl": '#include "solution.cl"',
  "class/f/scale.cl": answer("x[get_global_id(0)] = FACTOR * (get_global_id(0) + 1);"),
  "class/g.zip": zipSync({
    "work/scale.cl": bytes(RIGHT),
    "__MACOSX/._scale.cl": bytes("x"),
    "add.cu": bytes(PROGRAM),
  }),
  "class/h.zip": "not a zip file",
  "class/i/add.cu": PROGRAM.replace("*x = count", "*x = 1"),
  "class/j/other.cl": RIGHT,
  "class/k/scale.cl": "",
  "class/notes.docx": "",
  "=1+1;@scale.cl": '#error \x1b[2J;=HYPERLINK("x")',
});
symlinkSync("../set/solution.cl", `${folder}/class/scale.cl`);
const clscope = commandLineIn(folder);

test("no answer stops or sways another", () => {
  const { status, json, stderr } = clscope("mark set class --timeout 3 --json");
  const rows = json.answers.map(
    ({ file, outcome, inputsPassed, inputs }) => `${file} ${outcome} ${inputsPassed}/${inputs}`,
  );
  assert.deepEqual(rows, [
    "class/a/scale.cl timeout 0/2",
    "class/b/scale.cl passed 2/2",
    "class/c/1234_Scale (2).CL passed 2/2",
    "class/d/scale.cl error 0/2",
    "class/e/scale.cl error 0/2",
    "class/f/scale.cl failed 1/2",
    "class/g.zip/add.cu passed 2/2",
    "class/g.zip/work/scale.cl passed 2/2",
    "class/h.zip error 0/0",
    "class/i/add.cu failed 1/2",
    "class/j/other.cl error 0/0",
    "class/k/scale.cl error 0/2",
    "class/scale.cl error 0/2",
  ]);
  const failureOf = (file) => json.answers.find((row) => row.file === `class/${file}`).failures[0];
  assert.match(failureOf("e/scale.cl"), /solution\.cl.* not found/);
  assert.equal(failureOf("f/scale.cl"), "Input 2: x[0] is 3, and should be 15.");
  assert.match(failureOf("h.zip"), /zip file cannot be used/);
  assert.match(stderr, /notes\.docx is not marked/);
  assert.equal(status, 1);
});

test("a student's text stays text, in a terminal and in a spreadsheet", () => {
  const words = ["mark", "set/scale.json", "=1+1;@scale.cl", "class/b"];
  const { stdout: table } = clscope(words);
  assert.ok(table.includes("1 of 2 answers passed") && table.includes("[2J") && !table.includes("\x1b"));
  const { stdout } = clscope([...words, "--csv"]);
  const [hostile, right] = Papa.parse(stdout.trim(), { header: true }).data;
  assert.deepEqual([hostile.file, right.outcome, right.transactions], ["'=1+1;'@scale.cl", "passed", "2"]);
  assert.match(hostile.failure, /;'=HYPERLINK/);
});

test("a fault of the exercise, or a folder with no answer, marks nobody", () => {
  const { status, stdout, stderr } = clscope("mark bad.json class/b");
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /the exercise bad cannot be marked/);
  assert.match(clscope("mark racy.json class/b").stderr, /its reference fails\. The checker finds a fault/);
  assert.equal(clscope("mark set/scale.json nowhere").status, 2);
  assert.equal(clscope("mark set/scale.json class/b").status, 0);
});

test("the lessons' exercises are a folder to mark with, although their references miss the budgets", () => {
  const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
  // The first passes only by `seats.wgsl.json`.
  const answers = ["seats.wgsl", "lane-sum.cu"].map((name) => inProject(`tests/fixtures/answers/${name}`));
  assert.match(clscope(["mark", inProject("www/lessons/exercises"), ...answers]).stdout, /2 of 2 answers passed/);
});
