//! Type specifiers, and which types each address space can hold.

use super::Checker;
use super::names::{Generator, Global, Meaning};
use crate::source::Span;
use crate::wgsl::limits::{MAX_ARRAY_COUNT, MAX_TYPE_DEPTH};
use crate::wgsl::syntax::{Expr, ExprKind, Path};
use crate::wgsl::tree::{self, Phase};
use crate::wgsl::types::{Count, Facts, Scalar, Texture, TextureClass, Type, TypeId, View};
use crate::wgsl::words::{Access, AddressSpace, Dimension, Extension, Feature, TexelFormat};

/// Why a type is refused, by what it holds. The first that applies is given.
const REASONS: [(u16, &str); 10] = [
    (Facts::UNSTORABLE, "a pointer can only be a 'let' or a parameter"),
    (Facts::HANDLE, "a texture or sampler is declared outside functions, as `var NAME: TYPE` with no address space"),
    (Facts::BUFFER, "a buffer can only be the type of a storage, uniform or workgroup variable"),
    (Facts::RUNTIME_SIZED, "an array with no length can only be a var<storage>, or the last member of one"),
    (Facts::OVERRIDE_SIZED, "an array whose length is an override can only be a var<workgroup>"),
    (Facts::WIDE_ATOMIC, "atomic<vec2<u32>> can only be in a var<storage, read_write>"),
    (Facts::ATOMIC, "atomics can only be in a var<workgroup> or a var<storage, read_write>"),
    (Facts::BOOL, "a bool has no layout that the host shares: use a u32"),
    (Facts::ARRAY, "immediates cannot hold arrays"),
    (Facts::LONG_ARRAY, "outside var<storage>, an array has at most 65535 elements"),
];
const _: () = assert!(MAX_ARRAY_COUNT == 65535);

impl<'a> Checker<'a> {
    pub(super) fn ty(&mut self, expr: &'a Expr<'a>) -> Option<TypeId> {
        let ExprKind::Path(path) = &expr.kind else { return self.fail(expr.span, "a type is needed here") };
        match self.meaning(path)? {
            Meaning::Global(Global::Type(ty)) => Some(ty),
            Meaning::Generator(generator) => self.generate(generator, path),
            other => self.misused(path, other, "a type"),
        }
    }

    /// Refuses `ty` as the type of `what` if it holds any of `refused`.
    pub(super) fn refuse(&mut self, ty: TypeId, refused: u16, what: &str, span: Span) -> Option<()> {
        match REASONS.iter().find(|(fact, _)| self.holds(ty, fact & refused)) {
            Some((_, why)) => self.fail_with_hint(span, &format!("{what} cannot have type {}", self.name(ty)), why),
            None => Some(()),
        }
    }

    /// Checks a variable's or pointer's store type. Only a pointer can see a runtime-sized view of any buffer.
    pub(super) fn check_store(&mut self, view: View, is_pointer: bool, span: Span) -> Option<()> {
        let viewed = if is_pointer { 0 } else { Facts::RUNTIME_SIZED };
        let refused = match view.space {
            AddressSpace::Handle => return Some(()),
            AddressSpace::Function | AddressSpace::Private => Facts::NOT_A_VALUE | Facts::LONG_ARRAY,
            AddressSpace::Immediate => Facts::NOT_A_VALUE | Facts::BOOL | Facts::ARRAY,
            AddressSpace::Workgroup => viewed | Facts::WIDE_ATOMIC | Facts::LONG_ARRAY,
            AddressSpace::Uniform => viewed | Facts::OVERRIDE_SIZED | Facts::BOOL | Facts::ATOMIC | Facts::LONG_ARRAY,
            AddressSpace::Storage if view.access == Access::Read => Facts::OVERRIDE_SIZED | Facts::BOOL | Facts::ATOMIC,
            AddressSpace::Storage => Facts::OVERRIDE_SIZED | Facts::BOOL,
        };
        let what = format!("{} {} memory", if is_pointer { "what is in" } else { "a variable in" }, view.space.name());
        self.refuse(view.store, refused | Facts::HANDLE | Facts::UNSTORABLE, &what, span)?;
        if view.space == AddressSpace::Uniform && self.holds(view.store, Facts::TIGHT_LAYOUT) {
            self.uses(Feature::UniformBufferStandardLayout, span);
        }
        Some(())
    }

    pub(super) fn space_and_access(
        &mut self,
        space: &Expr<'a>,
        access: Option<&Expr<'a>>,
    ) -> Option<(AddressSpace, Access)> {
        let space = match &space.kind {
            ExprKind::Path(path) if path.name.text == "push_constant" => {
                self.wgpu_only("'push_constant', which is now 'immediate'", space.span);
                AddressSpace::Immediate
            }
            _ => {
                let spelt = &AddressSpace::NAMES[..AddressSpace::Handle as usize];
                let known = AddressSpace::ALL[self.enumerant(space, "an address space", spelt)?];
                if known == AddressSpace::Immediate {
                    self.uses(Feature::ImmediateAddressSpace, space.span);
                }
                known
            }
        };
        let access = match access {
            None if space <= AddressSpace::Workgroup => Access::ReadWrite,
            None => Access::Read,
            Some(access) if space != AddressSpace::Storage => {
                return self.fail(access.span, "only the storage address space takes an access mode");
            }
            Some(access) => {
                let index = self.enumerant(access, "an access mode of buffers", &["read", "read_write"])?;
                [Access::Read, Access::ReadWrite][index]
            }
        };
        Some((space, access))
    }

    pub(super) fn generate(&mut self, generator: Generator, path: &'a Path<'a>) -> Option<TypeId> {
        let (arguments, span) = (&path.template[..], path.name.span);
        let (counts, form) = match generator {
            Generator::Complete(ty) => {
                self.no_template(path)?;
                let ty = self.id(ty);
                self.spells(self.module.types.scalar(ty).unwrap_or(Scalar::Bool), span);
                return Some(ty);
            }
            Generator::Array | Generator::BindingArray => (1..=2, "TYPE, LENGTH"),
            Generator::Pointer => (2..=3, "ADDRESS_SPACE, TYPE"),
            Generator::Buffer => (0..=1, "BYTES"),
            Generator::Storage(_) => (2..=2, "FORMAT, ACCESS"),
            _ => (1..=1, "TYPE"),
        };
        if !counts.contains(&arguments.len()) {
            return self.fail(span, &format!("this type is written {}<{form}>", path.name.text));
        }
        let is_channel = |scalar| matches!(scalar, Scalar::F32 | Scalar::I32 | Scalar::U32);
        let ty = match generator {
            Generator::Vector(size) => Type::Vector(self.scalar(&arguments[0], |_| true, "a scalar type")?, size),
            Generator::Matrix(columns, rows) => {
                Type::Matrix { scalar: self.scalar(&arguments[0], Scalar::is_float, "f32 or f16")?, columns, rows }
            }
            Generator::Sampled(dimension) => {
                let class = TextureClass::Sampled(self.scalar(&arguments[0], is_channel, "f32, i32 or u32")?);
                Type::Texture(Texture { dimension, class })
            }
            Generator::Multisampled => {
                let class = TextureClass::Multisampled(self.scalar(&arguments[0], is_channel, "f32, i32 or u32")?);
                Type::Texture(Texture { dimension: Dimension::D2, class })
            }
            Generator::Storage(dimension) => {
                Type::Texture(Texture { dimension, class: self.storage_class(arguments)? })
            }
            Generator::Atomic => Type::Atomic(self.atomic_content(&arguments[0])?),
            Generator::Pointer => {
                let (mode, store) = (self.space_and_access(&arguments[0], arguments.get(2)), self.ty(&arguments[1]));
                let view = View { space: mode?.0, store: store?, access: mode?.1 };
                self.check_store(view, true, arguments[1].span)?;
                Type::Pointer(view)
            }
            Generator::Buffer => {
                self.uses(Feature::BufferView, span);
                let (bytes, unit) = (self.count(arguments.first())?, self.module.buffer_unit());
                if matches!(bytes, Count::Fixed(bytes) if bytes % unit != 0) {
                    return self.fail(arguments[0].span, &format!("a buffer's size must be a multiple of {unit}"));
                }
                Type::Buffer(bytes)
            }
            _ => {
                let (element, count) = (self.ty(&arguments[0]), self.count(arguments.get(1)));
                if let Generator::Array = generator {
                    return self.array(element?, count?, arguments[0].span);
                } else if !matches!(self.get(element?), Type::Texture(_) | Type::Sampler { .. }) {
                    return self.fail(arguments[0].span, "clscope has binding arrays only of textures and samplers");
                }
                self.wgpu_only("binding_array", span);
                Type::BindingArray(element?, count?)
            }
        };
        Some(self.id(ty))
    }

    fn scalar(&mut self, expr: &'a Expr<'a>, allowed: fn(Scalar) -> bool, what: &str) -> Option<Scalar> {
        let ty = self.ty(expr)?;
        match self.get(ty) {
            Type::Scalar(scalar) if allowed(scalar) => Some(scalar),
            _ => self.fail(expr.span, &format!("{what} is needed here, not {}", self.name(ty))),
        }
    }

    fn atomic_content(&mut self, expr: &'a Expr<'a>) -> Option<TypeId> {
        let ty = self.ty(expr)?;
        match self.get(ty) {
            Type::Scalar(scalar) if scalar.is_integer() => {}
            Type::Scalar(Scalar::F32) => self.wgpu_only("atomic<f32>", expr.span),
            Type::Vector(Scalar::U32, 2) => self.needs(Extension::AtomicVec2uMinMax, "atomic<vec2<u32>>", expr.span),
            _ => return self.fail(expr.span, &format!("an atomic holds an i32 or u32, not {}", self.name(ty))),
        }
        Some(ty)
    }

    fn storage_class(&mut self, arguments: &[Expr<'a>]) -> Option<TextureClass> {
        let format = self.enumerant(&arguments[0], "a texel format", TexelFormat::NAMES);
        let access = Access::ALL[self.enumerant(&arguments[1], "an access mode", Access::NAMES)?];
        let format = TexelFormat::ALL[format?];
        if format == TexelFormat::R64Uint {
            self.wgpu_only("r64uint", arguments[0].span);
        } else if format > TexelFormat::R64Uint {
            self.uses(Feature::TextureFormatsTier1, arguments[0].span);
        }
        match access {
            Access::Write => {}
            Access::Atomic => self.wgpu_only("atomics on textures", arguments[1].span),
            _ => self.uses(Feature::ReadWriteStorageTextures, arguments[1].span),
        }
        Some(TextureClass::Storage(format, access))
    }

    fn count(&mut self, expr: Option<&'a Expr<'a>>) -> Option<Count> {
        let Some(expr) = expr else { return Some(Count::Runtime) };
        // A type must be known even where no value is needed.
        let was_unevaluated = std::mem::take(&mut self.is_unevaluated);
        let value = self.early_integer(expr, Phase::Override, "a length").and_then(|value| self.concrete(value));
        self.is_unevaluated = was_unevaluated;
        match self.module[value?].kind {
            tree::ExprKind::Constant(ref count) if count.int() > 0 => Some(Count::Fixed(count.int() as u32)),
            tree::ExprKind::Constant(_) => self.fail(expr.span, "a length must be at least 1"),
            tree::ExprKind::Override(id) => Some(Count::Override(id)),
            _ => value.map(Count::Expression),
        }
    }

    pub(super) fn array(&mut self, element: TypeId, count: Count, span: Span) -> Option<TypeId> {
        self.refuse(element, Facts::NOT_A_PART, "an array's element", span)?;
        let ty = self.id(Type::Array(element, count));
        self.within_limits(ty, span)
    }

    pub(super) fn within_limits(&mut self, ty: TypeId, span: Span) -> Option<TypeId> {
        match self.module.types.facts(ty) {
            Facts { size: u32::MAX, .. } => self.fail(span, "this makes a type of 4 GiB or more"),
            Facts { depth, .. } if depth > MAX_TYPE_DEPTH => {
                self.fail(span, &format!("types are nested too deeply here: the limit is {MAX_TYPE_DEPTH} levels"))
            }
            _ => Some(ty),
        }
    }
}
