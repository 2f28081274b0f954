// Reads the files that the user brings, and sorts them by kind. They are sent nowhere. `placing.ts` puts them in a project.

import type { Launch, Profile, TunableLaunch } from "clscope";
import {
  fileValue,
  isDataFile,
  parseLaunch,
  readSource,
  setupFromLaunch,
  setupFromTunable,
  type DataFile,
  type Engine,
  type Project,
  type Setup,
} from "clscope/element";
import {
  baseName,
  HAS_LAUNCH_FIELD,
  HEADER_NAME,
  isClinfo,
  IS_T1,
  isTextTable,
  MANIFEST_NAME,
  MAY_BE_LOG,
  PROGRAM_NAME,
  SCRIPT_NAME,
} from "./file-kinds.js";
import { MAX_FILES, type Upload } from "./gather.js";
import { checkedSetup } from "./stored.js";

const MAX_TOTAL_BYTES = 64 << 20;
const MAX_LAUNCH_BYTES = 128 << 20;
/** JSON this large is a launch with its data, which a source's limit must not stop. */
const LARGE_JSON_BYTES = 16 << 20;
const LOG_LANGUAGES = ["ptxas-log", "amd-remarks", "amd-listing"];

export interface SourceFile {
  path: string;
  /** Text, or the bytes of a code object. */
  content: string | Uint8Array;
}

/** The files of one drop. */
export interface Batch {
  sources: SourceFile[];
  /** What a launch chooses. `file` is the source that it is for, if it names one. */
  launch?: { file?: string; choices: Partial<Setup> };
  /** A launch with `tune`, or a T1 file as one. It becomes `launch` once its source is known. */
  tunable?: { path: string; launch: TunableLaunch };
  /** The devices of each profile or clinfo report, and the one of them to report on. */
  devices: { all: Profile[]; taken: Profile }[];
  /** What vendors' compilers printed. */
  logs: { path: string; text: string; kernelNames: string[] }[];
  data: DataFile[];
  /** A message for each file that was passed over. */
  problems: string[];
}

function addLaunch(batch: Batch, launch: Launch): void {
  const given = { ...setupFromLaunch(launch), source: launch.source ?? "", fileName: launch.fileName ?? "kernel.cl" };
  const { source, fileName, includes = {}, ...choices } = checkedSetup(given);
  if (source) batch.sources.push({ path: fileName, content: source });
  for (const [path, content] of Object.entries(includes)) batch.sources.push({ path, content });
  batch.launch = { file: source ? fileName : launch.file && String(launch.file), choices };
}

/** Its source is its own, or the file that it names, or else the only program that came with it, or else the open one. */
async function addTunable(
  batch: Batch,
  { file = "", ...launch }: TunableLaunch,
  open: Project,
  engine: Engine,
): Promise<void> {
  const opened = Object.entries(open.files).map(([path, content]) => ({ path, content }));
  const own =
    launch.source === undefined ? undefined : { path: launch.fileName ?? "kernel.cl", content: launch.source };
  const { path, content } = own ??
    [...batch.sources, ...opened].find((source) => baseName(source.path) === baseName(file)) ??
    batch.sources.find((source) => PROGRAM_NAME.test(source.path)) ?? {
      path: open.main,
      content: open.files[open.main],
    };
  const kernel = /\w+(?=\s*(<|$))/.exec(launch.kernel ?? "")?.[0] ?? "";
  if (typeof content !== "string" || !content.includes(kernel))
    throw new Error(`It is for the kernel ${kernel}. Drop it together with ${baseName(file)}.`);
  const given = await setupFromTunable({ ...launch, source: content, fileName: path }, engine);
  const { source, fileName, includes = {}, ...choices } = checkedSetup({ ...given, fileName: path });
  if (own || source !== content)
    batch.sources = [...batch.sources.filter((other) => other.path !== path), { path, content: source }];
  for (const [header, text] of Object.entries(includes)) batch.sources.push({ path: header, content: text });
  batch.launch = { file: fileName, choices };
}

/** Adds a launch, a T1 file, a device profile or the output of clinfo. Returns whether the file is one of those. */
async function addSettings(batch: Batch, path: string, text: string, engine: Engine): Promise<boolean> {
  const isFromClinfo = isClinfo(text) && !HEADER_NAME.test(path);
  if (!isFromClinfo && !/\.jsonc?$/i.test(path)) return false;
  const isLaunch = !isFromClinfo && (HAS_LAUNCH_FIELD.test(text) || IS_T1.test(text));
  try {
    const launch = IS_T1.test(text) ? await engine.importT1(text) : isLaunch ? parseLaunch(text) : undefined;
    if (launch?.tune) batch.tunable = { path, launch: launch as TunableLaunch };
    else if (launch) addLaunch(batch, launch as Launch);
    else batch.devices.push({ taken: await engine.importProfile(text), all: await engine.importProfiles(text) });
    return true;
  } catch (error) {
    const verdict = isLaunch ? "cannot be used." : "is neither a launch nor a device profile:";
    throw new Error(`${path} ${verdict} ${(error as Error).message}`, { cause: error });
  }
}

/** Adds what a vendor's compiler printed. Returns whether the file is that. */
async function addLog(batch: Batch, path: string, text: string, engine: Engine): Promise<boolean> {
  if ([PROGRAM_NAME, HEADER_NAME, SCRIPT_NAME].some((name) => name.test(path))) return false;
  const isNamedLog = /\.log$/i.test(path);
  if (!isNamedLog && !MAY_BE_LOG.test(text)) return false;
  const { language, kernelNames, diagnostics } = await engine.inspect(text, { device: "webgpu-baseline" });
  if (LOG_LANGUAGES.includes(language ?? "") && kernelNames.length)
    return batch.logs.push({ path, text, kernelNames }) > 0;
  if (language && !isNamedLog && !/^\s*(ptxas|nvlink)\b/m.test(text)) return false;
  const isTakenForSource = language && !LOG_LANGUAGES.includes(language);
  const reason = isTakenForSource
    ? "it has no kernel's figures. Build with -cl-nv-verbose or -v."
    : diagnostics[0]?.message;
  throw new Error(`${path} cannot be used: ${reason}`);
}

async function addFile(batch: Batch, { path, file }: Upload, engine: Engine, isAskedFor: boolean): Promise<void> {
  if (!isAskedFor && (await holdsData({ path, file }, engine))) {
    const value = await fileValue(file).catch((error: Error) => Promise.reject(new Error(`${path}: ${error.message}`)));
    return void batch.data.push(value);
  }
  const isLarge = /\.json$/i.test(path) && file.size > LARGE_JSON_BYTES;
  if (isLarge && file.size > MAX_LAUNCH_BYTES)
    throw new Error(`${path} is too large: the limit is ${MAX_LAUNCH_BYTES >> 20} MiB.`);
  const content = isLarge ? await file.text() : await readSource(file, engine);
  if (typeof content === "string" && !isAskedFor && !MANIFEST_NAME.test(path)) {
    if ((await addSettings(batch, path, content, engine)) || (await addLog(batch, path, content, engine))) return;
  }
  batch.sources.push({ path, content });
}

const isCodeObject = async (file: File, engine: Engine): Promise<boolean> =>
  (await readSource(file, engine).catch(() => "")) instanceof Uint8Array;

const holdsData = async ({ path, file }: Upload, engine: Engine): Promise<boolean> =>
  isDataFile(path) || (await isTextTable(path, file)) || (/\.bin$/i.test(path) && !(await isCodeObject(file, engine)));

function checkLimits(uploads: Upload[]): void {
  if (!uploads.length) throw new Error("There is no OpenCL C, CUDA or WGSL file in that folder.");
  if (uploads.length > MAX_FILES)
    throw new Error(`That is more than ${MAX_FILES} files. Choose the kernels' own folder.`);
  if (uploads.length > 1 && uploads.reduce((sum, { file }) => sum + file.size, 0) > MAX_TOTAL_BYTES) {
    throw new Error(`Those files are too large together: the limit is ${MAX_TOTAL_BYTES >> 20} MiB.`);
  }
}

/** A file that the source asks for is source, whatever its name: `#include "table.csv"` is C. */
export async function readUploads(
  uploads: Upload[],
  open: Project,
  engine: Engine,
  isAskedFor: (path: string) => boolean,
): Promise<Batch> {
  checkLimits(uploads);
  const batch: Batch = { sources: [], devices: [], logs: [], data: [], problems: [] };
  for (const upload of uploads.toSorted((a, b) => a.path.localeCompare(b.path))) {
    const added = addFile(batch, upload, engine, isAskedFor(upload.path));
    await added.catch((error: Error) => batch.problems.push(error.message));
  }
  if (batch.tunable) {
    const { path, launch } = batch.tunable;
    const refuse = (error: Error): number => batch.problems.push(`${path} cannot be used. ${error.message}`);
    await addTunable(batch, launch, open, engine).catch(refuse);
  }
  return batch;
}
