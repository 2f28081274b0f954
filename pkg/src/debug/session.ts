// A debug session: the moves of one work-item through a launch, and the views of its group.

import type { Finding } from "../bindings/data.js";
import type * as stepping from "../bindings/debug.js";
import type { debug } from "../bindings/exports.js";
import type { LaunchResult } from "../bindings/launch.js";
import { invalidValue } from "../errors.js";
import { withCudaCompiler } from "../wasm/modules.js";
import { plainId, type Connection } from "./connection.js";

/** How to stop one move. */
export interface MoveOptions {
  /** Rejects the move with its reason. The session is then paused, and can go on. */
  signal?: AbortSignal;
}

/** The value of an expression, as a row and as plain data. */
export interface DebugEvaluation extends stepping.DebugVariable {
  value: stepping.PlainValue;
}

type Move = Promise<stepping.DebugState>;

/** wasm would take anything else for a string, and read wild memory. */
function text(value: unknown, what: string): string {
  if (typeof value !== "string") throw invalidValue(`${what} must be a string`);
  return value;
}

function withPlainId<Where extends stepping.DebugWhere>(where: Where): Where {
  return { ...where, workItem: plainId(where.workItem) };
}

/**
 * Follows one work-item through a launch. Its group keeps in lockstep with it. A move resolves to the new `state`, and
 * lets the page work while it runs. Until it has resolved, the session takes no other call but `pause` and `dispose`.
 */
export class DebugSession<Result = LaunchResult> {
  /** The launch's steps, each with its repeats. */
  readonly dispatches: stepping.DebugDispatch[];

  readonly #connection: Connection;
  #state: stepping.DebugState;

  /** @internal */
  constructor(connection: Connection) {
    this.#connection = connection;
    this.#state = connection.call((wasm, handle) => wasm.debug_state(handle));
    this.dispatches = connection.call((wasm, handle) => wasm.debug_dispatches(handle));
  }

  /** Where the last move ended, and why. */
  get state(): stepping.DebugState {
    return this.#state;
  }

  /** The line that is about to execute. Null once the work-item has ended. */
  get line(): number | null {
    return this.#state.position?.line ?? null;
  }

  /** The bytes that the checkpoints take now. */
  get historyBytes(): number {
    return this.#connection.call((wasm, handle) => wasm.debug_history_size(handle));
  }

  /** To the work-item's next statement, which may be in a function that it calls. Built-ins are stepped over. */
  step(options?: MoveOptions): Move {
    return this.#move("step", options);
  }

  /** To the next statement of this call, or of its caller. */
  stepOver(options?: MoveOptions): Move {
    return this.#move("stepOver", options);
  }

  /** To the caller's next statement. */
  stepOut(options?: MoveOptions): Move {
    return this.#move("stepOut", options);
  }

  /** Undoes one `step`. */
  back(options?: MoveOptions): Move {
    return this.#move("back", options);
  }

  /** Undoes one `stepOver`. */
  backOver(options?: MoveOptions): Move {
    return this.#move("backOver", options);
  }

  /** Stops before the work-item next executes the line, or else at its end. It ignores breakpoints. */
  runTo(line: number, options: MoveOptions & { file?: string } = {}): Move {
    return this.#move({ runTo: { line, file: options.file } }, options);
  }

  /** Stops before the work-item's next barrier. */
  toBarrier(options?: MoveOptions): Move {
    return this.#move("toBarrier", options);
  }

  /** To the next breakpoint, or else the end. */
  continue(options?: MoveOptions): Move {
    return this.#move("continue", options);
  }

  /** Back to the last breakpoint, or else the start. */
  reverseContinue(options?: MoveOptions): Move {
    return this.#move("reverseContinue", options);
  }

  /** Back to the chosen work-item's first statement. */
  restart(options?: MoveOptions): Move {
    return this.#move("restart", options);
  }

  /** Chooses another work-item. Within the group, time stands still. Elsewhere, it goes to that one's first statement. */
  async select(workItem: readonly number[], options: MoveOptions & { dispatch?: number } = {}): Move {
    return this.#move({ select: { workItem: plainId(workItem)!, dispatch: options.dispatch } }, options);
  }

  /** Returns to the `moment` of an earlier state. */
  goTo(moment: stepping.DebugMoment, options?: MoveOptions): Move {
    return this.#move({ goTo: moment }, options);
  }

  /**
   * Stops just before what `check` found on the same launch and device. `related` is an index into the finding's own,
   * such as 0 for the other side of a race.
   */
  goToFinding(finding: Finding, options: MoveOptions & { related?: number } = {}): Move {
    return this.#move({ goToFinding: { finding, related: options.related } }, options);
  }

  /**
   * Stops just before the last store to an element or a pixel: by default the one that made the result. If nothing wrote
   * it, the call rejects and the session stays where it is.
   */
  goToStore(target: stepping.ElementChoice, options: MoveOptions & { before?: "end" | "now" } = {}): Move {
    return this.#move({ goToStore: { target, isBeforeNow: options.before === "now" } }, options);
  }

  /** Makes the move that is under way resolve soon, where it has got to. */
  pause(): void {
    this.#connection.interrupt();
  }

  /** Runs the rest of the launch, and gives what `run` gives. The session stays where it is. */
  async finish(options?: MoveOptions): Promise<Result> {
    return (await withCudaCompiler(() => this.#request("finish", options))).result as Result;
  }

  /** Frees the session's memory. A move that is under way rejects. */
  dispose(): void {
    this.#connection.close();
  }

  /** Replaces all breakpoints and log points, and tells where each has been put. */
  setBreakpoints(list: readonly stepping.Breakpoint[]): stepping.BreakpointStatus[] {
    return this.#connection.call((wasm, handle) => wasm.set_breakpoints(handle, list));
  }

  /** The lines on which a statement begins. */
  breakableLines(): stepping.BreakableLines[] {
    return this.#connection.call((wasm, handle) => wasm.breakable_lines(handle));
  }

  /** What the log points had printed for the group when the last move ended. */
  logs(): stepping.LogLine[] {
    return this.#connection.call((wasm, handle) => wasm.debug_logs(handle));
  }

  /** What the group's own `printf` has printed so far in this dispatch. */
  printed(): string {
    return this.#connection.call((wasm, handle) => wasm.debug_printed(handle));
  }

  /** All that is in scope, by name: for the chosen work-item, or for another of its group. */
  variables(workItem?: readonly number[]): Record<string, stepping.PlainValue> {
    return this.#connection.call((wasm, handle) => wasm.debug_variables(handle, { workItem: plainId(workItem) }));
  }

  /** The same by kind, with types. It reads no more of an array than its text shows. */
  scopes(where: stepping.DebugWhere = {}): stepping.DebugScope[] {
    return this.#connection.call((wasm, handle) => wasm.debug_scopes(handle, withPlainId(where)));
  }

  /** The elements, fields or components of the variable with this `path`. By default, the first 100. */
  children(path: string, where: stepping.DebugWhere & stepping.DebugRange = {}): stepping.DebugVariable[] {
    return this.#connection.call((wasm, handle) =>
      wasm.debug_children(handle, text(path, "a path"), withPlainId(where)),
    );
  }

  /** Evaluates an expression of the kernel's language. It throws a `CLError` that says what is wrong with it. */
  evaluate(expression: string, where: stepping.DebugWhere = {}): DebugEvaluation {
    const source = text(expression, "an expression");
    const [row, value] = this.#connection.call((wasm, handle) =>
      wasm.debug_evaluate(handle, source, withPlainId(where)),
    );
    return { ...row, value };
  }

  /** What to evaluate for a cursor at this place. Null unless the work-item has that variable now. */
  expressionAt({ file, line, column }: { file?: string; line: number; column: number }): stepping.DebugHover | null {
    const name = file === undefined ? file : text(file, "a file");
    return this.#connection.call((wasm, handle) => wasm.debug_expression_at(handle, name, line, column));
  }

  /** Evaluates an expression in each lane of the group. */
  across(expression: string, { frame }: { frame?: number } = {}): stepping.GroupValues {
    return this.#connection.call((wasm, handle) => wasm.debug_across(handle, text(expression, "an expression"), frame));
  }

  /** Which lanes are active, and which branches keep the others away. */
  lanes(): stepping.GroupLanes {
    return this.#connection.call((wasm, handle) => wasm.debug_lanes(handle));
  }

  /** The buffers, images and variables in local, global and constant memory. */
  memories(): stepping.MemoryDescription[] {
    return this.#connection.call((wasm, handle) => wasm.debug_memories(handle));
  }

  /** Elements of one of those, with their last writers. By default, the first 256. */
  memory(name: string, range: stepping.DebugRange = {}): stepping.MemoryContents {
    return this.#connection.call((wasm, handle) => wasm.debug_memory(handle, text(name, "a memory's name"), range));
  }

  /** The same, after running the earlier groups again if that is needed to know the writers. */
  async findWriters(name: string, options: stepping.DebugRange & MoveOptions = {}): Promise<stepping.MemoryContents> {
    const range = { start: options.start, count: options.count };
    return (await this.#request({ findWriters: { name, range } }, options)).contents!;
  }

  async #move(request: debug.DebugRequest, options?: MoveOptions): Move {
    await this.#request(request, options);
    return this.#state;
  }

  #request(request: debug.DebugRequest, { signal }: MoveOptions = {}): Promise<debug.DebugAnswer> {
    return this.#connection.request(request, signal).finally(() => {
      if (this.#connection.isOpen) this.#state = this.#connection.call((wasm, handle) => wasm.debug_state(handle));
    });
  }
}
