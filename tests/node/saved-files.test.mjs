// Files as people save and paste them give the clean file's result, or a message that names the cause.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, test } from "node:test";
import { inspect, run } from "clscope";
import { commandLineIn, folderOf } from "./support/cli.mjs";

const fixture = (path) => readFileSync(new URL(`../fixtures/devices/${path}`, import.meta.url), "utf8");
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

/** Each sample has the word NOTE where any text may stand. */
const SAVED = {
  "UTF-8 with a mark": (text) => `\ufeff${text}`,
  "UTF-16LE": utf16,
  "UTF-16BE": (text) => utf16(text).swap16(),
  "Latin-1": (text) => Buffer.from(text.replace("NOTE", "Größe"), "latin1"),
  "Shift-JIS": (text) => Buffer.from(text.replace("NOTE", "\x93\xfa\x96\x7b"), "latin1"),
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  CR: (text) => text.replaceAll("\n", "\r"),
  "no final newline": (text) => text.trimEnd(),
};

const PASTED = {
  "curly quote": (text) => text.replace(/["']([^"'\n]*)["']/g, "\u201c$1\u201d"),
  "non-breaking space": (text) => text.replaceAll(" ", "\u00a0"),
  "line numbers": (text) =>
    text
      .trimEnd()
      .split("\n")
      .map((line, index) => `${index + 1}  ${line}`)
      .join("\n"),
  "Markdown code fence": (text) => `\`\`\`\n${text}\`\`\`\n`,
  "colour code": (text) => `\x1b[1m${text}\x1b[0m`,
};

const OPENCL = `// NOTE
#include "my headers\\size.h"
#define BYTES \\
  SIZE
kernel void k(global char *p) { local char a[BYTES]; a[*p] = 'x'; *p = a[1]; printf("done"); }
`;
const WGSL = `// NOTE
var<workgroup> a: array<u32, 12>;
@compute @workgroup_size(4)
fn k() { a[0] = 1; }
`;
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const LAUNCH = json({
  about: "NOTE",
  file: "my sources\\TWICE.CL",
  global: [2],
  args: [{ buffer: "int", data: [1, 2] }],
});
const PROFILE = json({ version: 1, id: "a", name: "NOTE", extends: "amd-gfx906", limits: { localMemory: 4096 } });
const OTHERS = {
  "my headers/size.h": "#define SIZE 48\n",
  "my sources/TWICE.CL": "kernel void k(global int *p) { p[get_global_id(0)] *= 2; }",
  "empty.cl": "kernel void k() {}",
};

const DEVICE = "amd-gfx906";
const errorsOf = ({ diagnostics }) => diagnostics.map(({ message }) => message).join("\n");
const asSource = (read) => ({
  api: (path) => inspect(readFileSync(path), { device: DEVICE, fileName: basename(path), includes: OTHERS }),
  command: (name) => ["inspect", name, "--device", DEVICE],
  read: (report) => (report.kernels.length ? read(report.kernels[0]) : errorsOf(report)),
});
const asDevice = {
  api: (path) => inspect(OTHERS["empty.cl"], { device: path }),
  command: (name) => ["inspect", "empty.cl", "--device", name],
  read: ({ device }) => [device.limits.localMemory, device.subGroups.size],
};
const source = asSource(({ name, position, info }) => [name, position.line, info.CL_KERNEL_LOCAL_MEM_SIZE.value]);
const log = asSource(({ name, registers }) => [name, registers.vector.value]);
const launch = {
  api: (path) => run(readFileSync(path), { device: "simulator", readFile: (name) => OTHERS[name] }),
  command: (name) => ["run", name, "--device", "simulator"],
  read: ({ args }) => [...args[0].data],
};

const PTXAS = `NOTE
ptxas info    : Compiling entry function 'k' for 'sm_86'
ptxas info    : Used 12 registers, 372 bytes cmem[0]
`;
const clinfo = (form) => `NOTE\n${fixture(`clinfo/amd-gfx1030.${form}.txt`)}`;

/** The name, text and reader of each kind of file, what it must give, and which pasted forms must give that too. */
const KINDS = [
  ["my kernel.CL", OPENCL, source, ["k", 5, 48], /^$/],
  ["my shader.WGSL", WGSL, source, ["k", 4, 48], /quote/],
  ["my build.LOG", PTXAS, log, ["k", 12], /./],
  ["my launch.JSON", LAUNCH, launch, [2, 4], /^$/],
  ["my profile.JSON", PROFILE, asDevice, [4096, 64], /^$/],
  ["my clinfo.TXT", clinfo("raw"), asDevice, [65536, 32], /./],
  ["my clinfo.JSON", clinfo("json"), asDevice, [65536, 32], /./],
];

for (const [name, text, { api, command, read }, expected, harmless] of KINDS) {
  describe(name, () => {
    const forms = { ...SAVED, ...PASTED };
    const files = Object.entries(forms).map(([form, change]) => [`${form} ${name}`, change(text)]);
    const folder = folderOf({ ...OTHERS, ...Object.fromEntries(files) });

    for (const form of Object.keys(forms)) {
      test(form, async () => {
        const outcome = await api(join(folder, `${form} ${name}`)).then(read, ({ message }) => message);
        if (form in SAVED || harmless.test(form)) assert.deepEqual(outcome, expected);
        else assert.match(String(outcome), new RegExp(form));
      });
    }

    test("on the command line", () => {
      for (const form of ["UTF-16LE", "CR"]) {
        const { json } = commandLineIn(folder)([...command(`${form} ${name}`), "--json"]);
        assert.deepEqual(read(json), expected, form);
      }
    });
  });
}

test("non-breaking spaces between tokens are spaces", async () => {
  const { kernelNames } = await inspect(PASTED["non-breaking space"](OTHERS["empty.cl"]), { device: DEVICE });
  assert.deepEqual(kernelNames, ["k"]);
});

test("a slide's soft line break after a comment is named", async () => {
  const report = await inspect(`// Empty\v${OTHERS["empty.cl"]}`, { device: DEVICE });
  assert.match(errorsOf(report), /U\+000B/);
});

test("clinfo's JSON may have its keys sorted", async () => {
  const { platforms, devices } = JSON.parse(fixture("clinfo/amd-gfx1030.json.txt"));
  const folder = folderOf({ "sorted.json": { devices, platforms } });
  assert.deepEqual(asDevice.read(await asDevice.api(join(folder, "sorted.json"))), [65536, 32]);
});

test("what JSON lacks is named", async () => {
  await assert.rejects(run(LAUNCH.replace("1,", "NaN,"), { device: "simulator" }), /NaN and Infinity need quotes/);
});
