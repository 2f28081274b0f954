//! `rand`, with the numbers that glibc gives: each state is the sum of those 3 and 31 before it.

const LONG_LAG: usize = 31;
const SHORT_LAG: usize = 3;

pub struct Random {
    states: [u32; LONG_LAG],
    /// Where the next state goes, in place of the one that is `LONG_LAG` before it.
    oldest: usize,
}

impl Random {
    pub fn new(seed: u32) -> Self {
        // Park and Miller's generator spreads the seed.
        let mut state = i64::from(seed.max(1) as i32);
        let states = std::array::from_fn(|_| {
            let next = (state * 16_807).rem_euclid(i32::MAX.into());
            std::mem::replace(&mut state, next) as u32
        });
        let mut random = Self { states, oldest: SHORT_LAG };
        for _ in 0..10 * LONG_LAG {
            random.next();
        }
        random
    }

    pub fn next(&mut self) -> u32 {
        let recent = self.states[(self.oldest + LONG_LAG - SHORT_LAG) % LONG_LAG];
        let state = self.states[self.oldest].wrapping_add(recent);
        self.states[self.oldest] = state;
        self.oldest = (self.oldest + 1) % LONG_LAG;
        state >> 1
    }
}
