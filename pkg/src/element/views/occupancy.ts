// How many waves a compute unit holds, what stops it holding more, and how that varies with each resource.

import { css, html, nothing } from "lit";
import type { Curve, KernelReport, Occupancy } from "../../index.js";
import { bytes, count, percent, plural } from "../format.js";
import { LIMITERS, limitersText, meter, notice, originBadge, placeLink, prose, rangeText } from "../parts/bits.js";
import "../parts/chart.js";
import type { Chart, Point } from "../parts/chart.js";
import { countField } from "../parts/inputs.js";
import type { Inspected } from "../session.js";
import { isResizable } from "../setup.js";
import { controls } from "../theme.js";
import { KernelView } from "../view.js";

const MAX_LISTED_SIZES = 8;

const pointsOf = (curve: Curve): Point[] => curve.points.map(({ x, fraction }) => [x, fraction]);

const largestGroup = ({ info }: KernelReport): number => Number(info.CL_KERNEL_WORK_GROUP_SIZE?.value);

export default class OccupancyView extends KernelView {
  static override styles = [
    controls,
    css`
      .columns {
        display: grid;
        grid-template-columns: repeat(auto-fit, minmax(min(100%, 210px), 1fr));
        gap: 16px;
        margin: 4px 0;
      }
      h3 {
        margin-bottom: 6px;
        font-size: 12.5px;
      }
      .simd {
        display: flex;
        gap: 2px;
        margin-bottom: 2px;
      }
      i {
        flex: 0 1 22px;
        height: 16px;
        border: 1px dashed color-mix(in srgb, var(--muted) 60%, transparent);
        border-radius: 3px;
      }
      i.filled {
        border: 0;
        background: var(--accent);
      }
      .allowed {
        display: grid;
        grid-template-columns: auto 1fr auto;
        align-items: center;
        gap: 1px 10px;
        font-size: 12.5px;
      }
      .binding {
        font-weight: 650;
      }
    `,
  ];

  protected draw(current: Inspected): unknown {
    const { kernel, device } = current;
    const { occupancy } = kernel;
    if (!occupancy || !device.unit) {
      return html`<p class="muted">
        Occupancy follows from a GPU's register file, which ${device.name} does not reveal. Choose an AMD, NVIDIA or
        Intel model as the device.
      </p>`;
    }
    const { fraction, range, origin, wavesPerSimd, maxWavesPerSimd, groupsPerUnit, limiters } = occupancy;
    const likelyRange = rangeText(range, percent);
    return html`<div class="stack">
      <p>
        One compute unit (${device.unit.name}) holds ${plural(groupsPerUnit, this.session.say("work-group"))}, which is
        ${count(wavesPerSimd)} of ${maxWavesPerSimd} waves on its fullest SIMD:
        <b>${percent(fraction)}</b>${likelyRange && ` (likely ${likelyRange})`}${
          fraction < 1 ? html`, limited by <b>${this.session.say(limitersText(limiters))}</b>` : nothing
        }.
        ${originBadge(origin)}
      </p>
      ${this.#llvmNote(occupancy)}
      <div class="columns">${this.#slots(occupancy, device.unit.simds)} ${this.#allowances(occupancy)}</div>
      ${this.#nextStep(occupancy)}
      <div class="columns">${this.#charts(kernel, occupancy)}</div>
      ${this.#fadedNote(kernel, occupancy)} ${this.#bestSizes(occupancy)} ${this.#registers(kernel)}
    </div>`;
  }

  #llvmNote({ wavesPerSimd, llvmWavesPerSimd = wavesPerSimd }: Occupancy): unknown {
    if (llvmWavesPerSimd === wavesPerSimd) return nothing;
    return html`<p class="muted small">
      LLVM would print an occupancy of ${llvmWavesPerSimd}. That is an upper bound: it counts waves that make no whole
      ${prose(this.session.say("work-group, and leaves out `local` arguments and the rounding of local memory."))}
    </p>`;
  }

  #slots({ fraction, maxWavesPerSimd }: Occupancy, simds: number): unknown {
    const waves = Math.round(fraction * maxWavesPerSimd * simds);
    // Intel's units have many SIMDs with few slots each, which reads better on its side.
    const [rows, columns] = simds > maxWavesPerSimd ? [maxWavesPerSimd, simds] : [simds, maxWavesPerSimd];
    // Waves are dealt to the SIMDs in turn.
    const order = (row: number, column: number): number =>
      rows === simds ? column * simds + row : row * simds + column;
    const line = (row: number): unknown =>
      Array.from({ length: columns }, (_, column) => html`<i class=${order(row, column) < waves ? "filled" : ""}></i>`);
    return html`<div>
      <h3>Wave slots <span class="muted">${waves} of ${rows * columns} filled</span></h3>
      ${Array.from({ length: rows }, (_, row) => html`<div class="simd">${line(row)}</div>`)}
    </div>`;
  }

  #allowances({ allowed, limiters, fraction: reached }: Occupancy): unknown {
    return html`<div>
      <h3>What each resource would allow</h3>
      <div class="allowed">
        ${allowed.map(({ limiter, fraction }) => {
          const weight = reached < 1 && limiters.includes(limiter) ? "binding" : "muted";
          return html`<span class=${weight}>${this.session.say(LIMITERS[limiter])}</span>${meter(fraction, 1)}<span
              class=${weight}
              >${percent(fraction)}</span
            >`;
        })}
      </div>
    </div>`;
  }

  #nextStep({ nextStep, origin }: Occupancy): unknown {
    if (!nextStep) return nothing;
    const savings = nextStep.savings.map(({ limiter, from, to }) => {
      const format = limiter === "local-memory" ? bytes : count;
      return `${this.session.say(LIMITERS[limiter])} from ${format(from)} to ${format(to)}`;
    });
    return notice(
      "note",
      `To reach ${percent(nextStep.fraction)},`,
      `${origin === "estimated" ? "going by the estimate, " : ""}cut ${savings.join(" and ")}.`,
    );
  }

  #charts(kernel: KernelReport, { curves, fraction }: Occupancy): unknown {
    const choose = (size: number): void => this.session.update({ local: [size] });
    const charts: Record<keyof typeof curves, Pick<Chart, "title" | "formatX"> & Partial<Chart>> = {
      localSize: {
        title: this.session.say("Local size"),
        formatX: String,
        limit: largestGroup(kernel),
        choose: this.#canResize() ? choose : undefined,
      },
      registers: { title: "Registers", formatX: String, band: kernel.registers?.vector.range },
      localMemory: { title: this.session.say("Local memory"), formatX: bytes },
    };
    return (Object.keys(charts) as (keyof typeof curves)[]).map((name) => {
      const [curve, earlier] = [curves[name], this.session.pinned?.kernel.occupancy?.curves[name]];
      if (!curve) return nothing;
      const chart: Chart = {
        ...charts[name],
        points: pointsOf(curve),
        earlier: earlier ? pointsOf(earlier) : undefined,
        current: [curve.current, fraction],
        shape: "steps",
        binary: true,
        formatY: percent,
        yRange: [0, 1],
      };
      return html`<clscope-chart .chart=${chart}></clscope-chart>`;
    });
  }

  #fadedNote(kernel: KernelReport, { curves }: Occupancy): unknown {
    const largest = largestGroup(kernel);
    if (!curves.localSize.points.some(({ x }) => x > largest)) return nothing;
    return html`<p class="muted small">
      ${this.session.say("Local sizes above")} ${count(largest)} are faded: this kernel cannot launch with them.
    </p>`;
  }

  /** A count of work-items is only a local size where there is one dimension and the source leaves the choice open. */
  #canResize(): boolean {
    const kernel = this.session.current?.kernel;
    return kernel?.dimensions === 1 && isResizable(kernel);
  }

  #bestSizes({ bestLocalSizes }: Occupancy): unknown {
    if (!this.#canResize() || !bestLocalSizes.length) return nothing;
    const choice = (size: number): unknown =>
      html`<button class="link" @click=${() => this.session.update({ local: [size] })}>${size}</button>`;
    return html`<p class="row small">
      <span class="muted">${this.session.say("Local sizes with")} the highest occupancy</span>
      ${bestLocalSizes.slice(0, MAX_LISTED_SIZES).map(choice)}
    </p>`;
  }

  #registers({ registers }: KernelReport): unknown {
    if (!registers) return nothing;
    const { session } = this;
    const { vector, scalar, pressure, scratchBytes } = registers;
    const peak = pressure.reduce((most, line) => (line.vector > (most?.vector ?? 0) ? line : most), pressure[0]);
    const likelyRange = rangeText(vector.range);
    const override = (count?: number): void => session.update({ registers: count ? { vector: count } : undefined });
    return html`<p class="small">
        <b>${plural(vector.value, "register")}</b> per
        ${session.say("work-item")}${likelyRange && ` (likely ${likelyRange}, shaded above)`}${
          scalar ? `, ${count(scalar.value)} scalar ones per wave` : ""
        }${scratchBytes?.value ? `, ${bytes(scratchBytes.value)} of scratch memory` : ""}.
        ${peak ? html`The most are live on ${placeLink(session, peak)}.` : nothing} ${originBadge(vector.origin)}
      </p>
      ${countField({ label: "Your compiler's register count, if you know it", width: 4, harmless: true }, session.setup.registers?.vector, override)}`;
  }
}
