// A box of text to copy, as the dialogs show it.

import { css, html, type TemplateResult } from "lit";

export const copyableStyles = css`
  section {
    display: grid;
    gap: 6px;
  }
  textarea {
    width: 100%;
    font: 12px/1.5 var(--mono);
    white-space: pre;
    resize: vertical;
  }
  textarea[readonly] {
    background: var(--surface);
    resize: none;
  }
`;

async function copy({ target }: Event): Promise<void> {
  const section = (target as Element).closest("section");
  const [area, status] = [section?.querySelector("textarea"), section?.querySelector("[role=status]")];
  if (!area || !status) return;
  area.select();
  // Pages that are not served securely have no clipboard.
  const copied = await navigator.clipboard?.writeText(area.value).then(
    () => true,
    () => false,
  );
  status.textContent = copied ? "Copied" : "Selected: copy it with the keyboard";
}

export const textBox = (name: string, rows: number, text: string): TemplateResult =>
  html`<textarea readonly rows=${rows} aria-label=${name} .value=${text}></textarea>`;

/** `content` is a {@link textBox}, or says why there is none. */
export const copyable = (name: string, about: string, content: unknown): TemplateResult =>
  html`<section>
    <div class="row">
      <h3>${name}</h3>
      <span class="push muted small" role="status"></span>
      <button aria-label="Copy ${name.toLowerCase()}" @click=${copy}>Copy</button>
    </div>
    ${content}
    <p class="muted small">${about}</p>
  </section>`;
