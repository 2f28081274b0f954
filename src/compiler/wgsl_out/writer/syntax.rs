//! WGSL expressions as text, with the parentheses that its grammar needs.

use std::fmt::{self, Display};

use crate::wgsl_out::memory::Scalar;

/// The type of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Number(Scalar),
}

pub const U32: Kind = Kind::Number(Scalar::U32);
pub const I32: Kind = Kind::Number(Scalar::I32);
pub const F32: Kind = Kind::Number(Scalar::F32);

pub const LANES: &str = "xyzw";

#[derive(Clone, Debug)]
pub struct Expression {
    pub text: String,
    pub kind: Kind,
    form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Primary,
    Unary,
    /// `right` is where the right operand starts in the text.
    Binary {
        operator: &'static str,
        right: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Product,
    Sum,
    /// Shifts and bitwise operators, which mix with no other.
    Bits,
    Comparison,
}

fn precedence(operator: &str) -> Precedence {
    match operator {
        "*" | "/" | "%" => Precedence::Product,
        "+" | "-" => Precedence::Sum,
        "&" | "|" | "^" | "<<" | ">>" => Precedence::Bits,
        _ => Precedence::Comparison,
    }
}

impl Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Kind::Bool => "bool",
            Kind::Number(scalar) => scalar.name(),
        })
    }
}

impl Kind {
    /// The name of a vector of this type, or of the type itself for one lane.
    pub fn vector(self, lanes: usize) -> String {
        match self {
            _ if lanes == 1 => self.to_string(),
            Kind::Bool => format!("vec{lanes}<bool>"),
            Kind::Number(scalar) => format!("vec{lanes}{}", &scalar.name()[..1]),
        }
    }
}

impl Display for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Expression {
    pub fn primary(text: impl Into<String>, kind: Kind) -> Self {
        Self { text: text.into(), kind, form: Form::Primary }
    }

    /// A literal with these bits. `None` for a float that WGSL cannot write, or that its compilers may change:
    /// infinities, NaNs, subnormals and negative zero.
    pub fn literal(bits: u32, kind: Kind) -> Option<Self> {
        let text = match kind {
            Kind::Bool => (bits != 0).to_string(),
            I32 => (bits as i32).to_string(),
            U32 if bits > 0xffff || bits >= 0xff && (bits + 1).is_power_of_two() => format!("{bits:#x}u"),
            U32 => format!("{bits}u"),
            F32 => float_literal(f32::from_bits(bits))?,
        };
        Some(Self { form: if text.starts_with('-') { Form::Unary } else { Form::Primary }, text, kind })
    }

    pub fn unsigned(value: u32) -> Self {
        Self::primary(format!("{value}u"), U32)
    }

    pub fn call(function: &str, arguments: &[Expression], kind: Kind) -> Self {
        // `f(a < b, c > d)` would parse as a template list.
        let argument = |(position, argument): (usize, &Expression)| {
            let opens_template = matches!(argument.form, Form::Binary { operator: "<", .. });
            argument.wrapped_if(opens_template && position + 1 < arguments.len())
        };
        let arguments: Vec<String> = arguments.iter().enumerate().map(argument).collect();
        Self::primary(format!("{function}({})", arguments.join(", ")), kind)
    }

    /// A vector of the lanes, or the lane itself if there is only one. The result's `kind` is that of a lane.
    pub fn vector(mut lanes: Vec<Expression>) -> Self {
        match lanes.len() {
            1 => lanes.remove(0),
            count => Self::call(&lanes[0].kind.vector(count), &lanes, lanes[0].kind),
        }
    }

    pub fn unary(self, operator: &str) -> Self {
        let text = format!("{operator}{}", self.wrapped_if(self.form != Form::Primary));
        Self { text, kind: self.kind, form: Form::Unary }
    }

    pub fn binary(self, operator: &'static str, right: Expression) -> Self {
        let outer = precedence(operator);
        let needs_parentheses = |operand: &Expression, is_left: bool| match operand.form {
            Form::Binary { operator: inner, .. } => match outer {
                Precedence::Bits => !(is_left && inner == operator && operator.len() == 1),
                Precedence::Comparison => precedence(inner) >= Precedence::Bits,
                _ => precedence(inner) > outer || precedence(inner) == outer && !is_left,
            },
            _ => false,
        };
        let left = format!("{} {operator} ", self.wrapped_if(needs_parentheses(&self, true)));
        let form = Form::Binary { operator, right: left.len() };
        let kind = if outer == Precedence::Comparison { Kind::Bool } else { self.kind };
        Self { text: left + &right.wrapped_if(needs_parentheses(&right, false)), kind, form }
    }

    /// The same bits as another type.
    pub fn reinterpreted(self, kind: Kind) -> Self {
        match (self.kind, kind) {
            _ if self.kind == kind => self,
            (F32, _) | (_, F32) => Self::call(&format!("bitcast<{kind}>"), &[self], kind),
            _ => self.converted(kind),
        }
    }

    /// The nearest value of another type.
    pub fn converted(self, kind: Kind) -> Self {
        Self::call(&kind.to_string(), &[self], kind)
    }

    /// The statement that assigns this to `place`, without its semicolon.
    pub fn assigned_to(&self, place: &str) -> String {
        if let Form::Binary { operator, right } = self.form
            && precedence(operator) != Precedence::Comparison
            && self.text[..right - operator.len() - 2] == *place
        {
            return match (operator, &self.text[right..]) {
                ("+" | "-", "1" | "1u") => format!("{place}{operator}{operator}"),
                (_, operand) => format!("{place} {operator}= {operand}"),
            };
        }
        format!("{place} = {self}")
    }

    fn wrapped_if(&self, wrap: bool) -> String {
        if wrap { format!("({})", self.text) } else { self.text.clone() }
    }
}

fn float_literal(value: f32) -> Option<String> {
    if !value.is_normal() && value.to_bits() != 0 {
        return None;
    }
    // A literal is read as a double first, and must not lie beyond the range of normal floats.
    let short = format!("{value:?}");
    let at_an_end = value.abs() == f32::MAX || value.abs() == f32::MIN_POSITIVE;
    let survives = short.parse::<f64>().is_ok_and(|double| double as f32 == value) && !at_an_end;
    Some(if survives { short } else { format!("{:?}", f64::from(value)) })
}
