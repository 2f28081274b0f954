//! How arguments reach a function. An object that is not trivial is passed as the address of a temporary, and the
//! arguments of C's `...` as the address of a row of 8-byte slots.

use super::call::Manner;
use super::fit::Allowed;
use super::format::Direction;
use super::{Checked, Cxx, InstanceId, Kind, Operand, Ty, Value, error};
use crate::opencl::cxx::syntax::Scalar;
use crate::opencl::tree::{ExprId, Initializer};
use crate::opencl::types::TypeId;
use crate::source::Span;

pub(super) struct Operands {
    pub values: Vec<ExprId>,
    /// What must be evaluated before the call, in this order. `values` then has each as a bound value.
    pub ordered: Vec<ExprId>,
}

impl Operands {
    pub fn new(values: Vec<ExprId>) -> Self {
        Self { values, ordered: Vec::new() }
    }
}

impl<'a> Cxx<'a> {
    /// The type that stands for a parameter or a result in the typed tree.
    pub(super) fn as_passed(&mut self, ty: Ty, span: Span) -> Checked<Ty> {
        Ok(if self.is_trivial(ty, span)? { ty } else { self.pointer_to(ty) })
    }

    pub(super) fn lower_result(&mut self, ty: Ty, span: Span) -> Checked<TypeId> {
        if ty.plain() == Ty::VOID {
            Ok(TypeId::VOID)
        } else {
            self.as_passed(ty, span).and_then(|it| self.lower_complete(it, span))
        }
    }

    pub(super) fn pass_argument(&mut self, argument: Operand<'a>, ty: Ty, allowed: Allowed) -> Checked<ExprId> {
        let value = self.pass(argument, ty, allowed)?;
        if self.is_trivial(ty, self.c.span(value))? { Ok(value) } else { self.address(Value::prvalue(value, ty)) }
    }

    pub(super) fn pass_arguments(
        &mut self,
        id: InstanceId,
        object: Option<Value>,
        arguments: Vec<Operand<'a>>,
        manner: Manner,
        span: Span,
    ) -> Checked<Operands> {
        let (parameters, mut operands) = (self[id].parameters.clone(), Operands::new(Vec::new()));
        if let Some(ty) = self[id].object {
            let missing = || error(span, format!("the member function '{}' needs an object", self.function_name(id)));
            let object = object.ok_or_else(missing)?;
            operands.values.push(self.as_base(object, ty).and_then(|part| self.address(part))?);
        }
        let (signature, mut arguments) = (&self[id].declared.syntax.signature, arguments.into_iter());
        for (index, &ty) in parameters.iter().enumerate() {
            let (first, written) = (self.c.program.expressions.len(), &signature.parameters);
            let follows_pack = written.iter().take(index + 1).any(|parameter| parameter.pack.is_some());
            let at = if follows_pack { (written.len() + index).checked_sub(parameters.len()) } else { Some(index) };
            let default = at.and_then(|at| written.get(at)?.default.as_ref());
            let argument = match (arguments.next(), default) {
                (Some(argument), _) => argument,
                (None, Some(default)) => self.within(self[id].bindings, |cxx| cxx.operand(default))?,
                (None, None) => return Err(error(span, format!("too few arguments to '{}'", self.function_name(id)))),
            };
            operands.values.push(self.pass_argument(argument, ty, Allowed::Implicit)?);
            self.move_toolkit_spans(first, span);
        }
        let (named, is_variadic) = (operands.values.len(), signature.is_variadic && self.will_run());
        let mut unnamed = Vec::new();
        for argument in arguments.filter(|_| is_variadic) {
            let value = self.as_value(argument)?;
            unnamed.push(value);
            operands.values.push(self.slot(value)?);
        }
        let name = self[id].name().text;
        let direction = if name.ends_with("scanf") { Direction::Scan } else { Direction::Print };
        let takes_format = direction == Direction::Scan || name.ends_with("printf");
        if is_variadic && takes_format && self.is_toolkit(self[id].name().span) {
            self.check_format(operands.values[named - 1], &unnamed, direction);
        }
        if !manner.is_in_order && !matches!(name, "<<" | ">>" | "[]" | "&&" | "||" | ",") {
            let is_operator =
                name.starts_with(|first: char| first.is_ascii_punctuation() && !matches!(first, '_' | '('));
            self.order_as_gcc(&mut operands, usize::from(self[id].object.is_some() && !is_operator));
        }
        if is_variadic {
            let slots = operands.values.split_off(named);
            operands.values.push(self.row_of(Ty::LONG, slots, span)?);
        }
        Ok(operands)
    }

    /// C++ leaves the order open, but programs such as `Point(rand(), rand())` show it. g++, which is nvcc's host compiler,
    /// evaluates the first `leading` operands, and then the others from the right.
    pub(super) fn order_as_gcc(&mut self, operands: &mut Operands, leading: usize) {
        let (program, count) = (&self.c.program, operands.values.len());
        let mut order: Vec<_> = (0..leading).chain((leading..count).rev()).collect();
        order.retain(|&index| program.constant(operands.values[index]).is_none());
        if self.is_host_pass() && !order.is_sorted() && operands.values.iter().any(|&id| program[id].has_effects()) {
            for index in order {
                operands.ordered.push(operands.values[index]);
                operands.values[index] = self.bound(operands.values[index]);
            }
        }
    }

    /// An argument of `...`, widened to 8 bytes.
    fn slot(&mut self, value: Value) -> Checked<ExprId> {
        let (ty, span) = (self.decayed(value.ty), self.span(value));
        match (self.representation(ty), self.kind(ty)) {
            (Some(scalar), _) => self.convert(value, if scalar.is_float() { Ty::of(Scalar::Double) } else { Ty::LONG }),
            (_, Kind::Class(_) | Kind::Void) => {
                Err(error(span, format!("a value of type {} cannot be passed through '...'", self.describe(ty))))
            }
            _ => Ok(self.read(value)?.id),
        }
    }

    /// The address of a temporary array of values that take 8 bytes each.
    pub(super) fn row_of(&mut self, element: Ty, values: Vec<ExprId>, span: Span) -> Checked<ExprId> {
        let ty = self.array_of(element, Some(values.len().max(1) as u32));
        let parts = Initializer { has_gaps: values.is_empty(), values: (0..).step_by(8).zip(values).collect() };
        self.filled(ty, parts, span).and_then(|row| self.address(Value::prvalue(row, ty)))
    }
}
