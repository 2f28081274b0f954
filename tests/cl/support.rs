//! A context with a queue, and blocking forms of the runtime's calls.

use std::sync::{Arc, Mutex};

pub use clscope::cl::constants::*;
pub use clscope::cl::info::{SubGroupInput, Subject, Value};
pub use clscope::cl::*;
use clscope::device::Profile;
pub use clscope::device::query::Answer;

pub const FILL: &str = "kernel void fill(global int *out, int value) { out[get_global_id(0)] = value; }";

pub struct Host {
    pub cl: Runtime,
    pub device: Device,
    pub context: Context,
    pub queue: Queue,
}

/// Asserts that a call fails with a code, and that its message has each of some words.
macro_rules! refused {
    ($call:expr, $code:ident $(, $words:expr)*) => {{
        let Err(error) = $call else { panic!("expected CL_{}, but the call succeeded", stringify!($code)) };
        assert_eq!(error.code, clscope::cl::Code::$code, "{}", error.message);
        $(assert!(error.message.contains($words), "no {:?} in: {}", $words, error.message);)*
    }};
}
pub(crate) use refused;

/// The code of a query or any other constant, by its name without `CL_`.
pub fn code(name: &str) -> u32 {
    value_of(&format!("CL_{name}")).unwrap_or_else(|| panic!("there is no CL_{name}")) as u32
}

pub fn ints(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn linear(global: &[u64]) -> WorkSize<'_> {
    WorkSize { offset: None, global, local: None }
}

/// What callbacks have said, in order.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn push(&self, entry: impl ToString) {
        self.0.lock().unwrap().push(entry.to_string());
    }

    pub fn callback(&self, entry: &'static str) -> Callback {
        let log = self.clone();
        Box::new(move || log.push(entry))
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl Host {
    pub fn new() -> Self {
        Self::on(&["simulator"])
    }

    /// The queue is on the first device.
    pub fn on(ids: &[&str]) -> Self {
        let mut cl = Runtime::new(system_clock);
        let devices: Vec<_> = ids.iter().map(|id| cl.add_model(Profile::model(id).unwrap()).unwrap()).collect();
        let context = cl.create_context(&devices, ContextOptions::default()).unwrap();
        let queue = cl.create_queue(context, Some(devices[0]), 0).unwrap();
        Self { cl, device: devices[0], context, queue }
    }

    pub fn model(&mut self, id: &str) -> Device {
        self.cl.add_model(Profile::model(id).unwrap()).unwrap()
    }

    pub fn other_context(&mut self) -> Context {
        self.cl.create_context(&[self.device], ContextOptions::default()).unwrap()
    }

    pub fn program(&mut self, source: &str) -> Program {
        self.cl.create_program(self.context, Source::new(source)).unwrap()
    }

    pub fn built(&mut self, source: &str, options: &str) -> Program {
        let program = self.program(source);
        self.cl.build_program(program, &[], options).unwrap();
        program
    }

    /// The first kernel of `source`.
    pub fn kernel(&mut self, source: &str, options: &str) -> Kernel {
        let program = self.built(source, options);
        self.cl.create_kernels(program).unwrap()[0]
    }

    pub fn buffer(&mut self, bytes: &[u8]) -> Memory {
        self.cl.create_buffer(self.context, MEM_COPY_HOST_PTR, bytes.len() as u64, Some(HostData::new(&bytes))).unwrap()
    }

    pub fn set(&mut self, kernel: Kernel, inputs: &[ArgumentInput]) {
        (0..).zip(inputs).for_each(|(index, input)| self.cl.set_argument(kernel, index, *input).unwrap());
    }

    /// Polls until nothing more can happen, running callbacks.
    pub fn settle(&mut self) {
        while self.cl.poll() != clscope::backend::Activity::Idle {}
        self.cl.take_callbacks().into_iter().for_each(|callback| callback());
    }

    pub fn wait(&mut self, events: &[Event]) -> Result<()> {
        let wait = self.cl.begin_wait(events)?;
        self.settle();
        assert!(self.cl.is_over(&wait), "the wait would never end");
        self.cl.end_wait(wait)
    }

    pub fn transfer(&mut self, buffer: Memory, direction: Direction, extent: Extent, host: Vec<u8>) -> Result<Vec<u8>> {
        let host = SharedBytes::from(host);
        let event =
            self.cl.enqueue_buffer_transfer(self.queue, buffer, direction, extent, Box::new(host.clone()), &[])?;
        self.wait(&[event])?;
        self.cl.release(Kind::Event, event.0)?;
        Ok(host.take())
    }

    pub fn read(&mut self, buffer: Memory) -> Vec<u8> {
        let size = self.number(Subject::Memory(buffer), "MEM_SIZE");
        self.transfer(buffer, Direction::Read, Extent::leading(size), vec![0; size as usize]).unwrap()
    }

    pub fn info(&mut self, subject: Subject, name: &str) -> Result<Value> {
        self.cl.info(subject, code(name))
    }

    pub fn answer(&mut self, subject: Subject, name: &str) -> Answer {
        match self.info(subject, name).unwrap() {
            Value::Plain(answer) => answer,
            other => panic!("{name} is {other:?}"),
        }
    }

    pub fn number(&mut self, subject: Subject, name: &str) -> u64 {
        self.answer(subject, name).number().unwrap()
    }

    pub fn text(&mut self, subject: Subject, name: &str) -> String {
        match self.answer(subject, name) {
            Answer::Text(text) => text,
            other => panic!("{name} is {other:?}"),
        }
    }

    /// A live subject for each info call, by the call's name.
    pub fn subjects(&mut self) -> Vec<(&'static str, Subject<'static>)> {
        let program = self.built(FILL, "-cl-kernel-arg-info");
        let kernel = self.cl.create_kernel(program, "fill").unwrap();
        let shape = ImageShape { image_type: MEM_OBJECT_IMAGE2D, width: 3, height: 2, ..Default::default() };
        let format = ImageFormat { order: RGBA, data_type: UNORM_INT8 };
        let image = self.cl.create_image(self.context, 0, format, &shape, None).unwrap();
        let sampler = self.cl.create_sampler(self.context, true, ADDRESS_REPEAT, FILTER_LINEAR).unwrap();
        let queue = self.cl.create_queue(self.context, None, QUEUE_PROFILING_ENABLE).unwrap();
        let event = self.cl.enqueue_marker(queue, &[]).unwrap();
        vec![
            ("clGetPlatformInfo", Subject::Platform(self.cl.platform())),
            ("clGetDeviceInfo", Subject::Device(self.device)),
            ("clGetContextInfo", Subject::Context(self.context)),
            ("clGetCommandQueueInfo", Subject::Queue(queue)),
            ("clGetMemObjectInfo", Subject::Memory(self.buffer(&[0; 24]))),
            ("clGetImageInfo", Subject::Image(image)),
            ("clGetSamplerInfo", Subject::Sampler(sampler)),
            ("clGetProgramInfo", Subject::Program(program)),
            ("clGetProgramBuildInfo", Subject::Build(program, None)),
            ("clGetKernelInfo", Subject::Kernel(kernel)),
            ("clGetKernelArgInfo", Subject::Argument(kernel, 0)),
            ("clGetKernelWorkGroupInfo", Subject::WorkGroup(kernel, None)),
            ("clGetKernelSubGroupInfo", Subject::SubGroup(kernel, None, SubGroupInput { sizes: &[2], dimensions: 3 })),
            ("clGetKernelInfoAMD", Subject::Amd(kernel, None)),
            ("clGetEventInfo", Subject::Event(event)),
            ("clGetEventProfilingInfo", Subject::Profiling(event)),
        ]
    }
}

/// The subject among [`Host::subjects`] of one call.
pub fn subject_of(subjects: &[(&str, Subject<'static>)], call: &str) -> Subject<'static> {
    subjects.iter().find(|(known, _)| *known == call).unwrap_or_else(|| panic!("no subject for {call}")).1
}
