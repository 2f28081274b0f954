//! Writing TypeScript's declarations of Rust types.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use ts_rs::{Config, TS, TypeVisitor};

/// The declarations of some types and of all the types within them, by name.
#[derive(Default)]
pub struct Declarations(pub BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only a type that derives `TS` has a declaration. Others, such as `Vec`, are spelt out where they are used.
        if T::output_path().is_none() {
            return;
        }
        let config = Config::new().with_large_int("number");
        let declaration = format!("{}export {}\n\n", T::docs().unwrap_or_default(), T::decl(&config));
        match self.0.insert(T::ident(&config), declaration.clone()) {
            Some(earlier) => assert_eq!(earlier, declaration, "two types have the same name in TypeScript"),
            None => T::visit_dependencies(self),
        }
    }
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().find(|folder| folder.join("package.json").exists()).unwrap()
}

pub fn prettier(text: &str) -> String {
    let mut process = Command::new("node")
        .args(["node_modules/prettier/bin/prettier.cjs", "--stdin-filepath=types.ts"])
        .current_dir(repository())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("Node is installed");
    process.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = process.wait_with_output().unwrap();
    assert!(output.status.success(), "Prettier failed; has `npm install` been run?");
    String::from_utf8(output.stdout).unwrap()
}
