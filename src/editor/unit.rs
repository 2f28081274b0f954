//! The index of one main file with its headers, the same for every language.
//!
//! It ties meanings to the words that the user typed. A word in a macro's body or a template may have several.

use std::cell::OnceCell;

use clscope::compiler::Language;
use clscope::compiler::diagnostic::{Diagnostic, Place};
use clscope::compiler::opencl::cxx::TOOLKIT_FILE;
use clscope::compiler::source::{SourceMap, Span};
use clscope::compiler::survey::{Declaration, Kind, Probed, Reach, Survey};
use rustc_hash::FxHashMap;

use crate::reference;
use crate::structure::Structure;
use crate::words::File;

/// How many different instances of a template's declaration are kept.
const MAX_INSTANCES: usize = 4;

/// A word, by the index of its file and its index there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Spot {
    pub file: usize,
    pub word: usize,
}

/// One declaration in the text.
pub struct Declared {
    pub declaration: Declaration,
    /// The same in other instances of its template, where they differ.
    pub others: Vec<Declaration>,
    /// `None` if no file spells it: `##` made it, or it is the toolkit's.
    pub spot: Option<Spot>,
    /// The index of its name among the preprocessed tokens. A macro has none.
    pub token: Option<usize>,
    /// The index of one declaration that stands for all those of the same thing.
    pub group: usize,
}

/// What the compiler says of a word.
#[derive(Clone, Default)]
pub struct Meaning {
    /// Indices of declarations.
    pub declared: Vec<usize>,
    /// Present if it means something of the language's own, with the overload or type if that is known.
    pub builtin: Option<String>,
}

pub struct Unit {
    pub language: Language,
    pub sources: SourceMap,
    /// The main file is the first.
    pub files: Vec<File>,
    pub structure: Structure,
    pub declared: Vec<Declared>,
    pub meanings: FxHashMap<Spot, Meaning>,
    /// The uses that no word spells, each with its declaration.
    pub unspelt: Vec<(usize, Span)>,
    pub probed: Option<Probed>,
    pub errors: usize,
    pub device_errors: Vec<Diagnostic>,
    pub is_embedded: bool,
    by_name: FxHashMap<String, Vec<usize>>,
    file_indices: FxHashMap<String, usize>,
    /// By file, the offset of each of its tokens, with the greatest index of a token up to there.
    token_offsets: OnceCell<Vec<Vec<(usize, usize)>>>,
}

impl Unit {
    pub fn new(survey: Survey, language: Language) -> Self {
        let (mut files, mut file_indices) = (Vec::new(), FxHashMap::default());
        for source in survey.sources.files().iter().filter(|file| file.name != TOOLKIT_FILE) {
            file_indices.entry(source.name.clone()).or_insert_with(|| {
                files.push(File::new(source, language));
                files.len() - 1
            });
        }
        let mut unit = Self {
            language,
            sources: survey.sources,
            files,
            structure: Structure::new(survey.tokens, survey.symbols, language),
            declared: Vec::new(),
            meanings: FxHashMap::default(),
            unspelt: Vec::new(),
            probed: survey.probed,
            errors: survey.errors,
            device_errors: survey.device_errors,
            is_embedded: survey.is_embedded,
            by_name: FxHashMap::default(),
            file_indices,
            token_offsets: OnceCell::new(),
        };
        let mut by_span = FxHashMap::default();
        for declaration in survey.declarations.into_iter().filter(|it| !it.span.is_none()) {
            match by_span.get(&declaration.span) {
                Some(&known) => unit.add_instance(known, declaration),
                None => _ = by_span.insert(declaration.span, unit.add_checked(declaration)),
            }
        }
        for (one, other) in survey.redeclarations {
            by_span.get(&one).zip(by_span.get(&other)).inspect(|&(&one, &other)| unit.join(one, other));
        }
        for (span, declared) in survey.uses {
            by_span.get(&unit.key(declared)).inspect(|&&index| unit.add_use(span, index));
        }
        for (span, text) in survey.builtins {
            // The checker takes a name that nothing declares for a built-in's, until it looks.
            let is_known = |&spot: &Spot| !text.is_empty() || reference::find(language, unit.word(spot)).is_some();
            if let Some(spot) = unit.spot_of(span).filter(is_known) {
                unit.meanings.entry(spot).or_default().builtin = Some(text);
            }
        }
        unit.add_macros();
        for index in 0..unit.declared.len() {
            unit.declared[index].group = unit.root(index);
        }
        unit
    }

    /// WGSL's linker gives spans in the texts that it derives, and all else is in the user's.
    fn key(&self, span: Span) -> Span {
        if self.language == Language::Wgsl { self.sources.origin(span) } else { span }
    }

    fn add_checked(&mut self, mut declaration: Declaration) -> usize {
        let token = self.structure.token_of(declaration.span);
        if declaration.kind == Kind::Variable && token.is_some_and(|token| self.structure.is_parameter(token)) {
            declaration.kind = Kind::Parameter;
        }
        let spot = self.spot_of(declaration.span).filter(|&spot| self.word(spot) == declaration.name);
        self.add(declaration, spot, token)
    }

    pub fn add(&mut self, declaration: Declaration, spot: Option<Spot>, token: Option<usize>) -> usize {
        let index = self.declared.len();
        self.by_name.entry(declaration.name.clone()).or_default().push(index);
        self.declared.push(Declared { declaration, others: Vec::new(), spot, token, group: index });
        if let Some(spot) = spot {
            // A macro declares it anew at each use.
            match self.meanings.get(&spot).and_then(|meaning| meaning.declared.first()) {
                Some(&earlier) => self.join(earlier, index),
                None => self.add_meaning(spot, index),
            }
        }
        index
    }

    fn add_instance(&mut self, index: usize, mut instance: Declaration) {
        let Declared { declaration: first, others, .. } = &mut self.declared[index];
        if first.reach == Reach::Member && instance.kind == Kind::Enumerator {
            first.reach = instance.reach;
        }
        (instance.kind, instance.reach) = (first.kind, first.reach);
        let says = |it: &Declaration| (it.text.clone(), it.value.clone());
        let is_blank = |it: &Declaration| it.text.is_empty() && it.value.is_none();
        if is_blank(first) {
            *first = instance;
        } else if !is_blank(&instance)
            && others.len() + 1 < MAX_INSTANCES
            && others.iter().chain([&*first]).all(|it| says(it) != says(&instance))
        {
            others.push(instance);
        }
    }

    fn add_use(&mut self, span: Span, index: usize) {
        let name = &self.declared[index].declaration.name;
        // WGSL's imports can give another name.
        let is_alias = |spot: Spot| self.language == Language::Wgsl && self.files[spot.file].is_name(spot.word);
        match self.spot_of(span).filter(|&spot| self.word(spot) == name || is_alias(spot)) {
            Some(spot) => self.add_meaning(spot, index),
            None if self.is_builtin(index) => {}
            None => self.unspelt.push((index, span)),
        }
    }

    pub fn add_meaning(&mut self, spot: Spot, index: usize) {
        let declared = &mut self.meanings.entry(spot).or_default().declared;
        // A macro's body may be used thousands of times, and a few of its meanings tell that it has several.
        if declared.len() < 256 && !declared.contains(&index) {
            declared.push(index);
        }
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.declared[index].group != index {
            self.declared[index].group = self.declared[self.declared[index].group].group;
            index = self.declared[index].group;
        }
        index
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        self.declared[one.max(other)].group = one.min(other);
    }

    /// The word that spells the token at `span`: in a macro's body if it came from one, and a path's last.
    pub fn spot_of(&self, span: Span) -> Option<Spot> {
        let span = self.sources.origin(span);
        let span =
            if span.expansion == 0 { span } else { self.sources.origin(self.sources.macro_chain(span).last()?.1) };
        let (file, start) = self.offset_of(span)?;
        let word = self.files[file].words_before(start + (span.end - span.start).max(1) as usize).checked_sub(1)?;
        (self.files[file].words[word].bytes.start >= start).then_some(Spot { file, word })
    }

    /// The file that has `span`, and where that starts in it.
    pub fn offset_of(&self, span: Span) -> Option<(usize, usize)> {
        let source = self.sources.file_at(span.start)?;
        Some((self.file_named(&source.name)?, (span.start - source.base) as usize))
    }

    pub fn file_named(&self, name: &str) -> Option<usize> {
        self.file_indices.get(name).copied()
    }

    pub fn word(&self, spot: Spot) -> &str {
        self.files[spot.file].at(spot.word)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    /// Every declaration of the same thing.
    pub fn group_of(&self, index: usize) -> impl Iterator<Item = usize> + use<'_> {
        let Declared { declaration, group, .. } = &self.declared[index];
        self.named(&declaration.name).filter(move |&other| self.declared[other].group == *group)
    }

    pub fn kind(&self, index: usize) -> Kind {
        self.declared[index].declaration.kind
    }

    /// Whether CUDA's toolkit declares it.
    pub fn is_builtin(&self, index: usize) -> bool {
        self.sources.file_at(self.declared[index].declaration.span.start).is_some_and(|file| file.name == TOOLKIT_FILE)
    }

    /// `None` for a place that is in no file of the user's.
    pub fn place(&self, span: Span) -> Option<Place> {
        Place::of(span, &self.sources).filter(|place| !place.file.starts_with('<'))
    }

    pub fn span_of(&self, spot: Spot) -> Span {
        let file = &self.files[spot.file];
        file.span(file.words[spot.word].bytes.clone())
    }

    /// The place of a declaration's name, or else of the macro that made it.
    pub fn place_of_declaration(&self, index: usize) -> Option<Place> {
        let Declared { declaration, spot, .. } = &self.declared[index];
        self.place(spot.map_or(declaration.span, |spot| self.span_of(spot)))
    }

    /// How many preprocessed tokens come before an offset of a file.
    pub fn gap_at(&self, file: usize, offset: usize) -> usize {
        let tokens = &self.token_offsets.get_or_init(|| self.find_token_offsets())[file];
        match tokens.partition_point(|&(start, _)| start < offset) {
            0 => tokens.first().map_or(0, |&(_, first)| first),
            count => tokens[count - 1].1 + 1,
        }
    }

    fn find_token_offsets(&self) -> Vec<Vec<(usize, usize)>> {
        let mut files = vec![Vec::new(); self.files.len()];
        for (index, token) in self.structure.tokens.iter().enumerate() {
            self.offset_of(self.sources.origin(token.span)).inspect(|&(file, start)| files[file].push((start, index)));
        }
        for tokens in &mut files {
            clscope_base::sort::sort(tokens);
            (1..tokens.len()).for_each(|at| tokens[at].1 = tokens[at].1.max(tokens[at - 1].1));
        }
        files
    }
}
