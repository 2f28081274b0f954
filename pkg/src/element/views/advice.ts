// What to change, each with a link to its source line: first for correctness, and then by the time that it would save.

import { html, nothing } from "lit";
import type { Advice, PredictedSaving } from "../../index.js";
import { duration, percent } from "../format.js";
import { notice, placeLink, prose } from "../parts/bits.js";
import type { Inspected } from "../session.js";
import { controls } from "../theme.js";
import { startButton } from "../time/start.js";
import { Timing } from "../time/timing.js";
import { KernelView } from "../view.js";

const LABELS: Record<Advice["kind"] | PredictedSaving["cause"], string> = {
  "idle-lanes": "Idle lanes:",
  scratch: "Scratch memory:",
  spill: "Spills:",
  "divergent-barrier": "Divergent barrier:",
  occupancy: "Occupancy:",
  "local-size": "Local size:",
  "unset-local-argument": "Unsized argument:",
  "ignored-attribute": "Ignored attribute:",
  "device-request": "Device:",
  "unused-binding": "Unused binding:",
  portability: "Other devices:",
  uncoalesced: "Uncoalesced accesses:",
  "bank-conflicts": "Bank conflicts:",
  divergence: "Divergence:",
  "too-few-groups": "Too few work-groups:",
  doubles: "Doubles:",
  atomics: "Atomics:",
};

/** The report's advice that is only about speed. A prediction has a saving of the same name if it would help. */
const ON_SPEED: (Advice["kind"] & PredictedSaving["cause"])[] = [
  "idle-lanes",
  "scratch",
  "spill",
  "occupancy",
  "local-size",
];

export default class AdviceView extends KernelView {
  static override styles = controls;

  protected draw({ kernel: { advice }, device }: Inspected): unknown {
    const { result, isPending } = Timing.ifStarted(this.session) ?? {};
    // With no prediction to come, all advice stands.
    const kept = result || isPending ? advice.filter(({ kind }) => !(ON_SPEED as string[]).includes(kind)) : advice;
    const { savings = [], ms } = result?.prediction ?? {};
    const items = [
      ...kept.map((item) => this.#advice(item)),
      ...savings.map((saving) => this.#saving(saving, ms?.value ?? 0, advice)),
    ];
    const silence = result ? "Nothing here would save time on this device." : "Nothing stands out on this device.";
    const last = isPending && !result ? "Working out what would save time…" : !items.length && silence;
    return html`<div class="stack">
      <ul class="stack" ?hidden=${!items.length}>
        ${items.map((item) => html`<li>${item}</li>`)}
      </ul>
      ${last ? html`<p class="muted">${last}</p>` : nothing}
      ${device.timed ? startButton(this.session, "Work out what would save time") : nothing}
    </div>`;
  }

  #advice({ kind, severity, message, position, related }: Advice, saved: unknown = nothing): unknown {
    const { session } = this;
    const others = related.map(
      (other) => html`<p class="muted">${prose(other.message)} ${placeLink(session, other.position)}</p>`,
    );
    const content = html`${prose(message)} ${placeLink(session, position)}${others}${saved}`;
    return notice(severity, session.say(LABELS[kind]), content);
  }

  /** The report's own words are used where it has some, since they name the variable or the size to change. */
  #saving({ cause, ms, message, file = "", line = 0 }: PredictedSaving, total: number, advice: Advice[]): unknown {
    const saved = html`<p><b>Would save about ${duration(ms)}, or ${percent(ms / total)}.</b></p>`;
    const own = advice.find(({ kind }) => kind === cause);
    if (own) return this.#advice(own, saved);
    // Its first words may be its own label.
    const content = html`${prose(message.replace(/^[a-z ]+: /, ""))} ${placeLink(this.session, { file, line })}${saved}`;
    return notice("warning", this.session.say(LABELS[cause]), content);
  }
}
