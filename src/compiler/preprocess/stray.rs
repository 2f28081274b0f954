//! Characters that are not C. Most come from slides, PDFs and word processors, and look like ones that are.

use super::Preprocessor;
use super::symbol::Symbol;
use super::token::{Punct, Token, TokenKind};
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::source::Span;

pub fn is_unusual_space(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// The name of a character that imitates an ASCII one, and that one.
fn lookalike(c: char) -> Option<(&'static str, char)> {
    Some(match c {
        '“' | '”' | '„' | '″' | '«' | '»' => ("curly quote", '"'),
        '‘' | '’' | '‚' | '′' | '´' => ("curly quote", '\''),
        '\u{2010}'..='\u{2015}' => ("typographic dash", '-'),
        '−' => ("typographic minus sign", '-'),
        '×' | '∗' => ("multiplication sign", '*'),
        '÷' | '∕' => ("division sign", '/'),
        '∼' | '˜' => ("typographic tilde", '~'),
        '\u{37e}' => ("Greek question mark", ';'),
        '\u{ff01}'..='\u{ff5e}' => ("full-width character", char::from((c as u32 - 0xfee0) as u8)),
        _ => return None,
    })
}

/// The error for a [`TokenKind::Stray`] token.
pub fn diagnose(spelling: &str, span: Span) -> Diagnostic {
    let c = spelling.chars().next().unwrap_or_default();
    let code = format!("U+{:04X}", c as u32);
    if let Some((name, ascii)) = lookalike(c) {
        return Diagnostic::error(span, format!("{name} {c} ({code}) is not valid in OpenCL C"))
            .with_hint(format!("type {ascii} instead; slides and word processors substitute such characters"));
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
        let meant = lookalike(first).map_or(first, |(_, ascii)| ascii);
        if matches!(meant, '"' | '\'') {
            self.damage(diagnostic);
            return None;
        }
        self.report(diagnostic);
        let punct = Punct::spelt(meant.encode_utf8(&mut [0; 4]))?;
        Some(Token::new(TokenKind::Punct(punct), Symbol::EMPTY, token.span))
    }

    pub(super) fn warn_of_unusual_space(&mut self, span: Span) {
        let c = self.sources.text(span).chars().next().unwrap_or_default();
        let name = match c {
            '\u{a0}' | '\u{202f}' => "non-breaking space",
            _ if is_invisible(c) => "zero-width character",
            _ => "Unicode space",
        };
        let message = format!("{name} (U+{:04X}) read as an ordinary space, as are any others in this file", c as u32);
        self.report(Diagnostic::warning(span, message).with_hint("replace them: some drivers refuse such characters"));
    }
}
