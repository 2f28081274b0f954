kernel void busy(global float *data) {
  float x = data[get_global_id(0)];
  for (int i = 0; i < 200; i++)
    x = 3.7f * x * (1.0f - x);
  data[get_global_id(0)] = x;
}
