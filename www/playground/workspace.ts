// Opens programs in the playground, from files, examples, links and drafts, and saves the open one as a draft.
//
// The session (from `clscope/element`) holds the setup and its report. The workspace adds what only the playground has.

import type { Profile } from "clscope";
import { chooseFiles, readSource, type Session, type Setup } from "clscope/element";
import { deleteDraft, lastDraft, saveDraft, type Draft } from "./drafts.js";
import { FIRST_EXAMPLE, loadExample, type Example } from "./examples.js";
import type { Upload } from "./gather.js";
import { fromFragment } from "./link.js";
import { setupFromText } from "./stored.js";
import type { Tab } from "./tabs.js";
import { readUploads } from "./uploads.js";

/** A model has registers and occupancy to show, which WebGPU does not reveal of the live adapter. */
const FIRST_DEVICE = "amd-gfx1030";
const SAVE_DELAY_MS = 400;
const MAX_LISTED_PROBLEMS = 3;

/** One message for the files that were passed over. */
function summarise(problems: string[]): string {
  const listed = problems.slice(0, MAX_LISTED_PROBLEMS).join(" ");
  const more = problems.length - MAX_LISTED_PROBLEMS;
  return more > 0 ? `${listed} ${more} more files were passed over.` : listed;
}

/** The state of the playground around its session. A change to it fires the session's `change` event. */
export class Workspace {
  tab: Tab = "Overview";
  /** The file in the editor. */
  file = "";
  example?: Example;
  /** What went wrong last, until the user dismisses it. */
  problem?: string;
  /** What the playground chose for the user, until they dismiss it. */
  note?: string;
  /** Whether the last attempt to store the draft failed. */
  unsaved = false;
  draft?: Draft;

  /** What was opened, before any edit. It can be had again from its files, example, link or draft. */
  #opened?: Setup;
  /** Whether `#opened` is an example or a link, whose draft need not be kept unless it is edited. */
  #isReplaceable = false;
  /** The setup in the stored draft. */
  #saved?: Setup;
  /** The address's fragment when the program was opened. Any other fragment is a link that is still to be followed. */
  #hash = "";
  #timer?: ReturnType<typeof setTimeout>;

  constructor(readonly session: Session) {
    session.addEventListener("setup", () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.save(), SAVE_DELAY_MS);
    });
    session.addEventListener("change", () => {
      // Choose the first of several kernels. Only it is shown, so later edits need not wait for the others' reports.
      const { setup, reported, report } = session;
      const [first, second] = report?.kernels ?? [];
      if (first && second && reported === setup && !setup.kernel) session.update({ kernel: first.name });
    });
    session.addEventListener("reveal", () => {
      const file = session.place?.file ?? "";
      if (session.textOf(file) !== undefined) this.set({ file });
    });
  }

  set(state: Partial<Pick<Workspace, "tab" | "file" | "example" | "problem" | "note">>): void {
    Object.assign(this, state);
    this.session.notify();
  }

  /** Does `job`, and shows why if it fails. Whatever is open then stays. */
  async attempt(job: () => Promise<void>): Promise<void> {
    this.set({ problem: undefined, note: undefined });
    await job().catch((error: Error) => this.set({ problem: error.message }));
  }

  /** Opens what the address names, or else the last draft, or else the first example. */
  async start(): Promise<void> {
    await this.followLink();
    if (this.session.setup.fileName) return;
    const linkProblem = this.problem;
    const draft = lastDraft();
    if (draft) this.openDraft(draft);
    else await this.attempt(() => this.openExample(FIRST_EXAMPLE));
    if (!this.session.setup.fileName) this.openBlank();
    this.set({ problem: linkProblem ?? this.problem });
  }

  followLink(): Promise<void> {
    const { hash } = location;
    return this.attempt(async () => {
      if (hash.startsWith("#example=")) await this.openExample(hash.slice("#example=".length));
      else if (hash.length > 1) this.#open(await fromFragment(hash, setupFromText), "replaceable");
    });
  }

  async openExample(id: string): Promise<void> {
    const { example, setup } = await loadExample(id);
    this.#open(setup, "replaceable");
    this.set({ example, tab: example.tab });
  }

  openDraft(draft: Draft): void {
    this.#open(draft.setup, draft.precious ? "precious" : "replaceable", draft);
  }

  openBlank(): void {
    this.#open({ source: "", fileName: "kernel.cl" }, "replaceable");
  }

  async upload(uploads: Upload[]): Promise<void> {
    const { session } = this;
    const missing = session.report?.diagnostics.flatMap((diagnostic) => diagnostic.missing?.name ?? []) ?? [];
    const isSource = ["opencl", "wgsl"].includes(session.report?.language ?? "");
    const kernelNames = (isSource && session.report?.kernelNames) || [];
    const open = { fileName: session.setup.fileName, kernelNames, missing };
    const { main, includes, choices, profiles, problems } = await readUploads(uploads, session.engine, open);
    const [header] = Object.keys(includes);
    if (main) {
      this.#open({ ...choices, ...main, includes }, "precious");
      this.set({ tab: "Overview" });
    } else if (header || Object.keys(choices).length) {
      session.update({ ...choices, includes: { ...session.setup.includes, ...includes } });
      if (header && !missing.length) this.set({ file: header });
    }
    if (profiles) this.#offerProfiles(profiles, choices.device);
    if (problems.length) throw new Error(summarise(problems));
  }

  /** Adds the devices of a clinfo report to the list of devices, and says which of several was taken. */
  #offerProfiles(profiles: Profile[], taken: Setup["device"]): void {
    this.session.set({ profiles });
    if (profiles.length < 2) return;
    const index = profiles.findIndex((profile) => profile === taken);
    const name = `#${index + 1} ${profiles[index]?.name}`;
    this.set({
      note: `That report lists ${profiles.length} devices, and ${name} was taken. The others are under Device.`,
    });
  }

  /** Adds the header `name`, from a file of any name or empty. */
  async supplyHeader(name: string, how: "upload" | "create"): Promise<void> {
    if (how === "create") {
      this.session.edit(name, "");
      return this.set({ file: name });
    }
    const [file] = await chooseFiles();
    if (!file) return;
    const text = await readSource(file, this.session.engine);
    if (typeof text !== "string") throw new Error(`${file.name} is a code object, not a header.`);
    this.session.edit(name, text);
  }

  /** Compiles the include `file` in place of the source, which becomes an include. */
  makeMain(file: string): void {
    const { source, fileName, includes, options, device } = this.session.setup;
    const { [file]: text = "", ...others } = includes ?? {};
    const former = typeof source === "string" ? { [fileName]: source } : {};
    this.session.open({ source: text, fileName: file, includes: { ...others, ...former }, options, device });
  }

  /** Stores the draft if it has changed, and takes the link out of the address, so that a reload opens the draft. */
  save(): void {
    const { setup } = this.session;
    if (setup === this.#saved || !setup.fileName) return;
    try {
      this.draft = saveDraft(setup, !this.#isReplaceable || this.#isEdited(), this.draft);
      this.#saved = setup;
      this.unsaved = false;
      if (location.hash === this.#hash) history.replaceState(null, "", location.pathname + location.search);
    } catch {
      this.unsaved = true;
    }
    this.session.notify();
  }

  /** Whether leaving would lose text that is nowhere else. */
  hasUnsavedEdits(): boolean {
    return this.unsaved && this.#isEdited();
  }

  #isEdited(): boolean {
    const { source, includes } = this.session.setup;
    return source !== this.#opened?.source || includes !== this.#opened.includes;
  }

  /** Saves the open program, and replaces it by `given`. `Draft.precious` explains `kind`. */
  #open(given: Setup, kind: "precious" | "replaceable", draft?: Draft): void {
    this.save();
    if (
      this.hasUnsavedEdits() &&
      !confirm(`${this.session.setup.fileName} could not be saved. Open another and lose it?`)
    ) {
      throw new Error("Nothing was opened. Download your file first.");
    }
    if (this.draft && !this.draft.precious && this.draft.id !== draft?.id) deleteDraft(this.draft.id);
    // A code object names its own device.
    const defaultDevice = typeof given.source === "string" ? (this.session.setup.device ?? FIRST_DEVICE) : undefined;
    const setup = { ...given, device: given.device ?? defaultDevice };
    this.#opened = setup;
    this.#isReplaceable = kind === "replaceable";
    this.#hash = location.hash;
    this.draft = draft;
    this.example = undefined;
    this.file = setup.fileName;
    this.session.open(setup);
    this.save();
  }
}
