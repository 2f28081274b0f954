//! Walks the syntax tree in source order, and applies the checker's rule for each construct. It only reads the tree.
//!
//! Syntax errors are reported when the walk reaches them, so they are in order with the checker's own. What was read
//! before one is still checked: `int a = missing + ;` declares `a` and reports `missing`. The walk then abandons the
//! statement, member or declaration, as the parser did.
//!
//! The walk recurses as deeply as the source nests, so `#[inline(never)]` keeps the recursive functions' frames small.

mod attribute;
mod declaration;
mod declarator;
mod expression;
mod primary;
mod specifier;
mod statement;
mod tag;

use super::Checker;
use crate::opencl::syntax::{Kind, Name, Node, Recovery, SyntaxTree};
use crate::source::Span;

/// The construct is incomplete, and the reason has been reported.
struct Abandoned;

type Checked<T = ()> = Result<T, Abandoned>;

struct Walker<'t, 'a> {
    tree: &'t SyntaxTree<'t>,
    check: &'t mut Checker<'a>,
}

pub fn translation_unit(tree: &SyntaxTree, check: &mut Checker) {
    Walker { tree, check }.statements(tree.root(), &mut Vec::new());
}

impl<'t, 'a> Walker<'t, 'a> {
    /// The children of a node, without its syntax error.
    fn parts(&self, node: &Node) -> &'t [Node] {
        match self.tree.children(node) {
            [parts @ .., Node { kind: Kind::Error(_), .. }] | parts => parts,
        }
    }

    /// A child that the node must have. If it is missing, reports the syntax error that is there instead.
    fn part(&mut self, node: &Node, index: usize) -> Checked<&'t Node> {
        match self.parts(node).get(index) {
            Some(part) => Ok(part),
            None => self.finish(node).and(Err(Abandoned)),
        }
    }

    /// Reports the node's own syntax error, if it has one. Call it after checking the node's parts.
    fn finish(&mut self, node: &Node) -> Checked {
        let Some(error) = self.tree.error_in(node) else { return Ok(()) };
        self.check.report_syntax_error(error);
        if error.recovery == Recovery::Continued { Ok(()) } else { Err(Abandoned) }
    }

    fn span(&self, node: &Node) -> Span {
        self.tree.span(node)
    }

    /// The span of a node's first token, such as its keyword.
    fn first_span(&self, node: &Node) -> Span {
        self.tree.first_token(node).span
    }

    /// From the start of `first` to the end of `last`.
    fn span_between(&self, first: &Node, last: &Node) -> Span {
        self.first_span(first).to(self.tree.last_span(last))
    }

    fn name(&self, node: &Node) -> Name {
        Name::of(self.tree.first_token(node))
    }

    /// The spelling of a node's first token.
    fn text(&self, node: &Node) -> &'a str {
        self.check.text(self.tree.first_token(node).text)
    }
}
