// A small WebGPU app on Dawn, for the tests of `clscope/capture`.

import assert from "node:assert/strict";
import { run } from "clscope";
import { capture } from "clscope/capture";
import { create, globals } from "webgpu";

export const { GPUBufferUsage: BUFFER, GPUTextureUsage: TEXTURE, GPUShaderStage: STAGE } = globals;
/** Dawn stops working when this is collected. */
export const gpu = create([]);

export async function newDevice(t, ...requiredFeatures) {
  const device = await (await gpu.requestAdapter()).requestDevice({ requiredFeatures });
  t.after(() => device.destroy());
  return device;
}

export function appOn(device) {
  const app = {
    device,
    /** By default it has no usage but `STORAGE`, so it cannot be copied. */
    buffer(data, usage = BUFFER.STORAGE) {
      const buffer = device.createBuffer({ size: data.byteLength, usage, mappedAtCreation: true });
      new Uint8Array(buffer.getMappedRange()).set(new Uint8Array(data.buffer));
      buffer.unmap();
      return buffer;
    },
    pipeline: (code, { layout = "auto", label = "", ...compute } = {}) =>
      device.createComputePipeline({
        label,
        layout,
        compute: { module: device.createShaderModule({ code }), ...compute },
      }),
    group: (pipeline, resources, index = 0) =>
      device.createBindGroup({
        layout: pipeline.getBindGroupLayout(index),
        entries: resources.map((resource, binding) => ({ binding, resource })),
      }),
    /** A command buffer with what `record` puts in one pass. */
    encode(record, descriptor = {}) {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass(descriptor);
      record(pass);
      pass.end();
      return encoder.finish();
    },
    dispatch(pass, pipeline, resources, ...counts) {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, app.group(pipeline, resources));
      pass.dispatchWorkgroups(...(counts.length ? counts : [1]));
    },
    submit: (...dispatch) => device.queue.submit([app.encode((pass) => app.dispatch(pass, ...dispatch))]),
    async read(buffer, Type = Uint32Array) {
      const copy = device.createBuffer({ size: buffer.size, usage: BUFFER.MAP_READ | BUFFER.COPY_DST });
      const encoder = device.createCommandEncoder();
      encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
      device.queue.submit([encoder.finish()]);
      await copy.mapAsync(globals.GPUMapMode.READ);
      return [...new Type(copy.getMappedRange())];
    },
  };
  return app;
}

/** An app that is being recorded. The test fails if WebGPU reports an error. */
export async function recordedApp(t, options, ...features) {
  // Hooks run in order, and this one must come before the device is destroyed.
  t.after(async () => assert.equal((await device.popErrorScope())?.message, undefined));
  const device = await newDevice(t, ...features);
  device.pushErrorScope("validation");
  return { ...appOn(device), recording: capture(device, options) };
}

const numbersOf = ({ args }) =>
  Object.fromEntries(
    Object.entries(args).flatMap(([name, it]) =>
      it ? [[name, ArrayBuffer.isView(it.data) ? [...it.data] : it.data]] : [],
    ),
  );

/** For each dispatch, what its arguments held `before` and `after` a replay, which must give the app's own outputs. */
export async function replayed(recording, tolerance = 0) {
  const replays = [];
  for (const dispatch of await recording.dispatches()) {
    const [launch, outputs] = JSON.parse(JSON.stringify([await dispatch.launch(), await dispatch.outputs()]));
    const result = await run(launch, { device: "simulator", expect: { ...outputs, tolerance } });
    assert.deepEqual(result.verdict.failures, []);
    const before = numbersOf(await run({ ...launch, repeat: 0 }, { device: "simulator" }));
    replays.push({ launch, before, after: numbersOf(result) });
  }
  assert.deepEqual(recording.dropped, []);
  return replays;
}
