// Local memory as a bar of variables and arguments, to scale among themselves and against the device's limit.

import { css, html, nothing } from "lit";
import type { KernelReport, LocalBlock } from "../../index.js";
import { bytes, count, percent } from "../format.js";
import { notice, placeLink } from "../parts/bits.js";
import { localArgumentControl } from "../parts/local-argument.js";
import type { Inspected } from "../session.js";
import { controls, hue } from "../theme.js";
import { KernelView } from "../view.js";

const fillOf = ({ kind }: LocalBlock, index: number): string =>
  `background:${kind === "implementation" ? "var(--hatch)" : hue(index)}`;

export default class MemoryView extends KernelView {
  static override styles = [
    controls,
    css`
      .bar {
        position: relative;
        height: 22px;
        border-radius: 4px;
        background: var(--surface);
        box-shadow: inset 0 0 0 1px var(--line);
      }
      .bar.enlarged {
        height: 34px;
      }
      .block {
        position: absolute;
        min-width: 2px;
        height: 100%;
        overflow: hidden;
        border-radius: 3px;
        box-shadow: 0 0 0 1px var(--bg);
        font: 12px/34px var(--mono);
        text-indent: 8px;
        text-overflow: ellipsis;
        white-space: nowrap;
      }
      .limit {
        position: absolute;
        top: -5px;
        bottom: -5px;
        margin-left: -2px;
        border-left: 2px solid var(--text);
      }
      svg {
        display: block;
        width: 100%;
        height: 22px;
        fill: var(--tint);
      }
      .scale {
        justify-content: space-between;
        margin-bottom: 4px;
      }
      .key {
        display: inline-block;
        width: 10px;
        height: 10px;
        margin-inline-end: 6px;
        border-radius: 2px;
      }
    `,
  ];

  protected draw({ kernel, device }: Inspected): unknown {
    const { total, limit, blocks, padding } = kernel.localMemory;
    if (!blocks.length) {
      return html`<p class="muted">
        This kernel uses none of the ${bytes(limit)} that ${device.name} gives ${this.session.say("a work-group")}.
      </p>`;
    }
    // The report's padding also counts the blocks that the implementation adds.
    const added = blocks.filter(({ kind }) => kind === "implementation");
    const alignment = padding - added.reduce((sum, block) => sum + block.bytes, 0);
    return html`<div class="stack">
      <p>
        ${this.session.say("A work-group")} takes <b>${bytes(total)}</b>, ${percent(total / limit)} of what
        ${device.name} allows.
      </p>
      ${total > limit ? notice("error", "Over the limit", `by ${bytes(total - limit)}.`) : nothing}
      ${this.#picture(kernel)}
      <div class="scroll">
        <table>
          <thead>
            <tr>
              <th>Name</th>
              <th>Offset</th>
              <th>Bytes</th>
              <th>From</th>
            </tr>
          </thead>
          <tbody>
            ${blocks.map((block, index) => this.#row(kernel, block, index))}
          </tbody>
        </table>
      </div>
      ${alignment > 0 ? html`<p class="muted small">Alignment adds ${bytes(alignment)}.</p>` : nothing}
    </div>`;
  }

  #picture({ localMemory: { total, limit, blocks } }: KernelReport): unknown {
    const whole = Math.max(total, limit);
    const bar = (span: number, named: boolean): unknown =>
      blocks.map((block, index) => {
        const box = `left:${(100 * block.offset) / span}%;width:${(100 * block.bytes) / span}%;${fillOf(block, index)}`;
        const name = named && block.kind !== "implementation" ? block.name : "";
        return block.bytes ? html`<span class="block" .style=${box}>${name}</span>` : nothing;
      });
    return html`<div role="img" aria-label="${bytes(total)} used of ${bytes(limit)}">
      <div class="row scale small muted"><span>0</span><span>limit ${bytes(limit)}</span></div>
      <div class="bar">${bar(whole, false)}<span class="limit" .style=${`left:${(100 * limit) / whole}%`}></span></div>
      ${
        total
          ? html`<svg viewBox="0 0 1 1" preserveAspectRatio="none"><path d="M0 0H${total / whole}L1 1H0Z" /></svg>
              <div class="bar enlarged">${bar(total, true)}</div>`
          : nothing
      }
    </div>`;
  }

  #sourceOf(kernel: KernelReport, block: LocalBlock): unknown {
    if (block.argument !== undefined) return localArgumentControl(this.session, kernel, block.argument);
    return block.kind === "implementation" ? "the translation to WebGPU" : placeLink(this.session, block.position);
  }

  #row(kernel: KernelReport, block: LocalBlock, index: number): unknown {
    return html`<tr>
      <th scope="row" class="mono"><span class="key" .style=${fillOf(block, index)}></span>${block.name}</th>
      <td>${count(block.offset)}</td>
      <td>${count(block.bytes)}</td>
      <td>${this.#sourceOf(kernel, block)}</td>
    </tr>`;
  }
}
