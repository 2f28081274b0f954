// What the report suggests changing, each with a link to its source line.

import { html } from "lit";
import type { Advice } from "../../index.js";
import { notice, placeLink, prose } from "../parts/bits.js";
import type { Inspected } from "../session.js";
import { controls } from "../theme.js";
import { KernelView } from "../view.js";

const LABELS: Record<Advice["kind"], string> = {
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
};

export default class AdviceView extends KernelView {
  static override styles = controls;

  protected draw({ kernel: { advice } }: Inspected): unknown {
    if (!advice.length) return html`<p class="muted">Nothing stands out on this device.</p>`;
    const item = ({ kind, severity, message, position, related }: Advice): unknown => {
      const others = related.map(
        (other) => html`<p class="muted">${prose(other.message)} ${placeLink(this.session, other.position)}</p>`,
      );
      return html`<li>
        ${notice(severity, this.session.say(LABELS[kind]), html`${prose(message)} ${placeLink(this.session, position)}${others}`)}
      </li>`;
    };
    return html`<ul class="stack">
      ${advice.map(item)}
    </ul>`;
  }
}
