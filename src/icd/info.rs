//! The `clGet*Info` calls.

use std::ffi::c_void;

use super::c::{Pointer, put};
use super::call::status;
use super::driver::Driver;
use clscope::cl::info::{SubGroupInput, Subject, Value};

/// The last three parameters of every info call: the output's size, the output, and where to put the answer's size.
struct Output(usize, *mut c_void, *mut usize);

unsafe fn answer<'a>(name: u32, output: Output, subject: impl FnOnce(&Driver) -> Subject<'a>) -> i32 {
    let Output(room, value, size) = output;
    status(|driver| {
        let answer = driver.runtime.info(subject(driver), name)?;
        let spell = |handle| driver.handles.pointer(handle) as usize;
        // The caller may claim more room than it has, as long as the answer fits.
        let length = room.min(answer.write(None, &spell)?);
        let output = (!value.is_null()).then(|| std::slice::from_raw_parts_mut(value.cast(), length));
        put(size, answer.write(output, &spell)?);
        if let (Value::Binaries(binaries), false) = (&answer, value.is_null()) {
            let targets = std::slice::from_raw_parts(value.cast::<*mut u8>(), binaries.len());
            let wanted = binaries.iter().zip(targets).filter(|(_, target)| !target.is_null());
            wanted.for_each(|(binary, target)| target.copy_from_nonoverlapping(binary.as_ptr(), binary.len()));
        }
        Ok(())
    })
}

macro_rules! info_calls {
    ($driver:ident; $($call:ident($($parameter:ident: $ty:ty),*) => $subject:expr;)*) => {$(
        pub unsafe extern "C" fn $call($($parameter: $ty,)* name: u32, room: usize, value: *mut c_void, size: *mut usize) -> i32 {
            answer(name, Output(room, value, size), |$driver| $subject)
        }
    )*};
}

info_calls! {
    d;
    clGetPlatformInfo(platform: Pointer) => Subject::Platform(d.platform(platform));
    clGetDeviceInfo(device: Pointer) => Subject::Device(d.handles.get(device));
    clGetContextInfo(context: Pointer) => Subject::Context(d.handles.get(context));
    clGetCommandQueueInfo(queue: Pointer) => Subject::Queue(d.handles.get(queue));
    clGetMemObjectInfo(memory: Pointer) => Subject::Memory(d.handles.get(memory));
    clGetImageInfo(image: Pointer) => Subject::Image(d.handles.get(image));
    clGetPipeInfo(pipe: Pointer) => Subject::Pipe(d.handles.get(pipe));
    clGetSamplerInfo(sampler: Pointer) => Subject::Sampler(d.handles.get(sampler));
    clGetProgramInfo(program: Pointer) => Subject::Program(d.handles.get(program));
    clGetProgramBuildInfo(program: Pointer, device: Pointer)
        => Subject::Build(d.handles.get(program), Some(d.handles.get(device)));
    clGetKernelInfo(kernel: Pointer) => Subject::Kernel(d.handles.get(kernel));
    clGetKernelArgInfo(kernel: Pointer, index: u32) => Subject::Argument(d.handles.get(kernel), index);
    clGetKernelWorkGroupInfo(kernel: Pointer, device: Pointer)
        => Subject::WorkGroup(d.handles.get(kernel), d.handles.optional(device));
    clGetKernelInfoAMD(kernel: Pointer, device: Pointer)
        => Subject::Amd(d.handles.get(kernel), d.handles.optional(device));
    clGetEventInfo(event: Pointer) => Subject::Event(d.handles.get(event));
    clGetEventProfilingInfo(event: Pointer) => Subject::Profiling(d.handles.get(event));
}

pub unsafe extern "C" fn clGetKernelSubGroupInfo(
    kernel: Pointer,
    device: Pointer,
    name: u32,
    input_size: usize,
    input: *const c_void,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> i32 {
    const WIDTH: usize = size_of::<usize>();
    let is_readable = !input.is_null() && input_size.is_multiple_of(WIDTH) && input_size <= 3 * WIDTH;
    let count = if is_readable { input_size / WIDTH } else { 0 };
    let sizes: Vec<_> = (0..count).map(|index| input.cast::<usize>().add(index).read_unaligned() as u64).collect();
    let input = SubGroupInput::for_output(&sizes, (!value.is_null()).then_some(room));
    answer(name, Output(room, value, size), |driver| {
        Subject::SubGroup(driver.handles.get(kernel), driver.handles.optional(device), input)
    })
}
