//! Scales a proved launch up to a size at which a GPU's time says something. The result is too large to try, so its
//! buffers get their lengths from the formulas, wherever the trial showed those to be enough.

use super::given::Arguments;
use super::guess::{Choice, Contents, Guess, Guesser};
use super::lengths;
use super::prove::Proof;
use super::survey::{is_local, scalars};

/// The passes of loops that each element may cost. It lets a matrix product have a side of 4,096.
const MAX_PASSES_PER_ELEMENT: f64 = 4096.0;
/// A launch lists the row starts of a sparse matrix one by one.
const MAX_LISTED_BYTES: u64 = 1 << 20;

/// Doubles the sizes that are ours to choose while no buffer has more than about `elements`.
pub fn enlarged(guesser: &Guesser, given: &Arguments, proof: &Proof, elements: u64) -> Guess {
    let (first, parameters) = (guesser.guess(&proof.choice), &guesser.kernel.arguments);
    let stride =
        |index: usize| scalars::open_array(&parameters[index].data_type).map_or(1, |(.., stride)| stride.into());
    let fits = |(choice, guess): &(Choice, Guess)| {
        let has_room = |(index, memory): (usize, &super::guess::Memory)| {
            let is_listed = memory.columns.iter().any(|(_, contents)| matches!(contents, Contents::Rising { .. }));
            match () {
                _ if is_local(&parameters[index]) => memory.bytes == first.memories[index].bytes,
                _ if is_listed => memory.body <= MAX_LISTED_BYTES,
                _ => memory.body / stride(index) <= elements,
            }
        };
        let passes = guess.work_items() as f64 * guesser.passes(choice);
        guess.work_items() <= elements
            && passes <= elements as f64 * MAX_PASSES_PER_ELEMENT
            && guess.memories.iter().enumerate().all(has_room)
    };
    let larger = (1..=elements.ilog2()).map(|doublings| {
        let choice = Choice { scale: proof.choice.scale * f64::from(doublings).exp2(), ..proof.choice.clone() };
        let guess = guesser.guess(&choice);
        (choice, guess)
    });
    let Some((_, mut guess)) = larger.take_while(fits).last().filter(|(_, it)| it.work_items() > first.work_items())
    else {
        return proof.guess.clone();
    };
    let growth = guess.work_items().div_ceil(first.work_items());
    let estimates: Vec<_> = guess.memories.iter().map(|memory| memory.bytes).collect();
    for array in lengths::start(guesser, given, &mut guess, &vec![0; estimates.len()]) {
        let (index, proved) = (array.index, proof.guess.memories[array.index].bytes);
        let is_estimate_sound = (proved..=2 * proved).contains(&first.memories[index].bytes);
        guess.memories[index].bytes = match () {
            _ if estimates[index] == first.memories[index].bytes && estimates[index] > 0 => proved,
            _ if is_local(&parameters[index]) => proved,
            _ if is_estimate_sound => estimates[index],
            _ => proved.saturating_mul(growth),
        };
    }
    guess
}
