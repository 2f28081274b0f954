//! The object model as a CUDA host drives it: with device addresses, bound variables and dynamic shared memory.

use std::sync::Arc;

use clscope::cl::constants::*;
use clscope::cl::*;
use clscope::compiler::builtins::Element;
use clscope::compiler::cuda::{Linkage, link};
use clscope::compiler::kernel::KnownTexture;
use clscope::compiler::wgsl_out::translate;
use clscope::compiler::{Input, compile};
use clscope::device::Profile;

const SOURCE: &str = "__constant__ int step;
    __global__ void store(int **slot, int *to) { extern __shared__ int s[]; s[1] = step; *slot = to + s[1]; }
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
fn a_shader_reads_a_known_texture_from_its_buffer_alone() {
    let source = "__global__ void k(cudaTextureObject_t t, float *out) { *out = tex2D<float>(t, threadIdx.x, 0); }";
    let compilation = compile(&Input::new(source), &Profile::model("simulator").unwrap().target());
    let module = compilation.module.as_ref().unwrap();
    let translated = |module| translate(module, 0, &Default::default(), &Default::default());
    assert!(translated(module).unwrap_err().message.contains("no binding for a texture object"));

    let description = TextureDescription {
        offset: 0,
        extent: [4, 4, 1],
        row_pitch: 16,
        slice_pitch: 64,
        channels: 1,
        channel: Element::Float,
        address_modes: [AddressMode::Clamp; 3],
        is_filtered: true,
        has_normalized_coordinates: false,
        reads_normalized: false,
        border: [0.0; 4],
    };
    let general = Linkage { reached: vec!["texels".into(), "descriptor".into()], ..Linkage::default() };
    let textures = vec![KnownTexture { argument: 0, offset: 0, texels: 2, descriptor: description.descriptor(0) }];
    let [general, known] = [general.clone(), Linkage { textures, ..general }].map(|it| link(module, 0, &it));
    let [general, known] = [&general, &known].map(|module| translated(module).unwrap().wgsl);
    assert!(general.contains("descriptor") && known.contains("texels") && !known.contains("descriptor"), "{known}");
}

#[test]
fn a_pointer_that_one_kernel_stores_leads_another_to_its_buffer() {
    let (mut runtime, profile) = (Runtime::new(system_clock), Profile::model("nvidia-sm90").unwrap());
    let compilation = Arc::new(compile(&Input::new(SOURCE), &profile.target()));
    let device = runtime.add_model(profile).unwrap();
    let context = runtime.create_context(&[device], ContextOptions { check: true, ..Default::default() }).unwrap();
    let queue = runtime.create_queue(context, None, 0).unwrap();
    let program = runtime.create_program_with_compilation(context, compilation.clone()).unwrap();
    let [store, follow] = [0, 1].map(|index| runtime.create_kernel_at(program, index).unwrap());
    let mut host = Host { runtime, context, queue };
    let [slot_at, data_at, step_at] = [1, 2, 3].map(|high| high << 32);
    let (slot, data) = (host.allocate(slot_at, &[0; 8]), host.allocate(data_at, &[0; 8]));
    let step = host.allocate(step_at, &2_i32.to_le_bytes());
    let globals = &compilation.module.as_ref().unwrap().globals;
    let id = globals.iter().position(|global| global.name == "step").unwrap();
    host.runtime.bind_variable(program, clscope::compiler::ir::GlobalId(id as u32), step).unwrap();

    host.runtime.set_dynamic_shared(store, 4).unwrap();
    assert_eq!(host.launch(store, &[slot_at, data_at]).findings[0].site.line, 2);
    host.runtime.set_dynamic_shared(store, 8).unwrap();
    assert_eq!(host.launch(store, &[slot_at, data_at - 4]).findings, []);
    assert_eq!(host.runtime.reachable_buffers(store).unwrap(), [slot, data, step]);
    assert_eq!(u64::from_le_bytes(host.read(slot)), data_at + 4);
    assert!(!host.launch(follow, &[slot_at]).has_wild_access);
    assert_eq!(host.read(data), [0, 0, 0, 0, 42, 0, 0, 0]);

    host.runtime.release(Kind::Memory, data.0).unwrap();
    for slot_at in [slot_at, 1 << 46] {
        let output = host.launch(follow, &[slot_at]);
        assert!(output.has_wild_access);
        super::assert_has(&output.findings[0].site.message, &["host memory, or to memory that has been freed"]);
    }
    host.runtime.set_dynamic_shared(store, 1 << 20).unwrap();
    assert!(host.runtime.enqueue_task(queue, store, &[]).unwrap_err().message.contains("shared memory"));
}
