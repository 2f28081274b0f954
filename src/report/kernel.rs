//! The report on one kernel.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::layout::{ArgumentLayout, LocalMemory};
use super::options::Request;
use super::{Advice, ByName, Inspector, advice};
use crate::compiler::Language;
use crate::compiler::diagnostic::Place;
use crate::compiler::kernel::Argument;
use crate::compiler::source::SourceMap;
use crate::device::kernel::{Declaration, Occupancy, Subject, work_items};
use crate::device::query::{ARGUMENT_QUERIES, Answer, KERNEL_QUERIES, Question, Type};
use crate::device::usage::Usage;
use crate::device::{Figure, KernelModel, LaunchError, Origin, Overrides, Profile};

/// The largest integer that JavaScript holds exactly. A larger group is counted as this.
const MAX_WORK_ITEMS: u64 = (1 << 53) - 1;

/// What a device's driver would say of one kernel, and what follows from that.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct KernelReport {
    pub name: String,
    /// The mangled name of a CUDA kernel. Absent where nvcc's would hold a hash or an expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub symbol: Option<String>,
    /// Where the kernel is declared. Absent for a kernel from a code object.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub position: Option<Place>,
    /// Every kernel query that has a value on this device, by C name, such as `CL_KERNEL_WORK_GROUP_SIZE`.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, Figure<number | string | number[]>>"))]
    pub info: ByName<Figure<Answer>>,
    /// Where the vendor's driver answers otherwise than `info`, what it says and why, by C name.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, string>"))]
    pub notes: BTreeMap<String, String>,
    /// The answers of `clGetKernelArgInfo` for each argument.
    #[cfg_attr(feature = "typescript", ts(type = "ArgumentInfo[]"))]
    pub args: Vec<ByName<Value>>,
    /// What a host must pass for each entry of `args`.
    pub arg_layouts: Vec<ArgumentLayout>,
    /// How many dimensions of the NDRange the kernel asks about, from 1 to 3.
    pub dimensions: u8,
    pub local_memory: LocalMemory,
    pub launch: AssumedLaunch,
    pub sub_groups: SubGroupSplit,
    /// Null where nothing is known of the kernel's registers.
    pub registers: Option<Registers>,
    /// Null where the device's register file is unknown.
    pub occupancy: Option<Occupancy>,
    pub advice: Vec<Advice>,
    /// Present for WGSL.
    // It is held as JSON, so that a wasm module without WGSL needs no code for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional, as = "Option<super::shader::ShaderInterface>"))]
    pub shader: Option<Value>,
    /// What `cudaFuncGetAttributes` and the occupancy calls would answer. Present for CUDA on an NVIDIA device.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional, as = "Option<Vec<super::cuda::RuntimeAnswer>>"))]
    pub runtime: Option<Value>,
    #[serde(skip)]
    pub(super) declaration: Arc<Declaration>,
}

/// The launch that a kernel's report is about.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct AssumedLaunch {
    /// The work-group size that the answers assume.
    pub local: Vec<u64>,
    /// Null if the device would accept the launch.
    pub error: Option<LaunchError>,
}

/// How a work-group of the size `launch.local` splits into sub-groups.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SubGroupSplit {
    /// The number of lanes in a sub-group.
    pub size: Figure,
    /// The number of sub-groups in the work-group.
    pub count: Figure,
    /// Lanes of the last sub-group that have no work-item.
    pub idle_lanes: u64,
}

/// The registers that a kernel uses, and the private memory that does not fit in them.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Registers {
    /// 32-bit registers for each work-item.
    pub vector: Figure,
    /// AMD's scalar registers for each wave.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub scalar: Option<Figure>,
    /// Private memory for each work-item that is not in registers, spills included.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub scratch_bytes: Option<Figure>,
    /// The part of `scratchBytes` that is there because the registers ran out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub spill_bytes: Option<Figure>,
    /// The registers that are live on each source line, in order of file and line. Empty without an estimate.
    pub pressure: Vec<LinePressure>,
}

/// The most registers that are live on one line.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LinePressure {
    pub file: String,
    pub line: u32,
    pub vector: u64,
    pub scalar: u64,
}

/// What the kernels of one report share.
pub(super) struct Context<'a> {
    request: &'a Request<'a>,
    sources: &'a SourceMap,
    /// An index in `localArgs` at which none of the kernels has a `local` argument.
    stray_argument: Option<usize>,
    kernel_count: usize,
}

impl<'a> Context<'a> {
    pub fn new<'k>(
        request: &'a Request,
        sources: &'a SourceMap,
        kernels: impl Iterator<Item = &'k Declaration>,
    ) -> Self {
        let mut unused: Vec<usize> = request.local_arguments.keys().copied().collect();
        let mut kernel_count = 0;
        for kernel in kernels {
            unused.retain(|&index| !kernel.takes_local(index));
            kernel_count += 1;
        }
        Self { request, sources, stray_argument: unused.first().copied(), kernel_count }
    }
}

impl KernelReport {
    pub(super) fn new(
        subject: &Subject,
        profile: &Arc<Profile>,
        overrides: Overrides,
        context: &Context,
        inspector: &Inspector,
    ) -> Result<Self, String> {
        let Context { request, sources, stray_argument, kernel_count } = *context;
        let local = request.local.map_or_else(|| subject.declaration.default_local_size(profile), <[u64]>::to_vec);
        let work_items = work_items(&local).unwrap_or(u64::MAX).min(MAX_WORK_ITEMS);
        let overrides = Overrides { work_items: Some(work_items), ..overrides };
        let model = subject.on(profile, &overrides)?;
        let declaration = &model.declaration;
        let bytes_at = |index| request.local_arguments.get(&index).copied().unwrap_or(0);
        let local_arguments: Vec<u64> = (0..declaration.arguments.len()).map(bytes_at).collect();

        let (size, count) = (model.sub_group_size, model.sub_group_count(work_items));
        let dimensions = local.len().clamp(1, 3);
        let question = Question {
            work_items,
            sub_group_count: count.value,
            dimensions,
            ..Question::new(&model, &local_arguments)
        };
        let answers = KERNEL_QUERIES.iter().filter_map(|query| Some((query.name, query.figure(&question)?)));
        let info = ByName(answers.collect());
        let error = model.check_launch(&local, &local_arguments).err();
        let mut report = Self {
            name: declaration.name.clone(),
            symbol: declaration.cuda.as_ref().and_then(|cuda| cuda.symbol.clone()),
            position: Place::of(declaration.span, sources),
            notes: notes(&model, &info),
            info,
            args: declaration.arguments.iter().map(argument_info).collect(),
            arg_layouts: ArgumentLayout::of_all(&declaration.arguments, kernel_count, sources),
            dimensions: declaration.survey.last_dimension + 1,
            local_memory: LocalMemory::of(&model, &local_arguments, sources),
            launch: AssumedLaunch { local, error: error.or(stray_argument.map(|index| not_local(declaration, index))) },
            sub_groups: SubGroupSplit { size, count, idle_lanes: count.value * size.value - work_items },
            registers: model.usage.as_ref().map(|usage| Registers::of(usage, sources)),
            occupancy: model.occupancy(work_items, &local_arguments),
            advice: Vec::new(),
            shader: None,
            runtime: (inspector.runtime_answers)(&model, work_items),
            declaration: declaration.clone(),
        };
        report.advice = advice::advise(&report, &model, subject, sources);
        Ok(report)
    }
}

impl KernelReport {
    /// Puts its messages into the terms of `language`.
    pub(super) fn reword(&mut self, language: Language) {
        let related = self.advice.iter_mut().flat_map(|advice| &mut advice.related);
        related.for_each(|related| language.reword(&mut related.message));
        let messages = self.advice.iter_mut().map(|advice| &mut advice.message);
        let error = self.launch.error.iter_mut().map(|error| &mut error.message);
        messages.chain(error).chain(self.notes.values_mut()).for_each(|message| language.reword(message));
    }
}

/// The device's notes on those answers in `info` that are not exact.
fn notes(model: &KernelModel, info: &ByName<Figure<Answer>>) -> BTreeMap<String, String> {
    let mut notes = model.profile.notes.clone();
    if model.has_dynamic_stack {
        let note = "This is a minimum: the kernel recurses or calls unknown code, so its stack grows as it runs.";
        notes.insert("CL_KERNEL_PRIVATE_MEM_SIZE".into(), note.into());
    }
    notes.retain(|noted, _| info.0.iter().any(|(name, figure)| name == noted && figure.origin != Origin::Exact));
    notes
}

/// The answers of `clGetKernelArgInfo`, with enumerants and masks by name.
fn argument_info(argument: &Argument) -> ByName<Value> {
    let spelt = ARGUMENT_QUERIES.iter().map(|query| {
        let answer = query.answer(argument);
        let value = match query.ty {
            Type::Mask(names) => names.bits_of(answer.number().unwrap_or(0)).map(|bit| bit.c_name).collect(),
            ty => Value::String(ty.spell(&answer)),
        };
        (query.name, value)
    });
    ByName(spelt.collect())
}

fn not_local(kernel: &Declaration, index: usize) -> LaunchError {
    let (name, problem) = match kernel.arguments.get(index) {
        Some(argument) => ("CL_INVALID_ARG_VALUE", format!("'{}' is not a `local` pointer", argument.name)),
        None => ("CL_INVALID_ARG_INDEX", format!("'{}' has {} arguments", kernel.name, kernel.arguments.len())),
    };
    LaunchError { name, message: format!("a size is given for argument {index}, counting from 0, and {problem}") }
}

impl Registers {
    fn of(usage: &Usage, sources: &SourceMap) -> Self {
        let mut lines = BTreeMap::new();
        for pressure in &usage.pressure {
            if let Some(line) = sources.line(pressure.span) {
                let (vector, scalar) = lines.entry(line).or_insert((0, 0));
                (*vector, *scalar) = (pressure.vector.max(*vector), pressure.scalar.max(*scalar));
            }
        }
        let line =
            |((file, line), (vector, scalar)): ((&str, _), _)| LinePressure { file: file.into(), line, vector, scalar };
        Self {
            vector: usage.vector_registers,
            scalar: usage.scalar_registers,
            scratch_bytes: usage.scratch_bytes,
            spill_bytes: usage.spill_bytes,
            pressure: lines.into_iter().map(line).collect(),
        }
    }
}
