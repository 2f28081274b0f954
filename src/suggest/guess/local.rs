//! Chooses the local size, which a kernel seldom states and often depends on.
//!
//! Macros are gone from the IR, but their values show. `group * 32 + lid` and `t * 32 + lid` both say that the ids
//! count to 32, and `tile[lid]` says that they count no further than `tile` is long. The search tries the candidates
//! in turn with the checker, which sees a group that is too small read what nobody wrote.

use super::values::{Values, largest};
use super::{Choice, Guess, Guesser, Role, padded};
use crate::compiler::ir::WorkItemQuery::{GlobalId, GroupId, LocalId, LocalLinearId, LocalSize};
use crate::suggest::survey::formula::{Atom, AtomId, Formula};
use crate::suggest::survey::{Access, Action, Root, is_local};

/// No GPU runs larger groups.
const MAX_GROUP: u64 = 1024;
/// The usual size of each axis, by how many axes are free to have one.
const USUAL: [[u64; 3]; 3] = [[64, 1, 1], [16, 16, 1], [4, 4, 4]];
/// A row of CUDA threads that do not work together. Shorter ones make a large launch wait for its blocks to start.
const USUAL_CUDA_ROW: [u64; 3] = [256, 1, 1];
/// The most for a kernel that suits itself to any size. Every device runs it.
const PORTABLE_GROUP: u64 = 256;

fn product(size: [u64; 3]) -> u64 {
    size.iter().product()
}

impl Guesser<'_> {
    fn stated_local_size(&self) -> Option<[u64; 3]> {
        let required = self.kernel.required_work_group_size.map(|size| size.map(u64::from));
        self.fixed.local.as_deref().map(padded).or(required)
    }

    /// A kernel with `__launch_bounds__` whose threads work together, in one row, is usually written for just that many.
    fn bounded_size(&self) -> Option<[u32; 3]> {
        let is_row = (1..3).all(|axis| !self.survey.asks(LocalId, axis) && !self.survey.asks(GlobalId, axis));
        let threads = self.kernel.cuda.as_ref()?.max_threads?;
        (is_row && self.survey.depends_on_groups()).then_some([threads, 1, 1])
    }

    pub fn fits_device(&self, size: [u64; 3]) -> bool {
        product(size) <= self.limits.work_items && size.iter().zip(self.limits.sides).all(|(&side, most)| side <= most)
    }

    /// The local sizes that are worth a try, the likeliest first.
    pub fn local_sizes(&self, choice: &Choice) -> Vec<[u64; 3]> {
        if let Some(stated) = self.stated_local_size() {
            return vec![stated];
        }
        let mut values = self.values(&Choice { local: [1; 3], ..choice.clone() });
        let counted: [_; 3] = std::array::from_fn(|axis| self.counted(&values, axis));
        let room: [_; 3] = std::array::from_fn(|axis| self.room(&mut values, axis));
        let hint = self.kernel.work_group_size_hint.or_else(|| self.bounded_size()).map(|size| size.map(u64::from));
        let exact: [_; 3] = std::array::from_fn(|axis| {
            let counted = counted[axis].filter(|&count| room[axis].is_none_or(|room| count <= room));
            // Only CUDA's hint comes from a launch, and so is sure.
            counted
                .filter(|_| hint.is_none() || self.kernel.cuda.is_none())
                .or(hint.map(|size| size[axis]))
                .filter(|_| axis < self.dimensions)
        });

        let varies = |axis: usize| axis < self.dimensions && self.may_have_width(axis);
        let usual = match (0..3).filter(|&axis| varies(axis)).count() {
            1 if self.kernel.cuda.is_some() && !self.survey.depends_on_groups() => USUAL_CUDA_ROW,
            axes => USUAL[axes.max(1) - 1],
        };
        let mut usual_sides = usual.into_iter();
        let mut size: [u64; 3] = std::array::from_fn(|axis| {
            let usual = if varies(axis) { usual_sides.next().unwrap_or(1) } else { 1 };
            let square = exact.into_iter().flatten().next().filter(|&side| varies(axis) && axis < 2 && side <= 32);
            exact[axis].or(room[axis].map(|room| 1 << room.ilog2())).or(square).unwrap_or(usual)
        });
        let is_loose = exact.map(|side| side.is_none());
        shrink(&mut size, is_loose, &mut |size| product(size) <= MAX_GROUP && self.fits_arrays(&mut values, size));

        let mut sizes = vec![size];
        // An array that is indexed by the local id may be just long enough for the largest group that anyone would use.
        let adapts = !self.survey.depends_on_groups() || (0..3).any(|axis| self.survey.asks(LocalSize, axis));
        let is_sized_by_host = self.kernel.cuda.as_ref().is_some_and(|cuda| cuda.has_dynamic_shared);
        if adapts || is_sized_by_host || room == [None; 3] {
            let mut portable = size;
            shrink(&mut portable, is_loose, &mut |size| product(size) <= PORTABLE_GROUP && self.fits_device(size));
            sizes.insert(0, portable);
        }
        if self.survey.depends_on_groups() {
            sizes.push(std::array::from_fn(|axis| room[axis].unwrap_or(size[axis])));
            sizes.extend(self.neighbours(size, &varies));
            // A reduction by warps may read a slot for each warp of a much larger group.
            let rows = [512, MAX_GROUP].map(|width| [width, 1, 1]).into_iter();
            sizes.extend(rows.filter(|&row| hint.is_none() && product(size) == size[0] && self.fits_device(row)));
        }
        let mut distinct = Vec::new();
        for (position, size) in sizes.into_iter().enumerate() {
            let is_sensible = position == 0 || (16..=MAX_GROUP).contains(&product(size));
            distinct.extend((is_sensible && !distinct.contains(&size)).then_some(size));
        }
        distinct
    }

    /// An axis along which the kernel counts on more work-items than `local` has, and their number.
    pub fn wider_tile(&self, choice: &Choice, local: [u64; 3]) -> Option<(usize, u64)> {
        let values = self.values(&Choice { local: [1; 3], ..choice.clone() });
        (0..self.dimensions)
            .find_map(|axis| Some((axis, self.counted(&values, axis).filter(|&count| count > local[axis])?)))
    }

    fn neighbours(&self, size: [u64; 3], varies: &dyn Fn(usize) -> bool) -> Vec<[u64; 3]> {
        let axes: Vec<usize> = (0..3).filter(|&axis| varies(axis)).collect();
        let scaled = |axes: &[usize], factor: f64| {
            std::array::from_fn(|axis| {
                (size[axis] as f64 * if axes.contains(&axis) { factor } else { 1.0 }).max(1.0) as u64
            })
        };
        let mut sizes = Vec::new();
        for factor in [0.5, 2.0, 0.25, 4.0] {
            sizes.push(scaled(&axes, factor));
            sizes.extend(axes.chunks(1).map(|axis| scaled(axis, factor)));
        }
        // All in a row, for a kernel that shares local memory along one axis only.
        sizes.extend(
            axes.iter().map(|&own| std::array::from_fn(|axis| if axis == own { size[own].max(64) } else { 1 })),
        );
        sizes
    }

    /// Whether neighbours along an axis can tell that they differ, in their group's memory too.
    fn may_have_width(&self, axis: usize) -> bool {
        let survey = self.survey;
        let shares =
            survey.accesses.iter().any(|it| self.is_in_group(it) && survey.origins(&it.offset).local_axes != 0);
        let by_lane = axis == 0
            && survey
                .queries
                .iter()
                .any(|(query, _)| !matches!(query, GlobalId | GroupId | LocalId) && survey.synchronizes);
        let is_linear = survey.asks(LocalLinearId, 0);
        let only_counts =
            axis == 0 && survey.queries.is_empty() && survey.accesses.iter().all(|it| it.action != Action::Write);
        survey.asks(LocalId, axis)
            || survey.asks(GlobalId, axis) && (is_linear || !shares)
            || by_lane
            || only_counts
            || axis == 0 && is_linear
    }

    pub(super) fn is_in_group(&self, access: &Access) -> bool {
        match access.root {
            Root::Argument(index) => is_local(&self.kernel.arguments[index]),
            Root::Array { is_local, .. } => is_local,
        }
    }

    /// Whether an `if` lets only some local ids make this access. A loop's condition does not count.
    fn is_for_some(&self, access: &Access, axes: u8) -> bool {
        let mut conditions = self.survey.conditions_of(&access.conditions).map(|it| self.survey.origins(it));
        conditions.any(|it| it.local_axes & axes != 0 && it.axes == 0 && it.loops.is_empty() && it.scalars.is_empty())
    }

    /// How far the local ids of an axis count, by the steps that other indices take beside them.
    fn counted(&self, values: &Values, axis: usize) -> Option<u64> {
        let survey = self.survey;
        let given_tile = (0..self.roles.len()).filter(|&index| self.roles[index] == Role::Tile(axis));
        if let Some(tile) = given_tile.filter_map(|index| self.fixed.scalars[index]).next() {
            return Some((tile as u64).clamp(1, MAX_GROUP));
        }
        let id = survey.atoms.find(&Atom::Query(LocalId, axis))?;
        let mut counts = Vec::new();
        for access in survey.accesses.iter().filter(|access| !self.is_for_some(access, 1 << axis)) {
            for part in survey.atoms.parts_of(&access.offset) {
                let is_row = self.is_in_group(access) && std::ptr::eq(part, &access.offset);
                counts.extend(self.steps_beside(values, part, id, axis, is_row));
            }
        }
        // A tree reduction reads `sums[lid + half]`, and starts at half the group.
        for access in
            survey.accesses.iter().filter(|access| self.is_in_group(access) && access.offset.atoms().any(|it| it == id))
        {
            let halves = access
                .offset
                .atoms()
                .filter_map(|it| if let Atom::Carried(first) = survey.atoms.get(it) { *first } else { None });
            counts.extend(halves.filter(|&half| half >= 8).map(|half| 2 * half as u64));
        }
        counts.into_iter().filter(|&count| count <= MAX_GROUP).min()
    }

    /// With `is_row`, the formula indexes local memory, whose rows may be padded.
    fn steps_beside(&self, values: &Values, formula: &Formula, id: AtomId, axis: usize, is_row: bool) -> Vec<u64> {
        let atoms = &self.survey.atoms;
        let terms: Vec<_> = formula.terms.iter().map(|term| (term.factor.unsigned_abs(), atoms.split(term))).collect();
        let Some((factor, (_, weight))) = terms.iter().find(|(_, (varying, _))| *varying == [id]) else {
            return Vec::new();
        };
        let is_own_size = |&id: &AtomId| *atoms.get(id) == Atom::Query(LocalSize, axis);
        if formula.atoms().any(|id| is_own_size(&id)) {
            return Vec::new();
        }
        let count = |(step, (varying, own)): &(u64, (Vec<AtomId>, Vec<AtomId>))| {
            let ([other], count) =
                (varying[..].try_into().ok().filter(|_| own == weight && step % factor == 0)?, step / factor);
            match *atoms.get(other) {
                Atom::Query(GroupId, own) if own == axis && count >= 2 => Some(count),
                // The passes of a loop over a window step through rows, which are as wide as the group and its halo.
                Atom::Pass(index) if count >= 4 && !is_row && !self.slides[index] => Some(count),
                Atom::Pass(index) if count >= 2 && is_row && axis > 0 && values.passes[index].is_finite() => {
                    Some(count)
                }
                Atom::Query(LocalId, _) | Atom::Pass(_)
                    if count >= 4 && !self.has_arrays() && count.is_power_of_two() =>
                {
                    Some(count)
                }
                Atom::Query(LocalId, _) if count >= 4 && !is_row => Some(count),
                _ => None,
            }
        };
        terms.iter().filter_map(count).collect()
    }

    fn array_accesses(&self) -> impl Iterator<Item = (&Access, f64)> {
        self.survey.accesses.iter().filter_map(|access| match access.root {
            Root::Array { bytes, is_local: true } => Some((access, f64::from(bytes))),
            _ => None,
        })
    }

    /// Where the accesses to the local arrays of this size end, as far as their formulas tell.
    pub fn array_end(&self, choice: &Choice, bytes: u64) -> u64 {
        let values = self.values(choice);
        let accesses = self.array_accesses().filter(|&(_, own)| own == bytes as f64);
        let ends = accesses.map(|(access, _)| values.range(&access.offset).high + f64::from(access.bytes));
        ends.filter(|end| end.is_finite()).fold(0.0, f64::max) as u64
    }

    fn has_arrays(&self) -> bool {
        self.array_accesses().next().is_some()
    }

    /// Whether the accesses that every work-item of such a group makes stay within the local arrays, and their rows.
    fn fits_arrays(&self, values: &mut Values, size: [u64; 3]) -> bool {
        let survey = self.survey;
        values.local = size.map(|side| side as f64);
        for (index, role) in self.roles.iter().enumerate() {
            if let (Role::Tile(axis), None) = (role, self.fixed.scalars[index]) {
                values.scalars[index] = values.local[*axis];
            }
        }
        values.count_passes();
        self.array_accesses().all(|(access, bytes)| {
            let origins = survey.origins(&access.offset);
            let mut conditions = survey.conditions_of(&access.conditions).map(|it| survey.origins(it));
            if origins.local_axes == 0
                || origins.axes != 0
                || conditions.any(|it| it.local_axes & origins.local_axes != 0 && it.axes == 0)
            {
                return true;
            }
            let end = values.range(&access.offset).high + f64::from(access.bytes);
            let ids: Vec<_> = (0..3).filter_map(|axis| survey.atoms.find(&Atom::Query(LocalId, axis))).collect();
            let fits_row = |&id: &AtomId| {
                let weight = values.weight(&access.offset, id).abs();
                let rows = values.indices(access).into_iter().map(|other| values.weight(&access.offset, other).abs());
                weight == 0.0 || rows.filter(|&row| row >= 4.0 * weight).all(|row| values.reach(access, id) <= row)
            };
            (!end.is_finite() || end <= bytes) && ids.iter().all(fits_row)
        })
    }

    /// The most work-items along an axis that the local arrays have room for, if they set a limit.
    fn room(&self, values: &mut Values, axis: usize) -> Option<u64> {
        let along = |side| std::array::from_fn(|own| if own == axis { side } else { 1 });
        let room = largest(4 * MAX_GROUP + 1, &mut |side| self.fits_arrays(values, along(side)));
        (1..=4 * MAX_GROUP).contains(&room).then_some(room)
    }

    /// The local size of `choice`, made to divide the range where the range cannot be rounded up.
    pub(super) fn dividing_local_size(&self, choice: &Choice) -> [u64; 3] {
        let mut size = choice.local;
        if self.stated_local_size().is_some()
            || self.survey.depends_on_groups() && !choice.divides && !self.adapts_freely()
        {
            return size;
        }
        let values = self.values(choice);
        let mut room = product(size).max(PORTABLE_GROUP.min(self.limits.work_items));
        for axis in 0..self.dimensions {
            let given = self.fixed.global.as_ref().map(|global| global[axis]);
            let may_round = !choice.divides && self.guard(&values, axis).is_some();
            let items = given.or((!may_round).then(|| values.items[axis].ceil() as u64));
            if let Some(items) = items.filter(|items| !items.is_multiple_of(size[axis]) || size[axis] > room) {
                let is_allowed = |side: &u64| {
                    items.is_multiple_of(*side)
                        && (!self.survey.synchronizes || side.is_power_of_two() && *side <= size[axis])
                };
                let later: u64 = size[axis + 1..].iter().product();
                let most = (room / later).max(1).min(self.limits.sides[axis]);
                let wider = || (most..=room.min(self.limits.sides[axis])).find(is_allowed).filter(|&side| side > 1);
                size[axis] = (2..=most).rev().find(is_allowed).or_else(wider).unwrap_or(1);
            }
            room = (room / size[axis]).max(1);
        }
        size
    }

    /// Whether the groups are smaller than they would be, only so that they divide the range.
    pub fn has_shrunk_groups(&self, choice: &Choice, guess: &Guess) -> bool {
        product(guess.local) < product(choice.local)
    }

    /// Whether the kernel asks for its local size, and has no array that could fix it.
    fn adapts_freely(&self) -> bool {
        !self.has_arrays() && (0..3).any(|axis| self.survey.asks(LocalSize, axis))
    }
}

/// Halves the longest of the loose axes until the size is `acceptable`, if it ever is.
fn shrink(size: &mut [u64; 3], is_loose: [bool; 3], acceptable: &mut dyn FnMut([u64; 3]) -> bool) {
    let mut smaller = *size;
    while !acceptable(smaller) {
        let Some(axis) = (0..3).filter(|&axis| is_loose[axis] && smaller[axis] > 1).max_by_key(|&axis| smaller[axis])
        else {
            return;
        };
        smaller[axis] /= 2;
    }
    *size = smaller;
}
