//! What each name of a program means, for editors.
//!
//! A survey runs the real checkers with a log, which a plain compile does not have, so an editor cannot disagree with the
//! compiler. It goes on past errors, checks what no kernel uses, and lowers nothing. Each checker turns its log into a
//! [`Survey`] in its own `survey` module.

use serde::Serialize;

use crate::cuda::library::Library;
use crate::diagnostic::Diagnostic;
use crate::options::{BuildOptions, OptionError};
use crate::preprocess::{Preprocessed, Symbol, Symbols, preprocess_after};
use crate::source::{SourceMap, Span};
use crate::{Input, Language, Target, cuda, opencl, wgsl};

/// A name that no program declares. Where a survey meets it as a member, it lists the members that could stand there.
pub const PROBE: &str = "clscope_probe_";

/// What sort of thing a name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "SymbolKind"))]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Variable,
    Parameter,
    Constant,
    Field,
    Function,
    Kernel,
    Method,
    Struct,
    Enumeration,
    Enumerator,
    Type,
    Namespace,
    TemplateParameter,
    Label,
    Macro,
    Keyword,
    Attribute,
}

/// Where a name can be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Global,
    /// To the end of its block, function or template.
    Local,
    /// After `.` or `::`, and within its struct.
    Member,
}

/// One declaration of a name. A template has one for each instance.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    /// Of the name.
    pub span: Span,
    pub kind: Kind,
    pub reach: Reach,
    /// The declaration with the type that the checker found. Empty where its own tokens say as much.
    pub text: String,
    /// A constant's, or what a template's parameter stands for.
    pub value: Option<String>,
    /// Of a struct, or of the type of a variable or field.
    pub layout: Option<Layout>,
    /// A field's, in bytes.
    pub offset: Option<u32>,
}

/// In bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    pub size: u32,
    pub align: u32,
    /// Whether it ends in an array with no length, of which `size` counts one element.
    pub is_open: bool,
    /// Each field's offset, size and declaration. Only a type's own declaration lists them.
    pub fields: Vec<(u32, u32, String)>,
}

/// A token after preprocessing or linking.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub text: Symbol,
    pub span: Span,
    /// Whether white space comes before it.
    pub spaced: bool,
}

/// What could stand in place of [`PROBE`].
#[derive(Debug, Default)]
pub struct Probed {
    pub members: Vec<Declaration>,
    /// The components of a vector, or 0.
    pub lanes: u8,
    /// The namespace that it is looked for in, such as `nvcuda::wmma`.
    pub namespace: Option<String>,
}

#[derive(Debug, Default)]
pub struct Survey {
    pub sources: SourceMap,
    pub tokens: Vec<Token>,
    pub symbols: Symbols,
    pub declarations: Vec<Declaration>,
    /// Each name that is used, with the span of a declaration that it means.
    pub uses: Vec<(Span, Span)>,
    /// The names that mean something of the language's own, each with the overload that was chosen or a type, if any.
    pub builtins: Vec<(Span, String)>,
    /// Pairs of declarations of one thing, such as a prototype and a definition.
    pub redeclarations: Vec<(Span, Span)>,
    pub probed: Option<Probed>,
    /// How many errors the checker met.
    pub errors: usize,
    /// The errors in CUDA's `__device__` functions, which a compile reports only if a kernel calls them.
    pub device_errors: Vec<Diagnostic>,
    /// Whether the program was taken out of the strings of a script.
    pub is_embedded: bool,
}

/// `input.source` has no byte order mark. With a `host` library, CUDA's host code has the names that it declares.
pub fn survey(input: &Input, target: &Target, host: Option<&Library>) -> Result<Survey, OptionError> {
    let language = input.language();
    let options = BuildOptions::parse_for(language, input.options)?;
    Ok(match language {
        Language::OpenCl => {
            let unit = preprocess_after(SourceMap::default(), input, &options, target);
            opencl::survey(&unit, &options, target).of(unit)
        }
        Language::Cuda => cuda::survey(input, &options, target, host),
        Language::Wgsl => wgsl::survey(input, &options),
    })
}

impl Survey {
    /// Adds the text that was surveyed.
    pub(crate) fn of(self, unit: Preprocessed) -> Self {
        let Preprocessed { tokens, mut symbols, sources, diagnostics, .. } = unit;
        let token = |token: &crate::preprocess::Token| {
            let text = match token.kind {
                crate::preprocess::TokenKind::Punct(punct) => symbols.intern(punct.spelling()),
                _ => token.text,
            };
            Token { text, span: token.span, spaced: token.spaced }
        };
        let tokens = tokens.iter().filter(|token| !token.is_pragma()).map(token).collect();
        let errors = self.errors + diagnostics.iter().filter(|it| it.is_error()).count();
        // They may follow from a header that is missing.
        let is_whole = diagnostics.iter().all(|it| !it.is_error());
        let device_errors = if is_whole { self.device_errors } else { Vec::new() };
        Self { tokens, symbols, sources, errors, device_errors, ..self }
    }
}

impl Declaration {
    pub fn new(name: &str, span: Span, kind: Kind, reach: Reach) -> Self {
        Self { name: name.to_owned(), span, kind, reach, text: String::new(), value: None, layout: None, offset: None }
    }
}

/// `name` declared as C does, given its type as a cast spells it: `float[4]` and `a` give `float a[4]`.
pub(crate) fn declarator(ty: &str, name: &str) -> String {
    let after_template = ty.rfind('>').unwrap_or(0);
    let suffix = ["(*", "(&"].iter().find_map(|open| ty.find(open)).and_then(|open| Some(open + ty[open..].find(')')?));
    let (before, after) =
        ty.split_at(suffix.or(ty[after_template..].find('[').map(|at| after_template + at)).unwrap_or(ty.len()));
    let before = before.trim_end();
    format!("{before}{}{name}{after}", if before.ends_with(['*', '&']) { "" } else { " " })
}
