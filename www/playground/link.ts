// Text in a URL's fragment, which browsers never send to a server: `#v2=`, then zlib in base64.

import { base64ToUint8Array, uint8ArrayToBase64 } from "uint8array-extras";

const VERSION = 2;
/** A short link can unpack to any size. */
const MAX_UNPACKED_BYTES = 32 << 20;
/** Browsers refuse URLs from 1 MiB on. */
const MAX_FRAGMENT_LENGTH = 1_000_000;

const TOO_LARGE = new Error(`This link unpacks to more than the limit of ${MAX_UNPACKED_BYTES >> 20} MiB.`);

export async function toFragment(text: string): Promise<string> {
  const plain = new Blob([text]);
  const packed = await new Response(plain.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const fragment = `#v${VERSION}=${uint8ArrayToBase64(new Uint8Array(packed), { urlSafe: true })}`;
  if (fragment.length > MAX_FRAGMENT_LENGTH || plain.size > MAX_UNPACKED_BYTES) {
    const limit = `${MAX_FRAGMENT_LENGTH.toLocaleString("en-US")} characters, or ${MAX_UNPACKED_BYTES >> 20} MiB unpacked`;
    throw new Error(`This is too large for a link, whose limit is ${limit}. Leave out loaded data or unused files.`);
  }
  return fragment;
}

async function unpack(base64: string): Promise<string> {
  const packed = new Blob([base64ToUint8Array(base64)]);
  const reader = packed.stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: BlobPart[] = [];
  let size = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    size += next.value.length;
    if (size > MAX_UNPACKED_BYTES) throw TOO_LARGE;
    chunks.push(next.value);
  }
  return new Blob(chunks).text();
}

/** What `read` makes of the text in `fragment` and its version. zlib's checksum catches a link that was cut short or changed. */
export async function fromFragment<T>(fragment: string, read: (text: string, version: number) => T): Promise<T> {
  // Mail and chat programs escape the `=`, and add the punctuation that follows a link.
  const [, version, base64 = ""] = /^#v(\d+)(?:=|%3D)([\w-]*)/i.exec(fragment) ?? [];
  if (Number(version) > VERSION) throw new Error("This link was made by a newer version of clscope.");
  try {
    return read(await unpack(base64), Number(version));
  } catch (cause) {
    if (cause === TOO_LARGE) throw cause;
    throw new Error("This link is damaged. It may have been cut short when it was copied.", { cause });
  }
}
