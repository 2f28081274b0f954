//! Cuts a launch's work-groups into the boxes that single dispatches run.

/// A box of work-groups within a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupBox {
    /// The id of its first group.
    pub first: [u32; 3],
    /// Its size in groups.
    pub groups: [u32; 3],
}

impl GroupBox {
    pub fn count(&self) -> u64 {
        self.groups.into_iter().map(u64::from).product()
    }

    /// The largest box of at most `most` groups that starts at `first` and skips none, in a launch of `all` groups
    /// where x counts fastest. That is a part of a row, some whole rows, or some whole planes.
    pub fn leading(first: [u32; 3], all: [u32; 3], mut most: u64) -> Self {
        let mut groups = [1; 3];
        for dimension in 0..3 {
            groups[dimension] = most.clamp(1, (all[dimension] - first[dimension]).into()) as u32;
            if groups[dimension] < all[dimension] {
                break;
            }
            most /= u64::from(all[dimension]);
        }
        Self { first, groups }
    }

    /// The first group after a box from [`Self::leading`], or `None` at the end of the launch.
    pub fn following(&self, all: [u32; 3]) -> Option<[u32; 3]> {
        let mut next = self.first;
        for dimension in 0..3 {
            next[dimension] += self.groups[dimension];
            if next[dimension] < all[dimension] {
                return Some(next);
            }
            next[dimension] = 0;
        }
        None
    }

    /// Cuts the box into consecutive boxes of at most `most` groups.
    pub fn runs(self, most: u64) -> impl Iterator<Item = Self> {
        let run = move |first| Self::leading(first, self.groups, most);
        let runs = std::iter::successors(Some(run([0; 3])), move |last| last.following(self.groups).map(run));
        runs.map(move |run| Self {
            first: [0, 1, 2].map(|dimension| self.first[dimension] + run.first[dimension]),
            ..run
        })
    }

    /// Cuts the box into boxes of at most `max_groups` groups in each dimension.
    pub fn tiles(self, max_groups: u32) -> impl Iterator<Item = Self> {
        let starts = move |dimension: usize| (0..self.groups[dimension]).step_by(max_groups.max(1) as usize);
        let corners = starts(2).flat_map(move |z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
        corners.map(move |corner| Self {
            first: [0, 1, 2].map(|dimension| self.first[dimension] + corner[dimension]),
            groups: [0, 1, 2].map(|dimension| (self.groups[dimension] - corner[dimension]).min(max_groups)),
        })
    }
}
