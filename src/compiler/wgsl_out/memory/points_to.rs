//! Finds the roots that each pointer can point into, and what is known of its offset.
//!
//! A root *escapes* when its address is stored or becomes an integer. A pointer that is loaded or made from an integer
//! can point into any escaped root of its address space, so the contents of memory need no tracking.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::shape::Shape;
use crate::ir::*;
use crate::wgsl_out::rewrite::definitions;
use clscope_base::sort::sort;

/// The product of a factor and a stride up to this fits a word.
const MAX_FACTOR: u32 = 0xffff;

/// What is known of one pointer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pointer {
    /// The roots that it may point into, sorted. With none, the pointer is null or undefined.
    pub roots: SmallVec<[GlobalId; 2]>,
    pub nullable: bool,
    /// The pointer may have been loaded from memory or made from an integer.
    pub is_decoded: bool,
    pub shape: Shape,
}

/// What an `Op::Offset` adds: `index * shape.scale + shape.constant`.
#[derive(Clone, Copy)]
pub struct Step {
    pub index: Value,
    pub shape: Shape,
}

/// The pointers of one function.
#[derive(Default)]
pub struct Pointers {
    computed: FxHashMap<Value, Pointer>,
    /// By the result of each `Op::Offset`.
    pub steps: FxHashMap<Value, Step>,
}

pub struct Analysis {
    /// Indexed by function.
    pub functions: Vec<Pointers>,
    pub escaped: BTreeSet<GlobalId>,
}

impl Pointer {
    /// The pointer's root, if it can have no other and cannot be null.
    pub fn only_root(&self) -> Option<GlobalId> {
        if let ([root], false) = (&self.roots[..], self.nullable) { Some(*root) } else { None }
    }

    fn join(&self, other: &Pointer) -> Pointer {
        let mut roots = self.roots.clone();
        roots.extend_from_slice(&other.roots);
        sort(&mut roots);
        roots.dedup();
        let (nullable, is_decoded) = (self.nullable || other.nullable, self.is_decoded || other.is_decoded);
        Pointer { roots, nullable, is_decoded, shape: self.shape.join(other.shape) }
    }
}

impl Pointers {
    /// `None` for a pointer that the analysis has not reached yet.
    fn known(&self, function: &Function, value: Value) -> Option<Pointer> {
        match function.definition(value) {
            Definition::Global(id) => Some(Pointer { roots: smallvec![id], ..Pointer::default() }),
            Definition::Constant(_) => Some(Pointer { nullable: true, ..Pointer::default() }),
            _ => self.computed.get(&value).cloned(),
        }
    }

    pub fn get(&self, function: &Function, value: Value) -> Pointer {
        self.known(function, value).unwrap_or_default()
    }
}

impl Analysis {
    pub fn of(module: &Module) -> Self {
        Self::with_steps(module, low_word_steps)
    }

    /// `steps` decides how far to look into the index of each `Op::Offset`.
    pub fn with_steps(module: &Module, steps: fn(&Function) -> FxHashMap<Value, Step>) -> Self {
        let escaped = module.globals.iter().flat_map(|global| &global.relocations).map(|it| it.target).collect();
        let functions = module.functions.iter().map(|it| Pointers { steps: steps(it), ..Pointers::default() });
        let mut analysis = Analysis { functions: functions.collect(), escaped };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (function, pointers) in module.functions.iter().zip(&mut analysis.functions) {
                let (escaped, receivers) = (&mut analysis.escaped, FxHashMap::default());
                Propagation { module, function, pointers, escaped, receivers, changed: &mut changed }
                    .block(&function.body);
            }
        }
        analysis
    }
}

/// Looks back through conversions between `i32` and `i64`, which keep the low word.
pub fn low_word_source(function: &Function, definitions: &[Option<&Instruction>], mut value: Value) -> Value {
    use Conversion::{SignExtend, Truncate, ZeroExtend};
    while let Some(Instruction { op: Op::Convert(ZeroExtend | SignExtend | Truncate), operands, .. }) =
        definitions[value.index()]
        && function.ty(operands[0]).bits().min(function.ty(value).bits()) == 32
    {
        value = operands[0];
    }
    value
}

/// Looks into indices of the form `x * factor + addend`. The steps are right only in their low 32 bits, which are all
/// that an access uses.
fn low_word_steps(function: &Function) -> FxHashMap<Value, Step> {
    let definitions = definitions(function);
    let source = |value| low_word_source(function, &definitions, value);
    let constant = |value| function.as_constant(value).map(|bits| bits as u32);
    let with_constant = |value: Value| {
        let instruction = definitions[source(value).index()]?;
        let Op::Binary(op) = instruction.op else { return None };
        Some((op, instruction.operands[0], constant(instruction.operands[1])?))
    };
    // Seeing `x * 4 + 1` in an index tells where in a word, or in a vector, an access falls.
    let product = |value| match with_constant(value)? {
        (BinaryOp::Mul, x, factor @ 1..=MAX_FACTOR) => Some((x, factor)),
        (BinaryOp::Shl, x, count @ 0..16) => Some((x, 1 << count)),
        _ => None,
    };
    let sum = |value| match with_constant(value)? {
        (BinaryOp::Add, x, addend) => Some((product(x)?, addend)),
        _ => None,
    };
    let mut steps = FxHashMap::default();
    function.body.visit(&mut |instruction| {
        let Op::Offset { stride } = instruction.op else { return };
        let whole = instruction.operands[1];
        let (index, factor, addend) = if let Some(addend) = constant(whole) {
            (whole, 0, addend)
        } else if stride > MAX_FACTOR {
            (whole, 1, 0)
        } else if let Some(((index, factor), addend)) = sum(whole) {
            (index, factor, addend)
        } else {
            let (index, factor) = product(whole).unwrap_or((whole, 1));
            (index, factor, 0)
        };
        let shape = Shape { scale: factor * stride, constant: addend.wrapping_mul(stride) as i32 };
        steps.insert(instruction.results[0], Step { index, shape });
    });
    steps
}

/// One pass that carries facts forward through a function. Passes repeat until nothing changes.
struct Propagation<'a> {
    module: &'a Module,
    function: &'a Function,
    pointers: &'a mut Pointers,
    escaped: &'a mut BTreeSet<GlobalId>,
    receivers: FxHashMap<Jump, &'a [Value]>,
    changed: &'a mut bool,
}

impl<'a> Propagation<'a> {
    fn block(&mut self, block: &'a Block) {
        for instruction in &block.instructions {
            match instruction.op.label() {
                Some(label) => self.region(instruction, label),
                None => self.instruction(instruction),
            }
        }
        let receivers = self.receivers.get(&block.exit.jump).copied().unwrap_or_default();
        receivers.iter().zip(&block.exit.values).for_each(|(&receiver, &value)| self.merge(receiver, value));
    }

    fn region(&mut self, region: &'a Instruction, label: Label) {
        self.receivers.insert(Jump::Break(label), &region.results);
        if region.op.is_loop() {
            let parameters = &region.blocks[0].parameters;
            self.receivers.insert(Jump::Continue(label), parameters);
            parameters.iter().zip(&region.operands).for_each(|(&receiver, &value)| self.merge(receiver, value));
        }
        region.blocks.iter().for_each(|block| self.block(block));
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let Instruction { operands, results, .. } = instruction;
        match instruction.op {
            Op::Offset { .. } => {
                if let Some(base) = self.pointers.known(self.function, operands[0]) {
                    let shape = base.shape.plus(self.pointers.steps[&results[0]].shape);
                    self.set(results[0], Pointer { shape, ..base });
                }
            }
            Op::Select => operands[1..].iter().for_each(|&operand| self.merge(results[0], operand)),
            Op::Convert(Conversion::AddressSpace) => {
                if let Some(pointer) = self.pointers.known(self.function, operands[0]) {
                    self.set(results[0], pointer);
                }
            }
            Op::Convert(Conversion::PointerToInteger) => self.escape(operands[0]),
            Op::Store(_) => operands[1..].iter().for_each(|&operand| self.escape(operand)),
            Op::Load(_) | Op::Convert(Conversion::IntegerToPointer) => results.iter().for_each(|&it| self.decode(it)),
            _ => {}
        }
    }

    fn set(&mut self, value: Value, pointer: Pointer) {
        if self.pointers.computed.get(&value) != Some(&pointer) {
            self.pointers.computed.insert(value, pointer);
            *self.changed = true;
        }
    }

    /// Notes that `receiver` may get the pointer `value`.
    fn merge(&mut self, receiver: Value, value: Value) {
        if self.function.ty(value).is_pointer()
            && let Some(incoming) = self.pointers.known(self.function, value)
        {
            let joined = self.pointers.computed.get(&receiver).map(|known| known.join(&incoming));
            self.set(receiver, joined.unwrap_or(incoming));
        }
    }

    fn escape(&mut self, value: Value) {
        if self.function.ty(value).is_pointer() {
            for root in self.pointers.get(self.function, value).roots {
                *self.changed |= self.escaped.insert(root);
            }
        }
    }

    /// Describes a pointer that is loaded or made from an integer.
    fn decode(&mut self, value: Value) {
        use AddressSpace::{Constant, Generic, Global};
        let Some(space) = self.function.ty(value).address_space() else { return };
        // Buffers are global roots whatever their arguments' spaces, since one buffer can be passed as both.
        let reaches = |&root: &GlobalId| match (space, self.module.global(root).space) {
            (Generic, _) | (Global | Constant, Global | Constant) => true,
            (space, root_space) => space == root_space,
        };
        let roots = self.escaped.iter().copied().filter(reaches).collect();
        self.set(value, Pointer { roots, nullable: true, is_decoded: true, shape: Shape::UNKNOWN });
    }
}
