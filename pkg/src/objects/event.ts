// Events, and waiting for them.

import { invalidValue } from "../errors.js";
import type { Diagnostic } from "../report.js";
import type { Trace } from "../trace.js";
import { CL } from "./constants.js";
import { CLError, toCLError } from "./error.js";
import type { Finding } from "./launch.js";
import { CLObject, requireFunction, type Kind } from "./object.js";
import { deferred } from "./runtime.js";

/** What a kernel leaves besides its memory. */
export interface KernelOutput {
  printf: string;
  /** Warnings and notes about this run. */
  diagnostics: Diagnostic[];
  /** Empty unless the context has `onFinding`. */
  findings: Finding[];
  trace?: Trace;
}

export class CLEvent extends CLObject {
  /** @internal */
  get kind(): Kind {
    return "event";
  }

  /** A time in nanoseconds, such as `CL.PROFILING_COMMAND_END`. The queue needs `CL.QUEUE_PROFILING_ENABLE`. */
  getProfilingInfo(name: number): number {
    return this.ask("profiling", name);
  }

  /** Calls back once the command has reached `status`, with that status, or with a negative one if it has failed. */
  setCallback(status: number, callback: (event: this, status: number) => void): void {
    requireFunction(callback);
    this.call(
      "on_event_status",
      status,
      deferred((reached: number) => callback(this, reached)),
    );
  }

  /** Why the status is negative, or `null` if it is not. */
  getError(): CLError | null {
    return toCLError(this.call("event_failure")) as CLError | null;
  }

  /** `null` unless it is the event of a kernel that has ended. */
  getOutput(): KernelOutput | null {
    return this.call("kernel_output");
  }

  /** Makes the command fail instead of running. A long kernel that has started stops too, on WebGPU after a slice. */
  cancel(): void {
    this.call("cancel_command");
  }

  /** `waitForEvents([this])` */
  wait(): Promise<void> {
    return waitForEvents([this]);
  }
}

export class CLUserEvent extends CLEvent {
  /** `CL.COMPLETE`, or a negative number, which fails the commands that wait for it. */
  setStatus(status: number): void {
    this.call("set_user_event_status", status);
  }
}

/** Resolves when all have completed. Rejects if one has failed, or an earlier command of its queue has. */
export async function waitForEvents(given: readonly CLEvent[]): Promise<void> {
  const events = [given ?? []].flat();
  const [first] = events;
  if (events.length === 0) throw invalidValue("name at least one event to wait for");
  if (!(first instanceof CLObject)) throw new CLError(CL.INVALID_EVENT, "expected an array of events");
  const { runtime } = first;
  const failure = await runtime.promise((resolve) => runtime.call("wait_for_events", first.handlesOf(events), resolve));
  if (failure) throw toCLError(failure);
}
