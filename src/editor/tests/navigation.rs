//! Definitions, references and symbols.

use clscope::compiler::diagnostic::Place;
use clscope_editor::{Answer, Ask, Cache, Symbol};
use expect_test::expect;

use crate::Project;

fn short(place: &Place) -> String {
    format!("{}:{}:{}", place.file, place.line, place.column)
}

fn definition(files: &[(&str, &str)]) -> Vec<String> {
    let Answer::Definition(places) = Project::new(files).ask(Ask::Definition) else { unreachable!() };
    places.iter().map(short).collect()
}

fn references(files: &[(&str, &str)]) -> Vec<String> {
    let Answer::References(all) = Project::new(files).ask(Ask::References) else { unreachable!() };
    all.iter().map(|it| short(&it.place) + if it.is_declaration { " declares" } else { "" }).collect()
}

#[test]
fn a_definition_is_preferred_to_a_prototype() {
    let header = ("f.h", "int f(int);\n");
    assert_eq!(
        definition(&[("a.cl", "#include \"f.h\"\nint g() { return $0f(1); }\nint f(int x) { return x; }"), header]),
        ["a.cl:3:5"]
    );
    let method =
        "struct S { __device__ int f(); };\n__global__ void k(S s) { s.$0f(); }\n__device__ int S::f() { return 1; }";
    assert_eq!(definition(&[("a.cu", method)]), ["a.cu:3:19"]);
}

#[test]
fn the_chosen_overload_and_the_current_macro_are_found() {
    let overloads = "__device__ int f(int);\n__device__ int f(float);\n__global__ void k() { $0f(1.f); }";
    assert_eq!(definition(&[("a.cu", overloads)]), ["a.cu:2:16"]);
    assert_eq!(definition(&[("a.cl", "#define N 1\n#undef N\n#define N 2\nconstant int n = $0N;")]), ["a.cl:3:9"]);
}

#[test]
fn includes_and_imports_lead_to_their_files() {
    assert_eq!(definition(&[("a.cl", "#include \"lib/$0f.h\""), ("lib/f.h", "int f();")]), ["lib/f.h:1:1"]);
    let noise = ("noise.wesl", "\nfn hash() -> u32 { return 1; }");
    assert_eq!(
        definition(&[("a.wesl", "import package::noise::hash as mix_up;\nfn hash() { _ = $0mix_up(); }"), noise]),
        ["noise.wesl:2:4"]
    );
    assert_eq!(definition(&[("a.wesl", "import package::noise::$0hash;"), noise]), ["noise.wesl:2:4"]);
    let oil = ("lib/n.wgsl", "#define_import_path my::noise\nfn hash() -> u32 { return 1; }");
    assert_eq!(
        definition(&[("a.wgsl", "#import my::noise\nfn f() { _ = noise::$0hash(); }"), oil]),
        ["lib/n.wgsl:2:4"]
    );
}

#[test]
fn references_reach_other_programs_through_a_header() {
    let found = references(&[
        ("a.cl", "#include \"f.h\"\nint g() { return $0f(); }"),
        ("f.h", "int f();"),
        ("b.cl", "#include \"f.h\"\nint h() { return f(); }"),
        ("c.cl", "int f() { return 1; }"),
    ]);
    assert_eq!(found, ["a.cl:2:18", "b.cl:2:18", "f.h:1:5 declares"]);
}

#[test]
fn a_pasted_name_is_found_at_its_macro() {
    let source = "#define MAKE(t) t twice_##t(t x) { return x + x; }\nMAKE(int)\nint g() { return $0twice_int(1); }";
    assert_eq!(references(&[("a.cl", source)]), ["a.cl:2:1 declares", "a.cl:3:18"]);
}

#[test]
fn a_changed_header_is_read_again() {
    let (mut project, cache) = (
        Project::new(&[("a.cl", "#include \"f.h\"\nint g() { return $0f(); }"), ("f.h", "int f();")]),
        Cache::default(),
    );
    for line in 1..3 {
        let Answer::Definition(places) = project.ask_with(Ask::Definition, None, &cache) else { unreachable!() };
        assert_eq!(places[0].line, line);
        project.files[1].1.insert(0, '\n');
    }
}

fn outline(symbols: &[Symbol], depth: usize) -> String {
    let line = |it: &Symbol| {
        let (indent, lines) = ("  ".repeat(depth), (it.extent.line, it.extent.end_line));
        format!("{indent}{:?} {} {lines:?}: {}\n{}", it.kind, it.name, it.detail, outline(&it.children, depth + 1))
    };
    symbols.iter().map(line).collect()
}

#[test]
fn symbols_nest() {
    let sources = [
        (
            "a.cl",
            "#define N 4\ntypedef struct P {\n int a, b;\n} P;\nenum { ON };\nint f(int);\nint f(int x) {\n return x; }\nkernel void k() { int local_one; }",
        ),
        (
            "a.cu",
            "namespace n {\ntemplate <class T> struct V {\n T x;\n __device__ T get() const { return x; }\n};\n}\n__constant__ float c[4];\n__global__ void k() {}",
        ),
        (
            "a.wgsl",
            "struct S {\n a: array<f32, 4>,\n b: u32 }\nalias T = S;\nvar<private> v: T;\n@compute @workgroup_size(1)\nfn main() { let x = 1; }",
        ),
    ];
    let all = sources.map(|(name, text)| match Project::of(name, text).ask(Ask::Symbols) {
        Answer::Symbols(symbols) => outline(&symbols, 0),
        _ => unreachable!(),
    });
    expect![[r#"
        Macro N (1, 1): #define N 4
        Struct P (2, 4): typedef struct P {…} P
          Field a (3, 3): int a
          Field b (3, 3): int b
        Enumerator ON (5, 5): ON = 0
        Function f (7, 8): int f(int x)
        Kernel k (9, 9): kernel void k()

        Namespace n (1, 6): namespace n
          Struct V (2, 5): template <class T> struct V
            Field x (3, 3): T x
            Method get (4, 4): __device__ T get() const
        Constant c (7, 7): __constant__ float c[4]
        Kernel k (8, 8): __global__ void k()

        Struct S (1, 3): struct S
          Field a (2, 2): a: array<f32, 4>
          Field b (3, 3): b: u32
        Type T (4, 4): alias T = S
        Variable v (5, 5): var<private> v: S
        Kernel main (6, 7): @compute @workgroup_size(1) fn main()
    "#]]
    .assert_eq(&all.join("\n"));
}

#[test]
fn a_device_function_that_nothing_calls_has_its_errors() {
    let source = "__device__ int f() { return missing; }\n__global__ void k() {}\nvoid host() { unknown_library(); }";
    let Answer::Overview(overview) = Project::of("a.cu", source).ask(Ask::Overview) else { unreachable!() };
    assert_eq!(
        Vec::from_iter(overview.diagnostics.iter().map(|it| &it.message[..])),
        ["use of undeclared identifier 'missing'"]
    );
}
