//! Derives the range. An axis has as many work-items as its guard lets through; with no guard, as many as fit in a row;
//! with no row, a usual number.

use super::values::Values;
use super::{Choice, Guesser, Role};
use crate::compiler::ir::WorkItemQuery;
use crate::suggest::survey::formula::{Atom, AtomId, Operator, Origins, Term};
use crate::suggest::survey::scalars::Place;
use crate::suggest::survey::{Access, Action, Root};

/// A constant row that is shorter than this is more likely an element's parts, and a longer one a way to number groups.
const CONSTANT_ROWS: std::ops::RangeInclusive<f64> = 16.0..=4096.0;
/// A larger constant in a guard is a safety limit, and not the size of the problem.
const MAX_CONSTANT_GUARD: f64 = (1 << 20) as f64;
/// The longest constant row that gets as many rows.
const MAX_SQUARE: f64 = 1024.0;
/// For a range of one dimension that nothing bounds.
const LEAST_ITEMS: f64 = 64.0;
/// For an axis that has a whole group for each element.
const USUAL_GROUPS: f64 = 64.0;
/// Far past any launch, and low enough that sums of sizes do not overflow.
const MAX_ITEMS: f64 = (1_u64 << 40) as f64;

#[derive(Clone, Copy)]
pub struct Axis {
    pub elements: f64,
    /// Whether nothing in the kernel bounds it.
    pub is_free: bool,
}

/// The kernel's own test of an axis.
#[derive(Clone, Copy)]
pub struct Guard {
    /// How many work-items pass.
    items: f64,
    origins: Origins,
}

impl Guesser<'_> {
    pub(super) fn set_range(&self, values: &mut Values, choice: &Choice, side: f64, obeys_global: bool) -> Vec<Axis> {
        let mut axes = Vec::<Axis>::new();
        let has_sizes = self.roles.iter().any(|role| matches!(role, Role::Size | Role::Stride | Role::Idle));
        for axis in 0..self.dimensions {
            let (per_item, split) = (self.elements_per_item(values, axis), self.split_size(values, axis));
            let least = if self.dimensions == 1 && split.is_none() { LEAST_ITEMS * per_item } else { 1.0 };
            let usual = if per_item < 1.0 { side.min(USUAL_GROUPS) } else { side };
            let square = axes.first().map(|first| first.elements);
            let square = square.filter(|&row| self.dimensions == 2 && !has_sizes && row <= MAX_SQUARE);
            let free = choice.extents[axis].or(self.only_size(choice)).or(square).unwrap_or(usual.max(least));
            let total = split.map_or(free, |(row, rows)| row * rows.unwrap_or(free));
            for index in self.open(choice, |role| role == Role::Total(axis)) {
                values.scalars[index] = total;
            }
            let (guard, row) = (self.guard(values, axis), self.row(values, choice, axis));
            let wanted = match guard {
                _ if self.survey.ids_of(axis).next().is_none() => self.unused_axis(values, axis),
                // `y * width + x < n` lets x run far past its row.
                Some(guard) => {
                    row.filter(|_| guard.origins.axes != 1 << axis).map_or(guard.items, |row| row.min(guard.items))
                }
                None => row.filter(|_| split.is_none()).unwrap_or(total / per_item),
            };
            let given = self.fixed.global.as_ref().filter(|_| obeys_global).map(|global| global[axis] as f64);
            let items = given.map_or(wanted, |given| if guard.is_some() { wanted.min(given) } else { given });
            values.items[axis] = if items >= 1.0 { items.min(MAX_ITEMS) } else { 1.0 };
            axes.push(Axis { elements: values.items[axis] * per_item, is_free: guard.is_none() && row.is_none() });
        }
        axes
    }

    /// The value of the kernel's one size, if it has just one and the user has given it.
    fn only_size(&self, choice: &Choice) -> Option<f64> {
        let is_size = |&index: &usize| {
            let is_argument = matches!(self.survey.scalars[index].place, Place::Bytes(_));
            is_argument && matches!(self.roles[index], Role::Size | Role::Idle)
        };
        match (0..self.roles.len()).filter(is_size).collect::<Vec<_>>()[..] {
            [only] if self.survey.splits.is_empty() && choice.extents == [None; 3] => self.fixed.scalars[only],
            _ => None,
        }
    }

    /// How many elements along an axis each work-item handles. With one group for each row, that is a fraction.
    pub(super) fn elements_per_item(&self, values: &Values, axis: usize) -> f64 {
        let atoms = &self.survey.atoms;
        let is_size = |&id: &AtomId| {
            let is_range =
                matches!(atoms.get(id), Atom::Query(WorkItemQuery::GlobalSize | WorkItemQuery::GroupCount, _));
            is_range || self.count_sizes(atoms.origins(id).scalars) > 0
        };
        // A term's sizes say which dimension of an array it moves along, and the rest how far.
        let parts = |term: &Term| {
            let (varying, fixed) = atoms.split(term);
            let (sizes, rest): (Vec<_>, Vec<_>) = fixed.into_iter().partition(is_size);
            let step: f64 = rest.iter().map(|&id| values.range_of(id).high).product();
            (varying, sizes, step * (term.factor as f64).abs())
        };
        let (mut by_item, mut by_group) = (None::<f64>, None::<f64>);
        let is_shared = |access: &&Access| matches!(access.root, Root::Argument(_)) && !self.is_in_group(access);
        for access in self.survey.accesses.iter().filter(is_shared) {
            let terms: Vec<_> = access.offset.terms.iter().map(parts).collect();
            for (varying, sizes, step) in &terms {
                let is_finer = |(own, other, _): &&(Vec<AtomId>, _, _)| {
                    other == sizes
                        && !(own.is_empty() && sizes.is_empty())
                        && own.iter().all(|&id| atoms.origins(id).columns.is_empty())
                };
                let unit = terms.iter().filter(is_finer).map(|(.., step)| *step).fold(*step, f64::min);
                match varying[..] {
                    [id] if *atoms.get(id) == Atom::Query(WorkItemQuery::GlobalId, axis) => {
                        by_item = Some(by_item.unwrap_or(1.0).max(if sizes.is_empty() { 1.0 } else { step / unit }));
                    }
                    [id] if *atoms.get(id) == Atom::Query(WorkItemQuery::GroupId, axis) => {
                        // A step past any tile is a constant row, as in `x[group * 4096 + lid]`.
                        let per_group =
                            Some(step / unit).filter(|&count| count <= 16.0 * values.local.iter().product::<f64>());
                        by_group = Some(by_group.unwrap_or(1.0).max(per_group.unwrap_or(1.0)));
                    }
                    _ => {}
                }
            }
        }
        let by_group = by_group.filter(|_| !self.survey.asks(WorkItemQuery::GlobalId, axis));
        by_group
            .map(|count| count / values.local[axis])
            .or(by_item)
            .filter(|count| count.is_finite() && *count > 0.0)
            .unwrap_or(1.0)
    }

    /// The work-items for which an id takes `count` values.
    fn items_for(&self, values: &Values, id: AtomId, count: f64) -> f64 {
        match *self.survey.atoms.get(id) {
            Atom::Query(WorkItemQuery::GroupId, axis) => count * values.local[axis],
            _ => count,
        }
    }

    /// The tightest test of an axis on the way to an access.
    fn guard_of(&self, values: &Values, access: &Access, axis: usize) -> Option<Guard> {
        let (survey, mut tightest) = (self.survey, None::<Guard>);
        for &condition in &access.conditions {
            let formula = &survey.conditions[condition];
            let bounds = formula.terms.iter().filter(|term| term.factor > 0).map(|it| survey.atoms.origins_of_term(it));
            let is_fixed = bounds.into_iter().all(|bound| !bound.varies() && !bound.uses_range);
            for id in survey.ids_of(axis).filter(|_| is_fixed) {
                let items = values.limit(condition, id).map(|count| self.items_for(values, id, count));
                if let Some(items) = items.filter(|&items| tightest.is_none_or(|guard| items < guard.items)) {
                    tightest = Some(Guard { items, origins: survey.origins(formula) });
                }
            }
        }
        tightest
    }

    /// The loosest test against a size. One against a constant counts only if nothing goes on without it.
    pub(super) fn guard(&self, values: &Values, axis: usize) -> Option<Guard> {
        let is_size = |index: usize| matches!(self.roles[index], Role::Size | Role::Total(_));
        let (mut by_size, mut by_constant) = (None::<Guard>, None::<Guard>);
        let (mut has_unguarded, mut has_unguarded_data, mut has_unguarded_write) = (false, false, false);
        for access in &self.survey.accesses {
            let Root::Argument(argument) = access.root else { continue };
            if let Some(guard) = self.guard_of(values, access, axis) {
                let loosest = if guard.origins.scalars.iter().any(is_size) { &mut by_size } else { &mut by_constant };
                *loosest = loosest.filter(|known| known.items >= guard.items).or(Some(guard));
            } else {
                let is_along = self.survey.origins(&access.offset).axes & 1 << axis != 0;
                has_unguarded |= is_along || access.action != Action::Read;
                has_unguarded_write |= is_along && access.action == Action::Write;
                has_unguarded_data |=
                    is_along && access.action == Action::Read && self.fixed.extents[argument].is_some();
            }
        }
        // In `i < k ? 0 : x[i]`, a `k` that the user gives beside `x` is no reason to stop early.
        let is_given = |guard: &Guard| guard.origins.scalars.iter().all(|index| self.fixed.scalars[index].is_some());
        let by_size = by_size.filter(|guard| !(has_unguarded_data && is_given(guard)));
        // A filter may test each neighbour that it reads, and still count on a work-item for just each of its results.
        let is_of_window = |guard: &Guard| guard.origins.loops.iter().any(|index| self.slides[index]);
        let by_size = by_size.filter(|guard| !(has_unguarded_write && is_of_window(guard)));
        by_size.or(by_constant.filter(|guard| !has_unguarded && guard.items <= MAX_CONSTANT_GUARD))
    }

    /// How many work-items fit along an axis before its index runs into the next row: `n`, for `col` in
    /// `row * n + col`.
    fn row(&self, values: &Values, choice: &Choice, axis: usize) -> Option<f64> {
        let atoms = &self.survey.atoms;
        let is_settled = |index: usize| match self.roles[index] {
            Role::Size => true,
            Role::Stride => self.chosen(index, choice).is_some(),
            _ => false,
        };
        let mut least: Option<f64> = None;
        for (access, id) in self.buffer_accesses().flat_map(|it| self.survey.ids_of(axis).map(move |id| (it, id))) {
            let Some(own) = access.offset.terms.iter().find(|term| term.atoms.contains(&id)) else { continue };
            let (weight, own) = (values.weight(&access.offset, id).abs(), atoms.origins_of_term(own));
            if own.scalars.iter().any(|index| self.roles[index] == Role::Stride && !is_settled(index)) {
                continue;
            }
            for term in &access.offset.terms {
                let (origins, (varying, _)) = (atoms.origins_of_term(term), atoms.split(term));
                let fixed_scalars = atoms.weights(term);
                let step = match varying[..] {
                    [] => values.range_of_term(term).high,
                    [index] => values.weight_in_term(term, index),
                    _ => continue,
                };
                let items = self.items_for(values, id, step.abs() / weight);
                let is_row = if fixed_scalars.iter().any(|index| !own.scalars.has(index)) {
                    fixed_scalars.iter().all(|index| is_settled(index) || own.scalars.has(index))
                        && step.abs() >= weight
                } else {
                    let is_across =
                        (origins.axes | origins.local_axes) & !(1 << axis) != 0 || !origins.loops.is_empty();
                    is_across && step.abs() >= 2.0 * weight && CONSTANT_ROWS.contains(&items)
                };
                if is_row && (origins.axes & 1 << axis == 0) && !origins.uses_range {
                    least = Some(least.map_or(items, |least| least.min(items)));
                }
            }
        }
        least
    }

    /// Where an id is split into coordinates, the elements in a step of the slowest one, and how many steps a guard
    /// allows it. For `i / width` that is `width`.
    fn split_size(&self, values: &Values, axis: usize) -> Option<(f64, Option<f64>)> {
        let survey = self.survey;
        let place = |split: AtomId| {
            let (mut place, mut next) = (1.0, Some(split));
            while let Some(Atom::Apply(_, dividend, divisor)) = next.map(|id| survey.atoms.get(id)) {
                place *= values.range(divisor).high;
                next = dividend.atoms().find(|&id| matches!(survey.atoms.get(id), Atom::Apply(Operator::Divide, ..)));
            }
            place
        };
        let is_quotient = |id| matches!(survey.atoms.get(id), Atom::Apply(Operator::Divide, ..));
        let splits = survey.splits.iter().copied().filter(|&id| survey.atoms.origins(id).axes == 1 << axis);
        let slowest =
            splits.filter(|&id| place(id).is_finite()).max_by_key(|&id| (place(id) as u64, is_quotient(id)))?;
        let limits = survey.accesses.iter().map(|access| values.least_limit(&access.conditions, slowest));
        let steps = limits.filter(|limit| limit.is_finite()).reduce(f64::max);
        Some((place(slowest).max(1.0), if is_quotient(slowest) { steps } else { Some(1.0) }))
    }

    /// More work-items along an axis that the kernel never asks about would only repeat the work, and race.
    fn unused_axis(&self, values: &Values, axis: usize) -> f64 {
        let has_no_id = !self
            .survey
            .queries
            .iter()
            .any(|(query, _)| matches!(query, WorkItemQuery::GlobalId | WorkItemQuery::GroupId));
        let is_harmless = self.buffer_accesses().all(|access| access.action != Action::Write);
        values.local[axis].max(if axis == 0 && has_no_id && is_harmless { LEAST_ITEMS } else { 1.0 })
    }
}
