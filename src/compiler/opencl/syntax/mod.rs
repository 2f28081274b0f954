//! The syntax tree: what the user wrote, before any name or type is resolved.
//!
//! A [`Node`] has a [`Kind`], a range of tokens and children in source order. Punctuation is not a node, but stays
//! within its parent's range. Nothing is rewritten: `a += b`, parentheses and `else if` all keep their shape.
//!
//! Any source has a tree. A syntax error is a [`Kind::Error`] node, which is always its parent's last child. The nodes
//! that were open at the error keep the children read so far, so `f(x, +)` still has its `f` and its `x`.
//!
//! All nodes are in one vector, so dropping even the deepest tree takes no recursion. A compilation reads its tree only
//! once, and so asks for long runs of statements as separate *parts*, each of which it frees when it has checked it.

mod builder;
mod kind;

use std::cell::Cell;
use std::rc::Rc;

pub(super) use self::builder::Builder;
pub use self::kind::{Kind, KnownAttribute, Specifier, StorageClass, TagKind};
use crate::diagnostic::Diagnostic;
use crate::preprocess::{Pragma, Preprocessed, Symbol, Token, TokenKind};
use crate::source::Span;

pub struct SyntaxTree<'a> {
    pub source: &'a Preprocessed,
    /// Those of `source`, which may have been taken out of it so that they can be freed first.
    tokens: &'a [Token],
    /// The children of a node are adjacent. The root is last.
    nodes: Vec<Node>,
    shared: Rc<Shared>,
}

/// What a tree shares with its parts.
#[derive(Default)]
struct Shared {
    /// The nodes of each part, until it is taken.
    parts: Vec<Cell<Vec<Node>>>,
    errors: Vec<SyntaxError>,
    /// Each change of the pragmas in force, with the index of the first token that it applies to.
    pragmas: Vec<(u32, Pragmas)>,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub kind: Kind,
    /// The index of its first token.
    start: u32,
    /// The index of the first token after it that is not a pragma.
    end: u32,
    first_child: u32,
    child_count: u32,
}

pub struct SyntaxError {
    pub diagnostic: Diagnostic,
    pub recovery: Recovery,
}

/// What the parser did after a syntax error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recovery {
    /// Carried on, as after a `;` that is missing at the end of a line.
    Continued,
    /// Skipped the rest of the statement, member or declaration, whose nodes are therefore incomplete.
    Skipped,
    /// Read no further.
    Stopped,
}

/// The state of the pragmas that apply to everything after them.
#[derive(Clone, Copy)]
pub struct Pragmas {
    /// `#pragma OPENCL FP_CONTRACT`.
    pub fp_contract: bool,
    /// The greatest alignment that `#pragma pack` allows a member.
    pub pack: Option<u8>,
}

impl Pragmas {
    pub const DEFAULT: Self = Self { fp_contract: true, pack: None };
}

/// An identifier, and where it stands.
#[derive(Clone, Copy)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

impl Name {
    pub fn of(token: &Token) -> Self {
        Self { symbol: token.text, span: token.span }
    }
}

impl<'a> SyntaxTree<'a> {
    /// The [`Kind::TranslationUnit`].
    pub fn root(&self) -> &Node {
        &self.nodes[self.nodes.len() - 1]
    }

    pub fn children(&self, node: &Node) -> &[Node] {
        &self.nodes.as_slice()[node.first_child as usize..(node.first_child + node.child_count) as usize]
    }

    /// A tree whose root is a block of the items that a [`Kind::Part`] stands for. Each part can be taken once.
    pub(super) fn take_part(&self, index: u16) -> Self {
        Self { nodes: self.shared.parts[usize::from(index)].take(), shared: self.shared.clone(), ..*self }
    }

    /// The error that is the last child of `node`, if there is one.
    pub fn error_in(&self, node: &Node) -> Option<&SyntaxError> {
        let Kind::Error(index) = self.children(node).last()?.kind else { return None };
        Some(&self.shared.errors[usize::from(index)])
    }

    /// Includes any pragmas within the node or just after it.
    pub fn tokens(&self, node: &Node) -> &'a [Token] {
        &self.tokens[node.start as usize..node.end as usize]
    }

    /// For a node with no tokens, this is the token that follows it.
    pub fn first_token(&self, node: &Node) -> &'a Token {
        &self.tokens[node.start as usize]
    }

    /// The token that follows a node. After a left operand, that is the operator.
    pub fn token_after(&self, node: &Node) -> &'a Token {
        &self.tokens[node.end as usize]
    }

    /// The span of a node's last token. For a node with no tokens, it is that of the token before.
    pub fn last_span(&self, node: &Node) -> Span {
        let last = self.tokens[..node.end as usize].iter().rfind(|token| !token.is_pragma());
        last.map_or(Span::NONE, |token| token.span)
    }

    pub fn span(&self, node: &Node) -> Span {
        self.first_token(node).span.to(self.last_span(node))
    }

    /// The pragmas that stand directly before a node, nearest first.
    pub fn pragmas_before(&self, node: &Node) -> impl Iterator<Item = Pragma> {
        let before = self.tokens[..node.start as usize].iter().rev();
        before.map_while(|token| if let TokenKind::Pragma(pragma) = token.kind { Some(pragma) } else { None })
    }

    /// The pragmas in force where a node ends.
    pub fn pragmas_at(&self, node: &Node) -> Pragmas {
        let all = &self.shared.pragmas;
        let changes = &all[..all.partition_point(|&(from, _)| from <= node.end)];
        changes.last().map_or(Pragmas::DEFAULT, |&(_, pragmas)| pragmas)
    }

    /// The nodes around the token at a source offset, from the root inwards. There are none between tokens.
    pub fn nodes_at(&self, offset: u32) -> Vec<&Node> {
        // The tokens of a macro's body span the whole invocation, so the shortest token is the argument, if any.
        let tokens = (0..).zip(self.tokens);
        let covering = tokens.filter(|(_, token)| (token.span.start..token.span.end).contains(&offset));
        let Some((index, _)) = covering.min_by_key(|(_, token)| token.span.end - token.span.start) else {
            return Vec::new();
        };
        let child_around = |node: &&Node| {
            let children = self.children(node);
            children.get(children.partition_point(|child| child.end <= index)).filter(|child| child.start <= index)
        };
        std::iter::successors(Some(self.root()), child_around).collect()
    }
}
