// The compiler's messages, each with its fix: an edit of the source, or a way to supply what is missing.

import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Diagnostic, Fix } from "../../index.js";
import { applyFixes, canApply } from "../fixes.js";
import { count } from "../format.js";
import { notice } from "../parts/bits.js";
import { describe } from "../parts/diagnostic.js";
import { supplyMissing, type SupplyHeader } from "../parts/missing.js";
import type { Session } from "../session.js";

const MAX_LISTED = 30;
const LABELS = { error: "Error", warning: "Warning", note: "Note" };

interface List {
  session: Session;
  editable?: boolean;
  supplyHeader?: SupplyHeader;
}

function fixOf({ session, editable }: List, { fix }: Diagnostic): Fix | undefined {
  return editable && fix && canApply(session, fix) ? fix : undefined;
}

function fixButton({ session }: List, title: string, fixes: Fix[]): unknown {
  return html`<button @click=${() => applyFixes(session, fixes)}>${title}</button>`;
}

function item(list: List, diagnostic: Diagnostic, offerToSupply: boolean): unknown {
  const { severity } = diagnostic;
  const fix = fixOf(list, diagnostic);
  const content = html`${describe(list.session, diagnostic)}
  ${fix ? html`<div class="row fix">${fixButton(list, fix.title, [fix])}</div>` : nothing}
  ${offerToSupply ? supplyMissing(list.session, diagnostic, list.supplyHeader) : nothing}`;
  return html`<li>${notice(severity, LABELS[severity], content)}</li>`;
}

/** The items of the list of `diagnostics`. */
export function problemItems(list: List, diagnostics: Diagnostic[]): unknown {
  // What is missing comes first, since the other errors often follow from it. A macro on twenty lines is asked for once.
  const names = diagnostics.map(({ missing }) => missing?.name);
  const asking = diagnostics.filter(({ missing }, index) => missing && names.indexOf(missing.name) === index);
  const listed = [...new Set([...asking, ...diagnostics])].slice(0, MAX_LISTED);
  // Keyed, so that a value that is half typed stays with its macro.
  const items = repeat(
    listed,
    (diagnostic, index) => (asking.includes(diagnostic) ? diagnostic.missing?.name : index),
    (diagnostic) => item(list, diagnostic, asking.includes(diagnostic)),
  );
  const unlisted = diagnostics.length - MAX_LISTED;
  const fixes = diagnostics.flatMap((diagnostic) => fixOf(list, diagnostic) ?? []);
  return html`${fixes.length > 1 ? html`<li>${fixButton(list, `Apply all ${count(fixes.length)} fixes`, fixes)}</li>` : nothing}
  ${items} ${unlisted > 0 ? html`<li class="muted small">And ${count(unlisted)} more.</li>` : nothing}`;
}
