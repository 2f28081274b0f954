// The simulator's findings: races, bad accesses and slow ones.

import { html, nothing } from "lit";
import type { NamedCheckResult, Finding } from "../../index.js";
import type { Outcome } from "../execution.js";
import { count } from "../format.js";
import { notice, placeLink, prose } from "../parts/bits.js";
import { controls } from "../theme.js";
import { KernelView } from "../view.js";
import { actionButton, failureNotice, outdatedNote } from "./action.js";
import { guessedNotice } from "./guessed.js";
import { remarks } from "./remarks.js";

const LABELS: Record<Finding["kind"], string> = {
  "out-of-bounds": "Out of bounds",
  "data-race": "Data race",
  "barrier-divergence": "Divergent barrier",
  uninitialized: "Uninitialised read",
  misaligned: "Misaligned access",
  "async-copy": "Asynchronous copy",
  "undefined-behaviour": "Undefined behaviour",
  "bank-conflict": "Bank conflict",
  uncoalesced: "Uncoalesced access",
  "invalid-pointer": "Wrong kind of pointer",
  "invalid-copy": "Wrong copy",
  "use-after-free": "Use after free",
  unawaited: "Missing wait",
  "failed-launch": "Failed launch",
  leak: "Leak",
};

export default class CheckView extends KernelView {
  static override styles = controls;

  protected draw(): unknown {
    const { session } = this;
    const { checked } = session.execution;
    return html`<div class="stack">
      <div class="row">
        ${actionButton(session, "check", "Check", () => session.execution.check())}
        ${checked ? outdatedNote(session, checked) : html`<span class="muted small">Runs the launch on the simulator, and watches every access.</span>`}
      </div>
      ${failureNotice(session, "check")}
      <div role="status" ?hidden=${!checked}>${checked && this.#findings(checked)}</div>
      ${checked && remarks(session, checked.result)}
    </div>`;
  }

  #findings({ launch, result: { findings, stopped } }: Outcome<NamedCheckResult>): unknown {
    const clean = !stopped && findings.every(({ severity }) => severity !== "error");
    const verdict = notice(
      "good",
      "No errors.",
      "This launch has no race, bad access, divergent barrier or undefined value.",
    );
    const caveat = guessedNotice(
      launch,
      clean
        ? ""
        : "A fault may come from a value that the kernel's host would never pass. Give real ones before you change the source.",
    );
    return html`<ul class="stack" aria-label="Findings">
      ${clean ? html`<li>${verdict}</li>` : nothing} ${caveat === nothing ? nothing : html`<li>${caveat}</li>`}
      ${findings.map((finding) => this.#finding(finding))}
      ${stopped ? html`<li>${notice("warning", "Stopped early.", stopped)}</li>` : nothing}
    </ul>`;
  }

  #finding(finding: Finding): unknown {
    const { kind, severity, message, related } = finding;
    const content = html`${placeLink(this.session, finding)}
      ${finding.count > 1 ? html`<span class="muted">(${count(finding.count)} times)</span>` : nothing}
      <p>${prose(message)}</p>
      ${related.map((site) => html`<p class="muted">${placeLink(this.session, site)} ${prose(site.message)}</p>`)}`;
    return html`<li>${notice(severity, LABELS[kind], content)}</li>`;
  }
}
