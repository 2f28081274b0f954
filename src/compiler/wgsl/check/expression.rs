//! Expressions: names, and the one place where an operation is added to the tree and folded.

use super::Checker;
use super::names::{Global, Meaning};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::wgsl::eval::{Operand, check_operands, evaluate};
use crate::wgsl::syntax::{self, ExprKind as Syntax, Path};
use crate::wgsl::tree::{Expr, ExprId, ExprKind, LocalKind, Phase, VariableId};
use crate::wgsl::types::{Count, TextureClass, Type, TypeId, View};
use crate::wgsl::value::Value;
use crate::wgsl::words::{Access, AddressSpace, Stage};

impl<'a> Checker<'a> {
    /// It may be a reference.
    pub(super) fn expression(&mut self, expr: &'a syntax::Expr<'a>) -> Option<ExprId> {
        let span = expr.span;
        match &expr.kind {
            Syntax::Literal(scalar, value) => {
                self.spells(*scalar, span);
                Some(self.constant((**value).clone(), scalar.id(), span))
            }
            Syntax::Path(path) => self.named(path, span),
            Syntax::Call(path, arguments) => self.call_for_value(path, arguments, span),
            Syntax::Index(base, index) => {
                let (base, index) = (self.expression(base), self.value(index));
                self.index(base?, index?, span)
            }
            Syntax::Member(base, name) => self.expression(base).and_then(|base| self.member(base, *name, span)),
            Syntax::Unary(op, operand) => self.value(operand).and_then(|operand| self.unary(*op, operand, span)),
            Syntax::AddressOf(operand) => self.expression(operand).and_then(|operand| self.address_of(operand, span)),
            Syntax::Deref(operand) => self.value(operand).and_then(|operand| self.deref(operand, span)),
            Syntax::Binary(op, left, right) if op.short_circuits() => self.short_circuit(*op, left, right, span),
            Syntax::Binary(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.binary(*op, left?, right?, span)
            }
        }
    }

    /// It is never a reference.
    pub(super) fn value(&mut self, expr: &'a syntax::Expr<'a>) -> Option<ExprId> {
        let id = self.expression(expr)?;
        self.load(id)
    }

    pub(super) fn value_of_type(&mut self, expr: &'a syntax::Expr<'a>, ty: TypeId, what: &str) -> Option<ExprId> {
        let value = self.value(expr)?;
        self.coerce(value, ty, what)
    }

    #[inline(never)]
    fn named(&mut self, path: &Path<'a>, span: Span) -> Option<ExprId> {
        let constant = match self.meaning(path)? {
            Meaning::Local(id) => {
                self.check_not_skipped(id, span);
                let local = &self.body.function[id];
                let view = View { space: AddressSpace::Function, store: local.ty, access: Access::ReadWrite };
                let ty = match local.kind {
                    LocalKind::Const => return self.copy_constant(local.initializer?, span),
                    LocalKind::Var => self.id(Type::Reference(view)),
                    _ => local.ty,
                };
                return self.add(ExprKind::Local(id), ty, span);
            }
            Meaning::Global(Global::Const(index)) => self.module.constants[index].initializer?,
            Meaning::Global(Global::Override(id)) => return self.add(ExprKind::Override(id), self.module[id].ty, span),
            Meaning::Global(Global::Variable(id)) => return self.variable_use(id, span),
            other => return self.misused(path, other, "a value"),
        };
        self.copy_constant(constant, span)
    }

    fn copy_constant(&mut self, constant: ExprId, span: Span) -> Option<ExprId> {
        Some(self.constant(self.module.constant(constant)?.clone(), self.type_of(constant), span))
    }

    fn variable_use(&mut self, id: VariableId, span: Span) -> Option<ExprId> {
        let variable = &self.module[id];
        let view = View { space: variable.space, store: variable.ty, access: variable.access };
        let access = match self.get(view.store) {
            Type::Texture(texture) if let TextureClass::Storage(_, access) = texture.class => access,
            _ => view.access,
        };
        if view.space == AddressSpace::Workgroup {
            self.only_in(&[Stage::Compute], "a var<workgroup>", span);
        } else if view.space != AddressSpace::Private && access != Access::Read {
            self.only_in(&[Stage::Compute, Stage::Fragment], "a resource that can be written", span);
        }
        self.body.function.variables.push(id);
        let ty = self.id(Type::Reference(view));
        self.add(ExprKind::Variable(id), ty, span)
    }

    /// Checks that `what`, which is `value`, is known by phase `latest`.
    pub(super) fn known_by(&mut self, value: ExprId, latest: Phase, what: &str) -> Option<()> {
        if latest != Phase::Runtime {
            self.note_constant_for_firefox(value);
        }
        let is_late = |id: &ExprId| self.module[*id].phase > latest;
        let late_operand = |id: &ExprId| self.module[*id].kind.operands().into_iter().find(is_late);
        let Some(cause) = std::iter::successors(Some(value).filter(is_late), late_operand).last() else {
            return Some(());
        };
        let needed = if latest == Phase::Const { "a constant" } else { "a constant or an override" };
        let why = match self.module[cause].kind {
            ExprKind::Override(_) => "an override has no value until the pipeline is made",
            ExprKind::Local(id) if self.body.function[id].kind == LocalKind::Let => {
                "a 'let' has no value until the shader runs: declare it with 'const'"
            }
            _ => "this has no value until the shader runs",
        };
        self.report.fail(Diagnostic::error(self.span_of(cause), format!("{what} must be {needed}")).with_hint(why))
    }

    fn push(&mut self, expr: Expr) -> ExprId {
        self.module.expressions.push(expr);
        ExprId(self.module.expressions.len() as u32 - 1)
    }

    pub(super) fn constant(&mut self, value: Value, ty: TypeId, span: Span) -> ExprId {
        self.push(Expr { kind: ExprKind::Constant(value), ty, span, phase: Phase::Const })
    }

    pub(super) fn are_constant(&self, operands: &[ExprId]) -> bool {
        operands.iter().all(|&operand| self.module[operand].phase == Phase::Const)
    }

    /// Adds an operation whose operands have the right types. If they are constants, it adds the result instead.
    pub(super) fn add(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> Option<ExprId> {
        let (module, operands) = (&self.module, kind.operands());
        let earliest = match kind {
            ExprKind::Override(_) => Phase::Override,
            ExprKind::Variable(_) | ExprKind::Local(_) | ExprKind::Call(..) => Phase::Runtime,
            ExprKind::Builtin(builtin, _) if !builtin.is_const() => Phase::Runtime,
            _ => Phase::Const,
        };
        let phase = operands.iter().fold(earliest, |phase, &operand| phase.max(module[operand].phase));
        let expr = Expr { kind, ty, span, phase };
        let checked = check_operands(module, &expr, &|id| module.constant(id), &Count::fixed);
        if phase != Phase::Const && (checked.is_ok() || self.is_unevaluated) {
            self.note_let_for_firefox(&expr);
            return Some(self.push(expr));
        }
        let operand = |&id: &ExprId| Some(Operand { ty: module[id].ty, value: module.constant(id)? });
        let known: Vec<_> = operands.iter().filter_map(operand).collect();
        let outcome = checked.and_then(|()| evaluate(&module.types, &expr, &known));
        self.folded(outcome, ty, span)
    }

    pub(super) fn folded(&mut self, outcome: Result<Value, String>, ty: TypeId, span: Span) -> Option<ExprId> {
        let value = match outcome {
            Ok(value) => value,
            Err(_) if self.is_unevaluated => {
                if self.body.depth > 0 {
                    self.report.firefox(span, "works this out although '&&' or '||' skips it, and finds an error");
                }
                self.zero(ty)
            }
            Err(message) => return self.fail(span, &message),
        };
        Some(self.constant(value, ty, span))
    }
}
