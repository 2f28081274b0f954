//! Fills in the placeholders that hosts replace as text: `{NAME}`, `{{NAME}}`, `${NAME}`, and naga_oil's `#{NAME}` and
//! `#NAME`. None of these is valid WGSL, so no valid shader is changed.

use rustc_hash::FxHashSet;

use super::words::Words;
use super::{Linker, Values};
use crate::embedded::no_value;
use crate::rewrite::Rewrite;

/// The name in the placeholder that starts at word `start`, and the index after it.
pub fn at(words: &Words, start: usize) -> Option<(&str, usize)> {
    let word = |offset: usize| words.at(start + offset);
    let (name, length) = match word(0) {
        "#" | "$" if word(1) == "{" && word(3) == "}" => (2, 4),
        "#" if !matches!(word(1), "import" | "define_import_path") && words.is_attached(start + 1) => (1, 2),
        // An import may list one name in braces.
        "{" if matches!(words.before(start), "::" | "import") => return None,
        "{" if [word(1), word(3), word(4)] == ["{", "}", "}"] && words.is_attached(start + 1) => (2, 5),
        "{" if word(2) == "}" && words.is_attached(start + 1) && words.is_attached(start + 2) => (1, 3),
        _ => return None,
    };
    // `{break}` only lacks its semicolon.
    let is_statement = matches!(word(name), "break" | "continue" | "return" | "discard");
    (words.is_name(start + name) && !is_statement).then(|| (word(name), start + length))
}

impl Linker<'_> {
    pub(super) fn fill_placeholders(&mut self, file: usize, values: &Values) -> Option<usize> {
        let words = Words::of(&self.sources.files()[file]);
        let (mut edits, mut missing, mut index) = (Vec::new(), FxHashSet::default(), 0);
        while index < words.count() {
            let Some((name, end)) = at(&words, index) else {
                index += 1;
                continue;
            };
            match values.get(name) {
                Some(value) => edits.push((words.bytes(index..end), value.as_str())),
                None if missing.insert(name) => self.diagnostics.push(no_value(name, words.span(index..end))),
                None => {}
            }
            index = end;
        }
        if !missing.is_empty() {
            return None;
        }
        self.edit(file, &words, &edits)
    }

    /// The file with `edits` made. With none, it is the file itself.
    pub(super) fn edit(
        &mut self,
        file: usize,
        words: &Words,
        edits: &[(std::ops::Range<usize>, &str)],
    ) -> Option<usize> {
        if edits.is_empty() {
            return Some(file);
        }
        let mut text = Rewrite::default();
        text.copy_edited(words, 0..words.text.len(), edits);
        self.add(text, file)
    }
}
