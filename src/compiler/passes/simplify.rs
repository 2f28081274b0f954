//! One forward walk that folds constants, applies identities (`algebra`), reuses equal values and repeated loads, and
//! removes regions that decide nothing (`regions`).

use rustc_hash::FxHashMap;

use super::regions::Arrivals;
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
        arrivals: vec![Arrivals::default(); function.label_count()],
        span: function.span,
        function,
        module,
        facts,
        out: Vec::new(),
        known: FxHashMap::default(),
        known_order: Vec::new(),
        writes: [0; 3],
        depth: 0,
    };
    simplifier.block(&mut body);
    function.body = body;
}

/// An operation, its operands, its first result's type, and for a load its width and the writes before it.
type Key = (Op, Values, Type, usize, u32);

pub(super) struct Simplifier<'a> {
    pub function: &'a mut Function,
    module: &'a Module,
    pub facts: Facts,
    pub replacements: Vec<Value>,
    /// The pure operation that gave each value.
    producers: Vec<Option<(Op, Values)>>,
    pub arrivals: Vec<Arrivals>,
    /// The current block so far.
    pub out: Vec<Instruction>,
    pub span: Span,
    /// The results that are visible here, and the order to forget them in.
    known: FxHashMap<Key, Values>,
    known_order: Vec<Key>,
    /// How many writes to private, local and global memory have been passed.
    writes: [u32; 3],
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

    /// Returns the block's exit if control cannot pass the instruction.
    pub(super) fn instruction(&mut self, mut instruction: Instruction) -> Option<Exit> {
        self.resolve(&mut instruction.operands);
        self.span = instruction.span;
        if let Some(label) = instruction.op.label() {
            return self.region(label, instruction);
        }
        self.operation(instruction);
        None
    }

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

    fn pure_into(&mut self, op: Op, operands: &[Value], ty: Type, result: Option<Value>) -> Value {
        // A producer's operands may have been replaced since it was noted.
        let mut operands = Values::from_slice(operands);
        self.resolve(&mut operands);
        let operands = &operands[..];
        if let Some(bits) = eval::fold(self.function, &op, operands, ty) {
            return self.function.constant(ty, bits);
        }
        if let Some(mut simpler) = self.rewrite(&op, operands, ty) {
            self.resolve(std::slice::from_mut(&mut simpler));
            return simpler;
        }
        let mut key = (op.clone(), Values::from_slice(operands), ty, 1, 0);
        if matches!(op, Op::Binary(op) if op.is_commutative()) && operands[0] > operands[1] {
            key.1.swap(0, 1);
        }
        if let Some(known) = self.known.get(&key) {
            return known[0];
        }
        let result = result.unwrap_or_else(|| self.function.new_value(ty));
        self.remember(key, &[result]);
        if self.producers.len() <= result.index() {
            self.producers.resize(self.function.value_count(), None);
        }
        self.producers[result.index()] = Some((op.clone(), Values::from_slice(operands)));
        self.out.push(Instruction::new(op, operands, &[result], self.span));
        result
    }

    fn remember(&mut self, key: Key, results: &[Value]) {
        // A `SmallVec` is cloned item by item, which is several times slower.
        let copy = (key.0.clone(), Values::from_slice(&key.1), key.2, key.3, key.4);
        self.known.insert(copy, Values::from_slice(results));
        self.known_order.push(key);
    }

    /// The results of an equal instruction that is visible here. If there is none, this one is remembered.
    fn earlier_results(&mut self, instruction: &Instruction) -> Option<Values> {
        let Instruction { op, operands, results, .. } = instruction;
        let writes = match op {
            Op::Load(MemoryAccess { volatile: false, .. }) => match self.load_constant(operands[0], results) {
                Some(values) => return Some(values),
                None => self.writes[self.memories(operands[0])].iter().sum(),
            },
            _ if op.is_pure() => 0,
            _ => return None,
        };
        let key = (op.clone(), operands.clone(), self.function.ty(*results.first()?), results.len(), writes);
        let earlier = self.known.get(&key).cloned();
        if earlier.is_none() {
            self.remember(key, results);
        }
        earlier
    }

    /// The entries of `writes` that an access through `pointer` can touch. A `constant` argument may be a buffer that
    /// is written through another.
    fn memories(&self, pointer: Value) -> std::ops::Range<usize> {
        match self.function.ty(pointer).address_space() {
            Some(AddressSpace::Private) => 0..1,
            Some(AddressSpace::Local) => 1..2,
            Some(AddressSpace::Global | AddressSpace::Constant) => 2..3,
            _ => 0..3,
        }
    }

    fn note_writes(&mut self, instruction: &Instruction) {
        match instruction.op {
            Op::Store(_) | Op::Copy { .. } | Op::Zero { .. } | Op::Declare => {
                let memories = self.memories(instruction.operands[0]);
                self.writes[memories].iter_mut().for_each(|count| *count += 1);
            }
            _ if instruction.op.is_removable() => {}
            _ => self.forget_memory(),
        }
    }

    pub(super) fn forget_memory(&mut self) {
        self.writes.iter_mut().for_each(|count| *count += 1);
    }

    /// Reads a `constant` table at a constant offset.
    fn load_constant(&mut self, pointer: Value, results: &[Value]) -> Option<Values> {
        let (base, offset) = self.constant_offset(pointer);
        let Definition::Global(id) = self.function.definition(base) else { return None };
        let (global, ty) = (self.module.global(id), self.function.ty(results[0]));
        let (start, size) = (usize::try_from(offset).ok()?, ty.bits() as usize / 8);
        let plain = global.space == AddressSpace::Constant && global.relocations.is_empty() && !ty.is_pointer();
        if !plain || start + size * results.len() > global.size as usize {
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
