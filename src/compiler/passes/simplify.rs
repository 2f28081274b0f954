//! Simplifies a function in one forward walk:
//!
//! - Operations on constants are folded, and identities such as `x + 0 = x` are applied (`algebra`).
//! - A pure operation that repeats an earlier one reuses its result. So does a load, if nothing between the two may
//!   have written to that memory.
//! - Branches on constants, and other needless regions, are removed (`regions`).
//!
//! The walk rebuilds each block, and records which value replaces each result that it drops. Instructions that become
//! unused stay, for dead-code removal.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::regions::IncomingJumps;
use crate::ir::*;
use crate::source::Span;

/// What is known of the launch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    pub local_size: Option<[u32; 3]>,
}

pub fn simplify(function: &mut Function, module: &Module, facts: Facts) {
    let mut body = std::mem::take(&mut function.body);
    let mut simplifier = Simplifier {
        replacements: (0..function.value_count() as u32).map(Value).collect(),
        producers: Vec::new(),
        incoming: vec![IncomingJumps::default(); function.label_count()],
        span: function.span,
        function,
        module,
        facts,
        out: Vec::new(),
        known: FxHashMap::default(),
        known_order: Vec::new(),
        write_counts: [0; 3],
        depth: 0,
    };
    simplifier.block(&mut body);
    function.body = body;
}

/// Instructions with equal keys give equal results.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    operands: Values,
    result_type: Type,
    result_count: usize,
    /// For a load, how many earlier instructions may have written the memory that it reads. Otherwise 0.
    writes_before: u32,
}

/// Indices into `Simplifier::write_counts`.
const PRIVATE: usize = 0;
const LOCAL: usize = 1;
const GLOBAL: usize = 2;

pub(super) struct Simplifier<'a> {
    pub function: &'a mut Function,
    module: &'a Module,
    pub facts: Facts,
    /// By value, the value that replaces it, or itself. The replacement may have been replaced in turn.
    pub replacements: Vec<Value>,
    /// By value, the pure operation that gave it, with its operands.
    producers: Vec<Option<(Op, Values)>>,
    /// By label.
    pub incoming: Vec<IncomingJumps>,
    /// The instructions of the block that is being rebuilt.
    pub out: Vec<Instruction>,
    pub span: Span,
    /// The earlier results that are visible here.
    known: FxHashMap<Key, Values>,
    /// The keys of `known`, oldest first, so that a block can remove the ones that it added.
    known_order: Vec<Key>,
    /// For each kind of memory, how many instructions so far may have written to it.
    write_counts: [u32; 3],
    /// How many blocks are open.
    pub depth: usize,
}

impl Simplifier<'_> {
    pub(super) fn block(&mut self, block: &mut Block) {
        let outer = std::mem::replace(&mut self.out, Vec::with_capacity(block.instructions.len()));
        let mark = self.known_order.len();
        self.depth += 1;
        let early_exit = std::mem::take(&mut block.instructions).into_iter().find_map(|next| self.instruction(next));
        match early_exit {
            Some(exit) => block.exit = exit,
            None => {
                self.resolve(&mut block.exit.values);
                self.note_exit(&block.exit);
            }
        }
        self.depth -= 1;
        self.known_order.drain(mark..).for_each(|key| _ = self.known.remove(&key));
        block.instructions = std::mem::replace(&mut self.out, outer);
    }

    /// Puts the latest replacement in place of each value.
    pub(super) fn resolve(&self, values: &mut [Value]) {
        for value in values {
            while let Some(&next) = self.replacements.get(value.index()).filter(|&next| next != value) {
                *value = next;
            }
        }
    }

    pub(super) fn replace(&mut self, old: &[Value], new: &[Value]) {
        for (&old, &new) in old.iter().zip(new) {
            self.replacements.extend((self.replacements.len() as u32..=old.0).map(Value));
            self.replacements[old.index()] = new;
            if let Some(variable) = self.function.named_after(old) {
                self.function.suggest_name(new, variable);
            }
        }
    }

    pub(super) fn producer(&self, value: Value) -> Option<(&Op, &[Value])> {
        self.producers.get(value.index())?.as_ref().map(|(op, operands)| (op, operands.as_slice()))
    }

    /// Adds the instruction to the block, in its simplest form. If control never gets past it, returns the block's new
    /// exit.
    pub(super) fn instruction(&mut self, mut instruction: Instruction) -> Option<Exit> {
        self.resolve(&mut instruction.operands);
        self.span = instruction.span;
        if let Some(label) = instruction.op.label() {
            return self.region(label, instruction);
        }
        self.operation(instruction);
        None
    }

    /// Any instruction but a region. Not inlined, to keep the frames of the recursive functions small.
    #[inline(never)]
    fn operation(&mut self, mut instruction: Instruction) {
        let Instruction { op, operands, results, .. } = &mut instruction;
        if op.is_pure()
            && let [result] = results[..]
        {
            let value = self.pure_into(instruction.op, &instruction.operands, self.function.ty(result), Some(result));
            return self.replace(&[result], &[value]);
        }
        if let Op::Remark { is_kept: false, .. } = op {
            if let [result] = results[..] {
                let value =
                    operands.last().copied().unwrap_or_else(|| self.function.undefined(self.function.ty(result)));
                self.replace(&[result], &[value]);
            }
            return;
        }
        let address_count = match op {
            Op::Load(_) | Op::Store(_) | Op::Zero { .. } | Op::Atomic(..) => 1,
            Op::Copy { .. } => 2,
            _ => 0,
        };
        operands[..address_count].iter_mut().for_each(|pointer| *pointer = self.specific_pointer(*pointer));
        self.resolve(&mut operands[..address_count]);
        match self.earlier_results(&instruction) {
            Some(values) => self.replace(&instruction.results, &values),
            None => {
                self.note_writes(&instruction);
                self.out.push(instruction);
            }
        }
    }

    /// The simplest value for a pure operation, which is added to the block if need be.
    pub(super) fn pure(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        self.pure_into(op, operands, ty, None)
    }

    /// If the operation has to be added, it defines `result`, or a new value if that is `None`.
    fn pure_into(&mut self, op: Op, operands: &[Value], ty: Type, result: Option<Value>) -> Value {
        // A producer's operands may have been replaced since it was noted.
        let mut operands = values_of(operands);
        self.resolve(&mut operands);
        let operands = &operands[..];
        if let Some(bits) = eval::fold(self.function, &op, operands, ty) {
            return self.function.constant(ty, bits);
        }
        if let Some(mut simpler) = self.rewrite(&op, operands, ty) {
            self.resolve(std::slice::from_mut(&mut simpler));
            return simpler;
        }
        let mut key =
            Key { op: op.clone(), operands: values_of(operands), result_type: ty, result_count: 1, writes_before: 0 };
        // `a + b` and `b + a` get the same key.
        if matches!(op, Op::Binary(op) if op.is_commutative()) && operands[0] > operands[1] {
            key.operands.swap(0, 1);
        }
        if let Some(known) = self.known.get(&key) {
            return known[0];
        }
        let result = result.unwrap_or_else(|| self.function.new_value(ty));
        self.remember(key, &[result]);
        if self.producers.len() <= result.index() {
            self.producers.resize(self.function.value_count(), None);
        }
        self.producers[result.index()] = Some((op.clone(), values_of(operands)));
        self.out.push(Instruction::new(op, operands, &[result], self.span));
        result
    }

    fn remember(&mut self, key: Key, results: &[Value]) {
        // `SmallVec::clone` goes item by item, and is several times slower than `values_of`.
        let copy = Key { op: key.op.clone(), operands: values_of(&key.operands), ..key };
        self.known.insert(copy, values_of(results));
        self.known_order.push(key);
    }

    /// The results of an equal instruction that is visible here. If there is none, `instruction` is remembered for
    /// later.
    fn earlier_results(&mut self, instruction: &Instruction) -> Option<Values> {
        let Instruction { op, operands, results, .. } = instruction;
        let writes_before = match op {
            Op::Load(MemoryAccess { volatile: false, .. }) => match self.load_constant(operands[0], results) {
                Some(values) => return Some(values),
                None => self.write_counts[self.memories(operands[0])].iter().sum(),
            },
            _ if op.is_pure() => 0,
            _ => return None,
        };
        let (result_type, result_count) = (self.function.ty(*results.first()?), results.len());
        let key = Key { op: op.clone(), operands: operands.clone(), result_type, result_count, writes_before };
        let earlier = self.known.get(&key).cloned();
        if earlier.is_none() {
            self.remember(key, results);
        }
        earlier
    }

    /// The kinds of memory that an access through `pointer` can touch.
    fn memories(&self, pointer: Value) -> RangeInclusive<usize> {
        match self.function.ty(pointer).address_space() {
            Some(AddressSpace::Private) => PRIVATE..=PRIVATE,
            Some(AddressSpace::Local) => LOCAL..=LOCAL,
            // The same buffer may be passed as a `constant` argument and as a `global` one.
            Some(AddressSpace::Global | AddressSpace::Constant) => GLOBAL..=GLOBAL,
            _ => PRIVATE..=GLOBAL,
        }
    }

    fn note_writes(&mut self, instruction: &Instruction) {
        match instruction.op {
            Op::Store(_) | Op::Copy { .. } | Op::Zero { .. } | Op::Declare => {
                let memories = self.memories(instruction.operands[0]);
                self.write_counts[memories].iter_mut().for_each(|count| *count += 1);
            }
            _ if instruction.op.is_removable() => {}
            _ => self.forget_memory(),
        }
    }

    /// Assumes that all memory may have changed, so that no earlier load is reused.
    pub(super) fn forget_memory(&mut self) {
        self.write_counts.iter_mut().for_each(|count| *count += 1);
    }

    /// Reads a `constant` table at a constant offset.
    fn load_constant(&mut self, pointer: Value, results: &[Value]) -> Option<Values> {
        let (base, offset) = self.constant_offset(pointer);
        let Definition::Global(id) = self.function.definition(base) else { return None };
        let (global, ty) = (self.module.global(id), self.function.ty(results[0]));
        let (start, size) = (usize::try_from(offset).ok()?, ty.bits() as usize / 8);
        let is_plain_data = global.space == AddressSpace::Constant && global.relocations.is_empty() && !ty.is_pointer();
        if !is_plain_data || start + size * results.len() > global.size as usize {
            return None;
        }
        let bytes = global.initializer.as_ref()?;
        let lane = |lane: usize| {
            let byte = |position: usize| u64::from(bytes.get(start + lane * size + position).copied().unwrap_or(0));
            self.function.constant(ty, (0..size).fold(0, |bits, position| bits | byte(position) << (8 * position)))
        };
        Some((0..results.len()).map(lane).collect())
    }
}
