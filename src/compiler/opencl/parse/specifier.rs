//! Declaration specifiers: the words before a declarator, in any order.

use super::{Failed, Keyword, NameKind, Parsed, Parser};
use crate::opencl::syntax::{Kind, Recovery, Specifier, StorageClass};
use crate::preprocess::{Punct, Token};
use crate::source::Span;

/// What the parser needs to know of the specifiers that it has read.
#[derive(Default)]
pub(super) struct Specifiers {
    pub class: Option<StorageClass>,
    pub is_kernel: bool,
    /// Whether the type was written with `struct`, `union` or `enum`.
    pub has_tag: bool,
    pub span: Span,
    /// A keyword such as `int`, a typedef name, a tag or `typeof`.
    has_base_type: bool,
    /// `short`, `long`, `signed` or `unsigned`.
    has_modifier: bool,
    /// A name that is not a type. The real type may still follow, as in `globl int`.
    has_unknown_name: bool,
}

impl Specifiers {
    fn has_type(&self) -> bool {
        self.has_base_type || self.has_modifier
    }
}

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let (start, mut all) = (self.span(), Specifiers::default());
        self.open(Kind::Specifiers);
        loop {
            match self.keyword() {
                // The `;` after a struct's definition is missing, and this is the next declaration.
                Some(keyword) if all.has_tag && starts_new_declaration(keyword) && self.starts_line() => break,
                Some(keyword) if keyword.starts_specifiers() => self.keyword_specifier(keyword, &mut all)?,
                Some(Keyword::EXTENSION) => drop(self.advance()),
                _ if !all.has_type() && self.typedef_name(&mut all) => {}
                _ => break,
            }
        }
        if !all.has_type() && !all.has_unknown_name {
            if !self.is_name(self.token()) {
                return Err(self.expected_name("a type"));
            }
            self.error(self.expectation("a type"), Recovery::Continued);
        }
        self.close();
        Ok(Specifiers { span: start.to(self.previous), ..all })
    }

    fn keyword_specifier(&mut self, keyword: Keyword, all: &mut Specifiers) -> Parsed {
        use Specifier::{Basic, Class, Kernel, Long, Short, Signed, Unsigned};
        let token = self.token();
        match keyword {
            Keyword::Specifier(specifier) => self.leaf(Kind::Specifier(specifier)),
            Keyword::Tag(kind) => self.tagged_type(kind)?,
            Keyword::Typeof => self.type_or_expression(Kind::Typeof)?,
            Keyword::Alignas => self.type_or_expression(Kind::Alignas)?,
            _ => self.attributes()?,
        }
        match keyword {
            Keyword::Specifier(Basic(_)) | Keyword::Tag(_) | Keyword::Typeof => {
                if all.has_base_type {
                    return Err(self.second_type(token));
                }
                all.has_base_type = true;
                all.has_tag = matches!(keyword, Keyword::Tag(_));
            }
            Keyword::Specifier(Short | Long | Signed | Unsigned) => all.has_modifier = true,
            Keyword::Specifier(Class(class)) => all.class = Some(class),
            Keyword::Specifier(Kernel) => all.is_kernel = true,
            _ => {}
        }
        Ok(())
    }

    #[cold]
    fn second_type(&mut self, token: &Token) -> Failed {
        let word = self.spelling(token);
        let reason = if word == "half" { ", and being a type it cannot be a name" } else { "" };
        self.fail(token.span, &format!("'{word}' cannot be combined with the type before it{reason}"))
    }

    /// Reads a typedef name, or a name that stands where only a type could. Returns whether there was one.
    fn typedef_name(&mut self, all: &mut Specifiers) -> bool {
        let token = self.token();
        if self.name_kind(token) == Some(NameKind::Type) {
            all.has_base_type = true;
        } else if self.is_name(token) && self.may_follow_type(self.peek(1)) {
            self.names.note_unknown_type(token.text);
            all.has_unknown_name = true;
        } else {
            return false;
        }
        self.leaf(Kind::TypedefName);
        true
    }

    fn may_follow_type(&self, token: &Token) -> bool {
        self.is_name(token) || self.starts_type(token) || token.is(Punct::Star) || token.is(Punct::RParen)
    }

    /// `'typeof' '(' (type-name | expression) ')' | '_Alignas' '(' (type-name | assignment) ')'`
    fn type_or_expression(&mut self, kind: Kind) -> Parsed {
        self.open_and_advance(kind);
        let open = self.expect(Punct::LParen)?;
        if self.starts_type(self.token()) {
            self.type_name()?;
        } else {
            self.nested(if kind == Kind::Typeof { Self::expression } else { Self::assignment })?;
        }
        self.expect_closing(Punct::RParen, open).map(|()| self.close())
    }
}

/// Whether a keyword could not belong to specifiers that already have a tag.
fn starts_new_declaration(keyword: Keyword) -> bool {
    use Specifier::{Basic, Kernel, Long, Short, Signed, Unsigned};
    matches!(keyword, Keyword::Specifier(Basic(_) | Short | Long | Signed | Unsigned | Kernel) | Keyword::Tag(_))
}
