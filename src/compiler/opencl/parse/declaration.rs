//! Declarations, function definitions and initialisers.

use super::declarator::{Declarator, Naming};
use super::specifier::Specifiers;
use super::{Failed, Keyword, NameKind, Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::opencl::syntax::{Kind, Recovery, StorageClass};
use crate::preprocess::{Punct, TokenKind};
use crate::source::Span;

impl Parser<'_> {
    /// `declaration | function-definition | ';'`
    pub(super) fn external_declaration(&mut self) -> Parsed {
        match self.keyword() {
            None if self.token().kind == TokenKind::Identifier => self.declaration()?,
            None if self.at(Punct::Semicolon) => self.leaf(Kind::NullStatement),
            None if self.at(Punct::RBrace) => {
                self.stray_token(Diagnostic::error(self.span(), "extraneous closing brace"))
            }
            None => return Err(self.expected("a declaration")),
            Some(Keyword::EXTENSION | Keyword::StaticAssert) => self.declaration()?,
            Some(keyword) if keyword.starts_specifiers() => self.declaration()?,
            Some(_) => {
                let message = "a statement must be inside a function; is there a '}' too many above?";
                return Err(self.fail(self.span(), message));
            }
        }
        Ok(())
    }

    /// Whether a declaration is next. That includes one of an unknown type, such as `real x` or `real *p = …`.
    pub(super) fn starts_declaration(&self) -> bool {
        if self.starts_type(self.token()) || self.at_keyword(Keyword::StaticAssert) {
            return true;
        }
        if !self.is_undeclared_name(self.token()) {
            return false;
        }
        let ends_declarator =
            |at| [Punct::Eq, Punct::Semicolon, Punct::Comma].into_iter().any(|punct| self.peek(at).is(punct));
        let next = self.peek(1);
        self.is_name(next)
            || self.starts_type(next)
            || next.is(Punct::Star) && self.is_name(self.peek(2)) && ends_declarator(3)
    }

    /// `specifiers (declarator ('=' initializer)?),* ';' | specifiers declarator block | static-assertion`
    pub(super) fn declaration(&mut self) -> Parsed {
        if self.at_keyword(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        self.open(Kind::Declaration);
        let specifiers = self.specifiers()?;
        let next_declaration_starts = specifiers.has_tag && self.keyword().is_some_and(Keyword::starts_specifiers);
        if self.spelling(self.token()) == "printf" && self.peek(1).is(Punct::LParen) {
            self.printf_prototype()?;
        } else if !self.at(Punct::Semicolon) && !next_declaration_starts {
            let first = self.named_declarator(&specifiers)?;
            if first.is_function && self.at(Punct::LBrace) {
                return self.function_body(&first);
            }
            self.optional_initializer(&specifiers, &first)?;
            while self.eat(Punct::Comma) {
                let declarator = self.named_declarator(&specifiers)?;
                self.optional_initializer(&specifiers, &declarator)?;
            }
        }
        self.close_with_semicolon("the declaration")
    }

    /// Some programs declare `printf` themselves. Its parameters are skipped, since `...` is otherwise an error.
    fn printf_prototype(&mut self) -> Parsed {
        self.open_and_advance(Kind::PrintfPrototype);
        self.skip_brackets(Punct::LParen, Punct::RParen)?;
        self.attributes()?;
        self.close();
        Ok(())
    }

    /// Reads a declarator, and declares its name in the current scope.
    fn named_declarator(&mut self, specifiers: &Specifiers) -> Parsed<Declarator> {
        let declarator = self.declarator(specifiers, Naming::Required)?;
        let kind = match (specifiers.class == Some(StorageClass::Typedef), declarator.is_function) {
            (true, true) => {
                let message = "a typedef cannot name a function's type in OpenCL C";
                return Err(self.invalid_declarator(declarator.span, message));
            }
            (true, false) => NameKind::Type,
            (false, true) => NameKind::Function,
            (false, false) => NameKind::Value,
        };
        if let Some(name) = declarator.name {
            self.names.declare(name, kind);
        }
        Ok(declarator)
    }

    /// `('=' initializer)?`, after the declarator of a variable.
    fn optional_initializer(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Parsed {
        let is_variable = !declarator.is_function && specifiers.class != Some(StorageClass::Typedef);
        if is_variable && self.eat(Punct::Eq) {
            self.tree.open_around_last(Kind::InitDeclarator);
            self.initializer()?;
            self.close();
        }
        Ok(())
    }

    /// Reads the block that makes the open declaration a function definition, and closes that.
    fn function_body(&mut self, declarator: &Declarator) -> Parsed {
        *self.tree.open_kind() = Kind::FunctionDefinition;
        if self.is_in_function {
            return Err(self.nested_function(declarator.span));
        }
        let scope = self.names.enter_scope();
        for &parameter in &declarator.parameters {
            self.names.declare(parameter, NameKind::Value);
        }
        self.is_in_function = true;
        let result = self.block();
        self.is_in_function = false;
        self.names.leave_scope(scope);
        result.map(|()| self.close())
    }

    #[cold]
    fn nested_function(&mut self, name: Span) -> Failed {
        self.tree.open_around_last(Kind::Invalid);
        let error = Diagnostic::error(name, "a function cannot be defined inside another");
        self.error(error.with_hint("a '}' is probably missing above"), Recovery::Stopped)
    }

    /// `'_Static_assert' '(' conditional (',' string)? ')' ';'`
    pub(super) fn static_assertion(&mut self) -> Parsed {
        self.open_and_advance(Kind::StaticAssertion);
        self.parenthesized_node(Kind::Arguments, |parser| {
            parser.conditional()?;
            if parser.eat(Punct::Comma) { parser.string() } else { Ok(()) }
        })?;
        self.close_with_semicolon("the assertion")
    }

    /// `assignment | initializer-list`
    pub(super) fn initializer(&mut self) -> Parsed {
        if self.at(Punct::LBrace) { self.nested(Self::initializer_list) } else { self.assignment() }
    }

    /// `'{' (designation? initializer),* ','? '}'`
    fn initializer_list(&mut self) -> Parsed {
        let open = self.open_and_advance(Kind::InitializerList);
        while !self.at(Punct::RBrace) {
            if self.at(Punct::Dot) || self.at(Punct::LBracket) || self.at_name_and_colon() {
                self.open(Kind::Designated);
                self.designation()?;
                self.initializer()?;
                self.close();
            } else {
                self.initializer()?;
            }
            if !self.eat(Punct::Comma) {
                break;
            }
        }
        self.expect_closing(Punct::RBrace, open).map(|()| self.close())
    }

    pub(super) fn at_name_and_colon(&self) -> bool {
        self.is_name(self.token()) && self.peek(1).is(Punct::Colon)
    }

    /// `('.' name | '[' constant-range ']')+ '='`, or GNU's older forms, `name ':'` and `'[' constant-range ']'`.
    fn designation(&mut self) -> Parsed {
        if self.at_name_and_colon() {
            self.open(Kind::MemberDesignator);
            self.leaf(Kind::Name);
            self.advance();
            self.close();
            return Ok(());
        }
        let (starts_with_index, mut count) = (self.at(Punct::LBracket), 0);
        while self.at(Punct::Dot) || self.at(Punct::LBracket) {
            if self.at(Punct::Dot) {
                self.open_and_advance(Kind::MemberDesignator);
                self.name("a member's name")?;
            } else {
                let open = self.open_and_advance(Kind::ArrayDesignator);
                self.constant_range()?;
                self.expect_closing(Punct::RBracket, open)?;
            }
            self.close();
            count += 1;
        }
        if self.eat(Punct::Eq) || starts_with_index && count == 1 {
            Ok(())
        } else {
            Err(self.expected_token(Punct::Eq))
        }
    }
}
