// The table of a shader's bindings.

import { html, type TemplateResult } from "lit";
import type { ShaderBinding } from "../../index.js";
import { bytes } from "../format.js";
import type { Session } from "../session.js";

const COLUMNS = ["Group", "Binding", "Variable", "Address space", "Access", "Type", "Minimum size"];

function row(session: Session, { name, position, used, minSize, ...binding }: ShaderBinding): TemplateResult {
  return html`<tr class=${used ? "" : "muted"}>
    <td>${binding.group ?? "–"}</td>
    <td>${binding.binding ?? "–"}</td>
    <th scope="row">
      <button class="link mono" @click=${() => position && session.reveal(position)}>${name}</button>
      ${used ? "" : html`<b class="small">unused</b>`}
    </th>
    <td class="mono">${binding.addressSpace}</td>
    <td class="mono">${binding.access}</td>
    <td class="mono">${binding.type}</td>
    <td>${minSize === undefined ? "–" : bytes(minSize)}</td>
  </tr>`;
}

export function bindingTable(session: Session, bindings: ShaderBinding[]): TemplateResult {
  if (!bindings.length) return html`<p class="muted">This shader has no bindings.</p>`;
  return html`<div class="scroll" role="group" tabindex="0" aria-label="Bindings">
    <table>
      <thead>
        <tr>
          ${COLUMNS.map((column) => html`<th>${column}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${bindings.map((binding) => row(session, binding))}
      </tbody>
    </table>
  </div>`;
}
