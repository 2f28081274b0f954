//! How large a program may be. Together these keep the preprocessor within 2 seconds and 512 MB on any input.

use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// The main file and its headers, each counted once.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;
/// Headers, counted each time that they are read.
pub const MAX_INCLUDED_BYTES: usize = 32 << 20;
pub const MAX_INCLUDES: usize = 100_000;
pub const MAX_INCLUDE_DEPTH: usize = 200;
/// After preprocessing.
pub const MAX_TOKENS: usize = 1 << 23;
/// In all definitions together, in one directive, and in the expansions under way at one time.
pub const MAX_MACRO_TOKENS: usize = 1 << 21;
/// Tokens copied, and bytes pasted or made into strings, by all expansions together.
pub const MAX_EXPANSION_STEPS: usize = 1 << 25;
/// The depth of macro calls within other calls' arguments, and of operators within an `#if`.
pub const MAX_NESTING: usize = 256;
pub const MAX_MACRO_PARAMETERS: usize = 1024;
/// For one compilation.
pub const MAX_DIAGNOSTICS: usize = 100;

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    SourceBytes,
    LinkedBytes,
    IncludedBytes,
    Includes,
    IncludeDepth,
    Tokens,
    MacroTokens,
    ExpansionSteps,
    Nesting,
    MacroParameters,
}

impl Limit {
    pub(crate) fn diagnostic(self, span: Span) -> Diagnostic {
        let (subject, limit, unit) = match self {
            Limit::SourceBytes => ("the source is too large", MAX_SOURCE_BYTES >> 20, "MiB, with its headers"),
            Limit::LinkedBytes => ("the shader is too large once it is linked", MAX_SOURCE_BYTES >> 20, "MiB"),
            Limit::IncludedBytes => ("headers are read again too often", MAX_INCLUDED_BYTES >> 20, "MiB in all"),
            Limit::Includes => ("there are too many #includes", MAX_INCLUDES, "in all"),
            Limit::IncludeDepth => ("#include is nested too deeply", MAX_INCLUDE_DEPTH, "levels"),
            Limit::Tokens => ("the program is too large after macro expansion", MAX_TOKENS, "tokens"),
            Limit::MacroTokens => ("the macro or its expansion is too large", MAX_MACRO_TOKENS, "tokens"),
            Limit::ExpansionSteps => ("macro expansion takes too long", MAX_EXPANSION_STEPS, "steps"),
            Limit::Nesting => ("macro calls or #if operators are nested too deeply", MAX_NESTING, "levels"),
            Limit::MacroParameters => ("the macro has too many parameters", MAX_MACRO_PARAMETERS, "parameters"),
        };
        let diagnostic = Diagnostic::error(span, format!("{subject}: the limit is {limit} {unit}"));
        match self {
            Limit::IncludedBytes | Limit::Includes | Limit::IncludeDepth => {
                diagnostic.with_hint("headers that include each other need `#pragma once` or an include guard")
            }
            _ => diagnostic,
        }
    }
}
