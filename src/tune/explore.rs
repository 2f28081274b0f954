//! Chooses which candidates to try, and never one twice.
//!
//! A space within the budget is tried whole. In a larger one, the first part of the budget goes to random candidates,
//! and the rest to neighbours of the fastest so far. The choice depends only on the seed and on the times.

use rustc_hash::FxHashSet;

use crate::cl::Result;
use crate::launch::split_mix;
use crate::launch::tunable::space::{LONG_WALK, Point, Space};

/// The share of the budget that is drawn at random.
const RANDOM_SHARE: f64 = 0.3;
/// How many of the fastest candidates have their neighbours tried.
const PARENTS: usize = 12;
/// Points that are drawn and thrown away, before the nearest allowed one is accepted. That favours the edge of a gap.
const DRAWS: usize = 200;
const SHORT_WALKS: usize = 20;
const SHORT_WALK: u64 = 20_000;

pub(super) struct Explorer {
    pub baseline: Point,
    /// How many candidates the space has, if they could be counted.
    pub allowed: Option<u64>,
    /// How many are to be tried.
    pub planned: usize,
    /// Those that are known to come, the next one last.
    listed: Vec<Point>,
    tried: FxHashSet<Point>,
    /// The fastest first.
    parents: Vec<(f64, Point)>,
    seed: u64,
    draws: u64,
}

impl Explorer {
    /// `baseline` is allowed, and comes first.
    pub fn new(space: &Space, baseline: Point, budget: usize, seed: u64) -> Result<Self> {
        let (mut listed, mut count) = (Vec::new(), 0);
        let is_counted = space.walk(&baseline, LONG_WALK, &mut |point| {
            count += 1;
            listed.extend((count <= budget).then(|| point.clone()));
            false
        })?;
        // A walk that found no more than the budget has all that could be found cheaply.
        listed.truncate(if count <= budget { count } else { 1 });
        listed.reverse();
        let (allowed, planned) =
            (is_counted.then_some(count as u64), if is_counted { count.min(budget) } else { budget });
        let (tried, parents) = Default::default();
        Ok(Self { baseline, allowed, planned, listed, tried, parents, seed, draws: 0 })
    }

    pub fn record(&mut self, point: &Point, ms: f64) {
        let place = self.parents.partition_point(|(other, _)| *other <= ms);
        self.parents.insert(place, (ms, point.clone()));
        self.parents.truncate(PARENTS);
    }

    /// `None` once the budget is spent, or no untried candidate can be found.
    pub fn next(&mut self, space: &Space) -> Result<Option<Point>> {
        if self.tried.len() >= self.planned {
            return Ok(None);
        }
        let mut point = self.listed.pop();
        if point.is_none() && self.tried.len() as f64 >= RANDOM_SHARE * self.planned as f64 {
            point = self.neighbour(space)?;
        }
        if point.is_none() {
            point = self.random(space)?;
        }
        self.tried.extend(point.clone());
        Ok(point)
    }

    fn below(&mut self, limit: usize) -> usize {
        self.draws += 1;
        (split_mix(self.seed, self.draws) % limit as u64) as usize
    }

    fn random(&mut self, space: &Space) -> Result<Option<Point>> {
        for attempt in 0..=DRAWS + SHORT_WALKS {
            let start: Point = space.parameters.iter().map(|parameter| self.below(parameter.values.len())).collect();
            let found = match attempt {
                ..DRAWS => self.exactly(space, start)?,
                _ if attempt < DRAWS + SHORT_WALKS => self.near(space, &start, SHORT_WALK)?,
                _ => self.near(space, &start, LONG_WALK)?,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// A fast candidate with one or two of its values changed. If the restrictions refuse all such, they decide the rest.
    fn neighbour(&mut self, space: &Space) -> Result<Option<Point>> {
        let counts: Vec<_> = space.parameters.iter().map(|parameter| parameter.values.len()).collect();
        let varied: Vec<_> = (0..counts.len()).filter(|&index| counts[index] > 1).collect();
        if self.parents.is_empty() || varied.is_empty() {
            return Ok(None);
        }
        for attempt in 0..DRAWS + SHORT_WALKS {
            // The least of two draws favours the fastest.
            let parent = self.below(self.parents.len()).min(self.below(self.parents.len()));
            let mut start = self.parents[parent].1.clone();
            for _ in 0..=self.below(2) {
                let index = varied[self.below(varied.len())];
                let count = counts[index];
                let distance = [1, count - 1, 1 + self.below(count - 1)][self.below(3)];
                start[index] = (start[index] + distance) % count;
            }
            let found =
                if attempt < DRAWS { self.exactly(space, start)? } else { self.near(space, &start, SHORT_WALK)? };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn exactly(&self, space: &Space, point: Point) -> Result<Option<Point>> {
        Ok((!self.tried.contains(&point) && space.allows(&point)?).then_some(point))
    }

    fn near(&self, space: &Space, start: &Point, steps: u64) -> Result<Option<Point>> {
        space.find(start, steps, &|point| !self.tried.contains(point))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Every candidate that is tried, where the time is `cost` of its values' indices.
    fn explore(space: &Space, budget: usize, seed: u64, cost: impl Fn(&Point) -> f64) -> Vec<Point> {
        let baseline = space.find(&vec![0; space.parameters.len()], LONG_WALK, &|_| true).unwrap().unwrap();
        let (mut explorer, mut tried) = (Explorer::new(space, baseline, budget, seed).unwrap(), Vec::new());
        while let Some(point) = explorer.next(space).unwrap() {
            explorer.record(&point, cost(&point));
            tried.push(point);
        }
        tried
    }

    /// `count` parameters, `P0` and so on, each from 0 to below `values`.
    fn space(count: usize, values: usize, restrictions: &[&str]) -> Space {
        let parameters = (0..count).map(|index| (format!("P{index}"), json!(format!("range({values})"))));
        Space::new(parameters.collect(), &restrictions.iter().map(|text| text.to_string()).collect::<Vec<_>>()).unwrap()
    }

    fn distinct(points: &[Point]) -> usize {
        points.iter().collect::<FxHashSet<_>>().len()
    }

    #[test]
    fn a_space_within_the_budget_is_tried_whole() {
        let tried = explore(&space(3, 10, &["P0 < 5"]), 500, 0, |_| 1.0);
        assert_eq!((tried.len(), distinct(&tried)), (500, 500));
        // Ten of ten billion are allowed.
        let equal: Vec<_> = (1..10).map(|index| format!("P{index} == P{}", index - 1)).collect();
        let tried = explore(&space(10, 10, &equal.iter().map(String::as_str).collect::<Vec<_>>()), 500, 0, |_| 1.0);
        assert_eq!(tried, (0..10).map(|value| vec![value; 10]).collect::<Vec<_>>());
    }

    #[test]
    fn a_budget_just_below_the_space_is_spent_on_distinct_candidates() {
        let tried = explore(&space(2, 10, &[]), 99, 0, |point| point[0] as f64);
        assert_eq!((tried.len(), distinct(&tried)), (99, 99));
    }

    #[test]
    fn a_space_of_billions_is_searched_towards_its_best_and_by_its_seed() {
        let space = space(10, 10, &["P0 + P1 <= 12", "P2 % 2 == 1"]);
        let distance = |point: &Point| point.iter().map(|&index| index.abs_diff(5) as f64).sum();
        let tried = explore(&space, 500, 7, distance);
        assert_eq!(distinct(&tried), 500);
        assert!(tried.iter().all(|point| point[0] + point[1] <= 12 && point[2] % 2 == 1));
        // The best of 500 random points is about 10 away.
        assert!(tried.iter().map(distance).fold(f64::MAX, f64::min) <= 4.0);
        assert_eq!(tried, explore(&space, 500, 7, distance));
        assert_ne!(tried, explore(&space, 500, 8, distance));
    }
}
