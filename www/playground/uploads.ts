// Turns the files that the user brings into changes to the setup. They are read here, and sent nowhere.
//
// Each file is a source or header, a compiler's log, or settings: a launch, a device profile or clinfo's output.

import type { Profile } from "clscope";
import { parseLaunch, readSource, setupFromLaunch, type Engine, type Setup } from "clscope/element";
import {
  DATA_NAME,
  DEFINES_KERNEL,
  HAS_LAUNCH_FIELD,
  HEADER_NAME,
  isClinfo,
  MAY_BE_LOG,
  PROGRAM_NAME,
} from "./file-kinds.js";
import { MAX_FILES, type Upload } from "./gather.js";
import { checkedSetup } from "./stored.js";

const MAX_TOTAL_BYTES = 64 << 20;
const LOG_LANGUAGES = ["ptxas-log", "amd-remarks", "amd-listing"];

/** What a batch of files changes. */
export interface UploadResult {
  /** The new program. Absent if there were only headers or settings, which then apply to the program that is open. */
  main?: Pick<Setup, "source" | "fileName">;
  includes: Record<string, string>;
  choices: Partial<Setup>;
  /** The devices in clinfo's output, one of which is in `choices`. */
  profiles?: Profile[];
  /** A message for each file that was passed over. */
  problems: string[];
}

export interface OpenProgram {
  fileName: string;
  kernelNames: string[];
  /** The names that its diagnostics ask for, such as headers that were not found. */
  missing: string[];
}

interface SourceFile {
  path: string;
  /** Text, or the bytes of a code object. */
  content: string | Uint8Array;
}

/** A batch of files, read and sorted by kind. */
interface Batch {
  sources: SourceFile[];
  settings: Settings;
  /** What a vendor's compiler printed. */
  log?: { path: string; text: string; kernelNames: string[] };
  problems: string[];
}

const baseName = (path: string): string => path.replace(/.*[/\\]/, "");

/** What a file of settings chooses. `file` is the source that a launch names. */
type Settings = Partial<Setup> & { file?: string; profiles?: Profile[] };

function readLaunch(text: string): Settings {
  const launch = parseLaunch(text);
  const given = { ...setupFromLaunch(launch), source: launch.source ?? "", fileName: launch.fileName ?? "kernel.cl" };
  const { source, fileName, ...choices } = checkedSetup(given);
  return source ? { ...choices, source, fileName } : { ...choices, file: String(launch.file ?? "") };
}

async function readDevices(text: string, engine: Engine): Promise<Settings> {
  const [taken, profiles] = await Promise.all([engine.importProfile(text), engine.importProfiles(text)]);
  return { device: profiles.find(({ id }) => id === taken.id) ?? taken, profiles };
}

/** The names of the kernels in what a vendor's compiler printed. Other files give nothing. */
async function loggedKernels(path: string, text: string, engine: Engine): Promise<string[] | undefined> {
  if (PROGRAM_NAME.test(path) || HEADER_NAME.test(path) || !MAY_BE_LOG.test(text)) return undefined;
  const { language, kernelNames, diagnostics } = await engine.inspect(text, { device: "webgpu-baseline" });
  if (!language) throw new Error(`${path} cannot be used: ${diagnostics[0]?.message}`);
  return LOG_LANGUAGES.includes(language) ? kernelNames : undefined;
}

/** What a launch, a device profile or the output of clinfo sets. Other files give nothing. */
async function readSettings(path: string, text: string, engine: Engine): Promise<Settings | undefined> {
  const isFromClinfo = isClinfo(text) && !HEADER_NAME.test(path);
  if (!isFromClinfo && !/\.json$/i.test(path)) return undefined;
  const isLaunch = !isFromClinfo && HAS_LAUNCH_FIELD.test(text);
  try {
    return isLaunch ? readLaunch(text) : await readDevices(text, engine);
  } catch (error) {
    const verdict = isLaunch ? "cannot be used." : "is neither a launch nor a device profile:";
    throw new Error(`${path} ${verdict} ${(error as Error).message}`, { cause: error });
  }
}

function checkLimits(uploads: Upload[]): void {
  if (!uploads.length) throw new Error("There is no OpenCL C or WGSL file in that folder.");
  if (uploads.length > MAX_FILES)
    throw new Error(`That is more than ${MAX_FILES} files. Choose the kernels' own folder.`);
  if (uploads.length > 1 && uploads.reduce((sum, { file }) => sum + file.size, 0) > MAX_TOTAL_BYTES) {
    throw new Error(`Those files are too large together: the limit is ${MAX_TOTAL_BYTES >> 20} MiB.`);
  }
}

async function addToBatch(batch: Batch, { path, file }: Upload, engine: Engine): Promise<void> {
  if (DATA_NAME.test(path)) throw new Error(`${path} holds data. Give it to a buffer with Load…, under Run.`);
  const content = await readSource(file, engine);
  if (typeof content === "string") {
    const settings = await readSettings(path, content, engine);
    if (settings) return void Object.assign(batch.settings, settings);
    const kernelNames = await loggedKernels(path, content, engine);
    if (kernelNames) return void (batch.log = { path, text: content, kernelNames });
  }
  batch.sources.push({ path, content });
}

/**
 * The file to compile: the one called `preferredName`, or else the first that defines a kernel. There is none if all are
 * headers or files that the open program asks for.
 */
function chooseMain(sources: SourceFile[], preferredName: string, open: OpenProgram): SourceFile | undefined {
  const programs = sources.filter(({ path }) => !HEADER_NAME.test(path));
  if (programs.every(({ path }) => open.missing.includes(path))) return undefined;
  return (
    programs.find(({ path }) => baseName(path) === baseName(preferredName)) ??
    programs.find(({ content }) => typeof content !== "string" || DEFINES_KERNEL.test(content)) ??
    programs[0]
  );
}

/** Reads `uploads`, and takes one source for the program and the others for its includes. */
export async function readUploads(uploads: Upload[], engine: Engine, open: OpenProgram): Promise<UploadResult> {
  checkLimits(uploads);
  const batch: Batch = { sources: [], settings: {}, problems: [] };
  for (const upload of uploads.toSorted((a, b) => a.path.localeCompare(b.path))) {
    await addToBatch(batch, upload, engine).catch((error: Error) => batch.problems.push(error.message));
  }
  const { sources, settings, log, problems } = batch;
  const {
    source: launchSource,
    fileName = "",
    file: launchFile,
    includes: launchIncludes,
    profiles,
    ...choices
  } = settings;

  const mainFile = launchSource ? undefined : chooseMain(sources, launchFile || open.fileName, open);
  let main = mainFile && { fileName: mainFile.path, source: mainFile.content };
  if (launchSource) main = { fileName, source: launchSource };

  const others = sources.filter((file) => file !== mainFile && typeof file.content === "string");
  const includes = {
    ...launchIncludes,
    ...Object.fromEntries(others.map(({ path, content }) => [path, content as string])),
  };

  // A log is about the source that it comes with, or the open one if that has its kernels. Otherwise it stands alone.
  if (log) {
    const hasSource = main || log.kernelNames.some((name) => open.kernelNames.includes(name));
    if (hasSource) choices.ptxasLog = log.text;
    else main = { fileName: log.path, source: log.text };
  }
  return { main, includes, choices, profiles, problems };
}
