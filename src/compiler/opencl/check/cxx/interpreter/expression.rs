//! The values and places of expressions.

use super::{Interpreter, Run};
use crate::ir::{Conversion, Type, eval};
use crate::opencl::check::constant::apply_binary;
use crate::opencl::tree::*;
use crate::opencl::types::TypeKind;

impl Interpreter<'_, '_> {
    fn place(&mut self, id: ExprId) -> Run {
        let program = self.program;
        self.nested(program[id].span, |own| match program[id].kind {
            ExprKind::Variable(variable) => own.variable(variable),
            ExprKind::CompoundLiteral(variable, ref initializer) => own.declare(variable, Some(initializer)),
            ExprKind::Dereference(pointer) => own.value(pointer),
            ExprKind::Member(whole, offset) => Ok(own.place(whole)?.wrapping_add(offset.into())),
            ExprKind::Element(array, index) => {
                let (start, position) =
                    (own.place(array)?, own.value(index).map(|bits| own.lane(index).sign_extend(bits))?);
                match program.types.kind(program.type_of(array)) {
                    TypeKind::Array(_, Some(length)) if !(0..=length.into()).contains(&position) => {
                        own.refuse(id, "this index is outside the array")
                    }
                    _ => Ok(start.wrapping_add_signed(position.wrapping_mul(own.size(program.type_of(id)) as i64))),
                }
            }
            _ => own.refuse(id, "this is not constant"),
        })
    }

    pub(super) fn value(&mut self, id: ExprId) -> Run {
        let program = self.program;
        self.nested(program[id].span, |own| match program[id].kind {
            ExprKind::Constant(bits) => Ok(bits),
            ExprKind::Load(place) => own.place(place).and_then(|address| own.load(address, place)),
            ExprKind::Address(place) => own.place(place),
            ExprKind::Binary(..) => own.chain(id),
            ExprKind::Conditional([condition, a, b]) => {
                own.value(condition).and_then(|bits| own.value(if bits != 0 { a } else { b }))
            }
            ExprKind::Call(ref callee, ref arguments) if let Callee::Function(function) = **callee => {
                own.call(function, arguments, id)
            }
            _ => own.other_value(id),
        })
    }

    #[inline(never)]
    fn other_value(&mut self, id: ExprId) -> Run {
        match self.program[id].kind {
            ExprKind::Assign(place, source) => {
                let (value, address) = (self.value(source)?, self.place(place)?);
                self.store(address, value, place).map(|()| value)
            }
            ExprKind::Update { place, value, gives_old_value } => {
                let address = self.place(place)?;
                let old = self.load(address, place)?;
                let new = self.with_bound(place, old, value)?;
                self.store(address, new, place).map(|()| if gives_old_value { old } else { new })
            }
            ExprKind::Let(first, body) => self.value(first).and_then(|value| self.with_bound(first, value, body)),
            ExprKind::Bound(source) => {
                Ok(self.bound.iter().rfind(|bound| bound.0 == source).map_or(0, |bound| bound.1))
            }
            ExprKind::Retype(inner)
            | ExprKind::Reinterpret(inner)
            | ExprKind::Convert(Conversion::AddressSpace, inner)
                if self.program.types.vector(self.program.type_of(id)).is_none() =>
            {
                self.value(inner)
            }
            ExprKind::Convert(Conversion::PointerToInteger | Conversion::IntegerToPointer, _) => {
                self.refuse(id, "an address is not a constant number")
            }
            ExprKind::Convert(conversion, inner) => {
                Ok(eval::convert(conversion, self.lane(inner), self.lane(id), self.value(inner)?))
            }
            ExprKind::Unary(op, inner) => Ok(eval::unary(op, self.lane(id), self.value(inner)?)),
            ExprKind::Statements(ref statements, value) if matches!(statements[..], [] | [Statement::Mark(_)]) => {
                value.map_or(Ok(0), |value| self.value(value))
            }
            _ => self.refuse(id, "this is known only when the program runs"),
        }
    }

    fn with_bound(&mut self, source: ExprId, value: u64, body: ExprId) -> Run {
        self.bound.push((source, value));
        let result = self.value(body);
        self.bound.pop();
        result
    }

    #[inline(never)]
    fn chain(&mut self, mut first: ExprId) -> Run {
        let mut links = Vec::new();
        while let ExprKind::Binary(operator, left, right) = self.program[first].kind {
            links.push((first, operator, right));
            first = left;
        }
        self.spend(links.len())?;
        links.into_iter().try_rfold(self.value(first)?, |left, (id, operator, right)| {
            if matches!((operator, left), (Operator::And, 0) | (Operator::Or, 1)) {
                return Ok(left);
            }
            let (value, lane) = (self.value(right)?, self.lane(right));
            match operator {
                Operator::Comma => Ok(value),
                Operator::Offset { stride } => {
                    Ok(left.wrapping_add_signed(lane.sign_extend(value).wrapping_mul(stride.into())))
                }
                Operator::PointerDifference => Ok(left.wrapping_sub(value) & self.lane(id).mask()),
                _ => {
                    let lane = if lane.is_pointer() { Type::I64 } else { lane };
                    apply_binary(operator, lane, self.lane(id), left, value)
                        .map_or_else(|| self.refuse(id, "this divides by zero"), Ok)
                }
            }
        })
    }
}
