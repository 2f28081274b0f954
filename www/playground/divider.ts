// The line between the two panes, which the pointer or the arrow keys move. It sets `--split` on its parent.

import { css, html, LitElement, type PropertyDeclarations } from "lit";

/** In percent of the parent's width. */
const SPLIT = { least: 30, initial: 48, most: 70 };
const KEY_STEPS: Record<string, number> = { ArrowLeft: -2, ArrowRight: 2 };

class Divider extends LitElement {
  static override properties: PropertyDeclarations = { split: { state: true } };
  static override styles = css`
    div {
      position: absolute;
      inset: 0 auto 0 calc(var(--split) - 2px);
      z-index: 300;
      width: 6px;
      outline: 0;
      cursor: col-resize;
      touch-action: none;
    }
    div:is(:hover, :focus-visible) {
      background: var(--accent);
    }
  `;

  split = SPLIT.initial;

  protected override render(): unknown {
    return html`<div
      role="separator"
      tabindex="0"
      aria-label="Width of the editor"
      aria-orientation="vertical"
      aria-valuenow=${Math.round(this.split)}
      @pointerdown=${this.#grab}
      @pointermove=${this.#drag}
      @keydown=${({ key }: KeyboardEvent) => this.#moveTo(this.split + (KEY_STEPS[key] ?? 0))}
    ></div>`;
  }

  protected override updated(): void {
    this.parentElement?.style.setProperty("--split", `${this.split}%`);
  }

  #grab(event: PointerEvent): void {
    event.preventDefault();
    (event.target as Element).setPointerCapture(event.pointerId);
  }

  #drag({ target, pointerId, clientX }: PointerEvent): void {
    if ((target as Element).hasPointerCapture(pointerId)) this.#moveTo((100 * clientX) / innerWidth);
  }

  #moveTo(split: number): void {
    this.split = Math.max(SPLIT.least, Math.min(SPLIT.most, split));
  }
}

customElements.define("playground-divider", Divider);
