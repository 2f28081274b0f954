//! What the vendors' compilers made of the corpus, as tests/fixtures/corpus records it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::{Result, Target};

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Answer {
    /// 0 from Intel's compiler, which does not tell.
    #[serde(rename = "vgprs", alias = "registers")]
    pub vector: u64,
    #[serde(rename = "sgprs")]
    pub scalar: Option<u64>,
    #[serde(alias = "stack")]
    pub scratch: u64,
    pub occupancy: Option<u64>,
    #[serde(rename = "simd")]
    pub sub_group_size: Option<u64>,
    #[serde(rename = "slm")]
    pub local_bytes: u64,
}

#[derive(Deserialize)]
struct RecordedProgram {
    id: String,
    kernels: Vec<RecordedKernel>,
}

/// Each compiler's file fills other fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RecordedKernel {
    name: String,
    symbol: Option<String>,
    amd: BTreeMap<String, Option<Answer>>,
    nvidia: BTreeMap<String, Option<Answer>>,
    intel: Option<Answer>,
    registers: BTreeMap<String, Option<u64>>,
    private_mem_size: u64,
}

/// By program, and by the kernel's symbol. One that uses no register at all has no relative error, and is left out.
pub fn read(fixtures: &Path, target: &Target) -> Result<BTreeMap<String, BTreeMap<String, Answer>>> {
    let chip = target.device.split_once('-').map_or("", |(_, chip)| chip);
    let mut programs = BTreeMap::<_, BTreeMap<_, _>>::new();
    for file in target.answers {
        for line in fs::read_to_string(fixtures.join(format!("{file}.jsonl")))?.lines() {
            let RecordedProgram { id, kernels } = serde_json::from_str(line)?;
            for kernel in kernels {
                let of_driver = |vector| Answer { vector, scratch: kernel.private_mem_size, ..Answer::default() };
                let counted = kernel.amd.get(chip).or(kernel.nvidia.get(chip)).copied().flatten();
                let counted = counted.or_else(|| (*kernel.registers.get(chip)?).map(of_driver));
                if let Some(answer) = counted.filter(|answer| answer.vector > 0).or(kernel.intel) {
                    programs.entry(id.clone()).or_default().insert(kernel.symbol.unwrap_or(kernel.name), answer);
                }
            }
        }
    }
    Ok(programs)
}
