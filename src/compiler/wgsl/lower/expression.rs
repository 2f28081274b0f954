//! Expressions, in WGSL's order of evaluation.

use smallvec::smallvec;

use super::function::Lowerer;
use super::shape::Shape;
use crate::ir::{self, AddressSpace, Jump, Op, Value, Values};
use crate::wgsl::tree::{BinaryOp, ExprId, ExprKind, VariableId};
use crate::wgsl::types::{Facts, TypeId};

impl Lowerer<'_, '_> {
    pub fn type_of(&self, expression: ExprId) -> TypeId {
        self.source.tree[expression].ty
    }

    /// Of a value, or of what a pointer or reference points to.
    pub fn shape_of(&self, expression: ExprId) -> Shape {
        let ty = self.source.stored(self.type_of(expression));
        self.source.shape(ty).expect("the checker has found it to be a scalar, vector or matrix")
    }

    /// It walks down the first operands in a loop, so a chain such as `a + b + c` takes no stack.
    pub fn values(&mut self, expression: ExprId) -> Values {
        let (tree, outer_span) = (self.source.tree, self.builder.span);
        let (mut chain, mut values, mut next) = (Vec::new(), Values::new(), Some(expression));
        while let Some(at) = next.take() {
            if let Some(known) = self.source.pipeline.value(tree, at) {
                self.builder.span = tree[at].span;
                values = self.constant(known, tree[at].ty);
            } else {
                chain.push(at);
                next = tree[at].kind.operands().first().copied();
            }
        }
        while let Some(at) = chain.pop() {
            self.builder.span = tree[at].span;
            values = self.finish(at, values);
        }
        self.builder.span = outer_span;
        values
    }

    /// Evaluates an expression whose `first` operand, if it has any, has been evaluated.
    fn finish(&mut self, expression: ExprId, first: Values) -> Values {
        let (source, ty) = (self.source, self.type_of(expression));
        match source.tree[expression].kind {
            ExprKind::Constant(_) | ExprKind::Override(_) => self.unsupported("an override that has no value", ty),
            ExprKind::Variable(variable) => self.module_variable(variable),
            ExprKind::Local(local) => self.locals[local.0 as usize].clone(),
            ExprKind::Load(_) if source.tree.types.holds(ty, Facts::HANDLE) => first,
            ExprKind::Load(_) => self.load(first[0], ty),
            ExprKind::AddressOf(_) | ExprKind::Deref(_) => first,
            ExprKind::Member(base, member) => self.member(base, &first, member),
            ExprKind::Index(base, index) => self.element(base, first, index),
            ExprKind::Swizzle(_, pattern) => {
                pattern[..self.shape_of(expression).rows].iter().map(|&lane| first[usize::from(lane)]).collect()
            }
            ExprKind::Unary(op, _) => self.unary(op, first),
            ExprKind::Binary(op, _, right) if op.short_circuits() => self.short_circuit(op, first[0], right),
            ExprKind::Binary(op, left, right) => {
                let operands = [first, self.values(right)];
                self.binary(op, operands, [left, right].map(|it| self.shape_of(it)))
            }
            ExprKind::Convert(operand) => self.convert(first, self.type_of(operand), ty),
            ExprKind::Construct(ref parts) => {
                let parts = self.operands(first, parts);
                self.construct(ty, &parts)
            }
            ExprKind::Call(callee, ref arguments) => {
                let arguments = self.operands(first, arguments);
                self.call(callee, &arguments)
            }
            ExprKind::Builtin(function, ref arguments) => {
                let operands = self.operands(first, arguments);
                self.builtin(function, arguments, &operands, ty)
            }
        }
    }

    fn operands(&mut self, first: Values, all: &[ExprId]) -> Vec<Values> {
        let Some((_, others)) = all.split_first() else { return Vec::new() };
        std::iter::once(first).chain(others.iter().map(|&operand| self.values(operand))).collect()
    }

    pub fn module_variable(&mut self, variable: VariableId) -> Values {
        let Some(&global) = self.output.workgroup_variables.get(&variable) else {
            return self.variables[&variable].clone();
        };
        let address = self.builder.global_address(global, AddressSpace::Local);
        std::iter::once(address).chain(self.buffer_bytes(self.source.tree[variable].ty)).collect()
    }

    /// `&&` or `||`.
    fn short_circuit(&mut self, op: BinaryOp, left: Value, right: ExprId) -> Values {
        let deciding = op == BinaryOp::LogicalOr;
        if let Some(known) = self.builder.function.as_constant(left) {
            return if known == u64::from(deciding) { smallvec![left] } else { self.values(right) };
        }
        let (label, decided) = (self.builder.function.new_label(), self.builder.bool(deciding));
        self.builder.begin_block();
        let right = self.values(right);
        let mut arms = vec![self.builder.end_block(Jump::Break(label), &right)];
        arms.insert(usize::from(!deciding), ir::Block::new(Vec::new(), ir::Exit::new(Jump::Break(label), &[decided])));
        self.builder.region(Op::If(label), &[left], arms, &[ir::Type::Bool])
    }

    /// Stands for something that can be inspected but not run.
    pub fn unsupported(&mut self, what: &str, result: TypeId) -> Values {
        self.builder.emit(Op::Opaque(what.into()), &[], &self.source.ir_types(result))
    }

    /// Calls `lane` for each lane of up to four operands. A scalar has the same value in every lane. If there are fewer
    /// than four operands, the last is repeated as filler.
    pub fn each_lane(&mut self, operands: &[Values], mut lane: impl FnMut(&mut Self, [Value; 4]) -> Value) -> Values {
        let count = operands.iter().map(|lanes| lanes.len()).max().unwrap_or(0);
        (0..count)
            .map(|index| {
                let pick = |position: usize| {
                    let lanes = &operands[position.min(operands.len() - 1)];
                    lanes[index.min(lanes.len() - 1)]
                };
                lane(self, [0, 1, 2, 3].map(pick))
            })
            .collect()
    }
}
