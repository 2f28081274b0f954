//! Splits one file into tokens. [`scan`] recognises each token, and this module handles what lies between them: white
//! space, comments, line endings (LF, CRLF or CR) and *splices*, where a backslash joins two lines (C99 5.1.1.2).

use std::sync::Arc;

use super::scan::{Lexeme, scan};
use super::symbol::{Symbol, Symbols};
use super::token::{Token, TokenKind};
use crate::source::{SourceFile, Span};
use clscope_base::text::is_unusual_space;

/// A token or comment opener, its length in the file, and its spelling if that is not the text in the file.
pub type Scanned = (Lexeme, usize, Option<String>);

#[derive(Clone)]
pub struct Lexer {
    text: Arc<str>,
    /// The offset of the first byte, or 0 for text that is in no file.
    base: u32,
    at: usize,
    /// Whether no token has been read from the current line.
    starts_line: bool,
    spaced: bool,
    /// The first space that is not ASCII.
    pub unusual_space: Option<Span>,
    /// The start of a `/*` comment that is never closed.
    pub open_comment: Option<Span>,
    /// For a language whose comments are not C's: the length of the one that a text starts with, if it is closed.
    pub comment_length: Option<fn(&str) -> Option<usize>>,
    /// For a language that has tokens which C lacks: the one that a text starts with, if it is such.
    pub own_token: Option<fn(&str) -> Option<Scanned>>,
}

impl Lexer {
    pub fn new(file: &SourceFile) -> Self {
        Self { base: file.base, ..Self::detached(file.text.clone()) }
    }

    fn detached(text: Arc<str>) -> Self {
        Self {
            text,
            base: 0,
            at: 0,
            starts_line: true,
            spaced: false,
            unusual_space: None,
            open_comment: None,
            comment_length: None,
            own_token: None,
        }
    }

    /// The tokens of one line of text that is in no file, all given `span`.
    pub fn tokenize(text: &str, span: Span, symbols: &mut Symbols) -> Vec<Token> {
        let mut lexer = Self::detached(text.into());
        std::iter::from_fn(|| lexer.next_in_line(symbols)).map(|token| Token { span, ..token }).collect()
    }

    /// An empty span at the current position.
    pub fn here(&self) -> Span {
        self.span(self.at, self.at)
    }

    /// The next token and whether it is the first of its line, or `None` at the end of the file.
    #[inline(always)]
    pub fn next(&mut self, symbols: &mut Symbols) -> Option<(Token, bool)> {
        if !self.skip_blank(true) {
            return None;
        }
        let starts_line = self.starts_line;
        Some((self.token(symbols), starts_line))
    }

    pub fn next_in_line(&mut self, symbols: &mut Symbols) -> Option<Token> {
        self.skip_blank(false).then(|| self.token(symbols))
    }

    /// The first byte of the next token, on any line.
    pub fn peek_byte(&mut self) -> Option<u8> {
        self.skip_blank(true).then(|| self.text.as_bytes()[self.at])
    }

    /// Skips the rest of this line, and every line up to one that may be a directive.
    pub fn skip_to_directive(&mut self) {
        loop {
            self.skip_line();
            if matches!(self.peek_byte(), None | Some(b'#' | b'%')) {
                return;
            }
        }
    }

    /// Moves to the end of the line. Only comments, quotes and splices affect where that is, so only they are scanned.
    pub fn skip_line(&mut self) {
        self.starts_line = false;
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            let is_notable = |byte: &u8| matches!(byte, b'\n' | b'\r' | b'/' | b'"' | b'\'' | b'\\');
            self.at += rest.iter().position(is_notable).unwrap_or(rest.len());
            if !self.skip_blank(false) {
                return;
            }
            self.at += self.lexeme().1;
        }
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + end as u32, expansion: 0 }
    }

    /// Moves to the next token. Gives false at the end of the file, or of the line unless `across_lines`.
    #[inline]
    fn skip_blank(&mut self, across_lines: bool) -> bool {
        loop {
            match self.text.as_bytes().get(self.at).copied() {
                Some(b' ' | b'\t' | 0x0b | 0x0c | 0) => self.at += 1,
                Some(b'\n' | b'\r') if across_lines => {
                    self.at += 1;
                    self.starts_line = true;
                }
                None | Some(b'\n' | b'\r') => return false,
                Some(b'\\') => match splice_length(&self.text[self.at..]) {
                    0 => return true,
                    length => {
                        self.at += length;
                        continue;
                    }
                },
                Some(b'/') if self.skip_comment() => {}
                Some(0x80..) if self.skip_unusual_space() => {}
                Some(_) => return true,
            }
            self.spaced = true;
        }
    }

    fn skip_unusual_space(&mut self) -> bool {
        let Some(space) = self.text[self.at..].chars().next().filter(|&c| is_unusual_space(c)) else { return false };
        self.unusual_space = self.unusual_space.or(Some(self.span(self.at, self.at + space.len_utf8())));
        self.at += space.len_utf8();
        true
    }

    fn skip_comment(&mut self) -> bool {
        let (lexeme, length, _) = self.lexeme();
        let (opening, body) = (self.span(self.at, self.at + length), &self.text[self.at + length..]);
        let body_length = match (lexeme, self.comment_length) {
            (Lexeme::Token(_), _) => return false,
            (_, Some(measure)) => measure(&self.text[self.at..]).and_then(|whole| whole.checked_sub(length)),
            (Lexeme::LineComment, _) => Some(line_comment_length(body)),
            (Lexeme::BlockComment, _) => block_comment_length(body),
        };
        let body_length = body_length.unwrap_or_else(|| {
            self.open_comment = Some(opening);
            body.len()
        });
        self.at += length + body_length;
        true
    }

    #[inline(always)]
    fn token(&mut self, symbols: &mut Symbols) -> Token {
        let (lexeme, length, unspliced) = self.lexeme();
        let Lexeme::Token(kind) = lexeme else { unreachable!("comments are skipped before a token is read") };
        let (start, end) = (self.at, self.at + length);
        let text = match kind {
            TokenKind::Punct(_) => Symbol::EMPTY,
            _ if let Some(spelling) = &unspliced => symbols.intern(spelling),
            _ => symbols.intern(&self.text[start..end]),
        };
        let token = Token { kind, text, span: self.span(start, end), spaced: self.spaced, never_expands: false };
        (self.at, self.spaced, self.starts_line) = (end, false, false);
        token
    }

    /// The next token or comment opener, and its length in the file. If it may contain a splice, also gives its
    /// spelling with the splices removed.
    #[inline(always)]
    fn lexeme(&self) -> Scanned {
        let rest = &self.text[self.at..];
        if let Some(scanned) = self.own_token.and_then(|scan| scan(rest)) {
            return scanned;
        }
        let (lexeme, length) = scan(rest);
        if rest.as_bytes().get(length) == Some(&b'\\') || matches!(lexeme, Lexeme::Token(TokenKind::Stray)) {
            return lexeme_across_splices(rest);
        }
        (lexeme, length, None)
    }
}

/// Scans a token that may contain splices. It copies the start of `text` without them, and doubles the length of that
/// copy until the token ends inside it.
#[cold]
fn lexeme_across_splices(text: &str) -> Scanned {
    /// How far past a token's end [`scan`] may look.
    const LOOKAHEAD: usize = 4;
    let mut prefix_length = 16;
    loop {
        let mut spelling: String = unspliced(text).map(|(_, c)| c).take(prefix_length).collect();
        let (lexeme, length) = scan(&spelling);
        if length + LOOKAHEAD <= spelling.len() || unspliced(text).nth(prefix_length).is_none() {
            spelling.truncate(length);
            let last = unspliced(text).take(spelling.chars().count()).last();
            return (lexeme, last.map_or(length, |(at, c)| at + c.len_utf8()), Some(spelling));
        }
        prefix_length *= 2;
    }
}

/// The characters of `text` that are not part of a splice, with their offsets.
fn unspliced(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while let length @ 1.. = splice_length(&text[at..]) {
            at += length;
        }
        let c = text[at..].chars().next()?;
        at += c.len_utf8();
        Some((at - c.len_utf8(), c))
    })
}

/// The length of the backslash and line ending that `text` starts with, or 0. As in clang, spaces may come between.
fn splice_length(text: &str) -> usize {
    let Some(rest) = text.strip_prefix('\\') else { return 0 };
    let rest = rest.trim_start_matches([' ', '\t', '\u{a0}']);
    match rest.as_bytes() {
        [b'\r', b'\n', ..] => text.len() - rest.len() + 2,
        [b'\r' | b'\n', ..] => text.len() - rest.len() + 1,
        _ => 0,
    }
}

fn line_comment_length(body: &str) -> usize {
    let mut at = 0;
    while let Some(offset) = body.as_bytes()[at..].iter().position(|byte| matches!(byte, b'\n' | b'\r' | b'\\')) {
        at += offset;
        if body.as_bytes()[at] != b'\\' {
            return at;
        }
        at += splice_length(&body[at..]).max(1);
    }
    body.len()
}

/// The length includes the closing `*/`. `None` if there is none.
fn block_comment_length(body: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        at += body.as_bytes()[at..].iter().position(|&byte| byte == b'*')? + 1;
        match body.as_bytes().get(at) {
            Some(b'/') => return Some(at + 1),
            Some(b'\\') => {
                if let Some((offset, '/')) = unspliced(&body[at..]).next() {
                    return Some(at + offset + 1);
                }
            }
            _ => {}
        }
    }
}
