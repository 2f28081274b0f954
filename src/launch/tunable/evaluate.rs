//! Evaluates an [`Expression`] by Python's rules: `/` gives a fraction, `//` and `%` round down, and `True` is 1.

use std::cmp::Ordering;

use serde_json::Value;

use super::syntax::Expression;

const FUNCTIONS: &str = "abs, all, any, ceil, float, floor, int, len, list, log2, max, min, pow, range, sqrt and sum";

#[derive(Debug, PartialEq)]
pub enum Fault {
    DivisionByZero,
    OutOfSteps,
    /// A phrase that says what is wrong.
    Invalid(String),
}

impl std::fmt::Display for Fault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Fault::DivisionByZero => "it divides by zero",
            Fault::OutOfSteps => "it takes too many steps to evaluate",
            Fault::Invalid(problem) => problem,
        })
    }
}

type Evaluated<T = Value> = Result<T, Fault>;

/// For one expression by itself. An operation is a step, and so is each item of a list that is made or copied.
pub const MAX_STEPS: u64 = 1_000_000;

pub struct Evaluator<'a> {
    named: &'a dyn Fn(&str) -> Option<Value>,
    /// The variables of the comprehensions that are being evaluated.
    variables: Vec<(&'a str, Value)>,
    pub steps_left: u64,
}

impl<'a> Evaluator<'a> {
    pub fn new(named: &'a dyn Fn(&str) -> Option<Value>, steps: u64) -> Self {
        Self { named, variables: Vec::new(), steps_left: steps }
    }

    pub fn value(&mut self, expression: &'a Expression) -> Evaluated {
        let value = match expression {
            Expression::Constant(value) => value.clone(),
            Expression::Name(name) => {
                let variable = self.variables.iter().rfind(|(own, _)| own == name).map(|(_, value)| value.clone());
                variable.or_else(|| (self.named)(name)).ok_or_else(|| Fault::Invalid(format!("`{name}` is unknown")))?
            }
            Expression::List(items) => Value::Array(self.values(items)?),
            Expression::Unary("not", operand) => (!is_true(&self.value(operand)?)).into(),
            Expression::Unary("~", operand) => arithmetic("^", &(-1).into(), &self.value(operand)?)?,
            Expression::Unary(sign, operand) => arithmetic(sign, &0.into(), &self.value(operand)?)?,
            Expression::Binary(operator, parts) => self.binary(operator, parts)?,
            Expression::Comparison(first, rest) => self.holds(first, rest)?.into(),
            Expression::Choice(parts) => {
                let chosen = if is_true(&self.value(&parts[1])?) { &parts[0] } else { &parts[2] };
                self.value(chosen)?
            }
            Expression::Call(function, arguments) => call(function, self.values(arguments)?, self.steps_left)?,
            Expression::Comprehension(variable, parts) => self.comprehension(variable, parts)?,
        };
        self.steps_left = self.steps_left.checked_sub(weight(&value)).ok_or(Fault::OutOfSteps)?;
        Ok(value)
    }

    fn values(&mut self, expressions: &'a [Expression]) -> Evaluated<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    fn binary(&mut self, operator: &str, [left, right]: &'a [Expression; 2]) -> Evaluated {
        let left = self.value(left)?;
        if let "and" | "or" = operator {
            return if is_true(&left) == (operator == "or") { Ok(left) } else { self.value(right) };
        }
        match (operator, left, self.value(right)?) {
            ("+", Value::Array(first), Value::Array(second)) => Ok([first, second].concat().into()),
            ("[", list, index) => {
                let (items, index) = (items_of(list)?, integer(&index)?);
                let at = usize::try_from(if index < 0 { index + items.len() as i64 } else { index });
                at.ok()
                    .and_then(|at| items.into_iter().nth(at))
                    .ok_or(Fault::Invalid(format!("there is no item {index}")))
            }
            (_, left, right) => arithmetic(operator, &left, &right),
        }
    }

    fn holds(&mut self, first: &'a Expression, rest: &'a [(&str, Expression)]) -> Evaluated<bool> {
        let mut left = self.value(first)?;
        for (operator, next) in rest {
            let right = self.value(next)?;
            let holds = match *operator {
                "==" | "!=" => are_equal(&left, &right) == (*operator == "=="),
                "in" | "not" => {
                    items_of(right.clone())?.iter().any(|item| are_equal(item, &left)) == (*operator == "in")
                }
                _ => match order(&left, &right)? {
                    Ordering::Less => operator.starts_with('<'),
                    Ordering::Equal => operator.ends_with('='),
                    Ordering::Greater => operator.starts_with('>'),
                },
            };
            if !holds {
                return Ok(false);
            }
            left = right;
        }
        Ok(true)
    }

    fn comprehension(&mut self, variable: &'a str, [item, list, condition]: &'a [Expression; 3]) -> Evaluated {
        let mut items = Vec::new();
        for value in items_of(self.value(list)?)? {
            self.variables.push((variable, value));
            if is_true(&self.value(condition)?) {
                items.push(self.value(item)?);
            }
            self.variables.pop();
        }
        Ok(items.into())
    }
}

fn weight(value: &Value) -> u64 {
    match value {
        Value::Array(items) => 1 + items.iter().map(weight).sum::<u64>(),
        Value::String(text) => 1 + text.len() as u64 / 16,
        _ => 1,
    }
}

pub fn is_true(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        other => real(other) != Ok(0.0),
    }
}

/// 2, 2.0 and, for 1, `true` are equal.
pub fn are_equal(left: &Value, right: &Value) -> bool {
    left == right || order(left, right) == Ok(Ordering::Equal)
}

fn order(left: &Value, right: &Value) -> Evaluated<Ordering> {
    Ok(match (integer_of(left), integer_of(right)) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => real(left)?.partial_cmp(&real(right)?).unwrap_or(Ordering::Equal),
    })
}

fn not_a(what: &str, value: &Value) -> Fault {
    let text = if value.is_array() { "a list".to_owned() } else { value.to_string() };
    Fault::Invalid(format!("{} is not {what}", &text[..text.floor_char_boundary(40)]))
}

fn integer_of(value: &Value) -> Option<i64> {
    value.as_i64().or(value.as_bool().map(i64::from))
}

fn integer(value: &Value) -> Evaluated<i64> {
    integer_of(value).ok_or_else(|| not_a("an integer", value))
}

fn real(value: &Value) -> Evaluated<f64> {
    value.as_f64().or(value.as_bool().map(f64::from)).ok_or_else(|| not_a("a number", value))
}

fn items_of(value: Value) -> Evaluated<Vec<Value>> {
    if let Value::Array(items) = value { Ok(items) } else { Err(not_a("a list", &value)) }
}

fn out_of_range() -> Fault {
    Fault::Invalid("a number is out of range".to_owned())
}

fn finite(number: f64) -> Evaluated {
    serde_json::Number::from_f64(number).map(Value::Number).ok_or_else(out_of_range)
}

fn whole(number: f64) -> Evaluated {
    if number.abs() < i64::MAX as f64 { Ok((number as i64).into()) } else { Err(out_of_range()) }
}

fn arithmetic(operator: &str, left: &Value, right: &Value) -> Evaluated {
    let (x, y) = (real(left)?, real(right)?);
    if y == 0.0 && matches!(operator, "/" | "//" | "%") {
        return Err(Fault::DivisionByZero);
    }
    let is_fractional = left.is_f64() || right.is_f64() || operator == "/" || operator == "**" && y < 0.0;
    let remainder = if x % y != 0.0 && (x < 0.0) != (y < 0.0) { x % y + y } else { x % y };
    match operator {
        "+" if is_fractional => finite(x + y),
        "-" if is_fractional => finite(x - y),
        "*" if is_fractional => finite(x * y),
        "/" => finite(x / y),
        "//" if is_fractional => finite(((x - remainder) / y).round()),
        "%" if is_fractional => finite(remainder),
        "**" if is_fractional => finite(x.powf(y)),
        _ => integer_arithmetic(operator, integer(left)?, integer(right)?).map(Value::from).ok_or_else(out_of_range),
    }
}

fn integer_arithmetic(operator: &str, x: i64, y: i64) -> Option<i64> {
    let power = |base: i64| base.checked_pow(y.try_into().ok()?);
    // The remainder has the sign of the divisor.
    let remainder = || x.checked_rem(y).map(|rest| if rest != 0 && (rest < 0) != (y < 0) { rest + y } else { rest });
    match operator {
        "+" => x.checked_add(y),
        "-" => x.checked_sub(y),
        "*" => x.checked_mul(y),
        "//" => x.checked_sub(remainder()?)?.checked_div(y),
        "%" => remainder(),
        "**" => power(x),
        "<<" => x.checked_mul(power(2)?),
        ">>" => (y >= 0).then(|| x >> y.min(63)),
        "&" => Some(x & y),
        "|" => Some(x | y),
        _ => Some(x ^ y),
    }
}

fn call(function: &str, arguments: Vec<Value>, steps_left: u64) -> Evaluated {
    match (function, &arguments[..]) {
        ("range", [end]) => range(0, integer(end)?, 1, steps_left),
        ("range", [start, end]) => range(integer(start)?, integer(end)?, 1, steps_left),
        ("range", [start, end, step]) => range(integer(start)?, integer(end)?, integer(step)?, steps_left),
        ("min" | "max", [Value::Array(items)]) => extreme(function, items),
        ("min" | "max", [_, ..]) => extreme(function, &arguments),
        ("list", [list @ Value::Array(_)]) => Ok(list.clone()),
        ("len", [Value::Array(items)]) => Ok(items.len().into()),
        ("all", [Value::Array(items)]) => Ok(items.iter().all(is_true).into()),
        ("any", [Value::Array(items)]) => Ok(items.iter().any(is_true).into()),
        ("sum", [Value::Array(items)]) => items.iter().try_fold(0.into(), |sum, item| arithmetic("+", &sum, item)),
        ("pow", [base, exponent]) => arithmetic("**", base, exponent),
        ("abs", [number]) => arithmetic(if real(number)? < 0.0 { "-" } else { "+" }, &0.into(), number),
        ("int", [number]) => whole(real(number)?),
        ("ceil", [number]) => whole(real(number)?.ceil()),
        ("floor", [number]) => whole(real(number)?.floor()),
        ("float", [number]) => finite(real(number)?),
        ("sqrt", [number]) => finite(real(number)?.sqrt()),
        ("log2", [number]) => finite(real(number)?.log2()),
        _ if FUNCTIONS.split([',', ' ']).any(|known| known == function) => {
            Err(Fault::Invalid(format!("`{function}` does not take these arguments")))
        }
        _ => Err(Fault::Invalid(format!("there is no function `{function}`; there are {FUNCTIONS}"))),
    }
}

fn range(start: i64, end: i64, step: i64, most: u64) -> Evaluated {
    if step == 0 {
        return Err(Fault::Invalid("the step of a `range` is 0".to_owned()));
    }
    if (end as f64 - start as f64) / step as f64 > most as f64 {
        return Err(Fault::OutOfSteps);
    }
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    Ok(numbers.take_while(|&number| if step > 0 { number < end } else { number > end }).collect())
}

fn extreme(function: &str, items: &[Value]) -> Evaluated {
    let wanted = if function == "min" { Ordering::Less } else { Ordering::Greater };
    let mut best = items.first().ok_or_else(|| Fault::Invalid(format!("`{function}` has an empty list")))?;
    for item in items {
        best = if order(item, best)? == wanted { item } else { best };
    }
    Ok(best.clone())
}

/// The value of the expression `text`, or a phrase that says why it has none.
pub fn evaluate(text: &str, named: &dyn Fn(&str) -> Option<Value>) -> Result<Value, String> {
    let expression = Expression::parse(text)?;
    Evaluator::new(named, MAX_STEPS).value(&expression).map_err(|fault| fault.to_string())
}
