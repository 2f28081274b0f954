use serde_json::{Value, json};

use crate::{checked, findings, kernel};

/// The worst request of the kernel's last access to a space.
fn worst(body: &str, device: &str, space: &str) -> Value {
    let result = checked(&kernel(body, 1024, 256), device);
    let accesses = result["trace"]["accesses"].as_array().unwrap();
    accesses.iter().rfind(|access| access["space"] == space).unwrap()["worst"].clone()
}

fn transpose(row_length: u32) -> Value {
    let source = format!(
        "kernel void k(global const float *in, global float *out) {{
            local float tile[32][{row_length}];
            int x = get_local_id(0), y = get_local_id(1);
            tile[y][x] = in[y * 32 + x];
            barrier(CLK_LOCAL_MEM_FENCE);
            out[y * 32 + x] = tile[x][y];
        }}"
    );
    let buffer = json!({ "buffer": "float", "length": 1024, "fill": "iota" });
    let size = [32, 32];
    let launch = json!({ "source": source, "kernel": "k", "global": size, "local": size, "args": [buffer, buffer] });
    checked(&launch, "nvidia-sm86")
}

#[test]
fn a_transpose_has_32_way_conflicts_until_its_rows_are_padded() {
    let ways = |result: &Value| -> Vec<Value> {
        let accesses = result["trace"]["accesses"].as_array().unwrap().iter();
        accesses.filter(|access| access["space"] == "local").map(|access| access["worst"]["ways"].clone()).collect()
    };
    let (naive, padded) = (transpose(32), transpose(33));
    assert_eq!(ways(&naive), [1, 32]);
    assert_eq!(ways(&padded), [1, 1]);
    assert!(findings(&naive, "note").starts_with("6 [] bank-conflict x32: "));
    assert_eq!(findings(&padded, "note"), "");
}

/// The CUDA programming guide's figures for 32 banks: a stride conflicts by its greatest common divisor with 32, and a
/// shared word is broadcast.
#[test]
fn strides_conflict_as_the_cuda_guide_says() {
    for (stride, ways) in [(0, 1), (1, 1), (2, 2), (3, 1), (4, 4), (12, 4), (16, 16)] {
        let body = format!("local int t[4096]; t[l * {stride}] = 1;");
        assert_eq!(worst(&body, "nvidia-sm86", "local")["ways"], ways, "stride {stride}");
    }
    let wide = worst("local int4 t[256]; t[l] = 1;", "nvidia-sm86", "local");
    assert_eq!((&wide["ways"], &wide["cost"]), (&json!(1), &json!(4)));
}

#[test]
fn transactions_count_the_sectors_that_a_warp_touches() {
    for (index, sectors) in
        [("g", 4), ("g ^ 5", 4), ("(g + 1) % 1024", 5), ("g * 2 % 1024", 8), ("g * 8 % 1024", 32), ("0", 1)]
    {
        assert_eq!(worst(&format!("int x = out[{index}];"), "nvidia-sm86", "global")["cost"], sectors, "{index}");
    }
    let notes =
        |index| findings(&checked(&kernel(&format!("int x = out[{index}];"), 1024, 256), "nvidia-sm86"), "note");
    assert_eq!(notes("(g + 1) % 1024"), "");
    assert!(notes("g * 8 % 1024").contains("need 32 transactions of 32 bytes for `out` where 4 would do"));
}

#[test]
fn active_lanes_follow_divergence_within_sub_groups() {
    let result = checked(&kernel("if (l % 4 == 0)\nout[g] = 1;\nif (l < 32)\nout[g] = 2;", 64, 64), "nvidia-sm86");
    let lanes = |line: u32| {
        result["trace"]["lines"].as_array().unwrap().iter().find(|it| it["line"] == line).unwrap()["activeLanes"]
            .clone()
    };
    assert_eq!([lanes(2), lanes(3), lanes(5)], [32.0, 8.0, 32.0]);
}

#[test]
fn snapshots_show_local_memory_at_each_barrier() {
    let body = "local float t[4]; if (l < 3) t[l] = l + 0.5f;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l == 2) t[0] += t[1];";
    let snapshots = &checked(&kernel(body, 8, 4), "simulator")["trace"]["snapshots"];
    assert_eq!(snapshots[0]["barrier"]["line"], 3);
    assert_eq!(snapshots[0]["variables"][0]["values"], json!([0.5, 1.5, 2.5, null]));
    assert_eq!(snapshots[1]["barrier"], Value::Null);
    assert_eq!(snapshots[1]["variables"][0]["values"][0], 2.0);
    assert_eq!(snapshots[1]["variables"][0]["writers"], json!([2, null, null, null]));
}
