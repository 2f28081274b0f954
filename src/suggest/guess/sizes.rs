//! Derives the scalars from a [`Choice`].
//!
//! All sizes start equal, since a square problem is right whichever way the kernel reads its matrices. `axes` then
//! derives the range, and the sizes that only names point to follow it. `strides` come last.

use super::axes::Axis;
use super::names::Name;
use super::values::Values;
use super::{Choice, Guesser, Role};
use crate::suggest::survey::formula::Set;
use crate::suggest::survey::scalars::Place;
use crate::suggest::survey::{Access, Root, is_image, is_local};

/// The usual size, by how many sizes multiply in an address. Each gives some thousands of elements.
const SIDES: [f64; 5] = [1024.0, 64.0, 16.0, 8.0, 4.0];
/// For one dimension with a loop over all of it, as in an n-body sum.
const QUADRATIC_SIDE: f64 = 256.0;
/// Turns 1,024 into 1,000, so that some work-items lie past the end.
const RAGGED: f64 = 125.0 / 128.0;
/// The layers or the depth of an image that the range does not run through.
const SPARE_DEPTH: f64 = 4.0;
/// A size grows to whole tiles only as long as an array stays within this.
const MAX_TILED_ELEMENTS: f64 = 65536.0;

impl<'a> Guesser<'a> {
    pub(super) fn values(&self, choice: &Choice) -> Values<'_> {
        self.derive(choice, true)
    }

    /// A measure of one work-item's work: the passes of its two longest loops, as if one were inside the other.
    pub fn passes(&self, choice: &Choice) -> f64 {
        let known = self.values(choice).passes.into_iter().filter(|passes| passes.is_finite());
        let (most, second) = known.fold((1.0, 1.0), |(most, second), it| (it.max(most), it.min(most).max(second)));
        most * second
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

        let axes = self.set_range(&mut values, choice, side, obeys_global);
        for index in self.open(choice, |role| role == Role::Idle) {
            if let Some(axis) = self.axis_to_follow(index, &axes) {
                values.scalars[index] = axis.elements.round().max(1.0);
            }
        }
        values.count_passes();
        self.set_strides(&mut values, choice);
        values.count_passes();
        values
    }

    /// The axis that a size belongs to which the kernel never compares with anything.
    fn axis_to_follow(&self, index: usize, axes: &[Axis]) -> Option<Axis> {
        if !self.survey.splits.is_empty() {
            return None;
        }
        let named = self.axis_of(index).and_then(|axis| axes.get(axis));
        if let Place::ImageSize(_) = self.survey.scalars[index].place {
            return named.filter(|_| axes.len() > 1).copied();
        }
        let only = axes.first().filter(|_| axes.len() == 1 && self.axis_of(index).is_none());
        named.or(axes.iter().rfind(|axis| axis.is_free)).or(only).copied()
    }

    /// The size that a kernel takes and never uses, as a matrix product without a guard does its `M`. Gives it with the
    /// one axis that no guard, row or stride measures, and the elements along that.
    pub(super) fn outermost_size(&self, choice: &Choice) -> Option<(usize, usize, f64)> {
        let mut unused = (0..self.roles.len()).filter(|&index| {
            self.roles[index] == Role::Idle && matches!(self.survey.scalars[index].place, Place::Bytes(_))
        });
        let (Some(index), None) = (unused.next(), unused.next()) else { return None };
        // A `size` or `count` may be that of the whole, and `h` has an axis of its own.
        let is_matrix_side = self.survey.scalars[index].name.len() == 1 && self.axis_of(index).is_none();
        if self.dimensions != 2 || !is_matrix_side || !self.survey.splits.is_empty() {
            return None;
        }
        let (mut values, mut settled) = (self.values(choice), choice.clone());
        for stride in self.open(choice, |role| role == Role::Stride) {
            settled.scalars[stride] = Some(values.scalars[stride]);
        }
        let side = self.side(&values, choice);
        let axes = self.set_range(&mut values, &settled, side, true);
        let axis = axes.iter().position(|axis| axis.is_free).filter(|&axis| !axes[1 - axis].is_free)?;
        Some((index, axis, axes[axis].elements))
    }

    /// The scalars with such a role whose value nobody has chosen.
    pub(super) fn open(&self, choice: &Choice, has_role: impl Fn(Role) -> bool) -> Vec<usize> {
        let is_open = |&index: &usize| self.chosen(index, choice).is_none() && has_role(self.roles[index]);
        (0..self.roles.len()).filter(is_open).collect()
    }

    pub(super) fn chosen(&self, index: usize, choice: &Choice) -> Option<f64> {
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
                let earlier =
                    self.roles[index.saturating_sub(64)..index].iter().filter(|&&role| role == Role::Float).count();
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

    pub(super) fn buffer_accesses(&self) -> impl Iterator<Item = &'a Access> {
        let arguments = &self.kernel.arguments;
        self.survey.accesses.iter().filter(|access| {
            matches!(access.root, Root::Argument(index) if !is_image(&arguments[index]) && !is_local(&arguments[index]))
        })
    }

    pub(super) fn count_sizes(&self, scalars: Set) -> usize {
        scalars.iter().filter(|&index| matches!(self.roles[index], Role::Size | Role::Stride)).count()
    }

    /// The usual size for this kernel.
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
        if survey.depends_on_groups() {
            // Whole tiles, since a kernel need not handle part of one.
            for axis in (0..self.dimensions).filter(|&axis| survey.ids_of(axis).next().is_some()) {
                let tile = (values.local[axis] * self.elements_per_item(values, axis)).round().max(1.0);
                let whole = (side / tile).ceil() * tile;
                side = if whole.powi(degree as i32) <= MAX_TILED_ELEMENTS { whole } else { side };
            }
        }
        if self.off_by_one.is_empty() { side } else { (side * RAGGED).floor().max(1.0) }
    }
}
