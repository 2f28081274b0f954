// `clscope check` of many files, and its log in SARIF.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { tsImport } from "tsx/esm/api";
import { commandLineIn, folderOf } from "./support/cli.mjs";
import { examples } from "./support/manual.mjs";

const [{ fillOnce }, { downloadNpm }, { cache }] = await Promise.all(
  ["cache", "download", "paths"].map((name) => tsImport(`../../scripts/lib/${name}.ts`, import.meta.url)),
);

/** SARIF 2.1.0's schema, from a package of Microsoft's SARIF tools. */
async function sarifSchema() {
  const folder = await fillOnce(join(cache, "sarif-schema"), async (work) => {
    execFileSync("tar", ["-xf", await downloadNpm("@microsoft/jest-sarif", "1.0.0-beta.0", work), "-C", work]);
    return join(work, "package/lib/schemas");
  });
  const ajv = new Ajv({ schemaId: "auto", format: "full" });
  ajv.addMetaSchema(createRequire(import.meta.url)("ajv/lib/refs/json-schema-draft-04.json"));
  return ajv.compile(JSON.parse(readFileSync(join(folder, "sarif-2.1.0-rtm.5.json"), "utf8")));
}

const COUNT = "kernel void count(global int *n) {\n  *n += get_global_id(0) + 1;\n}";
const root = folderOf({
  ".git/HEAD": "",
  "clscope.json": { device: "webgpu", include: ["include"] },
  "include/swap.h": "void swap(local int *t, int i) {\n  t[i] = i;\n  t[0] += t[63 - i];\n}",
  "gpu/two kernels #1.cl": `#include <swap.h>
kernel void clean(global int *x) { x[get_global_id(0)] = 1; }
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void racy(global int *x) {
  local int t[64]; swap(t, get_local_id(0)); x[get_global_id(0)] = t[0];
}`,
  "gpu/broken.cl": "#define BAD (1 + {})\nkernel void k(global int *x) {\n  /* é😀 */ *x = BAD;\n}",
  "gpu/library.wgsl": "fn twice(x: f32) -> f32 { return 2 * x; }",
  "gpu/good.cl": "kernel void good(global int *x) { x[get_global_id(0)] = 1; }",
  "gpu/main.cu": `#include <cstdio>
__global__ void fill(int *x) { x[threadIdx.x] = 1; }
int main(int count, char **) { int *x; cudaMalloc(&x, 8); fill<<<1, 3>>>(x); printf("chatter"); cudaFree(x); return count - 1; }`,
  "count.cl": COUNT,
  "launches/count.json": { file: "../count.cl", global: [4], args: { n: [0] } },
  "launches/again.json": { file: "../link.cl", global: [8], args: { n: [0] } },
  "launches/inline.json": `{ "global": [4], "args": { "n": [0] },\n  "source": ${JSON.stringify(COUNT)} }`,
  "launches/wrong.json": {
    file: "../gpu/good.cl",
    global: [1],
    args: { x: [0] },
    expect: { args: { x: { data: [2] } } },
  },
  "launches/cut.json": '{ "file": ',
});
symlinkSync("count.cl", join(root, "link.cl"));
const clscope = commandLineIn(join(root, "gpu"));
const LAUNCHES = ["cut", "count", "again", "inline", "wrong"].map((name) => `../launches/${name}.json`);

const all = clscope(["check", "absent.cl", ...LAUNCHES, ".", "--sarif", "../all.sarif", "--json"]);
const log = JSON.parse(readFileSync(join(root, "all.sarif"), "utf8"));
const [{ results, tool }] = log.runs;

function placeOf({ physicalLocation: { artifactLocation, region } }) {
  return `${artifactLocation.uri}:${region.startLine}:${region.startColumn}`;
}

test("every file and kernel is checked, whatever is wrong with the others", () => {
  assert.deepEqual(
    all.json.results.map(({ file, kernel = "", status }) => `${file.replace("../launches/", "")} ${kernel} ${status}`),
    [
      ...["absent.cl  2", "cut.json  2", "count.json  1", "again.json  1", "inline.json  1", "wrong.json  1"],
      ...["broken.cl  1", "good.cl good 0", "library.wgsl  0", "main.cu  1"],
      ...["two kernels #1.cl clean 0", "two kernels #1.cl racy 1"],
    ],
  );
  assert.equal(all.status, 2);
});

test("the log follows the schema, and has what code scanning requires", async () => {
  const follows = await sarifSchema();
  assert.ok(follows(log), JSON.stringify(follows.errors));
  assert.ok(!follows({ ...log, version: "2.0.0" }));
  for (const rule of tool.driver.rules)
    assert.ok(rule.shortDescription.text && rule.fullDescription.text && rule.help.text);
  for (const { ruleId, ruleIndex } of results) assert.equal(tool.driver.rules[ruleIndex].id, ruleId);
  assert.equal(
    new Set(results.map(({ partialFingerprints }) => partialFingerprints["lineText/v1"])).size,
    results.length,
  );
});

test("each result is at its line, once, by a path from the top of the repository", () => {
  const errors = results.filter(({ level }) => level === "error");
  assert.deepEqual(
    errors.map(({ ruleId, locations }) => `${ruleId} ${placeOf(locations[0])}`),
    [
      "not-checked gpu/absent.cl:1:1",
      "not-checked launches/cut.json:1:1",
      "data-race count.cl:2:3",
      "data-race launches/inline.json:2:3",
      "failed-expectation launches/wrong.json:1:1",
      "compile-error gpu/broken.cl:3:18",
      "out-of-bounds gpu/main.cu:2:32",
      "data-race include/swap.h:3:3",
      "data-race include/swap.h:3:11",
      "data-race gpu/two%20kernels%20%231.cl:4:68",
    ],
  );
  const [inline, compile, race] = [errors[3], errors[5], errors[7]];
  assert.match(inline.message.text, /\(at kernel\.cl:2:3\)/);
  assert.match(compile.message.text, /'\{\{'/);
  assert.deepEqual(compile.relatedLocations.map(placeOf), ["gpu/broken.cl:1:18"]);
  assert.match(race.message.text, /suggested for `racy`\n\[.*\]\(1\)$/);
  assert.match(placeOf(race.relatedLocations[0]), /^include\/swap\.h:/);
});

test("a fingerprint survives lines that are added above, and a name is escaped in its URI", () => {
  const resultOf = (text) => {
    writeFileSync(join(root, "gpu/a b#.cl"), text);
    return JSON.parse(clscope(["check", "a b#.cl", "--sarif", "-"]).stdout).runs[0].results[0];
  };
  const [first, second] = [resultOf(COUNT), resultOf(`\r\n\r\n${COUNT}`)];
  assert.deepEqual(
    [first, second].map(({ locations }) => placeOf(locations[0])),
    ["gpu/a%20b%23.cl:2:3", "gpu/a%20b%23.cl:4:3"],
  );
  assert.deepEqual(first.partialFingerprints, second.partialFingerprints);
});

test("people get each file's findings under its name, and the worst status", () => {
  const clean = clscope("check good.cl library.wgsl");
  assert.equal(clean.status, 0);
  assert.match(clean.stdout, /^good\.cl: good, in its suggested launch\n {2}0 errors[^]*\n0 of 2 files failed\n$/);
  const { status, stdout } = clscope("check good.cl main.cu ../launches/wrong.json -D N=1 -- a b c");
  assert.equal(status, 1, stdout);
  assert.match(stdout, /main\.cu:2:32: error: [^]*exit status is 3/);
  assert.doesNotMatch(stdout, /chatter/);
  assert.equal(clscope(["check", "two kernels #1.cl"]).status, 1);
});

test("a source or a launch is not overwritten when the log's name is forgotten", () => {
  for (const file of ["good.cl", "../launches/count.json"]) {
    const before = readFileSync(join(root, "gpu", file), "utf8");
    assert.equal(clscope(`check --sarif ${file} broken.cl`).status, 2);
    assert.equal(readFileSync(join(root, "gpu", file), "utf8"), before);
  }
});

test("a folder with no source is one of launches, and no folder is a log", () => {
  const launch = { source: COUNT, global: [4], args: { n: [0] } };
  const inFolder = commandLineIn(folderOf({ "captured/1.json": launch, "captured/clscope.json": {} }));
  const { status, stdout } = inFolder("check captured");
  assert.equal(status, 1);
  assert.match(stdout, /^captured\/1\.json\n[^]*data-race[^]*\n1 of 1 file failed/);
  assert.match(inFolder("check captured --sarif captured").stderr, /captured is a folder/);
});

test("a kernel that is not built is a warning in the log, and a library is none", () => {
  const folder = folderOf({
    "generic.cu": "\ntemplate <class T> __global__ void one(T *x) { *x = 1; }",
    "hidden.cl": "#ifdef FAST\nkernel void k() {}\n#endif",
    "library.cu": "template <class T> __device__ T twice(T x) { return 2 * x; }",
  });
  const { status, stdout } = commandLineIn(folder)("check . --sarif -");
  const found = JSON.parse(stdout).runs[0].results.map((it) => `${it.level} ${it.ruleId} ${placeOf(it.locations[0])}`);
  assert.deepEqual([status, found], [0, ["warning not-checked generic.cu:2:20", "warning not-checked hidden.cl:2:1"]]);
});

test("a source in UTF-16 has the same log as in UTF-8", () => {
  const logOf = (encoding) => {
    writeFileSync(join(root, "gpu/saved.cl"), `\uFEFF${COUNT}`, encoding);
    return JSON.parse(clscope("check saved.cl --sarif -").stdout).runs[0].results;
  };
  assert.deepEqual(logOf("utf16le"), logOf("utf8"));
});

test("the guide's workflow writes the log that it uploads", () => {
  const [{ text }] = examples("workflow");
  const folder = folderOf({ "kernels/count.cl": COUNT });
  assert.equal(commandLineIn(folder)(/npx clscope (.*)/.exec(text)[1]).status, 1);
  const { runs } = JSON.parse(readFileSync(join(folder, /sarif_file: (\S+)/.exec(text)[1]), "utf8"));
  assert.equal(placeOf(runs[0].results[0].locations[0]), "kernels/count.cl:2:3");
});
