// What a WebGPU program gives a shader: its bindings, the layout of their structs, and its overrides.

import { css, html, nothing } from "lit";
import type { KernelReport, DeclaredOverride } from "../../index.js";
import { bindingTable } from "../parts/bindings.js";
import { field } from "../parts/inputs.js";
import { setOption } from "../parts/options.js";
import { structLayout, structLayoutStyles, structsIn } from "../parts/struct-layout.js";
import type { Inspected } from "../session.js";
import { controls } from "../theme.js";
import { KernelView } from "../view.js";

const LITERAL = /^(true|false|0x[\da-f]+[iu]?|-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?[fhiu]?)$/i;

const spelt = ({ type, value }: DeclaredOverride): string => {
  if (value === undefined) return "";
  if (type === "bool") return String(value !== 0);
  return String(type === "f32" || type === "f16" ? Number(value.toPrecision(7)) : value);
};

export default class BindingsView extends KernelView {
  static override styles = [
    controls,
    structLayoutStyles,
    css`
      h3 {
        margin-top: 8px;
      }
    `,
  ];

  protected draw({ kernel }: Inspected): unknown {
    if (!kernel.shader) return nothing;
    const { bindings, overrides } = kernel.shader;
    const unused = html`<p class="muted small">
      <code>${kernel.name}</code> does not use the bindings that are marked. With <code>layout: "auto"</code>, leave
      them out of its bind groups.
    </p>`;
    return html`<div class="stack">
      ${bindingTable(this.session, bindings)} ${bindings.every(({ used }) => used) ? nothing : unused}
      ${this.#structs(kernel)} ${overrides.length ? this.#overrides(overrides) : nothing}
    </div>`;
  }

  #structs({ argLayouts }: KernelReport): unknown {
    const structs = new Map(argLayouts.flatMap(({ type }) => structsIn(type)).map((struct) => [struct.name, struct]));
    if (!structs.size) return nothing;
    return html`<h3>Struct layouts</h3>
      ${[...structs.values()].map((struct) => structLayout(struct)[0])}`;
  }

  #overrides(overrides: DeclaredOverride[]): unknown {
    return html`<h3>Overrides</h3>
      <div class="scroll" role="group" tabindex="0" aria-label="Overrides">
        <table>
          <thead>
            <tr>
              <th>Override</th>
              <th>Key in <code>constants</code></th>
              <th>Type</th>
              <th>Value</th>
            </tr>
          </thead>
          <tbody>
            ${overrides.map((override) => this.#override(override))}
          </tbody>
        </table>
      </div>`;
  }

  #override(override: DeclaredOverride): unknown {
    const { name, id, type, value, given, position } = override;
    const accept = (text: string): string | void => {
      if (text && !LITERAL.test(text)) return "Give a number, true or false.";
      if (id !== undefined) setOption(this.session, `-D${id}=`);
      setOption(this.session, `-D${name}=`, text || undefined);
    };
    const [shown, usual] = given ? [spelt(override), ""] : ["", spelt(override)];
    return html`<tr>
      <th scope="row">
        <button class="link mono" @click=${() => position && this.session.reveal(position)}>${name}</button>
      </th>
      <td class="mono">${id ?? name}</td>
      <td class="mono">${type}</td>
      <td>
        ${
          value === undefined
            ? html`<span class="muted">unused</span>`
            : field({ label: `Override ${name}`, hideLabel: true, value: shown, placeholder: usual, accept })
        }
      </td>
    </tr>`;
  }
}
