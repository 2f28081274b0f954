// Completes names, members, attributes and directives.

import type { Completion, CompletionSource } from "@codemirror/autocomplete";
import { languageOf } from "../../syntax.js";
import { askQuietly, rangeOf, type Host } from "./asker.js";
import { card, coloured } from "./cards.js";

/** A member, an attribute or a directive. The dot of `1.5` starts none. */
const AFTER_SIGN = /(?:(?:\b[A-Za-z_]\w*|[)\]])\.|->|::|@|^\s*#)\w*/;
const WORD = /\b[A-Za-z_]\w+/;

export const completions =
  (host: Host): CompletionSource =>
  async (context) => {
    const isAfterSign = context.matchBefore(AFTER_SIGN) !== null;
    if (!context.explicit && !isAfterSign && !context.matchBefore(WORD)) return null;
    const { state, pos } = context;
    const answer = await askQuietly(host, state, pos, "completions");
    if (!answer) return null;
    const options = answer.items.map(({ name, detail, documentation }, index): Completion => {
      const info = (): HTMLElement => card(detail && coloured(detail, languageOf(host.session)), [documentation]);
      return {
        label: name,
        sortText: String(index).padStart(6, "0"),
        info: detail || documentation ? info : undefined,
      };
    });
    const { from } = rangeOf(state.doc, answer.place);
    const typed = state.sliceDoc(from, pos);
    // Each letter of a swizzle, and the first of a name, brings more items.
    const validFor = (text: string): boolean =>
      !isAfterSign && typed !== "" && text.startsWith(typed) && !/\W/.test(text);
    return { from, options, validFor };
  };
