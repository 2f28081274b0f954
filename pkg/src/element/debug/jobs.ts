// The debugger's calls to the core, which takes one at a time. The one under way has progress, and can be cancelled.

/** A job that is done by then shows no progress, so that stepping does not flicker. */
const SLOW_MS = 250;

export interface Job {
  /** A `run` can be paused on its way. A `search` has one place to arrive at. A `read` leaves the moment as it is. */
  kind: "start" | "run" | "search" | "read";
  /** Such as "Running". */
  label: string;
  /** From 0 to 1. */
  progress: number;
  isSlow: boolean;
  controller: AbortController;
}

export class Jobs {
  current?: Job;
  #queue = Promise.resolve();

  constructor(private readonly notify: () => void) {}

  /** For work that is too quick to be shown as a job. It must not reject. */
  inTurn(work: () => Promise<void>): Promise<void> {
    return (this.#queue = this.#queue.then(work));
  }

  perform(kind: Job["kind"], label: string, work: (signal: AbortSignal, job: Job) => Promise<void>): Promise<void> {
    return this.inTurn(async () => {
      const job: Job = (this.current = { kind, label, progress: 0, isSlow: false, controller: new AbortController() });
      const timer = setTimeout(() => {
        job.isSlow = true;
        this.notify();
      }, SLOW_MS);
      await work(job.controller.signal, job);
      clearTimeout(timer);
      this.current = undefined;
      this.notify();
    });
  }

  readonly onProgress = (progress: number): void => {
    if (this.current) this.current.progress = progress;
    if (this.current?.isSlow) this.notify();
  };

  /** Resolves once all is done, with the work that this has added in turn. */
  async settled(): Promise<void> {
    for (let seen; seen !== this.#queue;) await (seen = this.#queue);
  }
}
