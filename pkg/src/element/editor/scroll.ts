// Scrolling that the reader did not ask for. CodeMirror's own would also move the page, as each embed loads.

import type { StateEffect } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { scrollToLine } from "../parts/listing.js";

/** No command of the editor scrolls to the start, so that marks the requests of `scrollWithin`. */
const WITHIN = "start";

/** Brings `offset` into view, if it is not, by moving only the editor. */
export const scrollWithin = (offset: number): StateEffect<unknown> => EditorView.scrollIntoView(offset, { y: WITHIN });

export const scrollingWithin = EditorView.scrollHandler.of((view, { head }, { y }) => {
  if (y !== WITHIN) return false;
  const { top, height } = view.lineBlockAt(head);
  scrollToLine(view.scrollDOM, top + view.documentPadding.top, height);
  return true;
});
