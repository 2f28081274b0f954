//! Directives, module-scope declarations and attributes.

use super::Parser;
use super::statement::Of;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::wgsl::lexer::TokenKind;
use crate::wgsl::report::unknown;
use crate::wgsl::syntax::{
    Attribute, AttributeKind, Binding, Declaration, DeclarationKind, Field, Function, Keyword, Name,
};

impl<'a> Parser<'a, '_> {
    pub(super) fn shader(&mut self) {
        let mut is_past_directives = false;
        while self.kind() != TokenKind::End && !self.report.is_full() {
            let first = self.at;
            (self.nesting, self.is_broken) = (0, false);
            let read = if matches!(self.text(), "enable" | "requires" | "diagnostic") {
                if is_past_directives {
                    self.report.error(self.span(), "a directive must come before all declarations");
                }
                self.directive()
            } else {
                is_past_directives = true;
                if self.eat(";") { Some(()) } else { self.declaration() }
            };
            if read.is_none() {
                self.skip_declaration(first);
            }
        }
    }

    /// Skips from token `first`, past the error, to where another declaration seems to start.
    fn skip_declaration(&mut self, first: usize) {
        let (error, mut depth) = (self.at.max(first + 1), 0);
        self.at = first;
        while self.kind() != TokenKind::End {
            let follows_end = self.at > 0 && (matches!(self.text_at(self.at - 1), ";" | "}") || self.starts_line());
            let may_start = matches!(self.text(), "@" | "var" | "const" | "override" | "alias" | "const_assert");
            if self.at >= error && follows_end && (self.is_outside_functions() || (depth <= 0 && may_start)) {
                break;
            }
            depth += i32::from(matches!(self.text(), "{" | "(")) - i32::from(matches!(self.text(), "}" | ")"));
            self.skip();
        }
    }

    fn directive(&mut self) -> Option<()> {
        let keyword = self.advance();
        if keyword.text == "diagnostic" {
            let filter = self.attribute_arguments(AttributeKind::Diagnostic, keyword.span)?;
            self.shader.filters.push(filter);
            self.semicolon()?;
        } else {
            loop {
                let name = self.name()?;
                if keyword.text == "enable" { &mut self.shader.enables } else { &mut self.shader.requires }.push(name);
                if !self.eat(",") || self.text() == ";" {
                    break;
                }
            }
            self.semicolon()?;
        }
        self.shader.directives.push(self.since(keyword.span));
        Some(())
    }

    fn declaration(&mut self) -> Option<()> {
        self.uses.clear();
        let attributes = self.attributes()?;
        let mut name = Name { text: "", span: self.span() };
        let mut kind = if self.eat("fn") {
            name = self.declared_name()?;
            self.locals.clear();
            let scope = self.open_scope();
            let function = self.function();
            self.close_scope(scope);
            DeclarationKind::Function(function?)
        } else if self.eat("struct") {
            name = self.declared_name()?;
            self.expect("{")?;
            DeclarationKind::Struct(self.fields("}")?)
        } else {
            let kind = match Keyword::named(self.text()) {
                Some(Keyword::Let) => {
                    return self
                        .report
                        .fail(Diagnostic::error(name.span, "outside a function, write 'const' for 'let'"));
                }
                Some(keyword) => {
                    let binding = self.binding(keyword)?;
                    name = binding.name;
                    DeclarationKind::Value(binding)
                }
                None if self.eat("alias") => {
                    name = self.declared_name()?;
                    self.expect("=")?;
                    DeclarationKind::Alias(self.type_specifier()?)
                }
                None if self.eat("const_assert") => DeclarationKind::Assert(self.expression()?),
                None => return self.expected("a declaration, such as 'fn', 'var', 'const' or 'struct'"),
            };
            self.semicolon()?;
            kind
        };
        if self.is_broken && !matches!(kind, DeclarationKind::Function(_)) {
            kind = DeclarationKind::Broken;
        }
        self.shader.declarations.push(Declaration { name, attributes, kind, uses: std::mem::take(&mut self.uses) });
        Some(())
    }

    pub(super) fn binding(&mut self, keyword: Keyword) -> Option<Binding<'a>> {
        self.advance();
        let template = if keyword == Keyword::Var { self.template()? } else { Vec::new() };
        let name = self.declared_name()?;
        let ty = if self.eat(":") { Some(self.type_specifier()?) } else { None };
        let value = if self.eat("=") {
            Some(self.expression()?)
        } else if matches!(keyword, Keyword::Let | Keyword::Const) {
            return self.expected(&format!("'=', since a '{}' needs a value", keyword.name()));
        } else {
            None
        };
        Some(Binding { keyword, template, name, ty, value })
    }

    fn function(&mut self) -> Option<Function<'a>> {
        self.expect("(")?;
        let parameters = self.fields(")")?;
        let result = if self.eat("->") {
            let (attributes, ty) = (self.attributes()?, self.type_specifier()?);
            Some(Field { attributes, name: Name { text: "", span: ty.span }, ty })
        } else {
            None
        };
        parameters.iter().for_each(|parameter| self.declare_local(parameter.name));
        let attributes = self.attributes()?;
        if self.text() != "{" {
            return self.expected("the function's body");
        }
        let body = self.braces(attributes, Of::Other).filter(|_| !self.is_broken || self.report.log.is_some());
        Some(Function { parameters, result, body })
    }

    fn fields(&mut self, close: &str) -> Option<Vec<Field<'a>>> {
        let mut fields = Vec::new();
        self.list(close, &mut |parser| {
            let (attributes, name) = (parser.attributes()?, parser.declared_name()?);
            parser.expect(":")?;
            fields.push(Field { attributes, name, ty: parser.type_specifier()? });
            Some(())
        })?;
        Some(fields)
    }

    pub(super) fn attributes(&mut self) -> Option<Vec<Attribute<'a>>> {
        let mut all = Vec::new();
        while self.text() == "@" {
            let start = self.advance().span;
            if self.kind() != TokenKind::Word {
                return self.expected("an attribute's name");
            }
            let name = self.advance();
            match AttributeKind::named(name.text) {
                Some(kind) => all.push(self.attribute_arguments(kind, start)?),
                None => return self.report.fail(unknown(name.text, name.span, "an attribute", AttributeKind::NAMES)),
            }
        }
        Some(all)
    }

    fn attribute_arguments(&mut self, kind: AttributeKind, start: Span) -> Option<Attribute<'a>> {
        let (mut arguments, mut words, mut count) = (Vec::new(), Vec::new(), 0);
        if kind < AttributeKind::Builtin {
            self.expect("(")?;
            arguments = self.expressions(")")?;
            count = arguments.len();
        } else if kind < AttributeKind::Invariant {
            self.expect("(")?;
            self.list(")", &mut |parser| {
                count += 1;
                words.push(parser.name()?);
                if kind == AttributeKind::Diagnostic && count == 2 && parser.eat(".") {
                    words.push(parser.name()?);
                }
                Some(())
            })?;
        }
        let (allowed, in_words) = match kind {
            AttributeKind::WorkgroupSize => (1..=3, "one to three arguments"),
            AttributeKind::Builtin | AttributeKind::Interpolate => (1..=2, "one or two arguments"),
            AttributeKind::Diagnostic => (2..=2, "a severity and a rule"),
            _ if kind < AttributeKind::Builtin => (1..=1, "one argument"),
            _ => (0..=0, ""),
        };
        let span = self.since(start);
        if !allowed.contains(&count) {
            return self.report.fail(Diagnostic::error(span, format!("@{} takes {in_words}", kind.name())));
        }
        Some(Attribute { kind, span, arguments, words })
    }
}
