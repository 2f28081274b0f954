//! `#pragma` and `_Pragma`. Those that the parser needs become one token each; unknown ones are ignored (C99 6.10.6).

use super::define::parenthesized;
use super::symbol::Symbol;
use super::token::{Pragma, Token, TokenKind};
use super::{Lexer, Preprocessor};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

impl Preprocessor<'_> {
    pub(super) fn pragma_operator(&mut self, operator: Token) {
        let Some(operand) = self.operand_of(operator) else { return };
        match self.expand_list(&operand)[..] {
            [string @ Token { kind: TokenKind::String, .. }] => {
                let text = self.unquote(&string);
                if self.count_steps(text.len(), operator.span) {
                    let line = Lexer::tokenize(&text, operator.span, &mut self.symbols);
                    self.pragma(operator.span, &line);
                }
            }
            _ => self.error(operator.span, "_Pragma takes one string literal"),
        }
    }

    /// Removes a string literal's quotes, and unescapes `\"` and `\\` (C99 6.10.9).
    pub(super) fn unquote(&self, string: &Token) -> String {
        let quoted = self.spelling(string);
        let mut chars = quoted[1..quoted.len() - 1].chars().peekable();
        let unescaped = std::iter::from_fn(|| {
            let c = chars.next()?;
            Some(chars.next_if(|next| c == '\\' && matches!(next, '"' | '\\')).unwrap_or(c))
        });
        unescaped.collect()
    }

    pub(super) fn pragma(&mut self, directive: Span, line: &[Token]) {
        let span = line.last().map_or(directive, |last| directive.to(last.span));
        let words: [&str; 5] = std::array::from_fn(|at| line.get(at).map_or("", |token| self.spelling(token)));
        let mut text = Symbol::EMPTY;
        let pragma = match words {
            ["unroll", ..] => self.unroll_by(span, &line[1..]),
            ["nounroll", ..] => Some(Pragma::UnrollBy(1)),
            ["clang", "loop", ..] => self.loop_hint(span, &line[2..]),
            ["OPENCL" | "STDC", "FP_CONTRACT", state, ..] => Some(Pragma::FpContract { on: state != "OFF" }),
            ["OPENCL", "EXTENSION", _, ":", state @ ("enable" | "disable")] => {
                text = line[2].text;
                self.extension(&line[2], state == "enable")
            }
            ["OPENCL", "EXTENSION", _, ":", "begin" | "end"] => None,
            ["OPENCL", "EXTENSION", ..] => {
                let message = "expected '#pragma OPENCL EXTENSION name : enable' or ': disable'; ignoring it";
                return self.report(Diagnostic::warning(span, message));
            }
            ["pack", "(", ..] => self.pack(span, &line[2..]),
            ["once", ..] => return self.files.set_once(),
            [action @ ("push_macro" | "pop_macro"), "(", name, ")", _] => {
                let (saves, name) = (action == "push_macro", name.trim_matches('"').to_owned());
                let name = self.symbols.intern(&name);
                return if saves { self.macros.save(name) } else { self.macros.restore(name) };
            }
            _ => None,
        };
        self.expander.pending.extend(pragma.map(|pragma| Token::new(TokenKind::Pragma(pragma), text, span)));
    }

    fn extension(&mut self, name: &Token, enable: bool) -> Option<Pragma> {
        let extension = self.spelling(name);
        // AMD's older name for doubles, which asks for nothing more.
        if enable && extension != "all" && !self.dialect.has_extension(extension) {
            let message = format!("the device does not have the extension '{extension}'; ignoring it");
            self.report(Diagnostic::warning(name.span, message));
        }
        Some(Pragma::Extension { enable })
    }

    fn unroll_by(&mut self, span: Span, count: &[Token]) -> Option<Pragma> {
        let count = self.expand_list(count);
        // The value of a variable or an enumerator is not known here. Such a count is nearly always the loop's trip
        // count.
        if count.is_empty() || count.iter().any(|token| token.kind == TokenKind::Identifier) {
            return Some(Pragma::Unroll);
        }
        let count = self.evaluate(span, &count).map_err(|error| self.report(error)).ok()?;
        let is_hint = count > 0 || !self.dialect.ignores_unroll_by_zero();
        is_hint.then(|| Pragma::UnrollBy(count.clamp(1, u16::MAX.into()) as u16))
    }

    /// `pack()`, `pack(N)`, `pack(push[, N])` or `pack(pop[, N])`.
    fn pack(&mut self, span: Span, operands: &[Token]) -> Option<Pragma> {
        for operand in self.expand_list(operands) {
            match self.spelling(&operand) {
                "push" => self.saved_packings.push(self.packing),
                "pop" => self.packing = self.saved_packings.pop().unwrap_or(self.packing),
                ")" if operands.len() == 1 => self.packing = None,
                "," | ")" => {}
                size @ ("1" | "2" | "4" | "8" | "16") => self.packing = size.parse().ok(),
                _ => self.report(Diagnostic::warning(span, "'#pragma pack' takes push, pop, 1, 2, 4, 8 or 16")),
            }
        }
        Some(Pragma::Pack(self.packing))
    }

    fn loop_hint(&mut self, span: Span, options: &[Token]) -> Option<Pragma> {
        let at = options.iter().position(|option| matches!(self.spelling(option), "unroll" | "unroll_count"))?;
        let operand = parenthesized(&options[at + 1..])?;
        match (self.spelling(&options[at]), self.spelling(operand.first()?)) {
            ("unroll", "disable") => Some(Pragma::UnrollBy(1)),
            ("unroll", _) => Some(Pragma::Unroll),
            _ => self.unroll_by(span, operand),
        }
    }
}
