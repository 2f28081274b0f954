// The debugger of one session: it starts the core's, makes its moves one at a time, and keeps what the page shows of it.
//
// `stop` is always of the source, launch and device that the session has now. A change of any of them ends the stepping.

import { messageOf } from "../../errors.js";
import type { BreakpointStatus, LogLine, Position } from "../../index.js";
import { choicesOf, type Project } from "../project/project.js";
import { isSame } from "../project/records.js";
import type { Place, Session } from "../session.js";
import { debugViewOf, enabledBreakpoints, logPoints, watchesOf, withDebugView } from "./breakpoints.js";
import { LineFollower } from "./follow-lines.js";
import { followRenames } from "./follow-names.js";
import type { DebuggerHooks, DebugRequest, Stepper } from "./hooks.js";
import { Jobs, type Job } from "./jobs.js";
import { readHover, readStop, type Hovered, type Stop, type Wishes } from "./stop.js";
import { hasWorkItem, targetOf, toFirstBreakpoint, toStore, withFault, type Target } from "./target.js";

export type Move = "step" | "stepOver" | "stepOut" | "back" | "toBarrier" | "continue" | "reverseContinue" | "restart";

/** The launch that is being stepped through. `stepper` comes when it has started. */
type Live = Target & { request: DebugRequest; stepper?: Stepper };

export class Debugging implements DebuggerHooks {
  /** What is on show. There is none until the user starts, and after a change. */
  stop?: Stop;
  /** Why the last job failed. */
  problem?: string;
  /** What the last job did otherwise than it was asked to. */
  note?: string;
  /** Whether a change of the setup ended the stepping. */
  isOutdated = false;
  /** The finding or the element that the debugger was last sent to. `side` is an index into the finding's `related`. */
  arrival?: DebugRequest & { side?: number };
  /** What the log points printed in a whole launch. */
  wholeLog?: { lines: LogLine[]; isCut: boolean };
  /** The names of the panels that an embed's author chose. */
  panels?: string[];
  /** Counts the moves, so that the editor scrolls for each. */
  moves = 0;
  wishes: Pick<Wishes, "frame" | "open" | "element"> = { frame: 0, open: new Map() };

  #live?: Live;
  readonly #jobs = new Jobs(() => this.session.notify());
  /** What was shown before the last move. */
  #before?: Stop;
  #statuses = new Map<string, BreakpointStatus>();
  /** Back undoes a step over a call as one step. */
  #isSteppingOver = false;
  #isContinuing = false;
  #lines = new LineFollower();
  #seen: Project;
  /** The project whose breakpoints the core has. */
  #sent?: Project;

  private constructor(readonly session: Session) {
    this.#seen = session.project;
    followRenames(session);
    session.addEventListener("change", () => this.#onChange());
    session.addEventListener("setup", () => this.#onSetup());
    session.addEventListener("open", () => {
      [this.#lines, this.wishes] = [new LineFollower(), { frame: 0, open: new Map() }];
      this.end();
    });
    // The source was drawn without it.
    queueMicrotask(() => session.notify());
  }

  static of(session: Session): Debugging {
    return (session.debugging ??= new Debugging(session)) as Debugging;
  }

  get job(): Job | undefined {
    return this.#jobs.current;
  }

  get file(): string {
    const { place, setup } = this.session;
    return place && this.session.textOf(place.file) !== undefined ? place.file : setup.fileName;
  }

  /** The statement of the chosen call. */
  get position(): Position | undefined {
    const { state, frame = 0 } = this.stop ?? {};
    return (frame ? state?.stack[frame]?.position : state?.position) ?? undefined;
  }

  /** What the launch is called, if it is one of an exercise's further inputs. */
  get inputName(): string | undefined {
    return this.#live?.request.inputName;
  }

  /** What the core makes of a breakpoint. It is known only while stepping. */
  statusOf(file: string, line: number): BreakpointStatus | undefined {
    return this.#statuses.get(`${line} ${file}`);
  }

  follow(before: Project, after: Project): Project {
    return this.#lines.follow(before, after);
  }

  /** Starts afresh. With `staysAtEntry`, it does not run to the first breakpoint. */
  start(asked: DebugRequest = {}, staysAtEntry = false): Promise<void> {
    this.end();
    return this.#perform("start", "Starting", async (signal, job) => {
      const { session } = this;
      this.#drop();
      const target = await targetOf(session, asked, signal);
      const request = await withFault(session, asked, target, signal);
      const { finding, element, fault } = request;
      const live: Live = (this.#live = { ...target, request });
      this.#onSetup();
      signal.throwIfAborted();
      const wished = finding || element || fault ? undefined : debugViewOf(session.project).workItem;
      const workItem = wished && hasWorkItem(live.launch, wished) ? wished : undefined;
      if (wished && !workItem)
        this.note = session.say(`This launch has no work-item ${wished.join()}, so this is its first.`);
      const { onProgress } = this.#jobs;
      const stepper = await session.engine.debug(live.launch, { device: live.device, workItem, signal, onProgress });
      if (live !== this.#live) return stepper.dispose();
      live.stepper = stepper;
      const statuses = await this.#sendBreakpoints(stepper);
      if (finding) await stepper.goToFinding(finding, { signal });
      else if (element) await toStore(stepper, element, signal);
      else if (fault?.line) await stepper.runTo(fault.line, { signal });
      else if (!staysAtEntry) {
        // From here on it can be paused, and keep what it has reached.
        Object.assign(job, { kind: "run", label: "Running" });
        await toFirstBreakpoint(session, stepper, statuses, signal);
      }
      if (finding || element) this.arrival = request;
      if (element) this.showMemory(element.choice.buffer, element.item);
    });
  }

  /** Drops all values. */
  end(): void {
    this.job?.controller.abort();
    this.#drop();
    this.problem = undefined;
    this.session.notify();
  }

  /** Stops the job. A kernel that was running stays where it has come to. */
  cancel(): void {
    const stepper = this.#live?.stepper;
    if (stepper && this.job?.kind === "run") void stepper.pause();
    else this.job?.controller.abort();
  }

  move(name: Move): Promise<void> {
    return this.#move("run", "Running", async (stepper, options) => {
      const method = name === "back" && this.#isSteppingOver ? "backOver" : name;
      this.#isSteppingOver = method === "stepOver" || method === "backOver";
      this.#isContinuing = name === "continue";
      try {
        await stepper[method](options);
      } finally {
        this.#isContinuing = false;
      }
    });
  }

  async runTo({ file, line }: Place): Promise<void> {
    if (!this.stop) await this.start({}, true);
    if (this.stop) await this.#move("run", "Running", (stepper, options) => stepper.runTo(line, { ...options, file }));
  }

  /** Follows another work-item. Within the group, time stands still. */
  async choose(workItem: number[]): Promise<void> {
    const label = this.session.say("Running to that work-item");
    if (this.stop) await this.#move("search", label, (stepper, options) => stepper.select(workItem, options));
    else this.session.change((project) => withDebugView(project, { workItem }));
  }

  /** Goes to the finding that led here, or with `side` to one of its related places. */
  showSide(side?: number): Promise<void> {
    const { arrival } = this;
    return this.#move("search", "Running to that access", async (stepper, options) => {
      await stepper.goToFinding(arrival!.finding!, { ...options, related: side });
      this.arrival = { ...arrival, side };
    });
  }

  /** Goes back to the store that gave an element of memory the value that it has now. */
  goToWriter(buffer: string, index: number, label: string): Promise<void> {
    return this.#move("search", "Looking for the store", async (stepper, options) => {
      await stepper.goToStore({ buffer, index }, { ...options, before: "now" });
      this.arrival = { element: { choice: { buffer, index }, item: index, label } };
      this.showMemory(buffer, index);
    });
  }

  /** In a large launch, what earlier groups wrote is known only once they have run again. */
  findWriters(): Promise<void> {
    return this.#perform("read", "Running the earlier groups", async (signal) => {
      const [stop, stepper] = [this.stop, this.#live?.stepper];
      if (!stop?.memory || !stepper) return;
      const { name, start, texts } = stop.memory;
      const found = await stepper.findWriters(name, { start, count: texts.length, signal });
      if (stop === this.stop) this.stop = { ...stop, memory: { ...stop.memory, ...found } };
    });
  }

  printWholeLaunch(): Promise<void> {
    return this.#perform("read", "Running the whole launch", async (signal) => {
      const { session } = this;
      const { setup, launch, device } = this.#live ?? (await targetOf(session, {}, signal));
      const [given, { onProgress }] = [logPoints(session.project), this.#jobs];
      const { lines, isCut, error } = await session.engine.log(launch, given, { device, signal, onProgress });
      if (session.isCurrent(setup) && isSame(given, logPoints(session.project))) this.wholeLog = { lines, isCut };
      if (error) throw error;
    });
  }

  /** Changes what is read of the same moment. */
  wish(changes: Partial<Debugging["wishes"]>): void {
    this.wishes = { ...this.wishes, ...changes };
    void this.#jobs.inTurn(() => this.#read("frame" in changes));
  }

  showMemory(memory: string, element?: number): void {
    if (memory !== this.stop?.memory?.name) this.session.change((project) => withDebugView(project, { memory }));
    this.wish({ element });
  }

  /** The value of the expression at a place in the source, or of `selected`. Most places have none. */
  async hover(place: Required<Place>, selected?: string): Promise<Hovered | undefined> {
    const [stop, stepper] = [this.stop, this.#live?.stepper];
    if (!stop || !stepper || this.job) return undefined;
    const hovered = await readHover(stepper, stop.frame, place, selected).catch(() => undefined);
    return stop === this.stop ? hovered : undefined;
  }

  /** Resolves once every job that was asked for is done, and shown. */
  settled(): Promise<void> {
    return this.#jobs.settled();
  }

  #move(
    kind: Job["kind"],
    label: string,
    move: (stepper: Stepper, options: { signal: AbortSignal }) => unknown,
  ): Promise<void> {
    const stepper = this.#live?.stepper;
    return this.#perform(kind, label, async (signal) => {
      if (!stepper || stepper !== this.#live?.stepper) return;
      await move(stepper, { signal });
    });
  }

  /** Keeps why `work` failed, and shows where it has led. */
  #perform(...[kind, label, work]: Parameters<Jobs["perform"]>): Promise<void> {
    return this.#jobs.perform(kind, label, async (signal, job) => {
      this.problem = this.note = undefined;
      await work(signal, job).catch((error) => signal.aborted || (this.problem = messageOf(error)));
      // The signal of a start that is aborted takes its session along.
      if (kind === "start" && (signal.aborted || !this.#live?.stepper)) this.#drop(this.isOutdated);
      if (kind === "read") return;
      [this.#before, this.wishes.frame] = [this.stop, 0];
      await this.#read(true);
    });
  }

  /** With `reveals`, the source is told to show the statement. */
  async #read(reveals: boolean): Promise<void> {
    const [{ session }, live] = [this, this.#live];
    if (!live?.stepper) return;
    const wishes = { ...this.wishes, ...debugViewOf(session.project), watches: watchesOf(session.project) };
    const stop = await readStop(live.stepper, wishes, this.#before).catch(messageOf);
    if (live !== this.#live) return;
    if (typeof stop === "string") {
      this.#drop();
      this.problem ??= stop;
      return session.notify();
    }
    this.stop = stop;
    const [{ position }, { workItem }] = [this, stop.state];
    if (reveals && position) {
      this.moves++;
      session.place = { file: position.file, line: position.line };
      session.dispatchEvent(new Event("pause"));
    }
    // The next start, after an edit or from a link, follows the same work-item.
    const chosen = debugViewOf(session.project).workItem ?? workItem.map(() => 0);
    if (!isSame(chosen, workItem) && !this.inputName) session.change((project) => withDebugView(project, { workItem }));
    session.notify();
  }

  /** Typing a condition changes them with each key, and all the changes that are waiting are sent as one. */
  async #updateBreakpoints(): Promise<void> {
    // The core takes none while it runs, and a new one is how to catch an endless loop.
    const resumes = this.#isContinuing;
    this.#isContinuing = false;
    if (resumes) this.cancel();
    await this.#perform("read", "Setting the breakpoints", async (signal) => {
      const [stepper, sent, { project }] = [this.#live?.stepper, this.#sent, this.session];
      if (!stepper || !sent || isSame(sent.breakpoints, project.breakpoints)) return;
      await this.#sendBreakpoints(stepper);
      // What was printed until now is worked out again by a move, even one that stays.
      if (!isSame(logPoints(sent), logPoints(project))) await stepper.goTo((await stepper.state).moment, { signal });
      await this.#read(false);
    });
    if (resumes && this.stop && this.stop.state.reason !== "breakpoint") await this.move("continue");
  }

  async #sendBreakpoints(stepper: Stepper): Promise<BreakpointStatus[]> {
    const list = enabledBreakpoints((this.#sent = this.session.project));
    const statuses = await stepper.setBreakpoints(list);
    if (stepper === this.#live?.stepper)
      this.#statuses = new Map(list.map(({ file, line }, index) => [`${line} ${file}`, statuses[index]!]));
    return statuses;
  }

  #drop(isOutdated = false): void {
    // A worker that has died has nothing left to free.
    Promise.resolve(this.#live?.stepper?.dispose()).catch(() => {});
    this.#live = this.stop = this.#before = this.arrival = this.wishes.element = undefined;
    [this.#statuses, this.isOutdated] = [new Map<string, BreakpointStatus>(), isOutdated];
  }

  #onSetup(): void {
    this.wholeLog = undefined;
    if (!this.#live || this.session.isCurrent(this.#live.setup)) return;
    this.job?.controller.abort();
    this.#drop(true);
    this.problem = undefined;
  }

  #onChange(): void {
    const { session } = this;
    const [was, is] = [this.#seen, (this.#seen = session.project)];
    const looksOf = (project: Project): unknown => {
      const { watches, debugView } = choicesOf(project);
      return [watches, debugView?.grid, debugView?.memory];
    };
    if (was === is) return;
    if (!isSame(logPoints(was), logPoints(is))) this.wholeLog = undefined;
    if (this.#live && !isSame(was.breakpoints, is.breakpoints)) void this.#updateBreakpoints();
    if (!isSame(looksOf(was), looksOf(is))) this.wish({});
  }
}
