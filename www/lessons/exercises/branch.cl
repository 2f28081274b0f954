#define GROUP 64
#define ROUNDS 16

// Stirs the elements at even indices one way, and the others another.
kernel void stir(global uint *data) {
  uint first = get_group_id(0) * GROUP;
  uint me = get_local_id(0);
  uint i = first + me;
  uint x = data[i];
  if (i % 2 == 0) {
    for (uint k = 0; k < ROUNDS; k++) {
      x = (x * 5 + 1) % 1009;
    }
  } else {
    for (uint k = 0; k < ROUNDS; k++) {
      x = (x * x + k) % 997;
    }
  }
  data[i] = x;
}
