@group(0) @binding(0) var<storage, read_write> count: array<u32>;

// Every invocation adds one to the count.
@compute @workgroup_size(64)
fn tally() {
  let seen = count[0];
  count[0] = seen + 1;
}
