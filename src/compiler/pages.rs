//! A list that grows by pages, for the largest tables of a compilation.
//!
//! Wasm's memory never shrinks, so what counts is whether a new list fits where an old one was. Pages fit anywhere, and
//! growing copies nothing. They can also be freed one by one.

use std::ops::Range;

/// Small in tests, so that even short programs fill and free pages.
const PAGE_ITEMS: usize = if cfg!(debug_assertions) { 8 } else { 2048 };

#[derive(Clone, Debug)]
pub struct Pages<T> {
    /// A page that has been freed is empty.
    pages: Vec<Vec<T>>,
    len: usize,
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), len: 0 }
    }
}

impl<T> Pages<T> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn push(&mut self, item: T) {
        let page = self.len / PAGE_ITEMS;
        if page == self.pages.len() {
            self.pages.push(Vec::with_capacity(PAGE_ITEMS));
        }
        self.pages.as_mut_slice()[page].push(item);
        self.len += 1;
    }

    pub(crate) fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        self.pages[self.len / PAGE_ITEMS].pop()
    }

    /// Its items must not be read again.
    pub(crate) fn free_page(&mut self, page: usize) {
        self.pages[page] = Vec::new();
    }

    /// Frees the pages that lie wholly within `items`. Gives the first of the items that follow those pages.
    pub(crate) fn free_within(&mut self, items: Range<usize>) -> usize {
        let mut first_kept = items.start;
        for page in items.start.div_ceil(PAGE_ITEMS)..items.end / PAGE_ITEMS {
            self.free_page(page);
            first_kept = (page + 1) * PAGE_ITEMS;
        }
        first_kept
    }
}

/// The pages that hold any of `items`.
pub fn pages_of(items: &Range<usize>) -> Range<usize> {
    items.start / PAGE_ITEMS..items.end.div_ceil(PAGE_ITEMS)
}

// A build for size inlines the indexing of a slice, but not that of a vector.
impl<T> std::ops::Index<usize> for Pages<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.pages.as_slice()[index / PAGE_ITEMS].as_slice()[index % PAGE_ITEMS]
    }
}

impl<T> std::ops::IndexMut<usize> for Pages<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.pages[index / PAGE_ITEMS][index % PAGE_ITEMS]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_keep_their_indices_across_pages() {
        let mut list = Pages::default();
        (0..=PAGE_ITEMS).for_each(|item| list.push(item));
        assert_eq!([list.pop(), list.pop()], [Some(PAGE_ITEMS), Some(PAGE_ITEMS - 1)]);
        (list.len()..3 * PAGE_ITEMS).for_each(|item| list.push(item));
        assert!((0..3 * PAGE_ITEMS).all(|index| list[index] == index));
        assert_eq!(list.free_within(1..2 * PAGE_ITEMS + 1), 2 * PAGE_ITEMS);
        assert_eq!(Vec::from_iter(list.pages.iter().map(Vec::len)), [PAGE_ITEMS, 0, PAGE_ITEMS]);
    }
}
