// Keeps the predicted time of a session's kernel current. One prediction runs at a time, and after an edit it waits for a
// pause, so that the report, which is quick, comes first.

import { messageOf } from "../../errors.js";
import type { KernelReport, Prediction, SuggestedLaunch } from "../../index.js";
import { elementsOf } from "../project/elements.js";
import type { Pin } from "../project/project.js";
import { isSame } from "../project/records.js";
import type { Session } from "../session.js";
import type { Setup } from "../setup.js";
import { launchAt } from "./size.js";

const PAUSE_MS = 500;

/** What a prediction depends on. */
export interface Subject {
  setup: Setup;
  kernel: KernelReport;
  elements: number;
}

export interface Timed extends Subject {
  launch: SuggestedLaunch;
  prediction: Prediction;
}

/** The shown kernel at the chosen size, if it is one that can be launched. */
export function subjectOf({ compiled, current, device, project, hasSource }: Session): Subject | undefined {
  if (!compiled || !current || !hasSource) return undefined;
  // A GPU that only a log names has no time, and no id by which to ask for it.
  const setup = current.device.timed || compiled.device ? { ...compiled, device } : compiled;
  return { setup, kernel: current.kernel, elements: elementsOf(project) };
}

/** Each report has a kernel object of its own, which says nothing more than its setup does. */
export const isSameSubject = (a?: Subject, b?: Subject): boolean =>
  a?.elements === b?.elements && a?.kernel.name === b?.kernel.name && isSame(a?.setup, b?.setup);

export class Timing {
  /** The newest prediction. While `isPending`, it is from before the last change. */
  result?: Timed;
  failure?: string;
  isPending = false;

  #wanted?: Subject;
  #seen: unknown[] = [];
  #timer?: ReturnType<typeof setTimeout>;
  #running = Promise.resolve();
  #seenPin?: Pin;

  private constructor(private readonly session: Session) {
    session.addEventListener("change", () => this.#follow());
    session.addEventListener("open", () => (this.result = undefined));
    this.#follow();
    // Other views may have been drawn without it.
    queueMicrotask(() => session.notify());
  }

  /** The session's timing. From the first call on, it follows every change. */
  static of(session: Session): Timing {
    return (session.timing ??= new Timing(session)) as Timing;
  }

  /** For a view that is of use without times, and so leaves the download of the predictor to the reader's choice. */
  static ifStarted(session: Session): Timing | undefined {
    return session.timing && Timing.of(session);
  }

  #follow(): void {
    const { session } = this;
    const sources = [session.inspection, elementsOf(session.project), session.pinned];
    if (sources.every((source, index) => source === this.#seen[index])) return;
    this.#seen = sources;
    const subject = session.current?.device.timed ? subjectOf(session) : undefined;
    this.#timePin(subject);
    if (isSameSubject(subject, this.#wanted)) return;
    const isEdit = this.#wanted && subject?.setup.source !== this.#wanted.setup.source;
    // Another kernel's time, or another device's, would be misread.
    const { kernel, setup } = this.result ?? {};
    if (kernel?.name !== subject?.kernel.name || setup?.device !== subject?.setup.device) this.result = undefined;
    [this.#wanted, this.isPending, this.failure] = [subject, subject !== undefined, undefined];
    clearTimeout(this.#timer);
    if (subject) this.#timer = setTimeout(() => this.#inTurn(() => this.#update(subject)), isEdit ? PAUSE_MS : 0);
  }

  #inTurn(job: () => Promise<void>): void {
    this.#running = this.#running.then(job);
  }

  async #predict(subject: Subject): Promise<Timed> {
    if (this.result && isSameSubject(this.result, subject)) return this.result;
    const [{ engine }, { setup, kernel, elements }] = [this.session, subject];
    const launch = await launchAt(elements, setup, kernel, engine);
    return { ...subject, launch, prediction: await engine.predict(launch, { device: setup.device }) };
  }

  async #update(subject: Subject): Promise<void> {
    if (subject !== this.#wanted) return;
    const outcome = await this.#predict(subject).catch(messageOf);
    if (subject !== this.#wanted) return;
    [this.result, this.failure] = typeof outcome === "string" ? [undefined, outcome] : [outcome, undefined];
    this.isPending = false;
    this.session.notify();
  }

  /** Gives a new pin its time, even if the user edits the source before that is known. */
  #timePin(subject: Subject | undefined): void {
    const { session } = this;
    const { pin } = session.project;
    if (!pin || pin === this.#seenPin || pin.time || pin.kernel !== subject?.kernel) return;
    this.#seenPin = pin;
    this.#inTurn(async () => {
      const timed = await this.#predict(subject).catch(() => {});
      const time = timed && { ms: timed.prediction.ms.value, elements: timed.elements };
      if (time && session.project.pin === pin) session.change((project) => ({ ...project, pin: { ...pin, time } }));
    });
  }
}
