//! Expressions. naga's `Emit` statements say when to evaluate each expression, so its operands have their values by
//! then. Literals, constants and variables have no `Emit`, and are evaluated where they are used.

use naga::proc::TypeResolution;
use naga::{Expression, Handle, RelationalFunction, TypeInner};
use smallvec::smallvec;

use super::function::Lowerer;
use super::memory::Index;
use super::types::{self, Shape};
use crate::ir::{AddressSpace, BinaryOp, Op, Value, Values};

impl<'a> Lowerer<'a, '_> {
    pub fn type_of(&self, expression: Handle<Expression>) -> &'a TypeInner {
        self.info[expression].ty.inner_with(&self.source.module.types)
    }

    pub fn shape_of(&self, expression: Handle<Expression>) -> Shape {
        Shape::of(self.type_of(expression)).expect("naga has checked that it is a scalar, vector or matrix")
    }

    pub fn values(&mut self, expression: Handle<Expression>) -> Values {
        self.evaluated[expression.index()].clone().unwrap_or_else(|| self.evaluate(expression))
    }

    pub fn emit(&mut self, expression: Handle<Expression>) {
        self.set_span(self.source.locate(self.function.expressions.get_span(expression)));
        self.evaluated[expression.index()] = Some(self.evaluate(expression));
    }

    pub fn literal(&mut self, literal: naga::Literal) -> Value {
        self.builder.constant(types::lane_type(literal.scalar()), types::literal_bits(literal))
    }

    /// Stands for something that can be inspected but not simulated.
    pub fn unsupported(&mut self, what: &str, result: &TypeResolution) -> Values {
        let shape = Shape::of(result.inner_with(&self.source.module.types));
        let types = shape.map_or(Vec::new(), |shape| vec![shape.lane_type(); shape.lanes()]);
        let lanes = self.builder.emit(Op::Opaque(what.into()), &[], &types);
        result.handle().filter(|_| shape.is_none()).map_or(lanes, |ty| self.zero(ty))
    }

    fn evaluate(&mut self, expression: Handle<Expression>) -> Values {
        let result = &self.info[expression].ty;
        match self.function.expressions[expression] {
            Expression::Literal(literal) => smallvec![self.literal(literal)],
            Expression::Constant(named) => self.constant(self.source.module.constants[named].init),
            Expression::ZeroValue(ty) => self.zero(ty),
            Expression::Compose { ty, ref components } => {
                let parts: Vec<Values> = components.iter().map(|&component| self.values(component)).collect();
                self.compose(ty, &parts)
            }
            Expression::Splat { size, value } => smallvec![self.values(value)[0]; size as usize],
            Expression::Swizzle { size, vector, pattern } => {
                let lanes = self.values(vector);
                pattern[..size as usize].iter().map(|&lane| lanes[lane as usize]).collect()
            }
            Expression::Access { base, index } => self.access(base, Index::Computed(index), result),
            Expression::AccessIndex { base, index } => self.access(base, Index::Fixed(index), result),
            Expression::FunctionArgument(index) => self.arguments[index as usize].clone(),
            Expression::LocalVariable(local) => smallvec![self.locals[local.index()]],
            Expression::GlobalVariable(variable) => self.global_variable(variable, result),
            Expression::Load { pointer } => {
                let address = self.values(pointer)[0];
                self.load(address, &self.pointee(pointer))
            }
            Expression::ArrayLength(pointer) => {
                let (values, array) = (self.values(pointer), self.pointee(pointer));
                smallvec![self.array_length(&values, array.inner_with(&self.source.module.types))]
            }
            Expression::Unary { op, expr } => self.unary(op, expr),
            Expression::Binary { op, left, right } => self.binary(op, left, right),
            Expression::As { expr, target } => self.convert(expr, target),
            Expression::Bitcast { expr, .. } => {
                let lanes = self.values(expr);
                self.builder.reinterpret(&lanes, self.shape_of(expression).lane_type())
            }
            Expression::Select { condition, accept, reject } => {
                let operands = [condition, accept, reject].map(|operand| self.values(operand));
                self.each_lane(&operands, |this, [condition, a, b, _]| this.builder.select(condition, a, b))
            }
            Expression::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let op = if fun == RelationalFunction::All { BinaryOp::And } else { BinaryOp::Or };
                self.values(argument).into_iter().reduce(|a, b| self.builder.binary(op, a, b)).into_iter().collect()
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let operands: Vec<Values> =
                    [Some(arg), arg1, arg2, arg3].into_iter().flatten().map(|it| self.values(it)).collect();
                self.math(fun, self.shape_of(arg), &operands, result)
            }
            ref other => self.texture_expression(other).unwrap_or_else(|| self.unsupported("this operation", result)),
        }
    }

    fn global_variable(&mut self, variable: Handle<naga::GlobalVariable>, pointer: &TypeResolution) -> Values {
        if let Some(&id) = self.output.workgroup_variables.get(&variable) {
            return smallvec![self.builder.global_address(id, AddressSpace::Local)];
        }
        // If a function takes a variable's address and never uses that pointer, naga does not list the variable as used.
        self.globals.get(&variable).cloned().unwrap_or_else(|| {
            let types = super::function::ir_types(self.source, pointer.inner_with(&self.source.module.types));
            types.into_iter().map(|ty| self.builder.function.undefined(ty)).collect()
        })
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
