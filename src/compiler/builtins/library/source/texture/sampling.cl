// Sampling of WGSL's textures, by the formulas of Vulkan's "Image Operations", which WebGPU's tests also follow.
//
// A texture's `shape` is its number of dimensions, or TEXTURE_CUBE. On a cube, the `z` of a texel is its face. A
// `place` is a position in texels.

#define TEXTURE_CUBE 6
#define TEXTURE_MINIFIES_OTHERWISE 0x40
#define TEXTURE_BLENDS_LEVELS 0x80

// For each face: the direction in which u grows, that in which v grows, and that of its middle.
constant float3 texture_faces[18] = {
  (float3)(0, 0, -1), (float3)(0, -1, 0), (float3)(1, 0, 0), (float3)(0, 0, 1), (float3)(0, -1, 0), (float3)(-1, 0, 0),
  (float3)(1, 0, 0), (float3)(0, 0, 1), (float3)(0, 1, 0), (float3)(1, 0, 0), (float3)(0, 0, -1), (float3)(0, -1, 0),
  (float3)(1, 0, 0), (float3)(0, -1, 0), (float3)(0, 0, 1), (float3)(-1, 0, 0), (float3)(0, -1, 0), (float3)(0, 0, -1),
};

int texture_face(float3 direction) {
  float3 size = fabs(direction);
  if (size.z >= size.x && size.z >= size.y) return 4 + (direction.z < 0);
  return size.y >= size.x ? 2 + (direction.y < 0) : direction.x < 0;
}

float3 texture_along_face(float3 direction, int face) {
  constant float3 *axes = texture_faces + 3 * face;
  return (float3)(dot(direction, axes[0]), dot(direction, axes[1]), dot(direction, axes[2]));
}

float3 texture_cube_place(float3 direction, int size) {
  int face = texture_face(direction);
  float3 along = texture_along_face(direction, face);
  return (float3)((along.xy / along.z + 1) * (0.5f * size), face + 0.5f);
}

// A texel just past the edge of its face is the first one of the next face.
int3 texture_fold(int3 at, int size) {
  float2 on_face = convert_float2(2 * at.xy + 1 - size) / (float)size;
  constant float3 *axes = texture_faces + 3 * at.z;
  int3 folded = convert_int3(texture_cube_place(on_face.x * axes[0] + on_face.y * axes[1] + axes[2], size));
  return (int3)(clamp(folded.xy, 0, size - 1), folded.z);
}

// An axis that the texture lacks gets the middle of its only texel. The clamp keeps a place within an integer's range.
float3 texture_place(const global uchar *image, int shape, float3 coordinates, int3 offset, int level) {
  int3 size = texture_size(image, level);
  if (shape == TEXTURE_CUBE) return clamp(texture_cube_place(coordinates, size.x), 0.0f, (float)max(size.x, 6));
  float3 place = clamp(coordinates * convert_float3(size) + convert_float3(offset), -1e9f, 1e9f);
  return (float3)(place.x, shape > 1 ? place.y : 0.5f, shape > 2 ? place.z : 0.5f);
}

// The `CLK_ADDRESS_*` of each axis. See `SamplerBits`.
int3 texture_addressing(int sampler) {
  int3 own = (int3)(sampler, sampler >> 8, sampler >> 12) & 0xe;
  return own != 0 ? own : own.xxx;
}

int3 texture_wrap(int3 at, int3 size, int3 addressing) {
  int3 period = addressing == CLK_ADDRESS_MIRRORED_REPEAT ? 2 * size : size, phase = (at % period + period) % period;
  int3 repeated = phase < size ? phase : period - 1 - phase;
  return addressing >= CLK_ADDRESS_REPEAT ? repeated : clamp(at, (int3)(0), size - 1);
}

// 1 if the sampler's comparison passes, and otherwise 0. See `SamplerBits`.
float texture_compare(const global uchar *image, int sampler, float reference, float depth) {
  if (__image_channel_data_type(image) != CLK_FLOAT) reference = clamp(reference, 0.0f, 1.0f);
  int outcome = reference < depth ? 1 : reference == depth ? 2 : 4;
  return ((sampler >> 16 & 0xf) - 1) & outcome ? 1.0f : 0.0f;
}

uint4 texture_fetch(const global uchar *image, int sampler, int shape, int3 at, int layer, int level, float reference) {
  int3 size = texture_size(image, level), addressing = texture_addressing(sampler);
  int3 inside = shape == TEXTURE_CUBE ? texture_fold(at, size.x) : texture_wrap(at, size, addressing);
  int is_border = shape != TEXTURE_CUBE && any((addressing == CLK_ADDRESS_CLAMP) & (inside != at));
  inside.z += shape == TEXTURE_CUBE ? 6 * layer : layer;
  uint4 pixel = image_load_at(image, texture_offset(image, inside, level));
  uint4 texel = texture_decode(image, is_border ? (uint4)(0) : pixel);
  if (__image_channel_order(image) == CLK_DEPTH && sampler & 0xf0000) {
    texel.x = as_uint(texture_compare(image, sampler, reference, as_float(texel.x)));
  }
  return texel;
}

// Past the corner of a cube there is no texel, so the mean of the three that meet there stands in.
uint4 texture_tap(const global uchar *image, int sampler, int shape, int3 at, int layer, int level, float reference) {
  int2 inside = clamp(at.xy, 0, texture_size(image, level).x - 1);
  int count = shape == TEXTURE_CUBE && all(inside != at.xy) && !texture_has_integers(image) ? 3 : 1;
  float4 sum = 0;
  __attribute__((opencl_unroll_hint(1)))
  for (int which = 0; which < count; which++) {
    int3 near = count == 1 ? at : (int3)(which == 1 ? at.x : inside.x, which == 2 ? at.y : inside.y, at.z);
    uint4 texel = texture_fetch(image, sampler, shape, near, layer, level, reference);
    if (count == 1) return texel;
    sum += as_float4(texel);
  }
  return as_uint4(sum / 3);
}

// `place`, `layer` and `level` are within the texture's range.
float4 texture_filter(const global uchar *image, int sampler, int shape, float3 place, int layer, int level, float reference) {
  int is_linear = (sampler & CLK_FILTER_LINEAR) != 0;
  if (is_linear) place -= 0.5f;
  else if (shape == TEXTURE_CUBE) place.xy = fmin(place.xy, texture_size(image, level).x - 0.5f);
  float3 first = floor(place), fraction = is_linear ? place - first : (float3)(0);
  int corners = is_linear ? 1 << (shape == TEXTURE_CUBE ? 2 : shape) : 1;
  float4 sum = 0;
  __attribute__((opencl_unroll_hint(1)))
  for (int corner = 0; corner < corners; corner++) {
    int3 step = (int3)(corner, corner >> 1, corner >> 2) & 1;
    float3 weights = select(1 - fraction, fraction, -step);
    float weight = weights.x * weights.y * weights.z;
    uint4 texel = texture_tap(image, sampler, shape, convert_int3(first) + step, layer, level, reference);
    if (weight != 0) sum += weight * as_float4(texel);
  }
  return sum;
}

uint4 texture_sample(const global uchar *image, int sampler, int shape, float3 coordinates, int layer, int3 offset,
                     float reference, float level) {
  // The sampler's own range of levels. See `SamplerBits`.
  level = clamp(level, 0.25f * (sampler >> 20 & 0x3f), 0.25f * (~sampler >> 26 & 0x3f));
  if (sampler & TEXTURE_MINIFIES_OTHERWISE && level > 0) sampler ^= CLK_FILTER_LINEAR;
  level = clamp(level, 0.0f, (float)(__image_levels(image) - 1));
  if (!(sampler & TEXTURE_BLENDS_LEVELS)) level = ceil(level + 0.5f) - 1;
  int first = (int)level, count = level > first ? 2 : 1;
  float4 sum = 0;
  __attribute__((opencl_unroll_hint(1)))
  for (int which = first; which < first + count; which++) {
    float3 place = texture_place(image, shape, coordinates, offset, which);
    sum += (1 - fabs(level - which)) * texture_filter(image, sampler, shape, place, layer, which, reference);
  }
  return as_uint4(sum);
}

// One component of the four texels that a linear filter would blend, in WGSL's order.
uint4 texture_gather(const global uchar *image, int sampler, int shape, float3 coordinates, int layer, int3 offset,
                     float reference, int component) {
  int3 first = convert_int3_rtn(texture_place(image, shape, coordinates, offset, 0) - 0.5f);
  uint4 gathered = 0;
  __attribute__((opencl_unroll_hint(1)))
  for (int corner = 0; corner < 4; corner++) {
    int3 step = (int3)(corner == 1 || corner == 2, corner < 2, 0);
    uint4 texel = texture_tap(image, sampler, shape, first + step, layer, 0, reference);
    uint2 pair = component < 2 ? texel.lo : texel.hi;
    gathered = (uint4)(gathered.yzw, component & 1 ? pair.y : pair.x);
  }
  return gathered;
}

// The square of the distance, in texels of the first level, that a gradient of the coordinates covers.
float texture_footprint(const global uchar *image, int shape, float3 coordinates, float3 gradient) {
  if (shape == TEXTURE_CUBE) {
    int face = texture_face(coordinates);
    float3 along = texture_along_face(coordinates, face), change = texture_along_face(gradient, face);
    gradient = (float3)(0.5f * (change.xy * along.z - along.xy * change.z) / (along.z * along.z), 0);
  }
  float3 texels = gradient * convert_float3(texture_size(image, 0));
  return dot(texels, texels);
}

// The mip level that two gradients ask for.
float texture_level(const global uchar *image, int shape, float3 coordinates, float3 across, float3 down) {
  float longer = fmax(texture_footprint(image, shape, coordinates, across), texture_footprint(image, shape, coordinates, down));
  return 0.5f * native_log2(fmax(longer, 1.0f));
}
