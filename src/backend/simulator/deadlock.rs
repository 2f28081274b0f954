//! Finds a loop that waits on an atomic for ever, long before the step budget would end it.
//!
//! Each time that a group's count of steps doubles, the detector saves the group's state at the end of a loop's body.
//! If the group reads an atomic, changes no shared memory and comes back to the same state, it can only repeat itself.

use super::lanes::Lanes;
use super::program::StepIndex;

/// The steps that a group takes before its state is first saved.
const FIRST_SAVE: u64 = 1 << 21;

/// All that decides a group's next steps, apart from shared memory.
pub struct State<'a> {
    pub next: StepIndex,
    pub calls: &'a [StepIndex],
    pub wait_sets: &'a [Lanes],
    pub active: &'a Lanes,
    pub registers: &'a [std::cell::Cell<u64>],
    pub private: &'a [u8],
}

#[derive(Clone)]
struct Saved {
    next: StepIndex,
    calls: Vec<StepIndex>,
    wait_sets: Vec<Lanes>,
    active: Lanes,
    registers: Vec<u64>,
    private: Vec<u8>,
    iterations: Vec<u64>,
    /// The register and the private byte that differed at the last comparison. A loop's counter is likely to differ
    /// again, so the search starts there.
    differences: [usize; 2],
    /// Whether the group has accessed an atomic since.
    has_polled: bool,
}

#[derive(Clone)]
pub struct DeadlockDetector {
    next_save: u64,
    saved: Option<Saved>,
}

/// Whether two sequences of this length differ anywhere. The search starts at `last`, which is set to the difference
/// that it finds.
fn differ(length: usize, last: &mut usize, differs: impl Fn(usize) -> bool) -> bool {
    (*last..length).chain(0..*last).find(|&index| differs(index)).inspect(|&index| *last = index).is_some()
}

impl DeadlockDetector {
    pub fn new() -> Self {
        Self { next_save: FIRST_SAVE, saved: None }
    }

    pub fn has_saved(&self) -> bool {
        self.saved.is_some()
    }

    #[inline(always)]
    pub fn is_watching(&self, steps_taken: u64) -> bool {
        steps_taken >= self.next_save || self.saved.is_some()
    }

    #[inline(always)]
    pub fn note_access(&mut self, is_atomic: bool, changed_shared_memory: impl FnOnce() -> bool) {
        if let Some(saved) = &mut self.saved {
            saved.has_polled |= is_atomic;
            self.saved.take_if(|_| changed_shared_memory());
        }
    }

    /// The wait set of the loop that waits, if the group is stuck. `iterations` has each loop's count, by its wait set.
    pub fn find_stuck_loop(&mut self, steps_taken: u64, state: State, iterations: &[u64]) -> Option<usize> {
        let State { next, calls, wait_sets, active, registers, private } = state;
        if steps_taken >= self.next_save {
            self.next_save = 2 * steps_taken;
            // Saving should cost less than the steps so far did.
            self.saved = ((size_of_val(registers) + private.len()) as u64 <= steps_taken / 4).then(|| Saved {
                next,
                calls: calls.to_vec(),
                wait_sets: wait_sets.to_vec(),
                active: active.clone(),
                registers: registers.iter().map(|cell| cell.get()).collect(),
                private: private.to_vec(),
                iterations: iterations.to_vec(),
                differences: [0; 2],
                has_polled: false,
            });
            return None;
        }
        let saved = self.saved.as_mut().filter(|saved| saved.has_polled && saved.next == next)?;
        let [in_registers, in_private] = &mut saved.differences;
        let has_moved = differ(registers.len(), in_registers, |index| registers[index].get() != saved.registers[index])
            || differ(private.len(), in_private, |index| private[index] != saved.private[index])
            || (calls, wait_sets, active) != (&saved.calls, &saved.wait_sets, &saved.active);
        let rounds = |&wait_set: &usize| iterations[wait_set].saturating_sub(saved.iterations[wait_set]);
        if has_moved { None } else { (0..iterations.len()).max_by_key(rounds) }
    }
}
