//! The ways in which a script puts values into a string: `%`, `format`, templates and `replace`. A placeholder with a name
//! takes the value that `-D` gives for that name, if it gives one.

use std::ops::Range;

use super::script::Script;
use super::tokens::is_in_name;
use super::value::{GAP, Item, Text, Value, keyed};
use crate::source::Span;

#[derive(Clone, Copy)]
pub enum Style<'a> {
    /// `%d` and `%(name)s`.
    Percent,
    /// `{}` and `{name:.3f}`.
    Braces,
    /// `$name` and `${name}`, as in `string.Template`.
    Dollar,
    /// `{{ name }}` and `${name}`, as in Jinja and Mako.
    Rendered,
    /// This very text.
    Exact(&'a str),
}

enum Placeholder<'t> {
    /// Its last character stands for itself.
    Escape,
    /// With a name, a position or neither, and a format such as `.3f`.
    Field(&'t str, &'t str),
}

/// The end of a field, as far as it is looked for.
fn closer(text: &str, closer: &str) -> Option<usize> {
    text[..text.floor_char_boundary(256)].find(closer)
}

impl Style<'_> {
    /// The placeholder that `text` starts with, and its length.
    fn placeholder<'t>(self, text: &'t str) -> Option<(Placeholder<'t>, usize)> {
        let between = |open: usize, close: &str| {
            let end = open + closer(&text[open..], close)?;
            let (name, format) = text[open..end].split_once([':', '!']).unwrap_or((&text[open..end], ""));
            Some((Placeholder::Field(name.trim(), format), end + close.len()))
        };
        match (self, text.as_bytes()) {
            (Self::Percent, [b'%', b'%', ..]) | (Self::Dollar, [b'$', b'$', ..]) => Some((Placeholder::Escape, 2)),
            (Self::Braces, [b'{', b'{', ..] | [b'}', b'}', ..]) => Some((Placeholder::Escape, 2)),
            (Self::Percent, [b'%', next, ..]) => {
                let start = if *next == b'(' { closer(text, ")")? + 1 } else { 1 };
                let end = start + text[start..].find(|c: char| !c.is_ascii_digit() && !"#+- .l".contains(c))?;
                let name = text[1..start].trim_matches(['(', ')']);
                Some((Placeholder::Field(name, text.get(start..=end)?), end + 1))
            }
            (Self::Braces, [b'{', ..]) => between(1, "}"),
            (Self::Rendered, [b'{', b'{', ..]) => between(2, "}}"),
            (Self::Dollar | Self::Rendered, [b'$', b'{', ..]) => between(2, "}"),
            (Self::Dollar, [b'$', ..]) => {
                let end = text[1..].find(|c| !is_in_name(c)).map_or(text.len(), |length| length + 1);
                (end > 1).then(|| (Placeholder::Field(&text[1..end], ""), end))
            }
            (Self::Exact(old), _) if text.starts_with(old) => Some((Placeholder::Field("1", ""), old.len())),
            _ => None,
        }
    }
}

impl Script<'_> {
    pub(super) fn fill(&mut self, template: &Text, style: Style, arguments: &[Item]) -> Value {
        let (source, mut text) = (template.as_str(), Text::default());
        let (mut done, mut position, mut is_in_gap) = (0, 0, false);
        for (at, character) in source.char_indices() {
            is_in_gap ^= character == GAP;
            if at < done || is_in_gap {
                continue;
            }
            let Some((placeholder, length)) = style.placeholder(&source[at..]) else { continue };
            text.append(template, done..at);
            done = at + length;
            let Placeholder::Field(name, format) = placeholder else {
                text.append(template, done - 1..done);
                continue;
            };
            let value = match name.parse().ok().or(name.is_empty().then_some(position)) {
                Some(index) => arguments.get(index).map(|item: &Item| item.value.clone()),
                None => self.given(name).or_else(|| self.argument(arguments, name)),
            };
            position += usize::from(name.is_empty());
            let value = match value {
                None | Some(Value::Unknown(_)) if is_name(name) => Value::Unknown(name.into()),
                value => value.unwrap_or_else(Value::unknown),
            };
            self.write_field(&mut text, name, &value, format, template.content.origin_of(at..done));
            if !self.spend(if is_name(name) { arguments.len() } else { 1 }) {
                break;
            }
        }
        text.append(template, done..source.len());
        self.finish(text)
    }

    /// A keyword argument, or an entry of a dictionary among the arguments.
    fn argument(&mut self, arguments: &[Item], name: &str) -> Option<Value> {
        let inside = |item: &Item| match &item.value {
            Value::Items(entries) if self.spend(entries.len()) => keyed(entries, name).cloned(),
            Value::Variables => Some(self.variable(name)),
            _ => None,
        };
        keyed(arguments, name).cloned().or_else(|| arguments.iter().find_map(inside))
    }

    /// Widths are ignored, since C ignores white space. A format that changes more than that is not known.
    pub(super) fn write_field(&mut self, text: &mut Text, name: &str, value: &Value, format: &str, origin: Span) {
        self.filled.insert(name.into());
        let digits = format.split_once('.').and_then(|(_, rest)| rest.trim_end_matches(['l', 'f']).parse::<u8>().ok());
        match (value.as_real(), format.chars().next_back()) {
            (Some(number), Some('f')) => {
                text.content.replace(&format!("{number:.*}", digits.unwrap_or(6).into()), origin)
            }
            (Some(number), Some('d' | 'i' | 'u')) if !format.starts_with('0') => {
                text.write(
                    &if let Value::Real(_) = value { Value::Integer(number as i64) } else { value.clone() },
                    origin,
                );
            }
            (Some(_), None | Some('s' | 'r')) | (None, _) => text.write(value, origin),
            // The value that `-D` gives is taken as it is.
            _ if self.given(name).is_some() => text.write(value, origin),
            _ => text.write(&Value::Unknown(if is_name(name) { name } else { "" }.into()), origin),
        }
    }

    /// The inside of an f-string.
    pub(super) fn interpolate(&mut self, inside: Range<usize>, is_raw: bool, text: &mut Text) {
        let (file, mut done) = (self.file, inside.start);
        while let Some(at) = file.text[done..inside.end].find(['{', '}']).map(|length| done + length) {
            let found = Style::Braces.placeholder(&file.text[at..inside.end]);
            let Some((Placeholder::Field(name, format), length)) = found else {
                super::tokens::unescape(file, done..at + 1, is_raw, &mut text.content);
                done = at + found.map_or(1, |(_, length)| length);
                continue;
            };
            super::tokens::unescape(file, done..at, is_raw, &mut text.content);
            done = at + length;
            let value = self.evaluate(at + 1..done - 1);
            self.write_field(text, name, &value, format, file.span(at..done));
        }
        super::tokens::unescape(file, done..inside.end, is_raw, &mut text.content);
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_in_name)
}
