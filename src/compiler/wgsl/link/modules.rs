//! Follows the names in a shader to the modules that declare them, as naga_oil and WESL do: a module is read when one of
//! its declarations is used, and only the declarations that are used are linked. All of the shader's own are kept.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::MAX_PATH_PARTS;
use super::library::file_of;
use super::outline::{Item, Kind, Outline};
use super::packages::Place;
use super::words::{Words, is_word};
use super::{Linker, MAX_MODULES, Values};
use crate::diagnostic::{Diagnostic, Missing};
use crate::preprocess::limits::{Limit, MAX_DIAGNOSTICS, MAX_SOURCE_BYTES};
use crate::preprocess::normalize;
use crate::source::Span;
use crate::wgsl::builtin::Builtin;
use crate::wgsl::types::Scalar;

pub struct Module {
    pub words: Words,
    pub outline: Outline,
    pub place: Place,
    /// Whether it is naga_oil's rather than WESL's.
    has_hash_imports: bool,
}

/// An item, by the index of its module and its index there. The shader is module 0.
pub type ItemId = (usize, usize);

pub enum Target {
    Item(ItemId),
    /// What `-D` gave.
    Value(String),
}

/// An item that is linked.
pub struct Used {
    pub id: ItemId,
    /// The words of each name that means an item or a value, and what it means.
    pub references: Vec<(Range<usize>, Target)>,
    pub locals: FxHashSet<String>,
}

#[derive(Default)]
pub struct Graph {
    pub modules: Vec<Rc<Module>>,
    /// In the order in which they were reached.
    pub used: Vec<Used>,
    /// For a function, those of naga_oil's `override fn` that replace it, outermost first.
    pub replacements: FxHashMap<ItemId, Vec<ItemId>>,
    /// The names that no module declares, such as WGSL's own.
    pub free_names: FxHashSet<String>,
}

impl Graph {
    pub fn item(&self, (module, item): ItemId) -> (&Module, &Item) {
        (&self.modules[module], &self.modules[module].outline.items[item])
    }
}

struct Resolver<'a, 'l> {
    linker: &'a mut Linker<'l>,
    values: &'a Values,
    graph: Graph,
    /// By path, the index of each module that has been read. `None` if it has errors or is missing.
    by_path: FxHashMap<String, Option<usize>>,
    /// The same, by the importing module and the name that it used.
    by_name: FxHashMap<(usize, Vec<String>), Option<usize>>,
    queue: Vec<ItemId>,
    reached: FxHashSet<ItemId>,
    /// What has been reported, so that it is not looked for again.
    missing_values: FxHashSet<String>,
    undeclared: FxHashSet<(usize, String)>,
    source_bytes: usize,
}

impl Linker<'_> {
    /// `file` is the shader, with its directives and conditions applied.
    pub(super) fn resolve(&mut self, file: usize, values: &Values, has_hash_imports: bool) -> Graph {
        let place = Place { path: normalize(self.input.file_name), root: None };
        let mut resolver = Resolver {
            by_path: FxHashMap::from_iter([(place.path.clone(), Some(0))]),
            source_bytes: self.input.source.len(),
            linker: self,
            values,
            graph: Graph::default(),
            by_name: FxHashMap::default(),
            queue: Vec::new(),
            reached: FxHashSet::default(),
            missing_values: FxHashSet::default(),
            undeclared: FxHashSet::default(),
        };
        resolver.add_module(Words::of(&resolver.linker.sources.files()[file]), place, has_hash_imports);
        if resolver.linker.imports.is_some() {
            resolver.follow_imports();
        }
        while let Some(&id) = resolver.queue.get(resolver.graph.used.len()) {
            resolver.visit(id);
        }
        resolver.graph
    }
}

impl Resolver<'_, '_> {
    fn add_module(&mut self, words: Words, place: Place, has_hash_imports: bool) -> usize {
        let index = self.graph.modules.len();
        let outline = Outline::of(&words, &mut self.linker.diagnostics);
        let module = Rc::new(Module { words, outline, place, has_hash_imports });
        self.graph.modules.push(module.clone());
        for (at, item) in module.outline.items.iter().enumerate() {
            let is_declaration = matches!(item.kind, Kind::Declaration | Kind::Exported);
            // Of two with one name, both are linked, for the checker to refuse.
            let first = module.outline.declarations.get(module.words.at(item.name.start)).filter(|_| is_declaration);
            if index == 0 || first != Some(&at) {
                first.into_iter().chain([&at]).for_each(|&at| self.reach((index, at)));
            }
        }
        index
    }

    /// An import may name a module, which is no fault here.
    fn follow_imports(&mut self) {
        let (shader, reported) = (self.graph.modules[0].clone(), self.linker.diagnostics.len());
        // In the order of the text, so that renaming one does not reorder the linked declarations.
        let mut imports: Vec<_> = shader.outline.imports.values().map(|(import, _)| import).collect();
        clscope_base::sort::sort_by_key(&mut imports, |import| import.span.start);
        for import in imports {
            self.follow(0, import.path.clone(), import.span);
        }
        self.linker.diagnostics.truncate(reported);
    }

    fn reach(&mut self, id: ItemId) {
        if self.reached.insert(id) {
            self.queue.push(id);
        }
    }

    fn visit(&mut self, id: ItemId) {
        let module = self.graph.modules[id.0].clone();
        let item = &module.outline.items[id.1];
        let uses = if item.kind == Kind::Import { Default::default() } else { item.uses(&module.words) };
        if item.kind == Kind::Import && module.has_hash_imports {
            self.require_pasted(id.0, item);
        }
        if item.kind == Kind::Replacement {
            match self.target(id.0, item.name.clone()) {
                Some(Target::Item(replaced)) => self.graph.replacements.entry(replaced).or_default().push(id),
                _ => self.error(module.words.span(item.name.clone()), "this names no function to override".into()),
            }
        }
        let resolve = |words: Range<usize>| Some((words.clone(), self.target(id.0, words)?));
        let references = uses.references.into_iter().filter_map(resolve).collect();
        self.graph.used.push(Used { id, references, locals: uses.locals });
    }

    /// An `#import name` that is still here is naga_oil's, or else Vello's with its file missing. Nothing would ask for
    /// that file, since a shader uses its declarations by their bare names.
    fn require_pasted(&mut self, from: usize, import: &Item) {
        let words = &self.graph.modules[from].clone().words;
        let Range { start, end } = import.range;
        if end == start + 3 && words.at(start + 1) == "import" && words.is_name(start + 2) {
            self.module(from, &[words.at(start + 2).to_owned()], words.span(start + 2..end));
        }
    }

    fn error(&mut self, span: Span, message: String) {
        self.report(Diagnostic::error(span, message));
    }

    /// Every use of a name leads to its import, where one error is enough.
    fn report(&mut self, error: Diagnostic) {
        if self.linker.diagnostics.iter().all(|earlier| earlier.span != error.span) {
            self.linker.diagnostics.push(error);
        }
    }

    /// What the name or path at `range` means in module `from`.
    fn target(&mut self, from: usize, range: Range<usize>) -> Option<Target> {
        if self.linker.diagnostics.len() > MAX_DIAGNOSTICS {
            return None;
        }
        let module = self.graph.modules[from].clone();
        let (Module { words, outline, .. }, span) = (&*module, module.words.span(range.clone()));
        let first = words.at(range.start);
        if let (1, Some(&item)) = (range.len(), outline.declarations.get(first)) {
            self.reach((from, item));
            return Some(Target::Item((from, item)));
        }
        let import = outline.imports.get(first).map(|(import, _)| import);
        let mut path = import.map_or_else(|| vec![first.to_owned()], |import| import.path.clone());
        let imported_module = import.filter(|_| range.len() > 1).map(|import| import.span);
        path.extend(range.skip(2).step_by(2).map(|at| words.at(at).to_owned()));
        if path.len() == 1 {
            self.graph.free_names.insert(first.to_owned());
            // `-D f16` is meant for `@if(f16)`, and must leave the type alone.
            let is_flag =
                |value: &&String| *value == "1" && (Scalar::named(first).is_some() || Builtin::named(first).is_some());
            return self.values.get(first).filter(|value| !is_flag(value)).cloned().map(Target::Value);
        }
        if let (Some(import), Some(rival)) = (import, outline.rival_imports.get(first)) {
            let error = Diagnostic::error(span, format!("'{first}' is imported from two places"));
            self.linker.diagnostics.push(error.with_note(import.span, "here").with_note(rival.span, "and here"));
            return None;
        }
        let target = self.follow(from, path, import.map_or(span, |import| import.span));
        // The import of a module is no name for one of its declarations.
        if let Some(imports) = &mut self.linker.imports {
            imports.pop_if(|&mut (span, _)| Some(span) == imported_module);
        }
        target
    }

    fn follow(&mut self, mut from: usize, mut path: Vec<String>, mut span: Span) -> Option<Target> {
        for _ in 0..MAX_PATH_PARTS {
            let (name, module_name) = path.split_last().filter(|(_, module)| !module.is_empty())?;
            if module_name == ["constants"] && !self.graph.modules[from].has_hash_imports && self.is_hosts(from, name) {
                return self.constant(name, span);
            }
            let index = self.module(from, module_name, span)?;
            let (module, module_name) = (self.graph.modules[index].clone(), module_name.join("::"));
            if let Some(&item) = module.outline.declarations.get(name) {
                let modifier = module.outline.items[item].modifier;
                if index != from && modifier.is_some_and(|at| module.words.at(at) == "private") {
                    self.error(span, format!("'{name}' is private to the module '{module_name}'"));
                }
                self.reach((index, item));
                if let Some(imports) = &mut self.linker.imports {
                    imports.push((span, module.words.span(module.outline.items[item].name.clone())));
                }
                return Some(Target::Item((index, item)));
            }
            let Some((import, true)) = module.outline.imports.get(name) else {
                if self.undeclared.insert((index, name.clone())) {
                    self.report_undeclared(&module, &module_name, name, span);
                }
                return None;
            };
            (from, path, span) = (index, import.path.clone(), import.span);
        }
        self.error(span, "this import leads back to itself".into());
        None
    }

    /// Whether `constants::name` is the host's to supply. A project may have a package of that name instead.
    fn is_hosts(&self, from: usize, name: &str) -> bool {
        let place = &self.graph.modules[from].place;
        self.values.contains_key(name)
            || self.missing_values.contains(name)
            || self.linker.library.wesl_module(&["constants".into()], place, Span::NONE).is_err()
    }

    fn constant(&mut self, name: &str, span: Span) -> Option<Target> {
        let Some(value) = self.values.get(name) else {
            let is_new = self.missing_values.insert(name.to_owned());
            self.linker.diagnostics.extend(is_new.then(|| crate::embedded::no_value(name, span)));
            return None;
        };
        let is_one_word = value.chars().all(|c| is_word(c) || c == '.');
        Some(Target::Value(if is_one_word { value.clone() } else { format!("({value})") }))
    }

    fn report_undeclared(&mut self, module: &Module, module_name: &str, name: &str, span: Span) {
        let file = self.linker.library.read(&module.place.path);
        let is_left_out = file.is_some_and(|file| file.text.split(|c| !is_word(c)).any(|word| word == name));
        let is_close = |own: &&String| own.len().max(name.len()) < 64 && strsim::osa_distance(own, name) <= 2;
        let hint = match module.outline.declarations.keys().filter(is_close).min() {
            _ if is_left_out => Some(format!("'{}' may declare it under a condition that -D sets", module.place.path)),
            close => close.map(|close| format!("did you mean '{close}'?")),
        };
        let error = Diagnostic::error(span, format!("the module '{module_name}' has no '{name}'"));
        self.report(Diagnostic { hint, ..error });
    }

    /// The index of the module that module `from` calls `name`.
    fn module(&mut self, from: usize, name: &[String], span: Span) -> Option<usize> {
        let key = (from, name.to_vec());
        if let Some(&known) = self.by_name.get(&key) {
            return known;
        }
        let (place, exists) = self.locate(from, name, span);
        let index = self.by_path.get(&place.path).copied().unwrap_or_else(|| {
            let path = place.path.clone();
            let index = if exists { self.read(place, span) } else { self.report_missing(name, &path, span) };
            self.by_path.insert(path, index);
            index
        });
        self.by_name.insert(key, index);
        index
    }

    /// Where the module is, or else where it was expected; and whether it is there.
    fn locate(&self, from: usize, name: &[String], span: Span) -> (Place, bool) {
        let (from, library) = (&self.graph.modules[from], &self.linker.library);
        let at = |path| Place { path, root: None };
        let by_import_path = || library.module(name, span).map(at);
        let found = if from.has_hash_imports {
            by_import_path().ok_or_else(|| file_of(name))
        } else {
            // A shader of naga_oil's may have paths and no `#import`.
            let is_wesl = from.place.path.ends_with(".wesl") || !from.outline.imports.is_empty();
            let found = library.wesl_module(name, &from.place, span);
            found.or_else(|expected| (!is_wesl).then(by_import_path).flatten().ok_or(expected))
        };
        found.map_or_else(|expected| (at(expected), false), |place| (place, true))
    }

    fn report_missing(&mut self, name: &[String], path: &str, span: Span) -> Option<usize> {
        let error = Diagnostic::error(span, format!("the module '{}' is not found", name.join("::").trim_matches('"')))
            .with_hint("supply its file with the source, or name its folder with -I");
        self.linker.diagnostics.push(error.with_missing(Missing::Header(path.into())));
        None
    }

    fn read(&mut self, place: Place, span: Span) -> Option<usize> {
        let text = self.linker.library.read(&place.path)?.text.clone();
        self.source_bytes += text.len();
        if self.source_bytes > MAX_SOURCE_BYTES {
            self.linker.diagnostics.push(Limit::SourceBytes.diagnostic(span));
            return None;
        } else if self.graph.modules.len() > MAX_MODULES {
            self.error(span, format!("there are too many modules: the limit is {MAX_MODULES}"));
            return None;
        }
        let file = self.linker.sources.files().len();
        self.linker.sources.add_header(&place.path, text, span);
        let (file, signs) = self.linker.flatten(file, &mut self.values.clone())?;
        let words = self.linker.balanced_words(file)?;
        Some(self.add_module(words, place, signs.hash_imports))
    }
}
