//! Speeds up a kernel that must stay in the interpreter, as one that is checked must. A *stretch* is a row of steps that only
//! compute. Each is compiled, and the interpreter calls it in place of its steps, with the same effect on all that it counts.

use super::engine::Instance;
use super::state::address_of;
use crate::simulator::machine::{MIN_STEP_COST, Machine};
use crate::simulator::program::StepIndex;
use clscope_codegen::wasm::{Target, generate_stretches};

/// A larger kernel would take too long to compile in one slice.
const MAX_STEPS: usize = 60_000;

pub struct Stretches {
    instance: Instance,
    /// By step, the function and the length of the stretch that starts there. The length is 0 if none does.
    by_step: Vec<[u32; 2]>,
}

impl Stretches {
    /// The code serves groups of the machine's size.
    pub(super) fn of(machine: &Machine) -> Option<Self> {
        let program = Some(&machine.program).filter(|program| program.steps.len() <= MAX_STEPS)?;
        let target = Target { private_stride: 0, address_mask: machine.memory.address_mask };
        let (module, stretches) = generate_stretches(program, machine.group.size(), target);
        let mut by_step = vec![[0; 2]; program.steps.len()];
        (0..).zip(stretches).for_each(|(function, steps)| by_step[steps.start] = [function, steps.len() as u32]);
        Some(Self { instance: Instance::new(&module)?, by_step })
    }
}

impl Machine {
    /// Takes the stretch that starts at the next step, if there is one, and tells whether it did.
    #[inline(always)]
    pub(in crate::simulator) fn take_stretch(&mut self, fuel: &mut u64) -> bool {
        let Some(stretches) = &self.stretches else { return false };
        let ([function, length], lanes) = (stretches.by_step[self.next as usize], self.active.len());
        let cost = |least: usize| u64::from(length) * lanes.max(least) as u64;
        let needs_each_step = || self.checker.as_ref().is_some_and(|checker| checker.follows_undefined_values());
        if length == 0 || lanes == 0 || cost(self.min_step_charge) > self.steps_left || needs_each_step() {
            return false;
        }
        let (first, end) = (address_of(&self.active), address_of(&self.active[lanes..]));
        stretches.instance.call([address_of(self.registers.all()), first, end, 0, 0, function], &mut |_, _| 0);
        *fuel = fuel.saturating_sub(cost(MIN_STEP_COST));
        self.steps_left -= cost(self.min_step_charge);
        let (steps, caller): (_, Option<StepIndex>) = (self.next..self.next + length, self.calling_site());
        self.check(|checker, machine| checker.computed(steps, caller, machine));
        self.next += length;
        true
    }
}
