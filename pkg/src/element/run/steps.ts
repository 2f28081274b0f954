// The first work-group's local memory, stepped from barrier to barrier.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { guard } from "lit/directives/guard.js";
import { live } from "lit/directives/live.js";
import type { Snapshot, VariableSnapshot } from "../../index.js";
import { count, plural } from "../format.js";
import { arrowStep, clamp, valueOf } from "../parts/inputs.js";
import { controls } from "../theme.js";
import { KernelView, Width } from "../view.js";

/** Variables up to this long have room for their values in their cells. */
const MAX_WRITTEN_OUT = 64;

const brief = (value: number): string => String(Number(value.toPrecision(Number.isInteger(value) ? 7 : 3)));

export default class StepsView extends KernelView {
  static override properties: PropertyDeclarations = { step: { state: true }, cell: { state: true } };
  static override styles = [
    controls,
    css`
      input {
        flex: 1 1 6em;
      }
      .cells {
        display: grid;
        grid-template-columns: repeat(var(--columns), minmax(0, 1fr));
        gap: 2px;
        margin: 4px 0;
      }
      i {
        height: var(--height);
        overflow: hidden;
        border-radius: 2px;
        background: color-mix(in srgb, var(--hue-0) var(--level), var(--surface));
        font: 11px / var(--height) var(--mono);
        text-align: center;
      }
      .unset {
        background: var(--hatch);
        opacity: 0.3;
      }
      .kept {
        background: color-mix(in srgb, var(--line) var(--level), var(--surface));
      }
      .kept:empty:not(.chosen) {
        scale: 1 0.5;
      }
      .written {
        box-shadow: inset 0 0 0 1px color-mix(in srgb, var(--accent) 45%, transparent);
        font-weight: 700;
      }
      .key {
        --height: 12px;
        --level: 40%;
        display: inline-block;
        width: 16px;
        vertical-align: -1px;
      }
      .chosen {
        outline: 2px solid var(--text);
      }
    `,
  ];

  declare step?: number;
  /** The element that is pointed at. */
  declare cell?: { name: string; index: number };
  readonly #width = new Width(this);

  protected draw(): unknown {
    const trace = this.session.execution.checked?.result.trace;
    if (!trace)
      return html`<p class="muted">Check the kernel to step through its ${this.session.say("local memory")}.</p>`;
    const { snapshots, snapshotsOmitted } = trace;
    const step = Math.min(this.step ?? 0, snapshots.length - 1);
    const snapshot = snapshots[step];
    if (!snapshot?.variables.length)
      return html`<p class="muted">This kernel has no ${this.session.say("local memory")}.</p>`;
    const go = (next: number): void => {
      const { barrier } = snapshots[(this.step = clamp(next, 0, snapshots.length - 1))] ?? {};
      if (barrier) this.session.reveal(barrier);
    };
    return html`<div class="stack">
      <div class="row">
        <button @click=${() => go(step - 1)}>Back</button>
        <button @click=${() => go(step + 1)}>Next barrier</button>
        <input
          type="range"
          aria-label="Step"
          max=${snapshots.length - 1}
          .value=${live(String(step))}
          @input=${(event: Event) => go(Number(valueOf(event)))}
        />
      </div>
      <p aria-live="polite">
        Step ${step + 1} of ${snapshots.length}: ${this.session.say("work-group")} 0
        <b>${snapshot.barrier ? `at the barrier on line ${snapshot.barrier.line}` : "at its end"}</b>.
        ${snapshotsOmitted ? html`<span class="muted">${plural(snapshotsOmitted, "later barrier")} went unrecorded.</span>` : nothing}
      </p>
      ${snapshot.variables.map((variable) => this.#variable(variable))}
      <p class="muted small">
        <i class="key written"></i> written since the step before, <i class="key kept"></i> older,
        <i class="key unset"></i> unwritten. The stronger the colour, the greater the value.
      </p>
      ${this.#readout(snapshot)}
    </div>`;
  }

  #variable(variable: VariableSnapshot): unknown {
    const { name, values, writers, length } = variable;
    const roomy = values.length <= MAX_WRITTEN_OUT;
    const columns = Math.min(values.length, roomy ? (this.#width.pixels > 560 ? 16 : 8) : 32);
    const written = writers.filter((writer) => typeof writer === "number").length;
    const point = (event: PointerEvent): void => {
      const { index } = (event.target as HTMLElement).dataset;
      if (index) this.cell = { name, index: Number(index) };
    };
    const move = (event: KeyboardEvent): void => {
      const from = this.cell?.name === name ? this.cell.index : 0;
      this.cell = { name, index: clamp(from + arrowStep(event, columns), 0, values.length - 1) };
    };
    return html`<div>
      <p class="small">
        <b class="mono">${name}</b>
        <span class="muted"
          >${count(written)} of ${values.length < length ? "the first " : ""}${count(values.length)} written</span
        >
      </p>
      <div
        class="cells"
        role="img"
        tabindex="0"
        aria-label="The elements of ${name}. Arrow keys choose one."
        data-name=${name}
        .style=${`--columns:${columns};--height:${roomy ? 26 : values.length > 256 ? 9 : 16}px`}
        @pointerover=${point}
        @keydown=${move}
      >
        ${guard([variable], () => this.#cells(variable, roomy))}
      </div>
    </div>`;
  }

  #cells({ values, writers }: VariableSnapshot, roomy: boolean): unknown {
    const known = values.filter((value) => typeof value === "number");
    const [least, most] = [Math.min(0, ...known), Math.max(...known)];
    return values.map((value, index) => {
      const isSet = typeof value === "number";
      const kind = typeof writers[index] === "number" ? "written" : isSet ? "kept" : "unset";
      const level = isSet ? 15 + (85 * (value - least)) / (most - least || 1) : 0;
      return html`<i class=${kind} data-index=${index} .style=${`--level:${level}%`}
        >${roomy && isSet ? brief(value) : ""}</i
      >`;
    });
  }

  #readout({ variables }: Snapshot): unknown {
    const variable = variables.find(({ name }) => name === this.cell?.name);
    if (!variable || !this.cell)
      return html`<p class="muted small" aria-live="polite">Point at an element to see who wrote it.</p>`;
    const { index } = this.cell;
    const [value, writer] = [variable.values[index], variable.writers[index]];
    return html`<p class="small" aria-live="polite">
      <code>${variable.name}[${index}]</code> is
      <b>${typeof value === "number" ? Number(value.toPrecision(7)) : "unwritten or not finite"}</b
      >${typeof writer === "number" ? `, written by ${this.session.say("work-item")} ${writer}` : ""}.
    </p>`;
  }

  protected override updated(): void {
    this.renderRoot.querySelector(".chosen")?.classList.remove("chosen");
    const grid = [...this.renderRoot.querySelectorAll<HTMLElement>(".cells")].find(
      ({ dataset }) => dataset.name === this.cell?.name,
    );
    grid?.children[this.cell?.index ?? 0]?.classList.add("chosen");
  }
}
