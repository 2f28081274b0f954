//! Reads a directive's line and executes it. Conditional inclusion (C99 6.10.1) is here too.

use super::limits::{Limit, MAX_MACRO_TOKENS};
use super::symbol::Symbol;
use super::token::{Punct, Token, TokenKind};
use super::{Preprocessor, State, stray};
use crate::diagnostic::{Diagnostic, Missing, Severity};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    Define,
    Undef,
    Include,
    If(Test),
    Elif(Test),
    Else,
    Endif,
    Pragma,
    Line,
    Message(Severity),
    Ident,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Expression,
    Defined,
    Undefined,
}

const DIRECTIVES: [(&str, Directive); 16] = [
    ("define", Directive::Define),
    ("if", Directive::If(Test::Expression)),
    ("ifdef", Directive::If(Test::Defined)),
    ("ifndef", Directive::If(Test::Undefined)),
    ("endif", Directive::Endif),
    ("else", Directive::Else),
    ("elif", Directive::Elif(Test::Expression)),
    ("elifdef", Directive::Elif(Test::Defined)),
    ("elifndef", Directive::Elif(Test::Undefined)),
    ("undef", Directive::Undef),
    ("include", Directive::Include),
    ("pragma", Directive::Pragma),
    ("line", Directive::Line),
    ("error", Directive::Message(Severity::Error)),
    ("warning", Directive::Message(Severity::Warning)),
    ("ident", Directive::Ident),
];

/// An `#if` whose `#endif` is yet to come.
pub struct Conditional {
    pub span: Span,
    /// Whether one of its groups has been chosen.
    is_taken: bool,
    has_else: bool,
    /// The macro of what may be an include guard: an `#ifndef` that starts its file and has no `#else` or `#elif`.
    guard: Option<Symbol>,
    /// The first name in its conditions that is no macro. An `#error` inside it most likely asks for that one.
    undefined: Option<Token>,
}

impl Preprocessor<'_> {
    pub(super) fn directive(&mut self, hash: Token) {
        let Some(name) = self.lexer.next_in_line(&mut self.symbols) else { return };
        let span = hash.span.to(name.span);
        let mut line = self.rest_of_line();
        if self.dialect.directive(self, hash, name, &line) {
            return;
        }
        match self.directive_named(&name) {
            Some(Directive::Define) => {
                if let Some(name) = self.macro_name(span, &line) {
                    self.define(name, &line[1..]);
                }
            }
            Some(Directive::Undef) => {
                if let Some(name) = self.macro_name(span, &line) {
                    self.macros.undefine(name.text);
                }
            }
            Some(Directive::Include) => self.include(span, &line),
            Some(Directive::If(test)) => self.open_conditional(span, test, &line),
            Some(directive @ (Directive::Elif(_) | Directive::Else | Directive::Endif)) => {
                if !self.next_group(directive, span, &line) {
                    self.skip_groups();
                }
            }
            Some(Directive::Pragma) => self.pragma(span, &line),
            Some(Directive::Line) => self.renumber(span, &line),
            Some(Directive::Message(severity)) => self.message(severity, span, &line),
            Some(Directive::Ident) => {}
            // `# 12 "file"`, which other preprocessors leave in their output.
            None if name.kind == TokenKind::Number => {
                line.insert(0, name);
                self.renumber(span, &line);
            }
            None => self.unknown_directive(span, &name),
        }
    }

    fn directive_named(&self, name: &Token) -> Option<Directive> {
        let name = self.spelling(name);
        DIRECTIVES.iter().find(|(known, _)| *known == name).map(|&(_, directive)| directive)
    }

    fn rest_of_line(&mut self) -> Vec<Token> {
        let mut line = Vec::new();
        while let Some(token) = self.lexer.next_in_line(&mut self.symbols) {
            if line.len() == MAX_MACRO_TOKENS {
                self.exceed(Limit::MacroTokens, token.span);
                break;
            }
            line.push(token);
        }
        line
    }

    /// The error for a directive that lacks `what`. `found` is the token there instead, or `None` at the end of the
    /// line.
    pub(super) fn expected(&self, what: &str, directive: Span, found: Option<&Token>) -> Diagnostic {
        match found {
            Some(token) if token.kind == TokenKind::Stray => stray::diagnose(self.spelling(token), token.span),
            Some(token) => Diagnostic::error(token.span, format!("expected {what}, found '{}'", self.spelling(token))),
            None => Diagnostic::error(directive, format!("expected {what} before the end of the line")),
        }
    }

    fn macro_name(&mut self, directive: Span, line: &[Token]) -> Option<Token> {
        match line.first() {
            Some(name) if name.kind == TokenKind::Identifier && name.text != self.names.defined => Some(*name),
            found => {
                self.report(self.expected("a macro name", directive, found));
                None
            }
        }
    }

    fn unknown_directive(&mut self, span: Span, name: &Token) {
        let name = self.spelling(name);
        let mut error = Diagnostic::error(span, format!("invalid preprocessing directive '#{name}'"));
        let distance = |known: &&str| strsim::osa_distance(known, &name.to_ascii_lowercase());
        if (3..16).contains(&name.len())
            && let Some(meant) = DIRECTIVES.iter().map(|(known, _)| *known).min_by_key(distance)
            && distance(&meant) <= 2
        {
            error = error.with_hint(format!("did you mean '#{meant}'?"));
        }
        self.report(error);
    }

    /// The spellings of `tokens`, with one space wherever they had any.
    pub(super) fn join(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            text.extend((token.spaced && !text.is_empty()).then_some(' '));
            text.push_str(self.spelling(token));
        }
        text
    }

    fn message(&mut self, severity: Severity, span: Span, line: &[Token]) {
        let message = format!("{} {}", self.sources.text(span), self.join(line));
        let span = line.last().map_or(span, |last| span.to(last.span));
        // A header that is missing may be what defines it.
        let can_ask = severity == Severity::Error && self.state < State::MissingHeader;
        let asked_for = self.conditionals.last().and_then(|open| open.undefined).filter(|_| can_ask);
        // The macro of an include guard has been defined by now.
        let missing =
            self.first_undefined(asked_for.as_slice()).map(|name| Missing::Macro(self.spelling(&name).into()));
        self.report(Diagnostic { missing, ..Diagnostic::new(severity, span, message.trim_end()) });
    }

    /// Leaves out the names that only a device defines, such as `cl_khr_fp64` and `__IMAGE_SUPPORT__`.
    fn first_undefined(&mut self, line: &[Token]) -> Option<Token> {
        line.iter().copied().find(|token| {
            let name = self.spelling(token);
            let is_reserved = name == "defined" || ["__", "cl_", "CL_"].iter().any(|prefix| name.starts_with(prefix));
            token.kind == TokenKind::Identifier && !is_reserved && self.find_macro(token.text).is_none()
        })
    }

    fn renumber(&mut self, directive: Span, line: &[Token]) {
        let line = self.expand_list(line);
        let Some(number) = line.first().and_then(|number| self.spelling(number).parse().ok()) else {
            return self.report(self.expected("a line number", directive, line.first()));
        };
        let file = line.get(1).filter(|file| file.kind == TokenKind::String).map(|file| self.unquote(file).into());
        self.sources.renumber(self.lexer.here().start, number, file);
    }

    fn test(&mut self, test: Test, directive: Span, line: &[Token]) -> bool {
        if test != Test::Undefined || !self.files.is_first_token(directive) {
            for &token in line {
                self.first_undefined(&[token]).inspect(|&name| self.dialect.tests_undefined(self, name));
            }
        }
        match test {
            Test::Expression => self.dialect.condition(self, directive, line),
            Test::Defined | Test::Undefined => self
                .macro_name(directive, line)
                .is_some_and(|name| self.find_macro(name.text).is_some() == (test == Test::Defined)),
        }
    }

    fn open_conditional(&mut self, span: Span, test: Test, line: &[Token]) {
        let is_taken = self.test(test, span, line);
        let opens_file = test == Test::Undefined && self.files.is_first_token(span);
        let guard = line.first().filter(|_| opens_file).map(|name| name.text);
        let undefined = self.first_undefined(line);
        self.conditionals.push(Conditional { span, is_taken, has_else: false, guard, undefined });
        if !is_taken {
            self.skip_groups();
        }
    }

    /// Executes `#elif`, `#else` or `#endif`, and says whether the lines after it are to be read.
    fn next_group(&mut self, directive: Directive, span: Span, line: &[Token]) -> bool {
        if let (Directive::Else, [first, rest @ ..], true) = (directive, line, self.dialect.has_else_if())
            && let Some(Directive::If(test)) = self.directive_named(first)
        {
            return self.next_group(Directive::Elif(test), span, rest);
        }
        let is_open = self.conditionals.len() > self.files.outer_conditionals();
        let Some(open) = self.conditionals.pop_if(|_| is_open) else {
            self.error(span, format!("{} without #if", self.sources.text(span)));
            return true;
        };
        if directive == Directive::Endif {
            if let Some(guard) = open.guard
                && self.lexer.peek_byte().is_none()
            {
                self.files.set_guard(guard);
            }
            return true;
        }
        if open.has_else {
            self.error(span, format!("{} after #else", self.sources.text(span)));
        }
        let is_chosen = match directive {
            Directive::Elif(test) => !open.is_taken && self.test(test, span, line),
            _ => !open.is_taken,
        };
        let (is_taken, has_else) = (open.is_taken || is_chosen, directive == Directive::Else);
        let undefined = open.undefined.or_else(|| self.first_undefined(line));
        self.conditionals.push(Conditional { span: open.span, is_taken, has_else, guard: None, undefined });
        is_chosen
    }

    /// Skips lines until an `#elif` or `#else` of the innermost conditional is taken, or until its `#endif`.
    fn skip_groups(&mut self) {
        let mut depth = 0;
        while !self.is_stopped() {
            self.lexer.skip_to_directive();
            let Some((hash, _)) = self.lexer.next(&mut self.symbols) else { return };
            let Some(name) = self.lexer.next_in_line(&mut self.symbols).filter(|_| hash.is(Punct::Hash)) else {
                continue;
            };
            match self.directive_named(&name) {
                Some(Directive::If(_)) => depth += 1,
                Some(Directive::Endif) if depth > 0 => depth -= 1,
                Some(directive @ (Directive::Elif(_) | Directive::Else | Directive::Endif)) if depth == 0 => {
                    let line = self.rest_of_line();
                    if self.next_group(directive, hash.span.to(name.span), &line) {
                        return;
                    }
                }
                _ => {}
            }
        }
    }
}
