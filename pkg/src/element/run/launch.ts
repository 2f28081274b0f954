// The global size and the arguments of a launch. What the user gives is fixed, and the rest is guessed to suit it.

import { css, html, nothing, type PropertyDeclarations } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { isRecord, namesFile } from "../../data/file-value.js";
import { arrayIn } from "../../data/slots.js";
import { messageOf } from "../../errors.js";
import type { ArgumentInfo, KernelReport, SuggestedLaunch, TypeLayout } from "../../index.js";
import { extent } from "../format.js";
import { notice, prose } from "../parts/bits.js";
import { sizesField } from "../parts/inputs.js";
import { localArgumentControl } from "../parts/local-argument.js";
import { structLayout, structLayoutStyles, structsIn } from "../parts/struct-layout.js";
import { own } from "../project/records.js";
import type { Inspected } from "../session.js";
import { controls } from "../theme.js";
import { KernelView } from "../view.js";
import { arrayControl, type ArrayHost } from "./array-control.js";
import { plainValue } from "./explicit.js";
import { guessedBadge, guessMark } from "./guessed.js";
import { imageControl, samplerControl } from "./image-control.js";
import { isList, valueControl, type Part } from "./value-control.js";

type Need = NonNullable<SuggestedLaunch["needs"]>[number];

function declaration({ CL_KERNEL_ARG_ADDRESS_QUALIFIER: space, CL_KERNEL_ARG_TYPE_NAME: type }: ArgumentInfo): string {
  return type.endsWith("*") ? `${space.replace(/.*_/, "").toLowerCase()} ${type}` : type;
}

/** In words, an argument of a launch file that stands for another, or for none. */
function reference(given: unknown): string | undefined {
  if (given === null || (isRecord(given) && given.null === true)) return "A null pointer";
  if (isRecord(given) && typeof given.use === "string") return `In the launch's buffer \`${given.use}\``;
  return isRecord(given) && "sameAs" in given ? `The same as \`${String(given.sameAs)}\`` : undefined;
}

/** Whether `value` fills a struct as a whole, by a pattern or with bytes, and not by its fields. */
const fillsWhole = (value: unknown, { fields = [] }: TypeLayout): boolean =>
  isList(value) || (isRecord(value) && Object.keys(value).some((key) => !fields.some(({ name }) => name === key)));

const needNotice = ({ message }: Need): unknown =>
  html`<div class="note">${notice("warning", "Needs you:", prose(message))}</div>`;

export default class LaunchView extends KernelView {
  static override properties: PropertyDeclarations = { problem: { state: true } };
  static override styles = [
    controls,
    structLayoutStyles,
    css`
      li.row {
        align-items: start;
        padding: 7px 0;
        border-top: 1px solid var(--line);
      }
      .name {
        flex: 0 0 10.5em;
        line-height: 1.3;
      }
      .name code {
        display: block;
      }
      .inputs {
        flex: 1 1 18em;
        gap: 6px 8px;
        min-width: 0;
      }
      .note {
        flex: 0 0 100%;
        order: 1;
        min-width: 0;
      }
      .fields {
        display: grid;
        grid-template-columns: fit-content(40%) minmax(0, 1fr);
        align-items: start;
        gap: 4px 10px;
        max-width: 100%;
      }
      .inputs > .fields {
        flex-grow: 1;
      }
      .fields .row {
        gap: 4px 8px;
      }
      .key {
        padding-top: 5px;
      }
      label > input {
        min-width: 0;
      }
      details .stack {
        margin-top: 6px;
      }
    `,
  ];

  /** Why the last file was refused. */
  declare problem?: string;

  #last?: SuggestedLaunch;
  readonly #host: ArrayHost = {
    items: new Map(),
    redraw: () => this.requestUpdate(),
    refuse: (problem) => (this.problem = problem),
    contents: (label) => this.#contents(label).catch((error) => void (this.problem = messageOf(error))),
  };

  protected draw({ kernel }: Inspected): unknown {
    const { session } = this;
    const { setup } = session;
    if (!session.hasSource) return nothing;
    // While a file or a value is refused, the other arguments keep their last guesses.
    const launch = (this.#last =
      session.suggest() ?? (session.suggestionFailure && this.#last?.kernel === kernel.name ? this.#last : undefined));
    const { guessed = [], needs = [] } = launch ?? {};
    const reset = (): void =>
      session.update({ args: undefined, localArgs: undefined, global: undefined, repeat: undefined });
    const isChanged = setup.global || Object.keys({ ...setup.args, ...setup.localArgs }).length > 0;
    const problem = this.problem ?? session.suggestionFailure;
    const names = kernel.args.map((argument) => argument.CL_KERNEL_ARG_NAME);
    return html`<div class="stack">
      <div class="row">
        ${sizesField(session.say("Global size"), setup.global, launch?.global, (global) => session.update({ global }))}
        ${guessMark("the range", setup.global !== undefined, () => session.update({ global: undefined }))}
        ${launch ? html`<span class="muted small">in groups of ${extent(launch.local)}</span>` : nothing}
        ${guessed.includes("local") ? guessedBadge : nothing}
        ${isChanged ? html`<button class="link small push" @click=${reset}>Guess everything again</button>` : nothing}
        ${needs.filter(({ field }) => !field.startsWith("args.")).map(needNotice)}
      </div>
      ${problem ? html`<div role="alert">${notice("error", "Cannot be used.", prose(problem))}</div>` : nothing}
      <ul>
        ${repeat(names, String, (name, index) => this.#row(kernel, name, index, launch))}
      </ul>
    </div>`;
  }

  #row(kernel: KernelReport, name: string, index: number, launch?: SuggestedLaunch): unknown {
    const needs = launch?.needs?.filter(({ field }) => `${field}.`.startsWith(`args.${name}.`)) ?? [];
    const type = kernel.argLayouts[index]?.type;
    const layout = html`<details class="note small">
      <summary>Offsets and padding<span class="unseen"> of ${name}</span></summary>
      <div class="stack">${structLayout(type)}</div>
    </details>`;
    return html`<li class="row">
      <span class="name"
        ><code><b>${name}</b></code
        ><code class="muted">${declaration(kernel.args[index]!)}</code></span
      >
      <div class="row inputs" role="group" aria-label="Argument ${name}">
        ${this.#control(kernel, name, index, launch?.args[name])} ${needs.map(needNotice)}
        ${structsIn(type).length ? layout : nothing}
      </div>
    </li>`;
  }

  #control(kernel: KernelReport, name: string, index: number, guess: unknown): unknown {
    const { session } = this;
    const { kind, type, binding } = kernel.argLayouts[index]!;
    if (kind === "local") {
      const usual = isRecord(guess) ? (guess.local as number) : undefined;
      return [
        localArgumentControl(session, kernel, index, usual),
        session.setup.localArgs?.[index] ? nothing : guessedBadge,
      ];
    }
    const given: unknown = own(session.setup.args, name);
    const set = (value: unknown): void => session.setArgument(name, value);
    const mark = guessMark(name, given !== undefined, () => set(undefined));
    const other = reference(given === undefined ? guess : given);
    if (other) return [html`<span>${prose(other)}</span>`, mark];
    const handle = { label: name, given, guess, set };
    if (kind === "sampler") return [samplerControl(handle, binding !== undefined), mark];
    if (!type) return [imageControl(handle, this.#host), mark];

    const part: Part = {
      ...handle,
      type,
      given: plainValue(given, type),
      guess: plainValue(guess, type),
      arrayControl: (part) => arrayControl(part, this.#host),
    };
    const { array, field } = arrayIn(type) ?? {};
    if (field && namesFile(given)) return valueControl({ ...part, given: { [field]: given } });
    if (type.fields && fillsWhole(part.given ?? part.guess, type))
      return [array ? part.arrayControl({ ...part, type: array }) : html`<span>As the launch gives it</span>`, mark];
    // A struct has a mark on each field.
    return [valueControl(part), type.fields ? nothing : mark];
  }

  /** The core fills the buffers, so the values that become editable are the ones that would have run. */
  async #contents(label: string): Promise<unknown> {
    const { session } = this;
    const { args } = await session.engine.run({ ...(await session.launch()), repeat: 0 }, { device: "simulator" });
    const [name = "", ...path] = label.split(".");
    const { data } = args[name] ?? {};
    const contents = path.reduce<unknown>((part, key) => (isRecord(part) ? part[key] : undefined), data);
    if (!isList(contents))
      throw new Error(`The values of \`${label}\` cannot be edited one by one. Load them from a file.`);
    return contents;
  }
}
