// Gathers the files of a drop, a paste or a file dialog into a list. `uploads.ts` reads them.

import { HEADER_NAME, MANIFEST_NAME, PROGRAM_NAME, SCRIPT_NAME, SHADER_NAME } from "./file-kinds.js";

export const MAX_FILES = 2000;
const UNWANTED_FOLDER = /(^|\/)(\.[^/]*|node_modules)(\/|$)|^target(\/|$)/;

export interface Upload {
  path: string;
  file: File;
}

/** No script that holds a shader in a string is larger, but a bundle may be. */
const MAX_SCRIPT_BYTES = 1 << 20;

const hasWantedName = (path: string): boolean =>
  [PROGRAM_NAME, HEADER_NAME, MANIFEST_NAME, SCRIPT_NAME].some((name) => name.test(path)) &&
  !UNWANTED_FOLDER.test(path);

/** A project's folder holds much else, so only what a kernel can be made of is taken. */
async function isWanted({ path, file }: Upload): Promise<boolean> {
  if (!SCRIPT_NAME.test(path)) return hasWantedName(path);
  const marker = /\.(py|ipynb)$/i.test(path) ? "__global__" : "@compute";
  return hasWantedName(path) && file.size <= MAX_SCRIPT_BYTES && (await file.text()).includes(marker);
}

/** A manifest says something only of WGSL. */
function withoutIdleManifests(uploads: Upload[]): Upload[] {
  return uploads.some(({ path }) => SHADER_NAME.test(path))
    ? uploads
    : uploads.filter(({ path }) => !MANIFEST_NAME.test(path));
}

export function pastedFile(text: string): Upload {
  const path = "The pasted text";
  return { path, file: new File([text], path) };
}

/** The files of a file input. Paths in a chosen folder start below it. */
export async function chosenFiles(files: File[]): Promise<Upload[]> {
  if (!files[0]?.webkitRelativePath) return files.map((file) => ({ path: file.name, file }));
  const uploads: Upload[] = [];
  for (const file of files) {
    const upload = { path: file.webkitRelativePath.replace(/^[^/]*\//, ""), file };
    if (await isWanted(upload)) uploads.push(upload);
  }
  return withoutIdleManifests(uploads);
}

async function* walk(folder: FileSystemDirectoryEntry, prefix: string): AsyncGenerator<Upload> {
  const reader = folder.createReader();
  const nextBatch = (): Promise<FileSystemEntry[]> =>
    new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await nextBatch(); batch.length; batch = await nextBatch()) {
    for (const entry of batch) {
      const path = prefix + entry.name;
      if (entry.isDirectory && !UNWANTED_FOLDER.test(path)) yield* walk(entry as FileSystemDirectoryEntry, `${path}/`);
      if (entry.isFile && hasWantedName(path)) {
        const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
        if (await isWanted({ path, file })) yield { path, file };
      }
    }
  }
}

/** The files of a drop. Call it during the event, after which browsers empty `transfer`. */
export async function droppedFiles(transfer: DataTransfer): Promise<Upload[]> {
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const uploads: Upload[] = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) {
      for await (const upload of walk(entry as FileSystemDirectoryEntry, items.length > 1 ? `${entry.name}/` : "")) {
        uploads.push(upload);
        // One too many is enough for the error, however large the folder is.
        if (uploads.length > MAX_FILES) return uploads;
      }
    } else if (file) uploads.push({ path: file.name, file });
  }
  return items.some(({ entry }) => entry?.isDirectory) ? withoutIdleManifests(uploads) : uploads;
}
