// Draws the Mandelbrot set in text, with a thread for each character. Managed memory needs no copies.
#include <stdio.h>

const int width = 72, height = 25, most_steps = 27;

// Numbers have 12 bits after the point, so every GPU draws the same picture.
const int one = 1 << 12;

__global__ void draw(char *picture) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= width || row >= height) return;

  int real = column * 3 * one / width - 11 * one / 5, imaginary = (row - height / 2) * one / 10;
  int x = 0, y = 0, steps = 0;
  // Neighbours leave this loop at different times, so a warp waits for its slowest thread.
  for (; steps < most_steps && x * x + y * y < 4 * one * one; steps++) {
    int next_x = (x * x - y * y) / one + real;
    y = 2 * x * y / one + imaginary;
    x = next_x;
  }
  picture[row * width + column] = " .:-=+*#%@"[steps / 3];
}

int main() {
  char *picture;
  cudaMallocManaged(&picture, width * height);

  dim3 block(16, 8), grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
  draw<<<grid, block>>>(picture);
  cudaDeviceSynchronize();

  for (int row = 0; row < height; row++) printf("%.*s\n", width, picture + row * width);
  cudaFree(picture);
}
