// The page owns the GPUDevice and the buffer. A kernel fills the buffer, and the page shows it without a readback.
//
// After `npm run build`, serve the project's root and open /examples/canvas/.

import { CL, createContext } from "clscope";

/** @param {HTMLCanvasElement} canvas */
async function start(canvas) {
  // A row of a copy to a texture is a multiple of 256 bytes, so the width is a multiple of 64.
  const { width, height } = canvas;
  const device = await (await navigator.gpu?.requestAdapter())?.requestDevice();
  const surface = canvas.getContext("webgpu");
  if (!device || !surface) throw new Error("This example needs WebGPU.");
  surface.configure({
    device,
    format: "rgba8unorm",
    usage: GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT,
  });
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: 4 * width * height, usage });

  const context = await createContext({ gpuDevice: device });
  const queue = context.createCommandQueue();
  const program = context.createProgram(await (await fetch("julia.cl")).text());
  await program.build();
  const kernel = program.createKernel("julia");
  kernel.setArg(0, context.createFromGPUBuffer(CL.MEM_WRITE_ONLY, buffer));

  return async (/** @type {number} */ angle) => {
    kernel.setArg(1, [0.79 * Math.cos(angle), 0.79 * Math.sin(angle)]);
    queue.enqueueNDRangeKernel(kernel, 2, null, [width, height]);
    await queue.finish();
    const encoder = device.createCommandEncoder();
    const texture = surface.getCurrentTexture();
    encoder.copyBufferToTexture({ buffer, bytesPerRow: 4 * width }, { texture }, { width, height });
    device.queue.submit([encoder.finish()]);
  };
}

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const status = /** @type {HTMLElement} */ (document.querySelector("[role=status]"));
try {
  const draw = await start(canvas);
  do {
    await draw(2.5 + performance.now() / 8000);
    status.textContent = "Drawn by julia.cl.";
    canvas.dispatchEvent(new Event("drawn"));
    await new Promise(requestAnimationFrame);
  } while (!matchMedia("(prefers-reduced-motion)").matches);
} catch (error) {
  status.textContent = String(error);
}
