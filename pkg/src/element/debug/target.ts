// Which launch the debugger steps through, and how it gets from the first statement to where it was asked to open.

import { messageOf } from "../../errors.js";
import type { BreakpointStatus, SuggestedLaunch } from "../../index.js";
import { isCurrentRun, openedLaunch, openLaunch, runWhole } from "../program/runner.js";
import { choicesOf } from "../project/project.js";
import { trimmed } from "../range.js";
import type { Session } from "../session.js";
import type { Setup } from "../setup.js";
import { launchOf } from "../suggestion.js";
import { enabledBreakpoints } from "./breakpoints.js";
import type { DebugRequest, ResultElement, Stepper } from "./hooks.js";

export interface Target {
  /** What the launch was made from. Values are shown only while the session still has it. */
  setup: Setup;
  launch: SuggestedLaunch;
  device: Setup["device"];
}

/** Makes a launch of the whole program the session's own: `index`, or else the shown kernel's first. */
async function useProgramLaunch(session: Session, index: number | undefined, signal: AbortSignal): Promise<void> {
  const { execution } = session;
  const opened = openedLaunch(session);
  // Sizes that no launch of the program left behind are the user's own, or an embed's.
  const hasOwnSizes = choicesOf(session.project).global && !execution.program?.opened;
  if (index === undefined ? opened !== undefined || hasOwnSizes : opened === index) return;

  signal.addEventListener("abort", () => execution.cancel());
  const earlier = execution.program;
  if (!earlier?.result || !isCurrentRun(session, earlier)) await runWhole(session, false);
  signal.throwIfAborted();
  const launches = execution.program?.result?.launches;
  if (!launches) throw new Error(`The program did not run. ${execution.failure?.message ?? ""}`);
  const isShown = (at: number): boolean => launches[at]?.kernel === session.current?.kernel.name;
  const chosen = index ?? [earlier?.opened?.index ?? 0, ...launches.keys()].find(isShown);
  // A kernel that the program never launches gets a suggested launch.
  if (chosen !== undefined && !(await openLaunch(session, chosen)))
    throw new Error(execution.failure?.message ?? "The launch was not opened.");
}

/** A program's launch has three dimensions, which would make thread 4 of a row (4, 0, 0). CUDA cannot tell the difference. */
function withUsedAxes(launch: SuggestedLaunch): SuggestedLaunch {
  const global = trimmed(launch.global);
  return { ...launch, global, local: launch.local.slice(0, global.length) };
}

export function hasWorkItem({ global, offset }: SuggestedLaunch, workItem: number[]): boolean {
  return [0, 1, 2].every((axis) => {
    const index = (workItem[axis] ?? 0) - (offset?.[axis] ?? 0);
    return index >= 0 && index < (global[axis] ?? 1);
  });
}

export async function targetOf(session: Session, request: DebugRequest, signal: AbortSignal): Promise<Target> {
  await session.settled();
  const isOfResult = (request.finding || request.element || request.fault) && request.programLaunch === undefined;
  if (session.hasMain && !session.stale && !isOfResult) await useProgramLaunch(session, request.programLaunch, signal);
  const { subject, device } = await session.execution.prepare();
  const { setup, kernel } = subject;
  const { changes } = request;
  const launch = changes ? await launchOf({ ...setup, ...changes }, kernel, session.engine) : subject.launch;
  signal.throwIfAborted();
  const isCuda = session.report?.language === "cuda";
  return {
    setup,
    launch: isCuda ? withUsedAxes(launch) : launch,
    device: changes?.device === setup.device ? device : (changes?.device ?? device),
  };
}

/** `request` with the finding that its `fault` asks for, if the launch has one. */
export async function withFault(
  session: Session,
  request: DebugRequest,
  { launch, device }: Target,
  signal: AbortSignal,
): Promise<DebugRequest> {
  if (!request.fault) return request;
  const { findings } = await session.engine.check(launch, { device, signal });
  return { ...request, finding: findings.find(({ severity }) => severity === "error") };
}

export async function toStore(stepper: Stepper, { choice, label }: ResultElement, signal: AbortSignal): Promise<void> {
  try {
    await stepper.goToStore(choice, { signal });
  } catch (cause) {
    throw new Error(`No store of \`${label}\` was found: ${messageOf(cause)}.`, { cause });
  }
}

/** Runs a new session to its first breakpoint. With none, or with one on the first statement, it stays there. */
export async function toFirstBreakpoint(
  session: Session,
  stepper: Stepper,
  statuses: BreakpointStatus[],
  signal: AbortSignal,
): Promise<void> {
  const { position, workItem } = await stepper.state;
  const stopping = enabledBreakpoints(session.project)
    .map((breakpoint, index) => ({ ...breakpoint, ...statuses[index]! }))
    .filter(({ log, line }) => !log && line !== null);
  for (const { file, line, condition, anyWorkItem, error } of stopping) {
    if (error) return;
    if (file !== position?.file || line !== position.line) continue;
    if (!condition) return;
    const [{ lanes }, { numbers }] = await Promise.all([stepper.lanes(), stepper.across(condition)]);
    const holders = lanes.filter((_, lane) => numbers[lane]).map((lane) => lane.workItem);
    if (holders.some((holder) => String(holder) === String(workItem))) return;
    if (anyWorkItem && holders[0]) return void (await stepper.select(holders[0]));
  }
  if (stopping.length) await stepper.continue({ signal });
}
