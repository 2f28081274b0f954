//! Says what a bound name is: its type, value and layout.

use super::super::class::Stage;
use super::super::template::TemplateKind;
use super::super::{Arg, ClassId, Cxx, Entity, Kind as TypeKind, Object, ScopeId, ScopeKind, Ty, site};
use crate::ir::AddressSpace;
use crate::opencl::check::survey::{layout_of, number};
use crate::opencl::cxx::syntax::{Flag, Name};
use crate::survey::{Declaration, Kind, Layout, Reach, declarator};

impl<'a> Cxx<'a> {
    pub(super) fn describe_entity(
        &mut self,
        name: Name<'a>,
        scope: ScopeId,
        entity: &Entity<'a>,
        is_guess: bool,
    ) -> Declaration {
        let reach = match self[scope].kind {
            ScopeKind::Namespace(_) => Reach::Global,
            ScopeKind::Class(class) if self[class].is_closure => Reach::Local,
            ScopeKind::Class(class) if self[class].name.text == name.text => Reach::Global,
            ScopeKind::Class(_) | ScopeKind::Enumeration => Reach::Member,
            ScopeKind::Bindings | ScopeKind::Block => Reach::Local,
        };
        let declaration = Declaration::new(name.text, name.span, self.kind_of_entity(scope, entity), reach);
        if is_guess {
            return declaration;
        }
        self.restart_guess();
        self.quietly(|cxx| cxx.with_type(declaration.clone(), entity)).unwrap_or(declaration)
    }

    fn kind_of_entity(&self, scope: ScopeId, entity: &Entity<'a>) -> Kind {
        let of_type = |ty| match self.kind(ty) {
            TypeKind::Class(_) => Kind::Struct,
            _ => Kind::Enumeration,
        };
        match entity {
            _ if self[scope].kind == ScopeKind::Bindings => Kind::TemplateParameter,
            Entity::Namespace(_) => Kind::Namespace,
            Entity::Bound(Arg::Type(ty)) => of_type(*ty),
            Entity::Bound(Arg::Template(id)) => match self[*id].kind {
                TemplateKind::Class { .. } => Kind::Struct,
                TemplateKind::Alias(_) => Kind::Type,
                TemplateKind::Variable { .. } => Kind::Constant,
            },
            Entity::Alias(..) => Kind::Type,
            Entity::Variable(it, _) if it.specifiers.has(Flag::Constexpr) || it.specifiers.has(Flag::Constant) => {
                Kind::Constant
            }
            Entity::Field(class, _) if !self[*class].is_closure => Kind::Field,
            Entity::Enumerator(..) => Kind::Enumerator,
            Entity::Function(it) if it.has(Flag::Global) => Kind::Kernel,
            Entity::Function(_) if self.class_of_scope(scope).is_some() => Kind::Method,
            Entity::Function(_) => Kind::Function,
            _ => Kind::Variable,
        }
    }

    fn with_type(&mut self, declaration: Declaration, entity: &Entity<'a>) -> Option<Declaration> {
        let name = &declaration.name;
        Some(match *entity {
            Entity::Bound(ref argument) if declaration.kind == Kind::TemplateParameter => {
                let is_known =
                    matches!(argument, Arg::Value(..)) || matches!(argument, Arg::Type(ty) if !self.is_dependent(*ty));
                Declaration { value: Some(is_known.then(|| self.spell_argument(argument))?), ..declaration }
            }
            Entity::Local(object) => self.describe_object(declaration, object)?,
            Entity::Variable(syntax, scope) if syntax.specifiers.has(Flag::Computed) => {
                let ty = self.within(scope, |cxx| cxx.resolve(&syntax.ty)).ok()?;
                Declaration { text: declarator(&self.spell_as_written(ty), name), ..declaration }
            }
            Entity::Variable(syntax, scope) => {
                let object = *self.known.variables.get(&site(syntax, scope))?;
                let typed = self.describe_object(declaration, object)?;
                let marks =
                    [(Flag::Constant, "__constant__ "), (Flag::Managed, "__managed__ "), (Flag::Device, "__device__ ")];
                let mark = marks.iter().find(|(flag, _)| syntax.specifiers.has(*flag)).map_or("", |(_, mark)| mark);
                Declaration { text: format!("{mark}{}", typed.text), ..typed }
            }
            Entity::Field(class, index) if self[class].stage == Stage::Complete => {
                let field = *self[class].fields.get(index)?;
                let text = declarator(&self.spell_as_written(field.ty), name);
                let layout = self.plain_layout(field.ty).filter(|_| field.bits.is_none());
                Declaration { text, offset: layout.is_some().then_some(field.offset), layout, ..declaration }
            }
            Entity::Enumerator(id, index) => {
                let value = self.enumerator(id, index, declaration.span).ok()?;
                let value = number(self.representation(value.ty)?.element(), self.c.program.constant(value.id)?);
                Declaration { text: name.clone(), value: Some(value), ..declaration }
            }
            Entity::Alias(alias, scope) => {
                let ty = *self.known.types.get(&site(alias, scope))?;
                let class = self.as_class(ty);
                let spelt = self.spell_as_written(ty);
                let text = if spelt == *name { format!("struct {name}") } else { format!("using {name} = {spelt}") };
                let kind = if class.is_some() { Kind::Struct } else { Kind::Type };
                let layout = class.and_then(|class| self.class_layout(class)).or_else(|| self.plain_layout(ty));
                Declaration { text, layout, kind, ..declaration }
            }
            Entity::Bound(Arg::Type(ty)) => {
                let class = self.as_class(ty)?;
                let keyword = if self[class].is_union() { "union" } else { "struct" };
                let text = format!("{keyword} {}", self.class_name(class));
                Declaration { text, layout: self.class_layout(class), ..declaration }
            }
            _ => return None,
        })
    }

    fn describe_object(&mut self, declaration: Declaration, object: Object) -> Option<Declaration> {
        (!self.is_dependent(object.ty)).then_some(())?;
        let variable = &self.c.program[object.variable];
        let space = if variable.ty.space() == AddressSpace::Local { "__shared__ " } else { "" };
        let text = format!("{space}{}", declarator(&self.spell_as_written(object.ty), &declaration.name));
        let value =
            variable.value.zip(self.representation(object.ty)).map(|(bits, scalar)| number(scalar.element(), bits));
        Some(Declaration { text, value, layout: self.plain_layout(object.ty), ..declaration })
    }

    fn plain_layout(&mut self, ty: Ty) -> Option<Layout> {
        let is_sized = self.referent(ty).is_none() && !matches!(self.kind(ty), TypeKind::VariableArray(..));
        let lowered = is_sized.then(|| self.lower_complete(ty, crate::source::Span::NONE).ok())??;
        layout_of(self.c.types(), lowered)
    }

    fn class_layout(&mut self, class: ClassId) -> Option<Layout> {
        let mut layout = self.plain_layout(self[class].ty)?;
        for base in self[class].bases() {
            let size = if self[base.class].is_empty { 0 } else { self[base.class].data_size };
            layout.fields.push((base.offset, size, format!("(base) {}", self.class_name(base.class))));
        }
        let pointer_bytes = self.c.types().pointer_bytes;
        if self[class].is_polymorphic && !self[class].bases().iter().any(|base| self[base.class].is_polymorphic) {
            layout.fields.insert(0, (0, pointer_bytes, "(pointer to virtual functions)".to_owned()));
        }
        for field in self[class].fields.clone() {
            let width = field.bits.map_or(String::new(), |bits| format!(" : {}", bits.width));
            let size = self.plain_layout(field.ty).map_or(pointer_bytes, |layout| layout.size);
            layout.fields.push((
                field.offset,
                size,
                declarator(&self.spell_as_written(field.ty), field.name.text) + &width,
            ));
        }
        Some(layout)
    }
}
