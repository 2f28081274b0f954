@group(0) @binding(0) var<storage, read_write> out: i32;
@compute @workgroup_size(1) fn k() {
  loop {
    let seen = out;
    if (seen == 2) { continue; }
    continuing { break if seen > 0; }
  }
}
