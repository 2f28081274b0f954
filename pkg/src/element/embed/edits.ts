// Keeps a reader's edits of an embed's source in localStorage, so that they are there on the next visit.

import { digest } from "../project/records.js";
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

/** The edited text of one embed. */
export class Edits {
  /** Whether the last edit could not be stored, since storage is full or turned off. */
  isUnsaved = false;
  readonly #key: string;
  #text: string;

  /** `original` is the author's text. */
  constructor(
    embed: Element,
    private readonly original: string,
    key?: string,
  ) {
    this.#key = key || keyOf(embed);
    this.#text = original;
  }

  /** The text as the reader last had it, on an earlier visit or in another tab, if that is news to this embed. */
  read(): string | undefined {
    try {
      const text = localStorage.getItem(this.#key) ?? this.original;
      return text === this.#text || this.isUnsaved ? undefined : text;
    } catch {
      return undefined;
    }
  }

  write(text: string): void {
    if (text === this.#text) return;
    this.#text = text;
    try {
      if (text === this.original) localStorage.removeItem(this.#key);
      else localStorage.setItem(this.#key, text);
      this.isUnsaved = false;
    } catch {
      this.isUnsaved = text !== this.original;
    }
  }
}
