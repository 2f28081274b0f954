//! The corpus's kernels as our model sees them, each beside a compiler's answer.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clscope::compiler::ir::Module;
use clscope::compiler::options::with_cuda_fields;
use clscope::compiler::{Input, compile};
use clscope::device::estimate::{Demand, KernelEstimator, Points, unrolled};
use clscope::device::kernel::Subject;
use clscope::device::usage::{Conditions, Estimator, Usage};
use clscope::device::{Overrides, Profile};
use serde::Deserialize;

use crate::answers::{self, Answer};
use crate::{Result, Target, fit};

/// Each family of generated kernels is a project, whose name starts so.
pub const GENERATED: &str = "generated";
/// Packages that share authors and code count as one project, by a word of their names.
const PROJECTS: [(&str, &str); 20] = [
    ("avfilter", "FFmpeg"),
    ("candle", "candle"),
    ("clblast", "CLBlast and Leela Zero"),
    ("clpeak", "clpeak"),
    ("darktable", "darktable"),
    ("gegl", "GEGL"),
    ("gputools", "gputools"),
    ("hashcat", "hashcat"),
    ("leela", "CLBlast and Leela Zero"),
    ("mmcv", "MMCV"),
    ("nabu", "nabu"),
    ("numr", "numr"),
    ("opencv", "OpenCV"),
    ("pyfai", "silx and pyFAI"),
    ("pyopencl", "PyOpenCL"),
    ("silx", "silx and pyFAI"),
    ("starpu", "StarPU"),
    ("tike", "tike"),
    ("ufo", "UFO"),
    ("x264", "x264"),
];

#[derive(Deserialize)]
pub struct Program {
    id: String,
    path: PathBuf,
    options: String,
    instantiate: Option<Vec<String>>,
}

pub struct Sample {
    pub project: String,
    /// The program's id and the kernel's name.
    pub name: String,
    pub module: Module,
    pub demand: Demand,
    pub widest_sub_group: Option<u64>,
    /// The points that can be the peak of the vector registers, and of the scalar ones.
    pub candidates: [Points; 2],
    pub answer: Answer,
}

/// Keeps the demand under the conditions that the device's model asks about.
struct Probe<'a>(&'a Module, &'a RefCell<Option<Demand>>);

impl Estimator for Probe<'_> {
    fn estimate(&self, conditions: &Conditions) -> Option<Usage> {
        self.1.replace(Some(Demand::of(self.0, conditions)));
        None
    }

    fn widest_sub_group(&self, _: &str) -> Option<u64> {
        None
    }
}

fn project_of(id: &str) -> String {
    let package = id.split('/').next().unwrap_or(id);
    PROJECTS.iter().find(|(word, _)| package.contains(word)).map_or(package, |(_, project)| project).to_owned()
}

/// The kernels that have an answer on this target.
pub fn samples(programs: &[Program], fixtures: &Path, target: &Target, profile: &Arc<Profile>) -> Result<Vec<Sample>> {
    let (answers, mut samples) = (answers::read(fixtures, target)?, Vec::new());
    for Program { id, path, options, instantiate } in programs {
        let Some(answers) = answers.get(id) else { continue };
        let (bytes, options) = (fs::read(path)?, &with_cuda_fields(options, instantiate.as_deref(), &[], None));
        let (source, includes) = (clscope::text::decode(&bytes)?, |path: &str| fs::read(path).ok());
        let input = Input { options, file_name: &path.to_string_lossy(), includes: &includes, ..Input::new(&source) };
        let Some(whole) = compile(&input, &profile.target()).module else {
            eprintln!("{id} does not compile for {}, and is left out", profile.id);
            continue;
        };
        for (index, kernel) in whole.kernels.iter().enumerate() {
            let symbol = kernel.cuda.as_ref().and_then(|cuda| cuda.symbol.as_ref());
            let Some(&answer) = answers.get(symbol.unwrap_or(&kernel.name)) else { continue };
            let name = format!("{id}:{}", kernel.name);
            let module = unrolled(&whole, index).ok_or_else(|| format!("no estimate for {name}"))?;
            let probed = RefCell::new(None);
            Subject::new(&module, 0).with_estimator(Probe(&module, &probed)).on(profile, &Overrides::default())?;
            let demand = probed.into_inner().ok_or("the model has no registers")?;
            let architecture = profile.architecture.as_deref().unwrap_or_default();
            let widest_sub_group = KernelEstimator::of_unrolled(&module).widest_sub_group(architecture);
            let candidates = fit::candidates(&demand.points);
            samples.push(Sample {
                project: project_of(id),
                name,
                module,
                demand,
                widest_sub_group,
                candidates,
                answer,
            });
        }
    }
    Ok(samples)
}
