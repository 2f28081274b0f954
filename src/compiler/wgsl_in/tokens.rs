//! Enough of WGSL's lexer to look at a shader before naga does.

use std::ops::Range;

/// What ends a `//` comment in WGSL.
const LINE_BREAKS: [char; 7] = ['\n', '\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// Words, numbers and single other characters, outside comments.
pub fn tokens(source: &str) -> impl Iterator<Item = Range<usize>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = source[position..].trim_start_matches(is_blank);
            let (start, first) = (source.len() - rest.len(), rest.chars().next()?);
            let comment = comment_length(rest);
            let length = comment.unwrap_or_else(|| match first {
                '0'..='9' => rest.find(|c| !is_word(c) && c != '.').unwrap_or(rest.len()),
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            });
            position = start + length;
            if comment.is_none() {
                return Some(start..position);
            }
        }
    })
}

/// WGSL counts the left-to-right and right-to-left marks as white space.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}')
}

/// The length of the comment that `text` starts with, if any. Block comments nest.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(LINE_BREAKS).unwrap_or(text.len()));
    }
    text.strip_prefix("/*")?;
    let (bytes, mut depth, mut at) = (text.as_bytes(), 1, 2);
    while depth > 0 && at < bytes.len() {
        (depth, at) = match bytes[at..] {
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}
