// The button with which the reader of an embed asks for times, which need the full wasm module.

import { html, nothing } from "lit";
import type { Session } from "../session.js";
import { subjectOf, Timing } from "./timing.js";

/** It goes once any view has asked. */
export function startButton(session: Session, label: string): unknown {
  if (session.timing || !subjectOf(session)) return nothing;
  return html`<p><button class="link small" @click=${() => Timing.of(session)}>${label}</button></p>`;
}
