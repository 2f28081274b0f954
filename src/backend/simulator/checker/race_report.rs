//! Describes a race, and what would remove it.

use super::cells::Record;
use super::clock::Clock;
use super::findings::Findings;
use super::races::Access;
use super::view::MachineView;
use crate::FindingKind;
use crate::simulator::memory::{LOCAL, Target, quoted};
use crate::simulator::program::Action;
use clscope_compiler::Language;
use clscope_compiler::ir::{MemoryScope, Op, Remark};
use clscope_compiler::kernel::DataType;

pub struct Race<'a> {
    pub clock: &'a Clock,
    pub access: Access,
    pub target: &'a Target,
    pub bytes: u32,
    /// The first byte that both touch, in the target's store.
    pub at: usize,
    pub other: Access,
    pub earlier: Record,
}

fn verb(access: Access) -> &'static str {
    match (access.writes, access.scope) {
        (true, _) if access.is_copy => "starts a copy to",
        (false, _) if access.is_copy => "starts a copy from",
        (true, Some(_)) => "atomically updates",
        (true, None) => "writes",
        (false, _) => "reads",
    }
}

impl Race<'_> {
    #[cold]
    pub fn report(&self, machine: &MachineView, findings: &mut Findings) {
        let Self { access, other, earlier, target, .. } = *self;
        let is_too_early = other.is_copy && !self.is_across_groups();
        let kind = if is_too_early { FindingKind::AsyncCopy } else { FindingKind::DataRace };
        findings.add(kind, [machine.site, other.site].map(|site| machine.span_of(site)), 1, || {
            let lane = if other.is_copy { 0 } else { earlier.lane };
            let work_item = machine.group.work_item_in(self.clock.group_of(earlier).into(), lane);
            let (place, line) = (self.place(machine), machine.line_of(other.site));
            let rival = if other.is_copy { "the copy".to_owned() } else { machine.group.name(work_item) };
            let action = if other.writes { "writes" } else { "reads" };
            let action = if other.is_copy { action } else { verb(other) };
            let remedy = match machine.language {
                Language::OpenCl => self.remedy(machine),
                Language::Wgsl => self.remedy_in_wgsl(machine),
                Language::Cuda => self.remedy_in_cuda(machine).to_owned(),
            };
            let description = format!("{} {place}, which {rival} {action} on line {line}, {remedy}", verb(access));
            let related = machine.site_of_work_item(other.site, work_item, &format!("{} {place}", verb(other)));
            (machine.site_of_lane(machine.site, target.lane, &description), vec![related])
        });
    }

    /// Such as "element 3 of `out`".
    fn place(&self, machine: &MachineView) -> String {
        let (memory, number) = (machine.memory, self.target.object as usize);
        let object = &memory.objects[number];
        let (offset, name) = ((self.at - object.start) as u32, quoted(&object.name));
        let mut arguments = memory.arguments.iter().zip(&machine.program.module.kernels[0].arguments);
        let binding = arguments.find(|&(&bound, argument)| bound == number && argument.binding.is_some());
        let variable = machine.program.module.globals.get(number - 1).and_then(|global| global.data_type.as_deref());
        let item = variable.map(DataType::innermost_item);
        match (binding, object.image) {
            _ if let Some(ty) = variable.filter(|ty| !ty.innermost_item().fields().is_empty()) => {
                quoted(&(object.name.clone() + &ty.path_to(offset)))
            }
            // An array of bytes is often cast, and the access does not tell to what.
            _ if item.is_some_and(|item| item.size == 1 && self.bytes > 1) => format!("byte {offset} of {name}"),
            (Some(_), Some(image)) => {
                let (x, y) =
                    (offset % image.row_pitch / image.pixel_bytes, offset % image.slice_pitch / image.row_pitch);
                format!("texel ({x}, {y}) of {name}")
            }
            (Some((_, argument)), None) if !argument.data_type.fields().is_empty() => {
                quoted(&(object.name.clone() + &argument.data_type.path_to(offset)))
            }
            _ => {
                let item_bytes = item.map(|item| item.size).filter(|&bytes| bytes > 0).or(object.element_bytes);
                format!("element {} of {name}", offset / item_bytes.unwrap_or(self.bytes))
            }
        }
    }

    fn is_across_groups(&self) -> bool {
        self.earlier.time < self.clock.group_start
    }

    fn remedy_in_cuda(&self, machine: &MachineView) -> &'static str {
        let is_one_line = machine.line_of(self.other.site) == machine.line_of(machine.site);
        match self.clock.distance(self.earlier, self.target.lane) {
            _ if self.access.scope.is_some() && self.other.scope.is_some() => {
                "in another block, which a `_block` atomic leaves out: drop that suffix"
            }
            MemoryScope::Device => {
                "in another block. No barrier orders blocks: use atomics, write to a separate buffer, or split the \
                 kernel in two"
            }
            _ if is_one_line && self.access.writes && self.other.writes => {
                "at the same time: use an atomic, or give each its own element"
            }
            MemoryScope::WorkGroup if is_one_line => {
                "at the same time: use an atomic, give each its own element, or part them with __syncthreads()"
            }
            MemoryScope::WorkGroup => "with no barrier between them: put __syncthreads() there",
            _ => {
                "with no barrier between them. This relies on the lanes of a warp running in lockstep, which CUDA does \
                 not promise, even for `volatile` memory: put __syncwarp() there, or use a shuffle"
            }
        }
    }

    fn remedy_in_wgsl(&self, machine: &MachineView) -> String {
        let (barrier, memory) = match &machine.memory.objects[self.target.object as usize] {
            object if object.store == LOCAL => ("workgroupBarrier()", "`var<workgroup>`"),
            object if object.image.is_some() => ("textureBarrier()", "textures"),
            _ => ("storageBarrier()", "`var<storage>`"),
        };
        let writes_a_component = |site: u32| {
            let before = &machine.program.steps[site.saturating_sub(1) as usize].action;
            matches!(before, Action::Operation(Op::Remark { remark: Remark::WholeVector { .. }, .. }))
        };
        let remedy = if self.is_across_groups() {
            "in another workgroup. No barrier orders workgroups: use an `atomic`, write to a separate buffer, or split \
             the work into two dispatches"
                .to_owned()
        } else if self.earlier.time < self.clock.last_barrier {
            format!("and the barrier between them does not cover {memory}: add {barrier}")
        } else if machine.line_of(self.other.site) != machine.line_of(machine.site) {
            format!("with no barrier between them: put {barrier} there")
        } else {
            format!("at the same time: use an `atomic`, give each its own element, or part them with {barrier}")
        };
        if writes_a_component(machine.site) || writes_a_component(self.other.site) {
            return format!("{remedy}. A write to one component may access the whole vector, unlike one to an array");
        }
        remedy
    }

    fn remedy(&self, machine: &MachineView) -> String {
        let flag = if self.target.store == LOCAL { "CLK_LOCAL_MEM_FENCE" } else { "CLK_GLOBAL_MEM_FENCE" };
        if self.access.scope.is_some() && self.other.scope.is_some() {
            let needed = match self.clock.distance(self.earlier, self.target.lane) {
                MemoryScope::Device => "device",
                MemoryScope::WorkGroup => "work_group",
                _ => "sub_group",
            };
            return format!("and the scope of one leaves out the other's work-item: give both memory_scope_{needed}");
        }
        if self.other.is_copy && !self.is_across_groups() {
            return "before that copy is known to be done: call wait_group_events on its event first".to_owned();
        }
        let remedy = if self.is_across_groups() {
            "in another work-group. No barrier orders work-groups: use atomics, write to a separate buffer, or split \
             the kernel in two"
                .to_owned()
        } else if self.earlier.time < self.clock.last_barrier {
            format!("and the barrier between them does not cover this memory: add {flag} to it")
        } else if self.access.is_copy {
            format!("and any work-item may copy any element: put barrier({flag}) before the copy")
        } else if machine.line_of(self.other.site) != machine.line_of(machine.site) {
            format!("with no barrier between them: put barrier({flag}) there")
        } else {
            format!("at the same time: use an atomic, give each its own element, or part them with barrier({flag})")
        };
        let may_synchronize_by_atomics = machine
            .program
            .steps
            .iter()
            .any(|step| matches!(step.action, Action::Operation(Op::Atomic(..))) && step.is_result_used);
        if may_synchronize_by_atomics && self.access.scope.is_none() && self.other.scope.is_none() {
            return format!(
                "{remedy}. A lock or flag orders them only with a release after the first and an acquire before the \
                 second, such as mem_fence({flag}) in both places"
            );
        }
        remedy
    }
}
