//! Declarators, parameter lists and type names.

use super::specifier::Specifiers;
use super::{Keyword, Parsed, Parser};
use crate::opencl::syntax::{Kind, Specifier, StorageClass};
use crate::preprocess::{Punct, Symbol};
use crate::source::Span;

/// Whether a declarator has a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Required,
    Optional,
    Abstract,
}

/// What the parser needs to know of a declarator that it has read.
#[derive(Default)]
pub(super) struct Declarator {
    pub name: Option<Symbol>,
    /// The name's, or else the specifiers'.
    pub span: Span,
    /// True for `f(int)` and `*f(int)`, but not for the pointer `(*f)(int)`.
    pub is_function: bool,
    /// The names of that function's parameters.
    pub parameters: Vec<Symbol>,
    /// Whether a `*`, `[…]` or `(…)` already applies to the name. The first to apply decides what the name is.
    is_derived: bool,
}

impl Parser<'_> {
    /// `specifiers abstract-declarator`
    pub(super) fn type_name(&mut self) -> Parsed {
        self.nested(|parser| {
            parser.open(Kind::TypeName);
            let specifiers = parser.specifiers()?;
            let declarator = parser.declarator(&specifiers, Naming::Abstract)?;
            if declarator.is_function || specifiers.class.is_some() || specifiers.is_kernel {
                return Err(parser.invalid_declarator(declarator.span, "expected the type of a value here"));
            }
            parser.close();
            Ok(())
        })
    }

    /// `attributes plain-declarator ('__asm' '(' … ')')? attributes`
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Parsed<Declarator> {
        let mut declarator = Declarator { span: specifiers.span, ..Declarator::default() };
        self.open(Kind::Declarator);
        self.attributes()?;
        self.plain_declarator(naming, &mut declarator)?;
        if self.eat_keyword(Keyword::Asm) {
            self.skip_brackets(Punct::LParen, Punct::RParen)?;
        }
        self.attributes()?;
        self.close();
        Ok(declarator)
    }

    /// `('*' qualifiers)* (name | '(' plain-declarator ')')? (array | parameters)*`
    fn plain_declarator(&mut self, naming: Naming, out: &mut Declarator) -> Parsed {
        let has_pointer = self.at(Punct::Star);
        while self.at(Punct::Star) {
            self.open_and_advance(Kind::Pointer);
            self.qualifiers()?;
            self.close();
        }
        if self.at(Punct::LParen) && (naming == Naming::Required || self.starts_declarator(naming)) {
            self.nested(|parser| {
                let open = parser.open_and_advance(Kind::Declarator);
                parser.plain_declarator(naming, out)?;
                parser.expect_closing(Punct::RParen, open).map(|()| parser.close())
            })?;
        } else if self.at(Punct::Caret) {
            return Err(self.fail(self.span(), "blocks are not supported, since device-side enqueue is not"));
        } else if self.at(Punct::Amp) {
            return Err(self.fail(self.span(), "OpenCL C has no references; use a pointer"));
        } else if naming == Naming::Required || naming == Naming::Optional && self.is_name(self.token()) {
            let name = self.name("a name")?;
            (out.name, out.span) = (Some(name.symbol), name.span);
        }
        while self.at(Punct::LBracket) || self.at(Punct::LParen) {
            if self.at(Punct::LBracket) {
                self.array()?;
            } else {
                let mut names = Vec::new();
                self.nested(|parser| parser.parameters(&mut names))?;
                if !out.is_derived {
                    (out.is_function, out.parameters) = (true, names);
                }
            }
            out.is_derived = true;
        }
        out.is_derived |= has_pointer;
        Ok(())
    }

    /// Whether the `(` that is next holds a declarator, and not parameters.
    fn starts_declarator(&self, naming: Naming) -> bool {
        let next = self.peek(1);
        let is_name = naming == Naming::Optional && self.is_name(next) && !self.starts_type(next);
        is_name || [Punct::Star, Punct::LParen, Punct::LBracket, Punct::Caret].into_iter().any(|punct| next.is(punct))
    }

    /// `(attributes | 'const' | 'volatile' | 'restrict' | address-space)*`
    fn qualifiers(&mut self) -> Parsed {
        use Specifier::{Const, Restrict, Space, Volatile};
        loop {
            self.attributes()?;
            let Some(qualifier @ (Const | Volatile | Restrict | Space(_))) = self.specifier() else { return Ok(()) };
            self.leaf(Kind::Specifier(qualifier));
        }
    }

    /// `'[' 'static'? qualifiers 'static'? assignment? ']'`
    fn array(&mut self) -> Parsed {
        let open = self.open_and_advance(Kind::Array);
        let keyword_static = Keyword::Specifier(Specifier::Class(StorageClass::Static));
        self.eat_keyword(keyword_static);
        self.qualifiers()?;
        self.eat_keyword(keyword_static);
        if !self.at(Punct::RBracket) {
            self.nested(Self::assignment)?;
        }
        self.expect_closing(Punct::RBracket, open).map(|()| self.close())
    }

    /// `'(' (specifiers declarator),* ')'`
    fn parameters(&mut self, names: &mut Vec<Symbol>) -> Parsed {
        let open = self.open_and_advance(Kind::Parameters);
        let mut has_more = !self.at(Punct::RParen);
        while has_more {
            if self.at(Punct::Ellipsis) {
                return Err(self.fail(self.span(), "variadic functions are not allowed in OpenCL C"));
            }
            self.open(Kind::Parameter);
            let specifiers = self.specifiers()?;
            let declarator = self.declarator(&specifiers, Naming::Optional)?;
            if declarator.is_function {
                let message = "pointers to functions are not allowed in OpenCL C";
                return Err(self.invalid_declarator(declarator.span, message));
            }
            self.close();
            names.extend(declarator.name);
            has_more = self.eat(Punct::Comma);
        }
        self.expect_closing(Punct::RParen, open).map(|()| self.close())
    }
}
