// Turns the files and folders that the user brings into a setup. They are read here, and sent nowhere.

import { parseLaunch, readSource, setupFromLaunch, type Engine, type Setup } from "clscope/element";
import { setupFromText, setupToText } from "./stored.js";

const MAX_FILES = 2000;
const MAX_TOTAL_BYTES = 64 << 20;
const HEADER = /\.(h|hh|hpp|clh|inc|inl|def)$/i;
const PROGRAM = /\.(cl|ocl|clc|opencl|wgsl|hsaco|co)$/i;
const DATA = /\.(csv|tsv|npy|raw|xlsx)$/i;
const CLINFO = /^\[\S+\]\s+CL_DEVICE_NAME\s|"online"\s*:\s*\[|^Number of platforms\s+\d/m;
const LAUNCH = /\b(global|steps|args)["']?\s*:/;
const HAS_KERNEL = /\b(__)?kernel\s+(void|__attribute__)|@compute\b/;
const UNWANTED_FOLDER = /(^|\/)(\.[^/]*|node_modules)(\/|$)/;

export interface Upload {
  path: string;
  file: File;
}

/** What a batch of files held. `problems` are about the files that were passed over. */
export interface Brought {
  /** Absent if there were only headers or settings, which then apply to the program that is open. */
  main?: Pick<Setup, "source" | "fileName">;
  includes: Record<string, string>;
  choices: Partial<Setup>;
  problems: string[];
}

const baseName = (path: string): string => path.replace(/.*[/\\]/, "");

/** A project's folder holds much else, so only what a kernel can be made of is taken. */
const isWanted = (path: string): boolean => (PROGRAM.test(path) || HEADER.test(path)) && !UNWANTED_FOLDER.test(path);

/** The files of a file input. Paths in a chosen folder start below it. */
export function chosen(files: File[]): Upload[] {
  return files.flatMap((file) => {
    const path = file.webkitRelativePath.replace(/^[^/]*\//, "");
    return !path || isWanted(path) ? { path: path || file.name, file } : [];
  });
}

async function* walk(folder: FileSystemDirectoryEntry, prefix: string): AsyncGenerator<Upload> {
  const reader = folder.createReader();
  const nextBatch = (): Promise<FileSystemEntry[]> =>
    new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await nextBatch(); batch.length; batch = await nextBatch()) {
    for (const entry of batch) {
      const path = prefix + entry.name;
      if (entry.isDirectory && !UNWANTED_FOLDER.test(path)) yield* walk(entry as FileSystemDirectoryEntry, `${path}/`);
      if (entry.isFile && isWanted(path)) {
        yield {
          path,
          file: await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
        };
      }
    }
  }
}

/** The files of a drop. Call it during the event, after which browsers empty `transfer`. */
export async function dropped(transfer: DataTransfer): Promise<Upload[]> {
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const uploads: Upload[] = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) {
      for await (const upload of walk(entry as FileSystemDirectoryEntry, items.length > 1 ? `${entry.name}/` : "")) {
        if (uploads.push(upload) > MAX_FILES) return uploads;
      }
    } else if (file) uploads.push({ path: file.name, file });
  }
  return uploads;
}

/** What a file of settings chooses. `file` is the source that a launch names. */
type Settings = Partial<Setup> & { file?: string };

function readLaunch(text: string): Settings {
  const launch = parseLaunch(text);
  const given = { ...setupFromLaunch(launch), source: launch.source ?? "", fileName: launch.fileName ?? "kernel.cl" };
  const { source, fileName, ...choices } = setupFromText(setupToText(given));
  return source ? { ...choices, source, fileName } : { ...choices, file: String(launch.file ?? "") };
}

/** What a launch, a device profile, or the output of clinfo or ptxas sets. Other files give nothing. */
async function readSettings(path: string, text: string, engine: Engine): Promise<Settings | undefined> {
  if (/^ptxas info/m.test(text)) return { ptxasLog: text };
  if (!CLINFO.test(text) && !/\.json$/i.test(path)) return undefined;
  const isLaunch = LAUNCH.test(text);
  try {
    return isLaunch ? readLaunch(text) : { device: await engine.importProfile(text) };
  } catch (error) {
    const verdict = isLaunch ? "cannot be used." : "is neither a launch nor a device profile:";
    throw new Error(`${path} ${verdict} ${(error as Error).message}`, { cause: error });
  }
}

/**
 * Reads `uploads`, and takes the first that defines a kernel for the program and the others for its includes. The open
 * program, `openName`, asks for the files that are `missing`, so those count as headers. If it comes again, it stays the program.
 */
export async function bring(uploads: Upload[], engine: Engine, openName: string, missing: string[]): Promise<Brought> {
  if (!uploads.length) throw new Error("There is no OpenCL C or WGSL file in that folder.");
  if (uploads.length > MAX_FILES)
    throw new Error(`That is more than ${MAX_FILES} files. Choose the kernels' own folder.`);
  if (uploads.length > 1 && uploads.reduce((sum, { file }) => sum + file.size, 0) > MAX_TOTAL_BYTES) {
    throw new Error(`Those files are too large together: the limit is ${MAX_TOTAL_BYTES >> 20} MiB.`);
  }
  const sources: [string, string | Uint8Array][] = [];
  const problems: string[] = [];
  let choices: Settings = {};
  for (const { path, file } of uploads.toSorted((a, b) => a.path.localeCompare(b.path))) {
    try {
      if (DATA.test(path)) throw new Error(`${path} holds data. Give it to a buffer with Load…, under Run.`);
      const content = await readSource(file, engine);
      const settings = typeof content === "string" && (await readSettings(path, content, engine));
      if (settings) choices = { ...choices, ...settings };
      else sources.push([path, content]);
    } catch (error) {
      problems.push((error as Error).message);
    }
  }
  const definesKernel = (content: string | Uint8Array): boolean =>
    typeof content !== "string" || HAS_KERNEL.test(content);
  const isSupply = sources.every(([path]) => HEADER.test(path) || missing.includes(path));
  const programs = isSupply ? [] : sources.filter(([path]) => !HEADER.test(path));
  const { source, fileName = "", includes: inline, file = "", ...rest } = choices;
  const named = programs.find(([path]) => baseName(path) === baseName(file || openName));
  const first = source ? undefined : (named ?? programs.find(([, content]) => definesKernel(content)) ?? programs[0]);
  const main = first ? { fileName: first[0], source: first[1] } : source ? { fileName, source } : undefined;
  const others = sources.filter((entry): entry is [string, string] => entry !== first && typeof entry[1] === "string");
  return { main, includes: { ...inline, ...Object.fromEntries(others) }, choices: rest, problems };
}
