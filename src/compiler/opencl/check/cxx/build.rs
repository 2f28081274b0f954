//! Small pieces of the typed tree, for the code that C++ implies and the source does not spell.

use std::rc::Rc;

use super::name::functions_among;
use super::scope::Wanted;
use super::{Checked, Cxx, Entity, Operand, Overloads, ScopeId, Ty, Value, error};
use crate::ir::{AddressSpace, Builder, Op, UnrollHint, Values};
use crate::opencl::cxx::syntax::Scalar;
use crate::opencl::tree::*;
use crate::opencl::types::{Qualified, TypeId};
use crate::preprocess::Punct;
use crate::source::Span;

/// An object up to this size may be copied from a temporary, where filling it in place would save that copy.
pub(super) const SMALL_OBJECT_BYTES: u32 = 256;

impl Ty {
    pub const LONG: Ty = Ty::of(Scalar::Long);
    pub const UNSIGNED_LONG: Ty = Ty::of(Scalar::UnsignedLong);
}

impl<'a> Cxx<'a> {
    /// Stands for the value of `source`, within [`Cxx::binding`].
    pub(super) fn bound(&mut self, source: ExprId) -> ExprId {
        self.c.add(ExprKind::Bound(source), self.c.type_of(source), self.c.span(source))
    }

    /// Evaluates `source` once, and then `body`.
    pub(super) fn binding(&mut self, source: ExprId, body: ExprId) -> ExprId {
        self.c.add(ExprKind::Let(source, body), self.c.type_of(body), self.c.span(body))
    }

    /// Evaluates `source`, then the effects that use it, and gives the value of `source`.
    pub(super) fn with_effects(&mut self, source: ExprId, effects: Vec<ExprId>) -> ExprId {
        let last = self.bound(source);
        let body = effects.into_iter().chain([last]).reduce(|first, second| self.after(first, second));
        self.binding(source, body.unwrap_or(last))
    }

    pub(super) fn run_statements(&mut self, statements: Vec<Statement>, value: Option<ExprId>, span: Span) -> ExprId {
        let ty = value.map_or(TypeId::VOID, |value| self.c.type_of(value));
        self.c.add(ExprKind::Statements(statements.into(), value), ty, span)
    }

    pub(super) fn only_if(&mut self, condition: ExprId, effect: ExprId) -> ExprId {
        let span = self.c.span(effect);
        let arms = [condition, self.c.retype(effect, TypeId::VOID), self.nothing(span).id];
        self.c.add(ExprKind::Conditional(arms), TypeId::VOID, span)
    }

    pub(super) fn test(&mut self, operator: Punct, left: ExprId, right: ExprId) -> ExprId {
        let result = self.c.binary(operator, left, right, self.c.span(left));
        self.c.convert_to_bool(result)
    }

    pub(super) fn long(&mut self, value: i64, span: Span) -> ExprId {
        self.c.constant(TypeId::of(Scalar::Long.element()), value as u64, span)
    }

    /// An automatic variable with no name.
    pub(super) fn scratch(&mut self, ty: TypeId, span: Span) -> VariableId {
        let ty = Qualified::from(ty).in_space(AddressSpace::Private);
        self.c.program.add_variable(Variable::new("", ty, Storage::Automatic, span))
    }

    pub(super) fn load(&mut self, variable: VariableId, span: Span) -> ExprId {
        let place = self.c.variable(variable, span);
        self.load_bytes(place)
    }

    pub(super) fn store(&mut self, variable: VariableId, value: ExprId) -> ExprId {
        let place = self.c.variable(variable, self.c.span(value));
        self.store_bytes(place, value)
    }

    /// Unlike [`Cxx::read`], it takes an array whole.
    pub(super) fn load_bytes(&mut self, place: ExprId) -> ExprId {
        self.c.record_read(place);
        self.c.add(ExprKind::Load(place), self.c.type_of(place), self.c.span(place))
    }

    pub(super) fn store_bytes(&mut self, place: ExprId, value: ExprId) -> ExprId {
        self.c.add(ExprKind::Assign(place, value), self.c.type_of(place), self.c.span(value))
    }

    /// The place of some bytes within an object.
    pub(super) fn bytes_at(&mut self, whole: ExprId, offset: u32, ty: TypeId) -> ExprId {
        self.c.add(ExprKind::Member(whole, offset), self.c.program[whole].ty().with_type(ty), self.c.span(whole))
    }

    pub(super) fn zero(&mut self, place: ExprId) -> ExprId {
        let (ty, span) = (self.c.type_of(place), self.c.span(place));
        let (bytes, align) = (self.c.types().size(ty), self.c.types().align(ty));
        if bytes <= SMALL_OBJECT_BYTES {
            let zeros = self.c.temporary(ty.into(), Initializer { values: Vec::new(), has_gaps: true }, span);
            let zeros = self.load_bytes(zeros);
            return self.store_bytes(place, zeros);
        }
        let emit = move |builder: &mut Builder, address: &[crate::ir::Value]| -> Values {
            builder.emit(Op::Zero { bytes, align }, address, &[])
        };
        let address = self.c.address_of(place, span);
        self.c.add(ExprKind::call(Callee::Emitted(Rc::new(emit)), vec![address]), TypeId::VOID, span)
    }

    /// `pointer` moved by a number of bytes that is known at run time.
    pub(super) fn moved_by(&mut self, pointer: ExprId, bytes: ExprId, to: TypeId) -> ExprId {
        let bytes = self.c.index(bytes);
        self.c.add(ExprKind::Binary(Operator::Offset { stride: 1 }, pointer, bytes), to, self.c.span(pointer))
    }

    /// The type and number of the elements of an array of any rank. Anything else counts as one.
    pub(super) fn elements_in(&self, mut ty: Ty) -> (Ty, u32) {
        let mut count = 1u32;
        while let Some((element, length)) = self.as_array(ty) {
            (ty, count) = (element, count.saturating_mul(length.unwrap_or(0)));
        }
        (ty, count)
    }

    /// The element at `index` of those that start at a pointer of any type.
    pub(super) fn nth(&mut self, first: ExprId, element: Ty, index: ExprId) -> Checked<Value> {
        let (span, pointer) = (self.c.span(first), self.pointer_to(element));
        let pointer = self.lower_complete(element, span).and_then(|_| self.lower(pointer, span))?;
        let first = self.c.convert_pointer(first, pointer);
        let address = self.c.offset(first, index, false, span);
        self.dereference(address, element, span)
    }

    /// A loop over the indices from `start` to `end`, which have no effects. `None` if `body` has nothing to do.
    pub(super) fn for_each_index(
        &mut self,
        [start, end]: [ExprId; 2],
        body: &mut dyn FnMut(&mut Self, ExprId) -> Checked<Option<ExprId>>,
    ) -> Checked<Option<ExprId>> {
        let span = self.c.span(end);
        let index = self.scratch(self.c.type_of(end), span);
        let (current, one) = (self.load(index, span), self.long(1, span));
        let Some(effect) = self.apart(|cxx| body(cxx, current).map(|effect| effect.map(|it| cxx.end_effects(it))))?
        else {
            return Ok(None);
        };
        let next = self.c.binary(Punct::Plus, current, one, span);
        let repeated = Loop {
            condition: Some(self.test(Punct::Less, current, end)),
            tests_first: true,
            body: Statement::Expression(effect),
            step: Some(self.store(index, next)),
            unroll: UnrollHint::None,
            exits: LoopExits::default(),
            span,
        };
        let statements = vec![Statement::Expression(self.store(index, start)), Statement::Loop(repeated.into())];
        Ok(Some(self.run_statements(statements, None, span)))
    }

    /// Calls a global function of `language.cuh` or of the library.
    pub(super) fn call_support(&mut self, text: &'a str, arguments: &[Value], span: Span) -> Checked<Value> {
        let name = self.name_at(text, span);
        let candidates = functions_among(self.find_in(ScopeId::GLOBAL, name, Wanted::Anything)?);
        if candidates.is_empty() {
            return Err(error(span, format!("this needs the function '{text}', which is not declared")));
        }
        let arguments = arguments.iter().copied().map(Operand::Value).collect();
        self.call_overloads(&Overloads::new(name, candidates, None), arguments, span)
    }

    /// `std::text`.
    pub(super) fn find_standard(&mut self, text: &'a str, span: Span) -> Checked<Option<Entity<'a>>> {
        match self.find_in(ScopeId::GLOBAL, self.name_at("std", span), Wanted::Scope)?.pop() {
            Some(Entity::Namespace(std)) => Ok(self.find_in(std, self.name_at(text, span), Wanted::Scope)?.pop()),
            _ => Ok(None),
        }
    }
}
