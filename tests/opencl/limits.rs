//! Long and deep programs, and damaged ones.

use clscope::compiler::opencl::limits::{MAX_ERRORS, MAX_NESTING};

use crate::support::{compile_for, files_in, log};

/// The stack of the wasm module. An unoptimised native build needs more than wasm does.
const STACK_BYTES: usize = 4 << 20;

fn log_of_body(body: String) -> String {
    let source = format!("int f(int x) {{ return x; }} kernel void k(global int *p, int x, float4 v) {{ {body} }}");
    let compile = move || log(&compile_for("webgpu-baseline", &source, ""));
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(compile).unwrap().join().unwrap()
}

/// What comes first, what opens a level, what is innermost, what closes a level and what comes last.
const NESTINGS: [[&str; 5]; 22] = [
    ["x = ", "(", "x", ")", ";"],
    ["x = ", "x + (", "x", ")", ";"],
    ["x = ", "f(", "x", ")", ";"],
    ["x = ", "p[", "x", "]", ";"],
    ["x = ", "~ ", "x", "", ";"],
    ["x = ", "(char)", "x", "", ";"],
    ["x = ", "(char)(x, ", "x", ")", ";"],
    ["x = ", "1 | 1 ^ 1 & 1 << 1 + 0 * (", "1", ")", ";"],
    ["x = ", "({ ", "x;", " });", ""],
    ["x = ", "x ? x : ", "x", "", ";"],
    ["x = ", "sizeof ", "x", "", ";"],
    ["v = ", "(float4)(", "v", ")", ";"],
    ["", "x += ", "x", "", ";"],
    ["", "{", "x++;", "}", ""],
    ["", "if (x) {", "x++;", "}", ""],
    ["", "for (; x; x--) ", "x++;", "", ""],
    ["", "switch (x) { case 1: ", "x++;", "}", ""],
    ["int ", "(", "y", ")", ";"],
    ["int y = ", "{", "1", "}", ";"],
    ["", "struct { ", "int y;", "} y;", ""],
    ["", "typeof(", "int", ")", " y;"],
    ["", "do ", "x++;", " while (x);", ""],
];

#[test]
fn nesting_is_accepted_up_to_the_limit_and_refused_past_it() {
    for [first, open, inner, close, last] in NESTINGS {
        let nested = |depth| log_of_body([first, &open.repeat(depth), inner, &close.repeat(depth), last].concat());
        let near_the_limit = MAX_NESTING as usize / open.matches(['(', '{']).count().clamp(1, 2) - 4;
        assert_eq!(nested(near_the_limit), "", "{open}");
        assert!(nested(5000).contains("levels deep"), "{open}");
    }
}

#[test]
fn chains_may_be_of_any_length() {
    let links = |link: &str| (0..5000).map(|n| link.replace('#', &n.to_string())).collect::<String>();
    for body in [
        format!("x = x{};", links(" + #")),
        format!("v = v{};", links(" - v * #")),
        format!("x = x{};", links(" && x != #")),
        format!("x++{};", links(", x++")),
        format!("{} x = 0;", links("if (x == #) x++; else ")),
        format!("switch (x) {{ {} }}", links("case #: x++;")),
        format!("switch (x) {{ {} x++; }}", links("case #:")),
        format!("constant float4 c = (float4)0{}; v = c;", links(" + #")),
    ] {
        assert_eq!(log_of_body(body), "");
    }
}

#[test]
fn what_would_exhaust_memory_or_the_stack_is_refused() {
    for (body, message) in [
        (format!("x = x{};", " < x".repeat(5000)), "operations deep"),
        ("int a[1L << 40];".to_owned(), "too large"),
        ("struct { char a[1 << 30], b[1 << 30]; } s;".to_owned(), "too large"),
        ("constant int a[] = {[0 ... 100000000] = 1};".to_owned(), "range designators"),
        ("constant int a[] = {[100000000] = 1};".to_owned(), "initialisers exceed"),
        (format!("x = p{};", "[0].x".repeat(100_000)), "is not a struct"),
        (format!("int g({}z);", "y, ".repeat(100_000)), &format!("stopped after {MAX_ERRORS} errors")),
        ("x = *x;".repeat(1000), &format!("stopped after {MAX_ERRORS} errors")),
    ] {
        assert!(log_of_body(body).contains(message), "{message}");
    }
}

/// An editor compiles at each keystroke. Whatever compiles must also verify.
#[test]
fn a_program_with_a_word_missing_or_replaced_never_panics() {
    for (_, text) in files_in("programs") {
        for (number, source) in text.split("\n\n").enumerate() {
            let words: Vec<&str> = source.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
            for at in (number % 5..words.len()).step_by(5) {
                for replacement in ["", words[(at * 7 + number) % words.len()]] {
                    let damaged = [&words[..at].concat(), replacement, &words[at + 1..].concat()].concat();
                    let compilation = compile_for("amd-gfx906", &damaged, "");
                    assert!(compilation.module.is_some() || log(&compilation).contains("error"), "{damaged}");
                }
            }
        }
    }
}

/// Lowering frees expressions as it passes them, and each of these is read in another order than it is written.
#[test]
fn expressions_outlive_their_last_use() {
    let run = "x = x * x + p[x]; ".repeat(40);
    let bodies = [
        format!("for (; x < 9; x += p[x] * 2 + 1) {{ {run} }}"),
        format!("do {{ {run} }} while (p[x] + 1);"),
        format!("p[({{ {run} x; }})] = ({{ {run} x; }});"),
        format!("int a[2] = {{ [1] = ({{ {run} x; }}), [0] = ({{ {run} x; }}) }};"),
        format!(r#"{run} __asm("" : "=r"(p[x + 1]), "=r"(p[x + 2]), "=r"(p[x + 3]) : "r"(x * x + p[x]));"#),
    ];
    for body in bodies {
        assert_eq!(log_of_body(body), "");
    }
    let lowered_twice = format!(
        "typedef struct {{ int x; }} S; kernel void a(global int *p, S s) {{ int x = s.x; {run} }}
        kernel void b(global int *p, S s) {{ a(p, s); }}"
    );
    assert_eq!(compile_for("webgpu-baseline", &lowered_twice, "").module.unwrap().functions.len(), 3);
}
