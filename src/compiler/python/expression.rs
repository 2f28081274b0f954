//! Evaluates an expression as far as it is known. Any tokens are an expression, and every string among them is seen.

use std::ops::Range;
use std::rc::Rc;

use super::placeholders::Style;
use super::script::Script;
use super::tokens::{self, Kind};
use super::value::{Item, Text, Value, keyed};
use crate::source::Span;

/// What is nested more deeply is unknown.
const MAX_DEPTH: usize = 64;
/// From the loosest.
const OPERATORS: [&[&str]; 4] = [&["<<", ">>"], &["+", "-"], &["*", "/", "//", "%"], &["**"]];
/// The functions of CuPy, PyCUDA and PyTorch that compile a string, each with that argument's name and position.
const COMPILERS: [(&str, &str, usize); 5] = [
    ("RawKernel", "code", 0),
    ("RawModule", "code", 0),
    ("SourceModule", "source", 0),
    ("DynamicSourceModule", "source", 0),
    ("load_inline", "cuda_sources", 2),
];

impl Script<'_> {
    /// The first expression in these bytes, which are a field of an f-string.
    pub(super) fn evaluate(&mut self, bytes: Range<usize>) -> Value {
        let outer = (std::mem::replace(&mut self.tokens, tokens::scan(&self.file.text, bytes)), self.at);
        self.at = 1;
        let value = self.item();
        (self.tokens, self.at) = outer;
        value
    }

    /// Up to `end`, the end of the line, or any closing bracket.
    pub(super) fn items_until(&mut self, end: &str) -> Vec<Item> {
        let mut items = Vec::new();
        while self.peek(0) != end && !matches!(self.peek(0), "\n" | ")" | "]" | "}") {
            let (start, mut key) = (self.at, None);
            if self.peek(0) == "**" || (self.is_name(0) && self.peek(1) == "=") {
                key = Some(self.peek(0).into());
                self.at += if self.is_name(0) { 2 } else { 1 };
            }
            let mut value = self.item();
            if end != ":" && self.eat(":") {
                key = Some(if let Value::Text(text) = &value { text.as_str() } else { "" }.into());
                value = self.item();
            }
            items.push(Item { key, value });
            self.eat(",");
            self.at = self.at.max(start + 1);
        }
        items
    }

    /// One item with no comma is itself.
    pub(super) fn tuple_until(&mut self, end: &str) -> Value {
        let mut items = self.items_until(end);
        let has_comma = self.tokens.get(self.at - 1).is_some_and(|last| &self.file.text[last.bytes.clone()] == ",");
        if items.len() == 1 && !has_comma { items.remove(0).value } else { Value::Items(items.into()) }
    }

    /// Anything more than arithmetic, such as `a if c else b`, is unknown.
    pub(super) fn item(&mut self) -> Value {
        let mut value = None;
        while !matches!(self.peek(0), "\n" | "," | ":" | ";" | "=" | "!" | ")" | "]" | "}") {
            let next = self.operation(0);
            value = Some(if value.is_none() { next } else { Value::unknown() });
        }
        value.unwrap_or_else(Value::unknown)
    }

    fn operation(&mut self, level: usize) -> Value {
        let start = self.at;
        if level == OPERATORS.len() - 1 && self.peek(0) == "-" && self.peek(1) != "-" {
            self.at += 1;
            return Value::Integer(0).arithmetic("-", &self.operation(level));
        }
        let Some(operators) = OPERATORS.get(level) else { return self.postfix() };
        let mut value = self.operation(level + 1);
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            let right = self.operation(level + 1);
            // `**` groups from the right.
            let is_tower = *operator == "**" && self.peek(0) == "**";
            value =
                if is_tower { Value::unknown() } else { self.combine(&value, operator, &right, self.span_from(start)) };
        }
        value
    }

    pub(super) fn combine(&mut self, left: &Value, operator: &str, right: &Value, span: Span) -> Value {
        match (left, operator, right) {
            (Value::Text(_), "+", _) | (_, "+", Value::Text(_)) => self.join(&[left, right], None, span),
            (Value::Text(template), "%", Value::Items(items)) => self.fill(template, Style::Percent, items),
            (Value::Text(template), "%", _) => {
                self.fill(template, Style::Percent, &[Item { key: None, value: right.clone() }])
            }
            _ => left.arithmetic(operator, right),
        }
    }

    fn join(&mut self, values: &[&Value], separator: Option<&Value>, span: Span) -> Value {
        let mut text = Text::default();
        for (index, value) in values.iter().enumerate() {
            separator.filter(|_| index > 0).inspect(|separator| text.write(separator, span));
            text.write(value, span);
        }
        self.spend(values.len());
        self.finish(text)
    }

    fn postfix(&mut self) -> Value {
        let start = self.at;
        let (mut name, mut object, mut value) = (self.peek(0), None, self.atom());
        loop {
            if self.peek(0) == "." && self.is_name(1) {
                (name, self.at) = (self.peek(1), self.at + 2);
                object = Some(std::mem::replace(&mut value, self.given(name).unwrap_or(Value::Unknown(name.into()))));
            } else if self.peek(0) == "(" {
                let arguments = self.bracketed(|script| script.items_until(")")).unwrap_or_default();
                value = self.call(object.take(), std::mem::take(&mut name), arguments, self.span_from(start));
            } else if self.peek(0) == "[" {
                let index = self.bracketed(|script| script.tuple_until("]"));
                let found = match (&value, index) {
                    (Value::Items(items), Some(Value::Text(key))) if self.spend(items.len()) => {
                        keyed(items, key.as_str())
                    }
                    _ => None,
                };
                (value, name) = (found.cloned().unwrap_or_else(Value::unknown), "");
            } else {
                return value;
            }
        }
    }

    /// Reads from an opening bracket to its partner. `None` if it is nested too deeply.
    fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.at += 1;
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        self.at += usize::from(matches!(self.peek(0), ")" | "]" | "}"));
        Some(result)
    }

    fn atom(&mut self) -> Value {
        let word = self.peek(0);
        let value = match self.tokens.get(self.at).map(|token| &token.kind) {
            Some(Kind::String(_)) => return self.strings(),
            Some(Kind::Name) => Some(self.variable(word)),
            Some(Kind::Number) => Value::number(word),
            _ if matches!(word, "\n" | ")" | "]" | "}") => return Value::unknown(),
            _ if matches!(word, "(" | "[" | "{") => {
                let inside = |script: &mut Self| match word {
                    "(" => script.tuple_until(")"),
                    _ => Value::Items(script.items_until("]").into()),
                };
                return self.bracketed(inside).unwrap_or_else(Value::unknown);
            }
            _ => None,
        };
        self.at += 1;
        value.unwrap_or_else(Value::unknown)
    }

    /// Literals that stand side by side.
    fn strings(&mut self) -> Value {
        let mut text = Text::default();
        while let Some(Kind::String(literal)) = self.tokens.get(self.at).map(|token| token.kind.clone()) {
            self.at += 1;
            if literal.is_formatted {
                self.interpolate(literal.inside, literal.is_raw, &mut text);
            } else {
                tokens::unescape(self.file, literal.inside, literal.is_raw, &mut text.content);
            }
        }
        text.has_kernel |= text.as_str().contains("__global__");
        self.finish(text)
    }

    fn call(&mut self, object: Option<Value>, name: &str, arguments: Vec<Item>, span: Span) -> Value {
        let first = arguments.first().map_or_else(Value::unknown, |item| item.value.clone());
        if let Some(&(_, keyword, position)) = COMPILERS.iter().find(|(known, ..)| *known == name) {
            let positional = arguments.get(position).filter(|item| item.key.is_none()).map(|item| &item.value);
            let sources = keyed(&arguments, keyword).or(positional).map(Value::each).unwrap_or_default();
            let mut line_end = Text::default();
            line_end.content.replace("\n", span);
            let source = match sources[..] {
                [only] => only.clone(),
                _ => self.join(&sources, Some(&Value::Text(line_end.into())), span),
            };
            if let Value::Text(text) = source {
                // The text itself is left out, or it would own itself.
                let others = arguments.into_iter().filter(|item| item.key.as_deref().is_some_and(|key| key != keyword));
                text.compiled_by.replace(Some((name.to_owned(), others.collect())));
            }
            return Value::unknown();
        }
        match (&object, name, &first) {
            (Some(Value::Text(text)), ..) => self.method(text, name, &arguments, span),
            (_, "Template" | "dedent", Value::Text(_)) | (_, "int", Value::Integer(_)) => first,
            (_, "int", &Value::Real(number)) => Value::Integer(number as i64),
            (_, "int", Value::Unknown(_)) => first,
            (None, "str", _) => self.join(&[&first], None, span),
            (None, "dict", _) => Value::Items(arguments.into()),
            (None, "list" | "tuple", Value::Items(_)) => first,
            (None, "locals" | "globals" | "vars", _) if arguments.is_empty() => Value::Variables,
            (Some(_), "sub", _) if let Some(Item { value: Value::Text(text), .. }) = arguments.get(2) => {
                self.method(text, name, &arguments, span)
            }
            _ => Value::unknown(),
        }
    }

    fn method(&mut self, text: &Rc<Text>, name: &str, arguments: &[Item], span: Span) -> Value {
        let (itself, values) = (Value::Text(text.clone()), Vec::from_iter(arguments.iter().map(|item| &item.value)));
        match (name, &values[..]) {
            ("format" | "format_map", _) => self.fill(text, Style::Braces, arguments),
            ("substitute" | "safe_substitute", _) => self.fill(text, Style::Dollar, arguments),
            ("render", _) => self.fill(text, Style::Rendered, arguments),
            ("replace", [Value::Text(old), _]) if !old.as_str().is_empty() => {
                let is_affordable = self.spend(text.as_str().len() * (1 + old.as_str().len() / 64));
                if is_affordable { self.fill(text, Style::Exact(old.as_str()), arguments) } else { Value::unknown() }
            }
            ("join", [parts]) => self.join(&parts.each(), Some(&itself), span),
            ("strip" | "lstrip" | "rstrip", []) | ("encode", _) => itself,
            ("replace" | "sub" | "translate" | "upper" | "lower" | "strip" | "lstrip" | "rstrip", _)
                if text.has_kernel =>
            {
                text.changed_at.set(Some(span));
                itself
            }
            _ => Value::unknown(),
        }
    }
}
