// WGSL as real projects write it. `tests/sources/dialects.rs` has the rules of each dialect.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { check, emit, fileReader, inspect, run } from "clscope";
import { commandLineIn, folderOf } from "./support/cli.mjs";

const device = "simulator";
const SHADER = `#import app::fill::put
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
#ifdef SCALED
override SCALE = 1u;
#endif
@compute @workgroup_size(#{N}) fn main(@builtin(local_invocation_index) i: u32) { out[i] = put(i) * SCALE; }`;
const MODULE = `#define_import_path app::fill
var<workgroup> last: u32;
fn put(i: u32) -> u32 {
  last = i;
  return i + 1;
}`;

test("a project runs on both devices, and a finding is in its module", async () => {
  const launch = {
    source: SHADER,
    includes: { "deep/down/any.wgsl": MODULE },
    options: "-DN=4 -DSCALED",
    overrides: { SCALE: 10 },
    global: [4],
    args: { out: { length: 4 } },
  };
  for (const device of ["simulator", "webgpu"]) {
    assert.deepEqual([...(await run(launch, { device })).args.out.data], [10, 20, 30, 40]);
  }
  const [race] = (await check(launch)).findings;
  assert.deepEqual([race.kind, race.file, race.line], ["data-race", "deep/down/any.wgsl", 4]);
  await assert.rejects(run({ ...launch, overrides: { SCALES: 1 } }, { device }), /no override 'SCALES'; it has SCALE/);
});

test("a missing module is found at the path that its error gives", async () => {
  for (const source of ["#import a::b::N", '#import "shaders/b.wgsl"::N', "#import b", "import lib::b::N;"]) {
    const shader = `${source}\n@compute @workgroup_size(N) fn main() {}`;
    const [{ missing }] = (await inspect(shader, { device })).diagnostics;
    assert.equal(missing.kind, "header");
    const { kernels } = await inspect(shader, { device, includes: { [missing.name]: "const N = 7;" } });
    assert.deepEqual(kernels[0].launch.local, [7, 1, 1]);
  }
});

test("modules are found on a disk, but not in folders of other people's files", async () => {
  const decoy = MODULE.replace("i + 1", "nothing");
  const folder = folderOf({
    "a/main.wgsl": SHADER,
    "b/c/x.wgsl": MODULE,
    "node_modules/x.wgsl": decoy,
    ".git/x.wgsl": decoy,
  });
  const { json } = commandLineIn(folder)("inspect a/main.wgsl -D N=4 -D SCALED --device simulator --json");
  assert.equal(json.kernels[0].localMemory.blocks[0].position.file, "b/c/x.wgsl");
  const options = { device, options: `-DN=4 -DSCALED -I "${folder}/b"`, readFile: fileReader(fs) };
  assert.deepEqual((await inspect(SHADER, options)).kernelNames, ["main"]);
});

test("a script's string is the one that JavaScript makes", async () => {
  const script = String.raw`
    const size = [8, 4], tile = { side: 1 << 3, "type": 'f32' }, half = false, HEX = 0x1_0;
    const lines = ["const a = " + 1 / 8 + ";", 'const b = ' + (7 % 4) ** 2 + ';',
      "const e = " + (1.25).toFixed(1) + ' + ' + Math.max(Math.ceil(HEX / 3), Math.PI) + ";"].join("\n");
    const odd = "// \u00e9 \u{1F600} \x41 \\ \" \
continued\t" + String.raw${"`\\n`"};
    code = ${"`${lines}\n${odd}\nalias T = ${half ? 'f16' : tile.type}; const c = ${-HEX * size[1] + size.length};\n"}
    ${"${tile.type === 'f32' && !half ? `const d = ${tile.side / 2};` : ''} // \\${not} \\`\n"}
    ${"@compute @workgroup_size(${size}) fn main() {}`"};`;
  const { wgsl } = await emit(script, { fileName: "a.js" });
  assert.equal(wgsl, runInNewContext(script));
});

test("a script's shaders are listed, and one is chosen by a build option", () => {
  const shader = (name, size) => `export const ${name} = \`@compute @workgroup_size(${size}) fn main() {}\`;\n`;
  const clscope = commandLineIn(folderOf({ "two.ts": shader("first", 1) + shader("second", 2) }));
  const { json } = clscope("inspect two.ts --options=-shader=second --device simulator --json");
  assert.deepEqual(
    json.shaders.map(({ name, position, chosen }) => [name, position.line, chosen]),
    [
      ["first", 1, false],
      ["second", 2, true],
    ],
  );
  assert.deepEqual([json.kernels[0].launch.local, json.kernels[0].position.line], [[2, 1, 1], 2]);
  assert.match(clscope("inspect two.ts --device simulator").stderr, /two\.ts:1:22: note: .* first, second/);
});
