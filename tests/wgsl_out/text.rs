//! Ordinary kernels read much as they would if written by hand. `UPDATE_EXPECT=1` refreshes the text.

use clscope::compiler::wgsl_out::{ArgumentFacts, MemoryFacts};
use expect_test::{Expect, expect};

use super::*;

fn check(source: &str, expected: Expect) {
    expected.assert_eq(&translate(source, &plain_launch()).unwrap().wgsl);
}

#[test]
fn buffers_keep_their_types_and_inputs_are_read_only() {
    check(
        "kernel void saxpy(global const float4 *x, global float4 *y, float a, int n) {
            int i = get_global_id(0);
            if (i >= n) return;
            y[i] += a * x[i];
        }",
        expect![[r#"
            struct Arguments {
              a: f32,
              n: i32,
            }

            @group(0) @binding(0) var<storage, read> x: array<vec4f>;
            @group(0) @binding(1) var<storage, read_write> y: array<vec4f>;
            @group(0) @binding(2) var<uniform> args: Arguments;

            @compute @workgroup_size(64, 1, 1)
            fn saxpy(@builtin(global_invocation_id) global_id: vec3u) {
              let n = args.n;
              let a = args.a;
              let i = i32(global_id.x);
              if n <= i {
                return;
              }
              let v = y[i];
              let v_1 = x[i];
              y[i] = vec4f(fma(a, v_1.x, v.x), fma(a, v_1.y, v.y), fma(a, v_1.z, v.z), fma(a, v_1.w, v.w));
            }
        "#]],
    );
}

#[test]
fn loops_keep_their_counters_and_variables() {
    check(
        "kernel void rows(global const int *starts, global const float *values, global float *sums) {
            int row = get_global_id(0), end = starts[row + 1];
            float sum = 0;
            for (int i = starts[row]; i < end; i++) {
                if (values[i] < 0) break;
                sum += values[i];
            }
            sums[row] = sum;
        }",
        expect![[r#"
            @group(0) @binding(0) var<storage, read> starts: array<i32>;
            @group(0) @binding(1) var<storage, read> values: array<f32>;
            @group(0) @binding(2) var<storage, read_write> sums: array<f32>;

            @compute @workgroup_size(64, 1, 1)
            fn rows(@builtin(global_invocation_id) global_id: vec3u) {
              let row = global_id.x;
              let end = starts[row + 1u];
              let i = starts[row];
              var sum = 0.0;
              for (var i_1 = i; i_1 < end; i_1++) {
                let v = values[i_1];
                if v < 0.0 {
                  break;
                }
                sum += v;
              }
              sums[row] = sum;
            }
        "#]],
    );
}

#[test]
fn only_stores_to_part_of_a_word_are_atomic() {
    check(
        "kernel void copy(global const uchar4 *in, global uchar4 *whole, global uchar *part) {
            size_t i = get_global_id(0);
            whole[i] = in[i];
            part[i] = in[i].y;
        }",
        expect![[r#"
            @group(0) @binding(0) var<storage, read> in: array<u32>;
            @group(0) @binding(1) var<storage, read_write> whole: array<u32>;
            @group(0) @binding(2) var<storage, read_write> part: array<atomic<u32>>;

            @compute @workgroup_size(64, 1, 1)
            fn copy(@builtin(global_invocation_id) global_id: vec3u) {
              let i = global_id.x;
              let v = in[i];
              whole[i] = (v & 0xffu) | (((v >> 8u) & 0xffu) << 8u) | (((v >> 16u) & 0xffu) << 16u) | (((v >> 24u) & 0xffu) << 24u);
              let v_1 = (i & 3u) * 8u;
              let v_2 = ((in[i] >> 8u) & 0xffu) << v_1;
              let v_3 = i >> 2u;
              atomicAnd(&part[v_3], ~(0xffu << v_1) | v_2);
              atomicOr(&part[v_3], v_2);
            }
        "#]],
    );
}

#[test]
fn a_wide_index_is_narrowed() {
    check(
        "kernel void gather(global const int *in, global int *out, long stride) {
            long i = get_global_id(0);
            out[i] = in[i * stride + 3];
        }",
        expect![[r#"
            struct Arguments {
              stride: vec2u,
            }

            @group(0) @binding(0) var<storage, read> in: array<i32>;
            @group(0) @binding(1) var<storage, read_write> out: array<i32>;
            @group(0) @binding(2) var<uniform> args: Arguments;

            @compute @workgroup_size(64, 1, 1)
            fn gather(@builtin(global_invocation_id) global_id: vec3u) {
              let stride = args.stride;
              let i = global_id.x;
              out[i] = in[i * stride.x + 3u];
            }
        "#]],
    );
}

#[test]
fn unknown_sizes_are_overrides() {
    let source = "kernel void reverse(global float *data, local float *tile) {
        tile[get_local_id(0)] = data[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    }";
    expect![[r#"
        override local_size_x: u32 = 64;
        override local_size_y: u32 = 1;
        override local_size_z: u32 = 1;

        struct Arguments {
          global_offset_x: u32,
        }

        @group(0) @binding(0) var<storage, read_write> data: array<f32>;
        @group(0) @binding(1) var<uniform> args: Arguments;

        override tile_bytes: u32 = 256;
        var<workgroup> tile: array<f32, (tile_bytes + 3) / 4>;

        @compute @workgroup_size(local_size_x, local_size_y, local_size_z)
        fn reverse(
          @builtin(global_invocation_id) global_id: vec3u,
          @builtin(local_invocation_id) local_id: vec3u,
        ) {
          let v = global_id.x + args.global_offset_x;
          let v_1 = local_id.x;
          tile[v_1] = data[v];
          workgroupBarrier();
          let v_2 = local_size_x;
          data[v] = tile[v_2 - 1u - v_1];
        }
    "#]]
    .assert_eq(&translate(source, &Specialization::default()).unwrap().wgsl);
}

#[test]
fn a_known_image_format_leaves_no_decoding() {
    const RGBA_FLOAT: [u32; 3] = [0x10b5, 0x10de, 16];
    let source = "kernel void k(read_only image2d_t in, write_only image2d_t out, int2 at) {
        write_imagef(out, at, read_imagef(in, at) + read_imagef(in, at + 1)); }";
    let image = ArgumentFacts::Memory(MemoryFacts { format: Some(RGBA_FLOAT), ..MemoryFacts::default() });
    let shaders =
        [vec![], vec![image; 2]].map(|arguments| translate(source, &Specialization { arguments, ..plain_launch() }));
    let decodes = |shader: Shader| ["switch", "atomic"].map(|word| shader.wgsl.contains(word));
    assert_eq!(shaders.map(|shader| decodes(shader.unwrap())), [[true; 2], [false; 2]]);
}

#[test]
fn a_pixel_moves_as_one_vector() {
    let source = "kernel void k(read_only image2d_t in, write_only image2d_t out, int2 at) {
        write_imagef(out, at, read_imagef(in, at)); }";
    let image = ArgumentFacts::Memory(MemoryFacts { format: Some([0x10b5, 0x10de, 16]), ..MemoryFacts::default() });
    let wgsl = translate(source, &Specialization { arguments: vec![image; 2], ..plain_launch() }).unwrap().wgsl;
    assert_eq!(wgsl.matches("array<vec4u>").count(), 2, "{wgsl}");
}

#[test]
fn neighbouring_stores_become_one() {
    check(
        "kernel void k(global const float *in, global float2 *pairs, global uchar *pixels) {
            int i = get_global_id(0);
            pairs[i].y = in[2 * i];
            pairs[i].x = in[2 * i + 1];
            for (int c = 0; c < 4; c++) pixels[4 * i + c] = pixels[4 * i + c] ^ 1;
        }",
        expect![[r#"
            @group(0) @binding(0) var<storage, read> in: array<vec2f>;
            @group(0) @binding(1) var<storage, read_write> pairs: array<vec2f>;
            @group(0) @binding(2) var<storage, read_write> pixels: array<u32>;

            @compute @workgroup_size(64, 1, 1)
            fn k(@builtin(global_invocation_id) global_id: vec3u) {
              let i = global_id.x;
              pairs[i] = vec2f(in[i].y, in[i].x);
              let v = pixels[i];
              let v_1 = v >> 8u;
              pixels[i] = (((v & 0xffu) ^ 1u) & 0xffu) | ((((v_1 & 0xffu) ^ 1u) & 0xffu) << 8u) | (((((v >> 16u) & 0xffu) ^ 1u) & 0xffu) << 16u) | (((((v >> 24u) & 0xffu) ^ 1u) & 0xffu) << 24u);
            }
        "#]],
    );
}

#[test]
fn a_counted_loop_is_unrolled_to_run_but_not_to_show() {
    let loads = |pragma: &str| {
        let source = format!(
            "kernel void k(global const int *in, global const int *ends, global int *out) {{ int sum = 0;\n{pragma}
            for (int i = 0; i < ends[get_global_id(0)]; i++) sum += in[i]; *out = sum; }}"
        );
        let module = compile(&Input::new(&source)).module.unwrap();
        let to_run = wgsl_out::translate(&module, 0, &plain_launch(), &Capabilities::default()).unwrap();
        validate(&to_run.wgsl);
        [translate(&source, &plain_launch()).unwrap(), to_run].map(|shader| shader.wgsl.matches("in[").count())
    };
    assert_eq!(["", "#pragma unroll 8", "#pragma unroll 1"].map(loads), [[1, 4 + 1], [1, 8 + 1], [1, 1]]);
}

#[test]
fn lines_map_to_their_source() {
    let source = "kernel void k(global int *p) {\n p[1] = 111;\n if (p[0] == 222)\n p[2] = 333;\n}";
    let compilation = compile(&Input::new(source));
    let shader = emit(&compilation, 0, &plain_launch(), &Capabilities::default()).unwrap();
    let source_line = |text: &str| {
        let line = shader.wgsl.lines().position(|line| line.contains(text)).unwrap() + 1;
        compilation.sources.locate(shader.span_of_line(line).unwrap()).unwrap().line
    };
    assert_eq!(["fn k", "111", "222", "333"].map(source_line), [1, 2, 3, 4]);
}

#[test]
fn a_wgsl_kernel_is_its_own_shader() {
    let source = "@group(1) @binding(2) var<storage, read_write> data: array<f32>;\n\
                  @compute @workgroup_size(8, 2) fn main() { data[0] = 1.0; }\n";
    let shader = translate(source, &Specialization::default()).unwrap();
    let entry = &shader.bindings.entries[0];
    assert_eq!((shader.wgsl.as_str(), shader.bindings.workgroup_size), (source, [8, 2, 1]));
    assert_eq!((entry.group, entry.binding, entry.access), (1, 2, wgsl_out::BindingAccess::Storage));
}
