//! Statements.

use super::declaration::Place;
use super::names::{Context, TYPE};
use super::specifier::{Head, is_specifier};
use super::{Parsed, Parser};
use crate::opencl::cxx::syntax::*;
use crate::preprocess::TokenKind;
use crate::source::Span;

type Out<'a> = Vec<Statement<'a>>;

/// A loop's condition and body. A variable of the condition is made anew for each round, so its test moves into the body.
fn with_test<'a>(
    setup: Out<'a>,
    condition: Option<Expr<'a>>,
    body: Statement<'a>,
    span: Span,
) -> (Option<Expr<'a>>, Statement<'a>) {
    match condition {
        Some(condition) if !setup.is_empty() => {
            let branch = Branch { is_constexpr: false, setup, condition, body, span };
            (None, Statement::If(vec![branch], Some(Statement::Break(span).into())))
        }
        _ => (condition, body),
    }
}

impl<'a> Parser<'a> {
    pub(super) fn block(&mut self) -> Parsed<Out<'a>> {
        let mut statements = Vec::new();
        self.between("{", "}", |parser| {
            let scope = parser.names.enter();
            while !parser.at("}") && !parser.is_at_end() {
                let start = parser.position;
                if let Err(error) = parser.labeled(&mut statements) {
                    parser.skip_from(start);
                    parser.first_error.get_or_insert_with(|| error.clone());
                    statements.push(Statement::Broken(error));
                }
            }
            parser.names.leave(scope);
            Ok(())
        })?;
        statements.shrink_to_fit();
        Ok(statements)
    }

    /// A statement, after its labels.
    fn labeled(&mut self, out: &mut Out<'a>) -> Parsed {
        loop {
            let span = self.span();
            if self.eat("case") {
                let mut values = vec![self.nested(Self::conditional)?];
                values.extend(self.eat("...").then(|| self.nested(Self::conditional)).transpose()?);
                out.push(Statement::Case(values, span));
            } else if self.eat("default") {
                out.push(Statement::Case(Vec::new(), span));
            } else if self.is_name(0) && self.peek(1).text == ":" {
                out.push(Statement::Label(self.name()?));
            } else {
                return self.nested(Self::statement).map(|statement| out.push(statement));
            }
            self.expect(":")?;
            if self.at("}") {
                return Ok(());
            }
        }
    }

    /// The body of a branch or loop.
    fn body(&mut self) -> Parsed<Statement<'a>> {
        if self.at("{") {
            return self.block().map(Statement::Block);
        }
        let mut statements = Vec::with_capacity(1);
        self.in_scope(|parser| parser.labeled(&mut statements)).map(|()| Statement::Block(statements))
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        while self.at("[") && self.peek(1).text == "[" {
            self.skip_group();
        }
        match self.text() {
            "{" => self.block().map(Statement::Block),
            "if" => self.in_scope(Self::if_statement),
            "switch" => self.in_scope(Self::branch).map(|branch| Statement::Switch(branch.into())),
            "for" => self.in_scope(Self::for_loop),
            "while" | "do" => self.in_scope(Self::while_loop),
            "try" => self.try_block(),
            _ => self.simple_statement(),
        }
    }

    #[inline(never)]
    pub(super) fn try_block(&mut self) -> Parsed<Statement<'a>> {
        let (span, body, mut handlers) = (self.advance().span, self.block()?, Vec::new());
        while handlers.is_empty() || self.at("catch") {
            self.expect("catch")?;
            handlers.push(self.in_scope(|parser| -> Parsed<_> {
                let parameter = |parser: &mut Self| (!parser.eat("...")).then(|| parser.parameter()).transpose();
                Ok(Handler { parameter: parser.between("(", ")", parameter)?, body: parser.block()? })
            })?);
        }
        Ok(Statement::Try(body, handlers, span))
    }

    #[inline(never)]
    fn simple_statement(&mut self) -> Parsed<Statement<'a>> {
        let span = self.span();
        let statement = if self.eat("break") {
            Statement::Break(span)
        } else if self.eat("continue") {
            Statement::Continue(span)
        } else if self.eat("goto") {
            Statement::Goto(self.name()?)
        } else if self.eat("return") {
            Statement::Return((!self.at(";")).then(|| self.list_or_expression()).transpose()?, self.span_from(span))
        } else if matches!(self.text(), "asm" | "__asm" | "__asm__") {
            self.assembly()?
        } else {
            return self.declaration_or_expression();
        };
        self.expect(";").map(|()| statement)
    }

    /// With its `;`.
    fn declaration_or_expression(&mut self) -> Parsed<Statement<'a>> {
        if self.starts_declaration() {
            let mut declarations = Vec::with_capacity(1);
            return self.declaration(Place::Block, &mut declarations).map(|()| Statement::Declarations(declarations));
        }
        let expression = self.expression()?;
        self.expect(";").map(|()| Statement::Expression(expression))
    }

    fn starts_declaration(&mut self) -> bool {
        match self.text() {
            ";" | "using" | "namespace" | "static_assert" | "struct" | "class" | "union" | "enum" => return true,
            _ if !self.starts_path() && !is_specifier(self.text()) => return false,
            _ => {}
        }
        self.look_ahead(|parser| {
            let is_type = if parser.starts_path() {
                let is_unknown = parser.names.unqualified(parser.text()) == 0;
                let declared = |parser: &mut Self| parser.path(Context::Declaration);
                let path = is_unknown.then(|| parser.attempt(declared)).flatten();
                let Some(path) = path.or_else(|| parser.path(Context::Expression).ok()) else { return false };
                match parser.names.sort_of(&path) {
                    0 => matches!(parser.text(), "*" | "&") && matches!(parser.peek(2).text, "=" | ";" | "," | ":"),
                    sort => sort & TYPE != 0 && matches!(parser.text(), "*" | "&" | "&&" | "("),
                }
            } else if parser.required_specifiers().is_err() {
                return true;
            } else {
                true
            };
            match parser.text() {
                "(" => {
                    let is_pointer = matches!(parser.peek(1).text, "*" | "&")
                        || parser.peek(3).text == "*" && parser.peek(2).text == "::";
                    is_type && is_pointer && parser.look_ahead(Self::is_before_suffix)
                }
                "{" => false,
                text => is_type || parser.is_name(0) || is_specifier(text),
            }
        })
    }

    /// Tells `T (*name)[4]` from `T(*pointer).method()`.
    fn is_before_suffix(&mut self) -> bool {
        self.advance();
        while !matches!(self.text(), ")" | "," | "." | "->") && !self.is_at_end() {
            self.skip_group();
        }
        self.eat(")") && matches!(self.text(), "[" | "(" | "=" | ";")
    }

    #[inline(never)]
    fn if_statement(&mut self) -> Parsed<Statement<'a>> {
        let mut branches = Vec::with_capacity(1);
        loop {
            branches.push(self.branch()?);
            if !self.eat("else") {
                return Ok(Statement::If(branches, None));
            }
            if !self.at("if") {
                return Ok(Statement::If(branches, Some(self.body()?.into())));
            }
        }
    }

    fn branch(&mut self) -> Parsed<Branch<'a>> {
        let (start, is_constexpr, mut setup) = (self.advance().span, self.eat("constexpr"), Vec::new());
        let condition = self.between("(", ")", |parser| parser.condition(&mut setup))?;
        let span = self.span_from(start);
        Ok(Branch { is_constexpr, setup, condition, body: self.body()?, span })
    }

    /// `condition`, or `setup; condition`.
    #[inline(never)]
    fn condition(&mut self, setup: &mut Out<'a>) -> Parsed<Expr<'a>> {
        let first = self.last_condition(setup)?;
        if !self.eat(";") {
            return Ok(first);
        }
        setup.extend(setup.is_empty().then_some(Statement::Expression(first)));
        self.last_condition(setup)
    }

    /// One that declares a variable adds that to `setup`, and is its name.
    fn last_condition(&mut self, setup: &mut Out<'a>) -> Parsed<Expr<'a>> {
        if !self.starts_declaration() {
            return self.expression();
        }
        let mut head = Head::default();
        self.specifiers(Place::Block, &mut head)?;
        let declared = self.separated(";", |parser| parser.init_declarator(Place::Block, &mut head))?;
        let name = match declared.last() {
            Some(Declaration::Variable(variable)) => variable.path.last.name,
            _ => self.name_here(""),
        };
        setup.push(Statement::Declarations(declared));
        Ok(Expr { kind: ExprKind::Name(Path::plain(name)).into(), span: name.span })
    }

    #[inline(never)]
    fn while_loop(&mut self) -> Parsed<Statement<'a>> {
        let keyword = self.advance();
        let (tests_first, unroll) = (keyword.text == "while", keyword.unroll);
        let mut setup = Vec::new();
        let (condition, span, body) = if tests_first {
            let condition = self.between("(", ")", |parser| parser.last_condition(&mut setup))?;
            (condition, self.span_from(keyword.span), self.body()?)
        } else {
            let body = self.body()?;
            self.expect("while")?;
            let condition = self.between("(", ")", Self::expression)?;
            self.expect(";")?;
            (condition, keyword.span, body)
        };
        let (condition, body) = with_test(setup, Some(condition), body, span);
        Ok(Statement::Loop(Loop { setup: None, condition, step: None, tests_first, body, unroll, span }.into()))
    }

    #[inline(never)]
    fn for_loop(&mut self) -> Parsed<Statement<'a>> {
        let keyword = self.advance();
        let unroll = keyword.unroll;
        self.expect("(")?;
        if let Some(declaration) = self.is_range_for().then(|| self.range_variable()).transpose()? {
            let range = self.list_or_assignment()?;
            self.expect(")")?;
            let span = self.span_from(keyword.span);
            return Ok(Statement::RangeFor(RangeFor { declaration, range, body: self.body()?, unroll, span }.into()));
        }
        let setup = Some(self.declaration_or_expression()?);
        let mut declared = Vec::new();
        let condition = (!self.at(";")).then(|| self.last_condition(&mut declared)).transpose()?;
        self.expect(";")?;
        let step = (!self.at(")")).then(|| self.expression()).transpose()?;
        let span = self.expect(")").map(|()| self.span_from(keyword.span))?;
        let (condition, body) = with_test(declared, condition, self.body()?, span);
        Ok(Statement::Loop(Loop { setup, condition, step, tests_first: true, body, unroll, span }.into()))
    }

    fn is_range_for(&mut self) -> bool {
        self.look_ahead(|parser| {
            while !matches!(parser.text(), ":" | ";" | "=" | ")" | "?") && !parser.is_at_end() {
                parser.skip_group();
            }
            parser.at(":")
        })
    }

    fn range_variable(&mut self) -> Parsed<Declaration<'a>> {
        let mut head = Head::default();
        self.specifiers(Place::Block, &mut head)?;
        let declaration = self.init_declarator(Place::Block, &mut head)?;
        self.expect(":").map(|()| declaration)
    }

    fn assembly(&mut self) -> Parsed<Statement<'a>> {
        let start = self.advance().span;
        while self.eat("volatile") || self.eat("__volatile__") {}
        let (text, mut lists) = (self.expect("(").map(|()| self.strings())?, Vec::new());
        while !self.eat(")") {
            if self.eat("::") {
                lists.push(Vec::new());
            } else {
                self.expect(":")?;
            }
            let mut operands = Vec::new();
            while self.peek(0).kind == TokenKind::String {
                let constraint = self.advance().text.trim_matches('"');
                if self.at("(") {
                    operands.push((constraint, self.between("(", ")", Self::expression)?));
                }
                self.eat(",");
            }
            lists.push(operands);
        }
        let mut lists = lists.into_iter();
        let (outputs, inputs) = (lists.next().unwrap_or_default(), lists.next().unwrap_or_default());
        Ok(Statement::Assembly(Assembly { text, outputs, inputs, span: self.span_from(start) }.into()))
    }
}
