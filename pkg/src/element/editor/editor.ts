// A CodeMirror editor on one file of a session.

import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, Transaction, type ChangeSpec } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import { html, type PropertyDeclarations } from "lit";
import { define } from "../define.js";
import { syntaxStyles } from "../parts/listing.js";
import { languageOf, type Language } from "../syntax.js";
import { controls } from "../theme.js";
import { Derived, FirstScroll, SessionElement } from "../view.js";
import { assistance } from "./assist/index.js";
import { languageSupport } from "./language.js";
import { marksOf, offsetOf, pressureGutter, pressureOf } from "./marks.js";
import { editorOnlyScrolling, scrollEditorTo } from "./scroll.js";
import { editorTheme } from "./theme.js";
import { timeGutter, timeOf } from "./time-gutter.js";

/**
 * Typing over a selection. Left to Chromium, that carries the selection's colour over in a `style` attribute, which
 * violates a strict Content-Security-Policy.
 */
const overtyping = EditorView.domEventHandlers({
  beforeinput({ inputType, data, cancelable }, view) {
    const { state } = view;
    const { from, to } = state.selection.main;
    if (inputType !== "insertText" || !data || !cancelable || from === to || state.readOnly) return false;
    const insert = (): Transaction =>
      state.update(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    // Such a handler puts brackets around the selection, for example.
    const isHandled = state.facet(EditorView.inputHandler).some((handler) => handler(view, from, to, data, insert));
    if (!isHandled) view.dispatch(insert());
    return true;
  },
});

/** The change from `before` to `after`, without their common start and end, so that the cursor and the scroll stay. */
function changeBetween(before: string, after: string): ChangeSpec {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}

// Tab is left to the browser, so that the keyboard can always leave the editor.
const BASICS = [
  lineNumbers(),
  pressureGutter,
  timeGutter,
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  history(),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  overtyping,
  editorOnlyScrolling,
  autocompletion({ icons: false }),
  keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
  placeholder("Type or paste a kernel in OpenCL C, CUDA or WGSL."),
  editorTheme,
];

/** The cursor still moves, for the debugger's keys. A phone shows no keyboard for it. */
const READ_ONLY = [EditorState.readOnly.of(true), EditorView.contentAttributes.of({ inputmode: "none" })];

/** `<clscope-editor>` edits the `file` of a `session`, which is its source unless set. */
class EditorElement extends SessionElement {
  static override properties: PropertyDeclarations = { file: { attribute: false }, readOnly: { attribute: false } };
  static override styles = [controls, syntaxStyles];

  declare file?: string;
  declare readOnly?: boolean;
  #view?: EditorView;
  /** The file in the view, its text as the session has it, and what it is highlighted as. */
  #shown = { file: "", text: "", language: undefined as Language | undefined };
  /** The states of files that are out of view, with their selections and undo histories. */
  readonly #hiddenStates = new Map<string, EditorState>();
  readonly #language = new Compartment();
  readonly #assistance = assistance(this);
  readonly #access = new Compartment();
  readonly #debugger = new Derived<typeof import("../debug/editor/extension.js")>(this);
  readonly #firstScroll = new FirstScroll();
  /** The report and the check that the marks in the view were made from. */
  #markSources: unknown[] = [];

  override connectedCallback(): void {
    super.connectedCallback();
    this.listen("reveal", () => requestAnimationFrame(() => this.#reveal()));
    this.listen("open", () => {
      this.#hiddenStates.clear();
      this.#firstScroll.restart();
      this.#shown.file = "";
    });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    if (this.#view) this.#hiddenStates.set(this.#shown.file, this.#view.state);
    this.#view?.destroy();
    this.#view = undefined;
    this.#shown.file = "";
  }

  protected override render(): unknown {
    return html``;
  }

  protected override updated(): void {
    if (!this.isConnected) return;
    const { session } = this;
    const root = this.renderRoot as ShadowRoot;
    const view = (this.#view ??= new EditorView({ root, parent: root }));
    const file = this.file ?? session.setup.fileName;
    const text = session.textOf(file) ?? "";
    const isRenamed = this.#shown.file && session.textOf(this.#shown.file) === undefined && text === this.#shown.text;
    if (isRenamed) {
      this.#shown.file = file;
      view.dispatch({});
    } else if (file !== this.#shown.file) this.#switchTo(view, file, text);
    if (text !== this.#shown.text) {
      this.#shown.text = text;
      view.dispatch({
        changes: changeBetween(view.state.doc.toString(), view.state.toText(text).toString()),
        annotations: Transaction.remote.of(true),
      });
    }
    const language = languageOf(session);
    if (language !== this.#shown.language) {
      this.#shown.language = language;
      view.dispatch({ effects: this.#language.reconfigure(languageSupport(language)) });
    }
    if (view.state.readOnly !== Boolean(this.readOnly))
      view.dispatch({ effects: this.#access.reconfigure(this.readOnly ? READ_ONLY : []) });
    this.#updateMarks(view, file);
    const time = timeOf(session, file, view.state);
    if (time) view.dispatch({ effects: time });
    const line = this.#firstScroll.line(session, file);
    if (line) view.dispatch({ effects: scrollEditorTo(offsetOf(view.state.doc, line)) });
    if (session.debugging)
      this.#debugger.from("marks", () => import("../debug/editor/extension.js"))?.showDebugger(view, session, file);
  }

  #switchTo(view: EditorView, file: string, text: string): void {
    this.#hiddenStates.set(this.#shown.file, view.state);
    const state = this.#hiddenStates.get(file) ?? this.#newState(text);
    this.#shown.file = file;
    view.setState(state);
    view.dispatch({ effects: scrollEditorTo(state.selection.main.head) });
    // CodeMirror normalises line endings, so its text may equal the session's without being the same string.
    const isCurrent = state.doc.eq(state.toText(text));
    this.#shown = { file, text: isCurrent ? text : state.doc.toString(), language: undefined };
    this.#markSources = [];
  }

  #newState(doc: string): EditorState {
    const run = (): boolean => this.dispatchEvent(new Event("clscope-run", { bubbles: true, composed: true }));
    const extensions = [
      keymap.of([{ key: "Mod-Enter", run }]),
      this.#assistance,
      BASICS,
      this.#language.of([]),
      this.#access.of([]),
      EditorView.contentAttributes.of(() => ({ "aria-label": `Source of ${this.#shown.file}`, tabindex: "0" })),
      EditorView.updateListener.of((update) => this.#onUpdate(update)),
    ];
    return EditorState.create({ doc, extensions });
  }

  #onUpdate({ docChanged, selectionSet, state, transactions }: ViewUpdate): void {
    if (transactions.some((transaction) => transaction.annotation(Transaction.remote))) return;
    const { session } = this;
    const { file } = this.#shown;
    if (docChanged) {
      this.#shown.text = state.doc.toString();
      session.edit(file, this.#shown.text);
    }
    const line = state.doc.lineAt(state.selection.main.head).number;
    if (selectionSet && (line !== session.place?.line || file !== session.place.file))
      session.set({ place: { file, line } });
  }

  /** Until the report has caught up with the text, the old marks move with the edits. */
  #updateMarks(view: EditorView, file: string): void {
    const { session } = this;
    const { checked, program, failure } = session.execution;
    const sources = [session.report, checked, program?.result, failure];
    if (session.reported !== session.setup || sources.every((source, index) => source === this.#markSources[index]))
      return;
    this.#markSources = sources;
    const { doc } = view.state;
    // While the source has errors there is no pressure, and dropping the gutter would make the text jump sideways.
    const effects = session.stale ? [] : [pressureOf(session, file, doc)];
    const marks = marksOf(session, file, doc).map((mark) => (this.readOnly ? { ...mark, actions: [] } : mark));
    view.dispatch(setDiagnostics(view.state, marks), { effects });
  }

  #reveal(): void {
    const { place } = this.session;
    if (!this.#view || place?.file !== this.#shown.file) return;
    const anchor = offsetOf(this.#view.state.doc, place.line, place.column);
    this.#view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "nearest", yMargin: this.clientHeight / 3 }),
    });
  }
}

define("clscope-editor", EditorElement);
