//! The way into the compiler: [`compile`] turns source text into IR and diagnostics. It chooses the front end, and does
//! what all languages share.

mod cuda;
mod fragment;
mod link;
mod no_kernel;
pub mod program;
mod recognize;
mod wgsl;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::recognize::language as detect_language;
pub(crate) use self::recognize::{has_extension, is_page, is_python, is_script};
use super::Target;
use super::diagnostic::{Diagnostic, LocatedDiagnostic, Missing, Severity};
use super::embedded::EmbeddedShader;
use super::ir::{Module, Pipeline};
use super::kernel::DeclaredOverride;
use super::options::BuildOptions;
use super::preprocess::limits::{Limit, MAX_DIAGNOSTICS, MAX_SOURCE_BYTES};
use super::preprocess::{Preprocessed, preprocess};
use super::source::{SourceFile, SourceMap, Span};
use super::wgsl_out::WebText;
use crate::transfer::{Decode, Encode};
use clscope_base::sort::sort_by_key;
use clscope_base::text;

/// A source language: OpenCL C, WGSL, or CUDA, which includes HIP.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Encode, Decode)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Language {
    OpenCl,
    Wgsl,
    Cuda,
}

/// The files that `#include` and imports can reach. The compiler does no I/O of its own.
pub trait Includes {
    /// The bytes at `path`, which uses forward slashes, or `None` if there is no such file.
    fn read(&self, path: &str) -> Option<Vec<u8>>;

    /// The files at any depth under `folder`, relative to it. `folder` is empty or ends with a slash. WGSL's modules are
    /// searched for in these.
    fn list(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }
}

impl<F: Fn(&str) -> Option<Vec<u8>>> Includes for F {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self(path)
    }
}

pub struct Input<'a> {
    pub source: &'a str,
    pub file_name: &'a str,
    /// Detected from the name and the text when absent.
    pub language: Option<Language>,
    /// The option string of `clBuildProgram`.
    pub options: &'a str,
    pub includes: &'a dyn Includes,
}

impl<'a> Input<'a> {
    /// A source with no options and no headers.
    pub fn new(source: &'a str) -> Self {
        let file_name = Self::default_name(source, None);
        Self { source, file_name, language: None, options: "", includes: &|_: &str| None }
    }

    /// What diagnostics call a source that has no name.
    pub fn default_name(source: &str, language: Option<Language>) -> &'static str {
        match language.unwrap_or_else(|| recognize::language("", source)) {
            Language::OpenCl => "kernel.cl",
            Language::Wgsl => "kernel.wgsl",
            Language::Cuda => "kernel.cu",
        }
    }

    pub fn language(&self) -> Language {
        self.language.unwrap_or_else(|| recognize::language(self.file_name, self.source))
    }
}

/// Why there is no module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Failure {
    /// `CL_INVALID_BUILD_OPTIONS`.
    Options,
    /// `CL_BUILD_PROGRAM_FAILURE`.
    Source,
}

#[derive(Debug, Encode, Decode)]
pub struct Compilation {
    pub language: Language,
    pub options: BuildOptions,
    /// The main file is the first one.
    pub sources: SourceMap,
    /// In the order of the source.
    pub diagnostics: Vec<Diagnostic>,
    /// Present exactly when no diagnostic is an error. It is unoptimised and has no `goto`.
    pub module: Option<Module>,
    pub failure: Option<Failure>,
    /// The WGSL overrides that `-D` sets, as WebGPU's pipeline constants: keyed by `@id` if there is one, else by name.
    #[borsh(skip)]
    pub overrides: Vec<(String, f64)>,
    /// The WGSL entry points that are not in the module because an override has no valid value, each with its error.
    #[borsh(skip)]
    pub left_out: Vec<(String, Diagnostic)>,
    /// A WGSL source that has passed the checker.
    #[borsh(skip)]
    pub checked: Option<Arc<crate::wgsl::tree::Module>>,
    /// How a WGSL source is given to WebGPU.
    #[borsh(skip)]
    pub web_text: WebText,
    /// If the source is a script, the shaders in it.
    #[borsh(skip)]
    pub embedded_shaders: Vec<EmbeddedShader>,
    /// Whether a CUDA source defines `main`, and so is a whole program.
    pub has_main: bool,
    /// The index in `sources` of the linked WGSL.
    linked_file: usize,
    missing_kernel: Option<Diagnostic>,
}

/// The front ends that a program has. A wasm module names one of these, and the linker drops the other front ends.
#[derive(Clone, Copy)]
pub struct Compiler {
    /// Whether `compile` can be given the language now.
    pub reads: fn(Language) -> bool,
    pub compile: fn(&Input, &Target) -> Compilation,
    /// As [`Input::declared_overrides`], which takes WGSL's front end.
    pub declared_overrides: fn(&Input) -> Option<Vec<DeclaredOverride>>,
}

impl Compiler {
    pub const ALL: Self = Self { reads: |_| true, compile, ..Self::WGSL };
    pub const OPENCL: Self =
        Self { reads: |language| language == Language::OpenCl, compile: compile_opencl, declared_overrides: |_| None };
    pub const WGSL: Self = Self {
        reads: |language| language == Language::Wgsl,
        compile: compile_wgsl,
        declared_overrides: |input| input.declared_overrides(),
    };
    pub const CUDA: Self = Self { reads: |language| language == Language::Cuda, compile: compile_cuda, ..Self::OPENCL };
}

/// Turns preprocessed OpenCL C into a module, as `opencl::compile` does.
type FrontEnd<'a> =
    &'a mut dyn FnMut(&mut Preprocessed, &BuildOptions, &Target, &mut Vec<Diagnostic>) -> Option<Module>;

/// Never fails: whatever is wrong with the input is in [`Compilation::diagnostics`].
pub fn compile(input: &Input, target: &Target) -> Compilation {
    match input.language() {
        Language::OpenCl => compile_debuggable_opencl(input, target),
        Language::Wgsl => compile_wgsl(input, target),
        Language::Cuda => compile_cuda(input, target),
    }
}

/// [`compile`] for a source that is known to be CUDA.
pub fn compile_cuda(input: &Input, target: &Target) -> Compilation {
    compile_with(input, Language::Cuda, &mut |compilation, input| compilation.compile_cuda(input, target))
}

/// [`compile`] for a source that is known to be WGSL.
pub fn compile_wgsl(input: &Input, target: &Target) -> Compilation {
    compile_with(input, Language::Wgsl, &mut |compilation, input| compilation.compile_wgsl(input, target))
}

/// [`compile`] for a source that is known to be OpenCL C.
pub fn compile_debuggable_opencl(input: &Input, target: &Target) -> Compilation {
    compile_opencl_with(input, target, &mut super::opencl::compile_debuggable)
}

/// The same for a module that must be small: it never makes the debugger's table.
pub fn compile_opencl(input: &Input, target: &Target) -> Compilation {
    compile_opencl_with(input, target, &mut super::opencl::compile)
}

fn compile_opencl_with(input: &Input, target: &Target, front_end: FrontEnd) -> Compilation {
    compile_with(input, Language::OpenCl, &mut |compilation, input| {
        compilation.compile_opencl(input, target, front_end)
    })
}

/// A compilation that has failed for a reason that is nowhere in the source.
pub(crate) fn refuse(input: &Input, reason: impl Into<String>) -> Compilation {
    Compilation::new(input.language()).refuse(input, Failure::Source, Diagnostic::error(Span::NONE, reason))
}

/// The steps that every language shares, around `translate`.
fn compile_with(input: &Input, language: Language, translate: &mut dyn FnMut(&mut Compilation, &Input)) -> Compilation {
    let mut compilation = Compilation::new(language);
    let error = |message: String| Diagnostic::error(Span::NONE, message);
    // A caller that read the file as a string may have left in its byte order mark, or read a binary file.
    let source = match text::decode(input.source.as_bytes()) {
        Ok(source) if source.len() <= MAX_SOURCE_BYTES => source,
        Ok(_) => return compilation.refuse(input, Failure::Source, Limit::SourceBytes.diagnostic(Span::NONE)),
        Err(binary) => return compilation.refuse(input, Failure::Source, error(binary.to_string())),
    };
    let input = &Input { source: &source, ..*input };
    match BuildOptions::parse_for(language, input.options) {
        Ok(options) => compilation.options = options,
        Err(invalid) => return compilation.refuse(input, Failure::Options, error(invalid.to_string())),
    }
    translate(&mut compilation, input);
    compilation.conclude();
    compilation
}

impl Compilation {
    fn new(language: Language) -> Self {
        Self {
            language,
            options: BuildOptions::default(),
            sources: SourceMap::default(),
            diagnostics: Vec::new(),
            module: None,
            failure: None,
            overrides: Vec::new(),
            left_out: Vec::new(),
            checked: None,
            web_text: WebText::default(),
            embedded_shaders: Vec::new(),
            has_main: false,
            linked_file: 0,
            missing_kernel: None,
        }
    }

    /// A build of the same source, with a module that has been derived from this one's.
    pub fn with_module(&self, module: Module) -> Self {
        let (options, sources) = (self.options.clone(), self.sources.clone());
        Self { options, sources, module: Some(module), ..Self::new(self.language) }
    }

    /// The text of the main file.
    pub fn source(&self) -> &str {
        &self.sources.files()[0].text
    }

    /// A WGSL source as one text of standard WGSL, which is what WebGPU is given.
    pub fn wgsl(&self) -> &SourceFile {
        &self.sources.files()[self.linked_file]
    }

    pub fn located_diagnostics(&self) -> Vec<LocatedDiagnostic> {
        self.diagnostics.iter().map(|diagnostic| diagnostic.locate(&self.sources)).collect()
    }

    /// The error for a program that compiles but has no kernel. It is not among `diagnostics`, because
    /// `clBuildProgram` accepts such a program.
    pub fn missing_kernel(&self) -> Option<Diagnostic> {
        self.missing_kernel.clone()
    }

    /// The error for asking for a kernel that is among `left_out`.
    pub fn why_left_out(&self, kernel: &str) -> Option<&Diagnostic> {
        self.left_out.iter().find(|(name, _)| name == kernel).map(|(_, error)| error)
    }

    fn refuse(mut self, input: &Input, failure: Failure, error: Diagnostic) -> Self {
        self.sources.add(input.file_name, if failure == Failure::Options { input.source } else { "" });
        Self { diagnostics: vec![error], failure: Some(failure), ..self }
    }

    fn compile_opencl(&mut self, input: &Input, target: &Target, front_end: FrontEnd) {
        let mut preprocessed = preprocess(input, &self.options, target);
        self.diagnostics = std::mem::take(&mut preprocessed.diagnostics);
        if preprocessed.complete {
            self.module = front_end(&mut preprocessed, &self.options, target, &mut self.diagnostics);
        }
        if self.module.as_ref().is_some_and(|module| module.kernels.is_empty()) {
            self.missing_kernel = Some(no_kernel::explain_opencl(&preprocessed));
        }
        self.sources = preprocessed.sources;
    }

    /// Puts the diagnostics in their final form, and keeps the module only if none is an error. Every front end
    /// finishes here, so this is where a build with debug assertions verifies its IR.
    fn conclude(&mut self) {
        let sources = &self.sources;
        sort_by_key(&mut self.diagnostics, |diagnostic| reading_order(diagnostic.span, sources));
        let is_invalid = self.diagnostics.iter().any(Diagnostic::is_error);
        if is_invalid && let Some(error) = sources.files().first().and_then(recognize::script_without_kernel) {
            self.diagnostics = vec![error];
        } else if (is_invalid || self.missing_kernel.is_some())
            && self.embedded_shaders.is_empty()
            && let Some(foreign) = recognize::foreign(&sources.files()[0], self.language)
        {
            if is_invalid {
                // The other errors follow from this one. The first stays, in case the guess is wrong.
                let is_worth_keeping = |d: &Diagnostic| d.is_error() && !matches!(d.missing, Some(Missing::Header(_)));
                let first = self.diagnostics.drain(..).find(is_worth_keeping);
                self.diagnostics.extend(std::iter::once(foreign).chain(first));
            } else {
                self.missing_kernel = Some(foreign);
            }
        }
        self.apply_warning_options();
        self.limit_diagnostics();
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            (self.module, self.missing_kernel, self.failure) = (None, None, Some(Failure::Source));
        }
        self.module = self.module.take().map(|module| Pipeline::new("the front end", module).finish());
    }

    fn apply_warning_options(&mut self) {
        if self.options.inhibit_warnings {
            self.diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Warning);
        } else if self.options.warnings_are_errors {
            for warning in self.diagnostics.iter_mut().filter(|it| it.severity == Severity::Warning && !it.is_advice) {
                warning.severity = Severity::Error;
                warning.message.push_str(" [-Werror]");
            }
        }
    }

    /// Errors are kept in preference to warnings.
    fn limit_diagnostics(&mut self) {
        if self.diagnostics.len() <= MAX_DIAGNOSTICS {
            return;
        }
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let room_for_others = MAX_DIAGNOSTICS.saturating_sub(errors);
        let mut others = 0;
        self.diagnostics.retain(|diagnostic| {
            others += usize::from(!diagnostic.is_error());
            diagnostic.is_error() || others <= room_for_others
        });
        self.diagnostics.truncate(MAX_DIAGNOSTICS);
        let message = format!("there are more diagnostics than these: the limit is {MAX_DIAGNOSTICS}");
        self.diagnostics.push(Diagnostic::new(Severity::Note, Span::NONE, message));
    }
}

/// A sort key that orders spans as if each header stood in place of its `#include`. `Span::NONE` wraps around to come
/// last.
fn reading_order(span: Span, sources: &SourceMap) -> Vec<u32> {
    let mut offsets = vec![sources.origin(span).start.wrapping_sub(1)];
    offsets.extend(sources.include_chain(span).map(|include| include.start - 1));
    offsets.reverse();
    offsets
}
