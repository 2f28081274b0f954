// What `cudaFuncGetAttributes` and CUDA's occupancy calls would answer.

import { css, html } from "lit";
import type { RuntimeAnswer } from "../../index.js";
import { originBadge, prose, rangeText } from "../parts/bits.js";
import type { Inspected } from "../session.js";
import { controls } from "../theme.js";
import { KernelView } from "../view.js";

export default class RuntimeView extends KernelView {
  static override styles = [
    controls,
    css`
      h3 {
        padding: 6px 0 4px;
        color: var(--accent);
        font-family: var(--mono);
        overflow-wrap: anywhere;
      }
      h3,
      li {
        border-bottom: 1px solid var(--line);
      }
      li.row {
        gap: 0 10px;
        align-items: baseline;
        padding-block: 6px;
      }
      .about {
        flex-basis: 100%;
      }
    `,
  ];

  protected draw({ kernel: { runtime } }: Inspected): unknown {
    if (!runtime) return html`<p class="muted">Choose an NVIDIA device to see these.</p>`;
    const group = (call: string): unknown =>
      html`<div>
        <h3>${call}</h3>
        <ul>
          ${runtime.filter((answer) => answer.call === call).map((answer) => this.#row(answer))}
        </ul>
      </div>`;
    return html`<div class="stack">${[...new Set(runtime.map(({ call }) => call))].map(group)}</div>`;
  }

  #row({ name, value, range, origin, explanation }: RuntimeAnswer): unknown {
    const before = this.session.pinned?.kernel.runtime?.find((answer) => answer.name === name)?.value ?? value;
    return html`<li class="row">
      <code>${name}</code>
      <span class="push muted small">${before === value ? "" : `was ${before}`}</span>
      <b class="mono" data-query=${name}>${value}</b>
      <span class="muted small">${rangeText(range)}</span>
      ${originBadge(origin)}
      <span class="about muted small">${prose(explanation)}</span>
    </li>`;
  }
}
