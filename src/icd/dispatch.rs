//! The dispatch table, and the symbols through which a loader finds it.
//!
//! The table's type comes from the Khronos headers, so the compiler checks every entry point's signature.

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

use opencl_sys::cl_icd::cl_icd_dispatch;

use super::c::{Pointer, put, text};
use super::call::status;
use super::*;
use clscope::cl::Kind;

macro_rules! fill {
    ($table:ident, $($module:ident { $($call:ident)* })*) => {
        $($($table.$call = Some($module::$call);)*)*
    };
}

macro_rules! refuse {
    ($table:ident, $refusal:ident, $($kind:ident { $($call:ident)* })*) => {
        $($($table.$call = Some($refusal::of_call::<{ Kind::$kind as usize }>());)*)*
    };
}

pub static DISPATCH: LazyLock<cl_icd_dispatch> = LazyLock::new(|| {
    // SAFETY: every field is an optional function or an integer. Those left empty are for Direct3D.
    let mut table: cl_icd_dispatch = unsafe { std::mem::zeroed() };
    fill! { table,
        context {
            clCreateContext clCreateContextFromType clCreateCommandQueue clCreateCommandQueueWithProperties
            clRetainDevice clReleaseDevice clRetainContext clReleaseContext clRetainCommandQueue clReleaseCommandQueue
            clRetainMemObject clReleaseMemObject clRetainSampler clReleaseSampler clRetainProgram clReleaseProgram
            clRetainKernel clReleaseKernel clRetainEvent clReleaseEvent clSetContextDestructorCallback
            clSetMemObjectDestructorCallback
        }
        devices {
            clGetPlatformIDs clGetDeviceIDs clCreateSubDevices clUnloadCompiler clUnloadPlatformCompiler
        }
        event {
            clCreateUserEvent clSetUserEventStatus clSetEventCallback clWaitForEvents clFlush clFinish
            clEnqueueMarkerWithWaitList clEnqueueBarrierWithWaitList clEnqueueMarker clEnqueueBarrier
            clEnqueueWaitForEvents
        }
        image_commands {
            clEnqueueReadImage clEnqueueWriteImage clEnqueueCopyImage clEnqueueCopyImageToBuffer
            clEnqueueCopyBufferToImage clEnqueueFillImage
        }
        info {
            clGetPlatformInfo clGetDeviceInfo clGetContextInfo clGetCommandQueueInfo clGetMemObjectInfo clGetImageInfo
            clGetSamplerInfo clGetProgramInfo clGetProgramBuildInfo clGetKernelInfo clGetKernelArgInfo
            clGetKernelWorkGroupInfo clGetEventInfo clGetEventProfilingInfo clGetKernelSubGroupInfo clGetPipeInfo
        }
        kernel {
            clCreateKernel clCreateKernelsInProgram clCloneKernel clSetKernelArg clEnqueueNDRangeKernel clEnqueueTask
        }
        map {
            clEnqueueMapBuffer clEnqueueMapImage clEnqueueUnmapMemObject
        }
        memory {
            clCreateBufferWithProperties clCreateBuffer clCreateSubBuffer clCreateImageWithProperties clCreateImage
            clCreateImage2D clCreateImage3D clGetSupportedImageFormats clCreateSampler clCreateSamplerWithProperties
        }
        program {
            clCreateProgramWithSource clCreateProgramWithBinary clCreateProgramWithBuiltInKernels clBuildProgram
            clCompileProgram clLinkProgram
        }
        transfer {
            clEnqueueReadBuffer clEnqueueReadBufferRect clEnqueueWriteBuffer clEnqueueWriteBufferRect
            clEnqueueCopyBuffer clEnqueueCopyBufferRect clEnqueueFillBuffer clEnqueueMigrateMemObjects
        }
    }
    refuse! { table, Refusal,
        Device { clGetDeviceAndHostTimer clGetHostTimer clCreateSubDevicesEXT }
        Context { clSetDefaultDeviceCommandQueue }
        Queue {
            clSetCommandQueueProperty clEnqueueNativeKernel clEnqueueSVMFree clEnqueueSVMMemcpy clEnqueueSVMMemFill
            clEnqueueSVMMap clEnqueueSVMUnmap clEnqueueSVMMigrateMem clEnqueueAcquireGLObjects
            clEnqueueReleaseGLObjects clEnqueueAcquireEGLObjectsKHR clEnqueueReleaseEGLObjectsKHR
        }
        Memory { clGetGLObjectInfo clGetGLTextureInfo }
        Program { clSetProgramSpecializationConstant clSetProgramReleaseCallback }
        Kernel { clSetKernelArgSVMPointer clSetKernelExecInfo }
    }
    refuse! { table, CreationRefusal,
        Context {
            clCreatePipe clCreateProgramWithIL clCreateFromGLBuffer clCreateFromGLTexture clCreateFromGLTexture2D
            clCreateFromGLTexture3D clCreateFromGLRenderbuffer clCreateEventFromGLsyncKHR clCreateFromEGLImageKHR
            clCreateEventFromEGLSyncKHR
        }
    }
    table.clGetGLContextInfoKHR = Some(no_gl_context);
    table.clGetKernelSubGroupInfoKHR = table.clGetKernelSubGroupInfo;
    table.clRetainDeviceEXT = table.clRetainDevice;
    table.clReleaseDeviceEXT = table.clReleaseDevice;
    table.clSVMAlloc = Some(allocate_nothing);
    table.clSVMFree = Some(free_nothing);
    table.clGetExtensionFunctionAddress = Some(extension_function);
    table.clGetExtensionFunctionAddressForPlatform = Some(extension_function_for_platform);
    table
});

/// The code of a call for an optional feature that no device has. `KIND` is that of its first parameter.
fn unsupported<const KIND: usize>(object: Pointer) -> i32 {
    status(|driver| driver.runtime.refuse_optional(Kind::ALL[KIND], driver.handles.get(object)))
}

/// An entry point that returns [`unsupported`].
trait Refusal {
    fn of_call<const KIND: usize>() -> Self;
}

/// An entry point that makes no object, and gives [`unsupported`] through its last parameter.
trait CreationRefusal {
    fn of_call<const KIND: usize>() -> Self;
}

/// Implements both for each number of parameters.
macro_rules! refusals {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first, $($rest),*> Refusal for unsafe extern "C" fn(Pointer, $first, $($rest),*) -> i32 {
            fn of_call<const KIND: usize>() -> Self {
                extern "C" fn call<const KIND: usize, $first, $($rest),*>(
                    object: Pointer, _: $first, $(_: $rest),*
                ) -> i32 {
                    unsupported::<KIND>(object)
                }
                call::<KIND, $first, $($rest),*>
            }
        }

        impl<$first, $($rest),*> CreationRefusal
            for unsafe extern "C" fn(Pointer, $first, $($rest,)* *mut i32) -> Pointer
        {
            fn of_call<const KIND: usize>() -> Self {
                unsafe extern "C" fn call<const KIND: usize, $first, $($rest),*>(
                    object: Pointer, _: $first, $(_: $rest,)* code: *mut i32
                ) -> Pointer {
                    put(code, unsupported::<KIND>(object));
                    null_mut()
                }
                call::<KIND, $first, $($rest),*>
            }
        }

        refusals!($($rest)*);
    };
}

refusals!(A B C D E F G H I);

extern "C" fn no_gl_context(_: *const isize, _: u32, _: usize, _: *mut c_void, _: *mut usize) -> i32 {
    status(|driver| driver.runtime.refuse_optional(Kind::Platform, driver.runtime.platform().0))
}

/// It has no code to return, but `CLSCOPE_ERRORS` prints the reason.
extern "C" fn allocate_nothing(context: Pointer, _: u64, _: usize, _: u32) -> *mut c_void {
    unsupported::<{ Kind::Context as usize }>(context);
    null_mut()
}

extern "C" fn free_nothing(_: Pointer, _: *mut c_void) {}

unsafe extern "C" fn extension_function(name: *const c_char) -> *mut c_void {
    match text(name).as_str() {
        "clIcdGetPlatformIDsKHR" => devices::clGetPlatformIDs as *mut c_void,
        "clGetPlatformInfo" => info::clGetPlatformInfo as *mut c_void,
        "clGetKernelInfoAMD" => info::clGetKernelInfoAMD as *mut c_void,
        "clGetKernelSubGroupInfoKHR" => info::clGetKernelSubGroupInfo as *mut c_void,
        _ => null_mut(),
    }
}

unsafe extern "C" fn extension_function_for_platform(platform: Pointer, name: *const c_char) -> *mut c_void {
    let code = status(|driver| driver.runtime.check(Kind::Platform, driver.handles.get(platform)));
    if code == 0 { extension_function(name) } else { null_mut() }
}

// The loader finds the driver through these three symbols. The table does not point to them, since the loader exports
// the same names, and the dynamic linker could bind the table to the loader's.

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    extension_function(name)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clIcdGetPlatformIDsKHR(room: u32, output: *mut Pointer, count: *mut u32) -> i32 {
    devices::clGetPlatformIDs(room, output, count)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetPlatformInfo(
    platform: Pointer,
    name: u32,
    room: usize,
    value: *mut c_void,
    size: *mut usize,
) -> i32 {
    info::clGetPlatformInfo(platform, name, room, value, size)
}
