// The files that an embed's source or launch names: headers, modules and data. They come only from the same server.

import { fileValue, namesFile } from "../../data/file-value.js";
import { messageOf } from "../../errors.js";
import type { Engine } from "../engine.js";
import { readSource } from "../parts/files.js";
import { withDataFiles } from "../project/data-files.js";
import { inspectOptions, type Setup } from "../setup.js";
import { fetchFile } from "./fetch.js";

const MAX_REQUESTS = 128;

async function fetchBeside(path: string, base: URL): Promise<File> {
  const url = new URL(path, base);
  if (path.includes(":") || url.origin !== base.origin) throw new Error("It must be a path on the same server.");
  // A kernel may be a stranger's upload, so outside its own folder it gets no use of the reader's cookies.
  const isBeside = url.href.startsWith(new URL(".", base).href);
  const file = await fetchFile(url, isBeside ? {} : { credentials: "omit" });
  // Many servers answer any unknown path with their front page.
  if (file.type.startsWith("text/html") && /^\s*</.test(await file.text())) throw new Error("It is a web page.");
  return file;
}

/** The text of the header at `path`, or `undefined` if it cannot be had. The compiler then reports the `#include`. */
async function fetchHeader(path: string, source: URL, engine: Engine): Promise<string | undefined> {
  try {
    const text = await readSource(await fetchBeside(path, source), engine);
    return typeof text === "string" ? text : undefined;
  } catch {
    return undefined;
  }
}

/** Adds the headers and modules of the source at `url`. The compiler says where it looks for each, and in what order. */
export async function withHeaders(setup: Setup, url: URL, engine: Engine): Promise<Setup> {
  const includes = { ...setup.includes };
  const tried = new Set<string>();

  /** Fetches the first header that the compiler asks for and the server has. Returns whether there was one. */
  async function addNext(): Promise<boolean> {
    const probed: string[] = [];
    const readFile = (path: string): undefined => void probed.push(path);
    const options = inspectOptions({ ...setup, includes, ptxasLog: undefined });
    const { diagnostics, language } = await engine.inspect(setup.source, { ...options, readFile });
    const missing = diagnostics.flatMap(({ missing }) => (missing?.kind === "header" ? missing.name : []));
    if (!missing.length) return false;
    // WGSL's linker also probes for files that few projects have, such as Cargo.toml.
    for (const path of language === "wgsl" ? [...missing, ...probed] : probed) {
      if (tried.has(path) || tried.size === MAX_REQUESTS) continue;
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

/** Adds the bytes of the data files that the launch at `url` names, and the text of its reference. */
export async function withData<T extends Partial<Setup>>(given: T, url: URL, engine: Engine): Promise<T> {
  const reference = given.expect?.reference;
  if (namesFile(reference)) {
    const source = String(await readSource(await fetchBeside(reference.file, url), engine));
    given = { ...given, expect: { ...given.expect, reference: { source, fileName: reference.file } } };
  }
  const files = new Map<string, Uint8Array | undefined>();
  const { args, expect } = given;
  withDataFiles({ args, expect }, (file) => void files.set(file, undefined));
  if (files.size > MAX_REQUESTS) throw new Error(`The launch names more than ${MAX_REQUESTS} data files.`);
  for (const file of files.keys()) {
    try {
      files.set(file, (await fileValue(await fetchBeside(file, url))).bytes);
    } catch (error) {
      throw new Error(`The data file ${file} cannot be used. ${messageOf(error)}`, { cause: error });
    }
  }
  return { ...given, ...withDataFiles({ args, expect }, (file) => files.get(file)) };
}
