// What a page downloads. `tests/browser/download.test.mjs` holds these to their budgets.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { chromium, type Page } from "playwright-core";
import { packageFolder } from "../lib/paths.js";
import type { Figures } from "./measure.js";

const ORIGIN = "https://docs.example";
const PAGE = `<script>addEventListener("clscope-report", (event) => (globalThis.report = event.target.report), true)</script>
  <script type="module" src="/element.js"></script>`;

const SOURCES = {
  opencl: "kernel void k(global int *p) { p[get_global_id(0)]++; }",
  cuda: "__global__ void k(int *p) { p[threadIdx.x]++; }",
  wgsl: "@group(0) @binding(0) var&lt;storage, read_write> p: u32; @compute @workgroup_size(64) fn k() { p++; }",
};

const SIMULATING = 'device="simulator" simulate views="run check"';

/** The files of the package that Chromium has asked for when an embed has its first report, has been used, and is idle. */
async function embedFiles(
  source: string,
  attributes = 'device="amd-gfx1030"',
  use?: (page: Page) => Promise<void>,
): Promise<string[]> {
  const body = `${PAGE}<clscope-kernel ${attributes}><pre>${source}</pre></clscope-kernel>`;
  const browser = await chromium.launch({ executablePath: process.env.CLSCOPE_CHROMIUM });
  try {
    const [page, files] = [await browser.newPage(), new Set<string>()];
    // Every request is answered here, so none reaches a network.
    await page.route("**", (route) => {
      const file = new URL(route.request().url()).pathname.slice(1);
      if (!file.includes(".")) return route.fulfill({ contentType: "text/html", body });
      files.add(file);
      return route.fulfill({ path: join(packageFolder, file) });
    });
    await page.goto(ORIGIN);
    await page.waitForFunction("globalThis.report?.kernels.length");
    await use?.(page);
    await page.waitForLoadState("networkidle");
    return [...files];
  } finally {
    await browser.close();
  }
}

async function runAndCheck(page: Page): Promise<void> {
  for (const [name, outcome] of [
    [/^Run/, "ran"],
    [/^Check/, "checked"],
  ] as const) {
    await page.getByRole("button", { name }).click();
    await page.waitForFunction(`document.querySelector("clscope-kernel").session.execution.${outcome}`);
  }
}

function sizesOf(files: string[]): Figures[string] {
  const contents = files.map((file) => readFileSync(join(packageFolder, file)));
  const kilobytes = (pack: (bytes: Buffer) => Buffer): number =>
    Math.ceil(contents.reduce((sum, bytes) => sum + pack(bytes).length, 0) / 1000);
  return {
    kB: kilobytes((bytes) => bytes),
    "gzip kB": kilobytes(gzipSync),
    "brotli kB": kilobytes(brotliCompressSync),
  };
}

export async function embedSizes(): Promise<Figures> {
  const files = await embedFiles(SOURCES.opencl);
  return {
    "embed, to its first report": sizesOf(files),
    "of which scripts": sizesOf(files.filter((file) => !file.endsWith(".wasm"))),
    "WGSL embed, to its first report": sizesOf(await embedFiles(SOURCES.wgsl)),
    "CUDA embed, to its first report": sizesOf(await embedFiles(SOURCES.cuda)),
    "embed that has run and checked": sizesOf(await embedFiles(SOURCES.opencl, SIMULATING, runAndCheck)),
  };
}

export async function benchSizes(): Promise<Figures> {
  const modules = ["full", "program", "debug", "editor"].map(
    (name) => [`${name} module`, sizesOf([`clscope-${name}.wasm`])] as const,
  );
  return { ...(await embedSizes()), ...Object.fromEntries(modules) };
}
