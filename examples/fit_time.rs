//! Compares the time model with measurements, and fits its constants. It reads what `count_launches` prints.
//!
//!     cargo run --profile quick --example fit_time -- [--each] [--fit] [NAME=VALUE]... COUNTS.jsonl...
//!
//! `--each` lists every case. `--fit` looks for the constants that suit the sets `micro` and `fit`, and prints them for
//! `src/predict/architecture.rs`.

use std::collections::BTreeMap;

use clscope::predict::architecture::Architecture;
use clscope::predict::counts::Counts;
use clscope::predict::timing::{self, Gpu, Product, Timing};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    name: String,
    set: String,
    ms: f64,
    architecture: String,
    product: Product,
    counts: Counts,
}

type Field = fn(&mut Architecture) -> &mut f64;
type Changes = BTreeMap<&'static str, f64>;

macro_rules! fields {
    ($($name:ident $([$index:literal])?),* $(,)?) => {
        [$((concat!(stringify!($name) $(, ".", $index)?), (|it| &mut it.$name$([$index])?) as Field)),*]
    };
}

/// The constants that no microbenchmark gives by itself.
const FITTED: [(&str, Field); 22] = fields![
    line_cycles,
    fill_cycles,
    l2_read_cycles,
    l2_write_cycles,
    l2_sector_cycles,
    l2_partial_cycles,
    atomic_cycles,
    l2_shared_cycles,
    barrier_latency,
    memory_latency,
    group_latency,
    memory_efficiency[1],
    half_line_bytes,
    l1_share,
    l2_share,
    arithmetic_overlap,
    pipe_overlap,
    wait_overlap,
    straggling,
    lockstep,
    exposed_work[0],
    exposed_work[1],
];

impl Case {
    fn architecture(&self, changes: &Changes) -> Architecture {
        let mut architecture = Architecture::of(&self.architecture).expect("it was counted");
        for (name, field) in FITTED {
            changes.get(name).into_iter().for_each(|value| *field(&mut architecture) = *value);
        }
        architecture
    }

    fn time(&self, changes: &Changes) -> Timing {
        timing::time(&self.counts, &Gpu { product: self.product.clone(), architecture: self.architecture(changes) })
    }
}

/// Tries each constant a little up and down, with steps that shrink. Large errors count less than in proportion, since
/// they come from what the model lacks, and a constant is held back from straying far.
fn fit(cases: &[Case], changes: &mut Changes) {
    let cases: Vec<_> = cases.iter().filter(|case| ["micro", "fit"].contains(&case.set.as_str())).collect();
    let mut start = cases[0].architecture(changes);
    let start: Changes = FITTED.iter().map(|(name, field)| (*name, *field(&mut start))).collect();
    let loss = |changes: &Changes| {
        let weight = |case: &Case| if case.set == "fit" { 1.0 } else { 0.3 };
        let errors = cases.iter().map(|it| weight(it) * ((it.time(changes).ms / it.ms).ln() / 0.15).powi(2).ln_1p());
        errors.sum::<f64>() + 3.0 * changes.iter().map(|(name, value)| (value / start[name]).ln().powi(2)).sum::<f64>()
    };
    changes.clone_from(&start);
    let mut least = loss(changes);
    for step in [1.3, 1.3, 1.15, 1.15, 1.07, 1.07, 1.03, 1.03] {
        for (name, factor) in FITTED.iter().flat_map(|(name, _)| [(*name, step), (*name, 1.0 / step)]) {
            let mut trial = changes.clone();
            trial.insert(name, changes[name] * factor);
            let trial_loss = loss(&trial);
            if trial_loss < least {
                (least, *changes) = (trial_loss, trial);
            }
        }
    }
    println!("{}", changes.iter().map(|(name, value)| format!("{name}={value:.3}")).collect::<Vec<_>>().join(" "));
}

fn ranks(values: &[f64]) -> Vec<f64> {
    let count = |test: &dyn Fn(&f64) -> bool| values.iter().filter(|it| test(it)).count() as f64;
    values
        .iter()
        .map(|value| count(&|it| it < value) + count(&|it| it == value) / 2.0 - values.len() as f64 / 2.0)
        .collect()
}

fn summarize(set: &str, cases: &[&Case], changes: &Changes) {
    let (measured, predicted): (Vec<f64>, Vec<f64>) = cases.iter().map(|it| (it.ms, it.time(changes).ms)).unzip();
    let sorted = |map: fn(f64) -> f64| {
        let mut values: Vec<_> =
            predicted.iter().zip(&measured).map(|(predicted, measured)| map(predicted / measured)).collect();
        values.sort_by(f64::total_cmp);
        values
    };
    let (errors, truths) = (sorted(|ratio| (ratio - 1.0).abs()), sorted(f64::recip));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (a, b) = (ranks(&measured), ranks(&predicted));
    let pick = (0..cases.len()).min_by(|&a, &b| predicted[a].total_cmp(&predicted[b])).unwrap_or(0);
    let [low, middle, high] = [1, 5, 9].map(|tenths| truths[tenths * truths.len() / 10]);
    println!(
        "{set}: {} cases, median error {:.1}%, measured over predicted {low:.2} {middle:.2} {high:.2}, rank correlation {:.2}, first pick {:.2}",
        cases.len(),
        100.0 * errors[errors.len() / 2],
        dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt(),
        measured[pick] / measured.iter().copied().fold(f64::INFINITY, f64::min),
    );
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (mut cases, mut changes) = (Vec::<Case>::new(), Changes::new());
    for argument in arguments.iter().filter(|it| !it.starts_with("--")) {
        if let Some((name, value)) = argument.split_once('=') {
            changes
                .insert(FITTED.iter().find(|(known, _)| *known == name).ok_or("no such constant")?.0, value.parse()?);
        } else {
            cases.extend(
                std::fs::read_to_string(argument)?.lines().map(serde_json::from_str).collect::<Result<Vec<_>, _>>()?,
            );
        }
    }
    if arguments.contains(&"--fit".into()) {
        fit(&cases, &mut changes);
    }
    let mut sets: BTreeMap<&str, Vec<&Case>> = BTreeMap::new();
    for case in &cases {
        sets.entry(&case.set).or_default().push(case);
        if arguments.contains(&"--each".into()) {
            let Timing { ms, limits, .. } = case.time(&changes);
            let limits = limits.map(|limit| format!("{:3.0}", 100.0 * limit / case.ms)).join(" ");
            println!("{:5.2} {:8.4} ms  {limits}  {}", ms / case.ms, case.ms, case.name);
        }
    }
    sets.iter().for_each(|(set, cases)| summarize(set, cases, &changes));
    Ok(())
}
