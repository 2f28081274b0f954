//! Declarations, in a namespace, a class or a block.

use std::rc::Rc;

use super::declarator::Declarator;
use super::names::{Context, FUNCTION, TEMPLATE, TYPE, VALUE};
use super::specifier::Head;
use super::{Parsed, Parser};
use crate::opencl::cxx::syntax::*;
use crate::preprocess::TokenKind;

#[derive(Clone, Copy, PartialEq)]
pub enum Place<'a> {
    Namespace,
    /// With the class's name.
    Class(&'a str),
    Block,
    /// A parameter, or a type with no name.
    Parameter,
}

type Out<'a> = Vec<Declaration<'a>>;

impl<'a> Parser<'a> {
    pub(super) fn declaration_or_broken(&mut self, place: Place<'a>, out: &mut Out<'a>) {
        let start = self.position;
        if let Err(error) = self.nested(|parser| parser.declaration(place, out)) {
            self.skip_from(start);
            out.push(Declaration::Broken(error, self.tokens_from(start)));
        }
    }

    /// `{ declarations }`.
    pub(super) fn members(&mut self, place: Place<'a>, out: &mut Out<'a>) -> Parsed {
        self.between("{", "}", |parser| {
            while !parser.at("}") && !parser.is_at_end() {
                parser.declaration_or_broken(place, out);
            }
            Ok(())
        })
    }

    pub(super) fn declaration(&mut self, place: Place<'a>, out: &mut Out<'a>) -> Parsed {
        let declaration = match (self.text(), self.peek(1).text) {
            (";", _) => return self.expect(";"),
            (access @ ("public" | "private" | "protected"), ":") => {
                self.access.is_public = access == "public";
                self.position += 2;
                return Ok(());
            }
            ("namespace", _) | ("inline", "namespace") => self.namespace()?,
            ("extern", _) if self.peek(1).kind == TokenKind::String => return self.linkage(place, out),
            ("template", "class" | "struct") => {
                self.advance();
                let ty = self.type_name()?;
                self.expect(";").map(|()| Declaration::ClassInstantiation(ty))?
            }
            ("extern", "template") => {
                self.skip_from(self.position);
                return Ok(());
            }
            ("template", "<") => return self.template(place, out),
            ("template", _) => {
                self.advance();
                let mut declared = Vec::new();
                self.simple_declaration(place, Head::default(), &mut declared)?;
                let Some(Declaration::Function(function)) = declared.pop() else { return Ok(()) };
                Declaration::Instantiation(function)
            }
            ("using", _) => return self.using(place, None, out),
            ("static_assert", _) => self.static_assertion()?,
            (request @ ("__clscope_instantiate" | "__clscope_may_instantiate"), "(") => {
                self.advance();
                let path = self.between("(", ")", |parser| parser.path(Context::Declaration))?;
                Declaration::Requested { path, is_required: request == "__clscope_instantiate" }
            }
            _ => return self.simple_declaration(place, Head::default(), out),
        };
        out.push(declaration);
        Ok(())
    }

    #[inline(never)]
    fn namespace(&mut self) -> Parsed<Declaration<'a>> {
        let is_inline = self.eat("inline");
        self.advance();
        let mut names = vec![self.optional_name()];
        while self.eat("::") {
            self.deepen()?;
            names.push(self.name()?);
        }
        if self.eat("=") {
            let target = self.path(Context::Declaration)?;
            return self.expect(";").map(|()| Declaration::NamespaceAlias(names[0], target));
        }
        self.attributes(&mut Specifiers::default())?;
        let mut members = Vec::new();
        self.in_scope(|parser| parser.members(Place::Namespace, &mut members))?;
        for &name in names[1..].iter().rev() {
            members = vec![Declaration::Namespace { name, is_inline: false, members }];
        }
        Ok(Declaration::Namespace { name: names[0], is_inline, members })
    }

    /// `extern "C"`, or `extern "host"`.
    fn linkage(&mut self, place: Place<'a>, out: &mut Out<'a>) -> Parsed {
        self.advance();
        let (language, outer) = (self.advance().text, (self.is_extern_c, self.is_library));
        self.is_extern_c = language == "\"C\"";
        self.is_library |= language == "\"host\"";
        let result =
            if self.at("{") { self.members(place, out) } else { self.nested(|parser| parser.declaration(place, out)) };
        (self.is_extern_c, self.is_library) = outer;
        result
    }

    #[inline(never)]
    fn template(&mut self, place: Place<'a>, out: &mut Out<'a>) -> Parsed {
        let first = out.len();
        self.in_scope(|parser| {
            let mut head = Head::default();
            while parser.eat("template") {
                head.templates.push(parser.template_parameters()?);
            }
            if matches!(parser.text(), "concept" | "requires") {
                return Err(parser.unsupported("a concept or constraint of C++20"));
            }
            if parser.at("using") {
                return parser.using(place, head.templates.pop(), out);
            }
            parser.simple_declaration(place, head, out)
        })?;
        // The name outlives the scope of the parameters.
        let (name, sort) = match out.get(first) {
            Some(Declaration::Alias(alias)) => (alias.name, TYPE),
            Some(Declaration::Class(class)) => (class.path.last.name, TYPE),
            Some(Declaration::Function(function)) if function.template.is_some() => (function.path.last.name, FUNCTION),
            Some(Declaration::Variable(variable)) if !variable.path.is_qualified() => (variable.path.last.name, VALUE),
            _ => return Ok(()),
        };
        self.declare(name, sort | TEMPLATE, place);
        Ok(())
    }

    pub(super) fn declare(&mut self, name: Name<'a>, sort: u8, place: Place) {
        self.names.declare(name.text, sort, place != Place::Block);
    }

    #[inline(never)]
    fn using(&mut self, place: Place<'a>, template: Template<'a>, out: &mut Out<'a>) -> Parsed {
        self.advance();
        let declaration = if self.eat("namespace") {
            Declaration::UsingNamespace(self.path(Context::Declaration)?)
        } else if self.is_name(0) && self.peek(1).text != "::" && self.peek(1).text != "<" {
            let (name, mut specifiers) = (self.name()?, Specifiers::default());
            self.attributes(&mut specifiers)?;
            self.expect("=")?;
            let mut head = Head::default();
            self.specifiers(Place::Parameter, &mut head)?;
            out.append(&mut head.defined);
            let base = head.ty.ok_or_else(|| self.expected("a type"))?;
            let ty = self.declarator(base, Place::Parameter, &mut head.specifiers)?.ty;
            self.declare(name, TYPE, place);
            Declaration::Alias(Alias { name, template, specifiers, ty })
        } else {
            let named = self.separated(";", |parser| {
                let (is_type, path) = (parser.eat("typename"), parser.path(Context::Declaration)?);
                parser.declare(path.last.name, if is_type { TYPE } else { parser.names.sort_of(&path) }, place);
                Ok(Declaration::Using(path))
            })?;
            return self.expect(";").map(|()| out.extend(named));
        };
        self.expect(";").map(|()| out.push(declaration))
    }

    #[inline(never)]
    fn static_assertion(&mut self) -> Parsed<Declaration<'a>> {
        self.advance();
        let assertion = self.between("(", ")", |parser| {
            let condition = parser.conditional()?;
            parser.eat(",");
            Ok(Declaration::StaticAssertion(condition, parser.strings()))
        })?;
        self.expect(";").map(|()| assertion)
    }

    /// Specifiers and declarators, up to a `;` or the end of a function's body.
    #[inline(never)]
    pub(super) fn simple_declaration(&mut self, place: Place<'a>, mut head: Head<'a>, out: &mut Out<'a>) -> Parsed {
        if self.is_extern_c && place == Place::Namespace {
            head.specifiers.set(Flag::ExternC);
        }
        if self.is_library {
            head.specifiers.set(Flag::Library);
        }
        if place == Place::Namespace && self.starts_guide() {
            return self.guide(head).map(|guide| out.push(guide));
        }
        self.specifiers(place, &mut head)?;
        out.append(&mut head.defined);
        if self.eat(";") {
            // A class with no name and no declarator lends its members to the scope around it.
            if let Some(ty) = head.ty.filter(|ty| matches!(ty.kind, TypeKind::Class(_))) {
                let path = Path::plain(Name { span: ty.span, ..self.name_here("") });
                out.push(Declaration::Variable(Variable::new(path, head.specifiers, ty).into()));
            }
            return Ok(());
        }
        loop {
            let declaration = self.init_declarator(place, &mut head)?;
            let has_body = matches!(&declaration, Declaration::Function(it) if matches!(it.body, Body::Defined(_)));
            out.push(declaration);
            if has_body {
                return Ok(());
            }
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }

    fn starts_guide(&mut self) -> bool {
        self.look_ahead(|parser| {
            while parser.eat("explicit") || parser.eat("__host__") || parser.eat("__device__") {}
            parser.name().is_ok() && parser.at("(") && {
                parser.skip_group();
                parser.at("->")
            }
        })
    }

    /// `pair(A, B) -> pair<A, B>;`.
    fn guide(&mut self, mut head: Head<'a>) -> Parsed<Declaration<'a>> {
        while !self.is_name(0) {
            self.advance();
        }
        let (path, (signature, _)) = (Path::plain(self.name()?), self.signature(&mut head.specifiers)?);
        let guide = Function::new(path, head.specifiers, signature.into(), Body::Absent);
        self.expect(";").map(|()| Declaration::Guide(Function { template: head.templates.pop(), ..guide }.into()))
    }

    /// One declarator, with its initialiser or body.
    pub(super) fn init_declarator(&mut self, place: Place<'a>, head: &mut Head<'a>) -> Parsed<Declaration<'a>> {
        let (start, mut specifiers) = (self.span(), head.specifiers.clone());
        let base = head.ty.clone().unwrap_or_else(|| Type::new(TypeKind::Void, start));
        if matches!(base.kind, TypeKind::Auto) && self.peek(usize::from(self.at("&") || self.at("&&"))).text == "[" {
            return self.bindings(base, specifiers);
        }
        let Declarator { mut path, ty, .. } = self.declarator(base, place, &mut specifiers)?;
        let name = path.last.name;
        let is_bit_field = matches!(place, Place::Class(_)) && self.at(":");
        if name.text.is_empty() && !is_bit_field || head.ty.is_none() && !matches!(ty.kind, TypeKind::Function(_)) {
            return Err(self.expected(if head.ty.is_some() { "a name" } else { "a declaration" }));
        }
        if specifiers.has(Flag::Typedef) {
            self.declare(name, TYPE, place);
            let ty = match specifiers.has(Flag::Vector) {
                true => Type::new(TypeKind::Unsupported("a vector type of GCC's or clang's"), start),
                false => ty,
            };
            return Ok(Declaration::Alias(Alias { name, template: None, specifiers, ty }));
        }
        let templates = std::mem::take(&mut head.templates);
        let as_template = if templates.is_empty() { 0 } else { TEMPLATE };
        if let TypeKind::Function(signature) = &ty.kind {
            if matches!(place, Place::Class(_)) && matches!(name.text, "new" | "new[]" | "delete" | "delete[]") {
                specifiers.set(Flag::Static);
            }
            if head.ty.is_none() && !matches!(name.text, CONVERSION | DESTRUCTOR) {
                path.last.name.text = CONSTRUCTOR;
            } else if !path.is_qualified() {
                self.declare(name, FUNCTION | as_template, place);
            }
            return self.function(path, templates, specifiers, signature.clone()).map(Declaration::Function);
        }
        if !path.is_qualified() {
            self.declare(name, VALUE | as_template, place);
        }
        let is_field = matches!(place, Place::Class(_)) && !specifiers.has(Flag::Static);
        self.access.has_hidden_field |= is_field && !self.access.is_public;
        let width = (is_bit_field && self.eat(":")).then(|| self.conditional()).transpose()?;
        let (template, initializer) = (templates.into_iter().next_back(), self.initializer()?);
        Ok(Declaration::Variable(Variable { path, template, specifiers, ty, initializer, width }.into()))
    }

    /// What follows `auto` in `auto &[a, b] = pair`.
    fn bindings(&mut self, mut ty: Rc<Type<'a>>, specifiers: Specifiers<'a>) -> Parsed<Declaration<'a>> {
        let path = Path::plain(self.name_here(""));
        if !self.at("[") {
            ty = Type::new(TypeKind::Reference { is_rvalue: self.advance().text == "&&", to: ty }, self.span());
        }
        let names = self.between("[", "]", |parser| parser.separated("]", Self::name))?;
        names.iter().for_each(|&name| self.declare(name, VALUE, Place::Block));
        let variable = Variable { initializer: self.initializer()?, ..Variable::new(path, specifiers, ty) };
        Ok(Declaration::Bindings(variable.into(), names))
    }

    pub(super) fn initializer(&mut self) -> Parsed<Option<Initializer<'a>>> {
        Ok(Some(match self.text() {
            "=" => {
                self.advance();
                Initializer::Copy(self.list_or_assignment()?)
            }
            "(" | "{" => Initializer::Direct(self.constructor_arguments()?),
            _ => return Ok(None),
        }))
    }
}
