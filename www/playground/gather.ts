// Gathers the files of a drop, a paste or a file dialog into a list. `uploads.ts` reads them.

import { HEADER_NAME, isClinfo, PROGRAM_NAME } from "./file-kinds.js";

export const MAX_FILES = 2000;
const UNWANTED_FOLDER = /(^|\/)(\.[^/]*|node_modules)(\/|$)/;

export interface Upload {
  path: string;
  file: File;
}

/** A project's folder holds much else, so only what a kernel can be made of is taken. */
const isWanted = (path: string): boolean =>
  (PROGRAM_NAME.test(path) || HEADER_NAME.test(path)) && !UNWANTED_FOLDER.test(path);

/** Pasted text as a file, if it describes a device and so does not belong in the editor. */
export function pastedDevice(text: string): Upload | undefined {
  const path = "The pasted text";
  return isClinfo(text) ? { path, file: new File([text], path) } : undefined;
}

/** The files of a file input. Paths in a chosen folder start below it. */
export function chosenFiles(files: File[]): Upload[] {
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
  return uploads;
}
