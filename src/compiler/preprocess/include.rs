//! `#include`: finding headers, and the stack of open files.
//!
//! Each header is read and decoded once. One that is wrapped in an include guard is not even lexed again.

use rustc_hash::FxHashMap;

use super::lexer::Lexer;
use super::limits::{Limit, MAX_INCLUDE_DEPTH, MAX_INCLUDED_BYTES, MAX_INCLUDES, MAX_SOURCE_BYTES};
use super::symbol::Symbol;
use super::token::{Punct, Token, TokenKind};
use super::{Preprocessor, State};
use crate::diagnostic::{Diagnostic, Missing};
use crate::source::Span;
use clscope_base::text;

/// clang's declarations of the built-ins, which need no header here.
const BUILT_IN_HEADERS: [&str; 2] = ["opencl-c.h", "opencl-c-base.h"];

/// OpenCL C 1.2, section 6.9: the C library is not available.
const C_HEADERS: [&str; 10] = [
    "assert.h",
    "float.h",
    "limits.h",
    "math.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
];

/// The longest name that `#include` takes, as on Linux.
const MAX_PATH_BYTES: usize = 4096;

#[derive(Default)]
pub struct Files {
    /// Every path that has been tried, and its index in `headers` if it exists.
    paths: FxHashMap<String, Option<usize>>,
    /// The main file is the first.
    headers: Vec<Header>,
    /// Outermost first.
    open: Vec<OpenFile>,
    source_bytes: usize,
    included_bytes: usize,
    includes: usize,
}

struct Header {
    /// Its index in the source map.
    file: usize,
    /// Empty, or ends with a slash.
    directory: String,
    /// Whether it has `#pragma once`.
    is_once: bool,
    /// While this macro is defined, including the header has no effect.
    guard: Option<Symbol>,
}

struct OpenFile {
    /// `None` for the build options.
    header: Option<usize>,
    /// The lexer of the file that included it, to resume when this one ends.
    includer: Option<Lexer>,
    first_token: u32,
    /// How many conditionals were open before it.
    conditionals: usize,
}

struct HeaderName {
    path: String,
    is_angled: bool,
    span: Span,
}

impl Files {
    fn add(&mut self, path: &str, file: usize, bytes: usize) -> usize {
        let directory = path[..path.rfind('/').map_or(0, |slash| slash + 1)].to_owned();
        self.headers.push(Header { file, directory, is_once: false, guard: None });
        self.source_bytes += bytes;
        self.headers.len() - 1
    }

    fn current(&mut self) -> Option<&mut Header> {
        Some(&mut self.headers[self.open.last()?.header?])
    }

    pub fn set_once(&mut self) {
        if let Some(header) = self.current() {
            header.is_once = true;
        }
    }

    pub fn set_guard(&mut self, guard: Symbol) {
        if let Some(header) = self.current() {
            header.guard = Some(guard);
        }
    }

    pub fn is_first_token(&self, span: Span) -> bool {
        self.open.last().is_some_and(|file| file.first_token == span.start)
    }

    /// How many of the open conditionals belong to the files that include this one.
    pub fn outer_conditionals(&self) -> usize {
        self.open.last().map_or(0, |file| file.conditionals)
    }
}

impl Preprocessor<'_> {
    pub(super) fn start_main_file(&mut self) {
        let header = Some(self.files.add(&normalize(self.input.file_name), self.main_file, self.input.source.len()));
        self.files.open.push(OpenFile { header, includer: None, first_token: 0, conditionals: 0 });
    }

    pub(super) fn enter(&mut self, mut lexer: Lexer, header: Option<usize>) {
        lexer.peek_byte();
        let first_token = lexer.here().start;
        let includer = Some(std::mem::replace(&mut self.lexer, lexer));
        self.files.open.push(OpenFile { header, includer, first_token, conditionals: self.conditionals.len() });
    }

    /// Closes the file that has ended, and says whether another one included it.
    pub(super) fn leave_file(&mut self) -> bool {
        let Some(file) = self.files.open.pop() else { return false };
        if let Some(span) = self.lexer.unusual_space {
            self.warn_of_unusual_space(span);
        }
        let unclosed = self.conditionals.split_off(file.conditionals);
        if let Some(span) = self.lexer.open_comment {
            self.report_fatal(Diagnostic::error(span, "unterminated /* comment"));
        } else if let Some(conditional) = unclosed.last() {
            self.report_fatal(Diagnostic::error(
                conditional.span,
                "unterminated conditional directive: #endif is missing",
            ));
        }
        file.includer.map(|includer| self.lexer = includer).is_some()
    }

    pub(super) fn include(&mut self, directive: Span, line: &[Token]) {
        let Some(name) = self.header_name(directive, line) else {
            self.state = self.state.max(State::Incomplete);
            return;
        };
        if self.dialect.supplies(self, &name.path, false) {
            return;
        }
        match self.find_header(&name) {
            Some(index) => self.open_header(index, name.span),
            None if self.dialect.supplies(self, &name.path, true) => {}
            None => self.report_missing(name),
        }
    }

    /// Includes the file at exactly `path`, as if it had `#pragma once`.
    pub(super) fn include_once(&mut self, path: String, span: Span) {
        if let Some(index) = self.load(path, span) {
            self.open_header(index, span);
            self.files.headers[index].is_once = true;
        }
    }

    fn open_header(&mut self, index: usize, span: Span) {
        let Header { file, is_once, guard, .. } = self.files.headers[index];
        if is_once || guard.is_some_and(|guard| self.find_macro(guard).is_some()) {
            return;
        }
        let file = &self.sources.files()[file];
        self.files.included_bytes += file.text.len();
        if self.files.open.len() > MAX_INCLUDE_DEPTH {
            self.exceed(Limit::IncludeDepth, span);
        } else if self.files.included_bytes > MAX_INCLUDED_BYTES {
            self.exceed(Limit::IncludedBytes, span);
        } else {
            self.enter(self.dialect.lexer(file), Some(index));
        }
    }

    pub(super) fn has_include(&mut self, operator: Span, operand: &[Token]) -> bool {
        let Some(name) = self.header_name(operator, operand) else { return false };
        self.dialect.supplies(self, &name.path, false) || self.find_header(&name).is_some()
    }

    fn header_name(&mut self, directive: Span, tokens: &[Token]) -> Option<HeaderName> {
        let is_computed = tokens.first().is_some_and(|first| first.kind == TokenKind::Identifier);
        let tokens = if is_computed { &self.expand_list(tokens) } else { tokens };
        let length: usize =
            tokens.iter().map(|token| self.spelling(token).len().min(MAX_PATH_BYTES)).take(MAX_PATH_BYTES).sum();
        let close = tokens.iter().position(|token| token.is(Punct::Greater));
        match (tokens.first(), close) {
            _ if length >= MAX_PATH_BYTES => self.error(directive, "the name of the header is too long"),
            (Some(name), _) if name.kind == TokenKind::String => {
                let quoted = self.spelling(name);
                let path = quoted[1..quoted.len() - 1].to_owned();
                return Some(HeaderName { path, is_angled: false, span: name.span });
            }
            (Some(open), Some(close)) if open.is(Punct::Less) => {
                let span = open.span.to(tokens[close].span);
                return Some(HeaderName { path: self.join(&tokens[1..close]), is_angled: true, span });
            }
            (found, _) => {
                let undefined = found.filter(|name| name.kind == TokenKind::Identifier && tokens.len() == 1);
                let missing = undefined.map(|name| Missing::Macro(self.spelling(name).into()));
                self.report(Diagnostic { missing, ..self.expected("\"FILE\" or <FILE>", directive, found) });
            }
        }
        None
    }

    /// For `"FILE"`, tries the including file's folder, then the `-I` folders, then the name alone. For `<FILE>`, the
    /// including file's folder comes last.
    fn find_header(&mut self, name: &HeaderName) -> Option<usize> {
        self.files.includes += 1;
        if self.files.includes > MAX_INCLUDES {
            self.exceed(Limit::Includes, name.span);
            return None;
        }
        let beside = self.files.current().map(|header| header.directory.clone()).unwrap_or_default();
        let mut directories = vec![beside.as_str()];
        directories.extend(self.options.include_directories.iter().map(String::as_str).chain([""]));
        directories.rotate_left(usize::from(name.is_angled));
        let is_absolute = name.path.starts_with(['/', '\\']) || name.path.get(1..2) == Some(":");
        directories.into_iter().filter(|directory| directory.is_empty() || !is_absolute).find_map(|directory| {
            let separator = if directory.is_empty() { "" } else { "/" };
            self.load(normalize(&[directory, separator, &name.path].concat()), name.span)
        })
    }

    fn load(&mut self, path: String, span: Span) -> Option<usize> {
        if let Some(&known) = self.files.paths.get(&path) {
            return known;
        }
        let header = self.read(&path, span).or_else(|| (path == normalize(self.input.file_name)).then_some(0));
        self.files.paths.insert(path, header);
        header
    }

    fn read(&mut self, path: &str, span: Span) -> Option<usize> {
        let bytes = self.input.includes.read(path)?;
        let text = text::decode(&bytes).unwrap_or_else(|binary| {
            self.report_fatal(Diagnostic::error(span, format!("cannot include '{path}': {binary}")));
            "".into()
        });
        if self.files.source_bytes + text.len() > MAX_SOURCE_BYTES {
            self.exceed(Limit::SourceBytes, span);
            return None;
        }
        self.sources.add_header(path, text.as_ref().into(), span);
        Some(self.files.add(path, self.sources.files().len() - 1, text.len()))
    }

    fn report_missing(&mut self, name: HeaderName) {
        let path = name.path.replace("\\\\", "/").replace('\\', "/");
        if BUILT_IN_HEADERS.contains(&path.as_str()) {
            return;
        }
        let hint = if C_HEADERS.contains(&path.as_str()) {
            "OpenCL C has no C library, and its built-in functions need no header: remove this line"
        } else {
            "supply the header with the source, or name its folder with -I"
        };
        let cause =
            path.chars().find_map(clscope_base::text::artefact).map(|artefact| format!("; its name has a {artefact}"));
        let error =
            Diagnostic::error(name.span, format!("'{}' file not found{}", name.path, cause.unwrap_or_default()));
        self.report(error.with_hint(hint).with_missing(Missing::Header(path.into())));
        if !self.dialect.goes_on_without_headers() {
            self.state = self.state.max(State::MissingHeader);
        }
    }
}

/// Forward slashes only, no `.`, and `..` only at the start, so that each file has one name.
pub fn normalize(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with(['/', '\\']) { "/" } else { "" };
    root.to_owned() + &parts.join("/")
}
