// `--timeout`.

import { CL, CLError } from "clscope";

/** The longest that a timer can wait. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export const timeoutSignal = (seconds: number | undefined): AbortSignal | undefined =>
  seconds === undefined ? undefined : AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), MAX_TIMEOUT_MS));

/** Gives `work` a signal that aborts after `seconds`. `what` names the work in the error. */
export async function withTimeout<Result>(
  seconds: number | undefined,
  what: string,
  work: (signal: AbortSignal | undefined) => Promise<Result>,
): Promise<Result> {
  const signal = timeoutSignal(seconds);
  return work(signal).catch((error: unknown) => {
    throw signal?.aborted ? new CLError(CL.OUT_OF_RESOURCES, `the ${what} did not finish in ${seconds} s`) : error;
  });
}
