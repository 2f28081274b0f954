// Errors that arise on this side of the wasm boundary.

import { CL } from "./objects/constants.js";
import { CLError } from "./objects/error.js";

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function invalidValue(message: string): CLError {
  return new CLError(CL.INVALID_VALUE, message);
}
