// The playground's left side: the files, the editor, the build options and the diagnostics.

import { controls, download } from "clscope/element";
import { css, html, nothing, type PropertyDeclarations } from "lit";
import { live } from "lit/directives/live.js";
import { findExample } from "./examples.js";
import { showsExample } from "./files.js";
import { icon, Part, partStyles } from "./part.js";

/** More files than this go in a drop-down list. */
const MAX_FILE_TABS = 4;

class SourcesPart extends Part {
  static override properties: PropertyDeclarations = { renaming: { state: true } };
  static override styles = [
    controls,
    partStyles,
    css`
      :host {
        --clscope-source-height: none;

        display: flex;
        flex-direction: column;
        min-height: 0;
      }
      .files {
        gap: 0 4px;
        min-height: 38px;
        padding: 0 14px 0 8px;
        border-bottom: 1px solid var(--line);
      }
      .files .file {
        height: 37px;
        overflow: hidden;
        border: 0;
        border-radius: 0;
        background: none;
        color: var(--muted);
        font-family: var(--mono);
        font-size: 12.5px;
        text-overflow: ellipsis;
        outline-offset: -2px;
      }
      .files .file[aria-pressed="true"] {
        box-shadow: inset 0 -2px var(--accent);
        color: var(--text);
      }
      .files input {
        flex: 1 1 10em;
        min-width: 0;
        margin: 3px 4px;
      }
      .files .link {
        min-height: 24px;
      }
      .tip {
        flex-wrap: nowrap;
        padding: 3px 6px 3px 16px;
        background: var(--tint);
      }
      clscope-source {
        flex: 1 1 0;
        min-height: 180px;
        overflow: auto;
      }
      clscope-source.plain {
        --bars-display: none;
      }
      .below {
        flex: none;
        padding: 8px 16px;
        border-top: 1px solid var(--line);
      }
      .below label,
      .below input {
        flex: 1;
        min-width: 0;
        white-space: nowrap;
      }
      .legend::before {
        content: "";
        display: inline-block;
        width: 16px;
        height: 9px;
        margin-inline-end: 5px;
        background: var(--hue-1);
      }
      .legend.time::before {
        background: var(--hue-0);
      }
      .problems {
        max-height: 30vh;
      }
      .ok {
        color: var(--good);
      }
      .failed {
        color: var(--error);
      }
      @media (max-width: 520px) {
        .legend {
          display: none;
        }
      }
      @media (max-width: 899px) {
        clscope-source {
          flex-basis: 44svh;
        }
      }
    `,
  ];

  /** The file whose new name is being typed. */
  declare renaming?: string;

  protected override updated(changed: Map<string, unknown>): void {
    if (!changed.has("renaming") || changed.get("renaming") === this.renaming) return;
    const input = this.renderRoot.querySelector<HTMLInputElement>(".files input");
    input?.select();
    (input ?? this.renderRoot.querySelector<HTMLElement>(".rename"))?.focus();
  }

  protected override render(): unknown {
    const { session, workspace } = this;
    const { setup, report, failure } = session;
    const supplyHeader = (name: string, how: "upload" | "create"): void => void workspace.supplyHeader(name, how);
    const setOptions = ({ target }: Event): void => session.update({ options: (target as HTMLInputElement).value });
    return html`${this.renaming === workspace.file ? this.#renameForm(workspace.file) : this.#files()}
      ${workspace.file === setup.fileName ? this.#tip() : this.#otherFile()}
      <clscope-source
        editable
        class=${workspace.shownTab === "Debug" ? "plain" : ""}
        .session=${session}
        .file=${workspace.file}
        @click=${this.#onGutter}
        @keydown=${this.#onGutter}
      ></clscope-source>
      <div
        class="below problems scroll"
        role="group"
        tabindex="0"
        aria-label="Problems"
        ?hidden=${!failure && !report?.diagnostics.length}
      >
        <clscope-diagnostics editable .session=${session} .supplyHeader=${supplyHeader}></clscope-diagnostics>
      </div>
      <div class="below row">
        <label>
          <span class="muted">Build options</span>
          <input
            class="mono"
            placeholder="such as -DN=16"
            spellcheck="false"
            autocapitalize="off"
            .value=${live(setup.options ?? "")}
            @input=${setOptions}
          />
        </label>
        ${this.#status()}
      </div>`;
  }

  /** The first breakpoint opens the debugger. From then on, the editor has its gutter and its keys. */
  #onGutter(event: Event): void {
    const { session, workspace } = this;
    const [target, { file }] = [event.composedPath()[0] as Element, workspace];
    const cursor = session.place?.file === file ? session.place.line : 1;
    const clicked = target.matches(".cm-lineNumbers > *") && Number(target.textContent);
    const line = event instanceof KeyboardEvent ? event.key === "F9" && cursor : clicked;
    if (line && !session.debugging) session.debug({ breakpoint: { file, line } });
  }

  #files(): unknown {
    const { session, workspace } = this;
    const { main, files } = session.project;
    const { file } = workspace;
    const others = Object.keys(files).filter((name) => name !== main);
    const names = [main, ...others.sort()];
    const tab = (name: string): unknown =>
      html`<button class="file" aria-pressed=${name === file} @click=${() => workspace.set({ file: name })}>
        ${name}
      </button>`;
    const list = html`<select
      class="mono"
      aria-label="File"
      @change=${({ target }: Event) => workspace.set({ file: (target as HTMLSelectElement).value })}
    >
      ${names.map((name) => html`<option value=${name} .selected=${live(name === file)}>${name}</option>`)}
    </select>`;
    const text = session.textOf(file);
    const hasBars = (lines?: { file: string }[]): unknown =>
      workspace.shownTab !== "Debug" && lines?.some((line) => line.file === file);
    return html`<div class="row files" role="group" aria-label="Files">
      ${names.length > MAX_FILE_TABS ? list : names.map(tab)}
      <span class="row push small">
        ${hasBars(session.current?.kernel.registers?.pressure) ? html`<span class="legend muted">≈ live registers</span>` : nothing}
        ${hasBars(session.timing?.result?.prediction.lines) ? html`<span class="legend time muted">≈ time</span>` : nothing}
        ${text === undefined ? nothing : html`<button class="link" @click=${() => download(file.replace(/.*\//, ""), text)}>Download</button>`}
        <button class="link rename" @click=${() => (this.renaming = file)}>Rename</button>
        <button class="link" @click=${() => workspace.removeFile(file)}>Remove</button>
      </span>
    </div>`;
  }

  #renameForm(file: string): unknown {
    const close = (): void => void (this.renaming = undefined);
    const submit = (event: SubmitEvent): void => {
      event.preventDefault();
      const name = (event.target as Element).querySelector("input")?.value ?? "";
      void this.workspace.attempt(() => {
        this.workspace.renameFile(file, name);
        close();
      });
    };
    return html`<form
      class="row files"
      @submit=${submit}
      @keydown=${({ key }: KeyboardEvent) => key === "Escape" && close()}
    >
      <input class="mono" aria-label="New name of ${file}" spellcheck="false" autocapitalize="off" .value=${file} />
      <button class="primary">Rename</button>
      <button type="button" @click=${close}>Cancel</button>
    </form>`;
  }

  #otherFile(): unknown {
    const { session, workspace } = this;
    return html`<div class="row tip small">
      <p>The report is for <code>${session.setup.fileName}</code>, which can include this file.</p>
      <button class="push" @click=${() => workspace.makeMain(workspace.file)}>Compile this file</button>
    </div>`;
  }

  #tip(): unknown {
    const { project } = this.session;
    const example = findExample(project.example?.id);
    if (!example || !showsExample(project) || this.workspace.hidesTip) return nothing;
    return html`<div class="row tip small">
      <p><b>${example.title}.</b> ${example.tip}</p>
      <button class="quiet push" aria-label="Hide the tip" @click=${() => this.workspace.set({ hidesTip: true })}>
        ${icon("close")}
      </button>
    </div>`;
  }

  #status(): unknown {
    const { report, failure } = this.session;
    if (!report && !failure) return html`<span class="muted small">Compiling…</span>`;
    const errors = report?.diagnostics.filter(({ severity }) => severity === "error").length ?? 1;
    const kernels = report?.kernelNames.length ?? 0;
    return errors
      ? html`<span class="failed small">✕ ${errors} ${errors === 1 ? "error" : "errors"}</span>`
      : html`<span class="ok small"
          >✓ ${kernels} ${kernels === 1 ? "kernel" : "kernels"}${report?.hasMain ? " and main" : ""}</span
        >`;
  }
}

customElements.define("playground-sources", SourcesPart);
