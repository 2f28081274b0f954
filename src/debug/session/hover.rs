//! The expression under a cursor, if its variable is one that the work-item has now.

use clscope::compiler::diagnostic::Place;
use clscope::compiler::ir::debug::{Meaning, Name};
use clscope::compiler::source::Span;

use super::Session;
use crate::source::is_word_letter;
use crate::{Hover, Slice, Where};

/// Where the word that ends `text` starts.
fn word_start(text: &str) -> usize {
    text.trim_end_matches(is_word_letter).len()
}

/// Where the chain of members and indices that ends with the word before `end` starts, as in `a.b[i]->c`.
fn chain_start(line: &str, end: usize) -> Option<usize> {
    let mut start = word_start(&line[..end]);
    while let Some(mut before) = [".", "->", "::"].iter().find_map(|link| line[..start].strip_suffix(link)) {
        while before.ends_with(']') {
            let mut depth = 0;
            let opens = |letter| {
                depth += i32::from(letter == ']') - i32::from(letter == '[');
                depth == 0
            };
            before = &before[..before.rfind(opens)?];
        }
        start = Some(word_start(before)).filter(|&start| start < before.len())?;
    }
    Some(start)
}

impl Session {
    /// The column counts UTF-16 units from 1.
    pub fn expression_at(&self, file: Option<&str>, line: u32, column: u32) -> Option<Hover> {
        let file = self.source.file(file)?;
        let mut lines =
            file.text.split_inclusive('\n').flat_map(|it| it.strip_suffix("\r\n").unwrap_or(it).split('\r'));
        let text = lines.nth(line.checked_sub(1)? as usize)?;
        let mut units = 0;
        let (at, _) = text.char_indices().find(|(_, letter)| {
            units += letter.len_utf16() as u32;
            units >= column
        })?;
        let end = text[at..].find(|letter| !is_word_letter(letter)).map_or(text.len(), |length| at + length);
        let start = chain_start(text, end).filter(|_| end > at && !text[..at].contains("//"))?;
        let offset = text.as_ptr().addr() - file.text.as_ptr().addr();
        let (expression, position) = (&text[start..end], self.source.place(file.span(offset + start..offset + end)));
        let root = expression.split(['.', '[', '-']).next().filter(|it| !it.starts_with(char::is_numeric))?;

        let meant = self.declaration_meant(root, &position);
        let mut stack = self.observation.lanes.of(self.lane()).stack();
        let is_seen = |id: u32| {
            self.source.find(self.source.statement(id).scope, root).map(|it| it.span) == meant.map(|it| it.span)
        };
        let frame = stack.position(is_seen)?;
        self.children(
            expression,
            &Where { work_item: None, frame: Some(frame) },
            Slice { start: None, count: Some(0) },
        )
        .ok()?;
        Some(Hover { expression: expression.to_owned(), position, frame })
    }

    /// What `text` names where it is written. `None` for a built-in or a macro.
    fn declaration_meant(&self, text: &str, at: &Place) -> Option<&Name> {
        let start = |place: &Place| (place.line, place.column);
        let statement =
            self.source.statements_in(&at.file).filter(|it| start(it.1) <= start(at)).max_by_key(|it| start(it.1));
        // It may be declared in that statement, as a loop's variable is, or after it, as a parameter is.
        let is_since = |span: Span| {
            let place = self.source.place(span);
            place.file == at.file
                && start(&place) <= start(at)
                && statement.is_none_or(|it| start(it.1) <= start(&place))
        };
        let variables =
            self.source.info.names.iter().filter(|it| it.text == text && matches!(it.meaning, Meaning::Variable(_)));
        let recent =
            variables.filter(|name| !name.span.is_none() && is_since(name.span)).max_by_key(|name| name.span.start);
        recent.or_else(|| self.source.find(self.source.statement(statement?.0).scope, text))
    }
}
