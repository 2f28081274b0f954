// JSON as people write it by hand. `src/launch/document.rs` reads launches by the same rules.

import stripJsonComments from "strip-json-comments";

/** A string, or an integer of which a number might lose digits. */
const STRING_OR_LONG_INTEGER = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\w.+-])-?\d{16,20}(?![\w.])/g;

/**
 * As `JSON.parse`, but comments and trailing commas are allowed, and a 64-bit integer becomes the string that launches take
 * for it. An error's position is the one in `text`.
 */
export function parseJson(text: string): unknown {
  const plain = stripJsonComments(text, { trailingCommas: true });
  const value: unknown = JSON.parse(plain);
  const exact = plain.replace(STRING_OR_LONG_INTEGER, (token) =>
    token.startsWith('"') || Number.isSafeInteger(Number(token)) ? token : `"${token}"`,
  );
  return exact === plain ? value : JSON.parse(exact);
}
