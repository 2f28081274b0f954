// The contents of the editor's tooltips.

import { html, render } from "lit";
import { prose } from "../../parts/bits.js";
import { tokenSpans } from "../../parts/listing.js";
import { highlight, type Language } from "../../syntax.js";

export const coloured = (code: string, language: Language): unknown =>
  highlight(code, language).map((tokens, index) => [index ? "\n" : "", tokenSpans(tokens)]);

/** `code`, with `paragraphs` and then `footer` under it. */
export function card(code: unknown, paragraphs: string[], footer?: unknown): HTMLElement {
  const dom = Object.assign(document.createElement("div"), { className: "assist-card" });
  const text = paragraphs.filter(Boolean).map((paragraph) => html`<p>${prose(paragraph)}</p>`);
  render([code ? html`<pre>${code}</pre>` : "", text, footer], dom);
  return dom;
}
