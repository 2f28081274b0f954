import { blur } from "./blur.cl";

const device = await (await navigator.gpu.requestAdapter())!.requestDevice();
const [photo, context] = [document.images[0], document.querySelector("canvas")!.getContext("2d")!];
await photo.decode();
context.drawImage(photo, 0, 0);
const [sharp, soft] = [context.getImageData(0, 0, photo.width, photo.height), new ImageData(photo.width, photo.height)];
await blur(device, { sharp: sharp.data, soft: soft.data, radius: 6 }, { global: [photo.width, photo.height] });
context.putImageData(soft, 0, 0);
