//! The queries that an object answers from its own state, as a list of rows for each call.

use super::value::Value;
use crate::enumerants::*;
use crate::error;
use crate::error::Result;
use crate::handle::{Handle, Memory};
use crate::object::context::ContextObject;
use crate::object::device::DeviceObject;
use crate::object::event::EventObject;
use crate::object::image::Image;
use crate::object::kernel::KernelObject;
use crate::object::memory::MemoryObject;
use crate::object::program::{Build, Origin, ProgramObject};
use crate::object::queue::QueueObject;
use crate::object::sampler::SamplerObject;
use crate::table::Table;
use clscope_compiler::diagnostic::build_log;
use clscope_device::query::Answer::{Bool, Size, Sizes, Text, Uint, Ulong};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Query {
    /// The C function that takes it.
    pub call: &'static str,
    pub name: &'static str,
    pub code: u32,
}

/// The queries of one call, which are about an object of type `T`.
pub(super) struct Rows<T: 'static> {
    pub call: &'static str,
    rows: &'static [Row<T>],
}

struct Row<T> {
    name: &'static str,
    code: u32,
    getter: fn(&T, This) -> Result<Value>,
}

/// The object that is asked, and the table that it is in.
#[derive(Clone, Copy)]
struct This<'a> {
    objects: &'a Table,
    handle: Handle,
}

impl<T> Rows<T> {
    /// `None` if no row has the code.
    pub fn ask(&self, objects: &Table, handle: Handle, object: &T, code: u32) -> Option<Result<Value>> {
        let row = self.rows.iter().find(|row| row.code == code)?;
        Some((row.getter)(object, This { objects, handle }))
    }

    pub fn queries(&self) -> impl Iterator<Item = Query> {
        self.rows.iter().map(|row| Query { call: self.call, name: row.name, code: row.code })
    }
}

impl This<'_> {
    fn references(self) -> Value {
        Uint(self.objects.reference_count(self.handle)).into()
    }

    fn memory(&self) -> &MemoryObject {
        &self.objects[Memory(self.handle)]
    }
}

/// Declares the [`Rows`] of each call. A row is a name, a code, and the answer in terms of the object and of `this`.
macro_rules! rows {
    ($($table:ident = $call:ident($object:ident: $ty:ty, $this:ident) { $($name:ident $code:literal => $value:expr,)* })*) => {$(
        #[allow(unused_variables, reason = "most rows need only one of the two")]
        pub(super) static $table: Rows<$ty> = Rows {
            call: stringify!($call),
            rows: &[$(Row { name: stringify!($name), code: $code, getter: |$object, $this| Ok($value.into()) }),*],
        };
    )*};
}

rows! {
    DEVICE = clGetDeviceInfo(device: DeviceObject, this) {
        CL_DEVICE_PLATFORM      0x1031 => handle(this.objects.platform),
        CL_DEVICE_PARENT_DEVICE 0x1042 => Value::Handle(None),
    }
    CONTEXT = clGetContextInfo(context: ContextObject, this) {
        CL_CONTEXT_REFERENCE_COUNT 0x1080 => this.references(),
        CL_CONTEXT_DEVICES         0x1081 => handles(&context.devices),
        CL_CONTEXT_PROPERTIES      0x1082 => Sizes(terminated(&context.options.properties)),
        CL_CONTEXT_NUM_DEVICES     0x1083 => Uint(context.devices.len() as u32),
    }
    QUEUE = clGetCommandQueueInfo(queue: QueueObject, this) {
        CL_QUEUE_CONTEXT          0x1090 => handle(queue.context),
        CL_QUEUE_DEVICE           0x1091 => handle(queue.device),
        CL_QUEUE_REFERENCE_COUNT  0x1092 => this.references(),
        CL_QUEUE_PROPERTIES       0x1093 => Ulong(queue.properties),
        CL_QUEUE_SIZE             0x1094 => device_queue_size()?,
        CL_QUEUE_DEVICE_DEFAULT   0x1095 => Value::Handle(None),
        CL_QUEUE_PROPERTIES_ARRAY 0x1098 => Value::Ulongs(terminated(&queue.property_list)),
    }
    MEMORY = clGetMemObjectInfo(memory: MemoryObject, this) {
        CL_MEM_TYPE                 0x1100 => Uint(memory.image.map_or(MEM_OBJECT_BUFFER, |image| image.image_type)),
        CL_MEM_FLAGS                0x1101 => Ulong(memory.flags),
        CL_MEM_SIZE                 0x1102 => Size(memory.size),
        CL_MEM_HOST_PTR             0x1103 => Size(memory.host_address),
        CL_MEM_MAP_COUNT            0x1104 => Uint(memory.mappings.len() as u32),
        CL_MEM_REFERENCE_COUNT      0x1105 => this.references(),
        CL_MEM_CONTEXT              0x1106 => handle(memory.context),
        CL_MEM_ASSOCIATED_MEMOBJECT 0x1107 => Value::Handle(memory.parent.map(Handle::from)),
        CL_MEM_OFFSET               0x1108 => Size(if memory.image.is_none() { memory.offset } else { 0 }),
        CL_MEM_USES_SVM_POINTER     0x1109 => Bool(false),
        CL_MEM_PROPERTIES           0x110A => Value::Ulongs(terminated(&memory.properties)),
    }
    IMAGE = clGetImageInfo(image: Image, this) {
        CL_IMAGE_FORMAT         0x1110 => Value::Format(image.format),
        CL_IMAGE_ELEMENT_SIZE   0x1111 => Size(image.pixel.size()),
        CL_IMAGE_ROW_PITCH      0x1112 => Size(image.reported_pitches()[0]),
        CL_IMAGE_SLICE_PITCH    0x1113 => Size(image.reported_pitches()[1]),
        CL_IMAGE_WIDTH          0x1114 => Size(image.sizes[0]),
        CL_IMAGE_HEIGHT         0x1115 => Size(image.sizes[1]),
        CL_IMAGE_DEPTH          0x1116 => Size(image.sizes[2]),
        CL_IMAGE_ARRAY_SIZE     0x1117 => Size(image.sizes[3]),
        CL_IMAGE_BUFFER         0x1118 => Value::Handle(this.memory().parent.map(Handle::from)),
        CL_IMAGE_NUM_MIP_LEVELS 0x1119 => Uint(0),
        CL_IMAGE_NUM_SAMPLES    0x111A => Uint(0),
    }
    SAMPLER = clGetSamplerInfo(sampler: SamplerObject, this) {
        CL_SAMPLER_REFERENCE_COUNT   0x1150 => this.references(),
        CL_SAMPLER_CONTEXT           0x1151 => handle(sampler.context),
        CL_SAMPLER_NORMALIZED_COORDS 0x1152 => Bool(sampler.normalized),
        CL_SAMPLER_ADDRESSING_MODE   0x1153 => Uint(sampler.addressing),
        CL_SAMPLER_FILTER_MODE       0x1154 => Uint(sampler.filter),
        CL_SAMPLER_PROPERTIES        0x1158 => Value::Ulongs(terminated(&sampler.properties)),
    }
    PROGRAM = clGetProgramInfo(program: ProgramObject, this) {
        CL_PROGRAM_REFERENCE_COUNT 0x1160 => this.references(),
        CL_PROGRAM_CONTEXT         0x1161 => handle(program.context),
        CL_PROGRAM_NUM_DEVICES     0x1162 => Uint(program.devices.len() as u32),
        CL_PROGRAM_DEVICES         0x1163 => handles(&program.devices),
        CL_PROGRAM_SOURCE          0x1164 => Text(source_text(program)),
        CL_PROGRAM_BINARY_SIZES    0x1165 => Sizes(program.builds.iter().map(|build| build.binary_bytes().len() as u64).collect()),
        CL_PROGRAM_BINARIES        0x1166 => Value::Binaries(program.builds.iter().map(Build::binary_bytes).collect()),
        CL_PROGRAM_NUM_KERNELS     0x1167 => Size(program.kernel_names()?.len() as u64),
        CL_PROGRAM_KERNEL_NAMES    0x1168 => Text(program.kernel_names()?.join(";")),
        CL_PROGRAM_IL              0x1169 => Value::Ulongs(Vec::new()),
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT 0x116A => program.executables().map(|_| Bool(false))?,
        CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT 0x116B => program.executables().map(|_| Bool(false))?,
    }
    BUILD = clGetProgramBuildInfo(build: Build, this) {
        CL_PROGRAM_BUILD_STATUS  0x1181 => Value::Int(build.status),
        CL_PROGRAM_BUILD_OPTIONS 0x1182 => Text(build.options.clone()),
        CL_PROGRAM_BUILD_LOG     0x1183 => Text(build_log(&build.diagnostics)),
        CL_PROGRAM_BINARY_TYPE   0x1184 => Uint(build.binary_type()),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE 0x1185 => Size(build.global_variable_bytes()),
    }
    KERNEL = clGetKernelInfo(kernel: KernelObject, this) {
        CL_KERNEL_REFERENCE_COUNT 0x1192 => this.references(),
        CL_KERNEL_CONTEXT         0x1193 => handle(kernel.context),
        CL_KERNEL_PROGRAM         0x1194 => handle(kernel.program),
    }
    EVENT = clGetEventInfo(event: EventObject, this) {
        CL_EVENT_COMMAND_QUEUE            0x11D0 => Value::Handle(event.queue.map(Handle::from)),
        CL_EVENT_COMMAND_TYPE             0x11D1 => Uint(event.command_type),
        CL_EVENT_REFERENCE_COUNT          0x11D2 => this.references(),
        CL_EVENT_COMMAND_EXECUTION_STATUS 0x11D3 => Value::Int(event.status),
        CL_EVENT_CONTEXT                  0x11D4 => handle(event.context),
    }
    PROFILING = clGetEventProfilingInfo(event: EventObject, this) {
        CL_PROFILING_COMMAND_QUEUED   0x1280 => Ulong(event.times[QUEUED as usize]),
        CL_PROFILING_COMMAND_SUBMIT   0x1281 => Ulong(event.times[SUBMITTED as usize]),
        CL_PROFILING_COMMAND_START    0x1282 => Ulong(event.times[RUNNING as usize]),
        CL_PROFILING_COMMAND_END      0x1283 => Ulong(event.times[COMPLETE as usize]),
        CL_PROFILING_COMMAND_COMPLETE 0x1284 => Ulong(event.times[COMPLETE as usize]),
    }
}

fn handle(object: impl Into<Handle>) -> Value {
    Value::Handle(Some(object.into()))
}

fn handles<H: Copy + Into<Handle>>(objects: &[H]) -> Value {
    Value::Handles(objects.iter().map(|object| (*object).into()).collect())
}

/// A list of properties as it was given: names and values, then 0; or nothing if there was none.
fn terminated(properties: &Option<Vec<(u64, u64)>>) -> Vec<u64> {
    properties.iter().flat_map(|pairs| pairs.iter().flat_map(|&(name, value)| [name, value]).chain([0])).collect()
}

fn source_text(program: &ProgramObject) -> String {
    if let Origin::Source(source) = &program.origin { source.text.clone() } else { String::new() }
}

fn device_queue_size() -> Result<Value> {
    Err(error!(INVALID_COMMAND_QUEUE, "only a queue on the device has a CL_QUEUE_SIZE"))
}
