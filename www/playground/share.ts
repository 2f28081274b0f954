// The dialog that gives a link to what is open, and the code to embed it.

import { controls } from "clscope/element";
import { css, html, type PropertyDeclarations } from "lit";
import { guard } from "lit/directives/guard.js";
import { until } from "lit/directives/until.js";
import { copyable, copyableStyles, textBox } from "./copyable.js";
import { ABOUT_SCRIPT_FORM, embedOf, iframeForm, scriptForm, type Embed } from "./embed-code.js";
import "./exercise-maker.js";
import { sharedPart } from "./files.js";
import { toFragment } from "./link.js";
import { Dialog, partStyles } from "./part.js";
import { projectToText } from "./stored.js";
import { TABS } from "./tabs.js";

const VIEWS = ["controls", ...new Set(Object.values(TABS).flat())];
const onSite = (path: string): URL => new URL(path, document.baseURI);

class ShareDialog extends Dialog {
  static override properties: PropertyDeclarations = { views: { state: true }, editable: { state: true } };
  static override styles = [
    controls,
    partStyles,
    copyableStyles,
    css`
      :host {
        --dialog-width: 680px;
      }
      .choices {
        gap: 0 14px;
      }
    `,
  ];

  declare views: string[];
  declare editable: boolean;
  protected readonly heading = "Share";

  override show(): Promise<void> {
    // A predicted time would have the embed download the full module, so it is there only if ticked.
    const shown = TABS[this.workspace.shownTab].filter((view) => view !== "speed");
    this.views = ["controls", ...shown.slice(0, 2)];
    this.editable = true;
    return super.show();
  }

  protected content(): unknown {
    const { session } = this;
    const embed = (): Promise<Embed> => embedOf(session, this.views, this.editable);
    const link = async (): Promise<string> =>
      onSite(`./${await toFragment(projectToText(sharedPart(session.project)))}`).href;
    const frame = async (): Promise<string> =>
      iframeForm(onSite(`embed.html${await toFragment(JSON.stringify(await embed()))}`), session.setup.fileName);
    const toggle = (name: string): void => {
      const isShown = (view: string): boolean => this.views.includes(view);
      this.views = VIEWS.filter((view) => (view === name ? !isShown(view) : isShown(view)));
    };
    return html`<div class="stack">
      ${this.#copyable("Link", "The link holds your files and choices. Nothing is uploaded, and nothing runs until its reader asks.", 2, link)}
      ${this.#copyable("Embed", ABOUT_SCRIPT_FORM, 6, async () => scriptForm(await embed()))}
      <div class="row choices" role="group" aria-label="What the embed shows">
        <label
          ><input
            type="checkbox"
            .checked=${this.editable}
            @change=${() => (this.editable = !this.editable)}
          />editable</label
        >
        ${VIEWS.map((name) => html`<label><input type="checkbox" .checked=${this.views.includes(name)} @change=${() => toggle(name)} />${name}</label>`)}
      </div>
      ${this.#copyable("Iframe", "The same embed, for sites that allow no scripts.", 2, frame)}
      <div class="row">
        <button @click=${this.#makeExercise}>Make an exercise</button>
        <span class="muted small"
          >For teachers: what is open becomes the solution that answers are marked against.</span
        >
      </div>
    </div>`;
  }

  protected override render(): unknown {
    return html`${super.render()}<playground-exercise .workspace=${this.workspace}></playground-exercise>`;
  }

  #makeExercise(): void {
    this.close();
    void this.renderRoot.querySelector<Dialog>("playground-exercise")?.show();
  }

  /** A box of the text that `make` gives, with a button to copy it. */
  #copyable(name: string, about: string, rows: number, make: () => string | Promise<string>): unknown {
    const shown = (text: string): unknown => textBox(name, rows, text);
    const failed = (error: Error): unknown => html`<p class="notice warning">${error.message}</p>`;
    const { project, report } = this.session;
    const text = (): unknown => until(Promise.resolve().then(make).then(shown, failed));
    return copyable(name, about, guard([project, report, this.views, this.editable], text));
  }
}

customElements.define("playground-share", ShareDialog);
