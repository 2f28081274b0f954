#define ROUNDS 1

kernel void busy(global float *data) {
  uint i = get_global_id(0);
  float x = data[i];
  for (uint turn = 0; turn < ROUNDS; turn++) {
    x = 3.7f * x * (1.0f - x);
  }
  data[i] = x;
}
