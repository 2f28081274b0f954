// A query's explanation, and the calls that ask it.

import { css, html, nothing, type TemplateResult } from "lit";
import type { QueryDescription } from "../../index.js";
import { highlight } from "../syntax.js";
import { syntaxStyles, tokenSpans } from "./listing.js";

export const queryStyles = [
  syntaxStyles,
  css`
    .calls {
      display: grid;
      grid-template-columns: auto minmax(0, 1fr);
      gap: 6px 14px;
      margin: 6px 0 10px;
      padding: 10px 12px;
      border-radius: var(--radius);
      background: var(--surface);
    }
    .calls dt {
      color: var(--muted);
      font-size: 12px;
    }
    .calls pre {
      font-size: 12px;
      white-space: pre-wrap;
      overflow-wrap: anywhere;
    }
  `,
];

export function queryCalls(query: QueryDescription | undefined): TemplateResult | typeof nothing {
  if (!query) return nothing;
  const code = (text: string): unknown => highlight(text, "opencl").map((line) => [tokenSpans(line), "\n"]);
  return html`<dl class="calls">
    <dt>C</dt>
    <dd><pre>${code(query.c)}</pre></dd>
    <dt>JS</dt>
    <dd><pre>${code(query.javascript)}</pre></dd>
  </dl>`;
}
