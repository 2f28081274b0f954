//! The syntax of an expression. The three languages share one grammar, with C's precedence.

use clscope::compiler::builtins::Element;
use clscope::compiler::diagnostic::nearest;
use clscope::compiler::ir::debug::{Meaning, Scope};
use clscope::compiler::ir::eval;
use clscope::compiler::{Language, literal};

use super::Evaluated;
use super::functions::is_builtin_value;
use super::tokens::tokens;
use crate::source::{Source, is_word_letter};
use crate::types::is_integer_word;

const MAX_NESTING: usize = 100;

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

const QUALIFIERS: [&str; 8] = ["const", "volatile", "restrict", "global", "local", "constant", "private", "generic"];

pub enum Expression {
    Number(Element, u64),
    Name(String),
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
    Member(Box<Expression>, String),
    Index(Box<[Expression; 2]>),
    Call(String, Vec<Expression>),
    /// A conversion, or a vector made of parts.
    Cast(TypeName, Vec<Expression>),
    /// The same bits as another type.
    Bitcast(TypeName, Box<Expression>),
    SizeOfType(TypeName),
}

pub struct TypeName {
    pub base: String,
    pub pointers: usize,
}

impl Expression {
    pub fn parse(text: &str, source: &Source) -> Evaluated<Self> {
        let mut parser = Parser { source, tokens: tokens(text, source)?, at: 0, depth: 0 };
        let expression = parser.conditional()?;
        if parser.peek().is_empty() { Ok(expression) } else { Err(parser.unexpected("an operator")) }
    }

    /// Fails if it names what is not in `scope`.
    pub fn check_names(&self, source: &Source, scope: Scope) -> Evaluated<()> {
        let operands: &[Expression] = match self {
            Self::Name(text) if source.find(scope, text).is_none() && !is_builtin_value(source.language, text) => {
                return Err(unknown_name(source, scope, text));
            }
            Self::Name(_) | Self::Number(..) | Self::SizeOfType(_) => &[],
            Self::Unary(_, only) | Self::Member(only, _) | Self::Bitcast(_, only) => std::slice::from_ref(only),
            Self::Binary(_, both) | Self::Index(both) => &both[..],
            Self::Conditional(all) => &all[..],
            Self::Call(_, all) | Self::Cast(_, all) => all,
        };
        operands.iter().try_for_each(|operand| operand.check_names(source, scope))
    }

    /// Whether `.x` or `[0]` after its text would apply to all of it.
    pub fn is_postfix(&self) -> bool {
        matches!(self, Self::Name(_) | Self::Member(..) | Self::Index(_) | Self::Call(..))
    }
}

pub fn unknown_name(source: &Source, scope: Scope, text: &str) -> String {
    let suffix = format!("::{text}");
    let qualified: Vec<_> =
        source.info.names_in(scope).map(|name| &*name.text).filter(|it| it.ends_with(&suffix)).collect();
    if !qualified.is_empty() {
        return format!("`{text}` is ambiguous: write one of {}", qualified.join(", "));
    }
    if source.info.names.iter().any(|name| name.text == text) {
        return format!("`{text}` is not in scope here");
    }
    let similar = nearest(text, &mut source.info.names_in(scope).map(|name| name.text.as_str()));
    format!("there is no `{text}` here{}", similar.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default())
}

struct Parser<'s> {
    source: &'s Source,
    tokens: Vec<String>,
    at: usize,
    depth: usize,
}

impl Parser<'_> {
    /// Empty at the end.
    fn peek(&self) -> &str {
        self.tokens.get(self.at).map_or("", String::as_str)
    }

    fn take(&mut self) -> String {
        let token = self.peek().to_owned();
        self.at += 1;
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.at += usize::from(is_next);
        is_next
    }

    fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.eat(token))
    }

    fn expect(&mut self, token: &str) -> Evaluated<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> String {
        match self.peek() {
            "" => format!("expected {wanted} at the end"),
            "=" => "an expression cannot assign here; to compare, write `==`".to_owned(),
            change @ ("++" | "--") => format!("`{change}` would change a variable, which an expression cannot do here"),
            found => format!("expected {wanted}, and found `{found}`"),
        }
    }

    fn word(&mut self, wanted: &str) -> Evaluated<String> {
        let is_word = self.peek().starts_with(|it: char| is_word_letter(it) && !it.is_ascii_digit());
        if is_word { Ok(self.take()) } else { Err(self.unexpected(wanted)) }
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Evaluated<Expression>) -> Evaluated<Expression> {
        if self.depth == MAX_NESTING {
            return Err(format!("the expression nests too deeply: the limit is {MAX_NESTING} levels"));
        }
        self.depth += 1;
        rule(self).inspect(|_| self.depth -= 1)
    }

    fn conditional(&mut self) -> Evaluated<Expression> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let first = self.nested(Self::conditional)?;
        self.expect(":")?;
        Ok(Expression::Conditional([condition, first, self.nested(Self::conditional)?].into()))
    }

    /// With the operators of `least` and tighter levels.
    fn binary(&mut self, least: usize) -> Evaluated<Expression> {
        let mut left = self.unary()?;
        while let Some((level, operator)) = (least..LEVELS.len()).find_map(|it| Some((it, self.eat_any(LEVELS[it])?))) {
            left = Expression::Binary(operator, [left, self.binary(level + 1)?].into());
        }
        Ok(left)
    }

    fn unary(&mut self) -> Evaluated<Expression> {
        if let Some(operator) = self.eat_any(&["-", "+", "!", "~", "*", "&", "sizeof"]) {
            if operator == "sizeof"
                && let Some(ty) = self.parenthesized_type()
            {
                return Ok(Expression::SizeOfType(ty));
            }
            return Ok(Expression::Unary(operator, self.nested(Self::unary)?.into()));
        }
        let Some(ty) = self.parenthesized_type() else { return self.primary().and_then(|first| self.postfix(first)) };
        let types = &self.source.types;
        let is_vector =
            types.predeclared(&ty.base).and_then(|it| types.numeric(it)).is_some_and(|(_, lanes)| lanes > 1);
        if is_vector && ty.pointers == 0 && self.peek() == "(" {
            return self.arguments().and_then(|parts| self.postfix(Expression::Cast(ty, parts)));
        }
        Ok(Expression::Cast(ty, vec![self.nested(Self::unary)?]))
    }

    fn postfix(&mut self, mut whole: Expression) -> Evaluated<Expression> {
        while let Some(operator) = self.eat_any(&["[", ".", "->"]) {
            whole = match operator {
                "[" => Expression::Index([whole, self.nested(Self::conditional)?].into()),
                _ => Expression::Member(whole.into(), self.word("a member's name")?),
            };
            if operator == "[" {
                self.expect("]")?;
            }
        }
        Ok(whole)
    }

    fn arguments(&mut self) -> Evaluated<Vec<Expression>> {
        let mut arguments = Vec::new();
        self.expect("(")?;
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.unexpected("`)`"));
            }
            arguments.push(self.nested(Self::conditional)?);
        }
        Ok(arguments)
    }

    fn primary(&mut self) -> Evaluated<Expression> {
        if self.eat("(") {
            return self.until_parenthesis();
        }
        if self.peek().starts_with('\'') {
            return literal::character(&self.take()).map(|code| Expression::Number(Element::Int, (code as u32).into()));
        }
        if self.peek().trim_start_matches('.').starts_with(|it: char| it.is_ascii_digit()) {
            return number(&self.take(), self.source.language);
        }
        if let Some(cast) = self.eat_any(&["static_cast", "reinterpret_cast", "bitcast"]) {
            self.expect("<")?;
            let ty = self.type_name().ok_or_else(|| self.unexpected("a type"))?;
            self.expect(">")?;
            let value = self.expect("(").and_then(|()| self.until_parenthesis())?;
            return Ok(if cast == "bitcast" {
                Expression::Bitcast(ty, value.into())
            } else {
                Expression::Cast(ty, vec![value])
            });
        }
        let start = self.at;
        match self.type_name() {
            Some(ty) if ty.pointers == 0 && self.peek() == "(" => return Ok(Expression::Cast(ty, self.arguments()?)),
            _ => self.at = start,
        }
        let mut name = self.word("a value")?;
        while self.eat("::") {
            name = format!("{name}::{}", self.word("a name")?);
        }
        Ok(if self.peek() == "(" { Expression::Call(name, self.arguments()?) } else { Expression::Name(name) })
    }

    /// What follows a `(`, with its `)`.
    fn until_parenthesis(&mut self) -> Evaluated<Expression> {
        self.nested(Self::conditional).and_then(|inner| self.expect(")").map(|()| inner))
    }

    fn parenthesized_type(&mut self) -> Option<TypeName> {
        let start = self.at;
        let ty = self.eat("(").then(|| self.type_name()).flatten().filter(|_| self.eat(")"));
        if ty.is_none() {
            self.at = start;
        }
        ty
    }

    fn skip_qualifiers(&mut self) {
        while self.source.language != Language::Wgsl && QUALIFIERS.contains(&self.peek().trim_matches('_')) {
            self.at += 1;
        }
    }

    /// With `None`, the position is anywhere.
    fn type_name(&mut self) -> Option<TypeName> {
        self.skip_qualifiers();
        let mut base = self.take();
        if matches!(&*base, "struct" | "union" | "enum") {
            base = if self.source.language == Language::Cuda { self.take() } else { format!("{base} {}", self.take()) };
        }
        while base.split(' ').all(is_integer_word) && is_integer_word(self.peek()) {
            base = format!("{base} {}", self.take());
        }
        if matches!(&*base, "vec2" | "vec3" | "vec4") && self.eat("<") {
            base = format!("{base}<{}>", self.take());
            // In `bitcast<vec2<f32>>`, one token closes both.
            match self.peek() {
                ">>" => self.tokens[self.at] = ">".to_owned(),
                _ => self.expect(">").ok()?,
            }
        }
        let mut meanings =
            self.source.info.names.iter().filter(|name| name.text == base).map(|name| &name.meaning).peekable();
        let is_type = meanings.peek().is_some() || self.source.types.predeclared(&base).is_some();
        if !is_type || meanings.any(|meaning| *meaning != Meaning::Type) {
            return None;
        }
        self.skip_qualifiers();
        let pointers = std::iter::from_fn(|| self.eat("*").then(|| self.skip_qualifiers())).count();
        Some(TypeName { base, pointers })
    }
}

/// In WGSL a number with no suffix is abstract, and has 64 bits here.
fn number(text: &str, language: Language) -> Evaluated<Expression> {
    if language != Language::Wgsl {
        return literal::number(text, Element::Double).map(|(element, bits)| Expression::Number(element, bits));
    }
    let is_hexadecimal = text.starts_with("0x") && !text.contains('p');
    let (digits, suffix) =
        match text.strip_suffix(['i', 'u', 'h']).or(text.strip_suffix('f').filter(|_| !is_hexadecimal)) {
            Some(digits) => (digits, &text[digits.len()..]),
            None => (text, ""),
        };
    let (element, bits) = literal::number(digits, Element::Double)?;
    let value = if element.is_float() { f64::from_bits(bits) } else { bits as f64 };
    let float = |element: Element| (element, element.ir_type().map_or(0, |ty| eval::float_bits(ty, value)));
    let (element, bits) = match suffix {
        "f" => float(Element::Float),
        "h" => float(Element::Half),
        "" => (if element.is_float() { element } else { Element::Long }, bits),
        "i" if element.is_integer() && i32::try_from(bits).is_ok() => (Element::Int, bits),
        "u" if element.is_integer() && u32::try_from(bits).is_ok() => (Element::UInt, bits),
        _ => return Err(format!("`{text}` does not fit its type")),
    };
    Ok(Expression::Number(element, bits))
}
