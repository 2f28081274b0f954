//! What could be typed at the cursor.
//!
//! After `.`, `->` or `::`, only the checker knows what stands before. So the text is mended around the cursor, a *probe*
//! is written where the member would be, and the checker lists what it finds there.

use clscope::compiler::Language;
use clscope::compiler::survey::{Kind, PROBE, Reach};
use rustc_hash::FxHashSet;

use crate::infer::is_fixed_word;
use crate::questions::{Completion, Completions};
use crate::reference::{self, Context, Entry};
use crate::unit::Unit;
use crate::words::File;
use crate::workspace::{Cursor, Edited, Program};

/// Past this many of the program's own names, the rest come without their declarations and comments.
const MAX_DESCRIBED: usize = 2000;

/// Whether `name` has the letters of `typed` in order, whatever their case.
fn fits(name: &str, typed: &str) -> bool {
    let mut letters = name.chars();
    typed.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}

fn builtin(entry: &Entry) -> Completion {
    let detail = entry.signatures.first().cloned().unwrap_or_default();
    Completion { name: entry.name.clone(), kind: entry.kind, detail, documentation: entry.documentation.clone() }
}

/// The components of a vector, their usual runs, and each way to go on from the letters that are `typed`.
fn swizzles(lanes: u8, typed: &str, language: Language) -> Vec<String> {
    let (lanes, mut names) = (usize::from(lanes), Vec::new());
    for letters in ["xyzw", "rgba"].map(|all| &all[..lanes.min(4)]) {
        names.extend(letters.chars().map(String::from));
        names.extend((2..=letters.len()).map(|length| letters[..length].to_owned()));
        if (1..=4).contains(&typed.len()) && typed.chars().all(|letter| letters.contains(letter)) {
            names.push(typed.to_owned());
            names.extend(letters.chars().map(|letter| format!("{typed}{letter}")).filter(|it| it.len() <= 4));
        }
    }
    if language == Language::OpenCl && lanes > 0 {
        names.extend((0..lanes).map(|lane| format!("s{lane:x}")).chain(["lo", "hi", "even", "odd"].map(String::from)));
    }
    names
}

/// The first word of the expression that the `.`, `->` or `::` at `operator` follows.
fn receiver_start(file: &File, mut operator: usize) -> Option<usize> {
    loop {
        let mut at = operator.checked_sub(1)?;
        while matches!(file.at(at), ")" | "]" | ">") {
            let open = if file.at(at) == ">" { file.open_angle(at) } else { file.open_before(at) }?;
            let is_suffix =
                matches!(file.before(open, 1), ")" | "]") || (file.at(at) == ")" && file.before(open, 1) == ">");
            if !is_suffix
                && (!file.is_name(open.wrapping_sub(1)) || matches!(file.before(open, 1), "return" | "if" | "while"))
            {
                return Some(open);
            }
            at = open - 1;
        }
        if !matches!(file.before(at, 1), "." | "->" | "::") {
            return Some(at);
        }
        operator = at - 1;
    }
}

/// What ends the statement that is unfinished at the word `index`.
fn ending(file: &File, index: usize) -> String {
    let (mut closers, mut end) = (String::new(), ";");
    let open = std::iter::successors(file.open_before(index), |&open| file.open_before(open));
    for open in open.take_while(|&open| file.at(open) != "{") {
        if file.before(open, 1) == "for" {
            closers += &";;"[(open..index).filter(|&at| file.at(at) == ";").count().min(2)..];
        }
        closers.push(if file.at(open) == "(" { ')' } else { ']' });
        end = if matches!(file.before(open, 1), "for" | "if" | "while") { "{}" } else { ";" };
    }
    closers + end
}

impl Cursor<'_> {
    pub fn completions(&self) -> Option<Completions> {
        let (unit, file) = (self.unit, &self.unit.files[self.file]);
        (!file.is_in_text(self.offset)).then_some(())?;
        let next = file.words_before(self.offset);
        let is_typing = next > 0 && file.is_name(next - 1) && self.offset <= file.words[next - 1].bytes.end;
        let word = next - usize::from(is_typing);
        let start = if is_typing { file.words[word].bytes.start } else { self.offset };
        let typed = &file.text[start..self.offset];
        let builtins = |context| {
            reference::entries(unit.language).iter().filter(move |it| it.context == context && fits(&it.name, typed))
        };
        let mut items = match file.before(word, 1) {
            "#" if file.words[word - 1].directive == Some(word - 1) => {
                builtins(Context::Directive).map(builtin).collect()
            }
            operator @ ("." | "::" | "->") if operator != "->" || unit.language != Language::Wgsl => {
                self.members(word, start, typed)
            }
            _ if is_fixed_word(file, word) => builtins(Context::before(file, word)).map(builtin).collect(),
            _ => {
                let (gap, mut items) = (unit.gap_at(self.file, start), unit.in_scope_at(self.file, word, start, typed));
                if unit.language == Language::Cuda && unit.is_within(Kind::Method, gap) {
                    items.extend(
                        self.probe(word, start).iter().flat_map(|probed| probed.probed_members(Some(Reach::Member))),
                    );
                }
                // Names such as `__float2int_rn` and `convert_int4_sat_rte` would bury the others.
                let is_usual = |entry: &&Entry| entry.namespace.is_empty() && (!typed.is_empty() || !entry.is_rare);
                items.extend(builtins(Context::Code).filter(is_usual).map(builtin));
                items
            }
        };
        let mut seen = FxHashSet::default();
        items.retain(|item| {
            fits(&item.name, typed) && !item.name.starts_with("__clscope") && seen.insert(item.name.clone())
        });
        Some(Completions { place: unit.place(file.span(start..self.offset))?, items })
    }

    fn members(&self, word: usize, start: usize, typed: &str) -> Vec<Completion> {
        let Some(unit) = self.probe(word, start) else { return Vec::new() };
        let file = &self.unit.files[self.file];
        if let Some(module) = unit.module_named(file.before(word, 2)).filter(|_| file.before(word, 1) == "::") {
            let program = Program { file_name: unit.files[module].name.clone(), ..self.workspace.programs[0].clone() };
            let symbols = self.workspace.unit(&program).map(|module| module.symbols(0)).unwrap_or_default();
            return symbols
                .into_iter()
                .map(|it| Completion { name: it.name, kind: it.kind, detail: it.detail, documentation: String::new() })
                .collect();
        }
        let Some(probed) = &unit.probed else { return Vec::new() };
        let swizzle =
            |name| Completion { name, kind: Kind::Field, detail: String::new(), documentation: String::new() };
        let mut items = unit.probed_members(None);
        items.extend(swizzles(probed.lanes, typed, unit.language).into_iter().map(swizzle));
        // The toolkit has only the declarations that the program names.
        let is_there =
            |entry: &&Entry| entry.context == Context::Code && probed.namespace.as_ref() == Some(&entry.namespace);
        items.extend(reference::entries(unit.language).iter().filter(is_there).map(builtin));
        items
    }

    /// The program with a probe as the word at `word`, which starts at `start`.
    pub fn probe(&self, word: usize, start: usize) -> Option<Unit> {
        let file = &self.unit.files[self.file];
        let is_replaced = file.is_name(word) && file.words[word].bytes.start == start;
        let (before, after) =
            (&file.text[..start], &file.text[if is_replaced { file.words[word].bytes.end } else { start }..]);
        let line_end = after.find(['\r', '\n']).unwrap_or(after.len());
        let has_more = after[..line_end].contains([';', '{', ',']);
        // As it stands; with the rest of the statement added; and as a statement of its own before that one.
        let ended = format!("{before}{PROBE}{}{}", ending(file, word), &after[line_end..]);
        let attempts = [if has_more { format!("{before}{PROBE} {after}") } else { ended }]
            .into_iter()
            .chain(self.apart(word, start));
        let mut last = None;
        for text in attempts {
            let files = Edited { files: self.workspace.files, texts: vec![(file.name.clone(), text)] };
            let unit = self.workspace.programs[0].survey(&files).ok()?;
            if unit.probed.is_some() {
                return Some(unit);
            }
            last = Some(unit);
        }
        last
    }

    fn apart(&self, word: usize, start: usize) -> Option<String> {
        let file = &self.unit.files[self.file];
        let first =
            if matches!(file.before(word, 1), "." | "->" | "::") { receiver_start(file, word - 1)? } else { word };
        let outermost = std::iter::successors(file.open_before(first), |&open| file.open_before(open));
        let outermost = outermost.take_while(|&open| file.at(open) != "{").last().unwrap_or(first);
        let previous = (0..outermost)
            .rev()
            .find(|&at| matches!(file.at(at), ";" | "{" | "}") && file.words[at].directive.is_none())?;
        let (at, receiver) =
            (file.words[previous].bytes.end, file.text.get(file.words.get(first)?.bytes.start..start).unwrap_or(""));
        let ignored = if self.unit.language == Language::Wgsl { "_ = " } else { "" };
        // The statement itself goes, as far as its line does, since its open brackets could swallow the function.
        let line_end = file.text[start..].find(['\r', '\n']).map_or(file.text.len(), |end| start + end);
        let braces: String = file.text[start..line_end].chars().filter(|c| matches!(c, '{' | '}')).collect();
        Some(format!("{} {ignored}{receiver}{PROBE};{braces}{}", &file.text[..at], &file.text[line_end..]))
    }
}

impl Unit {
    fn probed_members(&self, reach: Option<Reach>) -> Vec<Completion> {
        let mut members: Vec<_> = self.probed.iter().flat_map(|probed| &probed.members).collect();
        members.retain(|it| reach.is_none_or(|reach| it.reach == reach) && !it.name.starts_with("__"));
        clscope_base::sort::sort_by_key(&mut members, |it| it.span.start);
        let item = |member: &clscope::compiler::survey::Declaration| {
            let known = self.named(&member.name).find(|&it| self.declared[it].declaration.span == member.span);
            let documentation = known.map(|index| self.documentation(index)).unwrap_or_default();
            Completion { name: member.name.clone(), kind: member.kind, detail: self.with_value(member), documentation }
        };
        members.into_iter().map(item).collect()
    }

    /// The innermost first. `word` is the index of the word that is being typed, from `start`.
    fn in_scope_at(&self, file: usize, word: usize, start: usize, typed: &str) -> Vec<Completion> {
        let (text, gap) = (&self.files[file], self.gap_at(file, start));
        let wants_tag =
            matches!(text.before(word, 1), "struct" | "union" | "enum") && self.language == Language::OpenCl;
        let has_modules = self.language == Language::Wgsl && text.spelling("import").next().is_some();
        let mut found = Vec::new();
        for (index, declared) in self.declared.iter().enumerate() {
            let (name, kind, reach) =
                (&declared.declaration.name, declared.declaration.kind, declared.declaration.reach);
            let is_itself = declared.spot.is_some_and(|it| it.file == file && text.words[it.word].bytes.start == start);
            let is_ordered = reach == Reach::Local || (reach == Reach::Global && self.language != Language::Wgsl);
            let is_later = is_ordered && kind != Kind::Label && declared.token.is_some_and(|token| token >= gap);
            let is_wanted =
                (kind == Kind::Label) == (text.before(word, 1) == "goto") && self.is_tag(index) == wants_tag;
            if is_itself || is_later || !is_wanted || !fits(name, typed) || self.is_builtin(index) {
                continue;
            }
            // A module's name is in scope only if it has been imported.
            let is_foreign = || {
                has_modules && declared.spot.is_some_and(|it| it.file != file) && text.spelling(name).next().is_none()
            };
            if let Some(block) = self.block_of(index).filter(|block| block.contains(&gap) && !is_foreign()) {
                found.push((std::cmp::Reverse(*block.start()), index));
            }
        }
        clscope_base::sort::sort(&mut found);
        let item = |(rank, (_, index)): (usize, (_, usize))| {
            let described = |text: &dyn Fn() -> String| if rank < MAX_DESCRIBED { text() } else { String::new() };
            let detail = described(&|| self.summary(index).lines().next().unwrap_or_default().to_owned());
            let (name, kind) = (self.declared[index].declaration.name.clone(), self.kind(index));
            Completion { name, kind, detail, documentation: described(&|| self.documentation(index)) }
        };
        found.into_iter().enumerate().map(item).collect()
    }
}
