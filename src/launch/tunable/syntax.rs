//! Parses the expressions of a tunable launch. They are a subset of Python's, which Kernel Tuner's files use, and C's
//! `&&`, `||` and `!` are understood too. Nothing here is ever handed to an interpreter.

use serde_json::Value;

const MAX_DEPTH: usize = 100;

/// The longer ones come first.
const SIGNS: [&str; 28] = [
    "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+", "-", "*", "/", "%", "<", ">", "&", "|", "^", "!",
    "~", "(", ")", "[", "]", ",", "=",
];

/// The operators between two numbers, from the loosest to the tightest.
const LEVELS: [&[&str]; 6] = [&["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "/", "//", "%"]];

#[derive(Debug)]
pub enum Expression {
    Constant(Value),
    Name(String),
    List(Vec<Expression>),
    /// `-`, `+`, `~` or `not`.
    Unary(&'static str, Box<Expression>),
    /// Arithmetic, `and`, `or`, or `[` for an index.
    Binary(&'static str, Box<[Expression; 2]>),
    /// Such as `32 <= x * y <= 1024`.
    Comparison(Box<Expression>, Vec<(&'static str, Expression)>),
    /// `a if condition else b`, in that order.
    Choice(Box<[Expression; 3]>),
    Call(String, Vec<Expression>),
    /// `[item for name in list if condition]`, in that order.
    Comprehension(String, Box<[Expression; 3]>),
}

type Parsed = Result<Expression, String>;

impl Expression {
    /// The error is a phrase, such as "expected `)` at the end".
    pub fn parse(text: &str) -> Parsed {
        let mut parser = Parser { rest: text.trim(), depth: 0 };
        let expression = parser.tuple("")?;
        if parser.rest.is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
    }

    /// The names that it needs values for, each as often as it occurs.
    pub fn names(&self) -> Vec<&str> {
        let parts: Vec<&Expression> = match self {
            Self::Constant(_) => return Vec::new(),
            Self::Name(name) => return vec![name],
            Self::Comprehension(variable, parts) => {
                let mut names = [parts[0].names(), parts[2].names()].concat();
                names.retain(|name| name != variable);
                return [names, parts[1].names()].concat();
            }
            Self::List(items) | Self::Call(_, items) => items.iter().collect(),
            Self::Unary(_, operand) => vec![operand],
            Self::Binary(_, parts) => parts.iter().collect(),
            Self::Choice(parts) => parts.iter().collect(),
            Self::Comparison(first, rest) => rest.iter().map(|(_, next)| next).chain([&**first]).collect(),
        };
        parts.into_iter().flat_map(Self::names).collect()
    }
}

pub fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

struct Parser<'a> {
    rest: &'a str,
    /// Counts each link of a chain such as `a + b + c` too, since evaluation recurses along it.
    depth: usize,
}

impl<'a> Parser<'a> {
    /// The next sign, word or number, or "" at the end.
    fn peek(&self) -> &'a str {
        let rest = self.rest;
        let is_number = rest.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.');
        let continues = |&(at, letter): &(usize, char)| {
            let is_exponent_sign = is_number && matches!(letter, '+' | '-') && rest[..at].ends_with(['e', 'E']);
            is_word_letter(letter) || letter == '.' || is_exponent_sign && !rest.starts_with("0x")
        };
        let word = rest.char_indices().take_while(continues).last().map(|(at, letter)| at + letter.len_utf8());
        let sign = || SIGNS.iter().find(|sign| rest.starts_with(**sign)).map(|sign| sign.len());
        &rest[..word.or_else(sign).unwrap_or(rest.ceil_char_boundary(1))]
    }

    fn skip(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    fn take_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        let next = self.peek();
        tokens.iter().copied().find(|token| *token == next).inspect(|token| self.skip(token.len()))
    }

    fn take(&mut self, token: &'static str) -> bool {
        self.take_any(&[token]).is_some()
    }

    fn require(&mut self, token: &'static str) -> Result<(), String> {
        if self.take(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.peek() {
            "" => format!("expected {what} at the end"),
            "=" => "write `==` to compare".to_owned(),
            found => format!("expected {what}, and found `{}`", &found[..found.floor_char_boundary(40)]),
        }
    }

    fn descend(&mut self) -> Result<(), String> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(format!("it nests more than {MAX_DEPTH} operations")) } else { Ok(()) }
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Parsed) -> Parsed {
        let depth = self.depth;
        let parsed = self.descend().and_then(|()| rule(self));
        self.depth = depth;
        parsed
    }

    /// One expression, or a list of those that commas separate, up to `end`.
    fn tuple(&mut self, end: &str) -> Parsed {
        let first = self.nested(Self::choice)?;
        if self.peek() == "," { self.items_after(first, end).map(Expression::List) } else { Ok(first) }
    }

    fn items_after(&mut self, first: Expression, end: &str) -> Result<Vec<Expression>, String> {
        let mut items = vec![first];
        while self.take(",") && self.peek() != end {
            items.push(self.nested(Self::choice)?);
        }
        Ok(items)
    }

    /// What stands between brackets, and the closing one. A comprehension is one item.
    fn bracketed(&mut self, end: &'static str) -> Result<Vec<Expression>, String> {
        if self.take(end) {
            return Ok(Vec::new());
        }
        let first = self.nested(Self::choice)?;
        let items = if self.take("for") { vec![self.comprehension(first)?] } else { self.items_after(first, end)? };
        self.require(end).map(|()| items)
    }

    fn comprehension(&mut self, item: Expression) -> Parsed {
        let Expression::Name(variable) = self.nested(Self::atom)? else {
            return Err("expected a name after `for`".to_owned());
        };
        self.require("in")?;
        let list = self.nested(Self::either)?;
        let condition = if self.take("if") { self.nested(Self::either)? } else { Expression::Constant(true.into()) };
        Ok(Expression::Comprehension(variable, Box::new([item, list, condition])))
    }

    fn choice(&mut self) -> Parsed {
        let first = self.either()?;
        if !self.take("if") {
            return Ok(first);
        }
        let condition = self.either()?;
        self.require("else")?;
        Ok(Expression::Choice(Box::new([first, condition, self.nested(Self::choice)?])))
    }

    /// Operands that `operators` join from left to right.
    fn chain(&mut self, operators: &[&'static str], operand: &dyn Fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = operand(self)?;
        while let Some(operator) = self.take_any(operators) {
            self.descend()?;
            let operator = match operator {
                "&&" => "and",
                "||" => "or",
                other => other,
            };
            left = Expression::Binary(operator, Box::new([left, operand(self)?]));
        }
        Ok(left)
    }

    fn either(&mut self) -> Parsed {
        self.chain(&["or", "||"], &|parser| parser.chain(&["and", "&&"], &Self::negation))
    }

    fn negation(&mut self) -> Parsed {
        if self.take("not") {
            return Ok(Expression::Unary("not", Box::new(self.nested(Self::negation)?)));
        }
        let (first, mut rest) = (self.arithmetic(0)?, Vec::new());
        while let Some(operator) = self.take_any(&["<", "<=", ">", ">=", "==", "!=", "in", "not"]) {
            if operator == "not" {
                self.require("in")?;
            }
            rest.push((operator, self.nested(|parser| parser.arithmetic(0))?));
        }
        Ok(if rest.is_empty() { first } else { Expression::Comparison(Box::new(first), rest) })
    }

    fn arithmetic(&mut self, level: usize) -> Parsed {
        match LEVELS.get(level) {
            Some(operators) => self.chain(operators, &|parser| parser.arithmetic(level + 1)),
            None => self.unary(),
        }
    }

    fn unary(&mut self) -> Parsed {
        if let Some(operator) = self.take_any(&["-", "+", "~", "!"]) {
            let operator = if operator == "!" { "not" } else { operator };
            return Ok(Expression::Unary(operator, Box::new(self.nested(Self::unary)?)));
        }
        let mut base = self.atom()?;
        while self.take("[") {
            self.descend()?;
            base = Expression::Binary("[", Box::new([base, self.nested(Self::choice)?]));
            self.require("]")?;
        }
        Ok(if self.take("**") { Expression::Binary("**", Box::new([base, self.nested(Self::unary)?])) } else { base })
    }

    fn atom(&mut self) -> Parsed {
        if self.take("(") {
            let inner = self.tuple(")")?;
            return self.require(")").map(|()| inner);
        }
        if self.take("[") {
            let mut items = self.bracketed("]")?;
            let is_comprehension = matches!(items[..], [Expression::Comprehension(..)]);
            return Ok(if is_comprehension { items.remove(0) } else { Expression::List(items) });
        }
        let token = self.peek();
        if let "'" | "\"" = token {
            let (text, _) = self.rest[1..].split_once(token).ok_or("a quote is never closed")?;
            self.skip(text.len() + 2);
            return Ok(Expression::Constant(text.into()));
        }
        let atom = match token {
            "True" | "true" => Expression::Constant(true.into()),
            "False" | "false" => Expression::Constant(false.into()),
            _ if token.starts_with(|letter: char| letter.is_alphabetic() || letter == '_') => {
                Expression::Name(token.to_owned())
            }
            _ => Expression::Constant(number(token).ok_or_else(|| self.expected("a value"))?),
        };
        self.skip(token.len());
        if matches!(atom, Expression::Name(_)) && self.take("(") {
            let function = ["math.", "np.", "numpy."].iter().find_map(|module| token.strip_prefix(module));
            return Ok(Expression::Call(function.unwrap_or(token).to_owned(), self.bracketed(")")?));
        }
        Ok(atom)
    }
}

fn number(token: &str) -> Option<Value> {
    let digits = token.replace('_', "");
    let integer = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| i64::from_str_radix(hex, 16));
    integer.map(Value::from).ok().or_else(|| serde_json::Number::from_f64(digits.parse().ok()?).map(Value::Number))
}
