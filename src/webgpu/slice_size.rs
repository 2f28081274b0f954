//! Chooses how many work-items each slice of a launch gets, from the time that the last one took.
//!
//! A slice should take [`SLICE_NS`], but must fill the GPU, whose width is not known. So when even the smallest slice is
//! too slow, the next is twice as large. If that takes hardly longer, the GPU was partly idle, and the doubling goes on.

use super::forecast::{LEAST_ITEMS, SLICE_NS};

/// A slice is at most this many times the last, since its groups may have more to do than those that were timed.
const MAX_GROWTH: f64 = 8.0;
/// If twice the work-items take less than this many times as long, the GPU was partly idle.
const IDLE_RATIO: f64 = 1.5;

pub struct Sizer {
    /// The work-items of the next slice.
    pub items: f64,
    /// Fewer work-items than this are known to leave the GPU partly idle.
    least: f64,
    search: WidthSearch,
}

/// The state of the search for the number of work-items that fills the GPU.
#[derive(Clone, Copy)]
enum WidthSearch {
    NotStarted,
    /// Twice `least` work-items are running. It holds the time that `least` took.
    Doubling(f64),
    Finished,
}

impl Sizer {
    pub fn new(first_items: f64) -> Self {
        Self { items: first_items.max(LEAST_ITEMS), least: LEAST_ITEMS, search: WidthSearch::NotStarted }
    }

    /// Learns that a slice of `items` work-items took `elapsed` nanoseconds.
    pub fn adapt(&mut self, items: f64, elapsed: f64) {
        // The short slice at the end of a row of groups says little about a whole one.
        if items < self.items / 2.0 && elapsed < SLICE_NS {
            return;
        }
        match self.search {
            WidthSearch::Doubling(before) if elapsed >= IDLE_RATIO * before => self.search = WidthSearch::Finished,
            WidthSearch::Doubling(_) => (self.least, self.search) = (items, WidthSearch::Doubling(elapsed)),
            WidthSearch::NotStarted if elapsed > SLICE_NS && items < 2.0 * self.least => {
                self.search = WidthSearch::Doubling(elapsed);
            }
            _ => {}
        }
        let items_in_time = items * (SLICE_NS / elapsed).min(MAX_GROWTH);
        self.items = items_in_time.max(self.least);
        if let WidthSearch::Doubling(_) = self.search {
            if items_in_time > 2.0 * self.least {
                self.search = WidthSearch::Finished;
            } else {
                self.items = 2.0 * self.least;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size that slices settle at, on a GPU that runs `width` work-items at once, each for `item_ns`.
    fn settled(width: f64, item_ns: f64) -> f64 {
        let mut sizer = Sizer::new(LEAST_ITEMS);
        for _ in 0..20 {
            sizer.adapt(sizer.items, (sizer.items / width).max(1.0) * item_ns);
        }
        sizer.items
    }

    #[test]
    fn slices_take_their_time_unless_that_would_idle_the_gpu() {
        assert_eq!(settled(1024.0, SLICE_NS / 1024.0), 1024.0 * 1024.0);
        assert_eq!(settled(1024.0, SLICE_NS), LEAST_ITEMS);
        assert_eq!(settled(16.0 * LEAST_ITEMS, 2.0 * SLICE_NS), 16.0 * LEAST_ITEMS);
    }
}
