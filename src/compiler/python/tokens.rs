//! Python's tokens, and the characters that a string literal stands for. Any text has tokens.

use std::ops::Range;

use crate::rewrite::Rewrite;
use crate::source::SourceFile;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Name,
    Number,
    Operator,
    String(Literal),
    /// The start of a statement's line, whose bytes are its indentation.
    Line,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    /// The bytes between the quotes.
    pub inside: Range<usize>,
    pub is_raw: bool,
    pub is_formatted: bool,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub bytes: Range<usize>,
}

pub fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn scan(text: &str, bytes: Range<usize>) -> Vec<Token> {
    let (text, mut tokens, mut brackets) = (&text[..bytes.end], Vec::new(), 0_usize);
    let (mut at, mut line_start) = (bytes.start, Some(bytes.start));
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let word = rest.find(|c| !is_in_name(c)).unwrap_or(rest.len());
        let (kind, length) = match first {
            '\n' | '\r' => {
                line_start = (brackets == 0).then_some(at + 1);
                (None, 1)
            }
            // A notebook's commands and magics are no Python.
            '#' | '!' | '%' if first == '#' || line_start.is_some() => {
                (None, rest.find(['\n', '\r']).unwrap_or(rest.len()))
            }
            '\\' => (None, 1 + line_end_length(&rest[1..])),
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ if let Some((literal, end)) = literal(text, at, word) => (Some(Kind::String(literal)), end - at),
            _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) => {
                (Some(Kind::Number), number_length(rest))
            }
            _ if word > 0 => (Some(Kind::Name), word),
            _ => (Some(Kind::Operator), operator_length(rest).max(first.len_utf8())),
        };
        if let Some(kind) = kind {
            tokens.extend(line_start.take().map(|start| Token { kind: Kind::Line, bytes: start..at }));
            tokens.push(Token { kind, bytes: at..at + length });
            brackets = (brackets + usize::from("([{".contains(first))).saturating_sub(")]}".contains(first).into());
        }
        at += length;
    }
    tokens
}

fn line_end_length(text: &str) -> usize {
    usize::from(text.starts_with(['\n', '\r'])) + usize::from(text.starts_with("\r\n"))
}

fn number_length(text: &str) -> usize {
    let goes_on = |(before, c): (u8, u8)| match c {
        b'+' | b'-' => before.eq_ignore_ascii_case(&b'e') && !text.starts_with("0x"),
        _ => c.is_ascii_alphanumeric() || c == b'_' || c == b'.',
    };
    1 + text.bytes().zip(text.bytes().skip(1)).take_while(|&pair| goes_on(pair)).count()
}

fn operator_length(text: &str) -> usize {
    let stem = if ["**", "//", "<<", ">>"].iter().any(|pair| text.starts_with(pair)) { 2 } else { 1 };
    stem + usize::from(text.starts_with(|c| "+-*/%&|^<>=!:".contains(c)) && text[stem..].starts_with('='))
}

/// The literal that starts at `at` with a prefix of this length, and where it ends.
fn literal(text: &str, at: usize, prefix: usize) -> Option<(Literal, usize)> {
    let (prefix, rest) = text[at..].split_at(prefix);
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote))?;
    if prefix.len() > 2 || prefix.contains(|c| !"rbfuRBFU".contains(c)) {
        return None;
    }
    let (bytes, start) = (text.as_bytes(), at + prefix.len() + quote.len());
    let mut end = start;
    let closer = loop {
        match bytes[end.min(bytes.len())..] {
            [] => break 0,
            [b'\\', ..] => end += 1 + line_end_length(&text[end + 1..]).max(1),
            [b'\n' | b'\r', ..] if quote.len() == 1 => break 0,
            _ if bytes[end..].starts_with(quote.as_bytes()) => break quote.len(),
            _ => end += 1,
        }
    };
    let (inside, has) = (start..end.min(bytes.len()), |letters: [char; 2]| prefix.contains(letters));
    let end = inside.end + closer;
    Some((Literal { inside, is_raw: has(['r', 'R']), is_formatted: has(['f', 'F']) }, end))
}

/// Writes the characters that these bytes of a literal stand for.
pub fn unescape(file: &SourceFile, bytes: Range<usize>, is_raw: bool, text: &mut Rewrite) {
    let mut at = bytes.start;
    while let Some(slash) = file.text[at..bytes.end].find('\\').filter(|_| !is_raw).map(|length| at + length) {
        text.copy(&file.text[at..slash], file.span(at..slash));
        let rest = &file.text[slash + 1..bytes.end];
        let coded = |digits: Range<usize>, radix| {
            let code = u32::from_str_radix(rest.get(digits.clone())?, radix).ok()?;
            Some((Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)), digits.end))
        };
        let escape = match rest.chars().next() {
            Some('\n' | '\r') => Some((None, line_end_length(rest))),
            Some('x') => coded(1..3, 16),
            Some('u') => coded(1..5, 16),
            Some('U') => coded(1..9, 16),
            Some('0'..='7') => coded(0..rest.bytes().take(3).take_while(|it| matches!(it, b'0'..=b'7')).count(), 8),
            letter => letter
                .and_then(|it| "abfnrtv\\'\"".find(it))
                .map(|at| ("\x07\x08\x0c\n\r\t\x0b\\'\"".chars().nth(at), 1)),
        };
        // Python keeps the backslash of what is no escape.
        let (character, length) = escape.unwrap_or((Some('\\'), 0));
        at = slash + 1 + length;
        text.replace(&String::from_iter(character), file.span(slash..at));
    }
    text.copy(&file.text[at..bytes.end], file.span(at..bytes.end));
}
