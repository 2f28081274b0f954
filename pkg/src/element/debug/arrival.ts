// Says what the debugger has stopped at, when that is a finding, a store or a fault. A finding stays on show while the user
// steps around it, with a button for each of its sides.

import { html, nothing } from "lit";
import type { Finding } from "../../index.js";
import { edited } from "../fixes.js";
import { notice, prose } from "../parts/bits.js";
import { segments } from "../parts/inputs.js";
import { FINDING_LABELS } from "../run/findings.js";
import type { Session } from "../session.js";
import { LINE_END } from "./breakpoints.js";
import type { Debugging } from "./debugging.js";
import { idText } from "./panel.js";

const INTENDED = "clscope: intended race";

/** Adds the comment to the finding's line. In a macro's body, a comment to the line's end would swallow the backslash. */
export function withIntendedRace(text: string, { file, line }: Pick<Finding, "file" | "line">): string {
  const old = (text.replace(/^\ufeff/, "").split(LINE_END)[line - 1] ?? "").trimEnd();
  const [column, comment] = old.endsWith("\\")
    ? [old.length, `/* ${INTENDED} */ `]
    : [old.length + 1, ` // ${INTENDED}`];
  return edited(text, [{ place: { file, line, column, endLine: line, endColumn: column }, text: comment }]);
}

function intendedOffer(session: Session, finding: Finding): unknown {
  const mark = (): void => session.edit(finding.file, withIntendedRace(session.textOf(finding.file)!, finding));
  return html`<p class="muted">
    If the result is right in either order, you can
    <button class="link" @click=${mark}>mark this race as intended</button> with a comment. A check then passes over it.
  </p>`;
}

function findingNotice(debugging: Debugging, finding: Finding, canMarkRace: (file: string) => boolean): unknown {
  const { session, stop, arrival } = debugging;
  const { kind, severity, message, related } = finding;
  const sides = [finding, ...related].map(({ workItem, file, line }, index) => {
    const id = idText(workItem.slice(0, stop?.state.workItem.length));
    const place = session.isMainFile(file) ? `line ${line}` : `${file}:${line}`;
    return [index - 1, `${session.say("Work-item")} ${id}, ${place}`] as const;
  });
  const show = (side: number): void => void debugging.showSide(side < 0 ? undefined : side);
  const content = html`<div class="stack close">
    <p>${prose(message)}</p>
    <div>${segments("Go to", stop?.state.reason === "finding" ? (arrival?.side ?? -1) : NaN, sides, show)}</div>
    ${kind === "data-race" && canMarkRace(finding.file) ? intendedOffer(session, finding) : nothing}
  </div>`;
  return notice(severity, FINDING_LABELS[kind], content);
}

export function arrivalNotice(debugging: Debugging, canMarkRace: (file: string) => boolean): unknown {
  const { stop, arrival: { finding, element } = {} } = debugging;
  if (!stop) return nothing;
  const { message, reason } = stop.state;
  const store = html`This is the statement that last wrote <code>${element?.label}</code>, just before it does.`;
  return [
    finding ? findingNotice(debugging, finding, canMarkRace) : nothing,
    element && reason === "store" ? notice("note", "The store.", store) : nothing,
    message && reason !== "finding"
      ? notice(reason === "fault" ? "error" : "warning", "Stopped.", prose(message))
      : nothing,
  ];
}
