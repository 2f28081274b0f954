// The debugger's view: its toolbar, and panels for variables, watches, calls, the group, memory, breakpoints and output.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { notice, prose } from "../parts/bits.js";
import { choicesOf } from "../project/project.js";
import { controls } from "../theme.js";
import { arrivalNotice } from "./arrival.js";
import "./breakpoint-list.js";
import { watchesOf, withBreakpointToggled, withWatch } from "./breakpoints.js";
import "./group.js";
import "./memory.js";
import { hasOutput } from "./output.js";
import { addForm, DebugPanel, idText, isEmbedded, panelStyles } from "./panel.js";
import type { Stop, ValueNode } from "./stop.js";
import "./toolbar.js";
import "./tree.js";

/** The words of an embed's `panels`. */
export const PANELS = ["variables", "watch", "stack", "grid", "memory", "output", "breakpoints"] as const;

export default class DebugView extends DebugPanel {
  static override properties: PropertyDeclarations = { editable: { type: Boolean } };
  static override styles = [
    controls,
    panelStyles,
    css`
      :host {
        container-type: inline-size;
      }
      clscope-debug-toolbar {
        position: sticky;
        top: var(--sticky-top, 0);
        z-index: 2;
        margin: -8px -2px;
        padding: 8px 2px;
        background: var(--bg);
      }
      .columns {
        display: grid;
        grid-template-columns: minmax(0, 1fr);
        align-items: start;
        gap: 12px 20px;
      }
      @container (min-width: 560px) {
        .columns:has(> :first-child details):has(> :last-child details) {
          grid-template-columns: minmax(0, 4fr) minmax(0, 3fr);
        }
      }
      .columns > .stack:not(:has(details)) {
        display: none;
      }
      details {
        padding-top: 6px;
        border-top: 1px solid var(--line);
      }
      summary {
        color: var(--muted);
        font-size: 12.5px;
      }
      summary b {
        color: var(--text);
        font-size: 13px;
      }
      details[open] > summary {
        margin-bottom: 4px;
      }
      .variables {
        max-height: 360px;
      }
      .scope {
        padding-inline-start: 16px;
        color: var(--muted);
        font-size: 11.5px;
      }
      .calls button {
        display: flex;
        gap: 8px;
        justify-content: space-between;
        width: 100%;
        min-height: 24px;
        padding: 1px 6px 1px 15px;
        border-color: transparent;
        border-radius: 4px;
        font-size: 12.5px;
        font-weight: 400;
      }
      .calls code {
        overflow: hidden;
        text-overflow: ellipsis;
      }
      .outdated {
        opacity: 0.35;
      }
    `,
  ];

  /** Whether the user may change the source. */
  declare editable?: boolean;

  #shownMove = 0;

  protected override willUpdate(): void {
    this.#keepFocus();
    this.#keepHeight();
    const { session, debugging } = this;
    const request = session.debugRequest;
    if (!request) return;
    session.debugRequest = undefined;
    const { breakpoint } = request;
    if (breakpoint)
      return session.change((project) => withBreakpointToggled(project, breakpoint.file, breakpoint.line));
    void debugging.start(request);
    // The link that was followed may have gone with its view.
    void this.updateComplete.then(() => this.#focusToolbar());
  }

  #focusToolbar(options?: FocusOptions): void {
    this.renderRoot.querySelector<HTMLElement>("clscope-debug-toolbar")?.focus(options);
  }

  /** A step may take away what has the focus, such as a variable whose block ends. The keys must go on working. */
  #keepFocus(): void {
    let focused = this.shadowRoot?.activeElement;
    while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
    if (!focused) return;
    requestAnimationFrame(() => {
      if (!focused.isConnected && document.activeElement === document.body) this.#focusToolbar({ preventScroll: true });
    });
  }

  /** A step never makes the list of variables shorter, or the grid below it would jump up and down in a loop. */
  #keepHeight(): void {
    const list = this.renderRoot.querySelector<HTMLElement>(".variables");
    if (list && this.#shownMove !== this.debugging.moves) list.style.minHeight = `${list.offsetHeight}px`;
    this.#shownMove = this.debugging.moves;
  }

  protected override render(): unknown {
    const { session, debugging } = this;
    const { stop, job, problem, panels = [] } = debugging;
    if (typeof session.setup.source !== "string")
      return html`<p class="muted">A code object has no source to step through.</p>`;
    const unknown = panels.find((name) => !PANELS.some((panel) => panel === name));
    const isRunning = job?.isSlow && job.kind !== "read";
    // An embed keeps only the edits of its main file, and an exercise takes no race for intended.
    const canMarkRace = (file: string): boolean =>
      Boolean(this.editable) && !choicesOf(session.project).exercise && (session.isMainFile(file) || !isEmbedded(this));
    const watch = this.#panel("watch", "Watch", "", this.#watches(stop));
    const breakpoints = this.#panel(
      "breakpoints",
      "Breakpoints",
      "",
      html`<clscope-debug-breakpoints .session=${session}></clscope-debug-breakpoints>`,
    );
    const output = html`<clscope-debug-output .session=${session}></clscope-debug-output>`;
    return html`<div class="stack">
      <clscope-debug-toolbar .session=${session}></clscope-debug-toolbar>
      ${unknown ? notice("error", "Unknown panel.", `"${unknown}" is not one of ${PANELS.join(", ")}.`) : nothing}
      ${problem ? html`<div role="alert">${notice("error", "Failed.", prose(problem))}</div>` : nothing}
      ${stop && debugging.inputName ? html`<p class="muted small">This is the exercise's ${debugging.inputName.replace(/^I/, "i")}.</p>` : nothing}
      ${stop && debugging.note ? html`<p class="notice note">${debugging.note}</p>` : nothing}
      ${arrivalNotice(debugging, canMarkRace)}
      <div class="stack ${isRunning && stop ? "outdated" : ""}" aria-busy=${Boolean(isRunning)}>
        <div class="columns">
          <div class="stack">
            ${stop ? this.#panel("variables", "Variables", "", this.#variables(stop)) : breakpoints}
          </div>
          <div class="stack">
            ${watch} ${stop?.state.stack.length ? this.#panel("stack", "Call stack", "", this.#calls(stop)) : nothing}
          </div>
        </div>
        ${stop ? this.#grids(stop) : nothing}
        ${hasOutput(debugging) ? this.#panel("output", "Output", "", output) : nothing}
      </div>
      ${stop ? breakpoints : nothing}
    </div>`;
  }

  #panel(name: (typeof PANELS)[number], title: string, detail: string, content: unknown): unknown {
    const { panels } = this.debugging;
    if (panels && !panels.includes(name)) return nothing;
    return html`<details open data-panel=${name}>
      <summary><b>${title}</b> ${detail}</summary>
      ${content}
    </details>`;
  }

  #grids({ state }: Stop): unknown {
    const { session } = this;
    const title = `Across ${session.say("work-group")} ${idText(state.groupId)}`;
    return [
      this.#panel(
        "grid",
        title,
        "Choose a cell to follow that lane.",
        html`<clscope-debug-group .session=${session}></clscope-debug-group>`,
      ),
      this.#panel("memory", "Memory", "", html`<clscope-debug-memory .session=${session}></clscope-debug-memory>`),
    ];
  }

  #variables({ scopes }: Stop): unknown {
    const scope = ({ name, nodes }: Stop["scopes"][number]): unknown =>
      html`<p class="scope" aria-hidden="true">${name}</p>
        <clscope-debug-tree label=${name} .session=${this.session} .nodes=${nodes}></clscope-debug-tree>`;
    return html`<div class="variables scroll" tabindex="-1">
      ${scopes.length ? scopes.map(scope) : html`<p class="muted small">None is in scope.</p>`}
    </div>`;
  }

  #watches(stop?: Stop): unknown {
    const { session } = this;
    const unread = (name: string): ValueNode => ({ key: `Watch ${name}`, name, variable: "", isChanged: false });
    const nodes = watchesOf(session.project).map(
      (watch) => stop?.watches.find(({ name }) => name === watch) ?? unread(watch),
    );
    const tree = html`<clscope-debug-tree
      label="Watches"
      .session=${session}
      .nodes=${nodes}
      .areWatches=${true}
      @emptied=${() => this.renderRoot.querySelector<HTMLElement>(".add input")?.focus()}
    ></clscope-debug-tree>`;
    return html`<div class="stack close">
      ${nodes.length ? tree : nothing}
      ${addForm("Expression to watch", "such as x[i + 1]", (text) => session.change((project) => withWatch(project, text)))}
    </div>`;
  }

  #calls({ state, frame }: Stop): unknown {
    const { session, debugging } = this;
    return html`<ul class="calls" aria-label="Call stack">
      ${state.stack.map(
        ({ function: name, position: { file, line } }, index) =>
          html`<li>
            <button class="quiet" aria-pressed=${index === frame} @click=${() => debugging.wish({ frame: index })}>
              <code>${name}</code>
              <span class="muted">${session.isMainFile(file) ? `line ${line}` : `${file}:${line}`}</span>
            </button>
          </li>`,
      )}
    </ul>`;
  }
}
