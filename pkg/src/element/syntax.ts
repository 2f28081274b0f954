// One small tokenizer for OpenCL C, WGSL and CUDA. The editor and the read-only listings share it, so that an embed that is
// not editable has colours without downloading an editor.

import type { Report } from "../index.js";
import type { Setup } from "./setup.js";

export type Language = "opencl" | "wgsl" | "cuda";

/** What the compiler took a session's source for, or a guess until it has answered. */
export function languageOf({ report, setup }: { report?: Report; setup: Setup }): Language {
  const language = report?.language ?? setup.language ?? setup.fileName.split(".").pop();
  if (["cuda", "cu", "cuh", "hip"].includes(language ?? "")) return "cuda";
  return language === "wgsl" || language === "wesl" ? "wgsl" : "opencl";
}

export const TOKEN_KINDS = ["keyword", "type", "function", "literal", "directive", "comment"] as const;
export type TokenKind = (typeof TOKEN_KINDS)[number];

export interface Token {
  text: string;
  kind?: TokenKind;
}

const words = (list: string): string[] => list.split(/\s+/);
const COMMON_KEYWORDS = "break case const continue default else false for if return struct switch true while";
/** Each may also be written with `__` before it. */
const OPENCL_QUALIFIERS = words("kernel global local constant private generic read_only write_only read_write");

const KEYWORDS: Record<Language, Set<string>> = {
  opencl: new Set([
    ...words(
      `${COMMON_KEYWORDS} do enum extern goto inline restrict sizeof static typedef union volatile __attribute__`,
    ),
    ...OPENCL_QUALIFIERS.flatMap((word) => [word, `__${word}`]),
  ]),
  cuda: new Set([
    ...words(`${COMMON_KEYWORDS} auto class constexpr do enum extern inline namespace operator sizeof static template
      typedef typename using volatile`),
    ...words("global device host shared constant restrict forceinline").map((word) => `__${word}__`),
  ]),
  wgsl: new Set(
    words(`${COMMON_KEYWORDS} alias const_assert continuing diagnostic enable fn function let loop override private read
      read_write requires storage uniform var workgroup immediate write import as package super virtual`),
  ),
};

const C_TYPES = new Set([
  ...words("char uchar short ushort int uint long ulong half float double").flatMap((scalar) =>
    ["", 2, 3, 4, 8, 16].map((lanes) => scalar + lanes),
  ),
  ...words(`void bool signed unsigned size_t ptrdiff_t intptr_t uintptr_t event_t sampler_t image1d_t image2d_t
      image3d_t image1d_array_t image2d_array_t image1d_buffer_t atomic_int atomic_uint atomic_float`),
]);

const TYPES: Record<Language, Set<string>> = {
  opencl: C_TYPES,
  cuda: C_TYPES,
  wgsl: new Set([
    ...words("array atomic bool f16 f32 i32 ptr u32 sampler"),
    ...words("1d 2d 2d_array 3d").flatMap((shape) => [`texture_${shape}`, `texture_storage_${shape}`]),
    ...words("vec2 vec3 vec4").flatMap((vector) => ["", ..."fhiu"].map((suffix) => vector + suffix)),
    ...words("2x2 2x3 2x4 3x2 3x3 3x4 4x2 4x3 4x4").flatMap((shape) => [`mat${shape}`, `mat${shape}f`]),
  ]),
};

const PATTERNS: [RegExp, TokenKind | undefined][] = [
  [/\/\/.*/y, "comment"],
  [/"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'|\.?\d(?:[eEpP][-+]|[\w.])*/y, "literal"],
  [/#\s*(?:else\s+if\w*|\w+)|@\w+|[#$]\{[\w.]+\}|(?<!::)\{[A-Z_]\w*\}/y, "directive"],
  [/\s+/y, undefined],
];
/** An identifier. Its group captures the parenthesis of a call. */
const NAME = /[A-Za-z_]\w*(?=(\s*\()?)/y;

/** The token of `line` at `start`. `state` carries an open block comment from one line to the next. */
export function tokenAt(line: string, start: number, language: Language, state: { inComment: boolean }): Token {
  if (state.inComment || line.startsWith("/*", start)) {
    const end = line.indexOf("*/", state.inComment ? start : start + 2);
    state.inComment = end < 0;
    return { text: line.slice(start, end < 0 ? undefined : end + 2), kind: "comment" };
  }
  NAME.lastIndex = start;
  const [text, isCall] = NAME.exec(line) ?? [];
  if (text) {
    if (KEYWORDS[language].has(text)) return { text, kind: "keyword" };
    if (TYPES[language].has(text)) return { text, kind: "type" };
    return { text, kind: isCall ? "function" : undefined };
  }
  for (const [pattern, kind] of PATTERNS) {
    pattern.lastIndex = start;
    const match = pattern.exec(line);
    if (match) return { text: match[0], kind };
  }
  return { text: line.charAt(start) };
}

/** The tokens of each line. Neighbours of one kind are joined. */
export function highlight(source: string, language: Language): Token[][] {
  const state = { inComment: false };
  return source.split(/\r\n?|\n/).map((line) => {
    const tokens: Token[] = [];
    for (let start = 0; start < line.length;) {
      const token = tokenAt(line, start, language, state);
      const last = tokens.at(-1);
      start += token.text.length;
      if (last && last.kind === token.kind) last.text += token.text;
      else tokens.push(token);
    }
    return tokens;
  });
}
