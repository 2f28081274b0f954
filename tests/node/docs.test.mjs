// Runs the manual's JavaScript and `clscope` commands. Its HTML and site recipes are tested in tests/browser.

import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { folderOf } from "./support/cli.mjs";

const root = new URL("../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root));
const pages = ["README.md", ...readdirSync(new URL("docs", root)).map((name) => `docs/${name}`)];

/** The files that the examples name. */
const cwd = folderOf({
  "reduce.cl": read("www/gallery/reduce.cl"),
  "reduce.json": read("www/gallery/reduce.json"),
  "launch.json": read("www/gallery/reduce.json"),
  "gemm.cl": read("www/gallery/matmul.cl"),
  "reduce.hsaco": read("tests/fixtures/devices/amd/gfx906.hsaco"),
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

for (const page of pages.filter((name) => name.endsWith(".md"))) {
  const blocks = (language) =>
    [...String(read(page)).matchAll(/^```(\w+)\n([^]*?)^```/gm)].flatMap((found) =>
      found[1] === language ? found[2] : [],
    );

  for (const [index, code] of blocks("js").entries()) {
    if (!code.includes('from "clscope"')) continue;
    test(`${page}: example ${index + 1} gives what its comments say`, () => {
      const input = withAssertions(code);
      assert.match(input, /assert\.equal/, "the example states no result");
      execFileSync(process.execPath, ["--input-type=module"], { cwd: root, input });
    });
  }

  const lines = blocks("sh").flatMap((script) => script.split("\n"));
  for (const line of lines.filter((line) => /^(npx )?clscope /.test(line))) {
    test(`${page}: ${line}`, () => {
      const program = `"${process.execPath}" "${fileURLToPath(new URL("pkg/dist/cli.js", root))}"`;
      const printed = execSync(line.replace(/^(npx )?clscope/, program), { cwd, encoding: "utf8", stdio: "pipe" });
      assert.ok(printed.trim() || line.includes(">"));
    });
  }
}
