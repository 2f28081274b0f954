//! Whether two variants of one kernel gave the same results.

use clscope_base::sort::sort;

use super::compare::{Comparison, Tolerance};
use crate::cl::Result;
use crate::launch::{Contents, Outcome};

/// How many of a buffer's numbers its typical magnitude is taken from.
const SAMPLES: usize = 1001;

/// A sentence on the first number in which `own` differs from `right`. `tolerance` is as in an expectation.
pub(crate) fn first_difference(own: &Outcome, right: &Outcome, tolerance: Option<f64>) -> Result<Option<String>> {
    let name = |index: usize| own.args.names.as_ref().map_or(format!("args[{index}]"), |names| names[index].clone());
    let args = own.args.iter().zip(right.args.iter()).enumerate();
    let args = args.filter_map(|(index, (own, right))| Some((name(index), own.as_ref()?, right.as_ref()?)));
    let buffers = own.buffers.iter().filter_map(|(name, own)| Some((name.clone(), own, right.buffers.get(name)?)));
    for (name, own, right) in args.chain(buffers).filter(|(_, own, right)| own.bytes != right.bytes) {
        if own.bytes.len() != right.bytes.len() {
            return Ok(Some(format!("{name} has {} bytes, and should have {}.", own.bytes.len(), right.bytes.len())));
        }
        // A parameter may choose the width of the vectors that hold the same numbers.
        let is_retyped = own.element().is_some() && own.element() == right.element() && own.ty != right.ty;
        let retyped = is_retyped.then(|| Contents { ty: own.ty.clone(), bytes: right.bytes.clone() });
        let tolerance = tolerance.map_or_else(|| Tolerance::Reordered(typical_magnitude(right)), Tolerance::Stated);
        let mut comparison = Comparison::new(own, &name, tolerance);
        comparison.with_reference(retyped.as_ref().unwrap_or(right), None)?;
        if let Some(failure) = comparison.failures().into_iter().next() {
            return Ok(Some(failure));
        }
    }
    Ok(None)
}

/// The median, since a few markers such as `FLT_MAX` would decide a mean. It is 0 for structs.
fn typical_magnitude(contents: &Contents) -> f64 {
    let Some(scalar) = contents.element() else { return 0.0 };
    let numbers = contents.bytes.chunks_exact(scalar.size());
    let sampled = numbers.step_by((contents.bytes.len() / scalar.size() / SAMPLES) | 1);
    let magnitudes = sampled.flat_map(|bytes| scalar.decode(bytes)).map(|number| number.to_float().abs());
    let mut bits: Vec<_> = magnitudes.filter(|it| *it < f64::from(f32::MAX)).map(f64::to_bits).collect();
    sort(&mut bits);
    bits.get(bits.len() / 2).map_or(0.0, |bits| f64::from_bits(*bits))
}
