//! A kernel's symbol, by the Itanium C++ ABI (section 5.1).
//!
//! There is none where nvcc's would hold a hash of the file or an expression, or name a type whose real namespace the
//! toolkit's headers do not reproduce.

use super::template::parameters_of;
use super::{Arg, Cxx, InstanceId, Kind, ScopeId, ScopeKind, TemplateId, Ty};
use crate::opencl::cxx::syntax::{CONST, Flag, VOLATILE};
use crate::opencl::types::Arithmetic;

/// Something that is written in full once, and then as `S_`, `S0_` and so on.
#[derive(Clone, Copy, PartialEq)]
enum Component {
    Type(Ty),
    Expansion(Ty),
    Namespace(ScopeId),
    Template(TemplateId),
    FunctionTemplate(InstanceId),
}

struct Mangler<'c, 'a> {
    cxx: &'c mut Cxx<'a>,
    text: String,
    seen: Vec<Component>,
}

impl<'a> Cxx<'a> {
    /// An earlier declaration decides it too.
    pub(super) fn is_extern_c(&mut self, id: InstanceId) -> bool {
        let others =
            self.siblings(id).into_iter().filter(|other| other.has(Flag::ExternC) && other.syntax.template.is_none());
        others.collect::<Vec<_>>().into_iter().any(|other| self.same_function(id, other).is_some())
    }

    pub(super) fn symbol(&mut self, id: InstanceId) -> Option<String> {
        if self.is_extern_c(id) {
            return Some(self[id].name().text.to_owned());
        }
        let mut mangler = Mangler { cxx: self, text: String::new(), seen: Vec::new() };
        mangler.function(id).map(|()| mangler.text)
    }

    /// What `typeid(ty).name()` gives. A type that has no mangled name here is spelled out.
    pub(super) fn mangled_type(&mut self, ty: Ty) -> String {
        let mut mangler = Mangler { cxx: self, text: String::new(), seen: Vec::new() };
        mangler.ty(ty).map(|()| mangler.text).unwrap_or_else(|| self.spell(ty))
    }
}

/// `_`, `0_`, `1_` and so on.
fn sequence_number(index: usize, radix: usize) -> String {
    let digits = std::iter::successors(index.checked_sub(1), |rest| Some(rest / radix).filter(|&rest| rest > 0));
    let digits: Vec<_> = digits.filter_map(|rest| char::from_digit((rest % radix) as u32, 36)).collect();
    digits.into_iter().rev().map(|digit| digit.to_ascii_uppercase()).chain(['_']).collect()
}

impl Mangler<'_, '_> {
    fn put(&mut self, text: &str) -> Option<()> {
        self.text.push_str(text);
        Some(())
    }

    fn identifier(&mut self, name: &str) -> Option<()> {
        (!name.is_empty()).then(|| self.text += &format!("{}{name}", name.len()))
    }

    fn component(&mut self, component: Component, write: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if let Some(index) = self.seen.iter().position(|&seen| seen == component) {
            return self.put(&format!("S{}", sequence_number(index, 36)));
        }
        write(self).map(|()| self.seen.push(component))
    }

    /// Writes a name between `N` and `E` if it is within a namespace or class.
    fn nested(&mut self, is_nested: bool, write: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.put(if is_nested { "N" } else { "" });
        write(self)?;
        self.put(if is_nested { "E" } else { "" })
    }

    fn function(&mut self, id: InstanceId) -> Option<()> {
        let (declared, name, arguments) =
            (self.cxx[id].declared, self.cxx[id].name().text, self.cxx[id].arguments.clone());
        self.put("_Z");
        self.nested(declared.scope != ScopeId::GLOBAL, &mut |own| {
            let mut write = |own: &mut Self| own.prefix(declared.scope).and_then(|()| own.identifier(name));
            if declared.is_template() {
                own.component(Component::FunctionTemplate(id), &mut write).and_then(|()| own.arguments("I", &arguments))
            } else {
                write(own)
            }
        })?;
        // A template's symbol has its types as they are declared, with its parameters in them.
        let (signature, scope) = (
            &declared.syntax.signature,
            self.cxx.placeholders(parameters_of(&declared.syntax.template), declared.scope),
        );
        let (parameters, result) =
            self.cxx.substituting(|cxx| cxx.outside_functions(scope, |cxx| cxx.resolve_signature(signature))).ok()?;
        if declared.is_template() {
            self.ty(result?)?;
        }
        for (&ty, written) in parameters.iter().zip(&signature.parameters) {
            match written.pack {
                Some(_) => self.component(Component::Expansion(ty), &mut |own| {
                    own.put("Dp").and_then(|()| own.ty(own.cxx.qualify(ty, written.ty.qualifiers)))
                })?,
                None => self.ty(ty)?,
            }
        }
        self.put(if parameters.is_empty() { "v" } else { "" })
    }

    /// The namespaces and classes around a name.
    fn prefix(&mut self, scope: ScopeId) -> Option<()> {
        match (self.cxx[scope].kind, self.cxx[scope].parent) {
            (_, None) => Some(()),
            (ScopeKind::Class(id), _) => self.as_prefix(self.cxx[id].ty),
            (ScopeKind::Namespace(name), Some(parent))
                if !matches!(name, "std" | "cuda" | "cooperative_groups" | "nvcuda") =>
            {
                self.component(Component::Namespace(scope), &mut |own| {
                    own.prefix(parent).and_then(|()| own.identifier(name))
                })
            }
            _ => None,
        }
    }

    fn as_prefix(&mut self, ty: Ty) -> Option<()> {
        if let Kind::Parameter(_) = self.cxx.kind(ty) {
            self.ty(ty)
        } else {
            self.component(Component::Type(ty), &mut |own| own.name(ty))
        }
    }

    fn template(&mut self, id: TemplateId) -> Option<()> {
        let (scope, name) = (self.cxx[id].scope, self.cxx[id].name.text);
        self.component(Component::Template(id), &mut |own| own.prefix(scope).and_then(|()| own.identifier(name)))
    }

    fn name(&mut self, ty: Ty) -> Option<()> {
        match self.cxx.kind(ty) {
            Kind::Class(id) => match self.cxx[id].template.clone() {
                Some((template, arguments)) => self.template(template).and_then(|()| self.arguments("I", &arguments)),
                None => self.prefix(self.cxx[id].parent).and_then(|()| self.identifier(self.cxx[id].name.text)),
            },
            Kind::Enumeration(id) => {
                self.prefix(self.cxx[id].parent).and_then(|()| self.identifier(self.cxx.enumeration_name(id)?))
            }
            Kind::Dependent(of, name) => self.as_prefix(of).and_then(|()| self.identifier(name)),
            _ => None,
        }
    }

    fn ty(&mut self, ty: Ty) -> Option<()> {
        match (self.cxx.kind(ty), ty.qualifiers) {
            (Kind::Void, 0) => self.put("v"),
            (Kind::Null, 0) => self.put("Dn"),
            (Kind::Scalar(scalar), 0) => self.put(scalar.mangled()),
            _ => self.component(Component::Type(ty), &mut |own| own.compound(ty)),
        }
    }

    fn compound(&mut self, ty: Ty) -> Option<()> {
        let (code, inner) = match self.cxx.kind(ty) {
            Kind::Array(element, length) => (
                format!("A{}_", length.map(|it| it.to_string()).unwrap_or_default()),
                self.cxx.qualify(element, ty.qualifiers),
            ),
            _ if ty.qualifiers != 0 => {
                let letters = [(VOLATILE, 'V'), (CONST, 'K')].into_iter().filter(|(bit, _)| ty.qualifiers & bit != 0);
                (letters.map(|(_, letter)| letter).collect(), ty.plain())
            }
            Kind::Pointer(to) => ("P".to_owned(), to),
            Kind::Reference { to, is_rvalue } => (if is_rvalue { "O" } else { "R" }.to_owned(), to),
            Kind::Parameter(index) => return self.put(&format!("T{}", sequence_number(index as usize, 10))),
            Kind::Function(result, list) => {
                let parameters = self.cxx.parameter_list(list);
                self.put("F");
                [result].iter().chain(&*parameters).try_for_each(|&ty| self.ty(ty))?;
                return self.put(if parameters.is_empty() { "vE" } else { "E" });
            }
            Kind::Class(id) => return self.nested(self.cxx[id].parent != ScopeId::GLOBAL, &mut |own| own.name(ty)),
            Kind::Enumeration(id) => {
                return self.nested(self.cxx[id].parent != ScopeId::GLOBAL, &mut |own| own.name(ty));
            }
            _ => return self.nested(true, &mut |own| own.name(ty)),
        };
        self.put(&code).and_then(|()| self.ty(inner))
    }

    fn arguments(&mut self, opening: &str, arguments: &[Arg]) -> Option<()> {
        self.put(opening);
        arguments.iter().try_for_each(|argument| self.argument(argument))?;
        self.put("E")
    }

    fn argument(&mut self, argument: &Arg) -> Option<()> {
        match *argument {
            Arg::Type(ty) => self.ty(ty),
            Arg::Template(id) => self.nested(
                self.cxx[id].scope != ScopeId::GLOBAL && !self.seen.contains(&Component::Template(id)),
                &mut |own| own.template(id),
            ),
            Arg::Overloads(_) => None,
            Arg::Parameter(index) => self.put(&format!("XT{}E", sequence_number(index as usize, 10))),
            Arg::Pack(ref elements) => {
                let is_dependent = |element: &Arg| {
                    matches!(*element, Arg::Parameter(_))
                        || matches!(*element, Arg::Type(ty) if self.cxx.is_dependent(ty))
                };
                if elements.iter().any(is_dependent) { None } else { self.arguments("J", elements) }
            }
            Arg::Value(ty, bits) if self.cxx.pointee(ty).is_some() && bits != 0 => {
                let function = self.cxx.function_at(bits).filter(|&id| {
                    !self.cxx[id].declared.has(Flag::Static) && !self.cxx[id].declared.has(Flag::ExternC)
                })?;
                self.put("XadL").and_then(|()| self.function(function)).and_then(|()| self.put("EE"))
            }
            Arg::Value(ty, bits) => {
                let value = self.cxx.representation(ty).map_or(0, |scalar| scalar.element().integer_value(bits));
                self.put("L").and_then(|()| self.ty(ty))?;
                self.put(&format!("{}{}E", if value < 0 { "n" } else { "" }, value.abs()))
            }
        }
    }
}
