// Searches for the fastest configuration: by prediction on the chosen model, or by measurement on this GPU.

import { html, nothing, type PropertyDeclarations } from "lit";
import { messageOf } from "../../errors.js";
import type { Candidate, SuggestedLaunch, Tuning, WebGpuStatus } from "../../index.js";
import { notice, prose } from "../parts/bits.js";
import { picker } from "../parts/inputs.js";
import { elementsOf } from "../project/elements.js";
import { choicesOf, withChoices, type TuningChoices } from "../project/project.js";
import { isSame } from "../project/records.js";
import { actionButton, failureNotice } from "../run/action.js";
import type { Inspected } from "../session.js";
import type { Setup } from "../setup.js";
import { controls } from "../theme.js";
import { launchAt, sizeName, sizePicker } from "../time/size.js";
import { isSameSubject, subjectOf, Timing, type Subject } from "../time/timing.js";
import { sizeText } from "../time/words.js";
import { Derived, KernelView } from "../view.js";
import { apply, type Searched } from "./apply.js";
import { choicesIn, tunableOf } from "./choices.js";
import { form, formStyles } from "./form.js";
import "./results.js";

/** Every measured candidate has its buffers filled and compared, which takes longer than the kernel. */
const MEASURED_ELEMENTS = 2 ** 22;
const PAUSE_MS = 700;
const HOST_LAUNCH =
  "Apply sets a candidate's values, and the sizes of the launch in this page. Give the grid and block in your host code those sizes too.";

interface Proposal {
  choices: TuningChoices;
  notes: string[];
}

interface Found extends Searched {
  tuning: Tuning;
  sized: SuggestedLaunch;
  /** The values that the session has, and the setup that has them. */
  applied: Candidate["parameters"];
  setup: Setup;
}

const baseName = (kernel = ""): string => kernel.replace(/<.*/s, "");

export default class TuneView extends KernelView {
  static override properties: PropertyDeclarations = {
    prefersGpu: { state: true },
    found: { state: true },
    problem: { state: true },
  };
  static override styles = [controls, formStyles];

  declare prefersGpu?: boolean;
  declare found?: Found;
  /** Why the last candidate could not be applied. */
  declare problem?: string;

  readonly #webgpu = new Derived<WebGpuStatus>(this);
  readonly #proposal = new Derived<Proposal | undefined>(this);
  /** The newest subject that was drawn, with its proposal once that has been asked for. */
  #asked?: { subject: Subject; proposal?: Promise<Proposal> };
  /** The signal of the search whose result is awaited. */
  #awaited?: AbortSignal;

  constructor() {
    super();
    // The view may be out of sight when another project opens.
    void this.updateComplete.then(() => this.session.addEventListener("open", () => this.#forget()));
  }

  #forget(): void {
    this.found = this.problem = this.#asked = this.#awaited = this.#proposal.value = undefined;
  }

  protected draw({ kernel, device }: Inspected): unknown {
    const { session } = this;
    const webgpu = this.#webgpu.from(session.engine, session.engine.webgpuStatus);
    const isMeasured = Boolean(webgpu?.available && (this.prefersGpu || !device.timed));
    const [shown, own] = [subjectOf(session), choicesOf(session.project).tuning];
    if (!shown) return html`<p class="muted">Only a kernel's source can be tuned.</p>`;
    // The editor then shows how a candidate that is applied moves the time among the lines.
    Timing.of(session);
    const elements = own?.elements ?? elementsOf(session.project, isMeasured ? MEASURED_ELEMENTS : undefined);
    const subject = { ...shown, elements };
    const proposal = own ? undefined : this.#proposalFor(subject);
    const choices = own ?? proposal?.choices;
    const change = (tuning?: TuningChoices): void => session.change((project) => withChoices(project, { tuning }));

    const places = [
      ...(device.timed ? [["model", `${device.name}, predicted`] as const] : []),
      ...(webgpu?.available ? [["gpu", "this GPU, measured"] as const] : []),
    ];
    const hasParameters = Object.keys(choices?.tune.parameters ?? {}).length > 0;
    const ownSize = html`<span class="muted small">Size: ${sizeName(elements)}</span>
      <button class="link small" @click=${() => change()}>Reset to the proposal</button>`;
    const nowhere = "This device's speed is not known here, and this browser has no WebGPU. Choose a model.";
    const found = baseName(this.found?.sized.kernel) === baseName(kernel.name) ? this.found : undefined;
    return html`<div class="stack">
      <div class="row">
        ${actionButton(session, "tune", "Search", () => this.#search(subject, isMeasured), hasParameters && places.length > 0)}
        ${places.length ? picker("on", isMeasured ? "gpu" : "model", places, (place) => (this.prefersGpu = place === "gpu")) : nothing}
        ${own ? ownSize : sizePicker(session, elements)}
      </div>
      ${webgpu && !places.length ? html`<p class="muted small">${nowhere}</p>` : nothing}
      ${failureNotice(session, "tune")} ${own ? nothing : this.#aboutProposal(proposal, hasParameters)}
      ${choices ? form(choices, change, { isMeasured, say: (text) => session.say(text) }) : nothing}
      ${this.problem ? notice("error", "Not applied.", prose(this.problem)) : nothing}
      ${found ? this.#results(found) : nothing}
    </div>`;
  }

  #aboutProposal(proposal: Proposal | undefined, hasParameters: boolean): unknown {
    if (this.#proposal.failure) return notice("error", "No proposal.", prose(this.#proposal.failure));
    if (!proposal) return html`<p class="muted small">Looking for what can be varied…</p>`;
    const opening = hasParameters ? "These are proposed from the source." : "Nothing was found to vary. Add a macro.";
    return html`<p class="muted small">${opening} ${prose(this.session.say(proposal.notes.join(" ")))}</p>`;
  }

  #results(found: Found): unknown {
    const { session } = this;
    const isOutdated = !isSame({ ...found.setup, device: session.setup.device }, session.setup);
    const hasHostCode = session.hasMain || /<<<|RawKernel|RawModule|SourceModule/.test(String(session.setup.source));
    const choose = ({ parameters }: Candidate): void => void this.#apply(found, parameters);
    return html`<p class="muted small">
        For ${session.say(sizeText(found.sized))}.
        ${isOutdated && session.reported === session.setup ? html`<span class="origin estimated">from before your last change</span>` : nothing}
      </p>
      ${hasHostCode ? notice("note", "Your launch is not rewritten.", HOST_LAUNCH) : nothing}
      <clscope-tuning .tuning=${found.tuning} .applied=${found.applied} .apply=${choose}></clscope-tuning>`;
  }

  /** A proposal takes some trials, so after an edit it waits for a pause. */
  #proposalFor(subject: Subject): Proposal | undefined {
    const last = this.#asked;
    const isEdit = last?.subject.kernel.name === subject.kernel.name;
    if (last && baseName(last.subject.kernel.name) !== baseName(subject.kernel.name)) this.#proposal.value = undefined;
    const asked = (this.#asked = last && isSameSubject(last.subject, subject) ? last : { subject });
    return this.#proposal.from(asked, async () => {
      await new Promise((resolve) => setTimeout(resolve, isEdit ? PAUSE_MS : 0));
      return asked === this.#asked ? (asked.proposal ??= this.#propose(subject)) : this.#proposal.value;
    });
  }

  async #propose({ setup, kernel, elements }: Subject): Promise<Proposal> {
    const { engine } = this.session;
    const sized = await launchAt(elements, setup, kernel, engine);
    const { launch = { ...sized, tune: { parameters: {} } }, notes } = await engine.suggestTuning(sized, {
      device: setup.device,
    });
    return { choices: choicesIn(launch, elements), notes };
  }

  #search(subject: Subject, isMeasured: boolean): Promise<void> {
    const { session } = this;
    const { engine, execution } = session;
    return execution.perform("tune", async ({ setup, kernel }, { signal, onProgress }) => {
      this.#awaited = signal;
      const [asked, own, searchedSetup] = [this.#asked, choicesOf(session.project).tuning, session.setup];
      const now = { ...subject, setup: { ...setup, device: subjectOf(session)?.setup.device }, kernel };
      const proposed = asked && isSameSubject(asked.subject, now) ? asked.proposal : undefined;
      const choices = own ?? (await (proposed ?? this.#propose(now))).choices;
      const sized = await launchAt(choices.elements, now.setup, kernel, engine);
      const restrictions = choices.tune.restrictions?.filter((line) => line.trim());
      const launch = tunableOf(sized, { ...choices, tune: { ...choices.tune, restrictions } }, kernel);
      this.found = this.problem = undefined;
      const tuning = await engine.tune(launch, {
        device: isMeasured ? "webgpu" : now.setup.device,
        signal,
        onProgress,
      });
      // A cancelled search is shown too, unless another project or another search has taken its place.
      if (this.#awaited !== signal) return;
      const ranges = setup.global && { given: setup.global, searched: sized.global };
      this.found = { choices, launch, ranges, tuning, sized, applied: tuning.baseline, setup: searchedSetup };
    });
  }

  async #apply(found: Found, parameters: Candidate["parameters"]): Promise<void> {
    const { session } = this;
    const wasCurrent = isSame({ ...found.setup, device: session.setup.device }, session.setup);
    try {
      await apply(session, found, parameters);
      await session.settled();
      this.found = { ...found, applied: parameters, setup: wasCurrent ? session.setup : found.setup };
      this.problem = undefined;
    } catch (error) {
      this.problem = messageOf(error);
    }
  }
}
