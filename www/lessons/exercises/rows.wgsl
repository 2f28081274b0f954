const SIDE = 32;

@group(0) @binding(0) var<storage> in: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
var<workgroup> square: array<array<i32, SIDE>, SIDE>;

// Each workgroup sums the rows of one square of SIDE by SIDE values.
@compute @workgroup_size(SIDE)
fn row_sums(@builtin(local_invocation_id) local_id: vec3u,
            @builtin(workgroup_id) group_id: vec3u) {
  let me = local_id.x;
  let first = group_id.x * SIDE;
  for (var row = 0u; row < SIDE; row++) {
    square[row][me] = in[(first + row) * SIDE + me];
  }
  workgroupBarrier();
  var sum = 0;
  for (var column = 0u; column < SIDE; column++) {
    sum += square[me][column];
  }
  out[first + me] = sum;
}
