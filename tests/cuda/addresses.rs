//! The object model as a CUDA host drives it: with device addresses, bound variables and dynamic shared memory.

use std::sync::Arc;

use clscope::cl::constants::*;
use clscope::cl::*;
use clscope::compiler::{Input, compile};
use clscope::device::Profile;

const SOURCE: &str = "__constant__ int step;
    __global__ void link(int **slot, int *to) { extern __shared__ int s[]; s[1] = step; *slot = to + s[1]; }
    __global__ void follow(int **slot) { **slot = 42; }";

struct Host {
    runtime: Runtime,
    context: Context,
    queue: Queue,
}

impl Host {
    fn allocate(&mut self, address: u64, bytes: &[u8]) -> Memory {
        let (size, data) = (bytes.len() as u64, Some(HostData::new(&bytes)));
        let buffer = self.runtime.create_buffer(self.context, MEM_COPY_HOST_PTR, size, data).unwrap();
        self.runtime.set_buffer_address(buffer, address, "data").unwrap();
        buffer
    }

    fn launch(&mut self, kernel: Kernel, addresses: &[u64]) -> KernelOutput {
        for (index, &address) in (0..).zip(addresses) {
            self.runtime.set_argument(kernel, index, ArgumentInput::Address(address)).unwrap();
        }
        let event = self.runtime.enqueue_task(self.queue, kernel, &[]).unwrap();
        self.wait(event);
        self.runtime.kernel_output(event).unwrap().unwrap().clone()
    }

    fn read(&mut self, buffer: Memory) -> [u8; 8] {
        let bytes = SharedBytes::zeroed(8).unwrap();
        let (extent, host) = (Extent::leading(8), Box::new(bytes.clone()));
        let read = self.runtime.enqueue_buffer_transfer(self.queue, buffer, Direction::Read, extent, host, &[]);
        self.wait(read.unwrap());
        bytes.take().try_into().unwrap()
    }

    fn wait(&mut self, event: Event) {
        while self.runtime.event_status(event).unwrap() > COMPLETE {
            self.runtime.poll();
        }
    }
}

#[test]
fn a_pointer_that_one_kernel_stores_leads_another_to_its_buffer() {
    let (mut runtime, profile) = (Runtime::new(system_clock), Profile::model("nvidia-sm90").unwrap());
    let compilation = Arc::new(compile(&Input::new(SOURCE), &profile.target()));
    let device = runtime.add_model(profile).unwrap();
    let context = runtime.create_context(&[device], ContextOptions { check: true, ..Default::default() }).unwrap();
    let queue = runtime.create_queue(context, None, 0).unwrap();
    let program = runtime.create_program_with_compilation(context, compilation.clone()).unwrap();
    let [link, follow] = [0, 1].map(|index| runtime.create_kernel_at(program, index).unwrap());
    let mut host = Host { runtime, context, queue };
    let [slot_at, data_at, step_at] = [1, 2, 3].map(|high| high << 32);
    let (slot, data) = (host.allocate(slot_at, &[0; 8]), host.allocate(data_at, &[0; 8]));
    let step = host.allocate(step_at, &2_i32.to_le_bytes());
    let globals = &compilation.module.as_ref().unwrap().globals;
    let id = globals.iter().position(|global| global.name == "step").unwrap();
    host.runtime.bind_variable(program, clscope::compiler::ir::GlobalId(id as u32), step).unwrap();

    host.runtime.set_dynamic_shared(link, 4).unwrap();
    assert_eq!(host.launch(link, &[slot_at, data_at]).findings[0].site.line, 2);
    host.runtime.set_dynamic_shared(link, 8).unwrap();
    assert_eq!(host.launch(link, &[slot_at, data_at - 4]).findings, []);
    assert_eq!(host.runtime.reachable_buffers(link).unwrap(), [slot, data, step]);
    assert_eq!(u64::from_le_bytes(host.read(slot)), data_at + 4);
    assert!(!host.launch(follow, &[slot_at]).has_wild_access);
    assert_eq!(host.read(data), [0, 0, 0, 0, 42, 0, 0, 0]);

    host.runtime.release(Kind::Memory, data.0).unwrap();
    for slot_at in [slot_at, 1 << 46] {
        let output = host.launch(follow, &[slot_at]);
        assert!(output.has_wild_access);
        super::assert_has(&output.findings[0].site.message, &["host memory, or to memory that has been freed"]);
    }
    host.runtime.set_dynamic_shared(link, 1 << 20).unwrap();
    assert!(host.runtime.enqueue_task(queue, link, &[]).unwrap_err().message.contains("shared memory"));
}
