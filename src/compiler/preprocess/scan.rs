//! Recognises one preprocessing token (C99 6.4), in text that has no line splices.

use super::token::{Punct, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lexeme {
    Token(TokenKind),
    /// Just the `//`, without the comment's text.
    LineComment,
    /// Just the `/*`.
    BlockComment,
}

/// The token or comment opener at the start of `text`, and its length in bytes. `text` must not be empty or start with
/// white space.
#[inline]
pub fn scan(text: &str) -> (Lexeme, usize) {
    let bytes = text.as_bytes();
    let (kind, length) = match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(bytes)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.., ..] => match identifier_length(text) {
            0 => (TokenKind::Stray, text.chars().next().map_or(1, char::len_utf8)),
            length => (TokenKind::Identifier, length),
        },
        [b'"' | b'\'', ..] => quoted(bytes),
        [b'/', b'/', ..] => return (Lexeme::LineComment, 2),
        [b'/', b'*', ..] => return (Lexeme::BlockComment, 2),
        _ => punctuator(bytes).map_or((TokenKind::Stray, 1), |(punct, length)| (TokenKind::Punct(punct), length)),
    };
    (Lexeme::Token(kind), length)
}

const CONTINUES_IDENTIFIER: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 0x80 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

#[inline]
fn identifier_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut length = 0;
    while length < bytes.len() && CONTINUES_IDENTIFIER[usize::from(bytes[length])] {
        length += 1;
    }
    if bytes.get(length).is_none_or(u8::is_ascii) {
        return length;
    }
    text.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$')).unwrap_or(text.len())
}

fn number_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    while let Some(&byte) = bytes.get(length) {
        let is_exponent_sign = matches!(byte, b'+' | b'-') && matches!(bytes[length - 1], b'e' | b'E' | b'p' | b'P');
        if !(CONTINUES_IDENTIFIER[usize::from(byte)] || byte == b'.' || is_exponent_sign) {
            break;
        }
        length += 1;
    }
    length
}

/// A quote that is never closed is a stray token that runs to the end of its line.
fn quoted(bytes: &[u8]) -> (TokenKind, usize) {
    let mut is_escaped = false;
    for (at, &byte) in bytes.iter().enumerate().skip(1) {
        match byte {
            b'\n' | b'\r' => return (TokenKind::Stray, at),
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' if bytes[0] == byte => return (TokenKind::String, at + 1),
            b'\'' if bytes[0] == byte => return (TokenKind::Character, at + 1),
            _ => {}
        }
    }
    (TokenKind::Stray, bytes.len())
}

#[inline]
fn punctuator(bytes: &[u8]) -> Option<(Punct, usize)> {
    use Punct::*;
    let or_assignment = |plain, assignment, length: usize| match bytes.get(length) {
        Some(b'=') => (assignment, length + 1),
        _ => (plain, length),
    };
    Some(match bytes {
        [b'(', ..] => (LParen, 1),
        [b')', ..] => (RParen, 1),
        [b'[', ..] => (LBracket, 1),
        [b']', ..] => (RBracket, 1),
        [b'{', ..] => (LBrace, 1),
        [b'}', ..] => (RBrace, 1),
        [b',', ..] => (Comma, 1),
        [b';', ..] => (Semicolon, 1),
        [b'?', ..] => (Question, 1),
        [b'~', ..] => (Tilde, 1),
        [b'.', b'.', b'.', ..] => (Ellipsis, 3),
        [b'.', ..] => (Dot, 1),
        [b':', b'>', ..] => (RBracket, 2),
        [b':', ..] => (Colon, 1),
        [b'+', b'+', ..] => (PlusPlus, 2),
        [b'+', ..] => or_assignment(Plus, PlusEq, 1),
        [b'-', b'-', ..] => (MinusMinus, 2),
        [b'-', b'>', ..] => (Arrow, 2),
        [b'-', ..] => or_assignment(Minus, MinusEq, 1),
        [b'*', ..] => or_assignment(Star, StarEq, 1),
        [b'/', ..] => or_assignment(Slash, SlashEq, 1),
        [b'%', b':', b'%', b':', ..] => (HashHash, 4),
        [b'%', b':', ..] => (Hash, 2),
        [b'%', b'>', ..] => (RBrace, 2),
        [b'%', ..] => or_assignment(Percent, PercentEq, 1),
        [b'&', b'&', ..] => (AmpAmp, 2),
        [b'&', ..] => or_assignment(Amp, AmpEq, 1),
        [b'|', b'|', ..] => (PipePipe, 2),
        [b'|', ..] => or_assignment(Pipe, PipeEq, 1),
        [b'^', ..] => or_assignment(Caret, CaretEq, 1),
        [b'!', ..] => or_assignment(Bang, BangEq, 1),
        [b'=', ..] => or_assignment(Eq, EqEq, 1),
        [b'<', b'<', ..] => or_assignment(Shl, ShlEq, 2),
        [b'<', b':', ..] => (LBracket, 2),
        [b'<', b'%', ..] => (LBrace, 2),
        [b'<', ..] => or_assignment(Less, LessEq, 1),
        [b'>', b'>', ..] => or_assignment(Shr, ShrEq, 2),
        [b'>', ..] => or_assignment(Greater, GreaterEq, 1),
        [b'#', b'#', ..] => (HashHash, 2),
        [b'#', ..] => (Hash, 1),
        _ => return None,
    })
}
