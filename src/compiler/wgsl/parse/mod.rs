//! Parses WGSL by recursive descent. Every text gives a tree: after an error, the parser skips to the next statement or
//! declaration. A function that gives `None` has reported why.

mod declaration;
mod expression;
mod number;
mod statement;

use rustc_hash::FxHashMap;

use super::lexer::{Token, TokenKind, tokens};
use super::limits::{MAX_NESTING, MAX_TOKENS};
use super::report::Report;
use super::syntax::{Name, Shader};
use super::tree::LocalId;
use crate::diagnostic::{Diagnostic, Edit, Fix};
use crate::source::{SourceFile, Span};

const KEYWORDS: &str = "_ alias break case const const_assert continue continuing default diagnostic discard else \
    enable false fn for if let loop override requires return struct switch true var while";

const RESERVED: &str = "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become \
    cast catch class co_await co_return co_yield coherent column_major common compile compile_fragment concept \
    const_cast consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast \
    enum explicit export extends extern external fallthrough filter final finally friend from fxgroup get goto \
    groupshared highp impl implements import inline instanceof interface layout lowp macro macro_rules match mediump \
    meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent \
    noperspective null nullptr of operator package packoffset partition pass patch pixelfragment precise precision \
    premerge priv protected pub public readonly ref regardless register reinterpret_cast require resource restrict \
    self set shared sizeof smooth snorm static static_assert static_cast std subroutine super target template this \
    thread_local throw trait try type typedef typeid typename typeof union unless unorm unsafe unsized use using \
    varying virtual volatile wgsl where with writeonly yield";

/// What to write instead of a token from another language.
const HINTS: [(&str, &str); 7] = [
    ("?", "WGSL has no `?:`: use `select(if_false, if_true, condition)`"),
    ("++", "`++` is a statement of its own in WGSL, and follows its variable"),
    ("--", "`--` is a statement of its own in WGSL, and follows its variable"),
    ("as", "convert with a call, such as `f32(x)`"),
    ("mut", "declare a variable with `var`"),
    ("do", "write `loop { … continuing { break if !condition; } }`"),
    ("type", "write `alias NAME = TYPE;`"),
];

pub fn parse<'a>(file: &'a SourceFile, report: &mut Report) -> Shader<'a> {
    let keywords = KEYWORDS.split(' ').map(|word| (word, Meaning::Keyword));
    let mut parser = Parser {
        file,
        tokens: tokens(&file.text, MAX_TOKENS),
        at: 0,
        report,
        shader: Shader::default(),
        nesting: 0,
        is_broken: false,
        words: keywords.chain(RESERVED.split(' ').map(|word| (word, Meaning::Reserved))).collect(),
        hidden: Vec::new(),
        scope_start: 0,
        locals: Vec::new(),
        uses: Vec::new(),
    };
    if parser.tokens.len() > MAX_TOKENS + 1 {
        parser
            .report
            .error(parser.span(), &format!("there are too many tokens in the shader: the limit is {MAX_TOKENS}"));
    } else {
        parser.shader();
    }
    parser.shader
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Keyword,
    Reserved,
    Local(LocalId),
}

struct Parser<'a, 'r> {
    file: &'a SourceFile,
    tokens: Vec<Token>,
    at: usize,
    report: &'r mut Report,
    shader: Shader<'a>,
    nesting: u32,
    /// Whether a part of this declaration has been skipped.
    is_broken: bool,
    /// What words mean here, unless they are module-scope or predeclared names.
    words: FxHashMap<&'a str, Meaning>,
    /// For each local in scope, its name and what that meant before.
    hidden: Vec<(&'a str, Option<Meaning>)>,
    /// The number of the first local of the innermost scope.
    scope_start: u32,
    /// Where each of this function's locals is declared.
    locals: Vec<Span>,
    uses: Vec<Name<'a>>,
}

impl<'a> Parser<'a, '_> {
    fn kind(&self) -> TokenKind {
        self.tokens[self.at].kind
    }

    fn text_at(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| &self.file.text[token.start as usize..token.end as usize])
    }

    fn text(&self) -> &'a str {
        self.text_at(self.at)
    }

    fn span_at(&self, at: usize) -> Span {
        self.file.span(self.tokens[at].start as usize..self.tokens[at].end as usize)
    }

    fn span(&self) -> Span {
        self.span_at(self.at)
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.span_at(self.at.saturating_sub(1)))
    }

    fn advance(&mut self) -> Name<'a> {
        let taken = Name { text: self.text(), span: self.span() };
        self.at += usize::from(self.kind() != TokenKind::End);
        taken
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.text() == text;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        if self.eat(text) { Some(()) } else { self.expected(&format!("'{text}'")) }
    }

    fn expected<T>(&mut self, what: &str) -> Option<T> {
        self.report_expected(what);
        None
    }

    fn report_expected(&mut self, what: &str) {
        let (span, text) = (self.span(), self.text());
        let pasted = text.chars().next().and_then(|c| Diagnostic::pasted(c, span, "WGSL"));
        let mut error = match (self.kind(), pasted) {
            (TokenKind::Stray, Some(pasted)) => pasted,
            (TokenKind::Stray, _) => Diagnostic::error(span, format!("'{}' is not valid in WGSL", text.escape_debug())),
            (TokenKind::OpenComment, _) => Diagnostic::error(span, "this comment has no end"),
            (TokenKind::End, _) => Diagnostic::error(span, format!("expected {what}, but the file ends")),
            (TokenKind::TemplateStart, _) => Diagnostic::error(span, format!("expected {what}, found a template list")),
            _ => Diagnostic::error(span, format!("expected {what}, found '{text}'")),
        };
        if let Some((_, hint)) = HINTS.iter().find(|(token, _)| *token == text) {
            error = error.with_hint(*hint);
        }
        // Each enclosing rule fails at the same token, but only the first has news.
        if self.report.diagnostics.last().is_none_or(|last| last.span != span) {
            self.report.add(error);
        }
    }

    /// Whether the next token is the first of its line.
    fn starts_line(&self) -> bool {
        let after = self.at.checked_sub(1).map_or(0, |previous| self.tokens[previous].end);
        self.file.text[after as usize..self.tokens[self.at].start as usize].contains(['\n', '\r'])
    }

    /// One that is missing at the end of a line is taken as read.
    fn semicolon(&mut self) -> Option<()> {
        if self.eat(";") {
            return Some(());
        } else if !(self.text() == "}" || (self.starts_line() && self.kind() == TokenKind::Word)) {
            return self.expected("';'");
        }
        let last = self.span_at(self.at - 1);
        let edits = vec![Edit { span: Span { start: last.end, ..last }, text: ";".into() }];
        let fix = Some(Box::new(Fix { title: "Add ';'".into(), edits }));
        self.report.add(Diagnostic { fix, ..Diagnostic::error(last, "expected ';' after this") });
        Some(())
    }

    fn is_keyword(&self) -> bool {
        self.words.get(self.text()) == Some(&Meaning::Keyword)
    }

    /// An identifier. A reserved word is reported once, and from then on serves as one.
    fn name(&mut self) -> Option<Name<'a>> {
        if self.kind() != TokenKind::Word || self.is_keyword() {
            return self.expected("a name");
        }
        let name = self.advance();
        if self.words.get(name.text) == Some(&Meaning::Reserved) {
            self.words.remove(name.text);
            let mut error = Diagnostic::error(name.span, format!("'{}' is a reserved word in WGSL", name.text));
            if let Some((_, hint)) = HINTS.iter().find(|(word, _)| *word == name.text)
                && (self.kind() == TokenKind::Word || self.text() == "{")
            {
                error = error.with_hint(*hint);
                return self.report.fail(error);
            }
            self.report.add(error.with_hint("choose another name"));
        }
        Some(name)
    }

    fn declared_name(&mut self) -> Option<Name<'a>> {
        let name = self.name()?;
        if name.text.starts_with("__") {
            self.report.error(name.span, "a name may not start with two underscores");
        }
        Some(name)
    }

    /// Reads items up to and including `close`, with commas between them and perhaps after the last.
    fn list(&mut self, close: &str, item: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        while !self.eat(close) {
            item(self)?;
            if !self.eat(",") && self.text() != close {
                return self.expected(&format!("',' or '{close}'"));
            }
        }
        Some(())
    }

    /// Goes one level deeper. The caller comes back up, unless it fails: then recovery does.
    fn descend(&mut self) -> Option<()> {
        self.nesting += 1;
        if self.nesting < MAX_NESTING {
            return Some(());
        }
        let error =
            Diagnostic::error(self.span(), format!("this is nested too deeply: the limit is {MAX_NESTING} levels"));
        self.report.add(error.with_hint("split it up with `let` or functions"));
        self.give_up()
    }

    /// Skips the rest of the file.
    fn give_up<T>(&mut self) -> Option<T> {
        while self.kind() != TokenKind::End {
            self.skip();
        }
        None
    }

    fn skip(&mut self) {
        if self.kind() == TokenKind::Word {
            self.shader.skipped.insert(self.text());
        }
        self.advance();
    }

    /// Gives what [`Self::close_scope`] needs.
    fn open_scope(&mut self) -> (usize, u32) {
        (self.hidden.len(), std::mem::replace(&mut self.scope_start, self.locals.len() as u32))
    }

    fn close_scope(&mut self, (hidden, scope_start): (usize, u32)) {
        self.scope_start = scope_start;
        for (name, before) in self.hidden.drain(hidden..).rev() {
            match before {
                Some(before) => self.words.insert(name, before),
                None => self.words.remove(name),
            };
        }
    }

    fn declare_local(&mut self, name: Name<'a>) {
        let before = self.words.insert(name.text, Meaning::Local(LocalId(self.locals.len() as u32)));
        if let Some(Meaning::Local(earlier)) = before
            && earlier.0 >= self.scope_start
        {
            self.report.add(redeclared(name, self.locals[earlier.0 as usize]));
        }
        self.hidden.push((name.text, before));
        self.locals.push(name.span);
    }
}

pub fn redeclared(name: Name, earlier: Span) -> Diagnostic {
    Diagnostic::error(name.span, format!("'{}' is declared twice", name.text))
        .with_note(earlier, "the first declaration is here")
}
