// What the playground's components have in common.

import { SessionElement } from "clscope/element";
import { css, html, svg, type PropertyDeclarations, type TemplateResult } from "lit";
import type { Workspace } from "./workspace.js";

/** A component that redraws whenever its `workspace` changes. */
export class Part extends SessionElement {
  static override properties: PropertyDeclarations = { workspace: { attribute: false } };
  declare workspace: Workspace;

  override connectedCallback(): void {
    this.session = this.workspace.session;
    super.connectedCallback();
  }
}

const ICONS = {
  examples: "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
  file: "M8 10.5v-8M4.5 6 8 2.5 11.5 6M2.5 10.5v3h11v-3",
  folder: "M2 3.5h4.5l1.5 2h6v7.5H2z",
  share: "M6.5 9.5l3-3M7 4.5l1-1a3.18 3.18 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.18 3.18 0 0 1 3.5 8l1-1",
  run: "M4.5 2.5v11l9-5.5z",
  close: "M4 4l8 8M12 4l-8 8",
};

export function icon(name: keyof typeof ICONS): TemplateResult {
  return html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true">${svg`<path d=${ICONS[name]} />`}</svg>`;
}

export const partStyles = css`
  .icon {
    width: 15px;
    height: 15px;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.5;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  button:has(> .icon) {
    display: inline-flex;
    align-items: center;
    gap: 6px;
  }
  dialog {
    width: min(var(--dialog-width), 100vw - 16px);
    max-width: none;
    max-height: calc(100dvh - 48px);
    padding: 0 20px 20px;
    border: 1px solid var(--line);
    border-radius: 14px;
    background: var(--bg);
    color: inherit;
    box-shadow: 0 24px 64px #0005;
  }
  dialog::backdrop {
    background: #10121a88;
  }
  dialog > .row:first-child {
    position: sticky;
    top: 0;
    padding: 14px 0 10px;
    background: var(--bg);
  }
  dialog h2 {
    font-size: 18px;
  }
`;

/** A part that is a modal dialog. Its content is made only while it is open. */
export abstract class Dialog extends Part {
  protected abstract readonly heading: string;
  protected abstract content(): unknown;
  #open = false;

  async show(): Promise<void> {
    this.#open = true;
    this.requestUpdate();
    await this.updateComplete;
    this.renderRoot.querySelector("dialog")?.showModal();
  }

  protected close(): void {
    this.renderRoot.querySelector("dialog")?.close();
  }

  protected override render(): unknown {
    return html`<dialog aria-labelledby="heading" closedby="any" @close=${() => (this.#open = false)}>
      <div class="row">
        <h2 id="heading">${this.heading}</h2>
        <button class="quiet push" aria-label="Close" @click=${this.close}>${icon("close")}</button>
      </div>
      ${this.#open ? this.content() : ""}
    </dialog>`;
  }
}
