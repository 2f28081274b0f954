// The predicted time in brief: its range, its bound, the size that it is for, and the change against a pin.

import { css, html, nothing, type CSSResultGroup } from "lit";
import { duration, percent } from "../format.js";
import { notice, originBadge, prose, rangeText } from "../parts/bits.js";
import { AS_LAUNCHED, elementsOf } from "../project/elements.js";
import type { Inspected } from "../session.js";
import { controls } from "../theme.js";
import { KernelView } from "../view.js";
import { sizeName, sizePicker } from "./size.js";
import { subjectOf, Timing, type Timed } from "./timing.js";
import { BOUNDS, sizeText } from "./words.js";

/** Offered where the chosen device cannot be predicted for. */
const SOME_MODEL = "nvidia-sm89";
/** A smaller change is within what sampling other work-groups could make. */
const LEAST_CHANGE = 0.02;
/** Starting a kernel takes a good part of this. */
const TINY_MS = 0.02;

export default class SpeedView extends KernelView {
  static override styles: CSSResultGroup = [
    controls,
    css`
      .tile {
        display: grid;
        gap: 2px;
        min-height: 104px;
        align-content: start;
        padding: 10px;
        border-radius: var(--radius);
        background: var(--surface);
      }
      .figure {
        align-items: baseline;
        gap: 0 8px;
      }
      .value {
        font-size: 24px;
        font-weight: 650;
        letter-spacing: -0.02em;
      }
      [aria-busy="true"] .value {
        color: var(--muted);
      }
    `,
  ];

  protected draw(current: Inspected): unknown {
    return this.tile(current);
  }

  /** `actions` stand beside the choice of size. */
  protected tile({ device }: Inspected, actions: unknown = nothing): unknown {
    const { session } = this;
    const { result, failure, isPending } = Timing.of(session);
    if (!subjectOf(session)) return html`<p class="muted small">A time is predicted from a kernel's source.</p>`;
    if (!device.timed) {
      return html`<p class="muted small">
        No time can be predicted for ${device.name}, whose speed is not known here. Choose a model, such as
        <button class="link" @click=${() => session.chooseDevice(SOME_MODEL)}>${SOME_MODEL}</button>.
      </p>`;
    }
    const waiting = failure
      ? notice("error", "No prediction.", prose(failure))
      : html`<p class="muted">Predicting…</p>`;
    return html`<div class="tile" aria-busy=${isPending}>
      <div class="row">
        <span class="small"><b>Time</b> on ${device.name} ${originBadge("estimated")}</span>
        <span class="row push">${sizePicker(session, elementsOf(session.project))}${actions}</span>
      </div>
      ${result ? this.#figures(result) : waiting}
    </div>`;
  }

  #figures(timed: Timed): unknown {
    const { session } = this;
    const { ms, bound } = timed.prediction;
    const isScaled = timed.elements !== AS_LAUNCHED;
    const isSmall = !isScaled && ms.value < TINY_MS;
    return html`<div class="row figure">
        <span class="value" data-figure="Time">${duration(ms.value)}</span>
        <span class="muted small">${rangeText(ms.range, duration)}</span>
        <span>bound by <b>${session.say(BOUNDS[bound].name)}</b></span>
        ${this.#change(timed)}
      </div>
      <p class="muted small">
        For ${session.say(sizeText(timed.launch))}${isScaled ? ": the launch is scaled up, to fill a GPU" : ""}.
        ${isSmall ? "That is too little work to tell anything. Choose a larger size." : nothing}
      </p>`;
  }

  #change({ prediction, elements, kernel }: Timed): unknown {
    const { pin } = this.session.project;
    if (!pin?.time) return nothing;
    const { time } = pin;
    // A pin outlives its kernel and its device, and the difference must not pass for the effect of an edit.
    const ofKernel = pin.kernel.name === kernel.name ? "" : ` of ${pin.kernel.name}`;
    const onDevice = pin.device.name === this.session.current?.device.name ? "" : ` on ${pin.device.name}`;
    const pinned = duration(time.ms) + ofKernel + onDevice;
    if (time.elements !== elements)
      return html`<span class="muted small">Pinned: ${pinned}, for another size (${sizeName(time.elements)})</span>`;
    const ratio = prediction.ms.value / time.ms;
    if (Math.abs(ratio - 1) < LEAST_CHANGE) return html`<span class="muted small">as pinned</span>`;
    const longer = ratio < 2 ? `${percent(ratio - 1)} more` : `${Number(ratio.toPrecision(2))} times as long`;
    return html`<b class="small change">
      ${ratio > 1 ? "▲" : "▼"} from ${pinned}: ${ratio > 1 ? longer : `${percent(1 - ratio)} less`}
    </b>`;
  }
}
