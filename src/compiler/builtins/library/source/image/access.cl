// Reads and writes of images, which are buffers (OpenCL C, "Image Addressing and Filtering").
//
// A position has three coordinates, of which those past the image's `dimensions` are 0, and an array's layer.

#define SAMPLER_ADDRESSING(sampler) ((sampler) & 0xe)
#define IMAGE_FORMAT(image) __image_channel_order(image), __image_channel_data_type(image)

int4 image_extent(const global uchar *image) {
  return (int4)(__image_width(image), __image_height(image), __image_depth(image), __image_array_size(image));
}

int image_contains(const global uchar *image, int4 position) {
  return all(as_uint4(position) < as_uint4(image_extent(image)));
}

// The offset of the nearest pixel. A read outside the image is undefined, and this keeps it within the buffer.
uint image_offset(const global uchar *image, int4 position) {
  position = max(min(position, image_extent(image) - 1), 0);
  return (uint)position.x * __image_pixel_bytes(image) + (uint)position.y * __image_row_pitch(image) +
         (uint)(position.z + position.w) * __image_slice_pitch(image);
}

// Pitches are multiples of the pixel's size, so a pixel moves as one vector.
uint4 image_load_at(const global uchar *image, uint offset) {
  int bytes = __image_pixel_bytes(image);
  if (bytes == 1) return (uint4)(image[offset], 0, 0, 0);
  if (bytes == 2) return (uint4)(((const global ushort *)image)[offset / 2], 0, 0, 0);
  if (bytes == 4) return (uint4)(((const global uint *)image)[offset / 4], 0, 0, 0);
  if (bytes == 8) return (uint4)(((const global uint2 *)image)[offset / 8], 0, 0);
  return ((const global uint4 *)image)[offset / 16];
}

uint4 image_load(const global uchar *image, int4 position) {
  return image_load_at(image, image_offset(image, position));
}

void image_store(global uchar *image, int4 position, uint4 pixel) {
  if (!image_contains(image, position)) return;
  uint offset = image_offset(image, position);
  int bytes = __image_pixel_bytes(image);
  if (bytes == 1) image[offset] = (uchar)pixel.x;
  else if (bytes == 2) ((global ushort *)image)[offset / 2] = (ushort)pixel.x;
  else if (bytes == 4) ((global uint *)image)[offset / 4] = pixel.x;
  else if (bytes == 8) ((global uint2 *)image)[offset / 8] = pixel.xy;
  else ((global uint4 *)image)[offset / 16] = pixel;
}

// A pixel of zeros decodes to the border colour. The layer is always clamped.
uint4 image_load_addressed(const global uchar *image, int sampler, int4 position) {
  int is_border = SAMPLER_ADDRESSING(sampler) == CLK_ADDRESS_CLAMP && !image_contains(image, (int4)(position.xyz, 0));
  uint4 pixel = image_load(image, position);
  return is_border ? (uint4)(0) : pixel;
}

// A coordinate in pixels.
float image_unnormalize(float s, int size, int sampler) {
  if (SAMPLER_ADDRESSING(sampler) == CLK_ADDRESS_REPEAT) s -= floor(s);
  if (SAMPLER_ADDRESSING(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) s = fabs(s - 2 * rint(0.5f * s));
  float u = sampler & CLK_NORMALIZED_COORDS_TRUE ? float_settle(s) * (float)size : s;
  // Any coordinate further out reads the same pixel, and clamping keeps it within an integer's range.
  return float_settle(clamp(u, -1.0f, (float)size + 1));
}

float3 image_locate(const global uchar *image, int sampler, float4 position, int dimensions) {
  int4 extent = image_extent(image);
  // The middle of the only pixel on an axis that the image lacks.
  return (float3)(image_unnormalize(position.x, extent.x, sampler),
                  dimensions > 1 ? image_unnormalize(position.y, extent.y, sampler) : 0.5f,
                  dimensions > 2 ? image_unnormalize(position.z, extent.z, sampler) : 0.5f);
}

// `index` is at most one pixel outside the image if the sampler repeats.
uint4 image_load_wrapped(const global uchar *image, int sampler, int3 index, float layer) {
  if (SAMPLER_ADDRESSING(sampler) == CLK_ADDRESS_REPEAT) {
    int3 size = image_extent(image).xyz;
    index += (size & (index < 0)) - (size & (index >= size));
  }
  return image_load_addressed(image, sampler, (int4)(index, convert_int_sat_rte(layer)));
}

uint4 image_load_nearest(const global uchar *image, int sampler, float4 position, int dimensions) {
  return image_load_wrapped(image, sampler, convert_int3_rtn(image_locate(image, sampler, position, dimensions)), position.w);
}

float4 image_filter(const global uchar *image, int sampler, float4 position, int dimensions) {
  float3 place = image_locate(image, sampler, position, dimensions) - 0.5f;
  place = (float3)(float_settle(place.x), float_settle(place.y), float_settle(place.z));
  float3 first = floor(place), fraction = place - first;
  float4 sum = 0;
  __attribute__((opencl_unroll_hint(1)))
  for (int corner = 0; corner < 1 << dimensions; corner++) {
    int3 step = (int3)(corner, corner >> 1, corner >> 2) & 1;
    float3 weights = select(1 - fraction, fraction, -step);
    uint4 pixel = image_load_wrapped(image, sampler, convert_int3(first) + step, position.w);
    sum += weights.x * weights.y * weights.z * image_decode_float(pixel, IMAGE_FORMAT(image));
  }
  return sum;
}

float4 image_sample_float(const global uchar *image, int sampler, float4 position, int dimensions) {
  if (sampler & CLK_FILTER_LINEAR) return image_filter(image, sampler, position, dimensions);
  return image_decode_float(image_load_nearest(image, sampler, position, dimensions), IMAGE_FORMAT(image));
}

int4 image_sample_int(const global uchar *image, int sampler, float4 position, int dimensions) {
  return image_decode_int(image_load_nearest(image, sampler, position, dimensions), IMAGE_FORMAT(image));
}

float4 image_read_addressed_float(const global uchar *image, int sampler, int4 position) {
  return image_decode_float(image_load_addressed(image, sampler, position), IMAGE_FORMAT(image));
}

int4 image_read_addressed_int(const global uchar *image, int sampler, int4 position) {
  return image_decode_int(image_load_addressed(image, sampler, position), IMAGE_FORMAT(image));
}

float4 image_read_float(const global uchar *image, int4 position) {
  return image_decode_float(image_load(image, position), IMAGE_FORMAT(image));
}

int4 image_read_int(const global uchar *image, int4 position) {
  return image_decode_int(image_load(image, position), IMAGE_FORMAT(image));
}

void image_write_float(global uchar *image, int4 position, float4 color) {
  image_store(image, position, image_encode_float(color, IMAGE_FORMAT(image)));
}

void image_write_int(global uchar *image, int4 position, int4 color) {
  image_store(image, position, image_encode_int(color, IMAGE_FORMAT(image)));
}

void image_write_uint(global uchar *image, int4 position, uint4 color) {
  image_store(image, position, image_encode_uint(color, IMAGE_FORMAT(image)));
}
