use clscope::compiler::Input;
use clscope::compiler::diagnostic::Missing;
use expect_test::expect;

use crate::{fixtures, preprocessed, tokens};

fn errors(input: &Input) -> String {
    let output = preprocessed(input);
    output.diagnostics.iter().map(|diagnostic| diagnostic.locate(&output.sources).rendered).collect()
}

/// Each `.expected` file is the output of `clang-22 -x cl -cl-no-stdinc -DCL_VERSION_1_2=120 -E -P`.
#[test]
fn gives_the_tokens_that_clang_gives() {
    for path in fixtures("preprocess", "cl") {
        let [source, expected] =
            ["cl", "expected"].map(|end| std::fs::read_to_string(path.with_extension(end)).unwrap());
        let includes = |header: &str| std::fs::read(path.with_file_name(header)).ok();
        let actual = tokens(&Input { includes: &includes, ..Input::new(&source) });
        assert_eq!(actual, tokens(&Input::new(&expected)), "{}", path.display());
    }
}

#[test]
fn obeys_the_build_options_in_order() {
    let includes = |path: &str| matches!(path, "my dir/a.h" | "second/a.h").then(|| format!("\"{path}\"").into_bytes());
    let options = "-DA -D B=2 -DF(x)=x+x -DC=3 -UC -I \"my dir\" -Isecond -cl-std=CL3.0 -cl-fast-relaxed-math";
    let source = "#include <a.h>\nA B F(1) C __OPENCL_C_VERSION__ __FAST_RELAXED_MATH__ cl_khr_fp16 cl_khr_fp64";
    let actual = tokens(&Input { options, includes: &includes, ..Input::new(source) });
    assert_eq!(actual, "\"my dir/a.h\" 1 2 1 + 1 C 300 1 1 cl_khr_fp64");
}

#[test]
fn finds_a_header_beside_its_includer_and_through_backslashes() {
    let includes = |path: &str| match path {
        "lib/a.h" => Some(b"#include \"b.h\"".to_vec()),
        "lib/b.h" => Some(b"\xef\xbb\xbffound".to_vec()),
        _ => None,
    };
    assert_eq!(tokens(&Input { includes: &includes, ..Input::new("#include \"lib\\a.h\"") }), "found");
}

#[test]
fn an_error_directive_asks_for_the_macro_that_its_condition_lacks() {
    for (conditions, name) in [
        ("#ifndef N", Some("N")),
        ("#define M 1\n#if !defined(M) || !defined(N)", Some("N")),
        ("#if defined(SINGLE)\n#elif defined(DOUBLE)\n#else", Some("SINGLE")),
        ("#define N 9\n#if N > 8", None),
        ("#ifndef GUARD_H\n#define GUARD_H", None),
        ("#ifndef cl_khr_nothing", None),
    ] {
        let output = preprocessed(&Input::new(&format!("{conditions}\n#error no\n#endif")));
        let missing: Vec<_> = output.diagnostics.into_iter().map(|diagnostic| diagnostic.missing).collect();
        assert_eq!(missing, [name.map(|name| Missing::Macro(name.into()))], "{conditions}");
    }
}

#[test]
fn names_every_missing_header() {
    let output = preprocessed(&Input::new("#include \"a.h\"\n#if B(1)\n#endif\n#include <b.h>"));
    let missing: Vec<_> = output.diagnostics.into_iter().map(|diagnostic| diagnostic.missing).collect();
    assert_eq!(missing, ["a.h", "b.h"].map(|name| Some(Missing::Header(name.into()))));
    assert!(!output.complete);
}

#[test]
fn points_at_mistakes() {
    let sources = [
        "#if 1\nint a;",
        "#else",
        "#if 1 +\n#endif",
        "#define F(a, b) a\nF(1)",
        "#define P(a) a ## +\n#define Q P(x)\nQ",
        "#inculde <a.h>",
        "#error N is not set",
        "/* open",
        "printf(\u{201c}hi\u{201d});",
    ];
    expect![[r#"
        kernel.cl:1:1: error: unterminated conditional directive: #endif is missing
            1 | #if 1
              | ^~~
        kernel.cl:1:1: error: #else without #if
            1 | #else
              | ^~~~~
        kernel.cl:1:1: error: expected a value before the end of the line
            1 | #if 1 +
              | ^~~
        kernel.cl:2:1: error: too few arguments to macro 'F', which takes 2
            2 | F(1)
              | ^~~~
        kernel.cl:1:9: note: macro 'F' is defined here
            1 | #define F(a, b) a
              |         ^
        kernel.cl:3:1: error: pasting formed 'x+', an invalid preprocessing token
            3 | Q
              | ^
        kernel.cl:2:11: note: expanded from macro 'Q'
            2 | #define Q P(x)
              |           ^
        kernel.cl:1:16: note: expanded from macro 'P'
            1 | #define P(a) a ## +
              |                ^~
        hint: '##' is only needed to make one token out of two; otherwise leave it out
        kernel.cl:1:1: error: invalid preprocessing directive '#inculde'
            1 | #inculde <a.h>
              | ^~~~~~~~
        hint: did you mean '#include'?
        kernel.cl:1:1: error: #error N is not set
            1 | #error N is not set
              | ^~~~~~~~~~~~~~~~~~~
        kernel.cl:1:1: error: unterminated /* comment
            1 | /* open
              | ^~
        kernel.cl:1:8: error: curly quote “ (U+201C) is not valid in OpenCL C
            1 | printf(“hi”);
              |        ^
        hint: type " instead; slides and word processors substitute such characters
        kernel.cl:1:11: error: curly quote ” (U+201D) is not valid in OpenCL C
            1 | printf(“hi”);
              |           ^
        hint: type " instead; slides and word processors substitute such characters
    "#]]
    .assert_eq(&sources.map(|source| errors(&Input::new(source))).concat());
}

#[test]
fn refuses_what_would_never_end() {
    let doubling: String = (1..60).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let sources = [
        "#include \"kernel.cl\"".to_owned(),
        format!("#define M0\n{doubling}M59"),
        format!("#if {}1{}\n#endif", "(".repeat(10_000), ")".repeat(10_000)),
        format!("#define F(x) x\n{}{}", "F(".repeat(1000), ")".repeat(1000)),
    ];
    for source in sources {
        assert!(errors(&Input::new(&source)).contains("the limit is"), "{}", &source[..20]);
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn survives_any_mix_of_directives(words in proptest::collection::vec(proptest::sample::select(&[
        "\n#define ", "\n#if ", "\n#elif ", "\n#else", "\n#endif", "\n#include ", "\n#line ", "\n#pragma unroll ", "\n",
        "A", "B", " ", "(", ")", ",", "#", "##", "...", "__VA_ARGS__", "__VA_OPT__", "defined", "_Pragma", "1", "/", "0",
        "\"", "'", "\\", "/*", "*/", "\r", "\u{e9}", "<", ">",
    ]), 0..40)) {
        let source = words.concat();
        let output = preprocessed(&Input::new(&source));
        for diagnostic in &output.diagnostics {
            let line = diagnostic.locate(&output.sources).line as usize;
            assert!((1..=source.matches(['\n', '\r']).count() + 1).contains(&line));
        }
    }
}
