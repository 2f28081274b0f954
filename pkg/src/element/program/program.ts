// A whole CUDA program: its Run and Check buttons, its inputs, its console, its faults and its timeline.

import { css, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import type { ProgramFinding, ProgramResult, WebGpuStatus } from "../../index.js";
import { debugLink, findingLink } from "../debug/links.js";
import { bytes } from "../format.js";
import { notice, prose } from "../parts/bits.js";
import { download } from "../parts/files.js";
import { field, picker, valueOf } from "../parts/inputs.js";
import { markOf } from "../parts/verdict.js";
import { programOf } from "../project/project.js";
import { actionButton, failureNotice, outdatedBadge } from "../run/action.js";
import { findingNotice } from "../run/findings.js";
import { remarks } from "../run/remarks.js";
import { controls } from "../theme.js";
import { Derived, SessionElement } from "../view.js";
import { consoleStyles, programConsole } from "./console.js";
import { isCurrentRun, openLaunch, prefersGpu, runWhole } from "./runner.js";
import type { ProgramRun } from "./program-run.js";
import "./timeline.js";

/** The findings that a launch has by itself. Its inputs do not keep which bytes the host left unwritten. */
const PICTURED = ["data-race", "out-of-bounds", "barrier-divergence", "misaligned", "bank-conflict", "uncoalesced"];
/** The findings that have a moment in a kernel. The rest are the host's. */
const OF_KERNELS = [...PICTURED, "uninitialized", "undefined-behaviour", "async-copy"];

export default class ProgramView extends SessionElement {
  static override styles = [
    controls,
    consoleStyles,
    css`
      details .stack {
        margin-top: 8px;
      }
      textarea {
        width: 100%;
      }
    `,
  ];

  readonly #webgpu = new Derived<WebGpuStatus>(this);

  protected override render(): unknown {
    const { session } = this;
    const { execution, report } = session;
    if (!session.hasMain) return report ? html`<p class="muted">This file has no <code>main</code>.</p>` : nothing;
    const run = execution.program;
    const isOpening = execution.active?.action === "open-launch";
    return html`<div class="stack">
      <div class="row">
        ${actionButton(session, "program", "Run program", () => runWhole(session, false))}
        ${actionButton(session, "check-program", "Check program", () => runWhole(session, true))} ${this.#place()}
        ${isOpening ? actionButton(session, "open-launch", "", () => Promise.resolve()) : nothing}
      </div>
      ${this.#inputs()} ${failureNotice(session, "program")} ${failureNotice(session, "check-program")}
      ${run && programConsole(run.printed)}
      <div role="status" class="stack" ?hidden=${!run?.result}>${run?.result && this.#ending(run, run.result)}</div>
      ${run?.result && [remarks(session, run.result), this.#files(run.result), this.#timeline(run, run.result)]}
    </div>`;
  }

  #place(): unknown {
    const { session } = this;
    const { execution, engine, report } = session;
    const isMarked = programOf(session.project).expect !== undefined;
    if (isMarked || !this.#webgpu.from(engine, engine.webgpuStatus)?.available) return nothing;
    const places = [
      ["gpu", "this GPU"],
      ["simulator", report?.device.kind === "model" ? `the simulator, as ${report.device.id}` : "the simulator"],
    ] as const;
    return picker("on", prefersGpu(session) ? "gpu" : "simulator", [...places], (place) => {
      execution.programOnGpu = place === "gpu";
      session.notify();
    });
  }

  #inputs(): unknown {
    const { session } = this;
    const { argv = "", stdin = "", expect } = programOf(session.project);
    // An exercise's output is right for its author's inputs only.
    if (expect) return nothing;
    const accept = (text: string): void => session.update({ argv: text || undefined });
    return html`<details class="small">
      <summary>Arguments and input${argv || stdin ? " (given)" : ""}</summary>
      <div class="stack">
        ${field({ label: "Arguments", value: argv, width: 40, harmless: true, accept })}
        <textarea
          class="mono"
          rows="3"
          spellcheck="false"
          aria-label="Standard input"
          placeholder="Standard input"
          .value=${live(stdin)}
          @input=${(event: Event) => session.update({ stdin: valueOf(event) || undefined })}
        ></textarea>
      </div>
    </details>`;
  }

  #ending(run: ProgramRun, result: ProgramResult): unknown {
    const { session } = this;
    const { exitCode, device, verdict, findings, stopped } = result;
    const isCurrent = isCurrentRun(session, run);
    const place =
      device.id === "webgpu" ? device.name : `the simulator${device.id === "simulator" ? "" : `, as ${device.name}`}`;
    const mark = isCurrent ? markOf(session, result) : notice("note", "Not marked.", "Run it again, as it is now.");
    return html`<p class="small">
        Ended with status <b>${exitCode}</b> on <b>${place}</b>. ${isCurrent ? nothing : outdatedBadge}
      </p>
      ${stopped ? notice("warning", "Stopped.", prose(stopped)) : nothing} ${verdict ? mark : nothing}
      ${run.isCheck || findings.length ? this.#findings(run, result) : nothing}`;
  }

  #findings({ isCheck }: ProgramRun, { findings, stopped }: ProgramResult): unknown {
    const isClean = isCheck && !stopped && findings.every(({ severity }) => severity !== "error");
    const clean = notice("good", "No errors.", "The checker found no mistake in this run of the host or its kernels.");
    const show = (finding: ProgramFinding): unknown => {
      const { kind, launch } = finding;
      if (launch === undefined || !OF_KERNELS.includes(kind)) return nothing;
      const check = html`<button class="link" @click=${() => this.#open(launch, true)}>
        Check this launch, with pictures
      </button>`;
      return html`<p class="row">
        ${PICTURED.includes(kind) ? check : nothing} ${findingLink(this.session, finding, { programLaunch: launch })}
      </p>`;
    };
    return html`<ul class="stack" aria-label="Findings">
      ${isClean ? html`<li>${clean}</li>` : nothing}
      ${findings.map((finding) => findingNotice(this.session, finding, show(finding)))}
    </ul>`;
  }

  #files({ files }: ProgramResult): unknown {
    const button = ([name, content]: [string, Uint8Array]): unknown =>
      html`<button class="link" @click=${() => download(name, content.slice())}>
        ${name} (${bytes(content.length)})
      </button>`;
    const written = Object.entries(files);
    return written.length ? html`<p class="row small">It wrote ${written.map(button)}</p>` : nothing;
  }

  #timeline({ opened }: ProgramRun, result: ProgramResult): unknown {
    if (!result.timeline.length) return nothing;
    return html`<h3>Timeline</h3>
      ${failureNotice(this.session, "open-launch")}
      <clscope-timeline
        .session=${this.session}
        .result=${result}
        .opened=${opened?.index}
        .open=${(launch: number) => this.#open(launch, false)}
      ></clscope-timeline>
      ${opened && html`<p class="small">${debugLink(this.session, `Step through launch ${opened.index + 1}`, { programLaunch: opened.index })}</p>`}`;
  }

  /** Tells the page with `clscope-launch`, whose `detail` says whether the launch is being checked. */
  async #open(launch: number, check: boolean): Promise<void> {
    if (!(await openLaunch(this.session, launch))) return;
    this.dispatchEvent(new CustomEvent("clscope-launch", { detail: { check }, bubbles: true, composed: true }));
    if (check) await this.session.execution.check();
  }
}
