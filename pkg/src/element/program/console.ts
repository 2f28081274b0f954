// What a program has printed, with its two streams in the order in which they were written.

import { css, html, nothing, type TemplateResult } from "lit";
import { count } from "../format.js";
import { download } from "../parts/files.js";
import type { Printed } from "./program-run.js";

/** A browser takes seconds to lay out much more. */
const MAX_SHOWN_CHARACTERS = 200_000;
const MAX_SHOWN_PIECES = 2000;

export const consoleStyles = css`
  /* A reversed column keeps its end in view as text arrives, unless the reader has scrolled away. */
  .console {
    display: flex;
    flex-direction: column-reverse;
    max-height: 24em;
    padding: 10px 12px;
    border-radius: var(--radius);
    background: var(--surface);
  }
  .stderr {
    color: var(--warning);
  }
`;

/** The end of the output, where a program gives its result. */
function tailOf(printed: Printed[]): Printed[] {
  const tail: Printed[] = [];
  let room = MAX_SHOWN_CHARACTERS;
  for (const { stream, text } of printed.slice(-MAX_SHOWN_PIECES).reverse()) {
    if (room <= 0) break;
    tail.push({ stream, text: text.slice(-room) });
    room -= text.length;
  }
  return tail.reverse();
}

const lengthOf = (printed: Printed[]): number => printed.reduce((sum, { text }) => sum + text.length, 0);

export function programConsole(printed: Printed[]): TemplateResult | typeof nothing {
  if (!printed.length) return nothing;
  const tail = tailOf(printed);
  const [shown, whole] = [lengthOf(tail), lengthOf(printed)];
  const pieces = tail.map(({ stream, text }) => html`<span class=${stream}>${text}</span>`);
  const save = (): void => download("output.txt", printed.map(({ text }) => text).join(""));
  const rest = html`<p class="muted small">
    These are the last ${count(shown)} of ${count(whole)} characters.
    <button class="link" @click=${save}>Download all</button>
  </p>`;
  return html`<div class="console scroll" role="group" tabindex="0" aria-label="Console"><pre>${pieces}</pre></div>
    ${shown < whole ? rest : nothing}`;
}
