// A page that names no charset is read as Windows-1252, though its author almost always saved UTF-8.

/** `text` as it reads if the page's bytes are UTF-8. If they cannot be, it was read rightly, and stays. */
export function asUtf8(text: string, charset: string): string {
  const byByte = new TextDecoder(charset).decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  const bytes = Array.from(text, (character) => byByte.indexOf(character));
  try {
    return bytes.includes(-1) ? text : new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.from(bytes));
  } catch {
    return text;
  }
}
