//! Integers as formulas. `row * n + col` is a sum of terms, and a term is a constant times some *atoms*: the kernel's
//! scalars, the ids of a work-item, the passes of a loop, and whatever else does not multiply out.

use clscope_base::sort::{sort, sort_by_key};
use rustc_hash::FxHashMap;

use crate::compiler::ir::WorkItemQuery;

/// Past these a value is no address that anyone wrote, but a hash or the like.
const MAX_TERMS: usize = 24;
const MAX_DEGREE: usize = 8;
const MAX_ATOM_SIZE: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AtomId(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub factor: i64,
    /// Sorted. An atom that is squared stands twice.
    pub atoms: Vec<AtomId>,
}

/// A sum of terms, sorted by their atoms, so that equal formulas compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Formula {
    pub terms: Vec<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Divide,
    Remainder,
    Min,
    Max,
    And,
    /// `or` and `xor`.
    Mix,
    /// 2 to the power of the first operand.
    PowerOfTwo,
    /// One operand or the other.
    Either,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// An index into the kernel's scalars.
    Scalar(usize),
    Query(WorkItemQuery, usize),
    /// How many times a loop has gone round.
    Pass(usize),
    /// An integer that was read from a column of a buffer.
    Loaded(usize),
    Apply(Operator, Formula, Formula),
    /// A variable that its loop changes by no fixed step, with its first value if that is a constant.
    Carried(Option<i64>),
    Unknown,
}

/// A set of small numbers. Those past its capacity are never members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Set([u64; 4]);

impl Set {
    pub const CAPACITY: usize = 256;

    pub fn of(member: usize) -> Self {
        Self(std::array::from_fn(|word| u64::from(member / 64 == word) << (member % 64)))
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn has(self, member: usize) -> bool {
        self.0.get(member / 64).is_some_and(|word| word >> (member % 64) & 1 == 1)
    }

    pub fn is_empty(self) -> bool {
        self.0 == [0; 4]
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..if self.is_empty() { 0 } else { Self::CAPACITY }).filter(move |&member| self.has(member))
    }
}

/// What a value depends on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origins {
    pub scalars: Set,
    pub columns: Set,
    pub loops: Set,
    /// A bit for each axis whose global id or group id it uses.
    pub axes: u8,
    /// A bit for each axis whose local id it uses.
    pub local_axes: u8,
    /// Whether it uses the size of the range or of a group.
    pub uses_range: bool,
    pub is_unknown: bool,
}

impl Origins {
    pub fn union(self, other: Self) -> Self {
        Self {
            scalars: self.scalars.union(other.scalars),
            columns: self.columns.union(other.columns),
            loops: self.loops.union(other.loops),
            axes: self.axes | other.axes,
            local_axes: self.local_axes | other.local_axes,
            uses_range: self.uses_range || other.uses_range,
            is_unknown: self.is_unknown || other.is_unknown,
        }
    }

    pub fn has_id(&self) -> bool {
        self.axes | self.local_axes != 0
    }

    /// Whether the value can differ within one launch.
    pub fn varies(&self) -> bool {
        self.has_id() || self.is_unknown || !self.loops.is_empty() || !self.columns.is_empty()
    }
}

impl Formula {
    pub fn constant(value: i64) -> Self {
        Self::sum(vec![Term { factor: value, atoms: Vec::new() }])
    }

    pub fn of(atom: AtomId) -> Self {
        Self { terms: vec![Term { factor: 1, atoms: vec![atom] }] }
    }

    fn sum(mut terms: Vec<Term>) -> Self {
        sort_by_key(&mut terms, |term| term.atoms.clone());
        terms.dedup_by(|next, kept| {
            let is_alike = next.atoms == kept.atoms;
            kept.factor = kept.factor.wrapping_add(if is_alike { next.factor } else { 0 });
            is_alike
        });
        terms.retain(|term| term.factor != 0);
        Self { terms }
    }

    /// `self + factor * other`
    pub fn plus(&self, factor: i64, other: &Self) -> Self {
        let scaled = other.terms.iter().map(|term| Term { factor: term.factor.wrapping_mul(factor), ..term.clone() });
        Self::sum(self.terms.iter().cloned().chain(scaled).collect())
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut terms = Vec::new();
        for (a, b) in self.terms.iter().flat_map(|a| other.terms.iter().map(move |b| (a, b))) {
            let mut atoms = [&a.atoms[..], &b.atoms[..]].concat();
            sort(&mut atoms);
            terms.push(Term { factor: a.factor.wrapping_mul(b.factor), atoms });
        }
        Self::sum(terms)
    }

    /// The quotient, if `divisor` divides every term.
    pub fn divided_exactly(&self, divisor: i64) -> Option<Self> {
        let divide = |term: &Term| {
            (term.factor.checked_rem(divisor)? == 0).then(|| Term { factor: term.factor / divisor, ..term.clone() })
        };
        Some(Self { terms: self.terms.iter().map(divide).collect::<Option<_>>()? })
    }

    pub fn constant_part(&self) -> i64 {
        self.terms.first().filter(|term| term.atoms.is_empty()).map_or(0, |term| term.factor)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.iter().all(|term| term.atoms.is_empty()).then(|| self.constant_part())
    }

    pub fn atoms(&self) -> impl Iterator<Item = AtomId> {
        self.terms.iter().flat_map(|term| term.atoms.iter().copied())
    }

    pub fn is_too_large(&self) -> bool {
        self.terms.len() > MAX_TERMS || self.terms.iter().any(|term| term.atoms.len() > MAX_DEGREE)
    }
}

struct Entry {
    atom: Atom,
    origins: Origins,
    /// The atoms within it when it is spelt out. This bounds the time and the depth of an evaluation.
    size: usize,
}

#[derive(Default)]
pub struct Atoms {
    entries: Vec<Entry>,
    ids: FxHashMap<Atom, AtomId>,
}

impl Atoms {
    pub fn get(&self, id: AtomId) -> &Atom {
        &self.entries[id.0 as usize].atom
    }

    pub fn find(&self, atom: &Atom) -> Option<AtomId> {
        self.ids.get(atom).copied()
    }

    pub fn origins(&self, id: AtomId) -> Origins {
        self.entries[id.0 as usize].origins
    }

    pub fn origins_of_term(&self, term: &Term) -> Origins {
        term.atoms.iter().fold(Origins::default(), |all, &id| all.union(self.origins(id)))
    }

    pub fn origins_of(&self, formula: &Formula) -> Origins {
        formula.atoms().fold(Origins::default(), |all, id| all.union(self.origins(id)))
    }

    /// An atom that equals no other.
    pub fn fresh(&mut self, atom: Atom, origins: Origins) -> Formula {
        self.entries.push(Entry { atom, origins, size: 1 });
        Formula::of(AtomId(self.entries.len() as u32 - 1))
    }

    pub fn unknown(&mut self, origins: Origins) -> Formula {
        self.fresh(Atom::Unknown, Origins { is_unknown: true, ..origins })
    }

    /// The one atom with this meaning.
    pub fn shared(&mut self, atom: Atom) -> Formula {
        if let Some(id) = self.find(&atom) {
            return Formula::of(id);
        }
        let (mut origins, mut size) = (Origins::default(), 1);
        match &atom {
            Atom::Scalar(index) => origins.scalars = Set::of(*index),
            Atom::Pass(index) => origins.loops = Set::of(*index),
            Atom::Query(WorkItemQuery::GlobalId | WorkItemQuery::GroupId, axis) => origins.axes = 1 << axis,
            Atom::Query(WorkItemQuery::LocalId | WorkItemQuery::LocalLinearId, axis) => origins.local_axes = 1 << axis,
            Atom::Query(..) => origins.uses_range = true,
            Atom::Apply(_, a, b) => {
                origins = self.origins_of(a).union(self.origins_of(b));
                size += a.atoms().chain(b.atoms()).map(|id| self.entries[id.0 as usize].size).sum::<usize>();
            }
            Atom::Loaded(_) | Atom::Carried(_) | Atom::Unknown => unreachable!("such an atom is `fresh`"),
        }
        if size > MAX_ATOM_SIZE {
            return self.unknown(origins);
        }
        let id = AtomId(self.entries.len() as u32);
        self.ids.insert(atom.clone(), id);
        self.entries.push(Entry { atom, origins, size });
        Formula::of(id)
    }

    /// `formula`, and the operands of the atoms within it at any depth.
    pub fn parts_of<'a>(&'a self, formula: &'a Formula) -> Vec<&'a Formula> {
        let (mut parts, mut next) = (vec![formula], 0);
        while let Some(&part) = parts.get(next) {
            for id in part.atoms() {
                if let Atom::Apply(_, a, b) = self.get(id) {
                    parts.extend([a, b]);
                }
            }
            next += 1;
        }
        parts
    }

    /// The scalars that a term multiplies its indices by.
    pub fn weights(&self, term: &Term) -> Set {
        self.split(term).1.into_iter().fold(Set::default(), |all, id| all.union(self.origins(id).scalars))
    }

    /// A term's atoms that vary within a launch, and those that do not. For `row * n` that is `[row]` and `[n]`.
    pub fn split(&self, term: &Term) -> (Vec<AtomId>, Vec<AtomId>) {
        term.atoms.iter().partition(|&&id| self.origins(id).varies())
    }
}
