// What the log points and the kernel's own printf have printed: for the group until now, or for the whole launch.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { guard } from "lit/directives/guard.js";
import type { LogLine } from "../../index.js";
import { define } from "../define.js";
import { count } from "../format.js";
import { download } from "../parts/files.js";
import { isSame } from "../project/records.js";
import { controls } from "../theme.js";
import { logPoints } from "./breakpoints.js";
import type { Debugging } from "./debugging.js";
import { DebugPanel, idText, panelStyles } from "./panel.js";

/** More would make each step slow to lay out. The rest can be downloaded. */
const MAX_SHOWN_LINES = 1000;

const hasLogPoints = ({ session }: Debugging): boolean => logPoints(session.project).length > 0;

export const hasOutput = (debugging: Debugging): boolean => hasLogPoints(debugging) || Boolean(debugging.stop?.printed);

class OutputElement extends DebugPanel {
  static override properties: PropertyDeclarations = { showsOwnOnly: { state: true } };
  static override styles = [
    controls,
    panelStyles,
    css`
      pre {
        max-height: 14em;
        padding: 8px 12px;
        border-radius: var(--radius);
        background: var(--surface);
      }
    `,
  ];

  /** Whether to leave out the lines of the other work-items. */
  declare showsOwnOnly?: boolean;
  #scrolledFor?: unknown;

  protected override render(): unknown {
    const { debugging, session } = this;
    const { stop, wholeLog } = debugging;
    const isOwn = ({ workItem }: LogLine): boolean => isSame(workItem, stop?.state.workItem);
    const logs = (): string[] => this.#textOf(stop?.logs.filter((line) => !this.showsOwnOnly || isOwn(line)));
    const ownOnly = html`<label>
      <input
        type="checkbox"
        .checked=${this.showsOwnOnly ?? false}
        @change=${() => (this.showsOwnOnly = !this.showsOwnOnly)}
      />
      ${session.say("Only this work-item")}
    </label>`;
    const logPoints = html`<div class="row compact">
        <button @click=${() => debugging.job ?? debugging.printWholeLaunch()}>Print for the whole launch</button>
        ${stop ? ownOnly : nothing}
      </div>
      ${stop && guard([stop, this.showsOwnOnly], () => this.#lines("Printed by the log points in this group", logs(), true))}
      ${wholeLog && guard([wholeLog], () => this.#lines("Printed in the whole launch", this.#textOf(wholeLog.lines), false))}
      ${wholeLog?.isCut ? html`<p class="muted small">The later lines went unrecorded. A condition would leave fewer.</p>` : nothing}`;
    return html`<div class="stack close">
      ${hasLogPoints(debugging) ? logPoints : nothing}
      ${stop?.printed ? this.#lines("Printed by the kernel in this group", stop.printed.trimEnd().split("\n"), true) : nothing}
    </div>`;
  }

  #textOf(lines: LogLine[] = []): string[] {
    const { session } = this;
    const workItemWord = session.say("work-item");
    return lines.map(({ file, line, workItem, text }) => {
      const place = session.isMainFile(file) ? `line ${line}` : `${file}:${line}`;
      return `${place}, ${workItemWord} ${idText(workItem)}: ${text}`;
    });
  }

  /** Of output that `grows`, the newest lines are shown. */
  #lines(label: string, lines: string[], grows: boolean): unknown {
    const shown = grows ? lines.slice(-MAX_SHOWN_LINES) : lines.slice(0, MAX_SHOWN_LINES);
    const rest = html`, the ${grows ? "last" : "first"} ${count(shown.length)} of ${count(lines.length)} lines.
      <button class="link" @click=${() => download("output.txt", `${lines.join("\n")}\n`)}>Download all</button>`;
    // prettier-ignore
    const text = html`<pre class="scroll ${grows ? "growing" : ""}" role="group" tabindex="0" aria-label=${label}>${shown.join("\n")}</pre>`;
    return html`<p class="muted small">
        ${label}${lines.length > shown.length ? rest : lines.length ? "" : ": nothing."}
      </p>
      ${lines.length ? text : nothing}`;
  }

  protected override updated(): void {
    if (this.#scrolledFor === this.debugging.moves) return;
    this.#scrolledFor = this.debugging.moves;
    for (const text of this.renderRoot.querySelectorAll(".growing")) text.scrollTop = text.scrollHeight;
  }
}

define("clscope-debug-output", OutputElement);
