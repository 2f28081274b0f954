// The playground's right side: tabs of views.

import { controls, isSame, programOf } from "clscope/element";
import { css, html, nothing } from "lit";
import { Part } from "./part.js";
import { TABS, type Tab } from "./tabs.js";

const IMPORTS = ["imports"];

class ResultsPart extends Part {
  static override styles = [
    controls,
    css`
      :host {
        display: flex;
        flex-direction: column;
        min-height: 0;
      }
      [role="tablist"] {
        display: flex;
        flex-wrap: wrap;
        padding: 0 10px;
        border-bottom: 1px solid var(--line);
      }
      [role="tab"] {
        height: 37px;
        padding-inline: 7px;
        border: 0;
        border-radius: 0;
        background: none;
        color: var(--muted);
        outline-offset: -2px;
      }
      [role="tab"]:hover {
        color: var(--text);
      }
      [aria-selected="true"] {
        box-shadow: inset 0 -2px var(--accent);
        color: var(--text);
      }
      [role="tabpanel"] {
        flex: 1;
        align-content: start;
        padding: 16px 20px 32px;
        outline-offset: -2px;
      }
      @media (min-width: 900px) {
        [role="tabpanel"] {
          --sticky-top: -16px;
        }
      }
      .stale {
        filter: grayscale(1);
      }
      @media (max-width: 899px) {
        [role="tablist"] {
          padding: 0 4px;
        }
        [role="tab"] {
          flex: auto;
          padding-inline: 3px;
          font-size: 12.5px;
        }
        [role="tabpanel"] {
          min-height: 70svh;
          padding-inline: 14px;
        }
      }
      /* Two even rows. */
      @media (max-width: 520px) {
        [role="tab"] {
          flex-basis: 19%;
        }
      }
    `,
  ];

  /** The tab that was last drawn. Another tab starts scrolled to its top. */
  #shownTab?: Tab;

  protected override render(): unknown {
    const { session, workspace } = this;
    const { current, stale, reported, setup, project } = session;
    const hasImports = programOf(project).logs?.length || setup.registers || typeof setup.device === "object";
    const [names, shown] = [workspace.tabs, workspace.shownTab];
    const tab = (name: Tab): unknown =>
      html`<button
        role="tab"
        id=${name}
        aria-controls="panel"
        aria-selected=${name === shown}
        tabindex=${name === shown ? 0 : -1}
        @click=${() => workspace.set({ tab: name })}
      >
        ${name}
      </button>`;
    const hasViews = current || shown === "Program" || shown === "Debug";
    const empty = reported
      ? session.hasMain
        ? "This program has no kernel to report on."
        : "The report appears here once the source has a kernel that compiles. The messages below the editor say what is missing."
      : "Loading the compiler…";
    return html`<div role="tablist" aria-label="Results" @keydown=${this.#onKey}>${names.map(tab)}</div>
      <div role="tabpanel" id="panel" class="stack scroll" tabindex="0" aria-labelledby=${shown}>
        ${hasViews ? nothing : html`<p class="muted">${empty}</p>`}
        ${shown === "Program" ? nothing : this.#launchNote()}
        ${stale && shown !== "Debug" ? html`<p class="notice warning"><b>Out of date.</b> This is the last version that compiled.</p>` : nothing}
        <clscope-views ?hidden=${!hasImports} .session=${session} .names=${hasImports ? IMPORTS : []}></clscope-views>
        <clscope-views
          editable
          class=${stale ? "stale" : ""}
          .session=${session}
          .names=${hasViews ? TABS[shown] : []}
          @clscope-launch=${this.#showLaunch}
        ></clscope-views>
      </div>`;
  }

  /** Says whether the views of a program's kernel have its real arguments. */
  #launchNote(): unknown {
    const { session, workspace } = this;
    if (!session.hasMain || !session.current) return nothing;
    const { opened, result } = session.execution.program ?? {};
    const link = (text: string): unknown =>
      html`<button class="link" @click=${() => workspace.set({ tab: "Program" })}>${text}</button>`;
    return opened && isSame({ ...opened.setup, device: undefined }, { ...session.setup, device: undefined })
      ? html`<p class="notice note">
          This is launch ${opened.index + 1} of ${result?.launches.length} of the ${link("program")}, with its real
          arguments.
        </p>`
      : workspace.shownTab === "Debug"
        ? nothing
        : html`<p class="muted small">
            For a kernel's real arguments, run the ${link("program")} and choose a launch.
          </p>`;
  }

  #showLaunch({ detail }: CustomEvent<{ check: boolean }>): void {
    const tab = detail.check ? "Check" : "Overview";
    this.workspace.set({ tab });
    this.renderRoot.querySelector<HTMLElement>(`#${tab}`)?.focus();
  }

  protected override updated(): void {
    if (this.#shownTab === this.workspace.shownTab) return;
    this.#shownTab = this.workspace.shownTab;
    this.renderRoot.querySelector("#panel")?.scrollTo(0, 0);
  }

  #onKey(event: KeyboardEvent): void {
    const names = this.workspace.tabs;
    const index = names.indexOf(this.workspace.shownTab);
    const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    const tab = next === undefined ? undefined : names.at(next % names.length);
    if (!tab) return;
    event.preventDefault();
    this.workspace.set({ tab });
    this.renderRoot.querySelector<HTMLElement>(`#${tab}`)?.focus();
  }
}

customElements.define("playground-results", ResultsPart);
