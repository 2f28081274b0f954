//! Which variable or argument each pointer comes from, and so which accesses may touch the same memory.

use rustc_hash::FxHashMap;

use clscope_backend::{Dispatch, MemoryId};
use clscope_compiler::ir::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub space: AddressSpace,
    /// The variable's address or the argument, if it is always the same.
    root: Option<Value>,
    /// The memory that the launch gives that argument.
    pub memory: Option<MemoryId>,
    /// Whether a compiler may assume that no other argument has the same memory.
    is_restricted: bool,
}

impl Place {
    fn unknown(space: AddressSpace) -> Self {
        Self { space, root: None, memory: None, is_restricted: false }
    }

    fn is_apart_from(self, other: Self) -> bool {
        self.space != other.space && ![self.space, other.space].contains(&AddressSpace::Generic)
    }

    /// What a compiler must assume.
    pub fn may_alias(self, other: Self) -> bool {
        let is_distinct = self.root.zip(other.root).is_some_and(|(a, b)| a != b);
        let are_plain_arguments = [self, other].iter().all(|it| it.memory.is_some() && !it.is_restricted);
        !self.is_apart_from(other) && (!is_distinct || are_plain_arguments)
    }

    /// What can happen in this launch.
    pub fn may_overlap(self, other: Self) -> bool {
        match (self.memory.zip(other.memory), self.root.zip(other.root)) {
            (Some((a, b)), _) => a == b,
            (_, Some((a, b))) => a == b,
            _ => !self.is_apart_from(other),
        }
    }
}

pub struct Pointers(FxHashMap<Value, Place>);

/// The pointer that an instruction reads through, and the one that it writes through.
pub fn accessed(Instruction { op, operands, results, .. }: &Instruction) -> [Option<Value>; 2] {
    let first = operands.first().copied();
    match op {
        Op::Load(_) | Op::UniformLoad | Op::Atomic(AtomicOp::Load, _) => [first, None],
        Op::Store(_) | Op::Zero { .. } | Op::Atomic(AtomicOp::Store, _) => [None, first],
        Op::Atomic(..) => [first, first],
        Op::Copy { .. } => [Some(operands[1]), first],
        Op::Builtin(_) if super::sites::takes_image(op) && results.is_empty() => [None, first],
        Op::Builtin(_) if super::sites::takes_image(op) => [first, None],
        _ => [None; 2],
    }
}

impl Pointers {
    pub fn of(function: &Function, dispatch: &Dispatch) -> Self {
        let mut places = FxHashMap::default();
        let mut parameters = &function.body.parameters[..];
        for (argument, value) in dispatch.declaration().arguments.iter().zip(&dispatch.arguments) {
            if let Some(space) = function.ty(parameters[0]).address_space() {
                let is_restricted = argument.qualifiers.is_restrict || argument.binding.is_some();
                let memory = value.memory_range().map(|range| range.memory);
                places.insert(parameters[0], Place { space, root: Some(parameters[0]), memory, is_restricted });
            }
            parameters = &parameters[argument.kind.parameter_count()..];
        }
        let mut pointers = Self(places);
        // A loop's parameter starts as its first value. If the loop gives it another, all must be followed again.
        while pointers.follow(function, &function.body, &mut Vec::new()) {}
        pointers
    }

    pub fn place(&self, function: &Function, pointer: Value) -> Place {
        self.0.get(&pointer).copied().unwrap_or_else(|| {
            let space = function.ty(pointer).address_space().unwrap_or(AddressSpace::Global);
            let is_fixed = matches!(function.definition(pointer), Definition::Variable(_) | Definition::Global(_));
            Place { root: is_fixed.then_some(pointer), ..Place::unknown(space) }
        })
    }

    /// The distinct places that a block writes to.
    pub fn written_in(&self, function: &Function, block: &Block) -> Vec<Place> {
        let mut places = Vec::new();
        block.visit(&mut |instruction| {
            let place = accessed(instruction)[1].map(|pointer| self.place(function, pointer));
            places.extend(place.filter(|place| !places.contains(place)));
        });
        places
    }

    /// Notes that each of `to` may be its counterpart in `from`. Returns whether that contradicts what was known.
    fn flow(&mut self, function: &Function, from: &[Value], to: &[Value]) -> bool {
        let mut has_changed = false;
        for (&from, &to) in from.iter().zip(to).filter(|&(_, &to)| function.ty(to).is_pointer()) {
            let place = self.place(function, from);
            let known = self.0.entry(to).or_insert(place);
            if *known != place {
                let either =
                    Place::unknown(if known.space == place.space { place.space } else { AddressSpace::Generic });
                has_changed |= std::mem::replace(known, either) != either;
            }
        }
        has_changed
    }

    fn follow<'a>(&mut self, function: &Function, block: &'a Block, regions: &mut Vec<&'a Instruction>) -> bool {
        let mut has_changed = false;
        for instruction @ Instruction { op, operands, results, blocks, .. } in &block.instructions {
            has_changed |= match op {
                Op::Offset { .. } | Op::Convert(Conversion::AddressSpace) => self.flow(function, operands, results),
                Op::Select => {
                    self.flow(function, &operands[1..], results) | self.flow(function, &operands[2..], results)
                }
                Op::Loop { .. } => self.flow(function, operands, &blocks[0].parameters),
                _ => false,
            };
            regions.push(instruction);
            blocks.iter().for_each(|inner| has_changed |= self.follow(function, inner, regions));
            regions.pop();
        }
        has_changed | self.flow(function, &block.exit.values, receivers(block.exit.jump, regions))
    }
}

/// The values that a jump sets. `regions` are those around it.
pub fn receivers<'a>(jump: Jump, regions: &[&'a Instruction]) -> &'a [Value] {
    match (jump, regions.iter().rfind(|region| region.op.label() == jump.region())) {
        (Jump::Break(_), Some(region)) => &region.results,
        (Jump::Continue(_), Some(region)) => &region.blocks[0].parameters,
        _ => &[],
    }
}
