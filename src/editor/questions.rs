//! Questions and answers, as plain data.

use clscope::compiler::Language;
use clscope::compiler::diagnostic::{LocatedDiagnostic, LocatedEdit, Place};
use clscope::compiler::survey::Kind;
use serde::{Deserialize, Serialize};

/// What an editor can ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Ask {
    Hover,
    Definition,
    References,
    Rename,
    Completions,
    Signatures,
    Symbols,
    Overview,
}

/// A question about a place. Lines and columns count from 1, and columns count UTF-16 units.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub ask: Ask,
    /// The source, or one of its headers. By default the source.
    pub file: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    /// For `rename`. Without it, the answer only says whether the name can be renamed.
    pub new_name: Option<String>,
}

/// The answer to a `Question`, under the name of what was asked.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Hover(Option<Hover>),
    Definition(Vec<Place>),
    References(Vec<Reference>),
    Rename(Renaming),
    Completions(Option<Completions>),
    Signatures(Option<Signatures>),
    Symbols(Vec<Symbol>),
    Overview(Overview),
}

/// What a name is.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Hover {
    pub place: Place,
    pub language: Language,
    /// Its declaration, with a constant's value and a struct's layout.
    pub code: String,
    /// Paragraphs of plain text, in which backquotes mark code: sizes, the user's comment, or a built-in's documentation.
    pub paragraphs: Vec<String>,
}

/// A place that names something.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    pub place: Place,
    pub is_declaration: bool,
}

/// The edits that rename something, or why there are none.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Renaming {
    Possible { name: String, place: Place, edits: Vec<LocatedEdit> },
    Refused { refusal: String },
}

/// What could be typed at a place.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Completions {
    /// The start of a word that has been typed, which an item replaces.
    pub place: Place,
    /// Those that have the typed letters in order. The nearest declarations come first.
    pub items: Vec<Completion>,
}

/// One name that could be typed.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Completion {
    pub name: String,
    pub kind: Kind,
    /// Its declaration. This and `documentation` may be empty.
    pub detail: String,
    pub documentation: String,
}

/// The forms of the call that is being typed.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Signatures {
    pub signatures: Vec<Signature>,
    /// The index of the one that fits best.
    pub active: usize,
    /// The index of the argument at the place.
    pub argument: usize,
}

/// One overload of a function, or a macro.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Signature {
    pub text: String,
    /// Where each starts and ends in `text`, in UTF-16 units.
    pub parameters: Vec<(usize, usize)>,
    pub documentation: String,
}

/// A declaration outside any function.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "SourceSymbol"))]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    pub detail: String,
    /// Of the name.
    pub place: Place,
    /// Of the whole declaration.
    pub extent: Place,
    pub children: Vec<Symbol>,
}

/// What a program consists of.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Overview {
    pub language: Language,
    /// The source, and each header or module that it reads.
    pub files: Vec<String>,
    /// The errors in CUDA's `__device__` functions. A report has them only for the functions that a kernel calls.
    pub diagnostics: Vec<LocatedDiagnostic>,
}
