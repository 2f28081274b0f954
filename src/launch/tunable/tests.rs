use serde_json::{Value, json};

use super::evaluate::evaluate;
use super::{Settings, Tunable};

/// Each is what CPython 3 gives, with `from math import *`.
const PYTHON: [(&str, &str); 26] = [
    ("2 + 3 * 4 ** 2", "50"),
    ("-2 ** 2", "-4"),
    ("2 ** -1", "0.5"),
    ("2 ** 3 ** 2", "512"),
    ("7 / 2", "3.5"),
    ("-7 // 2", "-4"),
    ("-7 % 3", "2"),
    ("7 % -3", "-2"),
    ("7.5 // 2", "3.0"),
    ("32 % (64 / 24) == 0", "false"),
    ("32 % (64 / 8) == 0", "true"),
    ("1 << 2 + 1 | 1", "9"),
    ("6 & 3 == 2", "true"),
    ("~5 ^ 0x10", "-22"),
    ("32 <= 16 * 4 <= 48", "false"),
    ("not 1 == 2 and 0 or 5", "5"),
    ("0 and 1 / 0", "0"),
    ("True + 1e1 + 1_000", "1011.0"),
    ("4 if 3 in (1, 2) else 'a' not in ['b']", "true"),
    ("[2 ** i for i in range(6) if i != 2]", "[1,2,8,16,32]"),
    ("[1, 2,] + list(range(16, 7, -4))", "[1,2,16,12,8]"),
    ("(4096, 2048)[-1] + max([3, 9]) + min(4, 2.5)", "2059.5"),
    ("ceil(25000 / 48) + floor(-0.5) + int(2.9) + abs(-3)", "525"),
    ("sum(i * i for i in range(4)) + len([0])", "15"),
    ("all([1, 0]) or any([0, 2])", "true"),
    ("8, 16", "[8,16]"),
];

#[test]
fn expressions_have_pythons_values() {
    for (text, value) in PYTHON {
        assert_eq!(evaluate(text, &|_| None).map(|value| value.to_string()).as_deref(), Ok(value), "{text}");
    }
    assert_eq!(evaluate("!0 && (0 || 2 > 1)", &|_| None), Ok(json!(true)));
}

#[test]
fn a_bad_expression_is_refused_with_its_reason() {
    let (deep, long) = ("(".repeat(100_000), ["1"; 100_000].join("+"));
    let cases = [
        ("__import__('os')", "there is no function `__import__`"),
        ("1 +", "expected a value at the end"),
        ("1 = 1", "write `==`"),
        ("2 é", "found `é`"),
        ("'a", "never closed"),
        ("'a' * 3", "is not a number"),
        ("1 // 0", "divides by zero"),
        ("9 ** 9 ** 9", "out of range"),
        ("1 << -1", "out of range"),
        ("[1][1]", "there is no item 1"),
        ("range(10 ** 18)", "too many steps"),
        ("[[0 for i in range(9999)] for j in range(9999)]", "too many steps"),
        (&deep, "nests more than 100"),
        (&long, "nests more than 100"),
    ];
    for (text, reason) in cases {
        let problem = evaluate(text, &|_| None).unwrap_err();
        assert!(problem.contains(reason), "{problem}");
    }
}

/// The plain launch of `launch` for the `chosen` values.
fn configured(launch: Value, chosen: Value) -> Value {
    let chosen: Settings = serde_json::from_value(chosen).unwrap();
    Tunable::parse(launch.to_string().as_bytes(), Vec::new()).unwrap().configured(&chosen, None).unwrap()
}

/// The source and the options that `source` has with `N` at 32.
fn with_32(source: &str) -> (String, String) {
    let launch = json!({ "source": source, "global": [1], "tune": { "parameters": { "N": [8, 32] } } });
    let plain = configured(launch, json!({ "N": 32 }));
    let text = |field: &str| plain[field].as_str().unwrap_or_default().to_owned();
    (text("source"), text("options"))
}

#[test]
fn a_value_reaches_the_program_however_that_defines_it() {
    let cases = [
        ("int a[N];", None, "-DN=32"),
        ("#ifndef N\n#define N 8\n#endif", None, "-DN=32"),
        ("\u{feff}  # define N (8) // wide\r\nint a[N];", Some("\u{feff}  # define N 32 // wide\r\nint a[N];"), ""),
        ("#define N 2 * \\\n 4\n", Some("#define N \\\n32\n"), ""),
        ("#if A\n#define N 8u\n#endif", Some("#if A\n#define N 32u\n#endif"), "-DN=32u"),
        ("#undef N\n#define N 8", None, "-DN=32"),
        ("// #define N 8\n/* const int N = 8; */ #define N(x) 8", None, "-DN=32"),
        ("constexpr int M = f(1, 2), N = 8;", Some("constexpr int M = f(1, 2), N = 32;"), ""),
        ("const float N = 8.0f;", Some("const float N = 32.0f;"), ""),
        (
            "void f(const int M, int K) { const std::size_t N = 8; }",
            Some("void f(const int M, int K) { const std::size_t N = 32; }"),
            "",
        ),
        ("const N: u32 = 8u;\n@compute fn f() {}", Some("const N: u32 = 32u;\n@compute fn f() {}"), ""),
        ("override N = 8u;\n@compute fn f() {}", None, "-DN=32"),
        ("template <class T = P<int, 2>, int N = 8> __global__ void f() {}", None, ""),
    ];
    for (source, rewritten, options) in cases {
        assert_eq!(with_32(source), (rewritten.unwrap_or(source).to_owned(), options.to_owned()), "{source}");
    }
}

#[test]
fn expressions_stand_in_sizes_arguments_and_templates() {
    let launch = json!({
        "source": "template <class T, int TX> __global__ void k() {}",
        "options": "-DBX=4 -D FAST=1 -DOTHER=2",
        "kernel": "k<T, TX>",
        "grid": ["ceil(1000 / (BX * TX))"], "block": ["BX"], "shared": "4 * BX",
        "args": { "x": { "length": "2048 / TX", "fill": "random" }, "n": "TX + 0.5", "big": "NaN" },
        "tune": { "parameters": { "BX": "range(8, 33, 8)", "TX": [1, 2], "T": ["unsigned int"], "FAST": [false] } },
    });
    let expected = json!({
        "source": launch["source"],
        "options": "-DOTHER=2 -DBX=32 -DFAST=0",
        "kernel": "k<unsigned int, 2>", "instantiate": ["k<unsigned int, 2>"],
        "grid": [16], "block": [32], "shared": 128,
        "args": { "x": { "length": 1024, "fill": "random" }, "n": 2.5, "big": "NaN" },
    });
    assert_eq!(configured(launch, json!({ "BX": 32, "TX": 2, "FAST": false })), expected);
}

#[test]
fn the_baseline_follows_the_options_then_the_launch_then_the_source() {
    let local = |options: &str, baseline: Value, restriction: &str| {
        let tune =
            json!({ "parameters": { "N": [8, 16, 32, 64] }, "baseline": baseline, "restrictions": [restriction] });
        let source = "#ifndef N\n#define N 16\n#endif";
        configured(json!({ "source": source, "options": options, "local": ["N"], "tune": tune }), json!({}))["local"][0]
            .clone()
    };
    assert_eq!(local("-DN=64", json!({ "N": 32 }), "True"), 64);
    assert_eq!(local("", json!({ "N": 32 }), "True"), 32);
    assert_eq!(local("", json!({}), "True"), 16);
    assert_eq!(local("", json!({}), "64 % (N - 16) == 0"), 32);
}
