// What a page's own Run button, or Ctrl+Enter, does.

import type { Session } from "./session.js";

/** Runs the source's `main` if it has one, and otherwise the shown kernel. */
export async function runSource(session: Session): Promise<void> {
  return session.hasMain ? (await import("./program/runner.js")).runWhole(session, false) : session.execution.run();
}
