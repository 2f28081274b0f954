// What the compiler adds to the editor: hover, completion, signatures, definitions, references and renaming.

import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, closeHoverTooltips, hoverTooltip, keymap, type Command } from "@codemirror/view";
import { html } from "lit";
import { askQuietly, rangeOf, type Host } from "./asker.js";
import { card, coloured } from "./cards.js";
import { completions } from "./completion.js";
import { Navigator } from "./navigator.js";
import { signatureHelp } from "./signatures.js";

const ACTIONS = [
  { action: "definition", label: "Definition", key: "F12" },
  { action: "references", label: "References", key: "Shift-F12" },
  { action: "rename", label: "Rename", key: "F2" },
] as const;

const theme = EditorView.theme({
  ".assist-card": {
    maxWidth: "min(40em, 88vw)",
    maxHeight: "20em",
    padding: "6px 10px",
    overflow: "auto",
    font: "13px/1.4 var(--sans)",
    whiteSpace: "normal",
  },
  ".assist-card > * + *": { marginTop: "6px" },
  ".assist-card pre": { whiteSpace: "pre-wrap", overflowWrap: "anywhere" },
  ".assist-card p": { whiteSpace: "pre-line" },
  ".assist-card mark": { background: "var(--tint)", color: "var(--accent)", fontWeight: "700" },
  ".cm-tooltip.cm-completionInfo": { padding: "0" },
  // Where there is no room beside the list, it would cover it.
  ".cm-completionInfo-left-narrow, .cm-completionInfo-right-narrow": { visibility: "hidden" },
  ".cm-tooltip-section:not(:first-child)": { borderTop: "1px solid var(--line)" },
  ".cm-panels-bottom:not(:has(> :not([hidden])))": { border: "0" },
  ".assist-panel": { padding: "4px 4px 4px 12px", font: "13px/1.5 var(--sans)" },
  ".assist-panel .head": { display: "flex", alignItems: "center", gap: "8px" },
  ".assist-panel label": { flexWrap: "wrap" },
  ".assist-panel [role=alert]": { color: "var(--error)" },
  ".assist-panel ul": { maxHeight: "9em", overflow: "auto" },
  ".assist-panel li": { padding: "2px" },
  ".assist-panel li code": { marginInlineStart: "6px" },
});

function hover(host: Host, navigator: Navigator): Extension {
  return hoverTooltip(
    async (view, offset, side) => {
      const { state } = view;
      // The pointer is over the character on that side.
      const at = side < 0 ? Math.max(offset - 1, 0) : offset;
      if (!/[^\s!-/:-@[-^{-~]/.test(state.sliceDoc(at, at + 1))) return null;
      const answer = await askQuietly(host, state, at, "hover");
      if (!answer) return null;
      const isDeclared = (await askQuietly(host, state, at, "definition"))?.length;
      const links = ACTIONS.map(({ action, label, key }) => {
        const act = (): void => {
          view.dispatch({ effects: closeHoverTooltips });
          void navigator[action](view, at);
        };
        return html`<button class="link" title=${key.replace("-", "+")} @click=${act}>${label}</button>`;
      });
      const footer = isDeclared ? html`<div class="row">${links}</div>` : "";
      const { from, to } = rangeOf(state.doc, answer.place);
      const create = (): { dom: HTMLElement } => ({
        dom: card(coloured(answer.code, answer.language), answer.paragraphs, footer),
      });
      return { pos: from, end: to, create };
    },
    { hideOnChange: true },
  );
}

export function assistance(host: Host): Extension {
  const navigator = new Navigator(host);
  const atCursor =
    (action: (typeof ACTIONS)[number]["action"]): Command =>
    (view) => (void navigator[action](view, view.state.selection.main.head), true);
  const data = [{ autocomplete: completions(host) }];
  return [
    hover(host, navigator),
    EditorState.languageData.of(() => data),
    signatureHelp(host),
    navigator.extension,
    keymap.of([
      ...ACTIONS.map(({ action, key }) => ({ key, run: atCursor(action) })),
      { key: "Escape", run: () => navigator.close() },
    ]),
    EditorView.domEventObservers({
      click(event, view) {
        const offset = (event.ctrlKey || event.metaKey) && view.posAtCoords(event);
        if (typeof offset === "number") void navigator.definition(view, offset);
      },
    }),
    theme,
  ];
}
