//! A program in progress. Like the object model, it never blocks: the caller advances it until it has ended.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::console::Output;
use crate::cuda::{self, Call, Cuda, Gpu};
use crate::libc::{self, Process};
use crate::limits::MAX_STEPS;
use crate::machine::{Arguments, Machine, Primitives};
use crate::memory::Memory;
use crate::outcome::Outcome;
use crate::record::{ProgramFinding, Record};
use crate::stop::{Attempt, Crash, Stop};
use crate::{code, library, load, missing};
use clscope::backend::Activity;
use clscope::cl::{Code, Device, Error, Finding, Result, Runtime, Source, error, require};
use clscope::compiler::Failure;
use clscope::compiler::cuda::library::Library;
use clscope::compiler::diagnostic::{Diagnostic, Severity};
use clscope::compiler::program::{self, Host, Program};
use clscope::compiler::source::Span;
use clscope::launch::{self, Expectation};
use clscope::report::DeviceName;

/// The steps between two looks at the time: a few milliseconds' worth.
const STEPS_PER_SLICE: u32 = 1 << 20;

#[derive(Default)]
pub struct Options {
    /// As nvcc takes them.
    pub build_options: String,
    /// Those after the program's name.
    pub arguments: Vec<String>,
    /// The files that the program may open, by path.
    pub files: BTreeMap<String, Vec<u8>>,
    pub check: bool,
    pub expectation: Option<Expectation>,
    /// The index of a launch to give back as a document.
    pub capture: Option<usize>,
    /// What the calendar says at the program's start, in milliseconds since 1970.
    pub start_time: u64,
    pub max_steps: Option<u64>,
}

/// What the caller should do before it calls [`Run::advance`] again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Let other work run.
    Busy,
    /// Wait until the runtime's waker is woken.
    AwaitsDevice,
    /// Call [`Run::add_input`].
    AwaitsInput,
    /// Call [`Run::finish`] instead.
    Ended,
}

#[derive(Clone)]
enum Primitive {
    Libc(libc::Primitive),
    Cuda(cuda::Primitive),
    /// The text says what it is.
    Unsupported(Arc<str>),
}

impl Primitive {
    fn named(name: &Arc<str>) -> Self {
        let of_cuda = name.strip_prefix("__clscope_cuda_").and_then(cuda::find).map(Self::Cuda);
        let of_libc = || name.strip_prefix("__clscope_").and_then(libc::find).map(Self::Libc);
        of_cuda.or_else(of_libc).unwrap_or_else(|| Self::Unsupported(name.clone()))
    }
}

struct World<'a> {
    primitives: &'a [Primitive],
    process: &'a mut Process,
    cuda: &'a mut Cuda,
    runtime: &'a mut Runtime,
}

impl Primitives for World<'_> {
    fn call(&mut self, primitive: usize, arguments: &Arguments, memory: &mut Memory, steps: u64) -> Attempt<u64> {
        let Self { primitives, process, cuda, runtime } = self;
        process.clock.steps = steps;
        match &primitives[primitive] {
            Primitive::Libc(function) => function(process, memory, arguments),
            Primitive::Cuda(primitive) => Call { cuda, runtime, memory, process }.make(*primitive, arguments),
            Primitive::Unsupported(what) => Err(Stop::limit(format!("host code cannot run {what}"))),
        }
    }
}

/// It owns objects of the runtime until [`Run::finish`] or [`Run::cancel`].
pub struct Run {
    /// Absent if the program could not be loaded.
    machine: Option<Machine>,
    primitives: Vec<Primitive>,
    memory: Memory,
    process: Process,
    cuda: Cuda,
    expectation: Option<Expectation>,
    max_steps: u64,
    is_hip: bool,
    is_waiting: bool,
    /// The exit status, or the crash and its place.
    ending: Option<std::result::Result<u8, (Box<Crash>, Span)>>,
}

impl Run {
    /// Compiles and loads a program. `simulator` takes the launches that WebGPU cannot run.
    pub fn start(
        runtime: &mut Runtime,
        source: &Source,
        [device, simulator]: [Device; 2],
        options: Options,
    ) -> Result<Self> {
        Self::start_with(&library::LIBRARY, runtime, source, [device, simulator], options)
    }

    /// As [`Run::start`], with other headers for the host.
    pub fn start_with(
        library: &Library,
        runtime: &mut Runtime,
        source: &Source,
        devices: [Device; 2],
        options: Options,
    ) -> Result<Self> {
        let profile = runtime.profile(devices[0])?.clone();
        let check = options.check || options.expectation.as_ref().is_some_and(Expectation::needs_check);
        require!(
            !(check && profile.is_live()),
            INVALID_DEVICE,
            "only the simulator can check a program; choose `simulator` or a model"
        );
        let input = source.input(&options.build_options, source);
        let Program { mut device, host } = program::compile(&input, &profile.target(), library);
        let Some(mut host) = host.filter(|_| device.module.is_some()) else {
            missing::blame_library(&mut device);
            let is_options = device.failure == Some(Failure::Options);
            let code = if is_options { Code::INVALID_BUILD_OPTIONS } else { Code::BUILD_PROGRAM_FAILURE };
            return Err(Error::of_build(code, &profile.id, device.located_diagnostics()));
        };
        let mut record = Record::new(host.sources.clone());
        record.diagnostics = device.located_diagnostics();
        let gpu = Gpu::open(runtime, devices, device, &options.build_options, check)?;
        let mut run = Self {
            machine: None,
            primitives: Vec::new(),
            memory: Memory::new(check),
            process: Process::new(options.files, options.start_time.saturating_mul(1_000_000)),
            cuda: Cuda::new(gpu, record, &host.kernels, options.capture.map(|index| (index, source.clone()))),
            expectation: options.expectation,
            max_steps: options.max_steps.unwrap_or(MAX_STEPS),
            is_hip: input.is_hip(),
            is_waiting: true,
            ending: None,
        };
        let name = source.file_name.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = format!("./{}", name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        let words: Vec<&str> = [&name].into_iter().chain(&options.arguments).map(String::as_str).collect();
        match run.load(runtime, &mut host, &words) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => {
                run.cancel(runtime);
                return Err(Error::of_build(
                    Code::BUILD_PROGRAM_FAILURE,
                    &profile.id,
                    vec![error.locate(&host.sources)],
                ));
            }
            Err(stop) => _ = run.stop(runtime, stop),
        }
        Ok(run)
    }

    fn load(
        &mut self,
        runtime: &mut Runtime,
        host: &mut Host,
        words: &[&str],
    ) -> Attempt<std::result::Result<(), Diagnostic>> {
        let functions = code::optimize(&mut host.module, host.entry, self.memory.is_checked);
        let globals = load::load_globals(host, &mut self.call(runtime))?;
        let code =
            functions.and_then(|functions| code::translate(&host.module, &functions, &globals, self.memory.is_checked));
        let Ok(code) = code else { return Ok(code.map(drop)) };
        self.primitives = code.primitives.iter().map(Primitive::named).collect();
        self.memory.mistakes.here = Span::NONE;
        let arguments = load::load_arguments(words, &mut self.memory)?;
        self.machine = Some(Machine::new(code, host.entry, &arguments, &mut self.memory)?);
        Ok(Ok(()))
    }

    fn call<'a>(&'a mut self, runtime: &'a mut Runtime) -> Call<'a> {
        Call { cuda: &mut self.cuda, runtime, memory: &mut self.memory, process: &mut self.process }
    }

    /// Works for about this many nanoseconds, or until the program must wait.
    pub fn advance(&mut self, runtime: &mut Runtime, nanoseconds: u64) -> State {
        let deadline = runtime.now().saturating_add(nanoseconds);
        loop {
            let state = match self.work(runtime) {
                Ok(state) => state,
                Err(stop) => self.stop(runtime, stop),
            };
            if state != State::Busy || runtime.now() >= deadline {
                return state;
            }
        }
    }

    /// A few milliseconds of the device's work, or of the host's.
    fn work(&mut self, runtime: &mut Runtime) -> Attempt<State> {
        if let Some(Err(_)) = self.ending {
            return Ok(State::Ended);
        }
        if self.is_waiting && !self.cuda.is_idle() {
            let activity = runtime.poll();
            self.call(runtime).collect()?;
            let is_stuck = !self.cuda.is_idle() && !matches!(activity, Activity::Busy { .. });
            return Ok(if is_stuck { State::AwaitsDevice } else { State::Busy });
        }
        self.is_waiting = false;
        let Some(machine) = self.machine.as_mut().filter(|_| self.ending.is_none()) else { return Ok(State::Ended) };
        let left = self.max_steps.saturating_sub(machine.steps_taken + self.cuda.copying_steps);
        if left == 0 {
            let limit = self.max_steps;
            return Err(Stop::limit(format!(
                "the host code is past its limit of {limit} steps: it may be in an endless loop"
            )));
        }
        let mut world =
            World { primitives: &self.primitives, process: &mut self.process, cuda: &mut self.cuda, runtime };
        machine.run(left.min(STEPS_PER_SLICE.into()) as u32, &mut self.memory, &mut world)?;
        Ok(State::Busy)
    }

    fn stop(&mut self, runtime: &mut Runtime, stop: Stop) -> State {
        self.is_waiting = true;
        match stop {
            Stop::Device => {}
            Stop::Input => return State::AwaitsInput,
            Stop::Fetch(block) => _ = self.call(runtime).fetch(block).map_err(|stop| self.stop(runtime, stop)),
            Stop::Exit(status) => self.ending = Some(Ok(status)),
            Stop::Crash(crash) => {
                self.ending =
                    Some(Err((crash, self.machine.as_ref().map_or(self.memory.mistakes.here, Machine::position))));
            }
        }
        State::Busy
    }

    /// More of standard input, or `None` at its end.
    pub fn add_input(&mut self, bytes: Option<&[u8]>) {
        self.process.files.add_input(bytes);
    }

    /// What the program has printed since the last call, in order.
    pub fn take_output(&mut self) -> impl Iterator<Item = (Output, &[u8])> {
        self.process.console.take_news()
    }

    pub fn cancel(mut self, runtime: &mut Runtime) {
        self.cuda.close(runtime);
    }

    /// Before [`Run::advance`] has said that the program has ended, this cancels it.
    pub fn finish(mut self, runtime: &mut Runtime) -> Result<Outcome> {
        let ending = self.ending.take();
        if let Some(Ok(status)) = ending {
            self.call(runtime).conclude(status == 0);
            if let Some(machine) = self.machine.as_ref().filter(|_| status == 0 && self.memory.is_checked) {
                let values = machine.live_values(&mut self.memory);
                self.memory.lost_blocks(values).into_iter().for_each(|id| self.memory.report_leak(id));
            }
        }
        self.cuda.close(runtime);
        let (exit_code, stopped) = match ending.ok_or_else(|| error!(INVALID_OPERATION, "the program has not ended"))? {
            Ok(status) => (status, None),
            Err((crash, span)) => (crash.signal.exit_code(), Some(self.report_crash(*crash, span))),
        };
        self.report_mistakes();
        let captured = self.cuda.captured();
        let Record { timeline, omitted_entries, launches, findings, diagnostics, .. } = self.cuda.record;
        let [stdout, stderr] = [Output::Stdout, Output::Stderr].map(|output| self.process.console.text(output));
        let verdict = self.expectation.map(|expectation| {
            let found: Vec<_> = findings.iter().map(|found| found.finding.clone()).collect();
            expectation.judge_program(
                &stdout,
                &found,
                launches.len(),
                stopped.as_deref(),
                &self.cuda.gpu.compilation.sources,
            )
        });
        Ok(Outcome {
            version: launch::VERSION,
            device: DeviceName::of(&self.cuda.gpu.profile),
            stdout,
            stderr,
            exit_code,
            stopped,
            launches,
            timeline,
            timeline_omitted: omitted_entries,
            findings,
            diagnostics,
            verdict,
            files: self.process.files.written(),
            captured,
        })
    }

    /// Gives the crash's message.
    fn report_crash(&mut self, Crash { kind, message, mut notes, .. }: Crash, span: Span) -> String {
        notes.retain(|(span, _)| !span.is_none());
        match kind.filter(|_| self.memory.is_checked) {
            Some(kind) => self.memory.mistakes.add_at(span, kind, || (message.clone(), notes)),
            None => self.memory.mistakes.remarks.push(Diagnostic { notes, ..Diagnostic::error(span, &message) }),
        }
        message
    }

    /// Moves the host's mistakes to the record: as findings under a check, and otherwise as warnings.
    fn report_mistakes(&mut self) {
        let (record, mut mistakes) = (&mut self.cuda.record, std::mem::take(&mut self.memory.mistakes));
        // The headers give HIP's functions CUDA's names.
        if self.is_hip {
            let sites =
                mistakes.findings.iter_mut().flat_map(|it| std::iter::once(&mut it.site).chain(&mut it.related));
            let texts =
                sites.map(|site| &mut site.message).chain(mistakes.remarks.iter_mut().map(|it| &mut it.message));
            texts.for_each(|text| *text = text.replace("`cuda", "`hip"));
            let calls = record.timeline.iter_mut().filter(|entry| entry.launch.is_none());
            calls.for_each(|entry| entry.call = entry.call.replace("cuda", "hip"));
        }
        for finding in &mistakes.findings {
            if self.memory.is_checked {
                record
                    .findings
                    .push(ProgramFinding { finding: Finding::locate(finding, "", &record.sources), launch: None });
            } else {
                record.diagnostics.push(finding.diagnostic(Severity::Warning).locate(&record.sources));
            }
        }
        record.diagnostics.extend(mistakes.remarks.iter().map(|remark| remark.locate(&record.sources)));
    }
}
