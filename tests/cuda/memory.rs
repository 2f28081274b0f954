//! What a launch gives beyond plain buffers: pointers inside values, variables and textures.

use clscope::compiler::Compiler;
use clscope::device::Profile;
use clscope::suggest::{Chosen, suggest_launch};
use serde_json::{Value, json};

use super::{assert_has, errors_found, launch};

const MATRICES: &str = "struct Matrix { int width; float *elements;
      __device__ float &at(int row, int column) { return elements[row * width + column]; } };
    __global__ void add(const Matrix A, Matrix B) { B.at(blockIdx.x, threadIdx.x) += A.elements[threadIdx.x]; }";

/// The result of a launch in which `check` finds no fault, and that gives the same there.
fn result_of(program: &Value) -> Value {
    let [plain, checked] = [false, true].map(|check| launch(program, check).unwrap_or_else(|error| panic!("{error}")));
    assert_eq!((&plain["args"], &plain["buffers"]), (&checked["args"], &checked["buffers"]));
    assert_eq!(errors_found(program), [""; 0]);
    plain
}

fn one_block(source: &str, threads: u32, args: Value) -> Value {
    json!({ "source": source, "grid": [1], "block": [threads], "args": args })
}

fn numbers(contents: &Value) -> Vec<f64> {
    contents["data"].as_array().unwrap_or_else(|| panic!("{contents}")).iter().map(|it| it.as_f64().unwrap()).collect()
}

fn suggested(source: &str, chosen: Value) -> Value {
    let (profile, json) = (Profile::model("simulator").unwrap(), chosen.to_string());
    let chosen = Chosen { json: json.as_bytes(), attachments: Vec::new() };
    let launch =
        suggest_launch(Compiler::ALL, source.as_bytes(), &profile, &Default::default(), chosen, &|_: &str| None);
    serde_json::from_str(&launch.unwrap()).unwrap()
}

#[test]
fn a_struct_takes_a_buffer_for_its_pointer_by_name_or_in_a_list() {
    let (a, b) = (json!({ "width": 2, "elements": [10, 20] }), json!({ "width": 2, "elements": [1, 2] }));
    for args in [json!({ "A": a, "B": b }), json!([{ "value": a }, { "value": b }])] {
        assert_eq!(numbers(&result_of(&one_block(MATRICES, 2, args))["buffers"]["B.elements"]), [11.0, 22.0]);
    }
    let stray = one_block(MATRICES, 3, json!({ "A": a, "B": { "width": 3, "elements": { "length": 3 } } }));
    assert_has(&errors_found(&stray).join("\n"), &["reads element 2 of `A.elements`, which has 2"]);
    let lacking = one_block(MATRICES, 2, json!({ "A": a, "B": { "width": 2 } }));
    assert_has(&launch(&lacking, false).unwrap_err(), &["`args.B`: the field `elements` is missing"]);
}

#[test]
fn pointers_share_a_named_buffer_at_their_offsets() {
    let part = |offset: u32| json!({ "width": 2, "elements": { "use": "all", "offset": offset } });
    let mut program = one_block(MATRICES, 2, json!({ "A": part(0), "B": part(8) }));
    program["buffers"] = json!({ "all": { "buffer": "float", "data": [1, 2, 3, 4] } });
    assert_eq!(numbers(&result_of(&program)["buffers"]["all"]), [1.0, 2.0, 4.0, 6.0]);
    program["args"]["B"] = part(4);
    assert_has(&errors_found(&program).join("\n"), &["data-race"]);
    program["source"] = json!("__global__ void k(float *p) { p[threadIdx.x - 1l] *= -1; }");
    program["args"] = json!([{ "use": "all", "offset": 8 }]);
    assert_eq!(numbers(&result_of(&program)["buffers"]["all"]), [1.0, -2.0, -3.0, 4.0]);
}

#[test]
fn buffers_hold_pointers() {
    let source = "__global__ void k(float **rows) { if (float *row = rows[threadIdx.x]) row[1] += row[0]; }";
    let result = result_of(&one_block(source, 3, json!({ "rows": [null, [1, 2], { "length": 2, "fill": 4 }] })));
    assert_eq!([1, 2].map(|row| numbers(&result["buffers"][format!("rows[{row}]")])), [[1.0, 3.0], [4.0, 8.0]]);

    let source = "struct Node { int value; Node *next; };
        __global__ void k(Node *list, int *sum) { for (; list; list = list->next) *sum += list->value; }";
    let list = json!({ "value": 1, "next": { "value": 20, "next": { "value": 300, "next": null } } });
    assert_eq!(numbers(&result_of(&one_block(source, 1, json!({ "list": list, "sum": [0] })))["args"]["sum"]), [321.0]);
}

#[test]
fn variables_are_given_kept_between_steps_and_read_back() {
    let source = "__constant__ float weights[2];
        __constant__ int scale = 3;
        __device__ float total, *place = &total;
        __device__ float weight(int i) { return weights[i] * scale; }
        __global__ void k() { atomicAdd(place, weight(threadIdx.x)); }";
    let step = json!({ "grid": [1], "block": [2] });
    let mut program = json!({ "source": source, "steps": [step, step], "variables": { "weights": [1, 10] } });
    assert_eq!(numbers(&result_of(&program)["buffers"]["total"]), [66.0]);
    program["variables"]["scale"] = json!(1);
    assert_eq!(numbers(&result_of(&program)["buffers"]["total"]), [22.0]);
    program["variables"] = json!({});
    assert_has(&result_of(&program)["diagnostics"].to_string(), &["`weights` is all zeros"]);
    program["variables"] = json!({ "weight": 1 });
    assert_has(&launch(&program, false).unwrap_err(), &["`variables.weight`", "`weights`"]);
}

#[test]
fn vectors_and_halves_are_numbers() {
    let source = "#include <cuda_fp16.h>
        __global__ void k(float3 *v, half *h, half by, int2 at) { v->y = h[at.x] * by; h[at.y] = v->z; }";
    let result = result_of(&one_block(source, 1, json!({ "v": [1, 2, 3], "h": [0, 1.5], "by": 0.5, "at": [1, 0] })));
    assert_eq!((numbers(&result["args"]["v"]), numbers(&result["args"]["h"])), (vec![1.0, 0.75, 3.0], vec![3.0, 1.5]));
}

#[test]
fn a_surface_is_written_where_a_texture_reads() {
    let source = "__global__ void put(cudaSurfaceObject_t s) { surf2Dwrite(make_uchar2(51, 255), s, 2, threadIdx.x); }
        __global__ void get(cudaTextureObject_t t, float2 *out) { *out = tex2D<float2>(t, 1.5f, 0.5f); }";
    let surface = json!({ "texture": "uchar2", "size": [2, 2], "use": "texels" });
    let texture = json!({ "texture": "uchar2", "size": [2, 2], "use": "texels", "readMode": "normalized" });
    let buffers = json!({ "texels": { "buffer": "uchar", "length": 8 }, "out": { "length": 1 } });
    let steps = json!([{ "kernel": "put", "grid": [1], "block": [2], "args": [surface] },
        { "kernel": "get", "grid": [1], "block": [1], "args": { "t": texture, "out": { "use": "out" } } }]);
    let mut program = json!({ "source": source, "buffers": buffers, "steps": steps });
    let out = numbers(&result_of(&program)["buffers"]["out"]);
    assert_eq!((out[0] as f32, out[1]), (0.2, 1.0));
    program["steps"][0]["block"] = json!([3]);
    assert_has(&launch(&program, false).unwrap_err(), &["outside the surface in thread (2, 0, 0)"]);
    program["steps"][0]["args"][0]["filter"] = json!("linear");
    assert_has(&launch(&program, false).unwrap_err(), &["`steps[0].args[0]`: linear filtering needs floats"]);
}

#[test]
fn a_suggestion_has_the_pointers_variables_and_textures() {
    let source = "struct Image { int size; float *pixels; cudaTextureObject_t mask; };
        __constant__ float gains[4];
        __global__ void k(Image image, cudaTextureObject_t colours) {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i < image.size)
            image.pixels[i] = gains[i % 4] * tex2D<float4>(colours, i, 0).w + tex1Dfetch<int>(image.mask, i);
        }";
    let program = suggested(source, json!({}));
    assert_eq!((&program["needs"], &program["args"]["colours"]["texture"]), (&Value::Null, &json!("float4")));
    assert_eq!(program["args"]["image"]["pixels"]["length"], program["args"]["image"]["size"]);
    let result = result_of(&program);
    assert_eq!(result["diagnostics"], json!([]));
    assert!(numbers(&result["buffers"]["image.pixels"]).iter().any(|&pixel| pixel.fract() != 0.0));
    let fitted = suggested(source, json!({ "args": { "image": { "pixels": { "length": 77 } } } }));
    assert_eq!((&fitted["args"]["image"]["size"], &fitted["args"]["image"]["pixels"]), (&json!(77), &Value::Null));
}

#[test]
fn a_suggestion_sees_global_ids_and_addresses_in_integers() {
    let source = "struct Job { unsigned long long from; int n; };
        __device__ float item(const Job &job, int i) { return ((const float *)job.from)[i]; }
        __global__ void k(Job job, unsigned long long to) {
          for (int i = threadIdx.x + blockDim.x * blockIdx.x; i < job.n; i += gridDim.x * blockDim.x) {
            assert(i >= 0);
            ((float *)to)[i] = item(job, i);
          }
        }";
    let program = suggested(source, json!({ "args": { "job": { "n": 100 } } }));
    assert_eq!(
        (&program["needs"], &program["local"], &program["global"]),
        (&Value::Null, &json!([256]), &json!([256]))
    );
    for buffer in [&program["args"]["job"]["from"], &program["args"]["to"]] {
        assert_eq!((&buffer["buffer"], &buffer["length"]), (&json!("float"), &json!(100)));
    }
    let result = result_of(&suggested(source, json!({})));
    assert_eq!(result["buffers"]["to"], result["buffers"]["job.from"]);
}

#[test]
fn a_race_names_the_field_of_a_shared_struct() {
    let source = "struct Pair { int a, b, c; };
        __global__ void k() { __shared__ Pair pairs[4]; pairs[2].b = threadIdx.x; }";
    assert_has(&errors_found(&one_block(source, 2, json!([]))).join("\n"), &["`pairs[2].b`"]);
    let source = "kernel void k() { local struct { int a, b, c; } pairs[4]; pairs[2].b = get_local_id(0); }";
    assert_has(&errors_found(&one_block(source, 2, json!([]))).join("\n"), &["`pairs[2].b`"]);
    let source = "struct Pair { a: u32, b: u32, c: u32 } var<workgroup> pairs: array<Pair, 4>;
        @compute @workgroup_size(2) fn k(@builtin(local_invocation_index) i: u32) { pairs[2].b = i; }";
    assert_has(&errors_found(&one_block(source, 2, json!([]))).join("\n"), &["`pairs[2].b`"]);
}
