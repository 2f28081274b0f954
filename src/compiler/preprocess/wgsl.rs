//! The preprocessor as WGSL projects use it: C's, with what llama.cpp, Vello, naga_oil and PlayCanvas add.
//!
//! It leaves in its output what `wgsl::link` handles next: naga_oil's `#import` and `#define_import_path`, and placeholders.

use std::cell::RefCell;

use super::define::Form;
use super::dialect::Dialect;
use super::limits::{Limit, MAX_TOKENS};
use super::predefined::Predefined;
use super::{Lexer, Preprocessed, Preprocessor, Punct, State, Token, TokenKind};
use crate::Input;
use crate::diagnostic::Diagnostic;
use crate::options::BuildOptions;
use crate::source::{SourceFile, SourceMap, Span};

/// What the linker knows and the preprocessor does not.
pub trait Project {
    /// The length of the comment that `text` starts with.
    fn comment_length(&self) -> fn(&str) -> Option<usize>;
    /// The path of the file that Vello's `#import name` pastes. `None` if that is an import of naga_oil's.
    fn pasted(&self, name: &str, span: Span) -> Option<String>;
    /// Whether this macro is replaced where its name stands in the code.
    fn replaces(&self, name: &str, sources: &SourceMap) -> bool;
    /// The error for a name with no value in an `#if`, unless it counts as 0.
    fn unset_in_condition(&self, name: &str, span: Span) -> Option<Diagnostic>;
}

struct Wgsl<'a> {
    project: &'a dyn Project,
    /// From PlayCanvas's `#define {NAME} VALUE`.
    placeholders: RefCell<Vec<(String, String)>>,
}

/// Preprocesses the file at index `file` of `sources`, which `input` names. The tokens have no [`TokenKind::End`]. Also
/// gives the name and value of each object-like macro that is defined at the end.
pub fn preprocess(
    sources: SourceMap,
    file: usize,
    input: &Input,
    options: &BuildOptions,
    project: &dyn Project,
) -> (Preprocessed, Vec<(String, String)>) {
    let dialect = Wgsl { project, placeholders: RefCell::default() };
    let mut preprocessor = Preprocessor::new(sources, file, input, options, &dialect);
    let tokens = preprocessor.run_for(project);
    let mut values = preprocessor.object_macros();
    values.extend(dialect.placeholders.take());
    let Preprocessor { symbols, sources, diagnostics, state, .. } = preprocessor;
    (Preprocessed { tokens, symbols, sources, diagnostics, complete: state == State::Complete }, values)
}

impl Preprocessor<'_> {
    fn run_for(&mut self, project: &dyn Project) -> Vec<Token> {
        let mut tokens: Vec<Token> = Vec::new();
        loop {
            let token = self.next_raw();
            match self.macro_named_by(&token) {
                _ if token.kind == TokenKind::End => return tokens,
                _ if tokens.len() == MAX_TOKENS => self.exceed(Limit::Tokens, token.span),
                Some(id)
                    if !self.opens_placeholder(&tokens)
                        && project.replaces(self.spelling(&token), &self.sources)
                        && self.invoke(id, token) => {}
                _ => tokens.push(token),
            }
        }
    }

    /// Whether `tokens` end with `#`, `#{` or `${`.
    fn opens_placeholder(&self, tokens: &[Token]) -> bool {
        match tokens {
            [.., sign, brace] if brace.is(Punct::LBrace) => self.spelling(sign).ends_with(['#', '$']),
            [.., sign] => sign.is(Punct::Hash),
            [] => false,
        }
    }

    fn object_macros(&mut self) -> Vec<(String, String)> {
        let mut values = Vec::new();
        for name in self.symbols.all() {
            if let Some(id) = self.find_macro(name).filter(|&id| self.macros[id].form == Form::Object) {
                let body = &self.macros.body_tokens[self.macros[id].body.clone()];
                let body: Vec<Token> = body.iter().map(|item| item.token).collect();
                values.push((self.symbols.text(name).to_owned(), self.join(&body)));
            }
        }
        values
    }

    /// Puts the tokens of a directive in the output.
    fn pass_on(&mut self, first: &[Token], line: &[Token]) {
        self.expander.pending.extend(first.iter().chain(line).rev());
    }

    /// A name that is left in a condition after expansion.
    fn is_unset(&self, token: &Token) -> bool {
        token.kind == TokenKind::Identifier && !matches!(self.spelling(token), "true" | "false")
    }
}

impl Dialect for Wgsl<'_> {
    fn predefined(&self, _: &str) -> Option<Predefined> {
        None
    }

    fn lexer(&self, file: &SourceFile) -> Lexer {
        let mut lexer = Lexer::new(file);
        lexer.comment_length = Some(self.project.comment_length());
        lexer
    }

    fn directive(&self, preprocessor: &mut Preprocessor, hash: Token, name: Token, line: &[Token]) -> bool {
        let is_macro = preprocessor.find_macro(name.text).is_some();
        match (preprocessor.spelling(&name), line) {
            ("import", [module])
                if module.kind == TokenKind::Identifier
                    && let Some(path) = self.project.pasted(preprocessor.spelling(module), module.span) =>
            {
                preprocessor.include_once(path, module.span);
            }
            ("import" | "define_import_path" | "{", _) => preprocessor.pass_on(&[hash, name], line),
            ("enable", _) => preprocessor.pass_on(&[name], line),
            ("define", [open, key, close, value @ ..]) if open.is(Punct::LBrace) && close.is(Punct::RBrace) => {
                self.placeholders.borrow_mut().push((preprocessor.spelling(key).to_owned(), preprocessor.join(value)));
            }
            // None of OpenCL's pragmas means anything here.
            ("pragma", _) => return line.first().is_none_or(|first| preprocessor.spelling(first) != "once"),
            ("define" | "undef" | "include" | "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif", _) => {
                return false;
            }
            // naga_oil's `#NAME`, at the start of a line.
            (word, _) if is_macro || word.starts_with(char::is_uppercase) => preprocessor.pass_on(&[hash, name], line),
            _ => return false,
        }
        true
    }

    fn condition(&self, preprocessor: &mut Preprocessor, directive: Span, line: &[Token]) -> bool {
        // As in llama.cpp and PlayCanvas, a macro with no value is true.
        let mut tokens = line.to_vec();
        for (at, token) in line.iter().enumerate() {
            let is_operand = line[at.saturating_sub(2)..at].iter().any(|it| it.text == preprocessor.names.defined);
            let found = preprocessor.macro_named_by(token).map(|id| &preprocessor.macros[id]);
            if !is_operand && found.is_some_and(|it| it.form == Form::Object && it.body.is_empty()) {
                tokens[at] = preprocessor.truth(true, token.span);
            }
        }
        let expanded = preprocessor.expand_condition(&tokens);
        tokens.clear();
        let mut rest = &expanded[..];
        while let Some(&token) = rest.split_off_first() {
            if !preprocessor.is_unset(&token) {
                tokens.push(token);
            } else if let Some(error) = self.project.unset_in_condition(preprocessor.spelling(&token), token.span) {
                preprocessor.report_fatal(error);
                return false;
            } else if let [operator, other, after @ ..] = rest
                && (operator.is(Punct::EqEq) || operator.is(Punct::BangEq))
                && preprocessor.is_unset(other)
            {
                // PlayCanvas compares words, as in `#if MODE == FAST`, which C would read as `0 == 0`.
                tokens.push(preprocessor.truth((token.text == other.text) == operator.is(Punct::EqEq), token.span));
                rest = after;
            } else {
                tokens.push(token);
            }
        }
        preprocessor.holds(directive, &tokens)
    }

    fn has_else_if(&self) -> bool {
        true
    }
}
