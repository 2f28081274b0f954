//! Changes one thing at a time until a launch stays in bounds and writes something, or the budget is spent.
//!
//! It must not hide the kernel's own faults from `check`. So it never makes a size 0 or a group tiny, it takes another
//! local size only if a whole kind of fault goes with it, and where it cannot mend a launch it offers its first guess.

use super::guess::{Choice, Contents, Role};
use super::prove::{Proof, Prover};
use super::survey::formula::Origins;
use super::survey::{Action, Root, is_image, is_local};
use crate::backend::FindingKind;
use crate::backend::simulator::trial::Effort;
use crate::cl::Result;

/// For a change that may well be no use.
const QUICK: Effort = Effort { for_all: 300_000, for_group: 12_000_000 };
/// For the first guess, and for a change that looks better.
const CAREFUL: Effort = Effort { for_all: 4_000_000, for_group: 16_000_000 };
/// For a launch of our own sizes that is about to be offered.
const WHOLE: Effort = Effort { for_all: MAX_OFFERED_STEPS, ..CAREFUL };
/// The steps after which no further trial starts.
const MAX_STEPS: u64 = 45_000_000;
/// About a second on the simulator.
const MAX_OFFERED_STEPS: u64 = 40_000_000;
const MAX_TRIALS: usize = 150;
/// Where each trial first fits the sizes to what is given, which takes time too.
const MAX_FITTED_TRIALS: usize = 40;
/// A smaller launch would not show a sub-group at work.
const LEAST_WORK_ITEMS: u64 = 32;

/// What is wrong with a launch, the worst first. Less is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Flaws {
    pub is_unfinished: bool,
    pub writes_nothing: bool,
    /// The places in the source that go out of bounds.
    pub strays: usize,
    /// How far below its start an argument is accessed, in bytes.
    underflow: u64,
    /// Whether it writes only what was there, so that nobody would see it work.
    changes_nothing: bool,
    other_kinds: u32,
    /// Whether sizes of our own choosing would keep the user waiting on the simulator.
    is_heavy: bool,
}

impl Flaws {
    pub fn of(proof: &Proof, prover: &Prover) -> Self {
        let guesser = prover.guesser;
        let is_seen = |index: usize| !is_local(&guesser.kernel.arguments[index]);
        let reaches = || proof.reaches.iter().enumerate().filter(|(index, _)| is_seen(*index)).map(|(_, reach)| reach);
        let can_write = guesser.survey.accesses.iter().any(|access| {
            access.action != Action::Read && matches!(access.root, Root::Argument(index) if is_seen(index))
        });
        let should_write = can_write && !proof.has_printed;
        let (strays, others): (Vec<_>, Vec<_>) =
            proof.faults.iter().partition(|it| it.kind == FindingKind::OutOfBounds);
        Self {
            is_unfinished: proof.failure.is_some(),
            is_heavy: proof.steps_for_all > MAX_OFFERED_STEPS && guesser.fixed.is_empty(),
            writes_nothing: should_write && !reaches().any(|reach| reach.is_written),
            strays: strays.len(),
            underflow: proof.reaches.iter().map(|reach| reach.start.unsigned_abs()).sum(),
            // Data that is only described is zeros in a trial.
            changes_nothing: should_write
                && guesser.fixed.extents.iter().all(Option::is_none)
                && !reaches().any(|reach| reach.is_changed),
            other_kinds: others.iter().fold(0_u32, |kinds, finding| kinds | 1 << finding.kind as u32).count_ones(),
        }
    }

    /// The flaws that the user is told of.
    fn serious(self) -> (bool, bool, bool) {
        (self.is_unfinished, self.writes_nothing, self.strays > 0)
    }
}

/// The arguments that a proof accesses out of bounds.
pub fn strayed(proof: &Proof, prover: &Prover) -> Vec<usize> {
    let has_strayed = |&index: &usize| {
        let (reach, parameter) = (proof.reaches[index], &prover.guesser.kernel.arguments[index]);
        let given = prover.guesser.fixed.extents[index].as_ref().map(|extent| extent.bytes);
        let is_array = super::survey::scalars::open_array(&parameter.data_type).is_some();
        let is_open = is_array && prover.guesser.survey.parameter_blocks[index].is_none();
        reach.start < 0
            || given
                .or(is_open.then_some(proof.guess.memories[index].bytes))
                .is_some_and(|bytes| reach.end as u64 > bytes)
    };
    (0..proof.reaches.len()).filter(has_strayed).collect()
}

/// Whether a proof goes out of the bounds of something that is no argument.
pub fn leaves_an_array(proof: &Proof, prover: &Prover) -> bool {
    Flaws::of(proof, prover).strays > 0 && strayed(proof, prover).is_empty()
}

pub fn search(prover: &mut Prover) -> Result<Proof> {
    let first = prove_well(prover.guesser.first_choice(), prover)?;
    let first_flaws = Flaws::of(&first, prover);
    let shows_own_fault = strayed(&first, prover).iter().any(|&index| first.guess.memories[index].is_capped);
    if first_flaws == Flaws::default() || shows_own_fault || !prover.can_try() {
        return Ok(first);
    }
    let (mut best, mut flaws, mut tried) = (None::<Proof>, first_flaws, vec![first.choice.clone()]);
    let most_trials = if prover.guesser.fixed.is_empty() { MAX_TRIALS } else { MAX_FITTED_TRIALS };
    'improving: while flaws != Flaws::default() {
        for choice in changes(best.as_ref().unwrap_or(&first), flaws, prover) {
            if prover.steps_taken > MAX_STEPS || tried.len() > most_trials {
                break 'improving;
            }
            if tried.contains(&choice) {
                continue;
            }
            tried.push(choice.clone());
            let mut proof = prover.prove(choice, QUICK)?;
            // The groups that were skipped may hold the very fault.
            let current = best.as_ref().unwrap_or(&first);
            if is_better(&proof, current, prover) && proof.has_skipped_groups {
                proof = prove_well(proof.choice, prover)?;
            }
            if is_better(&proof, current, prover) {
                (flaws, best) = (Flaws::of(&proof, prover), Some(proof));
                continue 'improving;
            }
        }
        break;
    }
    let is_mended = flaws.serious() < first_flaws.serious() || flaws.serious() == Flaws::default().serious();
    Ok(best.filter(|_| is_mended).unwrap_or(first))
}

/// Where the corners of the range show nothing wrong, the groups between them still may.
fn prove_well(choice: Choice, prover: &mut Prover) -> Result<Proof> {
    let proof = prover.prove(choice, CAREFUL)?;
    let flaws = Flaws::of(&proof, prover);
    let is_promising = flaws.serious() == Flaws::default().serious() && !flaws.is_heavy;
    let is_affordable =
        proof.steps_for_all <= MAX_OFFERED_STEPS && prover.guesser.fixed.extents.iter().all(Option::is_none);
    if proof.has_skipped_groups && is_promising && is_affordable {
        prover.prove(proof.choice, WHOLE)
    } else {
        Ok(proof)
    }
}

fn is_better(new: &Proof, old: &Proof, prover: &Prover) -> bool {
    let [after, before] = [new, old].map(|proof| Flaws::of(proof, prover));
    let [items, old_items] = [new, old].map(|proof| proof.guess.work_items());
    // A group of the wrong size may well stay in bounds, and compute rubbish.
    let has_broken_groups =
        new.guess.local != old.guess.local && after.other_kinds > before.other_kinds && !before.is_unfinished;
    // So may a range that ends before the user's data does.
    let drops_data = prover.guesser.fixed.extents.iter().enumerate().any(|(index, extent)| {
        let covers = |proof: &Proof| extent.as_ref().is_some_and(|it| proof.reaches[index].end as u64 >= it.bytes);
        covers(old) && !covers(new) && !is_local(&prover.guesser.kernel.arguments[index])
    });
    after < before && !has_broken_groups && !drops_data && items >= old_items.min(LEAST_WORK_ITEMS)
}

/// The choices that differ from the proof's in one thing that may mend its flaws, the likeliest first.
fn changes(proof: &Proof, flaws: Flaws, prover: &Prover) -> Vec<Choice> {
    let (guesser, strayed) = (prover.guesser, strayed(proof, prover));
    let (survey, arguments) = (guesser.survey, &guesser.kernel.arguments);
    let mut choices = Vec::new();
    let mut change = |edit: &dyn Fn(&mut Choice)| edit(choices.push_mut(proof.choice.clone()));
    let is_idle = flaws.writes_nothing || flaws.changes_nothing && flaws.strays == 0;

    for &index in &strayed {
        let excess = guesser.fixed.extents[index]
            .as_ref()
            .map_or(0, |it| (proof.reaches[index].end as u64).saturating_sub(it.bytes));
        if excess > 0 {
            change(&|choice| choice.divides = true);
            change(&|choice| choice.slack[index] += excess);
        }
    }
    if flaws.changes_nothing && !flaws.writes_nothing {
        let written = || (0..arguments.len()).filter(|&index| proof.reaches[index].is_written);
        change(&|choice| written().for_each(|index| choice.contents[index] = Some(Contents::Between(1, 100))));
    }
    if flaws.is_unfinished || flaws.is_heavy && flaws.strays == 0 {
        if flaws.is_heavy {
            change(&|choice| choice.scale /= 2.0);
        }
        change(&|choice| guesser.lighten(choice, false));
        change(&|choice| guesser.lighten(choice, true));
    }
    let locals = guesser.local_sizes(&proof.choice);
    let blames_group = strayed.iter().all(|&index| is_local(&arguments[index])) && !is_idle && !flaws.is_unfinished;
    locals.iter().filter(|_| blames_group).for_each(|&local| change(&|choice| choice.local = local));
    if flaws.serious() == Flaws::default().serious() && !is_idle {
        return choices;
    }

    // What the addresses that went astray depend on, or else all that could keep the kernel from its writes.
    let mut suspects = if is_idle || flaws.is_unfinished { survey.uses.branches } else { Origins::default() };
    for access in &survey.accesses {
        let is_suspect = match access.root {
            Root::Argument(index) => strayed.contains(&index) || strayed.is_empty() && is_image(&arguments[index]),
            Root::Array { .. } => strayed.is_empty(),
        };
        for formula in
            survey.conditions_of(&access.conditions).chain([&access.offset]).filter(|_| is_suspect && flaws.strays > 0)
        {
            suspects = suspects.union(survey.origins(formula));
        }
    }
    for index in suspects.loops.iter() {
        survey.conditions_of(&survey.loops[index]).for_each(|limit| suspects = suspects.union(survey.origins(limit)));
    }
    let images: Vec<_> =
        (0..survey.scalars.len()).filter(|&index| is_image(&arguments[survey.scalars[index].argument])).collect();
    if strayed.is_empty() && flaws.strays > 0 && !images.is_empty() {
        change(&|choice| {
            images.iter().for_each(|&index| choice.scalars[index] = Some(2.0 * proof.guess.scalars[index]))
        });
    }
    let mut scalars: Vec<_> = suspects.scalars.iter().filter(|&index| guesser.fixed.scalars[index].is_none()).collect();
    clscope_base::sort::sort_by_key(&mut scalars, |&index| {
        matches!(guesser.roles[index], Role::Size | Role::Total(_) | Role::Float)
    });
    let is_read = |index: usize| survey.accesses_to(index).any(|access| access.action != Action::Write);
    let is_data = |&index: &usize| {
        let is_suspect =
            suspects.is_unknown || suspects.columns.iter().any(|column| survey.columns[column].argument == index);
        is_suspect && is_read(index) && guesser.fixed.extents[index].is_none() && !is_local(&arguments[index])
    };
    let inputs: Vec<_> = (0..arguments.len()).filter(is_data).collect();
    let contents = [
        Contents::Between(0, 4),
        Contents::Constant(1),
        Contents::Constant(0),
        Contents::Between(4, 16),
        Contents::Iota,
    ];
    for (round, contents) in contents.into_iter().enumerate() {
        for &index in &scalars {
            let values = other_values(guesser.roles[index], proof.guess.scalars[index]);
            values.get(round).into_iter().for_each(|&value| change(&|choice| choice.scalars[index] = Some(value)));
        }
        inputs.iter().for_each(|&index| change(&|choice| choice.contents[index] = Some(contents)));
        change(&|choice| inputs.iter().for_each(|&index| choice.contents[index] = Some(contents)));
        if round == 0 {
            [0.5, 0.25, 2.0].into_iter().for_each(|factor| change(&|choice| choice.scale *= factor));
            locals.iter().take(4).for_each(|&local| change(&|choice| choice.local = local));
        }
    }
    choices
}

/// What else a scalar with this role might be. None turns the work off.
fn other_values(role: Role, value: f64) -> Vec<f64> {
    let values = match role {
        Role::Size | Role::Total(_) | Role::Idle => vec![(value / 4.0).ceil(), 2.0 * value, 4.0, 1.0],
        Role::Stride => vec![1.0, 2.0 * value],
        Role::Tile(_) => vec![2.0 * value],
        Role::Window | Role::Margin | Role::Channels | Role::Repetitions => vec![1.0, 8.0],
        Role::Offset => vec![4.0, 1.0, 32.0, 1024.0, 65536.0],
        Role::Switch | Role::Number => vec![0.0, 2.0, 1.0, 8.0, 64.0],
        Role::Float => vec![0.0, 1.0, 100.0, 0.01, 8.0],
    };
    values.into_iter().filter(|&other| other != value).collect()
}
