// Opens projects in the playground, from files, examples, links and drafts, and saves the open one as a draft.
//
// The session (from `clscope/element`) holds the project and its report. The workspace adds what only the playground has.

import {
  chooseFiles,
  digest,
  isSame,
  launchOf,
  readSource,
  withFile,
  withFileMoved,
  type Project,
  type Session,
} from "clscope/element";
import { giveData } from "./data-drop.js";
import { currentDraftId, DraftWriter, setCurrentDraftId } from "./draft-writer.js";
import { deleteDraft, listDrafts, readDraft, takeOverDrafts, type Stamp } from "./drafts.js";
import { FIRST_EXAMPLE, loadExample } from "./examples.js";
import { isClinfo } from "./file-kinds.js";
import { blankProject, followText, hasFile, hasOwnText, removed, renamed, textOf } from "./files.js";
import { pastedFile, type Upload } from "./gather.js";
import { fromFragment } from "./link.js";
import { carriedOver, isAskedFor, place, type Situation } from "./placing.js";
import { projectFromText } from "./stored.js";
import { TABS, type Tab } from "./tabs.js";
import { readUploads, type Batch } from "./uploads.js";
import { followLanguage, isOnUsualDevice, usualDevice } from "./usual-device.js";

const SAVE_DELAY_MS = 400;
const MAX_LISTED_PROBLEMS = 3;

/** One message for the files that were passed over. */
function summarise(problems: string[]): string {
  const listed = problems.slice(0, MAX_LISTED_PROBLEMS).join(" ");
  const more = problems.length - MAX_LISTED_PROBLEMS;
  return more > 0 ? `${listed} ${more} more files were passed over.` : listed;
}

/** All but the choice of what to look at, which alone makes no draft worth keeping. */
function workIn({ programs = {}, ...project }: Project): unknown {
  const choices = Object.values(programs)
    .flatMap(({ kernels = {}, logs = [] }) => [...Object.values(kernels), ...logs])
    .filter((choice) => Object.keys(choice).length)
    .map((choice) => ({ ...choice, debugView: undefined }));
  return { ...project, device: undefined, isDeviceChosen: undefined, choices };
}

/** The state of the playground around its session. A change to it fires the session's `change` event. */
export class Workspace {
  /** The tab that the user chose. Until then, it is the first. */
  tab?: Tab;
  /** Whether the user has closed the example's tip. */
  hidesTip = false;
  /** What went wrong last, until the user dismisses it. */
  problem?: string;
  /** What the playground did for the user, until they dismiss it. */
  note?: string;
  /** Takes back what `note` tells of. It goes with the next change. */
  undo?: () => void;
  /** Resolves when the jobs of `attempt` are done. They run in turn, so that each finds what the one before has opened. */
  jobs: Promise<void> = Promise.resolve();

  #file = "";
  #writer?: DraftWriter;
  /** Whether the user has changed the project since it was opened. Until then it can be had again. */
  #isEdited = false;
  /** The address's fragment when the project was opened. Any other fragment is a link that is still to be followed. */
  #hash = "";
  #timer?: ReturnType<typeof setTimeout>;

  constructor(readonly session: Session) {
    session.filter = (before, after) => this.#onChange(before, after);
    session.addEventListener("change", () => {
      // Choose the first of several kernels. Only it is shown, so later edits need not wait for the others' reports.
      const { setup, reported, report } = session;
      const [first, second] = report?.kernels ?? [];
      if (first && second && reported === setup && !setup.kernel) session.chooseKernel(first.name);
      session.suggestSizes();
      session.execution.isDeviceUsual = isOnUsualDevice(session.project);
    });
    const showPlace = (): void => {
      const file = session.place?.file ?? "";
      if (hasFile(session.project, file)) this.set({ file });
    };
    session.addEventListener("reveal", showPlace);
    session.addEventListener("pause", showPlace);
    session.addEventListener("debug", () => this.set({ tab: "Debug" }));
  }

  /** The file in the editor. */
  get file(): string {
    const { project } = this.session;
    return hasFile(project, this.#file) ? this.#file : project.main;
  }

  set file(path: string) {
    this.#file = path;
  }

  /** What the browser's storage had no room for. */
  get unsaved(): DraftWriter["unsaved"] {
    return this.#writer?.unsaved;
  }

  /** The id of the open project's draft. */
  get draftId(): string | undefined {
    return this.#writer?.stamp?.id;
  }

  /** Only a file with a `main` has the tab Program. */
  get tabs(): Tab[] {
    return (Object.keys(TABS) as Tab[]).filter((tab) => tab !== "Program" || this.session.hasMain);
  }

  get shownTab(): Tab {
    const { tab, tabs } = this;
    return tab && tabs.includes(tab) ? tab : tabs[0]!;
  }

  set(state: Partial<Pick<Workspace, "tab" | "file" | "hidesTip" | "problem" | "note" | "undo">>): void {
    Object.assign(this, state);
    this.session.notify();
  }

  /** Does `job`, and shows why if it fails. Whatever is open then stays. */
  attempt(job: () => void | Promise<void>): Promise<void> {
    return (this.jobs = this.jobs
      .then(() => {
        this.set({ problem: undefined, note: undefined, undo: undefined });
        return job();
      })
      .catch((error: Error) => this.set({ problem: error.message })));
  }

  /** Opens what the address names, or else the draft that this tab was on, or else the newest, or else the first example. */
  async start(): Promise<void> {
    const isOpen = (): boolean => this.session.project.main !== "";
    await takeOverDrafts();
    await this.followLink();
    let { problem } = this;
    const drafts = isOpen() ? [] : await listDrafts();
    const draft = drafts.find(({ id }) => id === currentDraftId()) ?? drafts[0];
    if (draft) await this.attempt(() => this.openDraft(draft.id));
    problem ??= this.problem;
    if (!isOpen()) await this.attempt(() => this.openExample(FIRST_EXAMPLE));
    if (!isOpen()) await this.openBlank();
    this.set({ problem: problem ?? this.problem });
  }

  followLink(): Promise<void> {
    const { hash } = location;
    return this.attempt(async () => {
      if (hash.startsWith("#example=")) await this.openExample(hash.slice("#example=".length));
      else if (hash.length > 1) await this.#open(this.#withDevices(await fromFragment(hash, projectFromText)), false);
    });
  }

  async openExample(id: string): Promise<void> {
    const { example, project } = await loadExample(id);
    await this.#open(this.#withDevices(project), false);
    this.set({ tab: example.tab });
  }

  async openDraft(id: string): Promise<void> {
    const { draft, project, lost } = await readDraft(id);
    await this.#open(project, draft.precious, () => new DraftWriter(project, draft.precious, draft));
    if (lost.length) this.set({ note: `The data of ${lost.join(" and ")} was not saved. Load it again, under Run.` });
  }

  /** Opens a project that the user could not have again from an example or a link. */
  async openOwn(project: Project): Promise<void> {
    await this.#open(this.#withDevices(project), true);
    this.set({ tab: undefined });
  }

  openBlank(): Promise<void> {
    return this.#open(this.#withDevices(blankProject()), false);
  }

  async deleteDraft(draft: Stamp): Promise<void> {
    await deleteDraft(draft);
    await this.#writer?.retry();
    this.session.notify();
  }

  async upload(uploads: Upload[]): Promise<void> {
    const { session } = this;
    await session.settled();
    const batch = await readUploads(uploads, session.project, session.engine, (path) =>
      isAskedFor(path, this.#situation()),
    );
    const { project, isNew, replacesOwnText, paths, problems } = place(batch, session.project, this.#situation());
    const { missing } = this.#situation();
    const updated = isNew ? [] : paths.filter((path) => hasFile(session.project, path));
    if (isNew) {
      // A new version under another name has the breakpoints of the old one, whose lines may have moved.
      const old = withFileMoved(session.project, session.project.main, project.main);
      const followed = (project.breakpoints && session.debugging?.follow(old, project)) ?? project;
      await this.#open(followLanguage(session.project, followed), true);
      if (!project.breakpoints) this.set({ tab: undefined });
    } else if (project !== session.project) {
      const listed = updated.length > MAX_LISTED_PROBLEMS ? `${updated.length} files` : updated.join(", ");
      this.#replace(project, replacesOwnText, listed && `Updated ${listed}.`);
      if (paths[0] && !missing.length) this.set({ file: paths.includes(project.main) ? project.main : paths[0] });
    }
    if (batch.launch?.choices.tuning) this.set({ tab: "Tune" });
    this.#tellOfDevices(batch);
    const passedOver = [...batch.problems, ...problems, ...(await this.#giveData(batch))];
    if (passedOver.length) throw new Error(summarise(passedOver));
  }

  /** Adds the header `name`, from a file of any name or empty. */
  async supplyHeader(name: string, how: "upload" | "create"): Promise<void> {
    if (how === "create") {
      this.session.edit(name, "");
      return this.set({ file: name });
    }
    const [file] = await chooseFiles();
    if (!file) return;
    await this.attempt(async () => {
      const text = await readSource(file, this.session.engine);
      if (typeof text !== "string") throw new Error(`${file.name} is a code object, not a header.`);
      const origin = { name: file.name, digest: digest(text) };
      this.session.change((project) => ({
        ...withFile(project, name, text),
        brought: { ...project.brought, [name]: origin },
      }));
    });
  }

  /** Compiles `file`. Each file keeps the choices that were made for its kernels. */
  makeMain(main: string): void {
    this.session.change((project) => ({ ...project, main }));
  }

  /** Throws if `to` is taken, or is no name. */
  renameFile(from: string, to: string): void {
    const project = renamed(this.session.project, from, to);
    const path = Object.keys(project.files).find((each) => !hasFile(this.session.project, each));
    if (from === this.file && path) this.#file = path;
    this.session.change(() => project);
  }

  removeFile(path: string): void {
    const { project } = this.session;
    this.#replace(removed(project, path), hasOwnText(project, path), `Removed ${path}.`);
  }

  /** Stores the draft if it has changed. */
  async save(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#writer?.save();
    this.#pointAtDraft();
    this.session.notify();
  }

  /** For a page that may be about to close. Returns whether that would lose something of the user's. */
  saveNow(): boolean {
    const writer = this.#writer;
    if (!writer) return false;
    writer.saveTextNow();
    this.#pointAtDraft();
    void this.save();
    return this.#isEdited && (writer.hasUnsavedText || writer.hasNewData);
  }

  /** Makes a reload open the draft, and not the link that it came from. */
  #pointAtDraft(): void {
    if (!this.draftId) return;
    setCurrentDraftId(this.draftId);
    if (location.hash && location.hash === this.#hash)
      history.replaceState(null, "", location.pathname + location.search);
  }

  #situation(): Situation {
    const { diagnostics = [], language } = this.session.report ?? {};
    const missing = diagnostics.flatMap(({ missing }) => (missing?.kind === "header" ? missing.name : []));
    return { missing, shownFile: this.file, language };
  }

  /** A project that names no device stays on the present one. The imported devices come along. */
  #withDevices(project: Project): Project {
    if (project.device || project.profiles || typeof project.files[project.main] !== "string") return project;
    const hasLog = Object.values(project.programs ?? {}).some(({ logs }) => logs?.length);
    const open = this.session.project;
    if (hasLog) return project;
    if (open.device) return followLanguage(open, { ...carriedOver(open), ...project, device: open.device });
    return { ...carriedOver(open), ...project, device: usualDevice(project), isDeviceChosen: undefined };
  }

  #onChange(before: Project, changed: Project): Project {
    const [was, shown] = [textOf(before, this.file), textOf(changed, this.file)];
    // Text can reach the editor without a paste, as when it is dragged there.
    const isTyped = Math.abs(shown.length - was.length) <= 1;
    if (!isTyped && isClinfo(shown) && !isClinfo(was)) {
      void this.attempt(() => this.upload([pastedFile(shown)]));
      return before;
    }
    const after = followLanguage(before, followText(before, changed));
    const writer = this.#writer;
    if (!writer) return after;
    if (!isSame(workIn(before), workIn(after))) {
      writer.precious = this.#isEdited = true;
      if (this.undo) this.note = this.undo = undefined;
    }
    writer.set(after);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.save(), writer.hasNewData ? 0 : SAVE_DELAY_MS);
    return after;
  }

  /** Changes to `project`, which the user can undo if there is a `note`. With `keepsCopy`, what was open stays a draft. */
  #replace(project: Project, keepsCopy: boolean, note: string): void {
    const { session } = this;
    const before = session.project;
    if (keepsCopy && this.#writer) {
      void this.#writer.keep();
      this.#writer = new DraftWriter(project, true);
    }
    session.change(() => project);
    if (!note) return;
    const undo = (): void => {
      session.change(() => before);
      this.set({ note: undefined });
    };
    this.set({ note: keepsCopy ? `${note} The text from before is a draft, under Examples.` : note, undo });
  }

  /** Says which of a clinfo report's several devices was taken. */
  #tellOfDevices({ devices }: Batch): void {
    const { all = [], taken } = devices.at(-1) ?? {};
    if (all.length < 2) return;
    const name = `${this.session.project.device} ${taken?.name}`;
    this.set({ note: `That report lists ${all.length} devices, and ${name} was taken. The others are under Device.` });
  }

  /** Gives the batch's data files to the shown kernel. Returns a message for each that it has no place for. */
  async #giveData({ data }: Batch): Promise<string[]> {
    const { session } = this;
    if (!data.length) return [];
    await session.settled();
    const kernel = session.current?.kernel;
    // With no suggestion, the signature alone tells inputs from outputs.
    const unaided =
      kernel && (await launchOf({ ...session.setup, args: undefined }, kernel, session.engine).catch(() => {}));
    const { project, notes, problems } = giveData(session.project, data, kernel, unaided?.args ?? {});
    if (!notes.length) return problems;
    this.#replace(project, false, notes.join(" "));
    this.set({ tab: "Run" });
    return problems;
  }

  /** Saves the open project, and replaces it. `Draft.precious` explains `precious`. */
  async #open(
    project: Project,
    precious: boolean,
    newWriter = () => new DraftWriter(project, precious),
  ): Promise<void> {
    const previous = this.#writer;
    const hash = location.hash;
    // The user may type while the draft is written.
    for (let saved; saved !== this.session.project; await previous?.save()) saved = this.session.project;
    const name = this.session.project.main;
    if (previous?.hasUnsavedText && this.#isEdited && !confirm(`${name} could not be saved. Open another and lose it?`))
      throw new Error("Nothing was opened. Download your file first.");
    [this.#writer, this.#isEdited, this.#hash, this.#file, this.hidesTip] = [newWriter(), false, hash, "", false];
    // That loads the debugger, which shows the breakpoints and keeps them on their lines.
    if (Object.keys(project.breakpoints ?? {}).length) this.tab = "Debug";
    this.session.open(project);
    if (previous && !previous.precious && previous.stamp?.id !== this.draftId) void previous.discard();
    void this.save();
  }
}
