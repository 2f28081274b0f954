//! Launching a kernel: whether a GPU would start it, its arguments, and the device that runs it.

use std::rc::Rc;

use super::Call;
use super::commands::{Command, Work};
use super::error::{Code, Status};
use super::properties::{Limits, MAX_GRID};
use super::results::{FailedLaunch, Started};
use crate::limits::MAX_LAUNCHES;
use crate::memory::{Access, BlockId, Kind};
use crate::mistakes::Notes;
use crate::record::{Activity, ProgramLaunch};
use crate::stop::{Attempt, Stop};
use clscope::backend::FindingKind;
use clscope::cl::{self, ArgumentInput, Event, ON_SIMULATOR, WorkSize};
use clscope::compiler::kernel::{Argument, ArgumentKind};
use clscope::device::KernelModel;
use clscope::device::kernel::shape;

/// No count of registers keeps a block of this size from launching.
const ALWAYS_FITTING_THREADS: u64 = 256;

pub struct HostKernel {
    /// In the device's module.
    pub index: usize,
    object: Option<cl::Kernel>,
    /// Made at first use, because its estimate of registers is costly.
    pub model: Option<Rc<KernelModel>>,
    /// What `cudaFuncSetAttribute` has allowed for `extern __shared__`.
    pub allowed_shared: Option<u64>,
}

impl HostKernel {
    pub fn new(index: usize) -> Self {
        Self { index, object: None, model: None, allowed_shared: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Configuration {
    pub grid: [u64; 3],
    pub block: [u64; 3],
    pub shared: u64,
}

impl Configuration {
    pub fn global(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| self.grid[axis] * self.block[axis])
    }
}

/// The numbers in an argument that could be addresses.
fn possible_addresses(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))
}

impl Call<'_> {
    pub(super) fn kernel(&mut self, address: u64) -> Status<&mut HostKernel> {
        self.cuda.kernels.get_mut(&address).ok_or(Code::InvalidDeviceFunction.into())
    }

    /// `pointers` leads to the arguments, and `shape` to the grid, the block and the shared bytes. `is_told` is false
    /// for `<<<…>>>`, which returns no error.
    pub(super) fn launch(&mut self, address: u64, pointers: u64, shape: u64, stream: u64, is_told: bool) -> Status {
        let (kernel, compilation) = (self.kernel(address)?.index, self.cuda.gpu.compilation.clone());
        let declaration = &compilation.module.as_ref().expect("only a program that compiles is run").kernels[kernel];
        let [grid @ .., x, y, z, shared] = self.memory.words::<7>(shape)?;
        let configuration = Configuration { grid, block: [x, y, z], shared };
        if self.cuda.record.launches.len() == MAX_LAUNCHES {
            return Err(Stop::limit(format!(
                "the program launches more than {MAX_LAUNCHES} kernels: it may be in an endless loop"
            ))
            .into());
        }
        let values = self.argument_values(&declaration.arguments, pointers)?;
        let (stream, refusal) = match self.cuda.streams.stream(stream) {
            Ok(stream) => (stream, self.refusal(address, configuration)?),
            Err(_) => (0, Some((Code::InvalidResourceHandle, "its stream does not exist".to_owned()))),
        };
        let started = match refusal {
            Some(refusal) => Err(refusal),
            None => self.start(address, &declaration.arguments, &values, configuration, stream)?,
        };
        let (index, (file, line)) = (self.cuda.record.launches.len(), self.cuda.record.line(self.memory.mistakes.here));
        let (error, reason) = started.as_ref().err().map(|(code, reason)| (code.name(), reason.clone())).unzip();
        self.cuda.record.launches.push(ProgramLaunch {
            kernel: declaration.name.clone(),
            symbol: declaration.cuda.as_ref().and_then(|cuda| cuda.symbol.clone()),
            grid,
            block: configuration.block,
            shared,
            file,
            line,
            device: self.cuda.gpu.profile.id.clone(),
            error: error.clone(),
        });
        let entry = self.log(Activity::Launch, declaration.name.clone(), stream, |entry| {
            (entry.launch, entry.error, entry.note) = (Some(index), error, reason);
        });
        match started {
            Ok(fallback) => {
                self.cuda.in_flight.back_mut().into_iter().for_each(|command| command.entry = entry);
                fallback.into_iter().for_each(|reason| self.note_fallback(index, entry, &reason));
                Ok(())
            }
            Err((code, reason)) => {
                let message = format!("`{}` does not run, as {reason}", declaration.name);
                let span = self.memory.mistakes.here;
                self.cuda.failed_launch =
                    self.cuda.failed_launch.take().or((!is_told).then_some(FailedLaunch { span, message }));
                Err(code.into())
            }
        }
    }

    fn argument_values(&mut self, arguments: &[Argument], pointers: u64) -> Attempt<Vec<Vec<u8>>> {
        let value = |(index, argument): (u64, &Argument)| {
            let size = if let ArgumentKind::Value(layout) = argument.kind { layout.size } else { 8 };
            let address = self.memory.load(pointers.wrapping_add(8 * index), 8, Access::Use)?;
            Ok(self.memory.view(address, size.into(), Access::Move)?.to_vec())
        };
        (0..).zip(arguments).map(value).collect()
    }

    /// Why a GPU would not start this launch.
    fn refusal(
        &mut self,
        address: u64,
        Configuration { grid, block, shared }: Configuration,
    ) -> Status<Option<(Code, String)>> {
        let (limits, threads) = (Limits::of(&self.cuda.gpu.profile), block.into_iter().fold(1, u64::saturating_mul));
        let (bound, allowed) = (self.launch_bound(address)?, self.allowed_shared(address)?);
        let exceeds = |sizes: [u64; 3], limits: [u64; 3]| (0..3).any(|axis| sizes[axis] > limits[axis]);
        let reason = if grid.contains(&0) || block.contains(&0) {
            format!("a grid of {} blocks of {} threads is empty", shape(&grid), shape(&block))
        } else if threads > limits.threads {
            format!("its block has {threads} threads, and the limit is {}", limits.threads)
        } else if exceeds(block, limits.block) {
            format!("its block is {}, and the limits are {}", shape(&block), shape(&limits.block))
        } else if exceeds(grid, MAX_GRID) {
            format!("its grid is {}, and the limits are {}", shape(&grid), shape(&MAX_GRID))
        } else if let Some(bound) = bound.filter(|&bound| threads > bound) {
            format!("its block has {threads} threads, and its `__launch_bounds__` allow {bound}")
        } else if shared > allowed {
            format!("it asks for {shared} bytes of shared memory, and may have {allowed}")
        } else {
            let is_in_doubt = threads > ALWAYS_FITTING_THREADS && self.cuda.gpu.profile.registers.is_some();
            let most = if is_in_doubt { self.model(address)?.max_work_group_size.bounds()[1] } else { threads };
            let reason = || format!("its registers leave room for at most {most} threads in a block, by our estimate");
            return Ok((threads > most).then(|| (Code::LaunchOutOfResources, reason())));
        };
        Ok(Some((Code::InvalidValue, reason)))
    }

    /// Enqueues the launch. It gives why that went to the simulator, if it did, or else why it did not start.
    fn start(
        &mut self,
        address: u64,
        arguments: &[Argument],
        values: &[Vec<u8>],
        configuration: Configuration,
        stream: usize,
    ) -> Status<Result<Option<String>, (Code, String)>> {
        // After a fault, a GPU accepts launches until the host learns of it, and runs none.
        if self.cuda.fault.is_some() {
            self.submit(Command::new(Work::Done(None), None), stream);
            return Ok(Ok(None));
        }
        let kernel = self.bind(address, arguments, values, configuration.shared)?;
        let reachable = self.reachable_blocks(kernel)?;
        let shared: Vec<_> = reachable.iter().copied().filter(|&id| self.memory[id].kind.is_shared()).collect();
        shared.iter().try_for_each(|&id| self.refresh(id))?;
        shared.iter().try_for_each(|&id| self.hand_over(id))?;
        if !self.cuda.gpu.is_live() {
            self.drain()?;
        }
        let (index, kernel_index) = (self.cuda.record.launches.len(), self.kernel(address)?.index);
        self.capture_inputs(index, kernel_index, values, configuration, &reachable)?;
        let predicted = self.predict_launch(kernel, values, configuration);
        let suspect_among = |is_wanted: fn(&Argument) -> bool| {
            arguments
                .iter()
                .zip(values)
                .filter(|(argument, _)| is_wanted(argument))
                .find_map(|(argument, value)| self.suspect(argument, value))
        };
        let suspect = suspect_among(|argument| matches!(argument.kind, ArgumentKind::Pointer { .. }));
        // Only the simulator can tell whether the kernel follows a bad pointer. A struct often holds one for the host's use.
        let doubt = suspect.as_ref().map(|(_, problem, _)| problem.clone());
        let suspect = suspect.or_else(|| suspect_among(|argument| argument.data_type.holds_pointer()));
        let (event, fallback) = match self.enqueue(kernel, configuration, doubt) {
            Ok(enqueued) => enqueued,
            Err(error) => return Ok(Err((Code::InvalidValue, error.message))),
        };
        let started = Started { index, span: self.memory.mistakes.here, suspect };
        let mut command = Command::new(Work::Launch(Box::new(started)), Some(event));
        command.predicted = predicted;
        let ticket = self.submit(command, stream);
        shared.into_iter().for_each(|id| self.add_writer(id, ticket));
        Ok(Ok(fallback))
    }

    fn bind(&mut self, address: u64, arguments: &[Argument], values: &[Vec<u8>], shared: u64) -> Status<cl::Kernel> {
        let &mut HostKernel { index, object, .. } = self.kernel(address)?;
        let kernel = object.map_or_else(|| self.runtime.create_kernel_at(self.cuda.gpu.program, index), Ok)?;
        self.kernel(address)?.object = Some(kernel);
        self.runtime.set_dynamic_shared(kernel, shared as u32)?;
        for ((position, argument), value) in (0..).zip(arguments).zip(values) {
            for id in possible_addresses(value).filter_map(|address| self.block_at(address)).collect::<Vec<_>>() {
                self.buffer(id)?;
            }
            let input = match (argument.kind, possible_addresses(value).next()) {
                (ArgumentKind::Pointer { .. }, Some(address)) => ArgumentInput::Address(address),
                _ => ArgumentInput::Bytes(value),
            };
            self.runtime.set_argument(kernel, position, input)?;
        }
        Ok(kernel)
    }

    fn reachable_blocks(&mut self, kernel: cl::Kernel) -> Attempt<Vec<BlockId>> {
        let mut blocks = Vec::new();
        for buffer in self.runtime.reachable_buffers(kernel)? {
            let address = self.runtime.buffer_address(buffer, "")?;
            blocks.extend(self.block_at(address));
        }
        Ok(blocks)
    }

    fn suspect(&self, argument: &Argument, value: &[u8]) -> Option<(FindingKind, String, Notes)> {
        let name = &argument.name;
        let verb = if let ArgumentKind::Pointer { .. } = argument.kind { "is" } else { "holds" };
        possible_addresses(value).find_map(|address| {
            let block = &self.memory[self.memory.find(address)?];
            block.range(address, 0)?;
            let (kind, message) = match (block.kind.is_cudas(), block.freed_at) {
                (true, None) => return None,
                (true, Some(_)) => (FindingKind::UseAfterFree, format!("`{name}` {verb} a pointer to {}, which is freed", block.title())),
                (false, _) => (
                    FindingKind::InvalidPointer,
                    format!("`{name}` {verb} a pointer to host memory, which a kernel cannot reach: pass a copy from `cudaMalloc`"),
                ),
            };
            Some((kind, message, if block.kind == Kind::Static && block.name.is_none() { Vec::new() } else { block.history() }))
        })
    }

    /// Tries WebGPU unless there is a `doubt`, and then the simulator.
    fn enqueue(
        &mut self,
        kernel: cl::Kernel,
        configuration: Configuration,
        doubt: Option<String>,
    ) -> cl::Result<(Event, Option<String>)> {
        let (global, gpu) = (configuration.global(), &self.cuda.gpu);
        let size = WorkSize { offset: None, global: &global, local: Some(&configuration.block) };
        let Some(fallback) = gpu.fallback else {
            return Ok((self.runtime.enqueue_kernel(gpu.queue, kernel, size, &[])?, None));
        };
        let reason = match doubt
            .map_or_else(|| self.runtime.enqueue_kernel(gpu.queue, kernel, size, &[]).map_err(|it| it.message), Err)
        {
            Ok(event) => return Ok((event, None)),
            Err(reason) => reason,
        };
        let event = self.runtime.enqueue_kernel(fallback, kernel, size, self.cuda.last_event().as_slice())?;
        self.cuda.needs_results = true;
        Ok((event, Some(format!("{ON_SIMULATOR}{reason}"))))
    }
}
