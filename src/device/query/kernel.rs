//! `clGetKernelInfo`, `clGetKernelWorkGroupInfo`, `clGetKernelSubGroupInfo` and `clGetKernelInfoAMD`.

use self::Call::*;
use self::Getter::*;
use super::Type::{Size, Sizes, Text, Uint, Ulong};
use super::{Answer, Type};
use crate::kernel::work_items;
use crate::{Driver, Figure, KernelModel, Origin};

/// The function that takes a query. Codes are unique only within one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Info,
    WorkGroup,
    SubGroup,
    Amd,
}

/// What `clGetKernelSubGroupInfo` reads from its `input_value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    None,
    /// One to three `size_t`, whose product is [`Question::work_items`].
    LocalSize,
    /// One `size_t`, which is [`Question::sub_group_count`].
    SubGroupCount,
}

/// All that an answer depends on.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    pub kernel: &'a KernelModel,
    /// The bytes of each `local` argument, at its index. One that is missing counts 0.
    pub local_arguments: &'a [u64],
    pub work_items: u64,
    pub sub_group_count: u64,
    /// How many sizes `CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT` gives.
    pub dimensions: usize,
}

pub struct KernelQuery {
    pub name: &'static str,
    pub code: u32,
    pub call: Call,
    pub ty: Type,
    pub input: Input,
    pub explanation: &'static str,
    getter: Getter,
    reads_declaration: bool,
}

enum Getter {
    Number(fn(&Question) -> Option<Figure>),
    Other(fn(&Question) -> Figure<Answer>),
}

impl Call {
    pub fn c_name(self) -> &'static str {
        match self {
            Call::Info => "clGetKernelInfo",
            Call::WorkGroup => "clGetKernelWorkGroupInfo",
            Call::SubGroup => "clGetKernelSubGroupInfo",
            Call::Amd => "clGetKernelInfoAMD",
        }
    }
}

impl<'a> Question<'a> {
    /// A question about a group of the kernel's default local size.
    pub fn new(kernel: &'a KernelModel, local_arguments: &'a [u64]) -> Self {
        let work_items = work_items(&kernel.default_local_size()).unwrap_or(u64::MAX);
        Self { kernel, local_arguments, work_items, sub_group_count: 1, dimensions: 3 }
    }
}

impl KernelQuery {
    /// The answer and its origin, or `None` where it is unknown or means nothing on this device.
    pub fn figure(&self, question: &Question) -> Option<Figure<Answer>> {
        let declaration = &question.kernel.declaration;
        let is_name = self.name == "CL_KERNEL_FUNCTION_NAME";
        if self.reads_declaration && declaration.is_name_only || is_name && declaration.is_unnamed {
            return None;
        }
        match self.getter {
            Getter::Number(getter) => Some(getter(question)?.convert(|number| self.ty.of(number))),
            Getter::Other(getter) => Some(getter(question)),
        }
    }

    /// What the call returns, which is 0 where there is no figure.
    pub fn answer(&self, question: &Question) -> Answer {
        self.figure(question).map_or_else(|| self.ty.of(0), |figure| figure.value)
    }

    /// The query has no answer for a kernel of which a log gives only the name.
    const fn needs_declaration(mut self) -> Self {
        self.reads_declaration = true;
        self
    }

    const fn with_input(mut self, input: Input) -> Self {
        self.input = input;
        self
    }
}

const fn row(
    name: &'static str,
    code: u32,
    call: Call,
    ty: Type,
    explanation: &'static str,
    getter: Getter,
) -> KernelQuery {
    KernelQuery { name, code, call, ty, input: Input::None, explanation, getter, reads_declaration: false }
}

#[rustfmt::skip]
pub static KERNEL_QUERIES: &[KernelQuery] = &[
    row("CL_KERNEL_FUNCTION_NAME", 0x1190, Info, Text,
        "The kernel's name.",
        Other(|q| Figure::exact(Answer::Text(q.kernel.declaration.name.clone())))),
    row("CL_KERNEL_NUM_ARGS", 0x1191, Info, Uint,
        "The number of arguments that it declares.",
        Number(|q| Some(Figure::exact(q.kernel.declaration.arguments.len() as u64)))).needs_declaration(),
    row("CL_KERNEL_ATTRIBUTES", 0x1195, Info, Text,
        "The text inside each `__attribute__((...))` of its declaration.",
        Other(attributes)).needs_declaration(),

    row("CL_KERNEL_WORK_GROUP_SIZE", 0x11B0, WorkGroup, Size,
        "The most work-items that a group of this kernel can have. Registers or a required size can lower it, but not on Intel.",
        Number(|q| Some(q.kernel.reported_work_group_size()))),
    row("CL_KERNEL_COMPILE_WORK_GROUP_SIZE", 0x11B1, WorkGroup, Sizes,
        "The size in `reqd_work_group_size`, or three zeros.",
        Other(required_size)).needs_declaration(),
    row("CL_KERNEL_LOCAL_MEM_SIZE", 0x11B2, WorkGroup, Ulong,
        "Bytes of local memory for each group: `local` variables, `local` arguments as now set, and padding.",
        Number(|q| Some(q.kernel.local_bytes(q.local_arguments)))),
    row("CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", 0x11B3, WorkGroup, Size,
        "A group of a multiple of this size leaves no lane idle.",
        Number(|q| Some(preferred_multiple(q)))),
    row("CL_KERNEL_PRIVATE_MEM_SIZE", 0x11B4, WorkGroup, Ulong,
        "Bytes of private memory for each work-item that are not in registers.",
        Number(|q| q.kernel.private_bytes())),
    row("CL_KERNEL_SPILL_MEM_SIZE_INTEL", 0x4109, WorkGroup, Ulong,
        "Bytes of values for each work-item that the compiler moved to memory for want of registers.",
        Number(|q| q.kernel.usage.as_ref()?.spill_bytes)),

    row("CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE", 0x2033, SubGroup, Size,
        "The work-items in a full sub-group, which AMD calls a wavefront and NVIDIA a warp.",
        Number(|q| Some(q.kernel.sub_group_size_for(q.work_items)))).with_input(Input::LocalSize),
    row("CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE", 0x2034, SubGroup, Size,
        "The sub-groups in a work-group of this local size. The last may be partly empty.",
        Number(|q| Some(q.kernel.sub_group_count(q.work_items)))).with_input(Input::LocalSize),
    row("CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT", 0x11B8, SubGroup, Sizes,
        "The local size that makes this many full sub-groups, or zeros if it is too large.",
        Other(local_size_for_count)).with_input(Input::SubGroupCount),
    row("CL_KERNEL_MAX_NUM_SUB_GROUPS", 0x11B9, SubGroup, Size,
        "The sub-groups in the largest work-group of this kernel.",
        Number(|q| Some(q.kernel.max_work_group_size.combine(q.kernel.reported_sub_group_size(), u64::div_ceil)))),
    row("CL_KERNEL_COMPILE_NUM_SUB_GROUPS", 0x11BA, SubGroup, Size,
        "The number of sub-groups that the source requires. Neither OpenCL C nor WGSL can, so it is 0.",
        Number(|q| Some(Figure::exact(0).modelled_unless(has_sub_groups(q))))),
    row("CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL", 0x410A, SubGroup, Size,
        "The size in `intel_reqd_sub_group_size`, or 0.",
        Number(|q| Some(required_sub_group_size(q)))).needs_declaration(),

    row("CL_KERNELINFO_SCRATCH_REGS", 0x1, Amd, Size,
        "Private memory that is not in registers, in 32-bit words for each work-item.",
        Number(|q| Some(scratch_bytes(q)?.map(|bytes| bytes.div_ceil(4))))),
    row("CL_KERNELINFO_WAVEFRONT_PER_SIMD", 0x2, Amd, Size,
        "The sub-groups of this kernel that one SIMD holds at once.",
        Number(|q| q.kernel.waves_per_simd(q.work_items, q.local_arguments))),
    row("CL_KERNELINFO_WAVEFRONT_SIZE", 0x3, Amd, Size,
        "The sub-group size that the kernel is compiled for.",
        Number(|q| Some(q.kernel.reported_sub_group_size()))),
    row("CL_KERNELINFO_AVAILABLE_GPRS", 0x4, Amd, Size,
        "The most 32-bit registers that a work-item can have. AMD's GPUs count VGPRs and SGPRs instead.",
        Number(|q| available_registers(q).filter(|_| !is_amd(q)))),
    row("CL_KERNELINFO_USED_GPRS", 0x5, Amd, Size,
        "The 32-bit registers that each work-item uses. AMD's GPUs count VGPRs and SGPRs instead.",
        Number(|q| used_registers(q).filter(|_| !is_amd(q)))),
    row("CL_KERNELINFO_AVAILABLE_LDS_SIZE", 0x6, Amd, Size,
        "The most bytes of local memory that a group can have.",
        Number(|q| Some(Figure::new(q.kernel.profile.limits.local_memory, q.kernel.profile.origin())))),
    row("CL_KERNELINFO_USED_LDS_SIZE", 0x7, Amd, Size,
        "Bytes of `local` variables, without arguments: as declared, unless a vendor's output gives them.",
        Number(|q| Some(q.kernel.static_local_bytes()))),
    row("CL_KERNELINFO_AVAILABLE_STACK_SIZE", 0x8, Amd, Size,
        "Always 0, as on ROCm: no device has a fixed stack.",
        Number(|_| None)),
    row("CL_KERNELINFO_USED_STACK_SIZE", 0x9, Amd, Size,
        "Bytes of scratch memory for each work-item.",
        Number(scratch_bytes)),
    row("CL_KERNELINFO_AVAILABLE_SGPRS", 0xA, Amd, Size,
        "The scalar registers that a wave can address. Only AMD's GPUs have them.",
        Number(|q| q.kernel.profile.registers.as_ref()?.scalar_max.map(Figure::modelled))),
    row("CL_KERNELINFO_USED_SGPRS", 0xB, Amd, Size,
        "The scalar registers that each wave uses. Special ones count, so it can exceed those available.",
        Number(|q| q.kernel.usage.as_ref()?.scalar_registers)),
    row("CL_KERNELINFO_AVAILABLE_VGPRS", 0xC, Amd, Size,
        "The most 32-bit vector registers that a work-item can have.",
        Number(available_registers)),
    row("CL_KERNELINFO_USED_VGPRS", 0xD, Amd, Size,
        "The 32-bit vector registers that each work-item uses.",
        Number(used_registers)),
];

fn required_size(question: &Question) -> Figure<Answer> {
    Figure::exact(Answer::Sizes(question.kernel.declaration.required_work_group_size.unwrap_or([0; 3]).into()))
}

/// Vendors' drivers spell and order attributes in their own ways.
fn attributes(question: &Question) -> Figure<Answer> {
    let KernelModel { declaration, profile, .. } = question.kernel;
    let text = &declaration.attributes;
    Figure::exact(Answer::Text(text.clone())).modelled_unless(text.is_empty() || profile.driver.is_ours())
}

/// Where EUs are fused the answer is at best modelled, since Intel's compiler can turn fusion off for a kernel.
fn preferred_multiple(question: &Question) -> Figure {
    let fused = question.kernel.profile.sub_groups.fused;
    question.kernel.reported_sub_group_size().map(|size| size * fused).modelled_unless(fused == 1)
}

fn required_sub_group_size(question: &Question) -> Figure {
    let size = question.kernel.declaration.required_sub_group_size;
    Figure::exact(size.unwrap_or(0)).modelled_unless(size.is_none() || question.kernel.obeys_required_sub_group_size())
}

/// The private bytes, for the two queries that ROCm answers with 0 whatever a kernel's scratch. Any other answer is
/// then not the driver's.
fn scratch_bytes(question: &Question) -> Option<Figure> {
    let bytes = question.kernel.private_bytes()?;
    Some(bytes.modelled_unless(bytes.value == 0 || !is_amd(question)))
}

fn has_sub_groups(question: &Question) -> bool {
    let profile = &question.kernel.profile;
    profile.has_extension("cl_khr_subgroups") || profile.has_feature("__opencl_c_subgroups")
}

fn is_amd(question: &Question) -> bool {
    question.kernel.profile.driver == Driver::Rocm
}

fn used_registers(question: &Question) -> Option<Figure> {
    Some(question.kernel.usage.as_ref()?.vector_registers)
}

fn available_registers(question: &Question) -> Option<Figure> {
    let KernelModel { profile, sub_group_size, .. } = question.kernel;
    let registers = profile.registers.as_ref()?;
    if registers.file.is_some() {
        return Some(Figure::modelled(registers.max));
    }
    // Where a thread owns its registers, its lanes share them.
    let most = sub_group_size.map(|size| profile.registers_at(size).map_or(0, |registers| registers.max));
    Some(most.resting_on(Origin::Modelled))
}

/// The figure's range is that of the first dimension. The others are 1.
fn local_size_for_count(question: &Question) -> Figure<Answer> {
    let kernel = question.kernel;
    let wanted = kernel.reported_sub_group_size().map(|size| size.saturating_mul(question.sub_group_count));
    let [least, _] = kernel.max_work_group_size.bounds();
    let limit = kernel.max_work_group_size.map(|size| size.min(kernel.profile.limits.work_item_sizes[0]));
    let first = if wanted.bounds()[1] <= least.min(limit.value) {
        wanted.resting_on(kernel.profile.origin())
    } else {
        let fitted = wanted.combine(limit, |size, limit| if size <= limit { size } else { 0 });
        // A size between the ends of the range may fit where the largest does not.
        let most = wanted.bounds()[1].min(limit.bounds()[1]).max(fitted.value);
        Figure { range: fitted.range.map(|[low, _]| [low, most]), ..fitted }
    };
    first.convert(|first| {
        Answer::Sizes((0..question.dimensions).map(|axis| if axis == 0 { first } else { first.min(1) }).collect())
    })
}
