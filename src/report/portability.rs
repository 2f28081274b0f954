//! The limits of other devices that a kernel, launched as in its report, would break.

use std::sync::Arc;

use clscope_base::sort::sort_by_key;

use super::{Advice, AdviceKind, KernelReport};
use crate::compiler::diagnostic::Severity;
use crate::compiler::ir::AddressSpace;
use crate::compiler::kernel::{Argument, ArgumentKind};
use crate::device::kernel::{BlockKind, work_items};
use crate::device::{Driver, Limits, Profile};

pub(super) fn advice(kernel: &KernelReport, current: &Profile, is_shader: bool) -> Vec<Advice> {
    let is_other = |profile: &Arc<Profile>| profile.id != current.id && profile.driver != Driver::Simulator;
    let others: Vec<_> = Profile::models().filter(is_other).collect();
    let mut messages = Vec::new();
    let mut check = |used: u64, what: &str, limit: &dyn Fn(&Limits) -> u64| {
        messages.extend(broken_limit(&others, used, what, limit));
    };

    let (declaration, local) = (&kernel.declaration, &kernel.launch.local);
    let requires_size = declaration.required_work_group_size.is_some() || declaration.cuda.is_some();
    let largest =
        |limits: &Limits| if requires_size { limits.work_group_size } else { limits.reported_work_group_size() };
    let group = work_items(local).unwrap_or(u64::MAX);
    check(group, "work-items in a group", &largest);
    for (axis, &size) in local.iter().enumerate().take(3) {
        // A device on which the whole group is too large has been named already.
        let limit = |limits: &Limits| if group > largest(limits) { u64::MAX } else { limits.work_item_sizes[axis] };
        check(size, &format!("work-items in dimension {axis}"), &limit);
    }
    let last_block = kernel.local_memory.blocks.iter().rfind(|block| block.kind != BlockKind::Implementation);
    check(last_block.map_or(0, |block| block.offset + block.bytes), "bytes of local memory", &|limits| {
        limits.local_memory
    });
    // A shader has bindings in place of arguments, and its own list of the limits on those.
    let arguments = if is_shader { &[] } else { &declaration.arguments[..] };
    let is_constant =
        |argument: &&Argument| matches!(argument.kind, ArgumentKind::Pointer { space: AddressSpace::Constant, .. });
    check(arguments.iter().filter(is_constant).count() as u64, "`constant` arguments", &|limits| {
        limits.constant_arguments
    });
    check(arguments.iter().map(passed_bytes).sum(), "bytes of arguments", &|limits| limits.parameter_bytes);
    // A CUDA kernel is compiled for each device's own warp.
    let required = declaration.required_sub_group_size.filter(|_| declaration.cuda.is_none());
    messages.extend(required.and_then(|size| missing_sub_group_size(&others, size)));

    let (kind, severity) = (AdviceKind::Portability, Severity::Note);
    let advice = |message| Advice { kind, severity, message, position: kernel.position.clone(), related: Vec::new() };
    messages.into_iter().map(advice).collect()
}

fn broken_limit(devices: &[Arc<Profile>], used: u64, what: &str, limit: &dyn Fn(&Limits) -> u64) -> Option<String> {
    let mut exceeded: Vec<_> = devices.iter().filter(|device| used > limit(&device.limits)).collect();
    sort_by_key(&mut exceeded, |device| limit(&device.limits));
    let describe = |alike: &[&Arc<Profile>]| {
        let ids: Vec<_> = alike.iter().map(|device| device.id.as_str()).collect();
        format!("{} on {}", limit(&alike[0].limits), ids.join(", "))
    };
    let limits: Vec<_> = exceeded.chunk_by(|a, b| limit(&a.limits) == limit(&b.limits)).map(describe).collect();
    (!limits.is_empty()).then(|| format!("{used} {what} are over the limit of {}", limits.join("; ")))
}

fn missing_sub_group_size(devices: &[Arc<Profile>], size: u64) -> Option<String> {
    let lacking = devices.iter().filter(|device| !device.sub_groups.sizes.contains(&size));
    let ids: Vec<_> = lacking.map(|device| device.id.as_str()).collect();
    (!ids.is_empty()).then(|| format!("the kernel requires sub-groups of {size}, which are not on {}", ids.join(", ")))
}

/// What an argument takes of `CL_DEVICE_MAX_PARAMETER_SIZE` on a 64-bit device.
fn passed_bytes(argument: &Argument) -> u64 {
    match argument.kind {
        ArgumentKind::Value(layout) => layout.size.into(),
        _ => 8,
    }
}
