//! How long each buffer is at first, and what it holds. A trial then corrects the lengths.
//!
//! Inputs are random and outputs are zero. Integers that become indices stay within what they index, and integers that
//! start and end a loop rise, as the row pointers of a sparse matrix do.

use super::names::Name;
use super::values::{Values, largest};
use super::{Choice, Guesser};
use crate::compiler::builtins::Element;
use crate::compiler::ir::BinaryOp;
use crate::suggest::survey::formula::{Atom, Formula, Set};
use crate::suggest::survey::{Access, Action, Root, is_local};

/// The entries in each row of a sparse matrix.
const ENTRIES_PER_ROW: f64 = 4.0;
/// What a count or a divisor that comes from a buffer is below.
const SMALL: u64 = 5;
/// What other integers are below, as in a launch's own random fill.
const USUAL_INTEGERS: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Contents {
    Constant(u32),
    Random,
    /// Random, from the first number to just below the second.
    Between(u64, u64),
    Iota,
    /// The item at `i` is `(i + skipped) * step`, rounded down.
    Rising {
        step: f64,
        skipped: u64,
    },
}

#[derive(Clone, Debug)]
pub struct Memory {
    pub bytes: u64,
    /// The bytes that the indices run over, without a halo.
    pub body: u64,
    pub contents: Contents,
    /// For a buffer of structs, the contents of the integers at some offsets in each.
    pub columns: Vec<(u32, Contents)>,
    /// The type that most accesses have, for memory whose own type says nothing.
    pub element: Option<Element>,
    /// Whether a test that looks off by one guards it. Then it must not grow to hide that.
    pub is_capped: bool,
    pub is_indexed_by_data: bool,
    /// Whether its integers become indices or bound loops.
    pub steers: bool,
}

impl Guesser<'_> {
    pub(super) fn memories(&self, values: &mut Values, choice: &Choice) -> Vec<Memory> {
        let survey = self.survey;
        values.columns.fill(1.0);
        let mut columns = Vec::new();
        for index in 0..survey.columns.len() {
            let (contents, bound) = self.column(values, index);
            values.columns[index] = bound;
            columns.push(contents);
        }
        values.count_passes();
        let formulas = survey
            .accesses
            .iter()
            .map(|it| &it.offset)
            .chain(survey.loops.iter().flat_map(|it| survey.conditions_of(it)));
        let steering = formulas.fold(Set::default(), |all, formula| all.union(survey.origins(formula).columns));
        let memory = |index: usize| {
            let accesses = || survey.accesses_to(index);
            let own = survey.columns.iter().zip(&columns).filter(|(column, _)| column.argument == index);
            let own = own.filter_map(|(column, contents)| Some((column.offset, (*contents)?)));
            let body = values.body(index) as u64;
            let is_suspect = |access: &Access| access.conditions.iter().any(|it| self.off_by_one.contains(it));
            let is_plain = |access: &Access| {
                let origins = survey.origins(&access.offset);
                !origins.is_unknown
                    && origins.columns.is_empty()
                    && access.offset.constant_part() < access.bytes.max(16).into()
            };
            let is_capped = body > 0 && accesses().any(is_suspect) && accesses().all(is_plain);
            let is_indexed_by_data =
                accesses().map(|it| survey.origins(&it.offset)).any(|it| it.is_unknown || !it.columns.is_empty());
            let floats = accesses().find(|access| access.element.is_float());
            Memory {
                bytes: if is_capped { body } else { body.max(values.end(index) as u64) },
                body,
                contents: choice.contents[index].unwrap_or_else(|| self.contents(index)),
                columns: own.filter(|_| choice.contents[index].is_none()).collect(),
                element: floats.or(accesses().next()).map(|access| access.element),
                is_capped,
                is_indexed_by_data,
                steers: steering.iter().any(|column| survey.columns[column].argument == index),
            }
        };
        (0..self.kernel.arguments.len()).map(memory).collect()
    }

    fn contents(&self, index: usize) -> Contents {
        let (survey, argument) = (self.survey, &self.kernel.arguments[index]);
        let does = |index, test: fn(Action) -> bool| survey.accesses_to(index).any(|access| test(access.action));
        let is_input = |index| does(index, |it| it == Action::Read) && !does(index, |it| it != Action::Read);
        let has_input =
            (0..self.kernel.arguments.len()).any(|index| is_input(index) && !is_local(&self.kernel.arguments[index]));
        let accumulates = survey.accesses_to(index).any(|access| {
            access.action == Action::Write && access.is_in_loop && survey.origins(&access.offset).loops.is_empty()
        });
        let is_output = Name::new(&argument.name).is_output();
        if does(index, |it| matches!(it, Action::Atomic(Some(BinaryOp::SMin | BinaryOp::UMin)))) {
            Contents::Constant(i32::MAX as u32)
        } else if is_input(index) || survey.accesses_to(index).next().is_none() && !is_output {
            Contents::Random
        } else if does(index, |it| matches!(it, Action::Atomic(_)))
            || !does(index, |it| it == Action::Read)
            || has_input && (accumulates || is_output)
        {
            Contents::Constant(0)
        } else {
            Contents::Random
        }
    }

    /// The contents that a column's use calls for, if any, and what its integers are below.
    fn column(&self, values: &mut Values, index: usize) -> (Option<Contents>, f64) {
        let (survey, column) = (self.survey, self.survey.columns[index]);
        let most = ((1_u64 << (8 * column.bytes.min(4) - 1)) as f64).max(USUAL_INTEGERS);
        if self.contents(column.argument) != Contents::Random
            || self.fixed.extents[column.argument].is_some() && column.bytes > 1
        {
            return (None, 1.0);
        }
        let targets: Vec<&Access> =
            survey.accesses.iter().filter(|it| survey.origins(&it.offset).columns.has(index)).collect();
        let sign = |formula: &Formula, index: usize, is_positive: bool| {
            let terms = formula.terms.iter().filter(|term| (term.factor > 0) == is_positive);
            terms.flat_map(|term| &term.atoms).any(|&id| *survey.atoms.get(id) == Atom::Loaded(index))
        };
        let limits = || survey.loops.iter().flat_map(|limits| survey.conditions_of(limits));
        let has_any =
            |limit: &Formula, is_positive| (0..survey.columns.len()).any(|other| sign(limit, other, is_positive));
        let starts_loop = limits().any(|limit| sign(limit, index, false) && has_any(limit, true));
        let ends_loop = limits().any(|limit| sign(limit, index, true) && has_any(limit, false));
        if starts_loop || ends_loop {
            let rows = values.body(column.argument) / self.item_bytes(column.argument);
            let entries =
                self.room_in(values, index, &targets).map_or(rows * ENTRIES_PER_ROW, |room| room).min(most - 1.0);
            return (Some(Contents::Rising { step: entries / rows.max(1.0), skipped: (!starts_loop).into() }), entries);
        }
        if limits().any(|limit| sign(limit, index, true)) || survey.uses.divisors.columns.has(index) {
            return (Some(Contents::Between(1, SMALL)), SMALL as f64);
        }
        if targets.is_empty() {
            return (None, USUAL_INTEGERS);
        }
        let guards = targets.iter().flat_map(|access| {
            let loaded = access.offset.atoms().filter(|&id| *survey.atoms.get(id) == Atom::Loaded(index));
            loaded.map(|id| values.least_limit(&access.conditions, id)).collect::<Vec<_>>()
        });
        let guarded = guards.filter(|limit| limit.is_finite() && *limit >= 2.0).reduce(f64::min);
        let (items, room) = (
            (values.body(column.argument) / self.item_bytes(column.argument)).max(1.0),
            self.room_in(values, index, &targets),
        );
        let counts = targets.iter().any(|access| matches!(access.action, Action::Atomic(_)));
        let usual = if counts || column.bytes == 1 {
            USUAL_INTEGERS
        } else {
            values.items[0].ceil().clamp(2.0, items.max(2.0))
        };
        let bound = room.or(guarded).unwrap_or(usual).min(most).floor();
        // Two work-items that stored at one index would race.
        let scatters = targets.iter().any(|access| {
            access.action == Action::Write
                && matches!(access.root, Root::Argument(_))
                && !survey.origins(&access.offset).has_id()
        });
        if scatters && column.bytes >= 4 && room.is_none_or(|room| room >= items) {
            return (Some(Contents::Iota), items);
        }
        (Some(Contents::Between(0, bound.max(1.0) as u64)), bound)
    }

    fn item_bytes(&self, argument: usize) -> f64 {
        let array = crate::suggest::survey::scalars::open_array(&self.kernel.arguments[argument].data_type);
        array.map_or(1.0, |(_, _, stride)| stride.into())
    }

    /// How much of the array that `counting` adds to is cleared, where an argument decides that. A histogram may have
    /// fewer bins than it has room for.
    fn cleared_bytes(&self, values: &Values, counting: &Access) -> Option<f64> {
        let mut values = values.clone();
        values.count_passes();
        let survey = self.survey;
        let is_clearing = |access: &&Access| {
            let mut limits = survey.conditions_of(&access.conditions).map(|limit| survey.origins(limit));
            let is_counted = limits.any(|limit| limit.axes == 0 && !limit.scalars.is_empty());
            access.root == counting.root && access.action == Action::Write && is_counted
        };
        let clearings = survey.accesses.iter().filter(is_clearing);
        let reaches = |access| values.indices(access).into_iter().map(move |index| (access, index));
        let cleared = clearings.flat_map(reaches).map(|(access, index)| values.reach(access, index)).reduce(f64::max);
        cleared.filter(|&bytes| bytes > 0.0 && matches!(counting.action, Action::Atomic(_)))
    }

    /// What a column's integers must stay below, where they index memory whose size is already decided.
    fn room_in(&self, values: &mut Values, column: usize, targets: &[&Access]) -> Option<f64> {
        let size = |access: &&Access| match access.root {
            Root::Array { bytes, .. } => Some(self.cleared_bytes(values, access).unwrap_or(f64::MAX).min(bytes.into())),
            Root::Argument(index) => self.fixed.extents[index].as_ref().map(|extent| extent.bytes as f64),
        };
        let sizes = Vec::from_iter(targets.iter().map(size));
        let most = 1 << 31;
        let passes = std::mem::replace(&mut values.passes, vec![1.0; self.survey.loops.len()]);
        let room = largest(most, &mut |bound| {
            values.columns[column] = bound as f64;
            targets.iter().zip(&sizes).all(|(access, size)| {
                let end = values.range(&access.offset).high + f64::from(access.bytes);
                !end.is_finite() || size.is_none_or(|size| end <= size)
            })
        });
        (values.columns[column], values.passes) = (1.0, passes);
        (1..most).contains(&room).then_some(room as f64)
    }
}
