// Gives an embed's attributes to its debugger.

import type { Project } from "../project/project.js";
import type { Session } from "../session.js";
import { withDebugAttributes, type DebugAttributes } from "./attributes.js";
import { Debugging } from "./debugging.js";

/** `project` with the embed's breakpoints and watches. Throws if an attribute cannot be read. */
export function setUpDebugger(
  embed: DebugAttributes & { session: Session; panels?: string },
  project: Project,
): Project {
  Debugging.of(embed.session).panels = embed.panels?.match(/[^\s,]+/g) ?? undefined;
  return withDebugAttributes(project, embed);
}
