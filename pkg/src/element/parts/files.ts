// Files in and out of the page. Nothing here touches the network.

import { messageOf } from "../../errors.js";
import type { Engine } from "../engine.js";
import { bytes } from "../format.js";

const MAX_SOURCE_BYTES = 16 << 20;
/** How ELF files and clang's bundles of them start. */
const CODE_OBJECT = /^(\x7fELF|CCOB|__CLANG_OFFLOAD_BUNDLE__)/;

/** A file's text, or its bytes if it is a code object. Any other binary file rejects, with the reason. */
export async function readSource(file: File, engine: Engine): Promise<string | Uint8Array> {
  if (file.size > MAX_SOURCE_BYTES)
    throw new Error(`${file.name} is too large: the limit is ${bytes(MAX_SOURCE_BYTES)}.`);
  try {
    const content = new Uint8Array(await file.arrayBuffer());
    return CODE_OBJECT.test(String.fromCharCode(...content.subarray(0, 24)))
      ? content
      : await engine.decodeSource(content);
  } catch (error) {
    throw new Error(`${file.name} cannot be read: ${messageOf(error)}`, { cause: error });
  }
}

/** Asks the user for files, or for a folder's. Resolves to none if they cancel. */
export function chooseFiles({ multiple = false, folder = false } = {}): Promise<File[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple, webkitdirectory: folder });
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve([...(input.files ?? [])]);
    input.click();
  });
}

/** How long the browser gets to start reading a download. */
const DOWNLOAD_GRACE_MS = 60_000;

/** Saves `content` as a file of that name. */
export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_GRACE_MS);
}
