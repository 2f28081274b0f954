// The playground's frame: its toolbars and messages, around the sources and the results.

import { chooseFiles, controls, runSource, tokens } from "clscope/element";
import { css, html, nothing, type PropertyDeclarations } from "lit";
import "./divider.js";
import "./gallery.js";
import { isToolOutput } from "./file-kinds.js";
import { chosenFiles, droppedFiles, pastedFile } from "./gather.js";
import { icon, Part, partStyles, type Dialog } from "./part.js";
import "./results.js";
import "./share.js";
import "./sources.js";

const CONTROLS = ["controls"];

export class PlaygroundApp extends Part {
  static override properties: PropertyDeclarations = { dragging: { state: true } };
  static override styles = [
    tokens,
    controls,
    partStyles,
    css`
      :host,
      .frame {
        height: 100%;
      }
      .frame {
        display: flex;
        flex-direction: column;
      }
      .panes {
        position: relative;
        display: grid;
        flex: 1;
        grid-template: auto minmax(0, 1fr) / var(--split, 48%) minmax(0, 1fr);
        grid-auto-flow: column;
        min-height: 0;
      }
      .toolbar {
        padding: 8px 12px;
        border-bottom: 1px solid var(--line);
        background: var(--surface);
      }
      .toolbar.row {
        gap: 4px 2px;
      }
      .right {
        border-inline-start: 1px solid var(--line);
      }
      .toolbar.right {
        padding-inline: 20px;
      }
      .primary .icon {
        fill: currentColor;
        scale: 0.8;
      }
      [role="alert"] .notice {
        flex-wrap: nowrap;
        border-radius: 0;
      }
      .drop {
        position: fixed;
        inset: 12px;
        z-index: 1000;
        display: grid;
        place-content: center;
        border: 2px dashed var(--accent);
        border-radius: 16px;
        background: color-mix(in srgb, var(--bg) 90%, transparent);
        font-size: 20px;
        pointer-events: none;
      }
      @media (max-width: 899px) {
        .panes {
          display: block;
        }
        playground-divider {
          display: none;
        }
        .right {
          border-inline-start: 0;
        }
        .toolbar.right {
          padding-inline: 14px;
          border-top: 1px solid var(--line);
        }
      }
      @media (max-width: 1099px) and (min-width: 900px), (max-width: 520px) {
        .toolbar.row {
          padding-inline: 6px;
        }
        .quiet {
          padding-inline: 6px;
        }
        .toolbar .quiet .icon {
          display: none;
        }
      }
    `,
  ];

  declare dragging?: boolean;

  override connectedCallback(): void {
    super.connectedCallback();
    this.addEventListener("clscope-run", () => void this.#run());
    // Captured, or the editor would insert a dropped file's text at the cursor.
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, (event) => this.#onDrag(event), true);
    addEventListener("paste", (event) => this.#onPaste(event), true);
  }

  protected override render(): unknown {
    const { session, workspace } = this;
    const show = (tag: string): void => void this.renderRoot.querySelector<Dialog>(tag)?.show();
    return html`<div class="frame">
      <div role="alert">${this.#messages()}</div>
      <div class="panes">
        <div class="row toolbar">
          <button class="quiet" @click=${() => show("playground-gallery")}>${icon("examples")}Examples</button>
          <button
            class="quiet"
            title="Kernels, headers, data, code objects, compilers' logs, launches, device profiles or clinfo's output"
            @click=${() => this.#choose(false)}
          >
            ${icon("file")}Open files
          </button>
          <button class="quiet" title="Open a folder of kernels and headers" @click=${() => this.#choose(true)}>
            ${icon("folder")}Folder
          </button>
          <button class="quiet" @click=${() => show("playground-share")}>${icon("share")}Share</button>
          <button
            class="primary push"
            title="Ctrl+Enter in the editor"
            aria-label=${session.hasMain ? "Run the program" : "Run the kernel"}
            @click=${this.#run}
          >
            ${icon("run")}Run
          </button>
        </div>
        <playground-sources .workspace=${workspace}></playground-sources>
        <clscope-views class="toolbar right" .session=${session} .names=${CONTROLS}></clscope-views>
        <playground-results class="right" .workspace=${workspace}></playground-results>
        <playground-divider></playground-divider>
      </div>
      <playground-gallery .workspace=${workspace}></playground-gallery>
      <playground-share .workspace=${workspace}></playground-share>
      ${this.dragging ? html`<div class="drop">Drop kernels, headers, data or a folder</div>` : nothing}
    </div>`;
  }

  #messages(): unknown {
    const { workspace } = this;
    const problem = html`<div class="row notice error">
      <p>${workspace.problem}</p>
      <button class="push" @click=${() => workspace.set({ problem: undefined })}>Dismiss</button>
    </div>`;
    const unsaved =
      workspace.unsaved === "data"
        ? html`<p class="notice warning">
            <b>Data not saved.</b> Your source is saved, but this browser's storage has no room for the loaded data.
            After a reload you will have to load it again. Deleting drafts under Examples makes room.
          </p>`
        : html`<p class="notice warning">
            <b>Not saved.</b> This browser's storage has no room for these files, or is turned off, so they will not
            survive a reload. Download your file, or delete drafts under Examples.
          </p>`;
    const note = html`<div class="row notice note">
      <p>${workspace.note}</p>
      <span class="push"></span>
      ${workspace.undo ? html`<button @click=${workspace.undo}>Undo</button>` : nothing}
      <button @click=${() => workspace.set({ note: undefined })}>Dismiss</button>
    </div>`;
    return [
      workspace.problem ? problem : nothing,
      workspace.note ? note : nothing,
      workspace.unsaved ? unsaved : nothing,
    ];
  }

  async #run(): Promise<void> {
    const { session } = this;
    await this.workspace.jobs;
    await session.settled();
    if (!(session.current || session.hasMain) || session.stale)
      return this.workspace.set({ problem: "There is no kernel to run until the source compiles." });
    this.workspace.set({ tab: session.hasMain ? "Program" : "Run", problem: undefined });
    this.renderRoot.querySelector("playground-results")?.scrollIntoView({ block: "nearest" });
    await runSource(session);
  }

  async #choose(folder: boolean): Promise<void> {
    const files = await chooseFiles({ multiple: true, folder });
    if (files.length) await this.workspace.attempt(async () => this.workspace.upload(await chosenFiles(files)));
  }

  #onPaste(event: ClipboardEvent): void {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!isToolOutput(text)) return;
    event.preventDefault();
    event.stopPropagation();
    void this.workspace.attempt(() => this.workspace.upload([pastedFile(text)]));
  }

  #onDrag(event: DragEvent): void {
    const { dataTransfer, type } = event;
    if (!dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    this.dragging = type === "dragover";
    if (type !== "drop") return;
    const files = droppedFiles(dataTransfer);
    void this.workspace.attempt(async () => this.workspace.upload(await files));
  }
}

customElements.define("playground-app", PlaygroundApp);
