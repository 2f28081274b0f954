// Exit statuses, and which errors have which.

import { CL, CLError, type Diagnostic } from "clscope";

export const STATUS = { success: 0, faultyKernel: 1, badUsage: 2 } as const;
export type Status = (typeof STATUS)[keyof typeof STATUS];

export function usageError(message: string): CLError {
  return new CLError(CL.INVALID_VALUE, message);
}

export const asCLError = (thrown: unknown): CLError =>
  thrown instanceof CLError ? thrown : new CLError(CL.OUT_OF_RESOURCES, String(thrown));

/** Whether an error says only that a source has no kernel, as a header or a library has none. */
export const isNoKernel = ({ message }: Diagnostic): boolean => message.startsWith("no kernel found");

/** The error codes that blame the command line or a file's format. All others blame the kernel or its launch. */
const USAGE_CODES: number[] = [CL.INVALID_VALUE, CL.INVALID_DEVICE, CL.DEVICE_NOT_AVAILABLE, CL.INVALID_BUILD_OPTIONS];

export function statusOf(error: CLError): Status {
  return USAGE_CODES.includes(error.code) ? STATUS.badUsage : STATUS.faultyKernel;
}
