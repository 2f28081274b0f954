//! Refuses a kernel that relies on a memory order which WGSL cannot give.
//!
//! WGSL's atomics are all relaxed, and its only fences are barriers within a work-group (WGSL, "Memory Semantics").
//! That loses nothing for a counter or a histogram, whatever order the source spells. This module looks for the two
//! patterns in which an order shows.
//!
//! **Message passing,** as in locks and "last group" reductions:
//!
//! ```text
//! // One work-item                       // Another
//! data = 42;               // before     if (atomic_load(&flag))  // test
//! atomic_store(&flag, 1);  // signal         use(data);           // after
//! ```
//!
//! **Crossed atomics:** one work-item accesses `x` and then `y`, and another `y` and then `x`, as in Dekker's
//! algorithm.
//!
//! Accesses are told apart by their buffer or variable, so a kernel whose indices keep them apart may be refused too.

mod survey;
mod walk;

use rustc_hash::FxHashSet;

use self::survey::{Access, AccessKind, Survey};
use super::Specialization;
use super::arguments::share_buffers;
use super::objects::Objects;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::passes;
use crate::source::Span;

/// Must run after arguments and variables have become globals.
pub fn refuse_observable(
    module: &Module,
    objects: &Objects,
    specialization: &Specialization,
) -> Result<(), Diagnostic> {
    let asks_for_order = |it: &Instruction| match it.op {
        Op::Atomic(_, consistency) | Op::Fence(_, consistency) => consistency.order != MemoryOrder::Relaxed,
        _ => false,
    };
    if !module.functions.iter().any(|function| function.body.any(&asks_for_order)) {
        return Ok(());
    }
    let mut module = module.clone();
    share_buffers(&mut module, &mut objects.clone(), specialization);
    inline_accesses(&mut module)?;
    let survey = walk::survey(&module);
    let Some(Reliance { request, written, read }) = message_passing(&survey).or_else(|| crossed_atomics(&survey))
    else {
        return Ok(());
    };
    let name = |access: &Access| access.roots.first().map_or("", |&root| &module.global(root).name);
    let message = format!(
        "WebGPU cannot keep this memory order: WGSL has only relaxed atomics and no fence, so another work-item could \
         see the accesses to `{}` and `{}` in either order",
        name(written[0]),
        name(written[1]),
    );
    Err(Diagnostic::error(request, message)
        .with_note(read.span, "this access relies on the order")
        .with_hint("run it on the simulator, or order the accesses with a barrier or by splitting the kernel in two"))
}

/// Inlines all calls if a callee has a fence or touches shared memory, since only the kernel's function is surveyed.
fn inline_accesses(module: &mut Module) -> Result<(), Diagnostic> {
    let kernel = module.kernels[0].function.index();
    let matters = |function: &Function, it: &Instruction| {
        let is_shared =
            |&value| matches!(function.ty(value), Type::Pointer(AddressSpace::Global | AddressSpace::Local));
        matches!(it.op, Op::Fence(..)) || it.operands.iter().any(is_shared)
    };
    let mut callees = module.functions.iter().enumerate().filter(|&(index, _)| index != kernel);
    if callees.any(|(_, function)| function.body.any(&|it| matters(function, it))) {
        passes::inline_all_calls(module)?;
    }
    Ok(())
}

/// A place where the kernel relies on an order.
struct Reliance<'a> {
    /// The atomic or the fence that asks for the order.
    request: Span,
    /// The two accesses that must stay in order.
    written: [&'a Access; 2],
    /// The access that could see them out of order.
    read: &'a Access,
}

/// Searches for the four accesses of the pattern in the module's description.
fn message_passing(survey: &Survey) -> Option<Reliance<'_>> {
    let flags = || survey.accesses.iter().filter(|access| access.kind != AccessKind::Plain);
    for test in flags().filter(|test| test.is_used) {
        let signals = flags().filter(|signal| signal.writes && survey.may_meet(signal, test));
        let is_own_retry = |signal: &&Access| signal.kind == AccessKind::Retry && test.kind == AccessKind::Retry;
        let signals: Vec<&Access> = signals.filter(|signal| !is_own_retry(signal)).collect();
        if signals.is_empty() {
            continue;
        }
        let dependents = survey.dependents_of(test);
        let relies = |after: &&Access| after.pointer != test.pointer && test.precedes(after) && dependents.has(after);
        for after in survey.accesses.iter().filter(relies) {
            let conflicts = |before: &&Access| (before.writes || after.writes) && survey.may_meet(before, after);
            for before in survey.accesses.iter().filter(conflicts) {
                let has_tickets = dependents.has_address_of(before) && dependents.has_address_of(after);
                for &signal in signals.iter().filter(|it| it.pointer != before.pointer && before.precedes(it)) {
                    if !needs_no_order([before, signal, test, after], has_tickets)
                        && let Some(request) = survey.release(before, signal).or_else(|| survey.acquire(test, after))
                    {
                        return Some(Reliance { request, written: [before, signal], read: after });
                    }
                }
            }
        }
    }
    None
}

/// Whether four accesses that look like message passing only share out work or space. `has_tickets` means that the
/// data's addresses are computed from the flag's value, as in `out[atomic_inc(&n)] = x`.
fn needs_no_order([before, signal, test, after]: [&Access; 4], has_tickets: bool) -> bool {
    let is_counter = signal.counts() && test.counts();
    let only_stores = !before.reads && !after.reads;
    let is_own_element = before.pointer == after.pointer && before.is_per_work_item && before.kind == AccessKind::Plain;
    let is_lock = test.writes && !is_counter && !signal.is_used;
    let data_is_only_summed = before.counts() && after.counts();
    let allocates_space = is_counter && has_tickets;
    let data_is_never_read = only_stores && (is_counter || signal.is_used);
    let data_is_not_shared = is_own_element && !is_lock;
    data_is_only_summed || allocates_space || data_is_never_read || data_is_not_shared
}

/// Searches for two ordered pairs of atomics that touch the same places in opposite orders.
fn crossed_atomics(survey: &Survey) -> Option<Reliance<'_>> {
    let atomics: Vec<&Access> =
        survey.accesses.iter().filter(|it| it.kind == AccessKind::Atomic && (it.writes || it.is_used)).collect();
    let (mut pairs, mut shapes) = (Vec::new(), FxHashSet::default());
    for &first in &atomics {
        for &second in atomics.iter().filter(|it| it.pointer != first.pointer && first.precedes(it)) {
            let shape = [first, second].map(|it| (&it.roots, it.writes, it.is_used, survey.local_phase(it)));
            if let Some(request) = survey.order_between(first, second).filter(|_| shapes.insert(shape)) {
                pairs.push((request, first, second));
            }
        }
    }
    // Two reads can disagree on the order of what others write.
    let conflict = |a: &Access, b: &Access| {
        let is_written = || atomics.iter().any(|other| other.writes && survey.may_meet(other, a));
        survey.may_meet(a, b) && (a.writes || b.writes || is_written())
    };
    pairs.iter().find_map(|&(request, first, second)| {
        let (_, _, read) = pairs.iter().find(|(_, third, fourth)| {
            (third.is_used || fourth.is_used) && conflict(first, fourth) && conflict(second, third)
        })?;
        Some(Reliance { request, written: [first, second], read })
    })
}
