//! Splits WGSL into tokens, and tells the `<` and `>` of template lists from comparisons and shifts.

use unicode_ident::{is_xid_continue, is_xid_start};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier, a keyword or `_`.
    Word,
    /// Anything that starts as a number does, with the letters that follow.
    Number,
    Symbol,
    TemplateStart,
    TemplateEnd,
    /// A character that WGSL does not have.
    Stray,
    /// The `/*` of a comment that never ends.
    OpenComment,
    End,
}

/// Its offsets are of bytes in the text.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

pub(super) const LINE_BREAKS: [char; 7] = ['\n', '\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{200e}' | '\u{200f}') || LINE_BREAKS.contains(&c)
}

/// The tokens of `text`, of which the last is [`TokenKind::End`]. It stops early once it has more than `most`.
pub fn tokens(text: &str, most: usize) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut templates = Templates::default();
    let mut rest = text;
    while tokens.len() <= most {
        rest = rest.trim_start_matches(is_blank);
        let start = (text.len() - rest.len()) as u32;
        let Some(first) = rest.chars().next() else { break };
        let (kind, length) = match rest.as_bytes() {
            [b'/', b'/' | b'*', ..] => match comment_length(rest) {
                Some(length) => {
                    // Not even a comment may hold a NUL.
                    rest = &rest[rest[..length].find('\0').unwrap_or(length)..];
                    continue;
                }
                None => {
                    tokens.push(Token { kind: TokenKind::OpenComment, start, end: start + 2 });
                    break;
                }
            },
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(rest.as_bytes())),
            [b'>', ..] if templates.close(&mut tokens) => (TokenKind::TemplateEnd, 1),
            _ if first == '_' || is_xid_start(first) => {
                (TokenKind::Word, rest.find(|c| !is_xid_continue(c)).unwrap_or(rest.len()))
            }
            bytes => match symbol_length(bytes) {
                0 => (TokenKind::Stray, first.len_utf8()),
                length => {
                    templates.see(&rest[..length], &tokens);
                    (TokenKind::Symbol, length)
                }
            },
        };
        tokens.push(Token { kind, start, end: start + length as u32 });
        rest = &rest[length..];
    }
    let end = tokens.last().map_or(0, |last| last.end);
    tokens.push(Token { kind: TokenKind::End, start: end, end });
    tokens
}

/// Block comments nest. `None` if one does not end.
pub(super) fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(LINE_BREAKS).unwrap_or(text.len()));
    }
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match text.as_bytes()[at..] {
            [] => return None,
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

fn number_length(bytes: &[u8]) -> usize {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let continues = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'),
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

fn symbol_length(bytes: &[u8]) -> usize {
    match *bytes {
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'-', b'>', ..] => 2,
        [first, b'=', ..] if b"+-*/%&|^<>=!".contains(&first) => 2,
        [first, second, ..] if first == second && b"+-&|<>".contains(&first) => 2,
        [first, ..] => b"+-*/%&|^<>=!~()[]{},.:;@".contains(&first).into(),
        [] => 0,
    }
}

/// The specification's "template list discovery": a `<` after a word starts a list if a `>` follows within the same
/// brackets, before anything that no list can hold.
#[derive(Default)]
struct Templates {
    /// The index of each `<` that may yet start a list, with the brackets that were open there.
    pending: Vec<(usize, u32)>,
    depth: u32,
}

impl Templates {
    fn see(&mut self, symbol: &str, before: &[Token]) {
        match symbol {
            "<" if before.last().is_some_and(|last| last.kind == TokenKind::Word) => {
                self.pending.push((before.len(), self.depth));
            }
            "(" | "[" => self.depth += 1,
            ")" | "]" | "&&" | "||" => {
                while self.pending.pop_if(|(_, depth)| *depth >= self.depth).is_some() {}
                self.depth = self.depth.saturating_sub(u32::from(symbol.len() == 1));
            }
            "==" | "!=" | "<=" | ">=" => {}
            _ if symbol.ends_with(['=', ';', '{', ':']) => {
                self.pending.clear();
                self.depth = 0;
            }
            _ => {}
        }
    }

    /// Whether a `>` here ends a list.
    fn close(&mut self, tokens: &mut [Token]) -> bool {
        let start = self.pending.pop_if(|(_, depth)| *depth == self.depth);
        start.map(|(index, _)| tokens[index].kind = TokenKind::TemplateStart).is_some()
    }
}
