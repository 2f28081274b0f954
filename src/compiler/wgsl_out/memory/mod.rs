//! Removes pointers.
//!
//! Every piece of memory is a global by now. The global that a pointer points into is its *root*, and each root becomes
//! a WGSL array of one type. A pointer becomes an index into that array and, if several roots are possible, a *tag*
//! that says which:
//!
//! ```text
//! x = *(c ? a + i : b)   becomes   if (tag == tag of a) x = a[index] else x = b[index]
//! ```
//!
//! | Module | Job |
//! |---|---|
//! | `points_to`, `shape` | Find each pointer's possible roots, and the form of its offset |
//! | `roots`, `bounds`, `merge_stores` | Keep writes in bounds, cheaply |
//! | `share_words`, `join_lanes` | Join the narrow stores of neighbouring work-items |
//! | `float_sums`, `barriers` | Make atomic sums of floats, and barriers, cheaper where nothing can tell |
//! | `usage` | Chooses each root's element type |
//! | `placement` | Merges roots to fit WebGPU's limits, and moves small private arrays to local memory |
//! | `pointers`, `addresses`, `access`, `atomics` | Rewrite the operations on pointers |
//!
//! Afterwards every access is to `Offset(root, index)`, of 32-bit lanes within one element. Roots that the shader never
//! writes are then in the constant space.

mod access;
mod addresses;
mod atomics;
mod barriers;
mod bounds;
mod float_sums;
mod join_lanes;
mod merge_stores;
mod placement;
mod pointers;
pub(super) mod points_to;
mod roots;
mod shape;
mod share_words;
mod usage;

pub use barriers::lighten_barriers;
pub use float_sums::sum_by_exchanges;
pub use placement::guaranteed_alignment;
pub use share_words::share_words;
pub use usage::{Representation, Scalar};

use rustc_hash::FxHashMap;

use super::objects::{Objects, Origin};
use super::rewrite::{Lowered, Lowering, Rewriter, rewrite};
use super::{Capabilities, Regrouping, Specialization, SubGroupSupport};
use crate::diagnostic::Diagnostic;
use crate::ir::{AddressSpace, GlobalId, Instruction, Module, Op, Value, Values};
use points_to::Analysis;

/// Keeps each write within its object. Must run while every argument is still a separate root.
pub fn guard_writes(
    module: &mut Module,
    objects: &mut Objects,
    specialization: &Specialization,
) -> Result<(), Diagnostic> {
    let table = roots::RootTable::new(module, objects, specialization);
    let guards = bounds::guard_writes(module, objects, &table)?;
    merge_stores::merge_stores(module, &table, &guards);
    Ok(())
}

/// Replaces pointers by indices, and returns the element type of each global. With `large_group`, the local size of a
/// large launch, private arrays may move to local memory, and sub-groups may join their narrow stores.
pub fn lower(
    module: &mut Module,
    objects: &mut Objects,
    capabilities: &Capabilities,
    large_group: Option<[u32; 3]>,
    regrouping: Regrouping,
) -> Result<Vec<Representation>, Diagnostic> {
    let mut analysis = Analysis::of(module);
    let mut usage = usage::of(module, &analysis);
    if placement::merge_roots(module, objects, &usage, capabilities)? {
        analysis = Analysis::of(module);
        usage = usage::of(module, &analysis);
    }
    addresses::relocate(module);

    let mut representations = Vec::new();
    for (index, (global, usage)) in module.globals.iter_mut().zip(&usage).enumerate() {
        let id = GlobalId(index as u32);
        representations.push(usage.representation(global, objects.origin(id), objects.is_signed(id)));
        if global.space == AddressSpace::Global && usage.written && *objects.origin(id) == Origin::Declared {
            let message = format!("`{}` would have to outlive the launch, which WebGPU cannot express", global.name);
            return Err(Diagnostic::error(global.span, message).with_hint("pass a buffer as an argument instead"));
        }
        if global.space == AddressSpace::Global && !usage.written {
            global.space = AddressSpace::Constant;
        }
    }

    let side_by_side = large_group
        .map_or(Vec::new(), |size| placement::move_to_local_memory(module, objects, &usage, size, capabilities));
    let joins_lanes = large_group.is_some()
        && regrouping.items_per_invocation == 1
        && capabilities.sub_groups != SubGroupSupport::Emulated
        && join_lanes::can_join_lanes(module);
    let size_type = module.size_type();
    let scratch = (0..module.globals.len() as u32).map(GlobalId).find(|&id| *objects.origin(id) == Origin::Scratch);
    let roots = access::Roots {
        globals: &module.globals,
        representations: &representations,
        scratch,
        side_by_side: &side_by_side,
        joins_lanes,
    };
    for (function, pointers) in module.functions.iter_mut().zip(&analysis.functions) {
        rewrite(function, size_type, &mut pointers::Lowerer { pointers, roots, lengths: FxHashMap::default() })?;
    }
    Ok(representations)
}

/// Recomputes each address just before the access that uses it. Later passes move code, and would otherwise turn an
/// address into a variable or a parameter, which WGSL cannot have.
pub fn localize_addresses(module: &mut Module) -> Result<(), Diagnostic> {
    let size_type = module.size_type();
    module.functions.iter_mut().try_for_each(|function| rewrite(function, size_type, &mut Localizer::default()))
}

/// The stride and operands of each `Op::Offset` so far.
#[derive(Default)]
struct Localizer(FxHashMap<Value, (u32, [Value; 2])>);

impl Lowering for Localizer {
    fn lower(&mut self, _: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let Op::Offset { stride } = instruction.op else { return Ok(Lowered::Kept) };
        self.0.insert(instruction.results[0], (stride, [instruction.operands[0], instruction.operands[1]]));
        Ok(Lowered::REMOVED)
    }

    fn parts(&mut self, rewriter: &mut Rewriter, value: Value, _: Option<Value>) -> Values {
        let Some(&(stride, [base, index])) = self.0.get(&value) else { return rewriter.parts(value) };
        let base = self.parts(rewriter, base, None)[0];
        rewriter.builder.emit(Op::Offset { stride }, &[base, index], &[rewriter.builder.ty(base)])
    }
}
