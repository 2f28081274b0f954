// Keeps the draft of one open project up to date.

import type { GivenValue, Project } from "clscope/element";
import { newId, splitData } from "./bulky-data.js";
import { deleteDraft, storeDraft, storeTextNow, type Draft, type DraftWithText, type Stamp } from "./drafts.js";
import { projectToText, STORED_VERSION } from "./stored.js";

/** In sessionStorage, so that each tab reloads its own draft. */
const CURRENT_DRAFT_KEY = "clscope:current";

/** The id of the draft that this tab was on. */
export function currentDraftId(): string | null {
  try {
    return sessionStorage.getItem(CURRENT_DRAFT_KEY);
  } catch {
    return null;
  }
}

export function setCurrentDraftId(id: string): void {
  try {
    sessionStorage.setItem(CURRENT_DRAFT_KEY, id);
  } catch {
    // A reload then opens the newest draft.
  }
}

let latestTime = 0;
/** Rises with each call, so that it orders the changes of one tab. */
const now = (): number => (latestTime = Math.max(Date.now(), latestTime + 1));

export class DraftWriter {
  /** What there was no room for, the last time. */
  unsaved?: "data" | "everything";
  /** The draft that holds the project: the one that was opened, until the first change is stored. */
  stamp?: Stamp;

  readonly #id = newId();
  readonly #opened?: Stamp;
  /** When the project last changed. A write may come much later, after those of newer drafts. */
  #changedAt = now();
  /** The project whose text is in storage, and the one that IndexedDB was last given. */
  #textOf?: Project;
  #given?: Project;
  /** The keys of the values that are in storage, and of those that it has refused. */
  #storedKeys: Set<string>;
  readonly #refusedKeys = new Set<string>();
  #writing: Promise<void> = Promise.resolve();

  /** `precious` is explained in `Draft`. `opened` is the draft that `project` was read from. */
  constructor(
    private project: Project,
    public precious: boolean,
    opened?: Draft,
  ) {
    this.#storedKeys = new Set(opened?.data);
    if (!opened) return;
    this.stamp = this.#opened = { id: opened.id, savedAt: opened.savedAt };
    this.#textOf = this.#given = project;
  }

  get hasUnsavedText(): boolean {
    return this.project !== this.#textOf;
  }

  /** Whether there is large data that storage has yet to take or refuse. */
  get hasNewData(): boolean {
    return [...splitData(this.project).data.keys()].some(
      (key) => !this.#storedKeys.has(key) && !this.#refusedKeys.has(key),
    );
  }

  set(project: Project): void {
    [this.project, this.#changedAt] = [project, now()];
  }

  /** Resolves once the project is stored, or `unsaved` says what is not. */
  save(): Promise<void> {
    return (this.#writing = this.#writing.then(() => this.#write()));
  }

  /** Tries again what there was no room for. */
  retry(): Promise<void> {
    this.#refusedKeys.clear();
    if (this.unsaved) this.#given = undefined;
    return this.save();
  }

  /** Stores the project as a precious draft, although nothing may have changed. */
  keep(): Promise<void> {
    [this.precious, this.#given, this.#textOf] = [true, undefined, undefined];
    this.#changedAt = now();
    this.saveTextNow();
    return this.save();
  }

  /** For a page that is about to close. */
  saveTextNow(): void {
    if (!this.hasUnsavedText) return;
    const { draft } = this.#snapshot();
    try {
      storeTextNow(draft);
      this.#noteStored(draft, this.project);
    } catch {
      // `hasUnsavedText` stays true.
    }
  }

  async discard(): Promise<void> {
    await this.#writing;
    if (this.stamp) await deleteDraft(this.stamp);
  }

  #snapshot(): { draft: DraftWithText; data: Map<string, GivenValue> } {
    const { rest, data } = splitData(this.project);
    const savedAt = this.#changedAt;
    const about = { name: rest.main, precious: this.precious, replaces: this.#opened, data: [...data.keys()] };
    return { draft: { version: STORED_VERSION, id: this.#id, savedAt, ...about, text: projectToText(rest) }, data };
  }

  #noteStored({ id, savedAt }: Stamp, project: Project): void {
    // `saveTextNow` may have overtaken a write.
    if (id === this.stamp?.id && savedAt < this.stamp.savedAt) return;
    [this.stamp, this.#textOf] = [{ id, savedAt }, project];
  }

  async #write(): Promise<void> {
    const { project } = this;
    if (project === this.#given) return;
    this.#given = project;
    const { draft, data } = this.#snapshot();
    const store = (keeps: (key: string) => boolean): Promise<void> =>
      storeDraft(draft, new Map([...data].filter(([key]) => keeps(key))));
    try {
      await store((key) => !this.#refusedKeys.has(key)).catch(() => {
        for (const key of draft.data) if (!this.#storedKeys.has(key)) this.#refusedKeys.add(key);
        return store(() => false);
      });
      this.#storedKeys = new Set(draft.data.filter((key) => !this.#refusedKeys.has(key)));
      this.#noteStored(draft, project);
    } catch {
      this.saveTextNow();
    }
    const hasText = this.#textOf === project || !this.hasUnsavedText;
    this.unsaved = !hasText ? "everything" : draft.data.some((key) => this.#refusedKeys.has(key)) ? "data" : undefined;
  }
}
