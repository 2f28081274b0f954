//! Compiles a program to WebAssembly that takes four lanes at a time, a *quad*, with SIMD instructions, and gives the
//! interpreter's results.
//!
//! 1. `expand` makes a [`graph`] of the kernel's nodes, for the launch's [`specialization`].
//! 2. `analyze` finds the values that need no vector, and the object of each pointer.
//! 3. [`stages`] cuts the nodes into runs, within which the order of the quads cannot be seen.
//! 4. `generate` writes a function for each run, and the [`layout`] of their data.

mod analyze;
mod expand;
mod generate;
pub mod graph;
pub mod layout;
pub mod specialization;
pub mod stages;

pub use self::generate::{Target, generate_stretches};
use self::graph::Graph;
use self::layout::Layout;
use self::specialization::Specialization;
use self::stages::{Stage, Stages};
use crate::program::{Program, Register};

/// The lanes that compiled code takes at a time.
pub const QUAD: usize = 4;

/// Gives the store that a pointer points into, by its register, which is an argument's or a constant's.
pub type StoreOf<'a> = &'a dyn Fn(Register) -> usize;

pub struct Kernel {
    pub graph: Graph,
    pub stages: Vec<Stage>,
    pub layout: Layout,
    pub module: Vec<u8>,
}

/// `None` for a kernel that only the interpreter runs.
pub fn compile(program: &Program, launch: &Specialization, store_of: StoreOf, target: Target) -> Option<Kernel> {
    let mut graph = expand::expand(program, store_of, launch.has_meetings)?;
    analyze::analyze(&mut graph, launch)?;
    let Stages { stages, runs, .. } = Stages::of(&graph);
    let (module, layout) = generate::generate(&graph, &runs, target);
    Some(Kernel { graph, stages, layout, module })
}
