//! The longest chain of waits in straight code, once a scheduler has issued each load as early as it may.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::pointers::Place;
use crate::counts::{Chain, LOADS_IN_FLIGHT};
use clscope_compiler::ir::{AddressSpace, Value};

/// Round trips in plain instructions, only to tell which of two chains is longer.
const LOCAL_TRIP: f64 = 6.0;
const GLOBAL_TRIP: f64 = 60.0;

impl Chain {
    fn length(self) -> f64 {
        self.instructions + LOCAL_TRIP * self.local + GLOBAL_TRIP * self.global
    }

    fn or_longer(self, other: Self) -> Self {
        if other.length() > self.length() { other } else { self }
    }

    fn then(self, next: Self) -> Self {
        Self {
            instructions: self.instructions + next.instructions,
            local: self.local + next.local,
            global: self.global + next.global,
        }
    }

    /// One access to a space.
    pub fn trip(space: AddressSpace) -> Self {
        match space {
            AddressSpace::Local | AddressSpace::Constant => Self { local: 1.0, ..Self::default() },
            _ => Self { global: 1.0, ..Self::default() },
        }
    }
}

/// When a value is ready.
#[derive(Clone, Copy, Default)]
struct Ready {
    since_start: Chain,
    /// If it depends on the loop's last iteration.
    since_last_iteration: Option<Chain>,
}

impl Ready {
    fn and(self, other: Self) -> Self {
        let carried = [self.since_last_iteration, other.since_last_iteration].into_iter().flatten();
        Self {
            since_start: self.since_start.or_longer(other.since_start),
            since_last_iteration: carried.reduce(Chain::or_longer),
        }
    }

    fn then(self, next: Chain) -> Self {
        Self {
            since_start: self.since_start.then(next),
            since_last_iteration: self.since_last_iteration.map(|it| it.then(next)),
        }
    }
}

#[derive(Default)]
pub struct Schedule {
    values: FxHashMap<Value, Ready>,
    /// Nothing starts before this.
    floor: Ready,
    end: Ready,
    stores: Vec<(Place, Ready)>,
    in_flight: VecDeque<Ready>,
    loads: usize,
}

impl Schedule {
    /// `carried` come from the last iteration of the loop that the code is in.
    pub fn new(carried: &[Value]) -> Self {
        let ready = Ready { since_last_iteration: Some(Chain::default()), ..Ready::default() };
        Self { values: carried.iter().map(|&value| (value, ready)).collect(), ..Self::default() }
    }

    /// An instruction that takes `time`, and may read and write a place.
    pub fn add(&mut self, operands: &[Value], results: &[Value], time: Chain, [read, written]: [Option<Place>; 2]) {
        let mut start =
            operands.iter().filter_map(|operand| self.values.get(operand)).copied().fold(self.floor, Ready::and);
        if let Some(read) = read {
            start =
                self.stores.iter().filter(|(place, _)| place.may_alias(read)).map(|it| it.1).fold(start, Ready::and);
        }
        if time.global > 0.0 {
            if self.in_flight.len() == LOADS_IN_FLIGHT {
                start = self.in_flight.pop_front().into_iter().fold(start, Ready::and);
            }
            self.in_flight.push_back(start.then(time));
            self.loads += 1;
        }
        if let Some(written) = written {
            match self.stores.iter_mut().find(|(place, _)| *place == written) {
                Some((_, ready)) => *ready = ready.and(start),
                None => self.stores.push((written, start)),
            }
        }
        let ready = start.then(time);
        self.values.extend(results.iter().map(|&result| (result, ready)));
        self.end = self.end.and(ready);
    }

    /// Nothing after this starts until all before it has ended.
    pub fn drain(&mut self) {
        self.floor = self.end;
    }

    /// The chain of one pass, if the compiler interleaves up to `copies` passes, and how many then overlap.
    pub fn finish(self, copies: f64) -> (Chain, f64) {
        let overlap = copies.min(LOADS_IN_FLIGHT as f64 / self.loads.max(1) as f64).max(1.0);
        let Chain { instructions, local, global } = self.end.since_start;
        let shared = Chain { instructions: instructions / overlap, local: local / overlap, global: global / overlap };
        let carried = self.end.since_last_iteration.unwrap_or_default();
        let chain = Chain {
            instructions: shared.instructions.max(carried.instructions),
            local: shared.local.max(carried.local),
            global: shared.global.max(carried.global),
        };
        (chain, (global / chain.global).max(1.0))
    }
}
