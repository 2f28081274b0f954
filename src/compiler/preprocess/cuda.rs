//! The preprocessor as CUDA and HIP use it: C++'s tokens, and the toolkit's headers.
//!
//! An `#include` of the toolkit reads nothing. Once the user's tokens are known, the declarations that they name are put
//! in front of them. Those are preprocessed apart, so the user's macros cannot disturb them.

use std::cell::Cell;

use super::dialect::Dialect;
use super::lexer::Scanned;
use super::operator::Operator;
use super::predefined::Predefined;
use super::scan::{Lexeme, scan};
use super::{Lexer, Preprocessed, Preprocessor, Punct, State, Symbols, Token, TokenKind};
use crate::Input;
use crate::cuda::library::Headers;
use crate::cuda::{Platform, toolkit};
use crate::diagnostic::Missing;
use crate::options::{BuildOptions, MacroOption};
use crate::source::{SourceFile, SourceMap, Span};

/// The longest delimiter that C++ allows a raw string.
const MAX_DELIMITER: usize = 16;
const NO_ASSERT: &str = "(...) ((void)0)";

struct Cuda<'a> {
    platform: &'a Platform<'a>,
    library: Option<&'a dyn Headers>,
    included: Cell<toolkit::Parts>,
    starts_with_ndebug: bool,
}

/// A whole program has a `library`, in place of the toolkit alone. The program is the last of `sources`, which may be
/// derived from `input`.
pub fn preprocess(
    sources: SourceMap,
    input: &Input,
    options: &BuildOptions,
    platform: &Platform,
    library: Option<&dyn Headers>,
) -> Preprocessed {
    let is_ndebug = |option: &MacroOption| matches!(option, MacroOption::Define { name, .. } if name == "NDEBUG");
    let included = Cell::new(toolkit::at_start(platform));
    let dialect = Cuda { platform, library, included, starts_with_ndebug: options.macros.iter().any(is_ndebug) };
    let main_file = sources.files().len() - 1;
    let mut user = Preprocessor::new(sources, main_file, input, options, &dialect);
    let mut user_tokens = user.run();
    let end = user_tokens.pop();
    let required = options.instances.iter().map(|instance| ("__clscope_instantiate", instance));
    let possible = options.possible_instances.iter().map(|instance| ("__clscope_may_instantiate", instance));
    for (request, instance) in required.chain(possible) {
        let text = format!("{request}({instance});");
        let name = user.sources.add("<instantiate>", instance.as_str()).span(0..instance.len());
        user_tokens.extend(Lexer::tokenize(&text, name, &mut user.symbols));
    }
    let Preprocessor { symbols, mut sources, mut diagnostics, state, .. } = user;

    let (names, own_types) = (names(&user_tokens, &symbols), own_types(&user_tokens, &symbols));
    let text = match library {
        Some(library) => library.declarations_for(names, &own_types, dialect.included.get()),
        None => toolkit::declarations_for(names, &own_types, dialect.included.get()),
    };
    let (file, no_options) = (sources.files().len(), BuildOptions::default());
    sources.add(toolkit::FILE, text);
    let mut ours = Preprocessor::new(sources, file, input, &no_options, &dialect);
    // Both began with the same few names, so `ours.names` holds for the user's table too.
    ours.symbols = symbols;
    let mut tokens = ours.run();
    tokens.pop();
    tokens.extend(user_tokens.into_iter().chain(end));
    diagnostics.append(&mut ours.diagnostics);
    let complete = state == State::Complete && ours.state == State::Complete;
    Preprocessed { tokens, symbols: ours.symbols, sources: ours.sources, diagnostics, complete }
}

/// Each identifier, once.
fn names<'a>(tokens: &[Token], symbols: &'a Symbols) -> Vec<&'a str> {
    let mut is_seen = vec![false; symbols.count()];
    let identifiers = tokens.iter().filter(|token| token.kind == TokenKind::Identifier);
    let firsts = identifiers.filter(|token| !std::mem::replace(&mut is_seen[token.text.index()], true));
    firsts.map(|token| symbols.text(token.text)).collect()
}

/// The names that `typedef` and `using` declare outside all braces, except as in `using size_t = std::size_t`.
fn own_types<'a>(tokens: &[Token], symbols: &'a Symbols) -> Vec<&'a str> {
    let (mut depth, mut is_in_typedef, mut names) = (0, false, Vec::new());
    for [before, token, after] in tokens.array_windows() {
        depth += i32::from(token.is(Punct::LBrace)) - i32::from(token.is(Punct::RBrace));
        is_in_typedef |= depth == 0 && before.spelling(symbols) == "typedef";
        let is_alias = after.is(Punct::Eq) && before.spelling(symbols) == "using";
        if depth == 0 && (is_alias || (after.is(Punct::Semicolon) && std::mem::take(&mut is_in_typedef))) {
            names.push(token.spelling(symbols));
        }
    }
    for [scope, colon, _, member] in tokens.array_windows() {
        if colon.is(Punct::Colon) && scope.spelling(symbols) == "std" {
            names.retain(|&name| name != member.spelling(symbols));
        }
    }
    names
}

impl Preprocessor<'_> {
    fn obey_ndebug(&mut self) {
        let ndebug = self.symbols.intern("NDEBUG");
        if self.find_macro(ndebug).is_some() {
            let line = Lexer::tokenize(&format!("assert{NO_ASSERT}"), Span::NONE, &mut self.symbols);
            self.define(line[0], &line[1..]);
        }
    }
}

impl Dialect for Cuda<'_> {
    fn predefined(&self, name: &str) -> Option<Predefined> {
        let operator = match name {
            "assert" if self.starts_with_ndebug => return Some(Predefined::Text(NO_ASSERT.to_owned())),
            "__LINE__" => Operator::Line,
            "__FILE__" => Operator::File,
            "__COUNTER__" => Operator::Counter,
            "__has_include" => Operator::HasInclude,
            "__has_builtin" => Operator::HasBuiltin,
            "__has_attribute" | "__has_cpp_attribute" => Operator::HasAttribute,
            _ => {
                let value = self.platform.predefined(name).map(|value| format!(" {value}"));
                return value
                    .or_else(|| self.library?.macro_definition(name))
                    .or_else(|| toolkit::macro_definition(name, self.included.get()))
                    .map(Predefined::Text);
            }
        };
        Some(Predefined::Operator(operator))
    }

    fn ignores_unroll_by_zero(&self) -> bool {
        true
    }

    fn lexer(&self, file: &SourceFile) -> Lexer {
        let mut lexer = Lexer::new(file);
        lexer.own_token = Some(cxx_token);
        lexer
    }

    fn supplies(&self, preprocessor: &mut Preprocessor, path: &str, is_missing: bool) -> bool {
        if matches!(path, "assert.h" | "cassert") {
            preprocessor.obey_ndebug();
        }
        let (parts, is_optional) = (toolkit::replaces(path, is_missing), toolkit::is_optional(path));
        let guessed = if is_missing && !is_optional { toolkit::USUAL } else { 0 };
        self.included.update(|included| included | parts.unwrap_or(guessed));
        parts.is_some() || (is_missing && is_optional)
    }

    fn goes_on_without_headers(&self) -> bool {
        true
    }

    fn tests_undefined(&self, preprocessor: &mut Preprocessor, name: Token) {
        let text = name.spelling(&preprocessor.symbols);
        let missing = preprocessor.diagnostics.iter_mut().rfind(|it| matches!(it.missing, Some(Missing::Header(_))));
        let is_undefined = |option: &MacroOption| matches!(option, MacroOption::Undefine(own) if own == text);
        if let Some(error) = missing.filter(|error| error.notes.is_empty() && !toolkit::is_set_by_build(text))
            && !preprocessor.options.macros.iter().any(is_undefined)
        {
            error.notes.push((
                name.span,
                format!("it may define '{text}', which is tested here; if it does not, give -U {text}"),
            ));
        }
    }
}

/// A token that C would split otherwise: a raw string, a number such as `1'000`, or the `<` of `<::`.
fn cxx_token(text: &str) -> Option<Scanned> {
    match text.as_bytes() {
        [b'R', b'"', ..] => {
            let (delimiter, rest) =
                text[2..].split_at(text[2..].bytes().take(MAX_DELIMITER + 1).position(|b| b == b'(')?);
            let body = &rest[1..rest.find(&format!("){delimiter}\"")).unwrap_or(rest.len())];
            let escaped = body.replace('\\', "\\\\").replace('"', "\\\"").replace('\r', "").replace('\n', "\\n");
            let length = "R\"()\"".len() + 2 * delimiter.len() + body.len();
            // With no end, it is a stray token for the rest of the file.
            let kind = if length <= text.len() { TokenKind::String } else { TokenKind::Stray };
            let spelling = if kind == TokenKind::String { format!("\"{escaped}\"") } else { "\"".to_owned() };
            Some((Lexeme::Token(kind), length.min(text.len()), Some(spelling)))
        }
        [b'0'..=b'9', ..] => {
            let (lexeme, first) = scan(text);
            let mut length = first;
            while let [b'\'', digit, ..] = text.as_bytes()[length..]
                && digit.is_ascii_hexdigit()
            {
                let rest = &text[length + 1..];
                length += 1 + rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(rest.len());
            }
            (length > first).then(|| (lexeme, length, Some(text[..length].replace('\'', ""))))
        }
        [b'<', b':', b':', ..] => Some((Lexeme::Token(TokenKind::Punct(Punct::Less)), 1, None)),
        _ => None,
    }
}
