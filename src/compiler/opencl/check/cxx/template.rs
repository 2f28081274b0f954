//! Templates of classes, aliases and variables: their arguments, their instances and their specialisations.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::fit::Allowed;
use super::pack::span_of;
use super::scope::Wanted;
use super::{Checked, Cxx, Entity, Kind, Operand, ScopeId, ScopeKind, TemplateId, Ty, Value, error, site};
use crate::opencl::cxx::syntax::*;
use crate::opencl::types::Arithmetic;
use crate::source::Span;

/// A template's argument, checked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Arg {
    Type(Ty),
    Value(Ty, u64),
    Template(TemplateId),
    Pack(Args),
    /// Like [`Kind::Parameter`], for a value or a template.
    Parameter(u32),
    /// Functions, of which the parameter's type has yet to choose one.
    Overloads(u32),
}

pub(super) type Args = Rc<[Arg]>;

impl Arg {
    /// Adds the types within it, and says whether it holds a `Parameter` of its own.
    pub fn add_types(&self, types: &mut Vec<Ty>) -> bool {
        match self {
            Arg::Type(ty) | Arg::Value(ty, _) => types.push(*ty),
            Arg::Pack(elements) => return elements.iter().fold(false, |any, element| element.add_types(types) | any),
            Arg::Template(_) | Arg::Parameter(_) | Arg::Overloads(_) => {}
        }
        matches!(self, Arg::Parameter(_))
    }
}

/// With each pack replaced by its elements.
pub(super) fn flattened(arguments: &[Arg]) -> Vec<Arg> {
    arguments
        .iter()
        .flat_map(|it| if let Arg::Pack(all) = it { all } else { std::slice::from_ref(it) })
        .cloned()
        .collect()
}

pub(super) struct TemplateInfo<'a> {
    pub name: Name<'a>,
    pub scope: ScopeId,
    pub kind: TemplateKind<'a>,
    /// By the arguments as they were written, and as they are with their defaults.
    types: FxHashMap<Args, Ty>,
    variables: FxHashMap<Args, (&'a Variable<'a>, ScopeId)>,
}

pub(super) enum TemplateKind<'a> {
    Class { declarations: Vec<&'a Class<'a>>, specializations: Vec<(&'a Class<'a>, ScopeId)> },
    Alias(&'a Alias<'a>),
    Variable { primary: &'a Variable<'a>, specializations: Vec<(&'a Variable<'a>, ScopeId)> },
}

pub(super) type Parameters<'a> = &'a [TemplateParameter<'a>];

pub(super) fn parameters_of<'a>(template: &'a Template<'a>) -> Parameters<'a> {
    template.as_deref().unwrap_or_default()
}

/// `template <parameters> … name<arguments>`.
#[derive(Clone, Copy)]
pub(super) struct Specialization<'a> {
    pub parameters: Parameters<'a>,
    pub arguments: &'a [Argument<'a>],
    pub scope: ScopeId,
}

impl<'a> Specialization<'a> {
    pub fn new(template: &'a Template<'a>, segment: &'a Segment<'a>, scope: ScopeId) -> Self {
        Self { parameters: parameters_of(template), arguments: segment.arguments.as_deref().unwrap_or_default(), scope }
    }
}

/// Gives each parameter its argument, and a pack all that are left. `None` if there are too many.
pub(super) fn distribute(parameters: Parameters, arguments: &[Arg]) -> Option<Vec<Option<Arg>>> {
    let mut rest = arguments.iter().cloned().peekable();
    let take = |parameter: &TemplateParameter| match parameter.is_pack && rest.peek().is_some() {
        true => Some(Arg::Pack(rest.by_ref().collect())),
        false => rest.next(),
    };
    let given = parameters.iter().map(take).collect();
    rest.next().is_none().then_some(given)
}

impl<'a> Cxx<'a> {
    pub(super) fn new_template(&mut self, name: Name<'a>, kind: TemplateKind<'a>) {
        let (id, scope) = (TemplateId(self.known.templates.len() as u32), self.scope);
        self.known.templates.push(TemplateInfo {
            name,
            scope,
            kind,
            types: FxHashMap::default(),
            variables: FxHashMap::default(),
        });
        self.bind(scope, name, Entity::Bound(Arg::Template(id)));
    }

    /// Those of the declaration that gives the defaults.
    pub(super) fn template_parameters(&self, id: TemplateId) -> Parameters<'a> {
        match &self[id].kind {
            TemplateKind::Alias(alias) => parameters_of(&alias.template),
            TemplateKind::Variable { primary, .. } => parameters_of(&primary.template),
            TemplateKind::Class { declarations, .. } => {
                let lists = declarations.iter().map(|class| parameters_of(&class.template));
                lists.max_by_key(|list| list.iter().filter(|it| it.default.is_some()).count()).unwrap_or_default()
            }
        }
    }

    pub(super) fn template_arguments(&mut self, arguments: &'a [Argument<'a>]) -> Checked<Vec<Arg>> {
        let mut checked = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Expansion(inner, pattern) => {
                    checked.extend(self.expand(pattern, span_of(inner), &|cxx| cxx.template_argument(inner))?)
                }
                _ => checked.push(self.template_argument(argument)?),
            }
        }
        Ok(checked)
    }

    pub(super) fn template_argument(&mut self, argument: &'a Argument<'a>) -> Checked<Arg> {
        let span = span_of(argument);
        let operand = match (argument, lone_path(argument)) {
            (_, Some(path)) => {
                let found = self.find_path(path, Wanted::Anything)?;
                match (found.last().cloned(), &path.last.arguments) {
                    (Some(Entity::Bound(Arg::Type(_)) | Entity::Alias(..)), _)
                    | (Some(Entity::Bound(Arg::Template(_))), Some(_))
                        if !self.names_variable_template(&found) =>
                    {
                        let entity = found[found.len() - 1].clone();
                        return self.nested(span, |cxx| cxx.type_of_entity(entity, &path.last)).map(Arg::Type);
                    }
                    (Some(Entity::Bound(argument)), None) if !matches!(argument, Arg::Pack(_)) => return Ok(argument),
                    _ => self.unevaluated(|cxx| cxx.nested(span, |cxx| cxx.named(path, found)))?,
                }
            }
            (Argument::Type(ty), _) => return self.resolve(ty).map(Arg::Type),
            (Argument::Value(value), _) => self.unevaluated(|cxx| cxx.operand(value))?,
            (Argument::Expansion(..), _) => return Err(error(span, "'...' is not allowed here")),
        };
        self.constant_argument(operand, span)
    }

    fn names_variable_template(&self, found: &[Entity]) -> bool {
        matches!(found, [Entity::Bound(Arg::Template(id))] if matches!(self[*id].kind, TemplateKind::Variable { .. }))
    }

    #[inline(never)]
    fn constant_argument(&mut self, operand: Operand<'a>, span: Span) -> Checked<Arg> {
        self.unevaluated(|cxx| {
            let value = match (cxx.as_value(operand.clone()), operand) {
                (Err(_), Operand::Functions(functions)) => {
                    cxx.known.overloads.push(*functions);
                    return Ok(Arg::Overloads(cxx.known.overloads.len() as u32 - 1));
                }
                (value, _) => cxx.builtin_operand(value?)?,
            };
            Ok(Arg::Value(value.ty, cxx.required_bits(value, span, "a template's argument")?))
        })
    }

    /// Checks the arguments against the parameters, and fills in defaults. Gives a scope within `parent` that binds them.
    pub(super) fn bind_arguments(
        &mut self,
        parameters: Parameters<'a>,
        given: Vec<Option<Arg>>,
        parent: ScopeId,
        span: Span,
    ) -> Checked<(ScopeId, Args)> {
        let (scope, mut arguments) = (self.new_scope(parent, ScopeKind::Bindings), Vec::new());
        for (parameter, given) in parameters.iter().zip(given) {
            let argument = self.within(scope, |cxx| {
                let argument = match (given, &parameter.default) {
                    (Some(argument), _) => argument,
                    (None, _) if parameter.is_pack => Arg::Pack(Args::default()),
                    (None, Some(default)) => cxx.template_argument(default)?,
                    (None, None) => {
                        return Err(error(
                            span,
                            format!("the template parameter '{}' has no argument", parameter.name.text),
                        ));
                    }
                };
                cxx.convert_argument(parameter, argument, span)
            })?;
            self.bind(scope, parameter.name, Entity::Bound(argument.clone()));
            arguments.push(argument);
        }
        Ok((scope, arguments.into()))
    }

    fn convert_argument(&mut self, parameter: &'a TemplateParameter<'a>, argument: Arg, span: Span) -> Checked<Arg> {
        let mismatch = |what| error(span, format!("the template parameter '{}' needs {what}", parameter.name.text));
        let (from, bits, ty) = match (&argument, &parameter.ty) {
            (Arg::Pack(all), _) => {
                return all
                    .iter()
                    .map(|it| self.convert_argument(parameter, it.clone(), span))
                    .collect::<Checked<_>>()
                    .map(Arg::Pack);
            }
            (Arg::Parameter(_), _) | (Arg::Type(_) | Arg::Template(_), None) => return Ok(argument),
            (Arg::Value(..) | Arg::Overloads(_), None) => return Err(mismatch("a type".to_owned())),
            (&Arg::Overloads(index), Some(ty)) => {
                let functions = Operand::Functions(self.known.overloads[index as usize].clone().into());
                let to = self.resolve(ty).map(|ty| self.decayed(ty))?;
                let chosen = self.unevaluated(|cxx| cxx.pass(functions, to, Allowed::Implicit))?;
                return self.constant_argument(Operand::Value(Value::prvalue(chosen, to)), span);
            }
            (&Arg::Value(from, bits), Some(ty)) => (from, bits, ty),
            (_, Some(_)) => return Err(mismatch("a value".to_owned())),
        };
        let to = self.resolve_with(ty, Some(from)).map(|ty| self.decayed(ty))?;
        match (self.arithmetic(from).and(self.representation(from)), self.kind(to)) {
            _ if from == to || self.is_dependent(to) => Ok(argument),
            (None, Kind::Pointer(_)) if from == Ty::NULL => Ok(Arg::Value(to, 0)),
            (Some(from), Kind::Scalar(scalar)) if !from.is_float() && !scalar.is_float() => {
                let value = from.element().integer_value(bits);
                let converted = if scalar == Scalar::Bool { (value != 0).into() } else { value as u64 };
                Ok(Arg::Value(to, converted & u64::MAX >> (64 - scalar.element().width())))
            }
            _ => Err(mismatch(format!("a value of type {}, not {}", self.describe(to), self.describe(from)))),
        }
    }

    pub(super) fn bind_template(&mut self, id: TemplateId, arguments: &[Arg], span: Span) -> Checked<(ScopeId, Args)> {
        let parameters = self.template_parameters(id);
        let too_many = || error(span, format!("too many arguments for the template '{}'", self[id].name.text));
        let given = distribute(parameters, arguments).ok_or_else(too_many)?;
        self.bind_arguments(parameters, given, self[id].scope, span)
    }

    /// The type `name<arguments>`. A class is only named, and instantiated later if it has to be.
    pub(super) fn apply_template(&mut self, id: TemplateId, written: Vec<Arg>, span: Span) -> Checked<Ty> {
        if let Some(&ty) = self[id].types.get(&written[..]) {
            return Ok(ty);
        }
        let (scope, arguments) = self.bind_template(id, &written, span)?;
        let (name, key) = (self[id].name, Args::from(flattened(&arguments)));
        let ty = match self[id].kind {
            _ if self[id].types.contains_key(&key) => self[id].types[&key],
            TemplateKind::Alias(alias) => self.check_once(site(alias, scope), name, |cxx| cxx.resolve(&alias.ty))?,
            TemplateKind::Class { .. } => {
                let class = self.new_class(name, self[id].scope, Some((id, arguments)));
                self[class].ty
            }
            TemplateKind::Variable { .. } => return Err(error(span, format!("'{}' is not a type", name.text))),
        };
        self[id].types.extend([(written.into(), ty), (key, ty)]);
        Ok(ty)
    }

    /// The definition of the variable `name<arguments>`, and the scope to check it in.
    pub(super) fn variable_instance(
        &mut self,
        id: TemplateId,
        written: &[Arg],
        span: Span,
    ) -> Checked<(&'a Variable<'a>, ScopeId)> {
        let TemplateKind::Variable { primary, ref specializations } = self[id].kind else {
            return Err(error(span, format!("'{}' is a type, where a value is expected", self[id].name.text)));
        };
        let specializations = specializations.clone();
        let (scope, arguments) = self.bind_template(id, written, span)?;
        if let Some(&known) = self[id].variables.get(&arguments) {
            return Ok(known);
        }
        let patterns =
            specializations.iter().map(|&(it, scope)| Specialization::new(&it.template, &it.path.last, scope));
        let chosen = self.best_specialization(id, patterns.collect(), &arguments, span)?;
        let instance = chosen.map_or((primary, scope), |(index, scope)| (specializations[index].0, scope));
        self[id].variables.insert(arguments, instance);
        Ok(instance)
    }
}

/// An argument that is only a name, which the parser may have taken for the wrong kind of thing.
pub(super) fn lone_path<'a>(argument: &'a Argument<'a>) -> Option<&'a Path<'a>> {
    match argument {
        Argument::Type(ty)
            if ty.qualifiers == 0
                && let TypeKind::Named(path) = &ty.kind =>
        {
            Some(path)
        }
        Argument::Value(value) if let ExprKind::Name(path) = &*value.kind => Some(path),
        _ => None,
    }
}
