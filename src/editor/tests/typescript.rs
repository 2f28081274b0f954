//! Keeps the npm package's types for questions and answers equal to the Rust ones.

#[path = "../../../tests/support/typescript.rs"]
mod support;

use expect_test::expect_file;
use support::{Declarations, prettier};
use ts_rs::TypeVisitor;

const HEADER: &str = "// Generated from the Rust types. To refresh: UPDATE_EXPECT=1 cargo test --features typescript --test \
                      editor\n\nimport type { Diagnostic, Edit, Language, Position } from \"./data.js\";\n\n";
const DATA: &str = include_str!("../../../pkg/src/bindings/data.ts");

#[test]
fn editor_types_are_current() {
    let mut types = Declarations::default();
    types.visit::<clscope_editor::Question>();
    types.visit::<clscope_editor::Answer>();
    types.0.retain(|name, _| !DATA.contains(&format!("export type {name} =")));
    let declarations: String = types.0.into_values().collect();
    expect_file!["../../../pkg/src/bindings/editor.ts"].assert_eq(&prettier(&format!("{HEADER}{declarations}")));
}
