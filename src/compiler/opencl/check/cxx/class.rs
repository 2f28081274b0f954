//! Classes. One is *opened* when a member is first looked for, and *completed* when its layout is first needed.

use super::bit_field::Bits;
use super::pack::free_names;
use super::scope::Wanted;
use super::special::{Specials, bit};
use super::{Arg, Args, Checked, ClassId, Cxx, Declared, Entity, Kind, ScopeId, ScopeKind, Subject, TemplateId, Ty};
use super::{error, site};
use crate::opencl::cxx::syntax::*;
use crate::opencl::types::{self, TypeId};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Stage {
    Declared,
    Open,
    Completing,
    Complete,
}

pub(super) struct ClassInfo<'a> {
    pub name: Name<'a>,
    pub ty: Ty,
    pub lowered: TypeId,
    /// The scope that declares it.
    pub parent: ScopeId,
    /// That of its members.
    pub scope: ScopeId,
    pub template: Option<(TemplateId, Args)>,
    /// Its definition, which for a template is chosen when it is opened.
    pub syntax: Option<&'a Class<'a>>,
    pub stage: Stage,
    pub parts: Vec<Part>,
    pub fields: Vec<Field<'a>>,
    /// Those that it defines, deletes or inherits.
    pub constructors: Vec<Declared<'a>>,
    /// The bits of the special members that it declares `= default`.
    pub defaulted: u8,
    pub specials: Option<Specials>,
    pub is_polymorphic: bool,
    pub has_virtual_destructor: bool,
    /// For a closure, the function that holds its lambda.
    pub owner: Option<super::InstanceId>,
    pub is_closure: bool,
    /// Whether it is the closure of a lambda in host code.
    pub is_on_host: bool,
    pub is_empty: bool,
    pub is_plain_data: bool,
    /// Its size without the last padding, if a derived class's members may stand there.
    pub data_size: u32,
}

/// A base, or a struct or union with no name, whose members are the class's too.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub class: ClassId,
    pub offset: u32,
    pub is_base: bool,
    pub is_dependent: bool,
}

/// Its type and offset are known once the class is complete.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub name: Name<'a>,
    /// `None` for a lambda's capture.
    pub syntax: Option<&'a Variable<'a>>,
    pub ty: Ty,
    pub offset: u32,
    pub bits: Option<Bits>,
}

impl ClassInfo<'_> {
    pub fn arguments(&self) -> Args {
        self.template.as_ref().map_or_else(Args::default, |(_, arguments)| arguments.clone())
    }

    pub fn is_union(&self) -> bool {
        self.syntax.is_some_and(|syntax| syntax.is_union)
    }

    pub fn bases(&self) -> Vec<Part> {
        self.parts.iter().copied().filter(|part| part.is_base).collect()
    }
}

/// An empty destructor counts, so that device code can use a class that has one for the host.
fn does_what_is_implicit(function: &Function) -> bool {
    match &function.body {
        Body::Defined(body) => function.path.last.name.text == DESTRUCTOR && body.statements.is_empty(),
        body => matches!(body, Body::Defaulted),
    }
}

impl<'a> Cxx<'a> {
    pub(super) fn new_class(
        &mut self,
        name: Name<'a>,
        parent: ScopeId,
        template: Option<(TemplateId, Args)>,
    ) -> ClassId {
        let id = ClassId(self.known.classes.len() as u32);
        let record = self.c.program.types.new_record(Some(name.text).filter(|it| !it.is_empty()), false, name.span);
        let lowered = match name.text {
            "" => record,
            text => self.c.program.types.alias(record, types::Alias::Typedef(text), None),
        };
        let scope = self.new_scope(parent, ScopeKind::Class(id));
        self.known.classes.push(ClassInfo {
            name,
            ty: Ty::VOID,
            lowered,
            parent,
            scope,
            template,
            syntax: None,
            stage: Stage::Declared,
            parts: Vec::new(),
            fields: Vec::new(),
            constructors: Vec::new(),
            defaulted: 0,
            specials: None,
            is_polymorphic: false,
            has_virtual_destructor: false,
            owner: None,
            is_closure: false,
            is_on_host: false,
            is_empty: false,
            is_plain_data: false,
            data_size: 0,
        });
        self[id].ty = self.intern(Kind::Class(id));
        id
    }

    pub(super) fn unnamed_class(&mut self, syntax: &'a Class<'a>) -> Ty {
        let site = site(syntax, self.scope);
        if let Some(&ty) = self.known.types.get(&site) {
            return ty;
        }
        let id = self.new_class(Name { text: syntax.typedef_name, ..syntax.path.last.name }, self.scope, None);
        self[id].syntax = Some(syntax);
        self.known.types.insert(site, self[id].ty);
        self[id].ty
    }

    /// Applies a rule to a class, as a link in the chain of instantiation.
    pub(super) fn for_class(&mut self, id: ClassId, span: Span, rule: fn(&mut Self, ClassId) -> Checked) -> Checked {
        let origin = self.origin(Subject::Class(id), span)?;
        let result = self.nested(span, |cxx| {
            cxx.outside_functions(cxx[id].scope, |cxx| {
                cxx.frame.origin = Some(origin);
                rule(cxx, id)
            })
        });
        result.map_err(|mut error| {
            if self.fatal.is_none() && !error.message.is_empty() && error.span != span && error.notes.len() < 8 {
                let verb = if self[id].template.is_some() { "instantiation" } else { "definition" };
                error.notes.push((span, format!("in the {verb} of '{}', requested here", self.class_name(id))));
            }
            error
        })
    }

    /// Declares the members.
    pub(super) fn open(&mut self, id: ClassId, span: Span) -> Checked {
        if self[id].stage >= Stage::Open {
            return Ok(());
        }
        if self[id].syntax.is_none() && self[id].template.is_some() && !self.is_dependent(self[id].ty) {
            self.for_class(id, span, Self::choose_definition)?;
        }
        if self[id].syntax.is_none() {
            return Err(error(span, format!("'{}' is declared but not defined", self.class_name(id))));
        }
        self[id].stage = Stage::Open;
        self.for_class(id, span, Self::declare_members).inspect_err(|_| {
            let class = &mut self[id];
            (class.stage, class.parts, class.fields, class.constructors) = (Stage::Declared, vec![], vec![], vec![]);
            let scope = class.scope;
            self[scope].names.clear();
        })
    }

    fn declare_members(&mut self, id: ClassId) -> Checked {
        let Some(syntax) = self[id].syntax else { return Ok(()) };
        for (base, tokens) in &syntax.bases {
            self.declare_base(id, base, tokens)?;
        }
        self.bind(self.scope, syntax.path.last.name, Entity::Bound(Arg::Type(self[id].ty)));
        syntax.members.iter().flatten().try_for_each(|member| self.declare_member(id, member))
    }

    fn declare_base(&mut self, id: ClassId, base: &'a Argument<'a>, tokens: Pattern<'a>) -> Checked {
        let is_of_template = |name| {
            self.enclosing(self.scope).any(|scope| self[scope].names.contains_key(name) && self.is_in_template(scope))
        };
        let is_dependent = free_names(tokens).any(|(name, _)| is_of_template(name));
        let span = self[id].name.span;
        for base in self.template_arguments(std::slice::from_ref(base))? {
            let class = if let Arg::Type(ty) = base { self.as_class(ty) } else { None };
            let class =
                class.filter(|&class| class != id).ok_or_else(|| error(span, "a base must be another class"))?;
            self.open(class, span)?;
            self[id].parts.push(Part { class, offset: 0, is_base: true, is_dependent });
            self[id].is_polymorphic |= self[class].is_polymorphic;
            self[id].has_virtual_destructor |= self[class].has_virtual_destructor;
        }
        Ok(())
    }

    #[inline(never)]
    fn declare_member(&mut self, id: ClassId, member: &'a Declaration<'a>) -> Checked {
        let scope = self.scope;
        if let Declaration::Function(function) = member
            && function.specifiers.has(Flag::Virtual)
        {
            self[id].is_polymorphic = true;
            self[id].has_virtual_destructor |= function.path.last.name.text == DESTRUCTOR;
        }
        match member {
            Declaration::Variable(field) if !field.specifiers.has(Flag::Static) => {
                let name = field.path.last.name;
                if let (TypeKind::Class(_), "") = (&field.ty.kind, name.text)
                    && let Some(class) = self.resolve(&field.ty).map(|ty| self.as_class(ty))?
                {
                    self.open(class, name.span)?;
                    self[id].parts.push(Part { class, offset: 0, is_base: false, is_dependent: false });
                }
                self.bind(scope, name, Entity::Field(id, self[id].fields.len()));
                self[id].fields.push(Field { name, syntax: Some(field), ty: Ty::VOID, offset: 0, bits: None });
            }
            Declaration::Function(function) if does_what_is_implicit(function) => {
                self[id].defaulted |= bit(function.as_special())
            }
            Declaration::Function(syntax) if syntax.path.last.name.text == CONSTRUCTOR => {
                self[id].constructors.push(Declared { syntax, scope });
            }
            Declaration::Using(path)
                if path.qualifiers.last().is_some_and(|it| it.name.text == path.last.name.text) =>
            {
                let base = self.qualifier_of(path)?.and_then(|scope| self.class_of_scope(scope));
                let inherited = base.map(|base| self[base].constructors.clone()).unwrap_or_default();
                self[id].constructors.extend(inherited);
            }
            // It may need the layout.
            Declaration::StaticAssertion(..) => {}
            _ => self.declare(member)?,
        }
        Ok(())
    }

    /// If `inner` is `outer` or a part of it, how many levels down. The offset is right once `outer` is complete.
    pub(super) fn locate_part(&mut self, outer: ClassId, inner: ClassId) -> Option<(u32, u32)> {
        if outer == inner {
            return Some((0, 0));
        }
        let span = self[outer].name.span;
        self.open(outer, span).ok()?;
        let search = |cxx: &mut Self| {
            let mut parts = cxx[outer].parts.clone().into_iter();
            Ok(parts
                .find_map(|part| cxx.locate_part(part.class, inner).map(|(levels, at)| (levels + 1, at + part.offset))))
        };
        self.nested(span, search).ok()?
    }

    /// The member functions of this name, with those of the bases.
    pub(super) fn methods(&mut self, class: ClassId, text: &'a str, span: Span) -> Checked<Vec<Declared<'a>>> {
        self.open(class, span)?;
        let found = self.find_member(class, Name { text, span, position: u32::MAX }, Wanted::Anything, true)?;
        Ok(super::name::functions_among(found))
    }
}
