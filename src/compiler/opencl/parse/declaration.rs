//! Declarations, function definitions and initialisers.

use super::declarator::Naming;
use super::specifier::Specifiers;
use super::{Keyword, Parsed, Parser};
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::opencl::check::{Attribute, Declaration, Designator, Init, Item, Name, StorageClass};
use crate::compiler::opencl::tree::Statement;
use crate::compiler::preprocess::{Punct, TokenKind};

impl<'a> Parser<'_, 'a> {
    pub(super) fn external_declaration(&mut self) -> Parsed<()> {
        match self.keyword() {
            _ if self.eat(Punct::Semicolon) => Ok(()),
            _ if self.at(Punct::RBrace) => {
                let span = self.advance();
                self.check.error(span, "extraneous closing brace");
                Ok(())
            }
            Some(Keyword::Specifier(_) | Keyword::Extension | Keyword::StaticAssert) => {
                self.declaration(Vec::new(), &mut Vec::new())
            }
            None if self.token().kind == TokenKind::Identifier => self.declaration(Vec::new(), &mut Vec::new()),
            Some(_) => {
                Err(self.fail(self.span(), "a statement must be inside a function; is there a '}' too many above?"))
            }
            None => Err(self.expected("a declaration")),
        }
    }

    /// Whether a declaration is next, if only one whose type is unknown.
    pub(super) fn starts_declaration(&self) -> bool {
        let token = self.token();
        if self.starts_type(token) || self.keyword() == Some(Keyword::StaticAssert) {
            return true;
        }
        if self.name_of(token).is_none() || self.meaning_of(token).is_some() {
            return false;
        }
        let ends_declarator =
            |at| [Punct::Eq, Punct::Semicolon, Punct::Comma].into_iter().any(|punct| self.peek(at).is(punct));
        let next = self.peek(1);
        self.name_of(next).is_some()
            || self.starts_type(next)
            || next.is(Punct::Star) && self.name_of(self.peek(2)).is_some() && ends_declarator(3)
    }

    /// `specifiers (declarator ('=' initializer)?),* ';'`, or a function's definition.
    pub(super) fn declaration(&mut self, attributes: Vec<Attribute>, out: &mut Vec<Statement>) -> Parsed<()> {
        if self.keyword() == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers(attributes)?;
        if self.at(Punct::Semicolon) || specifiers.has_tag && self.specifier().is_some() {
            return self.semicolon("the declaration");
        }
        if self.skip_printf_prototype()? {
            return self.semicolon("the declaration");
        }
        let mut is_first = true;
        while self.init_declarator(&specifiers, is_first, out)? {
            if !self.eat(Punct::Comma) {
                return self.semicolon("the declaration");
            }
            is_first = false;
        }
        Ok(())
    }

    /// The one variadic function, which some programs declare.
    fn skip_printf_prototype(&mut self) -> Parsed<bool> {
        if self.spelling(self.token()) != "printf" || !self.peek(1).is(Punct::LParen) {
            return Ok(false);
        }
        self.advance();
        self.skip_brackets(Punct::LParen, Punct::RParen)?;
        self.attributes(&mut Vec::new()).map(|()| true)
    }

    /// False after a function's definition, which ends the declaration.
    fn init_declarator(&mut self, specifiers: &Specifiers, is_first: bool, out: &mut Vec<Statement>) -> Parsed<bool> {
        let (declaration, _) = self.declarator(specifiers, Naming::Required)?;
        let Some(name) = declaration.name else { return Ok(true) };
        match (declaration.class == Some(StorageClass::Typedef), declaration.parameters.is_some()) {
            (true, true) => return Err(self.fail(name.span, "a typedef cannot name a function's type in OpenCL C")),
            (true, false) => self.check.declare_typedef(name, &declaration),
            (false, true) if is_first && self.at(Punct::LBrace) => {
                return self.function_definition(name, declaration).map(|()| false);
            }
            (false, true) => drop(self.check.declare_function(name, declaration, false)),
            (false, false) => {
                let variable = self.check.declare_variable(name, &declaration, self.at(Punct::Eq));
                let init = if self.eat(Punct::Eq) { Some(self.initializer()?) } else { None };
                out.extend(self.check.define_variable(variable, init));
            }
        }
        Ok(true)
    }

    fn function_definition(&mut self, name: Name, declaration: Declaration<'a>) -> Parsed<()> {
        if self.check.flow.is_some() {
            let error = Diagnostic::error(name.span, "a function cannot be defined inside another");
            self.check.stop(error.with_hint("a '}' is probably missing above"));
            return Ok(());
        }
        let function = self.check.declare_function(name, declaration, true);
        self.check.begin_function(function);
        let mut statements = Vec::new();
        let result = self.block_items(&mut statements);
        self.check.end_function(statements, self.previous);
        result
    }

    /// `_Static_assert ( constant-expression (',' string)? ) ;`
    pub(super) fn static_assertion(&mut self) -> Parsed<()> {
        let span = self.advance();
        let (value, text) = self.parenthesized(|parser| {
            let value = parser.integer_constant("an assertion")?;
            Ok((value, if parser.eat(Punct::Comma) { parser.string_bytes()? } else { Vec::new() }))
        })?;
        if value == Some(0) {
            let separator = if text.is_empty() { "" } else { ": " };
            self.check.error(span, format!("static assertion failed{separator}{}", String::from_utf8_lossy(&text)));
        }
        self.semicolon("the assertion")
    }

    /// `assignment | '{' (designators? initializer),* ','? '}'`
    pub(super) fn initializer(&mut self) -> Parsed<Init> {
        if self.at(Punct::LBrace) { self.nested(Self::initializer_list) } else { self.assignment().map(Init::Value) }
    }

    fn initializer_list(&mut self) -> Parsed<Init> {
        let (open, mut items) = (self.advance(), Vec::new());
        while !self.at(Punct::RBrace) {
            items.push(Item { designators: self.designators()?, init: self.initializer()? });
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        Ok(Init::List(items, open.to(self.close(Punct::RBrace, open)?)))
    }

    /// `('.' name | '[' index ('...' index)? ']')+ '='`, or GNU's `name ':'`.
    fn designators(&mut self) -> Parsed<Vec<Designator>> {
        let mut designators = Vec::new();
        if let Some(name) = self.name_of(self.token()).filter(|_| self.peek(1).is(Punct::Colon)) {
            self.advance();
            self.advance();
            return Ok(vec![Designator::Field(name)]);
        }
        loop {
            if self.eat(Punct::Dot) {
                designators.push(Designator::Field(self.expect_name("a member's name")?));
            } else if self.at(Punct::LBracket) {
                let open = self.advance();
                let (first, last) = self.constant_range("an array designator")?.unwrap_or_default();
                designators.push(Designator::Elements {
                    first,
                    last,
                    span: open.to(self.close(Punct::RBracket, open)?),
                });
            } else {
                break;
            }
        }
        if !designators.is_empty() && !self.eat(Punct::Eq) && !matches!(designators[..], [Designator::Elements { .. }])
        {
            return Err(self.expected_token(Punct::Eq));
        }
        Ok(designators)
    }
}
