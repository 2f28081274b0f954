typedef struct {
  float3 centre, colour;
  float radius;
} Sphere;

#define COUNT 4
constant Sphere scene[COUNT] = {
    {(float3)(0.0f, -100.5f, 3.0f), (float3)(0.85f, 0.85f, 0.8f), 100.0f},
    {(float3)(-1.1f, 0.0f, 3.2f), (float3)(0.9f, 0.35f, 0.2f), 0.5f},
    {(float3)(0.0f, 0.0f, 2.7f), (float3)(0.2f, 0.5f, 0.9f), 0.5f},
    {(float3)(1.1f, 0.0f, 3.2f), (float3)(0.9f, 0.75f, 0.2f), 0.5f},
};

// The first sphere along a ray, or -1, and how far away it is.
int trace(float3 from, float3 along, float *nearest) {
  int hit = -1;
  *nearest = 1e9f;
  for (int i = 0; i < COUNT; i++) {
    float3 to = scene[i].centre - from;
    float middle = dot(to, along);
    float inside = scene[i].radius * scene[i].radius -
                   dot(to, to) + middle * middle;
    float t = middle - sqrt(max(inside, 0.0f));
    if (inside > 0.0f && t > 0.01f && t < *nearest) {
      *nearest = t;
      hit = i;
    }
  }
  return hit;
}

// A ray tracer: one ray per pixel, with shadows and two reflections.
kernel void spheres(global uchar4 *pixels, float3 sun) {
  float2 size = (float2)(get_global_size(0), get_global_size(1));
  float2 pixel = (float2)(get_global_id(0), get_global_id(1));
  float2 at = (pixel - size / 2) / size.y;
  float3 from = (float3)(0.0f, 0.4f, 0.0f);
  float3 along = normalize((float3)(at.x, -at.y - 0.12f, 1.0f));
  float3 light = normalize(sun), colour = 0.0f;

  float share = 1.0f, t;
  for (int bounce = 0; bounce < 3; bounce++) {
    int hit = trace(from, along, &t);
    if (hit < 0) {
      colour += share * mix((float3)(0.9f, 0.95f, 1.0f),
                            (float3)(0.1f, 0.4f, 0.9f), fabs(along.y));
      break;
    }
    from += t * along;
    float3 normal = normalize(from - scene[hit].centre);
    bool shaded = trace(from, light, &t) >= 0;
    float lit = shaded ? 0.0f : max(dot(normal, light), 0.0f);
    colour += 0.75f * share * scene[hit].colour * (0.25f + lit);
    along -= 2.0f * dot(along, normal) * normal;
    share *= 0.25f;
  }
  pixels[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
      convert_uchar4_sat((float4)(255.0f * colour, 255.0f));
}
