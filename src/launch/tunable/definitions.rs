//! Finds where a text gives values to names: macros, constants, overrides and template parameters.
//!
//! It reads words and not syntax, so it serves every language, and a source that compiles only once it has the values.

use std::ops::Range;

use super::syntax::is_word_letter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind<'a> {
    /// A `#define` that no condition surrounds.
    Macro,
    /// One under a condition about something else.
    ConditionalMacro,
    /// One under `#ifndef` of its own name, so that `-D` replaces it.
    DefaultMacro,
    Constant,
    Override,
    /// With its position, and the text of the declaration that the template is for.
    TemplateParameter(usize, &'a str),
}

#[derive(Clone, Debug)]
pub struct Definition<'a> {
    pub name: &'a str,
    pub kind: Kind<'a>,
    /// Where its value is in the text. Empty if it has none.
    pub place: Range<usize>,
    pub value: &'a str,
}

impl<'a> Definition<'a> {
    /// Its value as digits and a suffix, if it is one decimal number such as `16u` or `(0.5f)`.
    pub fn literal(&self) -> Option<(&'a str, &'a str)> {
        let text = self.value.trim_matches(['(', ')', ' ']);
        let digits = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
        let is_number = !digits.is_empty() && digits.chars().all(|letter| letter.is_ascii_digit() || letter == '.');
        is_number.then(|| (digits, &text[digits.len()..]))
    }
}

/// A word, a number, a quoted text or one other character.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub start: usize,
    is_first_on_line: bool,
}

/// Leaves out comments and blank space.
pub fn words(text: &str) -> Vec<Word<'_>> {
    let (mut words, mut start, mut is_first_on_line) = (Vec::new(), 0, true);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let line_end = || rest.find(['\n', '\r']).unwrap_or(rest.len());
        let (length, is_kept) = match first {
            '/' if rest.starts_with("//") => (line_end(), false),
            '/' if rest.starts_with("/*") => (rest[2..].find("*/").map_or(rest.len(), |at| at + 4), false),
            '\\' if rest.starts_with("\\\r\n") => (3, false),
            '\\' if rest.starts_with("\\\n") => (2, false),
            '"' => {
                (rest[1..].find(['"', '\n']).filter(|at| rest[at + 1..].starts_with('"')).map_or(1, |at| at + 2), true)
            }
            _ if is_word_letter(first) => {
                let continues = |letter| is_word_letter(letter) || letter == '.' && first.is_ascii_digit();
                (rest.find(|letter| !continues(letter)).unwrap_or(rest.len()), true)
            }
            _ => (first.len_utf8(), !first.is_whitespace() && first != '\u{feff}'),
        };
        if is_kept {
            words.push(Word { text: &rest[..length], start, is_first_on_line });
        }
        is_first_on_line = matches!(first, '\n' | '\r') || is_first_on_line && !is_kept;
        start += length;
    }
    words
}

/// In the order of the text. A macro that the text also `#undef`s is left out, since it is meant to change.
pub fn definitions(text: &str) -> Vec<Definition<'_>> {
    let words = words(text);
    let mut finder = Finder { text, found: Vec::new(), conditions: Vec::new(), undefined: Default::default() };
    let mut rest = &words[..];
    while let [first, after @ ..] = rest {
        let until = |is_end: &dyn Fn(&Word) -> bool| &after[..after.iter().position(is_end).unwrap_or(after.len())];
        let read = match first.text {
            "#" if first.is_first_on_line => finder.directive(until(&|word| word.is_first_on_line)),
            "const" | "constexpr" | "constant" | "__constant" => finder.declaration(Kind::Constant, after),
            "override" => finder.declaration(Kind::Override, after),
            "template" => finder.template(until(&|word| matches!(word.text, "{" | ";"))),
            _ => 0,
        };
        rest = &after[read..];
    }
    let Finder { mut found, undefined, .. } = finder;
    found.retain(|definition| !undefined.contains(definition.name));
    found
}

/// Each method gets the words after a keyword, and tells how many it has dealt with.
struct Finder<'a, 'w> {
    text: &'a str,
    found: Vec<Definition<'a>>,
    /// The words of each open `#if`.
    conditions: Vec<&'w [Word<'a>]>,
    undefined: rustc_hash::FxHashSet<&'a str>,
}

impl<'a, 'w> Finder<'a, 'w> {
    fn place_of(words: &[Word]) -> Range<usize> {
        words.first().zip(words.last()).map_or(0..0, |(first, last)| first.start..last.start + last.text.len())
    }

    fn add(&mut self, name: &Word<'a>, kind: Kind<'a>, value: &[Word]) {
        let place = Self::place_of(value);
        self.found.push(Definition { name: name.text, kind, value: &self.text[place.clone()], place });
    }

    fn directive(&mut self, line: &'w [Word<'a>]) -> usize {
        match (line.first().map(|word| word.text), line.get(1..).unwrap_or_default()) {
            (Some("if" | "ifdef" | "ifndef"), condition) => self.conditions.push(condition),
            (Some("endif"), _) => drop(self.conditions.pop()),
            (Some("undef"), [name, ..]) => drop(self.undefined.insert(name.text)),
            (Some("define"), [name, body @ ..]) if !self.text[name.start + name.text.len()..].starts_with('(') => {
                let kind = match self.conditions.last() {
                    None => Kind::Macro,
                    Some(condition) if condition.iter().take(8).any(|it| it.text == name.text) => Kind::DefaultMacro,
                    Some(_) => Kind::ConditionalMacro,
                };
                self.add(name, kind, body);
            }
            _ => {}
        }
        line.len()
    }

    /// `int A = 1, B = 2;` in C, or `A: u32 = 1;` in WGSL.
    fn declaration(&mut self, kind: Kind<'a>, words: &[Word<'a>]) -> usize {
        let mut read = 0;
        loop {
            let rest = &words[read..];
            let is_in_head = |word: &&Word| word.text.starts_with(is_word_letter) || word.text == ":";
            let head = &rest[..rest.iter().take_while(is_in_head).count()];
            let is_typed_after = matches!(head, [_, colon, next, ..] if colon.text == ":" && next.text != ":");
            let Some(name) = (if is_typed_after { head.first() } else { head.last() }) else { return read };
            let value = match &rest[head.len()..] {
                [sign, after @ ..] if sign.text == "=" => &after[..item_length(after, ";")],
                _ if kind == Kind::Override => &[],
                _ => return read + head.len(),
            };
            self.add(name, kind, value);
            read = (read + head.len() + 1 + value.len()).min(words.len());
            if words.get(read).is_none_or(|word| word.text != ",") {
                return read;
            }
            read += 1;
        }
    }

    /// `<typename T, int N = 4>` and the declaration that follows it.
    fn template(&mut self, words: &[Word<'a>]) -> usize {
        let declaration = &self.text[Self::place_of(words)];
        let (mut rest, mut position) = (words, 0);
        while let [Word { text: "<" | ",", .. }, after @ ..] = rest {
            let parameter;
            (parameter, rest) = after.split_at(item_length(after, ">"));
            let (head, default) = parameter.split_at(parameter.iter().take_while(|word| word.text != "=").count());
            if let [_, .., name] = head {
                self.add(name, Kind::TemplateParameter(position, declaration), default.get(1..).unwrap_or_default());
            }
            position += 1;
        }
        words.len()
    }
}

/// How many words come before `end`, a comma or an unmatched bracket, outside brackets.
pub fn item_length(words: &[Word], end: &str) -> usize {
    let mut depth = 0_usize;
    let is_inside = |word: &&Word| {
        let is_end = depth == 0 && (word.text == end || matches!(word.text, "," | ")" | "]" | "}"));
        match word.text {
            "(" | "[" | "{" => depth += 1,
            "<" if end == ">" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            ">" if end == ">" => depth = depth.saturating_sub(1),
            _ => {}
        }
        !is_end
    };
    words.iter().take_while(is_inside).count()
}
