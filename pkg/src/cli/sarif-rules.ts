// The rules of a SARIF log: one for each kind of finding, and those for what else a check can say.

import type { FindingKind, Severity } from "clscope";

export type RuleId =
  FindingKind | "compile-error" | "compile-warning" | "failed-run" | "failed-expectation" | "not-checked";

export const RULES: Record<RuleId, [level: Severity, title: string, description: string, help: string]> = {
  "out-of-bounds": [
    "error",
    "Access out of bounds",
    "An access leaves the buffer, variable or image that its pointer or index belongs to.",
    "Test the index against the length. A range that is rounded up to whole groups has extra work-items.",
  ],
  "data-race": [
    "error",
    "Data race",
    "Two work-items touch the same memory, one of them writes, and nothing orders them.",
    "Within a group, put a barrier between the accesses. Between groups, use an atomic, a second buffer or a second kernel.",
  ],
  "barrier-divergence": [
    "error",
    "Divergent barrier",
    "Only some of the work-items reach a barrier, or a function that needs them all.",
    "Move the call out of the branch or the loop that parts the work-items, and do not return before it.",
  ],
  uninitialized: [
    "error",
    "Use of an undefined value",
    "A value that nothing has written decides a branch or an address, or reaches the output.",
    "Write the memory on every path before it is read. Local memory does not start as zeros.",
  ],
  misaligned: [
    "error",
    "Misaligned access",
    "An address is not a multiple of its type's alignment. Most GPUs fault on it.",
    "Align the data, or read it in smaller pieces, as `vload4` does.",
  ],
  "async-copy": [
    "error",
    "Misused asynchronous copy",
    "An asynchronous copy is not awaited once, or its memory is used before the wait.",
    "Have all work-items start the copy with the same arguments, and wait for its event before touching its memory.",
  ],
  "undefined-behaviour": [
    "error",
    "Undefined behaviour",
    "The program does something whose result the language leaves open, such as dividing an integer by zero.",
    "The message names the rule that is broken. GPUs may differ in what they then do.",
  ],
  "bank-conflict": [
    "note",
    "Bank conflict",
    "Work-items of one wave use different words in the same bank of local memory, which costs time.",
    "Pad each row by one element, or let neighbouring work-items use neighbouring words.",
  ],
  uncoalesced: [
    "note",
    "Uncoalesced access",
    "A wave's accesses to global memory take many more transactions than their bytes need.",
    "Let neighbouring work-items use neighbouring elements, if need be through a tile in local memory.",
  ],
  "invalid-pointer": [
    "error",
    "Pointer to the wrong memory",
    "A kernel follows a host pointer, the host follows a device pointer, or memory is freed by the wrong function.",
    "Copy the data with `cudaMemcpy`, or allocate it as managed memory.",
  ],
  "invalid-copy": [
    "error",
    "Invalid copy",
    "A copy's direction does not fit its pointers, or its pitch is less than its width.",
    "The destination comes first, then the source, and the direction must name their memories.",
  ],
  "use-after-free": [
    "error",
    "Use after free",
    "Freed memory is used, passed to a kernel or freed again.",
    "Free the memory once, after its last use.",
  ],
  unawaited: [
    "error",
    "Missing synchronisation",
    "The host touches memory that the GPU may still be using, or ends before a kernel's text is printed.",
    "Wait for the stream or the device first.",
  ],
  "failed-launch": [
    "error",
    "Unnoticed failure of a launch",
    "A launch does not start, and the program never asks for the error.",
    "Correct the launch, and test `cudaGetLastError` after it.",
  ],
  leak: ["warning", "Memory leak", "Memory is never freed.", "Free it before the program ends."],
  "compile-error": [
    "error",
    "Compile error",
    "The source or its project file has an error, or the kernel cannot be launched.",
    "Correct the line. Macros and include folders that the source needs go in clscope.json.",
  ],
  "compile-warning": [
    "warning",
    "Warning",
    "The compiler or the run has something to say of code that is valid.",
    "Read the message. The build option -w drops the compiler's warnings.",
  ],
  "failed-run": [
    "error",
    "Failed run",
    "A launch stopped early, or a program ended with a status other than 0.",
    "Run `clscope check` on the file alone to see its output.",
  ],
  "failed-expectation": [
    "error",
    "Failed expectation",
    "A launch's result is not what its `expect` states.",
    "Correct the kernel or the expectation.",
  ],
  "not-checked": [
    "error",
    "Not checked",
    "A file could not be read or launched, or its check did not end in time.",
    "The message says why. A launch file gives a kernel its real sizes and arguments.",
  ],
};
