//! Hover. The layouts are those of the OpenCL C and WGSL specifications and of the Itanium C++ ABI.

use clscope::compiler::wgsl::{builtin::Builtin, words::BuiltinValue};
use clscope_editor::{Answer, Ask};
use expect_test::{Expect, expect};

use crate::Project;

fn shown(project: &Project) -> String {
    let Answer::Hover(hover) = project.ask(Ask::Hover) else { unreachable!() };
    hover.map_or("(nothing)".to_owned(), |hover| [vec![hover.code], hover.paragraphs].concat().join("\n¶ "))
}

/// Hovers at each `$` of `source`.
fn check(name: &str, source: &str, expected: Expect) {
    let parts: Vec<_> = source.split('$').collect();
    let at = |cut| shown(&Project::of(name, &[parts[..cut].concat(), parts[cut..].concat()].join("$0"))) + "\n";
    expected.assert_eq(&(1..parts.len()).map(at).collect::<Vec<_>>().join("\n"));
}

#[test]
fn opencl() {
    let source = r#"
        #define TILE (4 * 4) // The side of a tile.
        #define SQUARE(x) ((x) * (x))
        /** One body.
         *  It moves. */
        typedef struct { char tag; float3 position; /* In metres. */
                         short mass; } Body;
        enum Mode { FAST = 3, SAFE };
        constant float gravity = 9.5f + 0.25f;
        // Twice `x`.
        float twice(float x);
        float twice(float x) { return x + x; }
        kernel void step(global $Body *$bodies) {
          local float $tile[$TILE][2];
          int i = $get_global_id(0) + $SAFE;
          tile[0][0] = $twice($gravity) * $SQUARE(i) + $clamp(bodies[i].$position.$xy, 0.f, 1.f).x;
          barrier($CLK_LOCAL_MEM_FENCE); // $tile
        #if 0
          $i = 2;
        #endif
        }"#;
    check(
        "a.cl",
        source,
        expect![[r#"
            typedef struct {
              char tag;        // offset 0, 1 byte
              // 15 bytes of padding
              float3 position; // offset 16, 16 bytes
              short mass;      // offset 32, 2 bytes
              // 14 bytes of padding
            } Body
            ¶ Size 48 bytes, alignment 16.
            ¶ One body.
            It moves.

            __global Body *bodies
            ¶ Size 8 bytes, alignment 8.

            __local float tile[16][2]
            ¶ Size 128 bytes, alignment 4.

            #define TILE (4 * 4)
            ¶ The side of a tile.

            size_t get_global_id(uint dimension)
            ¶ This work-item's index in the whole launch, along dimension 0, 1 or 2. It includes the global offset.

            SAFE = 4

            float twice(float x)
            ¶ Twice `x`.

            __constant float gravity = 9.75
            ¶ Size 4 bytes, alignment 4.

            #define SQUARE(x) ((x) * (x))
            ¶ Expands to `((i) * (i))`

            float2 clamp(float2, float, float)
            // gentype clamp(gentype x, gentype low, gentype high)
            ¶ `x`, kept from `low` to `high`. Undefined if `low` is greater than `high`.

            float3 position
            ¶ Offset 16. Size 16 bytes, alignment 16.
            ¶ In metres.

            float2 xy

            CLK_LOCAL_MEM_FENCE
            ¶ A barrier or fence covers local memory.
            ¶ Expands to `0x01`

            (nothing)

            int i
            ¶ Size 4 bytes, alignment 4.
        "#]],
    );
}

#[test]
fn cuda() {
    let source = r#"
        struct Base { char tag; };
        /// A sample.
        struct Sample : Base { double value; float3 at; __device__ float norm() const { return $at.x; } };
        constexpr int square(int n) { return n * n; }
        constexpr int SIDE = square(4);
        template <typename T, int N> __global__ void sum(T *data, $Sample s) {
          __shared__ $T $part[$N];
          auto $mine = data[$threadIdx.$x] * s.$norm();
          $__syncthreads();
          $atomicAdd(data, mine + $SIDE);
        }
        template <class U> __global__ void never(U *$out) { int $i = $blockIdx.x; out[i] = 0; }
        __device__ int unused(int n) { long $wide = n; return wide; }
        int main() { float *p; $cudaMalloc(&p, 4); $sum<float, 8><<<1, 8>>>(p, {}); }"#;
    check(
        "a.cu",
        source,
        expect![[r#"
            float3 at
            ¶ Offset 16. Size 12 bytes, alignment 4.

            struct Sample {
              (base) Base;  // offset 0, 1 byte
              // 7 bytes of padding
              double value; // offset 8, 8 bytes
              float3 at;    // offset 16, 12 bytes
              // 4 bytes of padding
            }
            ¶ Size 32 bytes, alignment 8.
            ¶ A sample.

            typename T = float

            __shared__ float part[8]
            ¶ Size 32 bytes, alignment 4.

            int N = 8

            float mine
            ¶ Size 4 bytes, alignment 4.

            const uint3 threadIdx
            ¶ This thread's index within its block, as `.x`, `.y` and `.z`.

            unsigned int x
            ¶ This thread's index within its block, as `.x`, `.y` and `.z`.

            __device__ float norm() const

            void __syncthreads()
            ¶ Waits until every thread of the block has arrived, and makes their writes to shared and global memory visible to each other. Under a condition, that must be the same for the whole block.

            float atomicAdd(float *address, float value)
            ¶ Adds to `*address` in one indivisible step, and gives the old value. With floats, the result depends on the order of the threads.

            const int SIDE = 16
            ¶ Size 4 bytes, alignment 4.

            U *out

            int i

            const uint3 blockIdx
            ¶ This block's index within the grid, as `.x`, `.y` and `.z`.

            long wide
            ¶ Size 8 bytes, alignment 8.

            template <class T> cudaError_t cudaMalloc(T **pointer, size_t bytes)
            ¶ Allocates device memory, which is not initialised, and stores its address.

            template <typename T, int N> __global__ void sum(T *data, Sample s)
        "#]],
    );
}

#[test]
fn wgsl() {
    let source = r#"
        // What a frame needs.
        struct Frame { time: f32, eye: vec3f, count: u32, scale: vec2f }
        struct Cloud { count: u32, points: array<vec3f> }
        const SIDE = 4 * 4;
        const UP = vec2(0.5, 1) * 2;
        override block: u32 = 64;
        @group(0) @binding(0) var<uniform> frame: $Frame;
        @group(0) @binding(1) var<storage, read_write> cloud: $Cloud;
        fn lift(p: vec3f, by: f32) -> vec3f { return p + by; }
        @compute @$workgroup_size($block)
        fn main(@builtin($global_invocation_id) id: vec3u) {
          let $p = $lift($cloud.points[id.x + $SIDE], frame.$eye.y + $UP.x);
          cloud.points[0] = $normalize(p);
          let broken = ;
          _ = $p;
        }"#;
    check(
        "a.wgsl",
        source,
        expect![[r#"
        struct Frame {
          time: f32,        // offset 0, 4 bytes
          // 12 bytes of padding
          eye: vec3<f32>,   // offset 16, 12 bytes
          count: u32,       // offset 28, 4 bytes
          scale: vec2<f32>, // offset 32, 8 bytes
          // 8 bytes of padding
        }
        ¶ Size 48 bytes, alignment 16.
        ¶ What a frame needs.

        struct Cloud {
          count: u32,               // offset 0, 4 bytes
          // 12 bytes of padding
          points: array<vec3<f32>>, // offset 16, 16 bytes each
        }
        ¶ Size 32 bytes with one element, alignment 16.

        @workgroup_size(x, y, z)
        ¶ How many invocations a workgroup has. A dimension that is left out is 1. Each may be an override.

        override block: u32 = 64

        global_invocation_id: vec3u
        ¶ This invocation's index in the whole dispatch: `workgroup_id * workgroup_size + local_invocation_id`.

        let p: vec3<f32>

        fn lift(p: vec3f, by: f32) -> vec3f

        @group(0) @binding(1) var<storage, read_write> cloud: Cloud
        ¶ Size 32 bytes with one element, alignment 16.

        const SIDE: abstract-int = 16

        eye: vec3<f32>
        ¶ Offset 16. Size 12 bytes, alignment 16.

        const UP: vec2<abstract-float> = (1.0, 2.0)

        normalize(v: vecN<T>) -> vecN<T>
        ¶ The vector of length 1 in the same direction. `v` must not be zero.

        let p: vec3<f32>
    "#]],
    );
}

#[test]
fn positions_count_utf16_whatever_the_line_ends() {
    for (mark, end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let source = format!("{mark}/* 😀 é */ constant int a = 1;{end}/* 😀😀 */ constant int b = $0a;{end}");
        let Answer::Hover(Some(hover)) = Project::of("a.cl", &source).ask(Ask::Hover) else { panic!("{source:?}") };
        assert_eq!((hover.place.line, hover.place.column, hover.place.end_column), (2, 29, 30));
        assert_eq!(hover.code, "__constant int a = 1");
    }
}

#[test]
fn every_built_in_is_documented() {
    let cache = clscope_editor::Cache::default();
    let mut undocumented = Vec::new();
    let mut check_all = |file: &str, lines: Vec<String>, column: u32| {
        let mut project = Project::of(file, &format!("#if 0\n{}\n#endif", lines.join("\n")));
        for (line, text) in (2..).zip(&lines) {
            project.cursor = (file.to_owned(), line, column);
            let Answer::Hover(hover) = project.ask_with(Ask::Hover, None, &cache) else { unreachable!() };
            undocumented.extend(
                hover
                    .is_none_or(|it| it.paragraphs.iter().all(|it| it.is_empty() || it.starts_with(" Needs")))
                    .then(|| text.clone()),
            );
        }
    };
    check_all("a.cl", clscope::compiler::builtins::names(), 1);
    check_all("a.wgsl", Builtin::NAMES.iter().map(|name| name.to_string()).collect(), 1);
    check_all("b.wgsl", BuiltinValue::NAMES.iter().map(|name| format!("@builtin({name})")).collect(), 11);
    assert_eq!(undocumented, Vec::<String>::new());
}
