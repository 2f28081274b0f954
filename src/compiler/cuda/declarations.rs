//! Reads the files under `headers` into single declarations, so that a program pays only for those that it names.
//!
//! A declaration starts at the margin, and goes on over the lines that are indented or start with `}`, and any blank
//! ones between those. A paragraph may open with lines that apply to all its declarations:
//!
//! | Line | Meaning |
//! |---|---|
//! | `@for F = sin cos` | Repeat them with each word in place of `$F`. Several such lines multiply. |
//! | `@for T,N = signed char,char \| int,int` | The same, with rows of fields. `\,` is a comma within a field. |
//! | `@in std` | Put them in this namespace. Alone in its paragraph, it holds for the rest of the file. |
//! | `@with a b` | A program that has one of these names needs them. Otherwise each is needed for the name it declares. |

#[cfg(test)]
mod tests;

use rustc_hash::{FxHashMap, FxHashSet};

struct Declaration {
    text: String,
    names: Vec<String>,
}

pub enum Entry<'a> {
    Declaration(&'a str),
    Macro(&'a str),
}

/// What each of some capital letters stands for after a `$`.
pub type Bindings = Vec<(String, String)>;

/// The declarations and macros of some files, by name. Each file has a tag, by which it can be left out.
pub struct Index<Tag> {
    declarations: Vec<(String, Tag)>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// What follows each macro's name.
    macros: FxHashMap<String, (String, Tag)>,
}

impl<Tag: Copy> Index<Tag> {
    pub fn empty() -> Self {
        Self { declarations: Vec::new(), by_name: FxHashMap::default(), macros: FxHashMap::default() }
    }

    /// A declaration uses only those before it, so the order of files matters.
    pub fn add(&mut self, file: &str, tag: Tag, bindings: Bindings) {
        for Declaration { text, names } in read(file, bindings) {
            if let Some(definition) = text.strip_prefix("#define ") {
                self.macros.insert(names[0].clone(), (definition[names[0].len()..].to_owned(), tag));
                continue;
            }
            names.into_iter().for_each(|name| self.by_name.entry(name).or_default().push(self.declarations.len()));
            self.declarations.push((text, tag));
        }
    }

    /// What follows `name` in its `#define`.
    pub fn macro_definition(&self, name: &str) -> Option<&(String, Tag)> {
        self.macros.get(name)
    }

    /// Each name with the text of one of its declarations, or with what follows it in its `#define`. In no order.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Entry<'_>)> {
        let declared = self.by_name.iter().flat_map(move |(name, all)| {
            all.iter().map(move |&at| (&name[..], Entry::Declaration(&self.declarations[at].0)))
        });
        declared.chain(self.macros.iter().map(|(name, (text, _))| (&name[..], Entry::Macro(text))))
    }

    /// The tag of each declaration of `name`.
    pub fn tags_of(&self, name: &str) -> impl Iterator<Item = Tag> {
        self.by_name.get(name).into_iter().flatten().map(|&at| self.declarations[at].1)
    }

    /// The declarations that `names` need, directly or through each other, in order. A declaration is left out unless
    /// `is_wanted` holds for its name and tag, and if it would clash with one of the program's `own_types`.
    pub fn needed_by<'a>(
        &'a self,
        names: Vec<&'a str>,
        own_types: &[&str],
        is_wanted: &dyn Fn(&str, Tag) -> bool,
    ) -> Vec<&'a (String, Tag)> {
        let mut is_needed = vec![false; self.declarations.len()];
        let (mut pending, mut seen) = (names, FxHashSet::default());
        while let Some(name) = pending.pop() {
            for &at in self.by_name.get(name).filter(|_| seen.insert(name)).into_iter().flatten() {
                let (text, tag) = &self.declarations[at];
                let is_global = || !text.starts_with("namespace ") || text.contains("{ using ::");
                let clashes = own_types.contains(&name) && is_global();
                if is_wanted(name, *tag) && !clashes && !std::mem::replace(&mut is_needed[at], true) {
                    pending.extend(words(text));
                }
            }
        }
        let needed = self.declarations.iter().zip(is_needed).filter(|&(_, is_needed)| is_needed);
        needed.map(|(declaration, _)| declaration).collect()
    }
}

fn read(file: &str, bindings: Bindings) -> Vec<Declaration> {
    let (mut declarations, mut usual_namespace) = (Vec::new(), None);
    for paragraph in file.replace("\n\n ", "\n ").split("\n\n") {
        let (mut rows, mut names, mut texts) = (vec![bindings.clone()], None, Vec::new());
        let mut namespace = usual_namespace.clone();
        for item in items(paragraph) {
            match item.split_once(' ').unwrap_or_default() {
                ("@for", rest) => rows = rows.iter().flat_map(|row| extend(row, rest)).collect(),
                ("@in", rest) => namespace = Some(rest.to_owned()),
                ("@with", rest) => names = Some(rest.to_owned()),
                _ => texts.push(item),
            }
        }
        if texts.is_empty() {
            usual_namespace.clone_from(&namespace);
        }
        for (row, text) in rows.iter().flat_map(|row| texts.iter().map(move |text| (row, substitute(text, row)))) {
            let names = match &names {
                Some(names) => substitute(names, row).split_whitespace().map(str::to_owned).collect(),
                None => vec![declared_name(&text).to_owned()],
            };
            let enclose = |text, name| format!("namespace {name} {{ {text} }}");
            let text = namespace.iter().flat_map(|path| path.rsplit("::")).fold(text, enclose);
            declarations.push(Declaration { text, names });
        }
    }
    declarations
}

pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// A paragraph's directives and declarations, without its comments.
fn items(paragraph: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    for line in paragraph.lines().filter(|line| !line.trim_start().starts_with("//")) {
        match items.last_mut() {
            Some(last) if line.starts_with([' ', '}']) => last.extend(["\n", line]),
            _ => items.push(line.to_owned()),
        }
    }
    items
}

/// `outer` together with each row of a `@for`.
fn extend(outer: &Bindings, directive: &str) -> Vec<Bindings> {
    const ESCAPED_COMMA: &str = "\0";
    let (letters, rows) = directive.split_once(" =").unwrap_or_default();
    let rows = substitute(rows, outer).replace("\\,", ESCAPED_COMMA);
    let rows: Vec<&str> =
        if rows.contains('|') { rows.split('|').collect() } else { rows.split_whitespace().collect() };
    let bind = |(letter, field): (&str, &str)| (letter.to_owned(), field.replace(ESCAPED_COMMA, ","));
    let row = |row: &&str| letters.split(',').zip(row.trim().split(',')).map(bind).chain(outer.clone()).collect();
    rows.iter().map(row).collect()
}

fn substitute(text: &str, bindings: &Bindings) -> String {
    let mut parts = text.split('$');
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (letter, rest) = part.split_at(1);
        let (_, value) = bindings.iter().find(|(own, _)| own == letter).expect("each letter in the headers is bound");
        result.extend([value, rest]);
    }
    result
}

fn declared_name(text: &str) -> &str {
    let mut depth = 0;
    let closes_template = |c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        c == '>' && depth == 0
    };
    let text = if text.starts_with("template") { text.split_once(closes_template).unwrap_or_default().1 } else { text };
    let text = text.trim_start_matches("__attribute__((computed))");
    let name = match words(text).next() {
        Some("define") => words(text).nth(1),
        Some("struct" | "class") => {
            words(text).skip(1).find(|word| *word != "__align__" && !word.starts_with(|c: char| c.is_ascii_digit()))
        }
        Some("typedef") => words(text).next_back(),
        _ => text.split(['(', '=', ';']).next().and_then(|head| words(head).next_back()),
    };
    name.unwrap_or_default()
}
