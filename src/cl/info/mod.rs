//! The `clGet*Info` calls. Each query is a row: in `rows` if an object's state answers it, and in
//! [`clscope_device::query`] if a profile or a kernel does.
//!
//! When several errors apply, the order is: the object; the device or argument index; whether the call is available;
//! the query's name; its input; the size of the output.

mod catalogue;
mod kernel;
mod rows;
mod value;

pub use self::catalogue::queries;
pub use self::kernel::SubGroupInput;
pub use self::rows::Query;
pub use self::value::Value;

use self::catalogue::{device_rows, unknown};
use self::kernel::{argument_info, info_on_device, kernel_info};
use self::rows::Rows;
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Context, Device, Event, Handle, Kernel, Memory, Platform, Program, Queue, Sampler};
use crate::object::event::EventObject;
use crate::table::Table;
use crate::{error, require};
use clscope_device::query::{Call, PLATFORM_QUERIES};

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

pub(crate) fn answer(objects: &Table, subject: Subject, name: u32) -> Result<Value> {
    match subject {
        Subject::Platform(platform) => {
            objects.get(platform)?;
            let row = PLATFORM_QUERIES.iter().find(|row| row.code == name);
            Ok(row.ok_or_else(|| unknown("clGetPlatformInfo", name))?.answer().into())
        }
        Subject::Device(device) => device_info(objects, device, name),
        Subject::Context(context) => ask(&rows::CONTEXT, objects, context.0, objects.get(context)?, name),
        Subject::Queue(queue) => ask(&rows::QUEUE, objects, queue.0, objects.get(queue)?, name),
        Subject::Memory(memory) => ask(&rows::MEMORY, objects, memory.0, objects.get(memory)?, name),
        Subject::Image(image) => ask(&rows::IMAGE, objects, image.0, &objects.image(image)?.1, name),
        Subject::Pipe(_) => Err(error!(INVALID_MEM_OBJECT, "this is not a pipe; no device has them")),
        Subject::Sampler(sampler) => ask(&rows::SAMPLER, objects, sampler.0, objects.get(sampler)?, name),
        Subject::Program(program) => ask(&rows::PROGRAM, objects, program.0, objects.get(program)?, name),
        Subject::Build(program, device) => {
            let object = objects.get(program)?;
            let device = objects.choose_device(device, &object.devices, "program")?;
            ask(&rows::BUILD, objects, program.0, object.build_for(device), name)
        }
        Subject::Kernel(kernel) => kernel_info(objects, kernel, name),
        Subject::Argument(kernel, index) => argument_info(objects, kernel, index, name),
        Subject::WorkGroup(kernel, device) => info_on_device(objects, kernel, device, Call::WorkGroup, name, None),
        Subject::SubGroup(kernel, device, input) => {
            info_on_device(objects, kernel, device, Call::SubGroup, name, Some(input))
        }
        Subject::Amd(kernel, device) => info_on_device(objects, kernel, device, Call::Amd, name, None),
        Subject::Event(event) => ask(&rows::EVENT, objects, event.0, objects.get(event)?, name),
        Subject::Profiling(event) => ask(&rows::PROFILING, objects, event.0, profiled(objects, event)?, name),
    }
}

fn ask<T>(rows: &Rows<T>, objects: &Table, handle: Handle, object: &T, name: u32) -> Result<Value> {
    rows.ask(objects, handle, object, name).unwrap_or_else(|| Err(unknown(rows.call, name)))
}

fn device_info(objects: &Table, device: Device, name: u32) -> Result<Value> {
    let object = objects.get(device)?;
    // One code can have several rows, for different versions of OpenCL.
    let mut candidates = device_rows().filter(|row| row.code == name);
    let Some(first) = candidates.clone().next() else { return ask(&rows::DEVICE, objects, device.0, object, name) };
    let lacking =
        || error!(INVALID_VALUE, "the OpenCL version and extensions of {} have no {}", object.id(), first.name);
    Ok(candidates.find_map(|row| row.answer(&object.profile)).ok_or_else(lacking)?.into())
}

/// An event whose times may be asked for.
fn profiled(objects: &Table, event: Event) -> Result<&EventObject> {
    let event = objects.get(event)?;
    require!(
        event.queue.is_some_and(|queue| objects[queue].is_profiling()),
        PROFILING_INFO_NOT_AVAILABLE,
        "only the commands of a queue with CL_QUEUE_PROFILING_ENABLE are timed"
    );
    require!(event.status == COMPLETE, PROFILING_INFO_NOT_AVAILABLE, "the command has not completed");
    Ok(event)
}
