//! Finds what a path or a type means in the current scope.

use std::rc::Rc;

use super::scope::{Found, Wanted};
use super::{Arg, Category, Checked, Cxx, Entity, Kind, ScopeId, ScopeKind, Ty, error, follow_on, site, unsupported};
use crate::diagnostic::{Diagnostic, Missing, nearest};
use crate::opencl::cxx::limits::MAX_TYPE_PARTS;
use crate::opencl::cxx::syntax::*;
use crate::preprocess::Punct;
use crate::source::Span;

/// What comes before the last `::` of a path.
enum Qualifier {
    None,
    Scope(ScopeId),
    /// A type that holds a template's parameter, and so has no members yet.
    Dependent(Ty),
}

impl<'a> Cxx<'a> {
    fn qualifier(&mut self, path: &'a Path<'a>) -> Checked<Qualifier> {
        let mut qualifier = match &path.root {
            Some(root) => self.resolve(root).and_then(|ty| self.type_as_qualifier(ty, root.span))?,
            None if path.is_global => Qualifier::Scope(ScopeId::GLOBAL),
            None => Qualifier::None,
        };
        for segment in &path.qualifiers {
            qualifier = match self.find_after(&qualifier, segment, Wanted::Scope)?.pop() {
                Some(Entity::Namespace(namespace)) => Qualifier::Scope(namespace),
                Some(entity) => {
                    self.type_of_entity(entity, segment).and_then(|ty| self.type_as_qualifier(ty, segment.name.span))?
                }
                None => return Err(self.not_found(&qualifier, segment.name, "namespace or class")),
            };
        }
        Ok(qualifier)
    }

    fn type_as_qualifier(&mut self, ty: Ty, span: Span) -> Checked<Qualifier> {
        if self.is_dependent(ty) {
            Ok(Qualifier::Dependent(ty.plain()))
        } else {
            self.scope_of(ty, span).map(Qualifier::Scope)
        }
    }

    /// The namespace or class that a path's last name is in, if the path says.
    pub(super) fn qualifier_of(&mut self, path: &'a Path<'a>) -> Checked<Option<ScopeId>> {
        Ok(if let Qualifier::Scope(scope) = self.qualifier(path)? { Some(scope) } else { None })
    }

    fn find_after(&mut self, qualifier: &Qualifier, segment: &'a Segment<'a>, wanted: Wanted) -> Checked<Found<'a>> {
        let name = segment.name;
        match *qualifier {
            Qualifier::None => self.find(name, wanted),
            Qualifier::Scope(scope) => self.find_in(scope, name, wanted),
            Qualifier::Dependent(ty) if segment.arguments.is_none() => {
                Ok(Found::from_iter([Entity::Bound(Arg::Type(self.intern(Kind::Dependent(ty, name.text))))]))
            }
            Qualifier::Dependent(_) => Ok(Found::new()),
        }
    }

    /// What the last name of a path means, before its template arguments are applied. It is empty if that is unknown.
    pub(super) fn find_path(&mut self, path: &'a Path<'a>, wanted: Wanted) -> Checked<Found<'a>> {
        let qualifier = self.qualifier(path)?;
        self.find_after(&qualifier, &path.last, wanted)
    }

    /// `what` is the sort of thing that was expected.
    #[cold]
    pub(super) fn unknown(&mut self, path: &'a Path<'a>, what: &str) -> Box<Diagnostic> {
        self.qualifier(path).map_or_else(|error| error, |qualifier| self.not_found(&qualifier, path.last.name, what))
    }

    #[cold]
    fn not_found(&mut self, qualifier: &Qualifier, name: Name, what: &str) -> Box<Diagnostic> {
        let text = name.text;
        let (message, scopes) = match *qualifier {
            Qualifier::Scope(scope) if scope != ScopeId::GLOBAL => {
                (format!("no member named '{text}' in '{}'", self.scope_name(scope)), vec![scope])
            }
            _ => (format!("use of undeclared {what} '{text}'"), self.enclosing(self.scope).collect()),
        };
        let mut error = error(name.span, message);
        if self.frame.is_search || self.frame.substitutions > 0 {
            return error;
        }
        let mut names = scopes.iter().flat_map(|&scope| self[scope].names.keys().copied());
        let mentions = |tokens: &[super::Token]| tokens.iter().any(|token| token.text == text);
        if let Some((cause, _)) = self.known.skipped.iter().find(|(_, tokens)| mentions(tokens)) {
            error
                .notes
                .push((cause.span, format!("a declaration with this name could not be read: {}", cause.message)));
        } else if scopes.iter().any(|&scope| self[scope].names.contains_key(text)) {
            error.hint = Some("it is declared later; declare it before this use".into());
        } else if let Some(similar) = nearest(text, &mut names) {
            error.hint = Some(format!("did you mean '{similar}'?"));
        } else if text.len() > 1 && !text.contains(|c: char| c.is_lowercase()) {
            error.hint = Some(format!("if it is a macro, define it with -D{text}=..."));
            error.missing = Some(Missing::Macro(text.into()));
        }
        error
    }

    pub(super) fn type_of_entity(&mut self, entity: Entity<'a>, segment: &'a Segment<'a>) -> Checked<Ty> {
        let Name { text, span, .. } = segment.name;
        let meaning = match entity {
            Entity::Bound(argument) => Some(argument),
            Entity::Alias(alias, scope) => Some(Arg::Type(self.alias(alias, scope)?)),
            Entity::Failed => return Err(follow_on()),
            _ => None,
        };
        let template = match (meaning, &segment.arguments) {
            (Some(Arg::Type(ty)), None) => return self.with_values(ty),
            // Within a class, its name is both the class and its template.
            (Some(Arg::Type(ty)), _) => self.as_class(ty).and_then(|id| Some(self[id].template.as_ref()?.0)),
            (Some(Arg::Template(_)), None) => {
                return Err(error(span, format!("the template '{text}' needs arguments")));
            }
            (Some(Arg::Template(template)), _) => Some(template),
            (Some(Arg::Pack(_)), _) => {
                return Err(error(span, format!("the pack '{text}' must be expanded with '...'")));
            }
            _ => return Err(error(span, format!("'{text}' is not a type"))),
        };
        let template = template.ok_or_else(|| error(span, format!("'{text}' is not a template")))?;
        let arguments = self.template_arguments(segment.arguments.as_deref().unwrap_or_default())?;
        self.apply_template(template, arguments, span)
    }

    pub(super) fn alias(&mut self, alias: &'a Alias<'a>, scope: ScopeId) -> Checked<Ty> {
        let site = site(alias, scope);
        if let Some(&ty) = self.known.types.get(&site) {
            return Ok(ty);
        }
        let ty = self.check_once(site, alias.name, |cxx| {
            let ty = cxx.resolve(&alias.ty)?;
            if let Some(align) = cxx.alignment(&alias.specifiers)? {
                let lowered = cxx.lower_complete(ty, alias.name.span)?;
                if align != cxx.c.types().align(lowered) {
                    return Err(unsupported(alias.name.span, "a typedef that changes a type's alignment"));
                }
            }
            Ok(ty)
        })?;
        self.known.types.insert(site, ty);
        Ok(ty)
    }

    pub(super) fn resolve(&mut self, ty: &'a Type<'a>) -> Checked<Ty> {
        self.resolve_with(ty, None)
    }

    /// `auto` is what that word stands for.
    pub(super) fn resolve_with(&mut self, ty: &'a Type<'a>, auto: Option<Ty>) -> Checked<Ty> {
        let resolved = self.nested(ty.span, |cxx| cxx.resolve_unqualified(ty, auto))?;
        if self.parts(resolved) > MAX_TYPE_PARTS {
            return Err(self.exceed(ty.span, format!("this type has too many parts: the limit is {MAX_TYPE_PARTS}")));
        }
        Ok(self.qualify(resolved, ty.qualifiers))
    }

    fn resolve_unqualified(&mut self, ty: &'a Type<'a>, auto: Option<Ty>) -> Checked<Ty> {
        match &ty.kind {
            TypeKind::Void => Ok(Ty::VOID),
            TypeKind::Scalar(Scalar::LongDouble) if !self.is_host_pass() && self.will_run() => {
                Err(super::host_only(ty.span, "'long double'"))
            }
            TypeKind::Own => {
                let class = self.enclosing(self.scope).find_map(|scope| self.class_of_scope(scope));
                class.map(|class| self[class].ty).ok_or_else(follow_on)
            }
            TypeKind::MemberPointer { class, to } => {
                let (class, member) = (self.resolve(class)?, self.resolve_with(to, auto)?);
                Ok(self.intern(Kind::MemberPointer(self.qualify(class.plain(), to.object_qualifiers()), member)))
            }
            TypeKind::Scalar(scalar) => Ok(Ty::of(*scalar)),
            TypeKind::Auto | TypeKind::DecltypeAuto => {
                auto.ok_or_else(|| error(ty.span, "'auto' needs an initializer here"))
            }
            TypeKind::Named(path) => match self.find_path(path, Wanted::Anything)?.pop() {
                Some(entity) => self.type_of_entity(entity, &path.last),
                None => Err(self.unknown(path, "type")),
            },
            TypeKind::Elaborated(path) => self.elaborated(path),
            TypeKind::Decltype(expression) => self.decltype(expression),
            TypeKind::Class(class) => Ok(self.unnamed_class(class)),
            TypeKind::Enumeration(enumeration) => self.enumeration(enumeration),
            TypeKind::Function(signature) => self.resolve_function(signature),
            TypeKind::Unsupported(what) => Err(unsupported(ty.span, what)),
            TypeKind::Underlying(inner)
            | TypeKind::Pointer(inner)
            | TypeKind::Reference { to: inner, .. }
            | TypeKind::Array(inner, _) => {
                let inner = self.resolve_with(inner, auto)?;
                self.derive(ty, inner)
            }
        }
    }

    #[inline(never)]
    fn derive(&mut self, ty: &'a Type<'a>, inner: Ty) -> Checked<Ty> {
        match (&ty.kind, self.kind(inner)) {
            (TypeKind::Underlying(_), Kind::Enumeration(id)) => Ok(Ty::of(self[id].underlying)),
            (TypeKind::Reference { is_rvalue, .. }, kind) if kind != Kind::Void => {
                Ok(self.reference_to(inner, *is_rvalue))
            }
            (TypeKind::Pointer(_), kind) if !matches!(kind, Kind::Reference { .. }) => Ok(self.pointer_to(inner)),
            (TypeKind::Array(_, length), kind)
                if !matches!(kind, Kind::Reference { .. } | Kind::Void | Kind::Function(..)) =>
            {
                let length = length.as_ref().map(|length| self.array_length(length)).transpose()?;
                Ok(self.array_of(inner, length))
            }
            _ => Err(error(ty.span, format!("this type cannot be made from {}", self.describe(inner)))),
        }
    }

    fn array_length(&mut self, length: &'a Expr<'a>) -> Checked<u32> {
        let value = self.integer_constant(length, "the size of an array")?;
        u32::try_from(value).map_err(|_| error(length.span, format!("an array cannot have {value} elements")))
    }

    #[inline(never)]
    fn elaborated(&mut self, path: &'a Path<'a>) -> Checked<Ty> {
        let name = path.last.name;
        let mut found = self.find_path(path, Wanted::Scope)?;
        if found.is_empty() && path.is_plain() {
            found = self.find(super::scope::anywhere(name), Wanted::Scope)?;
        }
        if let Some(entity) = found.pop() {
            return self.type_of_entity(entity, &path.last);
        }
        let namespace = self.namespace_around(self.scope);
        let id = self.new_class(name, namespace, None);
        self.bind(namespace, name, Entity::Bound(Arg::Type(self[id].ty)));
        Ok(self[id].ty)
    }

    #[inline(never)]
    fn resolve_function(&mut self, signature: &'a Signature<'a>) -> Checked<Ty> {
        let (result, mut parameters) = (self.resolve(&signature.result)?, Vec::new());
        for parameter in &signature.parameters {
            let types = self.parameter_types(parameter)?;
            parameters.extend(types.into_iter().map(|ty| self.decayed(ty)));
        }
        Ok(self.function_type(result, Rc::from(parameters)))
    }

    #[inline(never)]
    fn decltype(&mut self, expression: &'a Expr<'a>) -> Checked<Ty> {
        let operand = self.unevaluated(|cxx| cxx.operand(expression))?;
        let is_address = matches!(*expression.kind, ExprKind::Prefix(Punct::Amp, _));
        if let (super::Operand::Functions(functions), false) = (&operand, is_address) {
            return self.only_function(functions).and_then(|id| self.type_of_function(id));
        }
        let value = self.unevaluated(|cxx| cxx.as_value(operand))?;
        Ok(self.declared_type(expression, value))
    }

    /// What `decltype` gives for an expression that has this value.
    pub(super) fn declared_type(&mut self, expression: &Expr, value: super::Value) -> Ty {
        match (&*expression.kind, value.declared) {
            (ExprKind::Name(_) | ExprKind::Member { .. }, Some(declared)) => declared,
            _ if value.category == Category::Prvalue => value.ty,
            _ => self.reference_to(value.ty, value.category == Category::Xvalue),
        }
    }

    /// The class whose members `scope` holds.
    pub(super) fn class_of_scope(&self, scope: ScopeId) -> Option<super::ClassId> {
        if let ScopeKind::Class(class) = self[scope].kind { Some(class) } else { None }
    }
}
