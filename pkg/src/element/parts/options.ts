// Edits of the build options that views make for the user.

import type { Session } from "../session.js";

const WORD = /(?:-[DUI]\s+)?(?:"(?:[^"\\]|\\.)*"|[^\s"])+/g;

/**
 * Adds `prefix` and `value` as one option, in place of any that sets the same thing. `prefix` is such as `-DN=`. With no
 * `value`, it only removes.
 */
export function setOption(session: Session, prefix: string, value?: string): void {
  const isSame = (word: string): boolean => prefix.endsWith("=") && `${word.replace(/\s+/, "")}=`.startsWith(prefix);
  const others = (session.setup.options ?? "").replace(WORD, (word) => (isSame(word) ? "" : word)).trim();
  const quoted = value && /[\s"'\\]/.test(value) ? `"${value.replace(/["\\]/g, "\\$&")}"` : value;
  session.update({ options: (quoted === undefined ? others : `${others} ${prefix}${quoted}`).trim() });
}
