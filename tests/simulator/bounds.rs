//! Accesses out of bounds: however far, they change nothing, and a plain run warns of them.

use serde_json::{Value, json};

use crate::{DEVICES, assert_faults, faults, kernel, outcome};

#[test]
fn a_large_index_does_not_wrap_back_inside() {
    for index in ["0x40000000u + g", "g - 0x40000000"] {
        assert_faults(&format!("out[{index}] = 7;"), &["2 out-of-bounds"]);
        assert_faults(&format!("int own[8]; own[{index}] = 7;"), &["2 out-of-bounds"]);
        let run = outcome(&kernel(&format!("out[{index}] = 7;"), 8, 4), "simulator", false).unwrap();
        assert_eq!(run["args"][0]["data"], json!([0; 8].to_vec()));
    }
    for shift in [32, 41, 42, 44, 62] {
        let launch = kernel(&format!("out[(1L << {shift}) + g] = 7;"), 8, 4);
        assert_eq!(faults(&launch, "nvidia-sm86"), ["2 out-of-bounds"], "{shift}");
        assert_faults(&format!("*(global int *)((ulong)(out + g) + (1L << {shift})) = 7;"), &["2 out-of-bounds"]);
        assert_eq!(outcome(&launch, "nvidia-sm86", false).unwrap()["args"][0]["data"], json!([0; 8].to_vec()));
    }
}

#[test]
fn a_run_warns_once_for_each_place() {
    let launch = kernel("int sum = 0; for (int i = 0; i < 3; i++) sum += out[g + 8 + i];\nout[g + 4] = sum + g;", 8, 4);
    for device in DEVICES {
        let run = outcome(&launch, device, false).unwrap();
        assert_eq!(run["args"][0]["data"], json!([0, 0, 0, 0, 0, 1, 2, 3]));
        let summary = |it: &Value| format!("{} {} {}", it["line"], it["severity"], it["message"]);
        let expected = [
            r#"2 "warning" "out of bounds: work-item 0 reads element 8 of `out`, which has 8 elements of 4 bytes, so it gets zeros""#,
            r#"3 "warning" "out of bounds: work-item 4 writes element 8 of `out`, which has 8 elements of 4 bytes, so nothing is stored""#,
        ];
        assert_eq!(run["diagnostics"].as_array().unwrap().iter().map(summary).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn the_warning_for_a_vector_across_the_end_says_what_is_kept() {
    let mut launch = kernel("int4 v = vload4(0, out + 2);\nvstore4(v + (int4)(1, 2, 3, 4), 0, out + 2);", 1, 1);
    launch["args"] = json!([{ "buffer": "int", "data": [10, 20, 30, 40] }]);
    let run = outcome(&launch, "simulator", false).unwrap();
    assert_eq!(run["args"][0]["data"], json!([10, 20, 31, 42]));
    let messages: Vec<_> = run["diagnostics"].as_array().unwrap().iter().map(|it| &it["message"]).collect();
    let expected = [
        "out of bounds: work-item 0 reads bytes 8 to 23 of `out`, which has 16, so it gets zeros for the components outside",
        "out of bounds: work-item 0 writes bytes 8 to 23 of `out`, which has 16, so only the components inside are stored",
    ];
    assert_eq!(messages, expected);
}

/// Past its first megabytes the checker keeps its records as runs.
#[test]
fn races_are_found_in_large_buffers() {
    let with = |last: &str| {
        let body = format!(
            "global uchar *b = (global uchar *)out; out[g / 4 * 1024 + l] = g; b[g / 4 * 4096 + 64 + l * 7] += 1;\n{last}"
        );
        let mut launch = kernel(&body, 2400, 4);
        launch["args"][0]["length"] = (600 * 1024).into();
        faults(&launch, "simulator")
    };
    assert_eq!(with(""), [""; 0]);
    assert_eq!(with("if (g == 2399) b[598 * 4096 + 16] = b[598 * 4096 + 65];"), [""; 0]);
    for byte in [0, 15, 64, 85] {
        assert_eq!(with(&format!("if (g == 2399) b[598 * 4096 + {byte}] = 99;")), ["3 data-race"], "{byte}");
    }
}
