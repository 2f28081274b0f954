//! Says what a suggestion leaves to the user, and which field of the launch to look at.

use super::prove::{Proof, Prover};
use super::search::{Flaws, strayed};
use super::survey::formula::Origins;
use super::survey::scalars::Place;
use super::survey::{Root, is_image, is_local};
use crate::backend::FindingKind;
use crate::device::KernelModel;
use crate::launch::Need;

pub fn list(proof: &Proof, prover: &Prover, model: &KernelModel) -> Vec<Need> {
    let (guesser, guess, flaws) = (prover.guesser, &proof.guess, Flaws::of(proof, prover));
    let (survey, arguments) = (guesser.survey, &guesser.kernel.arguments);
    let mut needs = Vec::new();
    let mut need = |field: &str, message: String| needs.push(Need { field: field.to_owned(), message });
    let field_of = |index: usize| format!("args.{}", arguments[index].name);
    // The first argument that such values come from and that the user has not given.
    let source_of = |origins: Origins| {
        let scalars = origins.scalars.iter().filter(|&index| guesser.fixed.scalars[index].is_none());
        let columns = origins.columns.iter().map(|index| survey.columns[index].argument);
        let mut sources = columns.chain(scalars.map(|index| survey.scalars[index].argument));
        sources.find(|&index| guesser.fixed.extents[index].is_none()).map(field_of)
    };

    let local = &guess.local[..guesser.dimensions];
    let local_bytes =
        |index: usize| guesser.fixed.extents[index].as_ref().map_or(guess.memories[index].bytes, |it| it.bytes);
    let local_arguments: Vec<u64> =
        (0..arguments.len()).map(|index| if is_local(&arguments[index]) { local_bytes(index) } else { 0 }).collect();
    let is_uniform = (0..3).all(|axis| guess.global[axis].is_multiple_of(guess.local[axis]));
    if let Err(refusal) = model.check_launch(local, &local_arguments) {
        need("local", format!("{}; choose another device, or make the kernel's tiles smaller", refusal.message));
    } else if !is_uniform {
        let rounded: Vec<_> =
            local.iter().zip(guess.global).map(|(local, size)| size.next_multiple_of(*local)).collect();
        need("global", format!("it must be a multiple of the local size, {local:?}, as {rounded:?} is"));
    } else if let Some(reason) =
        crate::cl::tiny_groups(guess.global, guess.local).filter(|_| guesser.has_shrunk_groups(&proof.choice, guess))
    {
        need("local", reason);
    }
    if let Some(failure) = proof.failure.as_ref().filter(|_| is_uniform) {
        let field = source_of(survey.uses.branches).filter(|_| prover.can_try());
        need(field.as_deref().unwrap_or("global"), format!("this launch could not be tried to its end: {failure}"));
    } else if flaws.writes_nothing && is_uniform {
        let field = source_of(survey.uses.branches);
        need(field.as_deref().unwrap_or("args"), "the kernel writes nothing with any values that were tried".into());
    }

    let is_sized_by_user = guesser.fixed.global.is_some()
        || survey
            .scalars
            .iter()
            .zip(&guesser.fixed.scalars)
            .any(|(it, value)| value.is_some() && matches!(it.place, Place::Bytes(_)) && it.element.is_integer());
    for (index, extent) in
        guesser.fixed.extents.iter().enumerate().filter(|_| !is_sized_by_user && proof.failure.is_none())
    {
        let (used, bytes) = (proof.reaches[index].end as u64, extent.as_ref().map_or(0, |extent| extent.bytes));
        let is_swept = survey.accesses_to(index).any(|access| survey.origins(&access.offset).axes != 0);
        let is_buffer = !is_image(&arguments[index]) && !is_local(&arguments[index]);
        if is_buffer && is_swept && !guess.memories[index].is_indexed_by_data && used < bytes / 10 * 9 {
            need(
                &field_of(index),
                format!("the launch uses only the first {used} of its {bytes} bytes; give the sizes that cover it"),
            );
        }
    }

    let Some(fault) = proof.faults.iter().find(|fault| fault.kind == FindingKind::OutOfBounds) else { return needs };
    let place = prover.compilation.sources.locate(fault.site.span);
    let line = place.map(|place| format!("on line {}, ", place.line)).unwrap_or_default();
    let (access, _) = fault.site.message.split_once(": ").unwrap_or((&fault.site.message, ""));
    let stray = strayed(proof, prover).first().copied();
    if let Some(index) = stray.filter(|&index| guess.memories[index].is_capped) {
        need(
            &field_of(index),
            format!("{line}{access}; a test before it lets the index equal the size, so `<` may be meant for `<=`"),
        );
        return needs;
    }
    let is_suspect = |root| stray.map_or(matches!(root, Root::Array { .. }), |index| root == Root::Argument(index));
    let accesses = survey.accesses.iter().filter(|access| is_suspect(access.root));
    let origins = accesses.fold(Origins::default(), |all, access| all.union(survey.origins(&access.offset)));
    let by_data = source_of(Origins { columns: origins.columns, ..Origins::default() });
    let field = by_data.or(stray.map(field_of)).or_else(|| source_of(origins));
    let field = field.or(arguments.iter().position(is_image).map(field_of));
    need(field.as_deref().unwrap_or("local"), format!("no launch that was tried stays in bounds: {line}{access}"));
    needs
}
