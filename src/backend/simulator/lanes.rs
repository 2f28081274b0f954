//! Sets of a work-group's work-items.

/// A local linear id.
pub type Lane = u16;

/// A set of lanes, in rising order.
pub type Lanes = Vec<Lane>;

/// Moves all of `from` to `to`. The two have no lane in common.
pub fn merge(from: &mut Lanes, to: &mut Lanes) {
    if to.is_empty() {
        return std::mem::swap(from, to);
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

/// Splits items that are ordered by lane into one slice for each sub-group of `size` lanes.
pub fn by_sub_group<T>(items: &[T], size: u32, lane: fn(&T) -> Lane) -> impl Iterator<Item = &[T]> {
    let mut rest = items;
    std::iter::from_fn(move || {
        let end = (u32::from(lane(rest.first()?)) / size + 1) * size;
        rest.split_off(..rest.partition_point(|item| u32::from(lane(item)) < end))
    })
}
