//! Sets of a work-group's work-items.

use std::ops::Range;

/// A local linear id.
pub type Lane = u16;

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
    let mut kept = to.len();
    to.resize(kept + from.len(), 0);
    // From the top down, so that nothing is overwritten before it has moved.
    while let Some(&lane) = from.last() {
        let place = kept + from.len() - 1;
        if kept > 0 && to[kept - 1] > lane {
            kept -= 1;
            to[place] = to[kept];
        } else {
            to[place] = lane;
            from.pop();
        }
    }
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

/// Splits lanes into runs of neighbours. Mostly there is one, and a loop over it needs no list.
#[inline(always)]
pub fn runs(mut lanes: &[Lane]) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let (first, last) = (usize::from(*lanes.first()?), usize::from(*lanes.last()?));
        let count = if last - first + 1 == lanes.len() { lanes.len() } else { first_run_length(lanes) };
        lanes = &lanes[count..];
        Some(first..first + count)
    })
}

#[inline(never)]
fn first_run_length(lanes: &[Lane]) -> usize {
    lanes.iter().zip(usize::from(lanes[0])..).take_while(|&(&lane, next)| usize::from(lane) == next).count()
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
