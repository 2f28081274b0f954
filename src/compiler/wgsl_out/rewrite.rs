//! The frame for passes that replace instructions and values.
//!
//! A pass implements [`Lowering`], and [`rewrite`] rebuilds a function one instruction at a time. The pass may replace
//! a value by several *parts*, such as an `i64` by two words. The rewriter then splits the values that flow through
//! control flow too. A *receiver* is such a value: a result of a region or a parameter of a loop, which other compilers
//! call a phi.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::diagnostic::Diagnostic;
use crate::ir::*;

pub type Types = SmallVec<[Type; 2]>;

/// What a [`Lowering`] made of an instruction.
pub enum Lowered {
    /// The instruction stays, with its operands and results replaced by their parts.
    Kept,
    /// The instruction is gone. Each of its results is replaced by these parts.
    Into(Vec<Values>),
}

impl Lowered {
    pub const REMOVED: Lowered = Lowered::Into(Vec::new());

    pub fn value(value: Value) -> Self {
        Lowered::Into(vec![smallvec![value]])
    }

    /// Replaces each result by one value.
    pub fn values(values: &[Value]) -> Self {
        Lowered::Into(values.iter().map(|&value| smallvec![value]).collect())
    }
}

pub trait Lowering {
    /// Handles any instruction but a region.
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic>;

    /// The types of the parts of a value of this type, or `None` if it is not split.
    fn split(&self, _ty: Type) -> Option<Types> {
        None
    }

    /// The parts to use for a value. `receiver` is given if a jump passes the value to one.
    fn parts(&mut self, rewriter: &mut Rewriter, value: Value, _receiver: Option<Value>) -> Values {
        rewriter.parts(value)
    }

    /// Gives the new operands of an `if` or a `switch`. It may also change the region's operation.
    fn selector(&mut self, rewriter: &mut Rewriter, region: &mut Instruction) -> Values {
        self.parts(rewriter, region.operands[0], None)
    }
}

/// The state of one function's rewrite.
pub struct Rewriter<'f> {
    pub builder: Builder<'f>,
    replacements: FxHashMap<Value, Values>,
    /// For each jump, the receivers that it assigns, as they were before the rewrite.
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

    /// The first of [`Self::parts`], for a value that is not split.
    pub fn get(&self, value: Value) -> Value {
        self.replacements.get(&value).map_or(value, |parts| parts[0])
    }

    fn replace(&mut self, old: Value, parts: Values) {
        if let Some(variable) = self.builder.function.named_after(old) {
            parts.iter().for_each(|&part| self.builder.function.suggest_name(part, variable));
        }
        self.replacements.insert(old, parts);
    }

    /// Makes new parts for those of the values that are split, and returns the parts of them all.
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

    /// The parts of the operands of an instruction, or of the values that `jump` passes.
    fn pass(&mut self, values: &[Value], jump: Option<Jump>, lowering: &mut impl Lowering) -> Values {
        let receivers = jump.and_then(|jump| self.receivers.get(&jump)).cloned().unwrap_or_default();
        let mut passed = Values::new();
        for (position, &value) in values.iter().enumerate() {
            passed.extend(lowering.parts(self, value, receivers.get(position).copied()));
        }
        passed
    }

    /// This recurses, so its helpers are not inlined: small frames let deep nesting fit wasm's stack.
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

/// The instruction that defines each value of a function.
pub fn definitions(function: &Function) -> Vec<Option<&Instruction>> {
    let mut table = vec![None; function.value_count()];
    function.body.visit(&mut |instruction| {
        instruction.results.iter().for_each(|result| table[result.index()] = Some(instruction));
    });
    table
}

/// Replaces parameters, constants and addresses of variables throughout a function. `replacement` is asked once for
/// each, and returns `None` to keep it. Any instructions that it adds go at the start of the function.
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
