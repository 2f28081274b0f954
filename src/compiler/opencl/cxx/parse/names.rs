//! Names: what the parser knows of each, and reading them with their qualifiers and template arguments.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::specifier::is_specifier;
use super::{Closer, Parsed, Parser};
use crate::opencl::cxx::syntax::{Argument, CONVERSION, DESTRUCTOR, LITERAL, Name, Path, Segment, Type, TypeKind};
use crate::preprocess::TokenKind;

/// The bits that say what a name may be. None is set for an unknown name.
pub const TYPE: u8 = 1;
pub const VALUE: u8 = 2;
pub const FUNCTION: u8 = 4;
pub const TEMPLATE: u8 = 8;

#[rustfmt::skip]
pub fn is_keyword(text: &str) -> bool {
    is_specifier(text) || matches!(text,
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "break" | "continue" | "return"
        | "goto" | "namespace" | "using" | "template" | "operator" | "this" | "true" | "false" | "nullptr" | "sizeof"
        | "alignof" | "new" | "delete" | "try" | "catch" | "throw" | "noexcept" | "public" | "private" | "protected"
        | "static_assert" | "static_cast" | "reinterpret_cast" | "const_cast" | "dynamic_cast" | "typeid" | "asm"
        | "__asm" | "__asm__")
}

#[derive(Default)]
pub struct Names<'a> {
    /// What each name is in the innermost open scope that declares it.
    visible: FxHashMap<&'a str, u8>,
    /// What the declarations of the open scopes hide.
    hidden: Vec<(&'a str, u8)>,
    /// All that each name is in any namespace or class. This serves for qualified and inherited names.
    members: FxHashMap<&'a str, u8>,
}

impl<'a> Names<'a> {
    pub fn enter(&self) -> usize {
        self.hidden.len()
    }

    pub fn leave(&mut self, scope: usize) {
        self.visible.extend(self.hidden.drain(scope..).rev());
    }

    pub fn declare(&mut self, name: &'a str, sort: u8, is_member: bool) {
        self.hidden.push((name, self.visible.insert(name, sort).unwrap_or(0)));
        if is_member {
            *self.members.entry(name).or_default() |= sort;
        }
    }

    pub fn member(&self, name: &str) -> u8 {
        self.members.get(name).copied().unwrap_or(0)
    }

    pub fn unqualified(&self, name: &str) -> u8 {
        match self.visible.get(name).copied().unwrap_or(0) {
            0 => self.member(name),
            // Another overload may be a template.
            FUNCTION => FUNCTION | self.member(name) & TEMPLATE,
            sort => sort,
        }
    }

    pub fn sort_of(&self, path: &Path) -> u8 {
        if path.is_qualified() { self.member(path.last.name.text) } else { self.unqualified(path.last.name.text) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    /// A `<` always begins template arguments.
    Declaration,
    Expression,
    /// After `.` or `->`.
    Member,
}

impl<'a> Parser<'a> {
    pub(super) fn starts_path(&self) -> bool {
        self.is_name(0) || self.at("::")
    }

    pub(super) fn path(&mut self, context: Context) -> Parsed<Path<'a>> {
        self.path_from(None, context)
    }

    pub(super) fn path_from(&mut self, root: Option<Rc<Type<'a>>>, context: Context) -> Parsed<Path<'a>> {
        let is_qualified = self.eat("::");
        let (is_global, mut qualifiers) = (is_qualified && root.is_none(), Vec::new());
        loop {
            let last = self.segment(context, is_qualified || !qualifiers.is_empty())?;
            if !self.at("::") || self.peek(1).text == "*" {
                return Ok(Path { is_global, root, qualifiers, last });
            }
            self.advance();
            qualifiers.push(last);
        }
    }

    fn segment(&mut self, context: Context, is_qualified: bool) -> Parsed<Segment<'a>> {
        let is_template = self.eat("template");
        let name = match self.text() {
            "operator" => self.operator_name()?,
            "~" => {
                let name = self.name_here(DESTRUCTOR);
                self.advance();
                self.name().map(|_| name)?
            }
            _ => self.name()?,
        };
        if name.text == CONVERSION && context == Context::Member {
            let (ty, mut specifiers) = self.required_specifiers()?;
            return Ok(Segment { name, arguments: Some(vec![Argument::Type(self.pointers(ty, &mut specifiers)?)]) });
        }
        if !self.at("<") {
            return Ok(Segment { name, arguments: None });
        }
        let is_member = is_qualified || context == Context::Member;
        let sort = if is_member { self.names.member(name.text) } else { self.names.unqualified(name.text) };
        let arguments = if is_template || context == Context::Declaration {
            Some(self.template_arguments()?)
        } else if sort & TEMPLATE != 0 || sort == 0 {
            let is_certain = sort & (TEMPLATE | FUNCTION) == TEMPLATE
                && sort & (TYPE | VALUE) != TYPE | VALUE
                && context != Context::Member;
            self.attempt(|parser| {
                let arguments = parser.template_arguments()?;
                // In `a.size < n >> 1`, nothing is left for the second `>` to close.
                let is_used = matches!(parser.text(), "(" | "::" | "{" | "<<<" | ";" | "," | ")" | "}" | ":" | "]")
                    || matches!(parser.text(), "==" | "!=" | "?")
                    || parser.at(">") && parser.closer != Closer::None;
                if is_certain || is_used { Ok(arguments) } else { Err(parser.expected("'('")) }
            })
        } else {
            None
        };
        Ok(Segment { name, arguments })
    }

    /// The type of a conversion operator is left to read. In a call, it becomes the one template argument.
    fn operator_name(&mut self) -> Parsed<Name<'a>> {
        let name = self.name_here("");
        self.advance();
        let (text, length) = match (self.text(), self.peek(1).text) {
            ("(", ")") => ("()", 2),
            ("[", "]") => ("[]", 2),
            (">", _) if self.peek(0).is_half_of_shift => (">>", 2),
            (text, _) if matches!(self.peek(0).kind, TokenKind::Punct(_)) => (text, 1),
            ("new", "[") => ("new[]", 3),
            ("delete", "[") => ("delete[]", 3),
            (text @ ("new" | "delete"), _) => (text, 1),
            (LITERAL, suffix) if self.is_name(1) => {
                self.suffix = suffix;
                (LITERAL, 2)
            }
            _ => (CONVERSION, 0),
        };
        self.position += length;
        Ok(Name { text, ..name })
    }

    fn template_arguments(&mut self) -> Parsed<Vec<Argument<'a>>> {
        self.expect("<")?;
        let arguments = self.separated(">", Self::template_argument)?;
        self.expect(">").map(|()| arguments)
    }

    pub(super) fn template_argument(&mut self) -> Parsed<Argument<'a>> {
        let start = self.position;
        let argument = self.closed_by(Closer::TemplateArguments, |parser| parser.nested(Self::type_or_value))?;
        let pattern = self.tokens_from(start);
        Ok(if self.eat("...") { Argument::Expansion(argument.into(), pattern) } else { argument })
    }

    pub(super) fn type_or_value(&mut self) -> Parsed<Argument<'a>> {
        let start = self.position;
        if (is_specifier(self.text()) || self.starts_path() && self.names.unqualified(self.text()) & VALUE == 0)
            && let Some(ty) = self.attempt(Self::type_name)
        {
            let is_value =
                |ty: &Type| matches!(&ty.kind, TypeKind::Named(path) if self.names.sort_of(path) & TYPE == 0);
            let is_call_or_element = match &ty.kind {
                TypeKind::Function(signature) => is_value(&signature.result),
                TypeKind::Array(element, _) => is_value(element),
                _ => false,
            };
            if matches!(self.text(), "," | ">" | "..." | ")") && !is_call_or_element {
                return Ok(Argument::Type(ty));
            }
            self.position = start;
        }
        self.conditional().map(Argument::Value)
    }

    /// Whether a type comes next.
    pub(super) fn starts_type(&mut self) -> bool {
        if !self.starts_path() {
            return is_specifier(self.text());
        }
        if !matches!(self.peek(1).text, "::" | "<") && !self.at("::") {
            // A field may have the name of one of the library's templates, such as `array`.
            let sort = self.names.unqualified(self.text());
            return sort & TYPE != 0 && sort & (VALUE | TEMPLATE) != VALUE | TEMPLATE;
        }
        self.look_ahead(|parser| parser.path(Context::Expression).is_ok_and(|it| parser.names.sort_of(&it) & TYPE != 0))
    }
}
