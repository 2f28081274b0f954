//! What the product would report with a set of constants, beside the compilers' answers.

use std::sync::Arc;

use clscope::device::estimate::Calibration;
use clscope::device::kernel::Subject;
use clscope::device::usage::{Conditions, Estimator, Usage};
use clscope::device::{Overrides, Profile};

use crate::Result;
use crate::answers::Answer;
use crate::corpus::Sample;

pub struct Outcome {
    pub project: String,
    pub name: String,
    pub answer: Answer,
    pub usage: Usage,
    pub sub_group_size: u64,
    pub local_bytes: u64,
    /// The median count of the other projects.
    pub guess: u64,
    /// Our waves and the compiler's, if its registers leave room for fewer than the most.
    pub waves: Option<[u64; 2]>,
}

struct WithConstants<'a>(&'a Sample, &'a Calibration);

impl Estimator for WithConstants<'_> {
    fn estimate(&self, conditions: &Conditions) -> Option<Usage> {
        Some(self.0.demand.usage(self.1, conditions))
    }

    fn widest_sub_group(&self, _: &str) -> Option<u64> {
        self.0.widest_sub_group
    }
}

pub fn predict(
    samples: &[&Sample],
    others: &[&Sample],
    constants: &Calibration,
    profile: &Arc<Profile>,
) -> Result<Vec<Outcome>> {
    let guess = median(others.iter().map(|sample| sample.answer.vector as f64)) as u64;
    let is_register_bound = |answer: Answer| {
        let (registers, unit) = (profile.registers.as_ref()?, profile.unit.as_ref()?);
        let room = registers.file? / answer.vector.next_multiple_of(registers.granule);
        Some(room < unit.waves_per_simd && Some(room) <= answer.occupancy)
    };
    let outcome = |&sample: &&Sample| {
        let Sample { project, name, module, answer, .. } = sample;
        let subject = Subject::new(module, 0).with_estimator(WithConstants(sample, constants));
        let model = subject.on(profile, &Overrides::default())?;
        let ours = model.llvm_waves_per_simd(model.max_work_group_size.value).unwrap_or(0);
        Ok(Outcome {
            project: project.clone(),
            name: name.clone(),
            answer: *answer,
            sub_group_size: model.sub_group_size.value,
            local_bytes: model.static_local_bytes().value,
            guess,
            waves: answer.occupancy.filter(|_| is_register_bound(*answer) == Some(true)).map(|theirs| [ours, theirs]),
            usage: model.usage.ok_or("the model has no usage")?,
        })
    };
    samples.iter().map(outcome).collect()
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// A row for each kernel, with tabs between the columns.
pub fn list(outcomes: &[Outcome]) -> String {
    let row = |Outcome { project, name, answer, usage, sub_group_size, .. }: &Outcome| {
        let [low, high] = usage.vector_registers.bounds();
        let scratch = usage.scratch_bytes.map_or(0, |bytes| bytes.value);
        let size = answer.sub_group_size.unwrap_or(*sub_group_size);
        let numbers =
            [answer.vector, usage.vector_registers.value, low, high, answer.scratch, scratch, size, *sub_group_size];
        format!("{project}\t{name}\t{}\n", numbers.map(|number| number.to_string()).join("\t"))
    };
    let header = "project\tkernel\tregisters\testimate\tlow\thigh\tscratch\testimate\tsub-group\testimate\n";
    std::iter::once(header.to_owned()).chain(outcomes.iter().map(row)).collect()
}
