// CUDA's texture objects, by the formulas of "Texture Fetching" in the CUDA C++ Programming Guide. Where it is
// silent, as on how weights are rounded, they do what an H100 does.
//
// An object is the address of four vectors, which `cuda/texture.rs` writes: `place` has the texels' address and pitches,
// `size` the extent and the format, `modes` the addressing of each axis and the flags, and `border` the border's colour.

#define OBJECT_WRAPS 0
#define OBJECT_CLAMPS 1
#define OBJECT_MIRRORS 2
#define OBJECT_HAS_BORDER 3

#define OBJECT_IS_FILTERED 1
#define OBJECT_HAS_NORMALIZED_COORDINATES 2
#define OBJECT_READS_NORMALIZED 4
#define OBJECT_IS_SIGNED 8
#define OBJECT_IS_FLOAT 16

// One channel of a texel that exists: the bits of a float, or an integer.
int texture_object_channel(const global uchar *texels, int4 place, int format, int flags, int3 at, int channel) {
  int bytes = format & 255, channels = format >> 8, unused = 32 - 8 * bytes;
  if (channel >= channels) return 0;
  const global uchar *start = texels + (ulong)(uint)at.y * (uint)place.z + (ulong)(uint)at.z * (uint)place.w;
  start += ((ulong)(uint)at.x * channels + channel) * bytes;
  uint bits = bytes == 4 ? *(const global uint *)start : bytes == 2 ? *(const global ushort *)start : *start;
  if (flags & OBJECT_IS_FLOAT) return bytes == 4 ? bits : as_int((float)as_half((ushort)bits));
  int is_signed = (flags & OBJECT_IS_SIGNED) != 0, value = is_signed ? (int)(bits << unused) >> unused : bits;
  return flags & OBJECT_READS_NORMALIZED ? as_int(image_normalize(value, UINT_MAX >> (unused + is_signed))) : value;
}

// The index of the texel that stands for `index`, or -1 for the border.
int texture_object_index(int index, int side, int mode) {
  if (mode == OBJECT_HAS_BORDER) return index < side ? max(index, -1) : -1;
  if (mode != OBJECT_WRAPS && mode != OBJECT_MIRRORS) return clamp(index, 0, side - 1);
  int period = mode == OBJECT_MIRRORS ? 2 * side : side, phase = (index % period + period) % period;
  return phase < side ? phase : period - 1 - phase;
}

// The first texel that a coordinate needs, and the weight of the next in 256ths: the hardware keeps eight bits of it.
int2 texture_object_locate(float coordinate, int side, int mode, int flags) {
  coordinate = isnan(coordinate) ? 0.0f : clamp(coordinate, -1e9f, 1e9f);
  if (mode == OBJECT_WRAPS) coordinate -= floor(coordinate);
  if (mode == OBJECT_MIRRORS) coordinate -= 2 * floor(0.5f * coordinate);
  if (flags & OBJECT_HAS_NORMALIZED_COORDINATES) coordinate = clamp(coordinate * side, -1e9f, 1e9f);
  if (mode == OBJECT_CLAMPS) coordinate = clamp(coordinate, 0.5f, side - 0.5f);
  float whole = floor(coordinate);
  if (!(flags & OBJECT_IS_FILTERED)) return (int2)((int)whole, 0);
  int from_centre = (int)floor((coordinate - whole) * 256 + 0.5f) - 128;
  return (int2)((int)whole + (from_centre >> 8), from_centre & 255);
}

// The weight of the texel at `step` from the first, in 256ths. The whole is split along z, then x, then y, and each split
// is rounded, so that the weights add up to 1.
int texture_object_weight(int3 step, int3 next) {
  int plane = step.z ? next.z : 256 - next.z, right = (plane * next.x + 128) >> 8, column = step.x ? right : plane - right;
  int lower = (column * next.y + 127 + step.x) >> 8;
  return step.y ? lower : column - lower;
}

// Narrow texels are filtered to 16 bits.
float texture_object_round(float sum, int format, int flags) {
  int limit = flags & OBJECT_IS_SIGNED ? SHRT_MAX : USHRT_MAX;
  if (flags & OBJECT_READS_NORMALIZED) return image_normalize((int)floor(sum * limit + 0.5f), limit);
  return (format & 255) == 2 ? (float)(half)sum : sum;
}

int texture_object_sample(const global uchar *texels, int4 place, int4 size, int4 modes, int4 border, float x, float y,
                          float z, int shape, int channel) {
  if (shape == 0) {
    int index = as_int(x), is_inside = index >= 0 && index < size.x;
    return is_inside ? texture_object_channel(texels, place, size.w, modes.w, (int3)(index, 0, 0), channel) : 0;
  }
  // A line is a plane of one row, which is read at its edge.
  int dimensions = shape == 1 ? 2 : shape & 3;
  int2 on_x = texture_object_locate(x, size.x, modes.x, modes.w);
  int2 on_y = (int2)(min((uint)(int)y, size.y - 1u), 0), on_z = (int2)(min((uint)(int)z, size.z - 1u), 0);
  if (dimensions > 1) on_y = texture_object_locate(y, size.y, modes.y, modes.w);
  if (dimensions > 2) on_z = texture_object_locate(z, size.z, modes.z, modes.w);
  int corners = modes.w & OBJECT_IS_FILTERED ? 1 << dimensions : 1, bits = 0;
  float sum = 0;
  for (int corner = 0; corner < corners; corner++) {
    int3 step = (int3)(corner, corner >> 1, corner >> 2) & 1;
    int weight = texture_object_weight(step, (int3)(on_x.y, on_y.y, on_z.y));
    if (weight == 0) continue;
    int3 at = (int3)(texture_object_index(on_x.x + step.x, size.x, modes.x),
                     texture_object_index(on_y.x + step.y, size.y, modes.y),
                     texture_object_index(on_z.x + step.z, size.z, modes.z));
    if (any(at < 0)) bits = channel < 2 ? (channel ? border.y : border.x) : channel == 2 ? border.z : border.w;
    else bits = texture_object_channel(texels, place, size.w, modes.w, at, channel);
    sum += weight * 0x1p-8f * as_float(bits);
  }
  return corners == 1 ? bits : as_int(texture_object_round(sum, size.w, modes.w));
}

int texture_object_int(ulong object, float x, float y, float z, int shape, int channel) {
  const global int4 *parts = (const global int4 *)object;
  int4 place = parts[0];
  return texture_object_sample((const global uchar *)as_ulong(place.xy), place, parts[1], parts[2], parts[3], x, y, z,
                               shape, channel);
}

float texture_object_float(ulong object, float x, float y, float z, int shape, int channel) {
  return as_float(texture_object_int(object, x, y, z, shape, channel));
}
