//! The report on one kernel.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::layout::{ArgumentLayout, LocalMemory};
use super::options::Request;
use super::{Advice, ByName, advice};
use crate::compiler::diagnostic::Place;
use crate::compiler::kernel::Argument;
use crate::compiler::source::SourceMap;
use crate::device::kernel::{Declaration, Occupancy, Subject, work_items};
use crate::device::query::{ARGUMENT_QUERIES, Answer, KERNEL_QUERIES, Question, Type};
use crate::device::usage::Usage;
use crate::device::{Figure, KernelModel, LaunchError, Origin, Overrides, Profile};

/// The largest integer that JavaScript holds exactly. A larger group is counted as this.
const MAX_WORK_ITEMS: u64 = (1 << 53) - 1;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KernelReport {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Place>,
    pub info: ByName<Figure<Answer>>,
    /// Where the vendor's driver answers otherwise, by C name.
    pub notes: BTreeMap<String, String>,
    pub args: Vec<ByName<Value>>,
    pub arg_layouts: Vec<ArgumentLayout>,
    pub dimensions: u8,
    pub local_memory: LocalMemory,
    pub launch: Launch,
    pub sub_groups: SubGroupSplit,
    pub registers: Option<Registers>,
    pub occupancy: Option<Occupancy>,
    pub advice: Vec<Advice>,
    #[serde(skip)]
    pub(super) declaration: Arc<Declaration>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Launch {
    /// The size that the answers assume.
    pub local: Vec<u64>,
    pub error: Option<LaunchError>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SubGroupSplit {
    pub size: Figure,
    pub count: Figure,
    /// Lanes of the last sub-group that have no work-item.
    pub idle_lanes: u64,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Registers {
    pub vector: Figure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scalar: Option<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scratch_bytes: Option<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spill_bytes: Option<Figure>,
    /// In order of file and line.
    pub pressure: Vec<LinePressure>,
}

/// The most registers that are live on one line.
#[derive(Clone, Debug, Serialize)]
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
    /// A size is for whichever kernels have a `local` argument at its index. This one is for none of them.
    stray_argument: Option<usize>,
}

impl<'a> Context<'a> {
    pub fn new<'k>(
        request: &'a Request,
        sources: &'a SourceMap,
        kernels: impl Iterator<Item = &'k Declaration>,
    ) -> Self {
        let mut unused: Vec<usize> = request.local_arguments.keys().copied().collect();
        kernels.for_each(|kernel| unused.retain(|&index| !kernel.takes_local(index)));
        Self { request, sources, stray_argument: unused.first().copied() }
    }
}

impl KernelReport {
    pub(super) fn new(
        subject: &Subject,
        profile: &Arc<Profile>,
        overrides: Overrides,
        context: &Context,
    ) -> Result<Self, String> {
        let Context { request, sources, stray_argument } = *context;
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
            position: Place::of(declaration.span, sources),
            notes: notes(&model, &info),
            info,
            args: declaration.arguments.iter().map(argument_info).collect(),
            arg_layouts: declaration.arguments.iter().map(|argument| ArgumentLayout::of(argument, sources)).collect(),
            dimensions: declaration.survey.last_dimension + 1,
            local_memory: LocalMemory::of(&model, &local_arguments, sources),
            launch: Launch { local, error: error.or(stray_argument.map(|index| not_local(declaration, index))) },
            sub_groups: SubGroupSplit { size, count, idle_lanes: count.value * size.value - work_items },
            registers: model.usage.as_ref().map(|usage| Registers::of(usage, sources)),
            occupancy: model.occupancy(work_items, &local_arguments),
            advice: Vec::new(),
            declaration: declaration.clone(),
        };
        report.advice = advice::advise(&report, &model, subject, sources);
        Ok(report)
    }
}

fn notes(model: &KernelModel, info: &ByName<Figure<Answer>>) -> BTreeMap<String, String> {
    let mut notes = model.profile.notes.clone();
    if model.has_dynamic_stack {
        let note = "This is a minimum: the kernel recurses or calls unknown code, so its stack grows as it runs.";
        notes.insert("CL_KERNEL_PRIVATE_MEM_SIZE".into(), note.into());
    }
    notes.retain(|noted, _| info.0.iter().any(|(name, figure)| name == noted && figure.origin != Origin::Exact));
    notes
}

/// Enumerants and masks are given by name.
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
