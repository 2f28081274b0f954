//! The linker: from WGSL as projects write it to one text of standard WGSL, which the checker and WebGPU both get.
//!
//! Each step is taken only if the text shows signs of it, so standard WGSL is left as it is. A step writes a derived file,
//! whose spans the [`SourceMap`] follows back to the user's.
//!
//! | Step | Module |
//! |---|---|
//! | Take a shader out of JavaScript, TypeScript or HTML | `script` |
//! | `#define`, `#if`, `#include`, and Vello's `#import` | `directives` |
//! | `{NAME}`, `${NAME}` and `#{NAME}` | `placeholders` |
//! | WESL's `@if` | `conditions` |
//! | Follow naga_oil's and WESL's imports; each module takes the three steps above | `modules`, `library`, `packages` |
//! | Write out what is used | `assemble` |

mod assemble;
mod conditions;
mod directives;
mod imports;
mod library;
mod modules;
mod outline;
mod packages;
mod placeholders;
mod script;
mod words;

use rustc_hash::FxHashMap;

use self::assemble::{Assembly, Renamed, with_own_names};
pub(crate) use self::conditions::conditional_declarations;
use self::library::Library;
use self::words::Words;
pub(crate) use self::words::split;
use crate::Input;
use crate::compile::{has_extension, is_script};
use crate::diagnostic::Diagnostic;
use crate::embedded::EmbeddedShader;
use crate::options::{BuildOptions, MacroOption};
use crate::preprocess::limits::{Limit, MAX_SOURCE_BYTES};
use crate::rewrite::Rewrite;
use crate::source::{SourceMap, Span};

pub const MAX_MODULES: usize = 1024;
/// For the files that are read and all that the steps write.
const MAX_WORKING_BYTES: usize = 8 * MAX_SOURCE_BYTES;

pub struct Linked {
    /// The first file is the one that was given.
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    /// The index in `sources` of the standard WGSL. `None` if a diagnostic is an error.
    pub flat: Option<usize>,
    /// The build options, less each `-D` that is not for an override.
    pub options: BuildOptions,
    /// The shaders in a script.
    pub shaders: Vec<EmbeddedShader>,
    /// In a survey, each name in an import that has been followed, with that of the declaration which it brings.
    pub imports: Option<Vec<(Span, Span)>>,
    renamed: Vec<Renamed>,
}

/// What `-D` and `#define` give, by name.
type Values = FxHashMap<String, String>;

struct Linker<'a> {
    input: &'a Input<'a>,
    options: &'a BuildOptions,
    library: Library<'a>,
    sources: SourceMap,
    diagnostics: Vec<Diagnostic>,
    shaders: Vec<EmbeddedShader>,
    imports: Option<Vec<(Span, Span)>>,
    renamed: Vec<Renamed>,
}

/// What a text has that WGSL lacks.
#[derive(Clone, Copy, Default)]
struct Signs {
    directives: bool,
    /// `#import` or `#define_import_path`.
    hash_imports: bool,
    placeholders: bool,
    conditions: bool,
    paths: bool,
}

impl Signs {
    fn of(text: &str) -> Self {
        let (mut signs, mut before) = (Self::default(), [""; 2]);
        for word in split(text).map(|word| &text[word]) {
            match (before, word) {
                ([_, "#"], "import" | "define_import_path") => signs.hash_imports = true,
                (_, "#") => (signs.directives, signs.placeholders) = (true, true),
                (["{", inner], "}") if inner != ";" => signs.placeholders = true,
                ([_, "@"], "if" | "elif" | "else") => signs.conditions = true,
                (_, "::" | "import") => signs.paths = true,
                _ => {}
            }
            before = [before[1], word];
        }
        signs
    }
}

/// `options` are `input.options`, parsed.
pub fn link(input: &Input, options: &BuildOptions) -> Linked {
    link_noting(input, options, None)
}

/// The same, but it also follows the imports that the shader does not use, and gives what it can of a text with errors.
pub(crate) fn link_for_survey(input: &Input, options: &BuildOptions) -> Linked {
    link_noting(input, options, Some(Vec::new()))
}

fn link_noting(input: &Input, options: &BuildOptions, imports: Option<Vec<(Span, Span)>>) -> Linked {
    let mut linker = Linker {
        input,
        options,
        library: Library::new(input, options),
        sources: SourceMap::default(),
        diagnostics: Vec::new(),
        shaders: Vec::new(),
        imports,
        renamed: Vec::new(),
    };
    linker.sources.add(input.file_name, input.source);
    let flat = linker.run();
    let Linker { library, sources, mut diagnostics, shaders, imports, renamed, .. } = linker;
    diagnostics.extend(library.ties.take());
    let flat = flat.filter(|_| imports.is_some() || !diagnostics.iter().any(Diagnostic::is_error));
    let mut options = options.clone();
    // Of standard WGSL, a `-D` that does nothing is worth a warning. A dialect is often given many that it does not use.
    if let Some(flat @ 1..) = flat {
        keep_overrides(&mut options, &sources.files()[flat].text);
    }
    Linked { sources, diagnostics, flat, options, shaders, imports, renamed }
}

fn keep_overrides(options: &mut BuildOptions, text: &str) {
    let words = || split(text).map(|word| &text[word]);
    let names: rustc_hash::FxHashSet<&str> =
        words().zip(words().skip(1)).filter(|(keyword, _)| *keyword == "override").map(|(_, name)| name).collect();
    options.macros.retain(|(MacroOption::Define { name, .. } | MacroOption::Undefine(name))| {
        names.contains(name.as_str()) || name.parse::<u16>().is_ok()
    });
}

impl Linked {
    /// What the user calls a name of the linked text.
    pub fn own_name<'a>(&'a self, linked: &'a str) -> &'a str {
        self.renamed.iter().find(|it| it.linked == linked).and_then(|it| it.shown.rsplit("::").next()).unwrap_or(linked)
    }

    pub fn with_own_names(&self, text: &str) -> String {
        with_own_names(text, &self.renamed)
    }

    /// Puts the user's names in a message about the linked text.
    pub fn restore_names(&self, diagnostic: &mut Diagnostic) {
        let notes = diagnostic.notes.iter_mut().map(|(_, note)| note);
        for text in notes.chain(&mut diagnostic.hint).chain([&mut diagnostic.message]) {
            *text = self.with_own_names(text);
        }
    }
}

impl Linker<'_> {
    fn run(&mut self) -> Option<usize> {
        let mut values = Values::default();
        for option in &self.options.macros {
            match option {
                MacroOption::Define { name, value } => values.insert(name.clone(), value.clone()),
                MacroOption::Undefine(name) => values.remove(name),
            };
        }
        let shader = if is_script(self.input.file_name, self.input.source) { self.extract(&values)? } else { 0 };
        let (file, signs) = self.flatten(shader, &mut values)?;
        if !(signs.paths || signs.hash_imports || has_extension(self.input.file_name, &["wesl"])) && values.is_empty() {
            return Some(file);
        }
        let graph = self.resolve(file, &values, signs.hash_imports);
        let assembly = Assembly::new(&graph, &mut self.diagnostics);
        let text = assembly.text();
        self.renamed = assembly.renamed;
        text.map_or(Some(file), |text| self.add(text, file))
    }

    /// Applies the directives, placeholders and conditions of one file.
    fn flatten(&mut self, mut file: usize, values: &mut Values) -> Option<(usize, Signs)> {
        let mut signs = Signs::of(&self.sources.files()[file].text);
        let has_function_macro = values.keys().any(|name| name.contains('('));
        if signs.directives || has_function_macro || !self.options.forced_includes.is_empty() {
            file = self.preprocess(file, signs, values)?;
            signs = Signs { hash_imports: signs.hash_imports, ..Signs::of(&self.sources.files()[file].text) };
        }
        if signs.placeholders {
            file = self.fill_placeholders(file, values)?;
        }
        if signs.conditions {
            file = self.apply_conditions(file, values)?;
        }
        Some((file, signs))
    }

    /// Adds the file that was derived from the one at index `from`, and gives its index.
    fn add(&mut self, text: Rewrite, from: usize) -> Option<usize> {
        let held = self.sources.files().last().map_or(0, |last| last.base as usize);
        if let Some(span) = text.overflow.or((held > MAX_WORKING_BYTES).then_some(Span::NONE)) {
            self.diagnostics.push(Limit::LinkedBytes.diagnostic(span));
            return None;
        }
        let name = self.sources.files()[from].name.clone();
        Some(self.sources.add_derived(&name, text.text.into(), text.pieces))
    }

    /// Where a bracket has no partner, nobody can tell where a declaration or a condition ends.
    fn balanced_words(&mut self, file: usize) -> Option<Words> {
        let words = Words::of(&self.sources.files()[file]);
        let Some(at) = words.unbalanced else { return Some(words) };
        let message = format!("this '{}' has no matching bracket", words.at(at));
        self.diagnostics.push(Diagnostic::error(words.span(at..at + 1), message));
        None
    }
}
