import assert from "node:assert/strict";
import { test } from "node:test";
import { launchChromium, openPage, root, serve } from "./support/index.mjs";

// With no GPU, a WebGPU canvas stays blank unless the page too is drawn through Vulkan.
const flags =
  process.platform === "linux"
    ? ["--use-angle=swiftshader", "--enable-features=Vulkan", "--use-vulkan=swiftshader"]
    : [];

test("the canvas example draws a kernel's output from the page's own buffer", async (t) => {
  const [server, browser] = await Promise.all([serve({ "/": root }), launchChromium({ webgpu: true, flags })]);
  t.after(() => Promise.all([server.close(), browser.close()]));
  const { page, errors } = await openPage(browser, `${server.url}/examples/canvas/`);
  const pixels = await page.evaluate(async () => {
    const canvas = document.querySelector("canvas");
    await new Promise((resolve) => canvas.addEventListener("drawn", resolve));
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const at = (x, y) => [...copy.getImageData(x, y, 1, 1).data];
    return { corner: at(0, 0), centre: at(canvas.width / 2, canvas.height / 2) };
  });
  // The corner starts outside the circle of radius 2. The centre is at 0, and so takes at least two steps to leave.
  assert.deepEqual(pixels.corner, [0, 0, 40, 255]);
  assert.ok(pixels.centre[0] >= 8, `${pixels.centre}`);
  assert.deepEqual(errors, []);
});
