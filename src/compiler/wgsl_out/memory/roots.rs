//! What is known of each root while every argument is still a root of its own: its size, and which others it may
//! overlap.

use crate::ir::{GlobalId, Module};
use crate::kernel::ArgumentKind;
use crate::wgsl_out::Specialization;
use crate::wgsl_out::objects::{Objects, Origin};

/// The size of a binding is a multiple of this.
const BINDING_GRANULE: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Fixed(u32),
    /// All of a binding, or of an array whose length is an override.
    Binding,
    /// A part of a binding. The uniforms give its size, a multiple of `granule`.
    Part {
        argument: usize,
        granule: u32,
    },
    /// Only our own code writes it, and stays in bounds.
    Trusted,
}

/// By global: its extent, and the first argument in the same GPU buffer.
pub struct RootTable(Vec<(Extent, Option<usize>)>);

impl RootTable {
    pub fn new(module: &Module, objects: &Objects, specialization: &Specialization) -> Self {
        let describe = |id: GlobalId| match *objects.origin(id) {
            Origin::Buffer(ref arguments) => {
                let (argument, facts) = (arguments[0], specialization.memory(arguments[0]));
                let extent = match (module.kernels[0].arguments[argument].kind, facts.part_granule) {
                    (ArgumentKind::Image { .. }, _) => Extent::Trusted,
                    (_, Some(granule)) => Extent::Part { argument, granule },
                    (_, None) => Extent::Binding,
                };
                (extent, Some(facts.shares_with.unwrap_or(argument)))
            }
            Origin::LocalArgument(_) => (Extent::Binding, None),
            Origin::Declared | Origin::Variable | Origin::Uniform(_) => (Extent::Fixed(module.global(id).size), None),
            _ => (Extent::Trusted, None),
        };
        Self((0..module.globals.len() as u32).map(GlobalId).map(describe).collect())
    }

    /// The uniforms that are added later are never written.
    fn entry(&self, root: GlobalId) -> (Extent, Option<usize>) {
        self.0.get(root.index()).copied().unwrap_or((Extent::Trusted, None))
    }

    pub fn extent(&self, root: GlobalId) -> Extent {
        self.entry(root).0
    }

    /// A power of two that divides the size of each.
    pub fn granule(&self, roots: &[GlobalId]) -> u32 {
        let of_root = |&root| match self.extent(root) {
            Extent::Fixed(bytes) => 1 << (bytes | BINDING_GRANULE).trailing_zeros(),
            Extent::Part { granule, .. } => granule,
            Extent::Binding | Extent::Trusted => BINDING_GRANULE,
        };
        roots.iter().map(of_root).fold(BINDING_GRANULE, u32::min)
    }

    pub fn may_overlap(&self, a: GlobalId, b: GlobalId) -> bool {
        a == b || self.entry(a).1.is_some() && self.entry(a).1 == self.entry(b).1
    }
}
