//! Gives each stride the least value at which its rows do not overlap. For `x[y * pitch + 3 * col]`, that is three
//! times the number of columns. Where an address has several, the one of the lowest axis is the smallest.

use clscope_base::sort::sort_by_key;

use super::names::Name;
use super::values::Values;
use super::{Choice, Guesser, Role};
use crate::suggest::survey::formula::{Atom, Term};

impl Guesser<'_> {
    pub(super) fn set_strides(&self, values: &mut Values, choice: &Choice) {
        let atoms = &self.survey.atoms;
        // Indices are ranked by their highest axis, and the passes of a loop stand above all axes.
        let rank = |term: &Term| {
            let origins = atoms.origins_of_term(term);
            (origins.axes | origins.local_axes).checked_ilog2().unwrap_or(3)
        };
        let uses = |index: usize| {
            let stride = atoms.find(&Atom::Scalar(index));
            let terms = self.survey.accesses.iter().flat_map(|it| it.offset.terms.iter().map(move |term| (it, term)));
            terms.filter(move |(_, term)| {
                stride.is_some_and(|id| term.atoms.contains(&id)) && atoms.origins_of_term(term).varies()
            })
        };
        let mut open = self.open(choice, |role| role == Role::Stride);
        sort_by_key(&mut open, |&index| uses(index).map(|(_, term)| rank(term)).min());
        for (position, &stride) in open.iter().enumerate() {
            // Where a coordinate is computed in floats, nothing tells how long a row is, and `width` stays a size.
            let name = Name::new(&self.survey.scalars[stride].name);
            let is_unmeasured = uses(stride).any(|(access, _)| self.survey.origins(&access.offset).is_unknown);
            let is_size = is_unmeasured && name.is_size() && !name.is_stride() && self.fixed.is_empty();
            let mut needed = is_size.then_some(values.scalars[stride]);
            values.scalars[stride] = 1.0;
            for (access, own) in uses(stride) {
                let index = atoms.split(own).0[0];
                let is_below = |term: &&Term| {
                    let scalars = atoms.weights(term);
                    let origins = atoms.origins_of_term(term);
                    let is_later_axis = origins.has_id() && rank(term) > rank(own) && !scalars.is_empty();
                    let is_window = !origins.has_id() && origins.loops.iter().any(|index| self.slides[index]);
                    !open[position..].iter().any(|&other| scalars.has(other)) && !is_later_axis && !is_window
                };
                let below = access.offset.terms.iter().filter(is_below).flat_map(|term| atoms.split(term).0);
                let bytes = below.map(|id| values.reach(access, id)).fold(access.bytes.into(), f64::max);
                // A stride multiplies a tile's number with the tile's size, and must hold for a single row.
                let unit = uses(stride)
                    .filter(|(other, _)| std::ptr::eq(*other, access))
                    .map(|(_, term)| values.weight_in_term(term, atoms.split(term).0[0]).abs());
                let unit = unit.fold(values.weight_in_term(own, index).abs(), f64::min);
                needed = Some(needed.unwrap_or(1.0).max((bytes / unit).ceil())).filter(|it| it.is_finite()).or(needed);
            }
            values.scalars[stride] = needed.unwrap_or(values.items[0].ceil());
        }
    }
}
