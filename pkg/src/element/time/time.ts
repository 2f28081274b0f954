// The predicted time in full: the lines that take it, what each limit alone would take, and the roofline.

import { css, html, nothing } from "lit";
import type { Prediction } from "../../index.js";
import { duration, percent } from "../format.js";
import { meter, notice, placeLink, prose } from "../parts/bits.js";
import type { Inspected } from "../session.js";
import { Width } from "../view.js";
import { roofline, rooflineStyles } from "./roofline.js";
import SpeedView from "./speed.js";
import { Timing } from "./timing.js";
import { BOUNDS } from "./words.js";

const MAX_LINES = 8;
const LEAST_SHARE = 0.02;

export default class TimeView extends SpeedView {
  static override styles = [
    SpeedView.styles,
    rooflineStyles,
    css`
      section {
        display: grid;
        gap: 4px;
      }
      th {
        width: 1%;
        white-space: nowrap;
      }
      th .link {
        white-space: nowrap;
      }
      .bar {
        display: grid;
        grid-template-columns: 8ch minmax(48px, 1fr);
        align-items: center;
        white-space: nowrap;
      }
      .share {
        width: 1%;
      }
      .share .bar {
        grid-template-columns: 4.5ch 48px;
      }
    `,
  ];

  readonly #width = new Width(this);

  protected override draw(current: Inspected): unknown {
    const { session } = this;
    const pin = html`<button
      title="Keep this result, to see what your next edit changes"
      aria-pressed=${session.pinned !== undefined}
      @click=${() => session.set({ pinned: session.pinned ? undefined : current })}
    >
      ${session.pinned ? "Pinned" : "Pin"}
    </button>`;
    const { prediction } = Timing.of(session).result ?? {};
    return html`<div class="stack">
      ${this.tile(current, pin)} ${prediction ? this.#details(prediction) : nothing}
    </div>`;
  }

  #details(prediction: Prediction): unknown {
    const { session } = this;
    const { registers, ptxasLog, subGroupSize } = session.compiled ?? {};
    const warnings = prediction.diagnostics.filter(
      ({ message }) => !session.report?.diagnostics.some((known) => known.message === message),
    );
    const ignored = "The time rests on the model's own registers and sub-group size, and not on those that you gave.";
    return html`${warnings.map((it) => notice(it.severity, "Less sure:", html`${prose(it.message)} ${placeLink(session, it)}`))}
      ${registers || ptxasLog || subGroupSize ? html`<p class="muted small">${session.say(ignored)}</p>` : nothing}
      ${this.#lines(prediction)}
      <section>
        <h3>Roofline</h3>
        ${roofline(prediction, this.#width.pixels)}
      </section>
      ${this.#limits(prediction)}`;
  }

  #lines({ lines }: Prediction): unknown {
    const shown = lines.filter(({ share }) => share >= LEAST_SHARE).slice(0, MAX_LINES);
    if (!shown.length) return nothing;
    return html`<section>
      <h3 id="lines">Where the time goes</h3>
      <table aria-labelledby="lines">
        ${shown.map(
          (line) =>
            html`<tr>
              <th scope="row">${placeLink(this.session, line)}</th>
              <td class="share"><span class="bar">${percent(line.share)}${meter(line.share, 1)}</span></td>
              <td>${prose(line.why)}</td>
            </tr>`,
        )}
      </table>
    </section>`;
  }

  #limits({ limits, bound, ms }: Prediction): unknown {
    const { session } = this;
    const longest = Math.max(ms.value, ...limits.map((limit) => limit.ms));
    return html`<section>
      <h3 id="limits">What each limit alone would take</h3>
      <table aria-labelledby="limits">
        ${limits.map(
          (limit) =>
            html`<tr>
              <th scope="row">${session.say(BOUNDS[limit.bound].name)}</th>
              <td><span class="bar">${limit.ms ? duration(limit.ms) : "–"}${meter(limit.ms, longest)}</span></td>
            </tr>`,
        )}
      </table>
      <p class="muted small">${session.say(BOUNDS[bound].meaning)}</p>
    </section>`;
  }
}
