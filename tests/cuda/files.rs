//! Files as people bring them: with no headers, and as parts of PyTorch's extensions.

use serde_json::{Value, json};

use super::{assert_has, report};

fn on_sm90(source: &str, options: &str) -> Value {
    report(source, "nvidia-sm90", json!({ "language": "cuda", "options": options }))
}

#[test]
fn a_header_that_no_kernel_needs_is_a_warning() {
    let source = "#include \"common.h\"
        #ifdef _WIN32
        #endif
        __global__ void k(half *x) { *x = 1; }
        int main() { CHECK(prepare()); k<<<1, 96>>>(nullptr); }";
    let found = on_sm90(source, "-Werror");
    assert_eq!(found["kernels"][0]["symbol"], "_Z1kP6__half");
    assert_eq!(found["kernels"][0]["launch"]["local"], json!([96, 1, 1]));
    assert_eq!(found["diagnostics"][0]["severity"], "warning");
    assert_eq!(found["diagnostics"][0]["missing"], json!({ "kind": "header", "name": "common.h" }));
}

#[test]
fn a_header_that_a_kernel_may_need_is_the_one_error() {
    let tested = "#ifndef TILE\n#define TILE 16\n#endif\n__global__ void k() { __shared__ int tile[TILE]; tile[threadIdx.x] = 0; }";
    let cases = [
        ("__global__ void k(real *x) { *x = twice(*x); }", "undeclared type 'real'"),
        (tested, "it may define 'TILE'"),
        ("int main() { in_the_header<<<1, 1>>>(); }", "file not found"),
    ];
    for (rest, reason) in cases {
        let found = on_sm90(&format!("#include \"common.h\"\n{rest}"), "");
        let [error] = &found["diagnostics"].as_array().unwrap()[..] else { panic!("{}", found["diagnostics"]) };
        assert_eq!((&error["severity"], &error["missing"]["name"]), (&json!("error"), &json!("common.h")));
        assert_has(error["rendered"].as_str().unwrap(), &[reason]);
    }
    for (options, bytes) in [("-U TILE", 64), ("-D TILE=8", 32)] {
        let found = on_sm90(&format!("#include \"common.h\"\n{tested}"), options);
        assert_eq!(found["kernels"][0]["localMemory"]["static"], bytes);
    }
}

#[test]
fn a_dispatch_of_pytorch_instantiates_each_type() {
    let source = r#"#include <torch/extension.h>
        template <class scalar_t> __global__ void scale(scalar_t *x, long n) { x[threadIdx.x] *= n; }
        template <class scalar_t>
        __global__ void fill(torch::PackedTensorAccessor32<scalar_t, 2, torch::RestrictPtrTraits> x) { x[0][1] = 1; }
        void host(torch::Tensor x) {
          auto y = torch::zeros_like(x);
          AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "scale", ([&] {
            auto data = y.contiguous().data_ptr<scalar_t>();
            scale<<<x.size(0), 128>>>(data, x.numel());
          }));
          AT_DISPATCH_REDUCED_FLOATING_TYPES(x.scalar_type(), "fill", [&] {
            fill<<<1, 1>>>(y.packed_accessor32<scalar_t, 2, torch::RestrictPtrTraits>());
          });
        }"#;
    let found = on_sm90(source, "");
    let names = ["scale<double>", "scale<float>", "scale<c10::Half>", "fill<c10::Half>", "fill<c10::BFloat16>"];
    assert_eq!((&found["kernelNames"], &found["diagnostics"]), (&json!(names), &json!([])));
    assert_eq!(found["kernels"][2]["launch"]["local"], json!([128, 1, 1]));
}

#[test]
fn a_template_that_is_only_passed_on_is_searched_for_launches() {
    let source = "template <int N> __global__ void k() {}
        template <int N> void go() { auto chosen = flag ? &k<N> : &k<3>; chosen<<<1, 1>>>(); }
        int main() { benchmark::time(go<2>, 10); }";
    assert_eq!(on_sm90(source, "")["kernelNames"], json!(["k<2>", "k<3>"]));
}

#[test]
fn a_symbol_that_the_vendor_would_spell_otherwise_is_left_out() {
    let symbol = |source, device| report(source, device, json!({}))["kernels"][0]["symbol"].clone();
    let hip = "#include <hip/hip_runtime.h>\n__global__ void k(float4 *) {}";
    assert_eq!([symbol(hip, "nvidia-sm90"), symbol(hip, "amd-gfx90a")], [json!("_Z1kP6float4"), Value::Null]);
    assert_eq!(symbol("__global__ void k(thrust::complex<float> *) {}", "nvidia-sm90"), Value::Null);
}

#[test]
fn storage_of_cub_counts_as_shared_memory() {
    let source = "#include <cub/cub.cuh>
        __global__ void k(float *x) { *x = cub::BlockReduce<float, 256>().Sum(*x); }";
    assert_eq!(on_sm90(source, "")["kernels"][0]["localMemory"]["static"], 44);
}

#[test]
fn each_texture_and_surface_function_compiles() {
    let source = "__global__ void k(float *x, cudaTextureObject_t t) {
        *x = tex1D<float>(t, 0) + tex3D<float>(t, 0, 0, 0) + tex1DLayered<float>(t, 0, 0) + tex2DLayered<float>(t, 0, 0, 0)
          + tex1DLod<float>(t, 0, 0) + tex2DLod<float>(t, 0, 0, 0) + tex3DLod<float>(t, 0, 0, 0, 0)
          + tex2Dgather<float4>(t, 0, 0).x + surf1Dread<float>(t, 0) + surf2Dread<float>(t, 0, 0)
          + surf3Dread<float>(t, 0, 0, 0) + surf1DLayeredread<float>(t, 0, 0) + surf2DLayeredread<float>(t, 0, 0, 0);
        surf1Dwrite(*x, t, 0), surf3Dwrite(*x, t, 0, 0, 0), surf1DLayeredwrite(*x, t, 0, 0), surf2DLayeredwrite(*x, t, 0, 0, 0);
    }";
    assert_eq!(on_sm90(source, "")["diagnostics"], json!([]));
}

#[test]
fn runaway_templates_are_refused_at_their_limits() {
    let cases = [
        ("template <int N> struct A : A<N + 1> {};\n__global__ void k() { A<0> a; }", "the limit is"),
        ("template <int N> __device__ void f() { f<N + 1>(); }\n__global__ void k() { f<0>(); }", "the limit is 256"),
        ("template <class T> __device__ void f(T) { f((T *)0); }\n__global__ void k() { f(0); }", "the limit is"),
    ];
    for (source, message) in cases {
        assert_has(on_sm90(source, "")["diagnostics"][0]["message"].as_str().unwrap(), &[message]);
    }
}
