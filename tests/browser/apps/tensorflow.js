// A TensorFlow.js program that knows nothing of clscope. Each job gives the numbers that its last dispatch wrote.

const { tf } = globalThis;
tf.env().set("WEBGPU_CPU_FORWARD", false);
await tf.setBackend("webgpu");

let seed = 1;
const next = () => (seed = (seed * 16807) % 2147483647) / 2 ** 30 - 1;
const random = (...shape) => tf.tensor(Float32Array.from({ length: shape.reduce((a, b) => a * b) }, next), shape);
const integers = (values, shape) => tf.tensor(values, shape, "int32");
const picture = () => random(1, 13, 11, 4);

function drawing() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 20, height: 12 });
  Object.assign(canvas.getContext("2d"), { fillStyle: "#c84" }).fillRect(2, 2, 9, 7);
  return canvas;
}

const operations = {
  matMul: () => tf.matMul(random(64, 64), random(64, 64)),
  batchedMatMul: () => tf.matMul(random(2, 67, 45), random(2, 39, 45), false, true),
  splitMatMul: () => tf.matMul(random(2, 2100), random(2100, 3)),
  conv2d: () => tf.conv2d(picture(), random(3, 3, 4, 8), 1, "same"),
  depthwiseConv2d: () => tf.depthwiseConv2d(picture(), random(3, 3, 4, 1), 1, "same"),
  maxPool: () => tf.maxPool(picture(), 3, 2, "same"),
  softmax: () => tf.softmax(random(7, 100)),
  sum: () => tf.sum(random(5, 777), 1),
  argMax: () => tf.argMax(random(5, 300), 1),
  topk: () => tf.topk(random(3, 200), 5).values,
  gather: () => tf.gather(random(10, 6), integers([3, 1, 9])),
  scatterND: () => tf.scatterND(integers([1, 3, 1], [3, 1]), random(3, 4), [5, 4]),
  transpose: () => tf.transpose(random(33, 21)),
  resizeBilinear: () => tf.image.resizeBilinear(picture(), [20, 7]),
  fromPixels: () => tf.browser.fromPixels(drawing()),
};

globalThis.jobs = Object.fromEntries(Object.entries(operations).map(([name, make]) => [name, () => make().data()]));
