// Kernels of the sort that courses and applications have, written with no thought for translation.

kernel void channel_histograms(global const uchar4 *pixels, global uint *bins, ulong count) {
  local uint counts[3][256];
  size_t id = get_local_id(0);
  for (int c = 0; c < 3; c++) counts[c][id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
    uchar4 pixel = pixels[i];
    atomic_inc(&counts[0][pixel.x]);
    atomic_inc(&counts[1][pixel.y]);
    atomic_inc(&counts[2][pixel.z]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int c = 0; c < 3; c++) atomic_add(bins + 256 * c + id, counts[c][id]);
}

kernel void bitonic_sort(global const uint *in, global uint *out, local uint *keys) {
  int id = get_local_id(0), size = get_local_size(0);
  keys[id] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int length = 1; length < size; length <<= 1) {
    bool descends = (id & (length << 1)) != 0;
    for (int step = length; step > 0; step >>= 1) {
      int other = id ^ step;
      uint mine = keys[id], theirs = keys[other];
      bool smaller = theirs < mine || (theirs == mine && other < id);
      barrier(CLK_LOCAL_MEM_FENCE);
      keys[id] = smaller ^ (other < id) ^ descends ? theirs : mine;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[get_global_id(0)] = keys[id];
}

typedef struct {
  float4 position, velocity;
  float mass, age, charge;
  int kind;
} Particle;

kernel void move_particles(global const Particle *in, global Particle *out, float dt) {
  size_t i = get_global_id(0);
  Particle p = in[i];
  p.velocity += dt * (float4)(0, -9.81f, 0, 0) - dt * length(p.velocity) * p.velocity / p.mass;
  p.position += dt * p.velocity;
  if (p.position.y < 0.3f) p.velocity.y = -0.8f * p.velocity.y;
  p.age += dt;
  out[i] = p;
}

kernel void blend(global const uchar4 *top, global const uchar4 *bottom, global uchar4 *out) {
  size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  float4 a = convert_float4(top[i]) / 255.0f, b = convert_float4(bottom[i]) / 255.0f;
  out[i] = convert_uchar4_sat_rte(255.0f * mix(b, a, a.w));
}

kernel void life(global const char *cells, global char *next, int side) {
  local char tile[10][34];
  int x = get_global_id(0), y = get_global_id(1), u = get_local_id(0), v = get_local_id(1);
  for (int j = v; j < 10; j += 8)
    for (int i = u; i < 34; i += 32)
      tile[j][i] = cells[(y - v + j - 1 + side) % side * side + (x - u + i - 1 + side) % side] & 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  int around = -tile[v + 1][u + 1];
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++) around += tile[v + j][u + i];
  next[y * side + x] = around == 3 || (around == 2 && tile[v + 1][u + 1]);
}

kernel void equalize(global const uchar *in, global const float *shares, global uchar *out) {
  local uchar table[256];
  table[get_local_id(0)] = convert_uchar_sat(255 * shares[get_local_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = table[in[get_global_id(0)]];
}

kernel void erode(global const uchar *in, global uchar *out, int width, int height, int radius) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  uchar least = 255;
  for (int j = max(y - radius, 0); j <= min(y + radius, height - 1); j++)
    for (int i = max(x - radius, 0); i <= min(x + radius, width - 1); i++) least = min(least, in[j * width + i]);
  out[y * width + x] = least;
}

kernel void heat(global const float *in, global float *out, int nx, int ny, int nz) {
  size_t x = get_global_id(0), y = get_global_id(1), plane = (size_t)nx * ny;
  if (x == 0 || y == 0 || x >= nx - 1 || y >= ny - 1) return;
  for (size_t z = 1; z < nz - 1; z++) {
    size_t i = z * plane + y * nx + x;
    out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane]);
  }
}

kernel void edit_distance(global const uchar *words, constant uchar *wanted, global int *out) {
  global const uchar *word = words + 16 * get_global_id(0);
  int row[17];
  for (int j = 0; j <= 16; j++) row[j] = j;
  for (int i = 1; i <= 16; i++) {
    int diagonal = row[0];
    row[0] = i;
    for (int j = 1; j <= 16; j++) {
      int above = row[j];
      row[j] = min(min(above, row[j - 1]) + 1, diagonal + (word[i - 1] % 4 != wanted[j - 1] % 4));
      diagonal = above;
    }
  }
  out[get_global_id(0)] = row[16];
}

kernel void crc(global const uint *in, constant uint *table, global uint *out, int length) {
  uint sum = ~0u;
  for (int i = 0; i < length; i++) {
    uint word = in[i * get_global_size(0) + get_global_id(0)];
    for (int byte = 0; byte < 4; byte++, word >>= 8) sum = sum >> 8 ^ table[(sum ^ word) & 255];
  }
  out[get_global_id(0)] = ~sum;
}

typedef struct {
  float4 sphere, colour;
} Ball;

float hit(float3 from, float3 along, float4 sphere) {
  float3 offset = from - sphere.xyz;
  float b = dot(offset, along), square = b * b - dot(offset, offset) + 0.01f * sphere.w * sphere.w;
  return square < 0 ? INFINITY : -b - sqrt(square);
}

kernel void trace(global const Ball *balls, int count, global float4 *out) {
  int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
  float3 from = (float3)(0.6f, 0.6f, -1), along = normalize((float3)((float)x / side - 0.5f, (float)y / side - 0.5f, 2));
  float nearest = INFINITY;
  int found = -1;
  for (int i = 0; i < count; i++) {
    float t = hit(from, along, balls[i].sphere);
    if (t > 0 && t < nearest) nearest = t, found = i;
  }
  float4 colour = 0;
  if (found >= 0) colour = balls[found].colour * fabs(normalize(from + nearest * along - balls[found].sphere.xyz).z);
  out[y * side + x] = colour;
}

kernel void butterflies(global const float2 *in, global float2 *out, int span) {
  int i = get_global_id(0), k = i & (span - 1);
  float2 a = in[i], b = in[i + get_global_size(0)];
  float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
  b = (float2)(b.x * cosine - b.y * sine, b.x * sine + b.y * cosine);
  out[2 * i - k] = a + b;
  out[2 * i - k + span] = a - b;
}

kernel void half_rows(global const half *matrix, global const float *vector, global half *out, int columns) {
  local float sums[256];
  int id = get_local_id(0), row = get_group_id(0);
  float sum = 0;
  for (int i = id; i < columns; i += get_local_size(0)) sum += vload_half((size_t)row * columns + i, matrix) * vector[i];
  sums[id] = sum;
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step) sums[id] += sums[id + step];
  }
  if (id == 0) vstore_half(sums[0], row, out);
}

kernel void sharpen(read_only image2d_t in, write_only image2d_t out) {
  const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int y = -2; y <= 2; y++)
    for (int x = -2; x <= 2; x++) sum += read_imagef(in, edge, at + (int2)(x, y));
  write_imagef(out, at, 2 * read_imagef(in, edge, at) - sum / 25);
}

kernel void random_walk(global int *out, int steps) {
  ulong a = 0x9e3779b97f4a7c15 * (get_global_id(0) + 1), b = ~a;
  int position = 0;
  for (int i = 0; i < steps; i++) {
    position += (int)((a + b) % 7) - 3;
    b ^= a;
    a = rotate(a, 24ul) ^ b ^ b << 16;
    b = rotate(b, 37ul);
  }
  out[get_global_id(0)] = position;
}
