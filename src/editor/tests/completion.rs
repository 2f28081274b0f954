//! Completion and signatures, mostly on code that is half typed.

use clscope_editor::{Answer, Ask};

use crate::Project;

fn names(project: &Project) -> Vec<String> {
    let Answer::Completions(found) = project.ask(Ask::Completions) else { unreachable!() };
    found.into_iter().flat_map(|it| it.items).map(|item| item.name).collect()
}

/// `expected` lists names, with `!` before those that must be absent.
#[track_caller]
fn offers(name: &str, source: &str, expected: &str) {
    let names = names(&Project::of(name, source));
    for word in expected.split(' ') {
        let is_there = names.iter().any(|name| name == word.trim_start_matches('!'));
        assert_eq!(is_there, !word.starts_with('!'), "{word} in {source}: {:?}", &names[..names.len().min(20)]);
    }
}

#[test]
fn what_is_in_scope() {
    let c = "#define N 1\nint f(int other) { return 0; }\nint g(int a) { { int gone; } for (int i = 0;;) { int b = $0\n } int later; }";
    offers("a.cl", c, "a i N f get_global_id float4 return !other !gone !later");
    offers("a.cu", c, "a i N f threadIdx __syncthreads cudaMalloc __shared__ !other !gone !later !get_global_id");
    offers("a.cl", "kernel void k(int count) { int x = cou$0", "count !k");
    offers("a.cu", "template <class T, int N> __global__ void k(T *in) { T sum = 0; sum += $0 }", "T N in sum");
    offers(
        "a.cu",
        "struct B { int base; }; struct S : B { int own; __device__ int f(); };\n__device__ int S::f() { return $0; }",
        "own base",
    );
    offers(
        "a.wgsl",
        "fn f(a: u32) { { let gone = 1; } let b = 1;\n let c = $0\n}\nconst after = 1;",
        "a b after f workgroupBarrier vec3f let !gone",
    );
    offers("a.wgsl", "fn f(a: u32) { let b = 1; if (a > 1) { $0", "a b");
    assert_eq!(
        names(&Project::of("a.cl", "constant int outer = 1; void f(int middle) { { int inner; $0 } }"))[..2],
        ["inner", "middle"]
    );
}

#[test]
fn members_and_swizzles() {
    let c = "struct P { float4 at; int mass; }; struct P get();\nvoid f(struct P *p, int n) {\n";
    for name in ["a.cl", "a.cu"] {
        for rest in [
            "p->$0\n}",
            "p[n].$0",
            "int m = 1 + (p->ma$0ss);\n}",
            "if (get().$0\n n++; }",
            "for (int i = 0; i < p[i].$0\n}",
            "g(n, (*p).$0, ;\n}",
            "while (p->$0) {\n}}",
        ] {
            offers(name, &[c, rest].concat(), "mass !n !x");
        }
        offers(name, &[c, "p->at.$0\n}"].concat(), "x w !mass");
    }
    offers("a.cl", "void f(float2 v) { v.$0 }", "x xy s1 lo !z");
    offers("a.cu", "__global__ void k() { int i = threadIdx.$0\n}", "x y z !w");
    offers("a.cu", "template <class T> __global__ void k(T *p) { p[blockIdx.$0] }", "x");
    offers("a.cu", "namespace n { __device__ int f(); } __global__ void k() { n::$0\n}", "f !k");
    offers(
        "a.cu",
        "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n__global__ void k() { cg::$0\n}",
        "this_thread_block",
    );
    offers(
        "a.cu",
        "#include <cooperative_groups.h>\n__global__ void k() { cooperative_groups::this_thread_block().$0\n}",
        "sync thread_rank",
    );
    let wgsl = "struct P { at: vec3f, mass: f32 } var<private> all: array<P, 2>;\nfn f(n: u32) {\n";
    for rest in ["all[n].$0\n}", "let m = max(1, all[n].$0", "if all[0].$0 {\n}}", "let p = &all[0]; p.m$0 = ;\n}"] {
        offers("a.wgsl", &[wgsl, rest].concat(), "mass !n");
    }
    offers("a.wgsl", &[wgsl, "_ = all[0].at.zy$0;}"].concat(), "zy zyx !zyw");
    let project = Project::new(&[
        ("a.wesl", "import package::noise;\nfn f() { _ = noise::$0\n}"),
        ("noise.wesl", "fn hash() {}"),
    ]);
    assert_eq!(names(&project), ["hash"]);
}

#[test]
fn attributes_and_directives() {
    offers("a.wgsl", "@$0", "compute workgroup_size !fn");
    offers("a.wgsl", "fn f(@builtin($0", "global_invocation_id !fn");
    offers("a.wgsl", "enable $0", "f16 !fn");
    offers("a.cl", "__attribute__(($0", "reqd_work_group_size !int");
    offers("a.cl", "#$0", "define include !int");
    for source in ["// ge$0", "constant char *s = \"ge$0\";", "constant float x = 1.$0"] {
        assert_eq!(names(&Project::of("a.cl", source)), Vec::<String>::new());
    }
}

/// The active signature, with its active parameter in brackets.
fn signature(name: &str, source: &str) -> String {
    let Answer::Signatures(found) = Project::of(name, source).ask(Ask::Signatures) else { unreachable!() };
    let Some(found) = found else { return String::new() };
    let active = &found.signatures[found.active];
    let (start, end) = active.parameters[found.argument];
    format!("{}[{}]{}", &active.text[..start], &active.text[start..end], &active.text[end..])
}

#[test]
fn signatures_follow_the_argument() {
    assert_eq!(signature("a.cl", "int f(int a, float b); void g() { f(min(1, 2), (3 + $0"), "int f(int a, [float b])");
    assert_eq!(signature("a.cl", "void g() { clamp(1, $0) }"), "gentype clamp(gentype x, [gentype low], gentype high)");
    assert_eq!(signature("a.cl", "#define M(a, b) a\nvoid g() { M(1, $0"), "M(a, [b])");
    assert_eq!(signature("a.cl", "void g() { if ($0"), "");
    let cuda = "template <class T> __global__ void k(T *p, int n) {}\nvoid run() { k<int>";
    assert_eq!(
        signature("a.cu", &[cuda, "<<<1, 2>>>(0, $0"].concat()),
        "template <class T> __global__ void k(T *p, [int n])"
    );
    assert!(signature("a.cu", &[cuda, "<<<dim3(1, 2), $0"].concat()).contains("[dim3 block]"));
    assert_eq!(
        signature("a.cu", "__device__ int f(int a); __device__ int f(int a, int b); __global__ void k() { f(1, $0 }"),
        "__device__ int f(int a, [int b])"
    );
    assert_eq!(
        signature("a.cu", "__global__ void k(int *p) { atomicAdd($0 }"),
        "int atomicAdd([int *address], int value)"
    );
    assert_eq!(
        signature("a.wgsl", "fn f(a: array<u32, 2>, b: f32) {} fn g() { f(array<u32, 2>(), $0"),
        "fn f(a: array<u32, 2>, [b: f32])"
    );
    assert_eq!(signature("a.wgsl", "struct S { a: u32, b: f32 } fn g() { let s = S($0"), "S([a: u32], b: f32)");
    assert_eq!(
        signature("a.wgsl", "fn g() { let s = select(1, $0"),
        "select(if_false: T, [if_true: T], condition: bool) -> T"
    );
}
