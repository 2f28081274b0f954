fn scramble(seed: u32) -> u32 {
  var bits = seed * 2654435761u;
  bits = (bits ^ (bits >> 15)) * 2246822519u;
  return bits ^ (bits >> 13);
}

// From 0 to 1, and always the same for one cell.
fn random_at(cell: vec2u) -> f32 {
  return f32(scramble(cell.x + scramble(cell.y + 1)) >> 8) / 16777216;
}
