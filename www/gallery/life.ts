// The shaders are read out of this file's strings. The file is not run.
const side = 64;
const workgroup = [8, 8];

const grid = /* wgsl */ `
@group(0) @binding(0) var<storage, read> cells: array<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32>;

fn index(at: vec2u) -> u32 {
  return (at.y % ${side}) * ${side} + at.x % ${side};
}`;

export const generation: string = /* wgsl */ `${grid}
@compute @workgroup_size(${workgroup.join()})
fn main(@builtin(global_invocation_id) id: vec3u) {
  var alive = 0u;
  for (var i = 0u; i < 9; i++) {
    alive += cells[index(id.xy + vec2u(i % 3, i / 3) + ${side - 1})];
  }
  next[index(id.xy)] = u32(alive == 3 || (alive == 4 && cells[index(id.xy)] == 1));
}`;

export const invert: string = /* wgsl */ `${grid}
@compute @workgroup_size(32, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  next[index(id.xy)] = 1 - cells[index(id.xy)];
}`;
