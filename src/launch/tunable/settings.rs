//! One value for each parameter, and how a program gets them.
//!
//! A parameter is a `-D` macro. A source's own `#define TILE 16` would replace that, and `const TILE = 16` would not
//! compile under it, so those definitions get the value in their text. Lines keep their numbers.

use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::definitions::{Definition, Kind, definitions, words};
use crate::cl::{Files, Source};
use crate::compiler::{Includes, Language, detect_language};
use crate::text;

/// Values by name, in the order in which they were given.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings(pub Vec<(String, Value)>);

pub fn language_of(source: &Source) -> Language {
    source.language.unwrap_or_else(|| detect_language(&source.file_name, &source.text))
}

/// The definitions in a source and in the headers that come with it.
pub fn definitions_in(source: &Source) -> Vec<Definition<'_>> {
    std::iter::once(&source.text).chain(source.headers.values()).flat_map(|text| definitions(text)).collect()
}

/// `#if true` is false in C, so it gets 1 and 0.
fn spelt(value: &Value, language: Language) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(flag) if language != Language::Wgsl => u8::from(*flag).to_string(),
        other => other.to_string(),
    }
}

/// A number keeps the type of the literal that it replaces.
fn spelt_for(definition: &Definition, value: &Value, language: Language) -> String {
    match (definition.literal(), value.as_f64()) {
        (Some((digits, suffix)), Some(number)) if digits.contains('.') => format!("{number:?}{suffix}"),
        (Some((_, suffix)), _) if value.is_u64() => format!("{value}{suffix}"),
        _ => spelt(value, language),
    }
}

fn is_rewritten(definition: &Definition) -> bool {
    matches!(definition.kind, Kind::Macro | Kind::ConditionalMacro | Kind::Constant) && !definition.place.is_empty()
}

impl Settings {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// `source` with these values in its definitions, and in those of its headers.
    pub fn applied_to(&self, mut source: Source) -> Source {
        if self.0.is_empty() {
            return source;
        }
        let language = language_of(&source);
        for text in std::iter::once(&mut source.text).chain(source.headers.values_mut()) {
            *text = self.rewritten(text, language);
        }
        let rewriting = |files| Arc::new(Rewriting { files, settings: self.clone(), language }) as Files;
        Source { files: source.files.take().map(rewriting), ..source }
    }

    fn rewritten(&self, text: &str, language: Language) -> String {
        let (mut result, mut copied) = (String::new(), 0);
        for definition in definitions(text).into_iter().filter(is_rewritten) {
            let Some(value) = self.get(definition.name) else { continue };
            let line_break = if definition.kind == Kind::Constant { "\n" } else { "\\\n" };
            let line_breaks = line_break.repeat(definition.value.matches('\n').count());
            result.extend([&text[copied..definition.place.start], &line_breaks]);
            result.push_str(&spelt_for(&definition, value, language));
            copied = definition.place.end;
        }
        result + &text[copied..]
    }

    /// The build options for the values that the text of `source` does not hold. Each starts with a space.
    pub fn options(&self, source: &Source) -> String {
        if self.0.is_empty() {
            return String::new();
        }
        let (language, defined) = (language_of(source), definitions_in(source));
        let option = |(name, value): &(String, Value)| {
            let own = || defined.iter().filter(|definition| definition.name == name);
            let needs_no_macro = |definition: &Definition| match definition.kind {
                Kind::TemplateParameter(..) => true,
                kind => kind != Kind::ConditionalMacro && is_rewritten(definition),
            };
            // A header's definition counts only if that header is included, which is not known here.
            let is_in_header = |it: &Definition| !source.text.as_bytes().as_ptr_range().contains(&it.name.as_ptr());
            if own().any(|it| needs_no_macro(it) && !(it.kind == Kind::Macro && is_in_header(it))) {
                return String::new();
            }
            let rewritten = own().find(|definition| is_rewritten(definition));
            let text = rewritten.map_or_else(|| spelt(value, language), |it| spelt_for(it, value, language));
            format!(" -D{name}={}", text.replace('"', "\\\"").replace('\'', "\\'").replace(' ', "\\ "))
        };
        self.0.iter().map(option).collect()
    }

    /// A kernel's name, such as `reduce<float, BLOCK>`, with these values among its template arguments.
    pub fn in_name(&self, name: &str) -> String {
        let (base, arguments) = name.split_at(name.find('<').unwrap_or(name.len()));
        let (mut result, mut copied) = (base.to_owned(), 0);
        for word in words(arguments) {
            let Some(value) = self.get(word.text) else { continue };
            result.push_str(&arguments[copied..word.start]);
            result.push_str(&value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            copied = word.start + word.text.len();
        }
        result + &arguments[copied..]
    }

    /// Build options without their `-D`s of these names.
    pub fn removed_from(&self, options: &str) -> String {
        let is_own = |definition: &str| {
            let is_one_word = !definition.contains(['"', '\'', '\\']);
            is_one_word && self.get(definition.trim_end().split('=').next().unwrap_or_default()).is_some()
        };
        let (mut kept, mut words) = (String::new(), options.split_inclusive(char::is_whitespace).peekable());
        while let Some(word) = words.next() {
            let is_dropped = match word.trim_end().strip_prefix("-D") {
                Some("") => words.next_if(|next| is_own(next)).is_some(),
                Some(definition) => is_own(definition),
                None => false,
            };
            kept.push_str(if is_dropped { "" } else { word });
        }
        kept.trim_end().to_owned()
    }
}

/// Such as `BX=8, TX=2`.
impl fmt::Display for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries: Vec<_> = self.0.iter().map(|(name, value)| format!("{name}={value}")).collect();
        formatter.write_str(&entries.join(", "))
    }
}

/// Files with the values in their definitions.
struct Rewriting {
    files: Files,
    settings: Settings,
    language: Language,
}

impl Includes for Rewriting {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        let bytes = self.files.read(path)?;
        let rewritten = text::decode(&bytes).map(|text| self.settings.rewritten(&text, self.language));
        Some(rewritten.map_or(bytes, String::into_bytes))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.files.list(folder)
    }
}

impl Serialize for Settings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Settings {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object keyed by parameter")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(entry) = entries.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
