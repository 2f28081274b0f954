//! The objects of the object model that a program runs on.

use std::sync::Arc;

use super::rows::Rows;
use crate::record::TimeOrigin;
use clscope::cl::constants::{MEM_READ_WRITE, QUEUE_PROFILING_ENABLE};
use clscope::cl::*;
use clscope::compiler::Compilation;
use clscope::compiler::ir::Module;
use clscope::device::Profile;
use clscope::predict::can_predict;

pub struct Gpu {
    /// The device that the program sees.
    pub profile: Arc<Profile>,
    pub compilation: Arc<Compilation>,
    /// Those of the build.
    pub options: String,
    pub context: Context,
    pub program: Program,
    pub queue: Queue,
    /// Beside WebGPU, the simulator's queue, for the launches that WebGPU refuses.
    pub fallback: Option<Queue>,
}

impl Gpu {
    pub fn open(
        runtime: &mut Runtime,
        [device, simulator]: [Device; 2],
        compilation: Compilation,
        options: &str,
        check: bool,
    ) -> Result<Self> {
        let (profile, compilation) = (runtime.profile(device)?.clone(), Arc::new(compilation));
        let devices = if profile.is_live() {
            vec![device, simulator]
        } else {
            // A count of registers is an estimate, which must not keep a kernel from running.
            let mut unlimited = Profile::clone(&profile);
            unlimited.registers = None;
            vec![runtime.add_model(Arc::new(unlimited))?]
        };
        let context =
            runtime.create_context(&devices, ContextOptions { check, may_simulate: true, ..Default::default() })?;
        let objects = runtime.create_program_with_compilation(context, compilation.clone()).and_then(|program| {
            let queue = |&device| runtime.create_queue(context, Some(device), QUEUE_PROFILING_ENABLE);
            Ok((program, devices.iter().map(queue).collect::<Result<Vec<_>>>()?))
        });
        let (program, queues) = objects.inspect_err(|_| _ = runtime.release_everything_in(context))?;
        let (queue, fallback) = (queues[0], queues.get(1).copied());
        Ok(Self { profile, compilation, options: options.to_owned(), context, program, queue, fallback })
    }

    pub fn module(&self) -> &Module {
        self.compilation.module.as_ref().expect("only a program that compiles is run")
    }

    pub fn is_live(&self) -> bool {
        self.profile.is_live()
    }

    pub fn time_origin(&self) -> TimeOrigin {
        match can_predict(&self.profile) {
            _ if self.is_live() => TimeOrigin::Measured,
            true => TimeOrigin::Predicted,
            false => TimeOrigin::Simulated,
        }
    }

    pub fn is_predicted(&self) -> bool {
        self.time_origin() == TimeOrigin::Predicted
    }

    /// `name` is what findings call it.
    pub fn create_buffer(&self, runtime: &mut Runtime, address: u64, size: u64, name: &str) -> Result<Memory> {
        let buffer = runtime.create_buffer(self.context, MEM_READ_WRITE, size.max(1), None)?;
        runtime.set_buffer_address(buffer, address, name)?;
        Ok(buffer)
    }

    /// Moves packed `bytes` to or from rows of a buffer.
    pub fn transfer(
        &self,
        runtime: &mut Runtime,
        buffer: Memory,
        rows: Rows,
        direction: Direction,
        bytes: SharedBytes,
    ) -> Result<Event> {
        let extent = rows.extent_with(Rows::packed(0, rows.shape));
        runtime.enqueue_buffer_transfer(self.queue, buffer, direction, extent, Box::new(bytes), &[])
    }

    pub fn read(&self, runtime: &mut Runtime, buffer: Memory, rows: Rows) -> Result<(Event, SharedBytes)> {
        let bytes = SharedBytes::zeroed(rows.packed_size())?;
        Ok((self.transfer(runtime, buffer, rows, Direction::Read, bytes.clone())?, bytes))
    }
}
