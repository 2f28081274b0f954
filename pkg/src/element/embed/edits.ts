// Keeps a reader's edits of an embed in localStorage, so that they are there on the next visit.

import type { Project } from "../project/project.js";
import { digest, isSame } from "../project/records.js";
import type { Session } from "../session.js";
import { keptOf, withInputs, type Kept } from "./kept.js";
import { sourcesOf } from "./load.js";

const KEY_PREFIX = "clscope:edit:1:";

/** Follows the author's names for the embed, so that its edits outlive changes to the page around it. */
function keyOf(embed: Element): string {
  const nameOf = (element: Element): string => {
    const { src, launch, text, launchText } = sourcesOf(element);
    return element.id || (src ?? launch ?? digest(text ?? launchText ?? ""));
  };
  const name = nameOf(embed);
  const all = [...(embed.getRootNode() as ParentNode).querySelectorAll(embed.localName)];
  const earlier = all.slice(0, all.indexOf(embed)).filter((other) => nameOf(other) === name);
  return KEY_PREFIX + JSON.stringify([location.pathname.replace(/index\.html$/, ""), name, earlier.length]);
}

/** What `read` gives, or `undefined` if storage is turned off or holds something else. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Follows a session that has just opened the author's project, and stores the reader's text and choices. */
export class Edits {
  /** Whether the reader has options, sizes or arguments of their own. */
  hasChoices = false;
  readonly #key: string;
  /** The keys whose last value could not be stored, since storage is full or turned off. */
  readonly #unsaved = new Set<string>();
  readonly #original: string;
  /** Stands for the author's choices. The reader's are dropped when these change, since they may not fit any more. */
  readonly #version: string;
  #text: string;
  /** The project that was last stored. */
  #project?: Project;

  constructor(
    embed: Element,
    private readonly session: Session,
    key?: string,
  ) {
    this.#key = key || keyOf(embed);
    this.#text = this.#original = String(session.setup.source);
    this.#version = digest(JSON.stringify(keptOf(session.project)));
  }

  get isUnsaved(): boolean {
    return this.#unsaved.size > 0;
  }

  get #choicesKey(): string {
    return `${this.#key}:choices`;
  }

  /** Brings back the reader's last visit, and stops if the session `isWanted` no longer. */
  async restore(isWanted: () => boolean): Promise<void> {
    const { session } = this;
    const [source, kept] = [this.newText(), this.#storedChoices()];
    if (source === undefined && !kept) return;
    // The author's text is compiled first, so that the launch can follow what the reader has renamed.
    await session.settled();
    if (!isWanted()) return;
    session.update({ source: (this.#text = source ?? this.#original), ...(kept && { options: kept.options }) });
    if (!kept) return;
    await session.settled();
    if (isWanted()) session.change((project) => withInputs(project, kept));
    this.hasChoices = true;
  }

  /** The text as the reader last had it, on an earlier visit or in another tab, if that is news to this embed. */
  newText(): string | undefined {
    const text = attempt(() => localStorage.getItem(this.#key) ?? this.#original);
    return text === this.#text || this.#unsaved.has(this.#key) ? undefined : text;
  }

  /** Call for each change that is the reader's. */
  note(before: Project, after: Project): void {
    const isOnlyText = before.programs === after.programs && before.options === after.options;
    this.hasChoices ||= !isOnlyText && !isSame(keptOf(before), keptOf(after));
  }

  forgetChoices(): void {
    this.hasChoices = false;
    this.#store(this.#choicesKey, undefined);
  }

  /** Call whenever the session has changed. */
  write(): void {
    const { project, setup } = this.session;
    if (project === this.#project) return;
    this.#project = project;
    const text = String(setup.source);
    if (text !== this.#text) this.#store(this.#key, text === this.#original ? undefined : text);
    this.#text = text;
    if (this.hasChoices) this.#store(this.#choicesKey, JSON.stringify({ ...keptOf(project), version: this.#version }));
  }

  #storedChoices(): Kept | undefined {
    const kept = attempt(() => JSON.parse(localStorage.getItem(this.#choicesKey)!) as Kept & { version: string });
    return kept?.version === this.#version ? kept : undefined;
  }

  #store(key: string, value: string | undefined): void {
    this.#unsaved.delete(key);
    try {
      if (value === undefined) localStorage.removeItem(key);
      else localStorage.setItem(key, value);
    } catch {
      if (value !== undefined) this.#unsaved.add(key);
    }
  }
}
