//! The candidates of a tunable launch: every choice of its parameters' values that its restrictions allow.
//!
//! A space is never listed. It is walked depth first, and each restriction is tested as soon as its parameters have
//! values, so that one test cuts off all that lies below.

use clscope_base::sort::sort_by_key;
use serde_json::Value;

use super::evaluate::{Evaluator, Fault, are_equal, evaluate, is_true};
use super::settings::Settings;
use super::syntax::{Expression, is_word_letter};
use crate::cl::Result;
use crate::launch::malformed;

const MAX_PARAMETERS: usize = 64;
const MAX_VALUES: usize = 4096;
const MAX_RESTRICTIONS: usize = 256;
/// The steps of a walk that tries to see a whole space: a fraction of a second.
pub const LONG_WALK: u64 = 5_000_000;
/// The steps in which all restrictions must be tested on one candidate.
const ONE_CANDIDATE: u64 = 50_000;

/// A candidate: for each parameter, the index of its value.
pub type Point = Vec<usize>;

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    /// At least one, and none twice.
    pub values: Vec<Value>,
}

#[derive(Debug)]
pub struct Space {
    pub parameters: Vec<Parameter>,
    restrictions: Vec<Expression>,
    /// The parameters in the order of a walk, each with the restrictions that it is the last to give a value to.
    levels: Vec<(usize, Vec<usize>)>,
}

impl Parameter {
    /// `given` is a list, one value, or an expression that gives either.
    fn read(name: String, given: Value) -> Result<Self> {
        let field = format!("tune.parameters.{name}");
        if !name.chars().all(is_word_letter) || name.chars().next().is_none_or(|first| first.is_ascii_digit()) {
            return Err(malformed(&field, "this is not the name of a macro"));
        }
        let given = match given {
            Value::String(text) => evaluate(&text, &|_| None)
                .map_err(|problem| malformed(&field, format!("{problem}; give a list such as [8, 16] or ['half']")))?,
            other => other,
        };
        let listed = if let Value::Array(items) = given { items } else { vec![given] };
        if !(1..=MAX_VALUES).contains(&listed.len()) {
            return Err(malformed(&field, format!("give from 1 to {MAX_VALUES} values")));
        }
        let mut values = Vec::new();
        for value in listed {
            let is_line = value.as_str().is_some_and(|text| !text.contains(['\n', '\r', '\\']));
            if !(value.is_number() || value.is_boolean() || is_line) {
                return Err(malformed(&field, "a value is a number, true, false, or a line of text with no backslash"));
            }
            if !values.contains(&value) {
                values.push(value);
            }
        }
        Ok(Self { name, values })
    }

    pub fn position(&self, value: &Value) -> Option<usize> {
        self.values.iter().position(|own| are_equal(own, value))
    }
}

impl Space {
    pub fn new(parameters: Vec<(String, Value)>, restrictions: &[String]) -> Result<Self> {
        if !(1..=MAX_PARAMETERS).contains(&parameters.len()) {
            let problem = format!(r#"give from 1 to {MAX_PARAMETERS} parameters, such as {{ "TILE": [8, 16, 32] }}"#);
            return Err(malformed("tune.parameters", problem));
        }
        if restrictions.len() > MAX_RESTRICTIONS {
            return Err(malformed("tune.restrictions", format!("the limit is {MAX_RESTRICTIONS}")));
        }
        let mut space = Self { parameters: Vec::new(), restrictions: Vec::new(), levels: Vec::new() };
        for (name, given) in parameters {
            if space.index_of(&name).is_some() {
                return Err(malformed("tune.parameters", format!("`{name}` is there twice")));
            }
            space.parameters.push(Parameter::read(name, given)?);
        }
        for (index, text) in restrictions.iter().enumerate() {
            let restriction = space.expression(text, &format!("tune.restrictions[{index}]"))?;
            space.restrictions.push(restriction);
        }
        space.order_levels();
        Ok(space)
    }

    /// The parameters of the simplest restrictions come first, and those of none last.
    fn order_levels(&mut self) {
        let needs = |restriction: &Expression| -> Vec<usize> {
            restriction.names().into_iter().filter_map(|name| self.index_of(name)).collect()
        };
        let mut needed: Vec<_> = self.restrictions.iter().map(needs).enumerate().collect();
        sort_by_key(&mut needed, |(_, parameters)| parameters.len());
        let mut levels = Vec::<(usize, Vec<usize>)>::new();
        for parameter in needed.iter().flat_map(|(_, parameters)| parameters.clone()).chain(0..self.parameters.len()) {
            if levels.iter().all(|(own, _)| *own != parameter) {
                levels.push((parameter, Vec::new()));
            }
        }
        for (restriction, parameters) in needed {
            let last = levels.iter().rposition(|(parameter, _)| parameters.contains(parameter));
            levels[last.unwrap_or(0)].1.push(restriction);
        }
        self.levels = levels;
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name == name)
    }

    /// Parses an expression of the parameters, which stands in `field`.
    pub fn expression(&self, text: &str, field: &str) -> Result<Expression> {
        let expression = Expression::parse(text).map_err(|problem| malformed(field, problem))?;
        if let Some(name) = expression.names().into_iter().find(|name| self.index_of(name).is_none()) {
            return Err(malformed(field, self.no_such_parameter(name)));
        }
        Ok(expression)
    }

    pub fn no_such_parameter(&self, name: &str) -> String {
        let names: Vec<_> = self.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        format!("`{name}` is not a parameter; there are {}", names.join(", "))
    }

    pub fn settings(&self, point: &Point) -> Settings {
        let chosen = self.parameters.iter().zip(point);
        Settings(chosen.map(|(Parameter { name, values }, &index)| (name.clone(), values[index].clone())).collect())
    }

    /// Shows `is_enough` each allowed candidate until it says so. Each parameter takes its values from that of `start`
    /// on and around, so `start` is first if it is allowed, and its neighbours follow. Tells whether all were seen
    /// within `steps`.
    pub fn walk(&self, start: &Point, steps: u64, is_enough: &mut dyn FnMut(&Point) -> bool) -> Result<bool> {
        Walk { space: self, start, point: start.clone(), steps, is_enough }.below(0)
    }

    pub fn allows(&self, point: &Point) -> Result<bool> {
        let all: Vec<_> = (0..self.restrictions.len()).collect();
        Walk { space: self, start: point, point: point.clone(), steps: ONE_CANDIDATE, is_enough: &mut |_| true }
            .allows(&all)
    }

    /// The first candidate of a walk from `start` that `is_wanted`.
    pub fn find(&self, start: &Point, steps: u64, is_wanted: &dyn Fn(&Point) -> bool) -> Result<Option<Point>> {
        let mut found = None;
        self.walk(start, steps, &mut |point| {
            found = is_wanted(point).then(|| point.clone());
            found.is_some()
        })?;
        Ok(found)
    }
}

struct Walk<'a> {
    space: &'a Space,
    start: &'a Point,
    point: Point,
    steps: u64,
    is_enough: &'a mut dyn FnMut(&Point) -> bool,
}

impl Walk<'_> {
    /// Tells whether it got to the end of all that lies below `level`.
    fn below(&mut self, level: usize) -> Result<bool> {
        let Some((parameter, restrictions)) = self.space.levels.get(level) else {
            return Ok(!(self.is_enough)(&self.point));
        };
        let count = self.space.parameters[*parameter].values.len();
        for turn in 0..count {
            self.point[*parameter] = (self.start[*parameter] + turn) % count;
            let is_allowed = self.allows(restrictions)?;
            if self.steps == 0 || is_allowed && !self.below(level + 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A restriction that divides by zero allows nothing, so another may rule out the zero in any order.
    fn allows(&mut self, restrictions: &[usize]) -> Result<bool> {
        let Self { space, point, steps, .. } = self;
        let named = |name: &str| space.index_of(name).map(|index| space.parameters[index].values[point[index]].clone());
        let mut evaluator = Evaluator::new(&named, steps.saturating_sub(1));
        let mut is_allowed = true;
        for &index in restrictions {
            match evaluator.value(&space.restrictions[index]) {
                Ok(value) if is_true(&value) => continue,
                Ok(_) | Err(Fault::DivisionByZero) => {}
                Err(Fault::OutOfSteps) => evaluator.steps_left = 0,
                Err(fault) => return Err(malformed(&format!("tune.restrictions[{index}]"), fault)),
            }
            is_allowed = false;
            break;
        }
        *steps = evaluator.steps_left;
        Ok(is_allowed)
    }
}
