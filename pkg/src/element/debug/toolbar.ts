// The debugger's buttons and keys, the choice of a work-item, and the line that says where that work-item is.

import { css, html, nothing } from "lit";
import type { DebugState } from "../../index.js";
import { define } from "../define.js";
import { placeLink } from "../parts/bits.js";
import { picker } from "../parts/inputs.js";
import { syntaxStyles, tokenSpans } from "../parts/listing.js";
import { isCurrentRun, openedLaunch } from "../program/runner.js";
import { highlight, languageOf } from "../syntax.js";
import { controls } from "../theme.js";
import { parseWorkItem, WORK_ITEM_FORM } from "./attributes.js";
import { debugViewOf, LINE_END } from "./breakpoints.js";
import { commandFor, COMMANDS, isPossible, runCommand, type CommandName } from "./commands.js";
import { DebugPanel, icon, idText, isEmbedded, outermost, panelStyles, type IconName } from "./panel.js";

/** A program may launch in a loop. Its timeline reaches the rest. */
const MAX_LISTED_LAUNCHES = 200;

const REASONS: Partial<Record<DebugState["reason"], string>> = {
  entry: "its first statement",
  breakpoint: "at a breakpoint",
  barrier: "a barrier",
  paused: "where you paused it",
};

class ToolbarElement extends DebugPanel {
  static override styles = [
    controls,
    syntaxStyles,
    panelStyles,
    css`
      .buttons {
        gap: 6px 10px;
      }
      .buttons button:not(.link) {
        display: inline-flex;
        align-items: center;
        justify-content: center;
        gap: 5px;
        padding-inline: 8px;
      }
      .buttons button.primary:not(.link) {
        min-width: 7.5em;
        padding-inline: 10px 12px;
      }
      .buttons .segments {
        flex-wrap: nowrap;
        gap: 0;
      }
      .segments .icon {
        color: var(--accent);
      }
      [aria-disabled="true"] {
        opacity: 0.45;
        cursor: not-allowed;
      }
      button[aria-disabled="true"]:hover:enabled {
        border-color: transparent;
      }
      .others {
        display: flex;
      }
      .buttons .others button:not(.link) {
        padding-inline: 6px;
      }
      [role="status"] {
        flex: 1 1 45%;
        font-size: 13px;
      }
      .statement {
        width: 100%;
        overflow: hidden;
        padding: 3px 10px;
        border-radius: 4px;
        background: var(--paused);
        box-shadow: inset 3px 0 var(--paused-line);
        text-overflow: ellipsis;
        white-space: pre;
      }
      .statement.past {
        background: var(--surface);
        box-shadow: inset 3px 0 var(--muted);
      }
      progress {
        margin-inline-start: 8px;
        vertical-align: middle;
      }
      @container (max-width: 590px) {
        .buttons {
          column-gap: 6px;
        }
        .buttons > :is(.segments, [role="status"], .launch, .statement) {
          flex: 1 0 100%;
          order: 1;
        }
        .buttons .segments button:not(.link) {
          flex: auto;
          gap: 3px;
          min-height: 34px;
          padding-inline: 2px;
        }
        .buttons button.primary:not(.link) {
          min-width: 0;
        }
        .work-item {
          flex: 1;
          white-space: nowrap;
        }
        .work-item input {
          flex: 1;
          width: 2.5em;
          padding-inline: 6px;
        }
      }
    `,
  ];

  #keys?: AbortController;

  override connectedCallback(): void {
    super.connectedCallback();
    this.#keys = new AbortController();
    // Captured, since an embed keeps its keys from the page.
    addEventListener("keydown", (event) => this.#onKey(event), { capture: true, signal: this.#keys.signal });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#keys?.abort();
  }

  override focus(options?: FocusOptions): void {
    void this.updateComplete.then(() => this.renderRoot.querySelector("button")?.focus(options));
  }

  /** An embed takes keys only while it has the focus, so that F5 elsewhere reloads the page. */
  #onKey(event: KeyboardEvent): void {
    const name = commandFor(event);
    const isUnfocused = event.target === document.body && !isEmbedded(this);
    if (!name || !(isUnfocused || event.composedPath().includes(outermost(this)))) return;
    event.preventDefault();
    // A key that is held must not queue up steps that go on after it is released.
    if (!(event.repeat && this.debugging.job)) runCommand(this.debugging, name);
  }

  protected override render(): unknown {
    const { stop } = this.debugging;
    const steps = (["back", "stepOver", "step", "stepOut", "toBarrier"] as const).map((name) => this.#button(name));
    const others = (["reverseContinue", "restart", "end"] as const).map((name) => this.#button(name));
    return html`<div class="row buttons" role="group" aria-label="Stepping">
      ${this.#mainButton()}
      ${stop ? html`<span class="segments">${steps}</span><span class="others push">${others}</span>` : nothing}
      <p role="status">${this.#where()}</p>
      ${this.#launchPicker()} ${this.#workItemField()} ${this.#statement()}
    </div>`;
  }

  /** One button starts, continues and pauses, so that it keeps the keyboard's focus. */
  #mainButton(): unknown {
    const { debugging, session } = this;
    const { stop, job } = debugging;
    const button = (picture: IconName, text: string, click: () => unknown, key?: string): unknown =>
      html`<button class="primary" title=${key ?? nothing} ?disabled=${isUnable} @click=${click}>
        ${icon(picture)}${text}
      </button>`;
    const isUnable = !stop && !job && (!session.current || session.stale || typeof session.setup.source !== "string");
    if (job?.isSlow)
      return button(job.kind === "run" ? "pause" : "end", job.kind === "run" ? "Pause" : "Cancel", () =>
        debugging.cancel(),
      );
    if (!stop) return button("start", "Start debugging", () => runCommand(this.debugging, "continue"), "F5");
    const canContinue = isPossible(debugging, "continue");
    return canContinue
      ? button("continue", "Continue", () => runCommand(this.debugging, "continue"), "F5")
      : button("restart", "Start again", () => runCommand(this.debugging, "restart"), COMMANDS.restart.keys[0]);
  }

  /** It is never `disabled`, which would drop the focus at the first statement and the last. */
  #button(command: CommandName): unknown {
    const { name, short, keys } = COMMANDS[command];
    return html`<button
      class="quiet"
      aria-label=${name}
      aria-keyshortcuts=${keys[0]!.replace("Ctrl", "Control")}
      aria-disabled=${!isPossible(this.debugging, command)}
      title="${name} (${keys[0]})"
      @click=${() => runCommand(this.debugging, command)}
    >
      ${icon(command)}${short}
    </button>`;
  }

  #where(): unknown {
    const { debugging, session } = this;
    const { stop, job, isOutdated } = debugging;
    if (job?.isSlow) {
      const bar = job.progress
        ? html`<progress aria-label="Progress" value=${job.progress}></progress>`
        : html`<progress aria-label="Progress"></progress>`;
      return html`${job.label}…${bar}`;
    }
    if (!stop && isOutdated) return "Debugging stopped, since the source, the launch or the device has changed.";
    if (!stop) return html`<span class="muted">${session.say("Follow one work-item, a statement at a time.")}</span>`;

    const { workItem, position, isActive, reason, dispatch, dispatchCount } = stop.state;
    const who = html`<b>${session.say("Work-item")} ${idText(workItem)}</b>`;
    const round = dispatchCount > 1 ? `, in run ${dispatch + 1} of ${dispatchCount}` : "";
    const place = placeLink(session, position ?? undefined);
    if (!position) return html`${who} has ended. Step back to see how it got here.`;
    if (reason === "fault") return html`${who} cannot go on from ${place}${round}.`;
    if (!isActive) return html`${who} is not active. It last ran ${place}${round}.`;
    return html`${who} is about to run ${place}${REASONS[reason] ? `, ${REASONS[reason]}` : ""}${round}.
      <span class="unseen">${this.#line()}</span>`;
  }

  #line(): string | undefined {
    const { position } = this.debugging.stop?.state ?? {};
    return position ? this.session.textOf(position.file)?.split(LINE_END)[position.line - 1]?.trim() : undefined;
  }

  /** The source may be out of sight, on a phone or in an embed that hides it. */
  #statement(): unknown {
    const { stop } = this.debugging;
    if (!stop) return nothing;
    const [line = stop.state.position ? " " : "// The end", isPast] = [
      this.#line(),
      !stop.state.isActive || !stop.state.position,
    ];
    const [tokens = []] = highlight(line, languageOf(this.session));
    // prettier-ignore
    return html`<code class="statement ${isPast ? "past" : ""}" aria-hidden="true">${tokenSpans(tokens)}</code>`;
  }

  #workItemField(): unknown {
    const { debugging, session } = this;
    const id = debugging.stop?.state.workItem ?? debugViewOf(session.project).workItem;
    const text = id?.join(",") ?? "";
    const choose = ({ target }: Event): void => {
      const input = target as HTMLInputElement;
      const workItem = parseWorkItem(input.value || "0");
      input.setCustomValidity(workItem ? "" : `Give ${WORK_ITEM_FORM}.`);
      if (!workItem) return void input.reportValidity();
      // If the move fails or is cancelled, the field goes back to the work-item that is shown.
      void debugging
        .choose(workItem)
        .then(() => (input.value = (debugging.stop?.state.workItem ?? workItem).join(",")));
    };
    return html`<label class="work-item compact" title="Its global id. Press Enter to go there.">
      <span class="muted">${session.say("Work-item")}</span>
      <input
        class="mono"
        size="8"
        placeholder="0"
        autocomplete="off"
        enterkeyhint="go"
        .value=${text}
        @change=${choose}
      />
    </label>`;
  }

  #launchPicker(): unknown {
    const { debugging, session } = this;
    const run = session.execution.program;
    const [launches = [], opened] = [run?.result?.launches, openedLaunch(session)];
    if (!run || opened === undefined || launches.length < 2 || !isCurrentRun(session, run)) return nothing;
    const choices = launches.flatMap(({ kernel }, index) =>
      index < MAX_LISTED_LAUNCHES || index === opened ? [[String(index), `${index + 1}: ${kernel}`] as const] : [],
    );
    const choose = (index: string): void => void debugging.start({ programLaunch: Number(index) });
    return html`<span class="launch compact">${picker("Launch", String(opened), choices, choose)}</span>`;
  }
}

define("clscope-debug-toolbar", ToolbarElement);
