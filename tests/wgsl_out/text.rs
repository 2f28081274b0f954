//! Ordinary kernels read much as they would if written by hand. `UPDATE_EXPECT=1` refreshes the text.

use clscope::compiler::wgsl_out::{ArgumentFacts, IntegerFacts, Integers, Magnitude, MemoryFacts};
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
              let v_2 = fma(a, v_1.x, v.x);
              let v_3 = fma(a, v_1.y, v.y);
              let v_4 = fma(a, v_1.z, v.z);
              let v_5 = fma(a, v_1.w, v.w);
              if u32(i) < arrayLength(&y) {
                y[i] = vec4f(v_2, v_3, v_4, v_5);
              }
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
              if row < arrayLength(&sums) {
                sums[row] = sum;
              }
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
              let v_1 = v & 0xffu;
              let v_2 = (v >> 8u) & 0xffu;
              let v_3 = (v >> 16u) & 0xffu;
              let v_4 = (v >> 24u) & 0xffu;
              if i < arrayLength(&whole) {
                whole[i] = v_1 | (v_2 << 8u) | (v_3 << 16u) | (v_4 << 24u);
              }
              let v_5 = (in[i] >> 8u) & 0xffu;
              if i < arrayLength(&part) * 4u {
                let v_6 = (i & 3u) * 8u;
                let v_7 = v_5 << v_6;
                let v_8 = i >> 2u;
                atomicAnd(&part[v_8], ~(0xffu << v_6) | v_7);
                atomicOr(&part[v_8], v_7);
              }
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
              let v = in[i * stride.x + 3u];
              if i < arrayLength(&out) {
                out[i] = v;
              }
            }
        "#]],
    );
}

#[test]
fn size_t_takes_one_word_where_the_launch_is_small() {
    let source = "kernel void k(global const float *in, global float *out, int width, ulong n) {
        size_t x = get_global_id(0), y = get_global_id(1);
        for (size_t i = x; i < n; i += get_global_size(0)) out[y * width + i] = in[i / 3] + (float)x;
    }";
    let small = Integers { ids: [Magnitude::Small; 3], arguments: vec![IntegerFacts::of(1001); 4] };
    expect![[r#"
        struct Arguments {
          width: i32,
          n: vec2u,
        }

        @group(0) @binding(0) var<storage, read> in: array<f32>;
        @group(0) @binding(1) var<storage, read_write> out: array<f32>;
        @group(0) @binding(2) var<uniform> args: Arguments;

        @compute @workgroup_size(64, 1, 1)
        fn k(
          @builtin(global_invocation_id) global_id: vec3u,
          @builtin(num_workgroups) group_count: vec3u,
        ) {
          let n = args.n;
          let width = u32(args.width);
          let x = global_id.x;
          let y = global_id.y;
          var i = x;
          while i < n.x {
            let v = in[i / 3u] + f32(i32(x));
            let v_1 = y * width + i;
            if v_1 < arrayLength(&out) {
              out[v_1] = v;
            }
            i += group_count.x * 64u;
          }
        }
    "#]]
    .assert_eq(&translate(source, &Specialization { integers: small, ..plain_launch() }).unwrap().wgsl);
}

#[test]
fn a_store_that_cannot_stray_has_no_test() {
    let source = "kernel void k(global int *out, int n) {
        local int tile[64];
        int own[100];
        for (int i = 0; i < min(n, 100); i++) own[i] = i;
        tile[get_local_id(0)] = own[n];
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = tile[n];
    }";
    let wgsl = translate(source, &plain_launch()).unwrap().wgsl;
    assert_eq!(wgsl.matches("if ").count(), wgsl.matches("arrayLength").count(), "{wgsl}");
}

/// LLVM, which Metal's compiler is built on, turns a test of a float's exponent into `false` under fast math.
#[test]
fn tests_for_infinity_and_nan_hide_their_masks() {
    for test in
        ["isinf(x)", "isnan(x)", "isfinite(x)", "isnormal(x)", "x != x", "isunordered(x, 1.0f)", "fmin(x, 2.0f)"]
    {
        let source = format!("kernel void k(global int *p, float a, float b) {{ float x = a * b; *p = {test}; }}");
        let wgsl = translate(&source, &plain_launch()).unwrap().wgsl;
        assert!(wgsl.contains("0x7fffffffu | args.zero") && !wgsl.contains("& 0x7fffffff"), "{wgsl}");
    }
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
        var<workgroup> tile: array<f32, (tile_bytes + 15) / 16 * 4>;

        @compute @workgroup_size(local_size_x, local_size_y, local_size_z)
        fn reverse(
          @builtin(global_invocation_id) global_id: vec3u,
          @builtin(local_invocation_id) local_id: vec3u,
        ) {
          let v = global_id.x + args.global_offset_x;
          let v_1 = data[v];
          let v_2 = local_id.x;
          let v_3 = (tile_bytes + 15) / 16 * 4;
          if v_2 < v_3 {
            tile[v_2] = v_1;
          }
          workgroupBarrier();
          let v_4 = local_size_x;
          let v_5 = tile[v_4 - 1u - v_2];
          if v < arrayLength(&data) {
            data[v] = v_5;
          }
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
              let v = in[i].x;
              let v_1 = in[i].y;
              if i < arrayLength(&pairs) {
                pairs[i] = vec2f(v_1, v);
              }
              let v_2 = pixels[i];
              let v_3 = ((v_2 & 0xffu) ^ 1u) & 0xffu;
              let v_4 = (((v_2 >> 8u) & 0xffu) ^ 1u) & 0xffu;
              let v_5 = (((v_2 >> 16u) & 0xffu) ^ 1u) & 0xffu;
              let v_6 = (((v_2 >> 24u) & 0xffu) ^ 1u) & 0xffu;
              if i * 4u < arrayLength(&pixels) * 4u {
                pixels[i] = v_3 | (v_4 << 8u) | (v_5 << 16u) | (v_6 << 24u);
              }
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
fn widening_an_index_does_not_keep_a_loop_from_being_unrolled() {
    let source = "kernel __attribute__((reqd_work_group_size(256, 1, 1))) void k(global int *p) {
        local int sums[256];
        uint id = get_local_id(0), sum = p[id];
        for (uint step = 1; step < get_local_size(0); step *= 2) {
            sums[id] = sum;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (id >= step) sum += sums[id - step];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        p[id] = sum;
    }";
    let specialization = Specialization { local_size: None, ..plain_launch() };
    assert_eq!(translate(source, &specialization).unwrap().wgsl.matches("workgroupBarrier").count(), 2 * 8);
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

#[test]
fn an_adapters_own_instructions_are_used_only_if_they_are_known_to_be_good() {
    let rows = [
        ("fma(x, y, 2)", "fma(x, y, 2.0)"),
        ("fma(x, y, -(x * y))", "| args.zero"),
        ("fma(-(3 * x), 0.7f, y)", "| args.zero"),
        ("fmax(x, y)", "= max(x, y)"),
        ("exp(x)", "exp2("),
        ("tanh(x)", "fn direct_tanh"),
        ("pow(x, y)", "fn fused_ordinary_pow"),
        ("sin(x) + cos(y)", "fused_s"),
        ("vload_half(9, (global half *)p)", "unpack2x16float(bits)"),
    ];
    for (expression, sign) in rows {
        let source = format!("kernel void k(global float *p) {{ float x = p[0], y = p[1]; *p = {expression}; }}");
        let compilation = compile(&Input::new(&source));
        let [portable, direct] = [Arithmetic::default(), BEST_ARITHMETIC].map(|arithmetic| {
            emit(&compilation, 0, &plain_launch(), &Capabilities { arithmetic, ..Capabilities::default() })
                .unwrap()
                .wgsl
        });
        assert!(direct.contains(sign) && direct != portable, "{expression}:\n{direct}");
        assert!(!portable.contains(sign) || sign.contains("zero"), "{expression}:\n{portable}");
    }
}
