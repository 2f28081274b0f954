//! Follows values that were never initialised, from the read to where they matter: a branch, an address, `printf`, or a
//! store that other work-items can see. Merely copying one between private variables is no fault.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Moment;
use super::findings::{Findings, quoted};
use crate::backend::allocation::filled;
use crate::backend::simulator::compute::shuffle_source;
use crate::backend::simulator::group::Group;
use crate::backend::simulator::lanes::Lane;
use crate::backend::simulator::memory::{LOCAL, Memory, PRIVATE, Target};
use crate::backend::simulator::program::{Action, Address, Program, Register, Step};
use crate::backend::simulator::registers::Registers;
use crate::backend::{Failure, FindingKind};
use crate::compiler::ir::{Collective, Op};

/// Why a value is undefined: [`DEFINED`], [`UNWRITTEN`], or 1 more than an index into `Definedness::reads`.
type Origin = u16;
const DEFINED: Origin = 0;
const UNWRITTEN: Origin = Origin::MAX;

pub struct Definedness {
    /// For each byte of the private and the local store.
    bytes: [Vec<Origin>; 2],
    registers: Registers<Origin>,
    /// The steps that have read unwritten memory, each with the object. While there is none, all registers are defined.
    reads: Vec<(Address, u32)>,
    origins: FxHashMap<(Address, u32), Origin>,
}

impl Definedness {
    pub fn new(program: &Program, group: &Group, memory: &Memory) -> Result<Self, Failure> {
        let shadow = |store: usize| filled(UNWRITTEN, memory.stores[store].len() as u64, "checking its variables");
        let registers = Registers::new(program.register_count, group.size())?;
        Ok(Self {
            bytes: [shadow(PRIVATE)?, shadow(LOCAL)?],
            registers,
            reads: Vec::new(),
            origins: Default::default(),
        })
    }

    pub fn start_group(&mut self, group: &Group, memory: &Memory) {
        self.bytes.iter_mut().for_each(|bytes| bytes.fill(UNWRITTEN));
        for (index, object) in
            memory.objects.iter().enumerate().filter(|(_, it)| it.is_initialized && it.store <= LOCAL)
        {
            for lane in 0..if object.store == PRIVATE { group.size() as Lane } else { 1 } {
                self.bytes[object.store][memory.start(index, lane)..][..object.size as usize].fill(DEFINED);
            }
        }
    }

    pub fn is_written(&self, local_bytes: Range<usize>) -> bool {
        !self.bytes[LOCAL][local_bytes].contains(&UNWRITTEN)
    }

    fn worst(&self, registers: &[Register], lane: Lane) -> Origin {
        registers.iter().map(|&register| self.registers.get(register, lane)).max().unwrap_or(DEFINED)
    }

    /// Passes origins from a step's operands to its results, and reports those that decide something.
    pub fn follow(&mut self, step: &Step, moment: &Moment, findings: &mut Findings) {
        if let Action::Operation(Op::Declare) = step.action {
            self.declare(step.operands[0], moment);
        }
        if self.reads.is_empty() {
            return;
        }
        let (operands, origins, values) = (&step.operands[..], &self.registers, moment.registers);
        let give = |origin: &dyn Fn(Lane) -> Origin| {
            step.results.iter().for_each(|&result| origins.generate(moment.active, result, origin));
        };
        let (deciding, usage) = match &step.action {
            Action::Move => {
                let copy = |(&from, &to)| origins.combine(moment.active, to, [from; 2], |origin, _| origin);
                return operands.iter().zip(&step.results).for_each(copy);
            }
            Action::Operation(Op::Select) => {
                let chosen = |lane| operands[if values.get(operands[0], lane) != 0 { 1 } else { 2 }];
                return give(&|lane| self.worst(&[operands[0], chosen(lane)], lane));
            }
            &Action::Operation(Op::Collective(scope, Collective::Shuffle)) => {
                let source = |lane| shuffle_source(moment.group, scope, lane, values.get(operands[1], lane));
                return give(&|lane| origins.get(operands[0], source(lane)));
            }
            // A built-in may be given a lane that is never used. Its result is as undefined as its argument.
            Action::Branch { .. } if step.span.is_none() => return,
            Action::Branch { .. } => (operands, "branches on"),
            Action::Operation(Op::Printf(_)) => (operands, "prints"),
            Action::Operation(Op::Copy { .. }) => (operands, "computes an address from"),
            Action::Operation(Op::Load(_) | Op::Store(_) | Op::Zero { .. } | Op::Atomic(..) | Op::UniformLoad) => {
                (&operands[..1], "computes an address from")
            }
            _ => return give(&|lane| self.worst(operands, lane)),
        };
        give(&|_| DEFINED);
        for &lane in moment.active {
            self.report(self.worst(deciding, lane), lane, usage, moment, findings);
        }
    }

    fn declare(&mut self, variable: Register, moment: &Moment) {
        for &lane in moment.active {
            let pointer = moment.registers.get(variable, lane);
            let size = moment.memory.object(pointer).size as u32;
            if let Some(target) = moment.memory.target(pointer, size, lane) {
                self.set(&target, 0..size as usize, UNWRITTEN);
            }
        }
    }

    fn set(&mut self, target: &Target, bytes: Range<usize>, origin: Origin) {
        if let Some(store) = self.bytes.get_mut(target.store) {
            store[target.at..][bytes].fill(origin);
        }
    }

    /// The origin of a value that the running step reads from these bytes of its target.
    #[inline(always)]
    fn read(&mut self, target: &Target, bytes: Range<usize>, moment: &Moment) -> Origin {
        let Some(store) = self.bytes.get(target.store) else { return DEFINED };
        match store[target.at..][bytes].iter().fold(DEFINED, |worst, &origin| worst.max(origin)) {
            UNWRITTEN => self.new_origin((moment.site, target.object)),
            origin => origin,
        }
    }

    #[cold]
    fn new_origin(&mut self, read: (Address, u32)) -> Origin {
        *self.origins.entry(read).or_insert_with(|| {
            self.reads.extend((self.reads.len() < usize::from(UNWRITTEN - 1)).then_some(read));
            self.reads.len() as Origin
        })
    }

    pub fn load(&mut self, results: &[Register], bytes: u32, moment: &Moment) {
        let size = bytes as usize / results.len().max(1);
        for target in moment.targets.iter().filter(|target| target.store <= LOCAL) {
            for (index, &result) in results.iter().enumerate() {
                let origin = self.read(target, index * size..(index + 1) * size, moment);
                self.registers.set(result, target.lane, origin);
            }
        }
    }

    /// With no `values`, the bytes are zeros.
    pub fn store(&mut self, values: &[Register], bytes: u32, moment: &Moment, findings: &mut Findings) {
        for target in moment.targets {
            self.set(target, 0..bytes as usize, DEFINED);
            if self.reads.is_empty() {
                continue;
            }
            if target.store != PRIVATE {
                self.report(self.worst(values, target.lane), target.lane, "stores", moment, findings);
                continue;
            }
            let size = bytes as usize / values.len().max(1);
            for (index, &value) in values.iter().enumerate() {
                self.set(target, index * size..(index + 1) * size, self.registers.get(value, target.lane));
            }
        }
    }

    pub fn update(&mut self, uses_old_value: bool, bytes: u32, moment: &Moment, findings: &mut Findings) {
        for target in moment.targets.iter().filter(|_| uses_old_value) {
            let origin = self.read(target, 0..bytes as usize, moment);
            self.report(origin, target.lane, "atomically updates", moment, findings);
            self.set(target, 0..bytes as usize, DEFINED);
        }
    }

    /// A struct's padding is never written, so a copy is a fault only if none of it is defined.
    pub fn copy(&mut self, sources: &[Target], bytes: u32, moment: &Moment, findings: &mut Findings) {
        let size = bytes as usize;
        for target in moment.targets {
            let source = sources.binary_search_by_key(&target.lane, |source| source.lane).map(|index| &sources[index]);
            let Some(source) = source.ok().filter(|source| source.store <= LOCAL) else {
                self.set(target, 0..size, DEFINED);
                continue;
            };
            let origins = self.bytes[source.store][source.at..][..size].to_vec();
            if target.store != PRIVATE && !origins.contains(&DEFINED) {
                let origin = self.read(source, 0..size, moment);
                self.report(origin, target.lane, "stores", moment, findings);
            }
            if let Some(store) = self.bytes.get_mut(target.store) {
                store[target.at..][..size].copy_from_slice(&origins);
            }
        }
    }

    fn report(&self, origin: Origin, lane: Lane, usage: &str, moment: &Moment, findings: &mut Findings) {
        let Some(index) = usize::from(origin).checked_sub(1) else { return };
        let (site, object) = self.reads[index];
        findings.add(FindingKind::Uninitialized, [moment.span_of(moment.site); 2], 1, || {
            let object = &moment.memory.objects[object as usize];
            let advice = match object.store {
                LOCAL => "local memory does not start as zeros, so write every element that is read, then a barrier",
                _ => "give it a value on every path that leads there",
            };
            let (name, line) = (quoted(&object.name), moment.line_of(site));
            let predicate =
                format!("{usage} a value that comes from {name}, read on line {line} before it was written: {advice}");
            let read = moment.lane_at(site, lane, &format!("reads an uninitialised value from {name}"));
            (moment.lane_at(moment.site, lane, &predicate), vec![read])
        });
    }
}
