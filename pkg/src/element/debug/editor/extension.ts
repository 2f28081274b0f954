// Puts the debugger in an editor: its gutter and marks, values under the mouse, the form of a breakpoint, and their keys.

import { Prec, RangeSet, StateEffect, StateField, type EditorState } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  gutter,
  hoverTooltip,
  keymap,
  lineNumbers,
  showPanel,
  showTooltip,
  type BlockInfo,
  type DecorationSet,
  type GutterMarker,
  type Panel,
  type Tooltip,
} from "@codemirror/view";
import { html, nothing, render } from "lit";
import { offsetOf } from "../../editor/marks.js";
import { scrollEditorTo } from "../../editor/scroll.js";
import type { Session } from "../../session.js";
import "../breakpoint-list.js";
import { breakpointAt, withBreakpoint, withBreakpointToggled, withWatch } from "../breakpoints.js";
import { Debugging } from "../debugging.js";
import { isEmbedded } from "../panel.js";
import type { Hovered } from "../stop.js";
import { decorations, gutterMarkers } from "./marks.js";
import { debugTheme } from "./theme.js";

interface Shown {
  debugging: Debugging;
  file: string;
  /** An embed has no tabs for its files, so it says when it shows another than its own. */
  namesFile: boolean;
  /** What the marks were made from. */
  sources: unknown[];
  /** The move whose statement was last scrolled to. */
  move: number;
  markers: RangeSet<GutterMarker>;
  decorations: DecorationSet;
}

const show = StateEffect.define<Shown>();
/** Opens the form of a line's breakpoint, or with `null` closes it. */
const editLine = StateEffect.define<number | null>();

const shownField = StateField.define<Shown | undefined>({
  create: () => undefined,
  // An edit ends the stepping, so the marks of a statement do not outlive one.
  update: (shown, { changes, effects, docChanged }) =>
    effects.find((effect) => effect.is(show))?.value ??
    (shown && docChanged ? { ...shown, markers: shown.markers.map(changes), decorations: Decoration.none } : shown),
  provide: (field) => [
    EditorView.decorations.from(field, (shown) => shown?.decorations ?? Decoration.none),
    showPanel.from(field, (shown) => (shown?.namesFile ? headerPanel : null)),
  ],
});

const shownIn = (state: EditorState): Shown => state.field(shownField)!;

function drawn(className: string, content: unknown): HTMLElement {
  const dom = Object.assign(document.createElement("div"), { className });
  render(content, dom);
  return dom;
}

function headerPanel(view: EditorView): Panel {
  const {
    debugging: { session },
    file,
  } = shownIn(view.state);
  const { fileName } = session.setup;
  const back = (): void => session.set({ place: undefined });
  const content = html`This is <code>${file}</code>. <button class="link" @click=${back}>Show ${fileName}</button>`;
  return { top: true, dom: drawn("debug-header small", content) };
}

function toggle(view: EditorView, line: number): boolean {
  const {
    debugging: { session },
    file,
  } = shownIn(view.state);
  session.change((project) => withBreakpointToggled(project, file, line));
  const news = breakpointAt(session.project, file, line) ? "set" : "removed";
  view.dispatch({ effects: [editLine.of(null), EditorView.announce.of(`Breakpoint ${news} on line ${line}.`)] });
  return true;
}

function edit(view: EditorView, line: number): boolean {
  const {
    debugging: { session },
    file,
  } = shownIn(view.state);
  session.change((project) => withBreakpoint(project, { file, line }));
  view.dispatch({ effects: editLine.of(line) });
  return true;
}

function breakpointTooltip(state: EditorState, line: number): Tooltip {
  const create: Tooltip["create"] = (view) => {
    const {
      debugging: { session },
      file,
    } = shownIn(view.state);
    const close = (): void => {
      view.focus();
      view.dispatch({ effects: editLine.of(null) });
    };
    const content = html`<clscope-breakpoint
        .session=${session}
        .file=${file}
        .line=${line}
        @done=${close}
      ></clscope-breakpoint>
      <button @click=${close}>Done</button>`;
    const dom = drawn("debug-tooltip", content);
    return {
      dom,
      mount: () => requestAnimationFrame(() => dom.querySelector<HTMLElement>("clscope-breakpoint")?.focus()),
    };
  };
  return { pos: offsetOf(state.doc, line), create };
}

const formField = StateField.define<Tooltip | null>({
  create: () => null,
  update(tooltip, { effects, docChanged, selection, state }) {
    const line = effects.find((effect) => effect.is(editLine))?.value;
    if (line) return breakpointTooltip(state, line);
    return line === null || docChanged || selection ? null : tooltip;
  },
  provide: (field) => showTooltip.from(field),
});

function hoverContent(session: Session, { variable, children }: Hovered): unknown {
  const { name, text, type, childCount } = variable;
  const watch = (): void => session.change((project) => withWatch(project, name));
  return html`<div class="row small">
      <code>${name} = <b>${text}</b></code> <code class="muted">${type}</code>
      <button class="link push" @click=${watch}>Watch</button>
    </div>
    <ul class="mono">
      ${children.map((child) => html`<li><span class="muted">${child.name}</span> ${child.text}</li>`)}
      ${childCount > children.length ? html`<li class="muted">…</li>` : nothing}
    </ul>`;
}

const valueHover = hoverTooltip(
  async ({ state }, offset, side) => {
    if (state.field(formField)) return null;
    const { debugging, file } = shownIn(state);
    const [line, selection] = [state.doc.lineAt(offset), state.selection.main];
    const isSelected =
      selection.from >= line.from && selection.from < offset && offset < selection.to && selection.to <= line.to;
    const place = { file, line: line.number, column: Math.max(1, offset - line.from + (side < 0 ? 0 : 1)) };
    const found = await debugging.hover(place, isSelected ? state.sliceDoc(selection.from, selection.to) : undefined);
    if (!found) return null;
    const { position: at } = found;
    const [pos, end] = at
      ? [offsetOf(state.doc, at.line, at.column), offsetOf(state.doc, at.endLine, at.endColumn)]
      : [selection.from, selection.to];
    return {
      pos,
      end,
      above: true,
      create: () => ({ dom: drawn("debug-tooltip", hoverContent(debugging.session, found)) }),
    };
  },
  { hideOnChange: true, hideOn: ({ effects }) => effects.some((effect) => effect.is(show)) },
);

const lineOf = ({ state }: EditorView, offset = state.selection.main.head): number => state.doc.lineAt(offset).number;

const domEventHandlers = {
  click: (view: EditorView, { from }: BlockInfo): boolean => toggle(view, lineOf(view, from)),
  contextmenu: (view: EditorView, { from }: BlockInfo): boolean => edit(view, lineOf(view, from)),
};

function runToCursor(view: EditorView): boolean {
  const { debugging, file } = shownIn(view.state);
  if (!debugging.job) void debugging.runTo({ file, line: lineOf(view) });
  return true;
}

const EXTENSION = [
  shownField,
  formField,
  Prec.high([
    gutter({
      class: "debug-gutter",
      renderEmptyElements: true,
      markers: ({ state }) => state.field(shownField)?.markers ?? RangeSet.empty,
      domEventHandlers,
    }),
    valueHover,
  ]),
  lineNumbers({ domEventHandlers }),
  keymap.of([
    { key: "F9", run: (view) => toggle(view, lineOf(view)), shift: (view) => edit(view, lineOf(view)) },
    { key: "Mod-F10", run: runToCursor },
  ]),
  debugTheme,
];

/** Brings `view`, which has the present text of `file`, up to date with the session's debugger. */
export function showDebugger(view: EditorView, session: Session, file: string): void {
  const debugging = Debugging.of(session);
  const { stop, position, arrival, moves: move } = debugging;
  const { doc } = view.state;
  const shown = view.state.field(shownField, false);
  const sources = [file, doc, session.project.breakpoints, stop, arrival];
  if (sources.every((source, index) => source === shown?.sources[index])) return;
  if (!shown) view.dispatch({ effects: StateEffect.appendConfig.of(EXTENSION) });

  const marks = { markers: gutterMarkers(debugging, file, doc), decorations: decorations(debugging, file, doc) };
  const namesFile = isEmbedded(view.dom) && !session.isMainFile(file);
  view.dispatch({ effects: show.of({ debugging, file, namesFile, sources, move, ...marks }) });
  if (position?.file !== file || shown?.move === move) return;
  const anchor = offsetOf(doc, position.line, position.column);
  view.dispatch({ selection: { anchor }, effects: scrollEditorTo(anchor) });
}
