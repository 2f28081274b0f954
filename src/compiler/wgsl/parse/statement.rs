//! Statements, and recovery within a function.

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::wgsl::lexer::TokenKind;
use crate::wgsl::syntax::{Attribute, Block, Case, ExprKind, For, Keyword, Statement, StatementKind};
use crate::wgsl::tree::BinaryOp;

/// What a block is of, where that lets it end with something special.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Of {
    Loop,
    Continuing,
    Other,
}

impl<'a> Parser<'a, '_> {
    fn block(&mut self, of: Of) -> Option<Block<'a>> {
        let attributes = self.attributes()?;
        self.scoped_braces(attributes, of)
    }

    fn scoped_braces(&mut self, attributes: Vec<Attribute<'a>>, of: Of) -> Option<Block<'a>> {
        let scope = self.open_scope();
        let block = self.braces(attributes, of);
        self.close_scope(scope);
        block
    }

    pub(super) fn braces(&mut self, attributes: Vec<Attribute<'a>>, of: Of) -> Option<Block<'a>> {
        let start = self.span();
        if !self.eat("{") {
            return self.expected("'{', since WGSL needs braces even around one statement");
        }
        self.descend()?;
        let (mut statements, nesting) = (Vec::new(), self.nesting);
        while !self.eat("}") {
            if self.is_outside_functions() {
                if !self.is_broken {
                    self.report.error(start, "this '{' has no '}'");
                }
                self.is_broken = true;
                self.report.log.as_ref()?;
                break;
            } else if !self.eat(";") {
                let (first, scope, locals) = (self.at, (self.hidden.len(), self.scope_start), self.locals.len());
                match self.statement(of) {
                    Some(statement) => statements.push(statement),
                    None => {
                        // The checker numbers the locals of the statements that it gets.
                        self.close_scope(scope);
                        self.locals.truncate(locals);
                        self.skip_statement(first);
                    }
                }
                self.nesting = nesting;
            }
        }
        self.nesting -= 1;
        statements.shrink_to_fit();
        Some(Block { attributes, statements, span: self.since(start) })
    }

    /// Whether what comes next can only be at module scope.
    pub(super) fn is_outside_functions(&self) -> bool {
        match self.text() {
            "@" => matches!(self.text_at(self.at + 1), "compute" | "vertex" | "fragment" | "workgroup_size" | "group"),
            text => matches!(text, "" | "fn" | "struct"),
        }
    }

    /// Skips to the end of the statement that starts at token `first`.
    fn skip_statement(&mut self, first: usize) {
        self.is_broken = true;
        let has_block = matches!(self.text_at(first), "for" | "if" | "while" | "switch" | "do");
        let opened = |at| i32::from(self.text_at(at) == "{") - i32::from(self.text_at(at) == "}");
        let mut depth: i32 = (first..self.at).map(opened).sum();
        while !self.is_outside_functions() && (depth > 0 || self.text() != "}") {
            let text = self.text();
            self.advance();
            depth += i32::from(text == "{") - i32::from(text == "}");
            let ends = (text == ";" && (!has_block || self.starts_line())) || (text == "}" && self.text() != "else");
            if depth <= 0 && ends {
                break;
            }
        }
    }

    fn statement(&mut self, of: Of) -> Option<Statement<'a>> {
        let mut attributes = self.attributes()?;
        let start = self.span();
        let kind = match self.text() {
            "{" => StatementKind::Block(self.scoped_braces(std::mem::take(&mut attributes), Of::Other)?),
            "if" => self.if_statement()?,
            "switch" => self.switch()?,
            "for" | "while" => {
                let scope = self.open_scope();
                let whole = self.for_statement();
                self.close_scope(scope);
                StatementKind::For(whole?)
            }
            "loop" if self.eat("loop") => StatementKind::Loop(self.block(Of::Loop)?),
            _ if !attributes.is_empty() => {
                return self.expected("a block, 'if', 'switch' or a loop after an attribute");
            }
            "continuing" if self.eat("continuing") => StatementKind::Continuing(self.block(Of::Continuing)?),
            _ => self.one_line_statement()?,
        };
        let misplaced = match kind {
            StatementKind::Continuing(_) => Some((Of::Loop, "'continuing' must be the last statement of a 'loop'")),
            StatementKind::BreakIf(_) => {
                Some((Of::Continuing, "'break if' must be the last statement of 'continuing'"))
            }
            _ => None,
        };
        if let Some((_, message)) = misplaced.filter(|(home, _)| of != *home || self.text() != "}") {
            self.report.error(start, message);
            self.is_broken = true;
            // The checker relies on where these stand.
            self.report.log.is_none().then_some(())?;
        }
        Some(Statement { attributes, kind, span: self.since(start) })
    }

    #[inline(never)]
    fn one_line_statement(&mut self) -> Option<StatementKind<'a>> {
        let kind = if self.eat("break") {
            if self.eat("if") { StatementKind::BreakIf(self.expression()?.into()) } else { StatementKind::Break }
        } else if self.eat("continue") {
            StatementKind::Continue
        } else if self.eat("discard") {
            StatementKind::Discard
        } else if self.eat("return") {
            StatementKind::Return(if matches!(self.text(), ";" | "}") { None } else { Some(self.expression()?.into()) })
        } else if self.eat("const_assert") {
            StatementKind::Assert(self.expression()?.into())
        } else {
            self.simple_statement(true)?.kind
        };
        self.semicolon()?;
        Some(kind)
    }

    /// What the head of a `for` may hold.
    fn simple_statement(&mut self, may_declare: bool) -> Option<Statement<'a>> {
        let start = self.span();
        let kind = match Keyword::named(self.text()) {
            Some(Keyword::Override) => {
                return self.report.fail(Diagnostic::error(start, "an 'override' must be outside any function"));
            }
            Some(keyword) if may_declare => {
                let binding = self.binding(keyword)?;
                self.declare_local(binding.name);
                StatementKind::Declare(binding.into())
            }
            _ if self.eat("_") => {
                self.expect("=")?;
                StatementKind::Ignore(self.expression()?.into())
            }
            _ if matches!(self.text(), "(" | "*" | "&") || (self.kind() == TokenKind::Word && !self.is_keyword()) => {
                self.update()?
            }
            _ => return self.expected("a statement"),
        };
        Some(Statement { attributes: Vec::new(), kind, span: self.since(start) })
    }

    /// An assignment, an increment or a call.
    fn update(&mut self) -> Option<StatementKind<'a>> {
        let starts_with_name = self.kind() == TokenKind::Word;
        let target = Box::new(self.unary()?);
        let text = self.text();
        let op = text.strip_suffix('=').and_then(BinaryOp::named).filter(|op| !op.is_comparison());
        if text == "=" || op.is_some() {
            self.advance();
            Some(StatementKind::Assign(target, op, self.expression()?.into()))
        } else if self.eat("++") || self.eat("--") {
            Some(StatementKind::Step(target, if text == "++" { BinaryOp::Add } else { BinaryOp::Subtract }))
        } else if starts_with_name && matches!(target.kind, ExprKind::Call(..)) {
            Some(StatementKind::Call(target))
        } else if self.kind() == TokenKind::Word && !self.starts_line() {
            let error = Diagnostic::error(target.span, "a declaration starts with 'let', 'var' or 'const' in WGSL");
            self.report.fail(error.with_hint(format!("write `var {text}: TYPE = …`, or `let {text} = …`")))
        } else {
            self.expected("'=' or a call")
        }
    }

    #[inline(never)]
    fn if_statement(&mut self) -> Option<StatementKind<'a>> {
        let mut arms = Vec::with_capacity(1);
        while self.eat("if") {
            arms.push((self.expression()?, self.block(Of::Other)?));
            if !self.eat("else") {
                return Some(StatementKind::If(arms, None));
            }
        }
        Some(StatementKind::If(arms, Some(self.block(Of::Other)?)))
    }

    #[inline(never)]
    fn switch(&mut self) -> Option<StatementKind<'a>> {
        self.advance();
        let (selector, attributes) = (self.expression()?, self.attributes()?);
        self.expect("{")?;
        let mut cases = Vec::new();
        while !self.eat("}") {
            let mut case = Case::default();
            let is_list = self.eat("case");
            loop {
                match self.text() {
                    "default" => case.defaults.push(self.advance().span),
                    _ if is_list => case.values.push(self.expression()?),
                    _ => return self.expected("'case' or 'default'"),
                }
                if !is_list || !self.eat(",") || matches!(self.text(), ":" | "{" | "@") {
                    break;
                }
            }
            self.eat(":");
            case.body = self.block(Of::Other)?;
            cases.push(case);
        }
        Some(StatementKind::Switch(selector.into(), attributes, cases))
    }

    #[inline(never)]
    fn for_statement(&mut self) -> Option<Box<For<'a>>> {
        let mut whole = Box::<For>::default();
        if self.advance().text == "while" {
            whole.condition = Some(self.expression()?);
        } else {
            self.expect("(")?;
            if self.text() != ";" {
                whole.initializer = Some(self.simple_statement(true)?);
            }
            self.expect(";")?;
            if self.text() != ";" {
                whole.condition = Some(self.expression()?);
            }
            self.expect(";")?;
            if self.text() != ")" {
                whole.update = Some(self.simple_statement(false)?);
            }
            self.expect(")")?;
        }
        whole.body = self.block(Of::Other)?;
        Some(whole)
    }
}
