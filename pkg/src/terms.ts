// Labels and sentences are written once, in OpenCL's terms, and put into those of the user's language here.

import { TERMS } from "./bindings/terms.js";

const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** `text` in the terms of a report's `language`. For WGSL, "Work-items in local memory" is "Invocations in workgroup memory". */
export function inTermsOf(language: string | undefined, text: string): string {
  for (const [theirs, ours] of TERMS[language ?? ""] ?? []) {
    text = text.replaceAll(theirs, ours).replaceAll(capitalized(theirs), capitalized(ours));
  }
  return text;
}
