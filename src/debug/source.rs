//! The program as the user wrote it: its statements by line, its names and its macros.

use std::sync::Arc;

use clscope::compiler::diagnostic::Place;
use clscope::compiler::ir::debug::{DebugInfo, Meaning, Name, Scope, Statement};
use clscope::compiler::options::MacroOption;
use clscope::compiler::source::{SourceFile, SourceMap, Span};
use clscope::compiler::{Compilation, Language};
use clscope_base::sort::{sort, sort_by_key};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::FileLines;
use crate::types::Types;

pub struct Source {
    pub language: Language,
    pub info: DebugInfo,
    pub types: Types,
    /// By statement.
    pub places: Vec<Place>,
    /// By name, each different text that follows a macro's name in a definition. Only those in use are known.
    pub macros: FxHashMap<String, Vec<String>>,
    compilation: Arc<Compilation>,
}

pub fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl Source {
    /// `None` unless it was built for the debugger.
    pub fn new(compilation: Arc<Compilation>) -> Option<Self> {
        let (module, sources, language) = (compilation.module.as_ref()?, &compilation.sources, compilation.language);
        let mut info = DebugInfo::clone(module.debug.as_ref()?);
        // Linking renames what a WGSL module declares.
        for name in info.names.iter_mut().filter(|_| language == Language::Wgsl) {
            let written = sources.text(name.span);
            if !written.is_empty() && name.text.contains(written) {
                name.text = written.to_owned();
            }
        }
        let places = info.statements.iter().map(|statement| place_in(sources, statement.span)).collect();
        let types = Types::new(&info.types, language, module.pointer_bytes);
        Some(Self { language, info, types, places, macros: macros_of(&compilation), compilation })
    }

    pub fn sources(&self) -> &SourceMap {
        &self.compilation.sources
    }

    /// Without the white space that ends a statement's head.
    pub fn place(&self, span: Span) -> Place {
        place_in(self.sources(), span)
    }

    pub fn statement(&self, id: u32) -> &Statement {
        &self.info.statements[id as usize]
    }

    /// The file of this name, or whose path ends with it. With no name, the main file.
    pub fn file(&self, name: Option<&str>) -> Option<&SourceFile> {
        let files = self.sources().files();
        let Some(name) = name else { return files.first() };
        let ends_with =
            |path: &str, end: &str| path.strip_suffix(end).is_some_and(|folder| folder.ends_with(['/', '\\']));
        let exact = files.iter().find(|file| file.name == name);
        exact.or_else(|| files.iter().find(|file| ends_with(&file.name, name) || ends_with(name, &file.name)))
    }

    /// Orders the statements of a line as they are written.
    pub fn order_on_line(&self, id: u32) -> (u32, u32) {
        (self.places[id as usize].column, id)
    }

    pub fn statements_in<'s>(&'s self, file: &'s str) -> impl Iterator<Item = (u32, &'s Place)> + Clone {
        (0..).zip(&self.places).filter(move |(_, place)| place.file == file)
    }

    /// The statements at which a breakpoint on this line stops. If none begins there, they are those of the line on which
    /// a statement that reaches it begins, or else of the function's next.
    pub fn stops_on(&self, file: &str, line: u32) -> Vec<u32> {
        let stops = self.statements_in(file).filter(|&(id, _)| !self.statement(id).is_end);
        let reaching =
            stops.clone().filter(|(_, it)| (it.line..=it.end_line).contains(&line)).map(|(_, it)| it.line).max();
        let later = self.statements_in(file).map(|(_, place)| place.line).filter(|&own| own >= line).min();
        let all: Vec<_> = stops.filter(|(_, place)| Some(place.line) == reaching.or(later)).collect();
        // In a loop on one line, the body stands for each round. The step is written before it, and numbered after it.
        let is_step = |id: u32, place: &Place| {
            let function = self.statement(id).function;
            all.iter().any(|&(other, at)| {
                other < id && at.column > place.column && self.statement(other).function == function
            })
        };
        all.iter().filter(|&&(id, place)| !is_step(id, place)).map(|&(id, _)| id).collect()
    }

    pub fn breakable_lines(&self) -> Vec<FileLines> {
        let mut files = Vec::<FileLines>::new();
        for (place, _) in self.places.iter().zip(&self.info.statements).filter(|(_, statement)| !statement.is_end) {
            match files.iter_mut().find(|known| known.file == place.file) {
                Some(known) => known.lines.push(place.line),
                None => files.push(FileLines { file: place.file.clone(), lines: vec![place.line] }),
            }
        }
        for FileLines { lines, .. } in &mut files {
            sort(lines);
            lines.dedup();
        }
        files
    }

    /// What `text` names in a scope. It may leave out namespaces if only one name fits, or add an enumerator's type.
    pub fn find(&self, scope: Scope, text: &str) -> Option<&Name> {
        let ends_with = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|outer| outer.ends_with("::"));
        self.info.names_in(scope).find(|name| name.text == text).or_else(|| {
            let is_enumerator =
                |name: &Name| matches!(name.meaning, Meaning::Enumerator(_)) && ends_with(text, &name.text);
            let mut fitting =
                self.info.names_in(scope).filter(|name| ends_with(&name.text, text) || is_enumerator(name));
            fitting.next().filter(|first| fitting.all(|other| other.text == first.text))
        })
    }

    /// The names of a scope that no other hides, outermost first.
    pub fn visible(&self, scope: Scope) -> Vec<&Name> {
        let mut seen = FxHashSet::default();
        let mut names: Vec<_> = self.info.names_in(scope).filter(|name| seen.insert(&name.text)).collect();
        names.reverse();
        names
    }
}

fn place_in(sources: &SourceMap, span: Span) -> Place {
    let origin = sources.origin(span);
    let trimmed = Span { end: origin.start + sources.text(origin).trim_end().len() as u32, ..origin };
    let start_of_main =
        || Place { file: sources.files()[0].name.clone(), line: 1, column: 1, end_line: 1, end_column: 1 };
    Place::of(trimmed, sources).unwrap_or_else(start_of_main)
}

fn macros_of(compilation: &Compilation) -> FxHashMap<String, Vec<String>> {
    let mut spans: Vec<_> = compilation.sources.used_macros().collect();
    sort_by_key(&mut spans, |span| span.start);
    spans.dedup();
    let mut macros = FxHashMap::<String, Vec<String>>::default();
    let mut define = |text: &str| {
        let (name, rest) = text.split_at(text.find(|letter| !is_word_letter(letter)).unwrap_or(text.len()));
        let definitions = macros.entry(name.to_owned()).or_default();
        if !definitions.iter().any(|known| known.split_whitespace().eq(rest.split_whitespace())) {
            definitions.push(rest.to_owned());
        }
    };
    spans.into_iter().for_each(|span| define(compilation.sources.text(span)));
    // In WGSL such an option may set an override, whose own name then serves.
    for option in compilation.options.macros.iter().filter(|_| compilation.language != Language::Wgsl).rev() {
        if let MacroOption::Define { name, value } = option {
            let (name, parameters) = name.split_at(name.find('(').unwrap_or(name.len()));
            macros.entry(name.to_owned()).or_insert_with(|| vec![format!("{parameters} {value}")]);
        }
    }
    macros
}
