// Loads and stores of WGSL's textures, which are images. Mip levels follow each other without gaps, largest first.
//
// A texel travels as the bits of four floats or integers. Its `z` is a depth or a layer.

// The `Packing` of a format that OpenCL lacks.
#define TEXTURE_RGB10A2_UNORM 1
#define TEXTURE_RGB10A2_UINT 2
#define TEXTURE_RG11B10_UFLOAT 3
#define TEXTURE_RGB10A2_SHIFTS ((uint4)(0, 10, 20, 30))
#define TEXTURE_RGB10A2_LIMITS ((uint4)(1023, 1023, 1023, 3))

int3 texture_size(const global uchar *image, int level) {
  return max(image_extent(image).xyz >> level, 1);
}

uint texture_offset(const global uchar *image, int3 at, int level) {
  uint start = 0;
  for (int larger = 0; larger < level; larger++) {
    int3 size = texture_size(image, larger);
    start += (uint)(size.x * size.y * size.z * __image_array_size(image));
  }
  int3 size = texture_size(image, level);
  return (start + (uint)(at.x + size.x * (at.y + size.y * at.z))) * __image_pixel_bytes(image);
}

int texture_has_integers(const global uchar *image) {
  return __image_channel_data_type(image) >= CLK_SIGNED_INT8 && __image_channel_data_type(image) <= CLK_UNSIGNED_INT32;
}

uint4 texture_decode(const global uchar *image, uint4 pixel) {
  if (texture_has_integers(image)) return as_uint4(image_decode_int(pixel, IMAGE_FORMAT(image)));
  return as_uint4(image_decode_float(pixel, IMAGE_FORMAT(image)));
}

// The floats of rg11b10ufloat are halves with no sign and fewer digits.
uint4 texture_unpack(uint word, int packing) {
  if (packing == TEXTURE_RG11B10_UFLOAT) {
    uint4 halves = (uint4)((word & 0x7ff) << 4, (word >> 11 & 0x7ff) << 4, word >> 22 << 5, 0x3c00);
    return as_uint4(convert_float4(as_half4(convert_ushort4(halves))));
  }
  uint4 fields = (uint4)(word) >> TEXTURE_RGB10A2_SHIFTS & TEXTURE_RGB10A2_LIMITS;
  if (packing == TEXTURE_RGB10A2_UINT) return fields;
  return as_uint4((float4)(image_normalize(fields.x, 1023), image_normalize(fields.y, 1023),
                           image_normalize(fields.z, 1023), image_normalize(fields.w, 3)));
}

uint texture_pack(uint4 texel, int packing) {
  float4 color = fmax(as_float4(texel), 0.0f);
  uint4 fields;
  if (packing == TEXTURE_RG11B10_UFLOAT) {
    uint4 halves = convert_uint4(as_ushort4(convert_half4(fmin(color, 65504.0f)))) & 0x7fff;
    fields = (uint4)(halves.x >> 4, halves.y >> 4 << 11, halves.z >> 5 << 22, 0);
  } else {
    uint4 scaled = convert_uint4_rte(fmin(color, 1.0f) * convert_float4(TEXTURE_RGB10A2_LIMITS));
    fields = min(packing == TEXTURE_RGB10A2_UINT ? texel : scaled, TEXTURE_RGB10A2_LIMITS) << TEXTURE_RGB10A2_SHIFTS;
  }
  return fields.x | fields.y | fields.z | fields.w;
}

// The caller has clamped `at` and `level`.
uint4 texture_load(const global uchar *image, int3 at, int level, int packing) {
  uint4 pixel = image_load_at(image, texture_offset(image, at, level));
  return packing ? texture_unpack(pixel.x, packing) : texture_decode(image, pixel);
}

// Outside the texture it does nothing.
void texture_store(global uchar *image, int3 at, uint4 texel, int packing) {
  uint4 pixel;
  if (packing) pixel = texture_pack(texel, packing);
  else if (!texture_has_integers(image)) pixel = image_encode_float(as_float4(texel), IMAGE_FORMAT(image));
  else if (image_is_signed(__image_channel_data_type(image))) pixel = image_encode_int(as_int4(texel), IMAGE_FORMAT(image));
  else pixel = image_encode_uint(texel, IMAGE_FORMAT(image));
  image_store(image, __image_depth(image) > 1 ? (int4)(at, 0) : (int4)(at.xy, 0, at.z), pixel);
}
