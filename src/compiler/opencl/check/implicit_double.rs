//! Follows *implicit doubles*: the expressions that are doubles only because a constant has no `f`, such as `0.5`,
//! `x * 0.5` and `sqrt(2.0)` for a float `x`.
//!
//! `demote` rebuilds one as a float where a double would be an error, and `float_suffix` says how to write it as one.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Checker;
use crate::builtins::Element;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::UnaryOp;
use crate::opencl::tree::{Callee, ExprId, ExprKind, Operator};
use crate::opencl::types::TypeId;
use crate::source::Span;

pub(super) type Expressions = SmallVec<[ExprId; 3]>;

#[derive(Default)]
pub(super) struct ImplicitDoubles {
    pub origins: FxHashMap<ExprId, Origin>,
    /// The places where an implicit double turns into another type, as in `y = x * 0.1` or `x < 0.1`.
    pub consumed: Vec<Consumer>,
    /// The implicit doubles that were rebuilt as floats, each with its warning, which has no fix yet.
    pub demoted: Vec<(Expressions, Diagnostic)>,
    /// Where the constants that were cast to `double` stand.
    pub cast_constants: Vec<Span>,
    /// Whether the program has so far written `double`, `convert_double` or the like.
    is_named: bool,
}

pub(super) struct Consumer {
    pub id: ExprId,
    pub operands: Expressions,
    /// Whether it was computed at once, and so costs nothing to run.
    pub is_folded: bool,
}

/// How an implicit double was made, which the tree forgets when it folds constants.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// With the value that it has as a float.
    Constant(f32),
    /// Converted from another type, to meet a double.
    Widened(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(Operator, ExprId, ExprId),
    /// The expression was not folded, so its [`ExprKind`] still says how it was made.
    Unfolded,
}

impl Checker<'_> {
    pub fn is_double(&self, ty: TypeId) -> bool {
        matches!(self.types().numeric(ty), Some((Element::Double, _)))
    }

    pub(super) fn is_implicit_double(&self, id: ExprId) -> bool {
        self.doubles.origins.contains_key(&id)
    }

    /// For a constant that the source spells out. It does nothing unless that is a double.
    pub fn note_double_constant(&mut self, id: ExprId, as_float: impl FnOnce() -> f32) {
        let target = self.dialect.target;
        if (target.demotes_double_constants || target.has_software_doubles) && self.is_double(self.type_of(id)) {
            self.doubles.origins.insert(id, Origin::Constant(as_float()));
        }
    }

    /// For a double that the program asks for by name.
    pub fn note_named_double(&mut self, span: Span) {
        if !std::mem::replace(&mut self.doubles.is_named, true) && self.dialect.target.has_software_doubles {
            let message = "on this device 'double' is software: exact, but far slower than 'float'";
            self.report(Diagnostic::new(Severity::Note, span, message));
        }
    }

    /// For the result of a cast, as in `(double)x`. Until `double` is named, the cast can only be to a `typeof`.
    pub(super) fn make_explicit(&mut self, id: ExprId) {
        if !self.doubles.is_named {
            return;
        }
        if let Some(Origin::Constant(_)) = self.doubles.origins.remove(&id) {
            self.doubles.cast_constants.push(self.span(id));
        }
    }

    /// Looks at the expression that is about to be added.
    pub(super) fn follow_implicit_doubles(&mut self, kind: &ExprKind, ty: TypeId, is_folded: bool) {
        let id = ExprId(self.program.expressions.len() as u32);
        let gives_double = self.is_double(ty);
        if !gives_double && self.doubles.origins.is_empty() {
            return;
        }
        let operands = self.double_operands(kind);
        let are_implicit = !operands.is_empty() && operands.iter().all(|&operand| self.is_implicit_double(operand));
        let is_scalar = self.types().arithmetic(ty).is_some();
        let builtin = if let Some(Callee::Builtin(signature)) = kind.callee() { Some(signature) } else { None };
        let origin = match *kind {
            ExprKind::Call(..) if builtin.is_none() => return,
            ExprKind::Convert(..) | ExprKind::Binary(Operator::Compare { .. }, ..) | ExprKind::Call(..)
                if !gives_double && are_implicit =>
            {
                return self.doubles.consumed.push(Consumer { id, operands, is_folded });
            }
            _ if !gives_double => return,
            ExprKind::Call(_, ref arguments) if builtin.is_some_and(|it| it.name.starts_with("convert_")) => {
                return self.note_named_double(self.span(arguments[0]));
            }
            ExprKind::Reinterpret(operand) => return self.note_named_double(self.span(operand)),
            _ if !is_scalar => return,
            ExprKind::Convert(_, operand) => Origin::Widened(operand),
            // With `double` not yet named, a variable can only have got that type from `typeof`. A `const` one is read
            // as a constant.
            ExprKind::Load(_) | ExprKind::Constant(_) | ExprKind::Assign(..) | ExprKind::Update { .. }
                if !self.doubles.is_named =>
            {
                Origin::Unfolded
            }
            ExprKind::Bound(source) if self.is_implicit_double(source) => Origin::Unfolded,
            _ if !are_implicit => return,
            ExprKind::Unary(op, operand) => Origin::Unary(op, operand),
            ExprKind::Binary(operator, left, right) => Origin::Binary(operator, left, right),
            ExprKind::Conditional(_) | ExprKind::Let(..) | ExprKind::Statements(..) | ExprKind::Call(..) => {
                Origin::Unfolded
            }
            _ => return,
        };
        if self.dialect.target.demotes_double_constants || self.dialect.target.has_software_doubles {
            self.doubles.origins.insert(id, origin);
        }
    }

    /// The operands that are doubles or point to them, except those whose value is dropped.
    fn double_operands(&self, kind: &ExprKind) -> Expressions {
        let mut operands = Expressions::new();
        match *kind {
            ExprKind::Binary(Operator::Comma, _, last) | ExprKind::Let(_, last) => operands.push(last),
            _ => kind.for_each_operand(|operand| operands.push(operand)),
        }
        operands.retain(|&mut operand| {
            let ty = self.type_of(operand);
            match self.types().pointee(ty) {
                // Until `double` is named, a pointer to one comes only from `typeof`, or from the choice of an overload.
                Some(pointee) => self.doubles.is_named && self.is_double(pointee.ty),
                None => self.is_double(ty),
            }
        });
        operands
    }

    /// The implicit doubles among `roots` and within them, each after its operands. This does not recurse, since a sum
    /// can be of any length.
    pub(super) fn parts_of(&self, roots: &[ExprId]) -> Vec<(ExprId, Origin)> {
        let mut pending = BinaryHeap::from_iter(roots.iter().map(|root| root.0));
        let mut parts = Vec::new();
        while let Some(id) = pending.pop().map(ExprId) {
            // An operand that two expressions share is taken once.
            if pending.peek() == Some(&id.0) {
                continue;
            }
            let Some(&origin) = self.doubles.origins.get(&id) else { continue };
            let operands: Expressions = match origin {
                Origin::Constant(_) | Origin::Widened(_) => smallvec![],
                Origin::Unary(_, operand) | Origin::Binary(Operator::Comma, _, operand) => smallvec![operand],
                Origin::Binary(_, left, right) => smallvec![left, right],
                Origin::Unfolded => self.double_operands(&self.program[id].kind),
            };
            pending.extend(operands.iter().map(|operand| operand.0));
            parts.push((id, origin));
        }
        parts.reverse();
        parts
    }

    /// The constants within `roots`, in the order of the source.
    pub(super) fn constants_of(&self, roots: &[ExprId]) -> Vec<ExprId> {
        let constants = self.parts_of(roots).into_iter().filter(|(_, origin)| matches!(origin, Origin::Constant(_)));
        constants.map(|(id, _)| id).collect()
    }
}
