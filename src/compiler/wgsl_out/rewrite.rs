//! Rebuilds a function one instruction at a time, letting a [`Lowering`] replace any value by several.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::diagnostic::Diagnostic;
use crate::ir::*;

pub type Types = SmallVec<[Type; 2]>;

/// What a [`Lowering`] made of an instruction.
pub enum Lowered {
    /// It stays, with the parts of its operands and results.
    Kept,
    /// The parts of each of its results.
    Into(Vec<Values>),
}

impl Lowered {
    pub const REMOVED: Lowered = Lowered::Into(Vec::new());

    pub fn value(value: Value) -> Self {
        Lowered::Into(vec![smallvec![value]])
    }

    /// One part for each result.
    pub fn values(values: &[Value]) -> Self {
        Lowered::Into(values.iter().map(|&value| smallvec![value]).collect())
    }
}

pub trait Lowering {
    /// Handles any instruction but a region.
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic>;

    /// The types of the parts of a value of this type, unless it stays as it is.
    fn split(&self, _ty: Type) -> Option<Types> {
        None
    }

    /// The parts of a value. `receiver` is the region's result or loop's parameter that it is passed to, if any.
    fn parts(&mut self, rewriter: &mut Rewriter, value: Value, _receiver: Option<Value>) -> Values {
        rewriter.parts(value)
    }

    /// The condition or selector of a region, which may change its operation.
    fn selector(&mut self, rewriter: &mut Rewriter, region: &mut Instruction) -> Values {
        self.parts(rewriter, region.operands[0], None)
    }
}

pub struct Rewriter<'f> {
    pub builder: Builder<'f>,
    replacements: FxHashMap<Value, Values>,
    /// The old values that each jump assigns.
    receivers: FxHashMap<Jump, Values>,
}

/// Rewrites in place, so values that stay keep their handles and names.
pub fn rewrite(function: &mut Function, size_type: Type, lowering: &mut impl Lowering) -> Result<(), Diagnostic> {
    let mut body = std::mem::take(&mut function.body);
    let split = |&ty: &Type| lowering.split(ty).unwrap_or(smallvec![ty]);
    function.results = function.results.iter().flat_map(split).collect();
    let builder = Builder::new(function, size_type);
    let mut rewriter = Rewriter { builder, replacements: FxHashMap::default(), receivers: FxHashMap::default() };
    rewriter.block(&mut body, lowering)?;
    function.body = body;
    Ok(())
}

/// Rewrites every function of a module.
pub fn rewrite_module(module: &mut Module, lowering: &mut impl Lowering) -> Result<(), Diagnostic> {
    let size_type = module.size_type();
    module.functions.iter_mut().try_for_each(|function| rewrite(function, size_type, lowering))
}

impl Rewriter<'_> {
    /// What replaced an old value, or the value itself.
    pub fn parts(&self, value: Value) -> Values {
        self.replacements.get(&value).cloned().unwrap_or(smallvec![value])
    }

    /// [`Self::parts`] for a value that has one.
    pub fn get(&self, value: Value) -> Value {
        self.replacements.get(&value).map_or(value, |parts| parts[0])
    }

    fn replace(&mut self, old: Value, parts: Values) {
        if let Some(variable) = self.builder.function.named_after(old) {
            parts.iter().for_each(|&part| self.builder.function.suggest_name(part, variable));
        }
        self.replacements.insert(old, parts);
    }

    fn define(&mut self, values: &[Value], lowering: &impl Lowering) -> Values {
        let mut defined = Values::new();
        for &value in values {
            if let Some(types) = lowering.split(self.builder.ty(value)) {
                let parts = types.iter().map(|&ty| self.builder.function.new_value(ty)).collect();
                self.replace(value, parts);
            }
            defined.extend(self.parts(value));
        }
        defined
    }

    fn pass(&mut self, values: &[Value], jump: Option<Jump>, lowering: &mut impl Lowering) -> Values {
        let receivers = jump.and_then(|jump| self.receivers.get(&jump)).cloned().unwrap_or_default();
        let mut passed = Values::new();
        for (position, &value) in values.iter().enumerate() {
            passed.extend(lowering.parts(self, value, receivers.get(position).copied()));
        }
        passed
    }

    fn block(&mut self, block: &mut Block, lowering: &mut impl Lowering) -> Result<(), Diagnostic> {
        self.open_block(block, lowering);
        for mut instruction in std::mem::take(&mut block.instructions) {
            self.builder.span = instruction.span;
            let Some(label) = instruction.op.label() else {
                self.instruction(instruction, lowering)?;
                continue;
            };
            self.open_region(&mut instruction, label, lowering);
            for inner in &mut instruction.blocks {
                self.block(inner, lowering)?;
            }
            self.close_region(instruction, lowering);
        }
        self.close_block(block, lowering);
        Ok(())
    }

    #[inline(never)]
    fn open_block(&mut self, block: &mut Block, lowering: &impl Lowering) {
        self.builder.begin_block();
        block.parameters = self.define(&block.parameters, lowering);
    }

    #[inline(never)]
    fn close_block(&mut self, block: &mut Block, lowering: &mut impl Lowering) {
        let values = self.pass(&block.exit.values, Some(block.exit.jump), lowering);
        let parameters = std::mem::take(&mut block.parameters);
        *block = Block { parameters, ..self.builder.end_block(block.exit.jump, &values) };
    }

    #[inline(never)]
    fn instruction(&mut self, mut instruction: Instruction, lowering: &mut impl Lowering) -> Result<(), Diagnostic> {
        match lowering.lower(self, &instruction)? {
            Lowered::Into(results) => {
                instruction.results.iter().zip(results).for_each(|(&old, parts)| self.replace(old, parts));
            }
            Lowered::Kept => {
                instruction.operands = self.pass(&instruction.operands, None, lowering);
                instruction.results = self.define(&instruction.results, lowering);
                self.builder.push(instruction);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn open_region(&mut self, region: &mut Instruction, label: Label, lowering: &mut impl Lowering) {
        self.receivers.insert(Jump::Break(label), region.results.clone());
        if region.op.is_loop() {
            self.receivers.insert(Jump::Continue(label), region.blocks[0].parameters.clone());
            region.operands = self.pass(&region.operands, Some(Jump::Continue(label)), lowering);
        } else if !region.operands.is_empty() {
            region.operands = lowering.selector(self, region);
        }
    }

    #[inline(never)]
    fn close_region(&mut self, mut region: Instruction, lowering: &impl Lowering) {
        region.results = self.define(&region.results, lowering);
        self.builder.span = region.span;
        self.builder.push(region);
    }
}

/// Shorthands for the arithmetic on 32-bit words that lowerings are made of. They leave out operations that do nothing.
pub trait Words {
    fn word(&mut self, bits: u32) -> Value;
    /// `a op b`.
    fn op(&mut self, op: BinaryOp, a: Value, b: Value) -> Value;

    /// `a op bits`.
    fn op_with(&mut self, op: BinaryOp, a: Value, bits: u32) -> Value {
        let b = self.word(bits);
        self.op(op, a, b)
    }

    /// Runs `body` with each index below `count`, which is not zero.
    fn repeat(&mut self, count: u32, body: impl FnOnce(&mut Self, Value));
}

impl Words for Builder<'_> {
    fn word(&mut self, bits: u32) -> Value {
        self.constant(Type::I32, bits.into())
    }

    fn op(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        use BinaryOp::*;
        const ONES: u64 = u32::MAX as u64;
        match (op, self.function.as_constant(a), self.function.as_constant(b)) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) | (Mul, _, Some(1)) | (And, _, Some(ONES)) => a,
            (Add | Or | Xor, Some(0), _) | (Mul, Some(1), _) | (And, Some(ONES), _) => b,
            (Mul | UMulHigh | And | Shl | LShr | AShr, Some(0), _) => a,
            (Mul | UMulHigh | And, _, Some(0)) => b,
            _ => self.binary(op, a, b),
        }
    }

    fn repeat(&mut self, count: u32, body: impl FnOnce(&mut Self, Value)) {
        let (label, index) = (self.function.new_label(), self.function.new_value(Type::I32));
        let (zero, count) = (self.word(0), self.word(count));
        self.begin_block();
        let done = self.compare(Comparison::ULe, count, index);
        self.if_then(done, |builder| builder.exit(Jump::Break(label), &[]));
        body(self, index);
        let next = self.op_with(BinaryOp::Add, index, 1);
        let block = Block { parameters: smallvec![index], ..self.end_block(Jump::Continue(label), &[next]) };
        self.region(Op::Loop { label, unroll: UnrollHint::None }, &[zero], vec![block], &[]);
    }
}

pub const WORD_ACCESS: MemoryAccess = MemoryAccess { align: 4, volatile: false };

/// The instruction that defines each value of a function.
pub fn definitions(function: &Function) -> Vec<Option<&Instruction>> {
    let mut table = vec![None; function.value_count()];
    function.body.visit(&mut |instruction| {
        instruction.results.iter().for_each(|result| table[result.index()] = Some(instruction));
    });
    table
}

/// Replaces every use of a value for which `replacement` gives another. It may add instructions, which go first in the
/// function, and is asked once for each value that no instruction defines and for each parameter.
pub fn substitute(
    function: &mut Function,
    size_type: Type,
    mut replacement: impl FnMut(&mut Builder, Value) -> Option<Value>,
) {
    let mut body = std::mem::take(&mut function.body);
    let parameters = body.parameters.clone();
    let mut builder = Builder::new(function, size_type);
    let mut replaced = FxHashMap::default();
    body.replace_uses(&mut |value| {
        if builder.function.definition(value) == Definition::Computed && !parameters.contains(&value) {
            return value;
        }
        *replaced.entry(value).or_insert_with(|| replacement(&mut builder, value).unwrap_or(value))
    });
    body.instructions.splice(0..0, builder.take_instructions());
    function.body = body;
}
