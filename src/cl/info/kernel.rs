//! The rules of the five kernel calls. Their answers come from the rows that the report also uses.

use super::catalogue::{ARGUMENT_CALL, REFUSED, unknown};
use super::rows::KERNEL;
use super::value::Value;
use crate::error::{Code, Error, Result};
use crate::handle::{Device, Kernel};
use crate::object::kernel::KernelObject;
use crate::object::program::Origin;
use crate::table::Table;
use crate::{error, require};
use clscope_device::kernel::work_items;
use clscope_device::query::{ARGUMENT_QUERIES, Answer, Call, Input, KERNEL_QUERIES, KernelQuery, Question};

/// The `input_value` of `clGetKernelSubGroupInfo`.
#[derive(Clone, Copy, Debug)]
pub struct SubGroupInput<'a> {
    /// Empty for a null input, or one that is not whole `size_t`s.
    pub sizes: &'a [u64],
    /// How many sizes `CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT` gives.
    pub dimensions: usize,
}

impl<'a> SubGroupInput<'a> {
    /// The input of a call from C, where the output's size in bytes gives the dimensions.
    pub fn for_output(sizes: &'a [u64], output: Option<usize>) -> Self {
        Self { sizes, dimensions: output.map_or(3, |bytes| (bytes / size_of::<usize>()).clamp(1, 3)) }
    }
}

pub(super) fn kernel_info(objects: &Table, kernel: Kernel, name: u32) -> Result<Value> {
    let object = objects.get(kernel)?;
    let Ok(row) = find(Call::Info, name) else {
        return KERNEL.ask(objects, kernel.0, object, name).unwrap_or_else(|| Err(unknown(KERNEL.call, name)));
    };
    if row.name == "CL_KERNEL_ATTRIBUTES" && is_from_binary(objects, object) {
        return Ok(Answer::Text(String::new()).into());
    }
    Ok(row.answer(&Question::new(object.any_build().model()?, &[])).into())
}

pub(super) fn argument_info(objects: &Table, kernel: Kernel, index: u32, name: u32) -> Result<Value> {
    let object = objects.get(kernel)?;
    let argument = object.argument(index)?;
    require!(
        object.any_build().compilation.options.kernel_arg_info && !is_from_binary(objects, object),
        KERNEL_ARG_INFO_NOT_AVAILABLE,
        "build the program from source with the option -cl-kernel-arg-info"
    );
    let row = ARGUMENT_QUERIES.iter().find(|row| row.code == name).ok_or_else(|| unknown(ARGUMENT_CALL, name))?;
    Ok(row.answer(argument).into())
}

pub(super) fn info_on_device(
    objects: &Table,
    kernel: Kernel,
    device: Option<Device>,
    call: Call,
    name: u32,
    input: Option<SubGroupInput>,
) -> Result<Value> {
    let object = objects.get(kernel)?;
    let device = objects.choose_device(device, &objects[object.context].devices, "kernel's context")?;
    let unbuilt = || error!(INVALID_DEVICE, "the kernel's program was not built for {}", objects[device].id());
    let model = object.build_for(device).ok_or_else(unbuilt)?.model()?;
    let (row, local_sizes) = (find(call, name)?, object.local_sizes());
    let question = Question::new(model, &local_sizes);
    Ok(row.answer(&input.map_or(Ok(question), |input| with_input(question, row, input))?).into())
}

fn is_from_binary(objects: &Table, kernel: &KernelObject) -> bool {
    matches!(objects[kernel.program].origin, Origin::Binary)
}

fn find(call: Call, name: u32) -> Result<&'static KernelQuery> {
    KERNEL_QUERIES.iter().find(|row| row.call == call && row.code == name).ok_or_else(|| {
        let refusal = REFUSED.iter().find(|(query, _)| query.call == call.c_name() && query.code == name);
        refusal.map_or_else(|| unknown(call.c_name(), name), |(_, reason)| Error::new(Code::INVALID_VALUE, *reason))
    })
}

fn with_input<'a>(question: Question<'a>, row: &KernelQuery, input: SubGroupInput) -> Result<Question<'a>> {
    let SubGroupInput { sizes, dimensions } = input;
    match row.input {
        Input::None => Ok(question),
        Input::LocalSize => {
            require!(
                (1..=3).contains(&sizes.len()),
                INVALID_VALUE,
                "{} takes a local size of 1, 2 or 3 numbers",
                row.name
            );
            let work_items =
                work_items(sizes).ok_or_else(|| error!(INVALID_VALUE, "the product of {sizes:?} overflows"))?;
            Ok(Question { work_items, ..question })
        }
        Input::SubGroupCount => {
            require!(sizes.len() == 1, INVALID_VALUE, "{} takes one number, the count of sub-groups", row.name);
            require!(
                (1..=3).contains(&dimensions),
                INVALID_VALUE,
                "a local size has 1, 2 or 3 dimensions, not {dimensions}"
            );
            Ok(Question { sub_group_count: sizes[0], dimensions, ..question })
        }
    }
}
