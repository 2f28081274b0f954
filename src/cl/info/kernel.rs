//! The rules of the five kernel calls. Their answers come from the rows that the report also uses.

use super::objects::KERNEL;
use super::{Query, SubGroupInput, Value, unknown};
use crate::kernel::KernelObject;
use crate::program::Origin;
use crate::{Code, Device, Error, Kernel, Result, Runtime, error, require};
use clscope_device::kernel::work_items;
use clscope_device::query::{ARGUMENT_QUERIES, Answer, Call, Input, KERNEL_QUERIES, KernelQuery, Question};

pub(super) const ARGUMENT_CALL: &str = "clGetKernelArgInfo";

/// Queries that exist but have no answer for any kernel of ours, and why.
pub(super) const REFUSED: [(Query, &str); 1] = [(
    Query { call: "clGetKernelWorkGroupInfo", name: "CL_KERNEL_GLOBAL_WORK_SIZE", code: 0x11B5 },
    "only a built-in kernel or a custom device has a CL_KERNEL_GLOBAL_WORK_SIZE",
)];

impl Runtime {
    pub(super) fn kernel_info(&self, kernel: Kernel, name: u32) -> Result<Value> {
        let object = self.objects.get(kernel)?;
        let Ok(row) = find(Call::Info, name) else { return KERNEL.ask(self, kernel.0, object, name) };
        if row.name == "CL_KERNEL_ATTRIBUTES" && self.is_from_binary(object) {
            return Ok(Answer::Text(String::new()).into());
        }
        Ok(row.answer(&Question::new(object.any_build().model()?, &[])).into())
    }

    pub(super) fn argument_info(&self, kernel: Kernel, index: u32, name: u32) -> Result<Value> {
        let object = self.objects.get(kernel)?;
        let argument = object.argument(index)?;
        require!(
            object.any_build().compilation.options.kernel_arg_info && !self.is_from_binary(object),
            KERNEL_ARG_INFO_NOT_AVAILABLE,
            "build the program from source with the option -cl-kernel-arg-info"
        );
        let row = ARGUMENT_QUERIES.iter().find(|row| row.code == name).ok_or_else(|| unknown(ARGUMENT_CALL, name))?;
        Ok(row.answer(argument).into())
    }

    pub(super) fn info_on_device(
        &self,
        kernel: Kernel,
        device: Option<Device>,
        call: Call,
        name: u32,
        input: Option<SubGroupInput>,
    ) -> Result<Value> {
        let object = self.objects.get(kernel)?;
        let device = self.choose_device(device, &self.objects[object.context].devices, "kernel's context")?;
        let unbuilt = || error!(INVALID_DEVICE, "the kernel's program was not built for {}", self.objects[device].id());
        let model = object.build_for(device).ok_or_else(unbuilt)?.model()?;
        let (row, local_sizes) = (find(call, name)?, object.local_sizes());
        let question = Question::new(model, &local_sizes);
        Ok(row.answer(&input.map_or(Ok(question), |input| with_input(question, row, input))?).into())
    }

    fn is_from_binary(&self, kernel: &KernelObject) -> bool {
        matches!(self.objects[kernel.program].origin, Origin::Binary)
    }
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
