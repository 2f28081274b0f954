//! Occupancy against clang's and CUDA's own answers, and the curves and steps around it.

use std::sync::Arc;

use clscope::device::kernel::{Built, Declaration, Occupancy, Subject};
use clscope::device::usage::Usage;
use clscope::device::{Figure, KernelModel, Overrides, Profile};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{SIMPLE, fixture, items, kernel};

/// A kernel of which a vendor's compiler gave these counts.
fn built(profile: &Arc<Profile>, build_options: &str, [vector, scalar, local_bytes]: [u64; 3]) -> KernelModel {
    let usage = Usage {
        scalar_registers: Some(Figure::exact(scalar)),
        local_bytes: Some(Figure::exact(local_bytes)),
        ..Usage::of_registers(Figure::exact(vector))
    };
    let built = Built::of(usage);
    let overrides = Overrides { build_options: build_options.into(), built: Some(built), ..Overrides::default() };
    Subject::declared(Declaration::default()).on(profile, &overrides).unwrap()
}

fn numbers(text: &str) -> Vec<u64> {
    text.split(' ').map(|word| word.parse().unwrap()).collect()
}

#[test]
fn llvms_figure_equals_clangs_for_every_corpus_kernel() {
    let mut compared = 0;
    for line in fixture("corpus/clang.jsonl").lines() {
        let program: Value = serde_json::from_str(line).unwrap();
        for kernel in items(&program["kernels"]) {
            let required = kernel["reqdWorkGroupSize"].as_array();
            let work_items = required.map_or(256, |size| size.iter().filter_map(Value::as_u64).product());
            for target in ["gfx906", "gfx1030", "gfx1100"] {
                let clang = &kernel["amd"][target];
                let Some(expected) = clang["occupancy"].as_u64() else { continue };
                let counts = ["vgprs", "sgprs", "lds"].map(|key| clang[key].as_u64().unwrap());
                let model = built(&Profile::for_architecture(target).unwrap(), "", counts);
                let occupancy = model.occupancy(work_items, &[]).unwrap();
                let waves = occupancy.llvm_waves_per_simd.unwrap();
                assert!(occupancy.waves_per_simd <= waves);
                assert_eq!(waves, expected, "{} {} on {target}: {clang}", program["id"], kernel["name"]);
                compared += 1;
            }
        }
    }
    println!("{compared} answers compared");
    assert!(compared > 2000, "only {compared} answers were compared");
}

#[test]
fn llvms_figure_equals_llcs_on_every_amd_architecture_and_mode() {
    let table = fixture("devices/amd/occupancy.txt");
    let (mut target, mut wrong) = ("", Vec::new());
    for line in table.lines() {
        if line.starts_with("gfx") {
            target = line;
            continue;
        }
        let (architecture, flags) = target.split_once(' ').unwrap_or((target, ""));
        let [work_items, vector, scalar, bytes, expected] = numbers(line)[..] else { panic!("{line}") };
        let model = built(&Profile::for_architecture(architecture).unwrap(), flags, [vector, scalar, bytes]);
        let waves = model.llvm_waves_per_simd(work_items).unwrap();
        wrong.extend((waves != expected).then(|| format!("{target}: {line}, but we say {waves}")));
    }
    assert!(target.starts_with("gfx") && wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn equals_cudas_over_the_recorded_grid() {
    let table = fixture("devices/nvidia/cuda-occupancy.txt");
    let mut lines = table.lines().skip(1);
    let sizes = numbers(lines.next().unwrap().strip_prefix("sizes ").unwrap());
    let mut compared = 0;
    for line in lines {
        let [source, architecture, rest] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let [registers, bytes, ref answers @ ..] = numbers(rest)[..] else { panic!("{line}") };
        let model = built(&Profile::for_architecture(architecture).unwrap(), "", [registers, 0, bytes]);
        let groups = |&size: &u64| model.occupancy(size, &[]).unwrap().groups_per_unit;
        let ours = if source == "largest" {
            vec![model.max_work_group_size.value]
        } else {
            sizes.iter().map(groups).collect()
        };
        assert_eq!(ours, answers, "{line}");
        compared += answers.len();
    }
    assert!(compared > 8000, "only {compared} answers were compared");
}

#[test]
fn worked_examples_name_their_limiters() {
    let source = "kernel void k(local char *p) { p[0] = 1; }";
    let examples = [
        ("amd-gfx906", 256, 40, 0, 0.6, json!(["vector-registers"])),
        ("amd-gfx906", 1024, 40, 0, 16.0 / 40.0, json!(["vector-registers"])),
        ("amd-gfx906", 64, 24, 40000, 1.0 / 40.0, json!(["local-memory"])),
        // 13,100 bytes take 13,312, which fit four times and not five.
        ("amd-gfx906", 256, 8, 13100, 16.0 / 40.0, json!(["local-memory"])),
        ("amd-gfx906", 256, 24, 0, 1.0, json!(["waves", "vector-registers"])),
        ("amd-gfx906", 128, 8, 0, 0.8, json!(["groups"])),
        ("amd-gfx1030", 256, 40, 20000, 0.75, json!(["local-memory"])),
        ("nvidia-sm86", 256, 50, 0, 32.0 / 48.0, json!(["vector-registers"])),
        ("nvidia-sm90", 128, 32, 20000, 44.0 / 64.0, json!(["local-memory"])),
        ("intel-gen9", 256, 20, 0, 48.0 / 56.0, json!(["waves"])),
        ("intel-xe-lp", 128, 20, 9000, 32.0 / 112.0, json!(["local-memory"])),
        // 20,000 bytes take 32 KiB on Xe-HPG, and 24 KiB on Xe2.
        ("intel-xe-hpg", 128, 20, 20000, 32.0 / 128.0, json!(["local-memory"])),
        ("intel-xe2", 128, 20, 20000, 40.0 / 64.0, json!(["local-memory"])),
        ("amd-mi250x", 256, 100, 0, 0.5, json!(["vector-registers"])),
        ("amd-gfx1101", 256, 100, 0, 0.75, json!(["vector-registers"])),
    ];
    for (device, local, registers, bytes, fraction, limiters) in examples {
        let size = device.starts_with("intel").then_some(16);
        let counts = json!({"vector": registers});
        let options = json!({"local": [local], "registers": counts, "localArgs": {"0": bytes}, "subGroupSize": size});
        let occupancy = &kernel(source, device, options)["occupancy"];
        assert_eq!((&occupancy["fraction"], &occupancy["limiters"]), (&json!(fraction), &limiters), "{device}");
        assert_eq!((&occupancy["origin"], &occupancy["range"]), (&json!("modelled"), &json!([fraction, fraction])));
    }
}

#[test]
fn amd_counts_whole_groups_and_gives_llvms_figure_beside() {
    let gfx906 = Profile::model("amd-gfx906").unwrap();
    let waves = |occupancy: &Occupancy| (occupancy.waves_per_simd, occupancy.llvm_waves_per_simd);
    let large = occupancy_of(&gfx906, 1024, [40, 0, 0]);
    assert_eq!((waves(&large), large.groups_per_unit), ((4, Some(6)), 1));
    // A second group needs 8 waves on a SIMD, and so 32 registers. The 36 that give LLVM 7 waves gain nothing.
    let step = json!({"fraction": 0.8, "savings": [{"limiter": "vector-registers", "from": 40, "to": 32}]});
    assert_eq!(json!(large.next_step), step);
    let steps = json!([{"x": 32, "fraction": 0.8}, {"x": 64, "fraction": 0.4}, {"x": 256, "fraction": 0.0}]);
    assert_eq!(json!(large.curves.registers.unwrap().points), steps);

    let lone = occupancy_of(&gfx906, 64, [24, 0, 40000]);
    assert_eq!((waves(&lone), lone.fraction), ((1, Some(1)), 0.025));
    // 90 SGPRs allow 8 waves on a SIMD: six groups of five waves.
    assert_eq!(occupancy_of(&gfx906, 320, [8, 90, 0]).fraction, 30.0 / 40.0);

    let source = format!("__attribute__((reqd_work_group_size(1024, 1, 1))) {SIMPLE}");
    let report = kernel(source, "amd-gfx906", json!({"registers": {"vector": 40}}));
    assert_eq!(report["info"]["CL_KERNELINFO_WAVEFRONT_PER_SIMD"]["value"], 4);
}

#[test]
fn waves_per_simd_are_those_of_the_fullest() {
    // Seven groups of three warps.
    let occupancy = occupancy_of(&Profile::model("nvidia-sm86").unwrap(), 96, [32, 0, 13000]);
    assert_eq!((occupancy.fraction, occupancy.waves_per_simd, occupancy.llvm_waves_per_simd), (21.0 / 48.0, 6, None));
}

/// The expected groups are those of `cudaOccMaxActiveBlocksPerMultiprocessor` in CUDA 13.0's `cuda_occupancy.h`.
#[test]
fn a_logs_barriers_limit_groups_from_sm_90_on() {
    for (architecture, groups) in [(86, [16; 4]), (90, [32, 32, 21, 4]), (100, [32, 32, 21, 4]), (120, [24, 12, 8, 1])]
    {
        for (barriers, groups) in [1, 2, 3, 16].into_iter().zip(groups) {
            let log = format!(
                "ptxas info : Compiling entry function 'k' for 'sm_{architecture}'\n\
                 ptxas info : Used 16 registers, used {barriers} barriers"
            );
            let occupancy = &kernel(log, "simulator", json!({"local": [32]}))["occupancy"];
            assert_eq!(occupancy["groupsPerUnit"], groups, "sm_{architecture}, {barriers} barriers");
            assert_eq!(occupancy["limiters"] == json!(["barriers"]), groups < 16 || groups == 21);
        }
    }
}

#[test]
fn intel_counts_groups_only_with_barriers_and_shows_where_sources_disagree() {
    let waiting = "kernel void k(global int *p) { p[0] = 1; barrier(CLK_GLOBAL_MEM_FENCE); p[1] = p[2]; }";
    let options = || json!({"local": [16], "subGroupSize": 16});
    assert_eq!(kernel(SIMPLE, "intel-xe-lp", options())["occupancy"]["groupsPerUnit"], 112);
    let occupancy = &kernel(waiting, "intel-xe-lp", options())["occupancy"];
    assert_eq!((&occupancy["groupsPerUnit"], &occupancy["origin"]), (&json!(64), &json!("estimated")));
    assert_eq!(occupancy["range"], json!([32.0 / 112.0, 64.0 / 112.0]));
}

#[test]
fn is_null_where_the_register_file_is_unknown() {
    for device in ["apple-m1", "webgpu-baseline", "simulator"] {
        assert_eq!(kernel(SIMPLE, device, json!({}))["occupancy"], Value::Null, "{device}");
    }
}

#[test]
fn best_sizes_fill_the_unit_and_can_launch() {
    let best = |registers| built(&Profile::model("nvidia-sm86").unwrap(), "", [registers, 0, 0]).occupancy(256, &[]);
    // 48 warps in at most 16 groups.
    assert_eq!(best(32).unwrap().best_local_sizes, [96, 128, 192, 256, 384, 512, 768]);
    // 8 warps.
    assert_eq!(best(255).unwrap().best_local_sizes, [32, 64, 128, 256]);
}

fn occupancy_of(profile: &Arc<Profile>, work_items: u64, counts: [u64; 3]) -> Occupancy {
    built(profile, "", counts).occupancy(work_items, &[]).unwrap()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn curves_and_the_next_step_agree_with_asking_again(
        profile in prop::sample::select(Profile::models().filter(|profile| profile.unit.is_some()).collect::<Vec<_>>()),
        work_items in 1..=256u64,
        counts in [1..=255u64, 0..=102u64, 0..=49152u64],
    ) {
        let occupancy = occupancy_of(&profile, work_items, counts);
        let curves = &occupancy.curves;
        for curve in [&curves.local_size, &curves.local_memory].into_iter().chain(&curves.registers) {
            let step = curve.points.iter().find(|point| point.x >= curve.current).unwrap();
            prop_assert_eq!(step.fraction, occupancy.fraction);
        }
        let Some(step) = occupancy.next_step else {
            prop_assert_eq!(occupancy_of(&profile, work_items, [1, 0, 0]).fraction, occupancy.fraction);
            return Ok(());
        };
        // The limiters after `waves` and `groups` are in the order of `counts`.
        let mut saved = counts;
        step.savings.iter().for_each(|saving| saved[saving.limiter as usize - 2] = saving.to);
        prop_assert!(step.fraction > occupancy.fraction);
        prop_assert_eq!(occupancy_of(&profile, work_items, saved).fraction, step.fraction);
        for saving in &step.savings {
            let mut short = saved;
            short[saving.limiter as usize - 2] += 1;
            prop_assert_eq!(occupancy_of(&profile, work_items, short).fraction, occupancy.fraction);
        }
    }
}

/// The expected values are those of `cudaOccMaxActiveBlocksPerMultiprocessor` and `cudaOccMaxPotentialOccupancyBlockSize`
/// in CUDA 13.0's `cuda_occupancy.h`.
#[test]
fn the_occupancy_calls_answer_as_cudas_do() {
    let source = "__global__ void k(char *p) { extern __shared__ char s[]; *s = *p; __syncthreads(); *p = s[1]; }";
    let kernels = [[16, 0, 32], [40, 0, 256], [72, 4000, 96], [130, 20000, 128], [33, 45000, 64]];
    let devices = [
        ("nvidia-sm80", [[32, 1024, 216], [6, 768, 216], [9, 896, 108], [3, 384, 108], [3, 768, 216]]),
        ("nvidia-rtx3060", [[16, 768, 56], [6, 768, 56], [9, 896, 28], [3, 384, 28], [2, 768, 56]]),
        ("nvidia-sm90", [[32, 1024, 264], [6, 768, 264], [9, 896, 132], [3, 384, 132], [5, 768, 264]]),
        ("nvidia-sm100", [[32, 1024, 296], [6, 768, 296], [9, 896, 148], [3, 384, 148], [5, 768, 296]]),
        ("nvidia-sm120", [[24, 768, 340], [6, 768, 340], [9, 896, 170], [3, 384, 170], [2, 768, 340]]),
    ];
    for (device, expected) in devices {
        for ([registers, shared, block], expected) in kernels.into_iter().zip(expected) {
            let options = json!({"local": [block], "registers": {"vector": registers}, "shared": shared});
            let report = kernel(source, device, options);
            let answer =
                |name| items(&report["runtime"]).iter().find(|answer| answer["name"] == name).unwrap()["value"].clone();
            assert_eq!(
                ["numBlocks", "blockSize", "minGridSize"].map(answer),
                expected,
                "{device}, {registers} registers"
            );
            assert_eq!(["numRegs", "maxDynamicSharedSizeBytes"].map(answer), [registers, 49152]);
        }
    }
    assert_eq!(kernel(source, "amd-gfx906", json!({}))["runtime"], Value::Null);
}
