//! Follows a script's statements once, from top to bottom, and keeps what each variable is known to hold.
//!
//! Parameters, and whatever a branch or a loop may have changed, are unknown. So a value that is known is one that the
//! script really uses.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::{self, Kind, Token};
use super::value::{Text, Value};
use crate::options::{BuildOptions, MacroOption};
use crate::source::{SourceFile, Span};

/// The bytes of all the strings that are put together, and the items that are searched.
pub const MAX_STEPS: usize = 1 << 26;

/// What it costs to hand a variable on to the suite around it, in the time to copy a byte.
const STEPS_TO_BIND: usize = 256;

/// A text with a kernel in it.
pub struct Candidate {
    pub text: Rc<Text>,
    /// That of the variable which its statement assigns.
    pub name: Option<String>,
    pub span: Span,
}

/// The lines under an `if`, a `for`, a `def` and so on.
struct Suite<'a> {
    indentation: usize,
    keyword: &'a str,
    /// What its assignments hide.
    hidden: FxHashMap<&'a str, Option<Value>>,
}

pub struct Script<'a> {
    pub(super) file: &'a SourceFile,
    options: &'a BuildOptions,
    pub(super) tokens: Vec<Token>,
    pub(super) at: usize,
    pub(super) depth: usize,
    variables: FxHashMap<&'a str, Value>,
    suites: Vec<Suite<'a>>,
    statement: Span,
    pub steps: usize,
    pub candidates: Vec<Candidate>,
    /// The names of the placeholders that have been filled.
    pub filled: FxHashSet<Rc<str>>,
}

impl<'a> Script<'a> {
    pub fn new(file: &'a SourceFile, options: &'a BuildOptions) -> Self {
        Self {
            file,
            options,
            tokens: Vec::new(),
            at: 0,
            depth: 0,
            variables: FxHashMap::default(),
            suites: Vec::new(),
            statement: Span::NONE,
            steps: 0,
            candidates: Vec::new(),
            filled: FxHashSet::default(),
        }
    }

    pub fn run(&mut self, bytes: Range<usize>) {
        (self.tokens, self.at) = (tokens::scan(&self.file.text, bytes), 0);
        while let Some(token) = self.tokens.get(self.at).filter(|_| self.steps <= MAX_STEPS).cloned() {
            if token.kind == Kind::Line {
                self.leave_suites(token.bytes.len());
                self.at += 1;
                self.enter_suite(token.bytes.len());
            } else if !self.eat(";") {
                self.statement();
            }
        }
        self.leave_suites(0);
    }

    /// The text of a token that lies this far ahead. That of a line's start or the end is a line feed.
    pub(super) fn peek(&self, distance: usize) -> &'a str {
        let token = self.tokens.get(self.at + distance).filter(|token| token.kind != Kind::Line);
        token.map_or("\n", |token| &self.file.text[token.bytes.clone()])
    }

    pub(super) fn is_name(&self, distance: usize) -> bool {
        self.tokens.get(self.at + distance).is_some_and(|token| token.kind == Kind::Name)
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek(0) == text;
        self.at += usize::from(is_next);
        is_next
    }

    /// From the token at index `start` to the last that was read.
    pub(super) fn span_from(&self, start: usize) -> Span {
        let bytes = |at: usize| self.tokens[at.min(self.tokens.len() - 1)].bytes.clone();
        self.file.span(bytes(start).start..bytes(self.at.max(start + 1) - 1).end)
    }

    /// Says whether the work is still within the limit.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        self.steps <= MAX_STEPS
    }

    /// What `-D` gives.
    pub(super) fn given(&self, wanted: &str) -> Option<Value> {
        let value = self.options.macros.iter().rev().find_map(|option| match option {
            MacroOption::Define { name, value } if name == wanted => Some(value),
            _ => None,
        })?;
        let mut text = Text::default();
        text.content.replace(value, self.statement);
        Some(Value::number(value).unwrap_or_else(|| Value::Text(text.into())))
    }

    pub(super) fn variable(&self, name: &str) -> Value {
        self.given(name).or_else(|| self.variables.get(name).cloned()).unwrap_or_else(|| Value::Unknown(name.into()))
    }

    pub(super) fn finish(&mut self, text: Text) -> Value {
        if !self.spend(text.as_str().len() + size_of::<crate::source::Piece>() * text.content.pieces.len()) {
            return Value::unknown();
        }
        let text = Rc::new(text);
        if text.has_kernel {
            self.candidates.push(Candidate { text: text.clone(), name: None, span: self.statement });
        }
        Value::Text(text)
    }

    fn bind(&mut self, name: &'a str, value: Value) {
        let value = match value {
            // A user knows `n` better than whatever `n` is computed from.
            Value::Unknown(_) => Value::Unknown(name.into()),
            known => known,
        };
        let old = self.variables.insert(name, value);
        if let Some(suite) = self.suites.last_mut() {
            suite.hidden.entry(name).or_insert(old);
        }
    }

    /// If the line starts a suite, reads up to its colon.
    fn enter_suite(&mut self, indentation: usize) {
        self.eat("async");
        let (keyword, start) = (self.peek(0), self.at);
        if !matches!(keyword, "def" | "class" | "if" | "elif" | "else" | "for" | "while" | "try" | "except" | "case") {
            return;
        }
        self.statement = self.span_from(start);
        self.suites.push(Suite { indentation, keyword, hidden: FxHashMap::default() });
        self.at += 1;
        while self.peek(0) != "\n" && !self.eat(":") {
            self.items_until(":");
            self.at += usize::from(!matches!(self.peek(0), "\n" | ":"));
        }
        let words: Vec<&str> = self.tokens[start..self.at].iter().map(|it| &self.file.text[it.bytes.clone()]).collect();
        for pair in words.windows(2).take_while(|pair| pair[0] != "in") {
            if keyword == "for" || (keyword == "def" && matches!(pair[0], "(" | "," | "*" | "**")) {
                self.bind(pair[1], Value::unknown());
            }
        }
    }

    fn leave_suites(&mut self, indentation: usize) {
        while let Some(Suite { keyword, hidden, .. }) = self.suites.pop_if(|suite| suite.indentation >= indentation) {
            for (name, old) in hidden {
                let was_bound = old.is_some();
                let inner = match old {
                    Some(old) => self.variables.insert(name, old),
                    None => self.variables.remove(name),
                };
                if !matches!(keyword, "def" | "class") && self.spend(STEPS_TO_BIND) {
                    self.bind(name, inner.filter(|_| !was_bound).unwrap_or_else(Value::unknown));
                }
            }
        }
    }

    fn statement(&mut self) {
        let (start, first_candidate) = (self.at, self.candidates.len());
        self.statement = self.span_from(start);
        let mut names = Vec::new();
        while self.is_name(0) && matches!(self.peek(1), "," | "." | ":" | "=") || self.is_name(0) && self.is_update(1) {
            names.push(self.peek(0));
            self.at += 1;
            if !self.eat(",") && !self.eat(".") {
                break;
            }
        }
        let is_attribute = self.tokens[start..self.at].iter().any(|it| &self.file.text[it.bytes.clone()] == ".");
        if self.eat(":") {
            self.item();
        }
        let (operator, is_update) = (self.peek(0), self.is_update(0));
        if names.is_empty() || !(operator == "=" || is_update) {
            self.at = start;
            return self.other_statement();
        }
        self.at += 1;
        let value = self.tuple_until(";");
        for candidate in &mut self.candidates[first_candidate..] {
            candidate.name = names.last().map(|&name| name.to_owned());
        }
        match names[..] {
            _ if is_attribute => {}
            [name] if is_update => self.update(name, &operator[..operator.len() - 1], value),
            [name] => self.bind(name, value),
            _ => {
                let values = Some(value.each()).filter(|values| values.len() == names.len());
                for (index, name) in names.into_iter().enumerate() {
                    self.bind(name, values.as_ref().map_or_else(Value::unknown, |values| values[index].clone()));
                }
            }
        }
    }

    fn is_update(&self, distance: usize) -> bool {
        self.peek(distance).strip_suffix('=').is_some_and(|stem| !matches!(stem, "" | "=" | "!" | "<" | ">" | ":"))
    }

    /// `name += value` and the like.
    fn update(&mut self, name: &'a str, operator: &str, value: Value) {
        let (old, first_candidate) = (self.variable(name), self.candidates.len());
        let is_conditional = self.suites.last().is_some_and(|suite| !suite.hidden.contains_key(name));
        if is_conditional && matches!(old, Value::Text(_)) {
            // The text keeps its other parts, and has a gap for what the branch or loop adds.
            let text = self.combine(&old, "+", &Value::unknown(), self.statement);
            self.variables.insert(name, text);
        } else {
            let new = self.combine(&old, operator, &value, self.statement);
            self.bind(name, new);
        }
        self.candidates[first_candidate..].iter_mut().for_each(|candidate| candidate.name = Some(name.to_owned()));
    }

    fn other_statement(&mut self) {
        let start = self.at;
        // A docstring may quote a kernel.
        if matches!(self.tokens[start].kind, Kind::String(_)) && self.peek(1) == "\n" {
            self.at += 1;
            return;
        }
        // A list or a dictionary that is changed in place is no longer known.
        if matches!(self.peek(1), "." | "[") && matches!(self.variable(self.peek(0)), Value::Items(_)) {
            self.bind(self.peek(0), Value::unknown());
        }
        self.items_until(";");
        self.at = self.at.max(start + 1);
    }
}
