// An embed's headers and modules, from the server that has its source.

import type { Engine } from "../engine.js";
import { readSource } from "../parts/files.js";
import { inspectOptions, type Setup } from "../setup.js";
import { fetchFile } from "./fetch.js";

const MAX_HEADER_REQUESTS = 128;

/** The text of the header at `path`, or `undefined` if it cannot be had. The compiler then reports the `#include`. */
async function fetchHeader(path: string, source: URL, engine: Engine): Promise<string | undefined> {
  try {
    const url = new URL(path, source);
    if (path.includes(":") || url.origin !== source.origin) return undefined;
    // A kernel may be a stranger's upload, so outside its own folder it gets no use of the reader's cookies.
    const isBeside = url.href.startsWith(new URL(".", source).href);
    const file = await fetchFile(url, isBeside ? {} : { credentials: "omit" });
    // Many servers answer any unknown path with their front page.
    if (file.type.startsWith("text/html") && /^\s*</.test(await file.text())) return undefined;
    const text = await readSource(file, engine);
    return typeof text === "string" ? text : undefined;
  } catch {
    return undefined;
  }
}

/** Adds the headers of the source at `url`. The compiler says where it looks for each, and in what order. */
export async function withHeaders(setup: Setup, url: URL, engine: Engine): Promise<Setup> {
  const { source } = setup;
  const includes = { ...setup.includes };
  const tried = new Set<string>();

  /** Fetches the first header that the compiler asks for and the server has. Returns whether there was one. */
  async function addNext(): Promise<boolean> {
    const wanted = new Set<string>();
    const readFile = (path: string): undefined => void wanted.add(path);
    await engine.inspect(source, { ...inspectOptions({ ...setup, includes, ptxasLog: undefined }), readFile });
    for (const path of wanted) {
      if (tried.has(path) || tried.size === MAX_HEADER_REQUESTS) continue;
      tried.add(path);
      const text = await fetchHeader(path, url, engine);
      if (text === undefined) continue;
      includes[path] = text;
      return true;
    }
    return false;
  }

  // One at a time, since a header's macros can change what is included after it.
  while (await addNext());
  return { ...setup, includes };
}
