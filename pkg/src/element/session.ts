// The state behind one editor and its views. Views read it and call its methods; they keep no copy of it.

import { messageOf } from "../errors.js";
import type { DeviceSummary, KernelReport, Profile, Report } from "../index.js";
import { localEngine, type Engine } from "./engine.js";
import { Execution } from "./execution.js";
import { product } from "./range.js";
import { inspectOptions, type Setup } from "./setup.js";

/** A kernel's report with the device that it is for. */
export interface Inspected {
  kernel: KernelReport;
  device: DeviceSummary;
}

/** A line of one of the sources. */
export interface Place {
  file: string;
  line: number;
  column?: number;
}

/**
 * Keeps a report current as its setup changes. One inspection runs at a time, and a result for a setup that has since
 * changed is dropped. Fires `change` for any change of state, `setup` for one of the setup, `open` for another
 * program, and `reveal` when a view asks for `place` to be shown.
 */
export class Session extends EventTarget {
  setup: Setup = { source: "", fileName: "" };
  /** The latest report. It may hold only diagnostics. */
  report?: Report;
  /** The setup that `report` is for. */
  reported?: Setup;
  /** Why there is no report, such as an unknown device. */
  failure?: string;
  /** The last kernel that compiled, which stays on show while an edit has errors. */
  current?: Inspected;
  /** @internal The setup that `current` was compiled from. */
  compiled?: Setup;
  /** An earlier result that the user keeps for comparison. */
  pinned?: Inspected;
  /** The source line that has the user's attention. */
  place?: Place;
  /** The work-group that the user picked, by its id in each dimension. */
  group: number[] = [];
  /** The devices that the user has brought, to choose among beside the models. */
  profiles: Profile[] = [];
  readonly execution: Execution = new Execution(this);

  #inspecting?: Promise<void>;
  /** The source before any edit. */
  #opened?: Setup["source"];

  constructor(readonly engine: Engine = localEngine) {
    super();
  }

  /** Whether `current` is from before the errors in the present source. */
  get stale(): boolean {
    return this.current !== undefined && !this.report?.kernels.includes(this.current.kernel);
  }

  /** The device that the report is for. It differs from the setup's if a code object names a GPU, or there is no adapter. */
  get device(): Setup["device"] {
    const { setup, report, reported } = this;
    const isKnown = typeof setup.device !== "object" && report && reported?.device === setup.device;
    return isKnown ? report.device.id : setup.device;
  }

  isMainFile(file: string): boolean {
    return file === this.setup.fileName;
  }

  /** The text of the source or of an include. */
  textOf(file: string, { source, fileName, includes = {} }: Setup = this.setup): string | undefined {
    if (file === fileName) return typeof source === "string" ? source : undefined;
    return Object.hasOwn(includes, file) ? includes[file] : undefined;
  }

  /** Replaces the text of the source or of an include, or adds an include. */
  edit(file: string, text: string): void {
    this.update(this.isMainFile(file) ? { source: text } : { includes: { ...this.setup.includes, [file]: text } });
  }

  /** Starts afresh on another program. */
  open(setup: Setup): void {
    this.report = this.failure = this.current = this.place = this.reported = undefined;
    this.execution.clear();
    [this.group, this.#opened] = [[], setup.source];
    this.#set(setup);
    this.dispatchEvent(new Event("open"));
  }

  update(changes: Partial<Setup>): void {
    this.#set({ ...this.setup, ...changes });
  }

  /** Switches kernels, and forgets the choices that were about the one before. */
  chooseKernel(kernel: string | undefined): void {
    const { source, fileName, language, includes, options, device, subGroupSize, ptxasLog } = this.setup;
    this.execution.clear();
    this.#set({ source, fileName, language, includes, options, device, subGroupSize, ptxasLog, kernel });
  }

  /** Switches devices, and forgets the choices that were about the one before. */
  chooseDevice(device: Setup["device"]): void {
    // A log that names no GPU is waiting for this choice.
    const ptxasLog = this.report?.device.id.endsWith("-unknown") ? this.setup.ptxasLog : undefined;
    this.update({ device, registers: undefined, subGroupSize: undefined, ptxasLog });
  }

  set(state: Partial<Pick<Session, "pinned" | "place" | "group" | "profiles">>): void {
    Object.assign(this, state);
    this.notify();
  }

  reveal(place: Place): void {
    this.set({ place });
    this.dispatchEvent(new Event("reveal"));
  }

  notify(): void {
    this.dispatchEvent(new Event("change"));
  }

  /** Inspects the same setup again. */
  refresh(): void {
    this.#inspecting ??= this.#catchUp();
  }

  /** Resolves once the report is that of the present setup. */
  async settled(): Promise<void> {
    await this.#inspecting;
  }

  #set(setup: Setup): void {
    this.setup = setup;
    this.refresh();
    this.dispatchEvent(new Event("setup"));
    this.notify();
  }

  /** Inspects until a result arrives for a setup that has not changed meanwhile. */
  async #catchUp(): Promise<void> {
    let setup: Setup, outcome: Report | string;
    do {
      setup = this.setup;
      outcome = await this.#inspect(setup).catch(messageOf);
    } while (setup !== this.setup);
    this.#inspecting = undefined;
    this.reported = setup;

    if (typeof outcome === "string") [this.report, this.failure] = [undefined, outcome];
    else [this.report, this.failure] = [outcome, undefined];
    const [kernel] = this.report?.kernels ?? [];
    if (kernel && this.report) [this.current, this.compiled] = [{ kernel, device: this.report.device }, setup];
    this.notify();
  }

  /** Notices when an edit has made the kernel's name disappear. A renamed kernel keeps the user's choices. */
  #followEdit({ kernelNames, kernels: [kernel] }: Report): void {
    const before = this.current?.kernel;
    const isEdited = this.setup.source !== this.#opened;
    const name = before?.name ?? (isEdited ? this.setup.kernel : undefined);
    if (!name || !kernelNames.length || kernelNames.includes(name)) return;
    if (!before) return this.chooseKernel(undefined);
    const signature = ({ args }: KernelReport): string => JSON.stringify(args);
    if (!kernel && this.setup.kernel) {
      // The next report, which asks for no name, will show what took the kernel's place.
      this.update({ kernel: undefined });
    } else if (kernel && signature(kernel) !== signature(before)) {
      // It is a different kernel, which the old choices do not fit.
      this.current = undefined;
      this.chooseKernel(undefined);
    }
  }

  async #inspect(setup: Setup): Promise<Report> {
    const assumed = this.current?.kernel.launch.local ?? [];
    const report = await this.engine.inspect(setup.source, inspectOptions(setup, assumed));

    if (setup === this.setup) this.#followEdit(report);

    // Per-item arguments depend on the local size, which only the report tells when the user gives none.
    const local = report.kernels[0]?.launch.local;
    const perItem = Object.values(setup.localArgs ?? {}).some((argument) => argument.perItem);
    if (!local || !perItem || setup.local || product(local) === product(assumed)) return report;
    return this.engine.inspect(setup.source, inspectOptions(setup, local));
  }
}
