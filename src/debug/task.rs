//! Long work is an `async` function that rests every few milliseconds. Its caller polls it, and may interrupt it at a rest.

use std::cell::Cell;
use std::task::Poll;

use clscope::backend::Failure;
use clscope::cl::Error;

/// The simulator's steps between two rests.
const WORK_PER_TURN: u64 = 500_000;

/// Why work has not reached its goal.
pub enum Halt {
    Interrupted,
    Failed(Error),
}

pub type Flow<T = ()> = Result<T, Halt>;

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure.into())
    }
}

/// What the work and its caller share.
#[derive(Default)]
pub struct Control {
    pub is_interrupted: Cell<bool>,
    /// The share of the unobserved groups that have run, from 0 to 1.
    pub progress: Cell<f64>,
    work: Cell<u64>,
}

impl Control {
    /// Counts some work, and tells whether it is time to rest.
    #[inline]
    pub fn tires(&self, work: u64) -> bool {
        self.work.set(self.work.get() + work);
        self.work.get() >= WORK_PER_TURN
    }

    /// An interruption is given once, so that the work can then tidy up.
    pub async fn rest(&self) -> Flow {
        self.work.set(0);
        let mut has_rested = false;
        std::future::poll_fn(
            |_| if std::mem::replace(&mut has_rested, true) { Poll::Ready(()) } else { Poll::Pending },
        )
        .await;
        if self.is_interrupted.take() { Err(Halt::Interrupted) } else { Ok(()) }
    }
}
