// The `requestDevice` call that a shader needs, and the reason for each part of it.

import { css, html, nothing } from "lit";
import type { ShaderNeed } from "../../index.js";
import { count } from "../format.js";
import { notice, placeLink, prose } from "../parts/bits.js";
import type { Inspected } from "../session.js";
import { controls } from "../theme.js";
import { KernelView } from "../view.js";

const KINDS: Record<ShaderNeed["kind"], string> = {
  feature: "Feature",
  limit: "Limit",
  "language-feature": "Language feature",
  unavailable: "Not in WebGPU",
};

export default class RequestView extends KernelView {
  static override styles = [
    controls,
    css`
      .call {
        flex-wrap: nowrap;
        align-items: start;
        padding: 10px 12px;
        border-radius: var(--radius);
        background: var(--surface);
      }
      pre {
        align-self: center;
        font-size: 12.5px;
        white-space: pre-wrap;
        overflow-wrap: anywhere;
      }
    `,
  ];

  /** The text that is on the clipboard. */
  #copied?: string;

  protected draw({ kernel: { shader } }: Inspected): unknown {
    if (!shader) return nothing;
    const { needs, requestDevice, needsWgpu } = shader;
    const has = (...kinds: ShaderNeed["kind"][]): boolean => needs.some(({ kind }) => kinds.includes(kind));
    const features = html`<p class="muted small">
      A language feature cannot be asked for. Look for it in <code>navigator.gpu.wgslLanguageFeatures</code>.
    </p>`;
    return html`<div class="stack">
      ${needsWgpu ? notice("warning", "Only for wgpu.", "Chrome refuses this shader, whatever the device.") : nothing}
      ${has("feature", "limit", "unavailable") ? nothing : html`<p>WebGPU's default limits and features are enough.</p>`}
      <div class="row call">
        <pre>${requestDevice}</pre>
        <button class="push" @click=${() => this.#copy(requestDevice)}>
          ${this.#copied === requestDevice ? "Copied" : "Copy"}
        </button>
      </div>
      ${needs.length ? this.#reasons(needs) : nothing} ${has("language-feature") ? features : nothing}
    </div>`;
  }

  #reasons(needs: ShaderNeed[]): unknown {
    const row = ({ kind, name, value, default: usual = 0, reason, position }: ShaderNeed): unknown =>
      html`<tr>
        <td>${KINDS[kind]}</td>
        <th scope="row" class="mono">${name}</th>
        <td>
          ${value === undefined ? "" : html`${count(value)} <span class="muted">(default ${count(usual)})</span>`}
        </td>
        <td>${prose(reason)} ${placeLink(this.session, position)}</td>
      </tr>`;
    return html`<div class="scroll" role="group" tabindex="0" aria-label="What the shader needs">
      <table>
        <thead>
          <tr>
            <th>Kind</th>
            <th>Name</th>
            <th>At least</th>
            <th>For</th>
          </tr>
        </thead>
        <tbody>
          ${needs.map(row)}
        </tbody>
      </table>
    </div>`;
  }

  /** A page that is not served securely has no clipboard, so the text is also selected. */
  async #copy(text: string): Promise<void> {
    getSelection()?.selectAllChildren(this.renderRoot.querySelector("pre")!);
    this.#copied = await navigator.clipboard?.writeText(text).then(
      () => text,
      () => undefined,
    );
    this.requestUpdate();
  }
}
