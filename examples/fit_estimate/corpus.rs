//! The corpus's kernels, with what the vendors' compilers made of them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use clscope::compiler::ir::Module;
use clscope::compiler::{Input, compile};
use clscope::device::estimate::{Demand, Indexing, Point, optimized};
use clscope::device::{Driver, Profile};
use serde::Deserialize;

use crate::Result;

/// Packages that share authors and code count as one project, by a word of their names.
const PROJECTS: [(&str, &str); 14] = [
    ("avfilter", "FFmpeg"),
    ("leela", "Leela Zero"),
    ("ufo", "UFO"),
    ("x264", "x264"),
    ("clpeak", "clpeak"),
    ("darktable", "darktable"),
    ("gegl", "GEGL"),
    ("gputools", "gputools"),
    ("hashcat", "hashcat"),
    ("opencv", "OpenCV"),
    ("pyopencl", "PyOpenCL"),
    ("pyfai", "silx and pyFAI"),
    ("silx", "silx and pyFAI"),
    ("starpu", "StarPU"),
];

#[derive(Deserialize)]
struct Program {
    id: String,
    path: PathBuf,
    options: String,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Answer {
    #[serde(rename = "vgprs")]
    pub vector: u64,
    #[serde(rename = "sgprs")]
    pub scalar: Option<u64>,
    pub scratch: u64,
    pub occupancy: Option<u64>,
}

#[derive(Deserialize)]
struct RecordedProgram {
    id: String,
    kernels: Vec<RecordedKernel>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RecordedKernel {
    name: String,
    #[serde(default)]
    amd: BTreeMap<String, Option<Answer>>,
    #[serde(default)]
    registers: BTreeMap<String, Option<u64>>,
    #[serde(default)]
    private_mem_size: u64,
}

pub struct Corpus {
    programs: Vec<Program>,
    /// By program, kernel and device.
    answers: BTreeMap<[String; 3], Answer>,
}

pub struct Sample {
    pub project: &'static str,
    /// The program's id and the kernel's name.
    pub name: String,
    pub module: Module,
    pub demand: Demand,
    /// The points that can be the peak under some weights.
    pub candidates: Vec<Point>,
    pub answer: Answer,
}

impl Corpus {
    pub fn read(indices: &[String], fixtures: &Path) -> Result<Self> {
        let (mut programs, mut answers) = (Vec::new(), BTreeMap::new());
        for index in indices {
            programs.extend(serde_json::from_str::<Vec<Program>>(&fs::read_to_string(index)?)?);
        }
        for file in ["clang.jsonl", "clang-other-targets.jsonl", "clang-extra.jsonl", "nvidia.jsonl"] {
            for line in fs::read_to_string(fixtures.join(file))?.lines() {
                let RecordedProgram { id, kernels } = serde_json::from_str(line)?;
                for kernel in kernels {
                    let scratch = kernel.private_mem_size;
                    let amd =
                        kernel.amd.iter().filter_map(|(target, answer)| Some((format!("amd-{target}"), (*answer)?)));
                    let nvidia = kernel.registers.iter().filter_map(|(target, count)| {
                        Some((
                            format!("nvidia-{target}"),
                            Answer { vector: (*count)?, scalar: None, scratch, occupancy: None },
                        ))
                    });
                    answers.extend(
                        amd.chain(nvidia).map(|(device, answer)| ([id.clone(), kernel.name.clone(), device], answer)),
                    );
                }
            }
        }
        Ok(Self { programs, answers })
    }

    /// The kernels that have an answer on this device. One that uses no register at all has no relative error.
    pub fn samples(&self, profile: &Profile) -> Result<Vec<Sample>> {
        let mut samples = Vec::new();
        for Program { id, path, options } in &self.programs {
            let project =
                PROJECTS.iter().find(|(word, _)| id.split('/').next().is_some_and(|name| name.contains(word)));
            let (_, project) = project.ok_or_else(|| format!("{id} belongs to no project"))?;
            let bytes = fs::read(path)?;
            let (source, includes) = (clscope::text::decode(&bytes)?, |path: &str| fs::read(path).ok());
            let compilation =
                compile(&Input { options, includes: &includes, ..Input::new(&source) }, &profile.target());
            let Some(whole) = compilation.module else {
                // NVIDIA's OpenCL has neither `half` nor sub-groups.
                if profile.driver == Driver::Nvidia {
                    continue;
                }
                return Err(format!("{id} does not compile for {}", profile.id).into());
            };
            for (index, kernel) in whole.kernels.iter().enumerate() {
                let answer = self.answers.get(&[id.clone(), kernel.name.clone(), profile.id.clone()]);
                let Some(&answer) = answer.filter(|answer| answer.vector > 0) else { continue };
                let module =
                    optimized(&whole, index).ok_or_else(|| format!("{id}: no estimate for {}", kernel.name))?;
                let demand = Demand::of(&module, Indexing::of(profile.driver));
                let name = format!("{id}:{}", kernel.name);
                samples.push(Sample { project, name, candidates: undominated(&demand), module, demand, answer });
            }
        }
        Ok(samples)
    }
}

/// No weight is negative, so a point that another matches in every term is never needed.
fn undominated(demand: &Demand) -> Vec<Point> {
    let covers = |a: &Point, b: &Point| a.iter().zip(b).all(|(a, b)| a >= b);
    let mut kept: Vec<Point> = Vec::new();
    for (_, point) in &demand.points {
        if !kept.iter().any(|other| covers(other, point)) {
            kept.retain(|other| !covers(point, other));
            kept.push(*point);
        }
    }
    kept
}
