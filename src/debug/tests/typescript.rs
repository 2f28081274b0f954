//! Keeps the npm package's types for the debugger equal to the Rust ones. The debugger itself is tested through that
//! package, in `tests/node/debug-*.test.mjs`.

#[path = "../../../tests/support/typescript.rs"]
mod support;

use clscope_debug::*;
use expect_test::expect_file;
use support::{Declarations, prettier};
use ts_rs::TypeVisitor;

const HEADER: &str = r#"// Generated from the Rust types. To refresh: UPDATE_EXPECT=1 cargo test --features typescript --test typescript

import type { Language, Position } from "./data.js";

/**
 * A variable's value. Vectors, matrices and arrays are arrays, and structs are objects. A pointer is `{ buffer, index }`.
 * A 64-bit integer is a bigint if a number cannot hold it. Null has not been written, and a string names what has no value
 * to show, such as a sampler.
 */
export type PlainValue = number | bigint | boolean | string | null | PlainValue[] | { [member: string]: PlainValue };

"#;

#[test]
fn debugger_types_are_current() {
    let mut types = Declarations::default();
    types.visit::<State>();
    types.visit::<DispatchRun>();
    types.visit::<Breakpoint>();
    types.visit::<BreakpointStatus>();
    types.visit::<FileLines>();
    types.visit::<LogLine>();
    types.visit::<Where>();
    types.visit::<Slice>();
    types.visit::<Scope>();
    types.visit::<Hover>();
    types.visit::<GroupValues>();
    types.visit::<GroupLanes>();
    types.visit::<MemoryDescription>();
    types.visit::<MemoryContents>();
    types.visit::<ElementChoice>();
    types.0.retain(|name, _| !["Language", "Position"].contains(&name.as_str()));
    let declarations: String = types.0.into_values().collect();
    expect_file!["../../../pkg/src/bindings/debug.ts"].assert_eq(&prettier(&format!("{HEADER}{declarations}")));
}
