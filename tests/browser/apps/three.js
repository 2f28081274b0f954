// A three.js program that knows nothing of clscope. Each job gives the numbers that its last dispatch wrote.

import * as THREE from "/three/build/three.webgpu.js";

const { atomicAdd, float, Fn, hash, If, instancedArray, instanceIndex, invocationLocalIndex, mx_noise_vec3 } =
  THREE.TSL;
const { storage, texture, textureStore, uint, uniform, uvec2, vec2, vec4, workgroupArray, workgroupBarrier } =
  THREE.TSL;

const renderer = new THREE.WebGPURenderer();
await renderer.init();
const compute = (count, body) => renderer.compute(Fn(() => void body())().compute(count));
const read = async (Type, node) => new Type(await renderer.getArrayBufferAsync(node.value));
const scattered = (length) => Uint32Array.from({ length }, (_, index) => Math.imul(index + 1, 0x9e3779b1) >>> 20);

globalThis.jobs = {
  particles() {
    const [all, gravity] = [instancedArray(500, "vec4"), uniform(0)];
    const own = () => all.element(instanceIndex);
    compute(500, () => own().assign(vec4(hash(instanceIndex), hash(instanceIndex.add(7)), 0.5, 1)));
    const fall = Fn(() => {
      own().addAssign(vec4(mx_noise_vec3(own().xyz).mul(0.1), 0));
      own().y.subAssign(gravity);
      If(own().y.lessThan(0), () => void own().y.assign(0));
    })().compute(500);
    for (gravity.value of [0.1, 0.2]) renderer.compute(fall);
    return read(Float32Array, all);
  },
  textures() {
    const photo = new THREE.DataTexture(new Uint8Array(scattered(64).buffer), 8, 8);
    Object.assign(photo, { colorSpace: THREE.SRGBColorSpace, wrapS: THREE.RepeatWrapping, needsUpdate: true });
    const [canvas, out] = [new THREE.StorageTexture(16, 16), instancedArray(256, "vec4")];
    const at = () => uvec2(instanceIndex.mod(16), instanceIndex.div(16));
    const place = () => vec2(at()).add(0.5).div(16);
    compute(256, () => textureStore(canvas, at(), texture(photo, place().mul(2)).level(0)).toWriteOnly());
    compute(256, () => out.element(instanceIndex).assign(texture(canvas, place()).level(0)));
    return read(Float32Array, out);
  },
  atomics() {
    const [bins, values] = [instancedArray(16, "uint").toAtomic(), instancedArray(scattered(999), "uint")];
    compute(999, () => atomicAdd(bins.element(values.element(instanceIndex).mod(16)), 1));
    return read(Uint32Array, bins);
  },
  indirect() {
    const [counts, roots] = [
      new THREE.IndirectStorageBufferAttribute(new Uint32Array(3), 1),
      instancedArray(256, "float"),
    ];
    const written = storage(counts, "uint", 3);
    compute(1, () => [3, 1, 1].forEach((count, axis) => written.element(axis).assign(count)));
    renderer.compute(
      Fn(() => void roots.element(instanceIndex).assign(float(instanceIndex).sqrt()))().computeKernel([64]),
      counts,
    );
    return read(Float32Array, roots);
  },
  reverse() {
    const [values, tile] = [instancedArray(scattered(128), "uint"), workgroupArray("uint", 64)];
    compute(128, () => {
      tile.element(invocationLocalIndex).assign(values.element(instanceIndex));
      workgroupBarrier();
      values.element(instanceIndex).assign(tile.element(uint(63).sub(invocationLocalIndex)));
    });
    return read(Uint32Array, values);
  },
};
