//! Statements.

use super::{Keyword, Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::opencl::syntax::{Kind, Pragmas};
use crate::preprocess::{Punct, TokenKind};

impl Parser<'_> {
    /// `'{' statement* '}'`. The caller opens its scope.
    pub(super) fn block(&mut self) -> Parsed {
        let fp_contract = self.tree.pragmas().fp_contract;
        let open = self.open_and_advance(Kind::Block);
        let mut run = self.tree.begin_run();
        while !self.at(Punct::RBrace) && !self.is_at_end() {
            self.recovering(Self::statement);
            self.tree.extend_run(&mut run, self.position);
        }
        // `FP_CONTRACT` within a block lasts only to its end.
        if self.tree.pragmas().fp_contract != fp_contract {
            self.tree.set_pragmas(Pragmas { fp_contract, ..self.tree.pragmas() }, self.position);
        }
        self.expect_closing(Punct::RBrace, open).map(|()| self.close())
    }

    /// The body of an `if`, a loop or a `switch`. Its braces do not count as another level of nesting.
    fn body(&mut self) -> Parsed {
        if self.starts_type(self.token()) && !self.at_keyword(Keyword::Attribute) {
            return Err(self.fail(self.span(), "a declaration here must be within braces"));
        }
        self.in_scope(if self.at(Punct::LBrace) { Self::block } else { Self::statement })
    }

    /// `label* attribute* (declaration | plain-statement)`
    fn statement(&mut self) -> Parsed {
        let is_labeled = self.at_label();
        if is_labeled {
            self.open(Kind::Labeled);
            self.labels()?;
        }
        if !(is_labeled && self.at(Punct::RBrace)) {
            let is_attributed = self.statement_attributes()?;
            self.plain_statement()?;
            if is_attributed {
                self.close();
            }
        }
        if is_labeled {
            self.close();
        }
        Ok(())
    }

    fn at_label(&self) -> bool {
        matches!(self.keyword(), Some(Keyword::Case | Keyword::Default)) || self.at_name_and_colon()
    }

    /// `((name | 'case' constant-range | 'default') ':')*`. A loop reads them, so that any number may be in a row.
    fn labels(&mut self) -> Parsed {
        while self.at_label() {
            match self.keyword() {
                None => self.leaf(Kind::Label),
                Some(Keyword::Default) => self.leaf(Kind::Default),
                Some(_) => {
                    self.open_and_advance(Kind::Case);
                    self.constant_range()?;
                    self.close();
                }
            }
            self.expect(Punct::Colon)?;
        }
        Ok(())
    }

    /// `('[[' … ']]')* '__extension__'* attributes`. If there are any, opens a [`Kind::Attributed`] and returns true.
    fn statement_attributes(&mut self) -> Parsed<bool> {
        let at_brackets = |parser: &Self| parser.at(Punct::LBracket) && parser.peek(1).is(Punct::LBracket);
        if !at_brackets(self) && !matches!(self.keyword(), Some(Keyword::EXTENSION | Keyword::Attribute)) {
            return Ok(false);
        }
        self.open(Kind::Attributed);
        while at_brackets(self) {
            self.skip_brackets(Punct::LBracket, Punct::RBracket)?;
        }
        while self.eat_keyword(Keyword::EXTENSION) {}
        self.attributes().map(|()| true)
    }

    fn plain_statement(&mut self) -> Parsed {
        match self.keyword() {
            // This comes first, since `asm volatile` also looks like a declaration of an unknown type.
            _ if self.starts_assembly() => self.assembly(),
            _ if self.starts_declaration() => self.declaration(),
            Some(Keyword::If) => self.nested(Self::if_statement),
            Some(Keyword::Switch) => self.nested(Self::switch),
            Some(Keyword::For | Keyword::While | Keyword::Do) => {
                self.nested(|parser| parser.in_scope(Self::loop_statement))
            }
            None if self.at(Punct::LBrace) => self.nested(Self::body),
            _ => self.simple_statement(),
        }
    }

    /// A statement that contains no other.
    fn simple_statement(&mut self) -> Parsed {
        let what = match self.keyword() {
            None if self.at(Punct::Semicolon) => {
                self.leaf(Kind::NullStatement);
                return Ok(());
            }
            Some(Keyword::Else) => {
                self.stray_else();
                return Ok(());
            }
            Some(Keyword::Break) => {
                self.open_and_advance(Kind::Break);
                "'break'"
            }
            Some(Keyword::Continue) => {
                self.open_and_advance(Kind::Continue);
                "'continue'"
            }
            Some(Keyword::Goto) => {
                self.open_and_advance(Kind::Goto);
                self.name("a label")?;
                "'goto'"
            }
            Some(Keyword::Return) => {
                self.open_and_advance(Kind::Return);
                self.optional_expression(Punct::Semicolon)?;
                "'return'"
            }
            _ => {
                self.open(Kind::ExpressionStatement);
                self.expression()?;
                "expression"
            }
        };
        self.close_with_semicolon(what)
    }

    #[cold]
    fn stray_else(&mut self) {
        let error = Diagnostic::error(self.span(), "'else' without an 'if' before it");
        self.stray_token(error.with_hint("look for a stray ';' or missing braces after the 'if'"));
    }

    /// `'if' header body ('else' 'if' header body)* ('else' body)?`. A loop reads the chain, so it has no limit.
    fn if_statement(&mut self) -> Parsed {
        self.open(Kind::If);
        loop {
            self.open_and_advance(Kind::IfBranch);
            self.header(Self::expression)?;
            self.body()?;
            self.close();
            if !self.eat_keyword(Keyword::Else) {
                break;
            } else if !self.at_keyword(Keyword::If) {
                self.body()?;
                break;
            }
        }
        self.close();
        Ok(())
    }

    /// `'switch' header body`
    fn switch(&mut self) -> Parsed {
        self.open_and_advance(Kind::Switch);
        self.header(Self::expression)?;
        self.body().map(|()| self.close())
    }

    /// `'for' header body | 'while' header body | 'do' body 'while' header ';'`
    fn loop_statement(&mut self) -> Parsed {
        if self.at_keyword(Keyword::Do) {
            self.open_and_advance(Kind::DoWhile);
            self.body()?;
            if !self.eat_keyword(Keyword::While) {
                return Err(self.expected("'while'"));
            }
            self.header(Self::expression)?;
            return self.close_with_semicolon("'do ... while'");
        }
        let is_for = self.at_keyword(Keyword::For);
        self.open_and_advance(if is_for { Kind::For } else { Kind::While });
        self.header(if is_for { Self::for_clauses } else { Self::expression })?;
        self.body().map(|()| self.close())
    }

    /// `(declaration | expression? ';') expression? ';' expression?`
    fn for_clauses(&mut self) -> Parsed {
        if self.starts_declaration() {
            self.declaration()?;
        } else {
            self.optional_expression(Punct::Semicolon)?;
            self.expect(Punct::Semicolon)?;
        }
        self.optional_expression(Punct::Semicolon)?;
        self.expect(Punct::Semicolon)?;
        self.optional_expression(Punct::RParen)
    }

    /// `asm` is not a keyword in C99, but NVIDIA's compiler treats it as one, and kernels rely on that.
    fn starts_assembly(&self) -> bool {
        self.at_keyword(Keyword::Asm) || self.is_undeclared_name(self.token()) && self.spelling(self.token()) == "asm"
    }

    /// `'asm' qualifiers '(' string (':' outputs (':' inputs (':' clobbers)?)?)? ')' ';'`
    fn assembly(&mut self) -> Parsed {
        self.open_and_advance(Kind::Assembly);
        while self.keyword().is_some_and(Keyword::starts_specifiers) {
            self.advance();
        }
        self.parenthesized_node(Kind::Arguments, |parser| {
            parser.string()?;
            (0..3).try_for_each(|_| parser.assembly_operands())
        })?;
        self.close_with_semicolon("'asm'")
    }

    /// `(':' (('[' name ']')? string ('(' expression ')')?),*)?`
    fn assembly_operands(&mut self) -> Parsed {
        self.open(Kind::AssemblyOperands);
        let mut has_more = self.eat(Punct::Colon);
        while has_more && (self.at(Punct::LBracket) || self.token().kind == TokenKind::String) {
            if self.at(Punct::LBracket) {
                self.skip_brackets(Punct::LBracket, Punct::RBracket)?;
            }
            self.string()?;
            if self.at(Punct::LParen) {
                self.parenthesized_node(Kind::Parenthesized, Self::expression)?;
            }
            has_more = self.eat(Punct::Comma);
        }
        self.close();
        Ok(())
    }
}
