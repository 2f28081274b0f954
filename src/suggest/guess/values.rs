//! Puts numbers into formulas: the least and the most that each can be in one launch, and how far an index reaches.

use crate::compiler::ir::WorkItemQuery;
use crate::suggest::survey::formula::{Atom, AtomId, Formula, Operator, Term};
use crate::suggest::survey::{Access, Survey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

const ANY: Range = Range { low: f64::NEG_INFINITY, high: f64::INFINITY };

impl Range {
    fn exactly(value: f64) -> Self {
        Self { low: value, high: value }
    }

    fn below(count: f64) -> Self {
        Self { low: 0.0, high: (count.ceil() - 1.0).max(0.0) }
    }

    /// The range of `combine` at the four corners. 0 times infinity counts as 0.
    fn corners(self, other: Self, combine: fn(f64, f64) -> f64) -> Self {
        let pairs = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let values = pairs.map(|(a, b)| combine(a, b)).map(|value| if value.is_nan() { 0.0 } else { value });
        Self { low: values.into_iter().fold(ANY.high, f64::min), high: values.into_iter().fold(ANY.low, f64::max) }
    }
}

/// A value for everything that a formula can name.
#[derive(Clone)]
pub struct Values<'a> {
    pub survey: &'a Survey,
    /// The conditions to read as `<` although they say `<=`.
    pub off_by_one: &'a [usize],
    pub scalars: Vec<f64>,
    pub local: [f64; 3],
    /// The work-items that have something to do. The global size is this, rounded up.
    pub items: [f64; 3],
    /// By loop. A last pass that is only partly needed counts as a fraction.
    pub passes: Vec<f64>,
    /// By column, what its integers are below.
    pub columns: Vec<f64>,
    pub sub_group_size: f64,
}

impl Values<'_> {
    pub fn range(&self, formula: &Formula) -> Range {
        let terms = formula.terms.iter().map(|term| self.range_of_term(term));
        terms.fold(Range::exactly(0.0), |sum, term| Range { low: sum.low + term.low, high: sum.high + term.high })
    }

    pub fn range_of_term(&self, term: &Term) -> Range {
        self.product(term.factor as f64, term.atoms.iter().copied())
    }

    fn product(&self, factor: f64, atoms: impl Iterator<Item = AtomId>) -> Range {
        atoms.fold(Range::exactly(factor), |product, id| product.corners(self.range_of(id), |a, b| a * b))
    }

    pub fn range_of(&self, id: AtomId) -> Range {
        match *self.survey.atoms.get(id) {
            Atom::Scalar(index) => Range::exactly(self.scalars[index]),
            Atom::Query(query, axis) => self.answer(query, axis),
            Atom::Pass(index) => Range::below(self.passes[index]),
            Atom::Loaded(column) => Range::below(self.columns[column]),
            Atom::Apply(operator, ref a, ref b) => apply(operator, self.range(a), self.range(b)),
            Atom::Carried(_) | Atom::Unknown => ANY,
        }
    }

    fn answer(&self, query: WorkItemQuery, axis: usize) -> Range {
        use WorkItemQuery::*;
        let (local, group_size) = (self.local[axis], self.local.iter().product::<f64>());
        let groups = (self.items[axis] / local).ceil();
        match query {
            GlobalId => Range::below(self.items[axis]),
            LocalId => Range::below(local),
            GroupId => Range::below(groups),
            LocalLinearId => Range::below(group_size),
            GlobalSize => Range::exactly(groups * local),
            LocalSize => Range::exactly(local),
            GroupCount => Range::exactly(groups),
            SubGroupSize | MaxSubGroupSize => Range::exactly(self.sub_group_size),
            SubGroupCount => Range::exactly((group_size / self.sub_group_size).ceil()),
            _ => ANY,
        }
    }

    /// What a term multiplies `index` by, at most.
    pub fn weight_in_term(&self, term: &Term, index: AtomId) -> f64 {
        let others = term.atoms.iter().copied().filter(|&id| id != index);
        term.factor as f64 * self.product(1.0, others).high
    }

    /// What a formula multiplies `index` by.
    pub fn weight(&self, formula: &Formula, index: AtomId) -> f64 {
        let terms = formula.terms.iter().filter(|term| term.atoms.contains(&index));
        terms.map(|term| self.weight_in_term(term, index)).sum()
    }

    /// How many values a condition leaves `index`, if it bounds it. `4 * i < 10` leaves 2.5.
    pub fn limit(&self, condition: usize, index: AtomId) -> Option<f64> {
        let formula = &self.survey.conditions[condition];
        let weight = self.weight(formula, index);
        let others = formula.terms.iter().filter(|term| !term.atoms.contains(&index));
        let mut room: f64 = others.map(|term| self.range_of_term(term).high).sum();
        let (constant, origins) = (formula.constant_part(), self.survey.origins(formula));
        // `x < width - 1` spares the last column, which is still part of the picture.
        let spares_edge = constant < -1 && origins.axes != 0 && !origins.scalars.is_empty();
        if spares_edge || self.off_by_one.contains(&condition) {
            room -= (constant + 1) as f64;
        }
        Some((room + 1.0) / -weight).filter(|count| weight < 0.0 && count.is_finite()).map(|count| count.max(0.0))
    }

    pub fn least_limit(&self, conditions: &[usize], index: AtomId) -> f64 {
        conditions.iter().filter_map(|&condition| self.limit(condition, index)).fold(f64::INFINITY, f64::min)
    }

    pub fn count_passes(&mut self) {
        for (index, limits) in self.survey.loops.iter().enumerate() {
            let pass = self.survey.atoms.find(&Atom::Pass(index)).expect("every loop has its atom");
            self.passes[index] = self.least_limit(limits, pass);
        }
    }

    /// The bytes that `index` spans in an access, counting its last step whole: for `x[row * n + col]` and `row`, all
    /// of `x`. It is 0 if nothing bounds the index.
    pub fn reach(&self, access: &Access, index: AtomId) -> f64 {
        let count = match *self.survey.atoms.get(index) {
            Atom::Query(WorkItemQuery::GlobalId, axis) => self.items[axis],
            Atom::Query(WorkItemQuery::GroupId, axis) => self.items[axis] / self.local[axis],
            Atom::Pass(index) => self.passes[index],
            _ => self.range_of(index).high + 1.0,
        };
        let is_axis = matches!(self.survey.atoms.get(index), Atom::Query(WorkItemQuery::GlobalId, _));
        let count = if is_axis { count } else { count.min(self.least_limit(&access.conditions, index)) };
        Some(self.weight(&access.offset, index).abs() * count).filter(|reach| reach.is_finite()).unwrap_or(0.0)
    }

    /// The atoms of an address that vary, each once.
    pub fn indices(&self, access: &Access) -> Vec<AtomId> {
        let mut indices: Vec<AtomId> = Vec::new();
        for id in access.offset.atoms().filter(|&id| self.survey.atoms.origins(id).varies()) {
            indices.extend((!indices.contains(&id)).then_some(id));
        }
        indices
    }

    /// The bytes of the array that an argument's indices run over, without any halo or offset.
    pub fn body(&self, argument: usize) -> f64 {
        let reaches = |access| self.indices(access).into_iter().map(move |index| self.reach(access, index));
        self.survey.accesses_to(argument).flat_map(reaches).fold(0.0, f64::max).round()
    }

    /// Where the accesses to an argument end at the latest, as far as their formulas tell.
    pub fn end(&self, argument: usize) -> f64 {
        let ends = self.survey.accesses_to(argument).map(|it| self.range(&it.offset).high + f64::from(it.bytes));
        ends.filter(|end| end.is_finite()).fold(0.0, f64::max)
    }
}

fn apply(operator: Operator, a: Range, b: Range) -> Range {
    let from_zero = |high: f64| Range { low: 0.0, high };
    match operator {
        Operator::Divide if b.low > 0.0 => a.corners(b, |a, b| (a / b).trunc()),
        Operator::Remainder if a.low == a.high && b.low == b.high && b.low != 0.0 => Range::exactly(a.low % b.low),
        Operator::Remainder if b.low > 0.0 => {
            from_zero((b.high - 1.0).min(if a.low < 0.0 { ANY.high } else { a.high }))
        }
        Operator::Min => Range { low: a.low.min(b.low), high: a.high.min(b.high) },
        Operator::Max => Range { low: a.low.max(b.low), high: a.high.max(b.high) },
        Operator::Either => Range { low: a.low.min(b.low), high: a.high.max(b.high) },
        Operator::And if a.low >= 0.0 || b.low >= 0.0 => {
            from_zero([a, b].iter().filter(|it| it.low >= 0.0).map(|it| it.high).fold(ANY.high, f64::min))
        }
        Operator::Mix if a.low >= 0.0 && b.low >= 0.0 && a.high.max(b.high) < 1e15 => {
            from_zero((a.high.max(b.high) as u64 + 1).next_power_of_two() as f64 - 1.0)
        }
        Operator::PowerOfTwo if a.low >= 0.0 && a.high < 63.0 => {
            Range { low: (1_u64 << a.low as u32) as f64, high: (1_u64 << a.high as u32) as f64 }
        }
        _ => ANY,
    }
}

/// The largest whole number from 1 to `most` that passes `test`, which all smaller ones must pass too. 0 if none does.
pub fn largest(most: u64, test: &mut dyn FnMut(u64) -> bool) -> u64 {
    let (mut passed, mut failed) = (0, most + 1);
    while failed - passed > 1 {
        let middle = passed.midpoint(failed);
        *(if test(middle) { &mut passed } else { &mut failed }) = middle;
    }
    passed
}
