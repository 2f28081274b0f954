//! Sets of a work-group's work-items.

use std::ops::Range;

pub use clscope_codegen::conventions::Lane;

/// A set of lanes, in rising order.
pub type Lanes = Vec<Lane>;

/// Moves all of `from` to `to`. The two have no lane in common.
pub fn merge(from: &mut Lanes, to: &mut Lanes) {
    if to.is_empty() {
        return std::mem::swap(from, to);
    }
    if from.first() > to.last() {
        return to.append(from);
    }
    let (mut kept, mut left) = (to.len(), from.len());
    to.resize(kept + left, 0);
    let (merged, added) = (&mut to[..], &from[..]);
    // From the top down, so that nothing is overwritten before it has moved, and with no branch to predict.
    while kept > 0 && left > 0 {
        let (own, other) = (merged[kept - 1], added[left - 1]);
        merged[kept + left - 1] = own.max(other);
        (kept, left) = (kept - usize::from(own > other), left - usize::from(own <= other));
    }
    merged[..left].copy_from_slice(&added[..left]);
    from.clear();
}

/// Moves the lanes that pass a test to the end of `to`.
#[inline(always)]
pub fn move_where(from: &mut Lanes, to: &mut Lanes, test: impl Fn(Lane) -> bool) {
    let (mut kept, mut moved) = (0, to.len());
    to.resize(moved + from.len(), 0);
    let (staying, leaving) = (&mut from[..], &mut to[..]);
    // Each lane is written to both, since a branch here would be hard to predict.
    for index in 0..staying.len() {
        let (lane, moves) = (staying[index], test(staying[index]));
        (staying[kept], leaving[moved]) = (lane, lane);
        (kept, moved) = (kept + usize::from(!moves), moved + usize::from(moves));
    }
    from.truncate(kept);
    to.truncate(moved);
}

/// The lanes as a range, if they are all neighbours. Mostly they are, and a loop over them then needs no list.
#[inline(always)]
pub fn contiguous(lanes: &[Lane]) -> Option<Range<usize>> {
    let range = usize::from(*lanes.first()?)..usize::from(*lanes.last()?) + 1;
    (range.len() == lanes.len()).then_some(range)
}

/// Splits items that are ordered by lane into one slice for each sub-group of `size` lanes.
#[inline(always)]
pub fn by_sub_group<T>(items: &[T], size: u32, lane: fn(&T) -> Lane) -> impl Iterator<Item = &[T]> {
    let mut rest = items;
    std::iter::from_fn(move || {
        let first = u32::from(lane(rest.first()?));
        let end = (first / size + 1) * size;
        let (most, is_within) =
            (&rest[..rest.len().min((end - first) as usize)], |item: &T| u32::from(lane(item)) < end);
        rest.split_off(..if most.last().is_some_and(is_within) { most.len() } else { most.partition_point(is_within) })
    })
}
