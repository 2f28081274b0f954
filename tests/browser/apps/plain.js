// A WebGPU program with no library. `dispatch` reverses the first two runs of 64 numbers in a buffer of any length.

const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const code = `struct Settings { shift: u32, scale: u32 }
@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;
@group(0) @binding(1) var<uniform> settings: Settings;
var<workgroup> tile: array<u32, 64>;
@compute @workgroup_size(64) fn reverse(@builtin(global_invocation_id) id: vec3u) {
  tile[id.x % 64] = numbers[id.x];
  workgroupBarrier();
  numbers[id.x] = tile[63 - id.x % 64] * settings.scale + settings.shift;
}`;

function filled(data, usage) {
  const buffer = device.createBuffer({ size: data.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, data);
  return { buffer };
}

globalThis.dispatch = (label, length) => {
  const pipeline = device.createComputePipeline({
    label,
    layout: "auto",
    compute: { module: device.createShaderModule({ code }) },
  });
  const numbers = new Uint32Array(length).map((_, index) => index);
  const resources = [filled(numbers, GPUBufferUsage.STORAGE), filled(Uint32Array.of(7, 2), GPUBufferUsage.UNIFORM)];
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(2);
  pass.end();
  device.queue.submit([encoder.finish()]);
};
