//! Chooses which of a launch's numbers its shader has as constants.
//!
//! The first launch of a kernel gives all of them. One that changes is dropped, and taken back once it has stayed the
//! same for many launches. That wait grows each time, so a program with any pattern of values causes few translations.

use clscope_backend::Dispatch;
use clscope_compiler::wgsl_out::KnownValues;

/// How many launches a number must stay the same before it is first taken back.
const FIRST_PATIENCE: u32 = 32;
const PATIENCE_GROWTH: u32 = 4;

/// The history of one number.
#[derive(Clone, Copy)]
struct Watched {
    last: Option<u32>,
    /// How many more launches must have the same value before it counts as known.
    wait: u32,
    patience: u32,
}

/// The global size in the three dimensions, and then the arguments.
#[derive(Default)]
pub struct History(Vec<Watched>);

/// Larger integers are addresses or seeds, which gain nothing as constants.
fn numbers(dispatch: &Dispatch) -> impl Iterator<Item = Option<u32>> {
    let all = dispatch.range.global.into_iter().map(Some).chain(dispatch.integer_arguments());
    all.map(|bits| bits?.try_into().ok())
}

impl Watched {
    fn first(last: Option<u32>) -> Self {
        Self { last, wait: 0, patience: FIRST_PATIENCE }
    }

    fn after(self, value: Option<u32>) -> Self {
        match self.wait {
            _ if value == self.last => Self { wait: self.wait.saturating_sub(1), ..self },
            0 => Self { last: value, wait: self.patience, patience: self.patience.saturating_mul(PATIENCE_GROWTH) },
            _ => Self { last: value, wait: self.patience / PATIENCE_GROWTH, ..self },
        }
    }
}

impl History {
    /// What a shader for this launch may take as known. Asking changes nothing.
    pub fn known_for(&self, dispatch: &Dispatch) -> KnownValues {
        let is_known = |index: usize, value| self.0.get(index).is_none_or(|it| it.wait == 0 && it.last == value);
        let mut known = numbers(dispatch).enumerate().map(|(index, value)| value.filter(|_| is_known(index, value)));
        let groups = dispatch.range.local.map(|local| known.next().flatten().map(|global| global / local));
        KnownValues { groups, arguments: known.collect() }
    }

    /// Notes a launch that has been given its pipeline.
    pub fn add(&mut self, dispatch: &Dispatch) {
        for (index, value) in numbers(dispatch).enumerate() {
            match self.0.get_mut(index) {
                Some(watched) => *watched = watched.after(value),
                None => self.0.push(Watched::first(value)),
            }
        }
    }
}
