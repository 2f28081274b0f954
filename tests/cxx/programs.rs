//! Small programs and what must be said about them.
//!
//! Each paragraph of a file in `programs/` or `mistakes/` is a program. A comment `// error: text`,
//! `// warning: text` or `// note: text` expects a diagnostic on its line that holds the text. No others may appear.

use clscope::compiler::Compilation;
use clscope::compiler::diagnostic::Diagnostic;

use crate::support::{compile, files_in, log};

pub fn check_diagnostics(folder: &str, compile: impl Fn(&str) -> Compilation) {
    let mut faults = Vec::new();
    for source in files_in(folder).iter().flat_map(|(_, text)| text.split("\n\n")) {
        let compilation = compile(source);
        let on_line = |(line, text): (u32, &str)| {
            let kinds = ["error", "warning", "note"];
            kinds
                .into_iter()
                .find_map(|kind| Some((line, kind, text.split_once(&format!("// {kind}: "))?.1.to_owned())))
        };
        let expected: Vec<_> = (1..).zip(source.lines()).filter_map(on_line).collect();
        let is_expected = |(found, (line, kind, text)): (&Diagnostic, &(u32, &str, String))| {
            compilation.sources.line(compilation.sources.origin(found.span)).is_some_and(|(_, own)| own == *line)
                && format!("{:?}", found.severity).eq_ignore_ascii_case(kind)
                && found.message.contains(text)
        };
        if compilation.diagnostics.len() != expected.len()
            || !compilation.diagnostics.iter().zip(&expected).all(is_expected)
        {
            faults.push(format!("{source}\n---\n{}", log(&compilation)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n=========\n"));
}

#[test]
fn each_program_gets_its_diagnostics() {
    check_diagnostics("programs", |source| compile(source, ""));
}

#[test]
fn each_candidate_says_why_it_does_not_suit() {
    let source = "struct S { __device__ void f() const; __device__ void f(float); __device__ void f(int *) const; };
        __global__ void k(const S s) { s.f(1.5); }";
    let notes: Vec<_> = compile(source, "").diagnostics[0].notes.iter().map(|(_, text)| text.clone()).collect();
    let objections = [
        "it takes another number of arguments",
        "it is not 'const', and the object is",
        "argument 1 is 'double' where it needs 'int *'",
    ];
    assert_eq!(notes, objections.map(|it| format!("this is a candidate, but {it}")));
}

#[test]
fn an_error_in_a_template_shows_how_it_was_reached() {
    let source = "template <class T> __device__ void inner(T x) { x.size(); }
        template <class T, int N> __device__ void outer(T x) { inner(x); }
        __global__ void k() { outer<float, 4>(1); }";
    let notes: Vec<_> = compile(source, "").diagnostics[0].notes.iter().map(|(_, text)| text.clone()).collect();
    let expected =
        ["inner<float>", "outer<float, 4>"].map(|name| format!("in the instantiation of '{name}', requested here"));
    assert_eq!(notes, expected);
}
