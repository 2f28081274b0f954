//! Keeps the npm package's types for a program's result equal to the Rust ones.

#[path = "../../../tests/support/typescript.rs"]
mod support;

use std::collections::BTreeSet;

use expect_test::expect_file;
use support::{Declarations, prettier};
use ts_rs::TypeVisitor;

const HEADER: &str = "// Generated from the Rust types. To refresh: UPDATE_EXPECT=1 cargo test --features typescript \
                      --test typescript\n\nimport type { NamedLaunch } from \"../derived-types.js\";\n";

/// The other generated files, which declare the types that a launch's result has too.
const OTHERS: [(&str, &str); 2] = [
    ("data", include_str!("../../../pkg/src/bindings/data.ts")),
    ("launch", include_str!("../../../pkg/src/bindings/launch.ts")),
];

#[test]
fn program_types_are_current() {
    let declares = |file: &str, name: &str| file.contains(&format!("export type {name} ="));
    let mut types = Declarations::default();
    types.visit::<clscope_host::Outcome>();
    types.0.retain(|name, _| OTHERS.iter().all(|(_, file)| !declares(file, name)));
    let declarations: String = types.0.into_values().collect();
    let code = declarations.lines().filter(|line| !line.trim_start().starts_with(['*', '/']));
    let words: BTreeSet<_> = code.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric())).collect();
    let imports = OTHERS.map(|(module, file)| {
        let used: Vec<_> = words.iter().copied().filter(|word| declares(file, word)).collect();
        format!("import type {{ {} }} from \"./{module}.js\";\n", used.join(", "))
    });
    let text = format!("{HEADER}{}\n{declarations}", imports.concat());
    expect_file!["../../../pkg/src/bindings/program.ts"].assert_eq(&prettier(&text));
}
