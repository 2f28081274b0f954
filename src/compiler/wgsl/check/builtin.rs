//! Calls of built-in functions, and the signatures of those that take pointers, matrices or a type.

use super::Checker;
use crate::source::Span;
use crate::wgsl::builtin::Builtin::{self, *};
use crate::wgsl::eval::view_size;
use crate::wgsl::syntax::Path;
use crate::wgsl::tree::{ExprId, ExprKind, Phase};
use crate::wgsl::types::{Count, Facts, Scalar, Texture, TextureClass, Type, TypeId, View};
use crate::wgsl::value::Value;
use crate::wgsl::words::{AddressSpace, Extension, Feature, Stage};

impl<'a> Checker<'a> {
    pub(super) fn builtin_call(
        &mut self,
        builtin: Builtin,
        path: &'a Path<'a>,
        mut arguments: Vec<ExprId>,
        span: Span,
    ) -> Option<ExprId> {
        let given = match &path.template[..] {
            _ if !matches!(builtin, Bitcast | BufferView | BufferArrayView) => {
                self.no_template(path).map(|()| TypeId::VOID)
            }
            [ty] => self.ty(ty),
            _ => self.fail(path.name.span, &format!("this is written {}<TYPE>(…)", builtin.name())),
        }?;
        self.check_availability(builtin, path.name.span);
        if builtin == SubgroupBallot && arguments.is_empty() {
            self.wgpu_only("subgroupBallot with no argument", span);
            arguments.push(self.constant(Value::Int(1), Scalar::Bool.id(), span));
        }
        if let (TextureGather, &[component, texture, ..]) = (builtin, &arguments[..])
            && matches!(self.get(self.type_of(texture)), Type::Texture(Texture { class: TextureClass::Depth, .. }))
            && self.module.constant(component) == Some(&Value::Int(0))
        {
            self.wgpu_only("component to gather from a depth texture", self.span_of(component));
            arguments.remove(0);
        }
        let ty = match builtin {
            Bitcast => self.bitcast(given, &mut arguments, span),
            BufferView | BufferArrayView | BufferLength => self.buffer_call(builtin, given, &mut arguments, span),
            Determinant | Transpose => self.matrix_call(builtin, &mut arguments, span),
            ArrayLength | WorkgroupUniformLoad => self.pointer_call(builtin, &arguments, span),
            Frexp | Modf => self.resolve(builtin, &mut arguments, span).map(|ty| self.result_struct(builtin, ty)),
            _ if builtin.is_atomic() => self.atomic_call(builtin, &mut arguments, span),
            _ if builtin.is_texture() => self.texture_call(builtin, &mut arguments, span),
            _ => self.resolve(builtin, &mut arguments, span),
        }?;
        if matches!(builtin, SubgroupBroadcast | QuadBroadcast) {
            self.known_by(arguments[1], Phase::Const, "the invocation to broadcast from")?;
        }
        let call = self.add(ExprKind::Builtin(builtin, arguments), ty, span)?;
        self.note_folded_for_firefox(builtin, call);
        if builtin.takes_derivative() || builtin.is_subgroup() {
            self.uniformity.set_severity(call, self.filters[usize::from(builtin.is_subgroup())]);
        }
        Some(call)
    }

    /// Notes the extensions and stages that a call needs.
    fn check_availability(&mut self, builtin: Builtin, span: Span) {
        let name = builtin.name();
        match builtin {
            Dot4U8Packed | Dot4I8Packed => self.uses(Feature::PackedDotProduct, span),
            _ if (Pack4xI8..=Unpack4xU8).contains(&builtin) => self.uses(Feature::PackedDotProduct, span),
            TextureBarrier => self.uses(Feature::ReadWriteStorageTextures, span),
            SubgroupBarrier => self.wgpu_only(name, span),
            _ if builtin.is_wgpu() => self.wgpu_only("atomics on textures", span),
            _ if builtin.is_subgroup() => self.needs(Extension::Subgroups, name, span),
            _ => {}
        }
        if builtin.is_barrier() {
            self.only_in(&[Stage::Compute], name, span);
        } else if builtin.takes_derivative() {
            self.only_in(&[Stage::Fragment], name, span);
        } else if builtin.is_atomic() || builtin.is_subgroup() || builtin == TextureStore {
            self.only_in(&[Stage::Compute, Stage::Fragment], name, span);
        }
    }

    fn bitcast(&mut self, to: TypeId, arguments: &mut [ExprId], span: Span) -> Option<TypeId> {
        let is_numeric = |ty| self.module.types.lanes(ty).filter(|(scalar, _)| *scalar != Scalar::Bool);
        if let (&mut [value], Some((scalar, _))) = (&mut *arguments, is_numeric(to))
            && let Some((from, size)) = is_numeric(self.type_of(value))
        {
            // An abstract integer may be too large for an i32 only if it is to be unsigned.
            let from = if (from, scalar) == (Scalar::AbstractInt, Scalar::U32) { scalar } else { from.concrete() };
            if self.module.types.size(from.vector(size)) == self.module.types.size(to) {
                return self.pass(arguments, &[from.vector(size), to]);
            }
        }
        self.mismatch(
            Bitcast,
            arguments,
            &format!("a number, or a vector of them, of the size of {}", self.name(to)),
            span,
        )
    }

    fn matrix_call(&mut self, builtin: Builtin, arguments: &mut [ExprId], span: Span) -> Option<TypeId> {
        match (arguments.len(), arguments.first().map(|&it| self.get(self.type_of(it))), builtin) {
            (1, Some(Type::Matrix { scalar, columns, rows }), Transpose) => {
                Some(self.id(Type::Matrix { scalar, columns: rows, rows: columns }))
            }
            (1, Some(Type::Matrix { scalar, columns, rows }), _) if columns == rows => Some(scalar.id()),
            _ => self.mismatch(
                builtin,
                arguments,
                if builtin == Transpose { "a matrix" } else { "a square matrix" },
                span,
            ),
        }
    }

    /// What the first argument points to, if there are `count` arguments.
    fn pointee(&self, arguments: &[ExprId], count: usize) -> Option<(View, Type)> {
        let view = self.module.types.view(self.type_of(*arguments.first().filter(|_| arguments.len() == count)?))?;
        Some((view, self.get(view.store)))
    }

    fn pointer_call(&mut self, builtin: Builtin, arguments: &[ExprId], span: Span) -> Option<TypeId> {
        let loaded = match (builtin, self.pointee(arguments, 1)) {
            (ArrayLength, Some((_, Type::Array(_, Count::Runtime)))) => return Some(Scalar::U32.id()),
            (ArrayLength, _) => {
                return self.mismatch(builtin, arguments, "a pointer to an array with no length, as in `&data`", span);
            }
            (_, Some((View { space: AddressSpace::Workgroup, .. }, Type::Atomic(content)))) => content,
            (_, Some((View { space: AddressSpace::Workgroup, store, .. }, _)))
                if !self.holds(store, Facts::NOT_A_VALUE) =>
            {
                store
            }
            _ => {
                return self.mismatch(
                    builtin,
                    arguments,
                    "a pointer to a value in a var<workgroup>, as in `&count`",
                    span,
                );
            }
        };
        self.note_access(arguments[0], true, false);
        Some(loaded)
    }

    fn atomic_call(&mut self, builtin: Builtin, arguments: &mut [ExprId], span: Span) -> Option<TypeId> {
        let (count, takes) = match builtin {
            AtomicLoad => (1, "a pointer to an atomic, as in `&counter`"),
            AtomicCompareExchangeWeak => (3, "a pointer to an atomic<T>, as in `&counter`, and two values of type T"),
            AtomicStoreMin | AtomicStoreMax => (2, "a pointer to an atomic<vec2<u32>>, and a vec2<u32>"),
            _ => (2, "a pointer to an atomic<i32> or atomic<u32>, as in `&counter`, and a value of that type"),
        };
        let applies = |content| match self.get(content) {
            Type::Scalar(Scalar::F32) => builtin <= AtomicSub || builtin == AtomicExchange,
            content => matches!(content, Type::Vector(..)) == (builtin >= AtomicStoreMin),
        };
        let content = match self.pointee(arguments, count) {
            Some((_, Type::Atomic(content))) if applies(content) => content,
            _ => return self.mismatch(builtin, arguments, takes, span),
        };
        for value in &mut arguments[1..] {
            *value = self.coerce(*value, content, builtin.name())?;
        }
        self.note_access(arguments[0], builtin != AtomicStore, builtin != AtomicLoad);
        Some(match builtin {
            AtomicStore | AtomicStoreMin | AtomicStoreMax => TypeId::VOID,
            AtomicCompareExchangeWeak => self.result_struct(builtin, content),
            _ => content,
        })
    }

    fn buffer_call(
        &mut self,
        builtin: Builtin,
        viewed: TypeId,
        arguments: &mut [ExprId],
        span: Span,
    ) -> Option<TypeId> {
        let (count, signature, takes) = match builtin {
            BufferLength => (1, "u", "a pointer to a buffer"),
            BufferView => (2, "k -", "a pointer to a buffer, and an offset"),
            _ => (3, "k k -", "a pointer to a buffer, an offset and a size"),
        };
        let numbers =
            arguments.get(1..).and_then(|it| self.best_fit(super::overloads::Family::Any, signature, it, false));
        let (Some((view, Type::Buffer(_))), Some(types)) = (self.pointee(arguments, count), numbers) else {
            return self.mismatch(builtin, arguments, takes, span);
        };
        let result = self.pass(&mut arguments[1..], &types);
        if builtin == BufferLength {
            return result;
        }
        self.refuse(viewed, (Facts::NOT_A_VALUE | Facts::BOOL) & !Facts::RUNTIME_SIZED, "a view of a buffer", span)
            .and(result)?;
        if builtin == BufferArrayView && !self.holds(viewed, Facts::RUNTIME_SIZED) {
            return self.fail(span, "bufferArrayView needs a type that ends in an array with no length");
        }
        let known = |index| arguments.get(index).and_then(|&it| self.module.constant(it));
        self.note_view(arguments[0], view_size(&self.module.types, viewed, known(1), known(2)));
        Some(self.id(Type::Pointer(View { store: viewed, ..view })))
    }
}
