// Simulation, finance, fractals and hashing.
kernel void nbody(global const float4* bodies, global float4* out, int n) {
  float4 own = bodies[get_global_id(0)];
  float3 pull = 0;
  for (int j = 0; j < n; j++) {
    float3 d = bodies[j].xyz - own.xyz;
    float inverse = rsqrt(dot(d, d) + 0.01f);
    pull += d * (bodies[j].w * inverse * inverse * inverse);
  }
  out[get_global_id(0)] = (float4)(pull, 0);
}

kernel void mandelbrot(global int* out, int n, int limit) {
  float cx = get_global_id(0) * 3.0f / n - 2, cy = get_global_id(1) * 3.0f / n - 1.5f, x = 0, y = 0;
  int i = 0;
  while (i < limit && x * x + y * y < 4) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    i++;
  }
  out[get_global_id(1) * n + get_global_id(0)] = i;
}

kernel void black_scholes(global const float* price, global const float* strike, global const float* years,
                          global float* call, global float* put) {
  int i = get_global_id(0);
  float s = price[i], k = strike[i], t = years[i], root = 0.3f * sqrt(t);
  float d1 = (log(s / k) + 0.065f * t) / root, discount = k * exp(-0.02f * t);
  float n1 = 0.5f * erfc(-d1 * M_SQRT1_2_F), n2 = 0.5f * erfc((root - d1) * M_SQRT1_2_F);
  call[i] = s * n1 - discount * n2;
  put[i] = discount * (1 - n2) - s * (1 - n1);
}

kernel void binomial(global const float* price, global float* out, local float* values) {
  int t = get_local_id(0), steps = get_local_size(0) - 1;
  values[t] = fmax(price[get_group_id(0)] * exp(0.02f * (2 * t - steps)) - 0.5f, 0.0f);
  for (int j = steps; j > 0; j--) {
    barrier(CLK_LOCAL_MEM_FENCE);
    float next = t < j ? 0.49f * values[t] + 0.5f * values[t + 1] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < j) values[t] = next;
  }
  if (t == 0) out[get_group_id(0)] = values[0];
}

kernel void monte_carlo(global uint* out, int n) {
  uint state = get_global_id(0) * 2654435761u + 1, inside = 0;
  for (int i = 0; i < n; i++) {
    float x = (state = state * 1664525 + 1013904223) * 0x1p-32f, y = (state = state * 1664525 + 1013904223) * 0x1p-32f;
    if (x * x + y * y < 1) inside++;
  }
  out[get_global_id(0)] = inside;
}

kernel void dft(global const float* in, global float2* out, int n) {
  int k = get_global_id(0);
  float2 sum = 0;
  for (int t = 0; t < n; t++) {
    float angle = 2 * M_PI_F * ((k * t) & (n - 1)) / n;
    sum += in[t] * (float2)(cos(angle), -sin(angle));
  }
  out[k] = sum;
}

kernel void integrate(global double* out, int n, double step) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    double x = (get_global_id(0) * n + i + 0.5) * step;
    sum += 4.0 / (1.0 + x * x);
  }
  out[get_global_id(0)] = sum;
}

kernel void collatz(global int* out) {
  ulong x = get_global_id(0) + 1;
  int steps = 0;
  for (; x != 1; steps++) x = x & 1 ? 3 * x + 1 : x / 2;
  out[get_global_id(0)] = steps;
}

kernel void primes(global uchar* out, uint first) {
  uint n = first + 2 * get_global_id(0), is_prime = 1;
  for (uint d = 3; d * d <= n; d += 2)
    if (n % d == 0) { is_prime = 0; break; }
  out[get_global_id(0)] = is_prime;
}

kernel void tea(global const uint2* in, global uint2* out, uint key) {
  uint2 v = in[get_global_id(0)];
  for (uint round = 0, sum = 0; round < 64; round++) {
    sum += 0x9e3779b9;
    v.x += ((v.y << 4) + key) ^ (v.y + sum) ^ ((v.y >> 5) + ~key);
    v.y += ((v.x << 4) + ~key) ^ (v.x + sum) ^ ((v.x >> 5) + key);
  }
  out[get_global_id(0)] = v;
}

kernel void crc(global const uchar* in, global const uint* table, global uint* out, int n) {
  uint sum = ~0u;
  for (int i = 0; i < n; i++) sum = table[(sum ^ in[get_global_id(0) * n + i]) & 255] ^ sum >> 8;
  out[get_global_id(0)] = sum;
}

typedef struct { float x, y, z, vx, vy, vz, mass; int kind; } Particle;
kernel void move_particles(global Particle* particles, float dt) {
  global Particle* p = particles + get_global_id(0);
  p->x += p->vx * dt;
  p->y += p->vy * dt;
  p->z += p->vz * dt;
}

kernel void spheres(global const float4* balls, global float* out, int count) {
  float3 ray = normalize((float3)(get_global_id(0) / 2048.0f, get_global_id(1) / 2048.0f, 1));
  float nearest = 1e9f;
  for (int i = 0; i < count; i++) {
    float along = dot(ray, balls[i].xyz), inside = along * along - dot(balls[i].xyz, balls[i].xyz) + 0.01f;
    if (inside > 0) nearest = fmin(nearest, along - sqrt(inside));
  }
  out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = nearest;
}

kernel void find_text(global const uchar* text, global const uchar* word, global int* count, int length) {
  int i = get_global_id(0), k = 0;
  while (k < length && text[i + k] == word[k]) k++;
  if (k == length) atomic_inc(count);
}

kernel void lorenz(global float4* states, int n) {
  float3 p = states[get_global_id(0)].xyz;
  for (int i = 0; i < n; i++) p += 0.001f * (float3)(10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 2.67f * p.z);
  states[get_global_id(0)].xyz = p;
}
