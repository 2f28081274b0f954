//! The table of macros, and `#define`.

use std::ops::Range;

use super::Preprocessor;
use super::limits::{Limit, MAX_MACRO_PARAMETERS, MAX_MACRO_TOKENS};
use super::operator::Operator;
use super::predefined::Predefined;
use super::symbol::Symbol;
use super::token::{Punct, Token, TokenKind};
use super::{Lexer, Names};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MacroId(u32);

#[derive(Clone)]
pub struct Macro {
    pub form: Form,
    /// Its replacement list, as a range of [`Macros::body_tokens`].
    pub body: Range<usize>,
    /// Whether its body is only [`Role::Plain`] tokens.
    pub is_plain: bool,
    /// For `SourceMap::add_expansion`. A predefined macro has none.
    pub definition: Option<u32>,
    pub name: Span,
    /// Whether its replacement is being rescanned.
    pub is_active: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// An object-like macro.
    Object,
    /// A function-like macro. The variable arguments count as the last parameter.
    Function {
        parameters: u16,
        variadic: bool,
    },
    Operator(Operator),
}

/// A token of a macro's body.
#[derive(Clone, Copy)]
pub struct BodyToken {
    pub token: Token,
    pub role: Role,
}

/// What becomes of a body token when the macro is expanded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// A parameter, whose argument is expanded first.
    Expanded(u16),
    /// A parameter that is an operand of `#` or `##`, whose argument is not expanded.
    Unexpanded(u16),
    Stringify,
    Paste,
    /// `__VA_OPT__`, and how many tokens lie between its parentheses.
    Optional(u32),
}

#[derive(Clone, Copy, Default)]
enum Binding {
    /// It may be a predefined macro. Those are defined on first use, since a program uses few of the hundreds.
    #[default]
    NotLookedUp,
    Undefined,
    Defined(MacroId),
}

/// Definitions are never removed, so a [`MacroId`] stays valid even if the macro's own arguments `#undef` it.
#[derive(Default)]
pub struct Macros {
    /// By symbol.
    bindings: Vec<Binding>,
    definitions: Vec<Macro>,
    pub body_tokens: Vec<BodyToken>,
    /// For `#pragma push_macro`.
    saved: Vec<(Symbol, Binding)>,
}

impl std::ops::Index<MacroId> for Macros {
    type Output = Macro;

    fn index(&self, id: MacroId) -> &Macro {
        &self.definitions[id.0 as usize]
    }
}

impl Macros {
    #[inline]
    fn binding(&self, name: Symbol) -> Binding {
        self.bindings.get(name.index()).copied().unwrap_or_default()
    }

    fn bind(&mut self, name: Symbol, binding: Binding) {
        if self.bindings.len() <= name.index() {
            self.bindings.resize((name.index() + 1).next_power_of_two(), Binding::NotLookedUp);
        }
        self.bindings[name.index()] = binding;
    }

    fn add(&mut self, name: Symbol, definition: Macro) {
        self.bind(name, Binding::Defined(MacroId(self.definitions.len() as u32)));
        self.definitions.push(definition);
    }

    pub fn undefine(&mut self, name: Symbol) {
        self.bind(name, Binding::Undefined);
    }

    #[inline]
    pub fn is_active(&self, name: Symbol) -> bool {
        matches!(self.binding(name), Binding::Defined(id) if self[id].is_active)
    }

    pub fn set_active(&mut self, id: MacroId, is_active: bool) {
        self.definitions[id.0 as usize].is_active = is_active;
    }

    pub fn save(&mut self, name: Symbol) {
        self.saved.push((name, self.binding(name)));
    }

    pub fn restore(&mut self, name: Symbol) {
        if let Some(index) = self.saved.iter().rposition(|(saved, _)| *saved == name) {
            let (_, binding) = self.saved.remove(index);
            self.bind(name, binding);
        }
    }

    /// C99 6.10.3: a macro may be redefined only with an identical definition.
    fn are_identical(&self, first: &Macro, second: &Macro) -> bool {
        let words = |definition: &Macro| {
            self.body_tokens[definition.body.clone()].iter().map(|item| (item.role, item.token.kind, item.token.text))
        };
        first.form == second.form && words(first).eq(words(second))
    }
}

impl Preprocessor<'_> {
    #[inline(always)]
    pub(super) fn find_macro(&mut self, name: Symbol) -> Option<MacroId> {
        match self.macros.binding(name) {
            Binding::Undefined => None,
            Binding::Defined(id) => Some(id),
            Binding::NotLookedUp => self.look_up_predefined(name),
        }
    }

    fn look_up_predefined(&mut self, name: Symbol) -> Option<MacroId> {
        self.macros.undefine(name);
        match self.dialect.predefined(self.symbols.text(name))? {
            Predefined::Operator(operator) => {
                let (form, name_span) = (Form::Operator(operator), Span::NONE);
                let definition =
                    Macro { form, body: 0..0, is_plain: true, definition: None, name: name_span, is_active: false };
                self.macros.add(name, definition);
            }
            Predefined::Text(text) => {
                let tokens = Lexer::tokenize(&text, Span::NONE, &mut self.symbols);
                let definition = self.parse_definition(Span::NONE, &tokens).ok()?;
                self.macros.add(name, definition);
            }
        }
        self.find_macro(name)
    }

    /// `rest` is what follows the name on the line.
    pub(super) fn define(&mut self, name: Token, rest: &[Token]) {
        if self.macros.body_tokens.len() + rest.len() > MAX_MACRO_TOKENS {
            return self.exceed(Limit::MacroTokens, name.span);
        }
        let mut definition = match self.parse_definition(name.span, rest) {
            Ok(definition) => definition,
            Err(error) => return self.report(error),
        };
        let body = self.macros.body_tokens[definition.body.clone()].iter().map(|item| item.token.span);
        definition.definition = Some(self.sources.add_definition(std::iter::once(name.span).chain(body)));
        if let Binding::Defined(earlier) = self.macros.binding(name.text)
            && self.macros[earlier].definition.is_some()
            && !self.macros.are_identical(&self.macros[earlier], &definition)
        {
            let warning = Diagnostic::warning(name.span, format!("'{}' macro redefined", self.spelling(&name)));
            self.report(warning.with_note(self.macros[earlier].name, "previous definition is here"));
        }
        self.macros.add(name.text, definition);
    }

    fn parse_definition(&mut self, name: Span, rest: &[Token]) -> Result<Macro, Diagnostic> {
        let mut parameters = Vec::new();
        let (form, body) = match rest {
            [open, list @ ..] if open.is(Punct::LParen) && !open.spaced => {
                parse_parameters(open, list, &self.names, &mut parameters)?
            }
            _ => (Form::Object, rest),
        };
        let start = self.macros.body_tokens.len();
        for at in 0..body.len() {
            let role = role(body, at, form, &parameters, &self.names)?;
            self.macros.body_tokens.push(BodyToken { token: body[at], role });
        }
        let is_plain = self.macros.body_tokens[start..].iter().all(|item| item.role == Role::Plain);
        Ok(Macro {
            form,
            body: start..self.macros.body_tokens.len(),
            is_plain,
            definition: None,
            name,
            is_active: false,
        })
    }
}

/// Reads the list that follows `open`, and gives the tokens after it.
fn parse_parameters<'t>(
    open: &Token,
    mut list: &'t [Token],
    names: &Names,
    parameters: &mut Vec<Symbol>,
) -> Result<(Form, &'t [Token]), Diagnostic> {
    let expected = |rest: &[Token], what: &str| {
        Diagnostic::error(rest.first().unwrap_or(open).span, format!("expected {what} in the macro's parameter list"))
            .with_hint("if the parenthesis begins the macro's value, put a space before it")
    };
    let mut variadic = false;
    while !(parameters.is_empty() && list.first().is_some_and(|token| token.is(Punct::RParen))) {
        let name = list.split_off_first().filter(|name| name.kind == TokenKind::Identifier || name.is(Punct::Ellipsis));
        let name = name.ok_or_else(|| expected(&[], "a name"))?;
        if parameters.contains(&name.text) {
            return Err(Diagnostic::error(name.span, "duplicate macro parameter name"));
        }
        if parameters.len() == MAX_MACRO_PARAMETERS {
            return Err(Limit::MacroParameters.diagnostic(name.span));
        }
        parameters.push(if name.is(Punct::Ellipsis) { names.va_args } else { name.text });
        variadic = name.is(Punct::Ellipsis) || take(&mut list, Punct::Ellipsis);
        if variadic || !take(&mut list, Punct::Comma) {
            break;
        }
    }
    if !take(&mut list, Punct::RParen) {
        return Err(expected(list, if variadic { "')'" } else { "',' or ')'" }));
    }
    Ok((Form::Function { parameters: parameters.len() as u16, variadic }, list))
}

fn take(tokens: &mut &[Token], punct: Punct) -> bool {
    tokens.first().is_some_and(|token| token.is(punct)) && tokens.split_off_first().is_some()
}

fn role(body: &[Token], at: usize, form: Form, parameters: &[Symbol], names: &Names) -> Result<Role, Diagnostic> {
    let (token, before, after) = (&body[at], body[..at].last(), body.get(at + 1));
    let error = |message: &str| Err(Diagnostic::error(token.span, message));
    let is = |token: Option<&Token>, punct| token.is_some_and(|token| token.is(punct));
    let is_optional =
        |token: &Token| token.text == names.va_opt && matches!(form, Form::Function { variadic: true, .. });
    Ok(match token.kind {
        TokenKind::Punct(Punct::HashHash) if before.is_none() || after.is_none() => {
            return error("'##' cannot appear at either end of a macro's body");
        }
        TokenKind::Punct(Punct::HashHash) => Role::Paste,
        TokenKind::Punct(Punct::Hash) if form != Form::Object => {
            if !after.is_some_and(|operand| parameters.contains(&operand.text) || is_optional(operand)) {
                let error = Diagnostic::error(token.span, "'#' is not followed by a macro parameter");
                return Err(error.with_hint("a macro cannot hold a directive; for a pragma, write _Pragma(\"unroll\")"));
            }
            Role::Stringify
        }
        TokenKind::Identifier if is_optional(token) => match parenthesized(&body[at + 1..]) {
            Some(inner) if inner.iter().any(is_optional) => return error("__VA_OPT__ cannot be nested"),
            Some(inner) => Role::Optional(inner.len() as u32),
            None => return error("__VA_OPT__ must be followed by tokens in parentheses"),
        },
        TokenKind::Identifier => match parameters.iter().position(|&parameter| parameter == token.text) {
            Some(index) if is(before, Punct::Hash) || is(before, Punct::HashHash) || is(after, Punct::HashHash) => {
                Role::Unexpanded(index as u16)
            }
            Some(index) => Role::Expanded(index as u16),
            None => Role::Plain,
        },
        _ => Role::Plain,
    })
}

/// What lies between the `(` that `tokens` start with and its `)`.
pub fn parenthesized(tokens: &[Token]) -> Option<&[Token]> {
    let (_, inner) = tokens.split_first().filter(|(open, _)| open.is(Punct::LParen))?;
    let mut depth = 1;
    let closes = |token: &Token| {
        depth += i32::from(token.is(Punct::LParen)) - i32::from(token.is(Punct::RParen));
        depth == 0
    };
    Some(&inner[..inner.iter().position(closes)?])
}
