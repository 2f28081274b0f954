// The simulator's findings: races, bad accesses and slow ones.

import { html, nothing } from "lit";
import type { Finding, NamedCheckResult } from "../../index.js";
import { findingLink } from "../debug/links.js";
import type { Outcome } from "../execution.js";
import { notice } from "../parts/bits.js";
import { controls } from "../theme.js";
import { KernelView } from "../view.js";
import { actionButton, failureNotice, outdatedNote } from "./action.js";
import { findingNotice } from "./findings.js";
import { guessedNotice } from "./guessed.js";
import { remarks } from "./remarks.js";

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

  #findings({ setup, launch, result: { findings, stopped } }: Outcome<NamedCheckResult>): unknown {
    const { session } = this;
    const link = (finding: Finding): unknown =>
      session.isCurrent(setup) ? html`<p>${findingLink(session, finding)}</p>` : nothing;
    const clean = !stopped && findings.every(({ severity }) => severity !== "error");
    const verdict = notice(
      "good",
      "No errors.",
      "This launch has no race, bad access, divergent barrier or undefined value.",
    );
    const caveat = guessedNotice(
      session,
      launch,
      clean
        ? ""
        : "A fault may come from a value that the kernel's host would never pass. Give real ones before you change the source.",
    );
    return html`<ul class="stack" aria-label="Findings">
      ${clean ? html`<li>${verdict}</li>` : nothing} ${caveat === nothing ? nothing : html`<li>${caveat}</li>`}
      ${findings.map((finding) => findingNotice(session, finding, link(finding)))}
      ${stopped ? html`<li>${notice("warning", "Stopped early.", stopped)}</li>` : nothing}
    </ul>`;
  }
}
