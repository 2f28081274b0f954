// Finds a device by words of its name, such as "3060" or "radeon 7800".

import { css, html, LitElement, type PropertyDeclarations } from "lit";
import { define } from "../define.js";
import { valueOf } from "../parts/inputs.js";
import { controls } from "../theme.js";

export interface DeviceChoice {
  key: string;
  label: string;
  /** Its heading in the list, such as the maker. */
  group: string;
}

const plain = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** `<clscope-device-search>` offers `choices`, and calls `close` with the key of the one picked, or with none. */
class DeviceSearch extends LitElement {
  static override properties: PropertyDeclarations = { choices: { attribute: false }, query: { state: true } };
  static override styles = [
    controls,
    css`
      :host {
        position: absolute;
        inset: calc(100% + 6px) 0 auto;
        padding: 10px;
        border: 1px solid var(--line);
        border-radius: var(--radius);
        background: var(--bg);
        box-shadow: 0 6px 20px rgb(0 0 0 / 0.18);
      }
      ul.row {
        gap: 4px;
        max-height: 9em;
        padding: 3px;
        overflow: auto;
      }
    `,
  ];

  declare choices: DeviceChoice[];
  declare query?: string;
  close?: (key?: string) => void;

  protected override render(): unknown {
    const words = (this.query ?? "").split(/\s+/).map(plain);
    const found = this.choices.filter(({ key, label }) => words.every((word) => plain(label + key).includes(word)));
    const submit = (event: Event): void => {
      event.preventDefault();
      if (found[0] && this.query) this.close?.(found[0].key);
    };
    const item = ({ key, label }: DeviceChoice): unknown =>
      html`<li><button type="button" @click=${() => this.close?.(key)}>${label}</button></li>`;
    return html`<form class="stack" role="search" @submit=${submit} @keydown=${this.#onKey}>
      <input
        type="search"
        aria-label="Name of a GPU"
        placeholder="Such as 3060, A100 or Arc"
        @input=${(event: Event) => (this.query = valueOf(event))}
      />
      <ul class="row" aria-label="Matching devices" ?hidden=${!found.length}>
        ${found.map(item)}
      </ul>
      <p class="muted small" role="status" ?hidden=${found.length > 0}>
        No model has that name. Choose a GPU of the same generation, or import what <code>clinfo</code> prints for
        yours.
      </p>
    </form>`;
  }

  protected override firstUpdated(): void {
    this.renderRoot.querySelector("input")?.focus();
  }

  #onKey(event: KeyboardEvent): void {
    if (event.key === "Escape") this.close?.();
  }
}

define("clscope-device-search", DeviceSearch);
