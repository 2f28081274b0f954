// Goes to a definition, lists references and renames, with a panel under the text.

import type { Extension } from "@codemirror/state";
import { EditorView, showPanel } from "@codemirror/view";
import { html, nothing, render } from "lit";
import { messageOf } from "../../../errors.js";
import type { Edit, Position } from "../../../index.js";
import { makeEdits } from "../../fixes.js";
import { plural } from "../../format.js";
import { ask, rangeOf, shownFile, type Host } from "./asker.js";

const MAX_LISTED = 500;
const MAX_LINE_LENGTH = 200;

export class Navigator {
  /** Each file has its own editor state. They share this, so that a list stays open from one file to the next. */
  readonly #panel = Object.assign(document.createElement("div"), { className: "assist-panel", hidden: true });

  readonly extension: Extension = [
    showPanel.of(() => ({ dom: this.#panel })),
    EditorView.updateListener.of(({ docChanged }) => docChanged && this.close()),
  ];

  constructor(readonly host: Host) {}

  /** Whether it was open. */
  close(): boolean {
    if (this.#panel.hidden) return false;
    render(nothing, this.#panel);
    return (this.#panel.hidden = true);
  }

  definition(view: EditorView, offset: number): Promise<void> {
    return this.#attempt(view, async () => {
      const places = await ask(this.host, view.state, offset, { ask: "definition" });
      if (places.length === 1 && this.#canShow(places[0]!)) this.#goTo(view, places[0]!);
      else
        this.#list(
          view,
          places.length ? plural(places.length, "definition") : "This has no definition in these files.",
          places,
        );
    });
  }

  references(view: EditorView, offset: number): Promise<void> {
    return this.#attempt(view, async () => {
      const places = (await ask(this.host, view.state, offset, { ask: "references" })).map(({ place }) => place);
      this.#list(view, plural(places.length, "reference"), places);
      this.#panel.querySelector<HTMLElement>("li button")?.focus();
    });
  }

  rename(view: EditorView, offset: number): Promise<void> {
    return this.#attempt(view, async () => {
      const renaming = await ask(this.host, view.state, offset, { ask: "rename" });
      if ("refusal" in renaming) return this.#list(view, `Cannot rename: ${renaming.refusal}.`);
      this.#askForName(view, offset, renaming.name);
      this.#panel.querySelector("input")!.select();
    });
  }

  #askForName(view: EditorView, offset: number, name: string, refusal?: string): void {
    const { doc } = view.state;
    const submit = async (): Promise<void> => {
      const { setup } = this.host.session;
      const newName = this.#panel.querySelector("input")!.value.trim();
      if (view.state.doc !== doc) return this.#list(view, "Nothing was renamed, since another file is shown now.");
      const renaming = await ask(this.host, view.state, offset, { ask: "rename", newName });
      if (view.state.doc !== doc || this.host.session.setup.source !== setup.source) return;
      if ("refusal" in renaming) return this.#askForName(view, offset, name, renaming.refusal);
      const hidden = renaming.edits.find(({ place }) => !this.#canShow(place))?.place.file;
      if (hidden) this.#askForName(view, offset, name, `it is also in ${hidden}, which cannot be edited here`);
      else this.#apply(view, renaming.edits);
    };
    const onSubmit = (event: Event): void => {
      event.preventDefault();
      void this.#attempt(view, submit);
    };
    this.#show(
      view,
      html`<form class="row" @submit=${onSubmit}>
        <label>Rename <code>${name}</code> to <input value=${name} spellcheck="false" autocapitalize="off" /></label>
        <button class="primary">Rename</button>
      </form>`,
      html`<p role="alert">${refusal ? `Cannot rename: ${refusal}.` : ""}</p>`,
    );
  }

  #apply(view: EditorView, edits: Edit[]): void {
    const file = shownFile(this.host);
    const [here, elsewhere] = [true, false].map((isHere) =>
      edits.filter(({ place }) => (place.file === file) === isHere),
    );
    makeEdits(this.host.session, [{ title: "Rename", edits: elsewhere! }]);
    // As a change of the editor's own, it keeps the cursor in place.
    view.dispatch({ changes: here!.map(({ place, text }) => ({ ...rangeOf(view.state.doc, place), insert: text })) });
    this.close();
    const others = new Set(elsewhere!.map(({ place }) => place.file));
    if (others.size) this.#list(view, `Also renamed in ${[...others].join(", ")}.`);
    view.focus();
  }

  #canShow({ file }: Position): boolean {
    return this.host.file !== undefined || file === shownFile(this.host);
  }

  #goTo(view: EditorView, { file, line, column }: Position): void {
    this.host.session.reveal({ file, line, column });
    view.focus();
  }

  #list(view: EditorView, title: string, places: Position[] = []): void {
    const files = [...new Set(places.map(({ file }) => file))];
    const lines = new Map(files.map((file) => [file, this.host.session.textOf(file)?.split(/\r\n?|\n/)]));
    const row = (place: Position): unknown => {
      const name = `${place.file}:${place.line}`;
      const link = html`<button class="link" @click=${() => this.#goTo(view, place)}>${name}</button>`;
      const text = lines.get(place.file)?.[place.line - 1]?.trim().slice(0, MAX_LINE_LENGTH);
      return html`<li>${this.#canShow(place) ? link : name} <code>${text}</code></li>`;
    };
    const note = places.length > MAX_LISTED ? `, of which these are the first ${MAX_LISTED}` : "";
    const list = places.length
      ? html`<ul>
          ${places.slice(0, MAX_LISTED).map(row)}
        </ul>`
      : nothing;
    this.#show(view, html`<p role="status">${title}${note}</p>`, list);
  }

  #show(view: EditorView, head: unknown, body: unknown): void {
    const close = (): void => (this.close(), view.focus());
    this.#panel.onkeydown = ({ key }) => void (key === "Escape" && close());
    this.#panel.hidden = false;
    const button = html`<button class="quiet push" aria-label="Close" @click=${close}>✕</button>`;
    render(
      html`<div class="head">${head}${button}</div>
        ${body}`,
      this.#panel,
    );
  }

  async #attempt(view: EditorView, work: () => Promise<void>): Promise<void> {
    if (!view.state.readOnly) await work().catch((error) => this.#list(view, messageOf(error)));
  }
}
