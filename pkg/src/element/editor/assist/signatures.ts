// Shows the parameters of the call that is being typed.

import { StateEffect, StateField, type Extension } from "@codemirror/state";
import { EditorView, keymap, showTooltip, type Tooltip } from "@codemirror/view";
import { html } from "lit";
import type { Signatures } from "../../../index.js";
import { askQuietly, type Host } from "./asker.js";
import { card } from "./cards.js";

const show = StateEffect.define<Tooltip | null>();

const shown = StateField.define<Tooltip | null>({
  create: () => null,
  update(tooltip, { effects, changes }) {
    const effect = effects.find((effect) => effect.is(show));
    return effect ? effect.value : tooltip && { ...tooltip, pos: changes.mapPos(tooltip.pos) };
  },
  provide: (field) => showTooltip.from(field),
});

function tooltipOf({ signatures, active, argument }: Signatures, pos: number): Tooltip {
  const { text, parameters, documentation } = signatures[active]!;
  const [start, end] = parameters[argument] ?? [0, 0];
  const code = html`${text.slice(0, start)}<mark>${text.slice(start, end)}</mark>${text.slice(end)}`;
  const count = signatures.length > 1 ? html`<p class="muted">One of ${signatures.length} forms</p>` : "";
  return { pos, above: true, create: () => ({ dom: card(code, [documentation], count) }) };
}

export function signatureHelp(host: Host): Extension {
  let latest = 0;

  async function refresh(view: EditorView): Promise<void> {
    const request = ++latest;
    // The session gets the new text from another listener, which may come later.
    await Promise.resolve();
    const { state } = view;
    const { head } = state.selection.main;
    const answer = await askQuietly(host, state, head, "signatures");
    if (request !== latest) return;
    // Typing on before the first answer must not lose it.
    if (view.state.doc !== state.doc) return refresh(view);
    view.dispatch({ effects: show.of(answer && tooltipOf(answer, head)) });
  }

  function hide(view: EditorView): boolean {
    latest++;
    const isShown = view.state.field(shown) !== null;
    if (isShown) view.dispatch({ effects: show.of(null) });
    return isShown;
  }

  return [
    shown,
    keymap.of([
      { key: "Ctrl-Shift-Space", run: (view) => (void refresh(view), true) },
      { key: "Escape", run: hide },
    ]),
    EditorView.domEventObservers({ blur: (_, view) => void setTimeout(() => view.hasFocus || hide(view)) }),
    EditorView.updateListener.of(({ view, state, transactions, docChanged, selectionSet }) => {
      const { head } = state.selection.main;
      const isTyped = transactions.some((transaction) => transaction.isUserEvent("input.type"));
      const opens = isTyped && /([(,]|<<<)$/.test(state.sliceDoc(Math.max(head - 3, 0), head));
      if (opens || (state.field(shown) && (docChanged || selectionSet))) void refresh(view);
    }),
  ];
}
