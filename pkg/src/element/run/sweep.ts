// Measured time beside predicted occupancy, for each local size.

import { css, html, nothing } from "lit";
import type { WebGpuStatus } from "../../index.js";
import type { Timing } from "../execution.js";
import { duration, extent, percent } from "../format.js";
import { meter, originBadge } from "../parts/bits.js";
import type { Inspected } from "../session.js";
import { isResizable } from "../setup.js";
import { controls } from "../theme.js";
import { Derived, KernelView } from "../view.js";
import { actionButton, failureNotice, outdatedNote } from "./action.js";
import { sweep } from "./timing.js";

export default class SweepView extends KernelView {
  static override styles = [
    controls,
    css`
      td {
        width: 42%;
      }
      th {
        white-space: nowrap;
      }
      thead th {
        white-space: normal;
      }
      .bar {
        display: grid;
        grid-template-columns: 7.5ch 1fr;
        align-items: center;
        white-space: nowrap;
      }
      .meter {
        height: 10px;
        background: none;
      }
      .predicted .meter > * {
        background: var(--hue-1);
      }
    `,
  ];

  readonly #webgpu = new Derived<WebGpuStatus>(this);

  protected draw({ kernel, device }: Inspected): unknown {
    const { session } = this;
    const webgpu = this.#webgpu.from(session.engine, session.engine.webgpuStatus);
    const obstacle = !isResizable(kernel)
      ? session.say("The source fixes this kernel's local size.")
      : webgpu?.available === false && "Timing needs a GPU, and this browser has no WebGPU.";
    const { swept } = session.execution;
    return html`<div class="stack">
      <div class="row">
        ${actionButton(session, "sweep", "Sweep", () => this.#start(device.name), !obstacle)}
        <span class="muted small"
          >${obstacle || "Times the launch on this GPU at each local size that divides the global size."}</span
        >
        ${swept ? outdatedNote(session, swept) : nothing}
      </div>
      ${failureNotice(session, "sweep")} ${swept?.result.length ? this.#table(swept.result, swept.model) : nothing}
    </div>`;
  }

  #start(model: string): Promise<void> {
    const { execution, engine } = this.session;
    return execution.perform("sweep", async (subject, options) => {
      const { result } = (execution.swept = { ...subject, model, result: [] as Timing[] });
      for await (const timing of sweep(engine, subject.setup, subject.kernel, options)) {
        result.push(timing);
        this.requestUpdate();
      }
    });
  }

  #table(timings: Timing[], model: string): unknown {
    const times = timings.flatMap(({ ms }) => ms ?? []);
    const [fastest, slowest] = [Math.min(...times), Math.max(...times)];
    const predicts = timings.some(({ occupancy }) => occupancy !== undefined);
    const row = ({ local, ms, failure, occupancy }: Timing): unknown => {
      const time =
        ms === undefined ? failure : html`<span class="bar">${duration(ms)}${meter(ms, slowest || 1)}</span>`;
      const prediction =
        occupancy === undefined ? "–" : html`<span class="bar">${percent(occupancy)}${meter(occupancy, 1)}</span>`;
      return html`<tr>
        <th scope="row">
          <button class="link" @click=${() => this.session.update({ local })}>${extent(local)}</button>
          ${ms === fastest && fastest < slowest ? html`<b class="small">fastest</b>` : nothing}
        </th>
        <td>${time}</td>
        ${predicts ? html`<td class="predicted">${prediction}</td>` : nothing}
      </tr>`;
    };
    return html`<div class="scroll">
        <table aria-label="Timings">
          <thead>
            <tr>
              <th>Local size</th>
              <th>Time on this GPU ${originBadge("measured")}</th>
              ${predicts ? html`<th>Predicted occupancy on ${model}</th>` : nothing}
            </tr>
          </thead>
          <tbody>
            ${timings.map(row)}
          </tbody>
        </table>
      </div>
      <p class="muted small">Each time is the mean of the launches that follow a warm-up.</p>`;
  }
}
