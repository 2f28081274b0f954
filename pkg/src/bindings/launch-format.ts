// Generated from the Rust types. To refresh: UPDATE_EXPECT=1 cargo test --features typescript --test typescript

export const LAUNCH_VERSION = 1;

/** Every field that a launch may have. */
export const LAUNCH_FIELDS = [
  "source",
  "file",
  "fileName",
  "language",
  "options",
  "includes",
  "link",
  "overrides",
  "instantiate",
  "shared",
  "buffers",
  "variables",
  "steps",
  "kernel",
  "global",
  "local",
  "grid",
  "block",
  "offset",
  "args",
  "repeat",
  "version",
  "about",
  "$schema",
  "expect",
  "guessed",
  "needs",
  "tune",
];

/** The keys of which an `expect` needs at least one. */
export const EXPECT_FIELDS = ["args", "printf", "stdout", "findings", "clean", "budget", "reference", "inputs"];
