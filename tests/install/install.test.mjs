// The package as users get it: installed in an empty folder, then used from Node, TypeScript and each bundler.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { launchChromium, openPage, root, serve } from "../browser/support/index.mjs";
import { links } from "../node/support/manual.mjs";
import { env, execute, installIn, scratch, tarball, write } from "./support.mjs";

const browser = await launchChromium();
after(() => browser.close());

const SOURCE = "kernel void twice(global int *data) { data[get_global_id(0)] *= 2; }";
const USE = `const source = ${JSON.stringify(SOURCE)};
const args = [{ buffer: "int", data: [1, 2, 3] }];
const summary = Promise.all([inspect(source), run({ version: 1, source, kernel: "twice", global: [3], args })]).then(
  ([report, result]) => [report.device.id, report.kernels[0].name, result.device.id, ...result.args[0].data].join(),
);`;
const SUMMARY = "webgpu-baseline,twice,simulator,2,4,6";

const app = (main, element) => `import { inspect, run } from "${main}";
import "${element}";
${USE}
summary.then((text) => (document.querySelector("output").textContent = text));`;

const html = (script) => `<!doctype html><title>App</title><output></output>
<clscope-kernel><script type="text/opencl">${SOURCE}</script></clscope-kernel>
<script type="module" src="${script}"></script>`;

function install(name, specifier) {
  return write(installIn(name, specifier), { "twice.cl": SOURCE });
}

function assertWorksInNode(project) {
  write(project, { "use.js": `import { inspect, run } from "clscope";\n${USE}\nconsole.log(await summary);` });
  assert.equal(execute(project, process.execPath, "use.js").trim(), SUMMARY);
  const report = JSON.parse(execute(project, "npx", "--no-install", "clscope", "inspect", "twice.cl", "--json"));
  assert.equal(report.kernels[0].info.CL_KERNEL_NUM_ARGS.value, 1);
}

async function assertWorksAt(url) {
  const { page, errors } = await openPage(browser, url);
  await page.waitForFunction(() => document.querySelector("output").textContent).catch(() => assert.fail(`${errors}`));
  assert.equal(await page.textContent("body > output"), SUMMARY);
  await page.waitForFunction(() => document.querySelector("clscope-kernel").report?.kernels[0]?.name === "twice");
  assert.deepEqual(errors, []);
  await page.close();
}

/** Serves under a path, as most hosts do. */
async function assertSiteWorks(t, folder) {
  const server = await serve({ "/app/": folder });
  t.after(server.close);
  await assertWorksAt(`${server.url}/app/`);
}

const project = install("tarball", tarball);
write(project, { "main.js": app("clscope", "clscope/element"), "index.html": html("./main.js") });

test("from the tarball, Node and the command line work without the optional `webgpu`", () => {
  assert.ok(!existsSync(join(project, "node_modules/webgpu")));
  assertWorksInNode(project);
});

test("a site generator can import the element in Node, where it shares the package's API", () => {
  const code = `import { inspect } from "clscope";
    import { KernelElement, localEngine } from "clscope/element";
    console.log(typeof KernelElement, localEngine.inspect === inspect);`;
  write(project, { "generate.js": code });
  assert.equal(execute(project, process.execPath, "generate.js").trim(), "function true");
});

test("the declarations pass strict TypeScript, and catch a mistake", () => {
  const check = (local) => {
    const code = `import { inspect, type Report } from "clscope";
      import "clscope/element";
      export const report: Report = await inspect("", { local: ${local} });`;
    write(project, { "typed.ts": code });
    const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
    return execute(project, process.execPath, join(root, "node_modules/typescript/bin/tsc"), ...flags, "typed.ts");
  };
  assert.equal(check("[64]"), "");
  assert.throws(() => check('"64"'), { stdout: /^typed\.ts.*TS2322[^\n]*\n$/ });
});

test("npm would publish it as it is, with no sources and no warning", () => {
  const flags = ["--dry-run", "--json", "--ignore-scripts", "--offline"];
  const { status, stdout, stderr } = spawnSync("npm", ["publish", ...flags], { cwd: root, env, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  assert.doesNotMatch(stderr, /warn(?!.*logged in)/);
  const listing = JSON.parse(stdout);
  const paths = (listing.clscope ?? listing).files.map(({ path }) => path);
  assert.ok(paths.includes("pkg/dist/third-party-licenses.txt"));
  const expected =
    /^(pkg\/dist\/|docs\/|examples\/(blur|canvas)\/|www\/(lessons\/([\w-]+\.md|exercises\/[\w.-]+)|gallery\/programs\/\w+\.cu)$)/;
  assert.deepEqual(paths.filter((path) => !expected.test(path)).sort(), [
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "README.md",
    "package.json",
  ]);
});

test("the manual's links work in the installed package", () => {
  // Only a clone has the tests and their data.
  assert.deepEqual(
    links
      .filter(({ path }) => !path.startsWith("tests/"))
      .filter(({ path }) => !existsSync(join(project, "node_modules/clscope", path))),
    [],
  );
});

test("publint and are-the-types-wrong find nothing in the tarball", () => {
  assert.match(execute(root, "npx", "--no-install", "publint", "--strict", tarball), /All good/);
  execute(root, "npx", "--no-install", "attw", "--profile=esm-only", "--no-definitely-typed", tarball);
});

test("a page with no bundler", async (t) => {
  const dist = "../node_modules/clscope/pkg/dist";
  const files = { "main.js": app(`${dist}/index.js`, `${dist}/element.js`), "index.html": html("./main.js") };
  write(join(project, "plain"), files);
  const server = await serve({ "/": project });
  t.after(server.close);
  await assertWorksAt(`${server.url}/plain/`);
});

test("each wasm module's address is written whole, as bundlers need it", () => {
  const dist = join(project, "node_modules/clscope/pkg/dist");
  const having = (extension) => readdirSync(dist).filter((name) => name.endsWith(extension));
  const scripts = having(".js")
    .map((name) => readFileSync(join(dist, name), "utf8"))
    .join("");
  assert.ok(having(".wasm").length > 0);
  assert.deepEqual(
    having(".wasm").filter((name) => !scripts.includes(`"./${name}"`)),
    [],
  );
});

test("a Vite build", async (t) => {
  await vite.build({ root: project, base: "./", configFile: false, logLevel: "error", build: { outDir: "vite" } });
  await assertSiteWorks(t, join(project, "vite"));
});

test("Vite's development server", async (t) => {
  const settings = { server: { host: "127.0.0.1" }, optimizeDeps: { entries: "index.html" } };
  const server = await vite.createServer({ root: project, configFile: false, logLevel: "error", ...settings });
  t.after(() => server.close());
  await server.listen();
  await assertWorksAt(server.resolvedUrls.local[0]);
});

test("a webpack build, with no warning", async (t) => {
  const path = write(join(project, "webpack"), { "index.html": html("./main.js").replace('type="module"', "") });
  const settings = { mode: "production", performance: false, optimization: { minimize: false } };
  const stats = await new Promise((resolve, reject) => {
    const done = (error, stats) => (error ? reject(error) : resolve(stats));
    webpack({ context: project, entry: "./main.js", output: { path }, ...settings }, done);
  });
  assert.equal(stats.toString("errors-warnings").replace(/^webpack.*compiled successfully.*/, ""), "");
  await assertSiteWorks(t, path);
});

test("an esbuild build", async (t) => {
  const outdir = write(join(project, "esbuild"), { "index.html": html("./main.js") });
  await esbuild.build({ absWorkingDir: project, entryPoints: ["main.js"], bundle: true, format: "esm", outdir });
  await assertSiteWorks(t, outdir);
});

test("from a git URL, the package builds itself", () => {
  // A repository of the working tree, so that changes are tested before they are committed.
  const repository = join(scratch, "repository");
  const files = execute(root, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((file) => file && existsSync(join(root, file)))) {
    cpSync(join(root, file), join(repository, file));
  }
  const git = (...args) =>
    execute(repository, "git", "-c", "user.name=test", "-c", "user.email=test@localhost", ...args);
  git("init");
  git("add", "--all");
  git("commit", "--no-gpg-sign", "--message=Snapshot");
  assertWorksInNode(install("git", `git+${pathToFileURL(repository)}`));
});
