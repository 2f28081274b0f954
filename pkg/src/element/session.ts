// The state behind one editor and its views. Views read it and call its methods; they keep no copy of it.

import { messageOf } from "../errors.js";
import { inTermsOf } from "../first-report.js";
import type { Prediction, Profile, Report, SuggestedLaunch } from "../index.js";
import type { DebuggerHooks, DebugRequest } from "./debug/hooks.js";
import { localEngine, type Engine } from "./engine.js";
import { Execution } from "./execution.js";
import { misfitsOf, setupOf } from "./project/derive.js";
import { inspectProject, type Inspection } from "./project/inspect.js";
import type { LogStanding } from "./project/logs.js";
import {
  kernelNameOf,
  programOf,
  withArgument,
  withFile,
  withProgram,
  type GivenValue,
  type Inspected,
  type Project,
} from "./project/project.js";
import { isSame, own } from "./project/records.js";
import { projectOf, withSetup } from "./project/update.js";
import { trimmed, type Range } from "./range.js";
import { isResizable, type Setup } from "./setup.js";
import { Suggestion } from "./suggestion.js";

export type { Inspected };

/** A line of one of the sources. */
export interface Place {
  file: string;
  line: number;
  column?: number;
}

/**
 * Holds a {@link Project}, and keeps its report current. One inspection runs at a time, and a result for a project that
 * has since changed is dropped. Fires `change` for any change of state, `setup` for one of the setup, `open` for another
 * project, `reveal` when a view asks for `place` to be shown, `debug` when one asks for the view `debug`, and `pause` when the
 * debugger has stopped at `place`.
 */
export class Session extends EventTarget {
  /** All that the user has given. Only `change` and `open` replace it. */
  project: Project = { files: {}, main: "" };
  /** The project's part that is about the shown kernel and the chosen device. */
  setup: Setup = { source: "", fileName: "" };
  /** The latest report. It may hold only diagnostics. */
  report?: Report;
  /** The setup that `report` is for. */
  reported?: Setup;
  /** Why there is no report, such as an unknown device. */
  failure?: string;
  /** The shown kernel. While the source has errors, it is that of the last source that compiled, with the present choices. */
  current?: Inspected;
  /** @internal What `current` was made from. Views compute from this, so that they agree with each other. */
  inspection?: Inspection;
  /** @internal The program's logs, and whether each is used. */
  logs: LogStanding[] = [];
  /** The source line that has the user's attention. */
  place?: Place;
  /** The work-group that the user picked, by its id in each dimension. */
  group: number[] = [];
  /** The access to picture until the user picks one, as an embed's `access` names it. */
  access?: string;
  /** Sees each change before it is made, and gives the project to change to. */
  filter?: (before: Project, after: Project) => Project;
  /** The predicted time, once a view has asked for it. */
  timing?: { readonly result?: { setup: Setup; prediction: Prediction } };
  /** The debugger, once its view has been shown. */
  debugging?: DebuggerHooks;
  /** @internal What `debug` was given, until that view takes it. */
  debugRequest?: DebugRequest;
  readonly execution: Execution = new Execution(this);

  readonly #suggestion: Suggestion;
  /** The suggested local size that the newest inspection was given. */
  #assumedLocal?: number[];
  #inspecting?: Promise<void>;
  #isOutdated = false;

  constructor(readonly engine: Engine = localEngine) {
    super();
    this.#suggestion = new Suggestion(engine, () => this.#useSuggestion());
  }

  /** Whether `current` is from before the errors in the present source. */
  get stale(): boolean {
    return this.current !== undefined && !this.report?.kernels.includes(this.current.kernel);
  }

  /** Whether the source is a whole program. While it has errors, whether the last one that compiled was. */
  get hasMain(): boolean {
    return Boolean(this.report?.hasMain || (this.stale && this.inspection?.report.hasMain));
  }

  /** @internal Whether `current` is from a source, and not from a compiler's log or code object. */
  get hasSource(): boolean {
    return ["opencl", "wgsl", "cuda"].includes(this.inspection?.report.language ?? "");
  }

  /** The setup that `current` was made from, with the log that applies. */
  get compiled(): Setup | undefined {
    return this.inspection?.setup;
  }

  /** The device that the report is for. It differs from the setup's if a code object names a GPU, or there is no adapter. */
  get device(): Setup["device"] {
    const { setup, report, reported } = this;
    const isKnown = typeof setup.device !== "object" && report && reported?.device === setup.device;
    return isKnown ? report.device.id : setup.device;
  }

  /** An earlier result that the user keeps for comparison. */
  get pinned(): Inspected | undefined {
    return this.project.pin;
  }

  /** The devices that the user has brought, to choose among beside the models. */
  get profiles(): Profile[] {
    return Object.values(this.project.profiles ?? {});
  }

  /** @internal The parameters whose type has changed so that they cannot take what was given for them. */
  get misfits(): string[] {
    return misfitsOf(this.project);
  }

  /** @internal The NDRange of `current`. A global size that is neither given nor suggested yet is one work-group. */
  get range(): Range {
    const assumed = this.current?.kernel.launch.local ?? [1];
    const known = this.compiled?.global ?? (this.current && this.#suggestion.newest(this.current.kernel)?.global);
    const axes = Array.from({ length: Math.max(trimmed(assumed).length, known?.length ?? 1) }, (_, axis) => axis);
    return { global: axes.map((axis) => (known ?? assumed)[axis] ?? 1), local: axes.map((axis) => assumed[axis] ?? 1) };
  }

  /** @internal Why `suggest` gives nothing. */
  get suggestionFailure(): string | undefined {
    return this.#suggestion.failure;
  }

  /** @internal A label that is written in OpenCL's terms, in those of the source's language. */
  say(text: string): string {
    return inTermsOf(this.report?.language, text);
  }

  isMainFile(file: string): boolean {
    return file === this.setup.fileName;
  }

  /** The text of the source or of an include. */
  textOf(file: string, { source, fileName, includes }: Setup = this.setup): string | undefined {
    if (file === fileName) return typeof source === "string" ? source : undefined;
    return own(includes, file);
  }

  /** Whether a result for `setup` is one for what the user has now. */
  isCurrent(setup: Setup): boolean {
    return isSame({ ...setup, ptxasLog: undefined }, this.setup);
  }

  /** Starts afresh on another project, or on a project of one setup. */
  open(opened: Project | Setup): void {
    this.#forgetProgram();
    this.report = this.failure = this.reported = undefined;
    this.#set("files" in opened ? opened : projectOf(opened));
    this.refresh();
    this.dispatchEvent(new Event("open"));
    this.notify();
  }

  /** Replaces the project by what `transaction` makes of it. */
  change(transaction: (project: Project) => Project): void {
    const before = this.project;
    const made = transaction(before);
    const changed = this.debugging?.follow(before, made) ?? made;
    const after = this.filter?.(before, changed) ?? changed;
    const [was, is] = [programOf(before), programOf(after)];
    // A renamed file takes its list of kernels along, so another list means another program.
    if (was.kernelNames !== is.kernelNames) this.#forgetProgram();
    else if (kernelNameOf(was) !== kernelNameOf(is)) this.execution.clear();
    this.#set(after);
    this.refresh();
    this.notify();
  }

  /** Replaces the text of the source or of an include, or adds an include. */
  edit(file: string, text: string): void {
    this.change((project) => withFile(project, file, text));
  }

  update(changes: Partial<Setup>): void {
    this.change((project) => withSetup(project, changes));
  }

  /** Gives `value` to the shown kernel's parameter `name`. With `undefined`, the parameter gets a suggested value. */
  setArgument(name: string, value: GivenValue | undefined): void {
    this.change((project) => withArgument(project, name, value));
  }

  /** Switches kernels. Each keeps its own sizes and arguments. */
  chooseKernel(kernel: string | undefined): void {
    this.update({ kernel });
  }

  /** Switches devices. Each keeps its own lanes, registers and logs. */
  chooseDevice(device: Setup["device"]): void {
    this.update({ device });
  }

  set(state: Partial<Pick<Session, "pinned" | "place" | "group" | "profiles" | "access">>): void {
    const { pinned: pin, profiles = [], ...others } = state;
    Object.assign(this, others);
    if ("pinned" in state) this.change((project) => ({ ...project, pin }));
    for (const device of profiles)
      this.change((project) => ({ ...withSetup(project, { device }), device: project.device }));
    this.notify();
  }

  reveal(place: Place): void {
    this.set({ place });
    this.dispatchEvent(new Event("reveal"));
  }

  /** Asks the page to show the view `debug`, which then opens at `request`. */
  debug(request: DebugRequest = {}): void {
    this.debugRequest = request;
    this.dispatchEvent(new Event("debug"));
    this.notify();
  }

  notify(): void {
    this.dispatchEvent(new Event("change"));
  }

  /** Inspects the project again. */
  refresh(): void {
    this.#isOutdated = true;
    this.#inspecting ??= this.#catchUp();
  }

  /** Resolves once the report is that of the present project. */
  async settled(): Promise<void> {
    while (this.#inspecting) await this.#inspecting;
  }

  /** The shown kernel's launch: what the user gave, and suggested values for the rest. Rejects if there is no kernel. */
  async launch(): Promise<SuggestedLaunch> {
    await this.settled();
    const { compiled, current, stale } = this;
    if (!compiled || !current || stale) throw new Error("There is no kernel to run until the source compiles.");
    if (!this.hasSource) throw new Error("A compiler's output can be inspected, but not run.");
    return this.#suggestion.now(compiled, current.kernel);
  }

  /** @internal For a view to call as it draws: gives the newest launch, and fires `change` when a newer one arrives. */
  suggest(): SuggestedLaunch | undefined {
    const { compiled, current } = this;
    if (!compiled || !current || !this.hasSource) return undefined;
    this.#suggestion.soon(compiled, current.kernel);
    return this.#suggestion.newest(current.kernel);
  }

  /** For a view that shows `range` to call as it draws. It asks for a suggestion only if a size is left open. */
  suggestSizes(): void {
    const { compiled, current } = this;
    if (current && !(compiled?.global && (compiled.local || !isResizable(current.kernel)))) this.suggest();
  }

  #forgetProgram(): void {
    this.current = this.inspection = this.place = undefined;
    [this.group, this.logs] = [[], []];
    this.#suggestion.clear();
    this.execution.program = undefined;
    this.execution.clear();
  }

  /** The setup stays the same object while it says the same, so that a pin, say, outdates no result. */
  #set(project: Project): void {
    const setup = setupOf(project);
    this.project = project;
    if (isSame(setup, this.setup)) return;
    this.setup = setup;
    this.dispatchEvent(new Event("setup"));
  }

  #suggestedLocal(): number[] | undefined {
    const kernel = this.current?.kernel;
    const isOpen = kernel?.name === kernelNameOf(programOf(this.project)) && isResizable(kernel) && !this.setup.local;
    return isOpen ? this.#suggestion.newest(kernel)?.local : undefined;
  }

  /** Makes the report again if it assumes another local size than the launch has. */
  #useSuggestion(): void {
    if (!isSame(this.#suggestedLocal(), this.#assumedLocal)) this.refresh();
    this.notify();
  }

  /** `project` with the text that last compiled in place of the one that has errors. */
  #withLastText(project: Project): Project | undefined {
    if (!this.inspection) return undefined;
    const { files, main, options } = this.inspection.project;
    return withProgram({ ...project, files, main, options }, programOf(project));
  }

  /** Inspects until a result arrives for a project that has not changed meanwhile. */
  async #catchUp(): Promise<void> {
    let latest: Inspection | undefined, shown: Inspection | undefined, failure: string | undefined;
    do {
      [this.#isOutdated, failure] = [false, undefined];
      const { project, engine } = this;
      const local = (this.#assumedLocal = this.#suggestedLocal());
      shown = latest = await inspectProject(project, engine, local).catch((error) => void (failure = messageOf(error)));
      const last = latest && !latest.report.kernels.length && !this.#isOutdated && this.#withLastText(project);
      if (last) shown = await inspectProject(last, engine, local).catch(() => undefined);
    } while (this.#isOutdated);
    this.#inspecting = undefined;

    const [kernel] = shown?.report.kernels ?? [];
    if (shown && kernel) [this.current, this.inspection] = [{ kernel, device: shown.report.device }, shown];
    [this.report, this.failure] = [latest?.report, failure];
    // While the last version that compiled is on show, so are the figures of its log.
    this.logs = (kernel ? shown : latest)?.logs ?? [];
    this.#set(latest?.project ?? this.project);
    this.reported = this.setup;
    this.#useSuggestion();
  }
}
