// The dialog of examples and of the user's drafts.

import { controls } from "clscope/element";
import { css, html, nothing, svg } from "lit";
import { listDrafts, type Draft } from "./drafts.js";
import { GALLERY, type Example } from "./examples.js";
import { Dialog, partStyles } from "./part.js";

const [COLUMNS, ROWS] = [24, 6];

function picture({ isLit }: Example, colour: number): unknown {
  const cells = Array.from(
    { length: COLUMNS * ROWS },
    (_, cell) => [cell % COLUMNS, Math.floor(cell / COLUMNS)] as const,
  );
  const squares = (on: boolean): string =>
    cells.flatMap(([x, y]) => (isLit(x, y) === on ? `M${x} ${y}h.84v.84h-.84z` : [])).join("");
  return html`<svg viewBox="0 0 ${COLUMNS} ${ROWS}" aria-hidden="true">
    ${svg`<path d=${squares(false)} fill="var(--surface)" /><path d=${squares(true)} fill="var(--hue-${colour})" />`}
  </svg>`;
}

class GalleryDialog extends Dialog {
  static override styles = [
    controls,
    partStyles,
    css`
      :host {
        --dialog-width: 940px;
      }
      h3 {
        margin: 16px 0 8px;
        color: var(--muted);
      }
      .cards {
        display: grid;
        grid-template-columns: repeat(auto-fill, minmax(min(100%, 200px), 1fr));
        gap: 10px;
      }
      .card {
        display: grid;
        align-content: start;
        gap: 2px;
        width: 100%;
        height: 100%;
        padding: 10px;
        border-color: var(--line);
        border-radius: var(--radius);
        font-weight: 400;
        text-align: start;
        white-space: normal;
      }
      .card svg {
        margin-bottom: 6px;
      }
      .draft {
        padding: 4px 0;
        border-top: 1px solid var(--line);
      }
    `,
  ];

  protected readonly heading = "Examples and drafts";

  #drafts: Draft[] = [];

  override async show(): Promise<void> {
    await this.workspace.save();
    await this.#list();
    return super.show();
  }

  async #list(): Promise<void> {
    this.#drafts = (await listDrafts()).filter(({ precious }) => precious);
    this.requestUpdate();
  }

  protected content(): unknown {
    const drafts = this.#drafts;
    return html`<button @click=${() => this.#open(() => this.workspace.openBlank())}>Start from an empty file</button>
      ${
        drafts.length
          ? html`<h3>Your drafts, kept in this browser</h3>
              <ul>
                ${drafts.map((draft) => this.#draft(draft))}
              </ul>`
          : nothing
      }
      ${Object.entries(GALLERY).map(
        ([title, examples], colour) =>
          html`<h3>${title}</h3>
            <ul class="cards">
              ${examples.map((example) => this.#card(example, colour))}
            </ul>`,
      )}`;
  }

  #open(job: () => void | Promise<void>): void {
    this.close();
    void this.workspace.attempt(job);
  }

  #card(example: Example, colour: number): unknown {
    return html`<li>
      <button class="card" @click=${() => this.#open(() => this.workspace.openExample(example.id))}>
        ${picture(example, colour)}<b>${example.title}</b><span class="muted small">${example.about}</span>
      </button>
    </li>`;
  }

  #draft(draft: Draft): unknown {
    const { name: fileName } = draft;
    const isOpen = draft.id === this.workspace.draftId;
    const remove = async (): Promise<void> => {
      if (confirm(`Delete this draft of ${fileName}?`)) await this.workspace.deleteDraft(draft);
      await this.#list();
    };
    return html`<li class="row draft">
      <button
        class="link mono"
        @click=${() => (isOpen ? this.close() : this.#open(() => this.workspace.openDraft(draft.id)))}
      >
        ${fileName}
      </button>
      <span class="muted small"
        >${new Date(draft.savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}</span
      >
      ${isOpen ? html`<span class="muted small push">open now</span>` : html`<button class="quiet push" aria-label="Delete ${fileName}" @click=${remove}>Delete</button>`}
    </li>`;
  }
}

customElements.define("playground-gallery", GalleryDialog);
