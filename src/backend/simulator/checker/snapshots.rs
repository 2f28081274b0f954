//! Records the first work-group's local memory at its barriers.

use super::definedness::Definedness;
use super::view::MachineView;
use crate::simulator::lanes::Lane;
use crate::simulator::memory::{LOCAL, Memory, Object, read_bits};
use crate::simulator::program::StepIndex;
use crate::{Snapshot, VariableSnapshot};
use clscope_compiler::diagnostic::Place;
use clscope_compiler::ir::{Type, eval};

const MAX_SNAPSHOTS: usize = 40;
/// The most elements of one variable that a snapshot holds.
const MAX_ELEMENTS: usize = 1100;

pub struct Snapshots {
    taken: Vec<Snapshot>,
    omitted: u64,
    /// By object. The IR's memory has no types, so this is the type last stored.
    types: Vec<Type>,
    /// For each byte of local memory, the lane that has written it since the last snapshot.
    writers: Vec<Option<Lane>>,
}

impl Snapshots {
    pub fn new(memory: &Memory) -> Self {
        let (types, writers) = (vec![Type::I32; memory.objects.len()], vec![None; memory.stores[LOCAL].len()]);
        Self { taken: Vec::new(), omitted: 0, types, writers }
    }

    pub fn wrote(&mut self, ty: Option<Type>, bytes: u32, machine: &MachineView) {
        if machine.group.index > 0 {
            return;
        }
        for target in machine.targets.iter().filter(|target| target.store == LOCAL) {
            self.writers[target.at..][..bytes as usize].fill(Some(target.lane));
            if let Some(ty) = ty {
                self.types[target.object as usize] = ty;
            }
        }
    }

    pub fn take(&mut self, barrier: Option<StepIndex>, definedness: &Definedness, machine: &MachineView) {
        if machine.group.index > 0 || self.writers.is_empty() {
            return;
        }
        if barrier.is_some() && self.taken.len() + 1 == MAX_SNAPSHOTS {
            self.omitted += 1;
            return;
        }
        let objects = machine.memory.objects.iter().zip(&self.types).filter(|(object, _)| object.store == LOCAL);
        let variables = objects.map(|(object, &ty)| self.variable(object, ty, definedness, machine.memory)).collect();
        let barrier = barrier.and_then(|site| Place::of(machine.span_of(site), machine.sources));
        self.taken.push(Snapshot { barrier, variables });
        self.writers.fill(None);
    }

    fn variable(&self, object: &Object, ty: Type, definedness: &Definedness, memory: &Memory) -> VariableSnapshot {
        let element_bytes = ty.bytes(memory.pointer_bytes);
        let (size, length) = (element_bytes as usize, object.size as u32 / element_bytes);
        let starts = (0..MAX_ELEMENTS.min(length as usize)).map(|index| object.start + index * size);
        let value = |start: usize| {
            let bits = read_bits(&memory.stores[LOCAL][start..start + size]);
            let number = match ty {
                Type::F16 | Type::F32 | Type::F64 => eval::float_value(ty, bits),
                Type::I32 | Type::I64 => ty.sign_extend(bits) as f64,
                _ => bits as f64,
            };
            (number.is_finite() && definedness.is_written(start..start + size)).then_some(number)
        };
        let (values, writers) = (starts.clone().map(value).collect(), starts.map(|at| self.writers[at]).collect());
        VariableSnapshot { name: object.name.clone(), element_bytes, length, values, writers }
    }

    pub fn finish(&mut self) -> (Vec<Snapshot>, u64) {
        (std::mem::take(&mut self.taken), self.omitted)
    }
}
