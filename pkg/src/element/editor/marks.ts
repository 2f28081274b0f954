// What the editor draws over the text: diagnostics, the simulator's findings, and register pressure in a gutter.

import type { Diagnostic as Mark } from "@codemirror/lint";
import { RangeSet, StateEffect, StateField, type Extension, type Text } from "@codemirror/state";
import { gutter, GutterMarker } from "@codemirror/view";
import type { Diagnostic, Position, Severity } from "../../index.js";
import { applyFixes, canApply } from "../fixes.js";
import { plural } from "../format.js";
import type { Session } from "../session.js";
import type { Setup } from "../setup.js";

type Span = Pick<Position, "file" | "line" | "column"> & Partial<Position>;

/** The offset of a line and column, or the nearest one that `text` has. */
export function offsetOf(text: Text, line: number, column = 1): number {
  const { from, to } = text.line(Math.min(Math.max(line, 1), text.lines));
  return Math.min(from + Math.max(column, 1) - 1, to);
}

function mark(text: Text, span: Span, severity: Severity, message: string): Mark {
  const from = offsetOf(text, span.line, span.column);
  const to = offsetOf(text, span.endLine ?? span.line, span.endColumn ?? Infinity);
  return { from, to: Math.max(from, to), severity: severity === "note" ? "info" : severity, message };
}

function diagnosticMark(session: Session, text: Text, diagnostic: Diagnostic): Mark {
  const { severity, message, hint, fix } = diagnostic;
  const actions = fix && canApply(session, fix) ? [{ name: fix.title, apply: () => applyFixes(session, [fix]) }] : [];
  return { ...mark(text, diagnostic, severity, [message, hint].filter(Boolean).join("\n")), actions };
}

/** The underlines for `file`. The session's report must be for this `text`. */
export function marksOf(session: Session, file: string, text: Text): Mark[] {
  const inFile = (span: Span): boolean => span.file === file && span.line > 0;
  const diagnostics = (session.report?.diagnostics ?? [])
    .filter(inFile)
    .map((found) => diagnosticMark(session, text, found));

  const { checked, program, failure } = session.execution;
  const isOfThisText = (setup: Setup): boolean => session.textOf(file, setup) === session.textOf(file);
  const findings = [checked, program]
    .flatMap((outcome) => (outcome && isOfThisText(outcome.setup) && outcome.result?.findings) || [])
    .flatMap((finding) =>
      [finding, ...finding.related].filter(inFile).map((site) => mark(text, site, finding.severity, site.message)),
    );
  const hostErrors =
    program && failure?.action.endsWith("program") && isOfThisText(program.setup) ? failure.diagnostics : [];
  return [
    ...diagnostics,
    ...findings,
    ...hostErrors.filter(inFile).map((error) => mark(text, error, error.severity, error.message)),
  ];
}

class PressureMarker extends GutterMarker {
  constructor(
    readonly registers: number,
    readonly peak: number,
  ) {
    super();
  }

  override eq(other: PressureMarker): boolean {
    return other.registers === this.registers && other.peak === this.peak;
  }

  override toDOM(): Node {
    const bar = Object.assign(document.createElement("div"), {
      className: this.registers === this.peak ? "pressure peak" : "pressure",
      textContent: String(this.registers),
      title: `About ${plural(this.registers, "register")} live on this line (estimated)`,
    });
    bar.style.setProperty("--share", `${(100 * this.registers) / this.peak}%`);
    return bar;
  }
}

const setPressure = StateEffect.define<RangeSet<GutterMarker>>();

/** The effect that shows the present kernel's live registers beside the lines of `file`. */
export function pressureOf(session: Session, file: string, text: Text): StateEffect<unknown> {
  const pressure = session.report?.kernels[0]?.registers?.pressure ?? [];
  const peak = pressure.reduce((most, { vector }) => Math.max(most, vector), 1);
  const lines = pressure.filter((entry) => entry.file === file && entry.line <= text.lines);
  const markers = lines.map(({ line, vector }) => new PressureMarker(vector, peak).range(offsetOf(text, line)));
  return setPressure.of(RangeSet.of(markers, true));
}

const pressureField = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty as RangeSet<GutterMarker>,
  update: (markers, { changes, effects }) =>
    effects.find((effect) => effect.is(setPressure))?.value ?? markers.map(changes),
});

export const pressureGutter: Extension = [
  pressureField,
  gutter({ class: "pressure-gutter", markers: (view) => view.state.field(pressureField) }),
];
