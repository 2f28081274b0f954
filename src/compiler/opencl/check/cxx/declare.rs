//! Records what each declaration names, and checks nothing.

use super::scope::Wanted;
use super::template::TemplateKind;
use super::{Arg, Checked, Cxx, Declared, Entity, ScopeId, ScopeKind, error, unsupported};
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::syntax::*;

/// What checking starts from, in the order of the source.
#[derive(Default)]
pub(super) struct Roots<'a> {
    /// The user's functions that are defined outside any class.
    pub functions: Vec<Declared<'a>>,
    /// The user's variables that are defined in a namespace.
    pub variables: Vec<(&'a Variable<'a>, ScopeId)>,
    /// Static assertions and requests to instantiate.
    pub requests: Vec<(&'a Declaration<'a>, ScopeId)>,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Cxx<'a> {
    /// The members of a namespace.
    pub(super) fn declare_all(&mut self, declarations: &'a [Declaration<'a>]) {
        for declaration in declarations {
            match declaration {
                Declaration::Namespace { name, is_inline, members } => {
                    let namespace = self.namespace(*name, *is_inline);
                    self.within(namespace, |cxx| cxx.declare_all(members));
                }
                Declaration::StaticAssertion(..)
                | Declaration::Instantiation(_)
                | Declaration::ClassInstantiation(_)
                | Declaration::Requested { .. } => {
                    self.roots.requests.push((declaration, self.scope));
                }
                Declaration::Broken(error, tokens) => {
                    let is_device_word =
                        |text| matches!(text, "__global__" | "__device__" | "__constant__" | "__shared__");
                    // An unfinished body may have swallowed a kernel, so all the skipped tokens count.
                    if tokens.iter().any(|token| is_device_word(token.text) || token.text == "__clscope_instantiate") {
                        self.roots.errors.push((**error).clone());
                    }
                    self.known.skipped.push((error, tokens));
                }
                // What cannot be declared belongs to a library that we lack. A kernel that uses it gets an error.
                _ => drop(self.declare(declaration)),
            }
        }
    }

    fn namespace(&mut self, name: Name<'a>, is_inline: bool) -> ScopeId {
        let (parent, kind) = (self.scope, ScopeKind::Namespace(name.text));
        if let Some(&Entity::Namespace(known)) = self.declared_in(parent, name.text) {
            return known;
        }
        if let Some(&known) =
            self[parent].used.iter().find(|&&it| self[it].kind == kind && self[it].parent == Some(parent))
        {
            return known;
        }
        let namespace = self.new_scope(parent, kind);
        self.bind(parent, name, Entity::Namespace(namespace));
        if is_inline || name.text.is_empty() {
            self[parent].used.push(namespace);
        }
        namespace
    }

    /// Anything but a local variable or a field.
    pub(super) fn declare(&mut self, declaration: &'a Declaration<'a>) -> Checked {
        let scope = self.scope;
        match declaration {
            Declaration::NamespaceAlias(name, path) => {
                let namespace = self.find_namespace(path)?;
                self.bind(scope, *name, Entity::Namespace(namespace));
            }
            Declaration::UsingNamespace(path) => {
                // It may be that of a library that only host code uses.
                let namespace = self.find_namespace(path).ok();
                self[scope].used.extend(namespace);
            }
            Declaration::Using(path) => self.bind(scope, path.last.name, Entity::Using(path, scope)),
            Declaration::Alias(alias) => self.declare_alias(alias)?,
            Declaration::Class(class) => self.declare_class(class)?,
            Declaration::Enumeration(enumeration) => drop(self.enumeration(enumeration)),
            Declaration::Function(function) => self.declare_function(function)?,
            Declaration::Variable(variable) => self.declare_static(variable)?,
            Declaration::Guide(syntax) => self.known.guides.push(Declared { syntax, scope }),
            Declaration::Broken(error, _) => return Err(error.clone()),
            Declaration::Namespace { name, .. } => return Err(error(name.span, "a namespace cannot be defined here")),
            Declaration::Bindings(variable, _) => {
                return Err(unsupported(variable.ty.span, "a structured binding here"));
            }
            Declaration::StaticAssertion(condition, message) => self.static_assertion(condition, message)?,
            Declaration::Instantiation(_) | Declaration::ClassInstantiation(_) | Declaration::Requested { .. } => {}
        }
        Ok(())
    }

    fn find_namespace(&mut self, path: &'a Path<'a>) -> Checked<ScopeId> {
        match self.find_path(path, Wanted::Scope)?[..] {
            [Entity::Namespace(namespace)] => Ok(namespace),
            _ => Err(error(path.last.name.span, format!("'{}' is not a namespace", path.last.name.text))),
        }
    }

    fn declare_alias(&mut self, alias: &'a Alias<'a>) -> Checked {
        let scope = self.scope;
        if alias.template.is_some() {
            self.new_template(alias.name, TemplateKind::Alias(alias));
            return Ok(());
        }
        match &alias.ty.kind {
            // `typedef struct S S` only declares the class.
            TypeKind::Elaborated(path) | TypeKind::Named(path)
                if path.is_plain() && path.last.name.text == alias.name.text =>
            {
                self.resolve(&alias.ty)?;
            }
            _ => self.bind(scope, alias.name, Entity::Alias(alias, scope)),
        }
        Ok(())
    }

    fn declare_class(&mut self, class: &'a Class<'a>) -> Checked {
        let (name, scope) = (class.path.last.name, self.scope);
        let earlier = match class.path.is_plain() {
            true => self.declared_in(scope, name.text).cloned(),
            false => self.find_path(&class.path, Wanted::Scope)?.pop(),
        };
        match earlier {
            Some(Entity::Bound(Arg::Template(id))) => match &mut self[id].kind {
                TemplateKind::Class { specializations, .. } if class.path.last.arguments.is_some() => {
                    specializations.push((class, scope));
                }
                TemplateKind::Class { declarations, .. } if class.template.is_some() => declarations.push(class),
                _ => return Err(error(name.span, format!("redefinition of '{}'", name.text))),
            },
            Some(Entity::Bound(Arg::Type(ty)))
                if class.template.is_none()
                    && let Some(id) = self.as_class(ty)
                    && (class.members.is_none() || self[id].syntax.is_none()) =>
            {
                if class.members.is_some() {
                    self[id].syntax = Some(class);
                }
            }
            _ if class.template.is_some() => {
                self.new_template(name, TemplateKind::Class { declarations: vec![class], specializations: Vec::new() });
            }
            _ => {
                let id = self.new_class(name, scope, None);
                self.bind(scope, name, Entity::Bound(Arg::Type(self[id].ty)));
                if class.members.is_some() {
                    self[id].syntax = Some(class);
                }
            }
        }
        Ok(())
    }

    fn declare_function(&mut self, syntax: &'a Function<'a>) -> Checked {
        let (name, mut function) = (syntax.path.last.name, Declared { syntax, scope: self.scope });
        let is_defined = matches!(syntax.body, Body::Defined(_));
        if syntax.specifiers.has(Flag::Friend) {
            if is_defined {
                self.bind(self.namespace_around(self.scope), Name { position: 0, ..name }, Entity::Function(function));
            } else {
                self.known.befriended.insert(name.text);
            }
            return Ok(());
        }
        if syntax.path.is_qualified() {
            let namespace = syntax.class_template.is_none().then(|| self.qualifier_of(&syntax.path).ok()).flatten();
            match namespace.flatten().filter(|&scope| matches!(self[scope].kind, ScopeKind::Namespace(_))) {
                Some(namespace) => function.scope = namespace,
                None => {
                    self.known.outside_members.entry(name.text).or_default().push(function);
                    return Ok(());
                }
            }
        }
        if self[function.scope].kind == ScopeKind::Block {
            function.scope = self.namespace_around(function.scope);
            self.bind(self.scope, name, Entity::Function(function));
            return Ok(());
        }
        self.bind(function.scope, name, Entity::Function(function));
        if is_defined && matches!(self[function.scope].kind, ScopeKind::Namespace(_)) && !self.is_toolkit(name.span) {
            self.roots.functions.push(function);
        }
        Ok(())
    }

    /// A variable of a namespace, or a static member.
    fn declare_static(&mut self, variable: &'a Variable<'a>) -> Checked {
        let (name, scope) = (variable.path.last.name, self.scope);
        let is_in_namespace = matches!(self[scope].kind, ScopeKind::Namespace(_));
        if is_in_namespace && variable.template.is_none() && !self.is_toolkit(name.span) {
            self.roots.variables.push((variable, scope));
        }
        if variable.path.last.arguments.is_some() {
            if let [Entity::Bound(Arg::Template(id))] = self.find_path(&variable.path, Wanted::Anything)?[..]
                && let TemplateKind::Variable { specializations, .. } = &mut self[id].kind
            {
                specializations.push((variable, scope));
            }
        } else if variable.path.is_qualified() {
            self.known.outside_variables.entry(name.text).or_default().push((variable, scope));
        } else if variable.template.is_some() {
            self.new_template(name, TemplateKind::Variable { primary: variable, specializations: Vec::new() });
        } else if let Some([.., (Entity::Variable(old, _), _)]) =
            self[scope].names.get_mut(name.text).map(|it| &mut it[..])
            && (old.specifiers.has(Flag::Extern) || variable.specifiers.has(Flag::Extern))
        {
            // Every use must find the definition, even one that comes before it.
            if !variable.specifiers.has(Flag::Extern) || variable.initializer.is_some() {
                *old = variable;
            }
        } else {
            self.bind(scope, name, Entity::Variable(variable, scope));
        }
        Ok(())
    }
}
