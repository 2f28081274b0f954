// c = a * b for square matrices. Each invocation sums a block
// of 2 by 2 from tiles in workgroup memory.
override SIDE = 16u;
override DEPTH = 32u;
const N = 128u;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;

var<workgroup> rows: array<vec2f, SIDE * DEPTH>;
var<workgroup> columns: array<vec2f, SIDE * DEPTH>;

@compute @workgroup_size(SIDE, SIDE)
fn multiply(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) me: vec3u) {
  let row = 2 * id.y;
  let column = 2 * id.x;
  var upper = vec2f();
  var lower = vec2f();
  for (var start = 0u; start < N; start += DEPTH) {
    for (var k = me.x; k < DEPTH; k += SIDE) {
      let at = row * N + start + k;
      rows[me.y * DEPTH + k] = vec2f(a[at], a[at + N]);
    }
    for (var k = me.y; k < DEPTH; k += SIDE) {
      let at = (start + k) * N + column;
      columns[k * SIDE + me.x] = vec2f(b[at], b[at + 1]);
    }
    workgroupBarrier();
    for (var k = 0u; k < DEPTH; k++) {
      let left = rows[me.y * DEPTH + k];
      let right = columns[k * SIDE + me.x];
      upper += left.x * right;
      lower += left.y * right;
    }
    workgroupBarrier();
  }
  let at = row * N + column;
  c[at] = upper.x;
  c[at + 1] = upper.y;
  c[at + N] = lower.x;
  c[at + N + 1] = lower.y;
}
