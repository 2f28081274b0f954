// The look of the debugger's marks in the editor. Each differs in shape as well as in colour.

import { EditorView } from "@codemirror/view";

const DOT = { position: "absolute", top: "5px", left: "6px", width: "10px", height: "10px", borderRadius: "50%" };

export const debugTheme = EditorView.theme({
  ".debug-gutter": { width: "22px" },
  ".debug-gutter + .cm-lineNumbers .cm-gutterElement": { minWidth: "3ch", paddingInlineStart: "0" },
  // A page may put the bars of registers and time away while it shows the debugger.
  ".cm-gutter:is(.pressure-gutter, .time-gutter)": { display: "var(--bars-display, flex) !important" },
  ".debug-gutter .cm-gutterElement": { position: "relative" },
  ".debug-gutter, .cm-lineNumbers": { cursor: "pointer" },
  ".debug-gutter .cm-gutterElement:empty:hover::before": {
    ...DOT,
    content: '""',
    background: "var(--red)",
    opacity: ".4",
  },
  ".cm-gutters": { "--red": "light-dark(#d92638, #ff6370)" },
  ".breakpoint": { ...DOT, border: "2px solid var(--red)", background: "var(--red)" },
  ".breakpoint.conditional": {
    background: "linear-gradient(var(--bg), var(--bg)) center / 6px 2px no-repeat var(--red)",
  },
  ".breakpoint.log": { borderRadius: "1px", rotate: "45deg", scale: ".9" },
  ".breakpoint.idle": { borderColor: "var(--muted)", background: "none" },
  ".debug-arrow": {
    ...DOT,
    top: "4px",
    width: "12px",
    height: "12px",
    borderRadius: "0",
    background: "var(--paused-line)",
    clipPath: "polygon(0 10%, 55% 10%, 100% 50%, 55% 90%, 0 90%)",
    pointerEvents: "none",
  },
  ".breakpoint + .debug-arrow, .debug-arrow:has(+ .breakpoint)": {
    left: "15px",
    width: "6px",
    clipPath: "polygon(0 0, 100% 50%, 0 100%)",
  },
  ".cm-line.debug-line": { background: "var(--paused)", boxShadow: "inset 2px 0 var(--paused-line)" },
  ".cm-line.debug-line.past": { background: "var(--surface)", boxShadow: "inset 2px 0 var(--muted)" },
  ".debug-statement": { boxShadow: "0 1.5px var(--paused-line)" },
  ".cm-line.debug-other-side": { background: "color-mix(in srgb, var(--error) 9%, transparent)" },
  ".debug-focus": { borderRadius: "2px", outline: "1.5px solid var(--error)" },
  ".debug-note::after": {
    content: "attr(data-text)",
    marginInlineStart: "2ch",
    color: "var(--muted)",
    fontSize: "11px",
    fontStyle: "italic",
  },
  ".debug-tooltip": { width: "max-content", maxWidth: "min(34em, 86vw)", padding: "6px 10px" },
  ".debug-tooltip .row": { flexWrap: "nowrap", alignItems: "baseline" },
  ".debug-tooltip li": { paddingInlineStart: "2ch" },
  "clscope-breakpoint": { width: "min(26em, 80vw)", marginBottom: "2px" },
  ".debug-header": { padding: "4px 14px" },
  ".cm-panels-top": { borderBottom: "1px solid var(--line)" },
});
