//! The lengths of the buffers and `local` arguments that are ours to choose: before a trial, and in the light of it.

use super::given::{Argument, Arguments};
use super::guess::{Guess, Guesser, Memory, Role};
use super::survey::scalars::{self, Place};
use super::survey::{is_image, is_local};
use crate::backend::simulator::trial::Observation;

/// An index that needs a longer buffer is a mistake, unless the user's own data or range is as large.
const MAX_GUESSED_BYTES: u64 = 16 << 20;
const MAX_LOCAL_BYTES: u64 = 64 << 10;
/// For a buffer that nothing measures, unless the user's own data is larger.
const MAX_UNMEASURED_BYTES: u64 = 64 << 10;
/// Far past any device, and low enough that sums of sizes do not overflow.
const MAX_BYTES: u64 = 1 << 50;

/// An array whose length follows the trial.
#[derive(Clone, Copy)]
pub struct Flexible {
    pub index: usize,
    /// In bytes, as all of these are.
    pub most: u64,
    offset: u64,
    stride: u64,
    /// Where the formulas say that its accesses end.
    estimate: u64,
    /// One item for each work-item, within reason.
    unmeasured: u64,
}

/// Gives each open array its first length, and lists those that may still change. `needed` has, by argument, the bytes
/// that earlier trials needed.
pub fn start(guesser: &Guesser, given: &Arguments, guess: &mut Guess, needed: &[u64]) -> Vec<Flexible> {
    let (survey, work_items) = (guesser.survey, guess.work_items());
    let given_bytes = guesser.fixed.extents.iter().flatten().map(|extent| extent.bytes).max().unwrap_or(0);
    let most = MAX_GUESSED_BYTES.max(given_bytes.saturating_mul(16)).max(work_items.saturating_mul(64)).min(MAX_BYTES);
    let mut arrays = Vec::new();
    for (index, (parameter, memory)) in guesser.kernel.arguments.iter().zip(&mut guess.memories).enumerate() {
        let is_open = match given.arguments[index] {
            Argument::Open => survey.parameter_blocks[index].is_none() && !is_image(parameter),
            Argument::Fields(_) => parameter.binding.is_some() && guesser.fixed.extents[index].is_none(),
            Argument::Whole(_) => false,
        };
        let Some((offset, _, stride)) = scalars::open_array(&parameter.data_type).filter(|_| is_open) else { continue };
        let (offset, stride) = (u64::from(offset), u64::from(stride));
        // A length that the kernel asks for is one of its sizes.
        let asked = survey.scalar_at(index, Place::Length).filter(|&scalar| guesser.roles[scalar] != Role::Idle);
        if let Some(scalar) = asked {
            memory.bytes = offset + (guess.scalars[scalar] as u64).max(1).saturating_mul(stride).min(MAX_BYTES);
        } else if memory.is_capped {
            memory.bytes = offset + memory.body.min(MAX_BYTES);
        } else {
            let (count, most) =
                if is_local(parameter) { (guess.local.iter().product(), MAX_LOCAL_BYTES) } else { (work_items, most) };
            let unmeasured = count.saturating_mul(stride).min(MAX_UNMEASURED_BYTES.max(given_bytes)).min(most);
            arrays.push(Flexible { index, most, offset, stride, estimate: memory.bytes, unmeasured });
            // Bytes reach no further than the formulas say, however many of them there are: a histogram has 256 bins.
            let is_table = memory.bytes >= offset + 256 * stride
                && survey.accesses_to(index).map(|access| survey.origins(&access.offset)).all(|origins| {
                    !origins.is_unknown && origins.columns.iter().all(|column| survey.columns[column].bytes == 1)
                });
            let room =
                if memory.is_indexed_by_data && !is_table || memory.bytes == 0 { offset + unmeasured } else { 0 };
            memory.bytes = memory.bytes.max(room).max(needed[index]).min(most);
        }
    }
    arrays
}

impl Flexible {
    /// Shortens the array to what the trial has shown it needs. Generated contents start alike at any length, so the
    /// trial still holds.
    pub fn settle(&self, memory: &mut Memory, observation: &Observation) {
        let (seen, body) = (observation.reaches[self.index].end as u64, memory.body.saturating_add(self.offset));
        let is_partial = observation.failure.is_some() || observation.has_skipped_groups && memory.is_indexed_by_data;
        let needed = match seen {
            _ if seen > self.most => memory.bytes,
            _ if is_partial => memory.bytes.max(self.estimate),
            0 if memory.body == 0 => self.estimate.max(self.offset + self.unmeasured),
            // A stencil that spares the edge still works on the whole picture.
            _ if seen == 0 || body <= 2 * seen || memory.is_indexed_by_data => seen.max(body),
            _ => seen,
        };
        memory.bytes =
            self.offset + needed.min(self.most).saturating_sub(self.offset).max(1).next_multiple_of(self.stride);
    }
}
