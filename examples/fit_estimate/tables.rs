//! Sums up the outcomes as the Markdown tables of `docs/accuracy.md`.

use std::collections::BTreeSet;

use clscope::device::Figure;

use crate::corpus::GENERATED;
use crate::score::{Outcome, median};

/// The targets that get a column in the table of projects.
const MAIN_TARGETS: [&str; 5] = ["gfx906", "gfx1030", "sm86", "sm86, CUDA", "sm90, CUDA"];
const MANY_REGISTERS: u64 = 64;
const NONE: &str = "–";

type Score<'a> = (&'a str, Vec<Outcome>);

pub fn all(scores: &[Score]) -> String {
    let (intel, counted): (Vec<_>, Vec<_>) = scores.iter().partition(|(_, it)| it[0].answer.sub_group_size.is_some());
    [vectors(&counted), projects(&counted), scalars(&counted), sub_groups(&intel), scratch(scores)].concat() + "\n"
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn share(tests: impl Iterator<Item = bool>) -> String {
    let (passed, all) = tests.fold((0, 0), |(passed, all), test| (passed + u32::from(test), all + 1));
    if all == 0 { NONE.to_owned() } else { format!("{} of {all}", percent(f64::from(passed) / f64::from(all))) }
}

fn median_error(pairs: impl Iterator<Item = (u64, u64)>) -> f64 {
    median(pairs.map(|(estimate, truth)| estimate.abs_diff(truth) as f64 / truth as f64))
}

fn holds(figure: Figure, truth: u64) -> bool {
    let [low, high] = figure.bounds();
    (low..=high).contains(&truth)
}

/// The median error and the share that the range holds, and the number of kernels.
fn accuracy(pairs: impl Iterator<Item = (Figure, u64)>) -> String {
    let pairs: Vec<_> = pairs.collect();
    if pairs.is_empty() {
        return NONE.to_owned();
    }
    let error = median_error(pairs.iter().map(|(figure, truth)| (figure.value, *truth)));
    format!("{:.1}% / {}", 100.0 * error, share(pairs.iter().map(|&(figure, truth)| holds(figure, truth))))
}

fn width(figures: impl Iterator<Item = Figure>) -> String {
    format!("{:.2}", median(figures.map(Figure::bounds).map(|[low, high]| high as f64 / low as f64)))
}

fn vector_accuracy(outcomes: &[Outcome], is_chosen: impl Fn(&Outcome) -> bool) -> String {
    accuracy(outcomes.iter().filter(|it| is_chosen(it)).map(|it| (it.usage.vector_registers, it.answer.vector)))
}

fn table(title: &str, columns: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let body: String = rows.map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("\n### {title}\n\n| {} |\n|{}\n{body}", columns.join(" | "), "---|".repeat(columns.len()))
}

/// The generated families are one row.
fn row_of(outcome: &Outcome) -> &str {
    if outcome.project.starts_with(GENERATED) { GENERATED } else { &outcome.project }
}

fn vectors(scores: &[&Score]) -> String {
    let columns = [
        "Target",
        "Real kernels",
        "Guessing",
        "High ÷ low",
        "Real, above 64",
        "Generated, above 64",
        "Within one wave",
    ];
    let is_real = |outcome: &Outcome| row_of(outcome) != GENERATED;
    let rows = scores.iter().map(|(name, outcomes)| {
        let real = || outcomes.iter().filter(|it| is_real(it));
        vec![
            name.to_string(),
            vector_accuracy(outcomes, is_real),
            percent(median_error(real().map(|it| (it.guess, it.answer.vector)))),
            width(real().map(|it| it.usage.vector_registers)),
            vector_accuracy(outcomes, |it| is_real(it) && it.answer.vector > MANY_REGISTERS),
            vector_accuracy(outcomes, |it| !is_real(it) && it.answer.vector > MANY_REGISTERS),
            share(outcomes.iter().filter_map(|it| it.waves).map(|[ours, theirs]| ours.abs_diff(theirs) <= 1)),
        ]
    });
    table("Vector registers", &columns, rows)
}

fn projects(scores: &[&Score]) -> String {
    let main = || scores.iter().filter(|(name, _)| MAIN_TARGETS.contains(name)).map(|(_, outcomes)| outcomes);
    let projects: BTreeSet<_> = main().flatten().map(row_of).map(|project| (project.to_lowercase(), project)).collect();
    let rows = projects.into_iter().map(|(_, project)| {
        let cells = main().map(|outcomes| vector_accuracy(outcomes, |it| row_of(it) == project));
        std::iter::once(project.to_owned()).chain(cells).collect()
    });
    table("By project", &[&["Project"][..], &MAIN_TARGETS].concat(), rows)
}

fn scalars(scores: &[&Score]) -> String {
    let rows = scores.iter().filter_map(|(name, outcomes)| {
        let pair = |it: &Outcome| it.usage.scalar_registers.zip(it.answer.scalar.filter(|&count| count > 0));
        let pairs = || outcomes.iter().filter_map(pair);
        pairs().next().map(|_| vec![name.to_string(), accuracy(pairs()), width(pairs().map(|(figure, _)| figure))])
    });
    table("Scalar registers", &["Target", "All kernels", "High ÷ low"], rows)
}

fn sub_groups(scores: &[&Score]) -> String {
    let rows = scores.iter().map(|(name, outcomes)| {
        let is_right = |it: &Outcome| it.answer.sub_group_size == Some(it.sub_group_size);
        let is_widest = |it: &Outcome| it.answer.sub_group_size == Some(32);
        let with_local = outcomes.iter().filter(|it| it.local_bytes.max(it.answer.local_bytes) > 0);
        vec![
            name.to_string(),
            share(outcomes.iter().map(is_right)),
            share(outcomes.iter().map(is_widest)),
            share(outcomes.iter().filter(|it| !is_widest(it)).map(is_right)),
            share(with_local.map(|it| it.local_bytes == it.answer.local_bytes)),
        ]
    });
    let columns = ["Target", "Size is right", "Always saying 32", "Right where it is 8 or 16", "Local memory is exact"];
    table("Intel's sub-group size", &columns, rows)
}

fn scratch(scores: &[Score]) -> String {
    let rows = scores.iter().map(|(name, outcomes)| {
        let pairs = || outcomes.iter().filter_map(|it| Some((it.usage.scratch_bytes?, it.answer.scratch)));
        let used = || pairs().filter(|&(_, truth)| truth > 0);
        // Intel's figure is for a whole sub-group, and rounded up to a power of two.
        let comparable = used().filter(|_| outcomes[0].answer.sub_group_size.is_none());
        vec![
            name.to_string(),
            share(pairs().filter(|&(_, truth)| truth == 0).map(|(figure, _)| figure.value == 0)),
            share(used().map(|(figure, _)| figure.value > 0)),
            share(comparable.map(|(figure, truth)| holds(figure, truth))),
        ]
    });
    let columns = ["Target", "None used, and we say so", "Some used, and we say so", "Some used, and in range"];
    table("Scratch and spills", &columns, rows)
}
