// The dialog in which a teacher makes an exercise of their solution, tries it, and takes its embed or its file.

import type { Budget, Exercise, ExpectedInput, Mark } from "clscope";
import { controls, digest, download, programOf } from "clscope/element";
import { css, html, nothing, type PropertyDeclarations } from "lit";
import { copyable, copyableStyles, textBox } from "./copyable.js";
import { ABOUT_SCRIPT_FORM, embedJson, launchJson, scriptForm } from "./embed-code.js";
import { ExerciseDraft } from "./exercise-draft.js";
import { Dialog, partStyles } from "./part.js";

/** The form of the last exercise is kept, so that a reload loses nothing. */
const STORAGE_KEY = "clscope:exercise:1";

const LIMITS = {
  transactions: "Transactions",
  bankConflicts: "Bank conflicts",
  atomics: "Atomic operations",
  idleLanes: "Idle lanes, from 0 to 1",
  ms: "Predicted ms, at 16 million elements",
} as const;

type Limit = keyof typeof LIMITS;

/** The fields as they are typed. */
type Form = { starter: string; inputs: string } & Partial<Record<Limit | "tolerance", string>>;

/** `proposed` tells which fields the teacher has changed, and `subject` what they are about. */
interface Stored {
  subject: string;
  form: Form;
  proposed: Form;
}

const listText = (inputs: readonly ExpectedInput[]): string =>
  inputs.length ? `[\n${inputs.map((input) => `  ${launchJson(input)}`).join(",\n")}\n]` : "[]";

function firstFailure(marks: Mark[]): string | undefined {
  const failed = marks.find(({ passed }) => !passed);
  return failed && `${failed.input}: ${failed.failures[0]}`;
}

function readStored(): Stored | undefined {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "") as Stored;
  } catch {
    return undefined;
  }
}

class ExerciseDialog extends Dialog {
  static override properties: PropertyDeclarations = {
    problem: { state: true },
    made: { state: true },
    isBusy: { state: true },
  };
  static override styles = [
    controls,
    partStyles,
    copyableStyles,
    css`
      :host {
        --dialog-width: 760px;
      }
      input {
        width: 8em;
      }
    `,
  ];

  declare problem?: string;
  declare made?: { exercise: Exercise; starterFails: string };
  declare isBusy?: boolean;
  protected readonly heading = "Make an exercise";
  #ready?: Stored & { draft: ExerciseDraft; costs: Budget };

  override async show(): Promise<void> {
    this.#ready = this.made = undefined;
    await Promise.all([super.show(), this.#attempt(() => this.#prepare())]);
  }

  async #attempt(job: () => Promise<void>): Promise<void> {
    [this.isBusy, this.problem] = [true, undefined];
    await job().catch((error: Error) => (this.problem = error.message));
    this.isBusy = false;
  }

  async #prepare(): Promise<void> {
    const draft = await ExerciseDraft.of(this.session);
    const fault = firstFailure(await draft.marks({}));
    if (fault) throw new Error(`Your solution must be clean first. ${fault}`);
    const proposed: Form = { starter: draft.starter, inputs: listText(await draft.proposedInputs()) };
    const subject = digest(`${this.session.setup.fileName} ${this.session.current?.kernel.name}`);
    const stored = readStored();
    const typed = Object.entries(stored?.subject === subject ? stored.form : {});
    const changes = typed.filter(([name, text]) => text !== stored?.proposed[name as keyof Form]);
    const form = { ...proposed, ...Object.fromEntries(changes) };
    this.#ready = { draft, costs: await draft.costs(), subject, proposed, form };
  }

  #type(name: keyof Form, { target }: Event): void {
    const { subject, form, proposed } = this.#ready!;
    form[name] = (target as HTMLInputElement).value;
    this.made = undefined;
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify({ subject, form, proposed }));
    } catch {
      this.problem = "This browser's storage is full or turned off, so the form will not survive a reload.";
    }
  }

  async #make(): Promise<void> {
    const { draft, costs, form } = this.#ready!;
    const typed = JSON.stringify(form);
    let inputs: unknown;
    try {
      inputs = JSON.parse(form.inputs.trim() || "[]");
    } catch (error) {
      throw new Error(`The inputs are not JSON: ${(error as Error).message}`, { cause: error });
    }
    if (!Array.isArray(inputs)) throw new Error("The inputs must be a list, in square brackets.");
    const limits = (Object.keys(LIMITS) as Limit[]).filter((name) => form[name] && name in costs);
    const budget: Budget = Object.fromEntries(limits.map((name) => [name, Number(form[name])]));
    const choices = {
      starter: form.starter,
      inputs,
      tolerance: form.tolerance ? Number(form.tolerance) : undefined,
      budget: budget.ms ? { ...budget, size: costs.size } : budget,
    };

    const fault = firstFailure(await draft.marks(choices));
    if (fault) throw new Error(`Your solution does not pass. ${fault}`);
    const starterFails = await draft.marks(choices, form.starter).then(firstFailure, (error: Error) => {
      throw new Error(`The starter must build and run: ${error.message}`, { cause: error });
    });
    if (!starterFails) throw new Error("The starter passes as it is. Take more out of it, or set a budget.");
    if (JSON.stringify(form) === typed) this.made = { exercise: draft.exercise(choices), starterFails };
  }

  protected content(): unknown {
    const problem = this.problem && html`<p class="notice error" role="alert">${this.problem}</p>`;
    if (!this.#ready) return problem || html`<p class="muted" role="status">Trying your solution…</p>`;
    const { draft, form } = this.#ready;
    const area = (name: "starter" | "inputs", label: string, rows: number, about: string): unknown =>
      html`<section>
        <h3>${label}</h3>
        <textarea
          rows=${rows}
          spellcheck="false"
          aria-label=${label}
          .value=${form[name]}
          @input=${(event: Event) => this.#type(name, event)}
        ></textarea>
        <p class="muted small">${about}</p>
      </section>`;
    const aboutInputs = draft.isProgram
      ? 'Each gives the program other arguments or input, as in [{ "args": ["1000"], "stdin": "" }].'
      : "Each changes some sizes or arguments of the launch. Your solution passes on those that are proposed.";
    const make = (): unknown => this.isBusy || this.#attempt(() => this.#make());
    return html`<div class="stack">
      <p class="muted">
        What is open is the solution. An answer must give the same output as it does, with no fault, as ${draft.device}.
      </p>
      ${area("starter", "Starter", 9, "What students begin with.")} ${area("inputs", "Further inputs", 5, aboutInputs)}
      ${draft.isProgram ? nothing : [this.#tolerance(), this.#budget()]}
      <div class="row">
        <button class="primary" @click=${make}>Try it</button>
        ${this.isBusy ? html`<progress aria-label="Progress"></progress>` : nothing}
      </div>
      ${problem} ${this.made && this.#result(this.made)}
    </div>`;
  }

  #number(name: Limit | "tolerance", label: string, placeholder: string): unknown {
    const text = this.#ready!.form[name] ?? "";
    return html`<input
      type="number"
      min="0"
      step="any"
      placeholder=${placeholder}
      aria-label=${label}
      .value=${text}
      @input=${(event: Event) => this.#type(name, event)}
    />`;
  }

  #tolerance(): unknown {
    return html`<div class="row">
      <label>Tolerance ${this.#number("tolerance", "Tolerance", "rounding")}</label>
      <span class="muted small">Give one, such as 0.001, if answers may add up many floats in another order.</span>
    </div>`;
  }

  #budget(): unknown {
    const { costs } = this.#ready!;
    const row = ([name, label]: [string, string]): unknown => {
      const cost = costs[name as Limit];
      if (cost === undefined) return nothing;
      return html`<tr>
        <th scope="row">${label}</th>
        <td>${Number.isInteger(cost) ? cost : Number(cost.toPrecision(3))}</td>
        <td>${this.#number(name as Limit, label, "no limit")}</td>
      </tr>`;
    };
    return html`<table aria-label="Budget">
      <thead>
        <tr>
          <th>Budget</th>
          <th>Your solution</th>
          <th>At most</th>
        </tr>
      </thead>
      <tbody>
        ${Object.entries(LIMITS).map(row)}
      </tbody>
    </table>`;
  }

  #result({ exercise, starterFails }: NonNullable<typeof this.made>): unknown {
    const { isProgram, device } = this.#ready!.draft;
    const { argv, stdin } = isProgram ? programOf(this.session.project) : {};
    const attributes = { device, argv, stdin, views: isProgram ? "program" : "run check", editable: "" };
    const inAttributes = isProgram && { args: undefined, stdin: undefined, language: "cuda" };
    let embed: unknown;
    try {
      const launch = embedJson({ ...exercise, ...inAttributes, source: undefined });
      embed = textBox("Embed", 5, scriptForm({ attributes, source: exercise.source ?? "", launch }));
    } catch (error) {
      embed = html`<p class="notice warning">${(error as Error).message}</p>`;
    }
    const name = `${exercise.fileName?.replace(/^.*\/|\.\w+$/g, "") || "exercise"}.json`;
    return html`<p class="notice good" role="status">
        <b>Ready.</b> Your solution passes, and the starter does not. ${starterFails}
      </p>
      ${copyable("Embed", `${ABOUT_SCRIPT_FORM} It holds your solution, which a student can find in the page's source.`, embed)}
      <div class="row">
        <button @click=${() => download(name, launchJson(exercise, 2))}>Download ${name}</button>
        <span class="muted small">To mark a folder: <code>npx clscope mark ${name} answers</code></span>
      </div>`;
  }
}

customElements.define("playground-exercise", ExerciseDialog);
