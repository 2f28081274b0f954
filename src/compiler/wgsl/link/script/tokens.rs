//! Splits JavaScript or TypeScript into tokens, well enough to find its strings and constants.
//!
//! A template literal is written as brackets around its parts, so that one can skip it as a whole: `` `a${b}c` `` gives
//! the opening backtick, the text `a`, `{`, `b`, `}`, the text `c` and the closing backtick.

use std::ops::Range;

use super::super::words::is_word;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    /// With its quotes.
    String,
    TemplateStart,
    TemplateText,
    TemplateEnd,
    /// An operator or a bracket.
    Sign,
    /// A regular expression.
    Other,
}

pub struct Token {
    pub kind: Kind,
    pub bytes: Range<usize>,
    /// The index of the token after it, or after its closing bracket if it opens one.
    pub next: usize,
    /// The index of the bracket that encloses it, or that it closes.
    pub parent: Option<usize>,
}

/// Longest first.
const SIGNS: [&str; 22] = [
    "===", "!==", ">>>", "...", "**=", "<<=", ">>=", "=>", "==", "!=", "<=", ">=", "<<", ">>", "**", "&&", "||", "??",
    "++", "--", "?.", "</",
];
/// After these, a slash starts a regular expression.
const KEYWORDS_BEFORE_VALUES: [&str; 9] = ["from", "return", "typeof", "case", "in", "of", "else", "yield", "await"];

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    tokens: Vec<Token>,
    open: Vec<usize>,
    /// No regular expression starts before this offset: one that seemed to has been found not to end on its line.
    plain_until: usize,
}

/// Appends the tokens of `text[bytes]`.
pub fn scan(text: &str, bytes: Range<usize>, tokens: Vec<Token>) -> Vec<Token> {
    let mut scanner = Scanner { text: &text[..bytes.end], at: bytes.start, tokens, open: Vec::new(), plain_until: 0 };
    while scanner.at < bytes.end {
        match scanner.open.last() {
            Some(&opener) if scanner.tokens[opener].kind == Kind::TemplateStart => scanner.template_text(),
            _ => scanner.code(),
        }
    }
    scanner.tokens
}

/// The offset of the first of `ends` in `text` that no backslash escapes.
fn find_unescaped(text: &str, ends: &[&str]) -> Option<usize> {
    let mut at = 0;
    while let Some(rest) = text.as_bytes().get(at..).filter(|rest| !rest.is_empty()) {
        if ends.iter().any(|end| rest.starts_with(end.as_bytes())) {
            return Some(at);
        }
        at += match rest {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    None
}

impl Scanner<'_> {
    fn push(&mut self, kind: Kind, length: usize) {
        let (bytes, next) = (self.at..self.at + length, self.tokens.len() + 1);
        self.at = bytes.end;
        self.tokens.push(Token { kind, bytes, next, parent: self.open.last().copied() });
    }

    fn open(&mut self, kind: Kind) {
        self.push(kind, 1);
        self.open.push(self.tokens.len() - 1);
    }

    fn close(&mut self, kind: Kind) {
        self.push(kind, 1);
        if let Some(opener) = self.open.pop() {
            self.tokens[opener].next = self.tokens.len();
        }
    }

    fn template_text(&mut self) {
        let rest = &self.text[self.at..];
        let length = find_unescaped(rest, &["`", "${"]).unwrap_or(rest.len());
        self.push(Kind::TemplateText, length);
        if rest[length..].starts_with('`') {
            self.close(Kind::TemplateEnd);
        } else if length < rest.len() {
            self.at += 1;
            self.open(Kind::Sign);
        }
    }

    fn code(&mut self) {
        let rest = &self.text[self.at..];
        let Some(first) = rest.chars().next() else { return };
        let word_length = || rest.find(|c| !is_word(c) && c != '$').unwrap_or(rest.len());
        match first {
            _ if first.is_whitespace() || matches!(first, '\u{200e}' | '\u{200f}') => self.at += first.len_utf8(),
            '/' if rest.starts_with("//") => self.at += rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => self.at += rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            '/' if let Some(length) = self.regex_length() => self.push(Kind::Other, length),
            '`' => self.open(Kind::TemplateStart),
            // An apostrophe in the text of JSX opens no string.
            '\'' if self.text[..self.at].ends_with(is_word) && self.follows_value() => self.push(Kind::Other, 1),
            '"' | '\'' => match find_unescaped(&rest[1..], &[&rest[..1], "\n"]) {
                Some(end) if !rest[1 + end..].starts_with('\n') => self.push(Kind::String, end + 2),
                end => self.push(Kind::Other, end.map_or(rest.len(), |end| end + 1)),
            },
            '0'..='9' => self.push(Kind::Number, number_length(rest)),
            '.' if rest[1..].starts_with(|c: char| c.is_ascii_digit()) => self.push(Kind::Number, number_length(rest)),
            _ if is_word(first) || first == '$' => self.push(Kind::Name, word_length()),
            '(' | '[' | '{' => self.open(Kind::Sign),
            ')' | ']' | '}' => self.close(Kind::Sign),
            _ => {
                let assigns = "+-*/%&|^".contains(first) && rest[1..].starts_with('=');
                let length = SIGNS.iter().find(|sign| rest.starts_with(**sign)).map(|sign| sign.len());
                self.push(Kind::Sign, length.unwrap_or(1 + usize::from(assigns)));
            }
        }
    }

    fn follows_value(&self) -> bool {
        self.tokens.last().is_some_and(|last| match (last.kind, &self.text[last.bytes.clone()]) {
            (Kind::Name, word) => !KEYWORDS_BEFORE_VALUES.contains(&word),
            (Kind::Sign, sign) => matches!(sign, ")" | "]" | "}" | "++" | "--"),
            _ => true,
        })
    }

    /// A slash divides if it follows a value.
    fn regex_length(&mut self) -> Option<usize> {
        if self.follows_value() || self.at < self.plain_until {
            return None;
        }
        let (rest, mut at, mut is_in_class) = (&self.text[self.at..], 1, false);
        loop {
            at += find_unescaped(&rest[at..], &["/", "[", "]", "\n"]).unwrap_or(rest.len() - at);
            match rest.as_bytes().get(at) {
                Some(b'/') if !is_in_class => return Some(at + 1),
                Some(b'/') => {}
                Some(&bracket @ (b'[' | b']')) => is_in_class = bracket == b'[',
                _ => {
                    self.plain_until = self.at + at;
                    return None;
                }
            }
            at += 1;
        }
    }
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_exponent_sign =
        |at: usize| matches!(bytes[at - 1..=at], [b'e' | b'E', b'+' | b'-']) && !text.starts_with("0x");
    let continues =
        |at: usize| bytes[at].is_ascii_alphanumeric() || matches!(bytes[at], b'_' | b'.') || is_exponent_sign(at);
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}
