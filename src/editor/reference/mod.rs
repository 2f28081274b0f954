//! The names that each language has of its own, with their documentation.
//!
//! The functions of OpenCL C and of CUDA, and their signatures, come from the compiler's tables and headers. The text
//! files beside this one document them and list every other name. A line `[kind]` opens a section, and an entry is
//! `names | forms | text`. A name may hold `{a,b}` alternatives.
//!
//! | In | `forms` is |
//! |---|---|
//! | `opencl.txt` and `math.txt`, for a function | The names of its parameters. `;` separates lists of different lengths |
//! | `cuda.txt`, for what the headers declare | Empty |
//! | Any other entry | What follows the name in each signature, with `;` between. Or a whole one, with `$` for the name |

use std::sync::LazyLock;

use clscope::compiler::Language;
use clscope::compiler::builtins::{self, expand_names};
use clscope::compiler::cuda::library::Entry as HeaderEntry;
use clscope::compiler::survey::Kind;
use rustc_hash::FxHashMap;

use crate::describe::in_public_words;
use crate::words::{File, is_name_part};

const COMMON: &str = include_str!("common.txt");
const MATH: &str = include_str!("math.txt");

/// Where a name can stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Code,
    Directive,
    Attribute,
    /// In WGSL's `@builtin(…)`.
    BuiltinValue,
    /// After WGSL's `enable` or `requires`.
    Extension,
}

impl Context {
    pub fn before(file: &File, word: usize) -> Self {
        match [file.before(word, 3), file.before(word, 2), file.before(word, 1)] {
            [_, _, "@"] | ["__attribute__", "(", "("] => Self::Attribute,
            ["@", "builtin", "("] => Self::BuiltinValue,
            [_, _, "enable" | "requires"] => Self::Extension,
            _ => Self::Code,
        }
    }
}

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    pub context: Context,
    /// Such as `cooperative_groups`, or empty.
    pub namespace: String,
    pub signatures: Vec<String>,
    pub documentation: String,
    /// Whether it is offered only once some of it has been typed.
    pub is_rare: bool,
}

/// One name of a text file.
struct Row {
    name: String,
    kind: Kind,
    context: Context,
    forms: &'static str,
    text: &'static str,
}

fn rows(files: &[&'static str]) -> Vec<Row> {
    let (mut rows, mut section) = (Vec::new(), (Kind::Keyword, Context::Code));
    for line in files.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty()) {
        section = match line {
            "[function]" => (Kind::Function, Context::Code),
            "[variable]" => (Kind::Variable, Context::Code),
            "[constant]" => (Kind::Constant, Context::Code),
            "[macro]" => (Kind::Macro, Context::Code),
            "[type]" => (Kind::Type, Context::Code),
            "[keyword]" => (Kind::Keyword, Context::Code),
            "[namespace]" => (Kind::Namespace, Context::Code),
            "[directive]" => (Kind::Keyword, Context::Directive),
            "[attribute]" => (Kind::Attribute, Context::Attribute),
            "[built-in value]" => (Kind::Variable, Context::BuiltinValue),
            "[extension]" => (Kind::Keyword, Context::Extension),
            _ => {
                let mut fields = line.splitn(3, '|').map(str::trim);
                let [patterns, forms, text] = std::array::from_fn(|_| fields.next().unwrap_or_default());
                let mut names = Vec::new();
                patterns.split(' ').for_each(|pattern| expand_names(String::new(), pattern, &mut names));
                rows.extend(names.into_iter().map(|name| Row {
                    name,
                    kind: section.0,
                    context: section.1,
                    forms,
                    text,
                }));
                section
            }
        };
    }
    rows
}

impl Row {
    fn entry(&self) -> Entry {
        let Self { name, kind, context, forms, text } = self;
        let sign = if *context == Context::Attribute && forms.starts_with('@') { "@" } else { "" };
        let spell =
            |form: &str| if form.contains('$') { form.replace('$', name) } else { format!("{sign}{name}{form}") };
        let signatures = forms
            .trim_start_matches('@')
            .split(';')
            .map(str::trim)
            .filter(|it| !forms.is_empty() || !it.is_empty())
            .map(spell)
            .collect();
        let (name, documentation) = (name.clone(), (*text).to_owned());
        Entry {
            name,
            kind: *kind,
            context: *context,
            namespace: String::new(),
            signatures,
            documentation,
            is_rare: false,
        }
    }
}

/// `prototype`, with a name from the list in `forms` that has enough for each parameter.
fn with_parameter_names(prototype: &str, forms: &str) -> String {
    let Some((head, types)) = prototype.trim_end_matches(')').split_once('(').filter(|(_, types)| !types.is_empty())
    else {
        return prototype.to_owned();
    };
    let count = types.split(", ").count();
    let names =
        forms.split(';').find(|list| list.split(',').count() >= count).unwrap_or_default().split(',').map(str::trim);
    let named = types
        .split(", ")
        .zip(names.chain(std::iter::repeat("")))
        .map(|(ty, name)| format!("{ty} {name}").trim_end().to_owned());
    format!("{head}({})", named.collect::<Vec<_>>().join(", "))
}

fn opencl() -> Vec<Entry> {
    let rows = rows(&[MATH, COMMON, include_str!("opencl.txt")]);
    let by_name: FxHashMap<&str, &Row> =
        rows.iter().filter(|row| row.kind == Kind::Function).map(|row| (&row.name[..], row)).collect();
    let mut entries: Vec<Entry> =
        rows.iter().filter(|row| row.kind != Kind::Function || row.forms.contains('$')).map(Row::entry).collect();
    for name in builtins::names() {
        let (forms, text) = by_name.get(&name[..]).map_or(("", ""), |row| (row.forms, row.text));
        let signatures = builtins::prototypes(&name).iter().map(|it| with_parameter_names(it, forms)).collect();
        let needs = builtins::requirement(&name)
            .filter(|_| !name.starts_with("half_") && !name.contains("_half"))
            .map_or(String::new(), |needs| format!(" Needs {needs}."));
        let is_rare = ["_rt", "_sat_", "amd_", "arm_", "intel_", "non_uniform", "_explicit"]
            .iter()
            .any(|part| name.contains(part));
        let (context, documentation) = (Context::Code, format!("{text}{needs}"));
        entries.push(Entry {
            name,
            kind: Kind::Function,
            context,
            namespace: String::new(),
            signatures,
            documentation,
            is_rare,
        });
    }
    entries
}

/// The namespace of one of the headers' declarations, and the declaration within it.
fn unwrapped(mut text: &str) -> (String, &str) {
    let mut path = Vec::new();
    while let Some((name, inner)) = text.strip_prefix("namespace ").and_then(|rest| rest.split_once(" { ")) {
        path.push(name);
        text = inner;
    }
    (path.join("::"), text)
}

/// What a header's `text` says of `name`, unless it only needs that name.
fn declared_as(name: &str, text: &str) -> Option<(Kind, Option<String>)> {
    let is_whole = |&(at, _): &(usize, &str)| {
        !text[..at].ends_with(is_name_part) && !text[at + name.len()..].starts_with(is_name_part)
    };
    let at = text.match_indices(name).find(is_whole)?.0;
    let (before, after) = (&text[..at], &text[at + name.len()..]);
    if before.contains('{') {
        return before.starts_with("enum").then_some((Kind::Constant, None));
    }
    let mut depth = 0;
    let closes = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    };
    let is_type = ["struct ", "class ", "enum ", "using "]
        .iter()
        .any(|word| before.trim_end_matches(|c| c != ' ').ends_with(word))
        || text.starts_with("typedef")
        || text.starts_with("struct");
    if is_type || before.contains('(') && !before.starts_with("__attribute__") {
        return is_type.then_some((Kind::Type, None));
    } else if !after.starts_with('(') {
        return Some((Kind::Constant, None));
    }
    let head = in_public_words(&text[..at + name.len() + after.find(closes)? + 1])
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    Some((Kind::Function, Some(head).filter(|head| !head.contains("__clscope"))))
}

fn cuda() -> Vec<Entry> {
    let rows = rows(&[MATH, COMMON, include_str!("cuda.txt")]);
    let by_name: FxHashMap<&str, &Row> =
        rows.iter().filter(|row| row.context == Context::Code).map(|row| (&row.name[..], row)).collect();
    let mut entries = FxHashMap::<(String, &str), Entry>::default();
    for (name, declaration) in clscope_host::library::LIBRARY
        .entries()
        .filter(|(name, _)| !name.contains("__clscope") && !name.starts_with("operator"))
    {
        let (namespace, found) = match declaration {
            HeaderEntry::Macro(rest) => (
                String::new(),
                Some((
                    Kind::Macro,
                    rest.split_inclusive(')').next().filter(|it| it.starts_with('(')).map(|it| format!("{name}{it}")),
                )),
            ),
            HeaderEntry::Declaration(text) => (unwrapped(text).0, declared_as(name, unwrapped(text).1)),
        };
        let Some((kind, signature)) = found else { continue };
        // C names the float form of a function with an `f`, and HIP follows CUDA's runtime name for name.
        let as_cuda = name.replacen("hip", "cuda", 1);
        let row =
            [name, name.strip_suffix('f').unwrap_or(name), &as_cuda].into_iter().find_map(|name| by_name.get(name));
        let entry = entries.entry((namespace.clone(), name)).or_insert_with(|| {
            let kind = row.filter(|row| row.kind == Kind::Variable).map_or(kind, |row| row.kind);
            let documentation = row.map_or("", |row| row.text).to_owned();
            let is_rare = row.is_none() || name.starts_with("hip") || name.contains("_r");
            Entry {
                name: name.to_owned(),
                kind,
                context: Context::Code,
                namespace,
                signatures: Vec::new(),
                documentation,
                is_rare,
            }
        });
        entry.signatures.extend(signature.filter(|it| !entry.signatures.contains(it)));
    }
    let is_listed = |row: &&Row| {
        row.context != Context::Code
            || matches!(row.kind, Kind::Keyword | Kind::Namespace | Kind::Macro)
            || row.forms.contains('$')
    };
    for row in rows.iter().filter(is_listed) {
        entries.insert((format!("{:?}", row.context).replace("Code", ""), &row.name), row.entry());
    }
    entries.into_values().collect()
}

fn wgsl() -> Vec<Entry> {
    let directives = rows(&[COMMON]).into_iter().filter(|row| row.context == Context::Directive);
    directives.chain(rows(&[include_str!("wgsl.txt")])).map(|row| row.entry()).collect()
}

fn sorted(mut entries: Vec<Entry>) -> Vec<Entry> {
    clscope_base::sort::sort_by_key(&mut entries, |entry| (entry.name.clone(), entry.namespace.clone()));
    entries
}

/// In order of name.
pub fn entries(language: Language) -> &'static [Entry] {
    static OPENCL: LazyLock<Vec<Entry>> = LazyLock::new(|| sorted(opencl()));
    static CUDA: LazyLock<Vec<Entry>> = LazyLock::new(|| sorted(cuda()));
    static WGSL: LazyLock<Vec<Entry>> = LazyLock::new(|| sorted(wgsl()));
    match language {
        Language::OpenCl => &OPENCL,
        Language::Cuda => &CUDA,
        Language::Wgsl => &WGSL,
    }
}

/// A name that code can use with no namespace.
pub fn find(language: Language, name: &str) -> Option<&'static Entry> {
    find_in(language, Context::Code, name).filter(|entry| entry.namespace.is_empty())
}

/// One with no namespace is preferred.
pub fn find_in(language: Language, context: Context, name: &str) -> Option<&'static Entry> {
    let all = entries(language);
    let from = &all[all.partition_point(|entry| &entry.name[..] < name)..];
    from.iter().take_while(|entry| entry.name == name).find(|entry| entry.context == context)
}
