//! The parameters of the call that is being typed. The call is found in the words, since it seldom parses yet.

use clscope::compiler::Language;
use clscope::compiler::survey::Kind;

use crate::macros::body_start;
use crate::questions::{Signature, Signatures};
use crate::reference;
use crate::structure::is_function;
use crate::unit::Spot;
use crate::words::{File, is_name_part};
use crate::workspace::Cursor;

const LAUNCH: &str = "<<<(dim3 grid, dim3 block, size_t sharedBytes = 0, cudaStream_t stream = 0)>>>";
const LAUNCH_DOCUMENTATION: &str =
    "Launches `grid` blocks of `block` threads. Each block gets `sharedBytes` for its `extern __shared__` array.";

/// Splits the list that follows `name` in `text`.
fn signature(text: String, name: &str, documentation: &str) -> Option<Signature> {
    let is_whole = |&(at, _): &(usize, &str)| {
        !text[..at].ends_with(is_name_part) && text[at + name.len()..].trim_start().starts_with(['(', '<'])
    };
    let after_name = text.match_indices(name).find(is_whole)?.0 + name.len();
    let open = after_name + text[after_name..].find('(')?;
    let units = |at: usize| text[..at].encode_utf16().count();
    let (mut parameters, mut start, mut depth) = (Vec::new(), open + 1, 0);
    for (at, c) in text[open..].char_indices().map(|(at, c)| (open + at, c)) {
        depth += i32::from(matches!(c, '(' | '[' | '<' | '{')) - i32::from(matches!(c, ')' | ']' | '>' | '}'));
        if (c == ',' && depth == 1) || depth == 0 {
            let parameter = text[start..at].trim_start();
            parameters
                .extend((!matches!(parameter.trim(), "" | "void")).then(|| (units(at - parameter.len()), units(at))));
            start = at + 1;
        }
        if depth == 0 {
            break;
        }
    }
    Some(Signature { text, parameters, documentation: documentation.to_owned() })
}

/// The commas between the words `open` and `end`, outside brackets and template arguments.
fn commas(file: &File, open: usize, end: usize) -> usize {
    let (mut at, mut count) = (end, 0);
    while at > open + 1 {
        at -= 1;
        match file.at(at) {
            "," => count += 1,
            ")" | "]" | "}" => at = file.open_before(at).unwrap_or(at),
            ">" if matches!(file.at(at + 1), "(" | "::") => {
                at = file.open_angle(at).filter(|&it| it > open).unwrap_or(at)
            }
            _ => {}
        }
    }
    count
}

/// The name before the `(` at `open`, past a launch's configuration and template arguments.
fn callee(file: &File, open: usize) -> Option<usize> {
    let mut at = open.checked_sub(1)?;
    while file.at(at) == ">" {
        at = file.open_angle(at)?.checked_sub(1)?;
    }
    file.is_name(at).then_some(at)
}

/// The last `<` of a `<<<` that is open between the words `from` and `end`.
fn open_launch(file: &File, from: usize, end: usize) -> Option<usize> {
    let is_triple = |at: usize, sign| (0..3).all(|distance| file.before(at, distance) == sign);
    let last = (from..end).rev().find(|&at| is_triple(at, "<") || is_triple(at, ">") || file.at(at) == ";")?;
    is_triple(last, "<").then_some(last)
}

impl Cursor<'_> {
    pub fn signatures(&self) -> Option<Signatures> {
        let file = &self.unit.files[self.file];
        let mut end = file.words_before(self.offset);
        loop {
            let open = file.open_before(end)?;
            let (open, mut signatures) =
                match open_launch(file, open, end).filter(|_| self.unit.language == Language::Cuda) {
                    Some(open) => (open, Vec::from_iter(signature(LAUNCH.to_owned(), "<<<", LAUNCH_DOCUMENTATION))),
                    None if file.at(open) == "{" => return None,
                    None if file.at(open) == "(" => {
                        (open, callee(file, open).map(|word| self.forms_of(word)).unwrap_or_default())
                    }
                    None => (open, Vec::new()),
                };
            if !signatures.is_empty() {
                let argument = commas(file, open, end);
                signatures.dedup_by(|one, other| one.text == other.text);
                let active = signatures.iter().position(|it| it.parameters.len() > argument).unwrap_or(0);
                return Some(Signatures { signatures, active, argument });
            }
            end = open;
        }
    }

    /// The overload that the compiler chose comes first.
    fn forms_of(&self, word: usize) -> Vec<Signature> {
        let (unit, file) = (self.unit, &self.unit.files[self.file]);
        let (name, meant) = (file.at(word), unit.meaning(Spot { file: self.file, word }).declared);
        let reach = |index: usize| unit.declared[index].declaration.reach;
        let is_overload = |&it: &usize| {
            is_function(unit.kind(it))
                && meant.iter().any(|&one| is_function(unit.kind(one)) && reach(one) == reach(it))
        };
        let entry = reference::find_in(unit.language, reference::Context::before(file, word), name);
        let (mut groups, mut forms) = (Vec::new(), Vec::new());
        for index in meant.iter().copied().chain(unit.named(name).filter(is_overload)) {
            let declared = &unit.declared[index];
            let text = match (unit.kind(index), declared.spot, &declared.declaration.layout) {
                _ if groups.contains(&declared.group) || (unit.is_builtin(index) && entry.is_some()) => continue,
                (Kind::Macro, Some(spot), _) => {
                    let file = &unit.files[spot.file];
                    (spot.word..body_start(file, spot.word))
                        .map(|at| file.at(at))
                        .collect::<String>()
                        .replace(',', ", ")
                }
                (Kind::Struct, _, Some(layout)) if unit.language == Language::Wgsl => {
                    format!(
                        "{name}({})",
                        layout.fields.iter().map(|(.., text)| &text[..]).collect::<Vec<_>>().join(", ")
                    )
                }
                (kind, ..) if is_function(kind) => unit.head(&declared.declaration),
                _ => continue,
            };
            groups.push(declared.group);
            forms.extend(signature(text, name, &unit.documentation(index)));
        }
        let is_hidden = meant.iter().any(|&index| !unit.is_builtin(index));
        if forms.is_empty() && unit.language == Language::Cuda && matches!(file.before(word, 1), "." | "->") {
            let Some(unit) = self.probe(word, file.words[word].bytes.start) else { return forms };
            let methods = unit.probed.iter().flat_map(|it| &it.members).filter(|it| it.name == name);
            forms.extend(methods.filter_map(|method| signature(unit.head(method), name, "")));
        } else if let Some(entry) = entry.filter(|_| !is_hidden) {
            forms
                .extend(entry.signatures.iter().filter_map(|text| signature(text.clone(), name, &entry.documentation)));
        }
        forms
    }
}
