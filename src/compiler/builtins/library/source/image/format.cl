// Pixels and colours (OpenCL C, "Conversion Rules"). A pixel's bytes are the first ones of a `uint4`, and its channels
// are in memory's order until `image_arrange` makes them red, green, blue and alpha.

int image_is_packed(int type) {
  return type == CLK_UNORM_SHORT_565 || type == CLK_UNORM_SHORT_555 || type == CLK_UNORM_INT_101010;
}

int image_is_signed(int type) {
  return type == CLK_SNORM_INT8 || type == CLK_SNORM_INT16 || (type >= CLK_SIGNED_INT8 && type <= CLK_SIGNED_INT32);
}

// The bits of each channel.
uint4 image_widths(int type) {
  switch (type) {
    case CLK_UNORM_SHORT_565: return (uint4)(5, 6, 5, 5);
    case CLK_UNORM_SHORT_555: return (uint4)(5);
    case CLK_UNORM_INT_101010: return (uint4)(10);
    case CLK_SIGNED_INT32: case CLK_UNSIGNED_INT32: case CLK_FLOAT: return (uint4)(32);
    case CLK_SNORM_INT8: case CLK_UNORM_INT8: case CLK_SIGNED_INT8: case CLK_UNSIGNED_INT8: return (uint4)(8);
    default: return (uint4)(16);
  }
}

// Where each channel starts within its word. Packed formats have red in the high bits.
uint4 image_shifts(int type) {
  uint4 widths = image_widths(type);
  return image_is_packed(type) ? (uint4)(widths.y + widths.z, widths.z, 0, 0) : widths * (uint4)(0, 1, 2, 3) % 32;
}

// The greatest value of each channel.
uint4 image_limits(int type) {
  return (uint4)(UINT_MAX) >> (32 - image_widths(type) + (uint)image_is_signed(type));
}

// Each channel, extended to 32 bits.
int4 image_unpack(uint4 pixel, int type) {
  uint4 widths = image_widths(type);
  uint4 words = widths.x == 32 ? pixel : widths.x == 16 ? pixel.xxyy : pixel.xxxx;
  uint4 raised = words >> image_shifts(type) << (32 - widths);
  return image_is_signed(type) ? as_int4(raised) >> as_int4(32 - widths) : as_int4(raised >> (32 - widths));
}

uint4 image_pack(uint4 channels, int type) {
  uint4 widths = image_widths(type);
  if (widths.x == 32) return channels;
  uint4 fields = (channels & (((uint4)(1) << widths) - 1)) << image_shifts(type);
  if (widths.x == 16) return (uint4)(fields.even | fields.odd, 0, 0);
  return (uint4)(fields.x | fields.y | fields.z | (image_is_packed(type) ? 0 : fields.w), 0, 0, 0);
}

// `one` is the alpha of a format that has none. Zero channels give the border colour.
int4 image_arrange(int4 channels, int order, int one) {
  switch (order) {
    case CLK_RGBA: return channels;
    case CLK_BGRA: return channels.zyxw;
    case CLK_ARGB: return channels.yzwx;
    case CLK_ABGR: return channels.wzyx;
    case CLK_RGB: return (int4)(channels.xyz, one);
    case CLK_RG: return (int4)(channels.xy, 0, one);
    case CLK_RA: return (int4)(channels.x, 0, 0, channels.y);
    case CLK_A: return (int4)(0, 0, 0, channels.x);
    case CLK_INTENSITY: return channels.xxxx;
    case CLK_LUMINANCE: return (int4)(channels.xxx, one);
    default: return (int4)(channels.x, 0, 0, one);
  }
}

// The inverse of `image_arrange`.
uint4 image_channels_of(uint4 color, int order) {
  switch (order) {
    case CLK_BGRA: return color.zyxw;
    case CLK_ARGB: return color.wxyz;
    case CLK_ABGR: return color.wzyx;
    case CLK_RA: return color.xwww;
    case CLK_A: return color.wwww;
    default: return color;
  }
}

int4 image_decode_int(uint4 pixel, int order, int type) {
  return image_arrange(image_unpack(pixel, type), order, 1);
}

// c / (2^n - 1) is c 2^-n and a much smaller part, which hides the error of the device's division.
// Merged into one product, they would still be within OpenCL's 1.5 ulp, and give exactly 1 for the greatest channel.
float image_normalize(int channel, uint limit) {
  int is_signed = limit == CHAR_MAX || limit == SHRT_MAX;
  float c = (float)(is_signed ? max(channel, -(int)limit) : channel), unit = float_power_of_two((int)clz(limit) - 32);
  return mad(c, unit, c * (unit / (float)limit));
}

float4 image_decode_float(uint4 pixel, int order, int type) {
  int4 channels = image_unpack(pixel, type);
  if (type == CLK_HALF_FLOAT) {
    channels = as_int4(convert_float4(as_half4(convert_ushort4(channels))));
  } else if (type != CLK_FLOAT) {
    uint4 limits = image_limits(type);
    channels = as_int4((float4)(image_normalize(channels.x, limits.x), image_normalize(channels.y, limits.y),
                                image_normalize(channels.z, limits.z), image_normalize(channels.w, limits.w)));
  }
  return as_float4(image_arrange(channels, order, as_int(1.0f)));
}

uint4 image_encode_float(float4 color, int order, int type) {
  uint4 channels = image_channels_of(as_uint4(color), order);
  float4 values = as_float4(channels);
  if (type == CLK_HALF_FLOAT) {
    channels = convert_uint4(as_ushort4(convert_half4(values)));
  } else if (type != CLK_FLOAT) {
    values = clamp(select(values, (float4)(0), isnan(values)), image_is_signed(type) ? -1.0f : 0.0f, 1.0f);
    channels = as_uint4(convert_int4_rte(values * convert_float4(image_limits(type))));
  }
  return image_pack(channels, type);
}

uint4 image_encode_int(int4 color, int order, int type) {
  int4 limits = as_int4(image_limits(type)), channels = as_int4(image_channels_of(as_uint4(color), order));
  return image_pack(as_uint4(clamp(channels, ~limits, limits)), type);
}

uint4 image_encode_uint(uint4 color, int order, int type) {
  return image_pack(min(image_channels_of(color, order), image_limits(type)), type);
}
