// What a search found: a verdict, a plot, the fastest candidates, and those that failed.

import { css, html, LitElement, nothing, type PropertyDeclarations } from "lit";
import type { Candidate, Tuning } from "../../index.js";
import { exportT4 } from "../../tune/t4.js";
import { define } from "../define.js";
import { count, duration, percent, plural } from "../format.js";
import { notice, originBadge, prose, rangeText } from "../parts/bits.js";
import "../parts/chart.js";
import type { Chart, Point } from "../parts/chart.js";
import { download } from "../parts/files.js";
import { picker } from "../parts/inputs.js";
import { isSame } from "../project/records.js";
import { controls } from "../theme.js";
import { BOUNDS } from "../time/words.js";

const FIRST_ROWS = 8;
const MAX_FAILURES = 20;
const MAX_DOTS = 60;
const BY_RANK = "";

const STOPS = {
  cancelled: "It was cancelled",
  budget: "Its budget ran out",
  time: "Its time ran out",
};

const msOf = ({ ms }: Candidate): number => ms?.value ?? Infinity;

class ResultsElement extends LitElement {
  static override properties: PropertyDeclarations = {
    tuning: { attribute: false },
    applied: { attribute: false },
    apply: { attribute: false },
    axis: { state: true },
    showsAll: { state: true },
  };
  static override styles = [
    controls,
    css`
      th,
      td {
        padding-block: 3px;
        white-space: nowrap;
      }
      [aria-current="true"] {
        background: var(--tint);
      }
      /* It stays in reach while many parameters scroll past. */
      tr > :first-child {
        position: sticky;
        inset-inline-start: 0;
        width: 1%;
        background: var(--bg);
      }
    `,
  ];

  declare tuning: Tuning;
  /** The values that the session has now. */
  declare applied: Candidate["parameters"];
  declare apply: (candidate: Candidate) => void;
  /** The parameter that the plot is by. */
  declare axis?: string;
  declare showsAll?: boolean;

  protected override render(): unknown {
    const { candidates, baseline, stopped, allowed } = this.tuning;
    const timed = candidates.filter(({ ms }) => ms);
    const names = Object.keys(baseline);
    const varied = names.filter((name) => candidates.some(({ parameters }) => parameters[name] !== baseline[name]));
    const shown = varied.length ? varied : names;
    const tried = `${count(candidates.length)} of ${allowed === undefined ? "many more" : count(allowed)} candidates`;
    return html`<div class="stack">
      <div role="status" class="stack">
        ${stopped ? notice("warning", "Incomplete.", `${STOPS[stopped]}, after ${tried}. A faster one may be missing.`) : nothing}
        ${timed[0] ? this.#verdict(timed[0]) : nothing}
      </div>
      ${timed.length > 1 ? this.#plot(timed, varied) : nothing} ${timed.length ? this.#table(timed, shown) : nothing}
      ${this.#failures(shown, timed.length)}
    </div>`;
  }

  #verdict(best: Candidate): unknown {
    const { candidates, baseline, device, orderedBy } = this.tuning;
    const before = candidates.find(({ parameters, ms }) => ms && isSame(parameters, baseline));
    const gain = before && msOf(before) / msOf(best);
    const comparison =
      gain && gain >= 1.02
        ? `, which is ${Number(gain.toPrecision(3))} times as fast as the ${duration(msOf(before))} that you started with.`
        : `.${gain ? " What you started with is as fast." : ""}`;
    return html`<p>
      The fastest of ${plural(candidates.length, "candidate")} on ${device.name} takes
      <b>${duration(msOf(best))}</b>${comparison} ${originBadge(orderedBy ? "measured" : "estimated")}
      ${orderedBy ? nothing : html`<span class="muted">Nothing ran, so run or check the one that you apply.</span>`}
    </p>`;
  }

  #plot(timed: Candidate[], varied: string[]): unknown {
    const numeric = varied.filter((name) => timed.every(({ parameters }) => typeof parameters[name] === "number"));
    const axis = numeric.find((name) => name === this.axis) ?? BY_RANK;
    const pointOf = (candidate: Candidate): Point => [
      axis ? Number(candidate.parameters[axis]) : timed.indexOf(candidate) + 1,
      msOf(timed[0]!) / msOf(candidate) || 1,
    ];
    // The fastest is set last, so it stands for its value.
    const points = [...new Map(timed.map(pointOf).reverse())].sort(([a], [b]) => a - b);
    const current = timed.find(({ parameters }) => isSame(parameters, this.applied));
    const chart: Chart = {
      title: axis ? `Best speed for each ${axis}` : "Speed, against the fastest",
      points,
      shape: points.length > MAX_DOTS ? "line" : "dots",
      formatX: axis ? count : (rank) => (rank ? `#${rank}` : ""),
      formatY: percent,
      yRange: [0, 1],
      binary: axis !== BY_RANK,
      current: current && pointOf(current),
      choose: (x) => this.apply(timed.find((candidate) => pointOf(candidate)[0] === x)!),
    };
    const axes = [[BY_RANK, "rank"] as const, ...numeric.map((name) => [name, name] as const)];
    return html`<clscope-chart .chart=${chart}></clscope-chart>
      <div class="row">
        ${picker("Plot by", axis, axes, (name) => (this.axis = name))}
        <button class="push" @click=${() => download("results-T4.json", exportT4(this.tuning))}>Download T4</button>
      </div>`;
  }

  #table(timed: Candidate[], names: string[]): unknown {
    const isApplied = ({ parameters }: Candidate): boolean => isSame(parameters, this.applied);
    const row = (candidate: Candidate, index: number): unknown => {
      if (!this.showsAll && index >= FIRST_ROWS && !isApplied(candidate)) return nothing;
      const { parameters, ms, bound } = candidate;
      const button = html`<button
        aria-label="${isApplied(candidate) ? "In use" : "Apply"} #${index + 1}"
        aria-pressed=${isApplied(candidate)}
        @click=${() => this.apply(candidate)}
      >
        ${isApplied(candidate) ? "In use" : "Apply"}
      </button>`;
      return html`<tr aria-current=${isApplied(candidate)}>
        <th scope="row">${button}</th>
        <td title=${rangeText(ms?.range, duration)}>${ms?.range ? "≈" : ""}${duration(msOf(candidate))}</td>
        ${names.map((name) => html`<td>${String(parameters[name])}</td>`)}
        ${bound ? html`<td class="muted">${BOUNDS[bound].name}</td>` : nothing}
      </tr>`;
    };
    const more = html`<button class="link small" @click=${() => (this.showsAll = !this.showsAll)}>
      ${this.showsAll ? "Show only the fastest" : `Show all ${count(timed.length)}`}
    </button>`;
    return html`<div class="scroll" role="group" tabindex="0" aria-label="Candidates">
        <table>
          <thead>
            <tr>
              <th><span class="unseen">Candidate</span></th>
              <th>Time</th>
              ${names.map((name) => html`<th><code>${name}</code></th>`)}
              ${timed[0]?.bound ? html`<th>Bound by</th>` : nothing}
            </tr>
          </thead>
          <tbody>
            ${timed.map(row)}
          </tbody>
        </table>
      </div>
      ${timed.length > FIRST_ROWS ? html`<p>${more}</p>` : nothing}`;
  }

  #failures(names: string[], timed: number): unknown {
    const failed = this.tuning.candidates.slice(timed);
    if (!failed.length) return nothing;
    const wrong = failed.filter(({ error }) => error?.kind === "output").length;
    const item = ({ parameters, error }: Candidate): unknown =>
      html`<li>
        <code>${names.map((name) => `${name}=${parameters[name]}`).join(" ")}</code>:
        <span class="muted">${prose(error?.message ?? "")}</span>
      </li>`;
    return html`<details class="small" ?open=${!timed}>
      <summary>
        ${plural(failed.length, "candidate")} dropped${wrong ? `, ${count(wrong)} for a wrong output` : ""}
      </summary>
      <ul>
        ${failed.slice(0, MAX_FAILURES).map(item)}
      </ul>
    </details>`;
  }
}

define("clscope-tuning", ResultsElement);
