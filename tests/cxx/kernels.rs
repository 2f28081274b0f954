//! Which kernels a file has, and what is known of each. The names and symbols are nvcc's, through `c++filt --no-params`.

use clscope::compiler::kernel::Kernel;

use crate::support::module;

fn names(source: &str, options: &str) -> Vec<String> {
    module(source, options).kernels.into_iter().map(|kernel| kernel.name).collect()
}

/// `symbols.txt` has the entries of `nvcc -ptx symbols.cu`, each with its name.
#[test]
fn kernels_have_nvccs_symbols_and_names() {
    let source = include_str!("symbols.cu");
    let mut expected: Vec<_> = include_str!("symbols.txt").lines().collect();
    let describe =
        |kernel: Kernel| format!("{} {}", kernel.cuda.unwrap().symbol.clone().unwrap_or_default(), kernel.name);
    let mut found: Vec<_> = module(source, "").kernels.into_iter().map(describe).collect();
    expected.sort();
    found.sort();
    assert_eq!(found, expected);
}

#[test]
fn host_code_instantiates_kernels() {
    let source = "template <class T, int N = 1> __global__ void k(T *out) {}
        template <class T> void run(T *data, Unknown stream) { if (stream.ready()) k<T, sizeof(T)><<<1, 1>>>(data); }
        struct Layer { void forward() { k<char><<<1, 1>>>(unknown); } };
        int main() {
            float *floats = (float *)malloc(4);
            k<<<1, 1>>>(floats);
            run<double>(nullptr, Unknown());
            dispatch([&] { k<int, 2><<<1, 1>>>(0); });
            cudaFuncSetAttribute(k<long>, 0, 0);
        }";
    let mut found = names(source, "-instantiate=k<bool,3>");
    found.sort();
    assert_eq!(found, ["k<bool, 3>", "k<char, 1>", "k<double, 8>", "k<float, 1>", "k<int, 2>", "k<long, 1>"]);
}

#[test]
fn a_launch_gives_a_block_size_only_if_that_is_certain() {
    let block = |host: &str| {
        let source =
            format!("__global__ void k(int n) {{}} const int TILE = 16; void f(int n, dim3 given) {{ {host} }}");
        module(&source, "").kernels[0].work_group_size_hint
    };
    assert_eq!(block("k<<<n >> 1, 256>>>(n);"), Some([256, 1, 1]));
    assert_eq!(block("int threads = 128; k<<<(n + threads - 1) / threads, threads>>>(threads);"), Some([128, 1, 1]));
    assert_eq!(
        block("dim3 threads(TILE, TILE / 2); k<<<n, threads>>>(n); k<<<1, dim3(16, 8)>>>(n);"),
        Some([16, 8, 1])
    );
    for host in [
        "k<<<1, n>>>(n);",
        "k<<<1, given>>>(n);",
        "k<<<1, 32>>>(n); k<<<1, 64>>>(n);",
        "int threads = 128; std::cin >> threads; k<<<1, threads>>>(n);",
        "int threads = 128; scanf(unknown, &threads); k<<<1, threads>>>(n);",
        "dim3 threads(8); for (;;) { k<<<1, threads>>>(n); threads.x *= 2; }",
    ] {
        assert_eq!(block(host), None, "{host}");
    }
}

#[test]
fn each_instance_has_the_shared_variables_that_it_reaches() {
    let source = "__shared__ int everywhere[2];
        template <int N> __device__ float *scratch() { __shared__ float own[N]; return own; }
        template <int N> __global__ void k(float *out) { *out = *scratch<N>(); if constexpr (N > 4) *out = *everywhere; }";
    let module = module(source, "-instantiate=k<4> -instantiate=k<8>");
    let sizes =
        |index: usize| Vec::from_iter(module.kernels[index].local_variables.iter().map(|&id| module.global(id).size));
    assert_eq!((sizes(0), sizes(1)), (vec![16], vec![8, 32]));
}
