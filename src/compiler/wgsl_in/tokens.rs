//! Enough of WGSL's lexer to look at a shader before naga does.

use std::ops::Range;

/// Words, numbers and single other characters, outside comments.
pub fn tokens(source: &str) -> impl Iterator<Item = Range<usize>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = source[position..].trim_start();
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

/// Block comments nest.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find(['\n', '\r']).unwrap_or(text.len()));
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
