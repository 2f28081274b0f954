// A session's source, in an editor or as a listing. The editor is downloaded only if it is wanted: for edits, or for
// the debugger's gutter and values.

import { css, html, type PropertyDeclarations } from "lit";
import { guard } from "lit/directives/guard.js";
import { define } from "../define.js";
import { bytes } from "../format.js";
import { highlight, languageOf } from "../syntax.js";
import { controls } from "../theme.js";
import { Derived, FirstScroll, SessionElement } from "../view.js";
import { listingLine, listingStyles, scrollListing } from "./listing.js";

/** How much is listed in the editor's place while that loads. */
const MAX_PREVIEW_LENGTH = 10_000;

/** `<clscope-source>` shows the `file` of a `session`, which is its source unless set, and may be `editable`. */
class SourceElement extends SessionElement {
  static override properties: PropertyDeclarations = { file: { attribute: false }, editable: { type: Boolean } };
  static override styles = [
    controls,
    listingStyles,
    css`
      clscope-editor {
        height: 100%;
      }
      p {
        padding: 16px;
      }
    `,
  ];

  declare file?: string;
  declare editable?: boolean;
  readonly #editor = new Derived<unknown>(this);
  readonly #firstScroll = new FirstScroll();

  override connectedCallback(): void {
    super.connectedCallback();
    this.listen("reveal", () => void this.updateComplete.then(() => scrollListing(this.renderRoot)));
    this.listen("open", () => this.#firstScroll.restart());
  }

  protected override updated(): void {
    const line = this.#firstScroll.line(this.session, this.file ?? this.session.setup.fileName);
    if (line) scrollListing(this.renderRoot, `[data-number="${line}"]`);
  }

  protected override render(): unknown {
    const { session } = this;
    const { source, fileName } = session.setup;
    const file = this.file ?? session.debugging?.file ?? fileName;
    if (file === fileName && typeof source !== "string") {
      return html`<p class="muted">
        <b>${fileName}</b> is a compiled code object of ${bytes(source.length)}, so it has no source to show.
      </p>`;
    }
    if ((this.editable || session.debugging) && this.#editor.from("editor", () => import("../editor/editor.js"))) {
      // A header that only the debugger has brought into view is not the user's to change.
      const readOnly = !this.editable || file !== (this.file ?? fileName);
      return html`<clscope-editor
        .session=${session}
        .file=${readOnly ? file : this.file}
        .readOnly=${readOnly}
      ></clscope-editor>`;
    }
    const [text, language] = [session.textOf(file) ?? "", languageOf(session)];
    const marked = session.place?.file === file ? session.place.line : 0;
    const lines = (): unknown =>
      highlight(text.slice(0, this.editable ? MAX_PREVIEW_LENGTH : undefined).trimEnd(), language).map(
        (tokens, index) => listingLine(tokens, index + 1, index + 1 === marked),
      );
    return html`<div class="listing scroll" role="group" tabindex="0" aria-label="Source of ${file}">
      ${guard([text, language, marked], lines)}
    </div>`;
  }
}

define("clscope-source", SourceElement);
