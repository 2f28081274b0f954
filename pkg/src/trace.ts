/** What a checked kernel did on the simulator, for pictures. */
export interface Trace {
  subGroupSize: number;
  /** Banks of local memory, each 4 bytes wide, or `null` where the device's are unknown. */
  banks: number | null;
  /** The bytes that one transaction fetches from global memory. */
  transactionBytes: number;
  /** In source order, as are `lines`. */
  accesses: AccessTrace[];
  lines: LineTrace[];
  /** The first work-group's local memory at each of its barriers, and at its end. */
  snapshots: Snapshot[];
  /** Barriers past the limit on snapshots. */
  snapshotsOmitted: number;
}

/** A stretch of source. Lines and columns count from 1. */
export interface TracePlace {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** All executions of one access to local or global memory. A request is one execution by one sub-group. */
export interface AccessTrace extends TracePlace {
  space: "local" | "global";
  kind: "read" | "write" | "atomic";
  /** The variable or argument. */
  name: string;
  /** For each work-item. */
  bytes: number;
  requests: number;
  /** Bank cycles in local memory, transactions in global memory, over all requests. */
  cost: number;
  /** The cost if the same bytes were laid out in the best way. */
  idealCost: number;
  worst: AccessRequest;
}

/** One execution of an access by one sub-group. */
export interface AccessRequest {
  cost: number;
  idealCost: number;
  /** The most different words that one bank is asked for at once. 1 is no conflict, as in all of global memory. */
  ways: number;
  /** For each lane, its byte address in the group's local memory or in the buffer, or `null` if it is idle. */
  addresses: (number | null)[];
}

/** How full the sub-groups were on one source line. */
export interface LineTrace {
  file: string;
  line: number;
  /** The line's instructions, counted once for each sub-group that ran them. */
  executions: number;
  /** The mean number of lanes that took part, out of the sub-group size. */
  activeLanes: number;
}

/** A work-group's local memory at one moment. */
export interface Snapshot {
  /** The barrier, or `null` at the kernel's end. */
  barrier: TracePlace | null;
  variables: VariableSnapshot[];
}

/** One `local` variable or argument in a snapshot. */
export interface VariableSnapshot {
  name: string;
  /** Elements are read as the type that was last stored in the variable. */
  elementBytes: number;
  /** The number of elements, of which `values` may hold only the first. */
  length: number;
  /** `null` where nothing has been written, and for NaN and infinity. */
  values: (number | null)[];
  /** For each value, the local linear id of the work-item that wrote it since the barrier before. */
  writers: (number | null)[];
}
