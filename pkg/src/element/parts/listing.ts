// Source code that is only read: numbered, highlighted lines.

import { css, html, unsafeCSS, type TemplateResult } from "lit";
import { TOKEN_KINDS, type Token } from "../syntax.js";

/** Colours the classes that `tokenSpans` and the editor give to tokens. */
export const syntaxStyles = unsafeCSS(TOKEN_KINDS.map((kind) => `.${kind}{color:var(--syntax-${kind})}`).join(""));

export const listingStyles = [
  syntaxStyles,
  css`
    .listing {
      max-height: var(--clscope-source-height, 26em);
      padding: 10px 0;
      font: 12.5px/1.6 var(--mono);
      font-variant-ligatures: none;
      tab-size: 4;
    }
    .listing:focus-visible {
      outline-offset: -2px;
    }
    .line {
      width: max-content;
      min-width: 100%;
      padding-inline-end: 12px;
      white-space: pre;
    }
    .line::before {
      content: attr(data-number);
      display: inline-block;
      width: 5.5ch;
      padding-inline-end: 1.5ch;
      color: var(--muted);
      text-align: end;
    }
    .line.marked {
      background: var(--tint);
      box-shadow: inset 3px 0 var(--accent);
    }
  `,
];

export function tokenSpans(tokens: Token[]): unknown[] {
  return tokens.map(({ text, kind }) => (kind ? html`<span class=${kind}>${text}</span>` : text));
}

/** One line of a listing, with `number` in its margin. */
export function listingLine(tokens: Token[], number: number | null | undefined, marked: boolean): TemplateResult {
  // prettier-ignore
  return html`<div class="line ${marked ? "marked" : ""}" data-number=${number ?? ""}>${tokenSpans(tokens)}</div>`;
}

/** Brings the line at `top` into view, if it is not, without scrolling the page. */
export function scrollToLine(scroller: Element, top: number, height: number): void {
  const offset = top - scroller.scrollTop;
  if (offset < 0 || offset > scroller.clientHeight - height) scroller.scrollTop = top - scroller.clientHeight / 3;
}

/** `scrollToLine` for the first line of a listing that matches `selector`. */
export function scrollListing(root: ParentNode, selector = ".marked"): void {
  const line = root.querySelector<HTMLElement>(selector);
  const listing = line?.closest(".listing");
  if (line && listing) scrollToLine(listing, line.offsetTop, line.offsetHeight);
}
