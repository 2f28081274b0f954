//! Makes the sizes follow the data and the range that the user has given.
//!
//! A *knob* is a size that is still open: a scalar, or the extent of an axis that no scalar bounds. To fit
//! `x[row * n + col]` to 479 rows of 641, we find the knob that moves `row`'s weight, and turn it until that is 641
//! elements. Then we find the one that moves `row`'s reach, and turn it until that is all of `x`. So the same steps
//! serve tiles, vectors, channels and pitches in bytes.

use clscope_base::sort::sort_by_key;

use super::names::Name;
use super::values::{Values, largest};
use super::{Choice, Extent, Guesser, Role};
use crate::suggest::survey::formula::AtomId;
use crate::suggest::survey::scalars::Place;
use crate::suggest::survey::{Access, Root, is_image, is_local};

/// The most channels of a pixel. A longer last axis is a dimension of its own.
const MAX_CHANNELS: u64 = 4;
/// Fitting takes time for each knob, and a real kernel has far fewer.
const MAX_KNOBS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Knob {
    Scalar(usize),
    Axis(usize),
}

type Measure<'m> = &'m dyn Fn(&Values) -> f64;

struct Fitter<'g, 'a> {
    guesser: &'g Guesser<'a>,
    choice: Choice,
    open: Vec<Knob>,
    /// The knobs that data has set, in order.
    turned: Vec<Knob>,
}

impl Guesser<'_> {
    pub(super) fn fit(&self, choice: &Choice) -> Choice {
        let scalars =
            self.open(choice, |role| matches!(role, Role::Size | Role::Window | Role::Margin | Role::Channels));
        let axes = (0..self.dimensions).filter(|&axis| choice.extents[axis].is_none());
        let open = scalars.into_iter().take(MAX_KNOBS).map(Knob::Scalar).chain(axes.map(Knob::Axis)).collect();
        let mut fitter = Fitter { guesser: self, choice: choice.clone(), open, turned: Vec::new() };

        let mut given: Vec<_> =
            (0..).zip(&self.fixed.extents).filter_map(|(index, it)| Some((index, it.as_ref()?))).collect();
        given.retain(|&(index, _)| {
            !is_local(&self.kernel.arguments[index]) && self.survey.parameter_blocks[index].is_none()
        });
        // A shape tells more than a length, and the largest data is the subject: a picture, and not its filter.
        sort_by_key(&mut given, |(_, extent)| (extent.shape.len() < 2, std::cmp::Reverse(extent.bytes)));
        fitter.follow_named_sizes();
        let outermost = self.outermost_size(choice);
        if let Some((size, axis)) = outermost.and_then(|(index, axis, _)| Some((self.fixed.scalars[index]?, axis))) {
            fitter.turn(Knob::Axis(axis), size);
        }
        for &(index, extent) in &given {
            if is_image(&self.kernel.arguments[index]) {
                fitter.follow_image(extent);
            } else {
                fitter.follow_buffer(index, extent);
            }
        }
        for (axis, &size) in self.fixed.global.iter().flatten().enumerate() {
            fitter.solve(&|values| values.items[axis], size as f64, &[]);
        }
        if let Some((_, extent)) = given.first() {
            fitter.follow_names(&extent.shape);
        }
        fitter.keep_within_arrays();
        if let Some((index, _, elements)) = self.outermost_size(&fitter.choice).filter(|_| !given.is_empty()) {
            fitter.choice.scalars[index].get_or_insert(elements.round().max(1.0));
        }
        fitter.choice
    }

    /// The first of several given matrices whose rows the kernel would misread, with the length that it takes them for.
    pub fn misread_matrix(&self, choice: &Choice) -> Option<(usize, f64)> {
        let extents = self.fixed.extents.iter().enumerate();
        let matrices = extents.filter_map(|(index, it)| Some((index, it.as_ref().filter(|it| it.shape.len() == 2)?)));
        matrices.clone().nth(1)?;
        let fitter = Fitter { guesser: self, choice: self.fit(choice), open: Vec::new(), turned: Vec::new() };
        let values = self.values(&fitter.choice);
        matrices.filter(|&(index, _)| !is_image(&self.kernel.arguments[index])).find_map(|(index, extent)| {
            let (access, levels) = fitter.deepest_access(index)?;
            let [slow, fast] = levels[..] else { return None };
            let cell = extent.bytes.saturating_sub(extent.start) as f64 / (extent.shape[0] * extent.shape[1]) as f64;
            let row = row_bytes(&values, access, slow, fast) / cell;
            // Where the tile's side is an argument, the step that is measured may be a whole tile of rows.
            let fits = [1].iter().chain(&choice.local).any(|&rows| row == rows as f64 * extent.shape[1] as f64);
            (row.is_finite() && !fits).then_some((index, row))
        })
    }
}

/// The sizes of a shape along x, y and z, without a pixel's channels.
fn sides(shape: &[u64]) -> Vec<u64> {
    let has_channels = shape.len() > 2 && shape[shape.len() - 1] <= MAX_CHANNELS;
    shape.iter().rev().skip(has_channels.into()).copied().collect()
}

impl<'g> Fitter<'g, '_> {
    fn measure_with(&self, settings: &[(Knob, f64)], measure: Measure) -> f64 {
        let mut choice = self.choice.clone();
        settings.iter().for_each(|&(knob, value)| set(&mut choice, knob, value));
        measure(&self.guesser.derive(&choice, false))
    }

    fn turn(&mut self, knob: Knob, value: f64) {
        set(&mut self.choice, knob, value);
        self.open.retain(|&other| other != knob);
        self.turned.push(knob);
    }

    /// Those of `knobs` that make `measure` grow.
    fn movers(&self, knobs: &[Knob], measure: Measure) -> Vec<Knob> {
        let moves =
            |&knob: &Knob| self.measure_with(&[(knob, 4096.0)], measure) > self.measure_with(&[(knob, 16.0)], measure);
        knobs.iter().copied().filter(moves).collect()
    }

    fn is_size(&self, knob: Knob) -> bool {
        !matches!(knob, Knob::Scalar(index) if self.guesser.roles[index] != Role::Size)
    }

    /// Turns the open knobs until `measure` is `target`, or as near below it as can be. `shape` helps to share a
    /// product out between several. Gives whether there was a knob to turn.
    fn solve(&mut self, measure: Measure, target: f64, shape: &[u64]) -> bool {
        let mut knobs = self.movers(&self.open, measure);
        if knobs.iter().any(|&knob| self.is_size(knob)) {
            knobs.retain(|&knob| self.is_size(knob));
        }
        let has_knobs = !knobs.is_empty();
        if knobs.len() > 1 {
            self.follow_names(shape);
            knobs.retain(|knob| self.open.contains(knob));
        }
        while let Some((&knob, others)) = knobs.split_first() {
            let value = if others.is_empty() {
                self.search(knob, measure, target)
            } else {
                // The divisor that is nearest to an equal share.
                let all_at = |value: f64| knobs.iter().map(|&knob| (knob, value)).collect::<Vec<_>>();
                let unit = self.measure_with(&all_at(64.0), measure) / 64_f64.powi(knobs.len() as i32);
                let count = (target / unit).round() as u64;
                let share =
                    largest(1 << 20, &mut |side| side.checked_pow(knobs.len() as u32).is_some_and(|it| it <= count));
                (1..=share).rev().find(|&side| count.is_multiple_of(side)).unwrap_or(1) as f64
            };
            self.turn(knob, value);
            knobs.remove(0);
        }
        has_knobs
    }

    fn search(&self, knob: Knob, measure: Measure, target: f64) -> f64 {
        let at = |value: f64| self.measure_with(&[(knob, value)], measure);
        let most =
            largest((target as u64).saturating_mul(16).min(i32::MAX as u64), &mut |it| at(it as f64) <= target + 1e-6);
        let most = most.max(1) as f64;
        // `n / 4` is the same for several `n`, and the one in proportion is meant.
        let proportional = (4096.0 * target / at(4096.0)).round();
        if proportional >= 1.0 && at(proportional) == at(most) { proportional } else { most }
    }

    /// Where the user has given `width` or `rows`, the axis of that name follows it.
    fn follow_named_sizes(&mut self) {
        let guesser = self.guesser;
        for (index, value) in guesser.fixed.scalars.iter().enumerate() {
            let is_idle =
                guesser.roles[index] == Role::Idle && matches!(guesser.survey.scalars[index].place, Place::Bytes(_));
            if let (Some(value), Some(axis), true) = (*value, guesser.axis_of(index), is_idle && guesser.dimensions > 1)
            {
                self.turn(Knob::Axis(axis), value);
            }
        }
    }

    /// Gives each size that is still open the side that its name points to.
    fn follow_names(&mut self, shape: &[u64]) {
        let (guesser, sides) = (self.guesser, sides(shape));
        if sides.len() < 2 {
            return;
        }
        for index in guesser.open(&self.choice, |role| matches!(role, Role::Size | Role::Idle | Role::Channels)) {
            let is_free_image = guesser.roles[index] == Role::Idle && guesser.dimensions > 1;
            let value = if Name::new(&guesser.survey.scalars[index].name).is_channels() {
                Some(if sides.len() < shape.len() { shape[shape.len() - 1] } else { 1 })
            } else {
                guesser.axis_of(index).and_then(|axis| sides.get(axis).copied()).filter(|_| !is_free_image)
            };
            if let Some(value) = value {
                self.turn(Knob::Scalar(index), value as f64);
            }
        }
    }

    /// Lowers each size that lets a loop run past an array whose length the source fixes.
    fn keep_within_arrays(&mut self) {
        let survey = self.guesser.survey;
        for access in &survey.accesses {
            let (Root::Array { bytes, .. }, origins) = (access.root, survey.origins(&access.offset)) else { continue };
            if origins.has_id() || origins.is_unknown || !origins.columns.is_empty() {
                continue;
            }
            let limits = origins.loops.iter().flat_map(|index| survey.conditions_of(&survey.loops[index]));
            let sizes = limits.fold(origins, |all, limit| all.union(survey.origins(limit))).scalars;
            let knobs: Vec<_> = sizes.iter().map(Knob::Scalar).filter(|knob| self.open.contains(knob)).collect();
            let end: Measure = &|values| values.range(&access.offset).high + f64::from(access.bytes);
            let is_guarded = survey.conditions_of(&access.conditions).any(|it| {
                survey.origins(it).scalars.is_empty() && it.atoms().any(|id| access.offset.atoms().any(|own| own == id))
            });
            if let ([knob], false) = (&knobs[..], is_guarded)
                && (f64::from(bytes) + 1.0..f64::INFINITY).contains(&self.measure_with(&[], end))
            {
                self.turn(*knob, self.search(*knob, end, bytes.into()));
            }
        }
    }

    fn follow_image(&mut self, extent: &Extent) {
        let sides = sides(&extent.shape);
        self.follow_names(&extent.shape);
        if self.guesser.dimensions == 1 && sides.len() > 1 && !self.guesser.survey.splits.is_empty() {
            self.solve(&|values| values.items[0], sides.iter().product::<u64>() as f64, &[]);
        }
        for (axis, &side) in sides.iter().enumerate().take(self.guesser.dimensions) {
            self.solve(&|values| values.items[axis], side as f64, &[]);
        }
    }

    /// The indices of an access that some size bounds, the slowest first. Of several with one weight it has the first.
    fn levels(&self, access: &Access) -> Vec<AtomId> {
        let guesser = self.guesser;
        let values = guesser.derive(&self.choice, false);
        let mut indices = values.indices(access);
        indices.retain(|&id| {
            let origins = guesser.survey.atoms.origins(id);
            let is_bounded_by_size = |index: usize| {
                let mut limits = guesser.survey.conditions_of(&guesser.survey.loops[index]);
                limits.any(|limit| !guesser.survey.origins(limit).scalars.is_empty())
            };
            let is_window = origins.loops.iter().any(|index| guesser.slides[index])
                && guesser.survey.origins(&access.offset).axes != 0;
            let is_level = origins.axes != 0
                || !origins.scalars.is_empty()
                || origins.loops.iter().any(is_bounded_by_size) && !is_window;
            is_level && origins.columns.is_empty() && values.reach(access, id) > 0.0
        });
        // A loop that strides by the whole range walks the same dimension as the id that it starts from.
        let strides_by_range = |&id: &AtomId| {
            let mut terms = access.offset.terms.iter().filter(|term| term.atoms.contains(&id));
            guesser.survey.atoms.origins(id).axes == 0
                && terms.any(|term| guesser.survey.atoms.origins_of_term(term).uses_range)
        };
        let has_id = |id: &AtomId| guesser.survey.atoms.origins(*id).axes != 0;
        let reaches_as_far = |id: AtomId, other: &AtomId| values.reach(access, *other) >= values.reach(access, id);
        let ids: Vec<_> = indices.iter().copied().filter(has_id).collect();
        indices.retain(|id| !strides_by_range(id) || !ids.iter().any(|other| reaches_as_far(*id, other)));
        sort_by_key(&mut indices, |&id| {
            std::cmp::Reverse((values.reach(access, id) as u64, values.weight(&access.offset, id).abs() as u64))
        });
        indices.dedup_by_key(|id| values.weight(&access.offset, *id).abs() as u64);
        indices
    }

    /// The first access to an argument that has the most levels.
    fn deepest_access(&self, argument: usize) -> Option<(&'g Access, Vec<AtomId>)> {
        let accesses = self.guesser.survey.accesses_to(argument).map(|access| (access, self.levels(access)));
        accesses.reduce(|best, next| if next.1.len() > best.1.len() { next } else { best })
    }

    fn follow_buffer(&mut self, argument: usize, extent: &Extent) {
        let Some((access, levels)) = self.deepest_access(argument) else { return };
        let Some(&slowest) = levels.first() else { return };
        let shape = &extent.shape;
        for channels in
            self.guesser.open(&self.choice, |role| role == Role::Channels).into_iter().filter(|_| shape.len() > 1)
        {
            let has_channels = sides(shape).len() < shape.len() || levels.len() == 1;
            self.turn(Knob::Scalar(channels), if has_channels { shape[shape.len() - 1] as f64 } else { 1.0 });
        }
        for level in (1..levels.len().min(shape.len())).rev() {
            let row = ((extent.bytes - extent.start.min(extent.bytes)) / shape[..level].iter().product::<u64>().max(1))
                as f64;
            self.solve(&|values| row_bytes(values, access, levels[level - 1], levels[level]), row, shape);
            self.solve(&|values| values.reach(access, levels[level]), row, shape);
        }
        let total = extent.bytes.saturating_sub(extent.start + self.choice.slack[argument]) as f64;
        let reach: Measure = &|values| values.reach(access, slowest);
        if !self.solve(reach, total, shape) && self.measure_with(&[], reach) > total {
            // Data that came first has set the size, and this buffer is shorter.
            if let Some(&knob) = self.movers(&self.turned, reach).last() {
                self.turn(knob, self.search(knob, reach, total));
            }
        }
    }
}

/// The bytes from one row to the next. `slow` may step over a whole tile of rows, so they are the least step of any
/// index that is slower than `fast`.
fn row_bytes(values: &Values, access: &Access, slow: AtomId, fast: AtomId) -> f64 {
    let atoms = &values.survey.atoms;
    let sizes = |index: AtomId| {
        let terms = access.offset.terms.iter().filter(|term| term.atoms.contains(&index));
        terms
            .flat_map(|term| atoms.split(term).1)
            .filter(|&id| !atoms.origins(id).scalars.is_empty())
            .collect::<Vec<_>>()
    };
    let is_alike = |&id: &AtomId| id == slow || sizes(id) == sizes(slow) && sizes(id) != sizes(fast);
    let weights = values.indices(access).into_iter().filter(is_alike).map(|id| values.weight(&access.offset, id).abs());
    weights.fold(f64::INFINITY, f64::min)
}

fn set(choice: &mut Choice, knob: Knob, value: f64) {
    match knob {
        Knob::Scalar(index) => choice.scalars[index] = Some(value),
        Knob::Axis(axis) => choice.extents[axis] = Some(value),
    }
}
