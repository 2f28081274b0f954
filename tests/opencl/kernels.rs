//! What kernels declare, against clang's metadata, and what depends on the device.

use clscope::compiler::kernel::Kernel;
use clscope::compiler::{self, Input};
use clscope::device::Profile;

use crate::support::{compile_for, log, module_for};

fn last_kernel(source: &str) -> Kernel {
    module_for("amd-gfx906", source).kernels.pop().unwrap()
}

#[test]
fn arguments_have_clangs_type_names_and_qualifiers() {
    let types = "typedef float real; typedef global const real *input; typedef const int fixed; struct S { int x; };
        typedef struct S T; enum E { A }; union U { int x; }; typedef int row[4]; typedef image2d_t picture;";
    let cases = [
        ("unsigned x", "uint", ""),
        ("long unsigned int x", "ulong", ""),
        ("signed char x", "char", ""),
        ("const short int x", "short", ""),
        ("global unsigned char *const x", "uchar*", ""),
        ("constant real *x", "real*", "const"),
        ("local volatile float4 *restrict x", "float4*", "restrict volatile"),
        ("global fixed *x", "int*", "const"),
        ("input x", "real*", "const"),
        ("global void *x", "void*", ""),
        ("global size_t *x", "size_t*", ""),
        ("global struct S *x", "struct S*", ""),
        ("T x", "T", ""),
        ("enum E x", "enum E", ""),
        ("union U x", "union U", ""),
        ("global const int x[]", "int*", "const"),
        ("global row *x", "row*", ""),
        ("global int x[][4]", "__global int[4]*", ""),
        ("global const unsigned char (*const x)[6]", "const __global unsigned char[6]*", "const"),
        ("global uchar x[][2]", "__global uchar[2]*", ""),
        ("write_only image2d_t x", "image2d_t", ""),
        ("picture x", "picture", ""),
        ("sampler_t x", "sampler_t", ""),
    ];
    for (parameter, type_name, qualifiers) in cases {
        let argument = last_kernel(&format!("{types} kernel void k({parameter}) {{}}")).arguments.remove(0);
        let own = argument.qualifiers;
        let words = [(own.is_const, "const"), (own.is_restrict, "restrict"), (own.is_volatile, "volatile")];
        let words: Vec<_> = words.into_iter().filter_map(|(is_set, word)| is_set.then_some(word)).collect();
        assert_eq!((&*argument.type_name, &*words.join(" ")), (type_name, qualifiers), "{parameter}");
    }
}

#[test]
fn attributes_come_from_every_declaration_as_written() {
    let kernel = last_kernel(
        "#define N 4
        kernel __attribute__(( vec_type_hint(float4) )) void k(global int *old);
        __attribute__((reqd_work_group_size(N * 2,
            N, 1))) void kernel k(global int *out) __attribute__((intel_reqd_sub_group_size(16))) {}",
    );
    let text = "vec_type_hint(float4) reqd_work_group_size(4 * 2, 4, 1) intel_reqd_sub_group_size(16)";
    assert_eq!(kernel.attributes, text);
    assert_eq!((kernel.required_work_group_size, kernel.required_sub_group_size), (Some([8, 4, 1]), Some(16)));
    assert_eq!(kernel.arguments[0].name, "out");
}

#[test]
fn local_variables_count_unused_ones_and_those_of_called_kernels() {
    let source = "kernel void inner(void) { local char c[3]; }
        kernel void outer(void) { local float3 unused[2]; local int *pointer; inner(); inner(); }";
    let module = module_for("amd-gfx906", source);
    let sizes = |kernel: &Kernel| kernel.local_variables.iter().map(|&id| module.global(id).size).collect::<Vec<_>>();
    assert_eq!(module.kernels.iter().map(sizes).collect::<Vec<_>>(), [vec![3], vec![3, 32]]);
}

#[test]
fn only_what_kernels_reach_is_lowered() {
    let source = "constant int a = 1, b[] = {2}; int missing(void); int unused(void) { return missing() + b[0]; }
        int used(void) { return a; } kernel void k(global int *out) { *out = used(); }";
    let module = module_for("amd-gfx906", source);
    assert_eq!(module.functions.iter().map(|function| &*function.name).collect::<Vec<_>>(), ["k", "used"]);
    assert!(module.globals.is_empty());
}

#[test]
fn sizes_have_64_bits_as_on_a_desktop_driver() {
    let source = "_Static_assert(sizeof(size_t) == N && sizeof(global int *) == N && sizeof(sizeof 0) == N, \"\");";
    for device in ["webgpu-baseline", "simulator", "amd-gfx906"] {
        assert_eq!(log(&compile_for(device, source, "-DN=8")), "");
    }
}

#[test]
fn a_type_that_the_device_lacks_names_its_extension() {
    let mut target = Profile::model("webgpu-baseline").unwrap().target();
    target.extensions.clear();
    let errors = |source| log(&compiler::compile(&Input::new(source), &target));
    assert_eq!(errors("kernel void k(global half *p) { vstore_half(vload_half(0, p + 1), 0, p); }"), "");
    assert!(errors("void f(double x);").contains("requires cl_khr_fp64"));
    for source in ["void f(void) { half h[2]; }", "float f(half *p) { return *p; }", "constant float x = 1.0h;"] {
        assert!(errors(source).contains("requires cl_khr_fp16"), "{source}");
    }
}

#[test]
fn units_link_by_name_and_type() {
    let target = Profile::model("amd-gfx906").unwrap().target();
    let user = "extern constant int n; int f(int); static int own(void) { return 1; }
        kernel void k(global int *out) { *out = f(n) + own(); }";
    let link = |other| compiler::Compiler::ALL.link(&[Input::new(user), Input::new(other)], &target);
    assert_eq!(log(&compiler::Compiler::ALL.compile_object(&Input::new(user), &target)), "");
    let linked = link("constant int n = 2; static int own(void) { return 2; } int f(int x) { return x + own(); }");
    assert_eq!(linked.module.unwrap().functions.len(), 4);
    assert!(log(&link("constant int n = 2; int f(float x) { return x; }")).contains("'f' is declared but never"));
    assert!(log(&link("int f(int x) { return x; }")).contains("'n' is declared but never"));
    assert!(log(&link("kernel void k(global int *out) {}")).contains("'k' is defined in more than one"));
}
