// The list of breakpoints, and the form for one's condition and message, which the editor also shows.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import { define } from "../define.js";
import { placeLink, prose } from "../parts/bits.js";
import { controls } from "../theme.js";
import {
  allBreakpoints,
  breakpointAt,
  LINE_END,
  withBreakpoint,
  withBreakpointToggled,
  type PlacedBreakpoint,
} from "./breakpoints.js";
import { addForm, DebugPanel, icon, panelStyles } from "./panel.js";

/** `<clscope-breakpoint>` edits the breakpoint of a `file` and `line`. It fires `done` for Enter and Escape. */
export class BreakpointForm extends DebugPanel {
  static override properties: PropertyDeclarations = { file: { attribute: false }, line: { attribute: false } };
  static override styles = [
    controls,
    panelStyles,
    css`
      .fields {
        display: grid;
        grid-template-columns: auto minmax(0, 1fr);
        align-items: center;
        gap: 4px 8px;
        font: 13px/1.5 var(--sans);
      }
      .fields > :is(.any, p) {
        grid-column: 2;
      }
    `,
  ];

  declare file: string;
  declare line: number;

  override focus(): void {
    void this.updateComplete.then(() => this.renderRoot.querySelector("input")?.focus());
  }

  protected override render(): unknown {
    const { session, file, line } = this;
    const { condition, log, anyWorkItem } = breakpointAt(session.project, file, line) ?? {};
    const error = this.debugging.statusOf(file, line)?.error;
    const set = (changes: Partial<PlacedBreakpoint>): void =>
      session.change((project) => withBreakpoint(project, { ...changes, file, line }));
    const field = (name: "condition" | "log", label: string, placeholder: string, value = ""): unknown =>
      html`<label for=${name} class="muted">${label}</label>
        <input
          id=${name}
          class="mono"
          placeholder=${placeholder}
          spellcheck="false"
          autocomplete="off"
          autocapitalize="off"
          .value=${value}
          @input=${({ target }: Event) => set({ [name]: (target as HTMLInputElement).value.trimStart() || undefined })}
        />`;
    const onKey = ({ key }: KeyboardEvent): unknown =>
      ["Enter", "Escape"].includes(key) && this.dispatchEvent(new Event("done"));
    return html`<div class="fields compact" role="group" aria-label="The breakpoint on line ${line}" @keydown=${onKey}>
      ${field("condition", "Only if", "such as i == 5", condition)}
      ${field("log", "Print instead", "such as sum = {sum}", log)}
      <label class="any" ?hidden=${Boolean(log)}>
        <input
          type="checkbox"
          .checked=${live(anyWorkItem ?? false)}
          @change=${() => set({ anyWorkItem: !anyWorkItem || undefined })}
        />
        ${session.say("Stop for any work-item, and follow it")}
      </label>
      <p class="failed small" role="status">${error ? prose(error) : nothing}</p>
    </div>`;
  }
}

class BreakpointList extends DebugPanel {
  static override properties: PropertyDeclarations = { edited: { state: true } };
  static override styles = [
    controls,
    panelStyles,
    css`
      li > .row {
        flex-wrap: nowrap;
        gap: 8px;
      }
      .row > :not(code) {
        flex: none;
      }
      .row > code {
        flex: 1;
        overflow: hidden;
        text-overflow: ellipsis;
        white-space: nowrap;
      }
      li > :is(p, clscope-breakpoint) {
        margin: 0 0 4px 21px;
      }
      [type="checkbox"] {
        accent-color: var(--error);
      }
    `,
  ];

  /** The breakpoint whose form is open. */
  declare edited?: string;

  protected override render(): unknown {
    const { session, debugging } = this;
    const breakpoints = allBreakpoints(session.project);
    const add = (text: string): string | void => {
      const [, file = debugging.file, number] = /^(?:(.+):)?(\d+)$/.exec(text) ?? [];
      const [line, lines] = [Number(number), session.textOf(file)?.split(LINE_END).length];
      if (!number || !lines) return "Give the number of a line, or a file and a line, such as util.h:12.";
      if (line < 1 || line > lines) return `${file} has lines 1 to ${lines}.`;
      session.change((project) => withBreakpoint(project, { file, line }));
    };
    return html`<div class="stack close">
      ${
        breakpoints.length
          ? html`<ul class="small" aria-label="Breakpoints">
              ${repeat(breakpoints, keyOf, (each) => this.#item(each))}
            </ul>`
          : html`<p class="muted small">
              Click a line's number, or press F9 on it. A right click gives it a condition, or makes it print.
            </p>`
      }
      ${addForm("Line of a breakpoint", "A line's number", add)}
    </div>`;
  }

  #item(breakpoint: PlacedBreakpoint): unknown {
    const { session } = this;
    const { file, line, isOff, condition, log, anyWorkItem } = breakpoint;
    const [key, name] = [
      keyOf(breakpoint),
      `the breakpoint on line ${line}${session.isMainFile(file) ? "" : ` of ${file}`}`,
    ];
    const isEdited = this.edited === key;
    const terms = [anyWorkItem && !log && "any", condition && `if ${condition}`, log && `print ${log}`].filter(Boolean);
    const toggle = (): void =>
      session.change((project) => withBreakpoint(project, { file, line, isOff: !isOff || undefined }));
    const remove = (): void => {
      this.renderRoot.querySelector<HTMLElement>(".add input")?.focus();
      session.change((project) => withBreakpointToggled(project, file, line));
    };
    const close = ({ target }: Event): void => {
      (target as Element).closest("li")?.querySelector<HTMLElement>("[aria-expanded]")?.focus();
      this.edited = undefined;
    };
    const form = html`<clscope-breakpoint
      .session=${session}
      .file=${file}
      .line=${line}
      @done=${close}
    ></clscope-breakpoint>`;
    return html`<li>
      <div class="row">
        <input type="checkbox" aria-label="Use ${name}" .checked=${live(!isOff)} @change=${toggle} />
        ${placeLink(session, { file, line })}
        <code class=${terms.length ? "" : "muted"}
          >${terms.join(" ") || session.textOf(file)?.split(LINE_END)[line - 1]}</code
        >
        <button
          class="link"
          aria-label="Edit ${name}"
          aria-expanded=${isEdited}
          @click=${() => (this.edited = isEdited ? undefined : key)}
        >
          Edit
        </button>
        <button class="quiet remove" title="Remove" aria-label="Remove ${name}" @click=${remove}>
          ${icon("remove")}
        </button>
      </div>
      ${isEdited ? form : this.#status(breakpoint)}
    </li>`;
  }

  #status({ file, line }: PlacedBreakpoint): unknown {
    const status = this.debugging.statusOf(file, line);
    if (status?.error) return html`<p class="failed">${prose(status.error)}</p>`;
    if (!status || status.line === line) return nothing;
    return html`<p class="muted">
      ${status.line === null ? "This kernel has no statement here." : `It acts on line ${status.line}, which has the next statement.`}
    </p>`;
  }
}

const keyOf = ({ file, line }: PlacedBreakpoint): string => `${line} ${file}`;

define("clscope-breakpoint", BreakpointForm);
define("clscope-debug-breakpoints", BreakpointList);
