//! Finds the part of the library's text that some functions need, without compiling the rest.
//!
//! The files are lists of items: functions, tables, typedefs and macros, each with a unique name. An item starts in the
//! first column, and its other lines are indented or start with a closing brace. Comments start with `//`.
//!
//! The files in `real` are read twice, with `real` replaced by `float` and by `double`, and `REAL` likewise.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(include_str!(concat!("source/", $name, ".cl"))),*] };
}

const PLAIN: &[&str] = files![
    "float/basic",
    "float/estimate",
    "float/exponential",
    "float/hardware",
    "float/relaxed",
    "float/rounded",
    "float/special",
    "float/trigonometric",
    "double/basic",
    "double/functions",
    "double/soft",
    "wide/arithmetic",
    "wide/elementary",
    "wide/special",
    "image/access",
    "image/format",
    "texture/objects",
    "texture/sampling",
    "texture/texels",
];
const GENERIC: &[&str] = files!["real/bits", "real/exponential", "real/other", "real/trigonometric"];

/// The text of each item, by name.
static ITEMS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let instances = GENERIC.iter().flat_map(|text| {
        [("float", "FLOAT"), ("double", "DOUBLE")].map(|(ty, prefix)| text.replace("real", ty).replace("REAL", prefix))
    });
    let files = PLAIN.iter().map(|&text| text.to_owned()).chain(instances);
    files.flat_map(|text| items(&text)).map(|item| (name_of(&item).to_owned(), item)).collect()
});

fn items(text: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    for line in text.lines().filter_map(|line| line.split("//").next()).filter(|line| !line.trim().is_empty()) {
        match items.last_mut() {
            Some(item) if line.starts_with([' ', '}']) => item.extend([line, "\n"]),
            _ => items.push([line, "\n"].concat()),
        }
    }
    items
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

fn name_of(item: &str) -> &str {
    let name = match item.strip_prefix("#define") {
        Some(rest) => words(rest).next(),
        None => item.split(['(', '[', ';']).next().and_then(|declaration| words(declaration).last()),
    };
    name.unwrap_or_default()
}

pub fn contains(name: &str) -> bool {
    ITEMS.contains_key(name)
}

/// The named items and all that they mention, each after the items that it mentions.
pub fn source_of(names: &[String]) -> String {
    let (mut source, mut seen) = (String::new(), BTreeSet::new());
    names.iter().for_each(|name| add(name, &mut seen, &mut source));
    source
}

fn add<'a>(name: &'a str, seen: &mut BTreeSet<&'a str>, source: &mut String) {
    if let Some(item) = ITEMS.get(name)
        && seen.insert(name)
    {
        words(item).for_each(|word| add(word, seen, source));
        source.push_str(item);
    }
}
