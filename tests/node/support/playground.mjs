// The playground's workspace in Node: its real session, storage format and drafts, without the elements that draw it.

import "fake-indexeddb/auto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const PARTS = `export { run } from "clscope";
  export { localEngine, Session } from "clscope/element";
  export * from "./pkg/src/element/time/size.js";
  export * from "./pkg/src/element/time/timing.js";
  ${["arrival", "attributes", "breakpoints", "debugging"].map((name) => `export * from "./pkg/src/element/debug/${name}.js";`).join("")}
  export * from "./pkg/src/element/project/compare.js";
  ${["drafts", "embed-code", "exercise-draft", "files", "link", "stored", "workspace"].map((name) => `export * from "./www/playground/${name}.js";`).join("")}`;

/** As on the site, the playground imports the built package. */
const builtPackage = {
  name: "built-package",
  setup(build) {
    const external = (name) => ({ path: import.meta.resolve(name), external: true });
    build.onResolve({ filter: /^(clscope|lit)\b/ }, ({ path }) => external(path));
    build.onResolve({ filter: /\.\.\/(index|first-report|launching)\.js$/ }, () => external("clscope"));
  },
};
const { outputFiles } = await build({
  stdin: { contents: PARTS, resolveDir: fileURLToPath(new URL("../../../", import.meta.url)) },
  ...{
    bundle: true,
    format: "esm",
    write: false,
    plugins: [builtPackage],
    footer: { js: "//# sourceURL=playground.js" },
  },
});
export const playground = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

class MemoryStorage extends Map {
  isFull = false;
  get length() {
    return this.size;
  }
  key = (index) => [...this.keys()][index];
  getItem = (key) => this.get(key) ?? null;
  removeItem = (key) => this.delete(key);
  setItem(key, value) {
    if (this.isFull) throw new DOMException("Full", "QuotaExceededError");
    this.set(key, value);
  }
}

/** Gives the next tabs a browser with empty storage. */
export function newBrowser() {
  Object.assign(globalThis, {
    indexedDB: new IDBFactory(),
    localStorage: new MemoryStorage(),
    document: { currentScript: null, baseURI: new URL("../../../www/", import.meta.url).href },
    fetch: async (url) => new Response(readFileSync(url)),
    history: { replaceState: () => (location.hash = "") },
    confirm: () => false,
  });
  newTab();
}

export function newTab() {
  globalThis.sessionStorage = new MemoryStorage();
}

export async function visit(hash = "") {
  globalThis.location = { hash, pathname: "/", search: "" };
  const workspace = new playground.Workspace(new playground.Session());
  await workspace.start();
  await workspace.session.settled();
  return workspace;
}

/** Closes a page as abruptly as a browser may: what it has not written at once is never written. */
export async function close(workspace) {
  const { indexedDB } = globalThis;
  await workspace.session.settled();
  // The user stays if the page asks them to.
  globalThis.indexedDB = undefined;
  const asksToStay = workspace.saveNow();
  if (asksToStay) globalThis.indexedDB = indexedDB;
  await workspace.save();
  globalThis.indexedDB = indexedDB;
  return asksToStay;
}

/** Drops contents by path. Throws what the page would show as a problem. */
export async function drop(workspace, files) {
  await workspace.upload(Object.entries(files).map(([path, content]) => ({ path, file: new File([content], path) })));
  await workspace.session.settled();
}
