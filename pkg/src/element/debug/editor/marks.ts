// What the debugger draws in the editor: breakpoints in a gutter, the statement that is about to run, and notes at lines' ends.

import { RangeSet, type Range, type Text } from "@codemirror/state";
import { Decoration, GutterMarker, WidgetType, type DecorationSet } from "@codemirror/view";
import type { Position } from "../../../index.js";
import { offsetOf } from "../../editor/marks.js";
import { count } from "../../format.js";
import { breakpointsIn } from "../breakpoints.js";
import type { Debugging } from "../debugging.js";
import { idText } from "../panel.js";
import { shortValuesOf, variableOf, type Stop } from "../stop.js";

const MAX_NOTED_VALUES = 4;

class Marker extends GutterMarker {
  constructor(
    readonly classes: string,
    readonly title: string,
  ) {
    super();
  }

  override eq(other: Marker): boolean {
    return other.classes === this.classes && other.title === this.title;
  }

  override toDOM(): Node {
    return Object.assign(document.createElement("span"), { className: this.classes, title: this.title });
  }
}

/** Its text is drawn by a style, so that it is no part of the line for a screen reader or a search. The view says the same. */
class Note extends WidgetType {
  constructor(readonly text: string) {
    super();
  }

  override eq(other: Note): boolean {
    return other.text === this.text;
  }

  toDOM(): HTMLElement {
    const note = Object.assign(document.createElement("span"), { className: "debug-note", ariaHidden: "true" });
    note.dataset.text = this.text;
    return note;
  }
}

export function gutterMarkers(debugging: Debugging, file: string, text: Text): RangeSet<GutterMarker> {
  const markers = breakpointsIn(debugging.session.project, file)
    .filter(({ line }) => line <= text.lines)
    .map(({ line, condition, log, isOff }) => {
      const status = debugging.statusOf(file, line);
      const isIdle = isOff || status?.line === null || status?.error;
      const classes = ["breakpoint", condition && "conditional", log && "log", isIdle && "idle"].filter(Boolean);
      const title = [log ? `Prints ${log}` : "Stops here", condition && `if ${condition}`].filter(Boolean).join(" ");
      return new Marker(classes.join(" "), status?.error ?? (isOff ? "Turned off" : title)).range(offsetOf(text, line));
    });
  const { position } = debugging;
  if (position?.file === file) markers.push(new Marker("debug-arrow", "").range(offsetOf(text, position.line)));
  return RangeSet.of(markers, true);
}

/** The values of the variables that `line` names. */
function valuesOn(line: string, { scopes }: Stop): string {
  const named = [...new Set(line.replace(/\/\/.*/, "").match(/(?<![\w.]|->)[A-Za-z_]\w*/g))];
  const values = named.flatMap((name) => {
    const node = shortValuesOf(scopes).findLast((each) => each.name === name);
    return node ? `${name} = ${variableOf(node)?.text}` : [];
  });
  return values.slice(0, MAX_NOTED_VALUES).join(", ");
}

export function decorations(debugging: Debugging, file: string, text: Text): DecorationSet {
  const { stop, position, arrival, session } = debugging;
  if (!stop) return Decoration.none;
  const ranges: Range<Decoration>[] = [];
  const isHere = (place?: Position | null): place is Position => place?.file === file && place.line <= text.lines;
  const markLine = ({ line }: Position, name: string): number =>
    ranges.push(Decoration.line({ class: name }).range(offsetOf(text, line)));
  const markSpan = ({ line, column, endLine, endColumn }: Position, name: string): void => {
    const [from, to] = [offsetOf(text, line, column), offsetOf(text, endLine, endColumn)];
    if (from < to) ranges.push(Decoration.mark({ class: name }).range(from, to));
  };
  const note = ({ line }: Position, words: string): unknown =>
    words && ranges.push(Decoration.widget({ widget: new Note(words), side: 1 }).range(text.line(line).to));

  if (isHere(position)) {
    markLine(position, stop.frame || !stop.state.isActive ? "debug-line past" : "debug-line");
    markSpan(position, "debug-statement");
    note(position, valuesOn(text.line(position.line).text, stop));
  }
  if (isHere(stop.state.focus)) markSpan(stop.state.focus, "debug-focus");
  for (const { position: branch, lanes } of stop.lanes.branches)
    if (isHere(branch)) note(branch, `${count(lanes)} idle from here`);

  const { finding, side = -1 } = (stop.state.reason === "finding" && arrival) || {};
  for (const other of finding ? [finding, ...finding.related].toSpliced(side + 1, 1) : []) {
    if (!isHere(other)) continue;
    if (other.line !== position?.line) markLine(other, "debug-other-side");
    markSpan(other, "debug-focus");
    note(other, `${session.say("work-item")} ${idText(other.workItem.slice(0, stop.state.workItem.length))} is here`);
  }
  return Decoration.set(ranges, true);
}
