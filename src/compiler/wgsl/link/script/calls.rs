//! Arrow functions whose body is one expression, and the lists that they make: `Object.entries(sizes).map(…)`.

use std::ops::Range;

use super::evaluate::Evaluator;
use super::tokens::Kind;
use super::value::Value;

/// A longer array is data, and no part of a shader's text.
const MAX_ITEMS: usize = 4096;

/// A call that is being worked out.
pub struct Call<'a> {
    /// From the function's parameters to the end of its body.
    pub tokens: Range<usize>,
    arguments: Vec<(&'a str, Value)>,
}

impl<'a> Evaluator<'a> {
    /// The value of the name at `at`, if it is a parameter of a call that is under way.
    pub(super) fn argument(&self, at: usize) -> Option<Value> {
        let call = self.calls.iter().find(|call| Some(call.tokens.start) == self.script.declaring_scope(at))?;
        call.arguments.iter().find(|(name, _)| *name == self.script.at(at)).map(|(_, value)| value.clone())
    }

    /// The result of `name(…)`, where `name` is at `start`. A shader stays where it is written, so it is no result.
    pub(super) fn call_named(&mut self, start: usize) -> Option<Value> {
        let function = self.function(start)?;
        let arguments = self.values_in(start + 1)?;
        let result = self.call(function, arguments)?;
        (!matches!(&result, Value::Text(text) if !text.entry_literals.is_empty())).then_some(result)
    }

    /// `Object.keys`, `Object.values` or `Object.entries`, with its parenthesis at `open`.
    pub(super) fn object_list(&mut self, method: &str, open: usize) -> Option<Value> {
        let script = self.script;
        let Value::Collection(object) = self.whole_expression(&mut (open + 1)) else { return None };
        let mut list = Vec::new();
        for item in self.items(object).filter(|items| script.at(object) == "{" && items.len() <= MAX_ITEMS)? {
            // JavaScript lists the keys that are numbers first, so only names are taken.
            if script.kind(item) != Some(Kind::Name) || !matches!(script.at(item + 1), ":" | "," | "}") {
                return None;
            }
            let key = self.computed(script.at(item), item..item + 1);
            let value = self.constant(if script.at(item + 1) == ":" { item + 2 } else { item })?;
            list.push(match method {
                "keys" => key,
                "values" => value,
                "entries" => Value::List([key, value].into()),
                _ => return None,
            });
        }
        Some(Value::List(list.into()))
    }

    /// `array.map(…)`, with its parenthesis at `open`.
    pub(super) fn map(&mut self, array: &Value, open: usize) -> Option<Value> {
        let (function, items) = (self.function(open + 1)?, self.list(array)?);
        let result = |(index, item)| self.call(function, vec![item, Value::Number(index as f64)]);
        items.into_iter().enumerate().map(result).collect::<Option<_>>().map(Value::List)
    }

    /// `array.reduce(…)`, with its parenthesis at `open`.
    pub(super) fn reduce(&mut self, array: &Value, open: usize) -> Option<Value> {
        let (function, mut items) = (self.function(open + 1)?, self.list(array)?.into_iter());
        let first = match self.items(open)?[..] {
            [_, mut start] => self.whole_expression(&mut start),
            _ => items.next()?,
        };
        items.try_fold(first, |total, item| self.call(function, vec![total, item]))
    }

    /// The items of an array, whether it was written or computed.
    fn list(&mut self, array: &Value) -> Option<Vec<Value>> {
        match *array {
            Value::List(ref items) => Some(items.to_vec()),
            Value::Collection(open) if self.script.at(open) == "[" => self.values_in(open),
            _ => None,
        }
    }

    fn values_in(&mut self, open: usize) -> Option<Vec<Value>> {
        let starts = self.items(open).filter(|items| items.len() <= MAX_ITEMS)?;
        Some(starts.into_iter().map(|mut start| self.whole_expression(&mut start)).collect())
    }

    /// The first token of the arrow function that is written or named at `at`.
    fn function(&self, at: usize) -> Option<usize> {
        let script = self.script;
        let is_arrow = |&start: &usize| script.at(script.skip(start)) == "=>";
        let is_lone_name = script.kind(at) == Some(Kind::Name) && matches!(script.at(at + 1), "(" | ")" | ",");
        Some(at).filter(is_arrow).or_else(|| script.initializer(at).filter(|start| is_lone_name && is_arrow(start)))
    }

    /// `None` if the result is unknown, or the function calls itself.
    fn call(&mut self, function: usize, given: Vec<Value>) -> Option<Value> {
        let script = self.script;
        if self.calls.iter().any(|call| call.tokens.start == function) {
            return None;
        }
        let parameters = if script.at(function) == "(" { self.items(function)? } else { vec![function] };
        let mut arguments = Vec::new();
        for (parameter, value) in parameters.into_iter().zip(given) {
            if script.at(parameter) == "[" {
                let names = self.items(parameter)?.into_iter().map(|name| script.at(name));
                arguments.extend(names.zip(self.list(&value)?));
            } else {
                arguments.push((script.at(parameter), value));
            }
        }
        self.calls.push(Call { tokens: function..script.scope_from(function, script.tokens.len())?, arguments });
        let result = self.whole_expression(&mut (script.skip(function) + 1));
        self.calls.pop();
        // A literal's items are worked out only when they are used, and by then the parameters would be gone.
        (!matches!(result, Value::Unknown(_) | Value::Collection(_))).then_some(result)
    }
}
