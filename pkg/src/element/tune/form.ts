// The fields that say what to search: parameters with their values, restrictions, and the sizes that follow them.

import { css, html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import type { TuningSpace } from "../../index.js";
import { countField, field, valueOf } from "../parts/inputs.js";
import type { TuningChoices } from "../project/project.js";
import { mapEntries, withEntry } from "../project/records.js";

type Change = (choices: TuningChoices) => void;

export const formStyles = css`
  .fields {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr) auto;
    align-items: center;
    gap: 6px 10px;
  }
  .fields label,
  .fields input,
  textarea {
    width: 100%;
  }
  .restrictions {
    display: grid;
    gap: 2px;
  }
  textarea {
    resize: vertical;
  }
  details .stack {
    margin-top: 8px;
  }
`;

/** As the core reads it back. */
const valuesText = (values: unknown): string =>
  Array.isArray(values) ? values.map((value) => JSON.stringify(value)).join(", ") : String(values);

function parameterRows(
  { parameters, baseline }: TuningSpace,
  change: (changes: Partial<TuningSpace>) => void,
): unknown {
  const row = ([name, values]: [string, unknown]): TemplateResult => {
    const accept = (text: string): void => change({ parameters: { ...parameters, [name]: text } });
    const remove = (): void => change({ parameters: withEntry(parameters, name), baseline: withEntry(baseline, name) });
    return html`<code>${name}</code>
      ${field({ label: `Values of ${name}`, hideLabel: true, harmless: true, value: valuesText(values), accept })}
      <button class="quiet" aria-label="Remove ${name}" @click=${remove}>✕</button>`;
  };
  const add = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    const name = form.querySelector("input")?.value.trim() ?? "";
    if (name && !Object.hasOwn(parameters, name)) change({ parameters: { ...parameters, [name]: "1, 2, 4" } });
    form.reset();
  };
  return html`<div class="fields" role="group" aria-label="Parameters">
      ${repeat(Object.entries(parameters), ([name]) => name, row)}
    </div>
    <form class="row" @submit=${add}>
      <input
        class="mono"
        size="18"
        aria-label="New parameter"
        placeholder="another macro"
        pattern=${"\\s*[A-Za-z_]\\w*\\s*"}
        autocomplete="off"
        autocapitalize="off"
        spellcheck="false"
      />
      <button>Add</button>
    </form>`;
}

function sizeFields(choices: TuningChoices, change: Change, say: (text: string) => string): unknown {
  const axes = (key: "global" | "local", label: string): unknown =>
    choices[key]?.map((size, axis, sizes) => {
      const accept = (text: string): void => change({ ...choices, [key]: sizes.with(axis, text) });
      const name = `${say(label)} ${"xyz"[axis]}`;
      return html`<span class="muted" aria-hidden="true">${name}</span>
        ${field({ label: name, hideLabel: true, harmless: true, value: String(size), accept })}<span></span>`;
    });
  const others = mapEntries({ kernel: choices.kernel, ...choices.args }, (name, value) => [
    name,
    value === undefined ? value : html`<p class="muted small"><code>${name}: ${JSON.stringify(value)}</code></p>`,
  ]);
  return html`<div class="fields">${axes("global", "Global size")} ${axes("local", "Local size")}</div>
    ${Object.values(others)}`;
}

/** `isMeasured` adds the choice that only a search on a GPU has. */
export function form(
  choices: TuningChoices,
  change: Change,
  { isMeasured, say }: { isMeasured: boolean; say: (text: string) => string },
): TemplateResult {
  const { restrictions = [], budget, verify = true } = choices.tune;
  const changeSpace = (changes: Partial<TuningSpace>): void =>
    change({ ...choices, tune: { ...choices.tune, ...changes } });
  const verifyBox = html`<label>
    <input type="checkbox" .checked=${live(verify)} @change=${() => changeSpace({ verify: !verify })} />
    Drop candidates whose output differs
  </label>`;
  return html`${parameterRows(choices.tune, changeSpace)}
    <label class="restrictions">
      <span class="muted">Restrictions, one on each line</span>
      <textarea
        class="mono"
        rows=${Math.min(Math.max(restrictions.length, 2), 8)}
        placeholder="TILE * ROWS <= 256"
        spellcheck="false"
        autocapitalize="off"
        .value=${live(restrictions.join("\n"))}
        @input=${(event: Event) => changeSpace({ restrictions: valueOf(event).split("\n") })}
      ></textarea>
    </label>
    <details class="small">
      <summary>Sizes and budget</summary>
      <div class="stack">
        ${sizeFields(choices, change, say)}
        <div class="row">
          ${countField({ label: "Candidates at most", placeholder: "500", harmless: true }, budget, (budget) => changeSpace({ budget }))}
          ${isMeasured ? verifyBox : nothing}
        </div>
      </div>
    </details>`;
}
