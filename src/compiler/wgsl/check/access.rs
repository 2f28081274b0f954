//! Memory and composites: loads, assignments, pointers, indices, members and swizzles.

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::wgsl::report::{Fact, suggest};
use crate::wgsl::syntax::{Expr, Name};
use crate::wgsl::tree::{BinaryOp, ExprId, ExprKind, LocalKind, StatementKind};
use crate::wgsl::types::{Facts, Scalar, Type, TypeId, View};
use crate::wgsl::value::Value;
use crate::wgsl::words::{Access, AddressSpace, Feature};

impl<'a> Checker<'a> {
    fn reference(&self, id: ExprId) -> Option<View> {
        if let Type::Reference(view) = self.get(self.type_of(id)) { Some(view) } else { None }
    }

    /// The value behind a reference. Any other expression is its own value.
    pub(super) fn load(&mut self, id: ExprId) -> Option<ExprId> {
        let (Some(View { store, .. }), span) = (self.reference(id), self.span_of(id)) else { return Some(id) };
        let kind = match self.module[id].kind {
            ExprKind::Swizzle(vector, picked) => ExprKind::Swizzle(self.load(vector)?, picked),
            ExprKind::Index(base, index) if matches!(self.module[base].kind, ExprKind::Swizzle(..)) => {
                ExprKind::Index(self.load(base)?, index)
            }
            _ => {
                self.check_whole(store, "read", span)?;
                self.note_access(id, true, false);
                ExprKind::Load(id)
            }
        };
        self.add(kind, store, span)
    }

    /// Checks that memory of this type can be read or written at once.
    fn check_whole(&mut self, store: TypeId, verb: &str, span: Span) -> Option<()> {
        let hint = match self.get(store) {
            Type::Atomic(_) => "use `atomicLoad(&x)`, `atomicStore(&x, value)` or another atomic function",
            _ if self.holds(store, (Facts::NOT_A_PART | Facts::ATOMIC) & !Facts::HANDLE) => {
                "use a part of it, or its address"
            }
            _ => return Some(()),
        };
        self.fail_with_hint(span, &format!("{} cannot be {verb} as a value", self.name(store)), hint)
    }

    pub(super) fn address_of(&mut self, operand: ExprId, span: Span) -> Option<ExprId> {
        let Some(view) = self.reference(operand) else { return self.not_memory(operand, "has no address") };
        let in_vector = |base| matches!(self.get(self.store_type(base)), Type::Vector(..));
        match self.module[operand].kind {
            _ if view.space == AddressSpace::Handle => {
                self.fail(span, "a texture or sampler has no address: pass it as it is")
            }
            ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) if in_vector(base) => {
                self.fail(span, "a vector's component has no address")
            }
            _ => {
                let ty = self.id(Type::Pointer(view));
                self.add(ExprKind::AddressOf(operand), ty, span)
            }
        }
    }

    pub(super) fn deref(&mut self, pointer: ExprId, span: Span) -> Option<ExprId> {
        let Type::Pointer(view) = self.get(self.type_of(pointer)) else {
            return self.fail(span, &format!("'*' needs a pointer, but this is {}", self.name(self.type_of(pointer))));
        };
        let ty = self.id(Type::Reference(view));
        self.add(ExprKind::Deref(pointer), ty, span)
    }

    fn store_type(&self, id: ExprId) -> TypeId {
        self.reference(id).map_or(self.type_of(id), |view| view.store)
    }

    /// `p.x` and `p[i]` see through a pointer.
    fn composite(&mut self, base: ExprId) -> Option<ExprId> {
        if !matches!(self.get(self.type_of(base)), Type::Pointer(_)) {
            return Some(base);
        }
        self.uses(Feature::PointerCompositeAccess, self.span_of(base));
        self.deref(base, self.span_of(base))
    }

    /// Adds `kind`, a part of `base` with type `part`. It is a reference if `base` is.
    fn part(&mut self, kind: ExprKind, base: ExprId, part: TypeId, span: Span) -> Option<ExprId> {
        let ty = self.reference(base).map_or(part, |view| self.id(Type::Reference(View { store: part, ..view })));
        self.add(kind, ty, span)
    }

    #[inline(never)]
    pub(super) fn index(&mut self, base: ExprId, index: ExprId, span: Span) -> Option<ExprId> {
        let (mut base, index_type) = (self.composite(base)?, self.type_of(index));
        if !matches!(self.get(index_type), Type::Scalar(scalar) if scalar.is_integer()) {
            return self
                .fail(self.span_of(index), &format!("an index must be an i32 or u32, not {}", self.name(index_type)));
        }
        let index = self.concrete(index)?;
        if !self.are_constant(&[index]) {
            base = self.concrete(base)?;
        }
        match self.module.types.element(self.store_type(base)) {
            Some((element, _)) => self.part(ExprKind::Index(base, index), base, element, span),
            None => self.fail(self.span_of(base), &format!("{} cannot be indexed", self.name(self.type_of(base)))),
        }
    }

    #[inline(never)]
    pub(super) fn member(&mut self, base: ExprId, name: Name, span: Span) -> Option<ExprId> {
        let base = self.composite(base)?;
        let ty = self.store_type(base);
        self.report.note(name.span, Fact::MemberOf(ty));
        if let Type::Vector(scalar, size) = self.get(ty) {
            return self.swizzle(base, (scalar, size), name, span);
        }
        if let Some(index) = self.module.types.member_named(ty, name.text) {
            return self.part(ExprKind::Member(base, index), base, self.module.types.part(ty, index as usize), span);
        }
        let mut error = Diagnostic::error(name.span, format!("{} has no member '{}'", self.name(ty), name.text));
        if self.holds(ty, Facts::RUNTIME_SIZED) && name.text.starts_with("len") {
            error = error.with_hint("use `arrayLength(&array)`");
        }
        let members = self.module.types.members(ty);
        self.report.fail(suggest(error, name.text, &mut members.iter().map(|member| member.name.as_str())))
    }

    fn swizzle(&mut self, mut base: ExprId, (scalar, size): (Scalar, u8), name: Name, span: Span) -> Option<ExprId> {
        let sets = ["xyzw", "rgba"].map(|letters| &letters[..size.into()]);
        let read =
            |letters: &str| name.text.chars().map(|it| letters.find(it).map(|at| at as u8)).collect::<Option<Vec<_>>>();
        let Some(lanes) = read(sets[0]).or_else(|| read(sets[1])).filter(|lanes| lanes.len() <= 4) else {
            let message = format!("{} has no member '{}'", self.name(scalar.vector(size)), name.text);
            return self.fail_with_hint(
                name.span,
                &message,
                &format!("use up to four letters of '{}' or of '{}'", sets[0], sets[1]),
            );
        };
        let mut picked = [0; 4];
        picked[..lanes.len()].copy_from_slice(&lanes);
        if let ExprKind::Swizzle(vector, earlier) = self.module[base].kind {
            (base, picked) = (vector, picked.map(|lane| earlier[usize::from(lane)]));
        }
        let kind =
            if lanes.len() == 1 { ExprKind::Member(base, picked[0].into()) } else { ExprKind::Swizzle(base, picked) };
        self.part(kind, base, scalar.vector(lanes.len() as u8), span)
    }

    /// With no `value`, this is `++` or `--`.
    pub(super) fn assign(
        &mut self,
        target: &'a Expr<'a>,
        op: Option<BinaryOp>,
        value: Option<&'a Expr<'a>>,
        span: Span,
    ) -> Option<StatementKind> {
        let (target, value) = (self.expression(target), value.map(|value| self.value(value)));
        let (target, store) = (target?, self.writable(target?)?);
        let value = match value {
            Some(value) => value?,
            None if matches!(self.get(store), Type::Scalar(scalar) if scalar.is_integer()) => {
                self.constant(Value::Int(1), store, span)
            }
            None => return self.fail(span, &format!("'++' and '--' need an i32 or u32, not {}", self.name(store))),
        };
        let Some(op) = op else {
            return Some(StatementKind::Assign { target, op, value: self.coerce(value, store, "this assignment")? });
        };
        let old = self.load(target)?;
        let new = self.binary(op, old, value, span)?;
        self.coerce(new, store, "this assignment")?;
        Some(StatementKind::Assign { target, op: Some(op), value: self.module[new].kind.operands()[1] })
    }

    /// Checks an assignment's target, and gives its store type.
    fn writable(&mut self, target: ExprId) -> Option<TypeId> {
        let span = self.span_of(target);
        let Some(view) = self.reference(target) else { return self.not_memory(target, "cannot be assigned to") };
        if view.access == Access::Read {
            let hint = match view.space {
                AddressSpace::Handle => "write to a storage texture with `textureStore`",
                _ => "declare the variable as var<storage, read_write>",
            };
            return self.fail_with_hint(span, &format!("this {} variable can only be read", view.space.name()), hint);
        }
        self.check_whole(view.store, "written", span)?;
        match self.module[target].kind {
            ExprKind::Swizzle(_, picked) => {
                let picked = &picked[..self.module.types.lanes(view.store)?.1.into()];
                if (1..picked.len()).any(|lane| picked[..lane].contains(&picked[lane])) {
                    return self.fail(span, "this assigns to one component twice");
                }
                self.uses(Feature::SwizzleAssignment, span);
            }
            ExprKind::Index(base, _) if matches!(self.module[base].kind, ExprKind::Swizzle(..)) => {
                self.uses(Feature::SwizzleAssignment, span);
            }
            _ => {}
        }
        self.note_access(target, false, true);
        Some(view.store)
    }

    /// The error for a value where a variable is needed.
    fn not_memory<T>(&mut self, value: ExprId, fault: &str) -> Option<T> {
        let mut whole = value;
        while let ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) =
            self.module[whole].kind
        {
            whole = base;
        }
        let error = Diagnostic::error(self.span_of(value), format!("this is a value, not a variable, so it {fault}"));
        self.report.fail(match self.module[whole].kind {
            _ if matches!(self.get(self.type_of(value)), Type::Pointer(_)) => {
                error.with_hint("reach its variable with `*`")
            }
            ExprKind::Local(id) => {
                let local = &self.body.function[id];
                let (kind, hint) = match local.kind {
                    LocalKind::Parameter => ("parameter", "copy it to a 'var', or make it a pointer"),
                    _ => ("'let'", "declare it with 'var'"),
                };
                error.with_note(local.span, format!("'{}' is a {kind}", local.name)).with_hint(hint)
            }
            _ => error,
        })
    }
}
