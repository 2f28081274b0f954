// The project file: what it gives each source, what wins, and how its mistakes are pointed at.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv";
import { checkProjectFile, projectSettings } from "clscope/config";
import plugin from "clscope/plugin";
import { tsImport } from "tsx/esm/api";
import { toJSONSchema } from "zod/mini";
import { commandLineIn, folderOf } from "./support/cli.mjs";
import { examples } from "./support/manual.mjs";

const [{ text: EXAMPLE }] = examples("project");
const schemaFile = new URL("../../docs/project.schema.json", import.meta.url);

const FILL = '#include "base.h"\nkernel void fill(global int *x) { x[get_global_id(0)] = BASE + TILE; }';
const root = folderOf({
  "clscope.json": `\uFEFF// Saved on Windows.\r\n${EXAMPLE.replaceAll("\n", "\r\n")}`,
  "include/base.h": "#define BASE 100",
  "other include/base.h": "#define BASE 200",
  "src/fill.cl": FILL,
  "cuda/reduce.cu": "template <class T, int N> __global__ void reduce(T *x) { x[0] = N; }",
  "launches/fill.json": { file: "../src/fill.cl", global: [1], args: { x: [0] } },
  "launches/own.json": { file: "../src/fill.cl", options: "-DTILE=3", global: [1], args: { x: [0] } },
  "launches/captured.json": {
    source: `override TILE = 4; @group(0) @binding(0) var<storage, read_write> x: array<i32>;
      @compute @workgroup_size(1) fn main() { x[0] = TILE; }`,
    ...{ global: [1], args: { x: [0] } },
  },
  "inner/clscope.json": { define: { RATE: 1, "TWICE(x)": "((x) * 2)", NAME: '"a b"' }, device: "simulator" },
  "inner/print.cl": 'kernel void k() { printf("%s %d", NAME, TWICE(RATE)); }',
});
const clscope = commandLineIn(join(root, "src"));
const settings = (path, own) => projectSettings(join(root, path), { base: root, ...own });

test("the schema is the reader's, and the manual's example follows it", async () => {
  const { projectFormat } = await tsImport("../../pkg/src/config/format.ts", import.meta.url);
  const schema = { title: "clscope.json", ...toJSONSchema(projectFormat, { target: "draft-7" }) };
  if (process.env.UPDATE_EXPECT) writeFileSync(schemaFile, `${JSON.stringify(schema, null, 2)}\n`);
  assert.deepEqual(JSON.parse(readFileSync(schemaFile, "utf8")), JSON.parse(JSON.stringify(schema)));
  const follows = new Ajv().compile(schema);
  assert.ok(follows(JSON.parse(EXAMPLE)));
  assert.ok(!follows({ include: "include" }));
});

test("a source gets the nearest file's settings, and those of each override that matches", () => {
  const { device, options, projectFile, searched } = settings("src/fill.cl");
  assert.equal(device, "nvidia-sm86");
  assert.equal(options, '-D TILE=16 -D FAST -Wno-unused-macros -I "include"');
  assert.deepEqual(searched, [join(root, "src/clscope.json"), projectFile]);
  assert.equal(settings("a/b/c.wgsl").device, "webgpu-baseline");
  assert.doesNotMatch(settings("a/b/c.wgsl").options, /FAST/);
  assert.doesNotMatch(settings("reduce.cu").options, /instantiate/);
  assert.doesNotMatch(settings("inner/print.cl").options, /TILE/);
});

test("patterns take in folders, and leave files out again", () => {
  const applies = (files, path) => {
    const text = JSON.stringify({ overrides: [{ files, language: "cuda" }] });
    const readFile = (path) => (path === join(root, "clscope.json") ? text : undefined);
    return settings(path, { readFile }).language === "cuda";
  };
  for (const pattern of ["gpu", "gpu/", "./gpu/**", "/gpu", "*.{h,hpp}", "gpu\\a\\k.h"]) {
    assert.ok(applies([pattern], "gpu/a/k.h"), pattern);
  }
  assert.ok(!applies(["a/*.h"], "gpu/a/k.h"));
  assert.ok(!applies(["gpu", "!k.h"], "gpu/a/k.h"));
});

test("a number stays as it is written, and UTF-16 reads as UTF-8 does", () => {
  const text = '{ "define": { "GAIN": 1.0, "SEED": 18446744073709551615 } }';
  for (const file of [text, Buffer.from(`\uFEFF${text}`, "utf16le")]) {
    assert.match(settings("k.cl", { readFile: () => file }).options, /^-D GAIN=1\.0 -D SEED=18446744073709551615 /);
  }
});

test("the command line uses it for sources and launches, and flags win with no warning", () => {
  const filled = (...words) => {
    const { json, stderr } = clscope(["run", ...words, "--json"]);
    assert.equal(stderr, "");
    return [json.device.id, json.args.x.data[0]];
  };
  assert.deepEqual(filled("fill.cl"), ["nvidia-sm86", 116]);
  assert.deepEqual(filled("fill.cl", "-DTILE=1", "-I", "../other include", "--device=simulator"), ["simulator", 201]);
  assert.deepEqual(filled("../launches/fill.json"), ["nvidia-sm86", 116]);
  assert.deepEqual(filled("../launches/own.json"), ["nvidia-sm86", 103]);
  assert.deepEqual(filled("../launches/captured.json"), ["nvidia-sm86", 4]);
  assert.equal(clscope("inspect ../cuda/reduce.cu --json").json.kernels[0].name, "reduce<float, 256>");
  assert.equal(clscope("run ../inner/print.cl --global 1 --json").json.printf, "a b 2");
  assert.equal(clscope("profile --json").json.id, "nvidia-sm86");
});

test("each mistake is pointed at", () => {
  const MISTAKES = [
    ['{ "device": "a"\n  "include": [] }', /^2:3 error: this is not JSON: comma expected/],
    ['{ "defines": {} }', /^1:3 error: unknown key `defines`; use .*define/],
    ['{ "include": "a" }', /^1:14 error: `include` must be a list of folders/],
    ['{ "include": [".", "nowhere"] }', /^1:20 warning: there is no folder nowhere/],
    ['{ "define": { "A": null } }', /^1:20 error: `define.A` must be text, a number/],
    ['{ "define": { "A=1": true } }', /^1:15 error: .* is not the name of a macro/],
    ['{ "define": {}, "define": {} }', /^1:17 error: `define` is given twice/],
    ['{ "overrides": [{}] }', /^1:17 error: `overrides\[0\].files` must be a list of patterns/],
    ['{ "instantiate": [] }', /^1:3 error: .*belongs in one of `overrides`/],
    ['{ "version": 2, "new": 1 }', /^1:14 error: `version` must be 1/],
    ["[]", /^1:1 error: a project file must be an object/],
    ["[".repeat(500_000), /^1:1 error: this is nested too deeply/],
  ];
  for (const [text, expected] of MISTAKES) {
    const found = checkProjectFile(join(root, "clscope.json"), text);
    assert.equal(found.length, 1, text.slice(0, 40));
    const [{ line, column, severity, message }] = found;
    assert.match(`${line}:${column} ${severity}: ${message}`, expected);
  }
  assert.deepEqual(checkProjectFile("clscope.json", ""), []);
});

test("the command line points at a bad key, device or option", () => {
  const failure = (project, line) =>
    commandLineIn(folderOf({ "clscope.json": project, "k.cl": "kernel void k() {}" }))(line);
  for (const [project, expected] of [
    ['{ "devise": 1 }', /^clscope\.json:1:3: error: unknown key/],
    ['{ "device": "nvidia-sm1" }', /^clscope\.json:1:13: error: .*nvidia-sm1/],
    ['{ "options": "-zork" }', /^clscope\.json:1:14: error: unknown build option '-zork'/],
  ]) {
    const { status, stderr } = failure(project, "check k.cl");
    assert.match(stderr, expected);
    assert.equal(status, 2);
  }
  assert.match(failure('{ "options": "-zork" }', "inspect k.cl --device simulator").stderr, /^clscope\.json:1:14/);
  assert.match(failure('{ "options": "-w" }', "check k.cl --options -zork").stderr, /^k\.cl: error/);
});

test("each bundler's plugin refuses an option that it would ignore", () => {
  for (const make of Object.values(plugin)) {
    assert.throws(() => make({ define: { TILE: 8 } }), /has no `define`; give it in clscope\.json/);
    assert.throws(() => make({ option: "-DTILE=8" }), /and not `option`/);
    assert.throws(() => make({ options: ["-DTILE=8"] }), /`options` .* must be a string/);
    assert.throws(() => make({ filter: "*.cl" }), /must be a RegExp/);
  }
});
