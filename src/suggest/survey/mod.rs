//! Reads from a kernel's IR how it uses its arguments: the formula of each address, and the conditions under which it
//! gets there. Nothing here chooses a value, and nothing needs to be exact, since every guess is then tried.

mod arithmetic;
pub mod formula;
pub mod scalars;
mod thread_ids;
mod walk;

use self::formula::{Atom, AtomId, Atoms, Formula, Origins, Set};
use self::scalars::{Place, Scalar};
use crate::compiler::builtins::Element;
use crate::compiler::ir::*;
use crate::compiler::kernel::{Argument, ArgumentKind};
use crate::compiler::passes::{Inlining, optimize_for_analysis};

/// What an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Argument(usize),
    /// An array that the source declares.
    Array {
        bytes: u32,
        is_local: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Read,
    Write,
    /// With its operation, if it is an update.
    Atomic(Option<BinaryOp>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub root: Root,
    /// In bytes. For an image, the sum of the coordinates.
    pub offset: Formula,
    pub bytes: u32,
    /// What is read or written, with integers as unsigned unless the access is to an image.
    pub element: Element,
    pub action: Action,
    /// Indices into [`Survey::conditions`].
    pub conditions: Vec<usize>,
    pub is_in_loop: bool,
}

/// The integers at one offset in each item of a buffer: all of an `int*`, or one field of its structs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    pub argument: usize,
    pub offset: u32,
    pub bytes: u32,
}

/// The scalars that the kernel puts to uses that no address or condition shows.
#[derive(Default)]
pub struct Uses {
    pub tested_for_equality: Set,
    pub shift_counts: Set,
    pub divisors: Origins,
    /// All that any branch depends on.
    pub branches: Origins,
}

#[derive(Default)]
pub struct Survey {
    pub scalars: Vec<Scalar>,
    pub atoms: Atoms,
    pub accesses: Vec<Access>,
    /// Each says that its formula is at least 0, so `i < n` is `n - i - 1`.
    pub conditions: Vec<Formula>,
    /// For each loop, outer ones first, the conditions under which it goes round again.
    pub loops: Vec<Vec<usize>>,
    pub columns: Vec<Column>,
    /// The quotients and remainders of an id, such as `i / width`.
    pub splits: Vec<AtomId>,
    pub queries: Vec<(WorkItemQuery, usize)>,
    pub uses: Uses,
    pub synchronizes: bool,
    /// Whether a launch can give the pointers inside values, as only CUDA's can.
    pub takes_pointers: bool,
    /// The textures whose mip levels it chooses among.
    pub mipmapped: Set,
    /// By argument, how many items a pointer has if it only brings parameters, as in `roi->width`.
    pub parameter_blocks: Vec<Option<u32>>,
}

impl Survey {
    pub fn of(module: &Module, kernel: usize) -> Self {
        Self { takes_pointers: module.kernels[kernel].cuda.is_some(), ..Self::of_code(module, kernel) }
    }

    fn of_code(module: &Module, kernel: usize) -> Self {
        let arguments = &module.kernels[kernel].arguments;
        let mut survey = Self { parameter_blocks: vec![None; arguments.len()], ..Self::default() };
        survey.scalars = scalars::list(arguments, &survey.parameter_blocks);
        // A kernel that is too large to optimise is left to its names and the trials.
        let Some(module) = optimize_for_analysis(module, kernel, Inlining::Eager, None) else {
            survey.queries.push((WorkItemQuery::GlobalId, 0));
            return survey;
        };
        let mut module = module.finish();
        if module.kernels[0].cuda.is_some() {
            thread_ids::use_global_ids(&mut module);
        }
        let mut steps = walk::Steps::default();
        survey = walk::walk(&module, survey, &mut steps);
        survey.parameter_blocks = arguments.iter().enumerate().map(|(index, it)| survey.block(index, it)).collect();
        survey.scalars = scalars::list(arguments, &survey.parameter_blocks);
        // A loop's step is known only once its body has been read, and may be one of the scalars just found.
        steps.clear();
        survey = walk::walk(&module, Self { atoms: Atoms::default(), ..survey }, &mut steps);
        walk::walk(&module, survey, &mut steps)
    }

    fn block(&self, index: usize, argument: &Argument) -> Option<u32> {
        let (item, stride) = scalars::item_of(&argument.data_type).filter(|_| !is_local(argument))?;
        let is_struct = !item.fields().is_empty();
        let mut count = None;
        for access in self.accesses_to(index) {
            let steps_within_item = |term: &formula::Term| term.atoms.is_empty() || term.factor.abs() < stride.into();
            let is_fixed = access.offset.as_constant().is_some()
                || is_struct
                    && !self.origins(&access.offset).has_id()
                    && access.offset.terms.iter().all(steps_within_item);
            if !is_fixed || !is_struct && (access.action != Action::Read || access.element.is_float()) {
                return None;
            }
            count = count.max(Some(u32::try_from(access.offset.constant_part()).ok()? / stride + 1));
        }
        count.filter(|&count| count <= scalars::MAX_SPELT_ITEMS)
    }

    pub fn scalar_at(&self, argument: usize, place: Place) -> Option<usize> {
        self.scalars.binary_search_by_key(&(argument, place), |scalar| (scalar.argument, scalar.place)).ok()
    }

    pub fn accesses_to(&self, argument: usize) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(move |access| access.root == Root::Argument(argument))
    }

    pub fn conditions_of<'a>(&'a self, indices: &'a [usize]) -> impl Iterator<Item = &'a Formula> {
        indices.iter().map(|&index| &self.conditions[index])
    }

    pub fn origins(&self, formula: &Formula) -> Origins {
        self.atoms.origins_of(formula)
    }

    pub fn asks(&self, query: WorkItemQuery, axis: usize) -> bool {
        self.queries.contains(&(query, axis))
    }

    /// The global id and the group id of an axis, as far as the kernel uses them.
    pub fn ids_of(&self, axis: usize) -> impl Iterator<Item = AtomId> {
        let queries = [WorkItemQuery::GlobalId, WorkItemQuery::GroupId];
        queries.into_iter().filter_map(move |query| self.atoms.find(&Atom::Query(query, axis)))
    }

    /// Whether the size of a work-group can make a difference to the results.
    pub fn depends_on_groups(&self) -> bool {
        use WorkItemQuery::*;
        let is_global = |(query, _): &(_, _)| matches!(query, GlobalId | GlobalSize | GlobalOffset | WorkDimensions);
        self.synchronizes || !self.queries.iter().all(is_global)
    }
}

pub fn is_local(argument: &Argument) -> bool {
    matches!(argument.kind, ArgumentKind::Pointer { space: AddressSpace::Local, .. })
}

pub fn is_image(argument: &Argument) -> bool {
    matches!(argument.kind, ArgumentKind::Image { .. })
}
