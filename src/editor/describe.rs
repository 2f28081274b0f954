//! Declarations as text, and the comments that document them.

use clscope::compiler::Language;
use clscope::compiler::survey::{Declaration, Kind};

use crate::structure::is_function;
use crate::unit::{Spot, Unit};
use crate::words::File;

/// How much of a macro's definition or of a comment is shown.
const MAX_SHOWN_CHARACTERS: usize = 1500;

fn shortened(text: &str) -> String {
    text.char_indices()
        .nth(MAX_SHOWN_CHARACTERS)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// Our headers' stand-in for a type that depends on the device.
pub fn in_public_words(text: &str) -> String {
    text.replace("__clscope_mask", "unsigned").replace("__attribute__((computed)) ", "")
}

fn line_ends(text: &str) -> usize {
    text.matches('\n').count().max(text.matches('\r').count())
}

/// A comment's lines, without the signs that mark it.
fn comment_text(comment: &str) -> String {
    let inner = comment.strip_prefix("/*").map_or(comment, |rest| rest.trim_end_matches('/').trim_end_matches('*'));
    let lines =
        inner.lines().map(|line| line.trim().trim_start_matches(['/', '*', '!']).trim_start_matches("< ").trim());
    // A rule of dashes or stars says nothing.
    lines.filter(|line| line.is_empty() || line.contains(char::is_alphanumeric)).collect::<Vec<_>>().join("\n")
}

impl File {
    /// The comments on the lines just above the word at `first`.
    fn comment_above(&self, first: usize) -> String {
        let previous_end = first.checked_sub(1).map(|previous| self.words[previous].bytes.end);
        let (mut next, mut parts) = (self.words[first].bytes.start, Vec::new());
        for comment in self.comments[..self.comments.partition_point(|it| it.start < next)].iter().rev() {
            let is_of_previous =
                previous_end.is_some_and(|end| comment.start < end || line_ends(&self.text[end..comment.start]) == 0);
            if is_of_previous || line_ends(&self.text[comment.end..next]) > 1 {
                break;
            }
            parts.insert(0, comment_text(&self.text[comment.clone()]));
            next = comment.start;
        }
        parts.join("\n")
    }

    /// The comment that ends the line of the word at `name`.
    fn comment_beside(&self, name: usize) -> Option<String> {
        let end = self.words[name].bytes.end;
        let comment = self.comments.get(self.comments.partition_point(|it| it.start < end))?;
        let mut between = self.text[end..comment.start].chars().take(MAX_SHOWN_CHARACTERS);
        let is_near = comment.start - end < MAX_SHOWN_CHARACTERS && between.all(|c| !matches!(c, '\r' | '\n' | '{'));
        is_near.then(|| comment_text(&self.text[comment.clone()]))
    }
}

impl Unit {
    /// A declaration on one line. One that the checker gave no text is shown by its own tokens.
    pub fn head(&self, declaration: &Declaration) -> String {
        let Some(name) = self.structure.token_of(declaration.span).filter(|_| declaration.text.is_empty()) else {
            return if declaration.text.is_empty() { declaration.name.clone() } else { declaration.text.clone() };
        };
        let extent = self.structure.extent(name, declaration.kind);
        let is_whole = is_function(declaration.kind) || self.language == Language::Wgsl;
        let ends = |&at: &usize| match self.structure.at(at) {
            ";" | "{" | "=" => {
                !is_function(declaration.kind) || self.structure.parent(at) == self.structure.parent(name)
            }
            "(" | ":" => !is_whole,
            _ => false,
        };
        let end = (name..=extent.last).find(ends).unwrap_or(extent.last + 1);
        let first = if extent.body.is_some_and(|body| body < name) { name } else { extent.first };
        in_public_words(&self.structure.text(first..end))
    }

    /// As [`Unit::head`], with a constant's value. A macro is shown as it was typed.
    pub fn summary(&self, index: usize) -> String {
        match (self.kind(index), self.declared[index].spot) {
            (Kind::Macro, Some(spot)) => self.macro_text(spot),
            _ => self.with_value(&self.declared[index].declaration),
        }
    }

    pub fn with_value(&self, declaration: &Declaration) -> String {
        let head = self.head(declaration);
        declaration.value.as_ref().map_or_else(|| head.clone(), |value| format!("{head} = {value}"))
    }

    fn macro_text(&self, Spot { file, word }: Spot) -> String {
        let file = &self.files[file];
        let text = &file.text[file.words[word].bytes.start..file.words[file.directive_end(word - 2) - 1].bytes.end];
        format!("#define {}", shortened(text).replace("\r\n", "\n"))
    }

    /// The user's comment on this declaration, or else on another of the same thing.
    pub fn documentation(&self, index: usize) -> String {
        let others = self.group_of(index).filter(|_| self.kind(index) != Kind::Macro).take(8);
        let mut comments = [index].into_iter().chain(others).filter_map(|it| self.comment_of(it));
        comments.find(|comment| !comment.trim().is_empty()).map_or(String::new(), |comment| shortened(comment.trim()))
    }

    fn comment_of(&self, index: usize) -> Option<String> {
        let (spot, kind) = (self.declared[index].spot?, self.kind(index));
        let file = &self.files[spot.file];
        let first = match self.declared[index].token {
            Some(name) => {
                let start = self.sources.origin(self.structure.tokens[self.structure.extent(name, kind).first].span);
                self.offset_of(start).filter(|&(own, _)| own == spot.file).map(|(_, start)| file.words_before(start))?
            }
            None => (kind == Kind::Macro).then(|| spot.word - 2)?,
        };
        // A comment above a line belongs to what starts that line.
        let starts_line = first == 0
            || line_ends(&file.text[file.words[first - 1].bytes.end..file.words.get(first)?.bytes.start]) > 0;
        let is_own_line = starts_line || kind != Kind::Parameter;
        let above = if starts_line { file.comment_above(first) } else { String::new() };
        if above.trim().is_empty() { file.comment_beside(spot.word).filter(|_| is_own_line) } else { Some(above) }
    }
}
