//! Renaming. In each source, `%` stands for the name that must change: `old` before, and `fresh` after.

use clscope_editor::{Answer, Ask, Cache, Renaming};

use crate::Project;

fn rename(project: &Project, new_name: &str) -> Result<Project, String> {
    match project.ask_with(Ask::Rename, Some(new_name), &Cache::default()) {
        Answer::Rename(Renaming::Possible { edits, .. }) => Ok(project.edited(&edits)),
        Answer::Rename(Renaming::Refused { refusal }) => Err(refusal),
        _ => unreachable!(),
    }
}

/// Renames from each `%` of the first file in turn.
#[track_caller]
fn renames(files: &[(&str, &str)]) {
    let expected: Vec<_> = files.iter().map(|(name, text)| (name.to_string(), text.replace('%', "fresh"))).collect();
    for (at, _) in files[0].1.match_indices('%') {
        let mut texts: Vec<String> = files.iter().map(|(_, text)| text.to_string()).collect();
        texts[0].insert_str(at, "$0");
        let texts: Vec<String> = texts.iter().map(|text| text.replace('%', "old")).collect();
        let project =
            Project::new(&Vec::from_iter(files.iter().zip(&texts).map(|((name, _), text)| (*name, &text[..]))));
        assert_eq!(rename(&project, "fresh").map(|it| it.files), Ok(expected.clone()), "from {:?}", project.cursor);
    }
}

#[track_caller]
fn refuses(name: &str, source: &str, new_name: &str, reason: &str) {
    let refusal = rename(&Project::of(name, source), new_name).err().unwrap_or_else(|| "it was allowed".into());
    assert!(refusal.contains(reason), "{source}: {refusal}");
}

#[test]
fn opencl_by_meaning() {
    for source in [
        "int f(int %) { { int old = 1; old++; } return % /* old */; } int g(int old) { return old; }",
        "struct A { int %; }; struct B { int old; }; int f(struct A *a, struct B b) { struct A c = { .% = 1 }; return a->% + b.old + c.%; }",
        "struct %; struct % { int old; }; int f(struct % *old) { return old->old; }",
        "typedef float %; % f(% x) { return (%)x; }",
        "enum { % = 1 }; int f(int x) { switch (x) { case %: goto old; } old: return %; }",
        "void f() { goto %; %: ; } void g() { old: ; }",
        "int %(int); int g() { return %(1); } int %(int old) { return old; }",
        "__attribute__((overloadable)) int %(int x) { return 1; } __attribute__((overloadable)) int old(float x) { return %(1) + old(x); }",
        "#define TWICE(old) ((old) + (old))\nint f(int %) { return TWICE(%); }",
        "#define TWICE(%) ((%) + (%))\nint f(int old) { return TWICE(old); }",
        "#define AT(i) (i * %)\nint f(int %) { return AT(2); } int g(int old) { return old; }",
        "#ifndef %\n#define % 4\n#else\n#undef %\n#define % 8\n#endif\n#if defined(%) && % > 2\nconstant int n = %;\n#endif",
        "#define LOG(x)\nint f(int %) {\n#ifdef OTHER\n return % + 1;\n#endif\n LOG(%); return %; }\nint g(int old) {\n#if 0\n old++;\n#endif\n return 0; }",
        "#ifdef WIDE\nlong %() { return 1; }\n#else\nint %() { return 1; }\n#endif\nint g() { return %(); }",
        "int f(int %) { int y = % + ; return % }",
    ] {
        renames(&[("a.cl", source)]);
    }
}

#[test]
fn cuda_by_meaning() {
    for source in [
        "template <class T> __global__ void %(T *p) {} void run(float *a, int *b) { %<<<1, 1>>>(a); %<int><<<1, 1>>>(b); int old; }",
        "__global__ void %(int *); void run(Unknown u) { lib(u); %<<<u.n, 1>>>(u.p); cudaFuncSetAttribute(%, 1, 1); } __global__ void %(int *p) {}",
        "__device__ int %(int); __device__ int old(float x) { return %(1) + old(x); } __device__ int %(int x) { return x; }",
        "template <class %> struct V { % x; __device__ % get(); }; template <class old> __device__ old f(old x) { return x; }",
        "template <class T> struct % { T x; __device__ %(T x) : x(x) {} __device__ ~%() {} }; template <> struct %<int> {}; __global__ void k() { %<float> a(1); %<int> b; }",
        "struct S { int %; __device__ S(int old) : %(old) {} __device__ int get(); }; __device__ int S::get() { return this->% + %; }",
        "template <class T> struct V { T %; }; __global__ void k(V<int> a, V<float> b) { a.% = b.%; int old; }",
        "struct B { virtual __device__ int %() { return 0; } }; struct D : B { __device__ int %() override { return 1; } }; __device__ int f(B *b) { return b->%(); }",
        "__global__ void k(int %) { auto a = [=] { return %; }; auto b = [&%](int n) { return % + n; }; auto c = [](int old) { return old; }; }",
        "namespace n { __device__ int %; } __device__ int old; __global__ void k() { n::% = old; { using n::%; % = 1; } }",
        "namespace % { struct S {}; } namespace % { __device__ int f(S); } using namespace %; __global__ void k(%::S s) {}",
        "template <int N, class T> __global__ void never(T *p) { T % = p[N]; if constexpr (N > 99) p[0] = %; p[1] = %.old; }",
        "template <class... A> __device__ int f(A... %) { return (% + ...) + sizeof...(%); } __global__ void k(int *p) { *p = f(1, 2); }",
        "enum class E { %, other }; enum F { old }; __global__ void k(E e) { if (e == E::% && old) {} }",
        "#include <vector>\nint main() { std::vector<int> %(4); for (int old : %) printf(\"old\", old); return %.size(); }",
    ] {
        renames(&[("a.cu", source)]);
    }
}

#[test]
fn wgsl_by_meaning() {
    for source in [
        "fn g() -> i32 { return %; } const % = 1; fn f() -> i32 { let old = % + 1; return old; }",
        "struct A { %: f32 } struct B { old: f32 } fn f(a: ptr<function, A>, old: B) -> f32 { return (*a).% + old.old; }",
        "struct % { old: f32 } var<private> v: array<%, 2>; fn f() -> % { return %(1); }",
        "override % = 8; @compute @workgroup_size(%) fn main() { let x = ; _ = %; }",
        "#define N 4\nfn f(%: u32) -> u32 {\n#ifdef OTHER\n return % + 1;\n#endif\n return % * N; }",
        "#define % 4\nconst a = %;",
        "fn f(%: u32) -> u32 {\n @if(other) { return %; }\n return %; }",
    ] {
        renames(&[("a.wgsl", source)]);
    }
    let builtin = "@fragment fn f(@builtin(position) $0position: vec4f) { _ = position; }";
    assert_eq!(
        rename(&Project::of("a.wgsl", builtin), "at").unwrap().files[0].1,
        "@fragment fn f(@builtin(position) at: vec4f) { _ = at; }"
    );
}

#[test]
fn across_files() {
    renames(&[
        ("a.cl", "#include \"f.h\"\nint g() { return %(); }"),
        ("f.h", "int %();"),
        ("b.cl", "#include \"f.h\"\nint %() { return 1; }"),
        ("c.cl", "int old();"),
    ]);
    // Each program defines the macro that the header uses.
    renames(&[
        ("a.cl", "#define % int\n#include \"f.h\""),
        ("f.h", "% f();"),
        ("b.cl", "#define % float\n#include \"f.h\""),
    ]);
    renames(&[
        ("a.wesl", "import package::noise::% as other;\nfn old() -> u32 { return other() + package::noise::%(); }"),
        ("noise.wesl", "fn %() -> u32 { return 1; }\nfn unused() -> u32 { return %(); }"),
    ]);
    renames(&[
        ("a.wesl", "import package::old::{a, b, %, g, x};\nfn f() -> u32 { return %; }"),
        ("old.wesl", "const a = 1; const b = 2; const % = 3; const g = 4; const x = 5;"),
    ]);
    renames(&[("a.wgsl", "#import old\nvar<private> %: S;\nfn f() { %.x = 1; }"), ("old.wgsl", "struct S { x: u32 }")]);
    let module = ("noise.wesl", "fn f() {}");
    let project = Project::new(&[("a.wesl", "import package::$0noise;\nfn g() { noise::f(); }"), module]);
    assert_eq!(rename(&project, "fresh").err().as_deref(), Some("no declaration of 'noise' is known"));
}

#[test]
fn refuses_what_is_not_safe() {
    refuses("a.cl", "kernel void k() { $0barrier(1); }", "b", "is built in");
    refuses("a.cu", "__global__ void k() { threadIdx.$0x; }", "b", "is built in");
    refuses("a.wgsl", "$0fn f() {}", "b", "is a keyword");
    refuses("a.cl", "int f(int $0a) { return a; }", "global", "is a keyword");
    refuses("a.cl", "int f(int $0a) { return a; }", "2b", "not a valid name");
    refuses("a.cl", "int $0f(int a) { return a; }", "sin", "is built in");
    refuses("a.wgsl", "fn f($0a: u32) {}", "target", "would cause an error");
    refuses("a.cl", "int f(int $0a) { int b = 1; return b; }", "b", "already declared");
    refuses("a.cu", "struct S { int $0a, b; };", "b", "already declared");
    refuses("a.cl", "#define B 1\nint f(int $0a) { return a; }", "B", "already declared");
    refuses("a.cl", "int f(int $0a) { { int b = 1; return a + b; } }", "b", "would then mean something else");
    refuses("a.wgsl", "const b = 1; fn f($0a: i32) -> i32 { return a + b; }", "b", "would then mean something else");
    refuses("a.wgsl", "fn f($0a: f32) -> f32 { return min(a, 1); }", "min", "would then mean something else");
    refuses("a.cl", "#define M(t) int f_##t;\nvoid g() { M(a) $0f_a = 1; }", "b", "with ##");
    refuses("a.cl", "#define M(t) f_##t\nint g(int $0f_a) { return M(a); }", "b", "without spelling it");
    refuses("a.cl", "#define M(t) t + t##_x\nint g(int $0a, int a_x) { return M(a); }", "b", "expand differently");
    refuses(
        "a.cl",
        "#define M w\nint f(int $0w) { return M; } int g(int w) { return M; }",
        "b",
        "also means something else",
    );
    let template =
        "struct A { int $0n; }; struct B { int n; }; template <class T> __device__ int f(T t) { return t.n; }
        __global__ void k(A a, B b) { f(a); f(b); }";
    refuses("a.cu", template, "b", "also means something else");
    refuses(
        "a.cl",
        "struct A { int $0n; }; struct B { int n; };\n#if 0\nint f(struct B b) { return b.n; }\n#endif",
        "m",
        "does not see that code",
    );
    let defined = Project { options: "-DN=4".into(), ..Project::of("a.cl", "constant int n = $0N;") };
    assert!(rename(&defined, "M").err().unwrap().contains("build options"));
}
