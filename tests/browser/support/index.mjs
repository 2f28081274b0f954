// What browser tests share: a static server on loopback, and Chromium with or without WebGPU.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../../../", import.meta.url));

/** A quick build keeps its functions' names. */
export function isQuickBuild() {
  const small = new WebAssembly.Module(readFileSync(join(root, "pkg/dist/clscope-small.wasm")));
  return WebAssembly.Module.customSections(small, "name").length > 0;
}

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".webmanifest": "application/manifest+json",
};

/**
 * Serves `routes`, which maps a URL path to `{ body }` or, if the path ends in a slash, to a folder:
 * `serve({ "/": { body: "<p>Hi" }, "/clscope/": join(root, "pkg/dist") }, { headers })`.
 * A path that `hides` is true of is not found. `requests` lists the paths asked for so far.
 */
export async function serve(routes, { headers = {}, hides = () => false } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://127.0.0.1").pathname;
    requests.push(path);
    const found = hides(path) ? undefined : await lookUp(routes, path).catch(() => undefined);
    const type = found?.type ?? TYPES[extname(path) || ".html"] ?? "text/plain; charset=utf-8";
    response.writeHead(found ? 200 : 404, { "content-type": type, "access-control-allow-origin": "*", ...headers });
    response.end(found?.body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  // It need not be closed. A page may still be loading something when its test ends, and would log the refusal.
  server.unref();
  const close = () => {
    server.closeAllConnections();
    return new Promise((resolve) => server.close(resolve));
  };
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

async function lookUp(routes, path) {
  if (routes[path]?.body !== undefined) return routes[path];
  const [prefix] = Object.keys(routes)
    .filter((route) => typeof routes[route] === "string" && path.startsWith(route))
    .sort((a, b) => b.length - a.length);
  if (prefix === undefined) return undefined;
  const file = join(routes[prefix], join("/", decodeURIComponent(path.slice(prefix.length))));
  return { body: await readFile((await stat(file)).isDirectory() ? join(file, "index.html") : file) };
}

export function onPath(...names) {
  const folders = process.env.PATH.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

// Each window would load the address bar's two pop-ups, which costs as much as opening the playground. This list replaces
// Playwright's own, so the rest are those of its entries that keep pages predictable or off the network.
const DISABLED_FEATURES = `WebUIOmniboxPopup WebUIOmniboxAimPopup AimEnabled AvoidUnnecessaryBeforeUnloadCheckSync
  AvoidCorsURLLoaderRestartOnRedirect DestroyProfileOnBrowserClose HttpsUpgrades HttpsFirstBalancedModeAutoEnable LensOverlay
  MediaRouter NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch ThirdPartyStoragePartitioning`;

/** Headless Chromium. With `webgpu` it has an adapter, SwiftShader where there is no GPU; without, it has none. */
export function launchChromium({ webgpu = false, flags = [] } = {}) {
  const executablePath = process.env.CLSCOPE_CHROMIUM ?? onPath("chromium");
  assert.ok(executablePath, "Chromium was not found: run `npm test`, or set CLSCOPE_CHROMIUM");
  const args = ["--disable-quic", webgpu ? "--enable-unsafe-webgpu" : "--disable-gpu", ...flags];
  args.push(`--disable-features=${DISABLED_FEATURES.split(/\s+/).join()}`);
  return chromium.launch({ executablePath, args });
}

/** Opens `url` in a context of its own. `errors` collects uncaught exceptions and console errors. */
export async function openPage(browser, url, contextOptions = {}) {
  const page = await browser.newPage(contextOptions);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    const isFavicon = message.location().url.endsWith("/favicon.ico");
    if (message.type() === "error" && !isFavicon) errors.push(message.text());
  });
  await page.goto(url);
  return { page, errors };
}
