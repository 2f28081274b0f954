// Each line's share of the predicted time, in a gutter. It appears once a view has asked for a prediction.

import { RangeSet, StateEffect, StateField, type EditorState, type Extension } from "@codemirror/state";
import { gutter, GutterMarker } from "@codemirror/view";
import type { PredictedLine } from "../../index.js";
import { percent } from "../format.js";
import type { Session } from "../session.js";
import { offsetOf } from "./marks.js";

/** A smaller share would be shown as nothing. */
const LEAST_SHARE = 0.005;

class TimeMarker extends GutterMarker {
  constructor(readonly line: PredictedLine) {
    super();
  }

  override toDOM(): Node {
    const { share, why, cause } = this.line;
    const bar = Object.assign(document.createElement("div"), {
      className: cause ? "time costly" : "time",
      textContent: `${Math.round(100 * share)}%`,
      title: `About ${percent(share)} of the predicted time: ${why}`,
    });
    bar.style.setProperty("--share", `${100 * share}%`);
    return bar;
  }
}

interface Shown {
  /** What the markers were made from. */
  lines?: PredictedLine[];
  markers: RangeSet<GutterMarker>;
}

const NONE: Shown = { markers: RangeSet.empty as RangeSet<GutterMarker> };
const show = StateEffect.define<Shown>();

const shownField = StateField.define<Shown>({
  create: () => NONE,
  update: (shown, { changes, effects }) =>
    effects.find((effect) => effect.is(show))?.value ?? { ...shown, markers: shown.markers.map(changes) },
});

/** The effect that brings the gutter up to date, if it needs one. Until a prediction has caught up, markers move with the edits. */
export function timeOf(session: Session, file: string, state: EditorState): StateEffect<unknown> | undefined {
  const { result } = session.timing ?? {};
  const lines = result?.prediction.lines;
  if (lines === state.field(shownField).lines) return undefined;
  if (!result || !lines) return show.of(NONE);
  if (session.textOf(file, result.setup) !== session.textOf(file)) return undefined;
  const own = lines.filter((entry) => entry.file === file && entry.share >= LEAST_SHARE);
  const markers = own.map((entry) => new TimeMarker(entry).range(offsetOf(state.doc, entry.line)));
  return show.of({ lines, markers: RangeSet.of(markers, true) });
}

export const timeGutter: Extension = [
  shownField,
  gutter({ class: "time-gutter", markers: (view) => view.state.field(shownField).markers }),
];
