// `clscope lsp`, through the protocol's own client library. What names mean is tested in src/editor/tests.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { linkSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { assist, inspect } from "clscope";
import { tsImport } from "tsx/esm/api";
import { TextDocument } from "vscode-languageserver-textdocument";
import { folderOf } from "./support/cli.mjs";
import { examples } from "./support/manual.mjs";

const { LanguageClient } = await tsImport("../../scripts/lib/lsp-client.ts", import.meta.url);

const HEADER = `typedef struct { char tag; float4 at; } Body;
/** Scales *a* by [b](c). */
float scaled(float x, float by) { return x * by; }
`;
const KERNEL = `#include "util.h"
kernel void step(global Body *bodies) {
  local float tile[TILE];
  int i = get_local_id(0);
  tile[i] = scaled(bodies[i].at.x, 2);
  barrier(CLK_LOCAL_MEM_FENCE);
  bodies[i].at.y = tile[TILE - 1 - i];
}
`;
const CUDA = `#include <cstdio>
template <class T> __global__ void fill(T *out, T value) { out[threadIdx.x] = value; }
int main() { float *p; cudaMalloc(&p, 128); fill<<<1, 32>>>(p, 1.0f); printf("fill"); }
`;
const SHADER = `import package::maths::twice;
@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] = twice(data[id.x]); }
`;
const PROJECT = `{ "device": "amd-gfx90a", "define": { "TILE": 64 }, "include": ["include"],
  "overrides": [{ "files": ["*.cu"], "device": "nvidia-sm80" }, { "files": ["web.cl"], "device": "webgpu-baseline" }] }`;

const folder = folderOf({
  "clscope.json": PROJECT,
  "include/util.h": HEADER,
  "step.cl": KERNEL,
  "more cafés/other.cl": '#include "util.h"\nkernel void other(global float *p) { *p = scaled(*p, 3); }\n',
  "alone.cl": "float scaled(float x) { return x; }\nkernel void alone(global float *p) { *p = scaled(*p); }\n",
  "fill.cu": CUDA,
  "shaders/main.wesl": SHADER,
  "shaders/maths.wesl": "fn twice(x: f32) -> f32 { return 2 * x; }\n",
});

const client = new LanguageClient(folder, ["--stdio"]);
const { capabilities } = await client.start();
after(async () => assert.equal(await client.stop(), 0));

/** Opens a file for one test. */
async function open(t, file, text, languageId) {
  await client.open(file, text, languageId);
  t.after(() => client.close(file));
}

const textOf = (file) => client.document(client.uri(file)).getText();
const nameOf = (uri) => decodeURIComponent(uri.slice(client.uri(".").length + 1));
const spelt = ({ uri, range }) => `${nameOf(uri)}:${range.start.line + 1} ${client.document(uri).getText(range)}`;

/** Asks at the `|` of `marked`, which is otherwise a part of the file's text. */
function ask(method, file, marked, more) {
  const start = textOf(file).indexOf(marked.replace("|", ""));
  assert.ok(start >= 0, marked);
  return client.ask(method, file, start + marked.indexOf("|"), more);
}

function replace(file, old, text) {
  const start = textOf(file).indexOf(old);
  return client.replace(file, start, start + old.length, text);
}

/** The texts after a workspace edit, by file. */
const edited = ({ changes }) =>
  Object.fromEntries(
    Object.entries(changes).map(([uri, edits]) => [nameOf(uri), TextDocument.applyEdits(client.document(uri), edits)]),
  );

const hover = async (file, marked) => (await ask("hover", file, marked)).contents.value;
const offered = async (file, marked) => (await ask("completion", file, marked)).items.map(({ label }) => label);
const lenses = async (file) => (await client.ask("codeLens", file)).map(({ command }) => command.title);
const some = (found) => found.length > 0;
const none = (found) => found.length === 0;

test("diagnostics follow the typing, and their fixes are code actions", async (t) => {
  await open(t, "step.cl");
  assert.deepEqual(await client.diagnostics("step.cl"), []);
  await replace("step.cl", "get_local_id", "get_locl_id");
  const [{ range, severity }] = await client.diagnostics("step.cl");
  assert.deepEqual([spelt({ uri: client.uri("step.cl"), range }), severity], ["step.cl:4 get_locl_id", 1]);
  const [action] = await client.ask("codeAction", "step.cl", 0, { range, context: { diagnostics: [] } });
  assert.deepEqual(edited(action.edit), { "step.cl": KERNEL });
  assert.deepEqual(await lenses("step.cl"), ["no figures while there are errors"]);

  await open(t, "web.cl", "kernel void k(global float *p) { *p *= 0.1; }");
  const [warning] = await client.diagnostics("web.cl");
  const [fix] = await client.ask("codeAction", "web.cl", 0, { range: warning.range, context: { diagnostics: [] } });
  assert.deepEqual(edited(fix.edit), { "web.cl": textOf("web.cl").replace("0.1", "0.1f") });
});

test("an unsaved header counts until it is closed, and its error shows at the #include too", async (t) => {
  await open(t, "step.cl");
  await client.open("include/util.h", `${HEADER}float scaled(float x, float by) { return 0; }\n`, "c");
  const [error] = await client.diagnostics("include/util.h", some);
  assert.equal(error.range.start.line, 3);
  assert.ok(error.relatedInformation.some(({ location }) => spelt(location) === "include/util.h:3 scaled"));
  const [echo] = await client.diagnostics("step.cl", some);
  assert.equal(echo.range.start.line, 0);
  assert.match(echo.message, /^util\.h:4: /);
  await client.close("include/util.h");
  await client.diagnostics("step.cl", none);
  await client.diagnostics("include/util.h", none);
});

test("hover shows layouts, macros, comments as plain text, and built-ins", async (t) => {
  await open(t, "step.cl");
  assert.match(await hover("step.cl", "global Bo|dy"), /float4 at;.*\b16\b[^]*32 bytes/);
  assert.match(await hover("step.cl", "[TI|LE]"), /#define TILE 64/);
  assert.match(await hover("step.cl", "sca|led"), /float scaled\(float x, float by\)[^]*Scales \\\*a\\\* by \\\[b\\\]/);
  assert.match(await hover("step.cl", "get_lo|cal_id"), /size_t get_local_id\([^]*work-group/);
  assert.equal(await ask("hover", "step.cl", " {|\n"), null);
});

test("references and renaming reach every program that includes the header, and no other", async (t) => {
  await open(t, "step.cl");
  assert.deepEqual((await ask("definition", "step.cl", "sca|led")).map(spelt), ["include/util.h:3 scaled"]);
  const references = await ask("references", "step.cl", "sca|led", { context: { includeDeclaration: false } });
  assert.deepEqual(references.map(spelt).sort(), ["more cafés/other.cl:2 scaled", "step.cl:5 scaled"]);
  const files = ["include/util.h", "more cafés/other.cl", "step.cl"];
  const expected = Object.fromEntries(files.map((file) => [file, textOf(file).replace("scaled", "times")]));
  assert.deepEqual(edited(await ask("rename", "step.cl", "sca|led", { newName: "times" })), expected);
  await open(t, "include/util.h");
  assert.deepEqual(edited(await ask("rename", "include/util.h", "sca|led", { newName: "times" })), expected);
  await assert.rejects(ask("rename", "step.cl", "sca|led", { newName: "other" }), /already declared at other\.cl:2/);
  await assert.rejects(ask("prepareRename", "step.cl", "bar|rier"), /'barrier' is built in/);
});

test("a rename follows UTF-16 and an #include of a macro, and warns of the files that it cannot follow", async (t) => {
  const user = (include) => `${include}\nkernel void k(global float *p) { *p = halved(*p); }\n`;
  const workspace = folderOf({
    "lib/half.h": "float halved(float x) { return x / 2; }",
    "plain.cl": user('#include "lib/half.h"'),
    "computed.cl": user('#define HEADER "lib/half.h"\n#include HEADER'),
    "shadowing.cl": '#include "lib/half.h"\nkernel void k(global float *halved) { *halved = 1; }',
    "linked.cl": user('#include "link/half.h"'),
    "unused.h": '#include "lib/half.h"\nfloat quartered(float x) { return halved(halved(x)); }',
    "host.cpp": '#include "lib/half.h"\nint main() { return halved(0); }',
  });
  writeFileSync(join(workspace, "wide.cl"), `\uFEFF${user('#include "lib/half.h"')}`, "utf16le");
  symlinkSync("lib", join(workspace, "link"));
  const own = new LanguageClient(workspace);
  const warnings = [];
  own.connection.onNotification("window/showMessage", ({ message }) => warnings.push(message));
  await own.start();
  t.after(() => own.stop());
  await own.open("lib/half.h");
  const { changes } = await own.ask("rename", "lib/half.h", "float h".length, { newName: "split" });
  const renamed = ["computed.cl", "lib/half.h", "plain.cl", "wide.cl"].map((file) => own.uri(file));
  assert.deepEqual(Object.keys(changes).sort(), renamed);
  assert.match(warnings.join(), /^'halved' was not renamed in host\.cpp, linked\.cl, unused\.h, where/);
});

test("a rename reaches past the files that other requests search", async (t) => {
  const header = "float halved(float x) { return x / 2; }";
  const user = '#include "../half.h"\nkernel void k(global float *p) { *p = halved(*p); }';
  const workspace = folderOf({ "half.h": header, "deep/user.cl": user, data: "" });
  for (let index = 0; index < 50_000; index++) linkSync(join(workspace, "data"), join(workspace, `data${index}`));
  const own = new LanguageClient(workspace);
  await own.start();
  t.after(() => own.stop());
  await own.open("half.h");
  const { changes } = await own.ask("rename", "half.h", "float h".length, { newName: "split" });
  assert.deepEqual(Object.keys(changes).sort(), [own.uri("deep/user.cl"), own.uri("half.h")]);
});

test("a kernel is renamed in its launch, and a function in its import", async (t) => {
  await open(t, "fill.cu");
  const renamed = edited(await ask("rename", "fill.cu", "void fi|ll", { newName: "set" }));
  assert.deepEqual(renamed, { "fill.cu": CUDA.replace(/fill(?!")/g, "set") });
  await open(t, "shaders/maths.wesl");
  const shaders = edited(await ask("rename", "shaders/maths.wesl", "tw|ice", { newName: "doubled" }));
  assert.equal(shaders["shaders/main.wesl"], SHADER.replaceAll("twice", "doubled"));
  assert.match(shaders["shaders/maths.wesl"], /^fn doubled/);
});

test("completion, signatures and symbols work in a function that is half typed", async (t) => {
  await open(t, "step.cl", `${KERNEL.slice(0, KERNEL.indexOf("  barrier"))}  tile[0] = scaled(1, bodies->`);
  assert.deepEqual(await offered("step.cl", "bodies->|"), ["tag", "at"]);
  const { signatures, activeParameter } = await ask("signatureHelp", "step.cl", "scaled(1, |");
  assert.equal(signatures[0].label.slice(...signatures[0].parameters[activeParameter].label), "float by");
  await replace("step.cl", "bodies->", "bodies->at.");
  assert.ok((await offered("step.cl", "->at.|")).includes("xyz"));
  await replace("step.cl", "bodies->at.", "ti");
  assert.equal((await offered("step.cl", "1, ti|"))[0], "tile");
  assert.deepEqual(
    (await client.ask("documentSymbol", "step.cl")).map(({ name }) => name),
    ["step"],
  );
});

test("a buffer without a file takes its language from the editor", async (t) => {
  await open(t, "untitled:Untitled-1", "@comp", "wgsl");
  assert.deepEqual(await offered("untitled:Untitled-1", "@comp|"), ["compute"]);
});

test("code lenses have the report's figures, and their origins", async (t) => {
  await open(t, "step.cl");
  const options = { device: "amd-gfx90a", options: "-DTILE=64", includes: { "util.h": HEADER } };
  const [{ registers, occupancy }] = (await inspect(KERNEL, options)).kernels;
  const titles = await lenses("step.cl");
  assert.match(titles[0], new RegExp(`^${registers.vector.value} registers on amd-gfx90a \\(estimated`));
  assert.match(titles[1], /^256 bytes of local memory \(\w+\)$/);
  assert.match(titles[2], new RegExp(`^occupancy ${100 * occupancy.fraction}% at local size .*\\(estimated`));
  await open(t, "fill.cu");
  assert.match((await lenses("fill.cu"))[0], /^fill<float>: \d+ registers on nvidia-sm80 .* shared memory/);
});

test("the project file is followed as it changes, and its mistakes are shown in it", async (t) => {
  await open(t, "step.cl");
  await client.open("clscope.json", PROJECT.replace("64", "32").replace("amd-gfx90a", "amd-gfx1100"));
  assert.match((await lenses("step.cl")).join(), /on amd-gfx1100 .*128 bytes/);
  await replace("clscope.json", "amd-gfx1100", "no-such-gpu");
  const [{ range }] = await client.diagnostics("clscope.json", some);
  assert.equal(spelt({ uri: client.uri("clscope.json"), range }), 'clscope.json:1 "no-such-gpu"');
  assert.match(await hover("step.cl", "[TI|LE]"), /TILE 32/);
  await client.close("clscope.json");

  for (const tile of ["16", "64"]) {
    writeFileSync(join(folder, "clscope.json"), PROJECT.replace("64", tile));
    await client.connection.sendNotification("workspace/didChangeWatchedFiles", { changes: [] });
    assert.match((await lenses("step.cl")).join(), new RegExp(`,${4 * tile} bytes`));
  }
});

test("positions count UTF-16 units, whatever the line ends and byte order mark", async (t) => {
  assert.equal(capabilities.positionEncoding, "utf-16");
  const text = "/* 😀é */ constant int old = 1;\nkernel void k(global int *p) {\n /* 😀 */ *p = old + nothing;\n}\n";
  await open(t, "marks.cl", "");
  for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`, text.replaceAll("\n", "\r")]) {
    await replace("marks.cl", textOf("marks.cl"), saved);
    const [{ range }] = await client.diagnostics("marks.cl");
    assert.equal(spelt({ uri: client.uri("marks.cl"), range }), "marks.cl:3 nothing");
    const renamed = edited(await ask("rename", "marks.cl", "int |old", { newName: "fresh" }));
    assert.equal(renamed["marks.cl"], saved.replaceAll("old", "fresh"));
  }
});

test("a file that is cut anywhere gets an answer to every request", async (t) => {
  const methods = "hover definition references documentHighlight completion signatureHelp documentSymbol codeLens";
  for (const file of ["step.cl", "fill.cu", "shaders/main.wesl"]) {
    await open(t, file);
    const whole = textOf(file);
    for (let end = whole.length - 7; end > 0; end -= 37) {
      await client.replace(file, end, textOf(file).length, "");
      for (const method of methods.split(" ")) await client.ask(method, file, end, { context: {} });
      await client.ask("rename", file, end, { newName: "z" }).catch(({ message }) => assert.match(message, /^Cannot/));
    }
    await replace(file, textOf(file), whole);
    assert.deepEqual(await client.diagnostics(file), []);
  }
});

test("a trap in wasm fails one request, and the next is answered", async () => {
  // The second question gets a module whose one function is `unreachable`.
  const trap = `const { Instance, Module, instantiate } = WebAssembly;
    const bytes = Buffer.from("0061736d0100000001040160000003020100070501016600000a05010300000b", "hex");
    const unreachable = new Instance(new Module(bytes)).exports.f;
    let calls = 0;
    WebAssembly.instantiate = async (...parts) => {
      const { exports } = await instantiate(...parts);
      const answer = (...values) => (++calls === 2 ? unreachable() : exports.answer(...values));
      return Object.create(Instance.prototype, { exports: { value: { ...exports, answer } } });
    };`;
  const other = new LanguageClient(folder, [], ["--import", `data:text/javascript,${encodeURIComponent(trap)}`]);
  await other.start({ device: "nvidia-sm75" });
  await other.open("step.cl");
  const hover = () => other.ask("hover", "step.cl", KERNEL.indexOf("tile"));
  const before = await hover();
  await assert.rejects(hover(), /unreachable/);
  assert.deepEqual(await hover(), before);
  assert.match((await other.ask("codeLens", "step.cl"))[0].command.title, /nvidia-sm75/);
  assert.equal(await other.stop(), 0);
});

test("assist answers without a server", async () => {
  const source = readFileSync(join(folder, "step.cl"));
  const options = { options: "-DTILE=8", includes: { "util.h": HEADER } };
  const [place] = await assist(source, { ask: "definition", line: 5, column: 14 }, options);
  assert.deepEqual(place, { file: "util.h", line: 3, column: 7, endLine: 3, endColumn: 13 });
  await assert.rejects(assist(source, { ask: "anything" }), { name: "CL_INVALID_VALUE" });
});

const hasNeovim = /^NVIM v(0\.1[2-9]|[1-9])/.test(spawnSync("nvim", ["--version"], { encoding: "utf8" }).stdout ?? "");

test("the guide's lines work in Neovim", { skip: !hasNeovim && "Neovim 0.12 is not installed" }, () => {
  const steps = `vim.cmd.edit("k.cl")
    assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end))
    vim.fn.cursor(2, 3)
    vim.lsp.buf.code_action({ apply = true })
    assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 0 end))
    vim.lsp.buf.rename("fresh")
    local function lenses() return vim.inspect(vim.lsp.codelens.get()) end
    assert(vim.wait(60000, function() return vim.fn.getline(1):find("fresh") and lenses():find("occupancy") end))
    vim.cmd.write()`;
  const source = "kernel void k(global int *p) {\n  p[0] = /* é😀 */ get_locl_id(0) + p[1];\n}\n";
  const cwd = folderOf({ "init.lua": examples("neovim")[0].text, "steps.lua": steps, "k.cl": source });
  symlinkSync(fileURLToPath(new URL("../../pkg/dist/cli.js", import.meta.url)), join(cwd, "clscope"));
  const env = { HOME: cwd, PATH: cwd + delimiter + process.env.PATH };
  const { status, stderr } = spawnSync("nvim", ["-u", "init.lua", "-l", "steps.lua"], { cwd, env, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  assert.equal(readFileSync(join(cwd, "k.cl"), "utf8"), source.replace("locl", "local").replace(/\bp\b/g, "fresh"));
});
