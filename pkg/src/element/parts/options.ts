// Edits of the build options that views make for the user.

import type { Session } from "../session.js";

const WORD = /(?:-[DUI]\s+)?(?:"(?:[^"\\]|\\.)*"|[^\s"])+/g;

const quoted = (value: string): string => (/[\s"'\\]/.test(value) ? `"${value.replace(/["\\]/g, "\\$&")}"` : value);

/** The value of the last option that starts with `prefix`, as it is written. */
export function optionOf(session: Session, prefix: string): string | undefined {
  const words = session.setup.options?.match(WORD);
  return words?.findLast((word) => word.startsWith(prefix))?.slice(prefix.length);
}

/** `options` with `prefix` and `value` in place of any option that sets the same thing. With no `value`, it only removes. */
export function withOption(options: string | undefined, prefix: string, value?: string): string {
  const isSame = (word: string): boolean => prefix.endsWith("=") && `${word.replace(/\s+/, "")}=`.startsWith(prefix);
  const others = (options ?? "").replace(WORD, (word) => (isSame(word) ? "" : word)).trim();
  return value === undefined ? others : `${others} ${prefix}${quoted(value)}`.trim();
}

/** Sets the option that starts with `prefix`, such as `-DN=`. */
export function setOption(session: Session, prefix: string, value?: string): void {
  session.update({ options: withOption(session.setup.options, prefix, value) });
}

/** Adds an instance of a template kernel, such as `reduce<float, 256>`, beside those whose templates the files still have. */
export function addInstance(session: Session, instance: string): void {
  const { options = "", source, includes = {} } = session.setup;
  const names = new Set([String(source), ...Object.values(includes)].join("\n").match(/\w+/g));
  const isLeftOver = (word: string): boolean => {
    const template = /^-instantiate=[^<]*?(\w+)\s*</.exec(word)?.[1];
    return template !== undefined && !names.has(template);
  };
  const kept = options.replace(WORD, (word) => (isLeftOver(word) ? "" : word)).trim();
  session.update({ options: `${kept} -instantiate=${quoted(instance)}`.trim() });
}
