//! Statements. Each function adds what it reads to a list, so that labels and blocks need no nesting of their own.

use super::{Keyword, Parsed, Parser, Specifier};
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::ir::UnrollHint;
use crate::compiler::opencl::check::AttributeKind;
use crate::compiler::opencl::tree::{Arm, ExprId, ExprKind, Loop, Statement};
use crate::compiler::preprocess::{Punct, TokenKind};

type Out = Vec<Statement>;

impl Parser<'_, '_> {
    pub(super) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.check.scopes.enter();
        let result = parse(self);
        self.check.scopes.leave();
        result
    }

    /// `'{' (declaration | statement)* '}'`, in the current scope.
    pub(super) fn block_items(&mut self, out: &mut Out) -> Parsed<()> {
        let contracts = self.check.contracts;
        let open = self.advance();
        while !self.at(Punct::RBrace) && !self.is_at_end() {
            self.recovering(|parser| parser.statement(out));
        }
        self.check.contracts = contracts;
        self.close(Punct::RBrace, open).map(drop)
    }

    /// The statement that another governs. Braces around it do not count as a level of their own.
    fn body(&mut self) -> Parsed<Out> {
        let mut out = Vec::new();
        self.check.scopes.enter();
        let result = if self.at(Punct::LBrace) {
            self.block_items(&mut out)
        } else if self.starts_type(self.token()) && self.specifier() != Some(Specifier::Attribute) {
            Err(self.fail(self.span(), "a declaration here must be within braces"))
        } else {
            self.statement(&mut out)
        };
        self.check.scopes.leave();
        result.map(|()| out)
    }

    /// A body that is never run if `is_dead`.
    fn branch(&mut self, is_dead: bool) -> Parsed<Statement> {
        self.dead_if(is_dead, Self::body).map(Statement::Block)
    }

    fn statement(&mut self, out: &mut Out) -> Parsed<()> {
        if self.labels(out)? && self.at(Punct::RBrace) {
            return Ok(());
        }
        let Some(unroll) = self.declaration_or_hint(out)? else { return Ok(()) };
        match self.keyword() {
            Some(Keyword::If) => self.nested(|parser| parser.if_statement(out)),
            Some(Keyword::For | Keyword::While | Keyword::Do) => {
                self.nested(|parser| parser.scoped(|parser| parser.loop_statement(unroll, out)))
            }
            Some(Keyword::Switch) => self.nested(|parser| parser.switch(out)),
            None if self.at(Punct::LBrace) => self.nested(Self::body).map(|block| out.push(Statement::Block(block))),
            _ => self.simple_statement(out),
        }
    }

    /// Reads a declaration, or else the attributes of a statement, and gives what they and the pragmas ask of a loop.
    fn declaration_or_hint(&mut self, out: &mut Out) -> Parsed<Option<UnrollHint>> {
        let (mut unroll, mut attributes) = (self.unroll, Vec::new());
        while self.at(Punct::LBracket) && self.peek(1).is(Punct::LBracket) {
            self.skip_brackets(Punct::LBracket, Punct::RBracket)?;
        }
        while self.eat_keyword(Keyword::Extension) {}
        self.attributes(&mut attributes)?;
        if self.starts_declaration() {
            return self.declaration(attributes, out).map(|()| None);
        }
        for attribute in attributes {
            if let AttributeKind::Unroll(hint) = attribute.kind {
                unroll = hint;
            }
        }
        Ok(Some(unroll))
    }

    /// `(name ':' | 'case' value ':' | 'default' ':')*`, and whether there was one.
    fn labels(&mut self, out: &mut Out) -> Parsed<bool> {
        let start = self.position;
        loop {
            let span = self.span();
            if let Some(name) = self.name_of(self.token()).filter(|_| self.peek(1).is(Punct::Colon)) {
                self.advance();
                out.push(self.check.define_label(name));
            } else if self.eat_keyword(Keyword::Default) {
                out.push(self.check.case(None, span));
            } else if self.eat_keyword(Keyword::Case) {
                let values = self.constant_range("a case's value")?;
                out.extend(values.map(|values| self.check.case(Some(values), self.since(span))));
            } else {
                return Ok(self.position > start);
            }
            self.expect(Punct::Colon)?;
        }
    }

    /// One that contains no other.
    fn simple_statement(&mut self, out: &mut Out) -> Parsed<()> {
        let span = self.span();
        let (statement, what) = if self.eat(Punct::Semicolon) {
            return Ok(());
        } else if self.starts_assembly() {
            return self.assembly(out);
        } else if self.eat_keyword(Keyword::Break) {
            (self.check.break_statement(span), "'break'")
        } else if self.eat_keyword(Keyword::Continue) {
            (self.check.continue_statement(span), "'continue'")
        } else if self.eat_keyword(Keyword::Goto) {
            let label = self.expect_name("a label")?;
            (self.check.flow().goto(label), "'goto'")
        } else if self.eat_keyword(Keyword::Return) {
            let value = self.optional_expression(Punct::Semicolon)?;
            (self.check.return_statement(value, self.since(span)), "'return'")
        } else if self.eat_keyword(Keyword::Else) {
            let error = Diagnostic::error(span, "'else' without an 'if' before it");
            self.check.report(error.with_hint("look for a stray ';' or missing braces after the 'if'"));
            return Ok(());
        } else {
            let expression = self.expression()?;
            (Statement::Expression(self.check.rvalue(expression)), "expression")
        };
        out.push(statement);
        self.semicolon(what)
    }

    fn optional_expression(&mut self, end: Punct) -> Parsed<Option<ExprId>> {
        if self.at(end) { Ok(None) } else { self.expression().map(|id| Some(self.check.rvalue(id))) }
    }

    fn condition(&mut self) -> Parsed<ExprId> {
        let (start, is_parenthesized) = (self.span(), self.at(Punct::LParen));
        let expression = self.expression()?;
        if matches!(self.check.program[expression].kind, ExprKind::Assign(..)) && !is_parenthesized {
            let warning = Diagnostic::warning(self.since(start), "using the result of an assignment as a condition");
            self.check.report(warning.with_hint("write '==' to compare, or add parentheses if this is meant"));
        }
        Ok(self.check.condition(expression))
    }

    fn parenthesized_condition(&mut self) -> Parsed<ExprId> {
        Ok(self.head(Self::condition)?.unwrap_or_else(|| self.check.poison(self.previous)))
    }

    /// A chain of `else if` is read in a loop.
    fn if_statement(&mut self, out: &mut Out) -> Parsed<()> {
        let (mut arms, mut is_settled) = (Vec::new(), false);
        let otherwise = loop {
            let start = self.advance();
            let condition = self.parenthesized_condition()?;
            let (value, span) = (self.check.program.constant(condition), self.since(start));
            self.warn_of_empty_body();
            arms.push(Arm { condition, span, body: self.branch(is_settled || value == Some(0))? });
            is_settled |= value == Some(1);
            if !self.eat_keyword(Keyword::Else) {
                break None;
            } else if self.keyword() != Some(Keyword::If) {
                break Some(Box::new(self.branch(is_settled)?));
            }
        };
        out.push(Statement::If(arms, otherwise));
        Ok(())
    }

    fn warn_of_empty_body(&mut self) {
        let is_adjacent =
            self.at(Punct::Semicolon) && self.previous.end == self.span().start && self.span().expansion == 0;
        if is_adjacent && self.keyword_of(self.peek(1)) != Some(Keyword::Else) {
            self.check
                .report(Diagnostic::warning(self.span(), "if statement has empty body").with_hint("remove the ';'"));
        }
    }

    fn loop_statement(&mut self, unroll: UnrollHint, out: &mut Out) -> Parsed<()> {
        let (keyword, start) = (self.keyword(), self.advance());
        let tests_first = keyword != Some(Keyword::Do);
        let (mut condition, step) = match keyword {
            Some(Keyword::For) => self.head(|parser| parser.for_clauses(out))?.unwrap_or_default(),
            Some(Keyword::While) => (Some(self.parenthesized_condition()?), None),
            _ => (None, None),
        };
        let span = self.since(start);
        self.check.flow().begin_loop();
        let body = self.branch(false);
        let (exits, body) = (self.check.flow().end_loop(), body?);
        if !tests_first {
            condition = Some(self.do_while_condition()?);
        }
        out.push(Statement::Loop(Box::new(Loop { condition, tests_first, body, step, unroll, exits, span })));
        Ok(())
    }

    fn do_while_condition(&mut self) -> Parsed<ExprId> {
        if !self.eat_keyword(Keyword::While) {
            return Err(self.expected("'while'"));
        }
        let condition = self.parenthesized_condition()?;
        self.semicolon("'do ... while'").map(|()| condition)
    }

    /// Adds the first clause to `out`, and gives the condition and the step.
    fn for_clauses(&mut self, out: &mut Out) -> Parsed<(Option<ExprId>, Option<ExprId>)> {
        if self.starts_declaration() {
            self.declaration(Vec::new(), out)?;
        } else {
            out.extend(self.optional_expression(Punct::Semicolon)?.map(Statement::Expression));
            self.expect(Punct::Semicolon)?;
        }
        let condition = if self.at(Punct::Semicolon) { None } else { Some(self.condition()?) };
        self.expect(Punct::Semicolon)?;
        Ok((condition, self.optional_expression(Punct::RParen)?))
    }

    fn switch(&mut self, out: &mut Out) -> Parsed<()> {
        let start = self.advance();
        let selector = self.head(Self::expression)?.unwrap_or_else(|| self.check.poison(start));
        let (selector, span) = (self.check.begin_switch(selector), self.since(start));
        let (body, result) = match self.body() {
            Ok(body) => (body, Ok(())),
            Err(reported) => (Vec::new(), Err(reported)),
        };
        out.extend(self.check.end_switch(selector, body, span));
        result
    }

    /// `asm` is no keyword in C99, but NVIDIA's compiler and the kernels for it take it as one.
    fn starts_assembly(&self) -> bool {
        self.keyword() == Some(Keyword::Asm)
            || self.spelling(self.token()) == "asm" && self.meaning_of(self.token()).is_none()
    }

    /// `asm qualifiers '(' text (':' outputs (':' inputs (':' clobbers)?)?)? ')' ';'`
    fn assembly(&mut self, out: &mut Out) -> Parsed<()> {
        let span = self.advance();
        while self.specifier().is_some() {
            self.advance();
        }
        let [outputs, inputs, _] = self.parenthesized(|parser| {
            parser.string_bytes()?;
            Ok([parser.assembly_operands()?, parser.assembly_operands()?, parser.assembly_operands()?])
        })?;
        out.extend(self.check.assembly(outputs, inputs, self.since(span)).into_iter().map(Statement::Expression));
        self.semicolon("'asm'")
    }

    fn assembly_operands(&mut self) -> Parsed<Vec<ExprId>> {
        let mut operands = Vec::new();
        let mut goes_on = self.eat(Punct::Colon);
        while goes_on && (self.at(Punct::LBracket) || self.token().kind == TokenKind::String) {
            if self.at(Punct::LBracket) {
                self.skip_brackets(Punct::LBracket, Punct::RBracket)?;
            }
            self.string_bytes()?;
            if self.at(Punct::LParen) {
                operands.push(self.parenthesized(Self::expression)?);
            }
            goes_on = self.eat(Punct::Comma);
        }
        Ok(operands)
    }
}
