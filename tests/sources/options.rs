use clscope::compiler::options::{BuildOptions, MacroOption};
use clscope::compiler::{Failure, Input, compile};
use expect_test::expect;

#[test]
fn splits_as_a_shell_would_but_keeps_windows_paths() {
    let options =
        BuildOptions::parse(r#"-DS="a b" -DC=',' -DQ=\"x\" -I C:\src\ -I"D:\my files\" -cl-nv-maxrregcount=32"#)
            .unwrap();
    let define = |(name, value): (&str, &str)| MacroOption::Define { name: name.to_owned(), value: value.to_owned() };
    assert_eq!(options.macros, [("S", "a b"), ("C", "','"), ("Q", "\"x\"")].map(define));
    assert_eq!(options.include_directories, [r"C:\src\", r"D:\my files\"]);
    assert_eq!(options.vendor_option("-cl-nv-maxrregcount"), Some("32"));
}

/// OpenCL 3.0 API, section 5.8.6.3.
#[test]
fn fast_relaxed_math_implies_the_other_freedoms() {
    let options = BuildOptions::parse("-cl-fast-relaxed-math").unwrap();
    assert!(
        options.finite_math_only && options.unsafe_math_optimizations && options.no_signed_zeros && options.mad_enable
    );
}

#[test]
fn explains_bad_options() {
    let explain = |options| {
        let compilation = compile(&Input { options, ..Input::new("kernel void k() {}") }, &crate::target());
        assert_eq!(compilation.failure, Some(Failure::Options));
        crate::messages(&compilation)
    };
    let bad = ["-cl-fast-relax-math", "-D", "-D1X", "-cl-std=CLC++", "-DA=\"b", "\u{2013}DN=4"];
    expect![[r#"
        1:1 Error: unknown build option '-cl-fast-relax-math'; did you mean '-cl-fast-relaxed-math'?
        1:1 Error: the build option '-D' needs a value
        1:1 Error: '1X' in the build options is not a macro name
        1:1 Error: '-cl-std=CLC++' is not supported: the versions are CL1.0, CL1.1, CL1.2, CL2.0 and CL3.0
        1:1 Error: the build options have a " that is never closed
        1:1 Error: the build option '–DN=4' begins with a typographic dash; type '-' instead
    "#]]
    .assert_eq(&bad.map(explain).concat());
}
