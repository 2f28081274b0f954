//! Characters that are not C. Most come from slides, PDFs and word processors, and look like ones that are.

use super::Preprocessor;
use super::symbol::Symbol;
use super::token::{Punct, Token, TokenKind};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use clscope_base::text::{artefact, imitated_ascii};

/// The error for a [`TokenKind::Stray`] token.
pub fn diagnose(spelling: &str, span: Span) -> Diagnostic {
    let c = spelling.chars().next().unwrap_or_default();
    let code = format!("U+{:04X}", c as u32);
    if let Some(error) = Diagnostic::pasted(c, span, "OpenCL C") {
        return error;
    }
    match c {
        '"' | '\'' => Diagnostic::error(span, format!("missing terminating {c} character")),
        '\\' => Diagnostic::error(span, "stray '\\' in the program")
            .with_hint("a backslash continues a line only when nothing follows it, not even a comment"),
        _ if c.is_control() => Diagnostic::error(span, format!("unexpected control character {code}")),
        _ if c.is_ascii() => Diagnostic::error(span, format!("unexpected character '{c}'")),
        _ => Diagnostic::error(span, format!("unexpected character '{c}' ({code})")),
    }
}

impl Preprocessor<'_> {
    /// Reports a stray token, and gives the punctuator that was probably meant, so that parsing can go on.
    pub(super) fn stray(&mut self, token: Token) -> Option<Token> {
        let spelling = self.spelling(&token);
        let diagnostic = diagnose(spelling, token.span);
        let first = spelling.chars().next()?;
        let meant = imitated_ascii(first).map_or(first, |(_, ascii)| ascii);
        if matches!(meant, '"' | '\'') {
            self.report_fatal(diagnostic);
            return None;
        }
        self.report(diagnostic);
        let punct = Punct::from_spelling(meant.encode_utf8(&mut [0; 4]))?;
        Some(Token::new(TokenKind::Punct(punct), Symbol::EMPTY, token.span))
    }

    pub(super) fn warn_of_unusual_space(&mut self, span: Span) {
        let c = self.sources.text(span).chars().next().unwrap_or_default();
        let name = artefact(c).unwrap_or_default();
        let message = format!("{name} read as an ordinary space, as are any others in this file");
        self.report(Diagnostic::warning(span, message).with_hint("replace them: some drivers refuse such characters"));
    }
}
