// Runs a session's whole program, and makes one of its launches the session's own.

import { asExercise } from "../../exercise-rules.js";
import type { Launch, ProgramExpectation, ProgramOptions, ProgramResult } from "../../index.js";
import { wordsOf } from "../format.js";
import { setupFromLaunch } from "../launch-file.js";
import { withOption } from "../parts/options.js";
import { programOf, type Project } from "../project/project.js";
import { isSame } from "../project/records.js";
import { withSetup } from "../project/update.js";
import type { Session } from "../session.js";
import type { Setup } from "../setup.js";
import type { Printed, ProgramRun, Subject } from "./program-run.js";

/** The program gives each launch its own instance and shared memory, so it needs no options for them. */
const programOptions = (options?: string): string => withOption(withOption(options, "-shared="), "-instantiate=");

function subjectOf({ setup, project }: Session): Subject {
  const { source, fileName, includes, options, device } = setup;
  const { argv, stdin, expect } = programOf(project);
  return { source, fileName, includes, options: programOptions(options), device, argv, stdin, expect };
}

export const isCurrentRun = (session: Session, run: ProgramRun): boolean => isSame(run.setup, subjectOf(session));

/** Which launch of the program's last run the session has, unless the user has changed more than the device since. */
export function openedLaunch({ execution, setup }: Session): number | undefined {
  const { opened } = execution.program ?? {};
  return opened && isSame({ ...opened.setup, device: undefined }, { ...setup, device: undefined })
    ? opened.index
    : undefined;
}

/** A program asks about its device, so a model that the user chose is the default. */
export function prefersGpu({ execution, setup }: Session): boolean {
  return execution.programOnGpu ?? (execution.isDeviceUsual || !setup.device || setup.device === "webgpu");
}

function start({ engine }: Session, run: ProgramRun, extras: ProgramOptions): Promise<ProgramResult> {
  const { source, fileName, includes, options, device, argv, stdin } = run.setup;
  const model = device === undefined || device === "webgpu" ? "simulator" : device;
  const given = { fileName, includes, options, args: wordsOf(argv), stdin, files: includes, startTime: run.startTime };
  return engine.runProgram(source, { ...given, device: run.onGpu ? undefined : model, ...extras });
}

export function runWhole(session: Session, isCheck: boolean): Promise<void> {
  const { execution, engine } = session;
  return execution.track(isCheck ? "check-program" : "program", async ({ signal }) => {
    const setup = subjectOf(session);
    const expect = setup.expect && asExercise(setup.expect as ProgramExpectation);
    const check = isCheck || expect !== undefined;
    const onGpu = !check && prefersGpu(session) && (await engine.webgpuStatus()).available;
    signal.throwIfAborted();
    const run: ProgramRun = { setup, isCheck: check, onGpu, startTime: Date.now(), printed: [] };
    const onOutput = (text: string, stream: Printed["stream"]): void => {
      const last = run.printed.at(-1);
      if (last?.stream === stream) last.text += text;
      else run.printed.push({ stream, text });
      session.notify();
    };
    execution.program = run;
    const result = await start(session, run, { check, expect, signal, onOutput });
    signal.throwIfAborted();
    execution.program = { ...run, result };
  });
}

/** Keeping every launch's inputs would take too much memory, so the program runs again up to this one. */
export async function openLaunch(session: Session, index: number): Promise<boolean> {
  const { execution } = session;
  const run = execution.program;
  let opened: Partial<Setup> | undefined;
  await execution.track("open-launch", async ({ signal }) => {
    if (!run?.result || !isCurrentRun(session, run)) throw new Error("The program has changed. Run it again first.");
    const { captured, launches } = await start(session, run, { capture: index, signal });
    signal.throwIfAborted();
    if (!captured || launches[index]?.symbol !== run.result.launches[index]?.symbol)
      throw new Error("The program did not make that launch when it ran again.");
    const { kernel, global, local, args, memory } = setupFromLaunch(captured as Launch);
    const shared = withOption(session.setup.options, "-shared=", captured.shared ? String(captured.shared) : undefined);
    const [instance] = session.report?.kernelNames.includes(kernel ?? "") ? [] : (captured.instantiate ?? []);
    const options = instance ? withOption(shared, "-instantiate=", instance) : shared;
    opened = { kernel, options, global, local, offset: undefined, repeat: undefined, args, memory };
  });
  const changes = opened;
  if (!run || !changes) return false;
  // Arguments take their types from the kernel, so that has to be shown first.
  session.update({ kernel: changes.kernel, options: changes.options });
  await session.settled();
  session.change((project: Project) => withSetup(project, changes));
  await session.settled();
  execution.program = { ...run, opened: { index, setup: session.setup } };
  session.notify();
  return true;
}
