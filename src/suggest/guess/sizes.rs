//! Derives the scalars and the range from a [`Choice`].
//!
//! All sizes start equal, since a square problem is right whichever way the kernel reads its matrices. An axis then
//! has as many work-items as its guard lets through; with no guard, as many as fit in a row; with no row, a usual
//! number. Strides come last, each just long enough for the indices below it.

use clscope_base::sort::sort_by_key;

use super::names::Name;
use super::values::Values;
use super::{Choice, Guesser, Role};
use crate::compiler::ir::WorkItemQuery;
use crate::suggest::survey::formula::{Atom, AtomId, Operator, Set, Term};
use crate::suggest::survey::scalars::Place;
use crate::suggest::survey::{Access, Action, Root, is_image, is_local};

/// The usual size, by how many sizes multiply in an address. Each gives some thousands of elements.
const SIDES: [f64; 5] = [1024.0, 64.0, 16.0, 8.0, 4.0];
/// For one dimension with a loop over all of it, as in an n-body sum.
const QUADRATIC_SIDE: f64 = 256.0;
/// Turns 1,024 into 1,000, so that some work-items lie past the end.
const RAGGED: f64 = 125.0 / 128.0;
/// A constant row that is shorter than this is more likely an element's parts, and a longer one a way to number groups.
const CONSTANT_ROWS: std::ops::RangeInclusive<f64> = 16.0..=4096.0;
const SPARE_DEPTH: f64 = 4.0;
const MAX_SQUARE: f64 = 1024.0;
const LEAST_ITEMS: f64 = 64.0;

impl<'a> Guesser<'a> {
    pub(super) fn values(&self, choice: &Choice) -> Values<'_> {
        self.derive(choice, true)
    }

    /// Without `obeys_global`, the range is what the scalars call for, even if the user has given another.
    pub(super) fn derive(&self, choice: &Choice, obeys_global: bool) -> Values<'_> {
        let survey = self.survey;
        let mut values = Values {
            survey,
            off_by_one: &self.off_by_one,
            scalars: Vec::new(),
            local: choice.local.map(|size| size as f64),
            items: [1.0; 3],
            passes: vec![f64::INFINITY; survey.loops.len()],
            columns: vec![f64::INFINITY; survey.columns.len()],
            sub_group_size: self.limits.sub_group_size as f64,
        };
        values.scalars = (0..self.roles.len()).map(|index| self.scalar(index, choice, SIDES[1])).collect();
        let side = self.side(&values, choice);
        values.scalars = (0..self.roles.len()).map(|index| self.scalar(index, choice, side)).collect();

        let mut extents = [None::<(f64, bool)>; 3];
        let has_sizes = self.roles.iter().any(|role| matches!(role, Role::Size | Role::Stride | Role::Idle));
        for axis in 0..self.dimensions {
            let per_item = self.elements_per_item(&values, axis);
            let split = self.split_size(&values, axis);
            let least = if self.dimensions == 1 && split.is_none() { LEAST_ITEMS * per_item } else { 1.0 };
            // With rows of a constant length, as many rows make a square.
            let square = extents[0]
                .map(|(extent, _)| extent)
                .filter(|&extent| self.dimensions == 2 && !has_sizes && extent <= MAX_SQUARE);
            let free = choice.extents[axis].or(self.only_size(choice)).or(square).unwrap_or(side.max(least));
            let total = split.map_or(free, |(row, rows)| row * rows.unwrap_or(free));
            for index in self.open(choice, |role| role == Role::Total(axis)) {
                values.scalars[index] = total;
            }
            let (guard, row) = (self.guard(&values, axis), self.row(&values, choice, axis));
            let wanted = match guard {
                Some((items, is_shared)) => row.filter(|_| is_shared).map_or(items, |row| row.min(items)),
                None => row.filter(|_| split.is_none()).unwrap_or(total / per_item),
            };
            let wanted = if survey.ids_of(axis).next().is_some() { wanted } else { self.unused_axis(&values, axis) };
            let given = self.fixed.global.as_ref().filter(|_| obeys_global).map(|global| global[axis] as f64);
            values.items[axis] =
                given.map_or(wanted, |given| if guard.is_some() { wanted.min(given) } else { given }).max(1.0);
            extents[axis] = Some((values.items[axis] * per_item, guard.or(row.map(|row| (row, false))).is_none()));
        }
        for index in self.open(choice, |role| role == Role::Idle) {
            let named = self.axis_of(index).and_then(|axis| extents[axis].filter(|_| survey.splits.is_empty()));
            let last_free = extents.iter().flatten().rfind(|(_, is_free)| *is_free).copied();
            let is_image = matches!(survey.scalars[index].place, Place::ImageSize(_));
            let is_flat = self.dimensions == 1 && self.axis_of(index).is_none() && survey.splits.is_empty();
            let extent = if is_image { named.filter(|_| self.dimensions > 1) } else { named };
            let extent = extent
                .or(last_free.or(extents[0].filter(|_| is_flat)).filter(|_| !is_image && survey.splits.is_empty()));
            values.scalars[index] = extent.map_or(values.scalars[index], |(extent, _)| extent.round().max(1.0));
        }
        values.count_passes();
        self.set_strides(&mut values, choice);
        values.count_passes();
        values
    }

    /// The scalars with such a role whose value nobody has chosen.
    pub(super) fn open(&self, choice: &Choice, has_role: impl Fn(Role) -> bool) -> Vec<usize> {
        let is_open = |&index: &usize| self.chosen(index, choice).is_none() && has_role(self.roles[index]);
        (0..self.roles.len()).filter(is_open).collect()
    }

    fn chosen(&self, index: usize, choice: &Choice) -> Option<f64> {
        self.fixed.scalars[index].or(choice.scalars[index])
    }

    fn scalar(&self, index: usize, choice: &Choice, side: f64) -> f64 {
        self.chosen(index, choice).unwrap_or_else(|| match self.roles[index] {
            _ if self.is_spare_depth(index) => SPARE_DEPTH,
            Role::Size | Role::Total(_) | Role::Idle | Role::Stride => side,
            Role::Tile(axis) => choice.local[axis] as f64,
            Role::Offset => 0.0,
            Role::Switch => 1.0,
            Role::Margin => 2.0,
            Role::Window | Role::Number => 3.0,
            Role::Channels => 4.0,
            Role::Repetitions => 16.0,
            // Neither 0 nor 1, so that adding and multiplying both show, and unlike its neighbours, so that their
            // difference is not 0.
            Role::Float => Name::new(&self.survey.scalars[index].name).usual_float().unwrap_or_else(|| {
                let earlier = self.roles[..index].iter().filter(|&&role| role == Role::Float).count();
                [0.5, 0.75, 0.25, 1.25][earlier % 4]
            }),
        })
    }

    /// Whether it is the third side of an image, and the range has none.
    fn is_spare_depth(&self, index: usize) -> bool {
        self.survey.scalars[index].place == Place::ImageSize(2) && self.dimensions < 3
    }

    /// The axis that a scalar's name or lane points to.
    pub(super) fn axis_of(&self, index: usize) -> Option<usize> {
        let scalar = &self.survey.scalars[index];
        scalar
            .lane
            .filter(|&lane| lane < 3)
            .or_else(|| Name::new(&scalar.name).axis().filter(|_| scalar.place != Place::Length))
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

    fn buffer_accesses(&self) -> impl Iterator<Item = &'a Access> {
        let arguments = &self.kernel.arguments;
        self.survey.accesses.iter().filter(|access| {
            matches!(access.root, Root::Argument(index) if !is_image(&arguments[index]) && !is_local(&arguments[index]))
        })
    }

    fn count_sizes(&self, scalars: Set) -> usize {
        scalars.iter().filter(|&index| matches!(self.roles[index], Role::Size | Role::Stride)).count()
    }

    fn side(&self, values: &Values, choice: &Choice) -> f64 {
        let (survey, mut degree, mut loops_over_size) = (self.survey, self.dimensions, false);
        for scalar in &survey.scalars {
            degree = degree.max(if let Place::ImageSize(axis) = scalar.place { axis.min(1) + 1 } else { 1 });
        }
        for access in self.buffer_accesses() {
            for term in &access.offset.terms {
                let (varying, fixed) = survey.atoms.split(term);
                let sizes = fixed.iter().map(|&id| self.count_sizes(survey.atoms.origins(id).scalars).min(1));
                degree = degree.max(sizes.sum::<usize>() + varying.len().min(1));
            }
            for index in survey.origins(&access.offset).loops.iter() {
                let limits = || survey.conditions_of(&survey.loops[index]).map(|limit| survey.origins(limit));
                loops_over_size |= limits().any(|it| self.count_sizes(it.scalars) > 0 && !it.uses_range);
            }
        }
        for &split in &survey.splits {
            degree = degree.max(1 + self.count_sizes(survey.atoms.origins(split).scalars));
        }
        let usual = if degree == 1 && loops_over_size { QUADRATIC_SIDE } else { SIDES[degree.min(SIDES.len()) - 1] };
        let mut side = (usual * choice.scale).max(1.0).round();
        if survey.depends_on_groups() && degree <= self.dimensions.max(2) {
            // Whole tiles, since a kernel need not handle part of one.
            for axis in (0..self.dimensions).filter(|&axis| survey.ids_of(axis).next().is_some()) {
                let tile = (values.local[axis] * self.elements_per_item(values, axis)).round().max(1.0);
                side = (side / tile).ceil() * tile;
            }
        }
        if self.off_by_one.is_empty() { side } else { (side * RAGGED).floor().max(1.0) }
    }

    /// How many elements along an axis each work-item handles. With one group for each row, that is a fraction.
    fn elements_per_item(&self, values: &Values, axis: usize) -> f64 {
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
            (
                varying,
                sizes,
                term.factor.abs() as f64 * rest.iter().map(|&id| values.range_of(id).high).product::<f64>(),
            )
        };
        let (mut by_item, mut by_group) = (None::<f64>, None::<f64>);
        for access in self.buffer_accesses() {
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

    /// How many work-items pass the kernel's own test of an axis, and whether that test has other axes in it too.
    pub(super) fn guard(&self, values: &Values, axis: usize) -> Option<(f64, bool)> {
        let survey = self.survey;
        let (mut by_scalar, mut by_constant, mut is_always_guarded) = (None::<(f64, bool)>, None::<(f64, bool)>, true);
        let loosen = |most: &mut Option<(f64, bool)>, new: (f64, bool)| {
            *most = Some(most.filter(|it| it.0 >= new.0).unwrap_or(new))
        };
        for access in survey.accesses.iter().filter(|access| matches!(access.root, Root::Argument(_))) {
            let mut tightest: Option<(f64, usize)> = None;
            for &condition in &access.conditions {
                let formula = &survey.conditions[condition];
                if formula.terms.iter().any(|term| term.factor > 0 && survey.atoms.origins_of_term(term).varies()) {
                    continue;
                }
                for id in survey.ids_of(axis) {
                    let items = values.limit(condition, id).map(|count| self.items_for(values, id, count));
                    let is_about_range = formula
                        .terms
                        .iter()
                        .any(|term| term.factor > 0 && survey.atoms.origins_of_term(term).uses_range);
                    if let Some(items) =
                        items.filter(|&items| !is_about_range && tightest.is_none_or(|it| items < it.0))
                    {
                        tightest = Some((items, condition));
                    }
                }
            }
            match tightest.map(|(items, condition)| (items, survey.origins(&survey.conditions[condition]))) {
                Some((items, origins)) => {
                    let is_size = |index: usize| {
                        matches!(self.roles[index], Role::Size | Role::Total(_)) || self.fixed.scalars[index].is_some()
                    };
                    let most = if origins.scalars.iter().any(is_size) { &mut by_scalar } else { &mut by_constant };
                    loosen(most, (items, origins.axes != 1 << axis));
                }
                None => {
                    is_always_guarded &=
                        survey.origins(&access.offset).axes & 1 << axis == 0 && access.action == Action::Read
                }
            }
        }
        by_scalar.or(by_constant.filter(|(items, _)| is_always_guarded && *items <= (1 << 20) as f64))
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
                let fixed_scalars = atoms.origins_of_term(&Term { factor: 1, atoms: atoms.split(term).1 }).scalars;
                let step = match varying[..] {
                    [] => values.range(&crate::suggest::survey::formula::Formula { terms: vec![term.clone()] }).high,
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

    fn set_strides(&self, values: &mut Values, choice: &Choice) {
        let atoms = &self.survey.atoms;
        // Indices are ranked by their highest axis, and the passes of a loop stand above all axes.
        let rank = |term: &Term| {
            let origins = atoms.origins_of_term(term);
            (origins.axes | origins.local_axes).checked_ilog2().unwrap_or(3)
        };
        let uses = |index: usize| {
            let stride = atoms.find(&Atom::Scalar(index));
            let terms = self.survey.accesses.iter().flat_map(|it| it.offset.terms.iter().map(move |term| (it, term)));
            terms.filter(move |(_, term)| {
                stride.is_some_and(|id| term.atoms.contains(&id)) && atoms.origins_of_term(term).varies()
            })
        };
        let mut open = self.open(choice, |role| role == Role::Stride);
        sort_by_key(&mut open, |&index| uses(index).map(|(_, term)| rank(term)).min());
        for (position, &stride) in open.iter().enumerate() {
            let mut needed = None::<f64>;
            values.scalars[stride] = 1.0;
            for (access, own) in uses(stride) {
                let index = atoms.split(own).0[0];
                let is_below = |term: &&Term| {
                    let scalars = atoms.origins_of_term(&Term { factor: 1, atoms: atoms.split(term).1 }).scalars;
                    let origins = atoms.origins_of_term(term);
                    let is_later_axis = origins.has_id() && rank(term) > rank(own) && !scalars.is_empty();
                    let is_window = !origins.has_id() && origins.loops.iter().any(|index| self.slides[index]);
                    !open[position..].iter().any(|&other| scalars.has(other)) && !is_later_axis && !is_window
                };
                let below = access.offset.terms.iter().filter(is_below).flat_map(|term| atoms.split(term).0);
                let bytes = below.map(|id| values.reach(access, id)).fold(access.bytes.into(), f64::max);
                // A stride multiplies a tile's number with the tile's size, and must hold for a single row.
                let unit = uses(stride)
                    .filter(|(other, _)| std::ptr::eq(*other, access))
                    .map(|(_, term)| values.weight_in_term(term, atoms.split(term).0[0]).abs());
                let unit = unit.fold(values.weight_in_term(own, index).abs(), f64::min);
                needed = Some(needed.unwrap_or(1.0).max((bytes / unit).ceil())).filter(|it| it.is_finite()).or(needed);
            }
            values.scalars[stride] = needed.unwrap_or(values.items[0].ceil());
        }
    }
}
