//! Declarations of values, variables and structs.

use rustc_hash::FxHashMap;

use super::Checker;
use super::attributes::find;
use super::function::Body;
use super::interface::IO_ATTRIBUTES;
use super::names::Global;
use crate::diagnostic::Diagnostic;
use crate::wgsl::limits::{MAX_FUNCTIONS_AND_VARIABLES, MAX_MEMBERS};
use crate::wgsl::parse::redeclared;
use crate::wgsl::syntax::{
    Attribute, AttributeKind, Binding, Declaration, DeclarationKind, Expr, Field, Keyword, Name,
};
use crate::wgsl::tree::{ExprId, Local, LocalKind, Override, OverrideId, Phase, Variable, VariableId};
use crate::wgsl::types::{Count, Facts, Member, Scalar, Struct, Type, TypeId, View, round_up};
use crate::wgsl::words::{Access, AddressSpace, Feature};

impl<'a> Checker<'a> {
    pub(super) fn declaration(&mut self, declaration: &'a Declaration<'a>) {
        let Declaration { name, attributes, kind, .. } = declaration;
        self.body = Body::default();
        let global = match kind {
            DeclarationKind::Function(_) | DeclarationKind::Value(Binding { keyword: Keyword::Var, .. })
                if self.module.functions.len() + self.module.variables.len() >= MAX_FUNCTIONS_AND_VARIABLES =>
            {
                let message = format!(
                    "there are too many functions and module variables: the limit is {MAX_FUNCTIONS_AND_VARIABLES}"
                );
                return self.report.stop(name.span, &message);
            }
            DeclarationKind::Function(function) => self.function(*name, attributes, function).map(Global::Function),
            DeclarationKind::Value(binding) if binding.keyword == Keyword::Var => self.variable(attributes, binding),
            DeclarationKind::Value(binding) if binding.keyword == Keyword::Override => {
                self.overridable(attributes, binding)
            }
            DeclarationKind::Value(binding) => {
                self.allow(attributes, &[], "a 'const'");
                let constant = self.local(binding);
                let global = (constant.ty != TypeId::ERROR).then_some(Global::Const(self.module.constants.len()));
                self.module.constants.push(constant);
                global
            }
            DeclarationKind::Alias(ty) => {
                self.allow(attributes, &[], "an alias");
                self.ty(ty).map(Global::Type)
            }
            DeclarationKind::Struct(fields) => {
                self.allow(attributes, &[], "a struct");
                self.structure(*name, fields).map(Global::Type)
            }
            DeclarationKind::Assert(condition) => {
                self.allow(attributes, &[], "a 'const_assert'");
                self.const_assert(condition);
                None
            }
            DeclarationKind::Broken => None,
        };
        if let Some((known, _)) = self.globals.get_mut(name.text).filter(|(_, first)| *first == name.span) {
            *known = global.unwrap_or(Global::Failed);
        }
    }

    pub(super) fn const_assert(&mut self, condition: &'a Expr<'a>) -> Option<()> {
        let value = self.value_of_type(condition, Scalar::Bool.id(), "an assertion")?;
        self.known_by(value, Phase::Const, "an assertion")?;
        if self.module.constant(value)?.int() == 0 {
            self.fail(condition.span, "this assertion is false")
        } else {
            Some(())
        }
    }

    /// A binding's type and value. A wrong value does not hide a type that is spelt.
    fn typed_value(&mut self, binding: &'a Binding<'a>, latest: Phase) -> Option<(TypeId, Option<ExprId>)> {
        let (keyword, name) = (binding.keyword, binding.name);
        let spelt = binding.ty.as_ref().map(|ty| self.ty(ty));
        let value = binding.value.as_ref().map(|value| {
            let value = self.value(value)?;
            if latest != Phase::Runtime {
                self.known_by(value, latest, &format!("the value of {} '{}'", keyword.name(), name.text))?;
            }
            match spelt {
                Some(ty) => self.coerce(value, ty?, &format!("'{}'", name.text)),
                None if keyword == Keyword::Const => Some(value),
                None => self.concrete(value),
            }
        });
        match (spelt, value) {
            (Some(ty), _) => Some((ty?, value.flatten())),
            (None, Some(value)) => Some((self.type_of(value?), value)),
            (None, None) => self.fail(name.span, &format!("'{}' needs a type or a value", name.text)),
        }
    }

    /// A declaration in a function, or any `const`. Its type is [`TypeId::ERROR`] if it cannot be used.
    pub(super) fn local(&mut self, binding: &'a Binding<'a>) -> Local {
        let kind = match binding.keyword {
            Keyword::Var => LocalKind::Var,
            Keyword::Let => LocalKind::Let,
            _ => LocalKind::Const,
        };
        let (ty, initializer) = self.local_value(binding, kind).unwrap_or((TypeId::ERROR, None));
        let type_span = binding.ty.as_ref().map(|ty| ty.span).unwrap_or_default();
        Local { name: binding.name.text.into(), span: binding.name.span, kind, ty, type_span, initializer }
    }

    fn local_value(&mut self, binding: &'a Binding<'a>, kind: LocalKind) -> Option<(TypeId, Option<ExprId>)> {
        let (ty, value) =
            self.typed_value(binding, if kind == LocalKind::Const { Phase::Const } else { Phase::Runtime })?;
        let span = binding.ty.as_ref().map_or(binding.name.span, |ty| ty.span);
        match (kind, self.get(ty)) {
            (LocalKind::Var, _) => {
                if self.variable_mode(binding)?.is_some_and(|(space, _)| space != AddressSpace::Function) {
                    return self.fail(
                        binding.template[0].span,
                        "a variable in this address space must be outside any function",
                    );
                }
                self.refuse(ty, Facts::NOT_A_VALUE | Facts::LONG_ARRAY, "a function's variable", span)?;
                return Some((ty, value));
            }
            (LocalKind::Let, Type::Pointer(_)) => {}
            (LocalKind::Let, Type::Texture(_) | Type::Sampler { .. }) => self.uses(Feature::TextureAndSamplerLet, span),
            _ => self.refuse(ty, Facts::NOT_A_VALUE | Facts::LONG_ARRAY, "a value", span)?,
        }
        // A constant or a pointer is no use without its value.
        (value.is_some() || (kind == LocalKind::Let && !self.holds(ty, Facts::UNSTORABLE))).then_some((ty, value))
    }

    /// What a `var` says in its template list, if it has one.
    fn variable_mode(&mut self, binding: &Binding<'a>) -> Option<Option<(AddressSpace, Access)>> {
        match &binding.template[..] {
            [] => Some(None),
            [_, _, extra, ..] => self.fail(extra.span, "a variable takes only an address space and an access mode"),
            [space, access @ ..] => self.space_and_access(space, access.first()).map(Some),
        }
    }

    fn variable(&mut self, attributes: &'a [Attribute<'a>], binding: &'a Binding<'a>) -> Option<Global> {
        let Name { text: name, span } = binding.name;
        let (group, number) =
            (self.number(attributes, AttributeKind::Group), self.number(attributes, AttributeKind::Binding));
        let (mode, (ty, initializer)) = (self.variable_mode(binding), self.typed_value(binding, Phase::Override)?);
        let (space, access) = match mode? {
            None if self.holds(ty, Facts::HANDLE) => (AddressSpace::Handle, Access::Read),
            None | Some((AddressSpace::Function, _)) => {
                let hint = "write var<private>, var<workgroup>, var<uniform> or var<storage>";
                return self.fail_with_hint(span, &format!("'{name}' needs a module-scope address space"), hint);
            }
            Some(mode) => mode,
        };
        self.check_store(View { space, store: ty, access }, false, binding.ty.as_ref().map_or(span, |ty| ty.span))?;
        if let Some(value) = binding.value.as_ref().filter(|_| space != AddressSpace::Private) {
            self.report.error(value.span, &format!("a variable in {} memory cannot have a first value", space.name()));
        }
        let bound_by = [AttributeKind::Group, AttributeKind::Binding];
        let is_resource = matches!(space, AddressSpace::Uniform | AddressSpace::Storage | AddressSpace::Handle);
        self.allow(attributes, if is_resource { &bound_by } else { &[] }, "this variable");
        if is_resource && bound_by.iter().any(|&kind| find(attributes, kind).is_none()) {
            self.report.error(span, &format!("'{name}' needs both @group and @binding"));
        }
        let binding = group.zip(number);
        self.module.variables.push(Variable { name: name.into(), span, ty, space, access, binding, initializer });
        Some(Global::Variable(VariableId(self.module.variables.len() as u32 - 1)))
    }

    fn overridable(&mut self, attributes: &'a [Attribute<'a>], binding: &'a Binding<'a>) -> Option<Global> {
        let Name { text: name, span } = binding.name;
        self.allow(attributes, &[AttributeKind::Id], "an override");
        let id = self.number(attributes, AttributeKind::Id);
        if id.is_some_and(|id| id > u16::MAX.into()) {
            self.report.error(attributes[0].span, "@id must be at most 65535");
        } else if let Some(earlier) = id.and_then(|id| self.override_ids.insert(id, span)) {
            let error = Diagnostic::error(attributes[0].span, "two overrides have this @id");
            self.report.add(error.with_note(earlier, "the other is here"));
        }
        let (ty, default) = self.typed_value(binding, Phase::Override)?;
        if !matches!(self.get(ty), Type::Scalar(_)) {
            return self.fail(span, &format!("an override must be a scalar, not {}", self.name(ty)));
        }
        self.module.overrides.push(Override { name: name.into(), span, ty, id: id.map(|id| id as u16), default });
        Some(Global::Override(OverrideId(self.module.overrides.len() as u32 - 1)))
    }

    fn structure(&mut self, name: Name, fields: &'a [Field<'a>]) -> Option<TypeId> {
        if !(1..=MAX_MEMBERS).contains(&fields.len()) {
            return self.fail(name.span, &format!("a struct must have from 1 to {MAX_MEMBERS} members"));
        }
        let (mut members, mut names) = (Vec::<Member>::new(), FxHashMap::default());
        for (index, field) in fields.iter().enumerate() {
            if let Some(earlier) = names.insert(field.name.text, field.name.span) {
                self.report.add(redeclared(field.name, earlier));
            }
            let end = members.last().map_or(0, |last| last.offset.saturating_add(last.size));
            members.extend(self.member_after(end, field, index + 1 == fields.len()));
        }
        if members.len() < fields.len() {
            return None;
        }
        self.check_locations(&members);
        let ty = self.module.types.add_struct(Struct { name: name.text.into(), span: name.span, members });
        self.within_limits(ty, name.span)
    }

    fn member_after(&mut self, end: u32, field: &'a Field<'a>, is_last: bool) -> Option<Member> {
        let Field { attributes, name, ty: spelt } = field;
        let allowed =
            [&IO_ATTRIBUTES[..], &[AttributeKind::Align, AttributeKind::Size, AttributeKind::BlendSrc]].concat();
        self.allow(attributes, &allowed, "a member");
        let ty = self.ty(spelt)?;
        if !(is_last && matches!(self.get(ty), Type::Array(_, Count::Runtime))) {
            self.refuse(ty, Facts::NOT_A_PART, "this member", spelt.span)?;
        }
        let Facts { size: least_size, align: least_align, .. } = self.module.types.facts(ty);
        let align = self.number(attributes, AttributeKind::Align).unwrap_or(least_align);
        if !align.is_power_of_two() || align < least_align {
            let message = format!("@align must be a power of two, and at least {least_align} for {}", self.name(ty));
            return self.fail(find(attributes, AttributeKind::Align)?.span, &message);
        }
        let size = self.number(attributes, AttributeKind::Size).unwrap_or(least_size);
        match find(attributes, AttributeKind::Size) {
            Some(it) if self.holds(ty, Facts::RUNTIME_SIZED) => {
                self.report.error(it.span, "an array with no length has no @size")
            }
            Some(it) if size < least_size => {
                self.report.error(it.span, &format!("@size must be at least {least_size} for {}", self.name(ty)));
            }
            _ => {}
        }
        let io = self.io(field, ty);
        Some(Member { name: name.text.into(), span: name.span, ty, offset: round_up(end, align), size, align, io })
    }
}
