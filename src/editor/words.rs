//! A file as it was typed, in any of the languages. Unlike the compiler's tokens, its words include directives and the
//! code that conditions leave out. Every text can be split.

use std::ops::Range;
use std::sync::Arc;

use clscope::compiler::Language;
use clscope::compiler::source::{SourceFile, Span};

/// How far back an open bracket is looked for, in words.
const MAX_LOOK_BACK: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WordKind {
    Name,
    Number,
    Quoted,
    Punctuation,
}

#[derive(Clone)]
pub struct Word {
    pub bytes: Range<usize>,
    pub kind: WordKind,
    /// The index of the `#` that opens its line, if one does.
    pub directive: Option<usize>,
}

pub struct File {
    pub name: String,
    pub text: Arc<str>,
    pub words: Vec<Word>,
    pub comments: Vec<Range<usize>>,
    base: u32,
}

pub fn is_name_part(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}

fn line_length(text: &str) -> usize {
    text.find(['\r', '\n']).unwrap_or(text.len())
}

/// One that is never closed lasts to the end.
fn block_comment_length(text: &str, nests: bool) -> usize {
    let (bytes, mut depth, mut at) = (text.as_bytes(), 1, 2);
    while depth > 0 && at < bytes.len() {
        match bytes[at..] {
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            [b'/', b'*', ..] if nests => (depth, at) = (depth + 1, at + 2),
            _ => at += 1,
        }
    }
    at
}

/// One that is never closed lasts to the end of its line.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            '\r' | '\n' => return at,
            _ if c == quote => return at + 1,
            _ => {}
        }
    }
    text.len()
}

fn raw_string_length(text: &str) -> Option<usize> {
    let open = text.strip_prefix("R\"")?.bytes().take(17).position(|byte| byte == b'(')?;
    let close = format!("){}\"", &text[2..2 + open]);
    Some(text.find(&close).map_or(text.len(), |at| at + close.len()))
}

/// The kind and length of the word that `text` starts with.
fn scan(text: &str, first: char, language: Language) -> (WordKind, usize) {
    let until = |is_part: &dyn Fn(char) -> bool| text.find(|c| !is_part(c)).unwrap_or(text.len());
    let is_cuda = language == Language::Cuda;
    match first {
        'R' if is_cuda && let Some(length) = raw_string_length(text) => (WordKind::Quoted, length),
        '0'..='9' => (WordKind::Number, until(&|c| is_name_part(c) || c == '.' || (c == '\'' && is_cuda))),
        '"' | '\'' => (WordKind::Quoted, quoted_length(text, first)),
        _ if is_name_part(first) => (WordKind::Name, until(&is_name_part)),
        _ => {
            let joined = ["...", "->", "::", "##"].into_iter().find(|joined| text.starts_with(joined));
            (WordKind::Punctuation, joined.map_or(first.len_utf8(), str::len))
        }
    }
}

impl File {
    pub fn new(source: &SourceFile, language: Language) -> Self {
        let (text, mut words, mut comments) = (&*source.text, Vec::new(), Vec::new());
        let (mut at, mut starts_line, mut directive) = (0, true, None);
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            at += match first {
                '\\' if rest[1..].starts_with(['\r', '\n']) => 2 + usize::from(rest[1..].starts_with("\r\n")),
                '\r' | '\n' => {
                    (starts_line, directive) = (true, None);
                    1
                }
                _ if first.is_whitespace() => first.len_utf8(),
                '/' if rest[1..].starts_with(['/', '*']) => {
                    let is_line = rest.starts_with("//");
                    let length = if is_line {
                        line_length(rest)
                    } else {
                        block_comment_length(rest, language == Language::Wgsl)
                    };
                    comments.push(at..at + length);
                    length
                }
                _ => {
                    let (kind, length) = scan(rest, first, language);
                    if std::mem::take(&mut starts_line) && first == '#' {
                        directive = Some(words.len());
                    }
                    words.push(Word { bytes: at..at + length, kind, directive });
                    length
                }
            };
        }
        Self { name: source.name.clone(), text: source.text.clone(), words, comments, base: source.base }
    }

    /// The build options, for example, are not.
    pub fn is_editable(&self) -> bool {
        !self.name.starts_with('<')
    }

    /// Empty for an index that no word has, so that looking around needs no check.
    pub fn at(&self, index: usize) -> &str {
        self.words.get(index).map_or("", |word| &self.text[word.bytes.clone()])
    }

    pub fn before(&self, index: usize, distance: usize) -> &str {
        self.at(index.wrapping_sub(distance))
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.words.get(index).is_some_and(|word| word.kind == WordKind::Name)
    }

    /// The indices of the words that spell `name`.
    pub fn spelling<'s>(&'s self, name: &'s str) -> impl Iterator<Item = usize> + 's {
        (0..self.words.len())
            .filter(move |&index| self.words[index].bytes.len() == name.len() && self.at(index) == name)
    }

    /// The name of the directive that holds a word, such as `define`.
    pub fn directive_of(&self, index: usize) -> Option<&str> {
        Some(self.at(self.words.get(index)?.directive? + 1))
    }

    /// The index after the last word of the directive whose `#` is at `hash`.
    pub fn directive_end(&self, hash: usize) -> usize {
        hash + self.words[hash..].iter().take_while(|word| word.directive == Some(hash)).count()
    }

    /// How many words start before `offset`.
    pub fn words_before(&self, offset: usize) -> usize {
        self.words.partition_point(|word| word.bytes.start < offset)
    }

    /// The word under a cursor. A name that ends there wins over punctuation that starts there.
    pub fn word_at(&self, offset: usize) -> Option<usize> {
        let last = self.words_before(offset + 1).checked_sub(1)?;
        let touches = |index: &usize| self.words.get(*index).is_some_and(|word| offset <= word.bytes.end);
        [last, last.wrapping_sub(1)]
            .into_iter()
            .filter(touches)
            .find(|&it| self.is_name(it))
            .or(Some(last).filter(touches))
    }

    /// Whether what is typed at `offset` would be part of a comment or a literal.
    pub fn is_in_text(&self, offset: usize) -> bool {
        let comment = self.comments[..self.comments.partition_point(|it| it.start < offset)].last();
        let word = self.words[..self.words_before(offset)].last();
        comment.is_some_and(|it| offset < it.end || (offset == it.end && !self.text[it.clone()].ends_with("*/")))
            || word.is_some_and(|word| match word.kind {
                WordKind::Quoted => offset < word.bytes.end,
                kind => kind == WordKind::Number && offset <= word.bytes.end,
            })
    }

    /// The innermost bracket that is open before the word at `index`.
    pub fn open_before(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        (index.saturating_sub(MAX_LOOK_BACK)..index).rev().find(|&at| {
            depth +=
                i32::from(matches!(self.at(at), ")" | "]" | "}")) - i32::from(matches!(self.at(at), "(" | "[" | "{"));
            depth < 0
        })
    }

    /// The `<` of the template arguments that the word at `close` ends.
    pub fn open_angle(&self, close: usize) -> Option<usize> {
        let mut depth = 0;
        let words = (close.saturating_sub(MAX_LOOK_BACK)..=close).rev();
        words.take_while(|&at| !matches!(self.at(at), ";" | "{" | "}")).find(|&at| {
            depth += i32::from(self.at(at) == ">") - i32::from(self.at(at) == "<");
            depth == 0
        })
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span { start: self.base + bytes.start as u32, end: self.base + bytes.end as u32, expansion: 0 }
    }

    /// The offset of a line and a UTF-16 column that count from 1, or the nearest one that the text has.
    pub fn offset_of(&self, line: u32, column: u32) -> usize {
        let mut start = 0;
        for _ in 1..line {
            start += line_length(&self.text[start..]);
            if start == self.text.len() {
                return start;
            }
            start += 1 + usize::from(self.text[start..].starts_with("\r\n"));
        }
        let (text, mut units) = (&self.text[start..start + line_length(&self.text[start..])], 1);
        let reaches = |&(_, c): &(usize, char)| {
            units += c.len_utf16();
            units > column as usize
        };
        start + text.char_indices().find(reaches).map_or(text.len(), |(at, _)| at)
    }
}
