//! Hostile programs get an error, and never a crash or a hang.

use crate::support::{compile, files_in, log};

/// An unoptimised build has far larger stack frames than the wasm modules have.
fn on_large_stack(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| drop(std::thread::Builder::new().stack_size(32 << 20).spawn_scoped(scope, work)));
}

#[test]
fn each_limit_is_named() {
    let kernel = |declarations: &str, body: &str| format!("{declarations}\n__global__ void k(int *p) {{ {body}; }}");
    let nest = |open: &str, middle: &str, close: &str| open.repeat(2000) + middle + &close.repeat(2000);
    let objects: String = (0..500).map(|index| format!("S s{index};")).collect();
    let cases = [
        (kernel("", &nest("(", "1", ")")), "nests too deeply"),
        (kernel("", &nest("{", "", "}")), "nests too deeply"),
        (kernel("", &nest("", "p", "[0]")), "nests too deeply"),
        (kernel("", &nest("[]{", "", ";}")), "nests too deeply"),
        (kernel("template <class T> struct S;", &nest("S<", "int", ">")), "nests too deeply"),
        (nest("namespace n {", "", "}"), "nests too deeply"),
        ("struct s {".repeat(300) + &"};".repeat(300), "nests too deeply"),
        (kernel("template <int N> __device__ void f() { f<N + 1>(); }", "f<0>()"), "limit is 256"),
        (kernel("template <int N> struct S { static const int v = S<N + 1>::v; };", "S<0>::v"), "limit is 512"),
        (kernel("template <int N> struct S : S<N + 1> {};", "S<0> s"), "limit is 256"),
        (
            kernel(
                "template <class A, class B> struct P {}; template <class T> __device__ void f(T) { f(P<T, T>()); }",
                "f(1)",
            ),
            "too many parts",
        ),
        (kernel("constexpr int f(int n) { return f(n + 1); }", "int a[f(0)]"), "nest too deeply"),
        (kernel("constexpr int f() { for (;;); }", "int a[f()]"), "steps"),
        (kernel("struct S { __device__ S() {} };", "S s[100000]"), "limit is 65536"),
        (kernel("struct S { int n; __device__ ~S() { n = 0; } };", &objects), "limit is 400"),
    ];
    on_large_stack(|| {
        for (source, expected) in cases {
            let log = log(&compile(&source, ""));
            assert!(log.contains(expected), "{}\n{}", &source[..source.len().min(200)], &log[..log.len().min(600)]);
        }
    });
}

#[test]
fn long_chains_have_no_limit() {
    let (sum, branches) = (" + *p".repeat(5000), "if (*p == 1) *p = 2; else ".repeat(2000));
    assert!(compile(&format!("__global__ void k(int *p) {{ {branches} *p = 0{sum}; }}"), "").module.is_some());
}

/// The verifier checks the IR of those that still compile.
#[test]
fn damaged_programs_give_a_module_or_an_error() {
    let mut state = 1u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let rounds = std::env::var("CLSCOPE_DAMAGE_ROUNDS").map_or(30, |rounds| rounds.parse().unwrap());
    for (_, source) in files_in("behaviour") {
        let source = source.replace("#include \"prelude.h\"", include_str!("behaviour/prelude.h"));
        let pieces: Vec<_> = source.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
        for _ in 0..rounds {
            let (mut damaged, at) = (pieces.clone(), below(pieces.len()));
            damaged[at] = if below(3) == 0 { "" } else { pieces[below(pieces.len())] };
            let compilation = compile(&damaged.concat(), "");
            assert_ne!(compilation.module.is_some(), compilation.diagnostics.iter().any(|it| it.is_error()));
        }
    }
}
