// The editor's colours, from the components' theme.

import { EditorView } from "@codemirror/view";

/** CodeMirror's own underlines are `data:` images, which a strict Content-Security-Policy blocks. */
const underline = (style: string, colour: string): Record<string, string> => ({
  backgroundImage: "none",
  textDecoration: `underline ${style} var(${colour})`,
  textDecorationSkipInk: "none",
  textUnderlineOffset: "3px",
});

export const editorTheme = EditorView.theme({
  "&": { height: "100%", maxHeight: "var(--clscope-source-height, 26em)", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  "&.cm-focused .cm-gutters": { boxShadow: "inset 2px 0 var(--accent)" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6", fontVariantLigatures: "none" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--text)", outline: "none" },
  ".cm-gutters": { border: "0", background: "var(--bg)", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "4ch", padding: "0 6px 0 10px" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "color-mix(in srgb, var(--accent) 7%, transparent)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--tint)", outline: "1px solid var(--line)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-tooltip": {
    border: "1px solid var(--line)",
    borderRadius: "6px",
    background: "var(--bg)",
    color: "var(--text)",
    boxShadow: "0 6px 20px #0003",
  },
  ".cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": { background: "var(--accent)", color: "var(--bg)" },
  ".cm-diagnostic": { maxWidth: "min(36em, 90vw)", padding: "6px 10px", font: "13px/1.4 var(--sans)" },
  ".cm-diagnosticAction": { display: "block", margin: "6px 0 0", background: "var(--accent)", color: "var(--bg)" },
  ".cm-lintRange-error": underline("wavy", "--error"),
  ".cm-lintRange-warning": underline("dashed", "--warning"),
  ".cm-lintRange-info": underline("dotted", "--accent"),
  ".cm-panels": { background: "var(--surface)", color: "var(--text)" },
  ".cm-panels-bottom": { borderTop: "1px solid var(--line)" },
  ".cm-button, .cm-textfield": { minHeight: "0", background: "var(--bg)", fontSize: "12px" },
  ".pressure": {
    display: "var(--pressure-display, block)",
    width: "34px",
    marginInlineEnd: "4px",
    paddingInlineStart: "3px",
    background: "linear-gradient(90deg, var(--bar) var(--share), transparent 0) 0 50% / 100% 70% no-repeat",
    color: "var(--text)",
    fontSize: "10px",
    lineHeight: "20px",
    "--bar": "color-mix(in srgb, var(--hue-1) 55%, transparent)",
  },
  ".time-gutter .cm-gutterElement": { width: "34px", marginInlineEnd: "4px" },
  ".time": {
    paddingInlineStart: "3px",
    background: "linear-gradient(90deg, var(--bar) var(--share), transparent 0) 0 50% / 100% 70% no-repeat",
    color: "var(--text)",
    fontSize: "10px",
    lineHeight: "20px",
    cursor: "help",
    "--bar": "var(--hue-0)",
  },
  ".time.costly": { fontWeight: "700", "--bar": "var(--hue-3)" },
  ".pressure.peak": { fontWeight: "700", "--bar": "var(--hue-2)" },
});
