//! What a script may take from a value: an item, a property, or the result of one of a few methods.

use std::ops::Range;

use super::evaluate::{Evaluator, MAX_STEPS};
use super::value::{Text, Value, to_fixed};

impl Evaluator<'_> {
    /// Applies the `.name`, `[index]` and calls that follow a value.
    pub(super) fn members(&mut self, mut value: Value, at: &mut usize) -> Value {
        let script = self.script;
        loop {
            let (sign, name, start) = (script.at(*at), script.at(*at + 1), *at);
            let is_call = sign == "." && script.at(start + 2) == "(";
            *at = match sign {
                _ if is_call => script.skip(start + 2),
                "." | "?." => start + 2,
                "[" | "(" => script.skip(start),
                _ => return value,
            };
            let result = match (&value, sign) {
                (Value::Unknown(_), _) => continue,
                (Value::Text(_), _) if is_call && name.starts_with("trim") => continue,
                (&Value::Number(number), _) if is_call && name == "toFixed" => match self.numbers(start + 2).as_deref()
                {
                    Some(&[digits]) => to_fixed(number, digits).map(|text| self.computed(&text, start..*at)),
                    _ => None,
                },
                _ if is_call && name == "map" => self.map(&value, start + 2),
                _ if is_call && name == "reduce" => self.reduce(&value, start + 2),
                _ if is_call && name == "join" => {
                    let separator = (*at > start + 4).then(|| self.whole_expression(&mut (start + 3)));
                    Some(self.join(&value, separator, start..*at))
                }
                (Value::List(items), "[") => match self.whole_expression(&mut (start + 1)) {
                    Value::Number(index) if index == index as usize as f64 => items.get(index as usize).cloned(),
                    _ => None,
                },
                (Value::List(items), ".") if name == "length" => Some(Value::Number(items.len() as f64)),
                (&Value::Collection(open), "[") => match self.whole_expression(&mut (start + 1)) {
                    Value::Number(index) => self.member(open, &index.to_string()),
                    unknown @ Value::Unknown(_) => Some(unknown),
                    key => self.word(&key).and_then(|key| self.member(open, &key)),
                },
                (&Value::Collection(open), "." | "?.") if !is_call => self.member(open, name),
                _ => None,
            };
            value = result.unwrap_or(Value::UNKNOWN);
        }
    }

    /// The first token of each item of an array or object. `None` if one is spread.
    pub(super) fn items(&mut self, open: usize) -> Option<Vec<usize>> {
        let (script, mut items, mut at) = (self.script, Vec::new(), open + 1);
        while at + 1 < script.skip(open) && self.steps <= MAX_STEPS {
            items.extend((at == open + 1 || script.before(at) == ",").then_some(at));
            (at, self.steps) = (script.skip(at), self.steps + 1);
        }
        items.iter().all(|&item| script.at(item) != "...").then_some(items)
    }

    /// The arguments of the call whose parenthesis is at `open`, if all are numbers.
    pub(super) fn numbers(&mut self, open: usize) -> Option<Vec<f64>> {
        let starts = self.items(open)?;
        let number = |mut start| match self.whole_expression(&mut start) {
            Value::Number(number) => Some(number),
            _ => None,
        };
        starts.into_iter().map(number).collect()
    }

    fn member(&mut self, open: usize, key: &str) -> Option<Value> {
        let (script, items) = (self.script, self.items(open)?);
        let start = match script.at(open) {
            "[" if key == "length" => return Some(Value::Number(items.len() as f64)),
            "[" => *items.get(key.parse::<usize>().ok()?)?,
            _ => {
                let item = *items.iter().rfind(|&&item| script.at(item).trim_matches(['"', '\'']) == key)?;
                if script.at(item + 1) == ":" { item + 2 } else { item }
            }
        };
        self.constant(start)
    }

    pub(super) fn join(&mut self, array: &Value, separator: Option<Value>, tokens: Range<usize>) -> Value {
        let items: Vec<_> = match *array {
            Value::List(ref items) => items.iter().map(|item| (item.clone(), tokens.clone())).collect(),
            Value::Collection(open)
                if self.script.at(open) == "["
                    && let Some(starts) = self.items(open) =>
            {
                let written = |start| {
                    let mut end = start;
                    (self.whole_expression(&mut end), start..end)
                };
                starts.into_iter().map(written).collect()
            }
            _ => return Value::UNKNOWN,
        };
        let (mut text, separator) = (Text::default(), separator.unwrap_or_else(|| self.computed(",", tokens.clone())));
        self.steps += items.len();
        for (index, (item, own_tokens)) in items.into_iter().enumerate() {
            if index > 0 {
                self.append(&mut text, separator.clone(), tokens.clone());
            }
            self.append(&mut text, item, own_tokens);
        }
        Value::Text(text.into())
    }
}
