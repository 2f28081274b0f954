//! Compares what the product would report with the compilers' answers, as Markdown tables.

use std::collections::BTreeSet;
use std::sync::Arc;

use clscope::device::estimate::{Calibration, Demand};
use clscope::device::kernel::Subject;
use clscope::device::usage::{Conditions, Estimator, Usage};
use clscope::device::{Figure, Overrides, Profile};

use crate::Result;
use crate::corpus::{Answer, Sample};

/// The devices that get a column in the table of projects.
const MAIN_DEVICES: [&str; 4] = ["amd-gfx906", "amd-gfx1030", "amd-gfx1100", "nvidia-sm86"];

pub struct Outcome {
    project: &'static str,
    name: String,
    answer: Answer,
    usage: Usage,
    /// The median count of the other projects.
    guess: u64,
    /// Our waves and the compiler's, if its are fewer than the most.
    waves: Option<[u64; 2]>,
}

struct WithConstants<'a>(&'a Demand, &'a Calibration);

impl Estimator for WithConstants<'_> {
    fn estimate(&self, conditions: &Conditions) -> Option<Usage> {
        Some(self.0.usage(self.1, 1.0, conditions))
    }
}

pub fn predict(
    samples: &[&Sample],
    others: &[&Sample],
    constants: &Calibration,
    profile: &Arc<Profile>,
) -> Result<Vec<Outcome>> {
    let guess = median(others.iter().map(|sample| sample.answer.vector as f64)) as u64;
    let most_waves = profile.unit.as_ref().map(|unit| unit.waves_per_simd);
    let outcome = |sample: &&Sample| {
        let subject = Subject::new(&sample.module, 0).with_estimator(WithConstants(&sample.demand, constants));
        let model = subject.on(profile, &Overrides::default())?;
        let ours = model.llvm_waves_per_simd(model.max_work_group_size.value).unwrap_or(0);
        let waves = sample.answer.occupancy.filter(|&waves| Some(waves) < most_waves).map(|theirs| [ours, theirs]);
        let usage = model.usage.ok_or("the model has no usage")?;
        Ok(Outcome { project: sample.project, name: sample.name.clone(), answer: sample.answer, usage, guess, waves })
    };
    samples.iter().map(outcome).collect()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn share(tests: impl Iterator<Item = bool>) -> String {
    let (passed, all) = tests.fold((0, 0), |(passed, all), test| (passed + u32::from(test), all + 1));
    if all == 0 { "–".to_owned() } else { format!("{} of {all}", percent(f64::from(passed) / f64::from(all))) }
}

fn median_error(pairs: impl Iterator<Item = (u64, u64)>) -> String {
    percent(median(pairs.map(|(estimate, truth)| estimate.abs_diff(truth) as f64 / truth as f64)))
}

fn holds(figure: Figure, truth: u64) -> bool {
    let [low, high] = figure.bounds();
    (low..=high).contains(&truth)
}

/// The median error, the share that the range holds, and its median ratio.
fn accuracy(pairs: &[(Figure, u64)]) -> [String; 3] {
    let held = pairs.iter().filter(|&&(figure, truth)| holds(figure, truth)).count();
    let ratio = median(pairs.iter().map(|(figure, _)| figure.bounds()).map(|[low, high]| high as f64 / low as f64));
    let error = median_error(pairs.iter().map(|(figure, truth)| (figure.value, *truth)));
    [error, percent(held as f64 / pairs.len() as f64), format!("{ratio:.2}")]
}

fn vector_accuracy(outcomes: &[&Outcome]) -> [String; 4] {
    let pairs: Vec<_> = outcomes.iter().map(|it| (it.usage.vector_registers, it.answer.vector)).collect();
    let [error, held, ratio] = accuracy(&pairs);
    [error, median_error(outcomes.iter().map(|it| (it.guess, it.answer.vector))), held, ratio]
}

fn table(title: &str, columns: &[&str], rows: impl Iterator<Item = String>) -> String {
    let body: String = rows.map(|row| format!("| {row} |\n")).collect();
    format!("\n### {title}\n\n| {} |\n|{}\n{body}", columns.join(" | "), "---|".repeat(columns.len()))
}

/// A row for each kernel, with tabs between the columns.
pub fn list(outcomes: &[Outcome]) -> String {
    let row = |Outcome { project, name, answer, usage, waves, .. }: &Outcome| {
        let ([low, high], [ours, theirs]) = (usage.vector_registers.bounds(), waves.unwrap_or_default());
        let scratch = usage.scratch_bytes.map_or(0, |bytes| bytes.value);
        let numbers = [answer.vector, usage.vector_registers.value, low, high, theirs, ours, answer.scratch, scratch];
        format!("{project}\t{name}\t{}\n", numbers.map(|number| number.to_string()).join("\t"))
    };
    let header = "project\tkernel\tregisters\testimate\tlow\thigh\twaves if limited\testimate\tscratch\testimate\n";
    std::iter::once(header.to_owned()).chain(outcomes.iter().map(row)).collect()
}

pub fn tables(scores: &[(&str, Vec<Outcome>)]) -> String {
    [vector_table(scores), project_table(scores), scalar_table(scores), scratch_table(scores)].concat() + "\n"
}

fn vector_table(scores: &[(&str, Vec<Outcome>)]) -> String {
    let columns = ["Device", "Kernels", "Median error", "Guessing", "In range", "High ÷ low", "Within one wave"];
    let rows = scores.iter().map(|(id, outcomes)| {
        let waves = share(outcomes.iter().filter_map(|it| it.waves).map(|[ours, theirs]| ours.abs_diff(theirs) <= 1));
        let figures = vector_accuracy(&outcomes.iter().collect::<Vec<_>>()).join(" | ");
        format!("`{id}` | {} | {figures} | {waves}", outcomes.len())
    });
    table("Vector registers", &columns, rows)
}

fn project_table(scores: &[(&str, Vec<Outcome>)]) -> String {
    let projects: BTreeSet<&str> = scores[0].1.iter().map(|outcome| outcome.project).collect();
    let rows = projects.into_iter().map(|project| {
        let cells = scores.iter().filter(|(id, _)| MAIN_DEVICES.contains(id)).map(|(_, outcomes)| {
            let own: Vec<_> = outcomes.iter().filter(|it| it.project == project).collect();
            if own.is_empty() {
                return "–".to_owned();
            }
            let [error, guessing, held, _] = vector_accuracy(&own);
            format!("{error} / {guessing} / {held}")
        });
        let count = scores[0].1.iter().filter(|it| it.project == project).count();
        format!("{project} | {count} | {}", cells.collect::<Vec<_>>().join(" | "))
    });
    table(
        "By project: median error / guessing / in range",
        &[&["Project", "Kernels"][..], &MAIN_DEVICES].concat(),
        rows,
    )
}

fn scalar_table(scores: &[(&str, Vec<Outcome>)]) -> String {
    let rows = scores.iter().filter_map(|(id, outcomes)| {
        let pair = |it: &Outcome| it.usage.scalar_registers.zip(it.answer.scalar.filter(|&count| count > 0));
        let pairs: Vec<_> = outcomes.iter().filter_map(pair).collect();
        (!pairs.is_empty()).then(|| format!("`{id}` | {}", accuracy(&pairs).join(" | ")))
    });
    table("Scalar registers", &["Device", "Median error", "In range", "High ÷ low"], rows)
}

fn scratch_table(scores: &[(&str, Vec<Outcome>)]) -> String {
    let rows = scores.iter().map(|(id, outcomes)| {
        let pairs = || outcomes.iter().filter_map(|it| Some((it.usage.scratch_bytes?, it.answer.scratch)));
        let used = || pairs().filter(|&(_, truth)| truth > 0);
        let cells = [
            share(pairs().filter(|&(_, truth)| truth == 0).map(|(figure, _)| figure.value == 0)),
            share(used().map(|(figure, _)| figure.value > 0)),
            share(used().map(|(figure, truth)| holds(figure, truth))),
        ];
        format!("`{id}` | {}", cells.join(" | "))
    });
    table(
        "Scratch",
        &["Device", "None used, and we say so", "Some used, and we say so", "Some used, and in range"],
        rows,
    )
}
