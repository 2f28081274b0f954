//! Stable sorting that keeps the wasm modules small.
//!
//! The standard library's sort is compiled again for each item type and comparison, at some kilobytes each. These
//! functions share one copy: they sort the items' indices through a `dyn` comparison, and then move the items.

use std::cmp::Ordering;

pub fn sort<T: Ord>(items: &mut [T]) {
    if !items.is_sorted() {
        permute(items, sorted_indices(items.len(), &|a, b| items[a].cmp(&items[b])));
    }
}

pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    let keys: Vec<K> = items.iter().map(key).collect();
    permute(items, sorted_indices(keys.len(), &|a, b| keys[a].cmp(&keys[b])));
}

/// `collect` for a `BTreeMap` or a `BTreeSet`, whose own `collect` brings in the standard library's sort.
pub fn collect_ordered<T, C: Default + Extend<T>>(items: impl IntoIterator<Item = T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}

#[inline(never)]
fn sorted_indices(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..length).collect();
    indices.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    indices
}

/// Moves the item at `sources[index]` to `index`, one cycle at a time.
fn permute<T>(items: &mut [T], mut sources: Vec<usize>) {
    for first in 0..items.len() {
        let mut index = first;
        while sources[index] != first {
            items.swap(index, sources[index]);
            let done = index;
            index = std::mem::replace(&mut sources[done], done);
        }
        sources[index] = index;
    }
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn agrees_with_the_standard_library(items: Vec<(bool, u8)>) {
        let [mut ours, mut theirs] = [items.clone(), items];
        sort_by_key(&mut ours, |item| item.0);
        theirs.sort_by_key(|item| item.0);
        assert_eq!(ours, theirs);
        sort(&mut ours);
        theirs.sort();
        assert_eq!(ours, theirs);
    }
}
