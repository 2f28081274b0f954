@group(0) @binding(0) var<storage, read_write> pixels: array<u32>;
@group(0) @binding(1) var<uniform> width: u32;

// Numbers each pixel of a picture after its workgroup.
@compute @workgroup_size(8, 8)
fn tiles(@builtin(global_invocation_id) global_id: vec3u,
         @builtin(workgroup_id) group_id: vec3u,
         @builtin(num_workgroups) group_count: vec3u) {
  let x = global_id.x;
  let y = global_id.y;
  let group = group_id.y * group_count.x + group_id.x;
  pixels[y * width + x] = group;
}
