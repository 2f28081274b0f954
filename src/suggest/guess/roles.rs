//! What each scalar is for, from how addresses and conditions use it, and else from its name.

use super::names::Name;
use crate::compiler::ir::WorkItemQuery;
use crate::compiler::kernel::Argument;
use crate::suggest::survey::formula::{Atom, AtomId, Formula, Operator, Set};
use crate::suggest::survey::scalars::{Place, Scalar};
use crate::suggest::survey::{Access, Action, Root, Survey, is_image, is_local};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It bounds an id, or a loop over data: `i < n`.
    Size,
    /// It bounds an id that is split into coordinates: the `n` of `i < n` beside `i / width`.
    Total(usize),
    /// Only its name makes it a size. It follows the range.
    Idle,
    /// It only multiplies an index: `row * pitch`.
    Stride,
    /// It stands for the local size along an axis: `group * tile + lid`.
    Tile(usize),
    /// It bounds a loop that slides along the data: `x[i + k]` for `k < taps`.
    Window,
    /// A radius or a border.
    Margin,
    Channels,
    Offset,
    /// It bounds a loop that walks over no data.
    Repetitions,
    /// A switch, a shift, or a multiplier of a position. 1 lets it act without sending an index far.
    Switch,
    /// An integer that is only computed with.
    Number,
    Float,
}

/// The scalars that the IR shows in each use.
#[derive(Default)]
struct Evidence {
    sizes: Set,
    windows: Set,
    radii: Set,
    repetitions: Set,
    multipliers: Set,
    offsets: Set,
    in_addresses: Set,
    /// By axis.
    guards: [Set; 3],
    tiles: [Set; 3],
    bound_local_ids: Set,
}

pub fn assign(survey: &Survey, arguments: &[Argument]) -> Vec<Role> {
    let mut evidence = Evidence::default();
    evidence.read_addresses(survey, arguments);
    evidence.read_guards(survey);
    evidence.read_loops(survey);
    let split_axes = survey.splits.iter().fold(0, |axes, &id| axes | survey.atoms.origins(id).axes);
    let role = |(index, scalar): (usize, &Scalar)| {
        let role = evidence.role(index, scalar, survey);
        let is_total = |&axis: &usize| {
            let is_alone = evidence.guards[axis] == Set::of(index) && !survey.uses.divisors.scalars.has(index);
            role == Role::Size && split_axes == 1 << axis && is_alone
        };
        (0..3).find(is_total).map_or(role, Role::Total)
    };
    survey.scalars.iter().enumerate().map(role).collect()
}

/// The scalars that make a condition looser as they grow.
fn upper_bounds(survey: &Survey, condition: &Formula) -> Set {
    let terms = condition.terms.iter().filter(|term| term.factor > 0);
    let origins = terms.map(|term| survey.atoms.origins_of_term(term)).filter(|origins| !origins.varies());
    origins.fold(Set::default(), |all, origins| all.union(origins.scalars))
}

/// The atoms that vary, and that a condition keeps from growing.
fn bounded<'a>(survey: &'a Survey, condition: &'a Formula) -> impl Iterator<Item = AtomId> {
    condition.terms.iter().filter(|term| term.factor < 0).flat_map(|term| survey.atoms.split(term).0)
}

/// Whether some address adds the passes of this loop to an id, with one weight for both.
pub fn slides(survey: &Survey, index: usize) -> bool {
    let pass = survey.atoms.find(&Atom::Pass(index));
    let addresses = survey.accesses.iter().filter(|access| survey.origins(&access.offset).loops.has(index));
    let starts_at_id = survey.conditions_of(&survey.loops[index]).any(|limit| survey.origins(limit).has_id());
    !starts_at_id
        && addresses.flat_map(|access| survey.atoms.parts_of(&access.offset)).any(|part| {
            let terms: Vec<_> = part.terms.iter().map(|term| (term.factor.abs(), survey.atoms.split(term))).collect();
            let is_id = |atoms: &[AtomId]| matches!(atoms, [id] if survey.atoms.origins(*id).has_id());
            // A coordinate that has been through floats keeps only its origins.
            let is_mixed = |id| {
                let origins = survey.atoms.origins(id);
                *survey.atoms.get(id) == Atom::Unknown && origins.axes != 0 && origins.loops.has(index)
            };
            let passes = terms.iter().filter(|(_, (varying, _))| varying.first().copied() == pass);
            part.atoms().any(is_mixed)
                || passes.into_iter().any(|(factor, (_, weight))| {
                    terms.iter().any(|(other, (varying, own))| other == factor && own == weight && is_id(varying))
                })
        })
}

impl Evidence {
    fn read_addresses(&mut self, survey: &Survey, arguments: &[Argument]) {
        for access in &survey.accesses {
            let argument = if let Root::Argument(index) = access.root { Some(&arguments[index]) } else { None };
            let is_in_group = argument.map_or(matches!(access.root, Root::Array { is_local: true, .. }), is_local);
            self.in_addresses = self.in_addresses.union(survey.origins(&access.offset).scalars);
            for part in survey.atoms.parts_of(&access.offset) {
                self.read_tiles(survey, part, is_in_group);
                for term in &part.terms {
                    let (varying, scalars) = (survey.atoms.split(term).0, survey.atoms.weights(term));
                    if varying.is_empty() {
                        self.offsets = self.offsets.union(scalars);
                    } else if !argument.is_some_and(is_image) {
                        self.multipliers = self.multipliers.union(scalars);
                    }
                    // A row of `n / 4` vectors makes `n` a size, where a bare `n` might be any stride.
                    let is_derived = |id: &&AtomId| matches!(survey.atoms.get(**id), Atom::Apply(Operator::Divide, ..));
                    for &id in
                        term.atoms.iter().filter(is_derived).filter(|id| !varying.is_empty() && !varying.contains(id))
                    {
                        self.sizes = self.sizes.union(survey.atoms.origins(id).scalars);
                    }
                    varying.into_iter().for_each(|id| self.read_clamp(survey, id));
                }
            }
        }
    }

    /// `min(x, width - 1)`, `x % width` and `x / width` all make a size of `width`.
    fn read_clamp(&mut self, survey: &Survey, id: AtomId) {
        let Atom::Apply(operator, a, b) = survey.atoms.get(id) else { return };
        let bounds = match operator {
            Operator::Min | Operator::And => vec![a, b],
            Operator::Divide | Operator::Remainder => vec![b],
            _ => return,
        };
        for bound in bounds.into_iter().filter(|bound| !survey.origins(bound).varies()) {
            self.sizes = self.sizes.union(upper_bounds(survey, bound));
        }
    }

    /// Finds `group * tile + lid`, and in local memory `ly * tile + lx`.
    fn read_tiles(&mut self, survey: &Survey, formula: &Formula, is_in_group: bool) {
        let terms: Vec<_> = formula.terms.iter().map(|term| (term.factor, survey.atoms.split(term))).collect();
        let query = |atoms: &[AtomId]| match atoms {
            [id] => Some(survey.atoms.get(*id)),
            _ => None,
        };
        for (factor, (varying, weight)) in &terms {
            let axis = match query(varying) {
                Some(&Atom::Query(WorkItemQuery::GroupId, axis)) => axis,
                Some(Atom::Query(WorkItemQuery::LocalId, 1)) if is_in_group => 0,
                _ => continue,
            };
            for position in 0..weight.len() {
                let Atom::Scalar(tile) = *survey.atoms.get(weight[position]) else { continue };
                let rest = [&weight[..position], &weight[position + 1..]].concat();
                let local_id = Atom::Query(WorkItemQuery::LocalId, axis);
                if terms
                    .iter()
                    .any(|(other, (id, own))| other == factor && *own == rest && query(id) == Some(&local_id))
                {
                    self.tiles[axis] = self.tiles[axis].union(Set::of(tile));
                }
            }
        }
    }

    fn read_guards(&mut self, survey: &Survey) {
        for access in &survey.accesses {
            let address = survey.origins(&access.offset);
            for condition in survey.conditions_of(&access.conditions) {
                let bounds = upper_bounds(survey, condition);
                for id in bounded(survey, condition) {
                    let (atom, origins) = (survey.atoms.get(id), survey.atoms.origins(id));
                    match *atom {
                        Atom::Query(WorkItemQuery::GlobalId | WorkItemQuery::GroupId, axis) => {
                            self.guards[axis] = self.guards[axis].union(bounds);
                        }
                        Atom::Query(..) if survey.origins(condition).axes == 0 => {
                            self.bound_local_ids = self.bound_local_ids.union(bounds);
                        }
                        _ => {}
                    }
                    let is_index = origins.has_id()
                        || matches!(atom, Atom::Carried(_))
                        || origins.columns.iter().any(|column| address.columns.has(column));
                    self.sizes = self.sizes.union(if is_index { bounds } else { Set::default() });
                }
            }
        }
    }

    fn read_loops(&mut self, survey: &Survey) {
        let walking =
            survey.accesses.iter().fold(Set::default(), |all, it| all.union(survey.origins(&it.offset).loops));
        for (index, limits) in survey.loops.iter().enumerate() {
            let slides = walking.has(index) && slides(survey, index);
            for limit in survey.conditions_of(limits) {
                let bounds = upper_bounds(survey, limit);
                // A loop from -r to r makes 2r + 1 passes.
                let is_symmetric = limit.terms.iter().any(|term| term.factor == 2 && !term.atoms.is_empty());
                let set = match (walking.has(index), is_symmetric && limit.constant_part() >= 0, slides) {
                    (_, true, _) => &mut self.radii,
                    (false, ..) => &mut self.repetitions,
                    (.., true) => &mut self.windows,
                    _ => &mut self.sizes,
                };
                *set = set.union(bounds);
            }
        }
    }

    fn role(&self, index: usize, scalar: &Scalar, survey: &Survey) -> Role {
        let name = Name::new(&scalar.name);
        let is_guard = self.guards.iter().any(|guards| guards.has(index));
        let is_bound = [self.sizes, self.windows, self.radii, self.repetitions].iter().any(|set| set.has(index));
        let is_used = is_bound || self.in_addresses.has(index);
        let tile = self.tiles.iter().position(|tiles| tiles.has(index));
        match scalar.place {
            Place::Bytes(_) => {}
            _ if is_used => return Role::Size,
            _ => return Role::Idle,
        }
        // What the kernel counts up atomically starts at 0.
        let is_updated = |access: &Access| {
            matches!(access.action, Action::Atomic(_))
                && access.offset.as_constant().map(|at| Place::Bytes(at as u32)) == Some(scalar.place)
        };
        if survey.accesses_to(scalar.argument).any(is_updated) {
            return Role::Offset;
        }
        match tile.filter(|_| !is_guard && !self.bound_local_ids.has(index) && !name.is_stride()) {
            _ if scalar.element.is_float() && !is_bound && !self.multipliers.has(index) => {
                if name.is_size() && name.axis().or(scalar.lane).is_some() { Role::Idle } else { Role::Float }
            }
            Some(axis) => Role::Tile(axis),
            _ if name.is_rank() && !is_guard => Role::Window,
            _ if name.is_offset() && !name.is_size() && !self.multipliers.has(index) => Role::Offset,
            _ if name.is_margin() && !name.is_size() || self.radii.has(index) && !is_guard => Role::Margin,
            _ if !is_guard && (self.windows.has(index) || name.is_window() && is_bound) => Role::Window,
            _ if name.is_channels() && !is_guard && !survey.uses.divisors.scalars.has(index) => Role::Channels,
            _ if name.is_repetitions() && !is_guard && !self.multipliers.has(index) => Role::Repetitions,
            _ if name.is_multiplier() && is_used => Role::Switch,
            _ if survey.uses.shift_counts.has(index) => Role::Switch,
            _ if self.sizes.has(index) => Role::Size,
            _ if self.multipliers.has(index) => Role::Stride,
            _ if name.is_size() && self.offsets.has(index) => Role::Size,
            _ if self.repetitions.has(index) => Role::Repetitions,
            _ if name.is_size() || !is_used && scalar.name == "K" => Role::Idle,
            _ if self.offsets.has(index) && !survey.uses.divisors.scalars.has(index) => Role::Offset,
            _ if is_used || survey.uses.tested_for_equality.has(index) => Role::Switch,
            _ => Role::Number,
        }
    }
}

/// The conditions that look like `i <= n` where `i < n` was meant.
pub fn off_by_one(survey: &Survey, roles: &[Role], arguments: &[Argument]) -> Vec<usize> {
    let is_suspect = |condition: &Formula, path: &[usize]| {
        let sizes = upper_bounds(survey, condition);
        let names: Vec<_> = sizes.iter().map(|index| Name::new(&survey.scalars[index].name)).collect();
        let is_plain = |term: &&_| !survey.atoms.origins_of_term(term).varies();
        let has_one_bound = matches!(condition.terms.iter().filter(is_plain).collect::<Vec<_>>()[..], [bound]
            if bound.factor == 1 && bound.atoms.iter().all(|&id| matches!(survey.atoms.get(id), Atom::Scalar(_))));
        let indices: Vec<_> = bounded(survey, condition).collect();
        let is_index = |&id: &AtomId| matches!(survey.atoms.get(id), Atom::Query(..) | Atom::Pass(_));
        // Where the index starts at 1, as beside a halo, it rightly ends at `n`.
        let starts_later = |other: &Formula| {
            other.constant_part() < 0 && other.terms.iter().any(|it| it.factor > 0 && it.atoms == indices[..1])
        };
        has_one_bound
            && !indices.is_empty()
            && indices.iter().all(is_index)
            && condition.terms.iter().filter(|term| term.factor > 0).count() == 1
            && !sizes.is_empty()
            && sizes.iter().all(|index| matches!(roles[index], Role::Size | Role::Total(_)))
            && names.iter().all(|name| name.is_size() && !name.is_last())
            && !survey.conditions_of(path).any(starts_later)
    };
    let mut suspects = Vec::new();
    for access in &survey.accesses {
        if matches!(access.root, Root::Argument(index) if !is_image(&arguments[index])) {
            for &index in &access.conditions {
                let is_indexed = |id| access.offset.atoms().any(|used| used == id);
                let condition = &survey.conditions[index];
                if !suspects.contains(&index)
                    && bounded(survey, condition).any(is_indexed)
                    && is_suspect(condition, &access.conditions)
                {
                    suspects.push(index);
                }
            }
        }
    }
    suspects
}
