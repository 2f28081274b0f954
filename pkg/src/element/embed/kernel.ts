// `<clscope-kernel>`, the embed: turns its attributes and children into a session, and shows that session's views.

import { html, LitElement, nothing, type PropertyDeclarations, type PropertyValues } from "lit";
import { messageOf } from "../../errors.js";
import type { Report, Verdict } from "../../index.js";
import { notice } from "../parts/bits.js";
import "../parts/source.js";
import { choicesOf as choicesOfKernel, programOf, type Project } from "../project/project.js";
import { projectOf, withSetup } from "../project/update.js";
import { Session } from "../session.js";
import { runSource } from "../start.js";
import { controls, tokens } from "../theme.js";
import "../views/diagnostics.js";
import "../views/index.js";
import { CHOICES, choicesOf, type Choice } from "./choices.js";
import { planDownloads } from "./downloads.js";
import type { Edits } from "./edits.js";
import { loadSetup, sourcesOf } from "./load.js";
import { schemeAround } from "./scheme.js";
import { frameStyles } from "./styles.js";

/** How near the screen an embed comes before it starts to load. */
const LOAD_MARGIN = "300px";
const DEFAULT_VIEWS = "controls summary subgroups";

type LaunchKind = "exercise" | "plain";
/** What is added below a program once the reader has chosen one of its launches. */
const LAUNCH_VIEWS = ["summary", "run", "check", "accesses"];
const DEBUG_ATTRIBUTES = ["workItem", "breakpoints", "watch", "grid", "memory", "panels"] as const;

/** Documentation sites take letters and arrows for shortcuts, and cannot see that an editor in a shadow root has them. */
function keepFromPage(event: KeyboardEvent): void {
  if (event.key !== "Escape" && event.key !== "Tab") event.stopPropagation();
}

/**
 * `<clscope-kernel>` shows a kernel and what a driver would report about it. It loads when it nears the screen, and runs
 * nothing until the reader asks. Its source is at `src`, or in a child `<script type="text/opencl">`,
 * `<script type="text/cuda">`, `<script type="text/wgsl">` or `<pre>`. It fires `clscope-report`, whose `detail` is the report, when that changes,
 * and `clscope-mark`, whose `detail` has the `verdict` and the `source`, when a run of an exercise is marked.
 */
export class KernelElement extends LitElement {
  /** @internal */
  static override properties: PropertyDeclarations = {
    ...Object.fromEntries(
      [...CHOICES, ...DEBUG_ATTRIBUTES, "src", "launch", "views", "theme", "access"].map((name) => [name, {}]),
    ),
    subGroupSize: { attribute: "sub-group-size" },
    workItem: { attribute: "work-item" },
    ptxasLog: { attribute: "ptxas-log" },
    storageKey: { attribute: "storage-key" },
    editable: { type: Boolean },
    simulate: { type: Boolean },
    hideSource: { type: Boolean, attribute: "hide-source" },
  };
  /** @internal */
  static override styles = [tokens, controls, frameStyles];

  /** The URL of the source or code object. Headers are fetched relative to it, from its origin. */
  declare src?: string;
  /** A device's id, or a profile as JSON. */
  declare device?: string;
  /** The lanes of a sub-group, on a device that has a choice. The attribute is `sub-group-size`. */
  declare subGroupSize?: string;
  /** A compiler's count of vector registers, and after a comma of scalar ones. */
  declare registers?: string;
  /** What a vendor's compiler printed about the source. The attribute is `ptxas-log`. */
  declare ptxasLog?: string;
  /** The kernel to show, if not the first. */
  declare kernel?: string;
  /** Build options. */
  declare options?: string;
  /** The local size, such as `256` or `16,16`. */
  declare local?: string;
  /** The global size. */
  declare global?: string;
  /** Scales the launch for times, until its largest buffer has about this many elements. */
  declare elements?: string;
  /** The arguments of a program's `main`, as they would be typed after its name. */
  declare argv?: string;
  /** A program's standard input. */
  declare stdin?: string;
  /** The URL of a launch, which may also be a child `<script type="application/json">`. */
  declare launch?: string;
  /** The names of the views to show, separated by spaces. */
  declare views?: string;
  /** The access that `accesses` pictures at first: a line, or a name with `read`, `write` or `atomic` before it. */
  declare access?: string;
  /** The key in `localStorage` that holds the reader's edits, in place of one made from the page. The attribute is `storage-key`. */
  declare storageKey?: string;
  /** The global id that the debugger follows, such as `5` or `3,2`. The attribute is `work-item`. */
  declare workItem?: string;
  /** The debugger's breakpoints and log points, such as `7; 12 if i == 3; 14 log i, sum`. */
  declare breakpoints?: string;
  /** The debugger's watches, separated by semicolons. */
  declare watch?: string;
  /** The expression that the debugger shows across the group. */
  declare grid?: string;
  /** The array or buffer that the debugger shows with its writers. */
  declare memory?: string;
  /** The names of the debugger's panels to show, separated by spaces. */
  declare panels?: string;
  /** Whether the reader can edit the source. */
  declare editable?: boolean;
  /** Whether runs are on the simulator until the reader chooses their GPU. Those of an exercise that names its device are. */
  declare simulate?: boolean;
  /** Whether to show the views alone. The attribute is `hide-source`. */
  declare hideSource?: boolean;
  /** Overrides the scheme, which otherwise follows the page. */
  declare theme?: "light" | "dark";
  /** The state behind the editor and the views. */
  readonly session: Session = new Session();

  #isNearScreen = false;
  #observers: { disconnect(): void }[] = [];
  /** The sources that were last asked for, as JSON. */
  #requested = "";
  /** Stands for the newest load, so that a slower, older one is dropped. */
  #newestLoad?: symbol;
  /** The author's project, before the reader's changes. */
  #loaded?: Project;
  /** What its launch has, which decides whether the `run` view is added. */
  #launch?: LaunchKind;
  #edits?: Edits;
  #isAuthorsChange = false;
  #problem?: string;
  /** The report of the last `clscope-report` event. */
  #announced?: Report;
  /** The verdict of the last `clscope-mark` event. */
  #marked?: Verdict;

  constructor() {
    super();
    this.session.addEventListener("change", () => this.#onChange());
    this.session.filter = (before, after) => {
      if (!this.#isAuthorsChange) this.#edits?.note(before, after);
      return after;
    };
    this.addEventListener("clscope-run", () => void runSource(this.session));
    for (const type of ["keydown", "keypress", "keyup"] as const) this.addEventListener(type, keepFromPage);
  }

  /** The latest report, or `undefined` until there is one. */
  get report(): Report | undefined {
    return this.session.report;
  }

  /** @internal */
  override connectedCallback(): void {
    super.connectedCallback();
    const visibility = new IntersectionObserver(
      (entries) => {
        this.#isNearScreen ||= entries.some(({ isIntersecting }) => isIntersecting);
        this.requestUpdate();
      },
      { rootMargin: LOAD_MARGIN },
    );
    // A parser or a framework may add the children after the element.
    const children = new MutationObserver(() => this.requestUpdate());
    visibility.observe(this);
    children.observe(this, { childList: true, characterData: true, subtree: true });
    const follow = (): void => this.#followOtherTabs();
    addEventListener("storage", follow);
    this.#observers = [visibility, children, { disconnect: () => removeEventListener("storage", follow) }];
  }

  /** @internal */
  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#observers.forEach((observer) => observer.disconnect());
    this.session.execution.cancel();
    this.session.debugging?.end();
  }

  /** @internal */
  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has("access")) this.session.set({ access: this.access });
    if (changed.has("simulate")) this.session.execution.simulate = Boolean(this.simulate);
    if (!this.#isNearScreen) return;
    const names = CHOICES.filter((name) => changed.has(name));
    if (names.length) {
      if (this.#loaded) this.#choose(names);
      // A load that is under way, or has failed, was for the old choices, so ask again.
      else this.#requested = "";
    }
    void this.#load();
  }

  /** @internal */
  protected override render(): unknown {
    const reload = (): void => {
      this.#requested = "";
      this.requestUpdate();
    };
    const retry = html`<button class="link" @click=${reload}>Try again</button>`;
    const problem = this.#problem && notice("error", "This kernel cannot be shown.", [this.#problem, " ", retry]);
    // Until it has controls of its own, Tab stops at the frame. That brings it on screen, and so loads it.
    const isPending = !(problem || this.report || this.session.failure);
    return html`<span class="sensor" @transitionend=${() => this.requestUpdate()}></span>
      <div
        class="frame"
        part="frame"
        role="group"
        aria-label="Kernel"
        tabindex=${isPending ? 0 : -1}
        .style=${`color-scheme:${this.#scheme()}`}
      >
        ${problem ? html`<div class="body" role="alert">${problem}</div>` : nothing}
        ${this.#loaded ? this.#content(this.#loaded) : nothing}
        ${this.#loaded || problem ? nothing : html`<p class="body waiting muted">Loading the kernel…</p>`}
      </div>`;
  }

  #scheme(): string {
    return this.theme === "light" || this.theme === "dark" ? this.theme : schemeAround(this);
  }

  /** The views of the attribute, or the default ones, and `run` if the launch calls for it. */
  #chosenViews(launch: LaunchKind | undefined, isProgram = false): string[] {
    const names = (this.views ?? (isProgram ? "program" : DEFAULT_VIEWS)).split(/[\s,]+/).filter(Boolean);
    return launch === "exercise" || (launch && !isProgram && this.views === undefined) ? [...names, "run"] : names;
  }

  #viewNames(): string[] {
    const { session } = this;
    const { logs, expect } = programOf(session.project);
    const isProgram =
      expect !== undefined || (session.hasMain && !(this.#loaded && choicesOfKernel(this.#loaded).global));
    const names = this.#chosenViews(expect ? undefined : this.#launch, isProgram);
    if ((session.debugging || session.debugRequest) && !names.includes("debug")) names.unshift("debug");
    if (logs?.length) names.unshift("imports");
    if (expect) names.push("program");
    return session.execution.program?.opened ? [...names, ...LAUNCH_VIEWS] : names;
  }

  #content(loaded: Project): unknown {
    const { session } = this;
    const { report, failure, current, stale, setup } = session;
    const names = this.#viewNames();
    // These views need no kernel, so they also show while the source has errors.
    const deviceViews = names.filter((name) => ["controls", "clinfo", "program", "debug"].includes(name));
    const reset = html`<span class="push muted small">${this.#edits?.isUnsaved ? "Not saved" : ""}</span>
      <button class="link small" @click=${() => this.#reset(loaded)}>Reset</button>`;
    const isAsLoaded = setup.source === loaded.files[loaded.main] && !this.#edits?.hasChoices;
    const editState = isAsLoaded ? html`<span class="push muted small">Editable</span>` : reset;
    const source = html`<div class="row bar" part="bar">
        <code>${setup.fileName}</code>
        ${this.editable ? editState : nothing}
      </div>
      <clscope-source
        class="${names.includes("occupancy") || names.includes("summary") ? "" : "plain"} ${session.timing ? "" : "untimed"}"
        part="source"
        .session=${session}
        ?editable=${this.editable}
      ></clscope-source>`;
    return html`${this.hideSource ? nothing : source}
      <div class="body stack ${report || failure ? "" : "waiting"}">
        <clscope-diagnostics
          .session=${session}
          ?editable=${this.editable}
          ?hidden=${!failure && !report?.diagnostics.length}
        ></clscope-diagnostics>
        <clscope-views
          class=${stale ? "stale" : ""}
          exportparts="view, heading"
          ?editable=${this.editable}
          .session=${session}
          .names=${current ? names : deviceViews}
        ></clscope-views>
      </div>`;
  }

  /** Goes back to the author's text and launch. The reader's device and pin stay, and so does the editor's history. */
  #reset(loaded: Project): void {
    this.session.change(({ device, profiles, lanes, pin }) => ({ ...loaded, device, profiles, lanes, pin }));
    this.#edits?.forgetChoices();
    // The button that was pressed is about to go.
    this.renderRoot.querySelector<HTMLElement>(".frame")?.focus({ preventScroll: true });
  }

  #choose(names: Choice[]): void {
    try {
      const choices = choicesOf(this, names);
      this.#problem = undefined;
      this.#loaded &&= withSetup(this.#loaded, choices);
      this.#isAuthorsChange = true;
      this.session.update(choices);
    } catch (error) {
      this.#problem = messageOf(error);
    }
    this.#isAuthorsChange = false;
  }

  #followOtherTabs(): void {
    const source = this.#edits?.newText();
    if (source !== undefined) this.session.update({ source });
  }

  async #load(): Promise<void> {
    const sources = sourcesOf(this);
    const forDebugger = DEBUG_ATTRIBUTES.map((name) => this[name]);
    if (JSON.stringify([sources, forDebugger]) === this.#requested) return;
    this.#requested = JSON.stringify([sources, forDebugger]);
    const load = (this.#newestLoad = Symbol());
    try {
      const choices = choicesOf(
        this,
        CHOICES.filter((name) => this[name]),
      );
      const [setup, storage, debugging] = await Promise.all([
        loadSetup(sources, choices, this.baseURI, this.session.engine),
        this.editable ? import("./edits.js") : undefined,
        forDebugger.some(Boolean) ? import("../debug/embed.js") : undefined,
      ]);
      const launch = setup.expect !== undefined ? "exercise" : setup.args && "plain";
      // A beginner's endless loop can be cancelled on the simulator, and would stall a GPU.
      const simulates = Boolean(this.simulate || setup.expect?.device);
      await planDownloads(this.#chosenViews(launch), simulates || setup.device === "simulator");
      if (load !== this.#newestLoad) return;
      this.#loaded = this.#problem = this.#edits = undefined;
      const project = debugging?.setUpDebugger(this, projectOf(setup)) ?? projectOf(setup);
      this.session.open(project);
      const isText = typeof setup.source === "string";
      const edits = storage && isText ? new storage.Edits(this, this.session, this.storageKey) : undefined;
      await edits?.restore(() => load === this.#newestLoad);
      if (load !== this.#newestLoad) return;
      [this.#loaded, this.#edits, this.#launch] = [project, edits, launch];
      this.session.execution.simulate ||= simulates;
    } catch (error) {
      if (load === this.#newestLoad) [this.#loaded, this.#problem] = [undefined, messageOf(error)];
    }
    this.requestUpdate();
  }

  #onChange(): void {
    this.#edits?.write();
    this.requestUpdate();
    const { report } = this;
    const { ran, program } = this.session.execution;
    const { result, setup } = (program?.setup.expect ? program : ran) ?? {};
    if (result?.verdict && result.verdict !== this.#marked) {
      const detail = { verdict: (this.#marked = result.verdict), source: String(setup?.source) };
      this.dispatchEvent(new CustomEvent("clscope-mark", { detail, bubbles: true, composed: true }));
    }
    if (!report || report === this.#announced) return;
    this.#announced = report;
    this.dispatchEvent(new CustomEvent("clscope-report", { detail: report, bubbles: true, composed: true }));
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "clscope-kernel": KernelElement;
  }
  interface HTMLElementEventMap {
    "clscope-report": CustomEvent<Report>;
    "clscope-mark": CustomEvent<{ verdict: Verdict; source: string }>;
  }
}
