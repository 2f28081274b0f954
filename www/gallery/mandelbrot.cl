#define STEPS 96

// Neighbouring pixels leave the loop at different times,
// and a sub-group is as slow as its slowest lane.
kernel void mandelbrot(global uchar4 *pixels, float2 centre, float width) {
  float2 size = (float2)(get_global_size(0), get_global_size(1));
  float2 pixel = (float2)(get_global_id(0), get_global_id(1));
  float2 c = centre + (pixel - size / 2) * width / size.x;

  float2 z = 0.0f;
  int steps = 0;
  while (steps < STEPS && dot(z, z) < 64.0f) {
    z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    steps++;
  }

  float3 colour = 0.0f;
  if (steps < STEPS) {
    float level = steps - native_log2(native_log2(dot(z, z)));
    float3 phase = (float3)(3.6f, 4.2f, 4.8f);
    colour = 0.5f + 0.5f * native_cos(0.2f * level + phase);
  }
  pixels[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
      convert_uchar4_sat((float4)(255.0f * colour, 255.0f));
}
