// Scrolls the editor without moving the page. CodeMirror's `scrollIntoView` would move the page too, as each embed loads.

import type { StateEffect } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { scrollToLine } from "../parts/listing.js";

/** Marks the requests of `scrollEditorTo`: none of CodeMirror's commands asks for this alignment. */
const EDITOR_ONLY = "start";

/** Brings `offset` into view, if it is not, by moving only the editor. */
export const scrollEditorTo = (offset: number): StateEffect<unknown> =>
  EditorView.scrollIntoView(offset, { y: EDITOR_ONLY });

export const editorOnlyScrolling = EditorView.scrollHandler.of((view, { head }, { y }) => {
  if (y !== EDITOR_ONLY) return false;
  const { top, height } = view.lineBlockAt(head);
  scrollToLine(view.scrollDOM, top + view.documentPadding.top, height);
  return true;
});
