// Generated from the Rust types. To refresh: UPDATE_EXPECT=1 cargo test --features typescript --test typescript

import type { Language, Position } from "./data.js";

/**
 * A variable's value. Vectors, matrices and arrays are arrays, and structs are objects. A pointer is `{ buffer, index }`.
 * A 64-bit integer is a bigint if a number cannot hold it. Null has not been written, and a string names what has no value
 * to show, such as a sampler.
 */
export type PlainValue = number | bigint | boolean | string | null | PlainValue[] | { [member: string]: PlainValue };

/**
 * The lines of a file on which a statement begins.
 */
export type BreakableLines = { file: string; lines: Array<number> };

/**
 * A breakpoint, or with `log`, a log point.
 */
export type Breakpoint = {
  line: number;
  /**
   * The default is the main file.
   */
  file?: string;
  /**
   * An expression that must be true.
   */
  condition?: string;
  /**
   * Prints this in place of stopping: a text with expressions in braces, or else a list of expressions.
   */
  log?: string;
  /**
   * Stops for any work-item of this group or a later one, and chooses it. By default only the chosen one counts.
   */
  anyWorkItem?: boolean;
};

/**
 * Where a breakpoint has been put.
 */
export type BreakpointStatus = {
  file: string;
  /**
   * If its own line has no statement, that of the next one in the function. Null if there is none.
   */
  line: number | null;
  /**
   * Why it does nothing.
   */
  error: string | null;
};

/**
 * A branch at which the group's lanes went different ways.
 */
export type DebugBranch = {
  position: Position;
  /**
   * The first line of its source.
   */
  text: string;
  /**
   * How many lanes it keeps away.
   */
  lanes: number;
};

/**
 * Dispatches in a row of one kernel over one range: a step of the launch, with its repeats.
 */
export type DebugDispatch = {
  kernel: string;
  global: Array<number>;
  local: Array<number>;
  offset: Array<number>;
  repeat: number;
  /**
   * The index of the first of them.
   */
  first: number;
};

/**
 * A call of one of the user's functions, and the statement that it has reached.
 */
export type DebugFrame = { function: string; position: Position };

/**
 * The expression that ends at a place in the source.
 */
export type DebugHover = {
  expression: string;
  position: Position;
  /**
   * The call in which to evaluate it.
   */
  frame: number;
};

/**
 * A name or an index.
 */
export type DebugKey = number | string;

/**
 * One lane of the group.
 */
export type DebugLane = {
  workItem: Array<number>;
  status: DebugLaneStatus;
  /**
   * Its latest statement.
   */
  position: Position | null;
  /**
   * The index of the branch that parted it from the active lanes.
   */
  branch: number | null;
};

/**
 * A `waiting` lane is a CUDA thread at a barrier or a `_sync` function, or one whose turn has yet to come after one.
 */
export type DebugLaneStatus = "active" | "parted" | "waiting" | "returned";

/**
 * A point in the execution of a launch. It holds in any session on the same launch and device.
 */
export type DebugMoment = {
  dispatch: number;
  workItem: Array<number>;
  /**
   * The steps that the work-item's group has taken.
   */
  time: number;
};

/**
 * A part of a long list.
 */
export type DebugRange = { start?: number; count?: number };

/**
 * Why a debug session has stopped.
 */
export type DebugReason =
  | "entry"
  | "step"
  | "breakpoint"
  | "line"
  | "barrier"
  | "finding"
  | "store"
  | "selected"
  | "paused"
  | "ended"
  | "fault";

/**
 * Variables of one kind.
 */
export type DebugScope = {
  name: "Locals" | "Parameters" | "Shared" | "Globals" | "Constants";
  variables: Array<DebugVariable>;
};

/**
 * An address space.
 */
export type DebugSpace = "private" | "local" | "global" | "constant";

/**
 * Where a debug session has stopped, and why.
 */
export type DebugState = {
  reason: DebugReason;
  /**
   * The statement that the work-item is about to execute. Null once it has ended its last dispatch.
   */
  position: Position | null;
  /**
   * The access of a finding or a store, or what failed.
   */
  focus: Position | null;
  /**
   * The text of a finding, of a fault, or of the error in a breakpoint's condition.
   */
  message: string | null;
  /**
   * The index of the breakpoint that stopped the move.
   */
  breakpoint: number | null;
  /**
   * The chosen work-item's global id. This and the four that follow are as long as the launch has dimensions.
   */
  workItem: Array<number>;
  localId: Array<number>;
  groupId: Array<number>;
  localSize: Array<number>;
  groupCount: Array<number>;
  /**
   * The work-item's index in its group, with the first dimension fastest.
   */
  lane: number;
  subGroupSize: number;
  /**
   * False if the work-item waits elsewhere or has returned. `position` is then its last statement.
   */
  isActive: boolean;
  kernel: string;
  language: Language;
  /**
   * Which of the launch's steps and repeats this is, from 0.
   */
  dispatch: number;
  dispatchCount: number;
  /**
   * The innermost call is first.
   */
  stack: Array<DebugFrame>;
  canGoBack: boolean;
  /**
   * What `goTo` takes to come back here.
   */
  moment: DebugMoment;
};

/**
 * A variable, a part of one, or the value of an expression.
 */
export type DebugVariable = {
  name: string;
  /**
   * As the language spells it.
   */
  type: string;
  /**
   * The value, cut short if it is long. `unset` stands for what has not been written.
   */
  text: string;
  /**
   * Null for a value that is in no memory.
   */
  space: DebugSpace | null;
  /**
   * How many elements, fields or components `children` gives.
   */
  childCount: number;
  /**
   * An expression that names it.
   */
  path: string;
};

/**
 * Whose variables to read.
 */
export type DebugWhere = {
  /**
   * One of the same group. The default is the chosen one.
   */
  workItem?: Array<number>;
  /**
   * An index into the stack. The default is 0, the innermost call.
   */
  frame?: number;
};

/**
 * An element or a pixel.
 */
export type ElementChoice = {
  /**
   * A key or an index of the result's `args`, a key of its `buffers`, or a name that `memories` gives.
   */
  buffer: DebugKey;
  /**
   * An index into the result's `data`, or into the array that ends it. For the last store before now, and in what
   * is no result, an element as `memory` counts them.
   */
  index?: number;
  /**
   * The fields and indices that lead to a part of the element.
   */
  member?: Array<DebugKey>;
  /**
   * The coordinates in an image, in place of `index`.
   */
  pixel?: Array<number>;
};

/**
 * Which lanes of the group take part in the current statement, and what keeps the others away.
 */
export type GroupLanes = { lanes: Array<DebugLane>; branches: Array<DebugBranch> };

/**
 * One expression in each lane of the group.
 */
export type GroupValues = {
  type: string;
  /**
   * Null where the lane has no such value.
   */
  texts: Array<string | null>;
  /**
   * Null unless the value is one number.
   */
  numbers: Array<number | null>;
};

/**
 * What a log point has printed for one work-item.
 */
export type LogLine = { file: string; line: number; dispatch: number; workItem: Array<number>; text: string };

/**
 * Some elements of a memory, from `start` on.
 */
export type MemoryContents = {
  start: number;
  texts: Array<string>;
  /**
   * Null unless the element is one number.
   */
  numbers: Array<number | null>;
  /**
   * The last write to any part of each element. Null if there has been none.
   */
  writers: Array<MemoryWriter | null>;
  /**
   * If false, earlier groups ran unobserved, and a null writer may be one of them. `findWriters` finds out.
   */
  writersKnown: boolean;
  name: string;
  space: "local" | "global" | "constant";
  /**
   * That of an element.
   */
  type: string;
  length: number;
  /**
   * The length of each axis, outermost first.
   */
  shape: Array<number>;
};

/**
 * A buffer, an image, or a variable outside private memory.
 */
export type MemoryDescription = {
  name: string;
  space: "local" | "global" | "constant";
  /**
   * That of an element.
   */
  type: string;
  length: number;
  /**
   * The length of each axis, outermost first.
   */
  shape: Array<number>;
};

/**
 * A write to memory.
 */
export type MemoryWriter = { workItem: Array<number>; dispatch: number; position: Position };
