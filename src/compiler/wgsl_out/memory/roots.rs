//! Facts about each root, gathered while every argument is still a separate root: its size, the roots that it may
//! overlap, and the owner in its addresses.

use super::addresses::{READ_ONLY_OWNER, TAG_MASK, tag_of};
use crate::ir::{AddressSpace, GlobalId, Module};
use crate::kernel::ArgumentKind;
use crate::wgsl_out::Specialization;
use crate::wgsl_out::objects::{Objects, Origin};

/// The size of a binding is a multiple of this.
const BINDING_GRANULE: u32 = 16;

/// Marks an owner that is a whole GPU buffer. The other bits are the index of its first argument.
const SHARED_OWNER: u32 = TAG_MASK / 2 + 1;
/// With more roots than this, their tags would be mistaken for shared owners.
pub const MAX_ROOTS: usize = SHARED_OWNER as usize - 1;

/// Where a root's size comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Fixed(u32),
    /// The root is a whole binding, or an array whose length is an override.
    Binding,
    /// The root is a part of a binding. The uniforms give its size, which is a multiple of `granule`.
    Part {
        argument: usize,
        granule: u32,
    },
    /// Only generated code writes the root, and stays in bounds.
    Unchecked,
}

#[derive(Clone, Copy)]
struct RootFacts {
    size: Size,
    owner: u32,
    /// Set for an argument that shares its GPU buffer with another. All arguments in that buffer have the same value.
    shared_owner: Option<u32>,
}

/// Indexed by global.
pub struct RootTable(Vec<RootFacts>);

impl RootTable {
    pub fn new(module: &Module, objects: &Objects, specialization: &Specialization) -> Self {
        let describe = |id: GlobalId| {
            let (global, origin) = (module.global(id), objects.origin(id));
            let mut shared_owner = None;
            let size = match origin {
                Origin::Buffer(arguments) => {
                    let argument = arguments[0];
                    if let [first, _, ..] = specialization.sharers(argument)[..] {
                        shared_owner = Some(SHARED_OWNER + first as u32);
                    }
                    match (module.kernels[0].arguments[argument].kind, specialization.memory(argument).part_granule) {
                        (ArgumentKind::Image { .. }, _) => Size::Unchecked,
                        (_, Some(granule)) => Size::Part { argument, granule },
                        (_, None) => Size::Binding,
                    }
                }
                Origin::LocalArgument(_) => Size::Binding,
                Origin::Declared | Origin::Variable | Origin::Uniform(_) => Size::Fixed(global.size),
                _ => Size::Unchecked,
            };
            let is_read_only = *origin == Origin::Declared && global.space != AddressSpace::Local;
            RootFacts { size, owner: if is_read_only { READ_ONLY_OWNER } else { tag_of(id) }, shared_owner }
        };
        Self((0..module.globals.len() as u32).map(GlobalId).map(describe).collect())
    }

    /// A root that is newer than the table is a uniform, which is never written.
    fn facts(&self, root: GlobalId) -> RootFacts {
        let uniform = RootFacts { size: Size::Unchecked, owner: READ_ONLY_OWNER, shared_owner: None };
        self.0.get(root.index()).copied().unwrap_or(uniform)
    }

    pub fn size(&self, root: GlobalId) -> Size {
        self.facts(root).size
    }

    /// The owner field of a stored pointer into this root.
    pub fn owner(&self, root: GlobalId) -> u32 {
        self.facts(root).owner
    }

    /// The owner field after a cast to an integer, if that differs. The integer addresses of arguments in one GPU buffer
    /// must compare and subtract as they do on a native driver, so they cannot say which argument they came from.
    pub fn shared_owner(&self, root: GlobalId) -> Option<u32> {
        self.facts(root).shared_owner
    }

    /// A power of two that divides the size of each of these roots.
    pub fn granule(&self, roots: &[GlobalId]) -> u32 {
        let of_root = |&root| match self.size(root) {
            Size::Fixed(bytes) => 1 << (bytes | BINDING_GRANULE).trailing_zeros(),
            Size::Part { granule, .. } => granule,
            Size::Binding | Size::Unchecked => BINDING_GRANULE,
        };
        roots.iter().map(of_root).fold(BINDING_GRANULE, u32::min)
    }

    pub fn may_overlap(&self, a: GlobalId, b: GlobalId) -> bool {
        a == b || self.shared_owner(a).is_some() && self.shared_owner(a) == self.shared_owner(b)
    }
}
