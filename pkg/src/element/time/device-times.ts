// The predicted time of one launch on each row of the Devices table. Rows fill in one by one, while the view is on show.

import { messageOf } from "../../errors.js";
import type { Prediction, SuggestedLaunch } from "../../index.js";
import type { DeviceRow } from "../project/compare.js";
import { own } from "../project/records.js";
import type { SessionElement } from "../view.js";
import { launchAt } from "./size.js";
import { isSameSubject, subjectOf, type Subject } from "./timing.js";

/** So that typing does not start them over and over. */
const PAUSE_MS = 600;

export class DeviceTimes {
  /** What the times are for. */
  launch?: SuggestedLaunch;
  #subject?: Subject;
  #rows: DeviceRow[] = [];
  /** A string says why there is none. */
  #times = new Map<DeviceRow["choice"], Prediction | string>();
  #isBusy = false;

  constructor(private readonly host: SessionElement) {}

  of(choice: DeviceRow["choice"]): Prediction | string | undefined {
    return this.#times.get(choice);
  }

  /** Call while rendering. */
  follow(rows: DeviceRow[] = []): void {
    const shown = subjectOf(this.host.session);
    // Choosing another row changes no row's time, unless it changes the local size.
    const subject = shown && { ...shown, setup: { ...shown.setup, device: "simulator", local: this.#local(shown) } };
    const isEdit = this.#subject !== undefined;
    this.#rows = rows.filter(({ report }) => report.device.timed && report.kernels.length);
    if (!isSameSubject(subject, this.#subject)) {
      [this.#subject, this.launch] = [subject, undefined];
      this.#times.clear();
    }
    if (!this.#isBusy && this.#nextRow()) void this.#fill(isEdit && !this.launch ? PAUSE_MS : 0);
  }

  #local({ setup }: Subject): number[] | undefined {
    return setup.local ?? this.host.session.inspection?.options.local;
  }

  #nextRow(): DeviceRow | undefined {
    return this.host.isConnected && this.#subject
      ? this.#rows.find(({ choice }) => !this.#times.has(choice))
      : undefined;
  }

  async #fill(pauseMs: number): Promise<void> {
    this.#isBusy = true;
    const [{ session }, subject] = [this.host, this.#subject!];
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    let launch = this.launch && Promise.resolve(this.launch);
    for (let row = this.#nextRow(); row && subject === this.#subject; row = this.#nextRow()) {
      const device = own(session.project.profiles, row.choice ?? "") ?? row.report.device.id;
      launch ??= launchAt(subject.elements, subject.setup, subject.kernel, session.engine);
      const time = await launch.then((sized) => session.engine.predict(sized, { device })).catch(messageOf);
      const sized = await launch.catch(() => undefined);
      if (subject !== this.#subject) break;
      this.launch = sized;
      this.#times.set(row.choice, time);
      this.host.requestUpdate();
    }
    this.#isBusy = false;
    this.host.requestUpdate();
  }
}
