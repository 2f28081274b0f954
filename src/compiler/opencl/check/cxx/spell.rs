//! Types and names as text. They are written as `c++filt` writes them, since a kernel's name must be.

use super::template::flattened;
use super::{Arg, ClassId, Cxx, InstanceId, Kind, Operand, ScopeId, ScopeKind, Ty};
use crate::opencl::cxx::syntax::{CONST, CONSTRUCTOR, CONVERSION, DESTRUCTOR, Scalar, VOLATILE};
use crate::opencl::types::Arithmetic;

/// A longer name is cut short, since a template's can double in length at each level.
const MAX_NAME_BYTES: usize = 4096;

fn qualifiers(ty: Ty) -> String {
    [(CONST, " const"), (VOLATILE, " volatile")]
        .iter()
        .filter(|(bit, _)| ty.qualifiers & bit != 0)
        .map(|(_, word)| *word)
        .collect()
}

impl<'a> Cxx<'a> {
    /// For a message: in quotes, and with `const` where people write it.
    pub(super) fn describe(&self, ty: Ty) -> String {
        format!("'{}'", self.spell_as_written(ty))
    }

    pub(super) fn spell_as_written(&self, ty: Ty) -> String {
        let (inner, suffix) = match self.kind(ty) {
            Kind::Pointer(to) => (to, " *"),
            Kind::Reference { to, is_rvalue } => (to, if is_rvalue { " &&" } else { " &" }),
            _ => (ty, ""),
        };
        if matches!(self.kind(inner), Kind::Pointer(_) | Kind::Function(..))
            || !suffix.is_empty() && self.as_array(inner).is_some()
        {
            return self.spell(ty);
        }
        let own = if suffix.is_empty() { String::new() } else { qualifiers(ty) };
        format!("{} {}{suffix}{}", qualifiers(inner), self.spell(inner.plain()), own.trim_start())
            .trim_start()
            .to_owned()
    }

    pub(super) fn spell_operand(&self, operand: &Operand) -> String {
        match operand {
            Operand::Value(value) => self.spell_as_written(value.ty),
            Operand::Functions(functions) => functions.name.text.to_owned(),
            Operand::List(..) => "{...}".to_owned(),
        }
    }

    /// In the form of OpenCL's `CL_KERNEL_ARG_TYPE_NAME`, which leaves out the qualifiers.
    pub(super) fn argument_type_name(&self, ty: Ty) -> String {
        match self.pointee(ty).filter(|&to| self.as_array(to).is_none() && !self.is_function(to)) {
            Some(to) => self.spell(to.plain()) + "*",
            None => self.spell(ty.plain()),
        }
    }

    pub(super) fn spell(&self, mut ty: Ty) -> String {
        let mut declarator = String::new();
        let name = loop {
            let parenthesized =
                |text: &str| if text.starts_with(['*', '&']) { format!(" ({text})") } else { text.to_owned() };
            (ty, declarator) = match self.kind(ty) {
                Kind::Pointer(to) => (to, format!("*{}{declarator}", qualifiers(ty))),
                Kind::Reference { to, is_rvalue } => {
                    (to, format!("{}{declarator}", if is_rvalue { "&&" } else { "&" }))
                }
                Kind::Array(element, length) => {
                    let (gap, length) = (
                        if declarator.ends_with(']') { "" } else { " " },
                        length.map(|it| it.to_string()).unwrap_or_default(),
                    );
                    (self.qualify(element, ty.qualifiers), format!("{}{gap}[{length}]", parenthesized(&declarator)))
                }
                Kind::VariableArray(element, _) => (element, format!("{} [*]", parenthesized(&declarator))),
                Kind::MemberPointer(class, member) => {
                    (member, format!(" ({}::*{declarator})", self.spell(class.plain())))
                }
                Kind::Function(result, list) => {
                    let parameters: Vec<_> = self.parameter_list(list).iter().map(|&ty| self.spell(ty)).collect();
                    let gap = if declarator.is_empty() { " " } else { "" };
                    (result, format!("{}{gap}({})", parenthesized(&declarator), parameters.join(", ")))
                }
                Kind::Void => break "void".to_owned(),
                Kind::Null => break "decltype(nullptr)".to_owned(),
                Kind::Scalar(scalar) => break scalar.name().to_owned(),
                Kind::Class(id) => break self.class_name(id),
                Kind::Enumeration(id) => {
                    break self.qualified(self[id].parent, self.enumeration_name(id).unwrap_or("{unnamed type}"));
                }
                Kind::Parameter(index) => break format!("T{index}"),
                Kind::Dependent(of, name) => break format!("{}::{name}", self.spell(of)),
            };
        };
        name + &qualifiers(ty) + &declarator
    }

    pub(super) fn enumeration_name(&self, id: super::EnumId) -> Option<&'a str> {
        [self[id].syntax.name.text, self[id].syntax.typedef_name].into_iter().find(|name| !name.is_empty())
    }

    pub(super) fn qualified(&self, scope: ScopeId, name: &str) -> String {
        let outer = self.scope_name(scope);
        if outer.is_empty() { name.to_owned() } else { format!("{outer}::{name}") }
    }

    pub(super) fn scope_name(&self, scope: ScopeId) -> String {
        match (self[scope].kind, self[scope].parent) {
            (ScopeKind::Class(id), _) => self.class_name(id),
            (ScopeKind::Namespace(name), Some(parent)) => {
                self.qualified(parent, if name.is_empty() { "(anonymous namespace)" } else { name })
            }
            (ScopeKind::Bindings | ScopeKind::Enumeration, Some(parent)) => self.scope_name(parent),
            _ => String::new(),
        }
    }

    pub(super) fn class_name(&self, id: ClassId) -> String {
        let class = &self[id];
        let name = match class.name.text {
            "" if class.is_closure => {
                let owner = class.owner.map_or(String::new(), |owner| self.function_name(owner) + "::");
                let at = self.c.sources.locate(self.c.sources.origin(class.name.span));
                let (line, column) = at.map_or((0, 0), |at| (at.line, at.column));
                return format!("{owner}{{lambda at {line}:{column}}}");
            }
            "" => "{unnamed type}",
            name => name,
        };
        self.qualified(class.parent, name)
            + &class.template.as_ref().map_or(String::new(), |(_, all)| self.spell_arguments(all))
    }

    pub(super) fn function_name(&self, id: InstanceId) -> String {
        let (instance, text) = (&self[id], self[id].name().text);
        let name = match (text, instance.result, self.class_of_scope(instance.declared.scope)) {
            (CONSTRUCTOR, _, Some(class)) => self[class].name.text.to_owned(),
            (DESTRUCTOR, _, Some(class)) => format!("~{}", self[class].name.text),
            (CONVERSION, Some(result), _) => format!("operator {}", self.spell(result)),
            _ if text.starts_with(|first: char| first.is_ascii_punctuation() && first != '_') => {
                format!("operator{text}")
            }
            _ => text.to_owned(),
        };
        let arguments =
            if instance.declared.is_template() { self.spell_arguments(&instance.arguments) } else { String::new() };
        self.qualified(instance.declared.scope, &name) + &arguments
    }

    fn spell_arguments(&self, arguments: &[Arg]) -> String {
        let mut text = String::new();
        for argument in flattened(arguments) {
            text += if text.is_empty() { "" } else { ", " };
            if text.len() > MAX_NAME_BYTES {
                return format!("<{text}...>");
            }
            text += &self.spell_argument(&argument);
        }
        format!("<{text}{}>", if text.ends_with('>') { " " } else { "" })
    }

    /// `c++filt` shows the types too, unless the function is in a namespace or class and is no template.
    fn spell_address(&self, id: InstanceId) -> String {
        let (function, name) = (&self[id], self.function_name(id));
        let is_template = function.declared.is_template();
        if function.declared.scope != ScopeId::GLOBAL && !is_template {
            return format!("&{name}");
        }
        let parameters: Vec<_> = function.parameters.iter().map(|&ty| self.spell(ty)).collect();
        let result = function.result.filter(|_| is_template).map_or(String::new(), |result| self.spell(result) + " ");
        format!("&({result}{name}({}))", parameters.join(", "))
    }

    pub(super) fn spell_argument(&self, argument: &Arg) -> String {
        let (ty, bits) = match *argument {
            Arg::Type(ty) => return self.spell(ty),
            Arg::Template(id) => return self.qualified(self[id].scope, self[id].name.text),
            Arg::Value(ty, bits) => (ty, bits),
            Arg::Pack(_) | Arg::Parameter(_) | Arg::Overloads(_) => return "_".to_owned(),
        };
        if let Some(function) = self.pointee(ty).and_then(|_| self.function_at(bits)) {
            return self.spell_address(function);
        }
        let value = self.representation(ty).map_or(0, |scalar| scalar.element().integer_value(bits));
        let suffix = match self.kind(ty) {
            Kind::Scalar(Scalar::Bool) => return (bits != 0).to_string(),
            Kind::Scalar(Scalar::Int) => "",
            Kind::Scalar(Scalar::UnsignedInt) => "u",
            Kind::Scalar(Scalar::Long) => "l",
            Kind::Scalar(Scalar::UnsignedLong) => "ul",
            Kind::Scalar(Scalar::LongLong) => "ll",
            Kind::Scalar(Scalar::UnsignedLongLong) => "ull",
            _ => return format!("({}){value}", self.spell(ty)),
        };
        format!("{value}{suffix}")
    }
}
