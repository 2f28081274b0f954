// The device's properties, in the three forms of the clinfo program.

import { css, html, type PropertyDeclarations } from "lit";
import { notice } from "../parts/bits.js";
import { download } from "../parts/files.js";
import { field, picker } from "../parts/inputs.js";
import type { Session } from "../session.js";
import { controls } from "../theme.js";
import { Derived, SessionElement, Width } from "../view.js";

const FORMS = [
  ["human", "for people"],
  ["raw", "--raw"],
  ["json", "--json"],
] as const;

const ONLY_NAMED = "This GPU has no model, and a compiler's output tells too little of it. Run clinfo on its machine.";

/** In less than this many pixels, clinfo's column of values would start out of sight. */
const MIN_WIDTH_FOR_COLUMNS = 520;

/** Whether the report is for a GPU that a log or a code object names, and that is none of the devices. */
async function isOnlyNamed({ device, setup, engine }: Session): Promise<boolean> {
  return device !== setup.device && !(await engine.devices()).some(({ id }) => id === device);
}

export default class ClinfoView extends SessionElement {
  static override properties: PropertyDeclarations = { form: { state: true }, filter: { state: true } };
  static override styles = [
    controls,
    css`
      pre {
        max-height: var(--clscope-report-height, 32em);
        padding: 12px;
        border-radius: var(--radius);
        background: var(--surface);
        font-size: 12px;
      }
    `,
  ];

  declare form?: (typeof FORMS)[number][0];
  declare filter?: string;
  readonly #text = new Derived<string | null>(this);
  readonly #width = new Width(this);

  protected override render(): unknown {
    const { form = "human", filter = "" } = this;
    const { device, engine } = this.session;
    const text = this.#text.from(JSON.stringify([device, form]), async () =>
      (await isOnlyNamed(this.session)) ? null : engine.deviceInfo(device, { form }),
    );
    if (this.#text.failure) return notice("error", "No report.", this.#text.failure);
    if (text === null) return notice("note", "No report.", ONLY_NAMED);
    const lines = (text ?? "").split("\n").filter((line) => line.toLowerCase().includes(filter.toLowerCase()));
    const isNarrow = this.#width.pixels > 0 && this.#width.pixels < MIN_WIDTH_FOR_COLUMNS;
    const shown = lines.map((line) => (isNarrow ? line.replace(/(?<=\S) {3,}/g, "  ") : line)).join("\n");
    const saveProfile = async (): Promise<void> => {
      const profile = await engine.exportProfile(device);
      download(`${profile.id}.json`, JSON.stringify(profile, null, 2));
    };
    return html`<div class="stack">
      <div class="row">
        ${picker("Form", form, [...FORMS], (choice) => (this.form = choice))}
        ${field({ label: "Find", value: filter, width: 12, accept: (words) => void (this.filter = words) })}
        <button class="push" @click=${saveProfile}>Save as a profile</button>
      </div>
      <pre class="scroll" role="group" tabindex="0" aria-label="clinfo's report">${shown}</pre>
    </div>`;
  }
}
