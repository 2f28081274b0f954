//! The C99 preprocessor.

mod symbol;
mod token;

pub use symbol::{Symbol, Symbols};
pub use token::{Pragma, Punct, Token, TokenKind};

use super::diagnostic::Diagnostic;
use super::source::SourceMap;

#[derive(Debug)]
pub struct Preprocessed {
    /// Ends with the one [`TokenKind::End`].
    pub tokens: Vec<Token>,
    pub symbols: Symbols,
    /// The main file is the first one.
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    /// False when a missing header or a limit cut the tokens short, so that parsing them would only mislead.
    pub complete: bool,
}
