// The corpus of real OpenCL C, WGSL and CUDA programs. They stay under their own licences, so they go to the cache and never into git.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { fillOnce, writeWhole } from "./cache.js";
import { downloadCrate, downloadDebian, downloadNpm, downloadPython, downloadSdist } from "./download.js";
import { cache, root } from "./paths.js";
import { ScriptError, execute } from "./process.js";

export interface CorpusProgram {
  /** `package/program`. */
  id: string;
  path: string;
  options: string;
  /** The instances of CUDA's template kernels that a host program would ask for. */
  instantiate?: string[] | undefined;
}

interface Package {
  source: "apt" | "pip" | keyof typeof TAR_DOWNLOADS;
  name: string;
  version: string;
  root: string;
  /** Of the programs that are written out. By default `cl`. */
  extension?: string;
  /** Whether each program stays beside the files that it imports. */
  in_place?: boolean;
  drop_includes: boolean;
  programs: { name: string; parts: string[]; options: string; instantiate?: string[]; sha256: string }[];
}

const TAR_DOWNLOADS = { crate: downloadCrate, npm: downloadNpm, sdist: downloadSdist };

export const corpusFixtures: string = join(root, "tests/fixtures/corpus");
const folder = join(cache, "corpus");
/** Holds what `fetchCorpus` returns, as JSON, for the tools written in Rust. */
export const corpusIndex: string = join(folder, "index.json");

/** Downloads what the cache lacks, with `apt-get` and `pip`. Packages are unpacked, never installed or run. */
export function fetchCorpus(): Promise<CorpusProgram[]> {
  return fetchPrograms("manifest.json", corpusIndex);
}

/** Programs of further projects, which only the register estimate is fitted to. */
export function fetchExtraPrograms(): Promise<CorpusProgram[]> {
  return fetchPrograms("manifest-extra.json", join(folder, "index-extra.json"));
}

/** CLBlast's kernels, with many configurations of its matrix product. */
export function fetchClblast(): Promise<CorpusProgram[]> {
  return fetchPrograms("manifest-clblast.json", join(folder, "index-clblast.json"));
}

/** Compute shaders in each dialect of WGSL. These also need `cargo` and `npm`. */
export function fetchWgslCorpus(): Promise<CorpusProgram[]> {
  return fetchPrograms("manifest-wgsl.json", join(folder, "index-wgsl.json"));
}

/** CUDA programs, for which `nvcc.jsonl` has nvcc's answers. These also need `cargo`. */
export function fetchCudaCorpus(): Promise<CorpusProgram[]> {
  return fetchPrograms("manifest-cuda.json", join(folder, "index-cuda.json"));
}

async function fetchPrograms(manifest: string, index: string): Promise<CorpusProgram[]> {
  const { packages } = JSON.parse(readFileSync(join(corpusFixtures, manifest), "utf8")) as { packages: Package[] };
  const roots = new Map<string, string>();
  for (const each of packages) roots.set(`${each.name}@${each.version}`, join(await unpack(each), each.root));
  const programs = packages.flatMap((each) => layOut(each, roots));
  writeWhole(index, JSON.stringify(programs, null, 1));
  return programs;
}

/** Where a package of a corpus is, once that is fetched. */
export function unpackedPackage(name: string, version: string): string {
  return join(folder, "packages", `${name}_${version}`.replace(/[^\w.-]/g, "_"));
}

/** Downloads a package, unless the cache has it, and gives its folder. */
export function unpack({ source, name, version }: Pick<Package, "source" | "name" | "version">): Promise<string> {
  return fillOnce(unpackedPackage(name, version), async (work) => {
    const tree = join(work, "tree");
    if (source === "apt") await execute("dpkg", ["--extract", downloadDebian(name, version, work), tree]);
    else if (source === "pip") unzip(await downloadPython(name, version, "wheel", work), tree);
    else await untar(await TAR_DOWNLOADS[source](name, version, work), tree);
    return tree;
  });
}

/** Unpacks the contents of the archive's one folder. */
async function untar(archive: string, tree: string): Promise<void> {
  mkdirSync(tree);
  await execute("tar", ["-xf", archive, "-C", tree, "--strip-components=1"]);
}

function unzip(archive: string, tree: string): void {
  for (const [path, bytes] of Object.entries(unzipSync(readFileSync(archive)))) {
    if (path.endsWith("/") || path.split("/").includes("..")) continue;
    mkdirSync(dirname(join(tree, path)), { recursive: true });
    writeFileSync(join(tree, path), bytes);
  }
}

/** Text is Latin-1 here, so that each character is a byte. `roots` has the folder of each `NAME@VERSION`. */
function layOut(own: Package, roots: Map<string, string>): CorpusProgram[] {
  const { name, programs, drop_includes, in_place, extension = "cl" } = own;
  const packageRoot = roots.get(`${name}@${own.version}`)!;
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
    const path = in_place ? join(packageRoot, ...program.parts) : join(folder, "programs", `${id}.${extension}`);
    if (!existsSync(path) || !isPinned(readFileSync(path, "latin1"), program.sha256)) {
      const whole = program.parts.map((part) => readPart(part, read)).join("\n");
      const text = drop_includes ? whole.replace(/^#include [^\n]*/gm, "") : whole;
      if (!isPinned(text, program.sha256)) throw new ScriptError(`${id} is not the text that the manifest pins`);
      writeWhole(path, text, "latin1");
    }
    const options = program.options.replace(/\{(root|[\w-]+@[\w.]+)\}/g, (_, key: string) => {
      const path = roots.get(key) ?? packageRoot;
      return /\s/.test(path) ? `"${path}"` : path;
    });
    return { id, path, options, instantiate: program.instantiate };
  });
}

/** `FILE`, or `FILE#MARKER` for the shortest string that holds the marker in a Python file, a JavaScript file or a binary. */
function readPart(part: string, read: (file: string) => string): string {
  const [file = part, marker] = part.split(/#(.*)/s);
  if (marker === undefined) return read(file);
  const strings = read(file).split(file.endsWith(".py") ? /"""|'''/ : file.endsWith(".js") ? /(?<!\\)`/ : "\0");
  const [shortest] = strings
    .filter((text) => text.includes(marker))
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  if (shortest === undefined) throw new ScriptError(`no string in ${file} holds "${marker}"`);
  return shortest;
}
