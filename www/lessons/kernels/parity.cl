// One step of Collatz's game.
kernel void collatz(global uint *x) {
  uint i = get_global_id(0);
  uint value = x[i];
  if (value % 2 == 0) {
    value = value / 2;
  } else {
    value = 3 * value + 1;
  }
  x[i] = value;
}
