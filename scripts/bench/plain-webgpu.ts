// What the `launch` benchmark does, as a web developer would write it without clscope.

/** Node has no `GPUBufferUsage` or `GPUMapMode`. */
const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [1, 4, 8, 128];

interface Readable {
  buffer: GPUBuffer;
  /** Submits the encoder's commands, and then fills `target`. */
  read(encoder: GPUCommandEncoder, target: Uint8Array): Promise<void>;
}

function readable(device: GPUDevice, size: number): Readable {
  const buffer = device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST });
  const read: Readable["read"] = async (encoder, target) => {
    const staging = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
    encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(MAP_READ);
    target.set(new Uint8Array(staging.getMappedRange()));
    staging.destroy();
  };
  return { buffer, read };
}

/** Makes a function that dispatches an increment `launches` times in one pass, and returns the first element. */
export function plainEnqueues(device: GPUDevice, launches: number, items: number): () => Promise<number | undefined> {
  const code = `@group(0) @binding(0) var<storage, read_write> data: array<i32>;
    @compute @workgroup_size(${items}) fn bump(@builtin(global_invocation_id) id: vec3u) { data[id.x] += 1; }`;
  const pipeline = device.createComputePipeline({
    layout: "auto",
    compute: { module: device.createShaderModule({ code }) },
  });
  const memory = readable(device, 4 * items);
  const entries = [{ binding: 0, resource: { buffer: memory.buffer } }];
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return async () => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    for (let count = 0; count < launches; count++) {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(1);
    }
    pass.end();
    const data = new Int32Array(items);
    await memory.read(encoder, new Uint8Array(data.buffer));
    return data[0];
  };
}

export function plainTransfer(
  device: GPUDevice,
  size: number,
): (source: Uint8Array, target: Uint8Array) => Promise<void> {
  const memory = readable(device, size);
  return (source, target) => {
    device.queue.writeBuffer(memory.buffer, 0, source.buffer);
    return memory.read(device.createCommandEncoder(), target);
  };
}
