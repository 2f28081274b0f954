// The compiler's messages, each with its fix: an edit of the source, or a way to supply what is missing.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Diagnostic, Fix } from "../../index.js";
import { define } from "../define.js";
import { applyFixes, canApply } from "../fixes.js";
import { count } from "../format.js";
import { notice, prose } from "../parts/bits.js";
import { describe } from "../parts/diagnostic.js";
import { controls } from "../theme.js";
import { SessionElement } from "../view.js";

const MAX_LISTED = 30;
const LABELS = { error: "Error", warning: "Warning", note: "Note" };

/**
 * `<clscope-diagnostics>` lists the diagnostics of a `session`. If `supplyHeader` is set, a missing header gets buttons
 * that call it. If `editable` is set, a diagnostic that has a `fix` gets a button that applies it.
 */
class DiagnosticsElement extends SessionElement {
  static override properties: PropertyDeclarations = { editable: { type: Boolean } };
  static override styles = [
    controls,
    css`
      ul {
        display: grid;
        gap: 6px;
      }
      .fix {
        margin-top: 6px;
      }
    `,
  ];

  declare editable?: boolean;
  supplyHeader?: (name: string, how: "upload" | "create") => void;

  protected override render(): unknown {
    const { failure, report } = this.session;
    const diagnostics = report?.diagnostics ?? [];
    // What is missing comes first, since the other errors often follow from it. A macro on twenty lines is asked for once.
    const names = diagnostics.map(({ missing }) => missing?.name);
    const fixable = diagnostics.filter(({ missing }, index) => missing && names.indexOf(missing.name) === index);
    const listed = [...new Set([...fixable, ...diagnostics])].slice(0, MAX_LISTED);
    // Keyed, so that a value that is half typed stays with its macro.
    const items = repeat(
      listed,
      (diagnostic, index) => (fixable.includes(diagnostic) ? diagnostic.missing?.name : index),
      (diagnostic) => this.#item(diagnostic, fixable.includes(diagnostic)),
    );
    const retry = html`<button class="link" @click=${() => this.session.refresh()}>Try again</button>`;
    const unlisted = diagnostics.length - MAX_LISTED;
    const fixes = diagnostics.flatMap((diagnostic) => this.#fixOf(diagnostic) ?? []);
    return html`<ul aria-label="Diagnostics" aria-live="polite">
      ${failure ? html`<li>${notice("error", LABELS.error, [prose(failure), " ", retry])}</li>` : nothing}
      ${fixes.length > 1 ? html`<li>${this.#fixButton(`Apply all ${count(fixes.length)} fixes`, fixes)}</li>` : nothing}
      ${items} ${unlisted > 0 ? html`<li class="muted small">And ${count(unlisted)} more.</li>` : nothing}
    </ul>`;
  }

  #item(diagnostic: Diagnostic, offerFix: boolean): unknown {
    const { severity } = diagnostic;
    const fix = this.#fixOf(diagnostic);
    const content = html`${describe(this.session, diagnostic)}
    ${fix ? html`<div class="row fix">${this.#fixButton(fix.title, [fix])}</div>` : nothing}
    ${offerFix ? this.#supplyMissing(diagnostic) : nothing}`;
    return html`<li>${notice(severity, LABELS[severity], content)}</li>`;
  }

  #fixOf({ fix }: Diagnostic): Fix | undefined {
    return this.editable && fix && canApply(this.session, fix) ? fix : undefined;
  }

  #fixButton(title: string, fixes: Fix[]): unknown {
    return html`<button @click=${() => applyFixes(this.session, fixes)}>${title}</button>`;
  }

  #supplyMissing({ missing, message }: Diagnostic): unknown {
    if (!missing) return nothing;
    if (missing.kind === "header") return this.#headerFix(missing.name);
    return this.#macroFix(missing.name, message.includes("type name") ? "float" : "1");
  }

  #headerFix(name: string): unknown {
    const { supplyHeader } = this;
    if (!supplyHeader) return nothing;
    const paths = Object.keys(this.session.setup.includes ?? {}).filter((path) => path.endsWith(`/${name}`));
    const search = (path: string): void => this.#addOption("-I", path.slice(0, -name.length - 1));
    return html`<div class="row fix">
      ${paths.map((path) => html`<button @click=${() => search(path)}>Use ${path}</button>`)}
      <button @click=${() => supplyHeader(name, "upload")}>Choose ${name}…</button>
      <button @click=${() => supplyHeader(name, "create")}>Create it empty</button>
    </div>`;
  }

  #macroFix(name: string, usual: string): unknown {
    const submit = (event: SubmitEvent): void => {
      event.preventDefault();
      const value = (event.target as HTMLFormElement).querySelector("input")?.value.trim() || usual;
      this.#addOption(`-D${name}=`, value);
    };
    return html`<form class="row fix" @submit=${submit}>
      <label
        ><code>-D${name}=</code><input class="mono" size="8" placeholder=${usual} aria-label="Value of ${name}"
      /></label>
      <button>Add to the build options</button>
    </form>`;
  }

  #addOption(prefix: string, value: string): void {
    const option = prefix + (/[\s"'\\]/.test(value) ? `"${value.replace(/["\\]/g, "\\$&")}"` : value);
    this.session.update({ options: `${this.session.setup.options ?? ""} ${option}`.trim() });
  }
}

define("clscope-diagnostics", DiagnosticsElement);
