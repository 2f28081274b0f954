// Each invocation takes its neighbour's height from workgroup memory,
// and may come too early.
@group(0) @binding(0) var<storage, read> heights: array<f32>;
@group(0) @binding(1) var<storage, read_write> slopes: array<f32>;

var<workgroup> row: array<f32, 64>;

@compute @workgroup_size(64)
fn differences(@builtin(local_invocation_index) me: u32) {
  row[me] = heights[me];
  slopes[me] = row[min(me + 1, 63)] - row[me];
}
