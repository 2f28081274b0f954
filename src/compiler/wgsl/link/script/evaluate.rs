//! Works out the constant expressions of a script: strings, numbers, their operators, and arrays and objects of them.
//! Nothing is run. Anything else is unknown, and is asked for by its name.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::super::Values;
use super::calls::Call;
use super::names::Script;
use super::tokens::Kind;
use super::value::{Part, Text, Value, arithmetic, math, number, precedence};

const MAX_DEPTH: usize = 128;
/// Operands read and parts of strings copied, in one script.
pub const MAX_STEPS: usize = 1 << 23;

pub struct Evaluator<'a> {
    pub script: &'a Script<'a>,
    given: &'a Values,
    /// By the first token of its initialiser, the value of each constant. `None` while it is being worked out.
    constants: FxHashMap<usize, Option<Value>>,
    pub(super) calls: Vec<Call<'a>>,
    depth: usize,
    pub steps: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(script: &'a Script<'a>, given: &'a Values) -> Self {
        Self { script, given, constants: FxHashMap::default(), calls: Vec::new(), depth: 0, steps: 0 }
    }

    /// Reads the expression at `at`, and moves `at` past it.
    pub fn expression(&mut self, at: &mut usize) -> Value {
        let condition = self.binary(at, 0);
        if self.script.at(*at) != "?" {
            return condition;
        }
        *at += 1;
        let then = self.nested(at, &mut Self::expression);
        if self.script.at(*at) != ":" {
            return Value::UNKNOWN;
        }
        *at += 1;
        let otherwise = self.nested(at, &mut Self::expression);
        match self.truth(&condition) {
            Some(holds) => {
                if holds {
                    then
                } else {
                    otherwise
                }
            }
            None => condition,
        }
    }

    /// The same, but unknown if the expression goes on in a way that is not understood.
    pub fn whole_expression(&mut self, at: &mut usize) -> Value {
        let value = self.nested(at, &mut Self::expression);
        let is_next_statement = self.script.kind(*at) == Some(Kind::Name) && self.script.starts_line(*at);
        let has_ended = matches!(self.script.at(*at), "" | ";" | "," | ")" | "]" | "}" | "as" | "satisfies");
        if has_ended || is_next_statement { value } else { Value::UNKNOWN }
    }

    fn nested(&mut self, at: &mut usize, read: &mut dyn FnMut(&mut Self, &mut usize) -> Value) -> Value {
        self.steps += 1;
        if self.depth == MAX_DEPTH || self.steps > MAX_STEPS {
            return Value::UNKNOWN;
        }
        self.depth += 1;
        let value = read(self, at);
        self.depth -= 1;
        value
    }

    fn truth(&self, value: &Value) -> Option<bool> {
        match value {
            Value::Bool(holds) => Some(*holds),
            Value::Number(number) => Some(*number != 0.0),
            Value::Text(_) => Some(!self.plain(value)?.is_empty()),
            Value::Collection(_) | Value::List(_) => Some(true),
            Value::Unknown(_) => None,
        }
    }

    /// The characters of a short string.
    fn plain(&self, value: &Value) -> Option<&'a str> {
        match value {
            Value::Text(text) if let [Part::Literal(bytes, _)] = &text.parts[..] => {
                Some(&self.script.text[bytes.clone()])
            }
            _ => None,
        }
    }

    pub(super) fn word(&self, value: &Value) -> Option<String> {
        match value {
            Value::Text(text) if let [Part::Computed(word, _)] = &text.parts[..] => Some(word.to_string()),
            _ => self.plain(value).map(str::to_owned),
        }
    }

    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        let token = |at: usize| &self.script.tokens[at.min(self.script.tokens.len() - 1)].bytes;
        token(tokens.start).start..token(tokens.start.max(tokens.end - 1)).end
    }

    fn binary(&mut self, at: &mut usize, lowest: u8) -> Value {
        let start = *at;
        let mut left = self.nested(at, &mut Self::operand);
        while let Some(level) = precedence(self.script.at(*at)).filter(|&level| level >= lowest) {
            let (sign, middle) = (self.script.at(*at), *at);
            *at += 1;
            let right = self.nested(at, &mut |this, at| this.binary(at, level + u8::from(sign != "**")));
            left = match (left, right) {
                (left @ Value::Text(_), right) | (left, right @ Value::Text(_)) if sign == "+" => {
                    let mut text = Text::default();
                    match left {
                        Value::Text(own) => text = self.take(own),
                        other => self.append(&mut text, other, start..middle),
                    }
                    self.append(&mut text, right, middle + 1..*at);
                    Value::Text(text.into())
                }
                (left, right) => self.operate(sign, left, right),
            };
        }
        left
    }

    /// A chain of `+` grows one string, and copies it only if a constant holds it too.
    fn take(&mut self, text: Rc<Text>) -> Text {
        self.steps += if Rc::strong_count(&text) > 1 { text.parts.len() } else { 0 };
        Rc::unwrap_or_clone(text)
    }

    fn operate(&self, sign: &str, left: Value, right: Value) -> Value {
        let result = match (sign, &left, &right) {
            (_, Value::Unknown(_), _) | ("??", ..) => return left,
            ("&&" | "||", ..) => self.truth(&left).map(|holds| if holds == (sign == "&&") { right } else { left }),
            (_, _, Value::Unknown(_)) => return right,
            (_, Value::Number(a), Value::Number(b)) => arithmetic(sign, *a, *b),
            ("==" | "===" | "!=" | "!==", ..) => {
                self.word(&left).zip(self.word(&right)).map(|(a, b)| Value::Bool((a == b) == sign.starts_with('=')))
            }
            _ => None,
        };
        result.unwrap_or(Value::UNKNOWN)
    }

    fn operand(&mut self, at: &mut usize) -> Value {
        let (script, start) = (self.script, *at);
        *at = script.skip(start);
        let value = match (script.kind(start), script.at(start)) {
            (Some(Kind::Number), text) => number(text).map(Value::Number),
            (Some(Kind::String | Kind::TemplateStart), _) => Some(self.literal(start)),
            (_, word @ ("true" | "false")) => Some(Value::Bool(word == "true")),
            (Some(Kind::Name), _) => Some(self.named(start, at)),
            (_, "(") => Some(self.whole_expression(&mut (start + 1))),
            (_, "[" | "{") => Some(Value::Collection(start)),
            (_, sign @ ("-" | "!")) => {
                return match self.nested(at, &mut Self::operand) {
                    Value::Number(number) if sign == "-" => Value::Number(-number),
                    value if let (Some(holds), "!") = (self.truth(&value), sign) => Value::Bool(!holds),
                    unknown @ Value::Unknown(_) => unknown,
                    _ => Value::UNKNOWN,
                };
            }
            _ => {
                *at = start;
                return Value::UNKNOWN;
            }
        };
        self.members(value.unwrap_or(Value::UNKNOWN), at)
    }

    /// A name, or a path such as `this.size` if it is given or unknown. A tag before a template is ignored.
    fn named(&mut self, start: usize, at: &mut usize) -> Value {
        let script = self.script;
        let mut end = start + 1;
        while script.at(end) == "." && script.kind(end + 1) == Some(Kind::Name) {
            end += 2;
        }
        if script.kind(end) == Some(Kind::TemplateStart) {
            *at = script.skip(end);
            return self.literal(end);
        }
        if let Some(argument) = self.argument(start) {
            return argument;
        }
        let path: String = (start..end).map(|at| script.at(at)).collect();
        let own = match (self.given.get(&path), self.given.get(script.at(start))) {
            (Some(value), _) => {
                *at = if script.at(end) == "(" { script.skip(end) } else { end };
                return self.given_value(value, start..*at);
            }
            (None, _) if path == "Math.PI" => {
                *at = end;
                return Value::Number(std::f64::consts::PI);
            }
            (None, _) if let (Some(name), "(") = (path.strip_prefix("Math."), script.at(end)) => {
                *at = script.skip(end);
                return self
                    .numbers(end)
                    .and_then(|numbers| math(name, &numbers))
                    .map_or(Value::UNKNOWN, Value::Number);
            }
            (None, _) if let (Some(method), "(") = (path.strip_prefix("Object."), script.at(end)) => {
                *at = script.skip(end);
                return self.object_list(method, end).unwrap_or(Value::UNKNOWN);
            }
            (None, None) if script.at(start + 1) == "(" => self.call_named(start).inspect(|_| *at = script.skip(end)),
            (None, Some(value)) => Some(self.given_value(value, start..start + 1)),
            (None, None) => script.initializer(start).and_then(|value| self.constant(value)),
        };
        match own {
            Some(Value::Unknown(_)) | None => {
                *at = end;
                Value::Unknown(Some(path.into()))
            }
            Some(value) => value,
        }
    }

    fn given_value(&self, text: &str, tokens: Range<usize>) -> Value {
        match (text, number(text)) {
            ("true" | "false", _) => Value::Bool(text == "true"),
            // `2.0` must not become `2`, which is another type in WGSL.
            (_, Some(number)) if number.to_string() == text => Value::Number(number),
            _ => self.computed(text, tokens),
        }
    }

    /// A string that stands for `tokens`.
    pub(super) fn computed(&self, text: &str, tokens: Range<usize>) -> Value {
        Value::Text(Text { parts: vec![Part::Computed(text.into(), self.bytes(tokens))], ..Text::default() }.into())
    }

    pub(super) fn constant(&mut self, start: usize) -> Option<Value> {
        // What is written in a function may depend on its arguments.
        if self.calls.iter().any(|call| call.tokens.contains(&start)) {
            return Some(self.whole_expression(&mut { start }));
        }
        if let Some(known) = self.constants.get(&start) {
            return known.clone();
        }
        self.constants.insert(start, None);
        let value = Some(self.whole_expression(&mut { start }));
        self.constants.insert(start, value.clone());
        value
    }

    /// The string or template literal at `open`.
    pub fn literal(&mut self, open: usize) -> Value {
        let (script, mut text, mut at) = (self.script, Text::default(), open + 1);
        if script.kind(open) == Some(Kind::String) {
            self.append_literal(&mut text, open, true);
        }
        while at + 1 < script.skip(open) {
            if script.kind(at) == Some(Kind::TemplateText) {
                self.append_literal(&mut text, at, script.before(open) != "raw");
            } else {
                let value = self.whole_expression(&mut (at + 1));
                self.append(&mut text, value, at + 1..script.skip(at) - 1);
            }
            at = script.skip(at);
        }
        Value::Text(text.into())
    }

    fn append_literal(&mut self, text: &mut Text, at: usize, has_escapes: bool) {
        let (bytes, quote) = (&self.script.tokens[at].bytes, usize::from(self.script.kind(at) == Some(Kind::String)));
        let bytes = bytes.start + quote..bytes.end - quote;
        self.steps += bytes.len() / 64;
        text.entry_literals.extend(self.script.text[bytes.clone()].contains("@compute").then_some(at));
        text.parts.push(Part::Literal(bytes, has_escapes));
    }

    /// Appends `value` as a string. It is that of `tokens`.
    pub(super) fn append(&mut self, text: &mut Text, value: Value, tokens: Range<usize>) {
        let bytes = self.bytes(tokens.clone());
        let part = match value {
            _ if self.steps > MAX_STEPS => return,
            Value::Text(other) => {
                self.steps += other.parts.len();
                text.entry_literals.extend(&other.entry_literals);
                return text.parts.extend(other.parts.iter().cloned());
            }
            Value::Collection(_) | Value::List(_) => {
                let joined = self.nested(&mut 0, &mut |this, _| this.join(&value, None, tokens.clone()));
                return self.append(text, joined, tokens);
            }
            Value::Number(number) => Part::Computed(number.to_string().into(), bytes),
            Value::Bool(holds) => Part::Computed(holds.to_string().into(), bytes),
            Value::Unknown(name) => Part::Unknown(name, bytes),
        };
        text.parts.push(part);
    }
}
