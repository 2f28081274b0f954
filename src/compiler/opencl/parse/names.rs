//! What the parser must know of each name. C's grammar depends on it: `a * b;` is a declaration if `a` is a type.

use crate::opencl::dialect::Dialect;
use crate::opencl::predeclared::{Predeclared, predeclared_names};
use crate::preprocess::{Symbol, Symbols};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameKind {
    Type,
    Function,
    /// A variable or an enumerator.
    Value,
    /// Not declared, but used as a value. The parser does not guess that such a name is a type.
    UsedAsValue,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    kind: Option<NameKind>,
    is_tag: bool,
}

pub struct Names {
    /// By symbol.
    entries: Vec<Entry>,
    /// The entry that each declaration in the open scopes replaced, in order.
    replaced: Vec<(Symbol, Entry)>,
    /// By symbol: whether it has been used as a type without being one.
    unknown_types: Vec<bool>,
}

/// Marks where a scope began.
pub struct Scope(usize);

impl Names {
    pub fn new(symbols: &Symbols, dialect: &Dialect) -> Self {
        let mut entries = vec![Entry::default(); symbols.count()];
        for (symbol, meaning) in predeclared_names(symbols, dialect) {
            let is_value = matches!(meaning, Predeclared::Enumerator(_));
            entries[symbol.index()].kind = Some(if is_value { NameKind::Value } else { NameKind::Type });
        }
        Self { entries, replaced: Vec::new(), unknown_types: vec![false; symbols.count()] }
    }

    pub fn enter_scope(&self) -> Scope {
        Scope(self.replaced.len())
    }

    pub fn leave_scope(&mut self, Scope(start): Scope) {
        for &(symbol, entry) in self.replaced[start..].iter().rev() {
            self.entries[symbol.index()] = entry;
        }
        self.replaced.truncate(start);
    }

    /// `None` for a name that is not declared, which may be a built-in function.
    pub fn kind(&self, symbol: Symbol) -> Option<NameKind> {
        self.entries.as_slice()[symbol.index()].kind
    }

    pub fn declare(&mut self, symbol: Symbol, kind: NameKind) {
        self.edit(symbol).kind = Some(kind);
    }

    pub fn declare_tag(&mut self, symbol: Symbol) {
        self.edit(symbol).is_tag = true;
    }

    fn edit(&mut self, symbol: Symbol) -> &mut Entry {
        self.replaced.push((symbol, self.entries[symbol.index()]));
        &mut self.entries[symbol.index()]
    }

    /// Remembers a name that was used as a type and is none, so that a later `(name)` is read as a cast. A tag that
    /// only lacks its `struct` does not count.
    pub fn note_unknown_type(&mut self, symbol: Symbol) {
        self.unknown_types[symbol.index()] |= !self.entries[symbol.index()].is_tag;
    }

    pub fn is_unknown_type(&self, symbol: Symbol) -> bool {
        self.unknown_types[symbol.index()]
    }
}
