// Turns the files and folders that the user brings into a setup. They are read here, and sent nowhere.

import type { Profile } from "clscope";
import { parseLaunch, readSource, setupFromLaunch, type Engine, type Setup } from "clscope/element";
import { setupFromText, setupToText } from "./stored.js";

const MAX_FILES = 2000;
const MAX_TOTAL_BYTES = 64 << 20;
const HEADER = /\.(h|hh|hpp|clh|inc|inl|def)$/i;
const PROGRAM = /\.(cl|ocl|clc|opencl|wgsl|hsaco|co)$/i;
const DATA = /\.(csv|tsv|npy|raw|xlsx)$/i;
const CLINFO = /\bCL_DEVICE_MAX_COMPUTE_UNITS"?[\s:]+\d|\bMax\scompute\sunits[\s:]+\d|^Number of platforms:?\s+\d/m;
/** A file with none of these is no compiler's output. */
const MAY_BE_LOG = /ptxas|nvlink|Used\s\d|VGPRs:|NumVgprs:|amdhsa/;
const LOG_LANGUAGES = ["ptxas-log", "amd-remarks", "amd-listing"];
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
  /** The devices in clinfo's output, one of which is in `choices`. */
  profiles?: Profile[];
  problems: string[];
}

/** The open program. It asks for the files that are `missing`. */
export interface Open {
  fileName: string;
  kernelNames: string[];
  missing: string[];
}

const baseName = (path: string): string => path.replace(/.*[/\\]/, "");

/** A project's folder holds much else, so only what a kernel can be made of is taken. */
const isWanted = (path: string): boolean => (PROGRAM.test(path) || HEADER.test(path)) && !UNWANTED_FOLDER.test(path);

/** Pasted text that describes a device, and so does not belong in the editor. */
export function pasted(text: string): Upload | undefined {
  const path = "The pasted text";
  return CLINFO.test(text) && !HAS_KERNEL.test(text) ? { path, file: new File([text], path) } : undefined;
}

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
type Settings = Partial<Setup> & { file?: string; profiles?: Profile[] };

function readLaunch(text: string): Settings {
  const launch = parseLaunch(text);
  const given = { ...setupFromLaunch(launch), source: launch.source ?? "", fileName: launch.fileName ?? "kernel.cl" };
  const { source, fileName, ...choices } = setupFromText(setupToText(given));
  return source ? { ...choices, source, fileName } : { ...choices, file: String(launch.file ?? "") };
}

async function readDevices(text: string, engine: Engine): Promise<Settings> {
  const [taken, profiles] = await Promise.all([engine.importProfile(text), engine.importProfiles(text)]);
  return { device: profiles.find(({ id }) => id === taken.id) ?? taken, profiles };
}

/** The names of the kernels in what a vendor's compiler printed. Other files give nothing. */
async function loggedKernels(path: string, text: string, engine: Engine): Promise<string[] | undefined> {
  if (PROGRAM.test(path) || HEADER.test(path) || !MAY_BE_LOG.test(text)) return undefined;
  const { language, kernelNames, diagnostics } = await engine.inspect(text, { device: "webgpu-baseline" });
  if (!language) throw new Error(`${path} cannot be used: ${diagnostics[0]?.message}`);
  return LOG_LANGUAGES.includes(language) ? kernelNames : undefined;
}

/** What a launch, a device profile or the output of clinfo sets. Other files give nothing. */
async function readSettings(path: string, text: string, engine: Engine): Promise<Settings | undefined> {
  const isClinfo = CLINFO.test(text) && !HAS_KERNEL.test(text) && !HEADER.test(path);
  if (!isClinfo && !/\.json$/i.test(path)) return undefined;
  const isLaunch = !isClinfo && LAUNCH.test(text);
  try {
    return isLaunch ? readLaunch(text) : await readDevices(text, engine);
  } catch (error) {
    const verdict = isLaunch ? "cannot be used." : "is neither a launch nor a device profile:";
    throw new Error(`${path} ${verdict} ${(error as Error).message}`, { cause: error });
  }
}

/**
 * Reads `uploads`, and takes the first that defines a kernel for the program and the others for its includes. The files
 * that the open program asks for count as headers. If it comes again, it stays the program.
 */
export async function bring(uploads: Upload[], engine: Engine, open: Open): Promise<Brought> {
  if (!uploads.length) throw new Error("There is no OpenCL C or WGSL file in that folder.");
  if (uploads.length > MAX_FILES)
    throw new Error(`That is more than ${MAX_FILES} files. Choose the kernels' own folder.`);
  if (uploads.length > 1 && uploads.reduce((sum, { file }) => sum + file.size, 0) > MAX_TOTAL_BYTES) {
    throw new Error(`Those files are too large together: the limit is ${MAX_TOTAL_BYTES >> 20} MiB.`);
  }
  const sources: [string, string | Uint8Array][] = [];
  const problems: string[] = [];
  let choices: Settings = {};
  let log: { fileName: string; source: string; kernels: string[] } | undefined;
  for (const { path, file } of uploads.toSorted((a, b) => a.path.localeCompare(b.path))) {
    try {
      if (DATA.test(path)) throw new Error(`${path} holds data. Give it to a buffer with Load…, under Run.`);
      const content = await readSource(file, engine);
      const settings = typeof content === "string" && (await readSettings(path, content, engine));
      const kernels = typeof content === "string" && !settings && (await loggedKernels(path, content, engine));
      if (settings) choices = { ...choices, ...settings };
      else if (kernels) log = { fileName: path, source: content, kernels };
      else sources.push([path, content]);
    } catch (error) {
      problems.push((error as Error).message);
    }
  }
  const definesKernel = (content: string | Uint8Array): boolean =>
    typeof content !== "string" || HAS_KERNEL.test(content);
  const isSupply = sources.every(([path]) => HEADER.test(path) || open.missing.includes(path));
  const programs = isSupply ? [] : sources.filter(([path]) => !HEADER.test(path));
  const { source, fileName = "", includes: inline, file = "", profiles, ...rest } = choices;
  const named = programs.find(([path]) => baseName(path) === baseName(file || open.fileName));
  const first = source ? undefined : (named ?? programs.find(([, content]) => definesKernel(content)) ?? programs[0]);
  const main = first ? { fileName: first[0], source: first[1] } : source ? { fileName, source } : undefined;
  const others = sources.filter((entry): entry is [string, string] => entry !== first && typeof entry[1] === "string");
  const brought = { main, includes: { ...inline, ...Object.fromEntries(others) }, choices: rest, profiles, problems };
  if (!log) return brought;
  // A log is about the source that it comes with, or the open one if it has those kernels. Otherwise it stands alone.
  const hasSource = main || log.kernels.some((name) => open.kernelNames.includes(name));
  return hasSource
    ? { ...brought, choices: { ...rest, ptxasLog: log.source } }
    : { ...brought, main: { fileName: log.fileName, source: log.source } };
}
