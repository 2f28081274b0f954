// Tells a new version of a text from another text.

/** The start of a large file tells enough. */
const MAX_COMPARED_LENGTH = 100_000;

/** Each run of three words. Single words would not do: all kernels share `global`, `float` and `get_global_id`. */
function phrasesOf(text: string): Set<string> {
  const words = text.slice(0, MAX_COMPARED_LENGTH).match(/\w+/g) ?? [];
  return new Set(words.slice(2).map((word, index) => `${words[index]} ${words[index + 1]} ${word}`));
}

/** The share of the phrases of `text` that `other` has too, from 0 to 1. */
export function shareFoundIn(text: string, other: string): number {
  const [phrases, others] = [phrasesOf(text), phrasesOf(other)];
  return [...phrases].filter((phrase) => others.has(phrase)).length / (phrases.size || 1);
}

/** Whether most of either text is in the other. */
export const resembles = (a: string, b: string): boolean => Math.max(shareFoundIn(a, b), shareFoundIn(b, a)) >= 0.5;
