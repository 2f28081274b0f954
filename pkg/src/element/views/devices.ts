// The same kernel on every device, side by side.

import { css, html, nothing } from "lit";
import type { Figure, KernelReport } from "../../index.js";
import { bytes, count, duration, extent, percent } from "../format.js";
import { limitersText, meter, notice, rangeText } from "../parts/bits.js";
import { compareDevices, type DeviceRow } from "../project/compare.js";
import { trimmed } from "../range.js";
import type { Inspected } from "../session.js";
import { controls } from "../theme.js";
import { DeviceTimes } from "../time/device-times.js";
import { startButton } from "../time/start.js";
import { BOUNDS, sizeText } from "../time/words.js";
import { Derived, KernelView } from "../view.js";

const COLUMNS = ["Device", "Time", "Local size", "Sub-groups", "Local memory", "Registers", "Occupancy"];

/** Puts `≈` before an estimate. */
const figureText = ({ value, origin }: Figure, format = count): string =>
  (origin === "estimated" ? "≈" : "") + format(value);

export default class DevicesView extends KernelView {
  static override styles = [
    controls,
    css`
      :host {
        container-type: inline-size;
      }
      td,
      th {
        padding-block: 4px;
        white-space: nowrap;
      }
      th:first-child {
        padding-inline-start: 8px;
      }
      th .below,
      thead th {
        white-space: normal;
      }
      td[colspan] {
        color: var(--error);
        white-space: normal;
      }
      [aria-current="true"] {
        background: var(--tint);
        box-shadow: inset 3px 0 var(--accent);
      }
      .below {
        display: block;
        color: var(--muted);
        font-size: 11.5px;
        line-height: 1.3;
      }
      .occupancy {
        display: grid;
        grid-template-columns: 7ch minmax(48px, 1fr);
        align-items: center;
      }
      @container (max-width: 560px) {
        th .below,
        .meter {
          display: none;
        }
        .occupancy {
          display: block;
        }
        td,
        th {
          padding-inline-end: 6px;
          font-size: 12px;
        }
        .below {
          white-space: normal;
        }
      }
    `,
  ];

  readonly #comparison = new Derived<DeviceRow[]>(this);
  readonly #times = new DeviceTimes(this);

  protected draw(current: Inspected): unknown {
    const { inspection, engine } = this.session;
    if (typeof inspection?.setup.source !== "string")
      return html`<p class="muted">A code object is compiled for one device only.</p>`;
    const rows = this.#comparison.from(inspection, () => compareDevices(inspection, current.kernel, engine));
    if (this.#comparison.failure) return notice("error", "No comparison.", this.#comparison.failure);
    if (this.session.timing) this.#times.follow(rows);
    const { launch } = this.#times;
    return html`<div class="stack">
      <div class="scroll" role="group" tabindex="0" aria-label="Devices">
        <table>
          <thead>
            <tr>
              ${this.#columns.map((name) => html`<th>${this.session.say(name)}</th>`)}
            </tr>
          </thead>
          <tbody>
            ${rows?.map((row) => this.#row(row))}
          </tbody>
        </table>
      </div>
      <p class="muted small">
        ≈ marks an estimate, and whiskers its range. A higher occupancy on another GPU does not make that GPU faster.
        ${launch ? `Times are for ${this.session.say(sizeText(launch))}.` : nothing}
      </p>
      ${startButton(this.session, "Predict the time on each device")}
    </div>`;
  }

  get #columns(): string[] {
    return COLUMNS.filter((name) => name !== "Time" || this.session.timing);
  }

  #row({ choice, isShown, report }: DeviceRow): unknown {
    const { device, diagnostics } = report;
    const [kernel] = report.kernels;
    const problem = kernel
      ? kernel.launch.error?.message
      : diagnostics.find(({ severity }) => severity === "error")?.message;
    return html`<tr aria-current=${isShown}>
      <th scope="row">
        <button class="link" @click=${() => this.session.chooseDevice(choice)}>${choice ?? device.id}</button>
        <span class="below">${device.name}</span>
      </th>
      ${
        kernel && !problem
          ? [this.#time(choice, device.timed), this.#figures(kernel)]
          : html`<td colspan=${this.#columns.length - 1}>
              ${kernel ? "Cannot launch" : "Does not compile"}: ${problem}
            </td>`
      }
    </tr>`;
  }

  #time(choice: DeviceRow["choice"], isTimed: boolean): unknown {
    if (!this.session.timing) return nothing;
    const time = isTimed ? this.#times.of(choice) : "This device's speed is not published.";
    if (typeof time !== "object") return html`<td title=${time ?? "Predicting"}>${time ? "–" : "…"}</td>`;
    return html`<td title=${rangeText(time.ms.range, duration)}>
      ≈${duration(time.ms.value)}<span class="below">${this.session.say(BOUNDS[time.bound].name)}</span>
    </td>`;
  }

  #figures({ info, launch, subGroups, localMemory, registers, occupancy }: KernelReport): unknown {
    return html`<td>${extent(trimmed(launch.local))}</td>
      <td>${figureText(subGroups.count)}<span class="below">of ${figureText(subGroups.size)} lanes</span></td>
      <td>
        ${figureText({ value: localMemory.total, origin: info.CL_KERNEL_LOCAL_MEM_SIZE?.origin ?? "exact" }, bytes)}<span
          class="below"
          >of ${bytes(localMemory.limit)}</span
        >
      </td>
      <td>${registers ? figureText(registers.vector) : "–"}</td>
      <td>
        ${
          occupancy
            ? html`<span class="occupancy">
                  ${figureText({ ...occupancy, value: occupancy.fraction }, percent)}${meter(occupancy.fraction, 1, occupancy.range)}
                </span>
                ${occupancy.fraction < 1 ? html`<span class="below">${this.session.say(limitersText(occupancy.limiters))}</span>` : nothing}`
            : "–"
        }
      </td>`;
  }
}
