// The runtime inside one wasm instance: polling it, and the one wrapper of each of its objects.

import { TURN_MS, afterEvents } from "../turns.js";
import type { Core, FullExports, SimulatorExports } from "../wasm/core.js";

/** The JavaScript object that stands for one of the core's handles. */
interface Wrapper {
  readonly kind: string;
}

export class Runtime<Exports extends SimulatorExports = FullExports> {
  static readonly #all = new WeakMap<object, Runtime<SimulatorExports>>();

  readonly platform: number;
  readonly #wrappers = new Map<number, WeakRef<Wrapper>>();
  readonly #dropped = new FinalizationRegistry<number>((handle) => this.#collect(handle));
  readonly #watchers = new Set<() => void>();
  #isPollDue = false;

  static of<Exports extends SimulatorExports>(core: Core<Exports>): Runtime<Exports> {
    if (!Runtime.#all.has(core)) Runtime.#all.set(core, new Runtime(core));
    return Runtime.#all.get(core) as Runtime<Exports>;
  }

  private constructor(readonly core: Core<Exports>) {
    this.platform = core.wasm.open_platform(() => this.#wake());
  }

  get wasm(): Exports {
    return this.core.wasm;
  }

  /** Records the wrapper of a handle. When JavaScript drops it, the application's references go too. */
  adopt(handle: number, wrapper: Wrapper): void {
    // No query returns an event, and a stream of launches makes thousands.
    if (wrapper.kind !== "event") this.#wrappers.set(handle, new WeakRef(wrapper));
    this.#dropped.register(wrapper, handle);
  }

  wrapperOf(handle: number): Wrapper | undefined {
    return this.#wrappers.get(handle)?.deref();
  }

  /** Calls `watcher` after each turn of polling. Returns how to stop. */
  watch(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    this.#wake();
    return () => void this.#watchers.delete(watcher);
  }

  /** A promise that a trap rejects, since nothing would settle it after one. */
  async promise<T>(start: (resolve: (value: T) => void, reject: (reason: unknown) => void) => void): Promise<T> {
    let stopListening = (): void => {};
    try {
      return await new Promise<T>((resolve, reject) => {
        stopListening = this.core.onFailure(reject);
        start(resolve, reject);
      });
    } finally {
      stopListening();
    }
  }

  #collect(handle: number): void {
    // A query may have made a new wrapper since the old one became unreachable.
    if (this.wrapperOf(handle) || this.core.failure) return;
    this.#wrappers.delete(handle);
    this.wasm.forget(handle);
  }

  /** Wasm is usually on the stack here, so the poll must wait. Commands that are enqueued together then go as one. */
  #wake(schedule: (task: () => void) => void = queueMicrotask): void {
    if (this.#isPollDue) return;
    this.#isPollDue = true;
    schedule(() => this.#turn());
  }

  #turn(): void {
    const deadline = performance.now() + TURN_MS;
    let isBusy: boolean;
    try {
      do isBusy = this.wasm.poll();
      while (isBusy && performance.now() < deadline);
    } catch (error) {
      if (this.core.failure) return;
      throw error;
    } finally {
      this.#isPollDue = false;
    }
    if (isBusy) this.#wake(afterEvents);
    this.#watchers.forEach((watcher) => watcher());
  }
}

/** The application's `callback`, made safe to give to wasm: it runs later, and may throw or call back in. */
export function deferred<Argument>(callback: (argument: Argument) => void): (argument: Argument) => void {
  return (argument) => queueMicrotask(() => callback(argument));
}
