//! Which work-groups to run. The first and the last along an axis often do other work than the rest, so a range is cut
//! into *strata*, such as its interior and its last row, and each is sampled by itself.

use std::ops::Range;

/// Along a longer axis, the ends are too few to matter by their number.
const MAX_AXIS_WITH_ENDS: u64 = 100;
/// Steps of these fractions spread points evenly over a box, and fall in step with no power of two.
const STRIDES: [f64; 3] = [0.819_172_513_396_164_4, 0.671_043_606_703_789_2, 0.549_700_477_901_970_2];

struct Stratum {
    ranges: [Range<u64>; 3],
    size: f64,
    /// The work of each group that was run.
    works: Vec<f64>,
}

pub struct Strata(Vec<Stratum>);

impl Stratum {
    fn new(ranges: [Range<u64>; 3]) -> Self {
        Self { size: ranges.iter().map(|range| (range.end - range.start) as f64).product(), ranges, works: Vec::new() }
    }

    fn mean(&self) -> f64 {
        self.works.iter().sum::<f64>() / self.works.len().max(1) as f64
    }

    fn next_group(&self) -> [u64; 3] {
        let (lengths, mut index) = (self.ranges.clone().map(|range| range.end - range.start), self.works.len() as u64);
        // A small stratum may be run whole, so it is taken in an order that repeats no group.
        let is_small = self.size <= super::MAX_GROUPS as f64;
        if is_small {
            const PRIME: u64 = 613;
            index = (self.size as u64 / 2 + index * PRIME) % self.size as u64;
        }
        std::array::from_fn(|axis| {
            let within = if is_small {
                index / lengths[..axis].iter().product::<u64>() % lengths[axis]
            } else {
                ((0.5 + index as f64 * STRIDES[axis]).fract() * lengths[axis] as f64) as u64
            };
            self.ranges[axis].start + within.min(lengths[axis] - 1)
        })
    }
}

impl Strata {
    /// The boxes between the cuts along each axis.
    fn between(cuts: [[u64; 4]; 3]) -> Vec<Stratum> {
        let parts = |axis: usize| cuts[axis].windows(2).map(|ends| ends[0]..ends[1]).filter(|range| !range.is_empty());
        let mut strata = Vec::new();
        for z in parts(2) {
            for y in parts(1) {
                strata.extend(parts(0).map(|x| Stratum::new([x, y.clone(), z.clone()])));
            }
        }
        strata
    }

    /// For a range in which only the first `corner` groups along each axis have much to do.
    pub fn with_corner(grid: [u64; 3], corner: [u64; 3]) -> Self {
        Self(Self::between(std::array::from_fn(|axis| [0, 0, corner[axis], grid[axis]])))
    }

    pub fn of(grid: [u64; 3]) -> Self {
        let mut strata = Self::between(grid.map(|count| {
            if count > MAX_AXIS_WITH_ENDS { [0, 0, count, count] } else { [0, 1, (count - 1).max(1), count] }
        }));
        // The first and the last group of a long range may have a job of their own, or run off a buffer's end.
        if grid.iter().any(|&count| count > MAX_AXIS_WITH_ENDS) {
            strata.extend([grid.map(|_| 0..1), grid.map(|count| count - 1..count)].map(Stratum::new));
        }
        Self(strata)
    }

    pub fn has_unsampled(&self) -> bool {
        self.0.iter().any(|stratum| stratum.works.is_empty())
    }

    /// The largest stratum without a sample, or else the one whose samples each stand for most groups.
    pub fn next(&self) -> Option<(usize, [u64; 3])> {
        let taken: usize = self.0.iter().map(|stratum| stratum.works.len()).sum();
        // The largest gets two at once, which show whether its groups differ.
        let urgency = |it: &Stratum| (it.works.is_empty() && taken != 1, it.size / (it.works.len() + 1) as f64);
        let open = self.0.iter().enumerate().filter(|(_, it)| (it.works.len() as f64) < it.size);
        let (index, stratum) = open.reduce(|most, it| if urgency(it.1) > urgency(most.1) { it } else { most })?;
        Some((index, stratum.next_group()))
    }

    pub fn record(&mut self, stratum: usize, work: f64) {
        self.0[stratum].works.push(work);
    }

    fn sampled(&self) -> impl Iterator<Item = &Stratum> {
        self.0.iter().filter(|stratum| !stratum.works.is_empty())
    }

    /// The weights of all samples add up to 1.
    pub fn weight_of_sample(&self, stratum: usize) -> f64 {
        let Stratum { size, works, .. } = &self.0[stratum];
        size / works.len() as f64 / self.sampled().map(|it| it.size).sum::<f64>()
    }

    pub fn mean_work(&self) -> f64 {
        self.sampled().map(|it| it.size * it.mean()).sum::<f64>() / self.sampled().map(|it| it.size).sum::<f64>()
    }

    /// The standard error of the mean work, over that mean.
    pub fn error(&self) -> f64 {
        let total: f64 = self.sampled().map(|it| it.size * it.mean()).sum();
        let variance_of_sum = |it: &Stratum| {
            let (count, mean) = (it.works.len() as f64, it.mean());
            let squares: f64 = it.works.iter().map(|work| (work - mean).powi(2)).sum();
            it.size * (it.size - count) * squares / (count - 1.0).max(1.0) / count
        };
        self.sampled().map(variance_of_sum).sum::<f64>().sqrt() / total.max(1.0)
    }
}
