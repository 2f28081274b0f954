//! The C99 preprocessor, with the GNU extensions that kernels use.
//!
//! One pass reads tokens from the open files (`lexer`), executes directives as it meets them (`directive`) and expands
//! macros (`expand`). It reads nothing but its [`Input`], and stops if the program exceeds one of the [`limits`].
//!
//! The helpers that run for every token are `inline(always)`, since a build for size ignores plain `inline`.

mod condition;
pub(crate) mod cuda;
mod define;
mod dialect;
mod directive;
mod expand;
mod include;
mod lexer;
pub mod limits;
mod operator;
mod pragma;
mod predefined;
mod scan;
mod stray;
mod substitute;
mod symbol;
mod token;
pub(crate) mod wgsl;

use std::fmt::Write;

use self::define::Macros;
use self::dialect::{Dialect, OpenCl};
use self::directive::Conditional;
use self::expand::Expander;
use self::include::Files;
pub(crate) use self::include::normalize;
use self::lexer::Lexer;
use self::limits::{Limit, MAX_DIAGNOSTICS, MAX_TOKENS};
pub use self::symbol::{Symbol, Symbols};
pub use self::token::{Pragma, Punct, Token, TokenKind};
use super::diagnostic::Diagnostic;
use super::options::{BuildOptions, MacroOption};
use super::source::{SourceMap, Span};
use super::{Input, Target};

/// The name of the file that holds `-D`, `-U` and `-include` as directives.
pub const OPTIONS_FILE: &str = "<build options>";

#[derive(Debug)]
pub struct Preprocessed {
    /// The last token, and no other, is [`TokenKind::End`].
    pub tokens: Vec<Token>,
    pub symbols: Symbols,
    /// The first file is the main file. If several units are linked, it is the first unit's.
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    /// False after an error such as a missing header. Parsing the tokens would then only give misleading errors.
    pub complete: bool,
}

/// Preprocesses `input.source`. `options` are `input.options`, parsed.
pub fn preprocess(input: &Input, options: &BuildOptions, target: &Target) -> Preprocessed {
    preprocess_after(SourceMap::default(), input, options, target)
}

/// Preprocesses a further unit of a program. Its files follow those of `sources`, so all the units' spans are distinct.
pub fn preprocess_after(
    mut sources: SourceMap,
    input: &Input,
    options: &BuildOptions,
    target: &Target,
) -> Preprocessed {
    let main_file = sources.files().len();
    sources.add(input.file_name, input.source);
    let dialect = OpenCl { options, target };
    let mut preprocessor = Preprocessor::new(sources, main_file, input, options, &dialect);
    let tokens = preprocessor.run();
    let Preprocessor { symbols, sources, diagnostics, state, .. } = preprocessor;
    Preprocessed { tokens, symbols, sources, diagnostics, complete: state == State::Complete }
}

fn options_as_directives(options: &BuildOptions) -> String {
    let mut text = String::new();
    for option in &options.macros {
        // The empty line keeps a value that ends in a backslash from swallowing the next directive.
        let _ = match option {
            MacroOption::Define { name, value } => {
                writeln!(text, "#define {name} {}\n", value.replace(['\r', '\n'], " "))
            }
            MacroOption::Undefine(name) => writeln!(text, "#undef {name}"),
        };
    }
    for path in &options.forced_includes {
        let _ = writeln!(text, "#include \"{path}\"");
    }
    text
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Complete,
    /// Tokens are missing or wrong, so the parser will not run.
    Incomplete,
    /// Only other missing headers are reported, since any other error may be a consequence.
    MissingHeader,
    /// Every read gives [`TokenKind::End`].
    Stopped,
}

/// Identifiers that many tokens are compared with, interned once.
struct Names {
    defined: Symbol,
    pragma: Symbol,
    va_args: Symbol,
    va_opt: Symbol,
}

impl Names {
    fn new(symbols: &mut Symbols) -> Self {
        let [defined, pragma, va_args, va_opt] =
            ["defined", "_Pragma", "__VA_ARGS__", "__VA_OPT__"].map(|name| symbols.intern(name));
        Self { defined, pragma, va_args, va_opt }
    }
}

struct Preprocessor<'a> {
    input: &'a Input<'a>,
    options: &'a BuildOptions,
    dialect: &'a dyn Dialect,
    /// The index in `sources` of the file that `input` is.
    main_file: usize,
    symbols: Symbols,
    names: Names,
    sources: SourceMap,
    diagnostics: Vec<Diagnostic>,
    state: State,
    /// Reads the innermost open file.
    lexer: Lexer,
    files: Files,
    conditionals: Vec<Conditional>,
    macros: Macros,
    expander: Expander,
    /// The alignment that `#pragma pack` has set, and those that it has pushed.
    packing: Option<u8>,
    saved_packings: Vec<Option<u8>>,
}

impl<'a> Preprocessor<'a> {
    /// Ready to read the build options, and then the file at index `main_file` of `sources`.
    fn new(
        sources: SourceMap,
        main_file: usize,
        input: &'a Input<'a>,
        options: &'a BuildOptions,
        dialect: &'a dyn Dialect,
    ) -> Self {
        let mut symbols = Symbols::default();
        let mut preprocessor = Self {
            input,
            options,
            dialect,
            main_file,
            lexer: dialect.lexer(&sources.files()[main_file]),
            names: Names::new(&mut symbols),
            symbols,
            sources,
            diagnostics: Vec::new(),
            state: State::Complete,
            files: Files::default(),
            conditionals: Vec::new(),
            macros: Macros::default(),
            expander: Expander::default(),
            packing: None,
            saved_packings: Vec::new(),
        };
        preprocessor.start_main_file();
        if !(options.macros.is_empty() && options.forced_includes.is_empty()) {
            let lexer = dialect.lexer(preprocessor.sources.add(OPTIONS_FILE, options_as_directives(options)));
            preprocessor.enter(lexer, None);
        }
        preprocessor
    }

    fn run(&mut self) -> Vec<Token> {
        let mut tokens = Vec::with_capacity((self.input.source.len() / 4).min(MAX_TOKENS).next_power_of_two());
        loop {
            let token = self.next_expanded();
            match token.kind {
                TokenKind::End => break,
                _ if tokens.len() + 1 >= MAX_TOKENS => self.exceed(Limit::Tokens, token.span),
                TokenKind::Identifier if token.text == self.names.pragma => self.pragma_operator(token),
                TokenKind::Stray => tokens.extend(self.stray(token)),
                _ => tokens.push(token),
            }
        }
        let main = &self.sources.files()[self.main_file];
        let end = main.base + main.text.trim_end().len() as u32;
        tokens.push(Token::new(TokenKind::End, Symbol::EMPTY, Span { start: end, end, expansion: 0 }));
        tokens.shrink_to_fit();
        tokens
    }

    fn spelling(&self, token: &Token) -> &str {
        token.spelling(&self.symbols)
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.state >= State::MissingHeader && (self.state == State::Stopped || diagnostic.missing.is_none()) {
            return;
        }
        let is_error = diagnostic.is_error();
        if self.diagnostics.len() < MAX_DIAGNOSTICS || is_error {
            self.diagnostics.push(diagnostic);
        }
        if is_error && self.diagnostics.len() > MAX_DIAGNOSTICS {
            self.state = State::Stopped;
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// Reports an error after which the parser will not run, though preprocessing continues.
    fn report_fatal(&mut self, diagnostic: Diagnostic) {
        self.report(diagnostic);
        self.state = self.state.max(State::Incomplete);
    }

    #[cold]
    fn exceed(&mut self, limit: Limit, span: Span) {
        self.report(limit.diagnostic(span));
        self.state = State::Stopped;
    }

    fn is_stopped(&self) -> bool {
        self.state == State::Stopped
    }
}
