// The WGSL that the kernel is translated or linked to. Each line carries the number of the source line that it came from.

import { css, html } from "lit";
import { guard } from "lit/directives/guard.js";
import type { EmitResult } from "../../index.js";
import { notice } from "../parts/bits.js";
import { download } from "../parts/files.js";
import { arrowStep } from "../parts/inputs.js";
import { listingLine, listingStyles, scrollListing } from "../parts/listing.js";
import type { Inspected } from "../session.js";
import { highlight, type Token } from "../syntax.js";
import { controls } from "../theme.js";
import { Derived, KernelView } from "../view.js";

/** The listing has an element for each line. The download is always whole. */
const MAX_SHOWN_LINES = 5000;

export default class WgslView extends KernelView {
  static override styles = [
    controls,
    listingStyles,
    css`
      .listing {
        max-height: var(--clscope-report-height, 32em);
        border-radius: var(--radius);
        background: var(--surface);
      }
      .line:not([data-number=""]) {
        cursor: pointer;
      }
    `,
  ];

  readonly #shader = new Derived<EmitResult & { lines: Token[][] }>(this);
  #scrolledTo?: number;

  protected draw(current: Inspected): unknown {
    const { inspection, engine } = this.session;
    if (!inspection || !this.session.hasSource) {
      return html`<p class="muted">Only a source can be translated.</p>`;
    }
    const shader = this.#shader.from(current, async () => {
      const { options, includes, fileName, local, localArgs } = inspection.options;
      const choices = { options, includes, fileName, local, localArgs, kernel: current.kernel.name };
      const emitted = await engine.emit(inspection.setup.source, choices);
      return { ...emitted, lines: highlight(emitted.wgsl, "wgsl") };
    });
    if (this.#shader.failure) return notice("error", "Not translated.", this.#shader.failure);
    if (!shader) return html`<p class="muted">Translating…</p>`;

    const { lines, sourceLines, wgsl } = shader;
    if (wgsl === inspection.setup.source) return html`<p class="muted">This is standard WGSL, and runs as written.</p>`;
    const chosen = this.#chosenLine();
    const listing = (): unknown =>
      lines
        .slice(0, MAX_SHOWN_LINES)
        .map((tokens, index) => listingLine(tokens, sourceLines[index], sourceLines[index] === chosen));
    return html`<div class="stack">
      <div class="row">
        <p class="muted small">
          The margin gives the source line. Choose a line on either side to see it on the other.
          ${lines.length > MAX_SHOWN_LINES ? `Only the first ${MAX_SHOWN_LINES} lines are shown.` : ""}
        </p>
        <button class="push" @click=${() => download(`${current.kernel.name}.wgsl`, wgsl)}>Download</button>
      </div>
      <div
        class="listing scroll"
        role="group"
        tabindex="0"
        aria-label="Generated WGSL. The left and right arrow keys step through the source lines."
        @click=${(event: Event) => this.#choose(Number((event.target as Element).closest<HTMLElement>(".line")?.dataset.number))}
        @keydown=${this.#step}
      >
        ${guard([shader, chosen], listing)}
      </div>
    </div>`;
  }

  #chosenLine(): number {
    const { place } = this.session;
    return place && this.session.isMainFile(place.file) ? place.line : 0;
  }

  #choose(line: number | undefined): void {
    if (line) this.session.reveal({ file: this.session.setup.fileName, line });
  }

  #step(event: KeyboardEvent): void {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    const lines = [...new Set(this.#shader.value?.sourceLines)].map(Number).sort((a, b) => a - b);
    const chosen = this.#chosenLine();
    this.#choose(
      arrowStep(event, 0) > 0 ? lines.find((line) => line > chosen) : lines.findLast((line) => line < chosen),
    );
  }

  protected override updated(): void {
    if (this.#shader.value && this.#scrolledTo !== this.#chosenLine()) {
      this.#scrolledTo = this.#chosenLine();
      scrollListing(this.renderRoot);
    }
  }
}
