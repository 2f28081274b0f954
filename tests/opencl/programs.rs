//! Small programs and what must be said about them.
//!
//! Each paragraph of a file in `programs/` is a program. A comment `// error: text` or `// warning: text` expects a
//! diagnostic on its line that holds the text, and `// hint: text` after it expects the hint to. No others may appear.

use std::io::Write;
use std::process::{Command, Stdio};

use clscope::compiler::diagnostic::{Severity, build_log};

use crate::support::{compile_for, files_in};

struct Program {
    place: String,
    source: String,
}

struct Expected<'a> {
    line: u32,
    severity: Severity,
    message: &'a str,
    hint: Option<&'a str>,
}

fn programs() -> Vec<Program> {
    let mut programs = Vec::new();
    for (name, text) in files_in("programs") {
        let mut line = 1;
        for source in text.split("\n\n") {
            programs.push(Program { place: format!("{name}:{line}"), source: source.to_owned() });
            line += source.lines().count() + 1;
        }
    }
    programs
}

fn comment<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("// {key}: "))?;
    rest.lines().next()?.split(" // ").next()
}

impl Program {
    fn options(&self) -> &str {
        comment(&self.source, "options").unwrap_or_default()
    }

    fn expected(&self) -> Vec<Expected<'_>> {
        let on_line = |(line, text)| {
            let kinds = [(Severity::Error, "error"), (Severity::Warning, "warning")];
            let (severity, message) = kinds.into_iter().find_map(|(own, key)| Some((own, comment(text, key)?)))?;
            Some(Expected { line, severity, message, hint: comment(text, "hint") })
        };
        (1..).zip(self.source.lines()).filter_map(on_line).collect()
    }

    /// The line of clang's first error.
    fn clang_error_line(&self) -> Option<u32> {
        let mut clang = Command::new(std::env::var("CLANG").unwrap_or("clang-22".to_owned()))
            .args(["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx906", "-nogpulib", "-fsyntax-only", "-w", "-x", "cl", "-"])
            .arg("-Wno-incompatible-pointer-types")
            .args(self.options().split_whitespace())
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("clang is installed");
        clang.stdin.take().unwrap().write_all(self.source.as_bytes()).unwrap();
        let log = String::from_utf8(clang.wait_with_output().unwrap().stderr).unwrap();
        log.lines().find(|line| line.contains(" error: ")).map(|line| line.split(':').nth(1).unwrap().parse().unwrap())
    }
}

#[test]
fn each_program_gets_exactly_its_diagnostics() {
    let mut failures = String::new();
    for program in programs() {
        let found = compile_for("amd-gfx906", &program.source, program.options()).located_diagnostics();
        let expected = program.expected();
        let agrees = found.len() == expected.len()
            && found.iter().zip(&expected).all(|(found, expected)| {
                (found.severity, found.line) == (expected.severity, expected.line)
                    && found.message.contains(expected.message)
                    && expected.hint.is_none_or(|hint| found.hint.as_ref().is_some_and(|own| own.contains(hint)))
            });
        if !agrees {
            failures += &format!("--- {}\n{}", program.place, build_log(&found));
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
#[ignore = "needs clang 22"]
fn clang_rejects_the_same_programs_on_the_same_line() {
    let mut failures = String::new();
    for program in programs() {
        let ours = program.expected().iter().find(|it| it.severity == Severity::Error).map(|it| it.line);
        let theirs = program.clang_error_line();
        if ours != theirs && comment(&program.source, "clang differs").is_none() {
            failures += &format!("{}: expected {ours:?}, clang has {theirs:?}\n", program.place);
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
