//! Guesses a launch from a kernel's [`Survey`] and from what the user has given.
//!
//! A [`Choice`] holds the few things that are decided: a usual size, the local size, and whatever must differ from the
//! usual. `sizes` derives every scalar and the range from it, and `buffers` the memory. So a change to a choice, by
//! `fit` or by the search, carries all that depends on it along.

mod axes;
mod buffers;
mod fit;
mod local;
mod names;
mod roles;
mod sizes;
mod strides;
mod values;

pub use self::buffers::{Contents, Memory};
pub use self::roles::Role;
use super::survey::Survey;
use crate::compiler::ir::WorkItemQuery;
use crate::compiler::kernel::Kernel;

/// Past either of these, the usual sizes have multiplied to more than a first look needs.
const MAX_USUAL_ITEMS: u64 = 1 << 17;
const MAX_USUAL_BYTES: u64 = 4 << 20;

/// The size of a buffer or image that the user has given.
#[derive(Clone, Debug, Default)]
pub struct Extent {
    pub bytes: u64,
    /// Where the array starts, if it is the last field of a struct.
    pub start: u64,
    /// The slowest axis first, as in NumPy. Empty if only the length is known.
    pub shape: Vec<u64>,
}

/// What the user has fixed.
#[derive(Default)]
pub struct Fixed {
    pub global: Option<Vec<u64>>,
    pub local: Option<Vec<u64>>,
    /// By scalar.
    pub scalars: Vec<Option<f64>>,
    /// By argument.
    pub extents: Vec<Option<Extent>>,
}

impl Fixed {
    /// Whether no size of the work is the user's.
    pub fn is_empty(&self) -> bool {
        self.global.is_none() && self.extents.iter().all(Option::is_none) && self.scalars.iter().all(Option::is_none)
    }
}

/// The groups that the device can run this kernel in.
pub struct GroupLimits {
    pub work_items: u64,
    pub sides: [u64; 3],
    pub sub_group_size: u64,
}

pub struct Guesser<'a> {
    pub kernel: &'a Kernel,
    pub survey: &'a Survey,
    pub fixed: &'a Fixed,
    limits: GroupLimits,
    pub roles: Vec<Role>,
    /// The conditions that say `i <= n`, and seem to mean `i < n`.
    off_by_one: Vec<usize>,
    /// By loop, whether it slides a window along the data.
    slides: Vec<bool>,
    pub dimensions: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// The size of whatever nothing else decides, as a multiple of the usual one.
    pub scale: f64,
    pub local: [u64; 3],
    /// Whether the local size may shrink until it divides the range, in place of rounding the range up.
    pub divides: bool,
    /// By scalar, a value in place of its role's.
    pub scalars: Vec<Option<f64>>,
    /// By axis, the elements along it where no scalar bounds it.
    pub extents: [Option<f64>; 3],
    /// By argument, the bytes of a given buffer that lie beyond its indices' reach, such as a halo.
    pub slack: Vec<u64>,
    /// By argument, contents in place of the usual ones.
    pub contents: Vec<Option<Contents>>,
}

/// A whole launch.
#[derive(Clone, Debug)]
pub struct Guess {
    pub global: [u64; 3],
    pub local: [u64; 3],
    pub scalars: Vec<f64>,
    /// By argument.
    pub memories: Vec<Memory>,
}

impl Guess {
    pub fn has_whole_groups(&self) -> bool {
        self.global.iter().zip(self.local).all(|(global, local)| global.is_multiple_of(local))
    }

    pub fn work_items(&self) -> u64 {
        self.global.into_iter().fold(1, u64::saturating_mul)
    }
}

impl<'a> Guesser<'a> {
    pub fn new(kernel: &'a Kernel, survey: &'a Survey, fixed: &'a Fixed, limits: GroupLimits) -> Self {
        let roles = roles::assign(survey, &kernel.arguments);
        let off_by_one = roles::off_by_one(survey, &roles, &kernel.arguments);
        let slides = (0..survey.loops.len()).map(|index| roles::slides(survey, index)).collect();
        let is_id = |query| matches!(query, WorkItemQuery::GlobalId | WorkItemQuery::GroupId | WorkItemQuery::LocalId);
        let used = survey.queries.iter().filter(|(query, _)| is_id(*query)).map(|(_, axis)| axis + 1).max();
        let required = kernel.required_work_group_size.and_then(|size| size.iter().rposition(|&side| side > 1));
        let local = fixed.local.as_ref().and_then(|size| size.iter().rposition(|&side| side > 1));
        let dimensions = used.max(required.max(local).map(|axis| axis + 1)).unwrap_or(1);
        let dimensions = fixed.global.as_ref().map_or(dimensions, Vec::len);
        Self { kernel, survey, fixed, limits, roles, off_by_one, slides, dimensions }
    }

    pub fn first_choice(&self) -> Choice {
        let arguments = self.kernel.arguments.len();
        let choice = Choice {
            scale: 1.0,
            local: [1; 3],
            divides: false,
            scalars: vec![None; self.survey.scalars.len()],
            extents: [None; 3],
            slack: vec![0; arguments],
            contents: vec![None; arguments],
        };
        let mut choice = Choice { local: self.local_sizes(&choice)[0], ..choice };
        let is_large = |guess: Guess| {
            guess.work_items() > MAX_USUAL_ITEMS || guess.memories.iter().any(|it| it.body > MAX_USUAL_BYTES)
        };
        while self.fixed.is_empty() && choice.scale > 0.05 && is_large(self.guess(&choice)) {
            choice.scale /= 2.0;
        }
        choice
    }

    /// Changes `choice` so that the launch has less to do: smaller sizes and shorter loops. With `is_drastic`, it
    /// keeps little more than one small group.
    pub fn lighten(&self, choice: &mut Choice, is_drastic: bool) {
        choice.scale *= if is_drastic { 1.0 / 16.0 } else { 0.25 };
        for index in self.open(choice, |role| matches!(role, Role::Window | Role::Margin | Role::Repetitions)) {
            choice.scalars[index] = Some(if is_drastic || self.roles[index] == Role::Margin { 1.0 } else { 2.0 });
        }
        if self.fixed.local.is_none()
            && !self.survey.depends_on_groups()
            && self.kernel.required_work_group_size.is_none()
        {
            choice.local = [[32, 1, 1], [8, 4, 1], [4, 4, 2]][self.dimensions - 1];
        }
    }

    pub fn guess(&self, choice: &Choice) -> Guess {
        let mut fitted = self.fit(choice);
        let local = self.dividing_local_size(&fitted);
        if local != choice.local {
            fitted = self.fit(&Choice { local, ..choice.clone() });
        }
        let mut values = self.values(&fitted);
        let rounded = |axis: usize| (values.items[axis].ceil() as u64).max(1).next_multiple_of(local[axis]);
        let global = self.fixed.global.as_deref().map_or_else(|| std::array::from_fn(rounded), padded);
        let memories = self.memories(&mut values, &fitted);
        Guess { global, local, scalars: values.scalars, memories }
    }
}

fn padded(sizes: &[u64]) -> [u64; 3] {
    std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1))
}
