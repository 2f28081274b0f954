//! Copies a block with fresh values and labels, for inlining and unrolling.

use rustc_hash::FxHashMap;

use crate::ir::*;
use crate::source::Span;

pub struct Copier<'a> {
    /// The function that the block is in. `None` if that is `to`.
    from: Option<&'a Function>,
    to: &'a mut Function,
    /// The copy of each of `from`'s variables. A variable is copied when first used, since `from` also lists those that
    /// were optimised away.
    variables: FxHashMap<VariableId, VariableId>,
    /// For instructions of the built-in library, which have no span of their own.
    fallback_span: Span,
    /// The copy of each value and label that the block has defined so far.
    values: FxHashMap<Value, Value>,
    labels: FxHashMap<Label, Label>,
}

impl<'a> Copier<'a> {
    pub fn within(function: &'a mut Function) -> Self {
        let (variables, values, labels) = Default::default();
        Self { from: None, to: function, variables, fallback_span: Span::NONE, values, labels }
    }

    pub fn between(from: &'a Function, to: &'a mut Function, fallback_span: Span) -> Self {
        Self { from: Some(from), fallback_span, ..Self::within(to) }
    }

    /// Copies the block, with `arguments` in place of its parameters.
    pub fn apply(mut self, block: &Block, arguments: &[Value]) -> Block {
        self.values.extend(block.parameters.iter().copied().zip(arguments.iter().copied()));
        self.contents(block)
    }

    fn contents(&mut self, block: &Block) -> Block {
        let instructions = block.instructions.iter().map(|instruction| self.instruction(instruction)).collect();
        let renamed = |label| self.labels.get(&label).copied().unwrap_or(label);
        let jump = match block.exit.jump {
            Jump::Break(label) => Jump::Break(renamed(label)),
            Jump::Continue(label) => Jump::Continue(renamed(label)),
            other => other,
        };
        Block::new(instructions, Exit { jump, values: self.uses(&block.exit.values) })
    }

    fn instruction(&mut self, original: &Instruction) -> Instruction {
        let mut op = original.op.clone();
        if let Some(label) = op.label_mut() {
            let fresh = self.to.new_label();
            self.labels.insert(std::mem::replace(label, fresh), fresh);
        }
        let operands = self.uses(&original.operands);
        let blocks = original.blocks.iter().map(|block| {
            let parameters = self.definitions(&block.parameters);
            Block { parameters, ..self.contents(block) }
        });
        let blocks = blocks.collect();
        let span = if original.span.is_none() { self.fallback_span } else { original.span };
        Instruction { op, operands, results: self.definitions(&original.results), blocks, span }
    }

    fn variable(&mut self, original: VariableId) -> VariableId {
        let Some(from) = self.from else { return original };
        *self.variables.entry(original).or_insert_with(|| {
            self.to.variables.push(from.variables[original.index()].clone());
            VariableId(self.to.variables.len() as u32 - 1)
        })
    }

    fn definitions(&mut self, originals: &[Value]) -> Values {
        let define = |&original: &Value| {
            let source = self.from.unwrap_or(self.to);
            let (ty, name) = (source.ty(original), source.named_after(original));
            let copy = self.to.new_value(ty);
            if let Some(variable) = name {
                let variable = self.variable(variable);
                self.to.suggest_name(copy, variable);
            }
            self.values.insert(original, copy);
            copy
        };
        originals.iter().map(define).collect()
    }

    fn uses(&mut self, originals: &[Value]) -> Values {
        let translate = |original: &Value| match (self.values.get(original), self.from) {
            (Some(&copy), _) => copy,
            (None, None) => *original,
            (None, Some(from)) => {
                let definition = match from.definition(*original) {
                    Definition::Variable(id) => Definition::Variable(self.variable(id)),
                    other => other,
                };
                self.to.intern(from.ty(*original), definition)
            }
        };
        originals.iter().map(translate).collect()
    }
}
