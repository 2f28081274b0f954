//! The `clGet*Info` calls. Each is a table; those that follow from a profile or a kernel are in `device::query`.
//!
//! When several errors apply, the order is: the object; the device or argument index; whether the call is available;
//! the query's name; its input; the size of the output.

mod kernel;
mod objects;
mod value;

pub use value::Value;

use super::constants::value_of;
use super::*;
use clscope_device::query::{ARGUMENT_QUERIES, Call, DEVICE_QUERIES, DeviceQuery, KERNEL_QUERIES, PLATFORM_QUERIES};
use objects::*;

/// An info call, with what it is about.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    Platform(Platform),
    Device(Device),
    Context(Context),
    Queue(Queue),
    Memory(Memory),
    Image(Memory),
    Pipe(Memory),
    Sampler(Sampler),
    Program(Program),
    Build(Program, Option<Device>),
    Kernel(Kernel),
    Argument(Kernel, u32),
    WorkGroup(Kernel, Option<Device>),
    SubGroup(Kernel, Option<Device>, SubGroupInput<'a>),
    Amd(Kernel, Option<Device>),
    Event(Event),
    Profiling(Event),
}

#[derive(Clone, Copy, Debug)]
pub struct SubGroupInput<'a> {
    /// Empty for a null input, or one that is not whole `size_t`s.
    pub sizes: &'a [u64],
    /// How many sizes `CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT` gives.
    pub dimensions: usize,
}

impl<'a> SubGroupInput<'a> {
    /// As C asks, with the bytes of the output if there is one.
    pub fn for_output(sizes: &'a [u64], output: Option<usize>) -> Self {
        Self { sizes, dimensions: output.map_or(3, |bytes| (bytes / size_of::<usize>()).clamp(1, 3)) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Query {
    /// The C function that takes it.
    pub call: &'static str,
    pub name: &'static str,
    pub code: u32,
}

/// Every query of every call.
pub fn queries() -> Vec<Query> {
    let query = |call, name, code| Query { call, name, code };
    let mut all = Vec::new();
    all.extend(PLATFORM_QUERIES.iter().map(|row| query("clGetPlatformInfo", row.name, row.code)));
    all.extend(device_rows().map(|row| query(DEVICE.call, row.name, row.code)));
    all.extend(DEVICE.queries().chain(CONTEXT.queries()).chain(QUEUE.queries()).chain(MEMORY.queries()));
    all.extend(IMAGE.queries().chain(SAMPLER.queries()).chain(PROGRAM.queries()).chain(BUILD.queries()));
    all.extend(KERNEL.queries());
    all.extend(KERNEL_QUERIES.iter().map(|row| query(row.call.c_name(), row.name, row.code)));
    all.extend(kernel::REFUSED.iter().map(|(query, _)| *query));
    all.extend(ARGUMENT_QUERIES.iter().map(|row| query(kernel::ARGUMENT_CALL, row.name, row.code)));
    all.extend(EVENT.queries().chain(PROFILING.queries()));
    all
}

impl Runtime {
    /// The answer to a query. A handle in it is not retained, and may be used for as long as its object lives.
    pub fn info(&mut self, subject: Subject, name: u32) -> Result<Value> {
        let value = self.answer(subject, name)?;
        value.handles().iter().for_each(|handle| self.objects.hand_out(*handle));
        Ok(value)
    }

    fn answer(&self, subject: Subject, name: u32) -> Result<Value> {
        let objects = &self.objects;
        match subject {
            Subject::Platform(platform) => {
                objects.get(platform)?;
                let row = PLATFORM_QUERIES.iter().find(|row| row.code == name);
                Ok(row.ok_or_else(|| unknown("clGetPlatformInfo", name))?.answer().into())
            }
            Subject::Device(device) => self.device_info(device, name),
            Subject::Context(context) => CONTEXT.ask(self, context.0, objects.get(context)?, name),
            Subject::Queue(queue) => QUEUE.ask(self, queue.0, objects.get(queue)?, name),
            Subject::Memory(memory) => MEMORY.ask(self, memory.0, objects.get(memory)?, name),
            Subject::Image(image) => IMAGE.ask(self, image.0, &self.image(image)?.1, name),
            Subject::Pipe(_) => Err(error!(INVALID_MEM_OBJECT, "this is not a pipe; no device has them")),
            Subject::Sampler(sampler) => SAMPLER.ask(self, sampler.0, objects.get(sampler)?, name),
            Subject::Program(program) => PROGRAM.ask(self, program.0, objects.get(program)?, name),
            Subject::Build(program, device) => {
                let object = objects.get(program)?;
                BUILD.ask(
                    self,
                    program.0,
                    object.build_for(self.choose_device(device, &object.devices, "program")?),
                    name,
                )
            }
            Subject::Kernel(kernel) => self.kernel_info(kernel, name),
            Subject::Argument(kernel, index) => self.argument_info(kernel, index, name),
            Subject::WorkGroup(kernel, device) => self.info_on_device(kernel, device, Call::WorkGroup, name, None),
            Subject::SubGroup(kernel, device, input) => {
                self.info_on_device(kernel, device, Call::SubGroup, name, Some(input))
            }
            Subject::Amd(kernel, device) => self.info_on_device(kernel, device, Call::Amd, name, None),
            Subject::Event(event) => EVENT.ask(self, event.0, objects.get(event)?, name),
            Subject::Profiling(event) => PROFILING.ask(self, event.0, self.profiled(event)?, name),
        }
    }

    fn device_info(&self, device: Device, name: u32) -> Result<Value> {
        let object = self.objects.get(device)?;
        let mut rows = device_rows().filter(|row| row.code == name);
        let Some(first) = rows.clone().next() else { return DEVICE.ask(self, device.0, object, name) };
        let lacking =
            || error!(INVALID_VALUE, "the OpenCL version and extensions of {} have no {}", object.id(), first.name);
        Ok(rows.find_map(|row| row.answer(&object.profile)).ok_or_else(lacking)?.into())
    }
}

/// clinfo lists a kernel's query among a device's, and so does the table.
fn device_rows() -> impl Iterator<Item = &'static DeviceQuery> + Clone {
    DEVICE_QUERIES.iter().filter(|row| !row.name.starts_with("CL_KERNEL_"))
}

/// The error for a name that `call` does not take.
fn unknown(call: &str, name: u32) -> Error {
    // AMD's codes are so small that any slip would seem to be one of them.
    match queries().into_iter().find(|query| query.code == name && query.call != Call::Amd.c_name()) {
        Some(query) => error!(INVALID_VALUE, "{} is a query of {}, not of {call}", query.name, query.call),
        None => error!(INVALID_VALUE, "{name:#x} is not a query of {call}"),
    }
}

/// The values in a list of properties, in the order of `names`. Any other name, or a repeat, is an error.
pub(super) fn pick_properties<const N: usize>(properties: &[(u64, u64)], names: [&str; N]) -> Result<[Option<u64>; N]> {
    let mut values = [None; N];
    for &(code, value) in properties {
        let index = names.iter().position(|name| value_of(name) == Some(code as i64));
        let index =
            index.ok_or_else(|| error!(INVALID_VALUE, "{code:#x} is not among the properties {}", names.join(", ")))?;
        require!(values[index].replace(value).is_none(), INVALID_VALUE, "{} is given twice", names[index]);
    }
    Ok(values)
}
