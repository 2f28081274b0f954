// Text in a URL's fragment, which browsers never send to a server: `#v1=`, then zlib in base64.

import { fromBase64, toBase64 } from "./base64.js";

const VERSION = 1;
/** A short link can unpack to any size. */
const MAX_UNPACKED_BYTES = 32 << 20;
/** Browsers refuse URLs from 1 MiB on. */
const MAX_FRAGMENT_LENGTH = 1_000_000;

export async function toFragment(text: string): Promise<string> {
  const plain = new Blob([text]);
  const packed = await new Response(plain.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const fragment = `#v${VERSION}=${toBase64(new Uint8Array(packed))}`;
  if (fragment.length > MAX_FRAGMENT_LENGTH || plain.size > MAX_UNPACKED_BYTES) {
    throw new Error("This is too large for a link. Leave out loaded data or unused files.");
  }
  return fragment;
}

async function unpack(base64: string): Promise<string> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      if ((size += chunk.length) > MAX_UNPACKED_BYTES) throw new RangeError();
      controller.enqueue(chunk);
    },
  });
  return new Response(
    new Blob([fromBase64(base64)]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit),
  ).text();
}

/** What `read` makes of the text in `fragment`. zlib's checksum catches a link that was cut short or changed. */
export async function fromFragment<T>(fragment: string, read: (text: string) => T): Promise<T> {
  const [, version, base64 = ""] = /^#v(\d+)=(.*)$/.exec(fragment) ?? [];
  if (Number(version) > VERSION) throw new Error("This link was made by a newer version of clscope.");
  try {
    return read(await unpack(base64));
  } catch (cause) {
    throw new Error("This link is damaged. It may have been cut short when it was copied.", { cause });
  }
}
