//! Says what a suggestion leaves to the user, and which field of the launch to look at.

use super::guess::{Choice, Guesser};
use super::prove::{Proof, Prover};
use super::search::{Flaws, strayed};
use super::survey::formula::Origins;
use super::survey::scalars::{Place, Scalar};
use super::survey::{Root, is_image, is_local};
use crate::backend::FindingKind;
use crate::cl::tiny_groups;
use crate::device::KernelModel;
use crate::launch::Need;

pub fn list(proof: &Proof, prover: &Prover, model: &KernelModel) -> Vec<Need> {
    let needs = [
        groups(proof, prover.guesser, model),
        unfilled_tile(proof, prover.guesser),
        progress(proof, prover),
        bounds(proof, prover),
    ];
    needs.into_iter().flatten().chain(misfit_data(proof, prover.guesser)).collect()
}

fn need(field: &str, message: String) -> Option<Need> {
    Some(Need { field: field.to_owned(), message })
}

fn field_of(guesser: &Guesser, argument: usize) -> String {
    format!("args.{}", guesser.kernel.arguments[argument].name)
}

/// The first argument that such values come from and that the user has not given.
fn source_of(guesser: &Guesser, origins: Origins) -> Option<String> {
    let Guesser { survey, fixed, .. } = guesser;
    let scalars = origins.scalars.iter().filter(|&index| fixed.scalars[index].is_none());
    let columns = origins.columns.iter().map(|index| survey.columns[index].argument);
    let mut sources = columns.chain(scalars.map(|index| survey.scalars[index].argument));
    sources.find(|&index| fixed.extents[index].is_none()).map(|index| field_of(guesser, index))
}

fn groups(Proof { choice, guess, .. }: &Proof, guesser: &Guesser, model: &KernelModel) -> Option<Need> {
    let (arguments, local) = (&guesser.kernel.arguments, &guess.local[..guesser.dimensions]);
    let bytes = |index: usize| guesser.fixed.extents[index].as_ref().map_or(guess.memories[index].bytes, |it| it.bytes);
    let local_arguments: Vec<u64> =
        (0..arguments.len()).map(|index| if is_local(&arguments[index]) { bytes(index) } else { 0 }).collect();
    if let Err(refusal) = model.check_launch(local, &local_arguments) {
        let advice =
            guesser.fixed.local.is_none().then_some("; choose another device, or make the kernel's groups smaller");
        return need("local", refusal.message + advice.unwrap_or_default());
    }
    if !guess.has_whole_groups() {
        let rounded: Vec<_> =
            local.iter().zip(guess.global).map(|(local, size)| size.next_multiple_of(*local)).collect();
        return need("global", format!("it must be a multiple of the local size, {local:?}, as {rounded:?} is"));
    }
    need("local", tiny_groups(guess.global, guess.local).filter(|_| guesser.has_shrunk_groups(choice, guess))?)
}

fn progress(proof: &Proof, prover: &Prover) -> Option<Need> {
    let steering = source_of(prover.guesser, prover.guesser.survey.uses.branches).filter(|_| prover.can_try());
    match &proof.failure {
        _ if !proof.guess.has_whole_groups() => None,
        Some(failure) => need(
            steering.as_deref().unwrap_or("global"),
            format!("this launch could not be tried to its end: {failure}"),
        ),
        None if Flaws::of(proof, prover).writes_nothing => need(
            steering.as_deref().unwrap_or("args"),
            "the kernel writes nothing with any values that were tried".into(),
        ),
        None => None,
    }
}

fn bounds(proof: &Proof, prover: &Prover) -> Option<Need> {
    let (guesser, survey) = (prover.guesser, prover.guesser.survey);
    let site = &proof.faults.iter().find(|fault| fault.kind == FindingKind::OutOfBounds)?.site;
    let line = prover.compilation.sources.locate(site.span).map(|place| format!("on line {}, ", place.line));
    // The finding goes on to advise the kernel's author.
    let access = line.unwrap_or_default() + site.message.split(": ").next().unwrap_or_default();
    let stray = strayed(proof, prover).first().copied();
    if let Some(index) = stray.filter(|&index| proof.guess.memories[index].is_capped) {
        let advice = "a test before it lets the index equal the size, so `<` may be meant for `<=`";
        return need(&field_of(guesser, index), format!("{access}; {advice}"));
    }
    let is_suspect = |root| stray.map_or(matches!(root, Root::Array { .. }), |index| root == Root::Argument(index));
    let accesses = survey.accesses.iter().filter(|access| is_suspect(access.root));
    let origins = accesses.fold(Origins::default(), |all, access| all.union(survey.origins(&access.offset)));
    let field = source_of(guesser, Origins { columns: origins.columns, ..Origins::default() })
        .or(stray.map(|index| field_of(guesser, index)))
        .or(source_of(guesser, origins))
        .or(guesser.kernel.arguments.iter().position(is_image).map(|index| field_of(guesser, index)));
    need(field.as_deref().unwrap_or("local"), format!("no launch that was tried stays in bounds: {access}"))
}

/// A given local size that is smaller than the kernel's tile stays in bounds, and computes rubbish.
fn unfilled_tile(Proof { choice, guess, faults, .. }: &Proof, guesser: &Guesser) -> Option<Need> {
    guesser.fixed.local.as_ref()?;
    faults.iter().find(|fault| fault.kind == FindingKind::Uninitialized)?;
    let (axis, count) = guesser.wider_tile(choice, guess.local)?;
    let (side, name) = (guess.local[axis], ["x", "y", "z"][axis]);
    let outcome = "it reads memory that none has written";
    need("local", format!("the kernel counts on {count} work-items along {name}; with {side} {outcome}"))
}

fn misread_matrix(Proof { choice, guess, .. }: &Proof, guesser: &Guesser) -> Option<Need> {
    let (index, row) = guesser.misread_matrix(&Choice { local: guess.local, ..choice.clone() })?;
    let columns = guesser.fixed.extents[index].as_ref()?.shape[1];
    let advice = "the given arrays do not fit each other, so one may be swapped or transposed";
    let message = format!("it has rows of {columns}, and the kernel would read rows of {row}; {advice}");
    need(&field_of(guesser, index), message)
}

/// The given buffers that sizes of our choosing misread, or leave more than a tenth of unread.
fn misfit_data(proof: &Proof, guesser: &Guesser) -> Vec<Need> {
    let Guesser { survey, fixed, kernel, .. } = guesser;
    let is_count = |scalar: &Scalar| matches!(scalar.place, Place::Bytes(_)) && scalar.element.is_integer();
    let has_given_size = survey.scalars.iter().zip(&fixed.scalars).any(|(it, value)| value.is_some() && is_count(it));
    if has_given_size || fixed.global.is_some() || proof.failure.is_some() {
        return Vec::new();
    }
    let unused = |index: usize| {
        let (used, bytes) = (proof.reaches[index].end as u64, fixed.extents[index].as_ref()?.bytes);
        let is_swept = survey.accesses_to(index).any(|access| survey.origins(&access.offset).axes != 0)
            && !proof.guess.memories[index].is_indexed_by_data;
        let is_buffer = !is_image(&kernel.arguments[index]) && !is_local(&kernel.arguments[index]);
        let message =
            format!("the launch uses only the first {used} of its {bytes} bytes; give the sizes that cover it");
        need(&field_of(guesser, index), message).filter(|_| is_buffer && is_swept && used < bytes / 10 * 9)
    };
    misread_matrix(proof, guesser).into_iter().chain((0..kernel.arguments.len()).filter_map(unused)).collect()
}
