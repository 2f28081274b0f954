//! Interned spellings. Symbols are numbered densely, so a table about names is a `Vec`.

use std::hash::Hasher;

use rustc_hash::FxHasher;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    /// The empty spelling, which tokens with no text of their own carry.
    pub const EMPTY: Symbol = Symbol(0);

    /// Less than [`Symbols::count`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// All spellings share one buffer, because an allocation for each would dominate the time to lex a header.
#[derive(Clone, Debug)]
pub struct Symbols {
    text: String,
    /// Symbol `i` is `text[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
    /// Hashes and their symbols, by open addressing. At most half are in use, and a free one holds `Symbol::EMPTY`.
    slots: Vec<(u32, Symbol)>,
}

impl Default for Symbols {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0, 0], slots: vec![(0, Symbol::EMPTY); 1024] }
    }
}

impl Symbols {
    pub fn intern(&mut self, spelling: &str) -> Symbol {
        let hash = hash(spelling);
        let slot = self.slot(hash, spelling);
        let (_, known) = self.slots.as_slice()[slot];
        if known != Symbol::EMPTY || spelling.is_empty() {
            return known;
        }
        let symbol = Symbol(self.count() as u32);
        self.text.push_str(spelling);
        self.bounds.push(self.text.len() as u32);
        self.slots[slot] = (hash, symbol);
        if self.count() * 2 > self.slots.len() {
            self.grow();
        }
        symbol
    }

    /// The symbol of a spelling, if the program has used it.
    pub fn find(&self, spelling: &str) -> Option<Symbol> {
        let (_, symbol) = self.slots[self.slot(hash(spelling), spelling)];
        (symbol != Symbol::EMPTY).then_some(symbol)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.text[self.range(symbol)]
    }

    pub fn all(&self) -> impl Iterator<Item = Symbol> + use<> {
        (1..self.count() as u32).map(Symbol)
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline(always)]
    fn range(&self, symbol: Symbol) -> std::ops::Range<usize> {
        let bounds = self.bounds.as_slice();
        bounds[symbol.index()] as usize..bounds[symbol.index() + 1] as usize
    }

    /// The slot that holds `spelling`, or the free one where it belongs.
    #[inline(always)]
    fn slot(&self, hash: u32, spelling: &str) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = hash as usize & mask;
        loop {
            let (own_hash, symbol) = self.slots.as_slice()[slot];
            if symbol == Symbol::EMPTY
                || (own_hash == hash && self.text.as_bytes()[self.range(symbol)] == *spelling.as_bytes())
            {
                return slot;
            }
            slot = (slot + 1) & mask;
        }
    }

    fn grow(&mut self) {
        let mut slots = vec![(0, Symbol::EMPTY); self.slots.len() * 2];
        let mask = slots.len() - 1;
        for &(hash, symbol) in self.slots.iter().filter(|(_, symbol)| *symbol != Symbol::EMPTY) {
            let mut slot = hash as usize & mask;
            while slots[slot].1 != Symbol::EMPTY {
                slot = (slot + 1) & mask;
            }
            slots[slot] = (hash, symbol);
        }
        self.slots = slots;
    }
}

#[inline(always)]
fn hash(spelling: &str) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(spelling.as_bytes());
    hasher.finish() as u32
}
