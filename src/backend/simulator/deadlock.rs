//! Finds a loop that waits on an atomic for ever, long before the step budget would end it.
//!
//! Each time that a group's steps double, its state is saved at the end of a loop's body. If it comes back there in the
//! same state and has changed no shared memory, it can only repeat itself.

use super::lanes::Lanes;
use super::program::Address;

/// The steps that a group takes before its state is first saved.
const FIRST_LOOK: u64 = 1 << 21;

/// All that decides a group's next steps, apart from shared memory.
pub struct State<'a> {
    pub next: Address,
    pub calls: &'a [Address],
    pub rooms: &'a [Lanes],
    pub active: &'a Lanes,
    pub registers: &'a [std::cell::Cell<u64>],
    pub private: &'a [u8],
}

struct Saved {
    next: Address,
    calls: Vec<Address>,
    rooms: Vec<Lanes>,
    active: Lanes,
    registers: Vec<u64>,
    private: Vec<u8>,
    iterations: Vec<u64>,
    /// Where the registers and the private memory last differed. A counter is likely to differ again.
    differences: [usize; 2],
    has_polled: bool,
}

pub struct Deadlock {
    next_look: u64,
    saved: Option<Saved>,
}

/// Whether two sequences of this length differ anywhere. The search starts at `last`, and leaves its find there.
fn differ(length: usize, last: &mut usize, differs: impl Fn(usize) -> bool) -> bool {
    (*last..length).chain(0..*last).find(|&index| differs(index)).inspect(|&index| *last = index).is_some()
}

impl Deadlock {
    pub fn new() -> Self {
        Self { next_look: FIRST_LOOK, saved: None }
    }

    #[inline(always)]
    pub fn wants_a_look(&self, steps_taken: u64) -> bool {
        steps_taken >= self.next_look || self.saved.is_some()
    }

    #[inline(always)]
    pub fn note_access(&mut self, is_atomic: bool, changed_shared_memory: impl FnOnce() -> bool) {
        if let Some(saved) = &mut self.saved {
            saved.has_polled |= is_atomic;
            self.saved.take_if(|_| changed_shared_memory());
        }
    }

    /// Gives the room of the loop that waits, if the group is stuck. `iterations` has a count for each room.
    pub fn look(&mut self, steps_taken: u64, state: State, iterations: &[u64]) -> Option<usize> {
        let State { next, calls, rooms, active, registers, private } = state;
        if steps_taken >= self.next_look {
            self.next_look = 2 * steps_taken;
            // Saving should cost less than the steps so far did.
            self.saved = ((size_of_val(registers) + private.len()) as u64 <= steps_taken / 4).then(|| Saved {
                next,
                calls: calls.to_vec(),
                rooms: rooms.to_vec(),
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
            || (calls, rooms, active) != (&saved.calls, &saved.rooms, &saved.active);
        let rounds = |&room: &usize| iterations[room].saturating_sub(saved.iterations[room]);
        if has_moved { None } else { (0..iterations.len()).max_by_key(rounds) }
    }
}
