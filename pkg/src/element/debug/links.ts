// The links from other views into the debugger. They load none of it.

import { html, type TemplateResult } from "lit";
import type { Finding } from "../../index.js";
import type { Session } from "../session.js";
import type { DebugRequest } from "./hooks.js";

export function debugLink(session: Session, text: string, request: DebugRequest): TemplateResult {
  return html`<button class="link" @click=${() => session.debug(request)}>${text}</button>`;
}

/** `request` says which launch the finding is of, if not the session's own. */
export const findingLink = (session: Session, finding: Finding, request: DebugRequest = {}): TemplateResult =>
  debugLink(session, "Debug this moment", { ...request, finding });
