// Events, and waiting for them.

import { CL } from "../bindings/constants.js";
import type { KernelOutput } from "../bindings/data.js";
import { CLError, invalidValue, toCLError } from "../errors.js";
import { CLObject, requireFunction, type Kind } from "./object.js";
import { deferred } from "./runtime.js";

/** The progress and the outcome of one command. */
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
    this.wasm.on_event_status(
      this.handle,
      status,
      deferred((reached: number) => callback(this, reached)),
    );
  }

  /** Why the status is negative, or `null` if it is not. */
  getError(): CLError | null {
    return toCLError(this.wasm.event_failure(this.handle)) as CLError | null;
  }

  /** `null` unless it is the event of a kernel that has ended. */
  getOutput(): KernelOutput | null {
    return this.wasm.kernel_output(this.handle);
  }

  /** Makes the command fail instead of running. A long kernel that has started stops too, on WebGPU after a slice. */
  cancel(): void {
    this.wasm.cancel_command(this.handle);
  }

  /** `waitForEvents([this])` */
  wait(): Promise<void> {
    return waitForEvents([this]);
  }
}

/** An event that the application completes, to hold back the commands that wait for it. */
export class CLUserEvent extends CLEvent {
  /** `CL.COMPLETE`, or a negative number, which fails the commands that wait for it. */
  setStatus(status: number): void {
    this.wasm.set_user_event_status(this.handle, status);
  }
}

/** Resolves when all have completed. Rejects if one has failed, or an earlier command of its queue has. */
export async function waitForEvents(given: readonly CLEvent[]): Promise<void> {
  const events = [given ?? []].flat();
  const [first] = events;
  if (events.length === 0) throw invalidValue("name at least one event to wait for");
  if (!(first instanceof CLObject)) throw new CLError(CL.INVALID_EVENT, "expected an array of events");
  const { runtime } = first;
  const failure = await runtime.promise((resolve) => runtime.wasm.wait_for_events(first.handlesOf(events), resolve));
  if (failure) throw toCLError(failure);
}
