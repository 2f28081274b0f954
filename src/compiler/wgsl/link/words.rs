//! Splits a dialect of WGSL into words, which is all that linking needs: the parser sees only the linked text.

use std::ops::Range;
use std::sync::Arc;

use crate::rewrite::Rewrite;
use crate::source::{SourceFile, Span};
use crate::wgsl::lexer::{LINE_BREAKS, comment_length};

/// The words of one file. An index past the last word gives an empty one, so that looking ahead needs no check.
pub struct Words {
    pub text: Arc<str>,
    base: u32,
    ranges: Vec<Range<u32>>,
    /// For each word, the index of the word after it, or after its closing bracket if it opens one.
    next: Vec<u32>,
    /// The first bracket that has no partner.
    pub unbalanced: Option<usize>,
}

impl Words {
    pub fn of(file: &SourceFile) -> Self {
        Self::new(file, split(&file.text).map(|range| range.start as u32..range.end as u32).collect())
    }

    pub fn new(file: &SourceFile, ranges: Vec<Range<u32>>) -> Self {
        let next = (1..=ranges.len() as u32).collect();
        let mut words = Self { text: file.text.clone(), base: file.base, ranges, next, unbalanced: None };
        let mut open = Vec::new();
        for at in 0..words.count() {
            match words.at(at) {
                "(" => open.push((at, ")")),
                "[" => open.push((at, "]")),
                "{" => open.push((at, "}")),
                closer @ (")" | "]" | "}") => match open.pop_if(|(_, wanted)| *wanted == closer) {
                    Some((opener, _)) => words.next[opener] = at as u32 + 1,
                    None => words.unbalanced = words.unbalanced.or(Some(open.last().map_or(at, |(opener, _)| *opener))),
                },
                _ => {}
            }
        }
        words.unbalanced = words.unbalanced.or(open.last().map(|(opener, _)| *opener));
        words
    }

    pub fn count(&self) -> usize {
        self.ranges.len()
    }

    pub fn at(&self, index: usize) -> &str {
        &self.text[self.start(index)..self.end(index)]
    }

    pub fn before(&self, index: usize) -> &str {
        self.at(index.wrapping_sub(1))
    }

    pub fn start(&self, index: usize) -> usize {
        self.ranges.get(index).map_or(self.text.len(), |range| range.start as usize)
    }

    pub fn end(&self, index: usize) -> usize {
        self.ranges.get(index).map_or(self.text.len(), |range| range.end as usize)
    }

    /// The bytes of a range of words, which is not empty.
    pub fn bytes(&self, words: Range<usize>) -> Range<usize> {
        self.start(words.start)..self.end(words.end - 1)
    }

    pub fn span_of_bytes(&self, bytes: Range<usize>) -> Span {
        Span { start: self.base + bytes.start as u32, end: self.base + bytes.end as u32, expansion: 0 }
    }

    pub fn span(&self, words: Range<usize>) -> Span {
        self.span_of_bytes(self.bytes(words))
    }

    /// The index after this word, or after all that it encloses.
    pub fn skip(&self, index: usize) -> usize {
        self.next.get(index).map_or(index + 1, |&next| next as usize)
    }

    /// The first word from `index` on that is one of `wanted` or closes a bracket, outside any that open on the way.
    pub fn find(&self, mut index: usize, wanted: &[&str]) -> usize {
        while !matches!(self.at(index), "" | ")" | "]" | "}") && !wanted.contains(&self.at(index)) {
            index = self.skip(index);
        }
        index
    }

    /// The index after the attribute whose `@` is at `index`.
    pub fn skip_attribute(&self, index: usize) -> usize {
        let takes_arguments = self.at(index + 2) == "(" && self.at(index + 1) != "else";
        if takes_arguments { self.skip(index + 2) } else { index + 2 }
    }

    pub fn skip_attributes(&self, mut index: usize) -> usize {
        while self.at(index) == "@" {
            index = self.skip_attribute(index);
        }
        index
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.at(index).starts_with(|c: char| is_word(c) && !c.is_ascii_digit())
    }

    /// Whether nothing lies between this word and the one before.
    pub fn is_attached(&self, index: usize) -> bool {
        index > 0 && self.end(index - 1) == self.start(index)
    }

    pub fn starts_line(&self, index: usize) -> bool {
        index == 0 || self.text[self.end(index - 1)..self.start(index)].contains(LINE_BREAKS)
    }
}

/// The bytes of each name, number, quoted path, `::` and other character, outside comments.
pub fn split(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = text[position..].trim_start_matches(is_blank);
            let (start, first) = (text.len() - rest.len(), rest.chars().next()?);
            let comment = (rest.starts_with("//") || rest.starts_with("/*")).then(|| comment_length(rest)).flatten();
            let length = comment.unwrap_or_else(|| match first {
                '0'..='9' => rest.find(|c| !is_word(c) && c != '.').unwrap_or(rest.len()),
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                '"' => rest[1..].find(['"', '\n']).map_or(1, |end| end + 2),
                ':' if rest.starts_with("::") => 2,
                // A comment that is never closed.
                '/' if rest.starts_with("/*") => rest.len(),
                _ => first.len_utf8(),
            });
            position = start + length;
            if comment.is_none() {
                return Some(start..position);
            }
        }
    })
}

/// The parser judges which characters beyond ASCII a name may have.
pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || is_blank(c))
}

/// WGSL counts the left-to-right and right-to-left marks as white space.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}')
}

impl Rewrite {
    pub fn copy_bytes(&mut self, words: &Words, bytes: Range<usize>) {
        self.copy(&words.text[bytes.clone()], words.span_of_bytes(bytes));
    }

    /// Copies `bytes`, but for `edits`, which lie within them in order.
    pub fn copy_edited(&mut self, words: &Words, bytes: Range<usize>, edits: &[(Range<usize>, &str)]) {
        let mut done = bytes.start;
        for (replaced, text) in edits {
            self.copy_bytes(words, done..replaced.start);
            self.replace(text, words.span_of_bytes(replaced.clone()));
            done = replaced.end;
        }
        self.copy_bytes(words, done..bytes.end);
    }
}
