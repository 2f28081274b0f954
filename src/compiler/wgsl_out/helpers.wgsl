fn magnitude_bits(x: f32) -> u32 {
  // A shader's compiler may assume that no float is infinite or NaN, so it must not see what this mask tests.
  return bitcast<u32>(x) & (0x7fffffffu | HIDDEN_ZERO);
}

fn is_nan(x: f32) -> bool {
  return magnitude_bits(x) > 0x7f800000u;
}

fn min_number(a: f32, b: f32) -> f32 {
  return select(select(min(a, b), a, is_nan(b)), b, is_nan(a));
}

fn max_number(a: f32, b: f32) -> f32 {
  return select(select(max(a, b), a, is_nan(b)), b, is_nan(a));
}

fn divide(a: f32, b: f32) -> f32 {
  // GPUs multiply by the reciprocal, and flush that of a divisor past 2^126.
  let scale = select(1.0, 0.25, abs(b) > 0x1p126f);
  return (a * scale) / (b * scale);
}

fn half_to_float(bits: u32) -> f32 {
  // `unpack2x16float` may flush subnormals, and leaves infinities and NaNs open.
  let magnitude = bits & 0x7fffu;
  let normal = (magnitude << 13u) + select(0x38000000u, 0x70000000u, magnitude >= 0x7c00u);
  let subnormal = bitcast<u32>(f32(magnitude) * 0x1p-24f);
  return bitcast<f32>(select(normal, subnormal, magnitude < 0x400u) | ((bits & 0x8000u) << 16u));
}

fn float_to_half(x: f32) -> u32 {
  let magnitude = magnitude_bits(x);
  var bits = min((magnitude - 0x38000000u + 0xfffu + ((magnitude >> 13u) & 1u)) >> 13u, 0x7c00u);
  if magnitude < 0x38800000u {
    bits = u32(round(abs(x) * 0x1p24f));
  } else if magnitude > 0x7f800000u {
    bits = 0x7e00u | ((magnitude >> 13u) & 0x1ffu);
  }
  return bits | ((bitcast<u32>(x) >> 16u) & 0x8000u);
}

fn half_to_float_directly(bits: u32) -> f32 {
  return unpack2x16float(bits).x;
}

fn float_to_half_directly(x: f32) -> u32 {
  // A compiler that saw a conversion and its inverse together might drop both, and the rounding with them.
  return pack2x16float(vec2f(x, 0.0)) | HIDDEN_ZERO;
}

fn shader_share_inside(place: f32, size: f32) -> f32 {
  // How much of a linear filter's weight falls on the image, along one axis.
  return clamp(0.5 * size + 0.5 - abs(place - 0.5 * size), 0.0, 1.0);
}

fn shader_faded(channel: f32, share: f32) -> f32 {
  return select(0.0, channel * share, share > 0.0);
}

fn umul_high_by(a: u32, b: u32) -> u32 {
  // For a `b` that seldom changes. With its digits from -32767 to 32768, the two middle products fit in one word.
  let low = i32((b + 0x7fffu) & 0xffffu) - 0x7fff;
  let high = i32((((b - u32(low)) >> 16u) + 0x7fffu) & 0xffffu) - 0x7fff;
  let least = u32(min(low, 0) + min(high, 0));
  // What the middle products carry, counted down from 0xffff. The product's low word stands in for the low digits'
  // product. The constant is hidden so that it is added first, where a multiplication does it for nothing.
  let start = ((least << 16u) - 0x8000u) | HIDDEN_ZERO;
  let middle = start + a * u32(-high) + (a >> 16u) * ((u32(high) << 16u) - u32(low)) + ((a * b) >> 16u);
  let top = ((least + 0xffffu) | HIDDEN_ZERO) + (a >> 16u) * u32(high);
  return top - (middle >> 16u) + select(0u, a, b > 0x80008000u);
}

fn square_high(a: u32) -> u32 {
  let low = a & 0xffffu;
  return (a >> 16u) * (a >> 16u) + (((a >> 16u) * low + ((low * low) >> 17u)) >> 15u);
}

fn umul_high(a: u32, b: u32) -> u32 {
  let cross = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
  let middle = (a & 0xffffu) * (b >> 16u) + (cross & 0xffffu);
  return (a >> 16u) * (b >> 16u) + (cross >> 16u) + (middle >> 16u);
}

fn smul_high(a: i32, b: i32) -> i32 {
  return i32(umul_high(u32(a), u32(b))) - ((a >> 31u) & b) - ((b >> 31u) & a);
}

fn add64(a: vec2u, b: vec2u) -> vec2u {
  // A 64-bit integer is its low word, then its high word.
  let low = a.x + b.x;
  return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn sub64(a: vec2u, b: vec2u) -> vec2u {
  return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn mul_wide(a: u32, b: u32) -> vec2u {
  return vec2u(a * b, umul_high(a, b));
}

fn mul64(a: vec2u, b: vec2u) -> vec2u {
  return mul_wide(a.x, b.x) + vec2u(0u, a.x * b.y + a.y * b.x);
}

fn is_negative64(a: vec2u) -> bool {
  return a.y >= 0x80000000u;
}

fn negate64_if(a: vec2u, condition: bool) -> vec2u {
  return select(a, sub64(vec2u(), a), condition);
}

fn abs64(a: vec2u) -> vec2u {
  return negate64_if(a, is_negative64(a));
}

fn umul_high64(a: vec2u, b: vec2u) -> vec2u {
  let cross = add64(mul_wide(a.y, b.x), vec2u(umul_high(a.x, b.x), 0u));
  let middle = add64(mul_wide(a.x, b.y), vec2u(cross.x, 0u));
  return add64(add64(mul_wide(a.y, b.y), vec2u(cross.y, 0u)), vec2u(middle.y, 0u));
}

fn smul_high64(a: vec2u, b: vec2u) -> vec2u {
  let excess = add64(select(vec2u(), b, is_negative64(a)), select(vec2u(), a, is_negative64(b)));
  return sub64(umul_high64(a, b), excess);
}

fn shl64(a: vec2u, count: u32) -> vec2u {
  // WGSL takes each count modulo 32.
  let near = vec2u(a.x << count, (a.y << count) | ((a.x >> 1u) >> ~count));
  return select(near, vec2u(0u, near.x), (count & 32u) != 0u);
}

fn lshr64(a: vec2u, count: u32) -> vec2u {
  let near = vec2u((a.x >> count) | ((a.y << 1u) << ~count), a.y >> count);
  return select(near, vec2u(near.y, 0u), (count & 32u) != 0u);
}

fn ashr64(a: vec2u, count: u32) -> vec2u {
  let sign_bits = vec2u(u32(i32(a.y) >> 31u));
  return lshr64(a ^ sign_bits, count) ^ sign_bits;
}

fn divide_digit(high: u32, digit: u32, divisor: u32) -> u32 {
  // One 16-bit digit of a long division by a divisor whose top bit is set. The estimate is at most 2 too large.
  let top = divisor >> 16u;
  var estimate = high / top;
  var rest = high - estimate * top;
  for (var correction = 0; correction < 2; correction++) {
    if rest <= 0xffffu && (estimate > 0xffffu || estimate * (divisor & 0xffffu) > ((rest << 16u) | digit)) {
      estimate--;
      rest += top;
    }
  }
  return estimate;
}

fn divide_wide(a: vec2u, divisor: u32) -> u32 {
  // The quotient must fit in a word.
  let shift = countLeadingZeros(divisor);
  let n = shl64(a, shift);
  let d = divisor << shift;
  let upper = divide_digit(n.y, n.x >> 16u, d);
  let rest = ((n.y << 16u) | (n.x >> 16u)) - upper * d;
  return (upper << 16u) | divide_digit(rest, n.x & 0xffffu, d);
}

fn udiv64_by_digit(a: vec2u, b: u32) -> vec2u {
  // For a constant of up to 2^16, by which a driver divides with a multiplication.
  let upper = ((a.y % b) << 16u) | (a.x >> 16u);
  let lower = ((upper % b) << 16u) | (a.x & 0xffffu);
  return vec2u(((upper / b) << 16u) | (lower / b), a.y / b);
}

fn udiv64_by_word(a: vec2u, b: u32, inverse: u32) -> vec2u {
  // For any constant, by Moller and Granlund's method. `inverse` is the low word of (2^64 - 1) / d.
  let shift = countLeadingZeros(b);
  let d = b << shift;
  let n = shl64(vec2u(a.x, a.y % b), shift);
  let estimate = add64(vec2u(n.y * inverse, umul_high_by(n.y, inverse)), n);
  let quotient = estimate.y + u32(n.x - (estimate.y + 1u) * d <= estimate.x);
  return vec2u(quotient + u32(n.x - quotient * d >= d), a.y / b);
}

fn udiv64(a: vec2u, b: vec2u) -> vec2u {
  if b.y == 0u {
    if a.y == 0u || b.x == 0u {
      return a / b.x;
    }
    return vec2u(divide_wide(vec2u(a.x, a.y % b.x), b.x), a.y / b.x);
  }
  // Dividing by the divisor's top 32 bits gives the quotient or one more.
  let shift = countLeadingZeros(b.y);
  let estimate = max(divide_wide(lshr64(a, 1u), shl64(b, shift).y) >> (31u - shift), 1u) - 1u;
  let rest = sub64(a, mul64(vec2u(estimate, 0u), b));
  return vec2u(estimate + u32(rest.y > b.y || (rest.y == b.y && rest.x >= b.x)), 0u);
}

fn urem64(a: vec2u, b: vec2u) -> vec2u {
  return select(sub64(a, mul64(udiv64(a, b), b)), vec2u(), (b.x | b.y) == 0u);
}

fn sdiv64(a: vec2u, b: vec2u) -> vec2u {
  return negate64_if(udiv64(abs64(a), abs64(b)), is_negative64(a ^ b));
}

fn srem64(a: vec2u, b: vec2u) -> vec2u {
  return negate64_if(urem64(abs64(a), abs64(b)), is_negative64(a));
}

fn uint_to_float(a: u32) -> f32 {
  // WGSL lets a conversion round either way, and SwiftShader rounds twice from 2^31 up. Both halves are exact.
  return f32(a >> 16u) * 65536.0 + f32(a & 0xffffu);
}

fn ulong_to_float(a: vec2u) -> f32 {
  // The bits that do not fit in a word only decide a tie.
  let shift = countLeadingZeros(a.y);
  let n = shl64(a, shift);
  return uint_to_float(n.y | u32(n.x != 0u)) * bitcast<f32>((159u - shift) << 23u);
}

fn long_to_float(a: vec2u) -> f32 {
  let magnitude = ulong_to_float(abs64(a));
  return select(magnitude, -magnitude, is_negative64(a));
}

fn float_to_ulong(x: f32) -> vec2u {
  let high = trunc(x * 0x1p-32f);
  return vec2u(u32(x - high * 0x1p32f), u32(high));
}

fn float_to_long(x: f32) -> vec2u {
  return negate64_if(float_to_ulong(abs(x)), x < 0.0);
}
