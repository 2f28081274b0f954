// Stencils, particles and solvers.
#define ID (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

__global__ void jacobi(const float* in, float* out, int n) {
  int x = ID, y = ROW, i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__global__ void red_black(float* grid, int n) {
  int y = ROW + 1, i = y * n + 2 * ID + y % 2 + 1;
  grid[i] = 0.25f * (grid[i - 1] + grid[i + 1] + grid[i - n] + grid[i + n]);
}

__global__ void wave_marching(const float* in, float* out, int n) {
  int side = n + 8, plane = side * side;
  for (int z = 4; z < n + 4; z++) {
    int i = z * plane + (ROW + 4) * side + ID + 4;
    float sum = -8.5f * in[i];
    for (int r = 1; r <= 4; r++)
      sum += (in[i - r] + in[i + r] + in[i - r * side] + in[i + r * side] + in[i - r * plane] + in[i + r * plane]) / (r * r);
    out[i] = sum;
  }
}

__constant__ float mask[81];
__global__ void convolve_tiled(const float* in, float* out, int n) {
  __shared__ float tile[24][24];
  for (int y = threadIdx.y; y < 24; y += 16)
    for (int x = threadIdx.x; x < 24; x += 16) tile[y][x] = in[(blockIdx.y * 16 + y) * (n + 8) + blockIdx.x * 16 + x];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 9; j++)
    for (int i = 0; i < 9; i++) sum += tile[threadIdx.y + j][threadIdx.x + i] * mask[j * 9 + i];
  out[ROW * n + ID] = sum;
}

__global__ void lattice_boltzmann(const float* in, float* out, int n) {
  float f[9], density = 0, u = 0, v = 0;
  for (int k = 0; k < 9; k++) {
    f[k] = in[(k * n + ((ROW + k / 3 - 1) & (n - 1))) * n + ((ID + k % 3 - 1) & (n - 1))];
    density += f[k];
    u += f[k] * (k % 3 - 1);
    v += f[k] * (k / 3 - 1);
  }
  u /= density;
  v /= density;
  for (int k = 0; k < 9; k++) {
    float along = 3 * (u * (k % 3 - 1) + v * (k / 3 - 1));
    out[(k * n + ROW) * n + ID] = 0.4f * f[k] + density / 15 * (1 + along + 0.5f * along * along - 1.5f * (u * u + v * v));
  }
}

__global__ void nbody_tiled(const float4* bodies, float4* out, int n) {
  __shared__ float4 tile[256];
  float4 own = bodies[ID], pull = make_float4(0, 0, 0, 0);
  for (int first = 0; first < n; first += 256) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 256; j++) {
      float x = tile[j].x - own.x, y = tile[j].y - own.y, z = tile[j].z - own.z;
      float inverse = rsqrtf(x * x + y * y + z * z + 0.01f), scale = tile[j].w * inverse * inverse * inverse;
      pull.x += x * scale; pull.y += y * scale; pull.z += z * scale;
    }
    __syncthreads();
  }
  out[ID] = pull;
}

__global__ void lennard_jones(const double4* atoms, const int* neighbours, double* out, int count) {
  double4 own = atoms[ID];
  double energy = 0;
  for (int k = 0; k < count; k++) {
    double4 other = atoms[neighbours[k * gridDim.x * blockDim.x + ID]];
    double x = own.x - other.x, y = own.y - other.y, z = own.z - other.z, square = x * x + y * y + z * z;
    if (square < 0.5) { double sixth = 1 / (square * square * square + 1e-3); energy += sixth * (sixth - 1); }
  }
  out[ID] = energy;
}

__global__ void coulomb(const float4* atoms, float* out, int count) {
  float sum = 0;
  for (int k = 0; k < count; k++) {
    float x = ID * 0.001f - atoms[k].x, y = ROW * 0.001f - atoms[k].y;
    sum += atoms[k].w / sqrtf(x * x + y * y + atoms[k].z * atoms[k].z);
  }
  out[ROW * gridDim.x * blockDim.x + ID] = sum;
}

__global__ void julia(unsigned char* out, int n) {
  double x = 3.0 * ID / n - 1.5, y = 3.0 * ROW / n - 1.5;
  int i = 0;
  for (; i < 255; i++) {
    double next = x * x - y * y - 0.8;
    y = 2 * x * y + 0.156;
    x = next;
    if (x * x + y * y > 4) break;
  }
  out[ROW * n + ID] = i;
}

__global__ void tridiagonal(const float* diagonal, float* upper, float* x, int n) {
  int count = gridDim.x * blockDim.x;
  for (int i = 1; i < n; i++) {
    float pivot = 1 / (diagonal[i * count + ID] + 4 - upper[(i - 1) * count + ID]);
    upper[i * count + ID] = pivot;
    x[i * count + ID] = (1 - x[(i - 1) * count + ID]) * pivot;
  }
  for (int i = n - 2; i >= 0; i--) x[i * count + ID] -= upper[i * count + ID] * x[(i + 1) * count + ID];
}

__global__ void pendulum(double* angles, int n) {
  double angle = angles[ID], speed = 0;
  for (int i = 0; i < n; i++) angle += 0.01 * (speed -= 0.01 * sin(angle));
  angles[ID] = angle;
}

__global__ void option_paths(float* out, int steps) {
  unsigned state = ID * 747796405u + 1;
  float price = 100;
  for (int i = 0; i < steps; i++) {
    state ^= state << 13; state ^= state >> 17; state ^= state << 5;
    float u = ((state >> 16) + 1) / 65537.0f, v = (state & 65535) / 65536.0f;
    price *= expf(0.0001f + 0.01f * sqrtf(-2 * logf(u)) * cosf(6.2831853f * v));
  }
  out[ID] = price;
}

__global__ void back_project(const float* sinogram, const float2* turns, float* out, int n, int angles) {
  float x = (int)ID - n / 2, y = (int)ROW - n / 2, sum = 0;
  for (int a = 0; a < angles; a++) sum += sinogram[a * 2 * n + (int)(x * turns[a].x + y * turns[a].y + n)];
  out[ROW * n + ID] = sum;
}

__global__ void deposit(const float2* particles, float* grid, int n) {
  int i = (int)(particles[ID].y * (n - 1)) * n + (int)(particles[ID].x * (n - 1));
  for (int k = 0; k < 4; k++) atomicAdd(grid + i + k / 2 * n + k % 2, 0.25f);
}

__global__ void eliminate(float* a, int n, int k) {
  if (ID > k && ROW > k) a[ROW * n + ID] -= 1e-6f * a[ROW * n + k] * a[k * n + ID];
}

__global__ void polynomial(const float* in, const float* terms, float* out, int degree) {
  float sum = 0;
  for (int k = 0; k <= degree; k++) sum += terms[k] * powf(in[ID], k);
  out[ID] = sum;
}

__global__ void ray_march(float* out, int n) {
  float dx = (float)ID / n - 0.5f, dy = (float)ROW / n - 0.5f, t = 0;
  for (int i = 0; i < 100 && t < 30; i++) {
    float x = fmodf(fabsf(dx * t), 2) - 1, y = fmodf(fabsf(dy * t), 2) - 1, z = fmodf(t, 2) - 1;
    float distance = sqrtf(x * x + y * y + z * z) - 0.4f;
    if (distance < 0.001f) break;
    t += distance * 0.8f;
  }
  out[ROW * n + ID] = t;
}
