// The error that every call throws.

import { CODES } from "./bindings/error-codes.js";
import type { Diagnostic } from "./bindings/data.js";

/** A failed call: OpenCL's error code, and a message that says what to change. */
export class CLError extends Error {
  /** The code, such as `CL.INVALID_KERNEL` (-48). */
  readonly code: number;
  /** The code's name in C, such as `"CL_INVALID_KERNEL"`. */
  override readonly name: string;
  /** The places in the source that explain a failed build or launch. Otherwise empty. */
  readonly diagnostics: Diagnostic[];

  constructor(code: number, message: string, diagnostics: Diagnostic[] = []) {
    super(message);
    this.code = code;
    this.name = `CL_${Object.entries(CODES).find(([, value]) => value === code)?.[0] ?? "ERROR"}`;
    this.diagnostics = diagnostics;
  }

  /** The error as plain data, for `JSON.stringify` and `postMessage`. */
  toJSON(): { code: number; name: string; message: string; diagnostics: Diagnostic[] } {
    return { code: this.code, name: this.name, message: this.message, diagnostics: this.diagnostics };
  }
}

/** Turns the core's plain `{ name, message, diagnostics }` into a {@link CLError}, and leaves anything else as it is. */
export function toCLError(thrown: unknown): unknown {
  if (thrown instanceof Error || typeof thrown !== "object" || thrown === null) return thrown;
  const { name = "", message = "", diagnostics } = thrown as Partial<CLError>;
  const code = (CODES as Record<string, number>)[name.replace(/^CL_/, "")];
  return code === undefined ? thrown : new CLError(code, message, diagnostics);
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function invalidValue(message: string): CLError {
  return new CLError(CODES.INVALID_VALUE, message);
}
