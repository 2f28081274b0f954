//! Finds uses of undefined values, much as Valgrind's memcheck does. Each register, and each byte of private and local
//! memory, has a *shadow* that says which of its bits are undefined. Each step computes its results' shadows from its
//! operands'.
//!
//! Computing with undefined bits, or keeping them in private or local memory, is no fault. They are reported where they
//! decide a branch or an address, or reach `printf`, an atomic update or global memory.

use std::ops::Range;

use smallvec::SmallVec;

use super::findings::Findings;
use super::origins::{Cause, Origins, UNWRITTEN};
use super::shadow::{Shadow, ShadowMemory};
use super::unknown_bits::{self, Partial};
use super::view::MachineView;
use crate::Failure;
use crate::simulator::compute::shuffle_source;
use crate::simulator::group::Group;
use crate::simulator::lanes::{Lane, by_sub_group};
use crate::simulator::memory::{LOCAL, Memory, PRIVATE, Target};
use crate::simulator::program::{Action, Program, Register, Step};
use crate::simulator::registers::Registers;
use clscope_compiler::ir::{BinaryOp, Collective, Op, Remark, Scope};

pub struct Definedness {
    pub memory: ShadowMemory,
    registers: Registers<Shadow>,
    /// Where undefined values have come from. While it is empty every register is defined, so shadows need no
    /// propagation.
    origins: Origins,
    /// By lane, the shadow of an undefined value that the running built-in has branched on. It is empty if there is
    /// none.
    decisions: Vec<Shadow>,
    /// WGSL defines every division of integers, and OpenCL C does not.
    defines_division: bool,
}

fn bytes_at(target: &Target, bytes: Range<usize>) -> Range<usize> {
    target.at + bytes.start..target.at + bytes.end
}

impl Definedness {
    pub fn new(program: &Program, group: &Group, memory: &Memory, defines_division: bool) -> Result<Self, Failure> {
        let (memory, registers) = (ShadowMemory::new(memory)?, Registers::new(program.register_count, group.size())?);
        Ok(Self { memory, registers, origins: Origins::default(), decisions: Vec::new(), defines_division })
    }

    pub fn start_group(&mut self, group: &Group, memory: &Memory) {
        [PRIVATE, LOCAL].into_iter().for_each(|store| self.memory.forget(store, 0..memory.stores[store].len()));
        for (index, object) in
            memory.objects.iter().enumerate().filter(|(_, it)| it.is_initialized && it.store <= LOCAL)
        {
            for lane in 0..if object.store == PRIVATE { group.size() as Lane } else { 1 } {
                let start = memory.start(index, lane);
                self.memory.define(object.store, start..start + object.size as usize);
            }
        }
    }

    /// Takes all that the group holds for defined, where its shadows have not been kept.
    pub fn define_all(&mut self, memory: &Memory) {
        [PRIVATE, LOCAL].into_iter().for_each(|store| self.memory.define(store, 0..memory.stores[store].len()));
        self.registers.all().iter().for_each(|shadow| shadow.set(Shadow::default()));
    }

    pub fn has_origins(&self) -> bool {
        !self.origins.is_empty()
    }

    pub fn is_written(&self, local_bytes: Range<usize>) -> bool {
        self.memory.first_undefined(LOCAL, local_bytes).is_none()
    }

    /// Makes some of the program's variables undefined, as they are when their lifetimes begin.
    pub fn declare(&mut self, variables: Range<u32>, machine: &MachineView) {
        for object in variables.map(|variable| machine.memory.first_variable + variable as usize) {
            for &lane in machine.active {
                let start = machine.memory.start(object, lane);
                self.memory.forget(PRIVATE, start..start + machine.memory.objects[object].size as usize);
            }
        }
    }

    /// The union of the shadows of some registers, in one lane.
    fn of(&self, registers: &[Register], lane: Lane) -> Shadow {
        registers.iter().fold(Shadow::default(), |all, &register| all.or(self.registers.get(register, lane)))
    }

    fn report(&self, shadow: Shadow, lane: Lane, usage: &str, machine: &MachineView, findings: &mut Findings) {
        if !shadow.is_defined() {
            self.origins.report(shadow.origin, lane, usage, machine, findings);
        }
    }

    /// Gives a step's results their shadows, and reports the operands that decide something.
    #[inline]
    pub fn follow(&mut self, step: &Step, machine: &MachineView, findings: &mut Findings) {
        if !self.origins.is_empty() {
            self.propagate(step, machine, findings);
        }
        let (ty, value) =
            (step.operand_type, |operand: usize, lane| machine.registers.get(step.operands[operand], lane));
        match step.action {
            Action::Operation(Op::Binary(op)) if op.divides_integers() && !self.defines_division => {
                let is_suspect = |any, divisor| any | (divisor == 0) | (divisor == ty.mask());
                if !machine.registers.fold(machine.active, step.operands[1], false, is_suspect) {
                    return;
                }
                let overflow =
                    matches!(op, BinaryOp::SDiv | BinaryOp::SRem).then_some((1 << (ty.bits() - 1), ty.mask()));
                self.originate(step, machine, |lane| match (value(0, lane), value(1, lane)) {
                    (_, 0) => Some(Cause::DivisionByZero),
                    operands => (Some(operands) == overflow).then_some(Cause::DivisionOverflow),
                });
            }
            Action::Operation(Op::Collective(scope, Collective::Shuffle)) => self.originate(step, machine, |lane| {
                let source = shuffle_source(machine.group, scope, lane, value(1, lane));
                source
                    .is_none_or(|source| machine.active.binary_search(&source).is_err())
                    .then_some(Cause::AbsentSource)
            }),
            Action::Operation(Op::Remark { remark: Remark::NoReturnValue, .. }) => {
                self.originate(step, machine, |_| Some(Cause::NoReturnValue));
            }
            _ => {}
        }
    }

    /// Makes the step's result undefined in each lane for which `cause` gives a reason. If the last operand, such as a
    /// divisor, is itself undefined, the result keeps that origin.
    fn originate(&mut self, step: &Step, machine: &MachineView, cause: impl Fn(Lane) -> Option<Cause>) {
        // A step with no span is in the built-in library, whose faults are not the user's.
        if step.span.is_none() {
            return;
        }
        for &lane in machine.active {
            if let Some(cause) = cause(lane)
                && step.operands.last().is_none_or(|&last| self.registers.get(last, lane).is_defined())
            {
                let origin = self.origins.here(cause, machine);
                self.registers.set(step.results[0], lane, Shadow { bits: step.result_type.mask(), origin });
            }
        }
    }

    #[inline(never)]
    fn propagate(&mut self, step: &Step, machine: &MachineView, findings: &mut Findings) {
        if !step.span.is_none() {
            self.decisions.clear();
        }
        let operands = &step.operands[..];
        let (deciding, usage) = match &step.action {
            Action::Move => {
                let copy = |(&from, &to)| self.registers.combine(machine.active, to, [from; 2], |shadow, _| shadow);
                return operands.iter().zip(&step.results).for_each(copy);
            }
            // A built-in may branch on a vector's component that the kernel never uses. So this is no finding yet: only
            // the built-in's result becomes undefined.
            Action::Branch { .. } if step.span.is_none() => return self.note_decisions(operands[0], machine),
            Action::Return { .. } => return self.taint_results(&step.results, machine),
            Action::Branch { .. } => (operands, "branches on"),
            Action::Operation(op) => match op {
                Op::Printf(_) => (operands, "prints"),
                Op::Copy { .. } => (operands, "computes an address from"),
                Op::Load(_) | Op::Store(_) | Op::Zero { .. } | Op::Atomic(..) | Op::UniformLoad => {
                    (&operands[..1], "computes an address from")
                }
                Op::Remark { remark: Remark::CopyStart { .. }, .. } => (operands, "starts a copy with"),
                Op::Remark { remark: Remark::Wait | Remark::BarrierArguments(_), .. } => {
                    (operands, "synchronises with")
                }
                &Op::Collective(scope, collective) => return self.combine(scope, collective, step, machine),
                _ => return self.compute(op, step, machine),
            },
            _ => return,
        };
        step.results.iter().for_each(|&result| self.registers.generate(machine.active, result, |_| Shadow::default()));
        for &lane in machine.active {
            self.report(self.of(deciding, lane), lane, usage, machine, findings);
        }
    }

    fn note_decisions(&mut self, selector: Register, machine: &MachineView) {
        for &lane in machine.active.iter().filter(|&&lane| !self.registers.get(selector, lane).is_defined()) {
            self.decisions.resize(machine.group.size() as usize, Shadow::default());
            self.decisions[usize::from(lane)] = self.registers.get(selector, lane);
        }
    }

    /// Makes a built-in's results undefined in the lanes where it has branched on an undefined value.
    fn taint_results(&self, results: &[Register], machine: &MachineView) {
        if self.decisions.is_empty() {
            return;
        }
        for &result in results {
            self.registers.generate(machine.active, result, |lane| {
                self.registers.get(result, lane).or(self.decisions[usize::from(lane)].spread(u64::MAX))
            });
        }
    }

    fn compute(&self, op: &Op, step: &Step, machine: &MachineView) {
        let Some(&result) = step.results.first() else { return };
        self.registers.generate(machine.active, result, |lane| {
            let mut blamed = self.of(&step.operands, lane);
            if blamed.is_defined() {
                return blamed;
            }
            let partial =
                |&it| Partial { value: machine.registers.get(it, lane), unknown: self.registers.get(it, lane).bits };
            let operands: SmallVec<[Partial; 4]> = step.operands.iter().map(partial).collect();
            if *op == Op::Select {
                blamed = self.of(&[step.operands[0], step.operands[if operands[0].value != 0 { 1 } else { 2 }]], lane);
            }
            Shadow { bits: unknown_bits::of(op, step.operand_type, step.result_type, &operands), ..blamed }
        });
    }

    /// Computes the shadows of a collective function's results.
    fn combine(&self, scope: Scope, collective: Collective, step: &Step, machine: &MachineView) {
        let (shadows, from, to, mask) = (&self.registers, step.operands[0], step.results[0], step.result_type.mask());
        let size = machine.group.size_of(scope);
        for lanes in by_sub_group(machine.active, size, |&lane| lane) {
            let mut total = Shadow::default();
            match collective {
                Collective::Shuffle => shadows.generate(lanes, to, |lane| {
                    let source =
                        shuffle_source(machine.group, scope, lane, machine.registers.get(step.operands[1], lane));
                    shadows.get(from, source.unwrap_or(lane)).or(shadows.get(step.operands[1], lane).spread(mask))
                }),
                Collective::Ballot => {
                    for (word, &to) in (0..).zip(&step.results) {
                        let voters = lanes.iter().filter(|&&lane| u32::from(lane) % size / 32 == word);
                        let vote = |&lane: &Lane| shadows.get(from, lane).spread(1 << (u32::from(lane) % size % 32));
                        let votes = voters.map(vote).fold(Shadow::default(), Shadow::or);
                        shadows.generate(lanes, to, |_| votes);
                    }
                }
                Collective::Reduce(op) | Collective::InclusiveScan(op) | Collective::ExclusiveScan(op) => {
                    shadows.generate(lanes, to, |lane| {
                        let before = total;
                        total = total.or(shadows.get(from, lane).spread(mask));
                        if collective == Collective::ExclusiveScan(op) { before } else { total }
                    });
                    if collective == Collective::Reduce(op) {
                        shadows.generate(lanes, to, |_| total);
                    }
                }
            }
        }
    }

    /// The shadow of a value that the running step reads from these bytes of its target.
    #[inline(always)]
    fn read(&mut self, target: &Target, bytes: Range<usize>, machine: &MachineView) -> Shadow {
        let mut shadow = self.memory.get(target.store, bytes_at(target, bytes));
        if shadow.origin == UNWRITTEN {
            shadow.origin = self.origins.here(Cause::Unwritten(target.object), machine);
        }
        shadow
    }

    /// Whether these bytes of the target are defined. If not, that is a finding.
    pub fn require(
        &mut self,
        target: &Target,
        bytes: Range<usize>,
        usage: &str,
        machine: &MachineView,
        findings: &mut Findings,
    ) -> bool {
        let Some(at) = self.memory.first_undefined(target.store, bytes_at(target, bytes)) else { return true };
        let shadow = self.read(target, at - target.at..at - target.at + 1, machine);
        self.report(shadow, target.lane, usage, machine, findings);
        false
    }

    pub fn load(&mut self, results: &[Register], bytes: u32, machine: &MachineView) {
        if machine.common_store.is_some_and(|store| self.memory.are_defined(store, machine.targets, bytes as usize)) {
            return;
        }
        let size = bytes as usize / results.len().max(1);
        for target in machine.targets {
            if !self.memory.follows(target.store) {
                continue;
            }
            for (index, &result) in results.iter().enumerate() {
                let shadow = self.read(target, index * size..(index + 1) * size, machine);
                if !shadow.is_defined() {
                    self.registers.set(result, target.lane, shadow);
                }
            }
        }
    }

    /// Follows a store of `values`, or of zeros if there are none. Values after the first `meant` are padding, and may
    /// be undefined.
    pub fn store(
        &mut self,
        values: &[Register],
        meant: usize,
        bytes: u32,
        machine: &MachineView,
        findings: &mut Findings,
    ) {
        if self.origins.is_empty() && machine.common_store.is_some_and(|store| !self.memory.follows(store)) {
            return;
        }
        let size = bytes as usize / values.len().max(1);
        for target in machine.targets {
            if self.origins.is_empty() || self.of(values, target.lane).is_defined() {
                self.memory.define(target.store, bytes_at(target, 0..bytes as usize));
            } else if target.store > LOCAL {
                self.report(self.of(&values[..meant], target.lane), target.lane, "stores", machine, findings);
                self.memory.define(target.store, bytes_at(target, 0..bytes as usize));
            } else {
                for (index, &value) in values.iter().enumerate() {
                    let bytes = bytes_at(target, index * size..(index + 1) * size);
                    self.memory.set(target.store, bytes, self.registers.get(value, target.lane));
                }
            }
        }
    }

    /// Follows an atomic that reads and writes. An exchange only moves the old value, so that may be undefined.
    pub fn update(
        &mut self,
        is_exchange: bool,
        step: &Step,
        bytes: u32,
        machine: &MachineView,
        findings: &mut Findings,
    ) {
        for target in machine.targets {
            let old = self.read(target, 0..bytes as usize, machine);
            if is_exchange {
                self.registers.set(step.results[0], target.lane, old);
            } else {
                self.report(old, target.lane, "atomically updates", machine, findings);
            }
            self.report(self.of(&step.operands[1..], target.lane), target.lane, "stores", machine, findings);
            self.memory.define(target.store, bytes_at(target, 0..bytes as usize));
        }
    }

    /// Follows a copy of a struct or an array. The ranges of `padding` are in order, may overlap, and may be undefined.
    pub fn copy(
        &mut self,
        sources: &[Target],
        bytes: u32,
        padding: &[Range<u32>],
        machine: &MachineView,
        findings: &mut Findings,
    ) {
        for target in machine.targets {
            let source = sources.binary_search_by_key(&target.lane, |source| source.lane).map(|index| &sources[index]);
            match source.ok().filter(|source| self.memory.follows(source.store)) {
                None => self.memory.define(target.store, bytes_at(target, 0..bytes as usize)),
                Some(source) if target.store <= LOCAL => self.memory.copy(source, target, bytes as usize),
                Some(source) => {
                    let mut start = 0;
                    for gap in padding.iter().chain([&(bytes..bytes)]) {
                        if !self.require(source, start..start.max(gap.start as usize), "stores", machine, findings) {
                            break;
                        }
                        start = start.max(gap.end as usize);
                    }
                    self.memory.define(target.store, bytes_at(target, 0..bytes as usize));
                }
            }
        }
    }
}
