// Runs the manual's JavaScript and `clscope` commands, and checks that what it names exists.

import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { inspect } from "clscope";
import { slug } from "github-slugger";
import { tsImport } from "tsx/esm/api";
import { commandLineIn, folderOf } from "./support/cli.mjs";
import { blocks, commands, examples, filesOf, links, pages } from "./support/manual.mjs";

const root = new URL("../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root));
const exists = (path) => existsSync(new URL(path, root));

/** The files that the examples name. */
const cwd = folderOf({
  "reduce.cl": read("www/gallery/reduce.cl"),
  "reduce.json": read("www/gallery/reduce.json"),
  "launch.json": read("www/gallery/reduce.json"),
  "add.cu": read("www/gallery/programs/add.cu"),
  "gemm.cl": read("www/gallery/matmul.cl"),
  "reduce.hsaco": read("tests/fixtures/devices/amd/gfx906.hsaco"),
  ...filesOf(examples("input")),
});

const { fetchWgslCorpus, unpackedPackage } = await tsImport("../../scripts/lib/corpus.ts", import.meta.url);
await fetchWgslCorpus();
for (const [name, version] of Object.entries({ vello_shaders: "0.12.1", bevy_pbr: "0.18.1", bevy_render: "0.18.1" })) {
  symlinkSync(unpackedPackage(name, version), `${cwd}/${name}`, "junction");
}

test("every block is of a kind that some test runs", () => {
  const untested = blocks.filter(({ kind }) => !kind).map(({ name }) => name);
  assert.deepEqual(untested, [], "give each a test, and a kind in tests/node/support/manual.mjs");
});

/** A comment after an expression gives its value as Node shows it, and one after `console.log` the printed text. */
function withAssertions(code) {
  const compare = (_, printed, expression, comment) => {
    const text = printed ? `String(${printed})` : `util.inspect(${expression})`;
    return `assert.equal(plain(${text}), plain(${JSON.stringify(comment)}));`;
  };
  return `import assert from "node:assert/strict"; import util from "node:util";
    const plain = (text) => text.replace(/\\(\\d+\\)|[\\s"']/g, "");
    ${code.replace(/^(?:console\.log\((.*)\)|([\w.[\]]+)); \/\/ (.*)$/gm, compare)}`;
}

for (const { name, text } of examples("script")) {
  test(`${name}: the script gives what its comments say`, () => {
    const input = withAssertions(text);
    assert.match(input, /assert\.equal/, "the example states no result");
    execFileSync(process.execPath, ["--input-type=module"], { cwd: root, input });
  });
}

const CLSCOPE = /^(npx )?clscope /;
const withBuiltCli = (line) =>
  line.replace(CLSCOPE, `"${process.execPath}" "${fileURLToPath(new URL("pkg/dist/cli.js", root))}" `);

for (const { page, line } of commands.filter(({ line }) => CLSCOPE.test(line))) {
  test(`${page}: ${line}`, () => {
    const printed = execSync(withBuiltCli(line), { cwd, encoding: "utf8", stdio: "pipe" });
    assert.ok(printed.trim() || line.includes(">"));
  });
}

for (const { name, text } of examples("session")) {
  test(`${name}: the commands print these lines`, () => {
    const lines = text.split("\n");
    const typed = lines.filter((line) => line.startsWith("$ ")).map((line) => withBuiltCli(line.slice(2)));
    const shown = lines.filter((line) => !line.startsWith("$ "));
    const printed = execSync(`(${typed.join("; ")}) 2>&1`, { cwd, encoding: "utf8" }).split("\n");
    assert.ok(shown.length > 0, "the example shows no output");
    assert.deepEqual(
      shown.filter((line) => !printed.includes(line)),
      [],
    );
  });
}

for (const { name, text } of examples("failure")) {
  test(`${name}: a failure has this shape`, () => {
    const input = JSON.stringify({ source: "oops", global: [1] });
    const { json } = commandLineIn(cwd)("run - --device simulator --json", { input });
    const shortened = JSON.stringify(json, (key, value) => ({ message: "…", diagnostics: [] })[key] ?? value);
    assert.deepEqual(JSON.parse(shortened), JSON.parse(text));
  });
}

for (const { name, text } of examples("diagnostic")) {
  test(`${name}: the compiler prints this`, async () => {
    const [, secondLine] = /^ +2 \| (.*)$/m.exec(text);
    const { diagnostics } = await inspect(`kernel void k(int m,\n${secondLine}\nint n) {}`, { device: "simulator" });
    assert.equal(diagnostics[0].rendered.trimEnd(), text);
  });
}

/** Commands that start a build, a suite or a long comparison, and whether what each names is there. */
const PROJECT_COMMANDS = [
  [/\bnpm (?:run )?(start|test|(?<=run )[\w:]+)/, (name) => name in JSON.parse(read("package.json")).scripts],
  [/\bnode scripts\/run\.js ([a-z][\w-]*)/, (name) => exists(`scripts/${name}.ts`)],
  [
    /\bcargo test\b.* --test ([a-z]\w*)/,
    (name) => [`tests/${name}.rs`, `tests/${name}/main.rs`, `src/${name}/tests/main.rs`].some(exists),
  ],
  [/\bcargo run\b.* --example ([a-z]\w*)/, (name) => exists(`examples/${name}.rs`) || exists(`examples/${name}`)],
  [/^((?:src|pkg\/src|www\/(?!dist)\w+|scripts|tests|examples|docs|\.github)\/[\w./-]*)$/, exists],
];

test("the other commands, and the paths in the text, name what exists", () => {
  const verdict = (text) => {
    const [pattern, isThere] = PROJECT_COMMANDS.find(([pattern]) => pattern.test(text)) ?? [];
    return isThere?.(pattern.exec(text)[1]);
  };
  const inText = [...pages].flatMap(([page, tokens]) => {
    // The paths in recipes are those of the reader's project.
    const end = tokens.findIndex(({ type, text }) => type === "heading" && text === "Recipes");
    const spans = tokens.slice(0, end < 0 ? undefined : end).filter(({ type }) => type === "codespan");
    return spans.map(({ text }) => ({ page, line: text }));
  });
  assert.deepEqual(
    inText.filter(({ line }) => verdict(line) === false),
    [],
  );
  assert.deepEqual(
    commands.filter(({ line }) => !CLSCOPE.test(line) && !verdict(line)),
    [],
  );
});

test("every link leads to a file, and to a heading that it has", () => {
  const anchors = (path) => pages.get(path)?.flatMap(({ type, text }) => (type === "heading" ? slug(text) : []));
  assert.deepEqual(
    links.filter(({ path, anchor }) => !exists(path) || (anchor && !anchors(path)?.includes(anchor))),
    [],
  );
});

test("the README lists every page", () => {
  const listed = links.filter(({ page }) => page === "README.md").map(({ path }) => path);
  assert.deepEqual(
    [...pages.keys()].filter((page) => !listed.includes(page)),
    ["README.md"],
  );
});
