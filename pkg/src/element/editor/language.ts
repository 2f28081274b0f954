// Highlighting and indentation for OpenCL C, CUDA and WGSL.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { Tag } from "@lezer/highlight";
import { TOKEN_KINDS, tokenAt, type Language } from "../syntax.js";

// CodeMirror reserves some of our kinds' names, hence the prefix.
const TAGS = Object.fromEntries(TOKEN_KINDS.map((kind) => [`is-${kind}`, Tag.define()]));
const highlighting = HighlightStyle.define(
  Object.entries(TAGS).map(([name, tag]) => ({ tag, class: name.slice("is-".length) })),
);

export function languageSupport(language: Language): Extension {
  const parser = StreamLanguage.define({
    name: language,
    startState: () => ({ inComment: false, depth: 0 }),
    token(stream, state) {
      const { text, kind } = tokenAt(stream.string, stream.pos, language, state);
      stream.pos += text.length;
      if (!kind && text === "{") state.depth++;
      if (!kind && text === "}" && state.depth > 0) state.depth--;
      return kind ? `is-${kind}` : null;
    },
    indent: ({ depth }, after, { unit }) => Math.max(0, depth - Number(after.startsWith("}"))) * unit,
    tokenTable: TAGS,
    languageData: {
      commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
      indentOnInput: /^\s*\}$/,
    },
  });
  return [parser, syntaxHighlighting(highlighting)];
}
