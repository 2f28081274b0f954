// Calls the functions of a driver's library.

import koffi from "koffi";

export type Call = (...parameters: unknown[]) => unknown;

const TYPES: Record<string, string> = { h: "uintptr_t", p: "void *", s: "str", S: "str *", u: "uint32_t", z: "size_t" };

/**
 * A signature has a letter for each parameter: `h` handle, `p` pointer, `s` string, `S` strings, `u` 32 bits, and `z`
 * size_t or a 64-bit field. A function whose name starts with `Create` gives a handle, and any other a status.
 */
export function declare<Name extends string>(
  path: string,
  prefix: string,
  signatures: Record<Name, string>,
): Record<Name, Call> {
  const library = koffi.load(path);
  const functions = Object.entries<string>(signatures).map(([name, letters]) => {
    const parameters = [...letters].map((letter) => TYPES[letter] ?? letter);
    return [name, library.func(prefix + name, name.startsWith("Create") ? "uintptr_t" : "int32_t", parameters)];
  });
  return Object.fromEntries(functions) as Record<Name, Call>;
}
