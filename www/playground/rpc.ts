// The messages between the page and its worker.

import type { Engine } from "clscope/element";

export type Request = { id: number; call: keyof Engine; args: unknown[] } | { id: number; abort: true };

/** `lock` names a lock that the worker holds for as long as it lives. */
export type Reply =
  | { lock: string }
  | { id: number; value: unknown }
  | { id: number; error: { name: string; message: string } }
  | { id: number; progress: number };

/** The calls whose second argument takes a `signal` and `onProgress`, neither of which can be sent. */
export const isLaunch = (call: keyof Engine): boolean => call === "run" || call === "check";
