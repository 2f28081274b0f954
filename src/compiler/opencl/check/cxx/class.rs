//! Classes. One is *opened* when a member is first looked for, and *completed* when its layout is first needed.

use std::rc::Rc;

use super::scope::Wanted;
use super::{Arg, Args, Checked, ClassId, Cxx, Declared, Entity, Kind, ScopeId, ScopeKind, Subject, TemplateId, Ty};
use super::{error, site, unsupported};
use crate::opencl::cxx::syntax::*;
use crate::opencl::limits::{MAX_ALIGNMENT, MAX_OBJECT_BYTES};
use crate::opencl::types::{self, Member, TypeId};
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
    pub constructors: Vec<Declared<'a>>,
    pub has_defaulted_constructor: bool,
    pub is_closure: bool,
    /// Whether it is the closure of a lambda in host code.
    pub is_on_host: bool,
    pub is_empty: bool,
    /// Whether a derived class's members may stand in its last padding, as the Itanium ABI allows unless it is POD.
    lends_padding: bool,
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
            has_defaulted_constructor: false,
            is_closure: false,
            is_on_host: false,
            is_empty: false,
            lends_padding: false,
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
    fn for_class(&mut self, id: ClassId, span: Span, rule: fn(&mut Self, ClassId) -> Checked) -> Checked {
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
        for base in &syntax.bases {
            self.declare_base(id, base)?;
        }
        self.bind(self.scope, syntax.path.last.name, Entity::Bound(Arg::Type(self[id].ty)));
        syntax.members.iter().flatten().try_for_each(|member| self.declare_member(id, member))
    }

    fn declare_base(&mut self, id: ClassId, base: &'a Argument<'a>) -> Checked {
        let mut is_dependent = self.is_in_template(self.scope);
        if let Argument::Type(ty) = base
            && let TypeKind::Named(path) = &ty.kind
            && path.is_plain()
        {
            let name = path.last.name.text;
            is_dependent = self
                .enclosing(self.scope)
                .any(|it| self[it].kind == ScopeKind::Bindings && self[it].names.contains_key(name));
        }
        let span = self[id].name.span;
        for base in self.template_arguments(std::slice::from_ref(base))? {
            let class = if let Arg::Type(ty) = base { self.as_class(ty) } else { None };
            let class =
                class.filter(|&class| class != id).ok_or_else(|| error(span, "a base must be another class"))?;
            self.open(class, span)?;
            self[id].parts.push(Part { class, offset: 0, is_base: true, is_dependent });
        }
        Ok(())
    }

    #[inline(never)]
    fn declare_member(&mut self, id: ClassId, member: &'a Declaration<'a>) -> Checked {
        let scope = self.scope;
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
                self[id].fields.push(Field { name, syntax: Some(field), ty: Ty::VOID, offset: 0 });
            }
            Declaration::Function(function) if matches!(function.body, Body::Defaulted) => {
                let is_default =
                    function.path.last.name.text == CONSTRUCTOR && function.signature.parameters.is_empty();
                self[id].has_defaulted_constructor |= is_default;
            }
            Declaration::Function(syntax) if syntax.path.last.name.text == CONSTRUCTOR => {
                self[id].constructors.push(Declared { syntax, scope });
            }
            Declaration::Using(path)
                if path.qualifiers.last().is_some_and(|it| it.name.text == path.last.name.text) =>
            {
                return Err(unsupported(path.last.name.span, "inheriting constructors"));
            }
            // It may need the layout.
            Declaration::StaticAssertion(..) => {}
            _ => self.declare(member)?,
        }
        Ok(())
    }

    /// Lays the class out.
    pub(super) fn complete(&mut self, id: ClassId, span: Span) -> Checked {
        match self[id].stage {
            Stage::Complete => return Ok(()),
            Stage::Completing => return Err(error(span, format!("'{}' is incomplete here", self.class_name(id)))),
            _ => self.open(id, span)?,
        }
        self[id].stage = Stage::Completing;
        self.for_class(id, span, Self::complete_members).inspect_err(|_| self[id].stage = Stage::Open)
    }

    fn complete_members(&mut self, id: ClassId) -> Checked {
        let members = self[id].syntax.into_iter().flat_map(|syntax| syntax.members.iter().flatten());
        for member in members.clone() {
            if let Declaration::Function(function) = member {
                let name = function.path.last.name;
                let is_trivial = |body: &Body| {
                    matches!(body, Body::Defined(it) if it.statements.is_empty()) || matches!(body, Body::Defaulted)
                };
                if function.specifiers.has(Flag::Virtual) {
                    return Err(unsupported(name.span, "a class with a virtual function"));
                } else if name.text == DESTRUCTOR
                    && function.specifiers.has(Flag::Device)
                    && !is_trivial(&function.body)
                {
                    return Err(unsupported(name.span, "a destructor that does something"));
                }
            }
        }
        for index in 0..self[id].fields.len() {
            if let Some(field) = self[id].fields[index].syntax {
                self[id].fields[index].ty = self.resolve(&field.ty)?;
            }
        }
        self.lay_out(id)?;
        members.filter(|it| matches!(it, Declaration::StaticAssertion(..))).try_for_each(|it| self.declare(it))
    }

    /// The fields must have their types.
    #[inline(never)]
    pub(super) fn lay_out(&mut self, id: ClassId) -> Checked {
        let (span, syntax) = (self[id].name.span, self[id].syntax);
        let member = |name, ty: TypeId, span| Member { name, ty: ty.into(), span, align: None, is_packed: false };
        let (mut members, mut stored_bases) = (Vec::new(), Vec::new());
        let mut align = syntax.map_or(Ok(None), |syntax| self.alignment(&syntax.specifiers))?;
        for (index, base) in self[id].bases().into_iter().enumerate() {
            self.complete(base.class, span)?;
            align = align.max(Some(self.c.types().align(self[base.class].lowered)));
            if !self[base.class].is_empty {
                members.push(member("", self[base.class].lowered, span));
                stored_bases.push(index);
            }
        }
        for Field { name, syntax: field, ty, .. } in self[id].fields.clone() {
            let lowered = if self.as_array(ty).is_some() {
                self.lower(ty, name.span)
            } else {
                self.lower_complete(ty, name.span)
            }?;
            let specifiers = field.map(|field| &field.specifiers);
            let align = specifiers.map_or(Ok(None), |specifiers| self.alignment(specifiers))?;
            let is_packed =
                specifiers.into_iter().chain(syntax.map(|it| &it.specifiers)).any(|it| it.has(Flag::Packed));
            members.push(Member { align, is_packed, ..member(name.text, lowered, name.span) });
        }
        self[id].is_empty = members.is_empty();
        members.extend(members.is_empty().then(|| member("", TypeId::CHAR, span)));
        let types::TypeKind::Record(record) = self.c.types().kind(self[id].lowered) else { return Ok(()) };
        let is_union = self[id].is_union();
        self.c.program.types.set_union(record, is_union);
        if !self.c.program.types.complete_record(record, &members, align, syntax.and_then(|it| it.pack).map(u32::from))
        {
            return Err(error(span, format!("this class is too large: the limit is {MAX_OBJECT_BYTES} bytes")));
        }
        self.record_offsets(id, &stored_bases)
    }

    fn record_offsets(&mut self, id: ClassId, stored_bases: &[usize]) -> Checked {
        let laid_out =
            self.c.types().as_record(self[id].lowered).map(|record| record.fields.clone()).unwrap_or_default();
        for (position, &index) in stored_bases.iter().enumerate() {
            let (base, offset) = (self[id].parts[index].class, laid_out[position].offset);
            self[id].parts[index].offset = offset;
            if let Some(next) = laid_out.get(position + 1).filter(|_| self[base].lends_padding)
                && (offset + self.data_size(base)).next_multiple_of(self.c.types().align(next.ty.ty)) < next.offset
            {
                return Err(unsupported(next.span, "a member that would stand in the padding of its class's base"));
            }
        }
        for (index, field) in laid_out[stored_bases.len()..].iter().enumerate().take(self[id].fields.len()) {
            self[id].fields[index].offset = field.offset;
            let class = self.as_class(self[id].fields[index].ty);
            self[id]
                .parts
                .iter_mut()
                .filter(|it| !it.is_base && Some(it.class) == class)
                .for_each(|it| it.offset = field.offset);
        }
        let class = &self[id];
        let has_initializer = class.fields.iter().any(|field| field.syntax.is_some_and(|it| it.initializer.is_some()));
        let holds_lender = class
            .fields
            .iter()
            .filter_map(|it| self.as_class(self.innermost_element(it.ty)))
            .any(|it| self[it].lends_padding);
        self[id].lends_padding =
            has_initializer || holds_lender || !class.constructors.is_empty() || !class.bases().is_empty();
        self[id].stage = Stage::Complete;
        Ok(())
    }

    /// The size without the last padding.
    fn data_size(&self, id: ClassId) -> u32 {
        let types = self.c.types();
        let fields = types.as_record(self[id].lowered).into_iter().flat_map(|record| &record.fields);
        fields.map(|field| field.offset + types.size(field.ty.ty)).max().unwrap_or(0)
    }

    /// What `alignas` and the `aligned` attribute ask for.
    pub(super) fn alignment(&mut self, specifiers: &'a Specifiers<'a>) -> Checked<Option<u32>> {
        let mut greatest = None;
        for argument in specifiers.alignments.iter().map(Rc::as_ref) {
            let span = super::pack::span_of(argument);
            let align = match self.template_argument(argument)? {
                Arg::Type(ty) => self.lower_complete(ty, span).map(|lowered| self.c.types().align(lowered).into())?,
                Arg::Value(_, bits) => bits,
                _ => 0,
            };
            if !align.is_power_of_two() || align > MAX_ALIGNMENT.into() {
                return Err(error(span, format!("an alignment must be a power of two, up to {MAX_ALIGNMENT}")));
            }
            greatest = greatest.max(Some(align as u32));
        }
        Ok(greatest)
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
