//! WGSL statements as a tree, and their layout as lines that remember their source.

use super::syntax::Expression;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Tint's limit on the nesting of statements. A block counts as a level, and each `else if` is inside the `if` before
/// it.
const MAX_DEPTH: usize = 127;

pub struct Statement {
    /// Most statements have one clause. An `if` has another for each `else`.
    clauses: Vec<Clause>,
    span: Span,
}

struct Clause {
    head: String,
    body: Option<Vec<Statement>>,
}

/// A sequence of statements.
#[derive(Default)]
pub struct Body {
    pub statements: Vec<Statement>,
    /// By WGSL's rules, control cannot reach the end of the sequence.
    pub jumps: bool,
}

impl Body {
    /// Adds a statement, given without its semicolon.
    pub fn line(&mut self, text: String, span: Span) {
        self.statements.push(Statement { clauses: vec![Clause { head: text, body: None }], span });
    }

    pub fn jump(&mut self, text: String, span: Span) {
        self.line(text, span);
        self.jumps = true;
    }

    /// Adds `head { body }`.
    pub fn compound(&mut self, head: String, body: Body, span: Span) {
        self.statements.push(Statement { clauses: vec![Clause { head, body: Some(body.statements) }], span });
    }

    /// Adds `if condition { jump; }`.
    pub fn jump_if(&mut self, condition: &str, jump: &str, span: Span) {
        let mut body = Body::default();
        body.jump(jump.to_owned(), span);
        self.compound(format!("if {condition}"), body, span);
    }

    pub fn append(&mut self, other: Body) {
        self.statements.extend(other.statements);
        self.jumps |= other.jumps;
    }

    /// Adds an `if`, with as little nesting as its arms allow.
    pub fn branch(&mut self, [condition, opposite]: [Expression; 2], [if_true, if_false]: [Body; 2], span: Span) {
        let swaps = if_true.statements.is_empty() || if_false.jumps && !if_true.jumps;
        let (condition, first, mut second) =
            if swaps { (opposite, if_false, if_true) } else { (condition, if_true, if_false) };
        if first.statements.is_empty() {
            return;
        }
        let head = format!("if {condition}");
        if first.jumps || second.statements.is_empty() {
            self.compound(head, first, span);
            return self.append(second);
        }
        let mut clauses = vec![Clause { head, body: Some(first.statements) }];
        match &mut second.statements[..] {
            [only] if only.clauses[0].head.starts_with("if ") => {
                only.clauses[0].head.insert_str(0, "else ");
                clauses.append(&mut only.clauses);
            }
            _ => clauses.push(Clause { head: "else".to_owned(), body: Some(second.statements) }),
        }
        self.statements.push(Statement { clauses, span });
    }
}

/// Lines of WGSL, with the source of each.
#[derive(Default)]
pub struct Listing {
    pub text: String,
    pub line_spans: Vec<Span>,
}

impl Listing {
    pub fn add(&mut self, text: &str, span: Span) {
        text.lines().for_each(|line| self.line(0, &[line], span));
    }

    /// Leaves a blank line, unless there is one or nothing comes before.
    pub fn separate(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.line(0, &[], Span::NONE);
        }
    }

    pub fn append(&mut self, other: Listing) {
        self.text += &other.text;
        self.line_spans.extend(other.line_spans);
    }

    pub fn function(&mut self, head: &str, body: &Body, span: Span) -> Result<(), Diagnostic> {
        self.separate();
        self.add(&format!("{head} {{"), span);
        body.statements.iter().try_for_each(|statement| self.statement(statement, 1, 2))?;
        self.add("}", Span::NONE);
        Ok(())
    }

    fn line(&mut self, indent: usize, pieces: &[&str], span: Span) {
        self.text.extend(std::iter::repeat_n("  ", indent).chain(pieces.iter().copied()).chain(["\n"]));
        self.line_spans.push(span);
    }

    fn statement(&mut self, statement: &Statement, indent: usize, depth: usize) -> Result<(), Diagnostic> {
        for (position, Clause { head, body }) in statement.clauses.iter().enumerate() {
            let Some(body) = body else {
                self.line(indent, &[head, ";"], statement.span);
                return Ok(());
            };
            let inner = depth + position + if head.starts_with("switch ") { 1 } else { 2 };
            if inner > MAX_DEPTH {
                return Err(Diagnostic::error(statement.span, "blocks nest more deeply here than WGSL allows")
                    .with_hint("nest fewer blocks around barriers and sub-group functions"));
            }
            self.line(indent, &[if position == 0 { "" } else { "} " }, head, " {"], statement.span);
            body.iter().try_for_each(|statement| self.statement(statement, indent + 1, inner))?;
        }
        self.line(indent, &["}"], Span::NONE);
        Ok(())
    }
}
