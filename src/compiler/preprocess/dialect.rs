//! What differs between the languages that are preprocessed. It is a trait so that a wasm module holds only the dialects
//! of the languages that it reads.

use super::predefined::{self, Predefined};
use super::{Lexer, Preprocessor, Token};
use crate::Target;
use crate::options::BuildOptions;
use crate::source::{SourceFile, Span};

/// The defaults are C's.
pub(super) trait Dialect {
    fn predefined(&self, name: &str) -> Option<Predefined>;

    /// Whether `#pragma OPENCL EXTENSION` can enable it.
    fn has_extension(&self, _name: &str) -> bool {
        false
    }

    /// Whether `#pragma unroll 0` leaves the loop to the compiler, as with nvcc, and does not forbid unrolling.
    fn ignores_unroll_by_zero(&self) -> bool {
        false
    }

    fn lexer(&self, file: &SourceFile) -> Lexer {
        Lexer::new(file)
    }

    /// Says whether the language itself stands in for the header at `path`. It is asked before the user's files are
    /// searched, and again, with `is_missing`, if they do not have it.
    fn supplies(&self, _preprocessor: &mut Preprocessor, _path: &str, _is_missing: bool) -> bool {
        false
    }

    /// Whether the tokens are worth parsing although a header is missing. That is still reported.
    fn goes_on_without_headers(&self) -> bool {
        false
    }

    /// Is told of each `name` in a condition that is no macro, unless it is an include guard.
    fn tests_undefined(&self, _preprocessor: &mut Preprocessor, _name: Token) {}

    /// Sees each directive first, and says whether it has dealt with it. `line` is what follows `name`.
    fn directive(&self, _preprocessor: &mut Preprocessor, _hash: Token, _name: Token, _line: &[Token]) -> bool {
        false
    }

    /// Whether the `line` of an `#if` or `#elif` is true.
    fn condition(&self, preprocessor: &mut Preprocessor, directive: Span, line: &[Token]) -> bool {
        let tokens = preprocessor.expand_condition(line);
        preprocessor.holds(directive, &tokens)
    }

    /// Whether `#else ifdef` means `#elifdef`, and so on.
    fn has_else_if(&self) -> bool {
        false
    }
}

pub(super) struct OpenCl<'a> {
    pub options: &'a BuildOptions,
    pub target: &'a Target,
}

impl Dialect for OpenCl<'_> {
    fn predefined(&self, name: &str) -> Option<Predefined> {
        predefined::find(name, self.options, self.target)
    }

    fn has_extension(&self, name: &str) -> bool {
        self.target.has_extension(name) || (name == "cl_amd_fp64" && self.target.demotes_double_constants)
    }
}
