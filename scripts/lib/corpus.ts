// The corpus of real OpenCL C programs. They stay under their own licences, so they go to the cache and never into git.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { fillOnce, writeWhole } from "./cache.js";
import { downloadDebian, downloadPython } from "./download.js";
import { cache, root } from "./paths.js";
import { ScriptError, execute } from "./process.js";

export interface CorpusProgram {
  /** `package/program`. */
  id: string;
  path: string;
  options: string;
}

interface Package {
  source: "apt" | "pip";
  name: string;
  version: string;
  root: string;
  drop_includes: boolean;
  programs: { name: string; parts: string[]; options: string; sha256: string }[];
}

export const corpusFixtures: string = join(root, "tests/fixtures/corpus");
const folder = join(cache, "corpus");
/** Holds what `fetchCorpus` returns, as JSON, for the tools written in Rust. */
export const corpusIndex: string = join(folder, "index.json");
/** The same for `fetchExtraPrograms`. */
export const extraIndex: string = join(folder, "index-extra.json");

/** Downloads what the cache lacks, with `apt-get` and `pip`. Packages are unpacked, never installed or run. */
export function fetchCorpus(): Promise<CorpusProgram[]> {
  return fetchPrograms("manifest.json", corpusIndex);
}

/** Programs of further projects, which only the register estimate is fitted to. */
export function fetchExtraPrograms(): Promise<CorpusProgram[]> {
  return fetchPrograms("manifest-extra.json", extraIndex);
}

async function fetchPrograms(manifest: string, index: string): Promise<CorpusProgram[]> {
  const { packages } = JSON.parse(readFileSync(join(corpusFixtures, manifest), "utf8")) as { packages: Package[] };
  const programs: CorpusProgram[] = [];
  for (const each of packages) programs.push(...layOut(each, join(await unpack(each), each.root)));
  writeWhole(index, JSON.stringify(programs, null, 1));
  return programs;
}

function unpack({ source, name, version }: Package): Promise<string> {
  return fillOnce(join(folder, "packages", `${name}_${version}`.replace(/[^\w.-]/g, "_")), async (work) => {
    const tree = join(work, "tree");
    if (source === "apt") await execute("dpkg", ["--extract", downloadDebian(name, version, work), tree]);
    else unzip(await downloadPython(name, version, "wheel", work), tree);
    return tree;
  });
}

function unzip(archive: string, tree: string): void {
  for (const [path, bytes] of Object.entries(unzipSync(readFileSync(archive)))) {
    if (path.endsWith("/") || path.split("/").includes("..")) continue;
    mkdirSync(dirname(join(tree, path)), { recursive: true });
    writeFileSync(join(tree, path), bytes);
  }
}

/** Text is Latin-1 here, so that each character is a byte. */
function layOut({ name, programs, drop_includes }: Package, packageRoot: string): CorpusProgram[] {
  const files = new Map<string, string>();
  const read = (file: string): string => {
    const text = files.get(file) ?? readFileSync(join(packageRoot, file), "latin1");
    files.set(file, text);
    return text;
  };
  const isPinned = (text: string, hash: string): boolean =>
    createHash("sha256").update(text, "latin1").digest("hex").startsWith(hash);

  return programs.map((program) => {
    const id = `${name}/${program.name}`;
    const path = join(folder, "programs", `${id}.cl`);
    if (!existsSync(path) || !isPinned(readFileSync(path, "latin1"), program.sha256)) {
      const whole = program.parts.map((part) => readPart(part, read)).join("\n");
      const text = drop_includes ? whole.replace(/^#include [^\n]*/gm, "") : whole;
      if (!isPinned(text, program.sha256)) throw new ScriptError(`${id} is not the text that the manifest pins`);
      writeWhole(path, text, "latin1");
    }
    const quotedRoot = /\s/.test(packageRoot) ? `"${packageRoot}"` : packageRoot;
    return { id, path, options: program.options.replaceAll("{root}", quotedRoot) };
  });
}

/** `FILE`, or `FILE#MARKER` for the shortest string that holds the marker in a Python file or a binary. */
function readPart(part: string, read: (file: string) => string): string {
  const [file = part, marker] = part.split(/#(.*)/s);
  if (marker === undefined) return read(file);
  const strings = read(file).split(file.endsWith(".py") ? /"""|'''/ : "\0");
  const [shortest] = strings
    .filter((text) => text.includes(marker))
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  if (shortest === undefined) throw new ScriptError(`no string in ${file} holds "${marker}"`);
  return shortest;
}
